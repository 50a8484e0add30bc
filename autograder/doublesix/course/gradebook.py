"""Marks in nbgrader's gradebook: a class's are read in one query, and a submission's written in one transaction."""

from dataclasses import dataclass, field
from typing import Any

from nbformat import NotebookNode
from nbgrader.api import (
    Assignment,
    BaseCell,
    Comment,
    Grade,
    Gradebook,
    Notebook,
    Student,
    SubmittedAssignment,
    SubmittedNotebook,
)
from nbgrader.utils import compute_checksum, is_solution, is_task
from sqlalchemy.orm import Query

from doublesix.course.folder import Course
from doublesix.grading.cell_scores import NO_RESPONSE
from doublesix.grading.submission import Marked
from doublesix.notebooks.cells import cell_id, is_test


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


@dataclass(frozen=True)
class AutoScores:
    """What `nbgrader autograde` would record, by (notebook, cell id). A score of None waits for a person."""

    scores: dict[tuple[str, str], float | None]
    blank: set[tuple[str, str]]


def auto_scores(marked: Marked) -> AutoScores:
    cells = {(name, cell_id(cell)): cell for name, notebook in marked.notebooks.items() for cell in notebook.cells}
    blank = {key for key, cell in cells.items() if _is_blank(cell)}
    scores: dict[tuple[str, str], float | None] = {key: 0.0 for key, cell in cells.items() if is_test(cell)}
    for check in marked.result.checks:
        scores[check.notebook, check.id] = None if check.unmarked else check.score
    return AutoScores(scores, blank)


def _is_blank(cell: NotebookNode) -> bool:
    return is_solution(cell) and not is_task(cell) and cell.metadata.nbgrader.get("checksum") == compute_checksum(cell)


class Recorder:
    """For one assignment. Manual scores, extra credit and markers' comments are never touched."""

    def __init__(self, book: Gradebook, assignment: str) -> None:
        self.db = book.db
        found = book.find_assignment(assignment)
        self.assignment = found.id
        self.graded = {
            nb.id: {c.id: (nb.name, c.name) for c in nb.grade_cells + nb.task_cells} for nb in found.notebooks
        }
        self.commented = {
            nb.id: {c.id: (nb.name, c.name) for c in nb.solution_cells + nb.task_cells} for nb in found.notebooks
        }

    def record(self, student: str, entry: AutoScores) -> None:
        try:
            submission = self._submissions().filter_by(student_id=student).one_or_none() or self._create(student)
            for notebook in submission.notebooks:
                for grade in notebook.grades:
                    grade.auto_score = entry.scores.get(self.graded[notebook.notebook_id][grade.cell_id], 0.0)
                    grade.needs_manual_grade = grade.auto_score is None or grade.manual_score is not None
                for comment in notebook.comments:
                    blank = self.commented[notebook.notebook_id][comment.cell_id] in entry.blank
                    comment.auto_comment = NO_RESPONSE if blank else None
            self.db.commit()
        except BaseException:
            self.db.rollback()
            raise

    def _submissions(self) -> Query[SubmittedAssignment]:
        return self.db.query(SubmittedAssignment).filter_by(assignment_id=self.assignment)

    def _create(self, student: str) -> SubmittedAssignment:
        if self.db.get(Student, student) is None:
            self.db.add(Student(id=student))
        submission = SubmittedAssignment(assignment_id=self.assignment, student_id=student)
        submission.notebooks = [
            SubmittedNotebook(
                notebook_id=notebook,
                grades=[Grade(cell_id=cell) for cell in self.graded[notebook]],
                comments=[Comment(cell_id=cell) for cell in self.commented[notebook]],
            )
            for notebook in self.graded
        ]
        self.db.add(submission)
        return submission
