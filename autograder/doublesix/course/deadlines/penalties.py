"""Late penalties, in nbgrader's own field and at its plug-in point."""

import math
from contextlib import suppress
from datetime import timedelta

from nbgrader.api import Assignment, Grade, Gradebook, SubmittedAssignment, SubmittedNotebook
from nbgrader.plugins import LateSubmissionPlugin
from nbgrader.preprocessors import AssignLatePenalties
from sqlalchemy import func
from traitlets import Float

from doublesix.course.deadlines import terms
from doublesix.course.deadlines.times import handed_in_at
from doublesix.course.folder import Course
from doublesix.errors import Problem, Refusal


class PercentPerDay(LateSubmissionPlugin):
    """Takes a share of the points earned for each day, or part of one, that begins after the grace period."""

    percent = Float(10.0, min=0, max=100, help="Percentage of the score lost for each day begun.").tag(config=True)
    grace_minutes = Float(0.0, min=0, help="Minutes after the deadline that do not count.").tag(config=True)

    def late_submission_penalty(self, student_id: str, score: float, total_seconds_late: float) -> float:
        days = math.ceil(max(0.0, total_seconds_late - 60 * self.grace_minutes) / 86400)
        return min(score, round(score * days * self.percent / 100, 6))


def apply_penalties(course: Course, assignment: str) -> None:
    """Work out every late penalty again, from the present timestamps, deadlines and marks."""
    stated, present = terms.load(course, assignment), set(course.students(assignment))
    with course.gradebook() as book:
        submissions = submissions_of(book, assignment)
        for student in present & submissions.keys():
            with suppress(Problem):  # such a submission is held back
                submissions[student].timestamp = handed_in_at(course, assignment, student)
        granted = [s for s in submissions.values() if s.student_id in stated.seconds and s.assignment.duedate]
        for submission in granted:
            submission.extension = timedelta(seconds=stated.seconds.pop(submission.student_id))
        notebooks = (
            book.db.query(SubmittedNotebook, SubmittedAssignment, func.coalesce(func.sum(Grade.score), 0.0))
            .select_from(SubmittedNotebook)
            .join(SubmittedAssignment, SubmittedNotebook.assignment_id == SubmittedAssignment.id)
            .join(Assignment, SubmittedAssignment.assignment_id == Assignment.id)
            .outerjoin(Grade, Grade.notebook_id == SubmittedNotebook.id)
            .filter(Assignment.name == assignment)
            .group_by(SubmittedNotebook.id, SubmittedAssignment.id)
        ).all()
        try:
            step = AssignLatePenalties(config=course.config)
            step.init_plugin()
            for notebook, submission, score in notebooks:
                penalty = None
                if seconds := seconds_late(submission):
                    penalty = step.plugin_inst.late_submission_penalty(submission.student_id, score, seconds)
                elif stated.flag_percent and is_flagged(submission, stated):
                    penalty = round(score * stated.flag_percent / 100, 6)
                notebook.late_submission_penalty = None if penalty is None else max(0.0, min(float(penalty), score))
        except Exception as error:
            raise Refusal(
                f"The late policy failed ({type(error).__name__}: {error}); "
                "correct c.AssignLatePenalties.plugin_class or its settings in nbgrader_config.py."
            ) from error
        book.db.commit()
    if granted:
        terms.save(course, assignment, stated)


def submissions_of(book: Gradebook, assignment: str) -> dict[str, SubmittedAssignment]:
    query = book.db.query(SubmittedAssignment).join(Assignment).filter(Assignment.name == assignment)
    return {submission.student_id: submission for submission in query}


def seconds_late(submission: SubmittedAssignment) -> float:
    return submission.total_seconds_late if submission.assignment.duedate else 0.0


def is_flagged(submission: SubmittedAssignment, stated: terms.Terms) -> bool:
    """Any extension lifts the flag, as it tells no time. So does a time that can be held against a due date."""
    timed = submission.timestamp and submission.assignment.duedate
    return submission.student_id in stated.flagged and not submission.extension and not timed
