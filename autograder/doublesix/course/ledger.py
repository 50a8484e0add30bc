"""The record of what was collected for an assignment, and from whom."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from doublesix.course import state
from doublesix.course.deadlines import terms
from doublesix.course.folder import Course
from doublesix.errors import log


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
    number: str = ""
    """The institution's own for the student, where the download gives it."""
    time: str = ""
    """The timestamp that was written from a worksheet. It is no part of the attempt."""
    kept_out: str = ""
    """Where a newer attempt lies that does not count because it is flagged as late."""


def _path(course: Course, assignment: str) -> Path:
    return course.state / "collected" / f"{assignment}.json"


def rename(course: Course, assignment: str, old: str, new: str | None) -> None:
    """Follow a student to a new id, or with None forget them: here, and in what waits for the gradebook."""
    terms.rename(course, assignment, old, new)
    entries = load(course, assignment)
    if entry := entries.pop(old, None):
        save(course, assignment, ({new: entry} if new else {}) | entries)


def load(course: Course, assignment: str, complain: Callable[[str], None] = log.warning) -> dict[str, Entry]:
    """By student. What is damaged is left out, with a complaint."""
    path, records = _path(course, assignment), None
    with suppress(OSError):
        records = state.read(path, lambda data: dict(data["students"]))
    entries = {student: entry for student, record in (records or {}).items() if (entry := _entry(record))}
    lost = "everyone" if records is None else ", ".join(sorted(records.keys() - entries.keys()))
    if lost and path.exists():
        complain(
            f"{course.show(path)} has lost what was collected from {lost}; collecting the download again mends it."
        )
    return entries


def _entry(record: dict) -> Entry | None:
    with suppress(TypeError, ValueError):
        entry = Entry(**record)
        entry.order = float(entry.order)
        if list(map(type, vars(entry).values())) == list(map(type, vars(Entry("", "", "")).values())):
            return entry
    return None


def save(course: Course, assignment: str, entries: dict[str, Entry]) -> None:
    state.write(_path(course, assignment), {"students": {who: asdict(entry) for who, entry in entries.items()}})
