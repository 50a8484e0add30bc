"""Miniopoly's exact answers, and what the corpus does not show of its checks."""

import random
from collections import Counter

import numpy as np
import pytest
from corpus.miniopoly import CARD, DECK, DICE, NEGATIVE, NO_SIX, draw_rules, first, games, turn
from harness import grade, lost
from hypothesis import given, settings
from hypothesis import strategies as st

from doublesix.assignments.miniopoly import exact, judges, mistakes, probes, samples
from doublesix.assignments.miniopoly.rules import Rules
from doublesix.assignments.miniopoly.variants import Variant, outcomes
from doublesix.checking import Case, Mistake, Student, evidence

BUFFERED = (
    (DICE, "rolls.pop(), rolls.pop()"),
    first("if not rolls: rolls.extend(np.random.randint(1, 7, 1000).tolist())"),
)


def judged(answers):
    rules = Rules()
    random.seed(0)
    np.random.seed(0)
    names = {"__name__": "__main__", "random": random, "np": np, "rolls": [], "deck": []}
    exec(answers["turn"], names)
    try:
        return judges.turn(Case(evidence.decode(evidence.encode(probes.turn(Student(names, rules)))), rules))
    except Mistake as mistake:
        return mistake.verdict()


def test_the_exact_law_agrees_with_an_independent_calculation():
    law = exact.final_cash(Rules())
    cash = np.arange(law.size)
    assert law.sum() == pytest.approx(1, abs=1e-12)
    assert law[0] == pytest.approx(0.2650443530, abs=1e-10)
    assert cash @ law == pytest.approx(453.516640, abs=1e-6)
    assert np.sqrt((cash - cash @ law) ** 2 @ law) == pytest.approx(350.2701, abs=1e-4)


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.integers(0, 999), st.integers(0, 39), st.integers(1, 200))
def test_the_variant_without_mistakes_is_the_rules(seed, square, cash):
    values = draw_rules(random.Random(seed))
    rules = Rules(**values | {"cards": tuple(values["cards"])})
    expected, found = Counter(), Counter()
    for end, gain, chance in exact.moves(rules, square):
        expected[(end, cash + gain) if cash + gain > 0 else (-1, 0)] += chance
    ends, lefts, chances = outcomes(
        Variant(rules.cards, rules.jail_fine, rules.doubles_bonus), np.array([[square, cash]])
    )
    for end, left, chance in zip(ends[0], lefts[0], chances, strict=True):
        found[end, left] += chance
    assert dict(found) == pytest.approx(dict(expected))


@pytest.mark.parametrize("slip", mistakes.KNOWN, ids=lambda slip: f"{slip.field}-{slip.name}")
def test_each_known_mistake_is_told_from_the_others_and_costs_one_rule(slip):
    rules = Rules()
    starts = np.array([(square, cash) for square in range(40) for cash in (1000, 1)])
    ends, lefts, chances = outcomes(slip.apply(Variant(rules.cards, rules.jail_fine, rules.doubles_bonus)), starts)
    table = Counter()
    for start, row in zip(starts.tolist(), np.stack([ends, lefts], axis=2).tolist(), strict=True):
        for outcome, chance in zip(row, chances, strict=True):
            table[*start, *outcome] += chance
    found = {"exact": np.array([(*row, chance) for row, chance in table.items()]), "seeded": False, "crash": None}
    verdict = judges.turn(Case(found, rules))
    assert verdict.mistakes == (slip.name,)
    assert verdict.share * 15 == pytest.approx(12 if slip.rule == "dice" else 13)


@settings(max_examples=6, derandomize=True, deadline=None)
@given(st.integers(0, 29), st.integers(1, 6), st.integers(1, 6))
def test_a_slip_on_one_roll_from_one_square_is_always_found(square, one, other):
    verdict = judged(turn(("roll = a + b", f"roll = a + b; cash += (state, a, b) == {square, one, other}")))
    assert verdict.share * 15 == pytest.approx(13)
    assert f"Starting on square {square} " in verdict.message


