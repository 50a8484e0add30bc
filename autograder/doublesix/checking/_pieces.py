"""Reading CSV rows as pieces that join to the same text again.

A file has a million cells, and few distinct ones. So cells are told apart as bytes, and only those become strings.
"""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

MAX_COLUMNS = 100

_WORD = re.compile(r"[^\W_]")
_ASCII_WORD = bytes(bytes([byte]).isalnum() for byte in range(256))
_PADDING = np.array([2**64 - 256**size for size in range(9)], "<u8")
"""Fills what is left of 8 bytes with 0xFF, which UTF-8 never has."""


class Column(NamedTuple):
    """Row i holds `pieces[codes[i]]`: the cell as written, with its quotes, its padding and the separator before it."""

    codes: NDArray[np.intp]
    pieces: NDArray[Any]


def cut(text: str, separator: str, width: int) -> tuple[list[Column], NDArray[np.intp], Column]:
    """For the rows that have a letter or a digit: `width` columns or more, each row's width, and the text after it."""
    data = text.encode()
    marks = _marks(data, separator)
    if '"' in text and _may_be_quoted(data, marks):
        marks = _marks("".join(_blanked(text, separator)).encode(), separator)
    data += b"\n" * 8
    lasts = np.flatnonzero(np.frombuffer(data, np.uint8)[marks] != ord(separator))
    firsts, begins, ends = np.r_[0, lasts[:-1] + 1], np.r_[0, marks[lasts[:-1]] + 1], marks[lasts]
    worded = np.logical_or.reduceat(np.frombuffer(data.translate(_ASCII_WORD), bool), begins)
    for line in np.flatnonzero(~worded & (ends > begins)):
        worded[line] = bool(_WORD.search(data[begins[line] : ends[line]].decode()))
    firsts, lasts, begins = firsts[worded], lasts[worded], begins[worded]
    if (width := (lasts - firsts + 1).max(initial=width)) > MAX_COLUMNS:
        raise ValueError(f"it has more than {MAX_COLUMNS} columns")
    edges = [begins, *(marks[np.minimum(firsts + at, lasts)] for at in range(width)), np.r_[begins, marks[-1]][1:]]
    *columns, gaps = (_column(data, starts, stops) for starts, stops in pairwise(edges))
    return columns, lasts - firsts + 1, gaps


def joined(columns: Sequence[Column]) -> str:
    """Row by row. Neighbours that have few pieces are put together first, which leaves far fewer to join."""
    merged = [columns[-1]]
    for codes, pieces in columns[-2::-1]:
        if len(pieces) * len((after := merged[0]).pieces) < len(codes) / 10:
            merged[0] = Column(codes * len(after.pieces) + after.codes, np.add.outer(pieces, after.pieces).ravel())
        else:
            merged.insert(0, Column(codes, pieces))
    return "".join(np.stack([pieces[codes] for codes, pieces in merged], axis=1).ravel().tolist())


def _marks(data: bytes, separator: str) -> NDArray[np.intp]:
    """The bytes at which a cell ends, which the end of the text is too."""
    raw = np.frombuffer(data + b"\n", np.uint8)
    return np.flatnonzero((raw == ord(separator)) | (raw == ord("\r")) | (raw == ord("\n")))


def _may_be_quoted(data: bytes, marks: NDArray[np.intp]) -> bool:
    """Whether `csv` has to say what is a cell: one has a quotation mark over, or is longer than `csv` allows."""
    odd = np.logical_xor.accumulate(np.frombuffer(data + b"\n", np.uint8) == ord('"'))
    return bool(odd[marks].any() or np.diff(marks, prepend=0).max() > csv.field_size_limit())


def _blanked(text: str, separator: str) -> Iterator[str]:
    """The text of each row as `csv` reads it, with `_` for each separator and line end that is inside a cell."""
    lines = list(io.StringIO(text, newline=""))
    reader, done = csv.reader([*lines, "\n"], delimiter=separator, skipinitialspace=separator != " "), 0
    for row in reader:
        if reader.line_num > len(lines) and row:
            raise ValueError("a quotation mark is never closed")
        own, done = lines[done : reader.line_num], reader.line_num
        record = "".join([*(re.sub("[\r\n]", "_", line) for line in own[:-1]), *own[-1:]])
        if record.count(separator) >= len(row) > 0:
            parts = iter(record.split(separator))
            record = separator.join("_".join(islice(parts, 1 + cell.count(separator))) for cell in row)
        yield record


def _column(data: bytes, starts: NDArray[np.intp], stops: NDArray[np.intp]) -> Column:
    """Up to 8 bytes are read as one number. Longer pieces are counted, behind a first byte of 0xFF."""
    import pandas as pd

    sizes, known = stops - starts, dict[bytes, int]()
    keys = np.ndarray(len(data) - 7, "<u8", data, strides=[1])[starts] | _PADDING.take(sizes, mode="clip")
    if (long := np.flatnonzero(sizes > 8)).size:
        spans = zip(starts[long].tolist(), stops[long].tolist(), strict=True)
        keys[long] = [known.setdefault(data[start:stop], len(known) << 8 | 0xFF) for start, stop in spans]
    codes, distinct = pd.factorize(keys)
    rows = np.empty(len(distinct), np.intp)
    rows[codes] = np.arange(len(codes))
    spans = zip(starts[rows].tolist(), stops[rows].tolist(), strict=True)
    return Column(codes, np.array([data[start:stop].decode() for start, stop in spans], object))
