"""Judging the stem plots of parts (a) to (d)."""

import re

import numpy as np

from doublesix.checking import Case, Doubt, Mistake, Verdict, plots, total
from doublesix.checking.matrices import Floats
from doublesix.checking.plots import Plot
from ..rules import DISTRIBUTIONS, PARTS
from . import exact
from .costs import COSTS, TOLERANCES
from .hints import hint
from .stem_reading import Shown, showing
from .work import Work

_SAYS_DICE = re.compile(r"dice|\bdie\b|roll|2d6|\b(no|without)\b.*(jail|card|special)", re.I)
_PAID = " That cost points in an earlier plot, and not again."


def plot(stage: int, case: Case) -> Verdict:
    """The best of the plots drawn since the previous part's. A mistake in a function that plots share costs once."""
    drawn, work, check = case.evidence["plots"], Work.of(case), f"{PARTS[stage]}_plot"
    paid: set[str] = set()
    misdrawn = []
    for old in (f"{part}_plot" for part in PARTS[:stage]):
        earlier = case.earlier.get(old)
        if earlier and old not in case.doubts and {*earlier["helpers"]} & {*case.evidence["helpers"]}:
            paid |= work.kinds(old)
            misdrawn += [] if old in work.mistakes else [_heights(earlier["plots"])]
    if (mistakes := _best(stage, drawn, work, paid)) is None:
        work.mistakes.pop(check, None)
        failure = Doubt(plots.UNREAD) if plots.unread(drawn) else _no_match(stage, drawn, work, case)
        # A function that draws the same whatever it is given, or nothing, earns nothing.
        follows = any(misdrawn) and _heights(drawn) not in [[], *misdrawn] and work.own_distributions(stage)
        if follows and isinstance(failure, Mistake) and failure.kind == "other plot":
            return Verdict(1, failure.message + _PAID)
        raise failure
    work.mistakes[check] = mistakes
    verdict = total(Verdict(1, one.message + _PAID) if one.kind in paid else one for one in mistakes)
    if "no stems" in work.kinds(check) - paid and any(one["unread"] for one in drawn):  # hand-made stems, perhaps
        return Doubt(plots.UNREAD).verdict(verdict.share)
    return verdict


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


def _best(stage: int, drawn: list[Plot], work: Work, paid: set[str]) -> list[Mistake] | None:
    """The mistakes of the plot that shows π best; None if none shows it."""
    seen = []
    for shown in showing(drawn, _wanted(stage, work)):
        if (mistakes := _mistakes(stage, shown, work)) == []:
            return mistakes
        seen += [mistakes] if mistakes else []
    return min(seen, key=lambda some: (sum(one.cost for one in some if one.kind not in paid), len(some)), default=None)


def _wanted(stage: int, work: Work) -> list[Floats]:
    """The true π and the student's own, which beside a real matrix may be of any length."""
    wanted = [exact.distribution(stage, work.rules), *work.own_distributions(stage)]
    if work.earnest(stage) and stage not in work.distributions and (own := work.seen[DISTRIBUTIONS[stage]]).usable:
        wanted.append(own.value.real.ravel())
    wanted += [pi[part] for pi in wanted if pi.size == 41 for part in (slice(40), slice(1, 41))]
    return [pi for pi in wanted if pi.size > 30 and np.isfinite(pi).all() and pi.any()]


def _mistakes(stage: int, shown: Shown, work: Work) -> list[Mistake] | None:
    """None if the axis limits leave nothing to see."""
    series, title, room = shown.series, shown.plot["title"], TOLERANCES.stem_height
    renumbered = any(model.layout.size == 41 or "shifted" in model.layout.habits for model in work.before(stage + 1))
    mistakes = [mistake for mistake in shown.mistakes if not (renumbered and mistake.kind == "positions")]
    if series["kind"] != "stems" and not (series["kind"] == "bars" and series["width"].max() <= 0.3):
        mistakes.append(hint("no stems", cost=COSTS.no_stems))
    if not title:
        mistakes.append(hint("no title", cost=COSTS.no_title))
    elif stage == 0 and not _SAYS_DICE.search(title):
        mistakes.append(hint("vague title", cost=COSTS.vague_title))
    frame, true = shown.plot.copy(), exact.distribution(stage, work.rules)
    if shown.pi.size != true.size or abs(shown.pi - true).max() > room * true.max():
        # Limits that suit the true π are no new mistake when the student's own does not fit them.
        frame["xlim" if series["horizontal"] else "ylim"], frame["linear"] = [-np.inf, np.inf], False
    in_view = plots.seen(frame, series)[abs(series["y"]) > room * abs(series["y"]).max()]
    if hidden := int((in_view < 0.97).sum()):
        mistakes.append(hint("hidden", cost=COSTS.missing_stems, count=hidden))
    return mistakes if in_view.any() else None
