"""Taking in the files that markers saved from their packs."""

import json
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from doublesix.course.gradebook import Key
from doublesix.course.marking import Conflict, Decision, State
from doublesix.course.marking.records import Records
from doublesix.desk import Desk, offers, rubric_version
from doublesix.desk.offers import Merged, PackMark, alike
from doublesix.errors import Refusal
from doublesix.files import decode

LARGEST_MB = 20
_AGAIN = "Ask the marker to press “Save my marks as a file” in their pack, and to send that file as it is."


@dataclass
class Tally:
    applied: int = 0
    known: int = 0
    """They were in the gradebook already, or were merged before and no longer wait."""
    gone: list[PackMark] = field(default_factory=list)
    waiting: dict[tuple[str, Key], list[Merged]] = field(default_factory=dict)
    """All that wait in the desk, from earlier merges too."""


def merge(desk: Desk, paths: Sequence[Path]) -> Tally:
    """If any file is refused, nothing is merged."""
    records, tally = desk.records(), Tally()
    students = {marks.submission: student for student, marks in records.marks.items()}
    marks = [mark for path in paths for mark in _read(path, desk.assignment, students)]
    before = {_sender(one.mark): one for one in offers.load(desk.course, desk.assignment)}
    latest = {_sender(mark): mark for mark in sorted(marks, key=lambda mark: mark.when)}
    cells, earlier, repeated = defaultdict(list), {}, set()
    for sender, mark in latest.items():
        student = students.get(mark.submission, "")
        if student not in records.marks or mark.key not in records.marks[student].cells:
            tally.gone.append(mark)
        elif sender in before and before[sender].mark.when >= mark.when:
            repeated.add(sender)
        else:
            cells[student, mark.key].append(mark)
            earlier[sender] = before.pop(sender, None)

    waiting = offers.waiting([*before.values()], records)
    reasons, decisions = {}, []
    for (student, key), sent in cells.items():
        rivals = [*sent, *(one.mark for one in waiting.get((student, key), []))]
        state = records.state(student, key)
        for mark in sent:
            reasons[_sender(mark)] = _objection(mark, rivals, state, records, earlier[_sender(mark)])
        clear = [mark for mark in sent if not reasons[_sender(mark)]]
        if clear and (state.stale or not alike(state, clear[0])):
            decisions.append((_decision(student, clear[0]), state.version, state.answer))
        else:
            tally.known += len(clear)
    for (decision, _, _), outcome in zip(decisions, desk.marking.give(decisions), strict=True):
        if isinstance(outcome, Conflict):
            reasons |= {_sender(mark): outcome.reason for mark in cells[decision.student, decision.key]}
        else:
            tally.applied += 1

    records = desk.records()
    for cell, sent in cells.items():
        after = records.state(*cell).version, offers.decisions_on(records, *cell)
        before |= {_sender(mark): Merged(mark, reasons[_sender(mark)], *after) for mark in sent}
    offers.save(desk.course, desk.assignment, [*before.values()])
    tally.waiting = offers.waiting([*before.values()], records)
    tally.known += len(repeated - {_sender(one.mark) for cell in tally.waiting.values() for one in cell})
    return tally


def _sender(mark: PackMark) -> tuple[str, Key, str]:
    return mark.submission, mark.key, mark.who


def _objection(mark: PackMark, rivals: list[PackMark], state: State, records: Records, earlier: Merged | None) -> str:
    """Why it cannot be applied, if it cannot. A marker may correct their own `earlier` mark."""
    if mark.rubric != rubric_version(records.rubric(mark.key)):
        return "The rubric has changed since the pack was made."
    if mark.answer != state.answer:
        return "The answer, or what it is worth, has changed since the pack was made."
    if mark.points is not None and mark.points > state.maximum:
        return f"That is more than the {state.maximum:g} that it is worth."
    if alike(mark, state) and not state.stale:
        return ""
    if not alike(*rivals):
        return "Two markers' files disagree."
    if state.version not in (mark.version, earlier and not earlier.reason and earlier.version):
        return f"{state.who or 'Somebody'} has marked it differently since the pack was made."
    return ""


def _decision(student: str, mark: PackMark) -> Decision:
    return Decision(student, mark.key, mark.points, mark.items, mark.comment, mark.why, mark.who, mark.when)


def _read(path: Path, assignment: str, students: dict[str, str]) -> list[PackMark]:
    """A pack writes plain ASCII, so that an editor's byte-order mark or UTF-16 loses nothing."""
    if not path.is_file():
        raise Refusal(f"There is no file {path}; give the files that the markers sent back.")
    with path.open("rb") as file:
        start = file.read(LARGEST_MB * 10**6 + 1)
    if start.startswith(b"<!doctype html>"):
        raise Refusal(f"{path} is a page, such as the pack itself, and holds no marks. {_AGAIN}")
    if len(start) > LARGEST_MB * 10**6:
        raise Refusal(f"{path} is over {LARGEST_MB} MB, which no file of marks is. {_AGAIN}")
    try:
        text = decode(start)[0]
        data = json.loads(text)
        if data["doublesix"] != "marks":
            raise ValueError
        if data["format"] != 1:
            raise Refusal(f"{path} is from a newer doublesix's pack; upgrade this one.")
        if not text.isascii():
            raise Refusal(f"{path} has been edited or re-encoded, so its comments cannot be trusted. {_AGAIN}")
        if data["assignment"] != assignment:
            raise Refusal(f"{path} has marks for {data['assignment']!r}, not {assignment}; merge it into that one.")
        marks = [_checked(mark) for mark in data["marks"]]
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
        raise Refusal(f"{path} is damaged, or is not a file of marks. {_AGAIN}") from None
    if marks and not any(mark.submission in students for mark in marks):
        raise Refusal(f"{path} is for none of this course's submissions; merge it in the course that made its pack.")
    return marks


def _checked(facts: dict[str, Any]) -> PackMark:
    mark = PackMark(**{one.name: facts[one.name] for one in fields(PackMark)})
    texts = [value for name, value in vars(mark).items() if name not in ("points", "items")]
    if not isinstance(mark.items, list | None) or not all(isinstance(one, str) for one in texts + (mark.items or [])):
        raise TypeError
    if not mark.who or not (mark.points is None or type(mark.points) in (int, float) and 0 <= mark.points < math.inf):
        raise ValueError
    mark.when = datetime.fromisoformat(mark.when).astimezone(UTC).isoformat(timespec="milliseconds")
    return mark
