from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from doublesix.checking import Student
from doublesix.checking.student import as_number


@pytest.mark.parametrize("value", [0.25, Fraction(1, 4), np.matrix([[0.25]]), pd.Series([0.25]), 0.25 + 0j, [0.25]])
def test_a_number_in_any_style(value):
    assert as_number(value) == 0.25


@pytest.mark.parametrize("value", ["0.25", True, None, [1, 2], float("nan"), 1j, 10**400, len])
def test_what_is_no_number(value):
    assert as_number(value) is None


@pytest.mark.parametrize(
    ("source", "typed"),
    [("p = 0.27", True), ("p, q = round(27 / 100, 2), x", True), ("p = x / 9", False), ("p = 0\np += x", False)]
    + [("p = (x == 0).mean().round(2)", False), ("p = share.round(2)", False), ("p = np.round(0.27, 2)", True)],
)
def test_typed_in_numbers_are_told_from_computed_ones(source, typed):
    assert Student({}, cells=[source]).typed_in("p") is typed
