"""Stock judges of a number that sums up a sample: within what luck allows, or just what the student's own gives."""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from doublesix.checking import chance
from doublesix.checking.comparisons import at, carried, is_distribution, stock_judge
from doublesix.checking.comparisons.numbers import LUCK, Answer, judge_number, numbers_of, within
from doublesix.checking.observations import Seen
from doublesix.checking.verdicts import Finding, Mistake, Verdict

_METHODS = """linear lower higher midpoint nearest inverted_cdf averaged_inverted_cdf closest_observation
interpolated_inverted_cdf hazen weibull median_unbiased normal_unbiased""".split()  # noqa: SIM905


def mean_range(law: Any, draws: int, alpha: float) -> tuple[float, float]:
    """Where the mean of so many independent draws falls, but for `alpha`.

    Half of `alpha` is for any draw at all that lies beyond two far quantiles. Between them the law is bounded, so
    Chernoff's bound holds however skewed it is. Each draw is rounded outwards to a grid, which only widens the range.
    """
    from scipy import special

    shares = np.geomspace(alpha / 4 / draws, 0.5, 100)
    cuts = np.unique(np.r_[law.ppf(shares), law.isf(shares)])
    if not np.isfinite([*cuts, law.var()]).all():
        raise ValueError(f"luck cannot be bounded for a mean of {draws:,} such draws: ask for a quantile, or for fewer")
    if cuts.size == 1:
        return cuts[0], cuts[0]
    grid = np.unique(np.r_[cuts, np.interp(np.linspace(0, cuts.size - 1, 10_000), np.arange(cuts.size), cuts)])
    # Some discrete laws have no cdf between whole numbers.
    whole = hasattr(law, "pmf") and not (cuts % 1).any()
    edges, each = np.unique(np.floor(grid) if whole else grid, return_inverse=True)
    below, above = np.r_[0, law.cdf(edges)[each], 1], np.r_[1, law.sf(edges)[each], 0]
    masses = np.where(below[1:] < 0.5, np.diff(below), -np.diff(above)).clip(0)
    if not abs(masses.sum() - 1) < 1e-6:
        raise ValueError("scipy cannot work out this distribution's cdf well enough to bound a mean")
    surprise = math.log(4 / alpha) / draws
    slopes = np.geomspace(1e-3, 30, 80) * math.sqrt(2 * surprise / law.var())  # each one gives a true bound

    def most(values: Any) -> float:
        moments = special.logsumexp(np.outer(slopes, values[masses > 0]) + np.log(masses[masses > 0]), axis=1)
        return float(min(values.max(), ((moments + surprise) / slopes).min()))

    return -most(-np.r_[grid[0], grid]), most(np.r_[grid, grid[-1]])


def quantile_range(law: Any, q: float, draws: int, alpha: float) -> tuple[float, float]:
    """Likewise for a sample's quantile. Every usual definition lies between two order statistics, which are beta."""
    from scipy import special

    first, last = math.floor(q * draws - 1e-9), math.ceil(q * draws + 1e-9) + 1
    if first < 1 or last > draws:
        raise ValueError(f"the {q:g} quantile needs more than {draws:,} draws, and `q` must be between 0 and 1")
    low = special.betaincinv(first, draws - first + 1, alpha / 2)
    high = special.betaincinv(draws - last + 1, last, alpha / 2)
    return float(law.ppf(low)), float(law.isf(high))


def _estimate(
    seen: Seen, bounds: Callable[[Any], tuple[float, float]], expected: Any, own: Any, wrong: Mapping[Mistake, Any]
) -> Verdict:
    """`own` and each of `wrong` is a distribution, which allows for luck, or a number, which does not."""
    if not is_distribution(law := at(seen, expected)):
        raise ValueError(f"what is expected of {seen.name} is no frozen scipy distribution with valid parameters")
    right = within(*bounds(law))

    def answers(value: Any, *mistakes: Mistake) -> list[Answer]:
        if is_distribution(value):
            with suppress(ValueError):  # the student's own parameters may give a law that has no such range
                return [within(*bounds(value), mistakes)]
        room = 0.5 * 0.1 ** (right.places or 0)
        return [right._replace(number=n - room, high=n + room, mistakes=mistakes) for n in numbers_of(value)]

    known = [found for mistake, value in wrong.items() for found in answers(at(seen, value), mistake)]
    return judge_number(seen, right, answers(carried(seen, own)), known, LUCK)


@stock_judge
def sample_mean(
    seen: Seen, expected: Any, draws: Any, *, own: Any = None, wrong: Mapping[Mistake, Any] = {}
) -> Verdict:
    """The mean of so many independent draws from the `expected` distribution."""
    alpha = chance.spend()
    return _estimate(seen, lambda law: mean_range(law, at(seen, draws), alpha), expected, own, wrong)


@stock_judge
def sample_quantile(
    seen: Seen, expected: Any, q: Any, draws: Any, *, own: Any = None, wrong: Mapping[Mistake, Any] = {}
) -> Verdict:
    """The `q` quantile, by any definition, of so many independent draws from the `expected` distribution."""
    alpha = chance.spend()
    return _estimate(seen, lambda law: quantile_range(law, at(seen, q), at(seen, draws), alpha), expected, own, wrong)


@stock_judge
def own_number(seen: Seen, *right: Any, figures: int = 4, wrong: Mapping[Mistake, Any] = {}) -> Finding:
    """A number that has no right value but the student's own, such as `case.own(np.std, "waits")`. Any one will do."""
    value, numbers = seen.value, [number for one in right for number in numbers_of(carried(seen, one))]
    if not numbers:
        text = f"`{seen.name}` cannot be checked, because what it is worked out from is missing or unusable."
        return Mistake(text, f"have nothing to work out {seen.bare} from")
    known = [Answer(n, (mistake,), figures) for mistake, one in wrong.items() for n in numbers_of(carried(seen, one))]
    # A round number is more often the theory's than a rounding of theirs.
    fewest = None if value == float(f"{value:.1g}") else 2
    nearest = Answer(min(numbers, key=lambda number: abs(number - value)), figures=figures, fewest=fewest)
    return judge_number(seen, nearest, [], known, "It does not follow from your own data.")


def quantiles(sample: Any, q: float) -> list[float]:
    """The `q` quantile by each of NumPy's definitions, and as the item at `int(q * n)` in sorted order."""
    ordered = np.sort(np.ravel(sample))
    by_index = ordered[min(int(q * ordered.size), ordered.size - 1)]
    return [float(by_index), *(float(np.quantile(ordered, q, method=method)) for method in _METHODS)]  # type: ignore[call-overload]
