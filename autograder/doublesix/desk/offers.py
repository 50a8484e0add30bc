"""The record of marks that came back from packs. One that was not applied is an offer, which waits in the desk."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from doublesix.course import state
from doublesix.course.folder import Course
from doublesix.course.gradebook import Key
from doublesix.course.marking import Decision, State
from doublesix.course.marking.records import Records

UNDO = "undo"
"""The `note` of a decision that takes back the one before."""


@dataclass
class PackMark:
    submission: str
    key: Key
    points: float | None
    items: list[str] | None
    comment: str
    why: str
    who: str
    when: str
    version: str
    answer: str
    rubric: str
    """Tokens of the mark, the answer and the rubric, as they were in the pack."""


@dataclass
class Merged:
    """The latest that one marker has sent for one cell."""

    mark: PackMark
    reason: str
    """Why it was not applied, if it was not."""
    version: str
    decisions: int
    """The gradebook's mark after the merge, and how many decisions people had made on it."""


def _path(course: Course, assignment: str) -> Path:
    return course.state / "packs" / f"{assignment}.merged.json"


def load(course: Course, assignment: str) -> list[Merged]:
    def build(data: dict[str, Any]) -> list[Merged]:
        return [Merged(PackMark(**one.pop("mark")), **one) for one in data["merged"]]

    return state.read(_path(course, assignment), build, "merge the markers' files again") or []


def save(course: Course, assignment: str, merged: Sequence[Merged]) -> None:
    state.write(_path(course, assignment), {"merged": [asdict(one) for one in merged]})


def decisions_on(records: Records, student: str, key: Key) -> int:
    """Not counting what was undone, or followed from a change to the rubric."""
    notes = [past.decision.note for past in records.past.get((student, key), [])]
    return notes.count("") - notes.count(UNDO)


def waiting(merged: Sequence[Merged], records: Records) -> dict[tuple[str, Key], list[Merged]]:
    """By student and part. An offer waits until a person next decides on that cell."""
    students = {marks.submission: student for student, marks in records.marks.items()}
    found = defaultdict(list)
    for one in merged:
        student, key = students.get(one.mark.submission, ""), one.mark.key
        exists = student in records.marks and key in records.marks[student].cells
        if one.reason and exists and decisions_on(records, student, key) <= one.decisions:
            found[student, key].append(one)
    return dict(found)


def alike(*marks: State | Decision | PackMark) -> bool:
    return len({(mark.points, *sorted(mark.items or []), mark.comment, mark.why) for mark in marks}) == 1
