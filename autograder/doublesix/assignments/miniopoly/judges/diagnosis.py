"""Which known mistakes a wrong turn makes.

A mistake is named only if a variant with it reproduces all that was seen or, failing that, all that was seen wherever
no other broken rule has a hand. A near fit names nothing.
"""

from collections.abc import Callable, Sequence
from functools import partial, reduce

import numpy as np

from ..probes.turn_law import plenty
from ..rules import Rules
from . import blame
from .comparison import Comparison, Observed, compare, differing
from .mistakes import Misreading, suspects
from .variants import Variant

MOST_TRIALS = 700
"""Variants to try in one search: about a second's work."""

View = Callable[[Comparison], Comparison]


def build(rules: Rules, misreadings: Sequence[Misreading]) -> Variant:
    return reduce(lambda variant, one: one.apply(variant), misreadings, Variant.right(rules))


def diagnose(observed: Observed, rules: Rules) -> list[Misreading]:
    truth, rich = compare(observed, Variant.right(rules)), observed.starts[:, 1] == plenty(rules)
    # For speed, search on a spread of the poor starts: those with a dollar, and some at which something is wrong.
    poor = np.unique(truth.index[differing(truth) & ~rich[truth.index]])
    few = observed.only([*np.flatnonzero(rich | (observed.starts[:, 1] == 1)), *poor[:: 1 + poor.size // 20]])
    at = (few.cash == plenty(rules)) & (few.left > 0) & (few.left < 1e6)
    candidates = suspects(rules, few.square[at], few.end[at], (few.left - few.cash)[at], few.share[at])

    def proven(known: list[Misreading], hopefuls: list[Misreading], view: View) -> list[Misreading]:
        misreadings = _nearest(few, lambda more: build(rules, [*known, *more]), hopefuls, view)
        rows = view(compare(observed, build(rules, known + misreadings)))
        return [] if differing(rows).any() else misreadings

    if found := proven([], candidates, lambda rows: rows):
        return found
    while True:
        rows = compare(observed, build(rules, found))
        broken = blame.unexplained(rows, rules)
        for rule in broken:
            if any(one.rule == rule for one in found):
                continue
            # Where a view cannot tell two mistakes apart, the one that fits better elsewhere comes first.
            hopefuls = [one for one in candidates if one.rule == rule]
            hopefuls.sort(key=lambda one: _misfit(compare(few, build(rules, [*found, one]))))
            if misreadings := proven(found, hopefuls, partial(blame.view, rule, set(broken), plenty(rules))):
                found += misreadings
                break
        else:
            return found


def _misfit(rows: Comparison) -> float:
    gaps = abs(rows.seen - rows.expected)  # squared for a sample, whose noise then favours no variant
    return round(float(gaps.sum() if rows.exact else rows.calls @ gaps**2 / rows.calls.max()), 9)


def _nearest(
    seen: Observed, model: Callable[[list[Misreading]], Variant], hopefuls: list[Misreading], view: View
) -> list[Misreading]:
    """Add whichever mistake brings the variant nearest to the student's law, until none does."""
    misfits: dict[Variant, float] = {}

    def misfit(misreadings: list[Misreading]) -> float:
        if (variant := model(misreadings)) not in misfits:
            misfits[variant] = _misfit(view(compare(seen, variant)))
        return misfits[variant]

    found: list[Misreading] = []
    while misfit(found) > 1e-8 and len(misfits) < MOST_TRIALS:
        # A mistake replaces any earlier guess at the same thing. Those that helped last time are tried first.
        for some in hopefuls[:8] if found else [], hopefuls:
            trials = [[old for old in found if not _rivals(old, new)] + [new] for new in some if new not in found]
            best = min([found, *([old for old in found if old is not gone] for gone in found), *trials], key=misfit)
            if misfit(best) < misfit(found) - 1e-3:
                break
        else:
            break
        ranks = {id(trial[-1]): misfit(trial) for trial in trials}
        hopefuls, found = sorted(hopefuls, key=lambda one: ranks.get(id(one), np.inf)), best
    for misreading in found[::-1]:
        others = [other for other in found if other is not misreading]
        if misfit(others) <= misfit(found) or not (seen.exact or _likelier(seen, model(found), model(others))):
            found = others
    return found


def _rivals(one: Misreading, other: Misreading) -> bool:
    return one.field == other.field and (not isinstance(one.value, frozenset) or bool(one.value & other.value))


def _likelier(sample: Observed, one: Variant, other: Variant) -> bool:
    """Whether the sample favours one variant by more than luck would."""
    tables = [compare(sample, variant) for variant in (one, other)]
    first, second = ((rows.seen * rows.calls) @ np.log(rows.expected + 1e-6) for rows in tables)
    return bool(first - second > 12)
