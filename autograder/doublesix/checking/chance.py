"""Statistical tests for judges. Each wrongly rejects correct work with probability at most its `alpha`.

The bounds are exact or conservative, never asymptotic: a normal or chi-squared approximation is not to be trusted
seven decimal places into its tail.
"""

import bisect
import itertools
import math
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from types import SimpleNamespace

import numpy as np
from numpy.typing import ArrayLike, NDArray

BUDGET = 1e-6
"""The chance that a correct notebook loses a point to luck. It is for all of one suite's tests together."""

_levels: ContextVar[Iterator[float]] = ContextVar("levels")


def spend() -> float:
    """The `alpha` for a judge's next statistical test. However many it makes, they stay within its check's share."""
    return next(_levels.get())


@contextmanager
def allowing(alpha: float) -> Iterator[None]:
    """For one check, in this thread. Its tests get a half of `alpha`, a sixth, a twelfth and so on."""
    token = _levels.set(alpha / (n * (n + 1)) for n in itertools.count(1))
    try:
        yield
    finally:
        _levels.reset(token)


def share_out(**weights: float) -> SimpleNamespace:
    """In place of `spend`, for a suite whose judges repeat each other's tests: an `alpha` for each by name."""
    return SimpleNamespace(**{name: BUDGET * weight / sum(weights.values()) for name, weight in weights.items()})


def tail(count: ArrayLike, trials: ArrayLike, p: ArrayLike) -> NDArray[np.float64]:
    """The two-sided exact binomial p-value (twice the smaller tail), elementwise."""
    from scipy import special  # here, so that probes do not load scipy

    k, n, p = np.asarray(count, dtype=np.int64), np.asarray(trials, dtype=np.int64), np.clip(np.asarray(p), 0, 1)
    return np.minimum(1, 2 * np.minimum(special.bdtr(k, n, p), special.bdtrc(k - 1, n, p)))


def outlier(counts: ArrayLike, trials: ArrayLike, p: ArrayLike, alpha: float) -> int | None:
    """The flat index of the least likely count if it is too unlikely, else None.

    Each count is Binomial(trials, p). They share `alpha` equally (Bonferroni), so they need not be independent.
    """
    tails = tail(counts, trials, p).ravel()
    return int(tails.argmin()) if tails.size and tails.min() <= alpha / tails.size else None


def estimate_range(p: float, trials: int, alpha: float) -> tuple[float, float]:
    """Where a share of successes falls, but for `alpha`, when it estimates `p` from this many trials."""
    counts, middle = range(int(trials) + 1), round(min(max(p, 0), 1) * trials)
    first = bisect.bisect(counts, False, hi=middle, key=lambda count: float(tail(count, trials, p)) > alpha)
    beyond = bisect.bisect(counts, False, lo=middle, key=lambda count: float(tail(count, trials, p)) <= alpha)
    return first / trials, (beyond - 1) / trials


def alike(one: NDArray[np.float64], other: NDArray[np.float64], alpha: float) -> bool:
    """Whether two samples could come from one law.

    Given the pooled results, the smaller sample's count below a cut is hypergeometric, and Chernoff's bound holds.
    """
    from scipy import special

    small, pooled = min(one, other, key=len), np.append(one, other)
    cuts = np.unique([0, *np.quantile(pooled, np.linspace(0.1, 0.9, 9))])
    part, whole = ((sample[:, None] <= cuts).mean(axis=0) for sample in (small, pooled))
    distance = special.rel_entr(part, whole) + special.rel_entr(1 - part, 1 - whole)
    return bool(small.size * distance.max() <= math.log(2 * cuts.size / alpha))
