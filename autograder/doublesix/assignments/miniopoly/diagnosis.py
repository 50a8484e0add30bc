"""For a wrong turn whose mistake has no name: which rule it breaks, and the simplest case that shows it."""

from typing import Any

import numpy as np

from doublesix.assignments.miniopoly.comparison import Comparison
from doublesix.assignments.miniopoly.mistakes import dollars
from doublesix.assignments.miniopoly.probe_turn import NOWHERE
from doublesix.assignments.miniopoly.rules import CARD_SQUARES, JAIL, SQUARES
from doublesix.checking.law import TOLERANCE


def blame(rows: Comparison, wrong: Any, rich: int, exact: bool) -> set[str]:
    """The fewest rules that account for the wrong rows, and those rules which are never seen to work."""
    wealthy, moved = rows.cash == rich, (rows.square != JAIL) & (rows.end != NOWHERE)
    on_card = np.isin(rows.end, CARD_SQUARES)
    involves = {
        "jail": (rows.square == JAIL) | (rows.end == JAIL),
        "go": moved & ((rows.end < rows.square) | (rows.end >= SQUARES)),
        "cards": on_card,
        "doubles": (rows.end != NOWHERE) & (rows.step % 2 == 0) & (rows.expected < 1.5 / 36),
        "rent": ~on_card & (rows.end != JAIL) & (rows.end != NOWHERE),
    }
    good = (rows.seen > 0) & (rows.expected > 0)
    broken = {rule for rule in ("jail", "go", "cards", "rent") if not (involves[rule] & good & wealthy).any()}
    if rows.seen[good & wealthy].sum() < 0.2 * SQUARES:
        return {"dice", "bankruptcy", *involves}
    # Poor starts speak of bankruptcy only where the same square is right with plenty of cash.
    if not good[rows.left <= 0].any() or (wrong & ~wealthy & ~np.isin(rows.square, rows.square[wrong & wealthy])).any():
        broken.add("bankruptcy")
    if not (wrong & wealthy).any():
        return broken

    # What should have happened and did not says more about the rule than what happened in its place.
    gap = rows.expected - rows.seen
    short = wealthy & (gap > TOLERANCE if exact else gap > 4.4 * np.sqrt(rows.expected / rows.calls))
    if not short.any():
        short = wealthy & wrong & ~np.isnan(rows.end)
    by_rarity = sorted(involves, key=lambda rule: (involves[rule] & wealthy & (rows.expected > 0)).sum())
    if single := [rule for rule in by_rarity if short.any() and involves[rule][short].all()]:
        return broken | {single[0]}
    gone = short & (rows.seen < rows.expected / 4)
    if not gone.any():
        return broken | {"dice"}
    while gone.any():
        shares = {rule: (gone & where).sum() / (1 + (wealthy & where).sum()) for rule, where in involves.items()}
        rule = max(shares, key=shares.__getitem__)
        if not shares[rule]:
            break
        broken.add(rule)
        gone &= ~involves[rule]
    return broken


def example(rows: Comparison, wrong: Any, rich: int, exact: bool) -> str:
    """An impossible outcome if there is one, the plainest first; otherwise the outcome whose rate is furthest out."""
    gap = abs(rows.seen - rows.expected) / np.sqrt((rows.expected + 1e-9) / rows.calls) * ~rows.impossible
    plainest = (rows.step, rows.square, np.isin(rows.end, CARD_SQUARES), rows.cash != rich)
    at = np.lexsort((*plainest, -gap.round(6), ~rows.impossible, ~wrong))[0]
    start = f"Starting on square {rows.square[at]} with {dollars(rows.cash[at])}, your function"
    end, left = rows.end[at], rows.left[at]
    outcome = f"on square {end:g} with {dollars(left)}" if left > 0 else f"with {dollars(left)}" if left else "bankrupt"
    if rows.impossible[at]:
        return f"{start} can end {outcome}. By the rules, {_instead(rows, at, rich, exact)}."
    if not exact:
        happens = f"ended {outcome} in {rows.seen[at] * rows.calls[at]:,.0f} of {rows.calls[at]:,.0f} turns"
    else:
        happens = f"ends {outcome} with probability {rows.seen[at]:.4f}" if rows.seen[at] else f"never ends {outcome}"
    return f"{start} {happens}. By the rules, that has probability {rows.expected[at]:.4f}."


def _instead(rows: Comparison, at: int, rich: int, exact: bool) -> str:
    """What should have happened in place of an impossible outcome."""
    if rows.left[at] < 0:
        return "cash is never below $0"
    here = (rows.index == rows.index[at]) & (rows.expected > 0)
    there = here & (rows.end == rows.end[at])
    missing = here & (rows.seen < rows.expected - TOLERANCE if exact else rows.seen == 0)
    spared = rows.cash[at] != rich and rows.left[at] and (here & (rows.left == 0) & (missing | (not exact))).any()
    if spared and not (there & missing).any():
        return "a player who cannot pay and keep at least $1 is bankrupt, with $0"
    if there.any():
        amounts = rows.left[there & missing if (there & missing).any() else there]
        return f"that turn leaves {' or '.join(map(dollars, amounts))}"
    never = f"no turn from there ends {'on that square' if rows.left[at] else 'bankrupt'}"
    if 0 < missing.sum() <= 2 and rows.left[first := missing.argmax()] > 0:
        return f"{never}; one should end on square {rows.end[first]:g} with {dollars(rows.left[first])}"
    return never
