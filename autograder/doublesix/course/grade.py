"""Grading submitted/ into autograded/ and the gradebook, running only what has changed."""

import contextlib
import hashlib
import json
import os
import shutil
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import nbformat

from doublesix import suites
from doublesix.course import saved_results, submissions
from doublesix.course.current import with_marks
from doublesix.course.deadlines import apply_penalties, handed_in_at
from doublesix.course.folder import Course
from doublesix.course.gradebook import AutoScores, Recorder, auto_scores, read_marks
from doublesix.course.released import released_assignment
from doublesix.errors import Problem, Refusal, log
from doublesix.files import copy_files, remove_tree, scratch_folder, swap_in
from doublesix.grading.assignment import Assignment
from doublesix.grading.pool import Pool
from doublesix.grading.results import Result
from doublesix.grading.submission import Marked, mark
from doublesix.notebooks import templates
from doublesix.notebooks.cells import cell_id, check_lines, is_test, points
from doublesix.notebooks.generated import without_marks
from doublesix.running.launch import PACKAGE

_NO_PART_IN_A_MARK = ("assignments", "cli", "gradescope", "lms", "pages", "starter")
"""Listed this way round, so that code which is added or moved counts. An assignment's own suite counts too."""


@dataclass
class Graded:
    results: list[Result]
    ran: int
    """How many of them were graded now, rather than earlier."""


@dataclass(frozen=True)
class _Task:
    assignment: Assignment
    student: str
    fingerprint: str


def grade_course(
    course: Course,
    wanted: Sequence[str] = (),
    student: str | None = None,
    force: bool = False,
    pool: Pool | None = None,
) -> Graded:
    """A `pool` that was opened early has had time to warm up. Running the notebooks closes it."""
    excluded = course.dirs.student_id_exclude.split(",")
    classes = {
        name: [s for s in course.students(name) if student in (None, s) and s not in excluded]
        for name in course.assignments(wanted)
    }
    if student and not any(classes.values()):
        raise Refusal(f"There is no submission from {student!r}; the students' ids are the folders in submitted/.")
    with course.lock():
        assignments = {name: released_assignment(course, name) for name in classes if classes[name] or wanted}
        found, tasks = [], []
        for name, assignment in assignments.items():
            _warn_if_edited(course, assignment)
            fingerprint, recorded = _fingerprint(course, assignment), read_marks(course, name)
            for who in classes[name]:
                old = None if force else saved_results.latest(course, name, who)
                if (
                    old
                    and old.fingerprint == fingerprint
                    and who in recorded
                    and not saved_results.is_stale(course, old)
                ):
                    found.append(old)
                else:
                    tasks.append(_Task(assignment, who, fingerprint))
        found += _grade_all(course, tasks, pool or Pool(course.runner())) if tasks else []
        for name in assignments:
            apply_penalties(course, name)
        marks = {name: read_marks(course, name) for name in assignments}
    found.sort(key=lambda result: (result.assignment, result.student))
    return Graded([with_marks(result, marks[result.assignment].get(result.student)) for result in found], len(tasks))


def _grade_all(course: Course, tasks: list[_Task], pool: Pool) -> list[Result]:
    """A submission's folder goes in place, then its marks, then the record that says it is done.

    A run that is killed between any two of those leaves the record out of date, and the next run does it again.
    """
    staging, done = course.state / "staging", []
    remove_tree(staging)
    with pool, course.gradebook() as book:
        everything = _all_released(course, {task.assignment.name: task.assignment for task in tasks})
        recorders = {name: Recorder(book, name) for name in {task.assignment.name for task in tasks}}

        def work(task: _Task) -> tuple[Result, AutoScores, Path]:
            folder = staging / uuid.uuid4().hex
            marked = _mark(course, pool, task, everything, folder)
            return marked.result, auto_scores(marked), folder

        for task, (result, entry, folder) in pool.each(work, tasks, "Grading submissions"):
            name, student = task.assignment.name, task.student
            if not result.problem:
                saved_results.save(course, Result(student, name, result.max_score, problem=_CUT_SHORT))
                swap_in(folder, course.path("autograded", name, student), staging / "old")
                recorders[name].record(student, entry)
            else:
                result.stamp = submissions.autograded_digest(course, name, student)
            result.fingerprint = "" if result.needs_instructor else task.fingerprint
            saved_results.save(course, result)
            done.append(result)
    remove_tree(staging)
    return done


