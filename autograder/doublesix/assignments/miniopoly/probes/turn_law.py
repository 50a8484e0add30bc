"""Finding the law of the student's turn from every square, with much cash and with little."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from doublesix.checking import Mistake, Student
from doublesix.checking._steering.effort import Allowance
from doublesix.checking._steering.random_function import (
    Arguments,
    Path,
    Raised,
    RandomFunction,
    Tree,
    Unfollowable,
    scattered,
)
from doublesix.checking.student import as_number, describe
from ..rules import JAIL, SQUARES, Rules

NOWHERE = -1
"""Stands for the square of a bankrupt player, which is not judged."""

SECONDS = 3
"""For following, and for sampling. A turn that is deemed too slow for the numbers below gets fewer calls."""

RUN_START, RUN_CALLS = 10, 8000
RICH_CALLS, POOR_CALLS = 2500, 50
"""From each start, when sampling. The first misses a mistake on one roll and one card of five once in a million."""

CONFIRMING_CALLS = 50
"""From each start, to confirm its exact law."""

ODD_CALLS = 40_000
"""When sampling, shared among the starts at which a replay suggests a mistake."""

EDGE_BRANCHES = 250
"""From each square, to replay with little cash. Unused draws then hide a given roll once in a thousand."""


def plenty(rules: Rules) -> int:
    """Cash that no turn can exhaust."""
    return 1000 if max(rules.jail_fine, *(-card for card in rules.cards)) <= 250 else 2000


def read(result: Any) -> tuple[float, float]:
    """A turn's square and cash as plain numbers."""
    if type(result) is tuple and len(result) == 2 and type(result[0]) is int and type(result[1]) is int:
        square, cash = result
    elif (isinstance(result, tuple | list) or getattr(result, "ndim", 0) > 0) and len(result) == 2:
        square, cash = (int(value) if isinstance(value, np.integer) else as_number(value) for value in result)
    else:
        square = cash = None
    if cash is not None and -1e15 < cash <= 0:
        return NOWHERE, cash
    if square is None or cash is None or abs(square) + abs(cash) > 1e15:
        raise Mistake(
            f"returned {describe(result)}. Every way through the function must return two numbers, `state, cash`.",
            "do not always return (state, cash)",
        )
    return square, cash


def observe(student: Student) -> dict[str, Any]:
    subject = RandomFunction(student.function("miniopoly_turn"), read)
    rich = [(square, plenty(student.rules)) for square in range(SQUARES)]
    first = [subject.call(start) for start in rich]  # whatever the function sets up on first use must be real
    if all(isinstance(outcome, Raised) for outcome in first):
        raise _explain(student, rich[0], first[0])
    subject.weigh(rich[::4])
    found: dict[str, Mapping[Arguments, Mapping[Any, float]]] = {}
    run: list[Any] = []
    if exact := subject.exact(lambda: _follow(subject, rich, student.rules), CONFIRMING_CALLS, SECONDS / 3):
        found["exact"] = exact
        if subject.seeded:
            found["sample"] = subject.sample(rich, 200, SECONDS)
    else:
        odd = subject.steer(
            lambda: _odd_starts(subject, rich, lambda start: subject.glimpse(start, EDGE_BRANCHES), student.rules)
        )
        run = _run(subject, plenty(student.rules))
        found["sample"] = _sample(subject, rich, odd or [])
    crashes = (
        _explain(student, *subject.crashes[outcome])
        for law in next(iter(found.values())).values()
        for outcome in law
        if isinstance(outcome, Raised)
    )
    crash = next(crashes, None)
    tables = {kind: _table(laws) for kind, laws in found.items()}
    return tables | {
        "run": np.array(run, float).reshape(-1, 2),
        "seeded": subject.seeded,
        "crash": crash and [crash.message, crash.name],
    }


def _follow(subject: RandomFunction, rich: list[tuple[int, int]], rules: Rules) -> dict[Arguments, Tree]:
    """Exact laws with plenty of cash, and wherever less cash changes more than it should.

    Unused draws multiply the branches. They are followed as long as that takes no more calls than a sample would.
    """
    trees: dict[Arguments, Tree] = {}

    def follow(start: Arguments, allowance: Allowance, share: float = 1) -> None:
        trees[start] = tree = subject.tree(start, allowance, share)
        subject.repeat(start, tree.branches, subject.allow(SECONDS / SQUARES, len(tree.chances)))

    subject.replay(rich[0], ())
    patience = 3 if subject.seeded else 1  # a sample of a turn that seeds its generator shows none of the other rules
    allowance = subject.allow(patience * SECONDS, patience * RICH_CALLS * SQUARES)
    for square, cash in rich:
        follow((square, cash), allowance, (square + 5) / (SQUARES + 4))  # give up early if it will not finish
    poor = [(0, 1), (JAIL, 1), *_odd_starts(subject, rich, lambda start: trees[start].branches, rules)]
    allowance = subject.allow(SECONDS, RICH_CALLS * SQUARES)
    for start in dict.fromkeys(poor):
        if len(trees) < SQUARES + 4 or allowance.used() < 0.5:
            follow(start, allowance)
    return trees


