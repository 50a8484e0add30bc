"""Arrays, a file's columns and plots."""

import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import sparse, stats
from support.one_file import ruling, rulings

from doublesix import checking
from doublesix.checking import Mistake, array, array_from, column, figures, observes, plot, right_array, right_curve

SLIP = Mistake("A known slip.", "slip", 0.25)
P = np.array([[1 / 3, 2 / 3, 0], [0.25, 0.25, 0.5]])
WAIT, HEADS = stats.expon(scale=2), stats.binom(10, 0.3)
WAITS = WAIT.rvs(1000, random_state=0)


def holds(found, score, words=""):
    assert (found.score, found.doubt) == (score, "") and re.search(words, found.message), found.message


@pytest.mark.parametrize(
    ("given", "score", "words"),
    [
        *((one, 1, "Correct") for one in (P.tolist(), pd.DataFrame(P), sparse.csr_array(P), P.round(4), P + 1e-16)),
        (P.astype("float32"), 1, "Correct"),
        (2 * P, 1, "your earlier"),
        (1 - P, 0.75, "known slip"),
        (100 * P, 0.5, "percentages"),
        (P.round(2), 0.5, "rounded too far"),
        (P.T, 0, "swapped"),
        (P[0], 0, "should have 2 rows and 3 columns, but it has 3 entries"),
        (P[:, [0, 2, 1]], 0, r"4 of its 6 entries are wrong. The first is at \[0, 1\].* is 0. It should be 0.666667"),
        (P * np.nan, 0, "is nan"),
    ],
)
def test_an_array(given, score, words):
    holds(ruling({"P": given}, array("P"), lambda p: right_array(p, P, own=2 * P, wrong={SLIP: 1 - P})), score, words)


@pytest.mark.parametrize(
    "given",
    [
        [[1], [2], [4]],
        np.array([[1, 2, 4]]),
        pd.Series([4, 1, 2]).sort_values(),
        pd.Series([4, 1, 2], index=[9, 7, 8]),
        {3: 4, 1: 1, 2: 2},
        (2**n for n in range(3)),
    ],
)
def test_a_vector_from_a_function(given):
    holds(ruling({"f": lambda n: given}, array_from("f", at=[3]), lambda f: right_array(f, lambda n: [1, 2, n + 1])), 1)


