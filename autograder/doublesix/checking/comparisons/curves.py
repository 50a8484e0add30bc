"""Stock judges of plots: a curve, the chances of whole numbers, and a histogram of the student's own sample."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from doublesix.checking import plots
from doublesix.checking._drawings import bins
from doublesix.checking.comparisons import named, stock_judge
from doublesix.checking.comparisons.arrays import numeric
from doublesix.checking.figures import Plot, Series
from doublesix.checking.matrices import Floats, require_numbers
from doublesix.checking.observations import Seen
from doublesix.checking.verdicts import Doubt, Finding, Mistake, Verdict

CLOSE, BETWEEN = 0.005, 0.02
"""How far a point may be off, and a line between its points, as shares of the curve's height."""
GRID = 1000
UNLABELLED = Mistake("Label both axes.", "leave an axis unlabelled", 0.25)

Flags = NDArray[np.bool_]


@stock_judge
def right_curve(
    seen: Seen,
    expected: Any,
    over: tuple[float, float] | range,
    *,
    gap: float = 0.05,
    labels: bool = False,
    own: Any = None,
    wrong: Mapping[Mistake, Any] = {},
) -> Finding:
    """`expected` is a function of x, or a distribution for its density or pmf. A `range` is for whole numbers only.

    No place may be further than `gap`, a share of the range, from a point or from a line that follows the curve.
    """
    start, end = over[0], over[-1]
    if whole := isinstance(over, range) or hasattr(expected, "pmf"):
        places = np.array(over if isinstance(over, range) else np.arange(start, end + 1), float)
    else:
        places = start + (np.arange(GRID) + 0.5) * (end - start) / GRID
    right = _heights(expected, places)
    if not (start < end and np.isfinite(right).all() and right.any()):
        raise ValueError(f"the curve that is expected must be finite, and not all 0, from {start} up to {end}")
    cover = _bars_cover if whole else partial(_line_covers, reach=gap * (end - start))

    def shown(curve: Any) -> bool:
        with suppress(Exception):  # it may be None, or made of the student's own numbers
            heights = _heights(curve, places)
            return bool(heights.any() and _best(seen.value, cover, places, heights)[0].all())
        return False

    covered, frame = _best(seen.value, cover, places, right)
    opening = f"No {'bars or points' if whole else 'line'} in the plot {'have' if whole else 'has'} the right heights."
    if covered.all():
        return _labelled(frame) if labels else None
    for mistake in (mistake for mistake, curve in wrong.items() if shown(curve)):
        return named(opening, mistake)
    if shown(own) and (np.ptp(_heights(own, places)) or not np.ptp(right)):
        frame = _best(seen.value, cover, places, _heights(own, places))[1]
        return [Verdict(1, "The plot follows from your earlier results."), _labelled(frame) if labels else None]
    if plots.unread(seen.value) or covered[abs(right) > 0.1 * _height(right)].mean() < 0.25:
        return _not_found(seen.value, opening)
    text = f"The {'plot' if whole else 'line'} is right as far as it goes, but it must show all of {start:g} to {end:g}"
    short = Mistake(
        f"{text}{'' if whole else ', with enough points to be smooth'}.", "plot only part of the range", 0.5
    )
    return [short, _labelled(frame) if labels else None]


def _heights(curve: Any, places: Floats) -> Floats:
    if hasattr(curve, "cdf"):
        return curve.pmf(places) if hasattr(curve, "pmf") else curve.pdf(places)
    return np.array([curve(int(x) if x.is_integer() else x) for x in places.tolist()], float)


def _height(heights: Floats) -> float:
    """Near the top, but not the top itself, which a density need not have."""
    return float(np.quantile(abs(heights[heights != 0]), 0.95))


def _best(drawn: list[Plot], cover: Callable[..., Any], places: Floats, heights: Floats) -> tuple[Flags, Plot | None]:
    """The places at which one plot has these heights in view, by the series that are right throughout; and the plot."""
    best: tuple[Flags, Plot | None] = np.zeros(places.size, bool), None
    for frame in drawn:
        covered = np.zeros(places.size, bool)
        for one in plots.pieces(frame):
            covered |= cover(frame, one, places, heights)
        if covered.any() and (covered.sum(), not _labelled(frame)) > (best[0].sum(), not _labelled(best[1])):
            best = covered, frame
    return best


