"""What each mark was given for. That is kept in a table of the gradebook, so it cannot be lost without the marks."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from nbgrader.api import Assignment, Gradebook, SubmittedAssignment
from sqlalchemy import Column, MetaData, String, Table, Text, select

from doublesix.course.gradebook import Key, Marks, key_of, read_marks

_TABLE = Table(
    "doublesix_provenance",
    MetaData(),
    Column("submission_id", String(32), primary_key=True),  # no foreign key, so that nbgrader can delete its own rows
    Column("facts", Text, nullable=False),
)


class Basis(NamedTuple):
    """What a mark by hand is given for. On a test cell that includes the automatic score which it overrides."""

    answer: str
    maximum: float
    automatic: float | None = None
    files: str = ""
    """The digest of the student's files that the answer links to, if there are any."""


class Stale(NamedTuple):
    """A mark by hand whose basis has changed."""

    given_for: Basis
    score: float | None
    extra_credit: float | None


class Remark(NamedTuple):
    """A comment, and the answer that it was written on."""

    text: str
    check: str
    """The id of a cell whose Basis has that answer."""
    answer: str


@dataclass
class Provenance:
    """Of one submission's marks. The digests are stored, so an upgrade must go on computing them in the same way."""

    stamp: str = ""
    """The digest of the autograded notebooks that all this describes."""
    submitted: str = ""
    tests: str = ""
    """The digests of the files that they were made from, and of what graded them. Empty where that is not known."""
    shown: dict[Key, Basis] = field(default_factory=dict)
    """What a marker sees of each part."""
    stale: dict[Key, Stale] = field(default_factory=dict)
    removed: dict[Key, dict[str, Any]] = field(default_factory=dict)
    """What markers gave to cells that a release has taken out, in case those come back."""
    comments: dict[Key, Remark] = field(default_factory=dict)
    """Of those that have no current mark by hand beside them, where it is known."""

    def outdates(self, key: Key, text: str) -> bool:
        """Whether this comment was written on another answer than there is now."""
        remark = self.comments.get(key)
        now = remark and self.shown.get(key_of(key.partition("/")[0], remark.check))
        return bool(remark and now and remark.text == text and remark.answer != now.answer)


def load(book: Gradebook, submissions: list[str]) -> dict[str, Provenance]:
    """By the id of each of these submissions that has one."""
    _TABLE.create(book.db.connection(), checkfirst=True)
    found = {}
    for key, text in book.db.execute(_TABLE.select().where(_TABLE.c.submission_id.in_(submissions))):
        found[key] = known = Provenance(**json.loads(text))
        known.shown = {cell: Basis(*basis) for cell, basis in known.shown.items()}
        known.stale = {cell: Stale(Basis(*basis), *mark) for cell, (basis, *mark) in known.stale.items()}
        known.comments = {cell: Remark(*remark) for cell, remark in known.comments.items()}
    return found


def with_marks(
    book: Gradebook, assignment: str, only: str | None = None
) -> tuple[dict[str, Marks], dict[str, Provenance]]:
    """The marks are read last, so that a decision which comes in between shows as a change to them."""
    query = select(SubmittedAssignment.id).join(Assignment).where(Assignment.name == assignment)
    query = query if only is None else query.where(SubmittedAssignment.student_id == only)
    known = load(book, list(book.db.scalars(query)))
    return read_marks(book, assignment, only), known


def save(book: Gradebook, submission: str, known: Provenance) -> None:
    """As part of the caller's transaction."""
    book.db.execute(_TABLE.delete().where(_TABLE.c.submission_id == submission))
    book.db.execute(_TABLE.insert().values(submission_id=submission, facts=json.dumps(asdict(known))))
