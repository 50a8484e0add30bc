"""What judging the two files has in common: their headers, their numbering, and pointing to a row."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from doublesix.checking import Finding, Mistake, tried
from doublesix.checking.tables import UNREADABLE
from ..rules import ROLL, ROLLS, ROUND, ROUNDS, ROUNDS_FILE, SIXES, WINNER, DataFile
from .costs import COSTS

FEWEST_ROUNDS = 10

HABITS = {
    "fixed name": (
        "Given another file name, `simulate` still wrote {name}. Use its argument `{parameter}`.",
        "ignore the file names given",
    ),
    "no folder": (
        "Given a name with a folder in `{parameter}`, `simulate` wrote the file somewhere else. Use the name as it is.",
        "ignore the file names given",
    ),
    "no default": (
        "`simulate()` with no arguments should write {name}. Keep the defaults of the first line given.",
        "change the default file names",
    ),
    "appends": ("Where an old {name} lies, `simulate` adds to it. It should replace it.", "append to the old file"),
    "keeps": ("Where an old {name} lies, `simulate` leaves it as it is. It should replace it.", "keep the old file"),
}

Column = NDArray[Any]
Columns = dict[str, Column]


class Contents:
    """One file's evidence."""

    def __init__(self, file: DataFile, found: dict[str, Any]) -> None:
        self.file, self.found = file, found
        self.size: int = found["rows"]
        self.again: dict[str, Any] = found.get("again") or {}
        self.piles_up = 0 < self.size < self.again.get("rows", 0) and self.again["rows"] - self.size == file.rows
        if self.piles_up:  # only the first call's rows are judged
            self.size = min(self.size, file.rows)
        self.columns: Columns = {name: column[: self.size] for name, column in found["columns"].items()}

    def shown(self, name: str, row: int) -> str:
        value = int(self.columns[name][row])
        if value == UNREADABLE and row == (self.columns[name] == UNREADABLE).argmax():
            return repr(self.found["unreadable"][name]) if self.found["unreadable"][name] else "empty"
        words = ("House", "Gambler") if name == WINNER else ("False", "True")
        worded = self.file is ROUNDS_FILE and name in (WINNER, SIXES) and value in (0, 1)
        return "unreadable" if value == UNREADABLE else words[value] if worded else str(value)

    def place(self, row: int) -> str:
        return f"In row {row + 1:,} of {self.file.name} (not counting the header)"

    def cell(self, name: str, row: int) -> str:
        return f"{self.place(row)}, `{name}` is {self.shown(name, row)}"

    def lacks(self, name: str, cost: float) -> Mistake:
        return Mistake(f"{self.file.name} has no column `{name}`.", "leave out a column", cost)

    def habits(self) -> Iterator[Mistake]:
        name = self.file.name
        for habit in dict.fromkeys(self.found["habits"] + self.again.get("habits", [])):
            message, mistake = HABITS[habit]
            yield Mistake(message.format(name=name, parameter=self.file.parameter), mistake, COSTS.habit)
        for row in self.found.get("stray", []):
            message = f"{self.place(row)}, there is text in place of data. Write one header, and no totals."
            yield Mistake(message, "put totals or headers among the rows", COSTS.habit)
        if not self.found["headed"]:
            message = f"{name} has no header. Its first line should name the columns."
            yield Mistake(message, "write no header", COSTS.no_header)
        if self.found["misnamed"]:
            renames = " and ".join(f"`{own}` should be `{asked}`" for asked, own in self.found["misnamed"].items())
            yield Mistake(f"In the header of {name}, {renames}.", "misname a column", COSTS.habit)
        if self.found["failure"]:
            yield Mistake(self.found["failure"], "raise an exception after writing the files", COSTS.habit)

    def second_call(self, judge: Callable[["Contents"], Finding]) -> Iterator[Mistake]:
        """What is wrong only when `simulate` is called again. That costs once, however it shows."""
        seen = self.again.get("failure")
        if self.piles_up:
            seen = (
                f"{self.file.name} grew from {self.found['rows']:,} rows to {self.again['rows']:,}. Rows are kept from "
                "one call to the next: start each call with none."
            )
        elif not seen and "columns" in self.again:
            second = tried(judge, Contents(self.file, self.again))
            seen = second.message if second.mistakes and not tried(judge, self).mistakes else None
        if seen:
            message = f"`simulate` goes wrong when it is called again. {seen}"
            yield Mistake(message, "fail on a second call", COSTS.second_call)


def row_order(columns: Columns) -> Any:
    """Rows may come in any order, so long as each is there once."""
    place = columns[ROUND].astype(np.int64) * ROLLS + columns.get(ROLL, 0)
    return slice(None) if (np.diff(place) > 0).all() else np.argsort(place, kind="stable")


def misnumbered(contents: Contents, wanted: Columns) -> Mistake | None:
    order = row_order(contents.columns)
    if any((contents.columns[name][order] != column).any() for name, column in wanted.items()):
        row, name = min(
            (row, name) for name in wanted if (row := first_row(contents.columns[name] != wanted[name])) is not None
        )
        message = f"{contents.cell(name, row)} where {wanted[name][row]} was expected."
        if (contents.columns[name] == wanted[name] - 1).all():
            return Mistake(f"{message} Count from 1.", "count rounds or rolls from 0", COSTS.numbering)
        return Mistake(message, "number the rows wrongly", COSTS.numbering)
    if contents.size != (file := contents.file).rows:
        message = f"{file.name} has {contents.size:,} rows, where {ROUNDS:,} rounds need {file.rows:,}."
        return Mistake(message, "simulate the wrong number of rounds", COSTS.numbering)
    return None


def first_row(wrong: NDArray[np.bool_]) -> int | None:
    return int(wrong.argmax()) if wrong.any() else None
