"""Other data for `analyze`, from loaded dice, in a layout that the student's code should be able to read."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from doublesix.checking import tables
from doublesix.checking.tables import Table
from .. import rules
from ..rules import COUNT, DIE_1, DIE_2, DOUBLES, ROLL, ROUND, SIXES, WINNER, WORDS

HIGH, FAIR, LOW = 1.7, 1.0, 0.6
"""How many times as likely as another face a six is."""
ALL_BUT_FAIR = 1.001
"""Rounds that are redrawn like the loaded ones, to tell whether it is the load that `analyze` cannot bear."""

Writer = Callable[[Sequence[Path], float, np.random.Generator], tuple[int, int]]
"""Writes both files with dice of that load, and returns (rounds won, rounds)."""

_SAMPLES = {rules.ROLLS_FILE: "1,1,6,6,1,1", rules.ROUNDS_FILE: "1,True,Gambler,1\n2,False,House,0"}


def writers(rolls: Table | None, rounds: Table | None, spelled: Sequence[str]) -> Iterator[Writer]:
    """Ways to write the data, from the most like the student's own files to the prompt's plain layout.

    A mistake in `simulate` must cost nothing here, whether or not `analyze` was written to match it. Where there is no
    file to copy, the headers are looked for among `spelled`, the strings in the student's code.
    """
    plain = [_plain(file, ()) for file in rules.FILES]
    own = [table or _plain(file, tuple(spelled)) for table, file in zip((rolls, rounds), rules.FILES, strict=True)]
    if rolls and rounds and (members := _members(rolls, rounds)):
        yield partial(_redrawn, rolls, rounds, *members)
    else:
        yield partial(_rolled, own[0], own[1])
    if cut := shortened(rolls, rounds):
        yield cut
    yield partial(_rolled, plain[0], plain[1])


def shortened(rolls: Table | None, rounds: Table | None) -> Writer | None:
    """For files with columns of the student's own: only their first rounds, so that a running total stays true."""
    if not (rolls and rounds and ROUND in rolls.columns and {ROUND, WINNER} <= {*rounds.columns}):
        return None
    mixed = set(rounds.integers(WINNER, WORDS[WINNER]).tolist()) == {0, 1}
    return partial(_cut, rolls, rounds) if mixed and (rolls.extras() or rounds.extras()) else None


def _cut(rolls: Table, rounds: Table, paths: Sequence[Path], load: float, _: np.random.Generator) -> tuple[int, int]:
    """The files up to where the gambler's share is highest or lowest; for fair dice, whole."""
    wins = rounds.integers(WINNER, WORDS[WINNER]).cumsum()
    shares = wins / np.arange(1, len(wins) + 1)
    ends = np.flatnonzero(_telling(shares) & (abs(shares - shares[-1]) > 0.002))
    ends = ends[ends >= 100] if load != FAIR and ends.max(initial=0) >= 100 else np.array([len(wins) - 1])
    last = ends[(shares[ends] * (load - FAIR)).argmax()]
    rolls.write(paths[0], np.flatnonzero(rolls.integers(ROUND) <= rounds.integers(ROUND)[last]), {})
    rounds.write(paths[1], np.arange(last + 1), {})
    return int(wins[last]), int(last + 1)


def _telling(share: Any) -> Any:
    """Whether rounding this share to two decimals would show."""
    return abs(100 * share % 1 - 0.5) < 0.4


def write_plain(paths: Sequence[Path], rounds: int) -> None:
    """A few fair rounds in the prompt's layout."""
    _rolled(_plain(rules.ROLLS_FILE, ()), _plain(rules.ROUNDS_FILE, ()), paths, 1, np.random.default_rng(0), rounds)


@cache
def _plain(file: rules.DataFile, spelled: tuple[str, ...]) -> Table:
    spellings = {tables.key(text): text for text in spelled if "," not in text and text.isprintable()}
    header = ",".join(name if name in spelled else spellings.get(tables.key(name), name) for name in file.columns)
    return tables.parse(f"{header}\n{_SAMPLES[file]}\n".encode(), file.columns, file.name)


