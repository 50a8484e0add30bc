"""Due dates and extensions, in nbgrader's own fields."""

import re
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from doublesix.course.deadlines import terms
from doublesix.course.deadlines.penalties import (
    PercentPerDay,
    apply_penalties,
    is_flagged,
    seconds_late,
    submissions_of,
)
from doublesix.course.deadlines.times import handed_in_at, read_time, time_zone
from doublesix.course.folder import Course
from doublesix.errors import Problem, Refusal

__all__ = ["PercentPerDay", "apply_penalties", "extensions", "handed_in_at", "read_deadlines", "set_deadline"]

_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


@dataclass
class Deadlines:
    """Times are in the course's time zone."""

    due: datetime | None = None
    extensions: dict[str, datetime] = field(default_factory=dict)
    """Each student's own deadline."""
    late: dict[str, tuple[timedelta | None, float]] = field(default_factory=dict)
    """For each graded submission that is late: by how much, unless it is only flagged so, and its penalty."""
    problems: list[str] = field(default_factory=list)
    """A sentence for each submission whose time cannot be read."""


def set_deadline(course: Course, assignment: str, when: str, student: str | None = None) -> Deadlines:
    """Set the due date, or one student's extension. `when` is a moment, "+2d" past the due date, or "none"."""
    course.require_released(assignment)
    stated = terms.load(course, assignment)
    with course.gradebook() as book:
        entry, submissions = book.find_assignment(assignment), submissions_of(book, assignment)
        moment = _read_deadline(course, when, entry.duedate)
        if student is None:
            entry.duedate = moment
            if moment is None:  # nbgrader fails on an extension that has no due date
                stated.seconds.clear()
                for submission in submissions.values():
                    submission.extension = None
        else:
            if student not in {known.id for known in book.students} | set(course.students(assignment)):
                raise Refusal(f"This course has no student {student!r}; `nbgrader db student list` shows their ids.")
            extension = _extension(assignment, entry.duedate, moment)
            stated.seconds.pop(student, None)
            if student in submissions:
                submissions[student].extension = extension
            elif extension:
                stated.seconds[student] = extension.total_seconds()
        book.db.commit()
    terms.save(course, assignment, stated)
    return read_deadlines(course, assignment)


def read_deadlines(course: Course, assignment: str) -> Deadlines:
    """Bring the penalties up to date, and say how things stand."""
    course.require_released(assignment)
    apply_penalties(course, assignment)
    found, stated = Deadlines(), terms.load(course, assignment)
    with course.gradebook() as book:
        due, submissions = book.find_assignment(assignment).duedate, submissions_of(book, assignment)
        for student in course.students(assignment):
            try:
                handed_in_at(course, assignment, student)
            except Problem as problem:
                found.problems.append(str(problem))
                continue
            if (one := submissions.get(student)) and (seconds_late(one) or is_flagged(one, stated)):
                length = timedelta(seconds=round(seconds_late(one))) if seconds_late(one) else None
                found.late[student] = length, one.late_submission_penalty
    if due:
        zone, due = time_zone(course), due.replace(tzinfo=UTC)
        found.due = due.astimezone(zone)
        found.extensions = {who: (due + more).astimezone(zone) for who, more in extensions(course, assignment).items()}
    return found


def extensions(course: Course, assignment: str) -> dict[str, timedelta]:
    """Of the students who are still in the course, graded or not."""
    found = {who: timedelta(seconds=seconds) for who, seconds in terms.load(course, assignment).seconds.items()}
    with course.gradebook() as book:
        found |= {who: one.extension for who, one in submissions_of(book, assignment).items() if one.extension}
        known = {student.id for student in book.students} | set(course.students(assignment))
    return {student: found[student] for student in sorted(found.keys() & known)}


def _extension(assignment: str, due: datetime | None, moment: datetime | None) -> timedelta | None:
    if moment is None:
        return None
    if due is None:
        raise Refusal(f"{assignment} has no due date to extend: set one with `doublesix deadline {assignment} WHEN`.")
    if moment < due:
        raise Refusal(f"An extension cannot end before the due date, {due} UTC; give a later time, or `none`.")
    return moment - due or None


def _read_deadline(course: Course, when: str, due: datetime | None) -> datetime | None:
    if when.strip().lower() == "none":
        return None
    if length := re.fullmatch(r"\+(\d{1,4}) *([mhdw])", when.strip()):
        if due is None:
            raise Refusal(f"{when} counts from the due date, and there is none yet; set it first, as a date.")
        return due + timedelta(**{_UNITS[length[2]]: int(length[1])})
    try:
        return read_time(course, when, [time_zone(course)], deadline=True)
    except ValueError as error:
        raise Refusal(f"{when!r} is not a deadline: {error}. A length such as +2d, or none, will do too.") from None