_CUT_SHORT = "Grading was cut short before this submission's marks were recorded. Run `doublesix grade` again."


def _mark(course: Course, pool: Pool, task: _Task, assignments: list[Assignment], folder: Path) -> Marked:
    """Mark a submission, and lay out in `folder` what belongs in autograded/."""
    name, student = task.assignment.name, task.student
    source = course.path("submitted", name, student)
    submitted = ""
    with scratch_folder() as scratch:
        try:
            submitted = submissions.submitted_digest(course, name, student)
            handed_in_at(course, name, student)
            files = submissions.handed_in(course, name, student)
            marked = mark(pool.runner, task.assignment, student, files, scratch, assignments)
        except (Problem, PermissionError) as problem:
            marked = Marked(Result(student, name, task.assignment.max_score, problem=str(problem)))
        marked.result.submitted = submitted
        if marked.result.problem:
            marked.result.problem = marked.result.problem.replace(f"{course.root}/", "")
            return marked
        folder.mkdir(parents=True)
        for path in submissions.files_in(scratch, ["__pycache__", "*.ipynb", *submissions.RECEIPTS]):
            if os.access(path, os.R_OK):
                copy_files({str(path.relative_to(scratch)): path}, folder)
    for receipt in submissions.RECEIPTS:
        if (source / receipt).is_file():
            shutil.copyfile(source / receipt, folder / receipt)
    for title, notebook in marked.notebooks.items():
        (folder / f"{title}.ipynb").write_bytes(nbformat.v4.writes(notebook).encode(errors="replace") + b"\n")
    marked.result.stamp = submissions.digest(sorted(folder.glob("*.ipynb")), folder)
    return marked


def _all_released(course: Course, known: dict[str, Assignment]) -> list[Assignment]:
    """With the other released assignments, so that a notebook handed in to the wrong one can be named."""
    for name in set(course.assignments()) - known.keys():
        with contextlib.suppress(Refusal):
            known[name] = released_assignment(course, name)
    return list(known.values())


def _fingerprint(course: Course, assignment: Assignment) -> str:
    """Of all that a mark depends on besides the submission: tests, rules, data, limits and the grader's own code."""
    notebooks = [template.graded for template in assignment.templates.values()]
    used = {suites.find(line.suite, course.checks) for notebook in notebooks for line in check_lines(notebook)}
    folders = {PACKAGE: _NO_PART_IN_A_MARK} | dict.fromkeys(sorted(suite.folder for suite in used if suite), ())
    parts = [submissions.digest(submissions.files_in(at, ["__pycache__", *rest]), at) for at, rest in folders.items()]
    parts += [submissions.digest(assignment.data.values(), course.path("source", assignment.name)), repr(course.limits)]
    cells = [(cell.source, cell.metadata) for notebook in notebooks for cell in notebook.cells]
    return hashlib.sha256(json.dumps([parts, cells], sort_keys=True).encode()).hexdigest()


def _warn_if_edited(course: Course, assignment: Assignment) -> None:
    def tests(notebook: nbformat.NotebookNode) -> dict[str, tuple[str, float]]:
        cells = without_marks(notebook).cells
        return {cell_id(c): (c.source, points(c)) for c in cells if is_test(c) and "AUTOTEST" not in c.source}

    with contextlib.suppress(Refusal):
        for name, master in templates.read_notebooks(course.path("source", assignment.name)).items():
            if (
                name not in assignment.templates
                or not tests(master).items() <= tests(assignment.templates[name].graded).items()
            ):
                log.warning(
                    "%s.ipynb has tests that are not released, and the released ones grade. "
                    "To use the new ones, run: doublesix release %s", name, assignment.name,
                )  # fmt: skip
