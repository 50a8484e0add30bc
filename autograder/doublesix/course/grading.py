"""Grading submitted/ into autograded/ and the gradebook, running only what has changed."""

import contextlib
import hashlib
import json
import os
import shutil
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import nbformat
from nbgrader.utils import parse_utc

from doublesix.checking import suites
from doublesix.course import results, submissions, templates
from doublesix.course.deadlines import apply_penalties
from doublesix.course.folder import Course, log
from doublesix.course.generated import without_marks
from doublesix.course.lines import cell_id, check_lines, is_test, points
from doublesix.course.marking import Marked, Paper, copy_files, mark
from doublesix.course.marks import read_marks
from doublesix.course.recording import Entry, Recorder, entry_for
from doublesix.course.results import Result
from doublesix.course.standing import with_marks
from doublesix.course.workshop import Workshop, scratch_folder
from doublesix.errors import Problem, Refusal
from doublesix.files import remove_tree, swap_in

PACKAGE = Path(__file__).parent.parent


@dataclass
class Graded:
    results: list[Result]
    ran: int
    """How many of them were graded now, rather than earlier."""


@dataclass(frozen=True)
class _Task:
    paper: Paper
    student: str
    fingerprint: str


def released_paper(course: Course, assignment: str) -> Paper:
    theirs = course.config.Autograde.get("exclude_overwriting", {}).get(assignment, [])
    data = {name: path for name, path in submissions.data_files(course, assignment).items() if name not in theirs}
    return Paper(assignment, templates.from_release(course, assignment), data, course.checks)


def grade(
    course: Course,
    assignments: Sequence[str] = (),
    student: str | None = None,
    force: bool = False,
    workshop: Workshop | None = None,
) -> Graded:
    """A `workshop` that was opened early has had time to warm up. Running the notebooks closes it."""
    excluded = course.dirs.student_id_exclude.split(",")
    classes = {
        name: [s for s in course.students(name) if student in (None, s) and s not in excluded]
        for name in course.assignments(assignments)
    }
    if student and not any(classes.values()):
        raise Refusal(f"There is no submission from {student!r}; the students' ids are the folders in submitted/.")
    with course.lock():
        papers = {name: released_paper(course, name) for name in classes if classes[name] or assignments}
        found, tasks = [], []
        for name, paper in papers.items():
            _warn_if_edited(course, paper)
            fingerprint, recorded = _fingerprint(course, paper), read_marks(course, name)
            for who in classes[name]:
                old = None if force else submissions.record(course, name, who)
                if old and old.fingerprint == fingerprint and who in recorded and not submissions.is_stale(course, old):
                    found.append(old)
                else:
                    tasks.append(_Task(paper, who, fingerprint))
        found += _grade_all(course, tasks, workshop or Workshop(course)) if tasks else []
        for name in papers:
            with course.gradebook() as book:
                Recorder(book, name).set_times({who: _known_time(course, name, who) for who in classes[name]})
            apply_penalties(course, name)
        marks = {name: read_marks(course, name) for name in papers}
    found.sort(key=lambda result: (result.assignment, result.student))
    return Graded([with_marks(result, marks[result.assignment].get(result.student)) for result in found], len(tasks))


def _grade_all(course: Course, tasks: list[_Task], workshop: Workshop) -> list[Result]:
    """A submission's folder goes in place, then its marks, then the record that says it is done.

    A run that is killed between any two of those leaves the record out of date, and the next run does it again.
    """
    staging, done = course.state / "staging", []
    remove_tree(staging)
    with workshop, course.gradebook() as book:
        everything = _all_papers(course, {task.paper.name: task.paper for task in tasks})
        recorders = {name: Recorder(book, name) for name in {task.paper.name for task in tasks}}

        def work(task: _Task) -> tuple[Result, Entry, Path]:
            folder = staging / uuid.uuid4().hex
            marked = _mark(course, workshop, task, everything, folder)
            return marked.result, entry_for(marked), folder

        for task, (result, entry, folder) in workshop.each(work, tasks, "Grading submissions"):
            name, student = task.paper.name, task.student
            if not result.problem:
                results.save(course, Result(student, name, result.max_score, problem=_CUT_SHORT))
                swap_in(folder, course.path("autograded", name, student), staging / "old")
                recorders[name].record(student, entry, _known_time(course, name, student))
            else:
                result.stamp = submissions.autograded_digest(course, name, student)
            result.fingerprint = "" if result.needs_instructor else task.fingerprint
            results.save(course, result)
            done.append(result)
    remove_tree(staging)
    return done


