"""What judging the two files has in common: their headers, their numbering, and pointing to a row."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from doublesix.assignments.demere.faults import Fault
from doublesix.assignments.demere.schema import (
    ROLL,
    ROLLS,
    ROUND,
    ROUNDS,
    ROUNDS_FILE,
    SIXES,
    WINNER,
    File,
)
from doublesix.checking.tables import UNREADABLE

HABIT, NUMBERING = 0.1, 0.3
"""Shares of a file's points."""

FEWEST_ROUNDS = 10

Column = NDArray[Any]
Columns = dict[str, Column]


@dataclass
class Sheet:
    """One file's evidence."""

    file: File
    found: dict[str, Any]

    def __post_init__(self) -> None:
        self.columns: Columns = self.found["columns"]
        self.size: int = self.found["rows"]

    def shown(self, name: str, row: int) -> str:
        value = int(self.columns[name][row])
        if value == UNREADABLE and row == (self.columns[name] == UNREADABLE).argmax():
            return repr(self.found["unreadable"][name]) if self.found["unreadable"][name] else "empty"
        words = ("House", "Gambler") if name == WINNER else ("False", "True")
        worded = self.file is ROUNDS_FILE and name in (WINNER, SIXES) and value in (0, 1)
        return "unreadable" if value == UNREADABLE else words[value] if worded else str(value)

    def place(self, row: int) -> str:
        return f"In row {row + 1:,} of {self.file.name} (not counting the header)"

    def lacks(self, name: str, cost: float) -> Fault:
        return Fault(cost, f"{self.file.name} has no column `{name}`.", "leave out a column")

    def habits(self) -> Iterator[Fault]:
        name, parameter = self.file.name, self.file.parameter
        known = {
            "fixed name": (
                f"Given another file name, `simulate` still wrote {name}. Use its argument `{parameter}`.",
                "ignore the file names given",
            ),
            "no default": (
                f"`simulate()` with no arguments should write {name}. Keep the defaults of the first line given.",
                "change the default file names",
            ),
            "appends": (f"A second call adds to the old {name}. It should replace it.", "append to the old file"),
        }
        for habit in self.found["habits"]:
            yield Fault(HABIT, *known[habit])
        if not self.found["headed"]:
            yield Fault(2 * HABIT, f"{name} has no header. Its first line should name the columns.", "write no header")
        if self.found["misnamed"]:
            renames = " and ".join(f"`{own}` should be `{asked}`" for asked, own in self.found["misnamed"].items())
            yield Fault(HABIT, f"In the header of {name}, {renames}.", "misname a column")
        if self.found["failure"]:
            yield Fault(HABIT, *self.found["failure"])


def row_order(columns: Columns) -> Any:
    """Rows may come in any order, so long as each is there once."""
    place = columns[ROUND].astype(np.int64) * ROLLS + columns.get(ROLL, 0)
    return slice(None) if (np.diff(place) > 0).all() else np.argsort(place, kind="stable")


def misnumbered(sheet: Sheet, wanted: Columns) -> Fault | None:
    order = row_order(sheet.columns)
    if any((sheet.columns[name][order] != column).any() for name, column in wanted.items()):
        row, name = min(
            (row, name) for name in wanted if (row := first_row(sheet.columns[name] != wanted[name])) is not None
        )
        message = f"{sheet.place(row)}, `{name}` is {sheet.shown(name, row)} where {wanted[name][row]} was expected."
        if row == 0 == sheet.columns[name][0]:
            return Fault(NUMBERING, f"{message} Count from 1.", "count rounds or rolls from 0")
        return Fault(NUMBERING, message, "number the rows wrongly")
    if sheet.size != sheet.file.rows:
        message = f"{sheet.file.name} has {sheet.size:,} rows, where {ROUNDS:,} rounds need {sheet.file.rows:,}."
        return Fault(NUMBERING, message, "simulate the wrong number of rounds")
    return None


def first_row(wrong: NDArray[np.bool_]) -> int | None:
    return int(wrong.argmax()) if wrong.any() else None
