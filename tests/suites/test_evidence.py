import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from doublesix.suites import evidence

seeded = settings(derandomize=True, deadline=None, max_examples=50)


@seeded
@given(arrays(st.sampled_from([np.int8, np.float64, np.complex128, np.bool_]), array_shapes(min_side=0)))
def test_arrays_survive_as_evidence(array):
    np.testing.assert_array_equal(evidence.decode(evidence.encode({"a": [array.T]}))["a"][0], array.T, strict=True)


def test_evidence_never_holds_objects():
    with pytest.raises(TypeError):
        evidence.encode(np.array([object()]))
    with pytest.raises(ValueError, match="numeric"):
        evidence.decode('{"__array__": "AAAAAAAAAAA=", "dtype": "O", "shape": [1]}')
