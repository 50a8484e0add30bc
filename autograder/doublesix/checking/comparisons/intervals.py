"""The stock judge of a function that makes a confidence interval from a sample."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from doublesix.checking import chance
from doublesix.checking.comparisons import named, stock_judge
from doublesix.checking.matrices import Floats
from doublesix.checking.observations import Seen
from doublesix.checking.spoilers import spoiler
from doublesix.checking.verdicts import Doubt, Finding, Mistake

WIDEST = 2
"""Half of a sound method's intervals are at most this many times as wide as the statistic's own spread calls for."""
IN_STEP = 0.75
"""Of two samples, a sound method gives the one with the larger statistic the higher interval at least this often."""
ODD = 0.002
"""A person looks at a coverage as unlikely as this, where a slow function has left too few intervals to decide."""
COMPARED = 200
"""Intervals whose widths are compared with those of the author's methods."""
SWAPPED = Mistake("Return the low end first.", "swap the ends of an interval", 0.25)


@stock_judge
def covers(
    seen: Seen,
    truth: float,
    between: tuple[float, float],
    statistic: Callable[..., Any] = np.mean,
    *,
    like: Callable[..., Any] | None = None,
    widths: tuple[float, float] = (0.9, 1.2),
    wrong: Mapping[Mistake, Callable[..., Any]] = {},
) -> Finding:
    """The intervals must hold the `truth` with a chance `between` two shares. `statistic` estimates it from data.

    `like` and each of `wrong` makes an interval from a sample. Theirs may be `widths` times as wide as `like`'s.
    """
    ends, samples = seen.value["ends"], seen.value["samples"]
    swapped = SWAPPED if (ends[:, 0] > ends[:, 1]).any() and not (ends[:, 0] < ends[:, 1]).any() else None
    ends = np.sort(ends) if swapped else ends

    def ratios(method: Callable[..., Any]) -> Floats:
        others = np.array([np.ravel(method(sample)) for sample in samples[: min(COMPARED, len(ends))]], float)
        return np.ptp(ends[: len(others)], axis=1) / np.ptp(others, axis=1)

    flaw = _flaw(seen.name, ends, samples, truth, between, statistic)
    if like and not isinstance(flaw, Mistake):
        flaw = _unlike(seen.name, ratios(like), widths) or flaw
    if isinstance(flaw, Mistake):
        known = (
            mistake
            for mistake, method in wrong.items()
            if method is not None and abs(np.median(ratios(method)) - 1) < 0.06
        )
        flaw = next((named(flaw.message, mistake) for mistake in known), flaw)
    return [swapped, flaw]


def _unlike(name: str, ratios: Floats, widths: tuple[float, float]) -> Mistake | None:
    """At least half of a sound method's intervals are wide enough, and at least half narrow enough."""
    alpha = chance.spend()
    for how, count in ("narrow", (ratios < widths[0]).sum()), ("wide", (ratios > widths[1]).sum()):
        if count > ratios.size / 2 and chance.tail(count, ratios.size, 0.5) <= alpha:
            text = f"The intervals of `{name}` are too {how}{spoiler(f', by about {abs(np.median(ratios) - 1):.0%}')}."
            return Mistake(text, f"make the intervals of {name} too {how}")
    return None


def _flaw(
    name: str, ends: Floats, samples: Floats, truth: float, between: tuple[float, float], statistic: Callable[..., Any]
) -> Mistake | Doubt | None:
    least, most = between
    if not 0 < least <= most < 1:
        raise ValueError(f"`between` must be two shares above 0 and below 1, such as (0.9, 0.97), not {between}")
    alpha, (low, high) = chance.spend(), ends.T
    estimates, count = np.array([float(statistic(sample)) for sample in samples]), low.size
    if not estimates.min() < truth < estimates.max():
        raise ValueError(f"`statistic` does not estimate {truth:g}: give the one that the interval is for")
    if not np.isfinite([low, high]).all():
        return Mistake(f"`{name}` returned an end that is nan or infinite.", f"return no finite interval from {name}")
    if (low > high).any():
        return Mistake(f"`{name}` should return the low end first.", SWAPPED.name)
    if np.allclose(low, high, rtol=1e-9, atol=0):
        return Mistake(f"The intervals of `{name}` have no width.", f"give the intervals of {name} no width")

    middles = low / 2 + high / 2
    if _out_of_step(middles, estimates[:count], alpha / 4):
        text = f"The intervals of `{name}` do not follow the sample. Work from the function's argument alone."
        return Mistake(text, f"ignore the sample in {name}")
    held = int(((low <= truth) & (truth <= high)).sum())
    wide = int((high - low > WIDEST * np.ptp(np.quantile(estimates, [(1 - most) / 2, (1 + most) / 2]))).sum())
    opening = f"The intervals of `{name}` held the true value for {held:,} of {count:,} samples ({held / count:.1%})."
    if wide > count / 2 and chance.tail(wide, count, 0.5) <= alpha / 2:  # one side of it, so a quarter of alpha
        return Mistake(f"{opening} They are far too wide.", f"make the intervals of {name} too wide")
    luck = chance.tail(held, count, np.clip(held / count, least, most))
    if luck <= alpha / 2 and held > most * count:
        return Mistake(f"{opening} That is too often: they are too wide.", f"make the intervals of {name} too wide")
    if luck <= alpha / 2:
        text = f"{opening} That is too seldom: they are too narrow, or in the wrong place."
        return Mistake(text, f"cover too seldom with {name}")
    suspect = luck <= ODD or wide > 0.75 * count or not np.corrcoef(middles, estimates[:count])[0, 1] > 0.5
    if suspect and count < estimates.size:
        return Doubt(f"{opening} They look wrong, but the function is too slow to be called often enough to be sure.")
    return None


def _out_of_step(middles: Floats, estimates: Floats, alpha: float) -> bool:
    half = middles.size // 2
    moved, should = (np.sign(values[:half] - values[half : 2 * half]) for values in (middles, estimates))
    pairs, same = np.count_nonzero(should), int((moved * should > 0).sum())
    return bool(same < IN_STEP * pairs and chance.tail(same, pairs, IN_STEP) <= alpha)
