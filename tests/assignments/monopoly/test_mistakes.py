"""What a mistake in Monopoly costs, and what is said about it. The answers are made up."""

import contextlib
import functools
import io
import re

import numpy as np
import pytest
from corpus.monopoly import ENGINE, RACE, RENT, alone, edited, rebuilt
from hypothesis import given, settings
from hypothesis import strategies as st
from support.harness import notebook

from doublesix.assignments.monopoly import probes, rules
from doublesix.assignments.monopoly.judges import exact
from doublesix.assignments.monopoly.rules import Rules
from doublesix.checking import Student
from doublesix.suites import evidence
from doublesix.suites.judging import NotebookJudge

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
CHECKS = [*rules.PARTS, "park_place", "income", "chest_jail"]


@functools.cache
def master():
    cells = {cell.metadata.nbgrader.grade_id: cell.source for cell in notebook("monopoly").cells}
    return {name: cells[name] for name in ["setup", "board_data", *CHECKS]}


def ruling(judge, student, check):
    found = judge.rule(f"monopoly.{check}", 100, None, evidence.encode({"evidence": getattr(probes, check)(student)}))
    assert not found.fault, found.fault
    return found


def played(answers):
    """The percentage of each part that loses points, and all that is said. Each part is checked after its cell."""
    judge, student, found = NotebookJudge(None), Student({}, cells=[]), {}
    for name, source in master().items():
        student.cells.append(answers.get(name, source))
        with contextlib.redirect_stdout(io.StringIO()):
            exec(student.cells[-1], student.names)
        if name in CHECKS:
            found[name] = ruling(judge, student, name)
    said = "\n".join(one.message for one in found.values())
    return {name: round(one.score) for name, one in found.items() if one.score < 100}, said


def with_method(body, **last):
    return rebuilt(("def steady(P):\n", f"def steady(P):\n    {body}\n"), last=last)


@pytest.mark.parametrize(
    ("body", "part"),
    [
        ("P = P.T", "jail"),
        ("return np.linalg.matrix_power(P, 200)[:, 0]", "jail"),
        ("return np.linalg.matrix_power(P, 8)[0]", "dice"),
        ("return P.mean(axis=0)", "jail"),
        ("return np.linalg.matrix_power(P_dice, 500)[0]", "jail"),
        ("return -3 * np.linalg.matrix_power(P, 500)[0]", "dice"),
        ("return np.linalg.eig(P.T)[1][0].real", "dice"),
        ("return np.sort(np.linalg.matrix_power(P, 500)[0])", "jail"),
        ("return np.linalg.matrix_power(P, 500)[0].round(3)", "jail"),
    ],
)
def test_one_wrong_method_for_pi_costs_where_it_first_shows(body, part):
    assert played(with_method(body))[0].keys() == {part}


def test_a_wrong_method_that_is_copied_from_cell_to_cell_costs_once():
    assert played(rebuilt(then="sums_# = P_#.sum(axis=0)\npi_# = sums_# / 40"))[0].keys() == {"jail"}


@pytest.mark.parametrize(
    "answers",
    [
        rebuilt((ENGINE[ENGINE.index("    w, v =") :], "    return np.ones(len(P)) / P.shape[0]\n")),
        rebuilt(then="pi_# = np.full(40, 1 / 40)"),
        rebuilt(then="P_#, pi_# = P_#.copy(), np.array([0.025] * 40)"),
    ],
)
def test_a_constant_pi_earns_nothing_later(answers):
    lost, said = played(answers)
    assert lost == {"jail": 67, "chance": 67, "chest": 67, "income": 0, "chest_jail": 0} and "transpose" not in said


def test_two_wrong_methods_cost_twice():
    answers = with_method("return P.mean(axis=0)", chest="P_full = build(3)\npi_full = P_full[0]")
    assert played(answers)[0].keys() == {"jail", "chest"}
    lost, said = played(with_method("return 2 * np.linalg.matrix_power(P, 500)[:, 0]"))
    assert lost.keys() == {"dice", "jail"} and "transpose. It also sums to" in said


DRAW = """
def draw(P, decks):
    Q = P.copy()
    for square, cards in decks.items():
        Q[:, square] = P[:, square] * (16 - len(cards)) / 16
        for to in cards:
            Q[:, to] += P[:, square] / 16
    return Q
stops = {7: [15, 15, 12, 4], 22: [25, 25, 28, 19], 36: [5, 5, 12, 33]}
CHANCE = {square: [0, 24, 11, 5, 39, 10, *stops[square]] for square in stops}
CHEST = dict.fromkeys((2, 17, 33), [0, 10])
"""


