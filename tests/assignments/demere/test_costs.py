"""A course's own costs and tolerances, on made-up evidence with a mistake for each."""

import numpy as np
import pytest
from support import tuning

from doublesix.assignments.demere import judges
from doublesix.assignments.demere.rules import COUNT, DIE_1, DIE_2, DOUBLES, ROLL, ROUND, SIXES, WINNER
from doublesix.checking.tuning import tuned

DEFAULTS = tuning.documented("demere")

ONE, TWO = np.random.default_rng(0).integers(1, 7, (2, 960))
NUMBER, PLACE = np.divmod(np.arange(960), 24)
ROLLS = {ROUND: NUMBER + 1, ROLL: PLACE + 1, DIE_1: ONE, DIE_2: TWO, DOUBLES: ONE == TWO, SIXES: ONE + TWO == 12}
TALLY = ROLLS[SIXES].reshape(-1, 24).sum(axis=1)
ROUNDS = {ROUND: np.arange(1, 41), SIXES: TALLY > 0, WINNER: TALLY > 0, COUNT: TALLY}


def file(columns, **changes):
    columns = {name: column.astype(int) for name, column in columns.items()}
    found = {"columns": columns, "rows": len(columns[ROUND]), "rolls": ROLLS, "headed": True, "unreadable": {}}
    return found | {"misnamed": {}, "habits": [], "failure": None} | changes


def analysis(share=0.7294, **changes):
    run = {"wins": 7294, "rounds": 10_000, "share": share, "returned": str(share), "printed": "7294", "saved": "7294"}
    run |= dict.fromkeys(["kept_old", "misplaced", "overwrites"], False) | {"fixed": [], "unopened": []} | changes
    return {"analyze": {"high": run, "evident": True, "altered": {}, "unread": [], "defaults": True}}


def flow(*names, started=True):
    run = {"made": [[name, ["a", "b"]] for name in names], "failure": None}
    return {"main": {"runs": [run, run], "started": started}}


WRONG = {
    "numbering": {"rolls": file(ROLLS)},
    "dice": {"rolls": file(ROLLS | {DIE_1: np.where(ONE == TWO, ONE, ONE + 6 * (ONE == 1))})},
    "doubles": {"rolls": file(ROLLS | {DOUBLES: ONE != TWO})},
    "count": {"rounds": file(ROUNDS | {COUNT: 2 * TALLY})},
    "outcome": {"rounds": file(ROUNDS | {WINNER: TALLY == 0})},
    "habit": {"rolls": file(ROLLS, habits=["appends"])},
    "no_header": {"rolls": file(ROLLS, headed=False)},
    "second_call": {"rolls": file(ROLLS, again={"failure": "It stopped."})},
    "share": analysis(0.5),
    "report": analysis(saved=""),
    "other_input": analysis(fixed=[0]),
    "small_mistake": analysis(kept_old=True),
    "order": flow("analyze", "simulate"),
    "main_mistake": flow("simulate", "analyze", started=False),
}


def test_the_page_on_marking_has_every_default():
    tuning.assert_documented("demere", judges)


@pytest.mark.parametrize("key", DEFAULTS["costs"])
def test_a_higher_cost_gives_a_lower_score(key):
    free, usual, dear = (tuning.scores("demere", WRONG[key], costs=costs) for costs in ({key: 0}, {}, {key: 1}))
    assert free > usual > dear == [0]
    assert tuning.scores("demere", WRONG[key], costs=dict.fromkeys(DEFAULTS["costs"], 0)) == [100]
    assert tuning.scores("demere", WRONG[key], costs=dict.fromkeys(DEFAULTS["costs"], 1)) == [0]


@pytest.mark.parametrize(
    ("share", "sixths"),
    [(0.729, 6), (float(np.float32(0.729)), 6), (0.73, 5), (72.94, 5), (0.7295, 5), (73, 4), (27.06, 4), (0.7297, 4)],
)
def test_mistakes_in_the_share_cost_no_more_than_a_wrong_share(share, sixths):
    assert tuning.scores("demere", analysis(share)) == pytest.approx([100 * sixths / 6], abs=0.01)


def test_a_habit_costs_once_even_if_the_rolls_earn_nothing():
    found = {"rolls": file({ROUND: NUMBER + 1}, headed=False), "rounds": file(ROUNDS, headed=False)}
    assert tuning.scores("demere", found, costs={"numbering": 0}) == [0, 100]


def test_the_decimal_places_can_be_changed_within_reason():
    assert tuning.scores("demere", analysis(0.73), tolerances={"decimal_places": 2}) == [100]
    assert tuning.scores("demere", analysis(0.729), tolerances={"decimal_places": 10**9}) == [83.33]
    with tuned(judges, {"tolerances": {"decimal_places": 1}}), pytest.raises(ValueError, match="decimal_places"):
        judges.vet(None)
