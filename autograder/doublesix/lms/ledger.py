"""The record of what was collected for an assignment, and from whom."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from doublesix.course.folder import Course
from doublesix.errors import Refusal
from doublesix.files import write_atomically

FORMAT = 1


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
    path = _path(course, assignment)
    try:
        data = json.loads(path.read_bytes())
        if data["format"] > FORMAT:
            raise Refusal("This course's submissions were collected by a newer doublesix; upgrade this one.")
        return {student: Entry(**entry) for student, entry in data["students"].items()}
    except FileNotFoundError:
        return {}
    except (ValueError, KeyError, TypeError, AttributeError):
        raise Refusal(f"{course.show(path)} is damaged: delete it, and collect the download again.") from None


def save(course: Course, assignment: str, entries: dict[str, Entry]) -> None:
    students = {student: asdict(entry) for student, entry in entries.items()}
    write_atomically(_path(course, assignment), json.dumps({"format": FORMAT, "students": students}, indent=1))
