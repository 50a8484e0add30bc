"""The tests that students run, in this process: they pass correct work, and a failure is one sentence."""

import importlib
import random
import re

import matplotlib.pyplot as plt
import numpy as np
import pytest
from corpus import demere, miniopoly, monopoly
from support.harness import ASSIGNMENTS, notebook

from doublesix.notebooks.cells import cell_id, is_test

pytestmark = pytest.mark.filterwarnings("ignore")  # the made-up answers' own

FEWER = {
    "miniopoly": {"5000": "200", "range(1000)": "range(100)", "8000": "400"},
    "demere": {"10_000": "200", "10000": "200", "10001": "201", "240_000": "4_800"},
}
"""Games and rounds, in the answers and the tests alike, so that this file is quick."""


@pytest.fixture
def failures(tmp_path, monkeypatch):
    """Runs a notebook but for its plots, and returns what each test cell raised."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(plt, "show", plt.close)

    def run(assignment, answers=None, blank=False):
        random.seed(0)
        np.random.seed(0)
        names, found = {"__name__": "__main__"}, {}
        for cell in notebook(assignment, answers, blank=blank).cells:
            if cell.cell_type != "code" or cell_id(cell).endswith(("_plot", "histogram")):
                continue
            source = cell.source.removeprefix("%%time")
            for many, few in FEWER.get(assignment, {}).items():
                source = source.replace(many, few)
            try:
                exec(source, names)
            except Exception as error:
                if is_test(cell):
                    found[cell_id(cell)] = error
        return found

    return run


def shown(error):
    (line,) = error._render_traceback_()
    return line


@pytest.mark.parametrize(
    ("assignment", "style"),
    [(name, style) for name in ASSIGNMENTS for style in importlib.import_module(f"corpus.{name}").CORRECT],
)
def test_correct_work_passes(failures, assignment, style):
    answers = importlib.import_module(f"corpus.{assignment}").CORRECT[style]
    if "UTF-16" in style:  # the grader forgives an `analyze` that cannot read the student's own files, but `main` stops
        reading = 'file, sep="\\t", encoding="utf-16")'
        answers = answers | demere.analyze("rolls_file)", f"rolls_{reading}", "rounds_file)", f"rounds_{reading}")
    assert failures(assignment, answers) == {}


@pytest.mark.parametrize(("assignment", "tests"), [("miniopoly", 3), ("monopoly", 7), ("demere", 4)])
def test_a_blank_notebook_fails_each_with_a_next_step(failures, capsys, assignment, tests):
    found = failures(assignment, blank=True)
    assert len(found) == tests and "pass" not in capsys.readouterr().out
    assert all(re.search("Put your code|Define it|Run the cell", shown(error)) for error in found.values())


@pytest.mark.parametrize(
    ("corpus", "mistake", "test", "words"),
    [
        (miniopoly, "negative cash", "turn_test", "reported as 0"),
        (miniopoly, "wraps after 40", "turn_test", "not 40"),
        (miniopoly, "salary only on landing", "turn_test", "1195, not 995"),
        (miniopoly, "a seed in the turn", "turn_test", "no seed"),
        (miniopoly, "too few games", "games_test", "100 results"),
        (miniopoly, "bankrupt games dropped", "games_test", "Keep the bankrupt games"),
        (miniopoly, "a line plot, a percentage", "bankruptcy_test", "between 0 and 1"),
        (monopoly, "only the dice transposed", "dice_test", "from i to j"),
        (monopoly, "an empty row 30", "jail_test", "Row 30"),
        (monopoly, "Chance unchanged", "chance_test", "railroad"),
        (demere, "stops at the first double six", "rolls_test", "should have 4,800"),
        (demere, "simulate ignores its arguments", "rolls_test", "argument rolls_file"),
        (demere, "never rolls a six", "rounds_test", "show a 6"),
        (demere, "saves part of the report and returns a percentage", "analyze_test", "between 0 and 1"),
    ],
)
def test_a_slip_shows_its_message_alone(failures, corpus, mistake, test, words):
    error = failures(corpus.__name__.removeprefix("corpus."), corpus.MISTAKES[mistake].answers)[test]
    assert shown(error).startswith("Quick test failed: ") and words in shown(error)


@pytest.mark.parametrize(("line", "kind"), [("state = visiting", NameError), ("assert False", AssertionError)])
def test_an_error_in_the_answer_keeps_its_traceback(failures, line, kind):
    assert type(failures("miniopoly", miniopoly.turn(miniopoly.first(line)))["turn_test"]) is kind
