"""CSV files as people write them: read one by its column names, and write other data in the same layout."""

import csv
import difflib
import io
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from doublesix import files
from doublesix.checking.verdicts import Mistake

MAX_BYTES = 64_000_000
MAX_COLUMNS = 100
UNREADABLE = -1
TRUTH = dict.fromkeys(["true", "t", "yes", "y"], 1) | dict.fromkeys(["false", "f", "no", "n"], 0)

_SEPARATORS = ",;\t| "
_HEADER_WITHIN = 20  # lines


@dataclass
class Table:
    """A file's cells as text, by column, and all that is needed to write another like it."""

    columns: dict[str, int]
    """Where each wanted column is. One that the file lacks is left out."""
    misnamed: dict[str, str]
    """Those that were found only under a similar header, with that header."""
    cells: list[NDArray[Any]]
    top: str
    """The text above the first row. Blank where a file has no header; its columns are then taken in order."""
    separator: str
    newline: str
    quoted: list[bool]
    encoding: str
    bom: bytes
    _distinct: dict[int, tuple[NDArray[np.intp], list[str]]] = field(default_factory=dict)
    _parsed: dict[Any, NDArray[np.int32]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.cells[0])

    def integers(self, name: str, words: Mapping[str, int] | None = None) -> NDArray[np.int32]:
        """A column's whole numbers (0 or more) and `words` (by their `key`), with UNREADABLE for any other cell."""
        asked = name, frozenset((words or {}).items())
        if asked not in self._parsed:
            codes, texts = self._factorized(self.columns[name])
            self._parsed[asked] = np.array(_integers(texts, words or {}), dtype=np.int32)[codes]
            self._parsed[asked].flags.writeable = False
        return self._parsed[asked]

    def text(self, name: str, row: int) -> str:
        return str(self.cells[self.columns[name]][row])

    def spellings(self, name: str, words: Mapping[str, int] | None = None) -> dict[int, str]:
        """How the column first writes each of its values."""
        texts = self._factorized(self.columns[name])[1][::-1]
        return dict(zip(_integers(texts, words or {}), texts, strict=True))

    def write(self, path: Path, rows: NDArray[np.intp], new: Mapping[str, tuple[NDArray[Any], Sequence[str]]]) -> None:
        """Write these of its rows in this file's layout. A column in `new`, (codes, texts), holds `texts[codes]`.

        A column that only counts the rows, such as an index, still does.
        """
        replaced = {self.columns[name]: column for name, column in new.items() if name in self.columns}
        grid = np.empty((len(rows), len(self.cells)), dtype=object)
        for at, cells in enumerate(self.cells):
            end = self.newline if at == len(self.cells) - 1 else self.separator
            if at not in replaced and (first := _counts_from(cells)) is not None:
                quote = '"' * self.quoted[at]
                grid[:, at] = [f"{quote}{number}{quote}{end}" for number in range(first, first + len(rows))]
                continue
            codes, texts = replaced.get(at) or self._factorized(at)
            written = np.array([self._quote(text, at) + end for text in texts], dtype=object)
            grid[:, at] = written[codes if at in replaced else codes[rows]]
        path.write_bytes(self.bom + (self.top + "".join(grid.ravel().tolist())).encode(self.encoding, "replace"))

    def _factorized(self, at: int) -> tuple[NDArray[np.intp], list[str]]:
        if at not in self._distinct:
            codes, texts = pd.factorize(self.cells[at])
            self._distinct[at] = codes, texts.tolist()
        return self._distinct[at]

    def _quote(self, text: str, at: int) -> str:
        needed = self.quoted[at] or self.separator in text or '"' in text or "\n" in text
        return '"' + text.replace('"', '""') + '"' if needed else text


def read(path: Path, wanted: Sequence[str]) -> Table:
    """Read a file that should have these columns. Raises `Mistake` where it is no such table at all."""
    if not path.is_file():
        raise Mistake(f"No file {path.name} was written.", f"write no {path.name}")
    if path.stat().st_size > MAX_BYTES:
        raise Mistake(f"{path.name} is over {MAX_BYTES // 10**6} MB, far more than it needs.", "write a huge file")
    return parse(path.read_bytes(), wanted, path.name)


