"""Costs, numbers, laws, earlier verdicts and the error budget, as an author uses them."""

import random
import re

import pytest
from support.one_file import ruling, rulings

from doublesix.checking import (
    Doubt,
    Mistake,
    Tunable,
    Verdict,
    array,
    chance,
    choice,
    costing,
    law_of,
    number,
    number_from,
    observes,
    own_number,
    proportion,
    right_array,
    right_choice,
    right_number,
    same_law,
    total,
)

RATE = Mistake("That is the rate.", "give the rate", cost=0.75)


@pytest.mark.parametrize(
    ("given", "score", "words"),
    [
        ("1 / 3", 1, "Correct."),
        ("0.3333", 1, "Correct."),
        ("__import__('pandas').Series([1 / 3])", 1, "Correct."),
        ("0.25", 1, "follows from your earlier results"),
        ("0.33", 0.5, "keep at least 4 significant figures"),
        ("100 / 3", 0.5, "a percentage"),
        ("25", 0.5, "a percentage"),
        ("33", 0.25, "a percentage.*rounded too far"),
        ("3", 0.25, "That is the rate"),
        ("0.3", 0, "is 0.3, which is not right.$"),
        ("0.3335", 0, "not right.$"),
        ("'1/3'", 0, "should be one number, but it is the str '1/3'"),
        ("None", 0, "has no value"),
    ],
)
def test_the_ladder_of_a_number(given, score, words):
    found = ruling(f"p = {given}", number("p"), lambda p: right_number(p, 1 / 3, own=0.25, wrong={RATE: 3}))
    assert found.score == score and re.search(words, found.message), found.message


@pytest.mark.parametrize(("own", "given"), [(0, 0), (3, 3)])
def test_a_placeholder_or_a_known_mistake_is_not_carried(own, given):
    assert ruling({"p": given}, number("p"), lambda p: right_number(p, 1 / 3, own=own, wrong={RATE: 3})).score < 1


def test_a_number_that_was_typed_in_keeps_its_points_and_is_flagged():
    typed, computed = (
        ruling(text, number("p"), lambda p: right_number(p, 0.5)) for text in ("p = 0.5", "n = 2\np = 1 / n")
    )
    assert (typed.score, typed.flags, computed.flags) == (1, ("`p` was typed in, not computed.",), ())


@pytest.mark.parametrize(
    ("given", "score"), [(0.7063, 1), (0.69, 1), (0.7, 1), (70.6, 0.5), (0.294, 0), (0.65, 0), (1, 0), (0, 0)]
)
def test_a_proportion_may_be_off_by_luck_alone(given, score):
    assert ruling({"p": given}, number("p"), lambda p: proportion(p, 0.7063, trials=5000)).score == score


@pytest.mark.parametrize(("trial", "score"), [(lambda: random.randrange(5) < 1, 1), (lambda: True, 0), (None, 0)])
def test_a_proportion_may_follow_from_the_students_own_trial(trial, score):
    @observes(number("p"), law_of("f"))
    def judge(case):
        return proportion(case.evidence[0], 0.4, 5000, own=case.own(lambda f: f()[True], "f"))

    assert rulings({"p": 0.21, "f": trial}, judge)[0].score == score


def test_rounding_does_not_make_nothing_an_estimate_of_a_rare_event():
    scores = [ruling({"p": p}, number("p"), lambda p: proportion(p, 0.004, 10_000)).score for p in (0, 0.004, 0.01)]
    assert scores == [0, 1, 0]


def test_the_worst_call_of_a_function_decides():
    found = ruling({"f": abs}, number_from("f", at=[2, -3]), lambda f: right_number(f, lambda x: x))
    assert (found.score, found.message) == (0, "`f(-3)` is 3, which is not right. It should be -3.")


def test_a_function_that_changes_its_argument_spoils_no_later_call():
    def first(items):
        return items.pop() if len(items) == 2 else random.random()

    assert ruling({"f": first}, law_of("f", at=[[1, 2]]), lambda f: same_law(f, {2: 1})).score == 1


@pytest.mark.parametrize(
    ("body", "score", "words"),
    [
        ("return random.randrange(n) == 0", 1, "Correct."),
        ("return np.random.random(1) < 1 / n", 1, "Correct."),
        ("return int(random.random() * n < 1)", 1, "Correct."),
        ("return random.randint(0, n) == 0", 0.5, "`f(3)` returns True with probability 0.25. The probability should"),
        ("return random.Random(1).randrange(n) == 0", 0, "set no seed inside it"),
        ("return random.randrange(n)", 0, "should never return that"),
        ("random.randrange(n) == 0", 0, "end in a `return`"),
        ("return 1 / random.randrange(n) > 0", 0, "ZeroDivisionError"),
    ],
)
def test_the_law_of_a_function(body, score, words):
    random.seed(0)
    wrong = {Mistake("`randint` includes its upper end.", "draw one too many", 0.5): lambda n: 1 / (n + 1)}
    source = f"import random, numpy as np\ndef f(n):\n    {body}"
    found = ruling(source, law_of("f", at=[3]), lambda f: same_law(f, lambda n: 1 / n, wrong=wrong))
    assert found.score == score and words in found.message, found.message


@pytest.mark.parametrize(
    ("given", "expected", "any_case", "score"),
    [(" Dark  Blue", "dark blue", True, 1), ("Yes", True, True, 1), ({2, 1}, (1, 2), True, 1), ("AA", "Aa", False, 0)],
)
def test_a_choice(given, expected, any_case, score):
    assert ruling({"x": given}, choice("x"), lambda x: right_choice(x, expected, any_case=any_case)).score == score


