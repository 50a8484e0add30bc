"""What the student drew, as plain data for a probe. `plots.py` has the questions that a judge can ask of it.

Recording follows the axes and not the display, so it is the same on every backend and whether a figure is shown,
saved, closed, cleared or left open.
"""

import functools
import re
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from doublesix.checking._drawings import artists, frames
from doublesix.checking._drawings.artists import Plot, Series

MOST_AXES = 100
"""How many axes are followed at once, and how many plots are kept between two calls of `take`: the latest ones."""


@dataclass
class _Followed:
    reported: set[Any] = field(default_factory=set)
    histograms: list[tuple[list[Series], list[Any]]] = field(default_factory=list)
    """What each call of `hist` counted, and the patches that show it."""


@dataclass
class _Recording:
    paused: bool = False
    axes: dict[Any, _Followed] = field(default_factory=dict)
    plots: deque[Plot] = field(default_factory=lambda: deque(maxlen=MOST_AXES))

    def follow(self, ax: Any) -> _Followed:
        if ax not in self.axes and len(self.axes) >= MOST_AXES:
            oldest = next(iter(self.axes))
            self.read(oldest)
            del self.axes[oldest]
        return self.axes.setdefault(ax, _Followed())

    def read(self, ax: Any) -> None:
        """Keep what is new on these axes: a backend that never closes figures draws every part on the same ones."""
        followed = self.axes[ax]
        drawn = (*ax.containers, *ax.collections, *ax.lines, *ax.patches, *ax.images)
        new = [item for item in drawn if item not in followed.reported]
        histograms = [
            one
            for counted, patches in followed.histograms
            if any(patch.axes and artists.visible(patch) for patch in patches)
            for one in counted
        ]
        if plot := frames.plot(ax, new, histograms):
            self.plots.append(plot)
        followed.reported.update(new)
        followed.histograms = []


_recorder = _Recording()
taken: list[int] = []
"""How many plots each call of `take` gave."""


@functools.cache
def record() -> None:
    """Start recording the figures that are drawn. Calling it again does nothing."""
    from IPython.core.getipython import get_ipython
    from matplotlib._pylab_helpers import Gcf
    from matplotlib.axes import Axes

    clear, hist = Axes.clear, Axes.hist

    @functools.wraps(clear)
    def recording_clear(ax: Any) -> None:
        # New axes, `cla` and `clf` all come through here.
        if _recorder.paused:
            return clear(ax)
        if ax in _recorder.axes:
            # Clearing resets the limits of the axes that share one with it, too.
            sharing = {*ax.get_shared_x_axes().get_siblings(ax), *ax.get_shared_y_axes().get_siblings(ax)}
            for other in [other for other in _recorder.axes if other in sharing]:
                _recorder.read(other)
            del _recorder.axes[ax]
        clear(ax)
        _recorder.follow(ax)

    @functools.wraps(hist)
    def recording_hist(ax: Any, *args: Any, **options: Any) -> Any:
        # The bins cannot be read back from the picture once `rwidth` or `align` has moved the bars.
        containers, patches = len(ax.containers), len(ax.patches)
        if _recorder.paused:
            return hist(ax, *args, **options)
        followed = _recorder.follow(ax)
        try:
            result = hist(ax, *args, **options)
        finally:  # a call that fails may leave bars behind, and they do not count
            followed.reported.update(ax.containers[containers:], shapes := ax.patches[patches:])
        followed.histograms.append((artists.histograms(result[0], result[1], options), shapes))
        return result

    Axes.clear, Axes.hist = recording_clear, recording_hist  # type: ignore[method-assign,assignment]
    shell: Any = get_ipython()
    if shell:
        shell.display_pub.publish = _noting_pictures(shell.display_pub.publish)
        shell.displayhook.write_format_data = _noting_pictures(shell.displayhook.write_format_data)
    for manager in Gcf.get_all_fig_managers():
        for ax in manager.canvas.figure.axes:
            _recorder.follow(ax)


def _noting_pictures(show: Callable[..., Any]) -> Callable[..., Any]:
    """Other libraries' figures, and images from files, are seen only as the notebook shows them."""

    @functools.wraps(show)
    def noting(data: Any, *args: Any, **options: Any) -> Any:
        if isinstance(data, dict) and not _recorder.paused:
            known = "text/latex" in data or str(data.get("text/plain")).startswith("<Figure")
            drawn = any(re.match(r"image/|application/vnd\.(?!jupyter)", str(kind)) for kind in data)
            if not known and (drawn or re.search("<(svg|img|canvas)", str(data.get("text/html")))):
                _recorder.plots.append(frames.picture())
        return show(data, *args, **options)

    return noting


def take() -> list[Plot]:
    """The plots drawn since the previous call, one for each axes. Each plot thus counts for one check only."""
    for ax in list(_recorder.axes):
        _recorder.read(ax)
    plots = list(_recorder.plots)
    _recorder.plots.clear()
    taken.append(len(plots))
    return plots


@contextmanager
def unrecorded() -> Iterator[None]:
    """Figures first drawn inside are neither recorded nor left open, and pyplot cannot reach the student's own."""
    from matplotlib._pylab_helpers import Gcf

    theirs, paused = dict(Gcf.figs), _recorder.paused
    Gcf.figs.clear()
    _recorder.paused = True
    try:
        yield
    finally:
        _recorder.paused = paused
        Gcf.destroy_all()
        Gcf.figs.update(theirs)
