"""Writing marks into one column of a system's own sheet."""

import re
from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path

from doublesix.errors import Refusal
from doublesix.grading.results import Result
from doublesix.lms import names
from doublesix.lms.export.comments import as_html, reads_the_same
from doublesix.lms.export.matching import Sender, match
from doublesix.lms.sheet import MarkColumn, Person, Sheet, SheetLayout, decimal_mark, number
from doublesix.lms.systems import read_layout

_EXCUSED = {"ex", "excused", "exempt", "exempted"}


@dataclass
class StudentRemark:
    student: str
    outcome: str
    ok: bool = True


@dataclass
class Exported:
    data: bytes = b""
    summary: str = ""
    given: list[Result] = field(default_factory=list)
    """Once for each mark that was written."""
    rows: list[StudentRemark] = field(default_factory=list)
    """Everyone who was unmatched, held back or left alone."""
    path: Path | None = None
    """None when the data is for standard output."""
    column: int = 0
    """Which of a sheet's was filled."""

    @property
    def ok(self) -> bool:
        return all(row.ok for row in self.rows)


def fill(
    sheet: Sheet,
    assignment: str,
    wanted: str | None,
    senders: list[Sender],
    ready: dict[str, Result],
    comments: dict[str, list[str]] | None,
) -> Exported:
    """A sender who is not `ready` is matched like any other, and their row stays as it is."""
    system, separator, layout = read_layout(sheet)
    column = _choose(sheet, layout, assignment, wanted)
    points = _points(sheet, column)
    if comments is not None and column.feedback is None:
        raise Refusal(
            f"{sheet.path} has no column for feedback on {column.title!r}, so leave out --comments. "
            f"For {system.title}: {system.for_comments}."
        )
    samples = [column.points, *(person.line[c.index] for c in [column, *layout.columns] for person in layout.people)]
    decimal = decimal_mark(samples, separator)
    matches = match(system, layout.people, senders)
    advice = f"; name the right rows in teams/{assignment}.csv, on a line like: submission,username,username"
    filled = Exported(column=column.index)
    filled.rows += [StudentRemark(student, f"not matched: {why}{advice}", False) for student, why in matches.failures]
    values: dict[int, dict[int, str]] = {}
    alone = {s.student: s.entry.name for s in senders if s.entry and s.entry.system == system.name and not s.members}
    for person in layout.people:
        student, before = matches.rows.get(person), person.line[column.index]
        if names.squash(before) in _EXCUSED or person.locked:
            why = "locked" if person.locked else "excused"
            filled.rows.append(StudentRemark(str(person), f"left alone: {why} in the sheet"))
        elif names.squash(before) == "na":
            filled.rows.append(StudentRemark(str(person), f"left alone: {system.not_applicable}", student is None))
        elif student is None:
            why = "not told apart from another student" if person in matches.contested else "no submission"
            filled.rows.append(StudentRemark(str(person), f"left alone: {why}"))
        elif result := ready.get(student):
            mark, notes = _scale(result, points, system.capped)
            if number(before) not in (None, float(mark)):
                notes.append(f"replaces {before}")
            if student in alone and system.is_team(alone[student], person):
                team = (
                    f"{mark:f} is for work handed in as {alone[student]!r}, and goes to nobody else; add the line "
                    f"{student} to teams/{assignment}.csv, with all its members after commas"
                )
                filled.rows.append(StudentRemark(str(person), team, False))
            filled.rows += [StudentRemark(str(person), f"{mark:f} {note}") for note in notes]
            filled.given.append(result)
            values[person.line.number] = {column.index: f"{mark:f}".replace(".", decimal)}
            if comments and comments[student]:
                values[person.line.number] |= _feedback(person, column, as_html(comments[student]), filled.rows)
    filled.data = sheet.filled(separator, values)
    scale = f"out of {points:g}" if points else "unscaled, as the sheet gives no points"
    count = f"{len(values)} of {len(layout.people)} rows"
    if comments is not None:
        count += f", {sum(column.feedback in cells for cells in values.values())} with comments,"
    filled.summary = f"{count} filled under {column.title!r}, {scale} ({system.title}). {system.on_upload}".strip()
    return filled


def _feedback(person: Person, column: MarkColumn, text: str, remarks: list[StudentRemark]) -> dict[int, str]:
    """The cells that give `text` to this person, unless the sheet already tells them something."""
    if not (before := person.line[column.feedback]):
        cells = [(column.feedback, text), (column.feedback_format, "HTML")]
        return {index: value for index, value in cells if index is not None}
    if not reads_the_same(before, text):
        outcome = "comments left out: the sheet has other feedback, which stays; empty that cell to replace it"
        remarks.append(StudentRemark(str(person), outcome, False))
    return {}


def _choose(sheet: Sheet, layout: SheetLayout, assignment: str, wanted: str | None) -> MarkColumn:
    name = names.squash(wanted or assignment)
    within = re.compile(re.escape(name) + r"(?!\d)" * name[-1:].isdigit())
    found = (
        [column for column in layout.columns if column.title == wanted or not column.name]
        or [column for column in layout.columns if name in (names.squash(column.name), names.squash(column.title))]
        or [column for column in layout.columns if wanted and re.findall(r"\d+", column.title)[-1:] == [wanted]]
        or [column for column in layout.columns if name and within.search(names.squash(column.name))]
    )
    if len(found) == 1:
        return found[0]
    if not layout.columns:
        raise Refusal(f"{sheet.path} has no column for an assignment's points; create it there, and export again.")
    raise Refusal(
        f"{sheet.path} has {'several columns' if found else 'no column'} for {wanted or assignment}; "
        f"choose with --column from: {', '.join(repr(column.title) for column in found or layout.columns)}."
    )


def _points(sheet: Sheet, column: MarkColumn) -> float | None:
    where, points = f"{sheet.path}: the column {column.title!r}", number(column.points)
    if column.obstacle:
        raise Refusal(f"{where} {column.obstacle}.")
    if re.fullmatch(r"[1-9][.,]\d{3}", column.points):
        raise Refusal(f"{where} is out of {column.points}, which can be read in two ways; write it with two decimals.")
    if column.points and not points:
        raise Refusal(f"{where} is out of {column.points!r}; give the assignment its points, and export again.")
    return points


def _scale(result: Result, points: float | None, capped: bool) -> tuple[Decimal, list[str]]:
    score = result.score * points / result.max_score if points and result.max_score else result.score
    mark = Decimal(f"{score:.6f}").quantize(Decimal("0.01"), ROUND_HALF_UP).normalize()
    if points and capped and float(mark) > points:
        return Decimal(str(points)).normalize(), [f"is the most that the system takes, in place of {mark:f}"]
    return mark, []
