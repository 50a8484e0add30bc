"""A gradebook sheet as text, so that some cells can change and every other byte stay."""

import re
import unicodedata
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

from doublesix.errors import Refusal
from doublesix.files import decode
from doublesix.lms.names import squash

MAX_BYTES = 20 * 2**20
SEPARATORS = ",;\t|"
_title = cache(squash)
_NUMBER = re.compile(r"\d{1,9}(?:[., ']\d{3}){0,2}?(?:([.,])(\d+))?")


@dataclass
class Line:
    number: int
    cells: list[str]
    spans: list[tuple[int, int]]

    def __getitem__(self, index: int | None) -> str:
        return self.cells[index] if index is not None and index < len(self.cells) else ""

    @cached_property
    def _titles(self) -> list[str]:
        return [squash(cell) for cell in self.cells]

    def find(self, *titles: str) -> int | None:
        """The column with one of these titles, whatever its case and punctuation."""
        return next((self._titles.index(title) for title in map(_title, titles) if title in self._titles), None)


@dataclass
class MarkColumn:
    index: int
    title: str
    name: str
    """The assignment's, or empty where the sheet is about one assignment only."""
    points: str = ""
    obstacle: str = ""
    """Why a number cannot go here."""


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

    def __str__(self) -> str:
        return f"{self.name or self.key or next(filter(None, self.ids), '?')} (line {self.line.number})"


@dataclass
class SheetLayout:
    """What a system makes of its own sheet."""

    columns: list[MarkColumn]
    people: list[Person]
    capped: bool = False
    """Whether the system drops a mark above the maximum."""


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
        """Those that are not blank. The csv module would do, but it does not say where a cell lies."""
        gap = re.escape(separator)
        cell = re.compile(rf'( *"((?:[^"]++|"")*+)" *|[^{gap}\r\n]*)({gap}|\r*\n|\r|\Z)')
        lines, line, position, row = [], Line(1, [], []), 0, 1
        while found := cell.match(self.text, position):
            value = found[1] if found[2] is None else found[2].replace('""', '"')
            line.cells.append(unicodedata.normalize("NFKC", value).strip())
            line.spans.append(found.span(1))
            position, row = found.end(), row + found[1].count("\n")
            if found[3] != separator:
                lines += [line] if any(line.cells) else []
                row += 1
                line = Line(row, [], [])
            if not found[3]:
                break
        return lines

    def filled(self, separator: str, column: int, values: list[tuple[Line, str]]) -> bytes:
        pieces, position = [], 0
        for line, value in sorted(values, key=lambda pair: pair[0].number):
            missing = max(0, column + 1 - len(line.spans))
            start, end = (line.spans[-1][1],) * 2 if missing else line.spans[column]
            if separator in value or self.text[start:end].lstrip().startswith('"'):
                value = f'"{value}"'
            pieces += [self.text[position:start], separator * missing, value]
            position = end
        return self.bom + "".join([*pieces, self.text[position:]]).encode(self.encoding)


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
