"""Finding the law of the student's turn from every square, with much cash and with little."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from doublesix.assignments.miniopoly.rules import JAIL, SQUARES, Rules
from doublesix.checking import Mistake, Student
from doublesix.checking.draws import steering
from doublesix.checking.law import Arguments, Budget, Raised, Subject, Tree, Unfollowable
from doublesix.checking.student import as_number, describe

NOWHERE = -1
"""Stands for the square of a bankrupt player, which is not judged."""

FOLLOWING_SECONDS, SAMPLING_SECONDS = 4, 3
RUN_START, RUN_CALLS = 10, 8000
RICH_CALLS, POOR_CALLS = 2500, 50
"""From each start, when sampling. The first misses a slip on one roll and one card of five once in a million."""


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
    subject = Subject(student.function("miniopoly_turn"), read)
    rich = [(square, plenty(student.rules)) for square in range(SQUARES)]
    first = [subject.call(start) for start in rich]  # whatever the function sets up on first use must be real
    if all(isinstance(outcome, Raised) for outcome in first):
        raise _explain(student, rich[0], first[0])
    found: dict[str, Mapping[Arguments, Mapping[Any, float]]] = {}
    try:
        with steering(subject.function):
            trees = _follow(subject, rich, student.rules)
        subject.confirm(trees, calls=40 if trees[rich[0]].lazy else 8)
        found["exact"] = {start: tree.chances for start, tree in trees.items()}
    except Unfollowable:
        pass
    run: list[Any] = []
    if not found:
        run = _run(subject, plenty(student.rules))
        found["sample"] = _sample(subject, rich)
    elif subject.seeded:
        found["sample"] = subject.sample(rich, 200, SAMPLING_SECONDS)
    crashes = (
        _explain(student, start, outcome)
        for start, law in next(iter(found.values())).items()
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


def _follow(subject: Subject, rich: list[tuple[int, int]], rules: Rules) -> dict[Arguments, Tree]:
    """Exact laws with plenty of cash, and wherever less cash changes more than it should."""
    budget = Budget(FOLLOWING_SECONDS)
    trees: dict[Arguments, Tree] = {}
    for start in rich:
        trees[start] = subject.tree(start, budget)
        if budget.used() > 0.1 + 1.5 * len(trees) / SQUARES:
            raise Unfollowable  # it would not finish, so keep the time for sampling
    budget = Budget(FOLLOWING_SECONDS)
    poor = [(0, 1), (JAIL, 1)]
    for start in rich:
        odd = sorted(_odd_cash(subject, start, trees[start], rules)) if budget.used() < 1.5 else []
        poor += [(start[0], cash) for cash in odd[:1] + odd[1:][-1:]]
    budget = Budget(FOLLOWING_SECONDS)
    for start in dict.fromkeys(poor):
        if len(trees) < SQUARES + 4 or budget.used() < 0.5:
            trees[start] = subject.tree(start, Budget(FOLLOWING_SECONDS))
    return trees


def _odd_cash(subject: Subject, start: tuple[int, int], tree: Tree, rules: Rules) -> set[int]:
    """Replay each branch on both sides of the cash that it costs: the same gain, or bankruptcy, should come of it.

    This only says where to look. The judge sees whole laws, and so assumes nothing about how draws are used.
    """
    square, rich = start
    odd: set[int] = set()
    for outcome, paths in tree.paths.items():
        if isinstance(outcome, Raised):
            continue
        end, cost = outcome[0], round(rich - outcome[1])
        levels = {1, cost - 1, cost, cost + 1, rules.start_cash, 100 * rich}
        for path in paths[:: math.ceil(len(paths) / 6)]:
            for cash in levels - odd:
                expected = (end, cash - cost) if cash > cost else (NOWHERE, 0)
                if 0 < cash <= 100 * rich and subject.replay((square, cash), path, tree.lazy) != expected:
                    odd.add(cash)
                    if any(subject.replay(start, path, tree.lazy) != outcome for _ in range(8)):
                        raise Unfollowable
            levels = {1, cost, cost + 1}
    return odd


def _run(subject: Subject, cash: int) -> list[Any]:
    """Outcomes from one start in the order in which they came, to show whether a call depends on the last."""
    budget, run = Budget(SAMPLING_SECONDS / 6), list[Any]()
    while len(run) < RUN_CALLS and budget.used() < 1:
        run += [subject.call((RUN_START, cash)) for _ in range(20)]
    return [outcome for outcome in run if not isinstance(outcome, Raised)]


def _sample(subject: Subject, rich: list[tuple[int, int]]) -> dict[Arguments, Any]:
    counts = subject.sample(rich, RICH_CALLS, SAMPLING_SECONDS)
    poor = []
    for square, cash in rich:
        costs = sorted({round(cash - seen[1]) for seen in counts[square, cash] if not isinstance(seen, Raised)})
        edges = {1} | {cost + more for cost in costs[-30:] for more in (0, 1)}
        poor += [(square, edge) for edge in sorted(edges) if 0 < edge < cash]
    counts |= subject.sample(poor, POOR_CALLS, SAMPLING_SECONDS / 2)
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
