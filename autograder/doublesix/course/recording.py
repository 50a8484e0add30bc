"""Writing a submission's marks to nbgrader's gradebook in one transaction, where nbgrader commits once a cell."""

from dataclasses import dataclass
from datetime import datetime

from nbformat import NotebookNode
from nbgrader.api import Comment, Grade, Gradebook, Student, SubmittedAssignment, SubmittedNotebook
from nbgrader.utils import compute_checksum, is_solution, is_task
from sqlalchemy.orm import Query

from doublesix.course.lines import cell_id, is_test
from doublesix.course.marking import Marked
from doublesix.course.scoring import NO_RESPONSE


@dataclass(frozen=True)
class Entry:
    """What `nbgrader autograde` would record, by (notebook, cell id). A score of None waits for a person."""

    scores: dict[tuple[str, str], float | None]
    blank: set[tuple[str, str]]


def entry_for(marked: Marked) -> Entry:
    cells = {(name, cell_id(cell)): cell for name, notebook in marked.notebooks.items() for cell in notebook.cells}
    blank = {key for key, cell in cells.items() if _is_blank(cell)}
    scores: dict[tuple[str, str], float | None] = {key: 0.0 for key, cell in cells.items() if is_test(cell)}
    for check in marked.result.checks:
        scores[check.notebook, check.id] = None if check.unmarked else check.score
    return Entry(scores, blank)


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

    def record(self, student: str, entry: Entry, timestamp: datetime | None) -> None:
        try:
            submission = self._submissions().filter_by(student_id=student).one_or_none() or self._create(student)
            submission.timestamp = timestamp or submission.timestamp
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

    def set_times(self, timestamps: dict[str, datetime | None]) -> None:
        for submission in self._submissions():
            submission.timestamp = timestamps.get(submission.student_id) or submission.timestamp
        self.db.commit()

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