def test_a_slip_at_one_bankruptcy_edge_is_found():
    verdict = judged(
        turn(("state, max(0, cash)", "state, 0 if (state, a, b, cash) == (24, 5, 6, 1) else max(0, cash)"))
    )
    assert "square 13 with $25" in verdict.message
    assert verdict.message.endswith("again: bankruptcy.")


@pytest.mark.parametrize(
    ("changes", "hint"),
    [
        ([*BUFFERED, ("10 * a", "10 * a * ((state, a) != (13, 3))")], "square 13 with $1,000"),
        ([*BUFFERED, NEGATIVE, ("1, 7", "1, 6")], "never show a 6"),
        ([first(f"deck[:] = deck or random.sample({DECK}, 5)"), (CARD, "deck.pop()")], "put back"),
    ],
)
def test_a_turn_that_must_be_sampled_is_still_caught(changes, hint):
    verdict = judged(turn(*changes))
    assert verdict.share < 1
    assert hint in verdict.message


@pytest.mark.parametrize(
    "result",
    ["None", "state, cash", "0, 0", "cash, state", "'a', 'b'", "np.nan, 1e300", "10**400, 1", "np.array(3)"]
    + ["(state + random.randint(2, 12)) % 40, 200"],
)
def test_a_degenerate_turn_earns_nothing(result):
    assert judged({"turn": f"def miniopoly_turn(state, cash): return {result}"}).share == 0


def test_last_terms_answer_is_told_each_rule_that_changed():
    rules = {"cards": [25, 75, -50, -200], "jail_fine": 20, "doubles_bonus": 5, "start_cash": 300, "turns": 20}
    result = grade("miniopoly", turn() | games(), rules)
    assert lost(result) == {"turn", "games"}
    messages = " ".join(check.message for check in result.checks)
    for hint in "cards are -200, -50, +25, +75", "fine is $20", "5 times the die", "GO with $300", "play 20 turns":
        assert hint in messages


def test_an_estimate_from_new_games_of_a_wrong_turn_is_carried_through():
    estimate = "p_bankrupt = np.mean([miniopoly_game() == 0 for _ in range(5000)])"
    assert lost(grade("miniopoly", turn(NO_SIX) | {"bankruptcy": estimate})) == {"turn"}


@pytest.mark.parametrize(("blank", "score"), [(False, 3), (True, 0)])
def test_a_typed_estimate_is_flagged_and_needs_a_simulation_behind_it(blank, score):
    result = grade("miniopoly", {"bankruptcy": "p_bankrupt = 0.265"}, blank=blank)
    check = next(check for check in result.checks if check.id == "bankruptcy_test")
    assert check.score == score
    assert "typed in" in check.flags[0]


def test_results_are_told_from_near_misses():
    law, short = exact.final_cash(Rules()), exact.final_cash(Rules(turns=20))
    rng = np.random.default_rng(0)
    right, other = rng.choice(law.size, (2, 5000), p=law / law.sum())
    wrong = rng.choice(short.size, 5000, p=short / short.sum())
    assert samples.fits_law(right, law, 1e-7) and not samples.fits_law(wrong, law, 1e-7)
    assert samples.alike(right, other, 1e-7) and not samples.alike(right, wrong, 1e-7)
    assert samples.repeats(rng.choice(right[:1000], 5000), law, 1e-7) and not samples.repeats(right, law, 1e-7)
    assert samples.estimates(0.27, 1325, 5000, 5000, 1e-7) and not samples.estimates(0.4, 1325, 5000, 5000, 1e-7)


@pytest.mark.parametrize(
    "values",
    [{"cards": (5,)}, {"cards": (1.5, 2)}, {"cards": (-50, -50)}, {"jail_fine": -1}, {"turns": True}]
    + [{"doubles_bonus": "10"}, {"start_cash": 0}, {"start_cash": 5000}],
)
def test_senseless_or_uncheckable_rules_are_refused_by_name(values):
    with pytest.raises(ValueError, match=next(iter(values))):
        judges.vet(Rules(**values))
