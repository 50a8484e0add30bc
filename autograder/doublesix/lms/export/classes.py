"""One assignment's class as it goes out: the standings, who sent each, and what the instructor must be told."""

from collections.abc import Container, Iterator
from dataclasses import dataclass

from nbgrader.api import Student

from doublesix.course.current import standings
from doublesix.course.deadlines import extensions
from doublesix.course.folder import Course
from doublesix.course.gradebook import read_comments
from doublesix.course.ledger import Entry
from doublesix.errors import Refusal
from doublesix.grading.results import Result
from doublesix.lms.export.comments import said_to
from doublesix.lms.export.filling import Exported, StudentRemark, fill
from doublesix.lms.export.matching import Sender
from doublesix.lms.export.teams import read_teams
from doublesix.lms.folders import current_entries, name_of
from doublesix.lms.sheet import Sheet
from doublesix.lms.systems import PLAIN, system_named


@dataclass
class Class:
    assignment: str
    results: list[Result]
    senders: list[Sender]
    students: dict[str, Student]
    """Everyone in the gradebook."""
    remarks: list[StudentRemark]
    comments: dict[str, list[str]] | None
    """If they were asked for: by student, but for those who are held back."""

    @classmethod
    def read(cls, course: Course, assignment: str, with_comments: bool) -> "Class":
        if not (results := standings(course, assignment)):
            raise Refusal(f"{assignment} has no submissions yet: run `doublesix collect`, then `doublesix grade`.")
        with course.gradebook() as book:
            students = {student.id: student for student in book.students}
            by_cell = read_comments(book, assignment)
        comments = {result.student: said_to(result, by_cell) for result in results if not result.needs_instructor}
        complaints: list[str] = []
        entries = current_entries(course, assignment, complaints.append)
        teams, strays = read_teams(course, assignment, [result.student for result in results], entries)
        senders = [_sender(students.get(r.student) or Student(id=r.student), entries, teams) for r in results]
        remarks = [StudentRemark("", sentence, False) for sentence in complaints + strays]
        remarks += [StudentRemark(r.student, f"no mark: {r.hindrance}", False) for r in results if r.needs_instructor]
        remarks += _other_attempts(senders, extensions(course, assignment).keys())
        return cls(assignment, results, senders, students, remarks, comments if with_comments else None)

    def fill(self, sheet: Sheet, column: str | None) -> Exported:
        ready = {result.student: result for result in self.results if not result.needs_instructor}
        return fill(sheet, self.assignment, column, self.senders, ready, self.comments)

    def remarks_on(self, given: list[Result], allow_unmarked: bool) -> list[StudentRemark]:
        """Refuses if one of the marks that were `given` lacks a written answer's."""
        unmarked = sorted({r.student for r in given if r.unmarked and r.assignment == self.assignment})
        if unmarked and not allow_unmarked:
            raise Refusal(
                f"{self.assignment} has unmarked written answers from {len(unmarked)} of {len(self.results)} "
                f"submissions ({', '.join(unmarked[:5])}{', ...' * (len(unmarked) > 5)}): run `doublesix mark`, "
                "or pass --allow-unmarked to count them as 0."
            )
        return self.remarks + [StudentRemark(student, "unmarked answers count as 0") for student in unmarked]


def _sender(student: Student, entries: dict[str, Entry], teams: dict[str, list[str]]) -> Sender:
    entry = entries.get(student.id)
    system = system_named(entry.system) if entry else PLAIN
    internal = entry and not system.account_in_sheet and entry.key.startswith(f"{student.lms_user_id}-")
    ids = [student.id, student.email, None if internal else student.lms_user_id, entry.number if entry else None]
    name = (entry.name if entry and not system.informal else "") or name_of(student)
    return Sender(student.id, name, list(filter(None, ids)), entry, teams.get(student.id, []))


def _other_attempts(senders: list[Sender], extended: Container[str]) -> Iterator[StudentRemark]:
    for student, entry in ((sender.student, sender.entry) for sender in senders if sender.entry):
        if entry.kept_out and student in extended:
            advice = "has an extension now, so collect the latest download again: a late attempt was kept out"
            yield StudentRemark(student, advice, False)
        elif place := entry.waiting or entry.kept_out:
            yield StudentRemark(student, f"has a newer attempt that does not count, in {place}")
