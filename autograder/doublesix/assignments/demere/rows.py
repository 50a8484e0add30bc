"""Judging every row of the two files."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from doublesix.assignments.demere import dice
from doublesix.assignments.demere.faults import Fault
from doublesix.assignments.demere.schema import (
    COUNT,
    DIE_1,
    DIE_2,
    DOUBLES,
    ROLL,
    ROLLS,
    ROLLS_FILE,
    ROUND,
    ROUNDS,
    ROUNDS_FILE,
    SIXES,
    WINNER,
    File,
)
from doublesix.checking import Mistake
from doublesix.checking.tables import UNREADABLE

HABIT, NUMBERING, DICE, FLAG, OUTCOME, TALLY = 0.1, 0.3, 0.4, 0.15, 0.25, 0.3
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


def in_rolls(found: dict[str, Any]) -> Iterator[Fault]:
    sheet = Sheet(ROLLS_FILE, found)
    columns = sheet.columns
    if reason := _without_dice(columns):
        raise reason
    yield from sheet.habits()
    numbering = _numbering_of_rolls(sheet)
    if numbering:
        yield numbering
    first, second = columns[DIE_1], columns[DIE_2]
    outside = [(column < 1) | (column > 6) for column in (first, second)]
    if (row := _first(outside[0] | outside[1])) is not None:
        name = DIE_1 if outside[0][row] else DIE_2
        hint = " `random.randint` includes its upper end." if max(first.max(), second.max()) == 7 else ""
        message = f"{sheet.place(row)}, {name} is {sheet.shown(name, row)}. A die shows a whole number from 1 to 6."
        yield Fault(DICE, message + hint, "roll numbers that are not on a die")
    else:
        order = slice(None) if numbering else _order(columns)
        if unfair := dice.fault(np.stack([first[order], second[order]]).astype(np.intp) - 1, not numbering):
            yield Fault(DICE, unfair.message, unfair.name)
    readable = (first != UNREADABLE) & (second != UNREADABLE)
    six = 5 if first.min() == 0 and first.max() == 5 and columns.get(SIXES, first).any() else 6
    for name, truth in ((DOUBLES, first == second), (SIXES, (first == six) & (second == six))):
        if name not in columns:
            yield sheet.lacks(name, FLAG)
        elif (row := _first((columns[name] != truth) & readable)) is not None:
            message = f"{sheet.place(row)}, the dice are {first[row]} and {second[row]}, but `{name}` is "
            rule = "the two dice are equal, sixes included" if name == DOUBLES else "both dice show 6"
            message += f"{sheet.shown(name, row)}. It is 1 when, in that very roll, {rule}, and otherwise 0."
            yield Fault(FLAG, message, f"get the {name} column of rolls.csv wrong")


def _without_dice(columns: Columns) -> Mistake | None:
    """Why there is nothing here to give credit for, if so."""
    if DIE_1 not in columns or DIE_2 not in columns:
        hint = " Are the two file names swapped?" if len(columns.get(ROUND, ())) == ROUNDS else ""
        return Mistake(f"rolls.csv needs both of the columns `{DIE_1}` and `{DIE_2}`.{hint}", "leave out a column")
    first, second = columns[DIE_1], columns[DIE_2]
    if len(first) < FEWEST_ROUNDS * ROLLS:
        return Mistake(
            f"rolls.csv has only {len(first)} rows. It needs one for each of the {ROLLS} rolls of all {ROUNDS:,} "
            "rounds. Is the file started again inside a loop?",
            "write almost no rolls",
        )
    if (first == UNREADABLE).all() or (second == UNREADABLE).all():
        return Mistake("The dice in rolls.csv are not whole numbers.", "roll numbers that are not on a die")
    if np.ptp(first) == np.ptp(second) == 0:
        return Mistake(
            f"Every roll in rolls.csv is {first[0]} and {second[0]}. Roll the dice again for each row, and if you set "
            "a seed, set it once, outside the loops.",
            "make every roll the same",
        )
    rounds = np.stack([first, second], axis=1)[: len(first) // ROLLS * ROLLS].reshape(-1, 2 * ROLLS)[::7]
    if (distinct := len({row.tobytes() for row in rounds})) <= min(36, len(rounds) // 4):
        return Mistake(
            f"rolls.csv is the same {distinct * ROLLS} rolls over and over. Every round needs new, random dice. If "
            "you set a seed, set it once, outside the loops.",
            "repeat the same dice",
        )
    return None


def _order(columns: Columns) -> Any:
    """Rows may come in any order, so long as each is there once."""
    place = columns[ROUND].astype(np.int64) * ROLLS + columns.get(ROLL, 0)
    return slice(None) if (np.diff(place) > 0).all() else np.argsort(place, kind="stable")


def _numbering_of_rolls(sheet: Sheet) -> Fault | None:
    columns = sheet.columns
    for name in (ROUND, ROLL):
        if name not in columns:
            return sheet.lacks(name, NUMBERING)
    number, roll = np.divmod(np.arange(sheet.size, dtype=np.int32), ROLLS)
    fault = _numbering(sheet, {ROUND: number + 1, ROLL: roll + 1})
    last = np.append(columns[ROUND][1:] != columns[ROUND][:-1], True)
    if fault and 1 < last.sum() < sheet.size:
        ends = np.flatnonzero(last)
        lengths, won = np.diff(ends, prepend=-1), (columns[DIE_1] == 6) & (columns[DIE_2] == 6)
        if (short := _first(lengths != ROLLS)) is not None:
            message = (
                f"{fault.message} Round {sheet.shown(ROUND, ends[short])} has {lengths[short]} rolls, not {ROLLS}."
            )
            if np.ptp(lengths) and not (won & ~last).any():
                message += " Your rounds stop at their first double six: make every roll, even after a win."
                return Fault(NUMBERING, message, "stop a round at its first double six")
            hint = " Check the ends of your range." if not np.ptp(lengths) else ""
            return Fault(NUMBERING, message + hint, "make the wrong number of rolls in a round")
    return fault


def _numbering(sheet: Sheet, wanted: Columns) -> Fault | None:
    order = _order(sheet.columns)
    if any((sheet.columns[name][order] != column).any() for name, column in wanted.items()):
        row, name = min(
            (row, name) for name in wanted if (row := _first(sheet.columns[name] != wanted[name])) is not None
        )
        message = f"{sheet.place(row)}, `{name}` is {sheet.shown(name, row)} where {wanted[name][row]} was expected."
        if row == 0 == sheet.columns[name][0]:
            return Fault(NUMBERING, f"{message} Count from 1.", "count rounds or rolls from 0")
        return Fault(NUMBERING, message, "number the rows wrongly")
    if sheet.size != sheet.file.rows:
        message = f"{sheet.file.name} has {sheet.size:,} rows, where {ROUNDS:,} rounds need {sheet.file.rows:,}."
        return Fault(NUMBERING, message, "simulate the wrong number of rounds")
    return None


def in_rounds(found: dict[str, Any], rolls: Columns | None) -> Iterator[Fault]:
    """Each column is right if it follows from the student's own rolls, or from another column that is already wrong."""
    sheet = Sheet(ROUNDS_FILE, found)
    columns = sheet.columns
    outcomes = [columns[name] for name in (COUNT, SIXES, WINNER) if name in columns]
    if sheet.size < FEWEST_ROUNDS:
        message = f"rounds.csv has only {sheet.size} rows. It needs one for each of the {ROUNDS:,} rounds."
        raise Mistake(message, "write almost no rounds")
    tallies = [] if not rolls or _without_dice(rolls) else list(_tallies(rolls, sheet))
    if not any(np.ptp(column) for column in outcomes) and not any(not np.ptp(tally) for tally in tallies):
        message = "Every round in rounds.csv has the same outcome. Work each one out from that round's own rolls."
        raise Mistake(message, "give every round the same outcome")
    yield from sheet.habits()
    if ROUND not in columns:
        yield sheet.lacks(ROUND, NUMBERING)
    elif numbering := _numbering(sheet, {ROUND: np.arange(sheet.size) + 1}):
        carried = rolls and tallies and ROUND in rolls and np.array_equal(np.unique(rolls[ROUND]), columns[ROUND])
        if not carried:
            yield numbering
    yield from _outcomes(sheet, tallies, alone=not rolls or DIE_1 not in rolls or DIE_2 not in rolls)


