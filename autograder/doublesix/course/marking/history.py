"""Every decision, with who gave it and when. It is a table of the gradebook, to which rows are only ever added."""

from dataclasses import asdict, dataclass
from typing import NamedTuple

from nbgrader.api import Gradebook, SubmittedAssignment
from sqlalchemy import JSON, Column, Integer, MetaData, String, Table, Text, select

from doublesix.course.gradebook import Key
from doublesix.course.provenance import Basis, Stale

TABLE = Table(
    "doublesix_history",
    MetaData(),
    Column("number", Integer, primary_key=True),
    Column("assignment_id", String(32), nullable=False),
    Column("submission_id", String(32), nullable=False, index=True),  # not the student's id, which may change
    Column("key", Text, nullable=False),
    Column("decision", JSON, nullable=False),
    Column("settled", JSON),
)


@dataclass
class Decision:
    student: str
    """Empty where a rubric's item was given other points."""
    key: Key
    points: float | None
    """None withdraws the mark. With `items`, the points are worked out from the rubric that is in force."""
    items: list[str] | None = None
    """The ids of those that are earned. None is a plain score."""
    comment: str = ""
    why: str = ""
    """The reason for an override, which the student is shown."""
    who: str = ""
    when: str = ""
    """UTC, in ISO format. Left empty, it is the moment of saving."""
    stale: bool = False
    """It puts back a mark that was stale, which is then held back again."""
    note: str = ""
    """What happened, where this follows from a change to the rubric."""


class Past(NamedTuple):
    number: int
    decision: Decision
    settled: Stale | None
    """The stale mark that it replaced."""


def append(book: Gradebook, assignment_id: str, submission: str, decision: Decision, settled: Stale | None) -> Past:
    """As part of the caller's transaction."""
    facts = asdict(decision)
    del facts["student"]
    row = {"key": facts.pop("key"), "decision": facts, "settled": settled}
    added = book.db.execute(TABLE.insert().values(assignment_id=assignment_id, submission_id=submission, **row))
    return Past(added.inserted_primary_key[0], decision, settled)


def read(book: Gradebook, assignment_id: str, submission: str | None = None) -> list[Past]:
    """Oldest first, and without the submissions that nbgrader has deleted."""
    TABLE.create(book.db.connection(), checkfirst=True)
    query = (
        select(TABLE, SubmittedAssignment.student_id)
        .outerjoin(SubmittedAssignment, SubmittedAssignment.id == TABLE.c.submission_id)
        .where(TABLE.c.submission_id == submission if submission else TABLE.c.assignment_id == assignment_id)
    )
    found = []
    for row in book.db.execute(query.order_by(TABLE.c.number)):
        if row.student_id or not row.submission_id:
            settled = Stale(Basis(*row.settled[0]), *row.settled[1:]) if row.settled else None
            found.append(Past(row.number, Decision(row.student_id or "", row.key, **row.decision), settled))
    return found