def _line_covers(frame: Plot, one: Series, places: Floats, heights: Floats, reach: float) -> Flags | bool:
    order = np.argsort(one["x"], kind="stable")
    x, y = (one[axis][order][np.isfinite(one["x"] + one["y"])[order]] for axis in ("x", "y"))  # type: ignore[literal-required]
    inside, height = (places[0] < x) & (x < places[-1]), _height(heights)
    after = np.searchsorted(places, x[inside])
    ends = heights[after - 1], heights[after]  # so that either value will do at a jump
    off = abs(y[inside] - y[inside].clip(np.minimum(*ends), np.maximum(*ends)))
    if not x.size or "width" in one or (off > CLOSE * np.maximum(height, abs(y[inside]))).any():
        return False
    near = np.searchsorted(x[inside], places + reach) > np.searchsorted(x[inside], places - reach)
    if one["kind"] in ("line", "steps"):
        near |= abs(np.interp(places, x, y, np.inf, np.inf) - heights) <= BETWEEN * height
    (left, right), (low, high) = (frame["ylim"], frame["xlim"]) if one["horizontal"] else (frame["xlim"], frame["ylim"])
    in_view = (low - CLOSE * height <= heights) & (heights <= high + CLOSE * height)
    return bool(in_view.mean() > 0.5) and near & (left - reach <= places) & (places <= right + reach)


def _bars_cover(frame: Plot, one: Series, places: Floats, heights: Floats) -> Flags | bool:
    """A bar may stand beside its place, or be named for it. One that would be too low to see may be left out."""
    names = [bins.numbers(label) for label in one.get("labels", [])]
    x = np.ravel(names) if names and all(len(name) == 1 for name in names) else np.ceil(one["x"] - 0.5 - 1e-9)
    inside, room = np.isin(x, places), CLOSE * abs(heights).max()
    if not inside.any() or not (abs(one["y"][inside] - heights[np.searchsorted(places, x[inside])]) <= room).all():
        return False
    return np.isin(places, x[plots.seen(frame, one) > 0]) | (abs(heights) <= room)


def _labelled(frame: Plot | None) -> Mistake | None:
    return None if frame and frame["xlabel"] and frame["ylabel"] else UNLABELLED


def _not_found(drawn: list[Plot], text: str) -> Finding:
    if plots.unread(drawn):
        return Doubt(plots.UNREAD)
    return (
        Mistake(text, "plot the wrong thing") if drawn else Mistake("No plot was drawn in this part.", "draw no plot")
    )


@stock_judge
def right_histogram(
    seen: Seen, sample: Seen, *, density: bool = False, labels: bool = False, fewest_bins: int = 0
) -> Finding:
    """Of the student's own `sample`, as observed."""
    require_numbers(values := numeric(sample).ravel(), sample.name)
    if not np.ptp(values):
        return Mistake(f"Every value of `{sample.name}` is the same, so it has no histogram.", "plot a constant sample")
    fewest = min(bins.MANY, np.unique(values).size)

    def flaws(found: plots.Histogram, frame: Plot) -> Iterator[Mistake]:
        if found.covered - found.hidden < 0.9:
            text = f"The histogram shows only {found.covered - found.hidden:.0%} of `{sample.name}`."
            yield Mistake(text, "leave much of the sample out of the histogram", 0.5)
        if found.bins < fewest_bins or (found.filled < fewest and found.bins < 10):
            yield Mistake("The histogram has too few bins to show a shape.", "use too few bins", 0.5)
        if density and not found.covered - 0.02 <= found.area <= 1.02:
            text = f"The bars should be a density, with an area of 1 in all, but their area is {found.area:.4g}."
            yield Mistake(text, "draw a histogram that is no density", 0.5)
        if labels and _labelled(frame):
            yield UNLABELLED

    options = [
        list(flaws(found, frame))
        for frame in seen.value
        for found in plots.frequencies([frame], values)
        if found.scale and found.places is None and found.filled >= min(2, fewest)
    ]
    if not options:
        return _not_found(seen.value, f"The plot is not a histogram of `{sample.name}`.")
    return min(options, key=lambda mistakes: sum(mistake.cost for mistake in mistakes))
