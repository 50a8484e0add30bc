"""Reading CSV rows as pieces that join to the same text again."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import count, islice, pairwise, repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

MAX_COLUMNS = 100

_WORD = re.compile(r"[^\W_]")
_WITHIN = "\ud800"
"""No decoded text has this half of a character."""


class Column(NamedTuple):
    """Row i holds `pieces[codes[i]]`: the cell as written, with its quotes, its padding and the separator before it."""

    codes: NDArray[np.intp]
    pieces: NDArray[Any]


def cut(text: str, separator: str, width: int) -> tuple[list[Column], NDArray[np.intp], NDArray[Any]]:
    """For the rows that have a letter or a digit: `width` columns or more, each row's width, and the text after it."""
    lines = list(io.StringIO(text, newline=""))
    records = list(_records(lines, separator)) if '"' in text else lines  # with no quotes there is nothing to parse
    widths = np.fromiter(map(str.count, records, repeat(separator)), np.intp) + 1
    starts, numbers = widths.cumsum() - widths, defaultdict[str, int](count().__next__)
    codes = np.fromiter(map(numbers.__getitem__, separator.join(records).split(separator)), np.intp)
    # From here on only the distinct cells are handled as strings. The last of a row has its line end.
    cells = [cell.replace(_WITHIN, separator) for cell in numbers]
    bare = np.array([*(cell.rstrip("\r\n") for cell in cells), ""], object)
    ends = np.array([cell[len(cell.rstrip("\r\n")) :] for cell in cells], object)
    gaps = ends[codes[starts + widths - 1]]
    worded = np.logical_or.reduceat(np.array([bool(_WORD.search(cell)) for cell in cells])[codes], starts)
    rows = np.flatnonzero(worded)
    for row, following in pairwise([*rows, len(records)]) if rows.size < len(records) else ():
        gaps[row] += "".join(records[row + 1 : following]).replace(_WITHIN, separator)
    starts, widths, columns = starts[rows], widths[rows], []
    if (width := widths.max(initial=width)) > MAX_COLUMNS:
        raise ValueError(f"it has more than {MAX_COLUMNS} columns")
    for at in range(width):
        own = np.where(at < widths, codes.take(starts + at, mode="clip"), len(cells))
        used = np.flatnonzero(np.bincount(own))
        pieces = np.where(used < len(cells), separator * (at > 0) + bare[used], "")
        columns.append(Column(used.searchsorted(own), pieces))
    return columns, widths, gaps[rows]


def _records(lines: list[str], separator: str) -> Iterator[str]:
    """The text of each row as `csv` reads it, with `_WITHIN` for each separator that it finds to be inside a cell."""
    reader, done = csv.reader([*lines, "\n"], delimiter=separator, skipinitialspace=separator != " "), 0
    for row in reader:
        if reader.line_num > len(lines) and row:
            raise ValueError("a quotation mark is never closed")
        record, done = "".join(lines[done : reader.line_num]), reader.line_num
        if record.count(separator) >= len(row) > 0:
            parts = iter(record.split(separator))
            record = separator.join(_WITHIN.join(islice(parts, 1 + cell.count(separator))) for cell in row)
        if record:
            yield record
