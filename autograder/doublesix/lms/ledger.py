"""The record of what was collected for an assignment, and from whom."""

from dataclasses import asdict, dataclass, field
from pathlib import Path

from doublesix.course import state
from doublesix.course.folder import Course


@dataclass
class Entry:
    system: str
    key: str
    name: str
    reply_to: str = ""
    late: bool = False
    """Flagged so by the system."""
    digest: str = ""
    """Of the attempt that was placed, to notice changes by hand."""
    clock: str = ""
    order: float = 0.0
    """That attempt's place among the others. Only readings of one clock can be compared."""
    waiting: str = ""
    """Where a newer attempt lies that could not take the place of changes by hand."""
    seen: list[str] = field(default_factory=list)
    """The digests of attempts that were placed or passed over."""


def _path(course: Course, assignment: str) -> Path:
    return course.state / "collected" / f"{assignment}.json"


def load(course: Course, assignment: str) -> dict[str, Entry]:
    """By student."""

    def build(data: dict) -> dict[str, Entry]:
        return {student: Entry(**entry) for student, entry in data["students"].items()}

    return state.read(_path(course, assignment), build, "collect the download again") or {}


def save(course: Course, assignment: str, entries: dict[str, Entry]) -> None:
    state.write(_path(course, assignment), {"students": {who: asdict(entry) for who, entry in entries.items()}})
