"""Finding a distribution over the squares in a plot: which square each mark stands for, and at what scale."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from doublesix.checking import Mistake, plots
from doublesix.checking.matrices import Floats
from doublesix.checking.plots import Plot, Series
from .costs import COSTS, TOLERANCES
from .hints import hint

MOST_MISSING = 2


@dataclass(frozen=True)
class Shown:
    """A series that has the heights of `pi`, and what is amiss with their places or scale."""

    plot: Plot
    series: Series
    pi: Floats
    mistakes: list[Mistake]


def showing(drawn: list[Plot], wanted: list[Floats]) -> Iterator[Shown]:
    for one in [*drawn, *_panels(drawn)]:
        for series in plots.pieces(one):
            for pi in wanted if series["x"].size <= 200 and np.isfinite(series["y"]).all() else []:
                for squares, mistakes in _placings(series, pi):
                    if (more := _heights(series["y"], squares, pi)) is not None:
                        yield Shown(one, series, pi, mistakes + more)


def _panels(drawn: list[Plot]) -> Iterator[Plot]:
    """Axes that each have the stems of a few squares, as one."""
    few = [one for one in drawn if 0 < sum(s["x"].size for s in one["series"] if s["kind"] == "stems") <= 20]
    if len(few) > 1:
        whole = max(few, key=lambda one: len(one["title"])).copy()
        whole["series"] = [series for one in few for series in one["series"]]
        for key in ("xlim", "ylim"):
            whole[key] = [min(one[key][0] for one in few), max(one[key][1] for one in few)]
        yield whole


def _placings(series: Series, pi: Floats) -> Iterator[tuple[Any, list[Mistake]]]:
    """Which square each mark may stand for: the number under it, or else its turn in the row."""
    x, labels = series["x"], series.get("labels", [])
    numbered = {mark: numbers[0] for mark, label in enumerate(labels) if (numbers := plots.label_numbers(label))}
    in_words = bool(labels) and all(labels) and len(numbered) < x.size
    if len(numbered) == x.size:
        x = np.array(list(numbered.values()))
    apart = np.unique(x).size == x.size
    if apart or not in_words:
        yield np.rint(x), []
    for squares in (np.arange(pi.size), np.flatnonzero(abs(pi) > 1e-9 * abs(pi).max())):  # with or without stems of 0
        if squares.size == x.size and apart:
            in_turn = squares[x.argsort().argsort()]
            named = in_words or (numbered and all(in_turn[mark] == numbered[mark] for mark in numbered))
            yield in_turn, [] if named else [hint("positions", cost=COSTS.numbering, first=x.min(), last=x.max())]
            yield (
                squares[pi[squares].argsort()][series["y"].argsort().argsort()],
                [hint("out of order", cost=COSTS.misplaced_stems)],
            )
        elif squares.size == x.size and in_words:
            yield squares, [hint("merged", cost=COSTS.misplaced_stems)]


def _heights(heights: Floats, squares: Any, pi: Floats) -> list[Mistake] | None:
    """None unless the marks have their squares' heights. A square of height 0 needs no mark."""
    on_board = (squares >= 0) & (squares < pi.size)
    at, tallest = np.where(on_board, squares, 0).astype(int), abs(pi).max()
    slack = TOLERANCES.stem_height * tallest
    needed = set(np.flatnonzero(abs(pi) > slack))
    if len(needed - set(at[on_board])) > min(MOST_MISSING, len(needed) // 10):
        return None
    # Percent, per mille and so on; against the even share of 1 in 40; and at last whatever fits.
    known, rounding = [*10.0 ** np.arange(7), 40], plots.rounding(heights)
    varied = np.ptp(pi[list(needed)]) > 10 * slack
    for scale in [*known, heights.sum() / pi[at].sum()] if varied else known[:-1]:
        room = max(slack, min(rounding / abs(scale), 0.005, tallest / 5) * 1.001)
        fits = on_board & (abs(heights / scale - pi[at]) <= room)
        missing = sorted(needed - set(at[fits]))
        # A few marks more may be drawn over or beside a whole plot.
        if fits.all() or (not missing and heights.size > pi.size and fits.mean() > 0.8):
            mistakes = [] if scale in known else [hint("scale", cost=COSTS.scale)]
            return mistakes + (
                [hint("missing", cost=COSTS.missing_stems, squares=" or ".join(map(str, missing)))] if missing else []
            )
    return None
