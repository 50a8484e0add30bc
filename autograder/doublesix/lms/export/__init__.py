"""Marks as a plain CSV, or in the system's own sheet: one assignment's, or the term's."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, count, repeat
from pathlib import Path

from doublesix.course.folder import Course
from doublesix.errors import Refusal
from doublesix.files import decode, write_atomically
from doublesix.lms.export import plain
from doublesix.lms.export.classes import Class
from doublesix.lms.export.filling import Exported, StudentRemark
from doublesix.lms.sheet import Sheet


def export(
    course: Course,
    assignment: str,
    into: Path | None = None,
    output: Path | None = None,
    column: str | None = None,
    allow_unmarked: bool = False,
    comments: bool = False,
) -> Exported:
    one = Class.read(course, assignment, comments)
    filled = one.fill(Sheet.read(into), column) if into else plain.by_part(one)
    filled.rows += one.remarks_on(filled.given, allow_unmarked)
    return _write(filled, into, output)


def export_term(
    course: Course,
    assignments: Sequence[str],
    into: Path | None = None,
    output: Path | None = None,
    columns: Sequence[str] = (),
    allow_unmarked: bool = False,
    comments: bool = False,
) -> Exported:
    """`columns` has a title for each assignment, or none."""
    classes = [Class.read(course, name, comments) for name in assignments]
    filled = _fill_all(classes, Sheet.read(into), columns) if into else plain.by_assignment(classes)
    for one in classes:
        filled.rows += _naming(one, one.remarks_on(filled.given, allow_unmarked))
    return _write(filled, into, output)


def _fill_all(classes: list[Class], sheet: Sheet, columns: Sequence[str]) -> Exported:
    whole, taken = Exported(), dict[int, str]()
    for one, column in zip(classes, chain(columns, repeat(None)), strict=False):
        filled = one.fill(sheet, column)
        if (other := taken.setdefault(filled.column, one.assignment)) != one.assignment:
            raise Refusal(
                f"{other} and {one.assignment} would fill the same column of {sheet.path}. Give --column once for each "
                "assignment, in order, or export them one by one, as Moodle's worksheets need."
            )
        sheet, whole.data = Sheet(sheet.path, *decode(filled.data)), filled.data
        whole.given += filled.given
        whole.rows += _naming(one, filled.rows)
        whole.summary += f"{one.assignment}: {filled.summary}\n"
    return whole


def _naming(one: Class, remarks: list[StudentRemark]) -> list[StudentRemark]:
    return [replace(remark, student=", ".join(filter(None, [one.assignment, remark.student]))) for remark in remarks]


def _write(filled: Exported, into: Path | None, output: Path | None) -> Exported:
    if path := output or (into and _beside(into, filled.data)):
        try:
            write_atomically(path, filled.data)
        except OSError as error:
            raise Refusal(f"{path} cannot be written ({error.strerror}); choose another file with --output.") from error
    return replace(filled, rows=sorted(filled.rows, key=lambda row: row.ok), path=path)


def _beside(sheet: Path, data: bytes) -> Path:
    """A name that is free, or already holds this very data."""
    endings = chain(["filled"], (f"filled-{n}" for n in count(2)))
    options = (sheet.with_stem(f"{sheet.stem}-{ending}") for ending in endings)
    return next(path for path in options if not path.exists() or (path.is_file() and path.read_bytes() == data))
