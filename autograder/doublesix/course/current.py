"""Where each submission stands now: what grading found, the gradebook's marks over that, and what has gone stale."""

from collections.abc import Iterable

from doublesix.course import saved_results, submissions
from doublesix.course.deadlines import apply_penalties, handed_in_at
from doublesix.course.folder import Course
from doublesix.course.gradebook import CellMark, Marks, key_of
from doublesix.course.marking.records import Records, State
from doublesix.course.provenance.automatic import made_from_submission
from doublesix.course.provenance.by_hand import what_changed
from doublesix.course.provenance.tracker import Tracker
from doublesix.errors import Problem, log
from doublesix.grading.results import CheckResult, Result, RubricLine, status
from doublesix.notebooks.rubrics import Rubric

NOT_GRADED = "It has not been graded since it was handed in. Run `doublesix grade`."
OTHER_TESTS = "It was graded by other tests, rules or cells than the assignment has now. Run `doublesix grade`."
SETTLED = "The grader could not tell whether this part is right, so a person marked it."
STALE = "This part has changed since it was marked, so a person will look at it again."


def standings(course: Course, assignment: str, only: str | None = None) -> list[Result]:
    """Every submission, whether we graded it, `nbgrader autograde` did, or nobody has yet.

    It first brings the gradebook's late penalties and provenance up to date, which is safe during a `grade`.
    """
    course.require_released(assignment)
    apply_penalties(course, assignment)
    with course.gradebook() as book:
        tracker = Tracker(course, book, assignment)
        students = submissions.present(course, assignment)
        gone = sorted(tracker.marks.keys() - {*course.students(assignment)})
        if gone and submissions.root(course, assignment).exists():
            log.warning(
                "%s: left out, as their folders in submitted/ have gone: %s. Their marks stay in the gradebook.",
                assignment, ", ".join(gone),
            )  # fmt: skip
        return standings_of(tracker, [student for student in students if only in (None, student)])


def standings_of(tracker: Tracker, students: Iterable[str]) -> list[Result]:
    """Automatic marks that are stale, and files that cannot be read, make a `problem` of that submission alone."""
    records, results = Records(tracker.book, tracker.assignment, read=(tracker.marks, tracker.known)), []
    for student in students:
        try:
            results.append(_standing(tracker, records, student))
        except (Problem, OSError) as error:
            problem = submissions.problem(tracker.course, error)
            results.append(Result(student, tracker.assignment, tracker.max_score, problem=problem))
    return results


def _standing(tracker: Tracker, records: Records, student: str) -> Result:
    where = course, assignment, _ = tracker.course, tracker.assignment, student
    submitted = submissions.submitted_digest(*where) if course.path("submitted", assignment, student).exists() else None
    handed_in_at(*where)
    result = saved_results.latest(*where)
    if result and result.problem and result.submitted == submitted:
        raise Problem(result.problem)
    notebooks = None
    if result is None or result.problem:
        notebooks, checks = tracker.read(student)
        result = Result(student, assignment, 0.0, checks)
    marks = tracker.marks.get(student)
    if not marks or (known := tracker.known[marks.submission]).stamp != submissions.autograded_digest(*where):
        raise Problem(NOT_GRADED)
    # nbgrader may have graded a new attempt, and written the very same notebooks.
    if submitted not in (None, known.submitted) and not (
        notebooks and known.submitted and made_from_submission(*where, notebooks, tracker.tests)
    ):
        raise Problem(NOT_GRADED)
    if known.tests != tracker.tests.digest:
        raise Problem(OTHER_TESTS)
    result.max_score, result.late_penalty = tracker.max_score, marks.late_penalty
    result.checks += _not_handed_in(result, marks)
    for check in result.checks:
        key = key_of(check.notebook, check.id)
        check.max_score = marks.cells[key].maximum
        if stale := known.stale.get(key):
            _hold_back(check, *what_changed(stale, known.shown.get(key)))
        else:
            _with_decision(check, records.state(student, key), records.rubric(key))
            _with_mark(check, marks.cells[key])
            if known.outdates(key, check.comment):
                check.comment = ""
    return result


def _not_handed_in(result: Result, marks: Marks) -> list[CheckResult]:
    """nbgrader leaves no trace in autograded/ of a notebook that was missing."""
    present = {check.notebook for check in result.checks}
    cells = [(key.partition("/"), mark.maximum) for key, mark in marks.cells.items() if mark.maximum]
    return [CheckResult.absent(name, cell, worth) for (name, _, cell), worth in cells if name not in present]


def _with_decision(check: CheckResult, state: State, rubric: Rubric) -> None:
    check.comment, check.why = state.comment, state.why
    if state.items is not None:
        check.rubric = [RubricLine(item.text, item.points, item.id in state.items) for item in rubric.items]


def _with_mark(check: CheckResult, mark: CellMark) -> None:
    if check.doubt and mark.manual is None:  # stock nbgrader has recorded only what is certain
        return
    if check.status == "error" and mark.manual is not None:
        check.message = SETTLED
    elif not check.unmarked and mark.score != check.score and mark.by_hand:
        still_true = check.status != "manual" and max(mark.score, check.score) < check.max_score
        said = f", and said:\n{check.message}" if still_true else "."
        check.automatic, check.message = (
            check.score,
            f"A marker changed this mark. The check gave {check.score:g}{said}",
        )
    if mark.manual is not None:
        check.settled, check.doubt, check.flags = check.flags, "", []
    check.score, check.unmarked = mark.score, mark.unmarked
    if check.status != "manual":
        check.status = "error" if check.unmarked else status(check.score, check.max_score)


def _hold_back(check: CheckResult, reason: str, lines: str) -> None:
    check.status, check.score, check.unmarked, check.stale = "error", 0.0, True, True
    check.message, check.mistakes, check.doubt, check.flags = STALE, [], reason, [reason, *[lines] * bool(lines)]
