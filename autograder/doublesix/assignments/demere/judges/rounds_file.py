"""Judging every row of rounds.csv against the student's own rolls."""

from collections.abc import Iterator, Sequence

import numpy as np

from doublesix.checking import Mistake
from ..rules import COUNT, DIE_1, DIE_2, ROLLS, ROUND, ROUNDS, SIXES, WINNER
from . import dice
from .contents import FEWEST_ROUNDS, Column, Columns, Contents, first_row, misnumbered
from .costs import COSTS
from .rolls_file import without_dice


def mistakes(contents: Contents, rolls: Columns | None, luck: bool = True) -> Iterator[Mistake]:
    """Each column is right if it follows from the student's own rolls, or from another column that is already wrong."""
    columns = contents.columns
    outcomes = [columns[name] for name in (COUNT, SIXES, WINNER) if name in columns]
    if contents.size < FEWEST_ROUNDS:
        message = f"rounds.csv has only {contents.size} rows. It needs one for each of the {ROUNDS:,} rounds."
        raise Mistake(message, "write almost no rounds")
    tallies = [] if not rolls or without_dice(rolls) else list(_tallies(rolls, contents))
    if not outcomes:
        raise Mistake(f"rounds.csv needs the columns `{SIXES}`, `{WINNER}` and `{COUNT}`.", "leave out a column")
    if tallies and rolls and np.ptp(rolls[DIE_1]) == np.ptp(rolls[DIE_2]) == 0:
        raise Mistake("Every roll in rolls.csv is the same, so there is no round to check.", "make every roll the same")
    if not any(np.ptp(column) for column in outcomes) and all(np.ptp(tally) for tally in tallies):
        message = "Every round in rounds.csv has the same outcome. Work each one out from that round's own rolls."
        raise Mistake(message, "give every round the same outcome")
    if ROUND not in columns:
        yield contents.lacks(ROUND, COSTS.numbering)
    elif numbering := misnumbered(contents, {ROUND: np.arange(contents.size) + 1}):
        carried = rolls and tallies and ROUND in rolls and np.array_equal(np.unique(rolls[ROUND]), columns[ROUND])
        if not carried:
            yield numbering
    if not tallies:  # then the rounds need only be likely, and agree with themselves
        tallies = [columns.get(COUNT, np.array([-1]))]
        if tallies[0].min() < 0:
            message = f"rounds.csv cannot be checked without either the dice in rolls.csv or numbers in `{COUNT}`."
            raise Mistake(message, "write rounds with no rolls behind them")
        if luck and (unlikely := dice.wins(tallies[0], dice.ALPHA.wins)):
            raise unlikely
    yield from _outcomes(contents, tallies)


def _tallies(rolls: Columns, contents: Contents) -> Iterator[Column]:
    """For each row of rounds.csv, its double sixes by each fair reading of rolls.csv."""
    hits = [(rolls[DIE_1] == 6) & (rolls[DIE_2] == 6), *([rolls[SIXES] == 1] if SIXES in rolls else [])]
    places, size = np.arange(contents.size), len(hits[0])
    by_position, enough = np.arange(size) // ROLLS, min(contents.size, size // ROLLS) / 2
    groupings = [(by_position, places)]
    if ROUND in rolls:
        own = np.clip(rolls[ROUND], 0, size).astype(np.intp)
        groupings.insert(0, (own, np.clip(places + own.min(), 0, size)))
        if ROUND in contents.columns:
            groupings.insert(0, (own, np.clip(contents.columns[ROUND].astype(np.intp), 0, size)))
    for groups, asked in groupings:
        if (
            groups is by_position
            or np.count_nonzero(np.bincount(groups, minlength=size + 1)[np.flatnonzero(np.bincount(asked))]) > enough
        ):
            for hit in hits:
                yield np.bincount(groups[hit], minlength=asked.max() + 1)[asked]


def _outcomes(contents: Contents, tallies: list[Column]) -> Iterator[Mistake]:
    columns = contents.columns
    wins = [tally > 0 for tally in tallies]
    agreeing = [(columns[name] == won).mean() for name in (SIXES, WINNER) if name in columns for won in wins]
    agreeing += [(columns[COUNT] == tally).mean() for tally in tallies if COUNT in columns]
    if contents.size >= 1000 and all(0.3 < share < 0.6 for share in agreeing) and _unrelated(columns, wins[0]):
        row = first_row(columns[COUNT] != tallies[0]) if COUNT in columns else None
        first = "" if row is None else f"{_mismatch(contents, COUNT, row, tallies[0])} "
        message = "rounds.csv does not describe the rolls in rolls.csv: write both from the same dice, round by round."
        yield Mistake(first + message, "fill the two files from different dice", COSTS.count + 2 * COSTS.outcome)
        return
    for name, cost in ((COUNT, COSTS.count), (SIXES, COSTS.outcome), (WINNER, COSTS.outcome)):
        if name not in columns:
            yield contents.lacks(name, cost)
            continue
        column, readings = columns[name], tallies if name == COUNT else wins
        if not any((column == reading).all() for reading in readings):
            nearest = _nearest(column, readings[: len(tallies)])
            row = int((column != readings[nearest]).argmax())
            hint, mistake = _cause(name, column, tallies[nearest])
            yield Mistake(f"{_mismatch(contents, name, row, tallies[nearest])} {hint}", mistake, cost)
        if 0 <= column.min() < column.max():
            wins.append(column > 0)


def _unrelated(columns: Columns, won: Column) -> bool:
    """Whether each outcome is about as often a win in the rounds that were lost as in those that were won."""
    said = [columns[name] > 0 for name in (COUNT, SIXES, WINNER) if name in columns]
    return 0 < won.mean() < 1 and all(
        0.3 < column[won].mean() < 0.7 and abs(column[won].mean() - column[~won].mean()) < 0.15 for column in said
    )


def _mismatch(contents: Contents, name: str, row: int, tally: Column) -> str:
    rolled = {0: "no double six", 1: "1 double six"}.get(int(tally[row]), f"{tally[row]} double sixes")
    return f"{contents.cell(name, row)}, but that round has {rolled}."


def _cause(name: str, column: Column, tally: Column) -> tuple[str, str]:
    if name == COUNT and (column == np.cumsum(tally)).all():
        return "Start the count again from 0 in each round.", "never reset the count of double sixes"
    if name == COUNT and (column == (tally > 0)).all():
        return "Count all of a round's double sixes, not only the first.", "count at most one double six"
    if name == COUNT:
        return "Count the rolls of that round in which both dice show 6.", "miscount the double sixes"
    rule = "It is `Gambler` for at least one double six, and otherwise `House`."
    rule = rule if name == WINNER else "It is True for at least one double six, and otherwise False."
    if np.ptp(column) and (column == (tally == 0)).all():
        return f"Yours is the wrong way round. {rule}", "swap the winner and the loser"
    if (column == (tally == 1)).all():
        return f"Two or more double sixes win too. {rule}", "let only exactly one double six win"
    return rule, f"get the {name} column of rounds.csv wrong"


def _nearest(column: Column, readings: Sequence[Column]) -> int:
    """The first reading, unless the column all but follows another."""
    wrong = [(column != reading).mean() for reading in readings]
    return int(np.argmin(wrong)) if min(wrong) < wrong[0] / 2 else 0
