"""CSV files as people write them: read one by its column names, and write other data in the same layout."""

import csv
import difflib
import io
import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from doublesix import files
from doublesix.checking._pieces import MAX_COLUMNS, Column, cut, joined
from doublesix.checking.verdicts import Mistake

MAX_BYTES = 64_000_000
UNREADABLE = -1
TRUTH = dict.fromkeys(["true", "t", "yes", "y"], 1) | dict.fromkeys(["false", "f", "no", "n"], 0)

_POINT_GROUPS = re.compile(r"\s*-?[1-9]\d{0,2}(\.\d{3})+(,\d*)?\s*")
_SEPARATORS = ",;\t| "
_HEADER_WITHIN = 20  # lines
_DECIMAL_COMMA, _INDEXED = re.compile(r"^-?\d+,\d", re.M), re.compile(r"1,.*\s+2,.*\s+3,")
_NO_TABLE = "write a file that is no table"


class Unreadable(Mistake):
    """A file that has contents, but not in a form that is understood here."""


@dataclass
class Table:
    """A file's cells by column, and every other byte of it."""

    columns: dict[str, int]
    """Where each wanted column is. One that the file lacks is left out."""
    misnamed: dict[str, str]
    """Those that were found only under a similar header, with that header."""
    cells: list[Column]
    top: str
    """The text above the first row. Blank where a file has no header; its columns are then taken in order."""
    gaps: Column
    """What follows each row: its line end if it has one, and any blank or ruled lines."""
    separator: str
    encoding: str
    bom: bytes
    _parsed: dict[Any, NDArray[np.int32]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.gaps.codes)

    def integers(self, name: str, words: Mapping[str, int] | None = None) -> NDArray[np.int32]:
        """A column's whole numbers (0 or more) and `words` (by their `key`), with UNREADABLE for any other cell."""
        asked, at = (name, frozenset((words or {}).items())), self.columns[name]
        if asked not in self._parsed:
            self._parsed[asked] = np.array(_integers(self._texts(at), words or {}), np.int32)[self.cells[at].codes]
            self._parsed[asked].flags.writeable = False
        return self._parsed[asked]

    def reals(self, name: str) -> NDArray[np.float64] | None:
        """A column of numbers, or of nothing but words for true and false. None if it holds anything else."""
        at = self.columns[name]
        texts, codes = self._texts(at), self.cells[at].codes
        if self.separator != "," and any(grouped := [_POINT_GROUPS.fullmatch(text) for text in texts]):
            every = (text for other in range(len(self.cells)) for text in self._texts(other))
            if any(re.fullmatch(r"\s*-?[\d.]+,\d+\s*", text) for text in every):  # its decimals have commas
                texts = [text.replace(".", "") if found else text for text, found in zip(texts, grouped, strict=True)]
        for values in ([real(text, self.separator) for text in texts], [TRUTH.get(key(text)) for text in texts]):
            if not np.array([value is None for value in values])[codes].any():
                return np.array(values, float)[codes]
        return None

    def texts(self, name: str) -> list[str]:
        """A column's cells, without quotes or spaces around them."""
        texts = [text.strip() for text in self._texts(self.columns[name])]
        return [texts[code] for code in self.cells[self.columns[name]].codes]

    def text(self, name: str, row: int) -> str:
        return self._text(self.columns[name], row)

    def spellings(self, name: str, words: Mapping[str, int] | None = None) -> dict[int, str]:
        """How the column first writes each of its values."""
        values, rows = np.unique(self.integers(name, words), return_index=True)
        return {value: self.text(name, row) for value, row in zip(values.tolist(), rows, strict=True)}

    def extras(self) -> list[int]:
        """Where the columns are that are neither wanted, nor an index, nor the same throughout."""
        others = (
            at for at, column in enumerate(self.cells) if at not in self.columns.values() and np.ptp(column.codes)
        )
        return [at for at in others if self._counts_from(at) is None]

    def write(
        self,
        path: Path,
        rows: NDArray[np.intp],
        new: Mapping[str, tuple[NDArray[Any], Sequence[str]]],
        staying: Collection[str] = (),
    ) -> None:
        """Write these of its rows in this file's layout. A column in `new`, (codes, texts), holds `texts[codes]`.

        Line ends and blank lines keep their places, and so do the columns in `staying` and one that counts the rows.
        """
        names = {at: name for name, at in self.columns.items()}
        columns = []
        for at, (codes, pieces) in enumerate(self.cells):
            first = self._counts_from(at)
            if names.get(at) in new:
                codes, texts = new[names[at]]
                pieces = self._pieces(at, texts)
            elif first is not None and len(rows) > len(self):
                codes, pieces = np.arange(len(rows)), self._pieces(at, [str(first + row) for row in range(len(rows))])
            else:
                codes = codes[: len(rows)] if first is not None or names.get(at) in staying else codes[rows]
            columns.append(Column(codes, pieces))
        codes, pieces = self.gaps
        pieces = np.append(pieces, self.top[len(self.top.rstrip("\r\n")) :] or "\n")  # for a table of one row
        between = codes[:-1] if len(self) > 1 else np.array([len(pieces) - 1])
        order = between[np.arange(len(rows)) % len(between)]
        order[-1:] = codes[-1:]
        text = self.top + joined([*columns, Column(order, pieces)])
        path.write_bytes(self.bom + text.encode(self.encoding, "replace"))

    def _text(self, at: int, row: int) -> str:
        return _unquoted(self.cells[at].pieces[self.cells[at].codes[row]][at > 0 :])

    def _texts(self, at: int) -> list[str]:
        return [_unquoted(piece[at > 0 :]) for piece in self.cells[at].pieces]

    def _pieces(self, at: int, texts: Sequence[str]) -> NDArray[Any]:
        """Texts as the column writes them. One that it does not have is quoted if the first cell is."""
        codes, pieces = self.cells[at]
        known = dict(zip(self._texts(at), pieces, strict=True))
        quoting: Any = csv.QUOTE_ALL if '"' in pieces[codes[0]] else csv.QUOTE_MINIMAL
        for text in set(texts) - known.keys():
            csv.writer(line := io.StringIO(), delimiter=self.separator, quoting=quoting).writerow([text])
            known[text] = self.separator * (at > 0) + line.getvalue().removesuffix("\r\n")
        return np.array([known[text] for text in texts], dtype=object)

    def _counts_from(self, at: int) -> int | None:
        """0 or 1 where the column counts up from that."""
        spots = np.linspace(0, len(self) - 1, 50, dtype=int)
        for first in (0, 1):
            if len(self) > 2 and all(self._text(at, spot).strip() == str(spot + first) for spot in spots):
                return first
        return None


