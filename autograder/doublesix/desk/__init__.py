"""The marking desk of one assignment, as plain data. `server` serves it, and `pack` writes it as one file.

The page knows a student only by the id of their submission, which is random, until a marker asks for names.
"""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from nbgrader.api import Assignment, SubmittedAssignment

from doublesix.course import submissions
from doublesix.course.folder import Course
from doublesix.course.gradebook import Key
from doublesix.course.marking import Conflict, Decision, Marking, State
from doublesix.course.marking.records import Records
from doublesix.course.provenance.by_hand import what_changed
from doublesix.desk import offers
from doublesix.desk.outline import outline
from doublesix.desk.queues import Queues
from doublesix.desk.work import Works
from doublesix.errors import Refusal
from doublesix.notebooks.rubrics import Rubric
from doublesix.notebooks.templates import read_notebooks
from doublesix.pages import markup

Json = dict[str, Any]


class Desk:
    """Making one catches up with the masters and with stock nbgrader. Marks are read afresh for every call."""

    def __init__(self, course: Course, assignment: str) -> None:
        self.course, self.assignment = course, assignment
        self.marking = Marking(course, assignment)
        self.parts = outline(course, assignment)
        self.works = Works(course, assignment, self.parts)

    def records(self, student: str | None = None) -> Records:
        with self.course.gradebook() as book:
            return Records(book, self.assignment, student)

    def queues(self) -> Queues:
        records = self.records()
        waiting = offers.waiting(offers.load(self.course, self.assignment), records)
        return Queues(self.parts, records, self.works, {*submissions.present(self.course, self.assignment)}, waiting)

    def shown_parts(self) -> dict[Key, Json]:
        rubrics = self.marking.rubrics()
        notes = {key: markup.prose(rubric.note) for key, rubric in rubrics.items() if rubric.note}
        worked = read_notebooks(self.course.root / "solutions" / self.assignment)
        return {key: part.shown(worked) | {"note": notes.get(key, "")} for key, part in self.parts.items()}

    def rubrics(self, records: Records) -> dict[Key, Json]:
        return {key: _shown_rubric(records.rubric(key)) for key in self.parts}

    def queue(self, wanted: str) -> Json:
        """One queue with its marks, and how far all the others have got."""
        queues = self.queues()
        entries = queues.entries(wanted)
        missing = len(queues.present - queues.records.marks.keys())
        note = f"Submissions that are not graded, and so not here: {missing}. `doublesix grade` says why."
        return {
            "queues": queues.progress(),
            "entries": [entry.shown for entry in entries],
            "marks": {entry.shown["id"]: shown_mark(queues.records, entry.student, entry.key) for entry in entries},
            "rubrics": self.rubrics(queues.records),
            "notes": [note] * bool(missing),
        }

    def work(self, submission: str, key: Key) -> Json:
        student = self._student(submission)
        if key not in self.parts:
            raise Refusal(f"{self.assignment} has no part {key} now; load the page again.")
        return self.works.shown(student, key)

    def names(self) -> dict[str, str]:
        """By submission."""
        with self.course.gradebook() as book:
            full = {one.id: " ".join(filter(None, [one.first_name, one.last_name])) for one in book.students}
        return {key: f"{full[who]} ({who})" if full.get(who) else who for key, who in self._students().items()}

    def history(self, submission: str, key: Key) -> list[Json]:
        return [asdict(decision) | {"student": ""} for decision in self.marking.history(self._student(submission), key)]

    def give(self, changes: Sequence[Json], who: str) -> list[Json]:
        """For each change, the mark as it is now, and the `conflict` if it was not saved."""
        students = self._students()
        given = [(_decision(change, students, who), change["version"], change["answer"]) for change in changes]
        try:
            outcomes = self.marking.give(given)
        except Refusal as refusal:  # one that can never be saved must not hold up the rest
            if len(changes) == 1:
                return [{"conflict": str(refusal)}]
            return [reply for change in changes for reply in self.give([change], who)]
        return [self._reply(one[0], one[2], outcome) for one, outcome in zip(given, outcomes, strict=True)]

    def set_points(self, key: Key, points: Mapping[str, float], who: str) -> None:
        for item, worth in points.items():
            self.marking.set_points(key, item, worth, who)

    def _reply(self, decision: Decision, answer: str, outcome: State | Conflict) -> Json:
        state, reason = (outcome.state, outcome.reason) if isinstance(outcome, Conflict) else (outcome, "")
        if state is None:
            return {"conflict": reason}
        if offers.alike(state, decision) and (state.answer, state.stale) == (answer, decision.stale):
            reason = ""  # it was sent twice, or two markers agree
        if state.stale:
            return {
                "mark": shown_mark(self.records(decision.student), decision.student, decision.key),
                "conflict": reason,
            }
        return {"mark": asdict(state) | {"stale": None}, "conflict": reason}

    def _students(self) -> dict[str, str]:
        with self.course.gradebook() as book:
            rows = book.db.query(SubmittedAssignment.id, SubmittedAssignment.student_id).join(Assignment)
            return dict(rows.filter(Assignment.name == self.assignment).all())

    def _student(self, submission: str) -> str:
        if (student := self._students().get(submission)) is None:
            raise Refusal("The gradebook no longer has this submission; load the page again.")
        return student


def shown_mark(records: Records, student: str, key: Key) -> Json:
    known, stale = records.known_of(student), None
    if key in known.stale:
        sentence, lines = what_changed(known.stale[key], known.shown.get(key))
        stale = {"sentence": sentence, "lines": lines}
    return vars(records.state(student, key)) | {"stale": stale}


def rubric_version(rubric: Rubric) -> str:
    return hashlib.sha256(ascii(sorted(rubric.items)).encode()).hexdigest()[:16]


def _shown_rubric(rubric: Rubric) -> Json:
    items = [{"id": item.id, "html": markup.prose(item.text), "points": item.points} for item in rubric.items]
    return {"items": items, "version": rubric_version(rubric)}


def _decision(change: Json, students: Mapping[str, str], who: str) -> Decision:
    mark = {name: change[name] for name in ("key", "points", "items", "comment", "why")}
    if undo := change.get("undo"):
        mark |= {"stale": bool(undo["stale"]), "note": offers.UNDO}
    return Decision(students.get(change["submission"], ""), **mark, who=who)
