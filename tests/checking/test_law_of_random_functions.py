"""`law` against the truth, on functions built at random. Set LAW_EXAMPLES to try more of them."""

import os
import random

import numpy as np
import pytest
from support.random_functions import made

from doublesix.checking.law import difference, law


@pytest.mark.parametrize("seed", range(int(os.environ.get("LAW_EXAMPLES", 60))))
def test_the_law_is_true_and_exact_where_it_says_so(seed):
    example = made(seed)
    random.seed(seed)
    np.random.seed(seed)
    found = law(example.function(), seconds=0.5, calls=2000)
    if found.calls:
        assert not example.followable, example.source
        assert difference(found, example.truth, 1e-9) is None, example.source
    else:
        exact = dict(zip(found.outcomes, found.chances, strict=True))
        assert exact == pytest.approx(example.truth, abs=1e-9), example.source
