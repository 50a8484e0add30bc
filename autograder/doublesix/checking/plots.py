"""What a judge can ask of the plots that `figures.take` gave a probe."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from doublesix.checking._drawings import bins
from doublesix.checking._drawings.artists import Floats, Plot, Series, joined

UNREAD = "The plot is an image, or is made of shapes that the grader cannot turn back into numbers."

label_numbers, rounding = bins.numbers, bins.rounding


def pieces(plot: Plot) -> Iterator[Series]:
    """Each series as it was drawn, and then each kind's series as one, for a plot drawn a colour at a time."""
    yield from plot["series"]
    for kinds in (["stems"], ["bars", "histogram"], ["points"]):
        for horizontal in (False, True):
            parts = [one for one in plot["series"] if one["kind"] in kinds and one["horizontal"] == horizontal]
            if len(parts) > 1:
                yield joined(parts)


def curves(plot: Plot) -> Iterator[Series]:
    """The `pieces`, each in order of position."""
    for one in pieces(plot):
        x, y = np.unique(np.column_stack([one["x"], one["y"]]), axis=0).T
        yield Series(kind=one["kind"], x=x, y=y, horizontal=one["horizontal"])


def shows(series: Series, values: ArrayLike, tolerance: float) -> bool:
    """Whether the series has these values in order, as they are or as percentages. Positions are not looked at."""
    wanted = np.asarray(values, float)
    return series["y"].shape == wanted.shape and any(
        np.allclose(series["y"] / scale, wanted, rtol=0, atol=tolerance) for scale in (1, 100)
    )


def seen(plot: Plot, series: Series) -> Floats:
    """How much of each bar or stem is within the axis limits: 1 if its top is, and 0 if all are too flat to see."""
    (left, right), (low, high) = (plot["ylim"], plot["xlim"]) if series["horizontal"] else (plot["xlim"], plot["ylim"])
    x, y, half = series["x"], np.nan_to_num(series["y"]), series.get("width", 0) / 2
    reach = half * (1 - 1e-6) + 1e-12  # a bar that only touches the frame is out of view, and a stem on it is in view
    if plot["linear"] and abs(y).max() < (high - low) / 200:
        return np.zeros(y.size)
    share = np.divide(y.clip(low, high), y, out=np.ones(y.size), where=y != 0)
    return np.where((x + reach >= left) & (x - reach <= right) & (share > 0) & (share <= 1 + 1e-9), share, 0)


def unread(drawn: list[Plot]) -> bool:
    """Whether one of them is mainly a drawing that we cannot read: an image, hand-made shapes, another library's."""
    return any(plot["unread"] and all(one["x"].size < bins.MANY for one in plot["series"]) for plot in drawn)


@dataclass(frozen=True)
class Histogram:
    """How a plot shows a sample."""

    scale: str
    """counts, shares, percentages or density, times any power of ten. From `frequencies`, "" for any other."""
    bins: int
    covered: float
    """The share of the sample that falls inside the bins."""
    label: str
    """Of the axis that the sample's values lie along."""
    kind: str
    """Of the series: a judge may not want to call a line a histogram."""
    hidden: float = 0.0
    """The share of the sample that is inside the bins, but outside the axis limits."""
    lowest: bool = True
    """Whether the bins take in the lowest value."""
    filled: int = 0
    """How many bins are not empty."""
    places: Floats | None = None
    """The numbers under the bars, if they are not the sample's values in any known unit."""
    horizontal: bool = False
    area: float = 0.0
    """Of the bars, as they are drawn or as far as they are apart."""


def histogram(plot: Plot, sample: ArrayLike) -> Histogram | None:
    """How the plot shows this sample's frequencies, in whatever bins it chose, or None if it does not."""
    return next((found for found in frequencies([plot], sample) if found.scale), None)