def drawn(*changes):
    chance = edited(DRAW, *changes) + "P_chance = draw(P_jail, CHANCE)\npi_chance = steady(P_chance)"
    return rebuilt(last={"chance": chance, "chest": "P_full = draw(P_chance, CHEST)\npi_full = steady(P_full)"})


ALIASED = {
    "chance": edited(DRAW, ("P.copy()", "P\n    P = P.copy()"))
    + "P_chance = draw(P_jail, CHANCE)\npi_chance = steady(P_chance)",
    "chest": "P_full = draw(P_chance, CHEST)\npi_full = steady(P_full)",
    "chest_jail": "p_jail_by_chest = (pi_full @ P_chance)[[2, 17, 33]].sum() / 16",
}
IN_PLACE = "P_jail = P_dice\nP_jail[:, 10] += P_jail[:, 30]\nP_jail[:, 30] = 0\npi_jail = steady(P_jail)"
DECAYS = "P_jail = P_dice.copy()\nP_jail[:, 10], P_jail[:, 30] = P_dice[:, 30], 0\npi_jail = steady(P_jail)"
STAYED = "p_jail_by_chest = pi_full[[2, 17, 33]].sum() / 16"
VISITS = ENGINE + edited(RACE, ("Q[:, 37] = 0", "Q[:, [10, 37]] = 0"))
SHORT = edited(
    RACE, ("np.linalg.solve(np.eye(40) - Q, goal)", "sum(np.linalg.matrix_power(Q, n) @ goal for n in range(50))")
)

# Each has the answers, the parts that lose (with the percentage left, where it matters), and what must be said.
CASES = {
    "a builder that overwrites": (rebuilt(("P[i, j] +=", "P[i, j] =")), {"dice"}, "single roll"),
    "a builder that scales its columns": (
        rebuilt(("    return P\n", "    return P / P.sum(axis=0).clip(1e-9)\n")),
        {"jail"},
        "`P_full` repeats the mistake of `P_jail`",
    ),
    "a builder that rounds": (rebuilt(("    return P\n", "    return P.round(4)\n")), {"dice"}, "rounded"),
    "a card helper that overwrites": (drawn(("to] +=", "to] =")), {"chance"}, "only one of them"),
    "a card helper that keeps everyone": (drawn(("(16 - len(cards))", "16")), {"chance"}, "of staying"),
    "a card helper that skips GO": (
        drawn(("in cards:", "in filter(None, cards):")),
        {"chance"},
        r"GO \(0\) is missing",
    ),
    "a card helper with a short deck": (drawn(("16", "15")), {"chance"}, "draws from 15"),
    "a card helper that returns early": (drawn(("    return Q", "        return Q")), {"chance"}, r"\(22\).*\(36\)"),
    "a helper's mistake and another": (
        drawn(("16", "15"), ("[0, 10])", "[10])")),
        {"chance", "chest"},
        "GO .0. is miss",
    ),
    "a different card left out of each deck": (
        drawn(("[0, 24", "[24"), ("[0, 10])", "[0])")),
        {"chance", "chest"},
        "GO .0. is missing.*Jail .10. is missing",
    ),
    "a missing card beside a wrong count": (
        alone("chance", ("[0, 24", "[24"), ("6 / 16", "4 / 16")),
        {"chance"},
        "GO .0. is missing.*of staying",
    ),
    "held in jail, and more": (
        alone("jail", then="P_#[10] = np.eye(40)[10]\nP_#[:, 30] = P_dice[:, 30] / 2\npi_# = steady(P_#)")
        | {name: rebuilt()[name] for name in CHECKS[2:]},
        {"jail"},
        "stays there.*Column 30",
    ),
    "a pi that decays": (
        with_method("return np.linalg.matrix_power(P, 3000)[0]", jail=DECAYS)
        | {name: drawn()[name] for name in ("chance", "chest")},
        {"jail"},
        "only visit",
    ),
    "a matrix changed in place": (rebuilt(last=ALIASED), {"chest_jail": 50}, "`P_chance` now"),
    "changed in place, and used twice": (
        rebuilt(last=ALIASED | {"jail": IN_PLACE, "park_place": master()["park_place"]}),
        {"park_place": 50},
        "`P_dice` now",
    ),
    "changed in place, and drawn from again": (
        rebuilt(last=ALIASED | {"chest": "P_full = draw(draw(P_jail, CHANCE), CHEST)\npi_full = steady(P_full)"}),
        {"chest"},
        "second Chance card",
    ),
    "changed in place, and not to blame": (
        rebuilt(last=ALIASED | {"chest_jail": STAYED}),
        {"chest_jail": 50},
        "did not end",
    ),
    "near misses": (
        {
            "park_place": VISITS,
            "income": edited(RENT, ("rent[level]", "rent[level] / len(RENTS[group])")),
            "chest_jail": STAYED,
        },
        {"park_place": 50, "income": 50, "chest_jail": 50},
        "only a visit.*an average.*did not end there",
    ),
    "two mistakes in each number": (
        {
            "park_place": VISITS + "p_park_place *= 100",
            "chest_jail": STAYED + " / pi_full[10]",
            "income": edited(RENT, ("rent[level]", "2 * rent[1 - level]")),
        },
        {"park_place": 25, "income": 25, "chest_jail": 25},
        "a visit.*percentage.*other column.*doubles.*not end there.*a share",
    ),
    "a race cut short": ({"park_place": ENGINE + SHORT}, {"park_place": 50}, "within 50 turns"),
    "no work on the question": (
        {"park_place": "p_park_place = pi_full[37]", "chest_jail": "p_jail_by_chest = 1 / 16"},
        {"park_place": 0, "chest_jail": 0},
        "long-run share.*once a card is drawn",
    ),
    "numbers with no known cause": (
        {"park_place": "p_park_place = 0.3113", "chest_jail": "p_jail_by_chest = 0.0123"},
        {"park_place": 0, "chest_jail": 0},
        r"0.3113, which is not right.\n.*0.0123, which is not right.$",
    ),
    "a period that follows from the dice": (
        rebuilt()
        | {
            "dice": ENGINE
            + "P_dice = sum(np.roll(np.eye(40), n, 1) for n in (3, 5, 7)) / 3\npi_dice, period = steady(P_dice), 2"
        },
        {"dice"},
        "`period` is right for your matrix",
    ),
}


