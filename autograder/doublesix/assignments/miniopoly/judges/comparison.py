"""The student's law of a turn beside a variant's: where they differ, and the simplest case that shows it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from doublesix.checking.law import misfits
from ..probes.turn_law import NOWHERE
from ..rules import CARD_SQUARES, JAIL, SQUARES
from .costs import ALPHA
from .mistakes import dollars
from .variants import Variant, outcomes, rolls


class Observed:
    """The probe's table, with each row's share of its start. A debt counts as 0 here: it is a mistake of its own."""

    def __init__(self, table: Any, exact: bool) -> None:
        self.table, self.exact = table[table[:, 4] > 1e-9], exact
        self.table[:, 3] = self.table[:, 3].clip(0)
        starts, self.index = np.unique(self.table[:, :2], axis=0, return_inverse=True)
        self.starts, self.index = starts.astype(np.int64), self.index.ravel()
        self.square, self.cash, self.end, self.left, weight = self.table.T
        self.calls = np.bincount(self.index, weight)
        self.share = weight / self.calls[self.index]
        self.keys = keys(self.index, self.end, self.left)

    def only(self, starts: Any) -> "Observed":
        return Observed(self.table[np.isin(self.index, starts)], self.exact)


def keys(index: Any, end: Any, left: Any) -> Any:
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
    """As in a `Law`, 0 where what was seen is exact."""
    doubles: Any
    """Whether the variant reaches this outcome by doubles."""

    @property
    def exact(self) -> bool:
        return not self.calls.any()

    @property
    def impossible(self) -> Any:
        return (self.seen > 0) & (self.expected == 0)

    @property
    def step(self) -> Any:
        return (self.end - self.square) % SQUARES

    @property
    def place(self) -> Any:
        """One number for each start and end square, whatever the cash."""
        return keys(self.index, self.end, np.zeros_like(self.end))

    def where(self, chosen: Any) -> "Comparison":
        return Comparison(*(column[chosen] for column in vars(self).values()))

    def moves(self) -> "Comparison":
        """The same with the money left out: a row for each place."""
        _, first, row = np.unique(self.place, return_index=True, return_inverse=True)
        rows = self.where(first)
        rows.seen, rows.expected, rows.left = np.bincount(row, self.seen), np.bincount(row, self.expected), rows.cash
        return rows


def compare(observed: Observed, variant: Variant) -> Comparison:
    end, left, chances = outcomes(variant, observed.starts)
    index = np.broadcast_to(np.arange(len(end))[:, None], end.shape)
    every = np.append(observed.keys, keys(index, end, left))
    _, first, row = np.unique(every, return_index=True, return_inverse=True)
    theirs, ours = np.split(row, [observed.keys.size])
    at = every[first] >> 32
    return Comparison(
        at,
        observed.starts[at, 0],
        observed.starts[at, 1],
        np.append(observed.end, end)[first],
        np.append(observed.left, left)[first],
        np.bincount(theirs, observed.share, first.size),
        np.bincount(ours, np.tile(chances, len(end)), first.size),
        observed.calls[at] * (not observed.exact),
        np.bincount(ours, np.tile(rolls(variant.dice, variant.cards)[1], len(end)), first.size) > 0,
    )


def miscounted(rows: Comparison, alpha: float = ALPHA.frequencies) -> Any:
    """The rows whose frequency is wrong. A sample of the expected law has any with probability at most `alpha`.

    Besides each row alone, rows are pooled over the starts by distance moved, by gain and by cash left, which finds
    slight but widespread mistakes. A pooled count is a sum of unlike coin flips, whose tails are no heavier than the
    binomial's with the same mean (Hoeffding 1956).
    """
    wrong = misfits(rows.seen, rows.expected, rows.calls, alpha / 4)
    if rows.exact:
        return wrong
    moved = (rows.end != NOWHERE) & (rows.square != JAIL)
    calls = rows.calls[np.unique(rows.index, return_index=True)[1]].sum()
    for pool in np.where(moved, rows.step, -1), rows.left - rows.cash, rows.left.clip(-1, 2):
        group = np.unique(pool, return_inverse=True)[1]
        seen, expected = (np.bincount(group, shares * rows.calls) / calls for shares in (rows.seen, rows.expected))
        wrong |= misfits(seen, expected, calls, alpha / 4)[group]
    return wrong


def differing(rows: Comparison) -> Any:
    """The rows that show a difference. In a sample, impossible outcomes say it best."""
    return rows.impossible | (miscounted(rows) if rows.exact or not rows.impossible.any() else False)


def example(rows: Comparison, wrong: Any, rich: int) -> str:
    """One of the wrong rows: the plainest impossible outcome, or else the outcome whose rate is furthest out."""
    gap = abs(rows.seen - rows.expected) / np.sqrt((rows.expected + 1e-9) / rows.calls.clip(1)) * ~rows.impossible
    plainest = (rows.step, rows.square, rows.step % 2 == 0, np.isin(rows.end, CARD_SQUARES), rows.cash != rich)
    at = np.lexsort((*plainest, -gap.round(6), ~rows.impossible, ~wrong))[0]
    start = f"Starting on square {rows.square[at]} with {dollars(rows.cash[at])}, your function"
    outcome = f"on square {rows.end[at]:g} with {dollars(rows.left[at])}" if rows.left[at] else "bankrupt"
    if rows.impossible[at]:
        amounts = " or ".join(map(dollars, rows.left[(rows.place == rows.place[at]) & (rows.expected > 0)]))
        never = "bankrupt" if not rows.left[at] else "on that square" + " with cash left" * int(rows.cash[at] < rich)
        instead = f"that move leaves {amounts}" if amounts and rows.left[at] else f"no such turn ends {never}"
        return f"{start} can end {outcome}. By the rules, {instead}."
    if not rows.exact:
        happens = f"ended {outcome} in {rows.seen[at] * rows.calls[at]:,.0f} of {rows.calls[at]:,.0f} turns"
    else:
        happens = f"ends {outcome} with probability {rows.seen[at]:.4f}" if rows.seen[at] else f"never ends {outcome}"
    return f"{start} {happens}. By the rules, that has probability {rows.expected[at]:.4f}."
