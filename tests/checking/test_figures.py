from collections import Counter

import matplotlib
import numpy as np
import pandas as pd
import pytest

matplotlib.use("agg")
import matplotlib.pyplot as plt

from doublesix.checking import figures, plots
from doublesix.suites import evidence

rng = np.random.default_rng(0)
SAMPLE = np.where(rng.random(2000) < 0.25, 0, rng.integers(1, 60, 2000) * 5 + rng.integers(0, 3, 2000) * 100)
COUNTS, EDGES = np.histogram(SAMPLE, 12)
MIDDLES, STEP = (EDGES[1:] + EDGES[:-1]) / 2, EDGES[1]
VALUES = np.append(rng.random(7), 0)
X = np.arange(8)


@pytest.fixture(autouse=True)
def recording():
    figures.record()
    figures.take()
    yield
    plt.close("all")


def taken():
    return evidence.decode(evidence.encode(figures.take()))


HISTOGRAMS = {
    "plain": lambda: plt.hist(SAMPLE, 12),
    "step density": lambda: plt.hist(SAMPLE, 12, histtype="step", density=True),
    "narrow, shifted": lambda: plt.hist(SAMPLE, 12, rwidth=0.7, align="left", orientation="horizontal"),
    "weights": lambda: plt.hist(SAMPLE, [0, 1, 100, 500], weights=np.full(2000, 100 / 2000)),
    "stacked": lambda: plt.hist([SAMPLE[SAMPLE == 0], SAMPLE[SAMPLE > 0]], 12, stacked=True),
    "two colours": lambda: [plt.hist(part, EDGES) for part in (SAMPLE[SAMPLE == 0], SAMPLE[SAMPLE > 0])],
    "zeros apart": lambda: (plt.bar([0], [(SAMPLE == 0).sum()]), plt.hist(SAMPLE[SAMPLE > 0], 9)),
    "stairs": lambda: plt.stairs(COUNTS, EDGES),
    "bars at middles": lambda: plt.bar(MIDDLES, (COUNTS / 2000).round(3), STEP * 0.9),
    "bars at edges": lambda: plt.barh(EDGES[:-1], COUNTS, STEP, align="edge"),
    "bars about edges": lambda: plt.bar(EDGES[:-1], COUNTS),
    "a bar a value": lambda: plt.bar(*zip(*Counter(SAMPLE).items(), strict=True)),
    "sparse buckets": lambda: plt.bar(*zip(*Counter(SAMPLE // 50 * 50).items(), strict=True), width=40),
    "step line": lambda: plt.step(EDGES, np.append(COUNTS, 0), where="post"),
    "filled steps": lambda: plt.fill_between(EDGES, np.append(COUNTS, 0), step="post"),
    "pandas": lambda: pd.Series(SAMPLE).plot.hist(bins=12),
    "value counts": lambda: pd.Series(SAMPLE // 1).value_counts().plot.bar(),
    "cut": lambda: pd.cut(pd.Series(SAMPLE), range(-100, 600, 100)).value_counts().plot.bar(),
    "cut evenly": lambda: pd.Series(SAMPLE).value_counts(bins=7, sort=False, normalize=True).plot.bar(),
}


@pytest.mark.parametrize("name", HISTOGRAMS)
def test_a_histogram_shows_its_sample_and_no_other(name):
    HISTOGRAMS[name]()
    (plot,) = taken()
    assert plots.histogram(plot, SAMPLE).covered == 1
    assert plots.histogram(plot, rng.permutation(np.append(SAMPLE[200:], SAMPLE[200:400]))) is None


def test_what_a_histogram_leaves_out_and_which_axis_holds_the_values():
    plt.hist(SAMPLE[SAMPLE > 0], orientation="horizontal")
    plt.ylabel("cash")
    found = plots.histogram(taken()[0], SAMPLE)
    assert (found.covered, found.label, found.scale, found.bins) == ((SAMPLE > 0).mean(), "cash", "counts", 10)
    plt.hist(SAMPLE, cumulative=True)
    assert plots.histogram(taken()[0], SAMPLE) is None


STEMS = {
    "stem": lambda: plt.stem(VALUES),
    "on its side": lambda: plt.stem(X, VALUES * 100, orientation="horizontal"),
    "raised": lambda: plt.stem(X, VALUES, bottom=0.5),
    "named": lambda: plt.stem(list("abcdefgh"), VALUES),
    "vlines": lambda: (plt.vlines(X, VALUES, 0), plt.scatter(X, VALUES)),
    "one at a time": lambda: [plt.plot([x, x], [0, y], "o-") for x, y in enumerate(VALUES)],
    "by colour": lambda: [plt.stem(X[start::2], VALUES[start::2]) for start in (0, 1)],
}


@pytest.mark.parametrize("name", STEMS)
def test_stems_however_drawn(name):
    STEMS[name]()
    plt.axvline(3)
    stems = [one for one in plots.curves(taken()[0]) if one["kind"] == "stems" and plots.shows(one, VALUES, 1e-9)]
    assert list(stems[0]["x"]) == list(X)
    assert not plots.shows(stems[0], VALUES[::-1], 1e-9)


@pytest.mark.parametrize("finish", [plt.close, plt.clf, plt.cla, lambda: None])
def test_a_plot_outlives_its_figure_and_is_taken_once(finish):
    plt.stem(VALUES)
    plt.title("left", loc="left")
    plt.suptitle("above")
    finish()
    assert [plot["title"] for plot in taken()] == ["left above"]
    assert taken() == []


def test_axes_that_are_drawn_on_again_give_only_what_is_new():
    plt.stem(VALUES)
    figures.take()
    plt.bar(X, VALUES)
    assert [one["kind"] for one in taken()[0]["series"]] == ["bars"]


def test_a_probe_leaves_no_trace():
    ax = plt.gca()
    with figures.unrecorded():
        plt.hist(SAMPLE)
    assert (taken(), plt.gca(), len(plt.get_fignums())) == ([], ax, 1)


def test_only_the_latest_axes_are_held(monkeypatch):
    monkeypatch.setattr(figures, "MOST_AXES", 2)
    monkeypatch.setattr(figures._recorder, "axes", {})
    for ax in plt.subplots(4)[1]:
        ax.plot(VALUES)
    assert len(taken()) == len(figures._recorder.axes) == 2
