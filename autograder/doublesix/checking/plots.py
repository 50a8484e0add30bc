"""What a judge can ask of the plots that `figures.take` gave a probe."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from doublesix.checking.artists import Floats, Plot, Series, joined

Counted = tuple[Floats, Floats, NDArray[np.intp]]
"""One reading of a series as a histogram: heights, widths, and each value's bin (-1 or past the end for none)."""


def curves(plot: Plot) -> Iterator[Series]:
    """Each series in order of position, and then each kind's series as one, for a plot drawn a colour at a time."""
    found = list(plot["series"])
    for kind in ("stems", "bars", "points"):
        if len(parts := [one for one in plot["series"] if one["kind"] == kind]) > 1:
            found.append(joined(parts))
    for one in found:
        x, y = np.unique(np.column_stack([one["x"], one["y"]]), axis=0).T
        yield Series(kind=one["kind"], x=x, y=y, horizontal=one["horizontal"])


def shows(series: Series, values: ArrayLike, tolerance: float) -> bool:
    """Whether the series has these values in order, as they are or as percentages. Positions are not looked at."""
    wanted = np.asarray(values, float)
    return series["y"].shape == wanted.shape and any(
        np.allclose(series["y"] / scale, wanted, rtol=0, atol=tolerance) for scale in (1, 100)
    )


@dataclass(frozen=True)
class Histogram:
    """How a plot shows a sample."""

    scale: str
    """counts, shares, percentages or density."""
    bins: int
    covered: float
    """The share of the sample that falls inside the bins."""
    label: str
    """Of the axis that the sample's values lie along."""
    kind: str
    """Of the series: a judge may not want to call a line a histogram."""


def histogram(plot: Plot, sample: ArrayLike) -> Histogram | None:
    """How the plot shows this sample's frequencies, in whatever bins it chose, or None if it does not."""
    values = np.asarray(sample, float).ravel()
    best, covered, bins = None, np.zeros(values.size, bool), 0
    for one in [*plot["series"], *_totals(plot["series"])] if values.size and np.isfinite(values).all() else []:
        for heights, widths, index in _readings(one, values):
            inside = (index >= 0) & (index < heights.size)
            scale = _scale(heights, widths, np.bincount(index[inside], minlength=heights.size), values.size)
            if scale and (inside & ~covered).any():
                bins = heights.size + (0 if inside[covered].all() else bins)
                covered |= inside
                label = plot["ylabel"] if one["horizontal"] else plot["xlabel"]
                best = Histogram(scale, bins, float(covered.mean()), label, one["kind"])
            if covered.all():
                return best
    return best


def _totals(found: list[Series]) -> Iterator[Series]:
    """Parts of one sample in different colours, over the same bins."""
    for kind in ("histogram", "bars"):
        parts = [one for one in found if one["kind"] == kind]
        if len(parts) > 1 and all(np.array_equal(one["x"], parts[0]["x"]) for one in parts):
            total = parts[0].copy()
            total["y"] = np.sum([one["y"] for one in parts], axis=0)
            yield total


def _scale(heights: Floats, widths: Floats, counts: NDArray[np.intp], size: int) -> str | None:
    if not counts.any():
        return None
    if np.allclose(heights, counts, rtol=1e-9, atol=0):
        return "counts"
    for total in (size, counts.sum()):
        shares = counts / total
        if (widths > 0).all() and np.allclose(heights * widths, shares, rtol=1e-6, atol=0):
            return "density"
        for name, scale in (("shares", 1), ("percentages", 100)):
            # They may have been rounded, to a tenth of a percent or finer.
            if any(np.allclose(heights / scale, shares.round(digits), rtol=0, atol=1e-6) for digits in (3, 4, 5, 12)):
                return name
    return None


def _readings(one: Series, values: Floats) -> Iterator[Counted]:
    """Only `hist` and `stairs` say where their bins are. For the rest, try each way in which people place bars."""
    if "edges" in one:
        yield from _binned(one["y"], one["edges"], values)
        return
    if not np.isfinite(one["x"]).all():
        return
    numbers = [
        re.findall(r"(?<![\d.])-?\d+\.?\d*", re.sub(r"[$\\]|,(?=\d{3})", "", label)) for label in one.get("labels", [])
    ]
    places = [one["x"]] + ([np.array([float(found[0]) for found in numbers])] if numbers and all(numbers) else [])
    distinct, which = np.unique(values, return_inverse=True)
    for place in places:
        order = np.argsort(place)
        x, y, half = place[order], one["y"][order], one.get("width", np.zeros(place.size))[order] / 2
        nearest = np.searchsorted(x, values - 1e-6).clip(max=x.size - 1)
        exact = np.where(abs(x[nearest] - values) < 1e-6, nearest, -1)
        if x.size == 1 or (exact >= 0)[(values >= x[0]) & (values <= x[-1])].all():  # a bar for each value
            yield y, np.ones(x.size), exact
        if x.size == distinct.size:  # the same, in order, at positions 0, 1, 2, ...
            yield y, np.ones(x.size), which
        yield from _binned(y, np.append(x - half, x[-1] + half[-1]), values)
        if x.size > 1:
            yield from _binned(y, np.linspace(values.min(), values.max(), x.size + 1), values)
            yield from _binned(y[:-1], x, values)  # steps, with one height repeated to draw the last edge
            yield from _binned(y[1:], x, values)
            for at in (x, x - half):
                # A bar may stand at the start, the middle or the end of its bin, and the last bin may be open-ended.
                step = np.diff(at).min()
                for shift in (0, 0.5, 1):
                    yield from _binned(y, np.append(at, at[-1] + step) - shift * step, values)
                    yield from _binned(y, np.append(at, values.max() + 2 * step) - shift * step, values)


def _binned(heights: Floats, edges: Floats, values: Floats) -> Iterator[Counted]:
    """Bins may be closed on the left, as in NumPy, or on the right, as in `pd.cut`."""
    if not (np.diff(edges) > 0).all():
        return
    # Edges that were worked back from bars are off by a rounding error, which must not move a value that lies on one.
    for nudge in (0, 1e-7, -1e-7):
        index = np.searchsorted(edges, values + nudge, side="right") - 1
        yield heights, np.diff(edges), index
        index = index.copy()
        index[abs(values - edges[0]) < 1e-6], index[abs(values - edges[-1]) < 1e-6] = 0, heights.size - 1
        yield heights, np.diff(edges), index
