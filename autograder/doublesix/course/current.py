"""Where each submission stands now: what grading found, with the gradebook's marks laid over it."""

from doublesix.course import saved_results
from doublesix.course.folder import Course
from doublesix.course.gradebook import Marks, read_marks
from doublesix.grading.cell_scores import read_checks
from doublesix.grading.results import Result, status
from doublesix.notebooks import templates

NOT_GRADED = "It has not been graded since it was handed in. Run `doublesix grade`."
SETTLED = "The grader could not tell whether this part is right, so a person marked it."


def with_marks(result: Result, marks: Marks | None) -> Result:
    """Bring a result up to date, in place, with the markers' scores and the late penalty."""
    if marks and not result.problem:
        result.late_penalty = marks.late_penalty
        for check in result.checks:
            key = check.notebook, check.id
            if check.doubt and key not in marks.by_hand:  # stock nbgrader has recorded only what is certain
                continue
            if check.doubt:
                check.message, check.doubt, check.flags = SETTLED, "", []
            check.score, check.unmarked = marks.scores.get(key, check.score), key in marks.unmarked
            if check.status != "manual":
                check.status = "error" if check.unmarked else status(check.score, check.max_score)
    return result


def standings(course: Course, assignment: str) -> list[Result]:
    """Every submission, whether we graded it, `nbgrader autograde` did, or nobody has yet."""
    course.require_released(assignment)
    marks = read_marks(course, assignment)
    with course.gradebook() as book:
        max_score = book.find_assignment(assignment).max_score
    found = []
    for student in sorted({*course.students(assignment), *course.students(assignment, "autograded")}):
        result = saved_results.latest(course, assignment, student)
        if result is None:
            result = Result(student, assignment, max_score)
            for name, notebook in templates.read_notebooks(course.path("autograded", assignment, student)).items():
                result.checks += read_checks(name, notebook, course.checks)
        if not result.problem and (student not in marks or not result.checks or saved_results.is_stale(course, result)):
            result = Result(student, assignment, max_score, problem=NOT_GRADED)
        found.append(with_marks(result, marks.get(student)))
    return found
