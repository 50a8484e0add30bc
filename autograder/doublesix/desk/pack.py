"""The desk as one file, for a marker who cannot reach the course. It has no student's name or id."""

import uuid
from collections.abc import Sequence
from typing import Any, NamedTuple

from doublesix.course import state
from doublesix.course.gradebook import Key
from doublesix.desk import Desk, html, shown_mark
from doublesix.desk.queues import NEED_A_PERSON, QueueEntry, Queues
from doublesix.errors import Refusal
from doublesix.progress import track


class Pack(NamedTuple):
    page: str
    students: int
    to_mark: int


def pack(desk: Desk, wanted: Sequence[str], share: tuple[int, int]) -> Pack:
    """The `wanted` parts, or else every question and all that needs a person, for the Kth of N shares of the class."""
    queues, keys = desk.queues(), _keys(desk, wanted)
    students = _share(desk, queues, *share)
    names = {*NEED_A_PERSON, *(keys or (key for key in desk.parts if not desk.parts[key].test))} - {"offers"}
    listed = []
    packed: dict[str, QueueEntry] = {}
    for queue in (queue for queue in queues.progress() if queue["id"] in names):
        entries = [
            one for one in queues.entries(queue["id"]) if one.student in students and one.key in (keys or desk.parts)
        ]
        listed.append(queue | {"entries": [entry.shown for entry in entries]})
        packed |= {entry.shown["id"]: entry for entry in entries}
    if not packed:
        raise Refusal(f"There is nothing in {desk.assignment} for this pack; choose other parts or fewer shares.")
    cells: dict[str, int] = {}
    works = {}
    for name, entry in track(packed.items(), f"Packing {desk.assignment}", len(packed)):
        works[name] = _work(desk, entry.student, entry.key, cells)
    marks = {name: shown_mark(queues.records, entry.student, entry.key) for name, entry in packed.items()}
    used = {entry.key for entry in packed.values()}
    data = {
        "id": uuid.uuid4().hex,
        "assignment": desk.assignment,
        "who": "",
        "signed": False,
        "parts": {key: part for key, part in desk.shown_parts().items() if key in used},
        "rubrics": {key: rubric for key, rubric in desk.rubrics(queues.records).items() if key in used},
        "queues": listed,
        "marks": marks,
        "works": works,
        "cells": [*cells],
    }
    waiting = {one["id"] for queue in listed for one in queue["entries"] if one["needs"] or marks[one["id"]]["stale"]}
    to_mark = sum(marks[name]["points"] is None or bool(marks[name]["stale"]) for name in waiting)
    return Pack(html.desk_page(data, "packed"), len({entry.student for entry in packed.values()}), to_mark)


def _work(desk: Desk, student: str, key: Key, cells: dict[str, int]) -> dict[str, Any]:
    """A cell that several parts show is packed once, in `cells`."""
    try:
        work = desk.works.shown(student, key)
    except Refusal as refusal:
        raise Refusal(f"{student}, {desk.assignment}: {refusal}") from refusal
    for name in "answer", "outputs", "about", "rest":
        work[name] = [cells.setdefault(cell, len(cells)) for cell in work[name]]
    return work


def _keys(desk: Desk, wanted: Sequence[str]) -> list[Key]:
    keys = []
    for name in wanted:
        if not (found := [key for key in desk.parts if name in (key, key.partition("/")[2])]):
            ids = dict.fromkeys(key.partition("/")[2] for key in desk.parts)
            raise Refusal(f"{desk.assignment} has no part {name!r}; choose from: {', '.join(ids)}.")
        keys += found
    return keys


def _share(desk: Desk, queues: Queues, which: int, of: int) -> set[str]:
    """Students are dealt out in an order that is kept, so that one who comes or goes later moves nobody else."""
    path = desk.course.state / "packs" / f"{desk.assignment}.shares.json"
    students = {marks.submission: who for who, marks in queues.records.marks.items() if who in queues.present}
    order = state.read(path, lambda data: list(data["order"]), "make every share's pack again") or []
    order += sorted(students.keys() - {*order})
    state.write(path, {"order": order})
    return {students[submission] for submission in order[which - 1 :: of] if submission in students}
