"""Marking by hand, by several people at once and during a `grade`.

None of it takes the course's lock. A decision is checked against what its marker saw, and saved, in one transaction.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from nbgrader.api import Gradebook

from doublesix.course import submissions
from doublesix.course.folder import Course
from doublesix.course.gradebook import Key, hold, key_of
from doublesix.course.marking import history, in_force
from doublesix.course.marking.history import Decision
from doublesix.course.marking.in_force import InForce
from doublesix.course.marking.records import Records, State
from doublesix.course.marking.rubric_changes import put_in_force
from doublesix.course.provenance.tracker import Tracker
from doublesix.errors import Refusal, log
from doublesix.notebooks.rubrics import Rubric
from doublesix.notebooks.templates import read_notebooks

__all__ = ["Conflict", "Decision", "Marking", "State"]


class Conflict(NamedTuple):
    """A decision that was not saved."""

    reason: str
    state: State | None
    """As it is now. None if the student or the cell has gone."""


class Marking:
    """Making one looks at the whole class, so keep it. It holds nothing that can go out of date."""

    def __init__(self, course: Course, assignment: str) -> None:
        course.require_released(assignment)
        self.course, self.assignment = course, assignment
        written = in_force.rubrics_in(read_notebooks(course.path("source", assignment)))
        with course.gradebook() as book:
            hold(book, assignment)
            self._id = book.find_assignment(assignment).id
            kept = in_force.load(book, self._id)
            for key in written.keys() & self._questions(book).keys():
                if key not in kept:  # stock nbgrader released it, or an earlier doublesix
                    in_force.save(book, self._id, key, InForce(written[key], {}))
                elif kept[key].after(written[key]).released != kept[key].released:
                    log.warning(
                        "The master's rubric for %s is not the released one, which is used. "
                        "To use the new one, run: doublesix release %s", key, assignment,
                    )  # fmt: skip
            history.TABLE.create(book.db.connection(), checkfirst=True)
            book.db.commit()
            Tracker(course, book, assignment)

    def rubrics(self) -> dict[Key, Rubric]:
        """For every question, with the points now in force."""
        with self.course.gradebook() as book:
            kept = in_force.load(book, self._id)
            return {key: kept[key].rubric if key in kept else Rubric([], "") for key in self._questions(book)}

    def states(self, key: Key | None = None, student: str | None = None) -> dict[tuple[str, Key], State]:
        """Take them before reading autograded/: an answer that is replaced in between then makes a Conflict."""
        with self.course.gradebook() as book:
            records = Records(book, self.assignment, student)
        cells = [(who, cell) for who, marks in records.marks.items() for cell in marks.cells if key in (None, cell)]
        return {(who, cell): records.state(who, cell) for who, cell in cells}

    def give(self, decisions: Iterable[tuple[Decision, str, str]]) -> list[State | Conflict]:
        """Each comes with the `version` and `answer` of the State that its marker saw.

        Points that are out of range are refused, and then none is saved. To undo, give the earlier State again, with
        its `stale`.
        """
        decisions = list(decisions)
        students = {decision.student for decision, _, _ in decisions}
        with self.course.gradebook() as book:
            records, behind = self._hold(book, students)
            if behind:
                book.db.rollback()
                Tracker(self.course, book, self.assignment, _only(behind))
                records, behind = self._hold(book, students)
            outcomes = [_give(records, *given, behind) for given in decisions]
            book.db.commit()
        return outcomes

    def set_points(self, key: Key, item_id: str, points: float, who: str) -> list[str]:
        """For everyone who has that item. Returns the students whose mark changed. The master is left as it is."""
        with self.course.gradebook() as book:
            hold(book, self.assignment)
            records, maximum = Records(book, self.assignment), self._questions(book).get(key)
            kept = records.rubrics.get(key)
            released = {item.id: item.points for item in kept.released.items} if kept else {}
            if not kept or maximum is None or item_id not in released:
                raise Refusal(f"The rubric of {key} has no such item now; reload the desk.")
            _check_range(points, maximum, key)
            wanted = kept.points | {item_id: float(points)}
            own = {item: worth for item, worth in wanted.items() if worth != released[item]}
            changed = put_in_force(records, key, InForce(kept.released, own), who)
            book.db.commit()
        return changed

    def history(self, student: str | None = None, key: Key | None = None) -> list[Decision]:
        """Oldest first."""
        with self.course.gradebook() as book:
            decisions = [past.decision for past in history.read(book, self._id)]
        return [one for one in decisions if student in (None, one.student) and key in (None, one.key)]

    def _questions(self, book: Gradebook) -> dict[Key, float]:
        """With their maximums."""
        found: dict[Key, float] = {}
        for notebook in book.find_assignment(self.assignment).notebooks:
            answers = {cell.name for cell in notebook.solution_cells}
            cells = [*(cell for cell in notebook.grade_cells if cell.name in answers), *notebook.task_cells]
            found |= {key_of(notebook.name, cell.name): cell.max_score for cell in cells}
        return found

    def _hold(self, book: Gradebook, students: set[str]) -> tuple[Records, set[str]]:
        """Their records, and those of them whose autograded/ has changed unnoted, as it does under stock nbgrader."""
        hold(book, self.assignment)
        records = Records(book, self.assignment, _only(students))
        behind = students & records.marks.keys()
        for student in sorted(behind):
            with suppress(OSError):
                if records.known_of(student).stamp == submissions.autograded_digest(
                    self.course, self.assignment, student
                ):
                    behind.remove(student)
        return records, behind


def _only(students: set[str]) -> str | None:
    return min(students) if len(students) == 1 else None


def _give(records: Records, decision: Decision, version: str, answer: str, behind: set[str]) -> State | Conflict:
    student, key = decision.student, decision.key
    if student not in records.marks or key not in records.marks[student].cells:
        return Conflict("The gradebook no longer has this student, or this cell.", None)
    now, rubric = records.state(student, key), records.rubric(key)
    if student in behind:
        return Conflict("This submission is being graded, or must be graded again.", now)
    if answer != now.answer or not {*(decision.items or [])} <= {item.id for item in rubric.items}:
        return Conflict("The answer, its points or its rubric changed after it was shown.", now)
    if version != now.version:
        return Conflict("The mark or its comment was changed after it was shown.", now)
    points, items = decision.points, None
    if points is not None and decision.items is not None and rubric.items:
        items = [item.id for item in rubric.items if item.id in decision.items]
        points = rubric.score(items, now.maximum)
    stale = records.last_stale(student, key) if decision.stale else None
    if points is not None and not (stale and stale.score == points):
        _check_range(points, now.maximum, key)
    comment, why = (text.encode(errors="replace").decode() for text in (decision.comment, decision.why))
    points = None if points is None else float(abs(points))  # not -0
    records.write(replace(decision, points=points, items=items, comment=comment, why=why, stale=bool(stale)))
    return records.state(student, key)


def _check_range(points: float, maximum: float, key: Key) -> None:
    if not 0 <= points <= maximum:
        raise Refusal(f"{key} is worth {maximum:g}, so it cannot have {points:g}: give a number from 0 to {maximum:g}.")
