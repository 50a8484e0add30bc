"""Which values of a sample each bar of a series stands for.

Bars cut the sorted sample into runs. Exact heights say where the cuts are, however the bars are placed or named.
Rounded heights, and bars that leave part of the sample out, do not, so there the bars' places say it. Either way, the
heights must then be the frequencies of those runs.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray

from doublesix.checking._drawings.artists import Floats, Series

Whole = NDArray[np.intp]
UNITS = (1, 10, 100, 1000)
MANY = 5
"""Fewer bars than this fit a sample too easily to say much."""


@dataclass(frozen=True)
class Reading:
    """Bar `order[k]` of the series stands for `values[cuts[k]:cuts[k + 1]]`."""

    order: Whole
    cuts: Whole
    scale: str
    """counts, shares, percentages or density; or "" for heights that are only in proportion."""
    places: Floats | None = None
    """The numbers under the bars, if they do not say which values each stands for."""


def numbers(label: str) -> list[float]:
    """Those in a label such as "$1,001-2k (12%)", percentages aside."""
    plain = re.sub(r"[$\\]|,(?=\d{3})|[\d.]+ ?\\?%", "", label.replace("\N{MINUS SIGN}", "-"))
    return [float(x) * (1000 if k else 1) for x, k in re.findall(r"((?:(?<![\d.])-)?\d+\.?\d*)([kK]\b)?", plain)]


def rounding(heights: Floats) -> float:
    """Half of the last decimal place in use."""
    whole = (digits for digits in range(9) if np.allclose(heights, heights.round(digits), rtol=1e-7, atol=0))
    return 0.5 / 10.0 ** next(whole, 99)


def readings(one: Series, values: Floats, label: str) -> Iterator[Reading]:
    """`values` are sorted, and `label` is that of their axis: it may name a unit, as in "cash / 50"."""
    if not np.isfinite(one["x"]).all() or not (heights := np.nan_to_num(one["y"], posinf=0)).any() or heights.min() < 0:
        return
    units = [*UNITS, *(unit for unit in numbers(label) if unit > 0)]
    named = [numbers(text) for text in one.get("labels", [])]
    by_label = bool(named) and all(one["labels"]) and 2 * sum(map(bool, named)) > len(named)
    places = [one["x"]]
    if by_label:  # a bar with a word for a name, such as "bankrupt", comes first
        places.insert(0, np.array([np.mean(found) if found else -np.inf for found in named]))
    for place in places:
        whole = np.argsort(place, kind="stable")
        # A line of steps repeats a height to draw its last edge.
        for order in (whole, whole[:-1], whole[1:]) if one["kind"] == "steps" and whole.size > 2 else (whole,):
            x, y, slack = place[order], heights[order], rounding(heights)
            if place is not one["x"]:
                lows, highs = ([end(named[bar] or [0]) for bar in order] for end in (min, max))
                layouts = [np.array([*lows, highs[-1]]), np.array([lows[0], *highs])]
            else:
                layouts = list(_edges(one, whole, order))
            for edges, unit in product(layouts, units if np.count_nonzero(y) > 1 else [1]):
                for cuts in _cuts_at(edges * unit, values):
                    if scale := _scale(y, np.diff(edges), np.diff(cuts), values.size, slack):
                        yield Reading(order, cuts, scale)
            for widths in [np.ones(x.size), *(np.diff(edges) for edges in layouts[:2])]:
                for cuts in _cuts_by(y * widths, values):
                    scale = _scale(y, widths, np.diff(cuts), values.size, slack * (y.size == 1))
                    placed = (
                        values[cuts[-1] - 1] <= 0 or (bool(named) and not by_label) or _placed(x, cuts, values, units)
                    )
                    if scale is not None and (np.count_nonzero(y) >= MANY or (scale and placed)):
                        yield Reading(order, cuts, scale, None if placed else places[0])


def _edges(one: Series, whole: Whole, order: Whole) -> Iterator[Floats]:
    """Where the bins may be: as they are drawn, or with each bar at the start, the middle or the end of its own."""
    x = one["x"][order]
    if "edges" in one:
        yield one["edges"]
    elif order.size < whole.size:
        yield one["x"][whole]
    else:
        if "width" in one:
            half = one["width"][order] / 2
            yield np.append(x - half, x[-1] + half[-1])
        if x.size > 1:
            step = np.diff(x).min()
            yield from (np.append(x, x[-1] + step) - shift * step for shift in (0.5, 0, 1))


def _cuts_at(edges: Floats, values: Floats) -> Iterator[Whole]:
    """Bins may be closed on the left, as in NumPy, or on the right, as in `pd.cut`, and either end may be open."""
    # Edges that were worked back from bars are off by a rounding error, which must not move a value that lies on one.
    left, exact, right = (np.searchsorted(values, edges + nudge) for nudge in (-1e-7, 0, 1e-7))
    zeros_apart = np.where(edges > 0, left, right)
    for cuts in (left, exact, right, zeros_apart) if left[0] < right[-1] else ():
        ends = product((cuts[0], left[0], 0), (cuts[-1], right[-1], values.size))
        for first, last in dict.fromkeys(ends) if edges.size > 2 else [(cuts[0], cuts[-1])]:
            yield np.array([first, *cuts[1:-1], last])


def _cuts_by(masses: Floats, values: Floats) -> Iterator[Whole]:
    """The whole sample may be shown, or its values of 0 or less, or the rest. No cut parts equal values."""
    low = int(np.searchsorted(values, 0, side="right"))
    stretches = [(0, values.size), (low, values.size), (0, low)] if np.count_nonzero(masses) > 1 else [(0, low)]
    for first, last in stretches if masses.min() >= 0 < masses.sum() else []:
        cuts = first + np.rint(np.append(0, masses.cumsum()) / masses.sum() * (last - first)).astype(int)
        inner = cuts[(cuts > 0) & (cuts < values.size)]
        if first < last and (values[inner - 1] < values[inner]).all():
            yield cuts


def _placed(x: Floats, cuts: Whole, values: Floats, units: list[float]) -> bool:
    """Whether each cut lies between the bars on either side of it. Values in their own unit may have been rounded."""
    ends = np.concatenate([[-np.inf], values, [np.inf]])
    below, above = ends[cuts[1:-1]], ends[cuts[1:-1] + 1]
    tries = [(1, np.ptp(values) / 12 - np.diff(x).min() / 2), *((unit, 1) for unit in units)]
    return any((below - room <= x[1:] * unit).all() and (above + room >= x[:-1] * unit).all() for unit, room in tries)


def _scale(heights: Floats, widths: Floats, counts: Whole, size: int, slack: float) -> str | None:
    """What kind of frequencies of these counts the heights are, give or take `slack`; None if they are none."""
    total, room = int(counts.sum()), min(slack, heights.max() / 20) + 1e-6 * heights
    if total <= 0 or counts.min() < 0:
        return None
    in_proportion = None
    for per, rates in [("", counts), *([("density", counts / widths)] if widths.min() > 0 else [])]:
        if not (abs(rates / rates.sum() * heights.sum() - heights) <= room + room.sum() * rates / rates.sum()).all():
            continue
        fits = []
        for whole in (1, size, total if heights.size > 1 else size):
            factor = 10 ** np.rint(np.log10(heights.sum() * whole / rates.sum()))
            if (abs(rates / whole * factor - heights) <= room).all():
                fits.append(
                    (factor not in (1, 100), "counts" if whole == 1 else "percentages" if factor == 100 else "shares")
                )
        if fits:
            return per or min(fits, key=lambda fit: fit[0])[1]
        in_proportion = ""
    return in_proportion
