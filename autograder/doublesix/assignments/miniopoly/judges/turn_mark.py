"""The mark for the turn: each rule that it keeps earns its points."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from doublesix.checking import Finding, Mistake, costing
from ..probes.turn_law import RUN_START, plenty
from ..rules import FREE_SQUARES, JAIL, SQUARES, Rules
from . import samples
from .blame import overshoots, unexplained
from .comparison import Comparison, Observed, compare, differing, example, miscounted
from .costs import ALPHA, COSTS, TURN
from .diagnosis import build, diagnose
from .mistakes import advice, dollars
from .variants import Variant

TITLES = {"dice": "the dice and the move", "go": "GO", "rent": "rent and free squares"}

SEEDS = Mistake(
    "Your function seeds its random generator on every call, so it rolls the same dice again and again. "
    "Seed once, outside the function, or not at all.",
    "seed the generator inside the turn",
)

Breach = tuple[str, Mistake]
"""The rule that is broken, if one can be blamed, and what the student is told."""


def _table(evidence: dict[str, Any]) -> Any:
    return evidence.get("exact", evidence.get("sample"))


def _observed(evidence: dict[str, Any]) -> Observed:
    return Observed(_table(evidence), "exact" in evidence)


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
        f"Given {dollars(plenty(rules))}, your function does not move the player on by a random roll and leave them "
        "with cash, so none of the rules can be seen at work.",
        "do not move by the dice",
    )


def mistakes(evidence: dict[str, Any], rules: Rules) -> list[Breach]:
    observed = _observed(evidence)
    truth = compare(observed, Variant.right(rules))
    wrong = differing(truth)
    found = [*(_differences(observed, truth, wrong, rules) if wrong.any() else ()), *_debts(evidence)]
    if evidence["crash"]:
        found.append(("", Mistake(*evidence["crash"])))
    if not observed.exact and not {"dice", "cards", "doubles", "jail"} & {rule for rule, _ in found}:
        found += _dependence(evidence["run"], rules)
    if observed.exact and "sample" in evidence:  # real calls may not take the branches that were followed
        real = compare(Observed(evidence["sample"], False), Variant.right(rules))
        one_outcome_each = len(evidence["sample"]) == len(np.unique(evidence["sample"][:, :2], axis=0))
        if miscounted(real).any() and (not wrong.any() or one_outcome_each):
            found.append(("dice", SEEDS))
    return found


def charged(found: list[Breach]) -> Iterator[Finding]:
    """The points go with the rules, however many mistakes break each."""
    if found:
        yield costing(0, [mistake for _, mistake in found])
        lost = [rule for rule in TURN if rule in dict(found)] or ["dice"]
        summary = f"Rules that earned no points: {', '.join(TITLES.get(rule, rule) for rule in lost)}."
        yield Mistake(summary, cost=sum(getattr(COSTS, rule) for rule in lost))


def praise(evidence: dict[str, Any]) -> str:
    how = "exactly" if "exact" in evidence else f"in {evidence['sample'][:, 4].sum():,.0f} turns"
    return f"Correct: from every square, with much cash or little, your turn follows the rules {how}."


def _differences(observed: Observed, truth: Comparison, wrong: Any, rules: Rules) -> Iterator[Breach]:
    """The mistakes that can be named, and a counterexample for each rule that is broken in some other way."""
    rich = plenty(rules)
    misreadings = sorted(diagnose(observed, rules), key=lambda one: list(TURN).index(one.rule))
    rows = compare(observed, build(rules, misreadings))
    others = unexplained(rows, rules)
    broken = {*others, *(one.rule for one in misreadings)}
    everywhere = any(one.field == "charged" and one.value < set(FREE_SQUARES) for one in misreadings)
    for misreading in misreadings:
        rule = misreading.rule
        if misreading.field == "charged":  # one wrong condition charges on every kind of square; so does a lack of jail
            rule = "rent" if everywhere else "jail" if misreading.value == {JAIL} and "jail" in broken else rule
        yield rule, Mistake(advice(misreading, misreadings), misreading.name)
    if others.keys() - {"go", "bankruptcy"} == {"doubles"} and overshoots(rows):
        text = "After doubles, your player can move on further. There is no extra roll."
        yield "", Mistake(text, "roll again on doubles")
    crashed = np.isnan(truth.end)
    if crashed.any():  # which has its own message, and leaves every rate from that start too low
        wrong = wrong & ~crashed & (truth.impossible | ~np.isin(truth.index, truth.index[crashed]))
    shown = {
        rule: np.isin(truth.place, places) & (wrong | (truth.seen == 0) & ~crashed.any())
        for rule, places in others.items()
    }
    for rule, rows_shown in shown.items():
        yield rule, Mistake(example(truth, rows_shown, rich) if rows_shown.any() else "")
    if wrong.any() and not any(rows_shown.any() for rows_shown in shown.values()):
        yield "", Mistake(example(truth, wrong, rich))


def _debts(evidence: dict[str, Any]) -> Iterator[Breach]:
    table = _table(evidence)
    for square, cash, _, left, _ in table[table[:, 3] < 0][:1]:
        case = f"starting on square {square:g} with {dollars(cash)}, your function can end with {dollars(left)}"
        yield (
            "bankruptcy",
            Mistake(f"You return negative cash: {case}. Report bankruptcy as 0.", "return negative cash"),
        )


def _dependence(run: Any, rules: Rules) -> Iterator[Breach]:
    """Mistakes that no single turn shows."""
    ends, cash = run.T
    steps = [(6 - abs(total - 7)) / 36 for total in range(2, 13)]
    deck = [rules.cards.count(card) / len(rules.cards) for card in set(rules.cards)]
    if not samples.independent(ends, steps, ALPHA.succession / 2):
        yield "dice", Mistake("Your rolls depend on earlier ones. Roll afresh in every turn.", "do not roll afresh")
    elif not samples.independent(cash[ends == RUN_START + 7], deck, ALPHA.succession / 2):
        hint = "Your cards depend on earlier ones. Each card is put back, so draw from all of them every time."
        yield "cards", Mistake(hint, "do not put cards back")
