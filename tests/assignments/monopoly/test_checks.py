"""The Monopoly checks without a notebook around them. tests/corpus/monopoly.py has whole submissions."""

import contextlib
import io
import random
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from corpus.monopoly import CORRECT, draw_rules, rebuilt
from hypothesis import given, settings
from hypothesis import strategies as st
from support.harness import notebook

from doublesix.assignments.monopoly import judges, probes, rules
from doublesix.assignments.monopoly.judges import exact
from doublesix.assignments.monopoly.rules import Rules
from doublesix.checking import Mistake, Student, matrices
from doublesix.suites import evidence
from doublesix.suites.judging import NotebookJudge

STANDARD = Rules()
CHECKS = ["dice", "jail", "chance", "chest", "park_place", "income", "chest_jail"]
seeded = settings(max_examples=25, deadline=None, derandomize=True, database=None)


def rulings(names, rules=None, cells=()):
    judge, student = NotebookJudge(None), Student(names, cells=cells)
    reports = {check: evidence.encode({"evidence": getattr(probes, check)(student)}) for check in CHECKS}
    found = {check: judge.rule(f"monopoly.{check}", 1, rules, reports[check]) for check in CHECKS}
    assert [ruling.fault for ruling in found.values() if ruling.fault] == []
    return found


def losses(names, rules=None):
    return {check: ruling.message for check, ruling in rulings(names, rules).items() if ruling.score < 1}


def solved(answers=None, rules=None, tests=False):
    """The names left by a notebook's code, plots aside, and with or without its visible tests."""
    names = {}
    for cell in notebook("monopoly", answers, rules).cells:
        name = cell.metadata.nbgrader.grade_id
        if cell.cell_type == "code" and not name.endswith("_plot") and (tests or not name.endswith("_test")):
            with contextlib.redirect_stdout(io.StringIO()):
                exec(cell.source, names)
    return names


def test_exact_answers_agree_with_an_independent_calculation():
    pi = [exact.distribution(stage, STANDARD) for stage in range(4)]
    assert pi[0] == pytest.approx(0.025) and exact.period(exact.chain(0, STANDARD)) == 1
    assert pi[1][[10, 0]] == pytest.approx([0.05, 0.022939612], abs=1e-9)
    assert pi[2][[10, 0]] == pytest.approx([0.0542147464, 0.0268488178], abs=1e-9)
    assert pi[3][[10, 24, 0, 7]] == pytest.approx([0.0589641987, 0.0318779486, 0.0311380282, 0.0087602657], abs=1e-9)
    assert exact.park_place(STANDARD) == pytest.approx(0.3767035266, abs=1e-9)
    assert exact.chest_jail(STANDARD) == pytest.approx(0.0048915327, abs=1e-9)
    base, hotels = exact.incomes(pi[3], False), exact.incomes(pi[3], True)
    assert [base["dark blue"], base["green"], hotels["green"]] == pytest.approx([2.09422533, 2.08624536, 102.98215846])
    assert exact.period(np.roll(np.eye(40), 10, axis=1)) == 4


@pytest.mark.filterwarnings("ignore:the matrix subclass")
@pytest.mark.parametrize("style", CORRECT)
def test_the_visible_tests_pass_every_correct_style(style):
    assert solved(CORRECT[style], tests=True)["period"] == 1


def test_the_notebook_gives_the_rents_that_are_judged():
    names = solved()
    assert (names["RENTS"], tuple(names["SQUARES"])) == (rules.RENTS, rules.NAMES)


@seeded
@given(st.sampled_from(rules.PARTS), st.integers(0, 39), st.integers(0, 39), st.sampled_from([0, 1, 1.5]))
def test_any_mistake_in_one_matrix_costs_only_there(part, row, column, kept):
    """A little probability leaves one entry for another, and may shrink or grow on the way."""
    row += row == 30
    name = rules.MATRICES[rules.PARTS.index(part)]
    mistake = f"""
source = max(set(range(40)) - {{{column}}}, key=lambda square: {name}[{row}, square])
{name}[{row}, source] -= 0.01
{name}[{row}, {column}] += 0.01 * {kept}
{name.replace("P_", "pi_")} = np.linalg.matrix_power({name}, 512)[0]
"""
    cell = next(cell for cell in notebook("monopoly").cells if cell.metadata.nbgrader.grade_id == part)
    assert losses(solved({part: cell.source + mistake})).keys() == {part}


JUNK = [
    None, ..., "green", "", 0, 1, 0.5, True, np.nan, 1e308, 10**400, 1j, [], {}, [[1], [1, 2]], range(10**12), print,
    object(), iter([1]), np.ones(40) / 40, np.eye(40)[0], np.zeros(40), np.full(40, 1e308), np.ones(41), np.eye(40),
    np.zeros((40, 40)), np.ones((40, 40)) / 40, np.full((40, 40), np.inf), np.roll(np.eye(40), 7, 1), [[[1]]],
    np.random.default_rng(0).dirichlet(np.ones(40), 40), pd.DataFrame(), pd.Series(["a"]), np.ones((41, 41)) * 1j,
]  # fmt: skip
ANSWERS = [*rules.MATRICES, *rules.DISTRIBUTIONS, "period", "p_park_place", "p_jail_by_chest"]
ANSWERS += ["best_group", "best_income", "best_group_hotels", "best_income_hotels"]
junk = st.sampled_from(range(len(JUNK))).map(JUNK.__getitem__)


