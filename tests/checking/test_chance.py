from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from doublesix.checking import chance

seeded = settings(derandomize=True, deadline=None, max_examples=50)


@seeded
@given(st.floats(0, 1), st.integers(1, 3000), st.sampled_from([0.05, 1e-3, 1e-7]))
def test_an_estimate_leaves_its_range_no_more_often_than_claimed(p, trials, alpha):
    p = round(p, 9)
    low, high = (round(end * trials) for end in chance.estimate_range(p, trials, alpha))
    law = stats.binom(trials, p)
    assert law.cdf(low - 1) + law.sf(high) <= alpha * (1 + 1e-6)
    assert min(law.cdf(low), law.sf(high - 1)) > alpha / 2 * (1 - 1e-6)
