"""Samplers, means, quantiles and intervals: correct styles, mistakes, and the bounds behind them."""

import random
import re
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support.one_file import ruling, rulings

from doublesix.checking import (
    Mistake,
    Verdict,
    array,
    covers,
    interval_from,
    number,
    observes,
    own_number,
    quantiles,
    same_distribution,
    sample_from,
    sample_mean,
    sample_quantile,
)
from doublesix.checking.comparisons.estimates import mean_range, quantile_range
from doublesix.checking.observations import samples
from doublesix.checking.spoilers import no_spoilers
from doublesix.suites import evidence

RATE = Mistake("NumPy wants the scale.", "give the rate for the scale", 0.5)
WAIT = stats.expon(scale=2)


def defining(signature, body):
    random.seed(0)
    np.random.seed(0)
    names = {"np": np, "pd": pd, "stats": stats, "random": random, "rng": np.random.default_rng(0), "__name__": "nb"}
    exec(f"def {signature}:\n    {body}", names)
    return names


def holds(found, score, words):
    assert (found.score, found.doubt) == (score, "") and re.search(words, found.message), found.message


@pytest.mark.parametrize(
    ("body", "score", "words"),
    [
        ("return rng.exponential(1 / rate, n)", 1, "Correct"),
        ("return [random.expovariate(rate) for _ in range(n)]", 1, "Correct"),
        ("yield from -np.log(np.random.rand(n)) / rate", 1, "Correct"),
        ("return -np.log1p(-rng.random((n, 1), dtype=np.float32)) / rate", 1, "Correct"),
        ("return pd.Series(stats.expon.rvs(scale=1 / rate, size=n)).round(2)", 1, "Correct"),
        ("return [float(f'{x:.4g}') for x in rng.exponential(1 / rate, n)]", 1, "Correct"),
        ("return rng.exponential(rate, n)", 0.5, "too small.*NumPy wants the scale"),
        ("return rng.exponential(1.2 / rate, n)", 0, "too large"),
        ("return rng.normal(1 / rate, 1 / rate, n)", 0, "include -.*cannot occur"),
        ("return rng.exponential(1 / rate, n).round()", 0, "The values of"),
        ("return rng.exponential(1 / rate)", 0, "should be 100 values, but `f.0.5, 100.` returns 1"),
        ("return np.sort(rng.exponential(1 / rate, n))", 0, "sorted"),
        ("return np.random.default_rng(1).exponential(1 / rate, n)", 0, "set no seed inside"),
        ("return [rng.exponential(1 / rate)] * n", 0, "one value, copied"),
        ("return np.repeat(rng.exponential(1 / rate, n // 2), 2)", 0, "not independent"),
        ("return np.tile(rng.exponential(1 / rate, n // 2), 2)", 0, "not independent"),
        ("u = rng.random(n // 2); return -np.log(np.r_[u, 1 - u]) / rate", 0, "not independent"),
        ("x = rng.exponential(1 / rate, n); return x[x < 8]", 0, "in one call, and"),
        ("return np.full(n, np.nan)", 0, "nan or inf"),
        ("rng.exponential(1 / rate, n)", 0, "end in a `return`"),
    ],
)
def test_a_sampler_of_n_draws(body, score, words):
    def judge(f):
        wrong = {RATE: lambda rate, n: stats.expon(scale=rate)}
        return same_distribution(f, lambda rate, n: stats.expon(scale=1 / rate), size=lambda rate, n: n, wrong=wrong)

    holds(ruling(defining("f(rate, n)", body), sample_from("f", at=[(0.5, 100)], draws=8000), judge), score, words)


@pytest.mark.parametrize(
    ("body", "law", "score", "words"),
    [
        ("return random.gauss(170, 10)", stats.norm(170, 10), 1, "Correct"),
        ("return random.gauss(170, 14)", stats.norm(170, 10), 0, "too spread out"),
        ("return random.gauss(170, 7)", stats.norm(170, 10), 0, "not spread out enough"),
        ("return rng.standard_cauchy()", stats.cauchy(), 1, "Correct"),
        ("return random.random() < 0.02", stats.bernoulli(0.02), 1, "Correct"),
        ("return 0", stats.bernoulli(0.02), 0, "same in every call"),
        ("return rng.poisson(3) * 0.1 * 10", stats.poisson(3), 1, "Correct"),
        ("return rng.geometric(0.3) - 1", stats.geom(0.3), 0, "include 0, which cannot occur"),
        ("return rng.uniform(1, 6)", stats.randint(1, 7), 0, "cannot occur"),
        ("return random.randrange(1, 6)", stats.randint(1, 7), 0, "too small"),
        ("f.k = getattr(f, 'k', 0) + 1; return f.k % 6 + 1", stats.randint(1, 7), 0, "not independent"),
    ],
)
def test_a_sampler_of_one_draw(body, law, score, words):
    found = ruling(defining("f()", body), sample_from("f", draws=2000), lambda f: same_distribution(f, law))
    holds(found, score, words)