def parse(data: bytes, wanted: Sequence[str], name: str) -> Table:
    """As `read`, from the contents of the file called `name`."""
    try:
        text, encoding, bom = files.decode(data)
        header, separator, end = _find_header(text, wanted, name)
        first = re.compile(r'(?:"[^"]*"|[^\r\n])+').search(text, end)
        start = first.start() if first else len(text)
        row = re.findall(f'( *"(?:[^"]|"")*"|[^{separator}]*)[{separator}]', first[0] + separator) if first else []
        if len(row) == len(header) + 1 and row[-1].strip():  # an index column with no header, as R writes it
            header.insert(0, "")
        width = max(len(header), len(row))
        if width > MAX_COLUMNS:
            raise ValueError(f"it has more than {MAX_COLUMNS} columns")
        cells = _cells(text[start:], separator, width)
    except (ValueError, csv.Error) as error:
        cause = re.sub(r".*Expected (\d+) fields in line (\d+), saw (\d+)", r"row \2 has \3 values, not \1", str(error))
        raise Mistake(f"{name} cannot be read as a table: {cause.strip()}.", "write a file that is no table") from None
    columns, misnamed = _match(header, wanted)
    newline = re.compile(r"[\r\n]*").match(text, first.end() if first else end)
    quoted = [cell.startswith('"') for cell in row] + [False] * (width - len(row))
    ending = (newline and newline[0]) or "\n"
    return Table(columns, misnamed, cells, text[:start], separator, ending, quoted, encoding, bom)


def key(text: str) -> str:
    """A header or a word without its letter case, spacing and punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text).casefold())


def _find_header(text: str, wanted: Sequence[str], name: str) -> tuple[list[str], str, int]:
    """The header's cells, the separator, and where the header ends: at 0 if there is none but the columns fit."""
    keys, splits = set(map(key, wanted)), list(_splits(text))
    if not splits:
        raise Mistake(f"{name} is empty. If you open it yourself, is it closed again?", f"leave {name} empty")
    for found in (lambda cells: keys & set(map(key, cells)), lambda cells: _match(cells, wanted)[0]):
        header, separator, end = max(splits, key=lambda split: len(found(split[0])))  # noqa: B023
        if len(found(header)) >= min(2, len(wanted)):
            return header, separator, end
    for cells, separator, _ in splits[: len(_SEPARATORS)]:
        if len(cells) == len(wanted) and any(cell.strip().isdecimal() for cell in cells):
            return list(wanted), separator, 0
    raise Mistake(
        f"{name} starts with {text.strip()[:60].splitlines()[0]!r}. Its first line should name the columns: "
        f"{', '.join(wanted)}.",
        "write no header",
    )


def _splits(text: str) -> Iterator[tuple[list[str], str, int]]:
    for line in islice(re.finditer(r"[^\r\n]+", text), _HEADER_WITHIN):
        if line[0].strip():
            for separator in _SEPARATORS:
                reader = csv.reader([line[0][:10_000]], delimiter=separator, skipinitialspace=separator != " ")
                yield next(reader), separator, line.end()


def _match(header: Sequence[str], wanted: Sequence[str]) -> tuple[dict[str, int], dict[str, str]]:
    keys = [key(cell) for cell in header[:MAX_COLUMNS]]
    columns = {name: keys.index(key(name)) for name in wanted if key(name) in keys}
    likeness = [
        (-difflib.SequenceMatcher(None, key(name), found[:100]).ratio(), at, name)
        for name in wanted
        if name not in columns
        for at, found in enumerate(keys)
    ]
    misnamed = {}
    for unlike, at, name in sorted(likeness):
        if -unlike > 0.5 and name not in columns and at not in columns.values():
            columns[name], misnamed[name] = at, header[at].strip()
    return columns, misnamed


def _cells(body: str, separator: str, width: int) -> list[NDArray[Any]]:
    if not body.strip():
        return [np.empty(0, dtype=object)] * width
    source = io.BytesIO(body.encode(errors="replace"))
    frame = pd.read_csv(source, sep=separator, names=range(width), index_col=False, dtype=object, na_filter=False)
    cells = [frame[at].to_numpy() for at in range(width)]
    short = np.flatnonzero(cells[min(1, width - 1)] == "")
    blank = [row for row in short.tolist() if not any(key(column[row]) for column in cells)]  # ",,," or a ruled line
    return [np.delete(column, blank) for column in cells] if blank else cells


def _integers(texts: Sequence[str], words: Mapping[str, int]) -> list[int]:
    """A comma or a space before three digits groups thousands. So does a point, in a column that also has 999."""
    marks = ",' \xa0\u202f" + "." * ("999" in texts)
    grouped = re.compile(f"[1-9][0-9]{{0,2}}[{marks}][0-9]{{3}}")
    return [int(text) if text.isdecimal() and len(text) < 10 else _integer(text, words, grouped) for text in texts]


def _integer(text: str, words: Mapping[str, int], grouped: re.Pattern[str]) -> int:
    text = text.strip().strip("\"'").strip()
    try:
        number = float(key(text) if grouped.fullmatch(text) else text.replace(",", "."))
    except ValueError:
        return words.get(key(text), UNREADABLE)
    return int(number) if number.is_integer() and 0 <= number < 1e9 else UNREADABLE


def _counts_from(cells: NDArray[Any]) -> int | None:
    """0 or 1 where the cells count up from that."""
    spots = np.linspace(0, len(cells) - 1, 50, dtype=int)
    for first in (0, 1):
        if len(cells) > 2 and all(cells[spot] == str(spot + first) for spot in spots):
            return first
    return None
