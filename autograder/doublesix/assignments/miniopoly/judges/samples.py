"""Statistical tests on the results of turns and games. Each wrongly rejects with probability at most `alpha`."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import special

from doublesix.checking import chance


def fits_law(cash: Any, law: Any, alpha: float) -> bool:
    """Whether the results could be independent draws from `law`, where `law[c]` is the chance of c dollars."""
    if (cash != cash.round()).any() or cash.min() < 0:
        return False
    below = law.cumsum()
    cuts = np.unique([0, *below.searchsorted(np.linspace(0.02, 0.98, 25))])
    return chance.outlier(np.sort(cash).searchsorted(cuts, "right"), cash.size, below[cuts], alpha) is None


def repeats(cash: Any, law: Any, alpha: float) -> bool:
    """Whether there are too few different results, as when a few games are copied or resampled.

    Which values occur is negatively associated, so Chernoff's bound holds for their number.
    """
    expected = (1 - (1 - law) ** cash.size).sum()
    return bool(np.unique(cash).size < expected - math.sqrt(-2 * expected * math.log(alpha)))


def next_share(bankrupt: int, played: int, games: int, alpha: float) -> tuple[float, float]:
    """Where the share in `games` or more new games falls, after `bankrupt` of `played` earlier ones."""
    least = special.betaincinv(bankrupt, played - bankrupt + 1, alpha / 4) if bankrupt else 0.0
    most = special.betaincinv(bankrupt + 1, played - bankrupt, 1 - alpha / 4) if bankrupt < played else 1.0
    return chance.estimate_range(least, games, alpha / 2)[0], chance.estimate_range(most, games, alpha / 2)[1]


def independent(draws: Any, chances: Sequence[float], alpha: float) -> bool:
    """Whether neighbouring draws are equal as often as independent ones with these chances would be."""
    pairs = draws[: draws.size // 2 * 2].reshape(-1, 2)
    equal = (pairs[:, 0] == pairs[:, 1]).sum()
    return not pairs.size or bool(chance.tail(equal, len(pairs), sum(p**2 for p in chances)) > alpha)