def test_costs_add_up_and_a_doubt_keeps_what_is_certain():
    def findings():
        yield None
        yield Mistake("One.", "do one", cost=0.25)
        yield costing(0.5, Mistake("Two.", "do two", cost=0.5))
        return costing(0.25, Doubt("Three?"))

    assert total(findings()) == Verdict(0.25, "One.\nTwo.", ("do one", "do two"), doubt="Three?")
    assert total([None, Verdict()], "Well done.") == Verdict(1, "Well done.")
    assert total([Mistake("One."), Mistake("Two.")]).share == 0


@pytest.mark.parametrize("judge", [lambda case: None, lambda case: False, lambda case: iter([True]), lambda case: "No"])
def test_an_authors_slip_is_a_fault_and_gives_no_points(judge):
    assert rulings({"x": 1}, observes(number("x"))(judge))[0].score is None


def test_an_observation_cannot_carry_code_into_the_students_process():
    with pytest.raises(TypeError, match="not function"):
        rulings({}, observes(number_from("f", at=[lambda: "the answer"]))(lambda case: Verdict()))


def test_a_missing_name_spoils_only_its_own_share():
    @observes(number("a"), number("b"))
    def both(case):
        for seen in case.evidence:
            yield costing(0.5, right_number(seen, 1))

    assert rulings({"b": 1}, both)[0].score == 0.5


@pytest.mark.parametrize(
    ("rate", "mean", "scores"), [(2, 0.5, [1, 1]), (4, 0.25, [0, 1]), (0, 7, [0, 0]), (None, 0.5, [0, 1])]
)
def test_a_later_part_may_follow_from_an_earlier_one_or_do_without_it(rate, mean, scores):
    first = observes(number("rate"))(lambda case: right_number(case.evidence, 2))

    @observes(number("mean"))
    def second(case):
        assert case.passed("check0") == (rate == 2) and not case.earlier["check2"].usable
        return right_number(case.evidence, 0.5, own=case.own(lambda rate: 1 / rate, "rate"))

    last = observes(number("later"))(lambda case: Verdict())
    assert [one.score for one in rulings({"rate": rate, "mean": mean}, first, second, last)][:2] == scores


def test_a_mistake_can_cost_once():
    twice = [observes(number("x"))(lambda case: case.once(RATE)) for _ in range(2)]
    assert [(one.score, one.mistakes) for one in rulings({}, *twice)] == [(0.25, (RATE.name,)), (1, (RATE.name,))]


def test_however_many_tests_the_checks_make_they_stay_within_the_budget():
    spent = []

    def greedy():
        return observes(number("x"))(lambda case: spent.extend(chance.spend() for _ in range(1000)) or Verdict())

    rulings({}, greedy(), greedy(), greedy())
    assert 0.99 * chance.BUDGET < sum(spent) < chance.BUDGET
    assert vars(chance.share_out(a=3, b=1)) == {"a": 0.75 * chance.BUDGET, "b": 0.25 * chance.BUDGET}


def test_a_course_changes_a_cost_for_its_own_grading_alone():
    costs = Tunable(slip=0.5)
    judge = observes(number("x"))(lambda case: Mistake("A slip.", cost=costs.slip))
    assert rulings({}, judge, rules={"costs": {"slip": 0.25}}, COSTS=costs)[0].score == 0.75
    assert rulings({}, judge, COSTS=costs)[0].score == costs.slip == 0.5


def test_own_replays_every_observed_call_of_a_function():
    first = observes(number_from("f", at=[1]), number_from("f", at=[(2,), 3]))(lambda case: Verdict())

    @observes(number("x"))
    def second(case):
        assert case.own(lambda f: f(4), "f") is None
        return right_number(case.evidence, 1, own=[case.own(lambda f: f(1) + f(3.0), "f"), 99])

    assert rulings({"f": lambda n: 10 * n, "x": 40}, first, second)[1].score == 1


def test_a_known_wrong_answer_is_not_taken_for_a_rounding():
    found = ruling({"x": 0.25}, number("x"), lambda x: right_number(x, 0.2512, wrong={RATE: 0.25}))
    assert found.mistakes == (RATE.name,)


def test_joining_stock_verdicts_by_and_is_the_authors_error():
    judge = observes(number("x"))(lambda case: right_number(case.evidence, 2) and right_number(case.evidence, 1))
    assert "yield each one" in rulings({"x": 1}, judge)[0].fault


@pytest.mark.parametrize(("x", "waits"), [(5, False), (6, True)])
def test_what_may_follow_from_a_part_in_doubt_waits_with_it(x, waits):
    def undecided():
        raise Doubt("Too slow.")

    first = observes(number_from("f"))(lambda case: right_number(case.evidence, 1))
    second = observes(number("x"))(lambda case: right_number(case.evidence, 5, own=case.own(lambda f: 5 * f(), "f")))
    assert [bool(one.doubt) for one in rulings({"f": undecided, "x": x}, first, second)] == [True, waits]


@pytest.mark.parametrize(("expected", "scores"), [([1, 2, 3], [0, 0]), ([4, 4, 4], [1, 1])])
def test_nothing_follows_from_a_constant_array_unless_it_is_right(expected, scores):
    first = observes(array("a"))(lambda case: right_array(case.evidence, expected))
    second = observes(number("sum"))(lambda case: own_number(case.evidence, case.own(sum, "a")))
    assert [one.score for one in rulings({"a": [4, 4, 4], "sum": 12}, first, second)] == scores
