"""Judging the histogram of `final_cash`."""

from typing import Any

import numpy as np

from doublesix.assignments.miniopoly import judge_results
from doublesix.checking import Case, Mistake, Verdict, plots

LEAST_BINS, LEAST_COVERED = 5, 0.99


def verdict(case: Case) -> Verdict:
    """Two thirds for the data and a third for the label."""
    cash, drawn = case.evidence["final_cash"], case.evidence["plots"]
    if not drawn:
        raise Mistake("No plot was drawn. Draw the histogram of `final_cash` in its answer cell.", "draw no histogram")
    if case.evidence["missing"]:
        raise Mistake(*case.evidence["missing"])
    if not judge_results.simulated(cash, case):
        raise Mistake(judge_results.NO_SIMULATION, "plot no real games")
    shown = [found for plot in drawn if (found := plots.histogram(plot, cash))]
    if not shown:
        if judge_results.varied(cash) and any(plots.histogram(plot, cash[cash > 0]) for plot in drawn):
            text = "Your histogram leaves out the bankrupt games. They belong in it, at 0."
            return Verdict(1 / 3, text, ("leave bankrupt games out of the histogram",))
        raise Mistake(
            "Your plot is not a frequency histogram of `final_cash`: each bar's height should be the number, or the "
            "share, of all your games that ended in its range of cash.",
            "plot something other than the histogram of final_cash",
        )
    return max((_histogram_verdict(found, cash) for found in shown), key=lambda verdict: verdict.share)


def _histogram_verdict(found: plots.Histogram, cash: Any) -> Verdict:
    faults = {}
    if found.covered < LEAST_COVERED:
        faults["leave games out of the histogram"] = (
            f"Your histogram leaves out {1 - found.covered:.0%} of the games. Let the bins cover them all, "
            "with the bankrupt games at 0."
        )
    elif found.bins < min(LEAST_BINS, np.unique(cash).size):
        faults["use too few bins"] = f"Too few bins to show the shape of the results: use at least {LEAST_BINS}."
    if not found.label.strip():
        faults["leave the cash axis unlabelled"] = "The cash axis has no label. Say what it shows, and in what unit."
    return Verdict(1 - len(faults) / 3, "\n".join(faults.values()) or "Correct.", tuple(faults))
