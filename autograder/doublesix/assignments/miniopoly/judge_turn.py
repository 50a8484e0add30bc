"""Which rules the student's turn keeps, what its mistakes are called, and the smallest case that shows one."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from doublesix.assignments.miniopoly.comparison import Comparison, Observed, compare, explain, miscounted
from doublesix.assignments.miniopoly.mistakes import dollars, suspects
from doublesix.assignments.miniopoly.probe_turn import NOWHERE, plenty
from doublesix.assignments.miniopoly.rules import CARD_SQUARES, JAIL, SQUARES, Rules
from doublesix.assignments.miniopoly.variants import Variant
from doublesix.checking import Mistake, Verdict

POINTS = {"dice": 3, "go": 2, "rent": 2, "cards": 2, "doubles": 2, "jail": 2, "bankruptcy": 2}
TITLES = {"dice": "the dice and the move", "go": "GO", "rent": "rent and free squares"}

SEEDS = Mistake(
    "Your function seeds its random generator on every call, so it rolls the same dice again and again. "
    "Seed once, outside the function, or not at all.",
    "seed the generator inside the turn",
)


@dataclass
class _Findings:
    broken: set[str] = field(default_factory=set)
    lines: list[str] = field(default_factory=list)
    names: list[str] = field(default_factory=list)

    def add(self, rule: str | None, line: str, name: str) -> None:
        self.broken |= {rule} if rule else set()
        self.lines.append(line)
        self.names.append(name)


def _observed(evidence: dict[str, Any]) -> Observed:
    return Observed(evidence.get("exact", evidence.get("sample")), "exact" in evidence)


def _right(rules: Rules) -> Variant:
    return Variant(tuple(sorted(rules.cards)), rules.jail_fine, rules.doubles_bonus)


def proven(evidence: dict[str, Any], rules: Rules) -> bool:
    """Whether the turn is known, and not just likely, to follow the rules."""
    return "sample" not in evidence and not miscounted(compare(_observed(evidence), _right(rules)), True, 0).any()


def degenerate(evidence: dict[str, Any], rules: Rules) -> Mistake | None:
    """Why this is no attempt at a turn, if it is none: it must move the player forward, and at random."""
    seen = _observed(evidence)
    rich = seen.cash == plenty(rules)
    step = (seen.end - seen.square) % SQUARES
    forward = rich & (seen.left > 0) & (step >= 1) & (step <= 14)
    moves = seen.share[forward].sum() > 0.4 * SQUARES and np.unique(step[forward]).size > 2
    if moves and (seen.share[rich].min() < 1 or not seen.exact and seen.calls.max() == 1):
        return None
    if evidence["crash"]:
        return Mistake(*evidence["crash"])
    if evidence["seeded"]:
        return SEEDS
    if np.median(seen.end[rich]) > 2 * SQUARES > np.median(seen.left[rich]):
        return Mistake("You return the cash first. The order is `state, cash`.", "return (cash, state)")
    return Mistake(
        "Your function does not move the player by a roll of the dice, so none of the rules can be seen at work. "
        "Begin by rolling two dice and moving by their sum.",
        "do not move by the dice",
    )


def verdict(evidence: dict[str, Any], rules: Rules, alpha: float) -> Verdict:
    if nothing := degenerate(evidence, rules):
        return nothing.verdict()
    observed, right, rich = _observed(evidence), _right(rules), plenty(rules)
    truth = rows = compare(observed, right)
    found, variant = _Findings(), right
    wrong = _wrong(truth, observed.exact, alpha)
    if wrong.any():
        variant = _name_mistakes(observed, truth, wrong, rules, found)
        rows = compare(observed, variant)
        unexplained = _wrong(rows, observed.exact, alpha)
        found.broken |= _blame(rows, unexplained, rich, observed.exact)
        if evidence["crash"]:
            found.add(None, *evidence["crash"])
        if unexplained.any():  # an example of what has no name is worth more than one of what has
            places = rows.index[unexplained] * 1000 + rows.end[unexplained]
            fresh = wrong & np.isin(truth.index * 1000 + truth.end, places)
            wrong = fresh if fresh.any() else wrong
        if not evidence["crash"] or (truth.impossible & ~np.isnan(truth.end) & wrong).any():
            found.lines.append(_example(truth, wrong & ~np.isnan(truth.end), observed.exact))
    if observed.exact and "sample" in evidence:
        real = compare(Observed(evidence["sample"], False), variant)
        if miscounted(real, False, alpha).any() and not (real.impossible.any() and found.broken):
            found.add("dice", SEEDS.message, SEEDS.name)
    if not found.lines:
        how = "exactly" if observed.exact else f"in {observed.calls.sum():,.0f} turns"
        return Verdict(1, f"Correct: from every square, with much cash or little, your turn follows the rules {how}.")
    broken = found.broken or {"dice"}
    kept = [rule for rule in POINTS if rule not in broken]
    summary = f"Rules to look at again: {', '.join(TITLES.get(rule, rule) for rule in POINTS if rule in broken)}."
    share = sum(POINTS[rule] for rule in kept) / sum(POINTS.values())
    return Verdict(share, "\n".join([*dict.fromkeys(found.lines), summary]), tuple(dict.fromkeys(found.names)))


def _wrong(rows: Comparison, exact: bool, alpha: float) -> Any:
    if exact or not rows.impossible.any():
        return rows.impossible | miscounted(rows, exact, alpha)
    return rows.impossible


def _name_mistakes(observed: Observed, truth: Comparison, wrong: Any, rules: Rules, found: _Findings) -> Variant:
    rich = observed.starts[:, 1] == plenty(rules)
    # For speed, use a spread of the poor starts: those with a dollar, and some at which something is wrong.
    poor = np.unique(truth.index[wrong & ~rich[truth.index]])
    few = observed.only([*np.flatnonzero(rich | (observed.starts[:, 1] == 1)), *poor[:: 1 + poor.size // 20]])
    at = (few.cash == plenty(rules)) & (few.left > 0) & (few.left < 1e6)
    candidates = suspects(rules, few.square[at], few.end[at], (few.left - few.cash)[at], few.share[at])
    variant, slips = explain(few, _right(rules), candidates)
    for slip in sorted(slips, key=lambda slip: list(POINTS).index(slip.rule)):
        found.add(slip.rule, slip.hint, slip.name)
    return variant


def _blame(rows: Comparison, wrong: Any, rich: int, exact: bool) -> set[str]:
    """The fewest rules that account for the wrong outcomes, and those which are never seen to work."""
    wealthy, moved = rows.cash == rich, (rows.square != JAIL) & (rows.end != NOWHERE)
    on_card = np.isin(rows.end, CARD_SQUARES)
    involves = {
        "jail": (rows.square == JAIL) | (rows.end == JAIL),
        "go": moved & ((rows.end < rows.square) | (rows.end >= SQUARES)),
        "cards": on_card,
        "doubles": moved & (rows.step % 2 == 0) & (rows.seen + rows.expected < 1.5 / 36),
        "rent": ~on_card & (rows.end != JAIL) & (rows.end != NOWHERE),
        "dice": moved & ((rows.step < 2) | (rows.step > 12)),
    }
    good = (rows.seen > 0) & (rows.expected > 0)
    broken = {rule for rule in ("jail", "go", "cards", "rent") if not (involves[rule] & good & wealthy).any()}
    if not (good & moved & wealthy & np.isin(rows.step, (2, 10, 12)) & involves["doubles"]).any() and exact:
        broken.add("doubles")
    if (rows.expected[rows.left <= 0].sum() > 0 or not exact) and not good[rows.left <= 0].any() and wrong.any():
        broken.add("bankruptcy")
    # Poor starts speak of bankruptcy only where the same square is right with plenty of cash.
    if (wrong & ~wealthy & ~np.isin(rows.square, rows.square[wrong & wealthy])).any():
        broken.add("bankruptcy")
    crashed = np.isin(rows.index, rows.index[np.isnan(rows.end)])
    left = wealthy & ~np.isnan(rows.end) & (rows.impossible | (rows.seen == 0) & (exact | crashed))
    if (wrong & wealthy).any() and not left.any():  # the right outcomes, at the wrong rates
        only = [rule for rule in ("jail", "cards", "doubles") if involves[rule][wrong & wealthy].all()]
        return broken | {only[0] if only else "dice"}
    while left.any():
        rule = max(involves, key=lambda rule: (left & involves[rule]).sum() / (1 + (wealthy & involves[rule]).sum()))
        if not (left & involves[rule]).any():
            return broken | {"bankruptcy"}
        broken.add(rule)
        left &= ~involves[rule]
    return broken


def _example(rows: Comparison, wrong: Any, exact: bool) -> str:
    """The simplest wrong outcome: an impossible one if there is any, with plenty of cash, from the lowest square."""
    gap = 0 if exact else -abs(rows.seen - rows.expected) * np.sqrt(rows.calls) * ~rows.impossible
    order = np.lexsort((rows.step, rows.square, rows.cash < 1000, gap + 0 * rows.seen, ~rows.impossible, ~wrong))
    at = order[0]
    start = f"Starting on square {rows.square[at]} with {dollars(rows.cash[at])}, your function"
    end, left = rows.end[at], rows.left[at]
    outcome = f"on square {end:g} with {dollars(left)}" if left > 0 else f"with {dollars(left)}"
    outcome = "bankrupt" if left == 0 else outcome
    if not rows.impossible[at]:
        seen = f"with probability {rows.seen[at]:.4f}" if exact else f"in {rows.seen[at]:.2%} of our calls"
        happens = f"ends {outcome} {seen}" if rows.seen[at] or not exact else f"never ends {outcome}"
        return f"{start} {happens}. By the rules that has probability {rows.expected[at]:.4f}."
    here = (rows.index == rows.index[at]) & (rows.expected > 0)
    there = here & (rows.end == end)
    missing = here & (rows.seen < rows.expected - 1e-9) & exact
    if left < 0:
        expected = "cash is never below $0"
    elif there.any():
        amounts = rows.left[there & missing if (there & missing).any() else there]
        expected = f"that turn leaves {' or '.join(map(dollars, amounts))}"
    else:
        expected = "no turn from there ends " + ("bankrupt" if left == 0 else "on that square")
        if 0 < missing.sum() <= 2 and rows.left[first := missing.argmax()] > 0:
            expected += f"; it should end on square {rows.end[first]:g} with {dollars(rows.left[first])}"
    return f"{start} can end {outcome}. By the rules, {expected}."