@pytest.mark.parametrize("law", [WAIT, stats.poisson(2)])
def test_a_sample_in_a_variable(law):
    def score(value, **options):
        return ruling({"x": value}, array("x"), lambda x: same_distribution(x, law, size=900, **options)).score

    x = law.rvs(900, random_state=0)
    assert [score(x), score(list(x)), score(pd.DataFrame(x)), score(np.sort(x), any_order=True)] == [1] * 4
    assert [score(x[:899]), score(np.sort(x)), score(np.tile(x[:300], 3)), score(x + 1)] == [0] * 4
    shifted = law.dist(*law.args, loc=1, **law.kwds)
    assert [score(x + 1, own=shifted), score(x + 1, own=stats.expon(scale=-1))] == [1, 0]


def test_a_hint_on_a_draft_keeps_the_right_mean_back():
    with no_spoilers():
        found = ruling({"x": WAIT.rvs(900, random_state=0) * 3}, array("x"), lambda x: same_distribution(x, WAIT, 900))
    assert "too large" in found.message and "should be about" not in found.message


@pytest.mark.parametrize("alpha", [0.05, 1e-7])
@pytest.mark.parametrize("n", [1, 30, 10_000])
@pytest.mark.parametrize(
    ("law", "total"),
    [
        (WAIT, lambda n: stats.gamma(n, scale=2)),
        (stats.norm(170, 10), lambda n: stats.norm(170 * n, 10 * n**0.5)),
        (stats.poisson(0.1), lambda n: stats.poisson(0.1 * n)),
        (stats.bernoulli(0.3), lambda n: stats.binom(n, 0.3)),
    ],
)
def test_the_range_of_a_mean_holds_the_exact_one_and_little_more(law, total, n, alpha):
    low, high = mean_range(law, n, alpha)
    assert total(n).cdf(low * n - 1e-9) + total(n).sf(high * n + 1e-9) <= alpha
    assert n < 100 or (high - low) * n < 1.7 * np.ptp(total(n).interval(1 - alpha))


def test_a_mean_of_cards_or_of_a_table_of_chances():
    bet = stats.rv_discrete(values=([-1, 35], [36 / 37, 1 / 37]))
    for law, given, score in [(stats.hypergeom(52, 13, 5), 1.27, 1), (bet, 0.1, 1), (bet, 0.5, 0)]:
        assert ruling({"m": given}, number("m"), partial(sample_mean, expected=law, draws=10_000)).score == score


def test_single_precision_may_pile_draws_up_at_an_end():
    law = stats.beta(0.1, 0.1)
    draws = law.rvs(5000, random_state=0).astype("float32")
    holds(ruling({"x": draws}, array("x"), lambda x: same_distribution(x, law, 5000)), 1, "Correct")


@pytest.mark.parametrize("method", ["linear", "lower", "higher", "weibull", "interpolated_inverted_cdf"])
@pytest.mark.parametrize("law", [stats.cauchy(), stats.poisson(3)])
def test_the_range_of_a_quantile_holds_for_every_definition(law, method):
    low, high = quantile_range(law, 0.9, 50, 0.05)
    found = np.quantile(law.rvs((4000, 50), random_state=0), 0.9, axis=1, method=method)
    assert ((found < low) | (found > high)).mean() < 0.05


@pytest.mark.parametrize(
    ("given", "score", "words"),
    [(2.05, 1, "Correct"), (2, 1, "Correct"), (0.51, 0.5, "the scale"), (2.3, 0, "luck"), (3.0, 1, "your earlier")],
)
def test_a_mean(given, score, words):
    def judge(mean):
        return sample_mean(mean, WAIT, 10_000, own=3.0001, wrong={RATE: stats.expon(scale=0.5)})

    holds(ruling({"m": given}, number("m"), judge), score, words)


@pytest.mark.parametrize(("given", "score"), [(4.5, 1), (WAIT.ppf(0.1), 0), (WAIT.ppf(0.95), 0)])
def test_a_quantile(given, score):
    assert ruling({"q": given}, number("q"), lambda q: sample_quantile(q, WAIT, 0.9, 10_000)).score == score


@pytest.mark.parametrize(
    ("judge", "words"),
    [
        (lambda x: sample_mean(x, stats.cauchy(), 100), "ask for a quantile"),
        (lambda x: sample_mean(x, stats.expon, 100), "no frozen scipy distribution"),
        (lambda x: sample_quantile(x, WAIT, 0.999, 100), "needs more than 100 draws"),
        (lambda x: same_distribution(x, WAIT), "say how many draws"),
    ],
)
def test_what_cannot_be_bounded_is_the_authors_error(judge, words):
    (found,) = rulings({"x": 1}, observes(number("x"))(lambda case: judge(case.evidence)))
    assert found.score is None and words in found.fault


@pytest.mark.parametrize(
    ("x", "sd", "score"),
    [([1, 2, 6], 2.160, 1), ([1, 2, 6], 7**0.5, 1), ([1, 2, 6], 14 / 3, 0.5), ([1, 2, 6], 3, 0), (None, 2.16, 0)],
)
def test_a_statistic_of_the_students_own_sample(x, sd, score):
    @observes(number("sd"))
    def spread(case):
        both = case.own(np.std, "x"), case.own(stats.tstd, "x")
        return own_number(case.evidence, *both, wrong={RATE: case.own(np.var, "x")})

    assert rulings({"x": x, "sd": sd}, observes(array("x"))(lambda case: Verdict()), spread)[1].score == score


