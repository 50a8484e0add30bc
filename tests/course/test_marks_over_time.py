"""A term's events in random order, against a simple model: no stale mark goes out, and no current one is held back."""

import csv
import io
import os
import shutil
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule
from support import quiz

from doublesix.course.deadlines import set_deadline
from doublesix.course.marking import Conflict, Decision, Marking
from doublesix.course.provenance.tracker import note_marks
from doublesix.lms.export import export

STUDENTS = st.sampled_from(["ana", "bo"])
CHANGES = {"points": [4, 8], "target": [7, 8], "why": [3, 2], "prompt": ["Why?", "Wy?"]}
RELEASES = st.sampled_from([(key, value) for key in CHANGES for value in CHANGES[key]])


@dataclass
class Student:
    total: int = 7
    why: str = "One."
    late: bool = False
    has_more: bool = False
    graded: dict | None = None
    """The answers and the tests when it was last graded."""
    marks: dict = field(default_factory=dict)
    """By cell: the score, and what its marker saw."""


class Term(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.course = quiz.start(Path(tempfile.mkdtemp()))
        self.master = {key: values[0] for key, values in CHANGES.items()} | {"more": False}
        self.students, self.due = {"ana": Student(), "bo": Student()}, False
        self.unseen = set()
        """What has happened since the last doublesix command."""
        self.marking, self.on_screen = Marking(self.course, "quiz"), None

    def teardown(self):
        self.export()
        shutil.rmtree(self.course.root)

    def work(self, student):
        tests = {key: self.master[key] for key in ("points", "target", "more")}
        return tests | {"total": student.total, "why": student.why, "has_more": student.has_more}

    def seen(self, student, cell):
        """What the formgrader shows of a cell."""
        work = student.graded
        if cell == "total_test":
            return work["total"], self.master["points"], work["points"] * (work["total"] == work["target"])
        return (work["why"], self.master["why"]) if cell == "why" else ()

    def look(self):
        note_marks(self.course, "quiz")
        self.unseen.clear()

    @initialize()
    def a_class_that_is_graded_and_marked(self):
        for name in self.students:
            self.submit(name, 7, "One.", False)
        self.grade()
        for name in self.students:
            self.mark(name, "why", 2)
        self.open_in_the_desk("ana", "why")

    @rule(name=STUDENTS, total=st.sampled_from([7, 8]), why=st.sampled_from(["One.", "Two."]), late=st.booleans())
    def submit(self, name, total, why, late):
        student = self.students[name]
        student.total, student.why, student.late, student.has_more = total, why, late, self.master["more"]
        stamp = quiz.hand_in(self.course, name, total, why, "More." * student.has_more).with_name("timestamp.txt")
        stamp.write_text("2026-11-01 09:00:00 UTC", encoding="utf-8") if late else stamp.unlink(missing_ok=True)

    @rule()
    def grade(self):
        quiz.grade(self.course)
        self.unseen.clear()
        for student in self.students.values():
            student.graded = self.work(student)

    @precondition(lambda self: all(one.has_more == self.master["more"] for one in self.students.values()))
    @rule(name=STUDENTS)
    def grade_with_nbgrader(self, name):
        if self.unseen >= {"mark", "change"} or "mark again" in self.unseen:
            self.look()  # or nothing would say which came first; docs/instructors.md has this limit
        quiz.nbgrader_autograde(self.course, name)
        student = self.students[name]
        student.graded = self.work(student)
        self.unseen.add("change")

    @rule(name=STUDENTS, cell=st.sampled_from(["why", "total_test"]), score=st.sampled_from([1, 2, None]))
    def mark(self, name, cell, score):
        if "release" in self.unseen:
            self.look()
        student = self.students[name]
        self.unseen.add("mark again" if cell in student.marks else "mark")
        quiz.mark(self.course, name, cell, score)
        student.marks[cell] = score, self.seen(student, cell)

    @rule(name=STUDENTS, cell=st.sampled_from(["why", "total_test"]))
    def open_in_the_desk(self, name, cell):
        state = Marking(self.course, "quiz").states()[name, f"quiz/{cell}"]
        self.unseen.clear()
        self.on_screen = name, cell, state, self.seen(self.students[name], cell)

    @precondition(lambda self: self.on_screen)
    @rule(score=st.sampled_from([1, 2, None]), undo=st.booleans())
    def decide_in_the_desk(self, score, undo):
        """Anything may have happened since it was opened."""
        name, cell, state, seen = self.on_screen
        student, key = self.students[name], f"quiz/{cell}"
        mark = (student.marks[cell][0], self.stale(student, cell)) if cell in student.marks else (None, False)
        (now,) = self.marking.give([(Decision(name, key, score), state.version, state.answer)])
        if seen != self.seen(student, cell) or (state.points, state.stale) != mark:
            assert isinstance(now, Conflict)
            return
        self.on_screen = None
        assert now.points == score
        if undo:
            self.marking.give([(Decision(name, key, state.points, stale=state.stale), now.version, now.answer)])
        else:
            student.marks[cell] = score, seen

    @rule(change=RELEASES | st.tuples(st.just("more"), st.booleans()))
    def release(self, change):
        self.master.update([change])
        quiz.release(self.course, **self.master)
        self.unseen.clear()

    @rule(change=RELEASES)
    def release_with_nbgrader(self, change):
        if self.unseen >= {"mark", "change"} or "mark again" in self.unseen:
            self.look()
        self.master.update([change])
        quiz.nbgrader_release(self.course, **self.master)
        self.unseen |= {"release", "change"}

    @rule(due=st.booleans())
    def move_the_deadline(self, due):
        set_deadline(self.course, "quiz", "2026-10-31 23:00 UTC" if due else "2026-11-02 23:00 UTC")
        self.due = due

    @rule()
    def lose_our_folder(self):
        shutil.rmtree(self.course.state, ignore_errors=True)

    @rule()
    def export(self):
        exported = export(self.course, "quiz", allow_unmarked=True)
        self.unseen.clear()
        totals = {row["student"]: row["total"] for row in csv.DictReader(io.StringIO(exported.data.decode()))}
        assert totals == {name: self.total(student) for name, student in self.students.items()}
        assert exported.ok == all(totals.values())
        for name, student in self.students.items():
            for cell, (score, _) in student.marks.items():
                kept, flagged = quiz.in_formgrader(self.course, name, cell)
                assert kept == score and (flagged or not self.stale(student, cell))

    def stale(self, student, cell):
        score, seen = student.marks[cell]
        return score is not None and seen != self.seen(student, cell)

    def total(self, student):
        if student.graded != self.work(student):
            return ""
        if any(self.stale(student, cell) for cell in student.marks):
            return ""
        scores = {"total_test": self.seen(student, "total_test")[2]}
        scores |= {cell: score for cell, (score, _) in student.marks.items() if score is not None}
        return f"{sum(scores.values()) * (0.9 if self.due and student.late else 1):g}"


TestTerm = Term.TestCase
TestTerm.settings = settings(
    derandomize=True,
    deadline=None,
    phases=[Phase.generate],  # shrinking takes minutes
    max_examples=int(os.environ.get("TERM_EXAMPLES", 6)),
    stateful_step_count=20,
)
