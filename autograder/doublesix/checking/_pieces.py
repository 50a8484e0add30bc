"""Cutting the rows of a CSV file into pieces that join to the same bytes again, which `csv` and pandas cannot do."""

import re
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Places = NDArray[np.intp]

MAX_PIECE = 100_000

_WORD = re.compile(r"[^\W_]")
_FIRST_BYTES = np.array([256**count - 1 for count in range(9)], dtype=np.uint64)


class Column(NamedTuple):
    """Row i holds `pieces[codes[i]]`: the cell as written, with its quotes, its padding and the separator before it."""

    codes: Places
    pieces: NDArray[Any]


class Lines:
    """Where a text's lines and separators are, outside quotes."""

    def __init__(self, text: str, separator: str) -> None:
        self.data = f"\n{text}\n".encode(errors="replace")
        chars = np.frombuffer(self.data, np.uint8)
        breaks, cuts = (chars == ord("\n")) | (chars == ord("\r")), chars == ord(separator)
        if '"' in text:
            bare = ~np.logical_xor.accumulate(chars == ord('"'))
            if not bare[-1]:
                raise ValueError("a quotation mark is never closed")
            breaks, cuts = breaks & bare, cuts & bare
        self.starts, self.ends = (np.flatnonzero(breaks[1:] != breaks[:-1]) + 1).reshape(-1, 2).T
        self.cuts = np.append(np.flatnonzero(cuts), len(chars))
        self.firsts = np.searchsorted(self.cuts, self.starts)
        self.widths = np.diff(self.firsts, append=len(self.cuts) - 1) + 1
        """How many cells each line has."""
        self.eights = np.ndarray(len(chars), "<u8", self.data + bytes(8), strides=(1,))
        """The eight bytes from each place on, as one number."""

    def columns(self, width: int) -> tuple[list[Column], NDArray[Any]]:
        """The cells of the lines that have a letter or a digit, and the text from the end of each to the next."""
        edges = [self.starts]
        edges += [np.minimum(self.cuts.take(self.firsts + at, mode="clip"), self.ends) for at in range(width)]
        columns = [self._column(edges[at], edges[at + 1]) for at in range(width)]
        blank = np.arange(len(self.starts))
        for codes, pieces in sorted(columns, key=lambda column: len(column.pieces)):
            if blank.size:
                blank = blank[np.array([not _WORD.search(piece) for piece in pieces])[codes[blank]]]
        rows = np.delete(np.arange(len(self.starts)), blank) if blank.size else slice(None)
        gaps = self._column(self.ends[rows], np.append(self.starts[rows], len(self.data) - 1)[1:])
        return [Column(codes[rows], pieces) for codes, pieces in columns], gaps.pieces[gaps.codes]

    def _column(self, starts: Places, ends: Places) -> Column:
        """Equal pieces get one code. They are compared as numbers, so that only the distinct ones become strings."""
        sizes = ends - starts
        codes = pd.factorize(self.eights[starts] & _FIRST_BYTES[np.minimum(sizes, 8)])[0]
        longer, done = np.flatnonzero(sizes > 8), 8
        while longer.size:
            if done > MAX_PIECE:
                raise ValueError(f"a cell is over {MAX_PIECE:,} characters long")
            more = pd.factorize(self.eights[starts[longer] + done] & _FIRST_BYTES[np.minimum(sizes[longer] - done, 8)])
            codes[longer] = pd.factorize(codes[longer] * len(longer) + more[0])[0] + done * len(codes)
            longer, done = longer[sizes[longer] > done + 8], done + 8
        codes = pd.factorize(codes)[0] if done > 8 else codes
        examples = np.empty(codes.max(initial=-1) + 1, np.intp)
        examples[codes] = np.arange(len(codes))
        spans = zip(starts[examples].tolist(), ends[examples].tolist(), strict=True)
        return Column(codes, np.array([self.data[start:end].decode() for start, end in spans], dtype=object))
