"""The judges of the two files, on evidence made without a notebook."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from doublesix.assignments.demere import judges, rules
from doublesix.assignments.demere.judges import dice
from doublesix.assignments.demere.rules import COUNT, DIE_1, DIE_2, DOUBLES, ROLL, ROUND, SIXES, WINNER
from doublesix.checking import Case, chance, tried

SIZE = 240_000


def fair(seed=0, rounds=10_000):
    return np.random.default_rng(seed).integers(1, 7, (2, rounds, 24))


def files(faces):
    number, roll = np.indices(faces[0].shape) + 1
    both = (faces == 6).all(axis=0)
    rolls = {ROUND: number, ROLL: roll, DIE_1: faces[0], DIE_2: faces[1], DOUBLES: faces[0] == faces[1], SIXES: both}
    rounds = {ROUND: number[:, 0], SIXES: both.any(axis=1), WINNER: both.any(axis=1), COUNT: both.sum(axis=1)}
    return [{name: column.ravel().astype(np.int16) for name, column in file.items()} for file in (rolls, rounds)]


def judged(judge, columns, rolls=None):
    evidence = {"columns": columns, "rows": len(next(iter(columns.values()))), "rolls": rolls, "headed": True}
    evidence |= {"unreadable": dict.fromkeys(columns, "n/a"), "misnamed": {}, "habits": [], "failure": None}
    return tried(judge, Case(evidence))


def shares(rolls, rounds):
    return judged(judges.rolls, rolls).share, judged(judges.rounds, rounds, rolls).share


def test_the_exact_answers_agree_with_an_independent_calculation():
    assert (1 - dice.double_sixes(0), 1 - dice.double_sixes(0, 25)) == pytest.approx(
        (0.4914038761, 0.5055315462), abs=1e-10
    )


def test_the_tests_keep_within_the_budget():
    spent = sum(vars(dice.ALPHA).values())
    assert spent <= chance.BUDGET * (1 + 1e-12)


@pytest.mark.parametrize("seed", range(3))
def test_fair_dice_pass_in_any_order_of_rows(seed):
    rolls, rounds = files(fair(seed))
    order = np.random.default_rng(seed).permutation(SIZE) if seed else slice(None)
    assert shares({name: column[order] for name, column in rolls.items()}, rounds) == (1, 1)


@pytest.mark.parametrize("name", rules.ROLLS_FILE.columns)
@pytest.mark.parametrize("value", [-1, 25])
def test_one_bad_cell_of_the_rolls_is_named_and_costs_nothing_in_the_rounds(name, value):
    rolls, rounds = files(fair())
    row = SIZE - 30 + int((rolls[DOUBLES][-30:] == 0).argmax())
    rolls[name][row] = value
    verdict = judged(judges.rolls, rolls)
    assert 0 < verdict.share < 1
    assert f"row {row + 1:,} " in verdict.message
    assert judged(judges.rounds, rounds, rolls).share == 1


@pytest.mark.parametrize("name", rules.ROUNDS_FILE.columns)
def test_one_bad_cell_of_the_rounds_is_named_and_costs_once(name):
    rolls, rounds = files(fair())
    rounds[name][9876] ^= 1
    verdict = judged(judges.rounds, rounds, rolls)
    assert 0.7 <= verdict.share < 1
    assert f"row 9,877 of rounds.csv (not counting the header), `{name}`" in verdict.message


def _sometimes(faces, other):
    return np.where(np.random.default_rng(1).random(faces.shape) < 0.03, other, faces)


def _without_replacement(_):
    pairs = np.random.default_rng(1).random((10_000, 36)).argsort(axis=1)[:, :24]
    return np.array(np.divmod(pairs, 6)) + 1


@pytest.mark.parametrize(
    ("spoil", "mistake"),
    [
        (lambda faces: _sometimes(faces, 6), "roll unfair dice"),
        (lambda faces: np.sort(faces, axis=0), "roll unfair dice"),
        (lambda faces: faces + 1, "roll numbers that are not on a die"),
        (lambda faces: np.array([faces[0], 7 - faces[0]]), "roll dice that depend on each other"),
        (lambda faces: _sometimes(faces, np.roll(faces, 1, axis=2)), "let a roll depend on an earlier one"),
        (lambda faces: _sometimes(faces, np.roll(faces, 1, axis=1)), "let a roll depend on an earlier one"),
        (_without_replacement, "let a roll depend on an earlier one"),
        (lambda faces: faces[:, [*range(9999), 17]], "repeat the same dice"),
        (lambda faces: np.resize(faces.ravel()[:100_003], faces.shape), "repeat the same dice"),
        (lambda faces: faces.ravel().argsort().argsort().reshape(faces.shape) // 80_000 + 1, "shuffle a list"),
    ],
)
def test_spoilt_dice_are_named_and_cost_only_the_rolls(spoil, mistake):
    rolls, rounds = files(spoil(fair()))
    verdict = judged(judges.rolls, rolls)
    assert verdict.share == 0.6
    assert verdict.mistakes[0].startswith(mistake)
    assert judged(judges.rounds, rounds, rolls).share == 1


@pytest.mark.parametrize(
    ("change", "mistake"),
    [
        (lambda rounds: rounds[COUNT].cumsum(), "never reset the count of double sixes"),
        (lambda rounds: rounds[SIXES], "count at most one double six"),
    ],
)
def test_a_wrong_count_carried_into_the_winner_costs_once(change, mistake):
    rolls, rounds = files(fair())
    count = change(rounds)
    carried = rounds | {COUNT: count, SIXES: np.sign(count), WINNER: np.sign(count)}
    assert judged(judges.rounds, carried, rolls).mistakes == (mistake,)


def test_a_wrong_number_of_rounds_costs_once():
    assert shares(*files(fair(rounds=9999))) == (0.7, 1)


@pytest.mark.parametrize("faces", [np.ones((2, 10_000, 24), int), fair(rounds=2)])
def test_degenerate_files_earn_nothing(faces):
    assert shares(*files(faces)) == (0, 0)


def test_useless_rolls_cost_nothing_in_rounds_that_are_right():
    assert shares(*files(np.tile(fair(rounds=4), (1, 2500, 1)))) == (0, 1)
    rolls, rounds = files(fair())
    assert shares({name: column[-24:] for name, column in rolls.items()}, rounds) == (0, 1)


def test_other_dice_are_not_blamed_for_a_count_that_is_always_one():
    rolls, rounds = files(fair())
    rounds |= dict.fromkeys([SIXES, WINNER], rounds[SIXES] * 0 + 1) | {COUNT: rounds[COUNT] * 2 + (rounds[COUNT] == 1)}
    assert "same dice" not in judged(judges.rounds, rounds, rolls).message


def test_without_rolls_the_rounds_must_be_likely():
    _, rounds = files(fair())
    assert judged(judges.rounds, rounds).share == 1
    made_up = dict.fromkeys([SIXES, WINNER, COUNT], rounds[ROUND] % 2)
    assert judged(judges.rounds, rounds | made_up).share == 0


@st.composite
def damaged(draw, columns):
    size = draw(st.sampled_from([None, 0, 1, 30, 250]))
    kept = draw(st.permutations(list(columns)))[: draw(st.sampled_from([2, 3, 6, 6]))]
    changes = [np.copy, np.copy, np.zeros_like, np.flip, lambda c: c * 0 - 1, lambda c: c + np.int32(999_000_000)]
    return {name: draw(st.sampled_from(changes))(columns[name][:size]) for name in kept}


SMALL = files(fair(rounds=40))


@settings(max_examples=200, derandomize=True, deadline=None)
@given(damaged(SMALL[0]), damaged(SMALL[1]))
def test_any_columns_get_a_verdict(rolls, rounds):
    assert judged(judges.rolls, rolls).share < 1
    assert re.search(r"\w", judged(judges.rounds, rounds, rolls).message)