HALF = "h = x.std(ddof=1) / len(x) ** 0.5; m = x.mean(); "
BOOTSTRAP = "return np.percentile(rng.choice(x, (200, len(x))).mean(axis=1), [2.5, 97.5])"
OWN_DATA = "x = rng.exponential(2, 50); " + HALF + "return m - 2 * h, m + 2 * h"


def interval(body, **options):
    observation = interval_from("ci", WAIT, 50, **options)
    return ruling(defining("ci(x)", body), observation, lambda ci: covers(ci, 2, between=(0.9, 0.96)))


@pytest.mark.parametrize(
    ("body", "score", "words"),
    [
        (HALF + "return m - 1.96 * h, m + 1.96 * h", 1, "Correct"),
        (HALF + "x.sort(); return {'low': m - 2 * h, 'high': m + 2 * h}", 1, "Correct"),
        (BOOTSTRAP, 1, "Correct"),
        (HALF + "return m - h, m + h", 0, "too seldom"),
        (HALF + "return m + 2 * h, m - 2 * h", 0.75, "low end first"),
        ("return x.mean(), x.mean()", 0, "no width"),
        ("return np.percentile(x, [2.5, 97.5])", 0, "far too wide"),
        ("return -np.inf, np.inf", 0, "infinite"),
        ("return 1.5, 2.5", 0, "do not follow the sample"),
        ("return (1.9, 2.1) if random.random() < 0.95 else (0, 0)", 0, "do not follow the sample"),
        (OWN_DATA, 0, "do not follow the sample"),
        ("return x.mean()", 0, "should return two numbers"),
    ],
)
def test_an_interval(body, score, words):
    holds(interval(body), score, words)


def test_a_slow_interval_gets_fewer_calls_and_a_person_where_they_do_not_decide(monkeypatch):
    monkeypatch.setattr(samples, "cost", lambda call: 0.1)
    holds(interval(BOOTSTRAP), 1, "Correct")
    holds(interval("return x.min(), x.max()"), 0, "of 40 samples.*far too wide")
    assert "too slow" in interval(OWN_DATA).doubt


def test_an_interval_is_observed_with_plain_samples_and_no_distribution():
    assert evidence.decode(evidence.encode(interval_from("ci", WAIT, 5, 0.95)))[2][0].shape == (1000, 5)


@pytest.mark.parametrize("slow", [False, True])
@pytest.mark.parametrize(
    ("body", "score", "words"),
    [
        (BOOTSTRAP, 1, "Correct"),
        (HALF + "return m - 2.01 * h, m + 2.01 * h", 1, "Correct"),
        (HALF + "return m - 1.645 * h, m + 1.645 * h", 0.5, "too narrow, by about 16%. NumPy wants"),
        (HALF + "return m - 2.576 * h, m + 2.576 * h", 0, "too wide"),
    ],
)
def test_an_interval_of_the_wrong_level_is_told_by_its_width(body, score, words, slow, monkeypatch):
    def normal(z):
        return lambda x: x.mean() + z * x.std(ddof=1) / len(x) ** 0.5 * np.array([-1, 1])

    def judge(ci):
        return covers(ci, 2, (0.9, 0.96), like=normal(1.96), wrong={RATE: normal(1.645)})

    monkeypatch.setattr(samples, "cost", lambda call: 0.1 if slow else 0.02)
    holds(ruling(defining("ci(x)", body), interval_from("ci", WAIT, 50), judge), score, words)


@pytest.mark.parametrize(("given", "score"), [("x[90]", 1), ("np.quantile(x, 0.9)", 1), ("x[89]", 1), ("x[92]", 0)])
def test_a_quantile_of_the_students_own_sample_by_any_definition(given, score):
    x = np.sort(np.random.default_rng(0).exponential(size=100))
    found = ruling({"q": eval(given)}, number("q"), lambda q: own_number(q, quantiles(x, 0.9)))
    assert found.score == score


def test_the_theorys_round_number_is_no_rounding_of_their_own():
    assert [ruling({"m": m}, number("m"), lambda m: own_number(m, 4.0312)).score for m in (4, 4.03)] == [0, 0.5]


@pytest.mark.parametrize(
    ("sampler", "stored", "score"),
    [("rng.uniform(0, 4, n)", "f(2000)", 1), ("rng.uniform(0, 4, n)", "f(2000) + 1", 0), ("np.ones(n)", "f(2000)", 0)],
)
def test_a_sample_may_follow_from_the_students_own_sampler(sampler, stored, score):
    @observes(array("x"), sample_from("f", at=[100]))
    def judge(case):
        return same_distribution(case.evidence[0], WAIT, size=2000, own=case.own(lambda f: f(100), "f"))

    names = defining("f(n)", f"return {sampler}")
    assert rulings(names | {"x": eval(stored, names)}, judge)[0].score == score
