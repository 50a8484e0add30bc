"""Feedback pages that no longer show the current marks leave feedback/, since nbgrader sends whatever is there."""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from doublesix.course import submissions
from doublesix.course.folder import Course
from doublesix.errors import log
from doublesix.files import write_atomically
from doublesix.grading.results import Result

_LABEL = re.compile(rb'<meta name="doublesix-marks" content="(\w+)">')


def marks_digest(result: Result) -> str:
    """A page carries it, to say which marks it shows."""
    parts = sorted((c.notebook, c.id, float(c.score), float(c.max_score), c.unmarked, c.stale) for c in result.checks)
    facts = [result.student, result.problem, float(result.max_score), float(result.late_penalty), parts]
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()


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
    for student in [only] if only else submissions.students(course, assignment, "feedback"):
        result = now.get(student)
        try:
            for page in sorted(course.path("feedback", assignment, student).glob("*.html")):
                if not (result and _is_current(course, page, result, before.get(student, result))):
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


def _is_current(course: Course, page: Path, result: Result, before: Result) -> bool:
    """A page from stock nbgrader does not say what it shows, so it stays until we see something change."""
    digest = marks_digest(result)
    if result.problem or marks_digest(before) != digest:
        return False
    if label := _LABEL.search(page.read_bytes()):
        return label[1].decode() == digest
    notebook = course.path("autograded", result.assignment, result.student) / f"{page.stem}.ipynb"
    return notebook.exists() and not result.stale
