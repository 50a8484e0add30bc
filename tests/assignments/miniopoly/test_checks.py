"""Miniopoly's exact answers, and what the corpus does not show of its checks."""

import functools
import random
from collections import Counter

import numpy as np
import pytest
from corpus.miniopoly import (
    BREAK,
    CARD,
    DECK,
    DICE,
    GAMES,
    NEGATIVE,
    NO_SIX,
    ONLY_LANDING,
    TURN,
    draw_rules,
    first,
    games,
    turn,
)
from hypothesis import given, settings
from hypothesis import strategies as st
from support.harness import grade, lost

from doublesix.assignments.miniopoly import judges, probes
from doublesix.assignments.miniopoly.judges import costs, exact, game_results, mistakes, samples
from doublesix.assignments.miniopoly.judges.variants import Variant, outcomes
from doublesix.assignments.miniopoly.rules import Rules
from doublesix.checking import Case, Doubt, Mistake, Student
from doublesix.checking.chance import alike
from doublesix.checking.tuning import tuned
from doublesix.suites import evidence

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
    ends, lefts, chances = outcomes(Variant.right(rules), np.array([[square, cash]]))
    for end, left, chance in zip(ends[0], lefts[0], chances, strict=True):
        found[end, left] += chance
    assert dict(found) == pytest.approx(dict(expected))


def misread(misreading):
    """The evidence of a turn that makes this mistake."""
    starts = np.array([(square, cash) for square in range(40) for cash in (1000, 1)])
    ends, lefts, chances = outcomes(misreading.apply(Variant.right(Rules())), starts)
    table = Counter()
    for start, row in zip(starts.tolist(), np.stack([ends, lefts], axis=2).tolist(), strict=True):
        for outcome, chance in zip(row, chances, strict=True):
            table[*start, *outcome] += chance
    return {"exact": np.array([(*row, chance) for row, chance in table.items()]), "seeded": False, "crash": None}


@pytest.mark.parametrize("misreading", mistakes.KNOWN, ids=lambda misreading: f"{misreading.field}-{misreading.name}")
def test_each_known_mistake_is_told_from_the_others_and_costs_one_rule(misreading):
    verdict = judges.turn(Case(misread(misreading), Rules()))
    assert verdict.mistakes == (misreading.name,)
    assert verdict.share * 15 == pytest.approx(12 if misreading.rule == "dice" else 13)


@settings(max_examples=6, derandomize=True, deadline=None)
@given(st.integers(0, 29), st.integers(1, 6), st.integers(1, 6))
def test_a_mistake_on_one_roll_from_one_square_is_always_found(square, one, other):
    verdict = judged(turn(("roll = a + b", f"roll = a + b; cash += (state, a, b) == {square, one, other}")))
    assert verdict.share * 15 == pytest.approx(13)
    assert f"Starting on square {square} " in verdict.message


def test_a_mistake_at_one_bankruptcy_edge_is_found():
    verdict = judged(
        turn(("state, max(0, cash)", "state, 0 if (state, a, b, cash) == (24, 5, 6, 1) else max(0, cash)"))
    )
    assert "square 13 with $25" in verdict.message
    assert verdict.message.endswith("no points: bankruptcy.")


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


DEAR_RENT = ("cash -= state", "cash -= state + 2")
NO_CARD_PAST_GO = ("if state in (2,", "if state >= roll and state in (2,")
LAST_LINE = "    return state, max"