@seeded
@given(st.fixed_dictionaries(dict.fromkeys(ANSWERS, junk)))
def test_junk_earns_nothing(names):
    assert {ruling.score for ruling in rulings(names).values()} == {0}


@seeded
@given(st.dictionaries(st.sampled_from(ANSWERS), junk, min_size=1, max_size=4))
def test_junk_in_some_answers_costs_nothing_elsewhere(changes):
    parts = dict(zip([*rules.MATRICES, *rules.DISTRIBUTIONS], rules.PARTS * 2, strict=True))
    parts |= {"period": "dice", "p_park_place": "park_place", "p_jail_by_chest": "chest_jail"}
    assert losses(solved() | changes).keys() <= {parts.get(name, "income") for name in changes}


def test_complaints_come_in_order():
    right, names = exact.chain(2, STANDARD), solved()
    for value, complaint in [
        (None, "has no value"),
        ("matrix", "should be an array"),
        (-right[:39], "has shape (39, 40)"),
        (right - np.eye(40) / 100, "cannot be negative"),
        (right * 0.9, "does not sum to 1"),
        (right[:, [0, 2, 1, *range(3, 40)]], "from square 0 to square 1 "),
    ]:
        assert complaint in losses(names | {"P_chance": value})["chance"]


def test_a_flat_distribution_does_not_earn_the_groups_that_it_happens_to_pick():
    guesses = {"best_income": 85 / 40, "best_income_hotels": 3950 / 40}
    assert rulings(solved() | guesses)["income"].score == 0


def test_a_group_may_come_in_a_container_of_one_but_not_among_others():
    names = solved()
    for one in ["Green"], [["green"]], pd.Index(["green"]), np.array("green"):
        assert rulings(names | {"best_group_hotels": one})["income"].score == 1
    for several in ["green", "red"], ("green", 103), [["green"], "red"], [[[1], [2]], [[1, 2], 3]], "green or red":
        assert rulings(names | {"best_group_hotels": several})["income"].mistakes == ("name no colour group",)


def test_typed_in_numbers_are_flagged_and_still_marked():
    ruling = rulings(solved(), cells=["p_park_place = 0.3767", "p_jail_by_chest = pi[2] / 14"])
    assert ruling["park_place"].score == 1 and "typed in" in ruling["park_place"].flags[0]
    assert not ruling["chest_jail"].flags


@pytest.mark.parametrize("seed", range(3))
def test_new_rules_are_solved_by_the_master_and_fail_last_terms_answers(seed):
    rules = draw_rules(random.Random(seed))
    assert losses(solved(rules=rules, tests=True), rules) == {}
    old = losses(solved(rebuilt()), rules)
    assert old.keys() == {"chance", "park_place"}
    assert "this assignment's cards name" in old["chance"] and "for Park Place (37)" in old["park_place"]
    published = {"p_park_place": 0.3767, "best_income": 2.094, "best_income_hotels": 103.0, "p_jail_by_chest": 0.004892}
    assert losses(solved(rules=rules) | published, rules).keys() == {"park_place", "income", "chest_jail"}


@pytest.mark.parametrize(
    ("key", "value"),
    [("target", bad) for bad in (0, 10, 30, 40, True, "37", 37.0)]
    + [("chance_squares", bad) for bad in (5, (1, 3, 5), (1, 1, 3, 5), (1, 3, 5, 7), (1, 3, 5, [6]))],
)
def test_a_senseless_rule_is_refused_by_name(key, value):
    with pytest.raises(ValueError, match=key):
        Rules(**{key: value})


@pytest.mark.parametrize(("squares", "reason"), [((23, 24, 39, 4), "tie in part"), ((14, 24, 4, 9), "other squares")])
def test_rules_that_a_check_cannot_mark_are_refused(squares, reason):
    judges.vet(STANDARD)
    with pytest.raises(ValueError, match=reason):
        judges.vet(Rules(chance_squares=squares))


def test_reading_follows_numbered_labels_and_copies():
    table = pd.DataFrame([[Fraction(1, 4), 2], [3, 4]], index=[1, 0], columns=["b", "a"])
    array = np.ones(2)
    assert matrices.read(Student({"P": table}), "P").tolist() == [[3, 4], [0.25, 2]]
    assert not np.shares_memory(matrices.read(Student({"P": array}), "P"), array)
    with pytest.raises(Mistake, match="at most"):
        matrices.read(Student({"P": [[[0] * 1000] * 1000] * 1000}), "P")


@seeded
@given(st.floats(1e-6, 1e6))
def test_four_figures_agree_and_the_next_ones_along_do_not(number):
    rounded, unit = float(f"{number:.4g}"), 10 ** (int(f"{number:e}".split("e")[1]) - 3)
    assert matrices.agrees(rounded, number, 4)
    assert not matrices.agrees(number + 2 * unit, number, 4) or rounded == 10**4 * unit
