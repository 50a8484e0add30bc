"""Reading matplotlib's artists back into numbers."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NotRequired, TypedDict

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
MOST_POINTS = 50_000
"""For one axes. Series past this are left out, so that evidence stays small."""


class Series(TypedDict):
    """`x` holds the positions and `y` the values at them, also when the plot lies on its side (`horizontal`)."""

    kind: str
    """stems, bars, histogram, steps, line or points."""
    x: Floats
    y: Floats
    horizontal: bool
    width: NotRequired[Floats]
    """Of each bar or bin, whose middle is `x`."""
    edges: NotRequired[Floats]
    """Of a histogram's bins."""
    labels: NotRequired[list[str]]
    """The tick label under each bar, where every bar has one."""


class Plot(TypedDict):
    """One axes. `title` joins its left, centre and right titles with the figure's."""

    title: str
    xlabel: str
    ylabel: str
    series: list[Series]


def plot(ax: Any, found: list[Series]) -> Plot:
    figures = dict.fromkeys([ax.figure, ax.figure.figure])  # a subfigure, and the figure around it
    same_x, same_y = ax.get_shared_x_axes().get_siblings(ax), ax.get_shared_y_axes().get_siblings(ax)
    twins = [other for other in {*same_x, *same_y} if other.get_position(True).bounds == ax.get_position(True).bounds]
    titles = [twin.get_title(place) for twin in twins for place in ("left", "center", "right")]
    xlabels = [other.get_xlabel() for other in (ax, *same_x)] + [figure.get_supxlabel() for figure in figures]
    ylabels = [other.get_ylabel() for other in (ax, *same_y)] + [figure.get_supylabel() for figure in figures]
    kept, room = [], MOST_POINTS
    for one in found:
        if 0 < one["x"].size <= room:
            kept.append(one)
            room -= one["x"].size
    return Plot(
        title=" ".join(" ".join(titles + [figure.get_suptitle() for figure in figures]).split())[:500],
        xlabel=next(filter(str.strip, xlabels), "")[:500],
        ylabel=next(filter(str.strip, ylabels), "")[:500],
        series=kept,
    )


def histograms(heights: Any, edges: Any, options: Mapping[str, Any]) -> list[Series]:
    """From what `hist` or `stairs` was given or returned. The last of stacked data sets holds their total."""
    rows, edges = np.atleast_2d(np.asarray(heights, float)), np.asarray(edges, float)
    middles, horizontal = (edges[:-1] + edges[1:]) / 2, options.get("orientation") == "horizontal"
    stacked = options.get("stacked") or options.get("histtype") == "barstacked"
    return [
        Series(kind="histogram", x=middles, y=row, horizontal=horizontal, width=np.diff(edges), edges=edges)
        for row in (rows[-1:] if stacked else rows)
    ]


def series(ax: Any, items: list[Any]) -> list[Series]:
    """What these artists and containers show. Stems or bars that were drawn one at a time make one series."""
    found: list[Series] = []
    for item in items:
        with suppress(ValueError, TypeError, IndexError):  # data that matplotlib could not draw either
            found += _read(ax, item) if ax.name != "3d" else []
    for kind in ("stems", "bars"):
        single = [one for one in found if one["kind"] == kind and one["x"].size == 1]
        if len(single) > 1:
            found = [one for one in found if one["kind"] != kind or one["x"].size != 1] + [joined(single)]
    for one in found:
        if one["kind"] == "bars":
            axis = ax.yaxis if one["horizontal"] else ax.xaxis
            places = axis.get_majorticklocs()
            ticks = dict(zip(np.round(places, 6), axis.get_major_formatter().format_ticks(places), strict=False))
            if all(x in ticks for x in one["x"].round(6)):
                one["labels"] = [str(ticks[x])[:80] for x in one["x"].round(6)]
    return found


def joined(parts: list[Series]) -> Series:
    """Several series of one kind as one."""
    x, y = np.concatenate([part["x"] for part in parts]), np.concatenate([part["y"] for part in parts])
    whole = Series(kind=parts[0]["kind"], x=x, y=y, horizontal=any(part["horizontal"] for part in parts))
    if "width" in parts[0]:
        whole["width"] = np.concatenate([part["width"] for part in parts])
    return whole


def _read(ax: Any, item: Any) -> Iterator[Series]:
    from matplotlib import collections, container, lines, patches

    if isinstance(item, container.BarContainer):
        boxes = np.array([(*bar.get_xy(), bar.get_width(), bar.get_height()) for bar in item], float)
        horizontal = item.orientation == "horizontal"
        start, width, height = boxes.T[[1, 3, 2] if horizontal else [0, 2, 3]]
        yield Series(kind="bars", x=start + width / 2, y=height, horizontal=horizontal, width=width)
    elif isinstance(item, container.Container) or not item.get_visible():
        return
    elif isinstance(item, patches.StepPatch):
        heights, edges, _ = item.get_data()
        yield from histograms(heights, edges, {"orientation": item.orientation})
    elif isinstance(item, collections.LineCollection):
        yield from _stems(np.array([ends for ends in item.get_segments() if len(ends) == 2], float))
    elif isinstance(item, collections.PathCollection):
        x, y = np.array(item.get_offsets(), float).T
        yield Series(kind="points", x=x, y=y, horizontal=False)
    elif isinstance(item, collections.PolyCollection) and len(item.get_paths()) == 1:
        yield from _filled_steps(np.asarray(item.get_paths()[0].vertices, float)[:-1])
    elif isinstance(item, lines.Line2D) and item.get_transform() is ax.transData:  # not axhline or axvline
        points = np.array(item.get_xydata(), float)
        if len(points) == 2 and points[0, 0] == points[1, 0] and 0 in points[:, 1] and item.get_linestyle() != "None":
            yield from _stems(points[None])
        else:
            kind = (
                "points" if item.get_linestyle() == "None" else "steps" if "steps" in item.get_drawstyle() else "line"
            )
            yield Series(kind=kind, x=points[:, 0], y=points[:, 1], horizontal=False)


def _stems(segments: Floats) -> Iterator[Series]:
    for along in (0, 1):
        if np.array_equal(segments[:, 0, along], segments[:, 1, along]):
            foot, head = segments[:, :, 1 - along].T
            upside_down = not head.any() or np.ptp(head) == 0 < np.ptp(foot)
            yield Series(kind="stems", x=segments[:, 0, along], y=foot if upside_down else head, horizontal=along == 1)
            return


def _filled_steps(corners: Floats) -> Iterator[Series]:
    """The outline that `fill_between(step=...)` leaves: level stretches, the higher of which is each bin's top."""
    moves = np.diff(corners, axis=0)
    if (moves == 0).any(axis=1).all() and len(edges := np.unique(corners[:, 0])) > 2:
        heights, level = np.zeros(len(edges) - 1), moves[:, 0] != 0
        left = np.minimum(corners[:-1, 0], corners[1:, 0])[level]
        np.maximum.at(heights, np.searchsorted(edges, left), corners[:-1, 1][level])
        yield from histograms(heights, edges, {})
