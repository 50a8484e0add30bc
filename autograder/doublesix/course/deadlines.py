"""Due dates, extensions and late penalties, in nbgrader's own fields and at its plug-in point."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta, tzinfo
from pathlib import Path

from dateutil import parser, tz
from nbgrader.api import Assignment, Grade, Gradebook, SubmittedAssignment, SubmittedNotebook
from nbgrader.plugins import LateSubmissionPlugin
from nbgrader.preprocessors import AssignLatePenalties
from nbgrader.utils import parse_utc
from sqlalchemy import func
from traitlets import Float

from doublesix.course import state
from doublesix.course.folder import Course
from doublesix.errors import Problem, Refusal

_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_ZONE = re.compile(r" ?([A-Za-z][\w/+-]{2,}|Z|(?<= )[+-]\d\d:?\d\d)$")


class PercentPerDay(LateSubmissionPlugin):
    """Takes a share of the points earned for each day, or part of one, that begins after the grace period."""

    percent = Float(10.0, min=0, max=100, help="Percentage of the score lost for each day begun.").tag(config=True)
    grace_minutes = Float(0.0, min=0, help="Minutes after the deadline that do not count.").tag(config=True)

    def late_submission_penalty(self, student_id: str, score: float, total_seconds_late: float) -> float:
        days = math.ceil(max(0.0, total_seconds_late - 60 * self.grace_minutes) / 86400)
        return min(score, round(score * days * self.percent / 100, 6))


@dataclass
class Deadlines:
    """Times are in the course's time zone."""

    due: datetime | None
    extensions: dict[str, datetime]
    """Each student's own deadline."""
    late: dict[str, tuple[timedelta, float]]
    """For each graded submission that is late: by how much, and its penalty."""


def time_zone(course: Course) -> tzinfo:
    """The zone in which nbgrader is set to show or record times, or else this computer's."""
    name = course.config.NbGraderAPI.get("timezone") or course.config.Exchange.get("timezone")
    return _zone(name) if name else tz.tzlocal()


def handed_in_at(course: Course, assignment: str, student: str) -> datetime | None:
    """In UTC, as nbgrader stores it. Raises Problem if the submission has a time that cannot be read."""
    path = course.path("submitted", assignment, student) / "timestamp.txt"
    text = path.read_text(encoding="utf-8-sig", errors="replace").strip() if path.is_file() else ""
    try:
        return parse_utc(text) if text else None
    except (ValueError, OverflowError):
        raise Problem(f"{path} holds no date; write one like 2026-10-31 17:00:00 UTC, or delete it.") from None


def _known_time(course: Course, assignment: str, student: str) -> datetime | None:
    with suppress(Problem):
        return handed_in_at(course, assignment, student)
    return None


def apply_penalties(course: Course, assignment: str) -> None:
    """Work out every late penalty again, from the present deadlines and marks."""
    waiting = _waiting(course, assignment)
    with course.gradebook() as book:
        submissions = {submission.id: submission for submission in _submissions(book, assignment)}
        for one in submissions.values():
            one.timestamp = _known_time(course, assignment, one.student_id) or one.timestamp
        granted = {s.student_id: s for s in submissions.values() if s.student_id in waiting and s.assignment.duedate}
        for student, submission in granted.items():
            submission.extension = waiting.pop(student)
        notebooks = (
            book.db.query(SubmittedNotebook, func.coalesce(func.sum(Grade.score), 0.0))
            .join(SubmittedAssignment, SubmittedNotebook.assignment_id == SubmittedAssignment.id)
            .join(Assignment, SubmittedAssignment.assignment_id == Assignment.id)
            .outerjoin(Grade, Grade.notebook_id == SubmittedNotebook.id)
            .filter(Assignment.name == assignment)
            .group_by(SubmittedNotebook.id)
        ).all()
        try:
            step = AssignLatePenalties(config=course.config)
            step.init_plugin()
            for notebook, score in notebooks:
                submission, penalty = submissions[notebook.assignment_id], None
                if seconds := _seconds_late(submission):
                    penalty = step.plugin_inst.late_submission_penalty(submission.student_id, score, seconds)
                notebook.late_submission_penalty = None if penalty is None else max(0.0, min(float(penalty), score))
        except Exception as error:
            raise Refusal(
                f"The late policy failed ({type(error).__name__}: {error}); "
                "correct c.AssignLatePenalties.plugin_class or its settings in nbgrader_config.py."
            ) from error
        book.db.commit()
    if granted:
        _keep_waiting(course, assignment, waiting)