def _tallies(rolls: Columns, sheet: Sheet) -> Iterator[Column]:
    """For each row of rounds.csv, its double sixes by each fair reading of rolls.csv."""
    hits = [(rolls[DIE_1] == 6) & (rolls[DIE_2] == 6), *([rolls[SIXES] == 1] if SIXES in rolls else [])]
    places, size = np.arange(sheet.size), len(hits[0])
    by_position, enough = np.arange(size) // ROLLS, min(sheet.size, size // ROLLS) / 2
    groupings = [(by_position, places)]
    if ROUND in rolls:
        own = np.clip(rolls[ROUND], 0, size).astype(np.intp)
        groupings.insert(0, (own, np.clip(places + own.min(), 0, size)))
        if ROUND in sheet.columns:
            groupings.insert(0, (own, np.clip(sheet.columns[ROUND].astype(np.intp), 0, size)))
    for groups, asked in groupings:
        if (
            groups is by_position
            or np.count_nonzero(np.bincount(groups, minlength=size + 1)[np.unique(asked)]) > enough
        ):
            for hit in hits:
                yield np.bincount(groups[hit], minlength=asked.max() + 1)[asked]


def _outcomes(sheet: Sheet, tallies: list[Column], alone: bool) -> Iterator[Fault]:
    columns = sheet.columns
    if not tallies:
        tally = columns.get(COUNT, np.zeros(sheet.size, dtype=int))
        if not alone or COUNT not in columns or tally.min() < 0:
            message = "rounds.csv cannot be checked, since rolls.csv has no usable dice. Put that right first."
            raise Mistake(message, "write rounds with no rolls behind them")
        if unlikely := dice.wins(tally, dice.WINS):
            raise unlikely
        tallies = [tally]
    wins = [tally > 0 for tally in tallies]
    agreeing = [(columns[name] == won).mean() for name in (SIXES, WINNER) if name in columns for won in wins]
    agreeing += [(columns[COUNT] == tally).mean() for tally in tallies if COUNT in columns]
    if sheet.size >= 1000 and all(0.3 < share < 0.6 for share in agreeing) and np.ptp(tallies[0]):
        row = _first(columns[COUNT] != tallies[0]) if COUNT in columns else None
        first = "" if row is None else f"{_mismatch(sheet, COUNT, row, tallies[0])} "
        message = "rounds.csv does not describe the rolls in rolls.csv: write both from the same dice, round by round."
        yield Fault(TALLY + 2 * OUTCOME, first + message, "fill the two files from different dice")
        return
    for name, cost in ((COUNT, TALLY), (SIXES, OUTCOME), (WINNER, OUTCOME)):
        if name not in columns:
            yield sheet.lacks(name, cost)
            continue
        column, readings = columns[name], tallies if name == COUNT else wins
        if not any((column == reading).all() for reading in readings):
            nearest = _nearest(column, readings[: len(tallies)])
            row = int((column != readings[nearest]).argmax())
            hint, mistake = _cause(name, column, tallies[nearest])
            yield Fault(cost, f"{_mismatch(sheet, name, row, tallies[nearest])} {hint}", mistake)
        if 0 <= column.min() < column.max():
            wins.append(column > 0)


