"""The shared pieces of checking, and the direction of imports."""

import ast
import codecs
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from harness import ROOT
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import stats

from doublesix.checking import Student, chance, evidence
from doublesix.checking.student import as_number
from doublesix.files import decode

seeded = settings(derandomize=True, deadline=None, max_examples=50)


@seeded
@given(st.floats(0, 1), st.integers(1, 3000), st.sampled_from([0.05, 1e-3, 1e-7]))
def test_an_estimate_leaves_its_range_no_more_often_than_claimed(p, trials, alpha):
    p = round(p, 9)
    low, high = (round(end * trials) for end in chance.estimate_range(p, trials, alpha))
    law = stats.binom(trials, p)
    assert law.cdf(low - 1) + law.sf(high) <= alpha * (1 + 1e-6)
    assert min(law.cdf(low), law.sf(high - 1)) > alpha / 2 * (1 - 1e-6)


@seeded
@given(arrays(st.sampled_from([np.int8, np.float64, np.complex128, np.bool_]), array_shapes(min_side=0)))
def test_arrays_survive_as_evidence(array):
    np.testing.assert_array_equal(evidence.decode(evidence.encode({"a": [array.T]}))["a"][0], array.T, strict=True)


def test_evidence_never_holds_objects():
    with pytest.raises(TypeError):
        evidence.encode(np.array([object()]))
    with pytest.raises(ValueError, match="numeric"):
        evidence.decode('{"__array__": "AAAAAAAAAAA=", "dtype": "O", "shape": [1]}')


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


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
def test_text_is_read_in_any_usual_encoding_and_can_be_written_back(encoding):
    data = codecs.encode("de Méré; 5 €\r\n", encoding)
    text, found, bom = decode(data)
    assert text == "de Méré; 5 €\r\n" and bom + text.encode(found) == data


@pytest.mark.parametrize(
    ("layer", "allowed"),
    [
        ("statements", set()),
        ("checking", {"statements", "errors", "files"}),
        ("assignments", {"statements", "checking", "files"}),
        ("running", {"statements", "checking", "errors", "files"}),
        ("course", {"statements", "checking", "running", "repair", "errors", "files", "progress"}),
    ],
)
def test_imports_point_one_way(layer, allowed):
    sources = [path.read_text(encoding="utf-8") for path in (ROOT / "autograder/doublesix" / layer).rglob("*.py")]
    modules = [n.module for text in sources for n in ast.walk(ast.parse(text)) if isinstance(n, ast.ImportFrom)]
    assert {name.split(".")[1] for name in modules if name.startswith("doublesix.")} - {layer} <= allowed


def test_probes_load_no_answers():
    script = (
        "from doublesix.checking.suites import *; [s.module('probes') for s in everything(None)]; print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    names = {name.rpartition(".")[2] for name in loaded if name.startswith("doublesix.assignments.")}
    assert "probes" in names and not names & {"judges", "exact", "mistakes", "text"}