def _members(rolls: Table, rounds: Table) -> tuple[NDArray[np.intp], NDArray[np.bool_]] | None:
    """Each round's rows in rolls.csv and whether it was won, if the files are whole and agree on every win."""
    whole = len(rolls) == len(rounds) * rules.ROLLS
    if not (whole and {ROUND, DIE_1, DIE_2} <= {*rolls.columns} and ROUND in rounds.columns):
        return None
    numbers = rolls.integers(ROUND)
    rows = np.argsort(numbers, kind="stable").reshape(-1, rules.ROLLS)
    both = (rolls.integers(DIE_1) == 6) & (rolls.integers(DIE_2) == 6)
    won = both[rows].any(axis=1)
    truths = [
        (rolls, SIXES, both),
        (rounds, COUNT, both[rows].sum(axis=1)),
        (rounds, SIXES, won),
        (rounds, WINNER, won),
    ]
    agree = (numbers[rows] == rounds.integers(ROUND)[:, None]).all() and all(
        (table.integers(name, WORDS.get(name)) == truth).all() for table, name, truth in truths if name in table.columns
    )
    return (rows, won) if agree and len(rounds) >= 100 and 0.35 < won.mean() < 0.65 else None


def _redrawn(
    rolls: Table,
    rounds: Table,
    rows: NDArray[np.intp],
    won: NDArray[np.bool_],
    paths: Sequence[Path],
    load: float,
    rng: np.random.Generator,
) -> tuple[int, int]:
    """The student's own rounds, drawn with the weights that loaded dice give them, so their extra columns stay true."""
    sixes = sum((rolls.integers(die) == 6)[rows].sum(axis=1) for die in (DIE_1, DIE_2))
    weights = load ** np.minimum(sixes, 16.0)  # capped, or a few rounds would be drawn hundreds of times
    if load == LOW:  # leave out the record holders, so that a maximum follows the data too
        one, two = (rolls.integers(die)[rows] for die in (DIE_1, DIE_2))
        for count in (one == two).sum(axis=1), (one + two == 12).sum(axis=1):
            weights[count >= np.sort(count)[-3]] *= 1e-9
    drawn = np.arange(len(rounds))
    for _ in range(0 if load == FAIR else 20):
        drawn = rng.choice(len(rounds), len(rounds), p=weights / weights.sum())
        # Both ends are wins, so that skipping either changes the share.
        drawn[[0, -1]] = rng.choice(len(rounds), 2, p=weights * won / (weights @ won))
        if _telling(won[drawn].mean()):
            break
    rolls.write(paths[0], rows[drawn].ravel()[rows.ravel().argsort(kind="stable")], {}, staying=[ROUND])
    rounds.write(paths[1], drawn, {}, staying=[ROUND])
    return int(won[drawn].sum()), len(rounds)


def _rolled(
    rolls: Table, rounds: Table, paths: Sequence[Path], load: float, rng: np.random.Generator, size: int = 0
) -> tuple[int, int]:
    """New dice under the tables' headers. Any extra columns are only filled."""
    size = size or (len(rounds) if 100 <= len(rounds) <= 2 * rules.ROUNDS else rules.ROUNDS)
    first, second = 1 + rng.choice(6, (2, size * rules.ROLLS), p=np.array([1, 1, 1, 1, 1, load]) / (5 + load))
    both = (first == 6) & (second == 6)
    count = both.reshape(size, -1).sum(axis=1)
    number, roll = np.divmod(np.arange(both.size), rules.ROLLS)
    dice = {DIE_1: first, DIE_2: second, DOUBLES: first == second, SIXES: both}
    _fill(rolls, paths[0], {ROUND: number + 1, ROLL: roll + 1} | dice)
    _fill(rounds, paths[1], {ROUND: np.arange(size) + 1, SIXES: count > 0, WINNER: count > 0, COUNT: count})
    return int((count > 0).sum()), size


def _fill(table: Table, path: Path, values: dict[str, NDArray[Any]]) -> None:
    new = {}
    for name in table.columns:
        codes, own = values[name].astype(np.intp), table.spellings(name, WORDS.get(name))
        if name in (ROUND, ROLL) and 0 in own:
            codes = codes - 1
        usual = list(map(str, range(codes.max() + 2)))
        if name == WINNER:
            usual = ["House", "Gambler"]
        elif name in WORDS and any(text.strip().isalpha() for text in own.values()):
            usual = ["False", "True"]
        new[name] = codes, [own.get(value, text) for value, text in enumerate(usual)]
    table.write(path, np.arange(len(values[ROUND])) % len(table), new)
