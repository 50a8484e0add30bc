"""Judging the histogram of `final_cash`."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from doublesix.checking import Doubt, Finding, Mistake, Verdict, plots, spoiler, total
from doublesix.checking.plots import Plot
from .costs import COSTS, TOLERANCES

LEAST_FILLED = 3

_FREQUENCY = re.compile(r"frequen|\bcounts?\b|(number|no\.|#) of|probabilit|density|proportion|percent|^games$", re.I)
_CASH = re.compile(r"cash|money|dollar|\$|amount|balance|wealth", re.I)


def verdicts(drawn: list[Plot], cash: Any) -> list[Verdict]:
    """One for each way in which the plots show the games. Raises if they do not."""
    # A bar or two may fit some of the games by chance, and one for the bankrupt games alone is no histogram.
    shown = [found for found in plots.frequencies(drawn, cash) if found.filled > 2 or found.covered > 0.5]
    if shown:
        return [total(_findings(found, cash)) for found in shown]
    if plots.unread(drawn):
        raise Doubt(plots.UNREAD)
    if any(_named_in_words(plot, cash) for plot in drawn):
        raise Doubt("The bars are named in words, so the grader cannot tell which games each stands for.")
    raise Mistake(
        "Your plot is not a frequency histogram of `final_cash`: each bar's height should be the number, or the "
        "share, of all your games that ended in its range of cash.",
        "plot something other than the histogram of final_cash",
    )


def _findings(found: plots.Histogram, cash: Any) -> Finding:
    if found.hidden > 0.99 * found.covered:
        return Mistake("With these axis limits, next to nothing of your histogram can be seen.", "hide the bars")
    mistakes = list(_mistakes(found, cash))
    if not mistakes and found.places is not None:
        reason = "The bars have the right heights, but the grader cannot match the numbers under them with the cash."
        return Doubt(reason).verdict(1 - COSTS.numbered_bins)
    return mistakes


def _mistakes(found: plots.Histogram, cash: Any) -> Iterator[Mistake]:
    left_out, bankrupt, allowed = 1 - found.covered, np.mean(cash <= 0), TOLERANCES.games_left_out
    if left_out + found.hidden > allowed:
        lines, name = [], "hide games with the axis limits"
        if not found.lowest and abs(left_out - bankrupt) <= allowed < left_out:
            name = "leave bankrupt games out of the histogram"
            lines.append("Your histogram leaves out the bankrupt games. They belong in it, at 0.")
        elif left_out > allowed / 2:
            name = "leave games out of the histogram"
            share = spoiler(f"{left_out:.1%}", "some")
            lines.append(f"Your histogram leaves out {share} of the games. Let the bins cover them all.")
        if found.hidden > allowed / 2:
            share = spoiler(f"{found.hidden:.1%}", "some")
            lines.append(f"The axis limits hide {share} of the games. Let every bar be seen, up to its top.")
        yield Mistake(" ".join(lines), name, COSTS.games_left_out)
    distinct = np.unique(cash).size
    if found.bins < min(TOLERANCES.least_bins, distinct) or found.filled < min(LEAST_FILLED, distinct // 20):
        text = f"Too few bins to show the shape of the results: spread the games over at least {TOLERANCES.least_bins}."
        yield Mistake(text, "use too few bins", COSTS.few_bins)
    if not found.scale:
        text = "The bars have the right shape, but their heights are not counts, relative frequencies or a density."
        yield Mistake(text, "scale the histogram wrongly", COSTS.bar_heights)
    if found.places is not None and found.places.min() in (0, 1) and (np.diff(np.sort(found.places)) == 1).all():
        text = "The cash axis numbers the bars one by one, so it does not show how much cash each stands for."
        yield Mistake(text, "number the bins in place of the cash", COSTS.numbered_bins)
    axis = "The cash axis, which is the vertical one here," if found.horizontal else "The cash axis"
    if not found.label:
        text = f"{axis} has no label. Say what it shows, and in what unit."
        yield Mistake(text, "leave the cash axis unlabelled", COSTS.axis_label)
    elif _FREQUENCY.search(found.label) and not _CASH.search(found.label):
        text = f'{axis} is labelled "{found.label}", but it shows the cash that a game ended with.'
        yield Mistake(text, "label the cash axis as the frequency", COSTS.axis_label)


def _named_in_words(plot: Plot, cash: Any) -> bool:
    """Whether there are bars such as "poor" and "rich" that add up to all the games."""
    return any(
        len(labels := one.get("labels", [])) >= TOLERANCES.least_bins
        and all(labels)
        and 2 * sum(not plots.label_numbers(label) for label in labels) >= len(labels)
        and np.isclose(one["y"].sum(), [cash.size, 1, 100], rtol=0.03).any()
        for one in plot["series"]
    )