def read(path: Path, wanted: Sequence[str], name: str = "") -> Table:
    """Read a file that should have these columns. Raises `Mistake`, calling it `name`, where it is no such table."""
    name = name or path.name
    if not path.is_file():
        raise Mistake(f"No file {name} was written.", f"write no {name}")
    if path.stat().st_size > MAX_BYTES:
        raise Unreadable(f"{name} is over {MAX_BYTES // 10**6} MB, more than can be read.", "write a huge file")
    return parse(path.read_bytes(), wanted, name)


def parse(data: bytes, wanted: Sequence[str], name: str) -> Table:
    """As `read`, from the contents of the file called `name`."""
    try:
        text, encoding, bom = files.decode(data)
        header, separator, end = _find_header(text, wanted, name)
        first = re.compile(r"(?:^|(?<=[\r\n]))[^\r\n]*?[^\W_]").search(text, end)
        start = first.start() if first else len(text)
        if len(header) == 1 and _DECIMAL_COMMA.search(text, start) and not _INDEXED.match(text, start):
            separator = ";"
        cells, widths, gaps = cut(text[start:], separator, len(header))
    except (ValueError, csv.Error) as error:
        raise Unreadable(f"{name} cannot be read as a table: {str(error).strip()}.", _NO_TABLE) from None
    spilt = [column for column in cells[len(header) :] if any(map(key, column.pieces))]
    if len(spilt) == 1 and (widths == len(cells)).all() and key(header[-1]) in map(key, wanted):
        header.insert(0, "")  # an index column with no header, as R writes it
        spilt.clear()
    columns, misnamed = _match(header, wanted)
    if spilt and len(header) - 1 in columns.values():  # only a last, unwanted column may spill over
        row = int((widths > len(header)).argmax())
        message = f"{name} cannot be read as a table: row {row + 1:,} has {widths[row]} values, not {len(header)}."
        raise (Unreadable if len(columns) < len(header) else Mistake)(message, _NO_TABLE)
    return Table(columns, misnamed, cells, text[:start], gaps, separator, encoding, bom)


def key(text: str) -> str:
    """A header or a word without its letter case, spacing and punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text).casefold())


def real(text: str, separator: str = ",") -> float | None:
    """A comma is a decimal point, unless it groups thousands in a file of commas."""
    grouped = separator == "," and re.fullmatch(r"\s*-?[1-9]\d{0,2}(,\d{3})+(\.\d*)?\s*", text)
    try:
        return float(re.sub(r"(?<=\d)[\xa0\u202f](?=\d{3})", "", text).replace(",", "" if grouped else "."))
    except ValueError:
        return None


def _find_header(text: str, wanted: Sequence[str], name: str) -> tuple[list[str], str, int]:
    """The header's cells, the separator, and where the header ends: at 0 if there is none but the columns fit."""
    keys, splits = set(map(key, wanted)), list(_splits(text))
    if not splits:
        raise Mistake(f"{name} is empty.", f"leave {name} empty")
    if len(wanted) == 1:  # which ";wait" would seem to be at any separator
        splits.sort(key=lambda split: wanted[0].casefold() not in (cell.strip(" ").casefold() for cell in split[0]))
    for found in (lambda cells: keys & set(map(key, cells)), lambda cells: _match(cells, wanted)[0]):
        header, separator, end = max(splits, key=lambda split: len(found(split[0])))  # noqa: B023
        if len(found(header)) >= min(2, len(wanted)):
            return header, separator, end
    for cells, separator, _ in islice(_splits(text), len(_SEPARATORS)):
        if len(cells) == len(wanted) and any(cell.strip().isdecimal() for cell in cells):
            return list(wanted), separator, 0
    if len(wanted) == 1:
        text = f"{name} has no column `{wanted[0]}`: it starts with {text.strip()[:60].splitlines()[0]!r}."
        raise Unreadable(text, f"misname the column {wanted[0]}")
    raise Unreadable(
        f"{name} starts with {text.strip()[:60].splitlines()[0]!r}. Its first line should name the columns: "
        f"{', '.join(wanted)}.",
        "write no header",
    )


def _splits(text: str) -> Iterator[tuple[list[str], str, int]]:
    for line in islice(re.finditer(r"[^\r\n]+", text), _HEADER_WITHIN):
        if line[0].strip():
            header = re.sub(r"^# (?=\w+( \w+)*$)", "", line[0][:10_000])  # as `np.savetxt` writes it
            for separator in _SEPARATORS:
                reader = csv.reader([header], delimiter=separator, skipinitialspace=separator != " ")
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


def _unquoted(cell: str) -> str:
    return ",".join(next(csv.reader([cell.strip()]))) if cell.lstrip().startswith('"') else cell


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
