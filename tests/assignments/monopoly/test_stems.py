"""Made-up stem plots of Monopoly's distributions, drawn here and shown to the judge."""

import numpy as np
import pytest
from support import drawing

from doublesix.assignments.monopoly.judges import exact, stems
from doublesix.assignments.monopoly.judges.work import Work
from doublesix.assignments.monopoly.rules import DISTRIBUTIONS, MATRICES, NAMES, PARTS, Rules
from doublesix.checking import Case

RULES = Rules()
PI = [exact.distribution(stage, RULES) for stage in range(4)]


def judged(sources, own=PI, doubts=None, helpers=()):
    """The verdicts on `sources`, {stage: code}. Each plot gets a title unless its code sees to that."""
    earlier, verdicts, memo = {}, [], {}
    for stage, part in enumerate(PARTS[: max(sources) + 1]):
        if own[stage] is not None:
            found = {MATRICES[stage]: exact.chain(stage, RULES), DISTRIBUTIONS[stage]: own[stage]}
            answers = [{"name": name, "found": value} for name, value in found.items()]
            Work.of(Case(None, RULES, memo=memo)).add(stage, {"answers": answers})
        if source := sources.get(stage):
            names = {"pi": own[stage], "every": PI, "x": np.arange(40), "names": list(NAMES)}
            drawn = drawing.taken(source + "; plt.title('Dice')" * ("title" not in source), names)
            drawn = {"plots": drawn, "helpers": helpers}
            case = Case(drawn, RULES, dict(earlier), doubts or {}, memo=memo)
            verdicts.append(drawing.verdict(stems.plot, stage, case))
            earlier[f"{part}_plot"] = drawn
    return verdicts


RIGHT = [
    "plt.stem(x[pi > 1e-9], pi[pi > 1e-9] * 1000); plt.xlim(0, 39); plt.axhline(25); plt.annotate('Jail', (10, 59))",
    "plt.stem(pi.round(3)); plt.xticks(x, names); plt.yscale('log')",
    "plt.stem((100 * pi).round()); plt.ylim(0, 100)",
    "plt.stem(40 * pi, orientation='horizontal'); plt.gca().invert_yaxis()",
    "plt.stem([f'{i} {name}' for i, name in enumerate(names) if i != 30], np.delete(pi, 30))",
    "plt.stem(x + 1, pi); plt.xticks(x + 1, x)",
    "plt.stem(x + 1, pi); plt.xticks(x[::5] + 1, x[::5])",
    "[plt.stem([i], [p]) for i, p in enumerate(pi)]; plt.vlines(10, 0, 0.07)",
    "[plt.stem(x[i::3], pi[i::3]) for i in range(3)]; plt.stem([10], [pi[10]])",
    "[plt.plot([0, p], [i, i], '-o') for i, p in enumerate(pi)]",
    "plt.plot(x.repeat(3), np.ravel([[0, p, np.nan] for p in pi]))",
    "[ax.stem(part, pi[part]) for ax, part in zip(plt.figure().subplots(4), x.reshape(4, 10))]",
    "plt.bar(x, pi, 0.1); plt.scatter(x, pi)",
    "plt.errorbar(x, pi, [pi, 0 * pi], fmt='o')",
    "plt.stem(x - 0.2, every[0]); plt.stem(x + 0.2, pi); plt.plot(x, every[0])",
    "plt.bar(x, pi - every[0]); plt.title('Change'); plt.twinx().stem(pi)",
    "plt.stem(pi); plt.title(''); plt.figtext(0.5, 0.95, 'Full')",
]


@pytest.mark.parametrize("source", RIGHT)
def test_a_right_plot_gets_full_marks(source):
    (verdict,) = judged({3: source})
    assert (verdict.share, verdict.message) == (1, "Correct.")


