from dataclasses import dataclass
from math import exp

import numpy as np
from scipy.stats import expon, norm

from doublesix import checking as c

HINTS = True

SCALE = c.Mistake("You use the rate as the mean wait, or `scale`. That is 1 / rate.", "use the rate as the scale", 0.5)
OTHER_END = c.Mistake("Nine waits in ten exceed that. Only one in ten should.", "take the 0.1 quantile", 0.5)
PERCENTILE = c.Mistake("`np.percentile` counts from 0 to 100, not from 0 to 1.", "take the 0.9th percentile", 0.5)
OPPOSITE = c.Mistake("That is the chance that a bus does come in time.", "give the opposite event", 0.5)
LEVEL = c.Mistake("For the middle 95%, leave 2.5% out at each end.", "make a 90% interval", 0.5)


@dataclass(frozen=True)
class Rules:
    rate: float = 0.25
    patience: int = 10


def fields(rules):
    return {"reach": f"{4 / rules.rate:g}"}


def wait(rate, n=None):
    return expon(scale=1 / rate)


def normal(level):
    return lambda sample: norm.interval(level, sample.mean(), sample.std() / len(sample) ** 0.5)


@c.observes(lambda rules: c.sample_from("draw_waits", at=[(rules.rate, 100), (3, 100)]))
def sampler(case):
    return c.same_distribution(case.evidence, wait, size=100, wrong={SCALE: lambda rate, n: wait(1 / rate)})


@c.observes(c.array("waits"))
def sample(case):
    own = case.own(lambda draw_waits: draw_waits(case.rules.rate, 100), "draw_waits")
    return c.same_distribution(case.evidence, wait(case.rules.rate), size=2000, own=own, any_order=True)


@c.observes(c.number("mean_wait"), c.number("bad_day"))
def summary(case):
    def quantile(q):
        return case.own(lambda waits: c.quantiles(waits, q), "waits")

    mean, bad_day = case.evidence
    wrong = {OTHER_END: quantile(0.1), PERCENTILE: quantile(0.009)}
    yield c.costing(1 / 2, c.own_number(mean, case.own(np.mean, "waits")))
    yield c.costing(1 / 2, c.own_number(bad_day, quantile(0.9), wrong=wrong))


@c.observes(c.number("p_walk"))
def tail(case):
    rate, t = case.rules.rate, case.rules.patience
    wrong = {OPPOSITE: 1 - exp(-rate * t), case.once(SCALE): exp(-t / rate)}
    return c.right_number(case.evidence, exp(-rate * t), wrong=wrong)


@c.observes(c.plot(), c.array("waits"))
def picture(case):
    (drawn, waits), rate = case.evidence, case.rules.rate
    wrong = {case.once(SCALE): wait(1 / rate)}
    yield c.costing(1 / 2, c.right_histogram(drawn, waits, density=True, fewest_bins=10))
    yield c.costing(1 / 2, c.right_curve(drawn, wait(rate), over=(0, 4 / rate), labels=True, wrong=wrong))


@c.observes(c.interval_from("bootstrap_interval", expon(scale=7), 80))  # not the prompt's 50, which may be typed in
def interval(case):
    return c.covers(case.evidence, 7, between=(0.9, 0.96), like=normal(0.95), wrong={LEVEL: normal(0.9)})
