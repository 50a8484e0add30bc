"""All that the gradebook holds on an assignment's marks by hand, read together and written together."""

import hashlib
import json
from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from nbgrader.api import Comment, Grade, Gradebook

from doublesix.course import provenance
from doublesix.course.gradebook import Key, Marks, comment_rows, set_flags
from doublesix.course.marking import history, in_force
from doublesix.course.marking.history import Decision, Past
from doublesix.course.provenance import Basis, Provenance, Remark, Stale, by_hand
from doublesix.notebooks.rubrics import Rubric


@dataclass(frozen=True)
class State:
    """One cell of one student. A mark from the formgrader is a plain score, with no `who` or `when`."""

    points: float | None
    """The mark by hand, even if it is stale."""
    items: list[str] | None
    comment: str
    why: str
    who: str
    when: str
    version: str
    """Changes with the mark or its comment, whoever changes them."""
    answer: str
    """Changes with what the marker must judge: the answer, its maximum, its automatic score, the rubric's items."""
    stale: bool
    maximum: float
    automatic: float | None


class Records:
    """Of a class, or of `only` one student. To write, `hold` the gradebook before making this, and commit after."""

    def __init__(
        self,
        book: Gradebook,
        assignment: str,
        only: str | None = None,
        read: tuple[dict[str, Marks], dict[str, Provenance]] | None = None,
    ) -> None:
        self.book, self.id = book, book.find_assignment(assignment).id
        self.marks, self.known = read or provenance.with_marks(book, assignment, only)
        self.comments = comment_rows(book, assignment, only)
        self.rubrics = in_force.load(book, self.id)
        self.past: dict[tuple[str, Key], list[Past]] = defaultdict(list)
        for past in history.read(book, self.id, self.marks[only].submission if only in self.marks else None):
            self.past[past.decision.student, past.decision.key].append(past)
        self._flags = {}
        for student, marks in self.marks.items():  # the formgrader may have been at work
            known = self.known.setdefault(marks.submission, Provenance())
            self._flags[student] = by_hand.follow(known, marks, None, by_nbgrader=False)

    def rubric(self, key: Key) -> Rubric:
        return self.rubrics[key].rubric if key in self.rubrics else Rubric([], "")

    def known_of(self, student: str) -> Provenance:
        return self.known[self.marks[student].submission]

    def state(self, student: str, key: Key) -> State:
        mark, known, rubric = self.marks[student].cells[key], self.known_of(student), self.rubric(key)
        ids = sorted(item.id for item in rubric.items)
        nobody = Decision(student, key, mark.manual)
        number, last, _ = self.past.get((student, key), [Past(0, nobody, None)])[-1]
        last = last if last.points == mark.manual else nobody
        fits = last.items is not None and {*last.items} <= {*ids}
        comment = self.comments[student, key].text if (student, key) in self.comments else last.comment
        return State(
            points=mark.manual,
            items=last.items if fits else None,
            comment=comment,
            why=last.why,
            who=last.who,
            when=last.when,
            version=_token(number, mark.manual, mark.extra_credit, comment, key in known.stale),
            answer=_token(self._basis(student, key), ids, bool(known.stamp)),
            stale=key in known.stale,
            maximum=mark.maximum,
            automatic=mark.automatic,
        )

    def last_stale(self, student: str, key: Key) -> Stale | None:
        """The stale mark that is there, or else the last that a decision settled."""
        settled = (past.settled for past in reversed(self.past.get((student, key), [])) if past.settled)
        return self.known_of(student).stale.get(key) or next(settled, None)

    def write(self, decision: Decision) -> None:
        student, key, points = decision.student, decision.key, decision.points
        marks, known = self.marks[student], self.known_of(student)
        mark, stale = marks.cells[key], self.last_stale(student, key)
        settled = known.stale.pop(key, None)
        stays = decision.stale or (settled and points is None)
        if stale and stays and (points is not None or mark.extra_credit):
            known.stale[key] = Stale(stale.given_for, points, mark.extra_credit)
        flagged = key in known.stale or (points is None and mark.automatic is None)
        marks.cells[key] = mark._replace(manual=points, flagged=flagged)
        set_flags(self.book, self._flags.pop(student, {}))
        self.book.db.query(Grade).filter_by(id=mark.id).update({"manual_score": points, "needs_manual_grade": flagged})
        if row := self.comments.get((student, key)):  # nbgrader has none for a test cell, so the history keeps that
            self.book.db.query(Comment).filter_by(id=row.id).update({"manual_comment": decision.comment or None})
            self.comments[student, key] = row._replace(text=decision.comment)
        if not decision.stale:
            known.comments.pop(key, None)
        if decision.comment and points is None:
            known.comments[key] = Remark(decision.comment, key.partition("/")[2], self._basis(student, key).answer)
        provenance.save(self.book, marks.submission, known)
        self.note(decision, marks.submission, settled)

    def note(self, decision: Decision, submission: str = "", settled: Stale | None = None) -> None:
        decision = replace(decision, when=decision.when or datetime.now(UTC).isoformat(timespec="seconds"))
        past = history.append(self.book, self.id, submission, decision, settled)
        self.past[decision.student, decision.key].append(past)

    def _basis(self, student: str, key: Key) -> Basis:
        return self.known_of(student).shown.get(key, Basis("", self.marks[student].cells[key].maximum))


def _token(*facts: object) -> str:
    """The gradebook gives 2 back as 2.0."""
    plain = json.loads(json.dumps(facts), parse_int=float)
    return hashlib.sha256(ascii(plain).encode()).hexdigest()[:16]
