"""The student's law of a turn beside a variant's, and the search for the known mistakes that explain a difference."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from doublesix.assignments.miniopoly.mistakes import Slip
from doublesix.assignments.miniopoly.probe_turn import NOWHERE
from doublesix.assignments.miniopoly.rules import JAIL, SQUARES
from doublesix.assignments.miniopoly.variants import Variant, outcomes
from doublesix.checking import chance
from doublesix.checking.law import TOLERANCE

MOST_TRIALS = 700
"""Variants to try for one function: about a second's work."""


class Observed:
    """The probe's table, with each row's share of its start."""

    def __init__(self, table: Any, exact: bool) -> None:
        self.table, self.exact = table[table[:, 4] > 1e-9], exact
        starts, self.index = np.unique(self.table[:, :2], axis=0, return_inverse=True)
        self.starts, self.index = starts.astype(np.int64), self.index.ravel()
        self.square, self.cash, self.end, self.left, weight = self.table.T
        self.calls = np.bincount(self.index, weight)
        self.share = weight / self.calls[self.index]
        self.keys = _keys(self.index, self.end, self.left)

    def only(self, starts: Any) -> "Observed":
        return Observed(self.table[np.isin(self.index, starts)], self.exact)


def _keys(index: Any, end: Any, left: Any) -> Any:
    """One number for each start and outcome. Outcomes that no variant has share their start's key 0."""
    usual = (end == np.round(end)) & (left == np.round(left)) & (abs(end) < 100) & (abs(left) < 2**22)
    return (index << 32) + np.where(usual, (end + 101) * 2**23 + left + 2**22, 0).astype(np.int64)


@dataclass
class Comparison:
    """A row for each start and outcome that either side has. `index` says which of the observed starts."""

    index: Any
    square: Any
    cash: Any
    end: Any
    left: Any
    seen: Any
    expected: Any
    calls: Any

    @property
    def impossible(self) -> Any:
        return (self.seen > 0) & (self.expected == 0)

    @property
    def step(self) -> Any:
        return (self.end - self.square) % SQUARES


def compare(observed: Observed, variant: Variant) -> Comparison:
    end, left, chances = outcomes(variant, observed.starts)
    index = np.broadcast_to(np.arange(len(end))[:, None], end.shape)
    keys = np.append(observed.keys, _keys(index, end, left))
    _, first, row = np.unique(keys, return_index=True, return_inverse=True)
    theirs, ours = np.split(row, [observed.keys.size])
    at = keys[first] >> 32
    return Comparison(
        at,
        observed.starts[at, 0],
        observed.starts[at, 1],
        np.append(observed.end, end)[first],
        np.append(observed.left, left)[first],
        np.bincount(theirs, observed.share, first.size),
        np.bincount(ours, np.tile(chances, len(end)), first.size),
        observed.calls[at],
    )


def miscounted(rows: Comparison, exact: bool, alpha: float) -> Any:
    """The rows whose frequency is wrong. A sample of the expected law has any with probability at most `alpha`.

    Besides each row alone, rows are pooled over the starts by distance moved, by gain and by cash left, which finds
    slight but widespread faults. A pooled count is a sum of unlike coin flips, whose tails are no heavier than the
    binomial's with the same mean (Hoeffding 1956).
    """
    if exact:
        return abs(rows.seen - rows.expected) > TOLERANCE
    moved = (rows.end != NOWHERE) & (rows.square != JAIL)
    calls = rows.calls[np.unique(rows.index, return_index=True)[1]].sum()
    counts = (rows.seen * rows.calls).round()
    wrong = np.zeros(counts.size, bool)
    for pool in np.where(moved, rows.step, -1), rows.left - rows.cash, rows.left.clip(-1, 2):
        group = np.unique(pool, return_inverse=True)[1]
        shares = np.bincount(group, rows.expected * rows.calls) / calls
        if (worst := chance.outlier(np.bincount(group, counts), calls, shares, alpha / 4)) is not None:
            wrong |= group == worst
    if (worst := chance.outlier(counts, rows.calls, rows.expected, alpha / 4)) is not None:
        wrong[worst] = True
    return wrong


def explain(observed: Observed, right: Variant, suspects: Sequence[Slip]) -> tuple[Variant, list[Slip]]:
    """Add whichever mistake brings the variant nearest to the student's law, until none does. Keep the sure ones."""
    weight = observed.calls / observed.calls.max()
    misfits: dict[Variant, float] = {}

    def build(slips: Sequence[Slip]) -> Variant:
        return reduce(lambda variant, slip: slip.apply(variant), slips, right)

    def misfit(slips: Sequence[Slip]) -> float:
        if (variant := build(slips)) not in misfits:
            rows = compare(observed, variant)
            gaps = abs(rows.seen - rows.expected)  # squared for a sample, whose noise then favours no variant
            misfits[variant] = float(gaps.sum() if observed.exact else weight[rows.index] @ gaps**2)
        return misfits[variant]

    found: list[Slip] = []
    while misfit(found) > 1e-9 and len(misfits) < MOST_TRIALS:
        # A mistake replaces any earlier guess at the same thing. Those that helped last time are tried first.
        for hopefuls in suspects[:8] if found else [], suspects:
            trials = [[old for old in found if not _rivals(old, new)] + [new] for new in hopefuls if new not in found]
            best = min([found, *([old for old in found if old is not gone] for gone in found), *trials], key=misfit)
            if misfit(best) < misfit(found) - 1e-3:
                break
        else:
            break
        ranks = {id(trial[-1]): misfit(trial) for trial in trials}
        suspects, found = sorted(suspects, key=lambda slip: ranks.get(id(slip), np.inf)), best
    for slip in found[::-1]:
        others = [other for other in found if other is not slip]
        if not _shown(observed, build(found), build(others)):
            found = others
    return build(found), found


def _rivals(one: Slip, other: Slip) -> bool:
    return one.field == other.field and (not isinstance(one.value, frozenset) or bool(one.value & other.value))


def _shown(observed: Observed, with_it: Variant, without: Variant) -> bool:
    """Whether what a mistake would take away is really gone, and what it would bring is really there."""
    tables = [compare(observed, variant) for variant in (with_it, without)]
    keys = [_keys(rows.index, rows.end, rows.left) for rows in tables]
    every = np.union1d(*keys)
    seen, calls, new, old = np.zeros((4, every.size))
    for rows, key, expected in zip(tables, keys, (new, old), strict=True):
        at = every.searchsorted(key)
        seen[at], calls[at], expected[at] = rows.seen, rows.calls, rows.expected
    change = new - old
    for side in change > 1e-9, change < -1e-9:
        if not (calls * change * (seen - old))[side].sum() > 0.7 * (calls * change**2)[side].sum():
            return False
    return observed.exact or bool((seen * calls) @ np.log((new + 1e-6) / (old + 1e-6)) > 12)
