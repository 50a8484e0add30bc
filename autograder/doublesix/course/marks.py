"""A whole class's marks, read from the gradebook in one query."""

from dataclasses import dataclass, field
from typing import Any

from nbgrader.api import Assignment, BaseCell, Comment, Grade, Notebook, SubmittedAssignment, SubmittedNotebook

from doublesix.course.folder import Course


@dataclass
class Marks:
    """One submission as the gradebook has it, with the markers' changes. Keys are (notebook, cell id)."""

    scores: dict[tuple[str, str], float] = field(default_factory=dict)
    unmarked: list[tuple[str, str]] = field(default_factory=list)
    """Cells with neither an automatic nor a manual score: written answers, and checks that had an error."""
    by_hand: set[tuple[str, str]] = field(default_factory=set)
    penalties: dict[str, float] = field(default_factory=dict)

    @property
    def late_penalty(self) -> float:
        return sum(self.penalties.values())

    @property
    def total(self) -> float:
        return max(0.0, sum(self.scores.values()) - self.late_penalty)


def read_marks(course: Course, assignment: str) -> dict[str, Marks]:
    """By student. `needs_manual_grade` is no guide to what is unmarked: nbgrader sets it again on a regrade."""
    marks: dict[str, Marks] = {}
    columns = SubmittedNotebook.late_submission_penalty, Grade.score, Grade.auto_score, Grade.manual_score
    for student, notebook, cell, penalty, score, auto, manual in _rows(course, assignment, Grade, *columns):
        entry = marks.setdefault(student, Marks())
        entry.scores[notebook, cell] = score
        entry.penalties[notebook] = penalty or 0.0
        if auto is None and manual is None:
            entry.unmarked.append((notebook, cell))
        if manual is not None:
            entry.by_hand.add((notebook, cell))
    return marks


def read_comments(course: Course, assignment: str) -> dict[tuple[str, str], dict[str, str]]:
    """What the markers wrote, by (student, notebook) and cell id."""
    comments: dict[tuple[str, str], dict[str, str]] = {}
    for student, notebook, cell, text in _rows(course, assignment, Comment, Comment.manual_comment):
        if text:
            comments.setdefault((student, notebook), {})[cell] = text
    return comments


def _rows(course: Course, assignment: str, table: Any, *columns: Any) -> list[Any]:
    with course.gradebook() as book:
        return (
            book.db.query(SubmittedAssignment.student_id, Notebook.name, BaseCell.name, *columns)
            .select_from(table)
            .join(BaseCell, table.cell_id == BaseCell.id)
            .join(SubmittedNotebook, table.notebook_id == SubmittedNotebook.id)
            .join(Notebook, SubmittedNotebook.notebook_id == Notebook.id)
            .join(SubmittedAssignment, SubmittedNotebook.assignment_id == SubmittedAssignment.id)
            .join(Assignment, SubmittedAssignment.assignment_id == Assignment.id)
            .filter(Assignment.name == assignment)
            .all()
        )
