"""Right work keeps its points whatever its form or scale, and wrong work earns none by accident."""

import collections
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats
from support.one_file import ruling, rulings

from doublesix import checking as c
from doublesix.checking import chance
from doublesix.checking.comparisons.numbers import share_range
from doublesix.checking.spoilers import no_spoilers

SLIP = c.Mistake("A known slip.", "slip", 0.5)


def score(value, observe, judge, *args, **options):
    return ruling({"x": value}, observe("x"), lambda x: judge(x, *args, **options)).score


@pytest.mark.parametrize("scale", [1e-20, 1e-9, 1e-7, 1, 1e12, -1e-9])
def test_an_estimate_is_judged_alike_at_any_scale(scale):
    law = stats.norm(2 * scale, abs(scale))
    given = [2.01, np.float32(2.01), 0, 2.5, 20]
    for judge, args in (c.sample_mean, (10_000,)), (c.sample_quantile, (0.5, 10_000)):
        assert [score(float(one) * scale, c.number, judge, law, *args) for one in given] == [1, 1, 0, 0, 0]
    assert [score(one * scale, c.number, c.sample_mean, law, 10_000, own=3 * scale) for one in (3, 4)] == [1, 0]


@pytest.mark.parametrize(("given", "share"), [(0.7063, 1), (0.706, 1), (0.71, 0.5), (71, 0.25), (0.72, 0), (0.69, 0)])
def test_an_estimate_that_is_rounded_too_far_costs_half(given, share):
    assert score(given, c.number, c.proportion, 0.7063, 1_000_000) == share


def test_a_rare_event_may_be_a_percentage_or_follow_from_the_students_own_chance():
    assert score(0.4, c.number, c.right_number, 0.004) == 0.5
    assert [score(given, c.number, c.proportion, 0.3, 1000, own=0.005) for given in (0.004, 0)] == [1, 0]


@pytest.mark.parametrize(("p", "trials"), [(0.002, 10_000), (0.02, 1000), (0.5, 100), (0.98, 1000)])
def test_a_share_of_more_trials_than_were_asked_for_keeps_the_budget(p, trials):
    (low, high), more = share_range(p, trials, 1e-7), np.arange(trials, 3 * trials)
    law = stats.binom(more, p)
    assert (law.cdf(np.ceil(low * more) - 1) + law.sf(np.floor(high * more))).max() <= 1e-7


@pytest.mark.parametrize("p", [0, 1e-4, 0.3, 0.5, 1])
@pytest.mark.parametrize("trials", [1, 7, 5000])
def test_the_range_of_a_share_is_every_count_that_is_likely_enough(p, trials):
    likely = np.flatnonzero(chance.tail(np.arange(trials + 1), trials, p) > 1e-7) / trials
    assert chance.estimate_range(p, trials, 1e-7) == (likely[0], likely[-1])


def test_the_trials_may_depend_on_the_call():
    found = ruling({"f": lambda n: 0.4}, c.number_from("f", at=[100, 10_000]), lambda f: c.proportion(f, 0.5, int))
    assert found.score == 0 and "f(10000)" in found.message


@pytest.mark.parametrize("given", [{0.25}, [(Fraction(1, 4),)], {"p": 0.25}.values(), collections.deque([0.25])])
def test_a_number_in_any_container_of_one(given):
    assert score(given, c.number, c.right_number, 0.25) == 1


@pytest.mark.parametrize(
    ("given", "expected", "share"),
    [
        (np.array([3]), [3], 1),
        (["red"], "red", 1),
        ([2, 1], {1, 2}, 1),
        (["b", "A"], {"a", "B"}, 1),
        ([2, 1, 1], {1, 2}, 0),
        ([2, 1], [1, 2], 0),
        ({2: 0, 1: 0}.keys(), {1, 2}, 1),
        (collections.deque([1, 2]), [1, 2], 1),
        (np.float32([0.1, 0.2]), [0.1, 0.2], 1),
        (np.float32(0.1), 0.1, 1),
    ],
)
def test_a_choice_in_any_container(given, expected, share):
    assert score(given, c.choice, c.right_choice, expected) == share


def test_a_function_may_yield_its_choice_and_only_feedback_gives_the_right_one():
    def judged(expected):
        return ruling({"f": lambda n: iter(range(n))}, c.choice_from("f", [2]), lambda f: c.right_choice(f, expected))

    assert judged([0, 1]).score == 1 and "77" in judged([0, 77]).message
    with no_spoilers():
        assert "77" not in judged([0, 77]).message


@pytest.mark.parametrize(
    ("body", "chances", "share"),
    [
        ("random.choices('HT')", {"H": 0.5, "T": 0.5}, 1),
        ("np.random.randint(2, size=1)", {(0,): 0.5, (1,): 0.5}, 1),
        ("random.random() ** 2 < 1 / 9", Fraction(1, 3), 1),
        ("random.random() < 0.00005", 1 / 20_000, 1),
        ("False", 1 / 20_000, 0),
        ("False", 0.5, 0),
        ("random.choice(['heads', 'Tails'])", {"Heads": 0.5, "Tails": 0.5}, 1),
        ("random.choice(['aa', 'aa'])", {"AA": 0.5, "aa": 0.5}, 0),
    ],
)
def test_a_law_in_any_form_and_of_a_rare_event(body, chances, share):
    source = f"import random, numpy as np\nrandom.seed(0)\ndef f():\n    return {body}"
    assert ruling(source, c.law_of("f"), lambda f: c.same_law(f, chances, wrong={SLIP: None})).score == share


