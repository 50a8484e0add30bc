"""Judging every row of rolls.csv."""

from collections.abc import Iterator

import numpy as np

from doublesix.checking import Mistake
from doublesix.checking.tables import UNREADABLE
from ..rules import DIE_1, DIE_2, DOUBLES, ROLL, ROLLS, ROUND, ROUNDS, SIXES
from . import dice
from .contents import FEWEST_ROUNDS, Column, Columns, Contents, first_row, misnumbered, row_order
from .costs import COSTS


def mistakes(contents: Contents, luck: bool = True) -> Iterator[Mistake]:
    """Without `luck`, no test is made that fair dice could fail."""
    columns = contents.columns
    if reason := without_dice(columns) or _monotonous(columns[DIE_1], columns[DIE_2]):
        raise reason
    if numbering := _numbering_of_rolls(contents):
        yield numbering
    first, second = columns[DIE_1], columns[DIE_2]
    outside = [(column < 1) | (column > 6) for column in (first, second)]
    if (row := first_row(outside[0] | outside[1])) is not None:
        name = DIE_1 if outside[0][row] else DIE_2
        sevens = all(np.array_equal(np.unique(die), range(1, 8)) for die in (first, second))
        hint = " Yours go from 1 to 7: check the upper end of their range." if sevens else ""
        message = (
            f"{contents.place(row)}, {name} is {contents.shown(name, row)}. A die shows a whole number from 1 to 6."
        )
        yield Mistake(message + hint, "roll numbers that are not on a die", COSTS.dice)
    elif luck:
        order = slice(None) if numbering else row_order(columns)
        if unfair := dice.mistake(np.stack([first[order], second[order]]).astype(np.intp) - 1, not numbering):
            yield Mistake(unfair.message, unfair.name, COSTS.dice)
    readable = (first != UNREADABLE) & (second != UNREADABLE)
    six = 5 if first.min() == 0 and first.max() == 5 and columns.get(SIXES, first).any() else 6
    for name, truth in ((DOUBLES, first == second), (SIXES, (first == six) & (second == six))):
        if name not in columns:
            yield contents.lacks(name, COSTS.doubles)
        elif (row := first_row((columns[name] != truth) & readable)) is not None:
            message = f"{contents.place(row)}, the dice are {first[row]} and {second[row]}, but `{name}` is "
            rule = "the two dice are equal, sixes included" if name == DOUBLES else "both dice show 6"
            message += f"{contents.shown(name, row)}. It is 1 when, in that very roll, {rule}, and otherwise 0."
            yield Mistake(message, f"get the {name} column of rolls.csv wrong", COSTS.doubles)


def without_dice(columns: Columns) -> Mistake | None:
    """Why there are no dice here to judge, if so."""
    if DIE_1 not in columns or DIE_2 not in columns:
        return Mistake(f"rolls.csv needs both of the columns `{DIE_1}` and `{DIE_2}`.", "leave out a column")
    first, second = columns[DIE_1], columns[DIE_2]
    if len(first) < FEWEST_ROUNDS * ROLLS:
        return Mistake(
            f"rolls.csv has only {len(first)} rows. It needs one for each of the {ROLLS} rolls of all {ROUNDS:,} "
            "rounds.",
            "write almost no rolls",
        )
    if (first == UNREADABLE).all() or (second == UNREADABLE).all():
        return Mistake("The dice in rolls.csv are not whole numbers.", "roll numbers that are not on a die")
    return None


def _monotonous(first: Column, second: Column) -> Mistake | None:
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


def _numbering_of_rolls(contents: Contents) -> Mistake | None:
    columns = contents.columns
    for name in (ROUND, ROLL):
        if name not in columns:
            return contents.lacks(name, COSTS.numbering)
    number, roll = np.divmod(np.arange(contents.size, dtype=np.int32), ROLLS)
    mistake = misnumbered(contents, {ROUND: number + 1, ROLL: roll + 1})
    last = np.append(columns[ROUND][1:] != columns[ROUND][:-1], True)
    if mistake and 1 < last.sum() < contents.size:
        ends = np.flatnonzero(last)
        lengths, won = np.diff(ends, prepend=-1), (columns[DIE_1] == 6) & (columns[DIE_2] == 6)
        if (short := first_row(lengths != ROLLS)) is not None:
            which = contents.shown(ROUND, ends[short])
            message = f"{mistake.message} Round {which} has {lengths[short]} rolls, not {ROLLS}."
            if not (won & ~last).any() and (won[ends] | (lengths == lengths.max())).all() and np.ptp(lengths):
                message += " Your rounds stop at their first double six: make every roll, even after a win."
                return Mistake(message, "stop a round at its first double six", COSTS.numbering)
            hint = " Check the ends of your range." if (abs(lengths - ROLLS) == 1).all() else ""
            return Mistake(message + hint, "make the wrong number of rolls in a round", COSTS.numbering)
    return mistake
