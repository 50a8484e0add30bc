"""The mark for the turn: each rule that it keeps earns its points."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from doublesix.assignments.miniopoly import samples
from doublesix.assignments.miniopoly.comparison import Comparison, Observed, compare, explain, miscounted
from doublesix.assignments.miniopoly.diagnosis import blame, example
from doublesix.assignments.miniopoly.mistakes import advice, suspects
from doublesix.assignments.miniopoly.probe_turn import RUN_START, plenty
from doublesix.assignments.miniopoly.rules import SQUARES, Rules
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
        self.lines += line.split("\n") if rule else [line]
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
    wrong = _wrong(truth, observed.exact, alpha / 2)
    if wrong.any():
        variant = _name_mistakes(observed, truth, wrong, rules, found)
        rows = compare(observed, variant)
        unexplained = _wrong(rows, observed.exact, alpha / 2)
        blamed = blame(rows, unexplained, rich, observed.exact)
        found.broken |= blamed
        if blamed == {"doubles"} and (rows.impossible & (rows.left > 0) & (rows.step > 14)).any():
            found.add(
                "doubles", "Your player moves again after doubles. There is no extra roll.", "roll again on doubles"
            )
        if evidence["crash"]:
            found.add(None, *evidence["crash"])
            wrong = truth.impossible & ~np.isnan(truth.end)
        # An example of what has no name is worth more than one of what has.
        places = (rows.index * 1000 + rows.end)[unexplained]
        fresh = wrong & np.isin(truth.index * 1000 + truth.end, places)
        if wrong.any():
            found.lines.append(example(truth, fresh if fresh.any() else wrong, rich, observed.exact))
    elif not observed.exact:
        for fault in _dependence(evidence["run"], rules, alpha / 2):
            found.add(*fault)
    if observed.exact and "sample" in evidence:
        real = compare(Observed(evidence["sample"], False), variant)
        if miscounted(real, False, alpha / 2).any() and not (real.impossible.any() and found.broken):
            found.add("dice", SEEDS.message, SEEDS.name)
    if not found.lines:
        how = "exactly" if observed.exact else f"in {observed.calls.sum():,.0f} turns"
        return Verdict(1, f"Correct: from every square, with much cash or little, your turn follows the rules {how}.")
    broken = found.broken or {"dice"}
    kept = [rule for rule in POINTS if rule not in broken]
    lines = list(dict.fromkeys(found.lines[::-1]))[::-1]  # advice that several hints share follows the last of them
    summary = f"Rules to look at again: {', '.join(TITLES.get(rule, rule) for rule in POINTS if rule in broken)}."
    share = sum(POINTS[rule] for rule in kept) / sum(POINTS.values())
    return Verdict(share, "\n".join([*lines, summary]), tuple(dict.fromkeys(found.names)))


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
        found.add(slip.rule, advice(slip, slips), slip.name)
    return variant


def _dependence(run: Any, rules: Rules, alpha: float) -> Iterator[tuple[str, str, str]]:
    """Faults that no single turn shows: each is a rule, a hint and a name."""
    ends, cash = run.T
    steps = [(6 - abs(total - 7)) / 36 for total in range(2, 13)]
    deck = [rules.cards.count(card) / len(rules.cards) for card in set(rules.cards)]
    if not samples.independent(ends, steps, alpha / 2):
        yield "dice", "Your rolls depend on earlier ones. Roll afresh in every turn.", "do not roll afresh"
    elif not samples.independent(cash[ends == RUN_START + 7], deck, alpha / 2):
        hint = "Your cards depend on earlier ones. Each card is put back, so draw from all of them every time."
        yield "cards", hint, "do not put cards back"
