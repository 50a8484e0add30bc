"""Keeping the provenance of one assignment's marks true, whoever grades or marks it."""

import copy
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from nbformat import NotebookNode
from nbgrader.api import Gradebook

from doublesix.course import provenance, saved_results, submissions
from doublesix.course.folder import Course
from doublesix.course.gradebook import CellMark, Key, Marks, Recorder, comment_rows, hold, key_of, set_flags
from doublesix.course.provenance import Basis, Provenance, Remark, by_hand, renames
from doublesix.course.provenance.automatic import Tests, made_from_submission
from doublesix.errors import Problem, Refusal, log
from doublesix.files import swap_in
from doublesix.grading.cell_scores import read_checks
from doublesix.grading.results import CheckResult, Result
from doublesix.grading.submission import Marked
from doublesix.notebooks.templates import read_notebooks


def note_marks(course: Course, assignment: str) -> None:
    """Call it before autograded/ or the released cells change, and after."""
    if course.is_released(assignment):
        with course.gradebook() as book:
            Tracker(course, book, assignment)


class Tracker:
    """Making one catches up with all that markers, nbgrader and the instructor have done since the last one."""

    def __init__(self, course: Course, book: Gradebook, assignment: str, only: str | None = None) -> None:
        self.course, self.book, self.assignment = course, book, assignment
        entry = book.find_assignment(assignment)
        self.tests, self.recorder = Tests(course, entry), Recorder(book, entry)
        self.max_score = entry.max_score
        self.tasks = {key_of(notebook.name, cell.name) for notebook in entry.notebooks for cell in notebook.task_cells}
        renames.follow(course, book, assignment)
        self.marks, self.known = provenance.with_marks(book, assignment, only)
        for student in [student for student in self.marks if self._is_behind(student)]:
            if marks := self._hold(student):
                self._catch_up(student, marks)
            book.db.commit()

    def record(self, marked: Marked, folder: Path) -> None:
        """Take in a graded submission, with the `folder` that belongs in autograded/.

        Marks by hand go stale first, then the folder goes in place, then the scores. So a run that is killed on the way
        leaves no stale mark that passes for current.
        """
        result, shown = marked.result, by_hand.bases(marked.notebooks, marked.result.checks, folder, self.tests.data)
        if marks := self._hold(result.student):
            self._note_comments(result, self.known.setdefault(marks.submission, Provenance(shown=shown)), shown)
            self._show(result, marks, shown)
            self.book.db.commit()
        marks = self._hold(result.student)  # and a marker may have come in between
        known = self._show(result, marks, shown) if marks else Provenance(shown=shown)
        swap_in(folder, self.course.path("autograded", self.assignment, result.student), folder.with_name("old"))
        known.stamp, known.submitted, known.tests = result.stamp, result.submitted, self.tests.digest
        provenance.save(self.book, self.recorder.record(marked), known)
        self.book.db.commit()

    def _hold(self, student: str) -> Marks | None:
        """Keep markers waiting until the next commit, and read again what they may have changed."""
        hold(self.book, self.assignment)
        marks, known = provenance.with_marks(self.book, self.assignment, student)
        self.marks |= marks
        self.known |= known
        return marks.get(student)

    def _show(self, result: Result, marks: Marks, shown: dict[Key, Basis]) -> Provenance:
        known = self.known.setdefault(marks.submission, Provenance(shown=shown))
        if known.submitted == result.submitted:
            by_hand.restate(known, shown, self.tasks)
        set_flags(self.book, by_hand.follow(known, marks, shown, by_nbgrader=False))
        known.stamp = ""
        provenance.save(self.book, marks.submission, known)
        return known

    def read(self, student: str) -> tuple[dict[str, NotebookNode], list[CheckResult]]:
        """The notebooks in autograded/, whichever grader ran them, and what they say."""
        try:
            notebooks = read_notebooks(self.course.path("autograded", self.assignment, student))
            checks = [check for name in notebooks for check in read_checks(name, notebooks[name], self.course.checks)]
        except (Refusal, AttributeError, TypeError, ValueError) as error:
            raise Problem("Its notebook in autograded/ is damaged. Run `doublesix grade`.") from error
        return notebooks, checks

    def _note_comments(self, result: Result, known: Provenance, fresh: Mapping[Key, Basis]) -> None:
        """The formgrader does not say which answer a comment is on, so note that before the answer is replaced."""
        comments = comment_rows(self.book, self.assignment, result.student)
        for check in result.checks:
            key, part = key_of(check.notebook, check.id), key_of(check.notebook, check.part)
            comment, before = comments.get((result.student, part)), known.shown.get(key)
            if not (comment and comment.text and before and key in fresh and before.answer != fresh[key].answer):
                continue
            if part not in known.comments or known.comments[part].text != comment.text:
                known.comments[part] = Remark(comment.text, check.id, before.answer)
                if check.status != "manual":  # a question comes before a marker again, with its comment
                    log.warning(
                        "%s, %s: the answer in %s has changed, so a marker's comment on it is held back. "
                        "To send it, edit it in the formgrader.", result.student, self.assignment, check.part,
                    )  # fmt: skip

    def _is_behind(self, student: str) -> bool:
        """Most are not, and so need not keep a marker waiting."""
        marks = self.marks[student]
        stored = self.known.get(marks.submission, Provenance())
        known = replace(stored, stale=dict(stored.stale), comments=dict(stored.comments))
        if by_hand.follow(known, marks, None, by_nbgrader=False) or known != stored:
            return True
        with suppress(OSError):
            return not _describes(known, submissions.autograded_digest(self.course, self.assignment, student))
        return True

    def _catch_up(self, student: str, marks: Marks) -> None:
        stored = self.known.get(marks.submission)
        known = self.known[marks.submission] = copy.deepcopy(stored) or Provenance()
        stamp, fresh = known.stamp, None
        with suppress(Problem, OSError):  # that submission's standing says so
            fresh = self._trace(student, known, marks if stored else None)
        if fresh and not stored:  # marks from before we kept track count as current
            known.shown = fresh
        elif fresh and stored and known.submitted and known.submitted == stored.submitted:
            by_hand.restate(known, fresh, self.tasks)
        set_flags(self.book, by_hand.follow(known, marks, fresh, by_nbgrader=known.stamp != stamp))
        if known != stored:
            provenance.save(self.book, marks.submission, known)

    def _trace(self, student: str, known: Provenance, marks: Marks | None) -> dict[Key, Basis] | None:
        """Find out what autograded/ was made from, unless that is known. Returns what it shows a marker."""
        where = self.course, self.assignment, student
        stamp = submissions.autograded_digest(*where)
        if _describes(known, stamp):
            return None
        notebooks, checks = self.read(student)
        if not notebooks:
            return None
        known.stamp, known.submitted = stamp, ""
        known.tests = self.tests.digest if self.tests.graded(notebooks) else ""
        with suppress(Problem, OSError):
            if (saved := saved_results.latest(*where)) and not saved.problem:
                submitted, checks = saved.submitted, saved.checks
            else:
                same = made_from_submission(*where, notebooks, self.tests, ".py")  # it may rewrite its data
                submitted = submissions.submitted_digest(*where) if same else ""
            known.submitted = submitted if marks is None or _recorded(checks, marks.cells) else ""
        return by_hand.bases(
            notebooks, checks, self.course.path("autograded", self.assignment, student), self.tests.data
        )


def _describes(known: Provenance, stamp: str) -> bool:
    return bool(stamp == known.stamp and known.submitted and known.tests)


def _recorded(checks: list[CheckResult], cells: Mapping[Key, CellMark]) -> bool:
    """Whether the gradebook has these scores, and not those of a run before or after."""
    scores = {key_of(check.notebook, check.id): check.score for check in checks if not check.unmarked}
    return all(cells[key].automatic == scores[key] for key in scores.keys() & cells.keys())
