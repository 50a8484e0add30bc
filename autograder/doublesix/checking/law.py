"""The law of a random function: exact where its draws can be followed, and sampled where they cannot.

The function is called once for each way in which its draws can fall, so their order does not matter. Real calls must
then bear the result out. If they do not, or if anything goes wrong on the way, the function is sampled.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from doublesix.checking._steering.effort import Budget
from doublesix.checking._steering.following import Branch, Following, Further
from doublesix.checking._steering.random_function import Arguments, Raised, Subject
from doublesix.checking._steering.tape import MOST_BRANCHES
from doublesix.checking.chance import outlier

__all__ = ["TOLERANCE", "Branch", "Budget", "Law", "Raised", "RandomFunction", "difference", "law", "misfits"]

TOLERANCE = 1e-4
"""Exact chances this close are equal, so that 0.16667 may stand for a sixth."""


class Law(NamedTuple):
    """Outcomes and their chances. `calls` is 0 if they are exact, and else the sample's size. It is valid evidence."""

    outcomes: list[Any]
    chances: list[float]
    calls: int = 0


class RandomFunction:
    """A function, with `read` to make its results hashable. A start is a tuple of its arguments.

    An exception is an outcome too, a `Raised`. `seconds` allow as many calls as are deemed to fit in them.
    """

    def __init__(self, function: Callable[..., Any], read: Callable[[Any], Hashable] = lambda result: result) -> None:
        self._subject = Subject(function, read)

    def __call__(self, *start: Any) -> Any:
        return self._subject.call(start)

    def seeds(self, *start: Any) -> bool:
        """Whether it seeds a generator from this start, or did while `laws` followed it."""
        self._subject.steer(lambda: self._subject.replay(start, ()))
        return self._subject.seeded

    def run(self, start: Arguments, calls: int, seconds: float) -> list[Any]:
        """The outcomes of real calls, in the order in which they came."""
        allowance, outcomes = self._subject.allow(seconds, calls), []
        while allowance.used() < 1:
            outcomes.append(self._subject.call(start))
        return outcomes

    def sample(self, starts: Sequence[Arguments], calls: int, seconds: float) -> dict[Arguments, Law]:
        """Up to `calls` real calls from each start."""
        counts = self._subject.sample(starts, calls, seconds)
        return {start: self._law(seen, seen.total()) for start, seen in counts.items()}

    def laws(
        self,
        starts: Sequence[Arguments],
        calls: int = 20_000,
        seconds: float = 2,
        *,
        branches: int = MOST_BRANCHES,
        confirming: int = 4000,
        further: Further | None = None,
        despite_seeds: bool = False,
    ) -> dict[Arguments, Law]:
        """The law from each start, and from those that `further(start, its branches)` names.

        All are exact, within `branches` in all and with `confirming` real calls from each, or else all are samples of
        `calls`. A function that seeds is sampled, unless `despite_seeds` asks for the law that it would have if not.
        """
        subject = self._subject
        subject.weigh(starts)
        following = Following(subject, starts, seconds, branches, confirming // 2, further, despite_seeds)
        exact = subject.exact(following.trees, confirming, seconds / 2)
        if exact and (despite_seeds or not subject.seeded):
            return {start: self._law(chances, 0) for start, chances in exact.items()}
        more = subject.steer(following.glimpsed) or [] if further else []
        found = self.sample(starts, calls, seconds)
        return found | self.sample(more, 16 * calls // max(4, len(more)), seconds / 3)

    def _law(self, weights: Mapping[Any, float], calls: int) -> Law:
        """Each kind of crash is told as the first real call had it."""
        outcomes = [self._subject.crashes[one] if isinstance(one, Raised) else one for one in weights]
        return Law(outcomes, [weight / (calls or 1) for weight in weights.values()], calls)


def law(function: Callable[..., Hashable], *args: Any, seconds: float = 2, calls: int = 20_000) -> Law:
    """The law of `function(*args)`, whose results must be hashable. An exception in a real call is raised again here.

    Following the draws may take as many calls as are deemed to fit in `seconds`. So may a sample, up to `calls`.
    """

    def call() -> Hashable:  # so that a stand-in can take the place of the function itself, or of an argument
        return function(*args)

    call.__module__ = getattr(function, "__module__", "")  # which the search takes for no library
    found = RandomFunction(call).laws([()], calls, seconds)[()]
    for outcome in found.outcomes:
        if isinstance(outcome, Raised):
            raise outcome.error
    return found


def difference(found: Sequence[Any], expected: Mapping[Any, float], alpha: float) -> tuple[Any, float, float] | None:
    """For a judge: an outcome, its chance in the `Law` found and its expected chance, or None if the laws agree.

    A sample of the expected law is rejected with probability at most `alpha`.
    """
    seen, calls = as_table(found), found[2]
    for outcome, chance in seen.items():
        if not expected.get(outcome):
            return outcome, chance, 0.0
    rows = [(outcome, seen.get(outcome, 0.0), chance) for outcome, chance in expected.items()]
    wrong = misfits(np.array([row[1] for row in rows]), np.array([row[2] for row in rows]), calls, alpha)
    return rows[wrong.argmax()] if wrong.any() else None


def misfits(found: NDArray[Any], expected: NDArray[Any], calls: ArrayLike, alpha: float) -> NDArray[np.bool_]:
    """Which chances are wrong: each exact one that differs, or a sample's least likely one if it is too unlikely."""
    if not np.any(calls):
        return abs(found - expected) > TOLERANCE
    return np.asarray(np.arange(found.size) == outlier((found * calls).round(), calls, expected, alpha))


def as_table(found: Sequence[Any]) -> dict[Any, float]:
    """Each outcome's chance in a `Law`, which may have come as evidence."""
    return dict(zip(map(_hashable, found[0]), found[1], strict=True))


def _hashable(outcome: Any) -> Any:
    return tuple(map(_hashable, outcome)) if isinstance(outcome, list) else outcome
