"""How the probe finds the law of a turn: exactly where it can, by sampling where it cannot, and alike every time."""

import itertools
import random
import time

import numpy as np
import pytest
import scipy.stats
from corpus.miniopoly import CARD, DECK, DICE, first, turn

from doublesix.assignments.miniopoly import judges, probes
from doublesix.assignments.miniopoly.rules import Rules
from doublesix.checking import Case, Student
from doublesix.checking._steering import draws
from doublesix.suites import evidence

UNUSED = (CARD, "card"), first(f"spare, card = ({DICE}), {CARD}")


def observed(answers):
    random.seed(0)
    np.random.seed(0)
    names = {"__name__": "__main__", "random": random, "np": np, "stats": scipy.stats}
    exec(answers["turn"], names)
    found = evidence.decode(evidence.encode(probes.turn(Student(names, Rules()))))
    return found, judges.turn(Case(found, Rules()))


def test_a_name_that_two_functions_share_is_followed():
    before = "from random import choice\ndef die(): return choice([1, 2, 3, 4, 5, 6])"
    found, verdict = observed(turn((DICE, "die(), die()"), ("random.choice", "choice"), before=before))
    assert verdict.share == 1 and "sample" not in found


def test_a_fault_in_following_draws_leaves_a_correct_turn_its_marks(monkeypatch):
    monkeypatch.setattr(draws, "_substitute", lambda *_, **__: 1 / 0)
    found, verdict = observed(turn())
    assert verdict.share == 1 and "exact" not in found


def test_a_mistake_at_one_bankruptcy_edge_is_found_among_too_many_branches():
    mistake = ("state, max(0, cash)", "state, 0 if (state, a, b, cash) == (24, 5, 6, 1) else max(0, cash)")
    found, verdict = observed(turn(*UNUSED, mistake))
    assert "exact" not in found
    assert verdict.share * 15 == pytest.approx(13) and "square 13 with $25" in verdict.message


def test_a_shuffled_deck_that_runs_down_is_not_taken_for_a_full_one():
    deal = f"deck[:] = deck or {DECK}; random.shuffle(deck); cash += deck.pop()"
    found, verdict = observed(turn((f"cash += {CARD}", deal), before=f"deck = {DECK}[:4]"))
    assert "exact" not in found and verdict.share < 1


def test_a_crash_is_told_as_a_real_call_has_it():
    found, _ = observed(turn((CARD, f"{DECK}[random.random() * 5]")))
    assert "not float" in found["crash"][0]


def test_a_costly_turn_gets_fewer_calls_and_as_many_on_a_faster_machine(monkeypatch):
    monkeypatch.setattr("doublesix.assignments.miniopoly.probes.turn_law.SECONDS", 0.2)
    answers = turn((DICE, "stats.randint.rvs(1, 7, size=2)"))

    def tick(seconds):
        for clock in "process_time", "monotonic":
            monkeypatch.setattr(time, clock, itertools.count(0, seconds).__next__)

    tick(1e-4)
    found, verdict = observed(answers)
    assert verdict.share == 1 and found["sample"][:, 4].sum() < 50_000
    tick(0)
    assert observed(answers)[0]["sample"] == pytest.approx(found["sample"])