WRONG = {
    "plt.stem(names, pi)": (0.5, "same name"),
    "plt.stem(np.sort(pi)); plt.xticks(x, np.array(names)[pi.argsort()])": (0.5, "not in the order"),
    "plt.stem(pi); plt.xlim(0, 20)": (0.7, "cut off 18 of"),
    "plt.stem(pi); plt.ylim(0, 0.04)": (0.7, "cut off 1 of"),
    "plt.stem(pi); plt.xlim(50, 90)": (0, "none of the stems"),
    "plt.stem(pi / np.linalg.norm(pi))": (0.7, "right shape"),
    "plt.stem(x + 1, pi)": (0.8, "from 1 to 40"),
    "plt.stem(pi[pi > 1e-9])": (0.8, "from 0 to 38"),
    "plt.stem(pi)[1].set_visible(False)": (0.6, "not a stem plot"),
    "sns.barplot(x=x, y=pi)": (0.6, "not a stem plot"),
    "plt.stem(pi); plt.title('Full').set_visible(False)": (0.7, "no title"),
    "plt.stem(every[2])": (0, "an earlier part"),
    "plt.stem(pi.cumsum()); plt.plot(x, every[0])": (0, "No plot here shows"),
    "plt.stem(np.sort(pi))": (0.5, "not in the order"),
    "plt.stem(pi[:39])": (0.7, "nothing on square 39"),
    "plt.stem(pi[:20])": (0, "No plot here shows"),
    "plt.stem(pi, x)": (0, "No plot here shows"),
    "plt.imshow(np.outer(pi, pi))": (0, "No plot here shows"),
    "plt.figure()": (0, "No plot was drawn"),
}


@pytest.mark.parametrize("source", WRONG)
def test_a_wrong_plot_is_told_why(source):
    (verdict,), (share, words) = judged({3: source}), WRONG[source]
    assert (round(verdict.share, 6), verdict.doubt) == (share, ""), verdict.message
    assert words in verdict.message


def test_a_mistake_of_style_in_a_shared_function_costs_once_and_a_new_one_costs_too():
    shared = "plt.bar(x + 1, pi)"
    sources = {0: shared, 1: shared, 2: shared + "; plt.title('')", 3: shared + "; plt.title('')"}
    assert [round(verdict.share, 6) for verdict in judged(sources)] == [0.4, 0.4, 0.1, 0.1]
    verdicts = judged(sources, helpers=["draw"])
    assert [round(verdict.share, 6) for verdict in verdicts] == [0.4, 1, 0.7, 1]
    assert "not again" in verdicts[1].message and not verdicts[1].mistakes


@pytest.mark.parametrize("wrong", [PI[1] * 6, PI[1] * -6, PI[0], np.delete(PI[1], 30), np.eye(40)[30], PI[1] * 1e-30])
def test_a_plot_of_their_own_wrong_pi_loses_nothing(wrong):
    (verdict,) = judged({1: "plt.stem(pi); plt.ylim(0, 0.07)"}, [PI[0], wrong])
    assert verdict.share == 1, verdict.message


def test_hand_made_stems_wait_for_a_person():
    (verdict,) = judged({3: "[plt.arrow(i, 0, 0, p) for i, p in enumerate(pi)]; plt.plot(pi, 'o')"})
    assert verdict.doubt and verdict.share == 0.6


def test_it_waits_for_a_model_in_doubt_only_if_it_needs_it():
    assert judged({1: "pass"}, [PI[0], None], {"jail": "?"})[0].doubt
    assert judged({1: "plt.stem(every[1])"}, [PI[0], None], {"jail": "?"})[0].share == 1
    assert judged({1: "plt.stem(pi.cumsum())"}, doubts={"dice": "?"})[0].mistakes


@pytest.mark.parametrize(
    ("source", "shares"),
    [("plt.stem(np.sort(pi))", [0.5, 1]), ("plt.stem(pi.cumsum())", [0, 1]), ("plt.stem(x)", [0, 0])],
)
def test_a_shared_function_that_misdraws_costs_once_if_it_follows_its_input(source, shares):
    assert [verdict.share for verdict in judged({1: source, 2: source}, helpers=["draw"])] == shares
