"""Judging the stem plots of parts (a) to (d)."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from doublesix.assignments.monopoly import exact
from doublesix.assignments.monopoly.board import DISTRIBUTIONS
from doublesix.assignments.monopoly.work import Work
from doublesix.checking import Mistake, Verdict, plots
from doublesix.checking.artists import Plot, Series

NOT_STEMS, NO_TITLE, POSITIONS = 0.4, 0.3, 0.2
"""What a plot of the right values can lose."""

_SAYS_DICE = re.compile(r"dice|\bdie\b|roll|2d6|\b(no|without)\b.*(jail|card|special)", re.I)

# fmt: off
_HINTS = {
    "no plot": ("draw no plot", "No plot was drawn for this part. Draw a stem plot of `{name}` in its cell."),
    "old plot": ("plot an earlier part's π",
        "The plot shows the distribution of an earlier part. Plot this part's `{name}`, once that is worked out."),
    "other plot": ("plot something other than π",
        "No plot here shows the invariant distribution. Work out `{name}`, then draw one stem for each square, in",
        "order from 0 to 39, as high as its probability."),
    "no stems": ("draw no stems", "The values are right, but this is not a stem plot. See `plt.stem`."),
    "no title": ("leave a plot untitled", "The plot has no title. Set it before `plt.show()`."),
    "vague title": ("do not mention the dice in the title",
        "The title should say that this model has the dice only: use the word 'dice'."),
    "positions": ("misnumber the squares in a plot",
        "The squares run from {first:g} to {last:g} on its axis, and should run from 0 to 39."),
}
# fmt: on


def hint(key: str, /, **values: Any) -> Mistake:
    name, *lines = _HINTS[key]
    return Mistake(" ".join(lines).format(**values), name)


def plot(stage: int, drawn: list[Plot], work: Work) -> Verdict:
    """The best of the plots drawn since the previous part's."""

    def showing(stage: int) -> Iterator[tuple[Plot, Series]]:
        wanted = [exact.distribution(stage, work.rules), *work.own_distributions(stage)]
        wanted += [values[part] for values in wanted if values.size == 41 for part in (slice(40), slice(1, 41))]
        for one in drawn:
            for curve in plots.curves(one):
                if any(plots.shows(curve, values, 0.01 * abs(values).max()) for values in wanted):
                    yield one, curve

    if verdicts := [_presentation(stage, *found, work) for found in showing(stage)]:
        return max(verdicts, key=lambda verdict: verdict.share)
    key = "old plot" if any(any(showing(old)) for old in range(stage)) else "other plot" if drawn else "no plot"
    raise hint(key, name=DISTRIBUTIONS[stage])


def _presentation(stage: int, drawn: Plot, curve: Series, work: Work) -> Verdict:
    faults, x = {}, curve["x"]
    if curve["kind"] != "stems":
        faults[hint("no stems")] = NOT_STEMS
    if not drawn["title"]:
        faults[hint("no title")] = NO_TITLE
    elif stage == 0 and not _SAYS_DICE.search(drawn["title"]):
        faults[hint("vague title")] = NO_TITLE / 2
    charged = any(model.layout.size == 41 or "shifted" in model.layout.habits for model in work.before(stage + 1))
    if not charged and not np.allclose(x, np.arange(x.size), rtol=0, atol=0.45):
        faults[hint("positions", first=x[0], last=x[-1])] = POSITIONS
    message = "\n".join(fault.message for fault in faults) or "Correct."
    return Verdict(1 - sum(faults.values()), message, tuple(fault.name for fault in faults))
