"""A gradebook sheet as text, so that some cells can change and every other byte stay."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from doublesix.errors import Refusal
from doublesix.files import decode
from doublesix.lms.names import squash

MAX_BYTES = 20 * 2**20
SEPARATORS = ",;\t|"
_NUMBER = re.compile(r"\d{1,9}(?:[., ']\d{3}){0,2}?(?:([.,])(\d+))?")
csv.field_size_limit(MAX_BYTES)


@dataclass
class Line:
    number: int
    raw: list[str]

    @cached_property
    def cells(self) -> list[str]:
        return [unicodedata.normalize("NFKC", cell).strip() for cell in self.raw]

    def __getitem__(self, index: int | None) -> str:
        return self.cells[index] if index is not None and index < len(self.cells) else ""

    def find(self, *titles: str) -> int | None:
        """The column with one of these titles, whatever its case and punctuation."""
        own = list(map(squash, self.cells))
        return next((own.index(title) for title in map(squash, titles) if title in own), None)


@dataclass
class MarkColumn:
    index: int
    title: str
    name: str
    """The assignment's, or empty where the sheet is about one assignment only."""
    points: str = ""
    obstacle: str = ""
    """Why a number cannot go here."""
    feedback: int | None = None
    """The column for what the student is told with this mark."""
    feedback_format: int | None = None
    """The column that says whether that is HTML."""


@dataclass(eq=False)
class Person:
    line: Line
    name: str
    key: str = ""
    """What the same system's download calls this student."""
    ids: list[str] = field(default_factory=list)
    groups: list[str] = field(default_factory=list)
    alias: str = ""
    """What stands for the name in a download for blind marking."""
    locked: bool = False
    number: str = ""
    """The institution's own, where a download may give it too."""
    handed_in: str = ""
    """When, as the sheet writes it."""

    def __str__(self) -> str:
        return f"{self.name or self.key or next(filter(None, self.ids), '?')} (line {self.line.number})"


@dataclass
class SheetLayout:
    """What a system makes of its own sheet."""

    columns: list[MarkColumn]
    people: list[Person]


@dataclass
class Sheet:
    path: Path
    text: str
    encoding: str
    bom: bytes

    @classmethod
    def read(cls, path: Path) -> "Sheet":
        try:
            if path.stat().st_size > MAX_BYTES:
                raise Refusal(f"{path} is past the limit of {MAX_BYTES >> 20} MB for a sheet; export fewer columns.")
            data = path.read_bytes()
            if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
                raise Refusal(f"{path} is a workbook or a zip; export the sheet as CSV.")
            return cls(path, *decode(data))
        except (OSError, UnicodeError) as error:
            raise Refusal(f"{path} cannot be read ({error}); check the path, or export the sheet again.") from error

    def lines(self, separator: str) -> list[Line]:
        """Those that are not blank."""
        return [line for line, _ in self._records(separator) if any(line.cells)]

    def filled(self, separator: str, values: dict[int, dict[int, str]]) -> bytes:
        """`values` are by line number and column, and hold no quotation mark or line break."""
        texts = (
            _with_cells(text, line.raw, separator, values[line.number]) if line.number in values else text
            for line, text in self._records(separator)
        )
        return self.bom + "".join(texts).encode(self.encoding)

    def _records(self, separator: str) -> Iterator[tuple[Line, str]]:
        texts, done = list(io.StringIO(self.text, newline="")), 0
        reader = csv.reader(texts, delimiter=separator, skipinitialspace=True)
        for cells in reader:
            yield Line(done + 1, cells), "".join(texts[done : reader.line_num])
            done = reader.line_num


def _with_cells(text: str, cells: list[str], separator: str, values: dict[int, str]) -> str:
    """Counts separators, those within cells too, so that no other cell is quoted anew."""
    body = text.rstrip("\r\n")
    pieces = body.split(separator) + [""] * (max(values) + 1 - len(cells))
    for column, value in sorted(values.items(), reverse=True):
        start, end = (n + "".join(cells[:n]).count(separator) for n in (column, column + 1))
        pieces[start:end] = [f'"{value}"' if separator in value or pieces[start].lstrip().startswith('"') else value]
    return separator.join(pieces) + text[len(body) :]


def number(text: str) -> float | None:
    """The last point or comma is the decimal one, as Canvas also takes it."""
    if not (found := _NUMBER.fullmatch(text)):
        return None
    whole = text[: found.start(1)] if found[1] else text
    return float(re.sub(r"\D", "", whole) + "." + (found[2] or "0"))


def decimal_mark(samples: list[str], separator: str) -> str:
    """That of the first sample to have one. Semicolons are used where the comma is decimal."""
    marks = (found[1] for found in map(_NUMBER.fullmatch, samples) if found and found[1])
    return next(marks, "," if separator == ";" else ".")


def full_name(header: Line, line: Line) -> str:
    first, last = header.find("First Name", "Given Name"), header.find("Last Name", "Surname", "Family Name")
    return f"{line[first]} {line[last]}".strip()


def identifiers(header: Line, line: Line) -> list[str]:
    titles = ["Username", "Student ID", "ID number", "OrgDefinedId", "SIS User ID", "SIS Login ID"]
    cells = [line[header.find(title)] for title in titles]
    cells += [cell for cell in line.cells if re.fullmatch(r"[^@\s]+@[^@\s]+", cell)]
    return [cell.removeprefix("#") for cell in cells if cell]