def set_deadline(course: Course, assignment: str, when: str, student: str | None = None) -> Deadlines:
    """Set the due date, or one student's extension. `when` is a moment, "+2d" past the due date, or "none"."""
    course.require_released(assignment)
    waiting = _waiting(course, assignment)
    with course.gradebook() as book:
        entry = book.find_assignment(assignment)
        submissions = {submission.student_id: submission for submission in _submissions(book, assignment)}
        moment = _read_moment(when, entry.duedate, time_zone(course))
        if student is None:
            entry.duedate = moment
            if moment is None:  # nbgrader fails on an extension that has no due date
                waiting.clear()
                for submission in submissions.values():
                    submission.extension = None
        else:
            if student not in {known.id for known in book.students} | set(course.students(assignment)):
                raise Refusal(f"This course has no student {student!r}; `nbgrader db student list` shows their ids.")
            extension = _extension(assignment, entry.duedate, moment)
            waiting.pop(student, None)
            if student in submissions:
                submissions[student].extension = extension
            elif extension:
                waiting[student] = extension
        book.db.commit()
    _keep_waiting(course, assignment, waiting)
    return read_deadlines(course, assignment)


def read_deadlines(course: Course, assignment: str) -> Deadlines:
    """Bring the penalties up to date, and say how things stand."""
    course.require_released(assignment)
    apply_penalties(course, assignment)
    zone, extensions = time_zone(course), _waiting(course, assignment)
    with course.gradebook() as book:
        if (due := book.find_assignment(assignment).duedate) is None:
            return Deadlines(None, {}, {})
        submissions = _submissions(book, assignment)
        extensions |= {s.student_id: s.extension for s in submissions if s.extension}
        late = {
            s.student_id: (timedelta(seconds=round(seconds)), s.late_submission_penalty)
            for s in submissions
            if (seconds := _seconds_late(s))
        }
    due = due.replace(tzinfo=UTC)
    own = {student: (due + extension).astimezone(zone) for student, extension in sorted(extensions.items())}
    return Deadlines(due.astimezone(zone), own, dict(sorted(late.items())))


def _submissions(book: Gradebook, assignment: str) -> list[SubmittedAssignment]:
    return book.db.query(SubmittedAssignment).join(Assignment).filter(Assignment.name == assignment).all()


def _seconds_late(submission: SubmittedAssignment) -> float:
    return submission.total_seconds_late if submission.assignment.duedate else 0.0


def _extension(assignment: str, due: datetime | None, moment: datetime | None) -> timedelta | None:
    if moment is None:
        return None
    if due is None:
        raise Refusal(f"{assignment} has no due date to extend: set one with `doublesix deadline {assignment} WHEN`.")
    if moment < due:
        raise Refusal(f"An extension cannot end before the due date, {due} UTC; give a later time, or `none`.")
    return moment - due or None


def _zone(name: str) -> tzinfo:
    """Abbreviations are refused: CST is three zones, and EST ignores summer time."""
    if name.upper() in ("Z", "UTC", "GMT"):
        return UTC
    if name[0] in "+-" and (offset := datetime.strptime(name, "%z").tzinfo):
        return offset
    if "/" not in name or (zone := tz.gettz(name)) is None:
        raise Refusal(f"{name!r} is not a time zone that is certain; write it like America/New_York, UTC or +01:00.")
    return zone


def _read_moment(when: str, due: datetime | None, zone: tzinfo) -> datetime | None:
    """As nbgrader stores it: in UTC, with no zone attached."""
    when = " ".join(when.split())
    if when.lower() == "none":
        return None
    if length := re.fullmatch(r"\+(\d{1,4}) ?([mhdw])", when):
        if due is None:
            raise Refusal(f"{when} counts from the due date, and there is none yet; set it first, as a date.")
        return due + timedelta(**{_UNITS[length[2]]: int(length[1])})
    try:
        text, *name = _ZONE.split(when)
        day = parser.isoparser().parse_isodate(text[:10].ljust(10))
        local = parser.parse(text, default=datetime.combine(day, time()) if text[10:] else datetime.max)
        local = local.replace(tzinfo=_zone(name[0]) if name else local.tzinfo or zone, microsecond=0)
        local = local.replace(second=59) if text[11:] == "23:59" else local
        if not tz.datetime_exists(local) or tz.datetime_ambiguous(local):
            raise Refusal(f"The clocks change at {when}, so it is not one moment; add an offset such as +01:00.")
        return local.astimezone(UTC).replace(tzinfo=None)
    except (ValueError, OverflowError):
        raise Refusal(
            f"{when!r} is not a deadline: write the year first, as in '2026-10-31' or "
            "'2026-10-31 17:00 Europe/Paris', or a length such as +2d, or none."
        ) from None


def _waiting_file(course: Course, assignment: str) -> Path:
    """nbgrader keeps an extension on the submission, so one granted earlier waits here until that is graded."""
    return course.state / "extensions" / f"{assignment}.json"


def _waiting(course: Course, assignment: str) -> dict[str, timedelta]:
    def build(data: dict) -> dict[str, timedelta]:
        return {student: timedelta(seconds=seconds) for student, seconds in data["seconds"].items()}

    return state.read(_waiting_file(course, assignment), build, "grant those extensions again") or {}


def _keep_waiting(course: Course, assignment: str, waiting: dict[str, timedelta]) -> None:
    seconds = {student: extension.total_seconds() for student, extension in waiting.items()}
    state.write(_waiting_file(course, assignment), {"seconds": seconds})
