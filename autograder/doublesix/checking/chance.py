"""Statistical tests for judges. Each wrongly rejects correct work with probability at most its `alpha`.

The bounds are exact or conservative, never asymptotic: a normal or chi-squared approximation is not to be trusted
seven decimal places into its tail.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

BUDGET = 1e-6
"""The chance that a correct notebook loses a point to luck. Share it among all of one assignment's tests."""


def tail(count: ArrayLike, trials: ArrayLike, p: ArrayLike) -> NDArray[np.float64]:
    """The two-sided exact binomial p-value (twice the smaller tail), elementwise."""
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
    likely = np.flatnonzero(tail(np.arange(trials + 1), trials, p) > alpha)
    return int(likely[0]) / trials, int(likely[-1]) / trials