@pytest.mark.parametrize(("answers", "loses", "hint"), CASES.values(), ids=CASES)
def test_a_mistake_costs_once_and_is_told_truly(answers, loses, hint):
    lost, said = played(answers)
    assert (lost if isinstance(loses, dict) else lost.keys()) == loses, said
    assert re.search(hint, said, re.S), said


def test_a_check_that_is_run_again_forgets_what_it_saw_before():
    judge, wrong = NotebookJudge(None), exact.chain(0, Rules()).T
    student = Student({"P_dice": wrong, "P_jail": exact.chain(1, Rules()).T, "pi_jail": exact.distribution(1, Rules())})
    ruling(judge, student, "dice")
    assert ruling(judge, student, "jail").score == 100
    del student.names["P_dice"]
    ruling(judge, student, "dice")
    assert ruling(judge, student, "jail").mistakes == ("transpose the matrix",)


def test_a_person_decides_whether_two_odd_decks_from_one_helper_are_one_mistake():
    lost, said = played(drawn(("Q[:, to]", "Q[:, to or 1]")))
    assert lost.keys() == {"chance", "chest"} and said.count("a person will look") == 1


@pytest.mark.parametrize(
    "then", ["pi_# = pi_#.round(4)", "pi_# = pi_#.round(4) / pi_#.round(4).sum()", "P_# = P_#.round(6)"]
)
def test_rounding_that_is_allowed_is_no_mistake(then):
    lost, said = played(rebuilt(then=then))
    assert not lost and "mistake" not in said, said


mistakes = st.lists(
    st.tuples(st.integers(0, 39), st.integers(0, 39), st.floats(0.01, 1), st.booleans()), min_size=1, max_size=30
)


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(st.integers(0, 3), mistakes, mistakes, st.floats(0.01, 1))
def test_a_larger_mistake_in_a_matrix_never_costs_less(stage, first, more, part):
    """Probability leaves some entries, and is lost or lands where no turn ends. The larger mistake moves more of it."""
    right = exact.chain(stage, Rules())

    def score(mistakes, size):
        matrix = right.copy()
        for row, place, amount, kept in mistakes:
            row += row == 30
            column = np.resize(np.flatnonzero(right[row]), 40)[place]
            taken = matrix[row, column] * amount * size
            matrix[row, column] -= taken
            matrix[row, np.flatnonzero(right[row] == 0)[-1]] += taken * kept
        names = {
            rules.MATRICES[stage]: matrix,
            rules.DISTRIBUTIONS[stage]: exact.distribution(stage, Rules()),
            "period": 1,
        }
        return ruling(NotebookJudge(None), Student(names), rules.PARTS[stage]).score

    assert score(first + more, 1) <= score(first, 1) < 100
    assert score(first[:1], 1) <= score(first[:1], part)
