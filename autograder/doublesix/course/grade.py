"""Grading submitted/ into autograded/ and the gradebook, running only what has changed."""

import contextlib
import hashlib
import json
import os
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import nbformat
from isal import igzip

from doublesix import suites
from doublesix.course import saved_results, submissions
from doublesix.course.current import standings, standings_of
from doublesix.course.deadlines import handed_in_at
from doublesix.course.folder import Course
from doublesix.course.provenance import old_pages
from doublesix.course.provenance.tracker import Tracker
from doublesix.course.released import all_released, released_assignment
from doublesix.errors import Problem, Refusal, log
from doublesix.files import copy_files, remove_tree, scratch_folder, write_atomically
from doublesix.grading.assignment import Assignment
from doublesix.grading.pool import Pool
from doublesix.grading.results import Result
from doublesix.grading.submission import Marked, mark
from doublesix.notebooks import formgrader, templates
from doublesix.notebooks.cells import cell_id, check_lines, is_test, points
from doublesix.notebooks.generated import without_marks
from doublesix.running.launch import PACKAGE

_NO_PART_IN_A_MARK = ("assignments", "cli", "desk", "gradescope", "lms", "pages", "practice", "similar", "starter")
"""Listed this way round, so that code which is added or moved counts. An assignment's own suite counts too."""
_LARGE = 100_000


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
    classes = {
        name: [who for who in submissions.students(course, name) if student in (None, who)]
        for name in course.assignments(wanted)
    }
    if student and not any(classes.values()):
        raise Refusal(f"There is no submission from {student!r}; the students' ids are the folders in submitted/.")
    with course.lock():
        assignments = {name: released_assignment(course, name) for name in classes if classes[name] or wanted}
        with course.gradebook() as book:
            trackers, tasks = {name: Tracker(course, book, name) for name in assignments}, []
            before = {
                name: {one.student: one for one in standings_of(trackers[name], classes[name])} for name in assignments
            }
            for name, assignment in assignments.items():
                _warn_if_edited(course, assignment)
                fingerprint = _fingerprint(course, assignment, trackers[name].tests.digest)
                due = [who for who in classes[name] if force or _must_run(before[name][who], fingerprint)]
                tasks += [_Task(assignment, who, fingerprint) for who in due]
            if tasks:
                _grade_all(course, tasks, trackers, pool or Pool(course.runner()))
        results = []
        for name in sorted(assignments):
            results += (now := standings(course, name, student))
            old_pages.announce(name, old_pages.withdraw(course, name, now, student, before[name]))
    return Graded(results, len(tasks))


def _must_run(result: Result, fingerprint: str) -> bool:
    """A fault or a doubt may go away, as when a library has been installed. A stale mark by hand would not."""
    waits = any(check.status == "error" and not check.stale for check in result.checks)
    return waits or result.fingerprint != fingerprint


def _grade_all(course: Course, tasks: list[_Task], trackers: dict[str, Tracker], pool: Pool) -> None:
    staging = course.state / "staging"
    remove_tree(staging)
    everything = all_released(course, {task.assignment.name: task.assignment for task in tasks})

    def work(task: _Task) -> tuple[Marked, Path]:
        folder = staging / uuid.uuid4().hex
        return _mark(course, pool, task, everything, folder), folder

    with pool:
        for task, (marked, folder) in pool.each(work, tasks, "Grading submissions"):
            result = replace(marked.result, fingerprint=task.fingerprint)
            if result.problem:
                with contextlib.suppress(OSError):
                    result.stamp = submissions.autograded_digest(course, result.assignment, result.student)
            else:
                trackers[result.assignment].record(marked, folder)
            saved_results.save(course, result)
    remove_tree(staging)


def _mark(course: Course, pool: Pool, task: _Task, others: list[Assignment], folder: Path) -> Marked:
    """Mark a submission, and lay out in `folder` what belongs in autograded/."""
    assignment, student = task.assignment, task.student
    where, submitted = (course, assignment.name, student), ""
    with scratch_folder() as scratch:
        try:
            handed_in_at(*where)
            receipts = {name: path.read_bytes() for name, path in submissions.receipts(*where).items()}
            submitted = submissions.submitted_digest(*where)
            marked = mark(pool.runner, assignment, student, submissions.handed_in(*where), scratch, others)
            if marked.result.problem:
                raise Problem(marked.result.problem)
        except (Problem, OSError) as error:
            problem = submissions.problem(course, error)
            return Marked(Result(student, assignment.name, assignment.max_score, problem=problem, submitted=submitted))
        folder.mkdir(parents=True)
        _keep_files(scratch, assignment, folder)
    for name, data in receipts.items():
        (folder / name).write_bytes(data)
    for title, notebook in marked.notebooks.items():
        shown = formgrader.harmless(notebook, assignment.templates[title].graded)
        (folder / f"{title}.ipynb").write_bytes(nbformat.v4.writes(shown).encode(errors="replace") + b"\n")
    marked.result.submitted, marked.result.stamp = submitted, submissions.digest(sorted(folder.glob("*.ipynb")), folder)
    return marked


def _keep_files(scratch: Path, assignment: Assignment, folder: Path) -> None:
    """What lay beside the notebook when it had run. Large tables are compressed, but for the instructor's own."""
    for path in submissions.files_in(scratch, ["__pycache__", "*.ipynb", *submissions.RECEIPTS]):
        name = path.relative_to(scratch).as_posix()
        if path.suffix in (".csv", ".tsv") and path.stat().st_size > _LARGE and name not in assignment.data:
            write_atomically(folder / f"{name}.gz", igzip.compress(path.read_bytes(), compresslevel=3, mtime=0))
        elif os.access(path, os.R_OK):
            copy_files({name: path}, folder)


def _fingerprint(course: Course, assignment: Assignment, tests: str) -> str:
    """Of all that is worth a new run besides the submission: the tests, their order, the limits and our own code."""
    notebooks = [template.graded for template in assignment.templates.values()]
    used = {suites.find(line.suite, course.checks) for notebook in notebooks for line in check_lines(notebook)}
    folders = {PACKAGE: _NO_PART_IN_A_MARK} | dict.fromkeys(sorted(suite.path for suite in used if suite), ())
    code = [submissions.digest(submissions.files_in(at, ["__pycache__", *rest]), at) for at, rest in folders.items()]
    order = [cell_id(cell) for notebook in notebooks for cell in notebook.cells if cell.cell_type == "code"]
    return hashlib.sha256(json.dumps([tests, order, repr(course.limits), code]).encode()).hexdigest()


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
