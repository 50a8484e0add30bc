"""The stock judge of draws from a scipy distribution. Each of its tests is of counts that are exactly binomial."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from doublesix.checking import chance
from doublesix.checking._drawings.bins import rounding
from doublesix.checking.comparisons import at, carried, is_distribution, named, stock_judge
from doublesix.checking.comparisons.arrays import numeric
from doublesix.checking.matrices import Floats, require_numbers
from doublesix.checking.observations import Seen
from doublesix.checking.observations.samples import FEWEST_DRAWS
from doublesix.checking.spoilers import spoiler
from doublesix.checking.verdicts import Finding, Mistake, Verdict

CUTS = np.array([0.001, 0.005, 0.02, *np.linspace(0.05, 0.95, 19), 0.98, 0.995, 0.999])
"""The draws are counted between every two of these quantiles."""
RUN = 32
"""A run of so many draws should not come twice, even where single draws do."""


@stock_judge
def same_distribution(
    seen: Seen,
    expected: Any,
    size: Any = 1,
    *,
    own: Any = None,
    wrong: Mapping[Mistake, Any] = {},
    any_order: bool = False,
) -> Finding:
    """`size` is the number of draws that each call returns, or that a variable or a column holds at least."""
    if not is_distribution(law := at(seen, expected)):
        raise ValueError(f"what is expected of {seen.name} is no frozen scipy distribution with valid parameters")
    rows, name, alpha = numeric(seen), seen.bare, chance.spend()
    called, size = seen.name != name, at(seen, size)
    if rows.shape[-1] != size if called else rows.size < size:
        has = f"returns {rows.shape[-1]:,}" if called else f"holds {rows.size:,}"
        text = f"There should be {'' if called else 'at least '}{size:,} values, but `{seen.name}` {has}."
        return Mistake(text, f"give {name} the wrong size")
    if size == 1 and not called:
        raise ValueError(f"say how many draws {name} should hold, as in `size=1000`")
    require_numbers(rows, seen.name)
    draws, verdict, opening = rows.ravel(), Verdict(), f"The values of `{seen.name}`"
    misfit = _misfit(draws, law, alpha / 2)
    follows = Verdict(1, f"`{seen.name}` follows from your earlier results.")
    others = {mistake: at(seen, other) for mistake, other in wrong.items() if misfit}
    known = [one for one, other in others.items() if is_distribution(other) and not _misfit(draws, other, alpha / 2)]
    theirs = carried(seen, own) if misfit and np.ptp(draws) and not known else None
    if is_distribution(theirs) and not _misfit(draws, theirs, alpha / 2):
        law, misfit, verdict = theirs, "", follows
    elif _alike(draws, theirs, alpha / 2):
        return follows
    pattern = "" if misfit or any_order else _pattern(draws, rows.shape[-1], law, alpha / 2)
    if not misfit and not pattern:
        return verdict
    if called and (rows == rows[0]).all():
        text = "are the same in every call. Draw afresh each time, and set no seed inside the function."
        return Mistake(f"{opening} {text}", f"always return the same from {name}")
    if rows.shape[-1] > 1 and not np.ptp(rows, axis=-1).any():
        return Mistake(f"{opening} are one value, copied. Make each draw afresh.", f"copy one draw in {name}")
    if pattern:
        return Mistake(f"{opening} are not independent: {pattern}.", f"have dependent draws in {name}")
    if known:
        return named(f"{opening} {misfit}", known[0])
    return Mistake(f"{opening} {misfit}", f"draw {name} from the wrong distribution")


def _alike(draws: Floats, theirs: Any, alpha: float) -> bool:
    """A handful of draws is like any sample at all."""
    enough = isinstance(theirs, np.ndarray) and theirs.size >= min(draws.size, FEWEST_DRAWS)
    return enough and chance.alike(draws, theirs.ravel(), alpha)


def _outcomes(draws: Floats, law: Any) -> Floats:
    """Draws of a discrete law, without the noise of arithmetic or of single precision."""
    if (listed := getattr(law, "xk", None)) is None:
        return draws.round(9)
    nearest = listed[np.searchsorted(listed[:-1] / 2 + listed[1:] / 2, draws)]
    return np.where(abs(draws - nearest) <= 1e-7 * abs(nearest) + 1e-12 * abs(listed).max(), nearest, draws)


def _step(draws: Floats, law: Any) -> float:
    """What draws of a continuous law were rounded to, if that is fine enough to be harmless."""
    step = 2 * rounding(draws[:200])
    return step if not hasattr(law, "pmf") and 1e-9 < step <= (law.ppf(0.75) - law.ppf(0.25)) / 10 else 0.0


def _cells(draws: Floats, law: Any, shares: Any) -> tuple[Any, Floats]:
    """Which cell each draw is in, between these quantiles, and the chance below each edge. Rounding crosses no edge."""
    cuts, step = law.ppf(shares), _step(draws, law)
    if step:
        cuts = (np.floor(cuts / step) + 0.5) * step
    elif not hasattr(law, "pmf") and (draws == draws.astype(np.float32)).all():
        cuts = (single := cuts.astype(np.float32)).astype(float) + np.spacing(abs(single)).astype(float) / 2
    cuts = np.unique(cuts)
    return np.searchsorted(cuts, _outcomes(draws, law) if hasattr(law, "pmf") else draws), np.r_[0, law.cdf(cuts), 1]


def _misfit(draws: Floats, law: Any, alpha: float) -> str:
    """How the draws differ from the law, whatever their order. It completes "The values …"."""
    (low, high), room = law.support(), _step(draws, law) / 2 + 1e-6 * abs(draws)
    outside = (draws < low - room) | (draws > high + room)
    if hasattr(law, "pmf") and not outside.any():
        outside = np.isneginf(law.logpmf(_outcomes(draws, law)))
    if outside.any():
        return f"include {draws[outside][0]:.6g}, which cannot occur."
    cells, below = _cells(draws, law, CUTS)
    counts = np.r_[0, np.bincount(cells, minlength=below.size - 1).cumsum()]
    first, last = np.triu_indices(below.size, 1)
    chances = np.clip(below[last] - below[first], 0, 1)
    if chance.outlier(counts[last] - counts[first], draws.size, chances, alpha) is None:
        return ""
    means = f"Their mean is {draws.mean():.4g} and their standard deviation {draws.std():.4g}."
    instead = spoiler(f" These should be about {law.mean():.4g} and {law.std():.4g}.")
    return f"{_how(cells, below, draws.mean() - law.mean())}. {means}{instead * bool(np.isfinite(law.std()))}"


def _how(cells: Any, below: Floats, surplus: float) -> str:
    """From where the draws rank in the law. It only words a hint, so its thresholds spend no error budget."""
    ranks, luck = (below[:-1] + below[1:]) / 2, 4 / np.sqrt(cells.size)
    spread = np.diff(below) @ (ranks - 0.5) ** 2
    if abs(shift := ranks[cells].mean() - 0.5) > luck * np.sqrt(spread) and not shift * surplus < 0:
        return f"tend to be too {'large' if shift > 0 else 'small'}"
    if abs(excess := ranks[cells].var() - spread) > luck * spread:
        return "are too spread out" if excess > 0 else "are not spread out enough"
    return "have a distribution of the wrong shape"


def _pattern(draws: Floats, width: int, law: Any, alpha: float) -> str:
    """How draws of the right law depend on each other. They came `width` at a time."""
    moves = np.diff(draws[: draws.size // 2 * 2].reshape(-1, 2))
    if chance.tail((moves > 0).sum(), np.count_nonzero(moves), 0.5) <= alpha / 4:
        return "they rise or fall in order, as if they were sorted"
    if _repeats(draws, law, 1, alpha / 8) or _repeats(draws, law, RUN, alpha / 8):
        return "the same ones come again and again"
    cells, below = _cells(draws, law, [0.25, 0.5, 0.75])
    both = np.outer(np.diff(below), np.diff(below)).ravel()
    # Pairs that share no draw: neighbours, the same place in two calls, and the same place in the two halves.
    lags = [(0, 1), (1, 1), (0, width), (0, width // 2), (0, draws.size // 2)]
    for start, lag in (one for one in lags if one[1]):
        blocks = cells[start:][: (draws.size - start) // (2 * lag) * 2 * lag].reshape(-1, 2, lag)
        pairs = (blocks[:, 0] * (below.size - 1) + blocks[:, 1]).ravel()
        if chance.outlier(np.bincount(pairs, minlength=both.size), pairs.size, both, alpha / 2 / len(lags)) is not None:
            return "one draw says something about a later one"
    return ""


def _repeats(draws: Floats, law: Any, length: int, alpha: float) -> bool:
    """Whether too many runs of the second half are in the first. Given the first, their number is binomial."""
    early, late = (half[:20_000] for half in np.array_split(draws, 2))
    if late.size < length:
        return False
    if hasattr(law, "pmf"):
        masses = law.pmf(_outcomes(early, law))
    else:  # of all that may be stored as the same number: rounded, cut to four figures, or from a 24-bit uniform
        reach = _step(draws, law) / 2 + 5e-4 * abs(early)
        masses = law.cdf(early + reach) - law.cdf(early - reach) + 2**-22
    # Each run is told by a hash of its draws' ranks.
    ranks = np.unique(np.r_[early, late], return_inverse=True)[1].astype(np.uint64)
    runs = sliding_window_view(ranks, length) @ np.random.PCG64(0).random_raw(length)
    known, first = np.unique(runs[: early.size - length + 1], return_index=True)
    most = sliding_window_view(masses, length).prod(axis=1)[first].sum()
    again = np.isin(runs[early.size :: length], known)
    return bool(again.mean() > most and chance.tail(again.sum(), again.size, most) <= alpha)
