"""Marks as a plain CSV by part, or in the system's own sheet."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Container, Iterator
from itertools import chain, count
from pathlib import Path

from nbgrader.api import Student

from doublesix.course.current import standings
from doublesix.course.deadlines import apply_penalties, extensions
from doublesix.course.folder import Course
from doublesix.course.ledger import Entry
from doublesix.errors import Refusal
from doublesix.files import write_atomically
from doublesix.grading.results import CheckResult, Result
from doublesix.lms.export.filling import Exported, StudentRemark, fill
from doublesix.lms.export.matching import Sender
from doublesix.lms.export.teams import read_teams
from doublesix.lms.folders import current_entries, name_of
from doublesix.lms.sheet import Sheet
from doublesix.lms.systems import PLAIN, system_named


def export(
    course: Course,
    assignment: str,
    into: Path | None = None,
    output: Path | None = None,
    column: str | None = None,
    allow_unmarked: bool = False,
) -> Exported:
    course.require_released(assignment)
    if column and not into:
        raise Refusal("--column chooses a column of a sheet, so give the sheet too, with --into.")
    apply_penalties(course, assignment)
    if not (results := standings(course, assignment)):
        raise Refusal(f"{assignment} has no submissions to export: run `doublesix collect`, then `doublesix grade`.")
    with course.gradebook() as book:
        students = {student.id: student for student in book.students}
    complaints: list[str] = []
    entries = current_entries(course, assignment, complaints.append)
    teams, strays = read_teams(course, assignment, [result.student for result in results], entries)
    senders = [_sender(students.get(r.student) or Student(id=r.student), entries, teams) for r in results]
    if into:
        ready = {result.student: result for result in results if not result.needs_instructor}
        filled = fill(Sheet.read(into), assignment, column, senders, ready)
    else:
        filled = _plain(results, senders, students)
    unmarked = sorted({result.student for result in filled.given if result.unmarked})
    if unmarked and not allow_unmarked:
        raise Refusal(
            f"{assignment} has unmarked written answers from {len(unmarked)} of {len(results)} submissions "
            f"({', '.join(unmarked[:5])}{', ...' * (len(unmarked) > 5)}): mark them in the formgrader, "
            "or pass --allow-unmarked to count them as 0."
        )
    rows = [StudentRemark("", sentence, False) for sentence in complaints + strays]
    rows += [StudentRemark(r.student, f"no mark: {r.hindrance}", False) for r in results if r.needs_instructor]
    rows += [StudentRemark(student, "unmarked answers count as 0") for student in unmarked]
    rows += _other_attempts(senders, extensions(course, assignment).keys())
    if path := output or (into and _beside(into, filled.data)):
        try:
            write_atomically(path, filled.data)
        except OSError as error:
            raise Refusal(f"{path} cannot be written ({error.strerror}); choose another file with --output.") from error
    filled.rows, filled.path = sorted(rows + filled.rows, key=lambda row: row.ok), path
    return filled


def _sender(student: Student, entries: dict[str, Entry], teams: dict[str, list[str]]) -> Sender:
    entry = entries.get(student.id)
    system = system_named(entry.system) if entry else PLAIN
    internal = entry and not system.account_in_sheet and entry.key.startswith(f"{student.lms_user_id}-")
    ids = [student.id, student.email, None if internal else student.lms_user_id, entry.number if entry else None]
    name = (entry.name if entry and not system.informal else "") or name_of(student)
    return Sender(student.id, name, list(filter(None, ids)), entry, teams.get(student.id, []))


def _other_attempts(senders: list[Sender], extended: Container[str]) -> Iterator[StudentRemark]:
    for student, entry in ((sender.student, sender.entry) for sender in senders if sender.entry):
        if entry.kept_out and student in extended:
            advice = "has an extension now, so collect the latest download again: a late attempt was kept out"
            yield StudentRemark(student, advice, False)
        elif place := entry.waiting or entry.kept_out:
            yield StudentRemark(student, f"has a newer attempt that does not count, in {place}")


def _plain(results: list[Result], senders: list[Sender], students: dict[str, Student]) -> Exported:
    """A row for each submission, or for each member of its team. A mark that is held back is left empty."""
    several = len({check.notebook for result in results for check in result.checks}) > 1

    def title(check: CheckResult) -> str:
        return f"{check.notebook}/{check.part}" if several else check.part

    parts = list(dict.fromkeys(title(check) for result in results for check in result.checks))
    text, filled = io.StringIO(), Exported()
    writer = csv.writer(text)
    header = ["student", "last_name", "first_name", "email", *parts, "late_penalty", "total", "max_score", "note"]
    writer.writerow(map(_as_text, header))
    for result, sender in zip(results, senders, strict=True):
        scores: dict[str, float] = defaultdict(float)
        for check in result.checks:
            if not check.unmarked:
                scores[title(check)] += check.score
        marks = [*map(scores.get, parts), result.late_penalty, result.score]
        cells = ["" if mark is None or result.needs_instructor else _as_number(mark) for mark in marks]
        notes = [result.hindrance or "Has unmarked answers." * bool(result.unmarked)]
        notes += ["Flagged late." * bool(sender.entry and sender.entry.late)]
        notes += [f"Handed in as {sender.student}." * bool(sender.members)]
        for id_ in sender.members or [sender.student]:
            student = students.get(id_) or Student(id=id_)
            who = [_as_text(cell or "") for cell in (id_, student.last_name, student.first_name, student.email)]
            writer.writerow([*who, *cells, _as_number(result.max_score), _as_text(" ".join(filter(None, notes)))])
            filled.given += [] if result.needs_instructor else [result]
    filled.data = text.getvalue().encode(errors="replace")
    filled.summary = f"{len(filled.given)} {'mark' if len(filled.given) == 1 else 'marks'} exported."
    return filled


def _as_number(mark: float) -> str:
    return f"{round(mark, 6):.12g}"


def _as_text(cell: str) -> str:
    """A spreadsheet takes a cell that starts like this for a formula, and a terminal would obey control codes."""
    cell = re.sub(r"[\x00-\x1f\x7f-\x9f]", "?", cell)
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def _beside(sheet: Path, data: bytes) -> Path:
    """A name that is free, or already holds this very data."""
    endings = chain(["filled"], (f"filled-{n}" for n in count(2)))
    options = (sheet.with_stem(f"{sheet.stem}-{ending}") for ending in endings)
    return next(path for path in options if not path.exists() or (path.is_file() and path.read_bytes() == data))
