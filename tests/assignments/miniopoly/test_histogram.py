"""Made-up histograms of Miniopoly's games, drawn here and shown to the judge."""

import numpy as np
import pytest
from support import drawing, harness

from doublesix.assignments.miniopoly import judges
from doublesix.assignments.miniopoly.judges import exact
from doublesix.assignments.miniopoly.rules import Rules
from doublesix.checking import Case
from doublesix.checking.tuning import tuned

LAW = exact.final_cash(Rules())
CASH, OTHER = np.random.default_rng(3).choice(LAW.size, (2, 5000), p=LAW / LAW.sum())
NAMES = {"cash": CASH, "other": OTHER, "alive": CASH[CASH > 0], "broke": (CASH == 0).sum()}
NAMES["n"], NAMES["e"] = np.histogram(CASH, 20)
NAMES["groups"] = drawing.pd.Series(drawing.pd.cut(CASH, [-1, 0, 250, 500, 750, 1000, np.inf], labels=False))
NAMES["ranges"] = ["Broke", "$1-$250", "$251-$500", "$501-$750", "$751-$1,000", "more than $1k"]
NAMES["steps"] = (CASH // 300).clip(0, 3) + (CASH > 0)
NAMES["words"] = ["broke", "poor", "modest", "well off", "rich", "tycoon"]


def judged(source, doubts=None, cash=CASH):
    drawn = drawing.taken(source if "label(" in source else source + "; plt.xlabel('Final cash')", NAMES)
    found = {"plots": drawn, "final_cash": {"name": "final_cash", "found": cash.astype(float)}}
    return drawing.verdict(judges.histogram, Case(found, Rules(), doubts=doubts or {}))


RIGHT = [
    "plt.hist(cash / 100, 25, density=True); plt.gca().invert_xaxis()",
    "plt.hist(cash / 200, 25); plt.xlabel('Multiples of the $200 stake')",
    "plt.hist(cash, 30, weights=np.full(5000, 1 / 5), log=True); plt.xlim(0, 1600)",
    "plt.hist(cash + 1, np.logspace(0, 3.5, 15)); plt.xscale('log')",
    "plt.hist(cash.clip(0, 1000), range(0, 1101, 100), histtype='stepfilled')",
    "plt.hist(cash, [0, 50, 100, 200, 400, 800, 5000], density=True); plt.xlim(0, 1200)",
    "plt.hist(cash // 100 * 100, 30)",
    "plt.bar('0 0-300 300-600 600-900 900+'.split(), (np.bincount(steps) / 50).round())",
    "plt.hist(cash, range(0, 2501, 500))",
    "plt.bar(e[:-1] / 100, (n / 50).round(), 0.8, align='edge')",
    "plt.bar(e[1:], (n / 5000).round(2), 50)",
    "plt.bar(range(20), n); plt.xticks(range(0, 20, 4), e[:-1:4].round())",
    "plt.bar([f'{a:.0f}-{b:.0f}' for a, b in zip(e, e[1:])], n / 5000)",
    "plt.bar(ranges, groups.value_counts(normalize=True).sort_index().round(3))",
    "groups.map(dict(enumerate(ranges))).value_counts().plot.barh(); plt.ylabel('cash')",
    "plt.bar(words, np.bincount(groups))",
    "plt.hist(alive, 20); plt.bar(-80, broke, 60); plt.axvline(450); plt.plot([450, 450], [0, 900])",
    "plt.hist(alive, 20, weights=np.full(alive.size, 1 / 5000)); plt.bar(-80, round(broke / 5000, 3), 60)",
    "plt.hist(alive[alive <= 900], 9); plt.bar(-50, broke, 50); plt.bar(1100, (cash > 900).sum(), 50)",
    "a, b = plt.figure().subplots(2); a.bar(['Bankrupt', 'Not'], [broke, alive.size]); b.hist(alive, density=True)",
    "a, b = plt.figure().subplots(2); a.hist(cash, 40); b.hist(cash, 40); a.set_ylim(1200); b.set_ylim(0, 400)",
    "plt.hist(cash); plt.xlabel('Cash at the end of the games'); plt.figure(); plt.hist(alive); plt.xlim(0, 300)",
    "plt.hist(cash); plt.xlabel('$'); plt.twinx().plot(np.sort(cash), np.linspace(0, 1, 5000)); plt.clf()",
    "plt.hist(cash); plt.xlabel(''); plt.figtext(0.5, 0.02, 'Final cash')",
    "[plt.gca().add_patch(plt.Rectangle((a, 0), e[1], h)) for a, h in zip(e, n)]; plt.autoscale()",
    "plt.vlines(*(found := np.unique(cash, return_counts=True))[:1], 0, found[1])",
    "sns.histplot(cash, kde=True, stat='percent', shrink=0.8)",
    "sns.histplot(cash, element='poly', stat='density')",
    "sns.histplot(y=cash, element='step', stat='frequency'); plt.ylabel('cash')",
    "sns.histplot(y=cash, element='step', fill=False, stat='probability'); plt.ylabel('cash')",
    "sns.histplot(x=cash, hue=cash == 0, multiple='stack', binwidth=100)",
    "sns.histplot(x=cash, hue=cash == 0, multiple='dodge', bins=12)",
    "sns.displot(cash, bins=15).set_axis_labels('Final cash', 'Games'); plt.ylabel('Games')",
    "sns.countplot(x=cash // 200 * 200)",
]


@pytest.mark.parametrize("source", RIGHT)
def test_a_right_histogram_gets_full_marks(source):
    verdict = judged(source)
    assert (verdict.share, verdict.doubt) == (1, ""), verdict.message


NOT_ONE = "not a frequency histogram"
WRONG = {
    "plt.hist(cash, 30); plt.xlim(100, 2000)": (2, "axis limits hide"),
    "plt.hist(cash, 30); plt.xlim(700, -50)": (2, "axis limits hide"),
    "plt.hist(cash, 30); plt.ylim(0, 400)": (2, "axis limits hide"),
    "plt.hist(cash, 30, density=True); plt.ylim(0, 1000)": (0, "next to nothing"),
    "plt.hist(cash, 20, range=(0, 800), density=True)": (2, "Let the bins cover"),
    "pd.cut(pd.Series(cash), range(0, 2001, 200)).value_counts(sort=False).plot.bar()": (2, "the bankrupt games"),
    "sns.histplot(alive, stat='probability')": (2, "the bankrupt games"),
    "plt.hist(cash, 30, range=(0, 600)); plt.figure(); plt.bar(['0', '>0'], [broke, alive.size])": (2, "bins"),
    "plt.hist(cash, range=(0, 1000))": (2, "Let the bins cover"),
    "plt.hist(cash, 4)": (2, "Too few bins"),
    "plt.hist(cash, range(0, 50000, 5000))": (2, "Too few bins"),
    "plt.bar(range(20), n)": (2, "numbers the bars"),
    "plt.bar(e[:-1], n / 3000, 50)": (2, "right shape"),
    "plt.hist(cash); plt.ylabel('Final cash')": (2, "no label"),
    "plt.hist(cash, orientation='horizontal')": (2, "vertical one here, has no label"),
    "plt.hist(cash); plt.xlabel('Number of games'); plt.ylabel('Final cash')": (2, 'labelled "Number of games"'),
    "plt.hist(cash); plt.axis('off')": (2, "no label"),
    "plt.hist(alive, 3); plt.xlabel(' ')": (0, "the bankrupt games"),
    "plt.hist(cash, alpha=0)": (0, "No plot"),
    "plt.hist(cash); plt.gca().set_visible(False)": (0, "No plot"),
    "plt.hist(cash); plt.gca().remove()": (0, "No plot"),
    "plt.hist(other, 20)": (0, NOT_ONE),
    "sns.histplot(cash[:1000], bins=20)": (0, NOT_ONE),
    "plt.hist(cash[:100])": (0, NOT_ONE),
    "plt.hist([[one] for one in cash[:20]])": (0, NOT_ONE),
    "plt.hist(cash, cumulative=True, density=True, histtype='step'); plt.vlines(450, 0, 1)": (0, NOT_ONE),
    "plt.hist(np.unique(cash))": (0, NOT_ONE),
    "plt.hist(cash, weights=cash)": (0, NOT_ONE),
    "plt.plot(cash); plt.axvspan(0, 9); plt.arrow(0, 0, 1, 1)": (0, NOT_ONE),
    "sns.kdeplot(cash, fill=True)": (0, NOT_ONE),
    "sns.boxplot(x=cash)": (0, NOT_ONE),
    "plt.violinplot(cash)": (0, NOT_ONE),
    "plt.pie(np.bincount(groups))": (0, NOT_ONE),
    "plt.imshow(cash.reshape(50, 100))": (0, NOT_ONE),
}


@pytest.mark.parametrize("source", WRONG)
def test_a_wrong_histogram_is_told_why(source):
    verdict, (points, words) = judged(source), WRONG[source]
    assert (round(verdict.share * 3, 6), verdict.doubt) == (points, ""), verdict.message
    assert words in verdict.message


@pytest.mark.parametrize(
    ("source", "tables", "share"),
    [
        ("plt.hist(alive)", {"costs": {"games_left_out": 0.25}}, 0.75),
        ("plt.hist(cash, 4)", {"costs": {"few_bins": 0.25}}, 0.75),
        ("plt.bar(e[:-1], n / 3000, 50)", {"costs": {"bar_heights": 0.25}}, 0.75),
        ("plt.bar(range(20), n)", {"costs": {"numbered_bins": 0.25}}, 0.75),
        ("plt.hist(cash); plt.xlabel('')", {"costs": {"axis_label": 0.25}}, 0.75),
        ("plt.hist(cash, 4)", {"tolerances": {"least_bins": 4}}, 1),
        ("plt.hist(cash, range=(0, 1000))", {"tolerances": {"games_left_out": 0.1}}, 1),
        ("plt.hist(cash)", {"tolerances": {"games_left_out": 0}}, 1),
    ],
)
def test_each_cost_and_tolerance_can_be_changed(source, tables, share):
    with tuned(judges, tables):
        assert judged(source).share == share


@pytest.mark.parametrize(
    "source",
    [
        "plt.imshow(np.ones((30, 40, 3)))",
        "plt.gca().add_collection(mpl.collections.PatchCollection(map(plt.Rectangle, zip(e, 0 * n), n * 0 + 9, n)))",
        "plt.hist(np.sqrt(cash), 20)",
        "plt.hist(cash - 200)",
        "plt.bar(words, (np.bincount(groups) / 5000).round(2))",
    ],
)
def test_what_cannot_be_read_waits_for_a_person(source):
    assert judged(source).doubt


def test_it_waits_for_games_that_are_in_doubt_only_if_it_needs_them():
    assert judged("pass", {"games": "?"}, CASH[:0]).doubt
    assert judged("plt.hist(cash)", {"games": "?"}).share == 1
    assert NOT_ONE in judged("plt.plot(cash)", {"games": "?"}).message


def test_a_picture_that_matplotlib_did_not_draw_waits():
    shown = "from IPython.display import SVG\nSVG('<svg xmlns=\"http://www.w3.org/2000/svg\"></svg>')"
    assert harness.waiting(harness.grade("miniopoly", {"histogram": shown})) == {"histogram"}
