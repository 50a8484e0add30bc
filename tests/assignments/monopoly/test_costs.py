"""A course's own costs and tolerances, on made-up work with a mistake for each."""

import numpy as np
import pytest
from support import drawing, tuning

from doublesix.assignments.monopoly import judges, probes
from doublesix.assignments.monopoly.judges import exact
from doublesix.assignments.monopoly.rules import Rules
from doublesix.checking import Student, matrices
from doublesix.checking.tuning import tuned

RULES = Rules()
P, PI = ([find(stage, RULES) for stage in range(4)] for find in (exact.chain, exact.distribution))
DEFAULTS = tuning.documented("monopoly")

WRONG = {
    "pi": ("jail", {"pi_jail": PI[0]}),
    "dice_pi": ("dice", {"pi_dice": PI[1]}),
    "period": ("dice", {"period": 2}),
    "least_error": ("jail", {"P_jail": P[1].round(3), "pi_jail": matrices.invariant(P[1].round(3))}),
    "whole_rule": ("jail", {"P_jail": P[1] * (np.arange(40) != 10)}),
    "layout": ("jail", {"P_jail": P[1].T}),
    "near_miss": ("chest_jail", {"p_jail_by_chest": 2 * exact.chest_jail(RULES)}),
    "percentage": ("park_place", {"p_park_place": 37.67}),
    "rounding": ("park_place", {"p_park_place": 0.38}),
    "figures": ("park_place", {"p_park_place": 0.3767}),
    "pi_places": ("jail", {"pi_jail": PI[1].round(4)}),
}
DRAWN = {
    "misplaced_stems": "plt.stem(np.sort(pi))",
    "no_stems": "plt.plot(pi)",
    "no_title": "plt.stem(pi); plt.title('')",
    "vague_title": "plt.stem(np.full(40, 0.025)); plt.title('π')",
    "missing_stems": "plt.stem(pi[:39])",
    "scale": "plt.stem(3 * pi)",
    "numbering": "plt.stem(np.arange(1, 41), pi)",
    "stem_height": "plt.stem(pi + np.eye(40)[5] * 0.0003)",
}


def evidence_for(key):
    if key in DRAWN:
        plots = drawing.taken("plt.title('Dice'); " + DRAWN[key], {"pi": PI[1]})
        return {"dice_plot" if key == "vague_title" else "jail_plot": {"plots": plots, "helpers": []}}
    check, wrong = WRONG[key]
    names = {"P_dice": P[0], "pi_dice": PI[0], "period": 1, "P_jail": P[1], "pi_jail": PI[1]}
    return {check: getattr(probes, check)(Student(names | wrong))}


def test_the_page_on_marking_has_every_default():
    tuning.assert_documented("monopoly", judges)


@pytest.mark.parametrize("key", DEFAULTS["costs"])
def test_a_higher_cost_gives_a_lower_score(key):
    found = evidence_for(key)
    free, usual, dear = (tuning.scores("monopoly", found, costs=costs) for costs in ({key: 0}, {}, {key: 1}))
    assert free > usual > dear
    for cost in 0, 1:
        tuning.scores("monopoly", found, costs=dict.fromkeys(DEFAULTS["costs"], cost))


@pytest.mark.parametrize("key", DEFAULTS["tolerances"])
def test_a_stricter_tolerance_gives_a_lower_score(key):
    found, strict = evidence_for(key), {key: {"figures": 7, "pi_places": 7, "stem_height": 0}[key]}
    assert tuning.scores("monopoly", found) == [100] > tuning.scores("monopoly", found, tolerances=strict)
    with tuned(judges, {"tolerances": strict}):
        judges.vet(RULES)


@pytest.mark.parametrize(
    ("key", "value"), [("figures", 0), ("figures", 2), ("figures", 8), ("pi_places", 2), ("stem_height", 0.1)]
)
def test_a_tolerance_that_cannot_tell_right_from_wrong_is_refused(key, value):
    with tuned(judges, {"tolerances": {key: value}}), pytest.raises(ValueError, match=f"tolerances.{key}"):
        judges.vet(RULES)
