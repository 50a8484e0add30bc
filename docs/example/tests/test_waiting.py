"""Made-up answers, by the id of their cell. Run `pytest` in the course's folder."""

from doublesix.testing import assert_right, assert_wrong

SAMPLER = "import random\ndef draw_waits(rate, n):\n    return {}"
BOOTSTRAP = """
def bootstrap_interval(sample):
    return np.percentile(rng.choice(sample, (1000, {size})).mean(axis=1), {ends})
"""


def test_plain_python_is_right():
    answers = {
        "sampler": SAMPLER.format("[random.expovariate(rate) for _ in range(n)]"),
        "sample": "waits = sorted(draw_waits(rate, 5000))",
        "summary": "mean_wait = sum(waits) / 5000\nbad_day = waits[4500]",
    }
    assert_right("waiting", answers)


def test_the_rate_as_the_scale_costs_once():
    answers = {"sampler": SAMPLER.format("rng.exponential(rate, n)"), "tail": "p_walk = np.exp(-patience / rate)"}
    assert_wrong("waiting", answers, loses={"sampler": 2}, hint="1 / rate")


def test_an_unforeseen_sampler_costs_once_and_a_fixed_size_is_seen():
    answers = {
        "sampler": SAMPLER.format("rng.uniform(0, 2 / rate, n)"),
        "interval": BOOTSTRAP.format(size=50, ends=[2.5, 97.5]),
    }
    assert_wrong("waiting", answers, loses={"sampler": 4, "interval": 4}, hint="too wide")


def test_each_known_mistake_gets_its_hint():
    answers = {
        "summary": "mean_wait = 1 / rate\nbad_day = sorted(waits)[200]",
        "tail": "p_walk = 1 - np.exp(-rate * patience)",
        "interval": BOOTSTRAP.format(size="len(sample)", ends=[5, 95]),
    }
    hints = "your own data", "one in ten", "does come", "middle 95%"
    assert_wrong("waiting", answers, loses={"summary": 3, "tail": 1, "interval": 2}, hint=hints)
