"""What stands around the data on one axes: its titles, labels, ticks and limits, as far as they can be seen."""

from contextlib import suppress
from typing import Any

import numpy as np

from doublesix.checking._drawings import artists
from doublesix.checking._drawings.artists import Plot, Series, visible

MOST_POINTS = 50_000
"""For one axes. Series past this are left out, so that evidence stays small."""
LEAST_CORNERS = 12
"""Shapes with fewer than this in all are an arrow or a box, and no plot."""


def picture() -> Plot:
    """One that matplotlib did not draw."""
    return Plot(title="", xlabel="", ylabel="", xlim=[0, 1], ylim=[0, 1], linear=True, series=[], unread=True)


def plot(ax: Any, items: list[Any], histograms: list[Series]) -> Plot | None:
    """None if these artists and histograms leave nothing to see."""
    if not (items or histograms) or not _shown(ax):
        return None
    if ax.name == "3d":
        return picture()
    kept, room, found = [], MOST_POINTS, histograms + artists.series(ax, items)
    for one in found:
        if 0 < one["x"].size <= room:
            kept.append(one)
            room -= one["x"].size
    unread = sum(map(artists.corners, items)) >= LEAST_CORNERS
    if not (found or unread or any(visible(item) for item in (*ax.images, *ax.patches, *ax.collections))):
        return None
    for horizontal in {one["horizontal"] for one in kept}:
        if ticks := _ticks(ax.yaxis if horizontal else ax.xaxis):
            for one in (one for one in kept if one["horizontal"] == horizontal):
                one["labels"] = [ticks.get(x, "") for x in one["x"].round(6)]
    same_x, same_y = (
        [other for other in (ax, *shared.get_siblings(ax)) if _shown(other)]
        for shared in (ax.get_shared_x_axes(), ax.get_shared_y_axes())
    )
    box = ax.get_position(True)
    twins = [other for other in dict.fromkeys(same_x + same_y) if other.get_position(True).bounds == box.bounds]
    titles = [title for twin in twins for title in (twin._left_title, twin.title, twin._right_title)]
    xlabels = [other.xaxis.label for other in same_x if other.axison and other.xaxis.get_visible()]
    ylabels = [other.yaxis.label for other in same_y if other.axison and other.yaxis.get_visible()]
    for figure in dict.fromkeys([ax.figure, ax.figure.figure]):  # a subfigure, and the figure around it
        for text in figure.texts:
            x, y = text.get_position()
            if text is figure._suptitle or y > box.y1:
                titles.append(text)
            elif text is figure._supxlabel or y < box.y0:
                xlabels.append(text)
            elif text is figure._supylabel or x < box.x0:
                ylabels.append(text)
    return Plot(
        title=" ".join(_words(titles))[:500],
        xlabel=next(iter(_words(xlabels)), "")[:500],
        ylabel=next(iter(_words(ylabels)), "")[:500],
        xlim=sorted(map(float, ax.get_xlim())),
        ylim=sorted(map(float, ax.get_ylim())),
        linear=ax.get_xscale() == ax.get_yscale() == "linear",
        series=kept,
        unread=unread,
    )


def _shown(ax: Any) -> bool:
    return ax.figure is not None and ax in ax.figure.axes and ax.get_visible() and ax.figure.get_visible()


def _words(texts: list[Any]) -> list[str]:
    return [words for text in texts if visible(text) and (words := " ".join(text.get_text().split()))]


def _ticks(axis: Any) -> dict[float, str]:
    """The label at each tick, unless the axis just shows its own numbers."""
    from matplotlib.ticker import LogFormatter, ScalarFormatter

    formatter = axis.get_major_formatter()
    if not isinstance(formatter, ScalarFormatter | LogFormatter):
        with suppress(Exception):  # the formatter may be the student's function
            places = axis.get_majorticklocs()
            labels = (str(label)[:80] for label in formatter.format_ticks(places))
            return dict(zip(np.round(places, 6), labels, strict=False))
    return {}
