"""Marks in nbgrader's gradebook: a class's are read in one query, and a submission's written in one transaction."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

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

from doublesix.grading.cell_scores import NO_RESPONSE
from doublesix.grading.submission import Marked
from doublesix.notebooks.cells import cell_id

Key = str
"""A cell among an assignment's notebooks."""


def key_of(notebook: str, cell: str) -> Key:
    return f"{notebook}/{cell}"


def is_blank(cell: NotebookNode) -> bool:
    """Whether it is an answer cell as it was released."""
    return is_solution(cell) and not is_task(cell) and cell.metadata.nbgrader.get("checksum") == compute_checksum(cell)


class CellMark(NamedTuple):
    id: str
    score: float
    maximum: float
    automatic: float | None
    manual: float | None
    extra_credit: float | None
    flagged: bool
    """nbgrader's `needs_manual_grade`. It is no guide to what is unmarked, as `autograde` raises it on every mark."""

    @property
    def by_hand(self) -> bool:
        return self.manual is not None or bool(self.extra_credit)

    @property
    def unmarked(self) -> bool:
        """A written answer, or a check that had an error."""
        return self.automatic is None and self.manual is None


@dataclass
class Marks:
    """One submission as the gradebook has it, with the markers' changes."""

    submission: str
    cells: dict[Key, CellMark] = field(default_factory=dict)
    penalties: dict[str, float] = field(default_factory=dict)

    @property
    def late_penalty(self) -> float:
        return sum(self.penalties.values())


def read_marks(book: Gradebook, assignment: str, student: str | None = None) -> dict[str, Marks]:
    """By student."""
    marks: dict[str, Marks] = {}
    columns = [Grade.id, Grade.score, Grade.max_score, Grade.auto_score, Grade.manual_score, Grade.extra_credit]
    columns = [SubmittedAssignment.id, SubmittedNotebook.late_submission_penalty, *columns, Grade.needs_manual_grade]
    for who, notebook, cell, submission, penalty, *mark in _rows(book, assignment, student, Grade, *columns):
        entry = marks.setdefault(who, Marks(submission))
        entry.cells[key_of(notebook, cell)] = CellMark(*mark)
        entry.penalties[notebook] = penalty or 0.0
    return marks


class CommentRow(NamedTuple):
    id: str
    text: str


def comment_rows(book: Gradebook, assignment: str, student: str | None = None) -> dict[tuple[str, Key], CommentRow]:
    """By student and cell. Every answer and task has one, and no test does."""
    rows = _rows(book, assignment, student, Comment, Comment.id, Comment.manual_comment)
    return {(who, key_of(notebook, cell)): CommentRow(row, text or "") for who, notebook, cell, row, text in rows}


def read_comments(book: Gradebook, assignment: str) -> dict[tuple[str, str], dict[str, str]]:
    """What the markers wrote on the present answers, by (student, notebook) and cell id."""
    from doublesix.course import provenance  # which imports this module

    rows = _rows(book, assignment, None, Comment, SubmittedAssignment.id, Comment.manual_comment)
    known = provenance.load(book, list({submission for *_, submission, text in rows if text}))
    comments: dict[tuple[str, str], dict[str, str]] = {}
    for student, notebook, cell, submission, text in rows:
        if text and not (submission in known and known[submission].outdates(key_of(notebook, cell), text)):
            comments.setdefault((student, notebook), {})[cell] = text
    return comments


def _rows(book: Gradebook, assignment: str, student: str | None, table: Any, *columns: Any) -> list[Any]:
    query = (
        book.db.query(SubmittedAssignment.student_id, Notebook.name, BaseCell.name, *columns)
        .select_from(table)
        .join(BaseCell, table.cell_id == BaseCell.id)
        .join(SubmittedNotebook, table.notebook_id == SubmittedNotebook.id)
        .join(Notebook, SubmittedNotebook.notebook_id == Notebook.id)
        .join(SubmittedAssignment, SubmittedNotebook.assignment_id == SubmittedAssignment.id)
        .join(Assignment, SubmittedAssignment.assignment_id == Assignment.id)
        .filter(Assignment.name == assignment)
    )
    return (query if student is None else query.filter(SubmittedAssignment.student_id == student)).all()


def hold(book: Gradebook, assignment: str) -> None:
    """Keep other writers waiting until the caller commits, so that what it reads from now on stays true."""
    book.db.query(Assignment).filter_by(name=assignment).update({"name": assignment})


def set_flags(book: Gradebook, flags: Mapping[str, bool]) -> None:
    for grade, flag in flags.items():
        book.db.query(Grade).filter_by(id=grade).update({"needs_manual_grade": flag})


class Recorder:
    """For one assignment. The caller commits. Manual scores, extra credit and markers' comments are never touched."""

    def __init__(self, book: Gradebook, entry: Assignment) -> None:
        self.db, self.assignment = book.db, entry.id
        self.graded = {
            nb.id: {c.id: key_of(nb.name, c.name) for c in nb.grade_cells + nb.task_cells} for nb in entry.notebooks
        }
        self.commented = {
            nb.id: {c.id: key_of(nb.name, c.name) for c in nb.solution_cells + nb.task_cells} for nb in entry.notebooks
        }

    def record(self, marked: Marked) -> str:
        """What `nbgrader autograde` would record. A score of None waits for a person. Returns the submission's id."""
        student, checks, notebooks = marked.result.student, marked.result.checks, marked.notebooks
        scores = {key_of(check.notebook, check.id): None if check.unmarked else check.score for check in checks}
        blank = {key_of(name, cell_id(cell)) for name in notebooks for cell in notebooks[name].cells if is_blank(cell)}
        query = self.db.query(SubmittedAssignment).filter_by(assignment_id=self.assignment, student_id=student)
        if (submission := query.one_or_none()) is None:
            if self.db.get(Student, student) is None:
                self.db.add(Student(id=student))
            self.db.add(submission := SubmittedAssignment(assignment_id=self.assignment, student_id=student))
            self.complete(submission)
        for notebook in submission.notebooks:
            for grade in notebook.grades:
                grade.auto_score = scores.get(self.graded[notebook.notebook_id][grade.cell_id], 0.0)
                if grade.manual_score is None and not (grade.extra_credit and grade.needs_manual_grade):
                    grade.needs_manual_grade = grade.auto_score is None
            for comment in notebook.comments:
                key = self.commented[notebook.notebook_id][comment.cell_id]
                comment.auto_comment = NO_RESPONSE if key in blank else None
        self.db.flush()
        return submission.id

    def complete(self, submission: SubmittedAssignment) -> None:
        """Give a submission the rows that it lacks, one for each notebook and cell."""
        for notebook in self.graded.keys() - {own.notebook_id for own in submission.notebooks}:
            submission.notebooks.append(SubmittedNotebook(notebook_id=notebook))
        for own in submission.notebooks:
            for rows, row, cells in (own.grades, Grade, self.graded), (own.comments, Comment, self.commented):
                present = {one.cell_id for one in rows}
                rows.extend(row(cell_id=cell) for cell in cells[own.notebook_id] if cell not in present)
