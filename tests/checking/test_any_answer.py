"""Whatever a student's name holds or their function returns, a stock check gives a mark or a doubt, and no fault."""

import collections
import decimal
import fractions
import itertools
import sys
from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from scipy import stats
from support.one_file import rulings

from doublesix import checking as c
from doublesix.checking.observations import functions, samples


class Awkward:
    def fail(self, *_, **__):
        raise RuntimeError("no")

    __getattr__ = __repr__ = __len__ = __iter__ = __float__ = __eq__ = __bool__ = __hash__ = fail


class AwkwardList(list):
    __iter__ = __len__ = __getitem__ = __repr__ = Awkward.fail


def circular():
    items = [1]
    items.append(items)
    return items


ODDITIES = [
    *(Awkward, AwkwardList, circular, object, itertools.count, pd.DataFrame, pd.Series, collections.Counter),
    *(
        lambda value=value: value
        for value in [..., print, int, np, pd.NA, pd.NaT, 10**400, 10**5000, "\ud800", np.ma.masked]
    ),
    lambda: (x for x in [0.5]),
    lambda: range(10**12),
    lambda: np.broadcast_to(0.5, (10**6, 10**6)),
    lambda: np.array([[1], [2, 3]], object),
    lambda: np.datetime64("2020"),
    lambda: decimal.Decimal("sNaN"),
    lambda: fractions.Fraction(10**400, 3),
    lambda: [[]] + [[0] * 10**5] * 10**5,
    lambda: [[[0] * 1000] * 1000] * 1000,
    lambda: range(10**9),
    lambda: (1 / n for n in [0]),
    lambda: [1e308, -1e308],
    lambda: 1e308,
    lambda: 5e-324,
]
SCALARS = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(),
    st.floats(),
    st.complex_numbers(),
    st.text(max_size=4),
    st.binary(max_size=2),
)


def containers(items):
    short = st.lists(items, max_size=3)
    tables = st.dictionaries(st.integers(0, 2) | st.text(max_size=1), items, max_size=3)
    return short | short.map(tuple) | tables


ARRAYS = arrays.arrays(arrays.scalar_dtypes(), arrays.array_shapes(min_dims=0, min_side=0, max_side=3))
FLOATS = st.lists(st.floats(), max_size=3)
VALUES = st.recursive(
    SCALARS | ARRAYS | FLOATS.map(pd.Series) | FLOATS.map(pd.DataFrame) | FLOATS.map(set), containers, max_leaves=4
)

SLIP = {c.Mistake("A slip.", "slip", 0.5): 0.125}
WAIT = stats.expon()
CHECKS = [
    (c.number("x"), lambda case: c.right_number(case.evidence, 0.25, wrong=SLIP)),
    (c.number("x"), lambda case: c.right_number(case.evidence, 7, own=case.own(lambda x: 2**x / x, "x"))),
    (c.number("x"), lambda case: c.proportion(case.evidence, 0.25, 100, own=case.own(np.sqrt, "x"), wrong=SLIP)),
    (c.choice("x"), lambda case: c.right_choice(case.evidence, "red", own=case.own(str.upper, "x"), wrong=SLIP)),
    (c.number_from("f", at=[1, 2]), lambda case: c.right_number(case.evidence, lambda n: n / 4)),
    (c.choice_from("f", at=[1]), lambda case: c.right_choice(case.evidence, (1, 2))),
    (c.law_of("f", at=[1]), lambda case: c.same_law(case.evidence, 0.25, wrong=SLIP)),
    (c.law_of("x", at=[1]), lambda case: c.same_law(case.evidence, 0.25)),
    (c.array("x"), lambda case: c.right_array(case.evidence, [0.5, 1], own=case.own(np.cumsum, "x"), wrong=SLIP)),
    (c.array("x"), lambda case: c.same_distribution(case.evidence, stats.poisson(2), 2)),
    (c.array_from("f"), lambda case: c.right_array(case.evidence, np.eye(2))),
    (c.sample_from("f", draws=4), lambda case: c.same_distribution(case.evidence, WAIT, 2)),
    (c.interval_from("f", WAIT, 3, samples=30), lambda case: c.covers(case.evidence, 1, (0.8, 0.96))),
    (c.number("x"), lambda case: c.sample_quantile(case.evidence, WAIT, 0.5, 99, own=case.own(stats.poisson, "x"))),
    (c.number("x"), lambda case: c.own_number(case.evidence, case.own(np.std, "x"))),
]
JUDGES = [c.observes(observation)(judge) for observation, judge in CHECKS]


def holds(names):
    for (observation, _), found in zip(CHECKS, rulings(names, *JUDGES), strict=True):
        assert found.score is not None, f"{observation}\n{found.fault}"
        assert found.score == 1 or observation.name in found.message
        assert len(found.message.encode()) < 1000


@pytest.fixture(autouse=True)
def _few_calls(monkeypatch):
    monkeypatch.setattr(functions, "law", partial(functions.law, seconds=0.002, calls=20))
    monkeypatch.setattr(samples, "SECONDS", 0.002)


@settings(max_examples=150, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(VALUES)
def test_any_value(value):
    holds({"x": value, "f": lambda *_: value})


@pytest.mark.parametrize("make", ODDITIES, ids=range(len(ODDITIES)))
def test_an_odd_value(make):
    holds({"x": make(), "f": lambda *_: make()})


@pytest.mark.parametrize("function", [lambda: 1, lambda *_: sys.exit(), lambda *_: next(iter(())), Awkward().fail])
def test_a_function_that_fails(function):
    holds({"f": function})
