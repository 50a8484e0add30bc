"""Reading matplotlib's artists back into numbers. What a reader cannot see is left out."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NotRequired, TypedDict

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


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
    """The tick label at each position, or "", where the axis does not simply show its own numbers."""


class Plot(TypedDict):
    """One axes. `title` joins its left, centre and right titles with the figure's."""

    title: str
    xlabel: str
    ylabel: str
    xlim: list[float]
    ylim: list[float]
    """The lowest and the highest value in view, whichever way the axis runs."""
    linear: bool
    """Whether both axes are."""
    series: list[Series]
    unread: bool
    """Whether it holds a drawing that could not be turned into series."""


def visible(artist: Any) -> bool:
    return bool(artist.get_visible()) and not np.array_equal(artist.get_alpha(), 0)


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
    """What these containers, and then artists, show. Stems or bars that were drawn one at a time make one series."""
    from matplotlib import artist, container

    found: list[Series] = []
    stems = [item for item in items if isinstance(item, container.StemContainer)]
    heads = {stem.markerline for stem in stems}
    done = {stem.baseline for stem in stems}
    for item in items:
        with suppress(ValueError, TypeError, IndexError):  # data that matplotlib could not draw either
            if isinstance(item, container.BarContainer):
                done.update(item)
                found += _boxes([bar for bar in item if bar.axes and visible(bar)], item)
            elif isinstance(item, artist.Artist) and item not in done and visible(item):
                found += _read(ax, item, upright=item in heads)
    for group in [(kind, horizontal, 1) for kind in ("stems", "bars") for horizontal in (False, True)]:
        if len(single := [one for one in found if (one["kind"], one["horizontal"], one["x"].size) == group]) > 1:
            found = [one for one in found if (one["kind"], one["horizontal"], one["x"].size) != group]
            found.append(joined(single))
    return found


def corners(item: Any) -> int:
    """How much of a drawing an artist holds that `series` cannot read. A pie or a heat map is plainly no such thing."""
    from matplotlib import artist, collections, image, patches

    if not isinstance(item, artist.Artist) or not visible(item):
        return 0
    if isinstance(item, image.AxesImage):
        pixels: Any = item.get_array()
        return int(pixels.size) if pixels.ndim == 3 or np.unique(pixels).size == 2 else 0
    if isinstance(item, collections.PatchCollection | collections.PolyCollection) and len(item.get_paths()) > 1:
        return 0 if isinstance(item, collections.PolyQuadMesh) else 4 * len(item.get_paths())
    if isinstance(item, patches.Rectangle | patches.StepPatch | patches.Wedge | patches.Shadow):
        return 0
    return len(item.get_path()) if isinstance(item, patches.Patch) else 0


def joined(parts: list[Series]) -> Series:
    """Several series as one."""
    x, y = np.concatenate([part["x"] for part in parts]), np.concatenate([part["y"] for part in parts])
    whole = Series(kind=parts[0]["kind"], x=x, y=y, horizontal=any(part["horizontal"] for part in parts))
    if all("width" in part for part in parts):
        whole["width"] = np.concatenate([part["width"] for part in parts])
    if all("labels" in part for part in parts):
        whole["labels"] = [label for part in parts for label in part["labels"]]
    return whole


def _boxes(bars: list[Any], container: Any = None) -> Iterator[Series]:
    if bars:
        boxes = np.array([(*bar.get_xy(), bar.get_width(), bar.get_height()) for bar in bars], float)
        horizontal = container.orientation == "horizontal" if container else bool(boxes[0, 0] == 0 != boxes[0, 1])
        start, width, height = boxes.T[[1, 3, 2] if horizontal else [0, 2, 3]]
        yield Series(kind="bars", x=start + width / 2, y=height, horizontal=horizontal, width=abs(width))


def _read(ax: Any, item: Any, upright: bool) -> Iterator[Series]:
    from matplotlib import collections, lines, patches

    if isinstance(item, patches.StepPatch):
        heights, edges, _ = item.get_data()
        yield from histograms(heights, edges, {"orientation": item.orientation})
    elif isinstance(item, patches.Patch) and item.get_data_transform() is not ax.transData:  # axvspan, a legend's box
        return
    elif isinstance(item, patches.Rectangle):
        yield from _boxes([item])
    elif isinstance(item, patches.Polygon):
        yield from _outline(np.asarray(item.get_xy(), float))
    elif isinstance(item, collections.LineCollection) and np.any(item.get_linewidth()):
        yield from _stems(np.array([ends for ends in item.get_segments() if len(ends) == 2], float))
    elif isinstance(item, collections.PathCollection):
        yield _trace("points", np.array(item.get_offsets(), float), upright)
    elif isinstance(item, collections.PolyCollection) and len(item.get_paths()) == 1:
        yield from _outline(np.asarray(item.get_paths()[0].vertices, float)[:-1])
    elif isinstance(item, lines.Line2D) and item.get_transform() is ax.transData:  # not axhline or axvline
        points = np.array(item.get_xydata(), float)
        if item.get_linestyle() == "None" or not item.get_linewidth():
            if item.get_marker() not in ("None", "none", "", " "):
                yield _trace("points", points, upright)
        elif np.isnan(points[2::3]).any(axis=1).all() and (stems := list(_strokes(points))):
            yield from stems
        else:
            yield _trace("steps" if "steps" in item.get_drawstyle() else "line", points, upright)


def _trace(kind: str, points: Floats, upright: bool = False) -> Series:
    """A line or dots lie on their side if they run steadily along the vertical axis only."""
    steady = [(moves > 0).all() or (moves < 0).all() for moves in np.diff(points, axis=0).T]
    horizontal = bool(steady[1] and not steady[0] and not upright)
    x, y = points.T[::-1] if horizontal else points.T
    return Series(kind=kind, x=x, y=y, horizontal=horizontal)


def _strokes(points: Floats) -> Iterator[Series]:
    """A line of two points that rises from an axis, or several with gaps between them."""
    ends = np.stack([points[:-1:3], points[1::3]], axis=1)
    return (one for one in _stems(ends) if (ends[:, :, int(not one["horizontal"])] == 0).any(axis=1).all())


def _stems(segments: Floats) -> Iterator[Series]:
    for along in (0, 1):
        if np.array_equal(segments[:, 0, along], segments[:, 1, along]):
            foot, head = segments[:, :, 1 - along].T
            upside_down = not head.any() or np.ptp(head) == 0 < np.ptp(foot)
            yield Series(kind="stems", x=segments[:, 0, along], y=foot if upside_down else head, horizontal=along == 1)
            return


def _outline(shape: Floats) -> Iterator[Series]:
    """The top of a filled shape that stands on an axis: a bar, level stretches as of bins, or else a line."""
    horizontal = bool((shape[:, 0] == 0).sum() > (shape[:, 1] == 0).sum())
    x, y = shape.T[::-1] if horizontal else shape.T
    places, level = np.unique(x), np.diff(x) != 0
    heights = np.zeros(places.size)
    if np.diff(y)[level].any():
        np.maximum.at(heights, np.searchsorted(places, x), y)
        yield Series(kind="line", x=places, y=heights, horizontal=horizontal)
    elif places.size > 1:
        np.maximum.at(heights, np.searchsorted(places, np.minimum(x[:-1], x[1:])[level]), y[:-1][level])
        (steps,) = histograms(heights[:-1], places, {"orientation": "horizontal" if horizontal else ""})
        if places.size == 2:
            steps["kind"] = "bars"
        yield steps
