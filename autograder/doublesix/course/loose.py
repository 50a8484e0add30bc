"""Grading notebooks that belong to no course, and recording nothing."""

from collections.abc import Sequence
from pathlib import Path

from doublesix.course import starter, submissions, templates
from doublesix.course.folder import Course
from doublesix.course.grading import released_paper
from doublesix.course.marking import Paper, mark
from doublesix.course.results import Result
from doublesix.course.workshop import Workshop, scratch_folder
from doublesix.errors import Problem
from doublesix.repair import identify


def check(paths: Sequence[Path], course: Course | None, workshop: Workshop) -> list[Result]:
    """A result for each path, in order. The course's assignments and rules come before the built-in ones."""
    papers = {name: _course_paper(course, name) for name in course.assignments()} if course else {}
    for name in set(starter.ASSIGNMENTS) - papers.keys():
        papers[name] = Paper(name, templates.from_masters(starter.STARTER / "source" / name, starter.STARTER))

    def work(path: Path) -> Result:
        try:
            if not path.is_file():
                raise Problem(f"{path} {'is a folder' if path.is_dir() else 'does not exist'}; name a .ipynb file.")
            paper = papers[identify(path, {name: paper.templates for name, paper in papers.items()})]
        except (Problem, OSError) as problem:
            return Result(path.stem, "", 0.0, problem=str(problem))
        with scratch_folder() as scratch:
            return mark(workshop.runner, paper, path.stem, [path], scratch).result

    found = dict(workshop.each(work, list(dict.fromkeys(paths)), "Checking notebooks"))
    return [found[path] for path in paths]


def _course_paper(course: Course, name: str) -> Paper:
    if course.is_released(name):
        return released_paper(course, name)
    built = templates.from_masters(course.path("source", name), course.root, course.config)
    return Paper(name, built, submissions.data_files(course, name), course.checks)
