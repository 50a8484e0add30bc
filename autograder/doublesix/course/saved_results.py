"""What grading found for each submission, as the course keeps it."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from doublesix.course import state
from doublesix.course.folder import Course
from doublesix.course.submissions import autograded_digest, submitted_digest
from doublesix.grading.results import CheckResult, Result


def _path(course: Course, assignment: str, student: str) -> Path:
    return course.state / "results" / assignment / f"{student}.json"


def save(course: Course, result: Result) -> None:
    state.write(_path(course, result.assignment, result.student), asdict(result))


def load(course: Course, assignment: str, student: str) -> Result | None:
    """The last record of grading, or None. A damaged one counts as none: grading again rebuilds it."""

    def build(data: dict[str, Any]) -> Result:
        checks = [CheckResult(**check) for check in data.pop("checks")]
        return Result(checks=checks, **data)

    return state.read(_path(course, assignment, student), build)


def latest(course: Course, assignment: str, student: str) -> Result | None:
    """Our record of grading, unless `nbgrader autograde` has replaced that work since."""
    result = load(course, assignment, student)
    return result if result and result.stamp in ("", autograded_digest(course, assignment, student)) else None


def is_stale(course: Course, result: Result) -> bool:
    """Whether other files were handed in after this result was recorded."""
    if not result.submitted or not course.path("submitted", result.assignment, result.student).is_dir():
        return False
    return result.submitted != submitted_digest(course, result.assignment, result.student)