@pytest.mark.parametrize(
    ("text", "score", "words"),
    [
        ("wait,day\n1.5,a\n-2e3,b\n", 1, ""),
        (',Day,"Wait"\r\n0,a,1.5\r\n1,b,"-2,000"\r\n', 1, ""),
        ("day;wait\na;1,5\nb;-2000\n", 1, ""),
        ("day;wait\na;1,5\nb;-2.000\n", 1, ""),
        ("day;wait\na;1,5\nb;-2\xa0000\n", 1, ""),
        ("day;wait\na;1.500\nb;-2000\n", 1, ""),
        ("# wait day\n1.500e+00 7\n-2.000e+03 8\n", 1, ""),
        (";wait\n0;1,5\n1;-2000,0\n", 1, ""),
        ("\twait\n0\t1.5\n1\t-2000\n", 1, ""),
        ("wait\n1,5\n-2000,0\n", 1, ""),
        ("wait\n1.5\n-2000", 1, ""),
        ("wait,day\n1.5,a\nlong,b\n", 0, "row 2 has 'long'"),
        ("weight,day\n1.5,a\n-2000,b\n", 0, "no column `wait`"),
        ("wait,day\n", 0, "0 rows"),
        ("", 0, "empty"),
        (None, 0, "No file"),
    ],
)
def test_a_column_of_numbers(text, score, words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if text is not None:
        (tmp_path / "d.csv").write_text(text)
    holds(ruling({}, column("wait", "d.csv"), lambda wait: right_array(wait, [1.5, -2000])), score, words)


def test_long_columns_suit_the_other_judges(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    waits = WAIT.rvs(1200, random_state=0)
    days = ["Mon", "Tue, late"] * 600
    pd.DataFrame({"wait": waits, "day": days, "long": waits > 2}).to_csv("d.csv", float_format="%.2f")
    for name, judge, score in [
        ("wait", lambda seen: checking.same_distribution(seen, WAIT, 1200), 1),
        ("long", lambda seen: checking.same_distribution(seen, stats.bernoulli(WAIT.sf(2)), 1200), 1),
        ("day", lambda seen: checking.same_distribution(seen, WAIT, 1200), 0),
        ("day", lambda seen: checking.right_choice(seen, days), 1),
        ("day", lambda seen: checking.right_choice(seen, days[::-1]), 0),
        ("long", lambda seen: checking.right_choice(seen, waits > 2), 1),
    ]:
        holds(ruling({}, column(name, "d.csv"), judge), score)


def draw(code):
    figures.record()
    figures.take()
    names = {"x": np.linspace(0, 10, 100), "k": np.arange(11), "f": WAIT.pdf, "p": HEADS.pmf, "waits": WAITS}
    exec(code, names | {"ax": Figure().subplots(), "np": np})
    return names


@pytest.mark.parametrize(
    ("code", "score", "words"),
    [
        ("ax.hist(waits, density=True); ax.plot(x, f(x))", 1, "Correct"),
        ("x = np.arange(-2, 9.9, 0.25); ax.scatter(x, f(x))", 1, "Correct"),
        ("ax.fill_between(x, f(x))", 1, "Correct"),
        ("ax.plot(x[:50], f(x[:50])); ax.plot(x[50:], f(x[50:])); ax.set_yscale('log')", 1, "Correct"),
        ("ax.plot(x, np.exp(-x))", 1, "your earlier"),
        ("ax.plot(x, 2 * np.exp(-2 * x))", 0.75, "known slip"),
        ("ax.plot(x / 2, f(x / 2))", 0.5, "all of 0 to 10"),
        ("ax.plot(x, f(x)); ax.set_xlim(0, 4)", 0.5, "all of 0 to 10"),
        ("ax.plot(x[::33], f(x[::33]))", 0, ""),
        ("ax.plot(f(x))", 0, "No line .* right heights"),
        ("ax.plot(x, 1.03 * f(x))", 0, "No line .* right heights"),
        ("ax.plot(x, x * np.nan); ax.plot(x, 0 * x)", 0, "No line .* right heights"),
        ("pass", 0, "No plot"),
    ],
)
def test_a_density(code, score, words):
    def judge(seen):
        return right_curve(seen, WAIT, (0, 10), own=stats.expon(), wrong={SLIP: lambda x: 2 * np.exp(-2 * x)})

    holds(ruling(draw(code), plot(), judge), score, words)


def test_a_curve_may_be_straight_jump_or_have_no_top():
    for code, curve, over in [
        ("ax.plot([-1, 0, 0, 1, 1, 2], [0, 0, 1, 1, 0, 0])", stats.uniform(), (-1, 2)),
        ("ax.plot(x[1:], x[1:] ** -0.5); ax.set_ylim(0, 2)", lambda x: x**-0.5, (0, 10)),
    ]:
        holds(ruling(draw(code), plot(), lambda seen: right_curve(seen, curve, over)), 1)  # noqa: B023


@pytest.mark.parametrize(
    ("code", "score"),
    [
        ("ax.stem(k, p(k))", 1),
        ("ax.bar(k - 0.2, p(k), 0.4); ax.bar(k + 0.2, p(k + 1), 0.4)", 1),
        ("ax.bar([str(n) for n in k[::-1]], p(k[::-1]))", 1),
        ("ax.vlines(k[:10], 0, p(k[:10]))", 1),
        ("ax.barh(k, p(k))", 1),
        ("ax.bar(k[:5], p(k[:5]))", 0.5),
        ("ax.bar(k + 1, p(k))", 0),
        ("ax.plot(x, p(x))", 0),
    ],
)
def test_a_pmf(code, score):
    holds(ruling(draw(code), plot(), lambda seen: right_curve(seen, HEADS, (0, 10))), score)


def test_labels_are_optional_and_a_picture_is_a_doubt():
    def judged(code):
        return ruling(draw(code), plot(), lambda seen: right_curve(seen, WAIT, (0, 10), labels=True))

    holds(judged("ax.plot(x, f(x))"), 0.75, "Label both")
    holds(judged("ax.plot(x, f(x)); ax.set(xlabel='wait', ylabel='density')"), 1)
    assert judged("ax.imshow(np.ones((9, 9, 3)))").doubt


@pytest.mark.parametrize(
    ("code", "score"),
    [
        ("ax.hist(waits, 30, density=True); ax.plot(x, f(x))", 1),
        ("ax.hist(waits, np.arange(12), density=True, histtype='step')", 1),
        ("h, e = np.histogram(waits, 20, density=True); ax.bar(e[:-1], h, 0.3)", 1),
        ("ax.hist(waits, 30)", 0.5),
        ("ax.hist(waits, np.arange(0, 20, 0.1), weights=np.full(1000, 0.001))", 0.5),
        ("ax.hist(waits, 3, density=True)", 0.5),
        ("ax.hist(waits, range=(0, 2), density=True)", 0.5),
        ("ax.hist(waits**2, 30, density=True)", 0),
        ("ax.hist(waits / 4, 30, density=True)", 0),
        ("ax.plot(x, f(x))", 0),
        ("ax.plot(waits)", 0),
    ],
)
def test_a_histogram(code, score):
    judge = observes(plot(), array("waits"))(lambda case: checking.right_histogram(*case.evidence, density=True))
    holds(rulings(draw(code), judge)[0], score)


@pytest.mark.parametrize(("bins", "score"), [(19, 0.5), (20, 1)])
def test_a_histogram_may_need_so_many_bins(bins, score):
    judge = observes(plot(), array("waits"))(lambda case: checking.right_histogram(*case.evidence, fewest_bins=20))
    holds(rulings(draw(f"ax.hist(waits, {bins})"), judge)[0], score)


@pytest.mark.parametrize(("own", "score"), [(lambda x: x / 10, 1), (lambda x: 1, 0), (lambda x: [][x], 0)])
def test_a_constant_or_broken_function_of_the_students_carries_nothing(own, score):
    names = draw("ax.plot(x, x / 10); ax.plot(x, 1 + 0 * x)")
    holds(ruling(names, plot(), lambda drawn: right_curve(drawn, WAIT, over=(0, 10), own=own)), score)
    holds(ruling({"a": [1, 1]}, array("a"), lambda a: right_array(a, [1, 2], own=[1, 1])), 0)


def test_a_column_under_another_name_is_named_as_missing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "d.csv").write_text("won,length\n1,2\n")
    holds(ruling({}, column("bets", "d.csv"), lambda bets: right_array(bets, [2])), 0, "has no column `bets`")


def test_the_vocabulary_loads_no_heavy_library():
    code = "import sys, doublesix.checking; print({'scipy', 'pandas', 'matplotlib'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
