"""Grading notebooks that belong to no course, and recording nothing."""

from collections.abc import Sequence
from pathlib import Path

from doublesix.course import starter
from doublesix.course.folder import Course
from doublesix.course.released import for_grading, released_assignment, with_settings
from doublesix.errors import Problem
from doublesix.files import scratch_folder
from doublesix.grading.assignment import Assignment
from doublesix.grading.pool import Pool
from doublesix.grading.results import Result
from doublesix.grading.submission import mark
from doublesix.notebooks import templates
from doublesix.repair import identify


def check_notebooks(paths: Sequence[Path], course: Course | None, pool: Pool) -> list[Result]:
    """A result for each path, in order. The course's assignments and rules come before the built-in ones."""
    assignments = {name: _of_the_course(course, name) for name in course.assignments()} if course else {}
    for name in set(starter.ASSIGNMENTS) - assignments.keys():
        assignments[name] = Assignment(name, templates.from_masters(starter.STARTER / "source" / name, starter.STARTER))

    def work(path: Path) -> Result:
        try:
            if not path.is_file():
                raise Problem(f"{path} {'is a folder' if path.is_dir() else 'does not exist'}; name a .ipynb file.")
            assignment = assignments[
                identify(path, {name: assignment.templates for name, assignment in assignments.items()})
            ]
        except (Problem, OSError) as problem:
            return Result(path.stem, "", 0.0, problem=str(problem))
        beside = [path.parent / file for file in assignment.theirs]
        files = [path, *(file for file in beside if file.is_file() and not file.is_symlink())]
        with scratch_folder() as scratch:
            return mark(pool.runner, assignment, path.stem, files, scratch).result

    found = dict(pool.each(work, list(dict.fromkeys(paths)), "Checking notebooks"))
    return [found[path] for path in paths]


def _of_the_course(course: Course, name: str) -> Assignment:
    if course.is_released(name):
        return released_assignment(course, name)
    built = templates.from_masters(course.path("source", name), course.root, course.config)
    return for_grading(with_settings(course, name, built))
