"""The law of a random function: exact where its draws can be followed, and sampled where they cannot.

The function is called once for each way in which its draws can fall, so their order does not matter. Real calls must
then bear the result out. If they do not, or if anything goes wrong on the way, the function is sampled.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, NamedTuple

from doublesix.checking._steering.random_function import Arguments, Raised, RandomFunction, Tree
from doublesix.checking._steering.tape import MOST_BRANCHES
from doublesix.checking.chance import outlier

REPEATS, CONFIRMING_CALLS = 2000, 4000

TOLERANCE = 1e-4
"""Exact chances this close are equal, so that 0.16667 may stand for a sixth."""


class Law(NamedTuple):
    """Outcomes and their chances. `calls` is 0 if they are exact, and else the sample's size. It is valid evidence."""

    outcomes: list[Any]
    chances: list[float]
    calls: int = 0


def law(function: Callable[..., Hashable], *args: Any, seconds: float = 2, calls: int = 20_000) -> Law:
    """The law of `function(*args)`, whose results must be hashable. An exception in a real call is raised again here.

    Following the draws may take as many calls as are deemed to fit in `seconds`. So may a sample, up to `calls`.
    """

    def call() -> Hashable:  # so that a stand-in can take the place of the function itself, or of an argument
        return function(*args)

    call.__module__ = getattr(function, "__module__", "")  # which the search takes for no library
    subject = RandomFunction(call)
    subject.call(())  # whatever it sets up on its first call must be real
    subject.weigh([()] * 5)

    def explore() -> dict[Arguments, Tree]:
        tree = subject.tree((), subject.allow(seconds, MOST_BRANCHES))
        subject.repeat((), tree.branches, subject.allow(seconds / 4, max(REPEATS, len(tree.branches))))
        return {(): tree}

    exact = subject.exact(explore, CONFIRMING_CALLS, seconds / 2)
    if exact and not subject.seeded:
        chances, size = exact[()], 0
    else:
        counts = subject.sample([()], calls, seconds)[()]
        size = counts.total()
        chances = {outcome: count / size for outcome, count in counts.items()}
    for outcome in chances:
        if isinstance(outcome, Raised):
            raise subject.crashes[outcome][1].error
    return Law(list(chances), list(chances.values()), size)


def difference(found: Sequence[Any], expected: Mapping[Any, float], alpha: float) -> tuple[Any, float, float] | None:
    """For a judge: an outcome, its chance in the `Law` found and its expected chance, or None if the laws agree.

    A sample of the expected law is rejected with probability at most `alpha`.
    """
    outcomes, chances, calls = found
    seen = dict(zip(map(_hashable, outcomes), chances, strict=True))
    rows = [(outcome, seen.get(outcome, 0.0), chance) for outcome, chance in expected.items()]
    for outcome, chance in seen.items():
        if not expected.get(outcome):
            return outcome, chance, 0.0
    if calls:
        worst = outlier([round(row[1] * calls) for row in rows], calls, [row[2] for row in rows], alpha)
        return None if worst is None else rows[worst]
    return next((row for row in rows if abs(row[1] - row[2]) > TOLERANCE), None)


def _hashable(outcome: Any) -> Any:
    return tuple(map(_hashable, outcome)) if isinstance(outcome, list) else outcome
