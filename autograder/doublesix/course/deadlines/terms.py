"""What nbgrader has no field for: extensions granted early, and work that is late by no known time.

They are kept in a table of the gradebook, so they cannot be lost without the marks.
"""

import json
from dataclasses import asdict, dataclass, field

from sqlalchemy import Column, MetaData, String, Table, Text, inspect, select

from doublesix.course import state
from doublesix.course.folder import Course

_TABLE = Table(
    "doublesix_terms",
    MetaData(),
    Column("assignment", String(128), primary_key=True),  # its name, as work can be collected before it is released
    Column("terms", Text, nullable=False),
)


@dataclass
class Terms:
    seconds: dict[str, float] = field(default_factory=dict)
    """Extensions by student. nbgrader keeps one on the submission, so it waits here until that is graded."""
    flagged: list[str] = field(default_factory=list)
    """The students whose attempt that counts was flagged as late by their LMS."""
    flag_percent: float = 0.0
    """What that costs, of the points earned."""
    keep_on_time: bool = False
    """Whether a flagged attempt gives way to one that was not."""


def load(course: Course, assignment: str) -> Terms:
    with course.gradebook() as book:
        query = select(_TABLE.c.terms).where(_TABLE.c.assignment == assignment)
        if inspect(book.db.connection()).has_table(_TABLE.name) and (text := book.db.scalar(query)):
            return Terms(**json.loads(text))
    return _take_over(course, assignment)


def _take_over(course: Course, assignment: str) -> Terms:
    """A stored course may have them in a file."""

    def build(data: dict) -> Terms:
        terms = Terms(**data)
        terms.seconds = {student: float(seconds) for student, seconds in terms.seconds.items()}
        return terms

    remedy = "grant the extensions of those not yet graded again, and repeat any `collect --late-penalty`"
    if stored := state.read(course.state / "extensions" / f"{assignment}.json", build, remedy):
        save(course, assignment, stored)
    return stored or Terms()


def save(course: Course, assignment: str, terms: Terms) -> None:
    with course.gradebook() as book:
        _TABLE.create(book.db.connection(), checkfirst=True)
        book.db.execute(_TABLE.delete().where(_TABLE.c.assignment == assignment))
        book.db.execute(_TABLE.insert().values(assignment=assignment, terms=json.dumps(asdict(terms))))
        book.db.commit()


def rename(course: Course, assignment: str, old: str, new: str | None) -> None:
    """Follow a student to a new id, or with None forget them."""
    terms = load(course, assignment)
    if old in terms.seconds or old in terms.flagged:
        if (seconds := terms.seconds.pop(old, None)) and new:
            terms.seconds.setdefault(new, seconds)
        terms.flagged = [now for student in terms.flagged if (now := new if student == old else student)]
        save(course, assignment, terms)