@pytest.mark.parametrize(
    ("changes", "rules", "named"),
    [
        ([DEAR_RENT], "rent and free squares", []),
        ([NO_CARD_PAST_GO], "cards", []),
        ([("state in (2, 7,", "state + 1 in (2, 7,")], "cards", ["off by one"]),
        ([("elif a == b", "elif roll % 2 == 0 and random.random() < 1 / 3"), ("10 * a", "5 * roll")], "doubles", []),
        ([("state >= 40", "40 <= state <= 50")], "GO", []),
        ([("    if state in (2,", "    elif state in (2,")], "GO", []),
        ([("a + b", "a + b + random.randint(1, 6)")], "the dice and the move", []),
        ([("elif a == b", "else")], "doubles", []),
        ([first("cash -= 3")], "rent and free squares", []),
        ([("elif state not in (0, 10, 20, 30)", "if True")], "rent and free squares", ["free", "jail", "card"]),
        ([("state in (2, 7, 17, 22, 33, 36)", "state == 2 or 7")], "cards", ["every square"]),
        ([(CARD, f"random.choices({DECK}, [7, 5, 3, 2, 6])[0]")], "cards", ["wrong chances"]),
        ([("e == 30", "e == 99"), ("return state,", "return state + 69 * (state == 30),")], "jail", ["30", "own"]),
        (
            [("if state == 30", "if deck and deck.pop() == 30"), (LAST_LINE, f"    deck.append(state)\n{LAST_LINE}")],
            "jail",
            [],
        ),
        ([DEAR_RENT, ONLY_LANDING, NEGATIVE], "GO, rent and free squares, bankruptcy", ["only on landing", "negative"]),
        ([DEAR_RENT, NO_SIX], "the dice and the move, rent and free squares", ["never roll a six"]),
        ([NO_CARD_PAST_GO, ("10 * a", "0")], "cards, doubles", ["no doubles bonus"]),
    ],
)
def test_each_mistake_costs_one_rule_and_only_what_is_proven_is_named(changes, rules, named):
    verdict = judged(turn(*changes))
    assert verdict.message.endswith(f"no points: {rules}.")
    assert len(verdict.mistakes) == len(named)
    assert all(part in name for part, name in zip(named, verdict.mistakes, strict=True))


@functools.cache
def played():
    random.seed(0)
    names = {"__name__": "__main__", "random": random, "np": np}
    exec(TURN + GAMES, names)
    student = Student(names, Rules())
    earlier, memo = {"turn": probes.turn(student), "games": probes.games(student)}, {}
    for name, found in earlier.items():
        assert getattr(judges, name)(Case(found, Rules(), earlier, memo=memo)).right
    return names, earlier, memo


OWN_LOOP = """
ruined = 0
for _ in range({}):
    square, money = 0, 200
    for _ in range({}):
        square, money = miniopoly_turn(square, money)
        if money <= 0:
            ruined += 1
            break
p_bankrupt = ruined / {}
"""
COINS = "rng = np.random.default_rng(5)\np_bankrupt = (rng.random({}) < 0.265).mean().round(2)"
NEW_GAMES = "new = [miniopoly_game() for _ in range({})]\n"


@pytest.mark.parametrize(
    ("source", "share", "hint"),
    [
        (OWN_LOOP.format(5000, 30, 5000), 1, "Correct"),
        (OWN_LOOP.format(2000, 30, 2000), 0.5, "2,000 games"),
        (OWN_LOOP.format(5000, 29, 5000), 0.5, "29 turns"),
        (COINS.format(5000), 1, "Correct"),
        (COINS.format(2500), 0.5, "2,500 games"),
        (NEW_GAMES.format(500) + "p_bankrupt = np.mean(np.array(final_cash + new) == 0)", 1, "Correct"),
        (NEW_GAMES.format(500) + "p_bankrupt = new.count(0) / 500\n" + NEW_GAMES.format(5000), 0.5, "500 games"),
        (NEW_GAMES.format(5000) + "p_bankrupt = round(np.mean(np.array(new) < 10), 2)", 0, "survivors"),
        ("p_bankrupt = np.mean(np.array(final_cash) < 10)", 0, "survivors"),
        ("p_bankrupt = round(final_cash[:900].count(0) / 900, 2)", 0, "does not agree"),
        ("p_bankrupt = float(f'{final_cash.count(0) / 5000:.2f}')", 1, "Correct"),
        (
            "a = []\ndef go(): a.append(miniopoly_game())\nfor _ in range(5000): go()\np_bankrupt = a.count(0) / 5000",
            1,
            "Correct",
        ),
    ],
)
def test_an_estimate_is_judged_by_the_games_that_it_rests_on(source, share, hint):
    names, earlier, memo = played()
    random.seed(1)
    exec(source, names)
    found = evidence.decode(evidence.encode(probes.bankruptcy(Student(names, Rules(), [TURN, GAMES, source]))))
    verdict = judges.bankruptcy(Case(found, Rules(), earlier, memo=memo))
    assert (verdict.share, hint in verdict.message) == (share, True), verdict.message


