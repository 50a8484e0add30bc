"""Feedback pages that no longer show the current marks leave feedback/, since nbgrader sends whatever is there."""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from doublesix.course import submissions
from doublesix.course.folder import Course
from doublesix.course.gradebook import read_comments
from doublesix.errors import log
from doublesix.files import write_atomically
from doublesix.grading.results import Result

_LABEL = re.compile(rb'<meta name="doublesix-marks" content="(\w+)">')
_HEAD_BYTES = 2048

Comments = Mapping[str, dict[str, str]]
"""One student's, by notebook and cell id."""


def comments_by_student(course: Course, assignment: str) -> dict[str, dict[str, dict[str, str]]]:
    found: dict[str, dict[str, dict[str, str]]] = {}
    with course.gradebook() as book:
        for (student, notebook), comments in read_comments(book, assignment).items():
            found.setdefault(student, {})[notebook] = comments
    return found


def marks_digest(result: Result, comments: Comments) -> str:
    """A page carries it, to say which marks it shows, and with which comments, rubric items and reasons."""
    parts = sorted((c.notebook, c.id, float(c.score), float(c.max_score), c.unmarked, c.stale) for c in result.checks)
    facts: list[object] = [result.student, result.problem, float(result.max_score), float(result.late_penalty), parts]
    for check in sorted(result.checks, key=lambda check: (check.notebook, check.id)):
        if check.rubric or check.comment or check.why:
            items = [(item.text, float(item.points), item.earned) for item in check.rubric]
            facts.append([check.notebook, check.id, items, check.comment, check.why])
    facts += [comments] * bool(comments)
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()


def withdraw(
    course: Course,
    assignment: str,
    results: Sequence[Result],
    only: str | None = None,
    before: Mapping[str, Result] = {},
) -> list[str]:
    """Move such pages to .doublesix/previous/, and return whose they were. One that will not move is a `problem`.

    `results` are of the whole class, or of `only` that student. `before` has them as they stood before grading.
    """
    now, moved = {result.student: result for result in results}, []
    comments = comments_by_student(course, assignment)
    for student in [only] if only else submissions.students(course, assignment, "feedback"):
        result, said = now.get(student), comments.get(student, {})
        try:
            for page in sorted(course.path("feedback", assignment, student).glob("*.html")):
                if not (result and _is_current(course, page, result, before.get(student, result), said)):
                    kept = course.state / "previous" / "feedback" / assignment / student / page.name
                    write_atomically(kept, page.read_bytes())
                    page.unlink()
                    moved.append(student)
        except OSError as error:
            if result and not result.problem:
                result.problem = submissions.problem(course, error)
            else:
                log.warning("An old feedback page is still there: %s", submissions.problem(course, error))
    return list(dict.fromkeys(moved))


def announce(assignment: str, students: Sequence[str]) -> None:
    if students:
        log.warning(
            "%s: feedback pages that are out of date have moved to .doublesix/previous/ (%s). "
            "Once the work is graded and marked, run: doublesix feedback %s",
            assignment, ", ".join(students) if len(students) <= 5 else f"{len(students)} students", assignment,
        )  # fmt: skip


def _is_current(course: Course, page: Path, result: Result, before: Result, comments: Comments) -> bool:
    """A page from stock nbgrader does not say what it shows, so it stays until we see something change."""
    if result.problem or marks_digest(before, comments) != (digest := marks_digest(result, comments)):
        return False
    with page.open("rb") as file:
        if label := _LABEL.search(file.read(_HEAD_BYTES)):
            return label[1].decode() == digest
    notebook = course.path("autograded", result.assignment, result.student) / f"{page.stem}.ipynb"
    return notebook.exists() and not result.stale
