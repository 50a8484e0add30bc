"""Finding the law of the student's turn from every square, with much cash and with little."""

import math
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from doublesix.checking import Mistake, Student
from doublesix.checking.law import Branch, Law, Raised, RandomFunction
from doublesix.checking.student import as_number, describe
from ..rules import JAIL, SQUARES, Rules

Start = tuple[Any, ...]
"""A square and cash."""

NOWHERE = -1
"""Stands for the square of a bankrupt player, which is not judged."""

SECONDS = 3
"""For following, and for sampling. A turn that is deemed too slow for the numbers below gets fewer calls."""

RUN_START, RUN_CALLS = 10, 8000
RICH_CALLS, POOR_CALLS, CONFIRMING_CALLS = 2500, 50, 50
"""From each start. The first misses a mistake on one roll and one card of five once in a million."""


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
    turn, cash = RandomFunction(student.function("miniopoly_turn"), read), plenty(student.rules)
    rich = [(square, cash) for square in range(SQUARES)]
    if isinstance(first := turn(*rich[0]), Raised) and all(isinstance(turn(*start), Raised) for start in rich):
        raise _explain(student, first)
    starts, further = [*rich, (0, 1), (JAIL, 1)], partial(_odd_starts, student.rules)
    branches = RICH_CALLS * len(starts)  # unused draws multiply them: follow no more than a sample would make calls
    laws = turn.laws(
        starts, RICH_CALLS, SECONDS, branches=branches, confirming=CONFIRMING_CALLS, further=further, despite_seeds=True
    )
    seeded, run = turn.seeds(*rich[0]), []
    if laws[rich[0]].calls:
        run = [one for one in turn.run((RUN_START, cash), RUN_CALLS, SECONDS / 6) if not isinstance(one, Raised)]
        laws = _with_edges(turn, rich, laws)
        found = {"sample": _table(laws)}
    else:
        found = {"exact": _table(laws)} | ({"sample": _table(turn.sample(rich, 200, SECONDS))} if seeded else {})
    crashes = (_explain(student, one) for law in laws.values() for one in law.outcomes if isinstance(one, Raised))
    crash = next(([mistake.message, mistake.name] for mistake in crashes), None)
    return found | {"run": np.array(run, float).reshape(-1, 2), "seeded": seeded, "crash": crash}


def _odd_starts(rules: Rules, start: Start, branches: list[Branch]) -> list[Start]:
    """The least and the most cash at which a branch does not end as it does with plenty, or else in bankruptcy.

    This only says where to look. The judge sees whole laws, and so assumes nothing about how draws are used.
    """
    (square, rich), odd, met = start, set[int](), set()
    for outcome, replay in branches if rich == plenty(rules) else ():
        if isinstance(outcome, Raised):
            continue
        end, cost = outcome[0], round(rich - outcome[1])
        levels = {1, cost, cost + 1} | (set() if outcome in met else {cost - 1, rules.start_cash, 100 * rich})
        met.add(outcome)
        for cash in levels - odd:
            expected = (end, cash - cost) if cash > cost else (NOWHERE, 0)
            if 0 < cash <= 100 * rich and replay((square, cash)) != expected:
                odd.add(cash)
    return [(square, min(odd)), (square, max(odd))] if odd else []


def _with_edges(turn: RandomFunction, rich: list[tuple[int, int]], laws: dict[Start, Law]) -> dict[Start, Law]:
    """Samples on both sides of the cash that each outcome costs, as well."""
    poor = []
    for square, cash in rich:
        costs = sorted({round(cash - one[1]) for one in laws[square, cash].outcomes if not isinstance(one, Raised)})
        edges = {1} | {cost + more for cost in costs[-30:] for more in (0, 1)}
        poor += [(square, edge) for edge in sorted(edges) if 0 < edge < cash and (square, edge) not in laws]
    laws = laws | turn.sample(poor, POOR_CALLS, SECONDS / 2)
    last, *others = {turn(*start) for start in rich}
    if not others and isinstance(last, Raised) and last.kind in (IndexError, StopIteration):
        for law in laws.values():  # we have used up a supply of rolls that was made in advance
            if last in law.outcomes:
                del law.chances[at := law.outcomes.index(last)], law.outcomes[at]
    return laws


def _table(laws: Mapping[Start, Law]) -> Any:
    """Rows of: start square, start cash, end square, end cash, and chance or count. A crash ends on NaN."""
    rows = [
        (*start, *((math.nan, math.nan) if isinstance(one, Raised) else one), round(share * calls) if calls else share)
        for start, (outcomes, chances, calls) in laws.items()
        for one, share in zip(outcomes, chances, strict=True)
    ]
    return np.array(rows, float).reshape(-1, 5)


def _explain(student: Student, crash: Raised) -> Mistake:
    attempt = f"miniopoly_turn{crash.start}"
    if isinstance(crash.error, Mistake):
        return Mistake(f"`{attempt}` {crash.error.message}", crash.error.name)
    return student.explain(crash.error, attempt)