def _mismatch(sheet: Sheet, name: str, row: int, tally: Column) -> str:
    rolled = {0: "no double six", 1: "1 double six"}.get(int(tally[row]), f"{tally[row]} double sixes")
    return f"{sheet.place(row)}, `{name}` is {sheet.shown(name, row)}, but that round has {rolled} in rolls.csv."


def _cause(name: str, column: Column, tally: Column) -> tuple[str, str]:
    if name == COUNT and (column == np.cumsum(tally)).all():
        return "Start the count again from 0 in each round.", "never reset the count of double sixes"
    if name == COUNT and (column == (tally > 0)).all():
        return "Count all of a round's double sixes, not only the first.", "count at most one double six"
    if name == COUNT:
        return "Count the rolls of that round in which both dice show 6.", "miscount the double sixes"
    rule = "It is `Gambler` for at least one double six, and otherwise `House`."
    rule = rule if name == WINNER else "It is True for at least one double six, and otherwise False."
    if (column == (tally == 0)).all():
        return f"Yours is the wrong way round. {rule}", "swap the winner and the loser"
    if (column == (tally == 1)).all():
        return f"Two or more double sixes win too. {rule}", "let only exactly one double six win"
    return rule, f"get the {name} column of rounds.csv wrong"


def _nearest(column: Column, readings: Sequence[Column]) -> int:
    """The first reading, unless the column all but follows another."""
    wrong = [(column != reading).mean() for reading in readings]
    return int(np.argmin(wrong)) if min(wrong) < wrong[0] / 2 else 0


def _first(wrong: NDArray[np.bool_]) -> int | None:
    return int(wrong.argmax()) if wrong.any() else None