_CUT_SHORT = "Grading was cut short before this submission's marks were recorded. Run `doublesix grade` again."


def _mark(course: Course, workshop: Workshop, task: _Task, papers: list[Paper], folder: Path) -> Marked:
    """Mark a submission, and lay out in `folder` what belongs in autograded/."""
    name, student = task.paper.name, task.student
    source = course.path("submitted", name, student)
    submitted = ""
    with scratch_folder() as scratch:
        try:
            submitted = submissions.submitted_digest(course, name, student)
            _time(source)
            files = submissions.handed_in(course, name, student)
            marked = mark(workshop.runner, task.paper, student, files, scratch, papers)
        except (Problem, PermissionError) as problem:
            marked = Marked(Result(student, name, task.paper.max_score, problem=str(problem)))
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


def _all_papers(course: Course, known: dict[str, Paper]) -> list[Paper]:
    """With the other released assignments, so that a notebook handed in to the wrong one can be named."""
    for name in set(course.assignments()) - known.keys():
        with contextlib.suppress(Refusal):
            known[name] = released_paper(course, name)
    return list(known.values())


def _time(folder: Path) -> datetime | None:
    path = folder / "timestamp.txt"
    text = path.read_text(encoding="utf-8-sig", errors="replace").strip() if path.is_file() else ""
    try:
        return parse_utc(text) if text else None
    except (ValueError, OverflowError):
        raise Problem(f"{path} holds no date; write one like 2026-10-31 17:00:00 UTC, or delete it.") from None


def _known_time(course: Course, assignment: str, student: str) -> datetime | None:
    with contextlib.suppress(Problem):
        return _time(course.path("submitted", assignment, student))
    return None


def _fingerprint(course: Course, paper: Paper) -> str:
    """Of all that a mark depends on besides the submission: tests, rules, data, limits and the grader's own code."""
    notebooks = [template.graded for template in paper.templates.values()]
    used = {suites.find(line.suite, course.checks) for notebook in notebooks for line in check_lines(notebook)}
    folders = [PACKAGE / name for name in ("checking", "course", "repair", "running", "statements")]
    folders += sorted(suite.folder for suite in used if suite)
    parts = [submissions.digest(submissions.files_in(folder, ["__pycache__"]), folder) for folder in folders]
    parts += [submissions.digest(paper.data.values(), course.path("source", paper.name)), repr(course.limits)]
    cells = [(cell.source, cell.metadata) for notebook in notebooks for cell in notebook.cells]
    return hashlib.sha256(json.dumps([parts, cells], sort_keys=True).encode()).hexdigest()


def _warn_if_edited(course: Course, paper: Paper) -> None:
    def tests(notebook: nbformat.NotebookNode) -> dict[str, tuple[str, float]]:
        cells = without_marks(notebook).cells
        return {cell_id(c): (c.source, points(c)) for c in cells if is_test(c) and "AUTOTEST" not in c.source}

    with contextlib.suppress(Refusal):
        for name, master in templates.read_notebooks(course.path("source", paper.name)).items():
            if name not in paper.templates or not tests(master).items() <= tests(paper.templates[name].graded).items():
                log.warning(
                    "%s.ipynb has tests that are not released, and the released ones grade. "
                    "To use the new ones, run: doublesix release %s", name, paper.name,
                )  # fmt: skip