def frequencies(drawn: list[Plot], sample: ArrayLike) -> list[Histogram]:
    """Each way in which these plots show the sample, the fullest first: a series, with what others add to it."""
    values = np.sort(np.asarray(sample, float).ravel())
    if not values.size or not np.isfinite(values).all():
        return []
    parts = [part for plot in drawn for one in pieces(plot) if (part := _part(plot, _stacked(one), values))]
    parts.sort(key=lambda part: -part.reading.order.size)
    found = [_completed(main, parts, values.size) for main in parts[:20]]
    return sorted(found, key=lambda one: (-one.covered, one.hidden, one.places is not None, -one.bins))


@dataclass(frozen=True)
class _Part:
    """A series that shows some of the sample, and how much of each of its bars is in view."""

    series: Series
    label: str
    reading: bins.Reading
    seen: Floats

    def spread(self, by_bar: ArrayLike, size: int) -> Floats:
        """For each value of the sorted sample, its bar's number in `by_bar`; 0 if it has no bar."""
        cuts, by_value = self.reading.cuts, np.zeros(size)
        by_value[cuts[0] : cuts[-1]] = np.repeat(np.broadcast_to(by_bar, cuts.size - 1), np.diff(cuts))
        return by_value


def _stacked(one: Series) -> Series:
    """Bars in one place as one bar: parts of a sample in different colours."""
    x, first, bar = np.unique(one["x"].round(9), return_index=True, return_inverse=True)
    if x.size == bar.size or "width" not in one:
        return one
    heights = np.bincount(bar, one["y"]).astype(float)
    total = Series(kind=one["kind"], x=x, y=heights, horizontal=one["horizontal"], width=one["width"][first])
    if "labels" in one:
        total["labels"] = [one["labels"][index] for index in first]
    return total


def _part(plot: Plot, one: Series, values: Floats) -> _Part | None:
    if one["x"].size < bins.MANY and one["kind"] not in ("histogram", "bars", "stems"):
        return None
    label, best, most = plot["ylabel"] if one["horizontal"] else plot["xlabel"], None, (0, False, False)
    for reading in bins.readings(one, values, label):
        if (merit := (reading.cuts[-1] - reading.cuts[0], bool(reading.scale), reading.places is None)) > most:
            best, most = reading, merit
        if most == (values.size, True, True):
            break
    return _Part(one, label, best, seen(plot, one)[best.order]) if best else None


def _completed(main: _Part, parts: list[_Part], size: int) -> Histogram:
    """Others may show what it leaves out or cuts off, but a few coarse bars do not stand in for its own."""
    covered: NDArray[np.bool_] = main.spread(1, size) > 0
    in_view, counts = main.spread(main.seen, size), [*np.diff(main.reading.cuts)]
    for part in parts:
        cuts = part.reading.cuts
        fresh = np.array([a < b and not covered[a:b].any() for a, b in zip(cuts[:-1], cuts[1:], strict=True)])
        helps = fresh | (fresh.size >= bins.MANY)
        counts += [*np.diff(cuts)[fresh]]
        covered |= part.spread(helps, size) > 0
        in_view = np.maximum(in_view, part.spread(helps * part.seen, size))
    return Histogram(
        main.reading.scale,
        len(counts),
        float(covered.mean()),
        main.label,
        main.series["kind"],
        hidden=float((covered - in_view).mean()),
        lowest=bool(covered[0]),
        filled=int(np.count_nonzero(counts)),
        places=main.reading.places,
        horizontal=main.series["horizontal"],
        area=_area(main.series, main.reading.order),
    )


def _area(one: Series, order: NDArray[np.intp]) -> float:
    if "edges" in one or order.size < 2:
        return float(np.nansum(one["y"] * one.get("width", 1)))
    apart = np.diff(one["x"][order])
    widths = one["width"][order] if "width" in one and np.ptp(one["width"]) > 1e-6 * apart.min() else apart.min()
    return float(np.nansum(one["y"][order] * widths))
