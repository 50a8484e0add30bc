"""What grading found for each submission, as the course keeps it."""

from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from doublesix.course import state
from doublesix.course.folder import Course
from doublesix.course.submissions import autograded_digest
from doublesix.grading.results import CheckResult, Result


def _path(course: Course, assignment: str, student: str) -> Path:
    return course.state / "results" / assignment / f"{student}.json"


def save(course: Course, result: Result) -> None:
    state.write(_path(course, result.assignment, result.student), asdict(result))


def load(course: Course, assignment: str, student: str) -> Result | None:
    """The last record of grading, or None. One that cannot be read counts as none: grading again rebuilds it."""

    def build(data: dict[str, Any]) -> Result:
        checks = [CheckResult(**check) for check in data.pop("checks")]
        return Result(checks=checks, **data)

    with suppress(OSError):
        return state.read(_path(course, assignment, student), build)
    return None


def latest(course: Course, assignment: str, student: str) -> Result | None:
    """Our record of grading, unless `nbgrader autograde` has replaced that work since."""
    result = load(course, assignment, student)
    return result if result and result.stamp == autograded_digest(course, assignment, student) else None


def rename(course: Course, assignment: str, old: str, new: str) -> None:
    if result := load(course, assignment, old):
        save(course, replace(result, student=new))
        _path(course, assignment, old).unlink()
