"""Reading CSV rows as pieces that join to the same text again.

pandas reads the rows as one long column, in which each line end is a cell too, since rows may differ in length.
"""

import csv
import io
import re
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

MAX_COLUMNS = 100

_WORD = re.compile(r"[^\W_]")


class Column(NamedTuple):
    """Row i holds `pieces[codes[i]]`: the cell as written, with its quotes, its padding and the separator before it."""

    codes: NDArray[np.intp]
    pieces: NDArray[Any]


def cut(text: str, separator: str, width: int) -> tuple[list[Column], NDArray[np.intp], NDArray[Any]]:
    """For the rows that have a letter or a digit: `width` columns or more, each row's width, and the text after it."""
    codes, cells = _read(f"\n{text}\n", separator)
    ends = np.flatnonzero(pd.Index(cells, object).isin(["\r", "\n", "\r\n"])[codes])
    worded = np.logical_or.reduceat(np.fromiter(map(_WORD.search, cells), bool)[codes], ends)
    starts, widths = ends[worded] + 1, np.diff(ends)[worded[:-1]] - 1
    if (width := widths.max(initial=width)) > MAX_COLUMNS:
        raise ValueError(f"it has more than {MAX_COLUMNS} columns")
    columns, between = [], np.ones(len(codes), bool)
    for at in range(width):
        numbers, used = pd.factorize(np.where(at < widths, codes.take(starts + at, mode="clip"), -1))
        columns.append(Column(numbers, np.where(used < 0, "", separator * (at > 0) + cells[used])))
        between[starts[at < widths] + at] = False
    codes[starts], between[starts] = -1, True
    outline = _unmarked(separator.join(np.append(cells, "\1")[codes[between]].tolist()), separator)
    return columns, widths, np.array(outline[:-1].split("\1")[1:], dtype=object)


def _read(text: str, separator: str) -> tuple[NDArray[Any], NDArray[Any]]:
    """(codes, distinct cells). pandas drops the quotes that it acts on, so each gets a control character as a twin."""
    for control in "\0\1\2":
        text = text.replace(control, "\x1a")
    text, pad = text.replace('"', '\1"'), " " if separator != " " else "\t"
    if '"\1' in text or f"{pad}\1" in text:  # twins go before a whole run of quotes, and before its padding
        text = re.sub(f'(?<!{pad})({pad}++|\1")(\1")+', lambda run: "".join(sorted(run[0])), text)
    for end in "\r\n":
        text = text.replace(end, separator + end + separator)
    file = io.BytesIO(text.replace(f"\r{separator * 2}\n", "\r\n").encode())
    kind = "category" if len(set(text[:50_000].split(separator))) < 1000 else object  # whichever is the faster
    dialect = {"sep": "\2", "quotechar": "\1", "lineterminator": separator, "skip_blank_lines": False}
    try:
        codes, distinct = pd.read_csv(file, names=[0], dtype=kind, na_filter=False, **dialect)[0].factorize()
    except pd.errors.ParserError:
        raise ValueError("a quotation mark is never closed") from None
    cells = _unmarked("\2".join(distinct.tolist()).replace("\1", ""), separator).split("\2")
    if max(map(len, cells)) > csv.field_size_limit():
        raise ValueError(f"a cell is over {csv.field_size_limit():,} characters long")
    return codes, np.array(cells, dtype=object)


def _unmarked(text: str, separator: str) -> str:
    for end in "\r\n":
        text = text.replace(separator + end, end).replace(end + separator, end)
    return text