@pytest.mark.parametrize(("tail", "strays", "share"), [(5e-7, 1, 1), (5e-7, 20, 0), (0, 1, 0)])
def test_a_table_of_chances_may_leave_out_a_far_tail(tail, strays, share):
    seen = c.Seen("f()", law=[[0, 1, 99], [0.5, 0.5 - strays / 20_000, strays / 20_000], 20_000])
    with chance.allowing(chance.BUDGET):
        assert c.same_law(seen, {0: 0.5, 1: 0.5 - tail}).share == share


def test_long_outcomes_are_not_collected():
    found = ruling({"f": lambda: ["x" * 900] * 9}, c.law_of("f"), lambda f: c.same_law(f, 0.5))
    assert "one short outcome" in found.message


@pytest.mark.parametrize("observe", [c.array_from, c.choice_from, c.sample_from])
def test_an_error_in_a_generator_is_shown(observe):
    assert "NameError" in ruling("def f():\n    yield missing", observe("f"), lambda f: f.value).message


def test_an_error_that_cannot_be_told_is_still_the_students():
    source = "class Odd(Exception):\n    __str__ = None\ndef f():\n    raise Odd"
    assert "stopped with Odd" in ruling(source, c.number_from("f"), lambda f: f.value).message


def test_a_dict_reaches_the_judge_with_the_keys_that_it_had():
    def mean(pmf):
        return sum(value * share for value, share in pmf.items())

    observation = c.number_from(name="mean", at=[{1: 0.25, 2.5: 0.75}])
    found = ruling({"mean": mean}, observation, lambda seen: c.right_number(seen, mean))
    assert found.score == 1 and observation.name == "mean"


@pytest.mark.parametrize("kind", [float, np.float32])
def test_draws_of_outcomes_that_are_no_whole_numbers(kind):
    law = stats.rv_discrete(values=([0.1, 1 / 3, 2 / 3], [0.2, 0.3, 0.5]))
    draws = np.random.default_rng(0).choice([0.1, 1 / 3, 1 - 1 / 3], 900, p=law.pk).astype(kind)
    assert [score(one, c.array, c.same_distribution, law, 900) for one in (draws, draws + 0.01)] == [1, 0]


def test_what_is_no_work_of_their_own_is_not_carried():
    for given in [np.nan, np.nan], [np.inf, 1]:
        assert score(given, c.array, c.right_array, [1, 2], own=given) == 0
    assert [score(one, c.choice, c.right_choice, "red", own=one) for one in ("", [], 0, False, "blue")] == [
        0,
        0,
        0,
        1,
        1,
    ]
    law, other = stats.expon(), stats.expon(scale=3)
    draws = other.rvs(900, random_state=0)
    assert score(draws, c.array, c.same_distribution, law, 900, own=np.array([7.0, 8.0])) == 0
    for own in other, other.rvs(900, random_state=1):
        assert score(draws, c.array, c.same_distribution, law, 900, own=own) == 1
        assert score(draws, c.array, c.same_distribution, law, 900, own=own, wrong={SLIP: other}) == 0.5


def test_an_array_that_is_rounded_to_too_few_figures_costs_half():
    for right, given in ([123.456, 7890.1], [123, 7890]), ([1.234e-12, 5.678e-12], [1.2e-12, 5.7e-12]):
        assert score(given, c.array, c.right_array, right) == 0.5


def test_a_functions_result_may_have_to_follow_from_the_students_own_data():
    found = ruling({"f": lambda n: 3 * n}, c.number_from("f", [1, 2]), lambda f: c.own_number(f, lambda n: (n, 3 * n)))
    assert found.score == 1


def test_a_doubt_with_no_reason_still_waits_for_a_person():
    assert rulings({}, c.observes(c.number("x"))(lambda case: c.Doubt()))[0].doubt


def test_an_interval_from_scipy_and_a_wrong_method_that_is_missing():
    def ci(x):
        return stats.bootstrap((x,), np.mean, n_resamples=99, method="percentile").confidence_interval

    observation = c.interval_from("ci", stats.norm(), 50, samples=30)
    assert ruling({"ci": ci}, observation, lambda seen: c.covers(seen, 0, (0.85, 0.96))).score == 1
    constant = ruling({"ci": lambda x: (0, 0)}, observation, lambda f: c.covers(f, 0, (0.85, 0.96), wrong={SLIP: None}))
    assert constant.score == 0


def test_no_calls_at_all_are_the_authors_error():
    with pytest.raises(ValueError, match="`at`"):
        rulings({"f": abs}, c.observes(c.choice_from("f", at=[]))(lambda case: []))