def _odd_starts(
    subject: RandomFunction, rich: list[tuple[int, int]], branches: Callable[[Arguments], dict[Path, Any]], rules: Rules
) -> list[tuple[int, int]]:
    """For each square, the least and the most cash at which a branch does not end as it does with plenty."""
    allowance, starts = subject.allow(2 * SECONDS, RICH_CALLS * SQUARES), []
    for start in rich:
        odd = sorted(_odd_cash(subject, start, branches(start), rules)) if allowance.used() < 1 else []
        starts += [(start[0], cash) for cash in odd[:1] + odd[1:][-1:]]
    return starts


def _odd_cash(subject: RandomFunction, start: tuple[int, int], branches: dict[Path, Any], rules: Rules) -> set[int]:
    """Replay branches on both sides of the cash that they cost: the same gain, or bankruptcy, should come of it.

    This only says where to look. The judge sees whole laws, and so assumes nothing about how draws are used.
    """
    square, rich = start
    odd: set[int] = set()
    examples = dict.fromkeys({outcome: path for path, outcome in branches.items()}.values())
    for path in examples | dict.fromkeys(scattered(branches, EDGE_BRANCHES)):
        if isinstance(outcome := branches[path], Raised):
            continue
        end, cost = outcome[0], round(rich - outcome[1])
        levels = {1, cost, cost + 1} | ({cost - 1, rules.start_cash, 100 * rich} if path in examples else set())
        for cash in levels - odd:
            expected = (end, cash - cost) if cash > cost else (NOWHERE, 0)
            if 0 < cash <= 100 * rich and subject.replay((square, cash), path) != expected:
                odd.add(cash)
                if any(subject.replay(start, path) != outcome for _ in range(8)):
                    raise Unfollowable
    return odd


def _run(subject: RandomFunction, cash: int) -> list[Any]:
    """Outcomes from one start in the order in which they came, to show whether a call depends on the last."""
    allowance, run = subject.allow(SECONDS / 6, RUN_CALLS), list[Any]()
    while allowance.used() < 1:
        run += [subject.call((RUN_START, cash)) for _ in range(20)]
    return [outcome for outcome in run if not isinstance(outcome, Raised)]


def _sample(subject: RandomFunction, rich: list[tuple[int, int]], odd: list[tuple[int, int]]) -> dict[Arguments, Any]:
    counts = subject.sample(rich, RICH_CALLS, SECONDS)
    poor = []
    for square, cash in rich:
        costs = sorted({round(cash - seen[1]) for seen in counts[square, cash] if not isinstance(seen, Raised)})
        edges = {1} | {cost + more for cost in costs[-30:] for more in (0, 1)}
        poor += [(square, edge) for edge in sorted(edges) if 0 < edge < cash]
    counts |= subject.sample(poor, POOR_CALLS, SECONDS / 2)
    counts |= subject.sample(odd, ODD_CALLS // max(4, len(odd)), SECONDS / 3)
    after = {subject.call(start) for start in rich}
    if len(after) == 1 and isinstance(last := after.pop(), Raised) and last.kind in (IndexError, StopIteration):
        for seen in counts.values():  # we have used up a supply of rolls that was made in advance
            del seen[last]
    return counts


def _table(laws: Mapping[Arguments, Mapping[Any, float]]) -> Any:
    """Rows of: start square, start cash, end square, end cash, and chance or count. A crash ends on NaN."""
    rows = [
        (*start, *((math.nan, math.nan) if isinstance(outcome, Raised) else outcome), weight)
        for start, law in laws.items()
        for outcome, weight in law.items()
    ]
    return np.array(rows, float).reshape(-1, 5)


def _explain(student: Student, start: Arguments, crash: Raised) -> Mistake:
    attempt = f"miniopoly_turn({start[0]}, {start[1]})"
    if isinstance(crash.error, Mistake):
        return Mistake(f"`{attempt}` {crash.error.message}", crash.error.name)
    return student.explain(crash.error, attempt)
