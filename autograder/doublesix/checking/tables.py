"""CSV files as people write them: read one by its column names, and write other data in the same layout."""

import csv
import difflib
import io
import re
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

    header: list[str]
    columns: dict[str, int]
    """Where each wanted column is. One that the file lacks is left out."""
    misnamed: dict[str, str]
    """Those that were found only under a similar header, with that header."""
    cells: list[NDArray[Any]]
    top: str
    """The text above the first row."""
    separator: str
    newline: str
    quoted: list[bool]
    encoding: str
    bom: bytes
    _distinct: dict[int, tuple[NDArray[np.intp], list[str]]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.cells[0])

    def integers(self, name: str, words: Mapping[str, int] | None = None) -> NDArray[np.int32]:
        """A column's whole numbers (0 or more) and lower-case `words`, with UNREADABLE for any other cell."""
        codes, texts = self._factorized(self.columns[name])
        return np.array([_integer(text, words or {}) for text in texts], dtype=np.int32)[codes]

    def text(self, name: str, row: int) -> str:
        return str(self.cells[self.columns[name]][row])

    def spellings(self, name: str, words: Mapping[str, int] | None = None) -> dict[int, str]:
        """How the column first writes each of its values."""
        return {_integer(text, words or {}): text for text in reversed(self._factorized(self.columns[name])[1])}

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
    return Table(header, columns, misnamed, cells, text[:start], separator, ending, quoted, encoding, bom)


def key(header: str) -> str:
    """A header without its letter case, spacing and punctuation."""
    return re.sub(r"[\W_]", "", header.casefold())


def _find_header(text: str, wanted: Sequence[str], name: str) -> tuple[list[str], str, int]:
    """The header's cells, the separator, and where the header ends."""
    keys = set(map(key, wanted))
    header, separator, end = max(
        _splits(text), key=lambda split: len(keys & set(map(key, split[0]))), default=([], "", 0)
    )
    if not header:
        raise Mistake(f"{name} is empty. If you open it yourself, is it closed again?", f"leave {name} empty")
    if not keys & set(map(key, header)):
        header, separator, end = max(_splits(text), key=lambda split: len(_match(split[0], wanted)[0]))
    if len(_match(header, wanted)[0]) < min(2, len(wanted)):
        raise Mistake(
            f"{name} starts with {text.strip()[:60].splitlines()[0]!r}. Its first line should name the columns: "
            f"{', '.join(wanted)}.",
            "write no header",
        )
    return header, separator, end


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
    blank = np.flatnonzero(cells[0] == "")
    for column in cells[1:]:
        blank = blank[column[blank] == ""]
    return [np.delete(column, blank) for column in cells] if blank.size else cells


def _integer(text: str, words: Mapping[str, int]) -> int:
    if text.isdecimal() and len(text) < 10:
        return int(text)
    text = text.strip().strip("\"'").strip().casefold()
    if re.fullmatch(r"[1-9][0-9]{0,2}[,'\s][0-9]{3}", text):  # grouped thousands
        text = re.sub(r"\D", "", text)
    try:
        number = float(text.replace(",", "."))
    except ValueError:
        return words.get(text, UNREADABLE)
    return int(number) if number.is_integer() and 0 <= number < 1e9 else UNREADABLE


def _counts_from(cells: NDArray[Any]) -> int | None:
    """0 or 1 where the cells count up from that."""
    for first in (0, 1):
        spots = np.linspace(0, len(cells) - 1, 50, dtype=int)
        if len(cells) > 2 and all(cells[spot] == str(spot + first) for spot in spots):
            return first
    return None
