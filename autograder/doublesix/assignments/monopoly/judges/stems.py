"""Judging the stem plots of parts (a) to (d)."""

import re
from contextlib import suppress

import numpy as np

from doublesix.checking import Case, Doubt, Mistake, Verdict, plots
from doublesix.checking._drawings.artists import Floats, Plot
from ..rules import DISTRIBUTIONS, PARTS
from . import exact
from .hints import KnownMistake, hint
from .stem_reading import TOLERANCE, Shown, showing
from .work import Work, answer

COSTS = {"merged": 0.5, "out of order": 0.5, "no stems": 0.4, "positions": 0.2, "vague title": 0.15}
COSTS |= dict.fromkeys(["no title", "missing", "hidden", "scale"], 0.3)
"""What a plot of the right values can lose."""

_SAYS_DICE = re.compile(r"dice|\bdie\b|roll|2d6|\b(no|without)\b.*(jail|card|special)", re.I)
_PAID = " That cost points in an earlier plot, and not again."


def plot(stage: int, case: Case) -> Verdict:
    """The best of the plots drawn since the previous part's. A mistake in a function that plots share costs once."""
    drawn, work = case.evidence["plots"], Work(case.earlier, case.rules)
    paid: set[str] = set()
    misdrawn = []
    for old in range(stage):
        earlier = case.earlier.get(check := f"{PARTS[old]}_plot")
        if earlier and check not in case.doubts and {*earlier["helpers"]} & {*case.evidence["helpers"]}:
            found = _best(old, earlier["plots"], work, paid)
            paid.update(mistake.key for mistake in found or [])
            misdrawn += [_heights(earlier["plots"])] if found is None else []
    mistakes = _best(stage, drawn, work, paid)
    if mistakes is None:
        failure = Doubt(plots.UNREAD) if plots.unread(drawn) else _no_match(stage, drawn, work, case)
        # A function that draws the same whatever it is given, or nothing, earns nothing.
        follows = any(misdrawn) and _heights(drawn) not in [[], *misdrawn] and work.own_distributions(stage)
        if follows and isinstance(failure, KnownMistake) and failure.key == "other plot":
            return Verdict(1, failure.message + _PAID)
        raise failure
    share = max(0.0, 1 - _cost(mistakes, paid))
    new = {one.key: one.name for one in mistakes if one.key not in paid}
    if "no stems" in new and any(one["unread"] for one in drawn):  # dots on hand-made stems, perhaps
        return Doubt(plots.UNREAD).verdict(share)
    lines = [mistake.message + _PAID * (mistake.key in paid) for mistake in mistakes]
    return Verdict(share, "\n".join(lines) or "Correct.", tuple(new.values()))


def _heights(drawn: list[Plot]) -> list[float]:
    return [height for one in drawn for series in one["series"] for height in series["y"].tolist()]


def _no_match(stage: int, drawn: list[Plot], work: Work, case: Case) -> Exception:
    own = work.own_distributions(stage)
    models = not (own and stage in work.distributions) and case.doubts.keys() & PARTS[: stage + 1]
    if models or (not drawn and any(check.endswith("_plot") for check in case.doubts)):
        return Doubt("This plot builds on an earlier part, which waits for a person too.")
    name = DISTRIBUTIONS[stage]
    if not drawn:
        return hint("no plot", name=name)
    if any(showing(drawn, _wanted(stage, work))):
        return hint("unseen")
    if not own and (stage not in work.distributions or any(showing(drawn, [work.distributions[stage]]))):
        return hint("no model", name=name)
    # A level line across wrong stems is not the plot of (a).
    kinds = {shown.series["kind"] for old in range(stage) for shown in showing(drawn, _wanted(old, work))}
    old = "stems" in kinds or (kinds and all(len(one["series"]) == 1 for one in drawn))
    return hint("old plot" if old else "other plot", name=name)


def _cost(mistakes: list[KnownMistake], paid: set[str]) -> float:
    return sum(COSTS[mistake.key] for mistake in mistakes if mistake.key not in paid)


def _best(stage: int, drawn: list[Plot], work: Work, paid: set[str]) -> list[KnownMistake] | None:
    """The mistakes of the plot that shows π best; None if none shows it."""
    seen = []
    for shown in showing(drawn, _wanted(stage, work)):
        if (mistakes := _mistakes(stage, shown, work)) == []:
            return mistakes
        seen += [mistakes] if mistakes else []
    return min(seen, key=lambda mistakes: (_cost(mistakes, paid), len(mistakes)), default=None)


def _wanted(stage: int, work: Work) -> list[Floats]:
    """The true π and the student's own, which beside a real matrix may be of any length."""
    wanted = [exact.distribution(stage, work.rules), *work.own_distributions(stage)]
    if work.earnest(stage) and stage not in work.distributions:
        with suppress(Mistake):
            wanted.append(answer(work.found, DISTRIBUTIONS[stage]).real.ravel())
    wanted += [pi[part] for pi in wanted if pi.size == 41 for part in (slice(40), slice(1, 41))]
    return [pi for pi in wanted if pi.size > 30 and np.isfinite(pi).all() and pi.any()]


def _mistakes(stage: int, shown: Shown, work: Work) -> list[KnownMistake] | None:
    """None if the axis limits leave nothing to see."""
    series, title = shown.series, shown.plot["title"]
    renumbered = any(model.layout.size == 41 or "shifted" in model.layout.habits for model in work.before(stage + 1))
    mistakes = [mistake for mistake in shown.mistakes if not (renumbered and mistake.key == "positions")]
    if series["kind"] != "stems" and not (series["kind"] == "bars" and series["width"].max() <= 0.3):
        mistakes.append(hint("no stems"))
    if not title:
        mistakes.append(hint("no title"))
    elif stage == 0 and not _SAYS_DICE.search(title):
        mistakes.append(hint("vague title"))
    frame, true = shown.plot.copy(), exact.distribution(stage, work.rules)
    if shown.pi.size != true.size or abs(shown.pi - true).max() > TOLERANCE * true.max():
        # Limits that suit the true π are no new mistake when the student's own does not fit them.
        frame["xlim" if series["horizontal"] else "ylim"], frame["linear"] = [-np.inf, np.inf], False
    in_view = plots.seen(frame, series)[abs(series["y"]) > TOLERANCE * abs(series["y"]).max()]
    if hidden := int((in_view < 0.97).sum()):
        mistakes.append(hint("hidden", count=hidden))
    return mistakes if in_view.any() else None