def test_an_estimate_waits_for_a_turn_that_is_in_doubt():
    found = {"estimate": 0.3, "typed": False, "final_cash": {"name": "final_cash", "found": np.empty(0)}, "basis": {}}
    with pytest.raises(Doubt, match="a reason"):
        judges.bankruptcy(Case(found, Rules(), doubts={"turn": "a reason"}))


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
    assert alike(right, other, 1e-7) and not alike(right, wrong, 1e-7)
    assert samples.repeats(rng.choice(right[:1000], 5000), law, 1e-7) and not samples.repeats(right, law, 1e-7)
    low, high = samples.next_share(1325, 5000, 5000, 1e-7)
    assert low < 0.27 < high < 0.4


@pytest.mark.parametrize(
    "values",
    [{"cards": (5,)}, {"cards": (1.5, 2)}, {"cards": (-50, -50)}, {"jail_fine": -1}, {"turns": True}]
    + [{"doubles_bonus": "10"}, {"start_cash": 0}, {"start_cash": 5000}],
)
def test_senseless_or_uncheckable_rules_are_refused_by_name(values):
    with pytest.raises(ValueError, match=next(iter(values))):
        judges.vet(Rules(**values))


@pytest.mark.parametrize("key", [{"decimal_places": 0}, {"games_left_out": 0.2}, {"least_bins": 2}])
def test_a_tolerance_that_would_pass_a_wrong_answer_is_refused_by_name(key):
    with tuned(judges, {"tolerances": key}), pytest.raises(ValueError, match=next(iter(key))):
        judges.vet(Rules())


@pytest.mark.parametrize("rule", costs.TURN)
def test_a_rule_of_the_turn_can_be_made_free_and_is_still_known_to_be_broken(rule):
    case = Case(misread(next(one for one in mistakes.KNOWN if one.rule == rule)), Rules())
    with tuned(judges, {"costs": {rule: 0}}):
        verdict = judges.turn(case)
    assert verdict.share == 1 and verdict.mistakes
    assert not game_results.Established.of(case).turn_proven


def test_each_cost_of_the_games_can_be_changed():
    changes = ("0, 200", "0, 300"), ("range(turns)", "range(turns + 1)"), ("state, cash = mini", "_, cash = mini")
    random.seed(0)
    names = {"__name__": "__main__", "random": random}
    exec(TURN + games(*changes, (BREAK, ""), ("5000", "10"))["games"], names)
    case, free = Case(probes.games(Student(names, Rules())), Rules()), dict.fromkeys([*costs.LOOP, "final_cash"], 0)
    for key in free:
        with tuned(judges, {"costs": free | {key: 0.25}}):
            assert judges.games(case).share == 0.75, key


@pytest.mark.parametrize(
    ("estimate", "basis", "tables", "share"),
    [
        (26.5, {"games": 5000}, {"costs": {"percentage": 0.25}}, 0.75),
        (0.3, {"games": 0, "pooled": True}, {"costs": {"rounded": 0.25}}, 0.75),
        (0.3, {"games": 0, "pooled": True}, {"tolerances": {"decimal_places": 1}}, 1),
        (0.265, {"games": 1000}, {"costs": {"few_games": 0.25}}, 0.75),
        (0.265, {"games": 5000, "lengths": [29]}, {"costs": {"other_length": 0.25}}, 0.75),
    ],
)
def test_each_cost_and_tolerance_of_the_estimate_can_be_changed(estimate, basis, tables, share):
    _, earlier, memo = played()
    found = {"estimate": estimate, "typed": False, "basis": {"again": estimate, "lengths": []} | basis}
    case = Case(earlier["games"] | found, Rules(), earlier, memo=memo)
    assert judges.bankruptcy(case).share == 0.5
    with tuned(judges, tables):
        assert judges.bankruptcy(case).share == share
