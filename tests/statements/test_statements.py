"""A statement that fails costs only what needs it, and the test that does need it is told which one it was."""

import ast

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.harness import as_run, runner
from support.running import Test, notebook, run, scores, shown

from doublesix.running.jobs import Job, Limits
from doublesix.statements import parsing
from doublesix.statements.saved_run import SavedRun

HARMLESS = [
    "import nonesuch",
    "import nonesuch, math",
    "from math import nonesuch",
    "from nonesuch import *",
    "import os; os.chdir('C:/Users/me/Desktop')",
    "if __name__ == '__main__':\n    import nonesuch\n    values = [1]",
    "plt.rcParams['nonesuch'] = 1",
    "%load_ext nonesuch",
    "pip install nonesuch",
    "print(double(deleted))",
    "for n in range(3): print(deleted)",
    "demo = deleted(values)",
    "values.describe()",
    "name = input('Who? ')",
    "assert values == 'something else'",
    "print 'hello'",
    "print(f'{values[0}')",
    "if values:\n        a = 1\n    b = 2",
    "return 5",
]


def answer(line, factor=2):
    before = f"import matplotlib.pyplot as plt\nvalues = [1]\ndef double(x):\n    return {factor} * x"
    return f"{before}\n{line}\nfor n in range(2, 4):\n    values.append(n)\ntotal = double(sum(values))"


@pytest.mark.parametrize("line", HARMLESS)
def test_a_line_that_nothing_needs_costs_nothing_and_excuses_nothing(line):
    test = Test("assert total == 12 and double(1) == 2")
    outcome = run(runner(), answer(line), test, answer(line, factor=3), test, ran=True)
    assert "Error" in shown(outcome, 0) or "input()" in shown(outcome, 0)
    assert scores(outcome) == [2, 0] and not outcome.causes


@pytest.mark.parametrize("demo", ["play(deleted)", "assert game.log == deleted", "game.show(deleted)"])
def test_a_demo_that_never_began_holds_nothing_up(demo):
    game = "class Game:\n    def __init__(self): self.log = []\n    def show(self, n): pass\ngame, log = Game(), []"
    source = f"{game}\ndef play(n): log.append(n)\n{demo}\nplay(1)\nright = log == [1] and game.log == []"
    assert scores(run(runner(), source, Test("assert right"))) == [2]


def test_a_function_survives_an_import_that_it_never_uses():
    source = "def f():\n    import nonesuch.inner, math\n    from math import gone as unused\n    return math.e"
    assert scores(run(runner(), source, Test("assert f() > 2"))) == [2]


@pytest.mark.parametrize(
    "call", ["import winsound; winsound.Beep(440, 1)", "files.download('report.txt')", "if x: os.startfile('a')"]
)
def test_a_function_goes_on_past_what_this_machine_lacks_and_waits_if_it_then_fails(call):
    source = f"import os\nfrom nonesuch import files\ndef f(x):\n    {call}\n    return x\nf(1)"
    outcome = run(runner(), source, Test("assert f(1) == 1"), Test("assert f(1) == 2"), ran=True)
    assert scores(outcome) == [2, 0] and outcome.causes[2].doubt


@pytest.mark.parametrize("call", ["x.gone()", "math.sqrt(deleted)", "math.gone()", "os.chdir('nowhere')"])
def test_a_function_still_fails_for_anything_else(call):
    assert scores(run(runner(), f"import math, os\ndef f(x):\n    {call}\n    return x", Test("assert f(1)"))) == [0]


@pytest.mark.parametrize("magic", ["%%time\n", "%%capture\n", "%time "])
def test_a_cell_carries_on_inside_a_magic(magic):
    assert scores(run(runner(), f"{magic}import nonesuch, math\nx = math.e", Test("assert x > 2"))) == [2]


@pytest.mark.parametrize(
    "source",
    [
        "raise NotImplementedError()\nright = True",
        "for _ in 'ab':\n    raise NotImplementedError\nright = True",
        "raise ValueError('to do')\nright = True",
        "guess = True\nguess = 1 / 0\nright = guess",
        "found = []\nfor n in 1, 0:\n    found.append(1 / n)\nright = len(found) == 1",
        "def fill(table):\n    table[0] = 1 / 0\nrow = [1]\nfill(row)\nright = row == [1]",
    ],
)
def test_blank_or_half_done_work_gains_nothing(source):
    assert scores(run(runner(), source, Test("assert right"))) == [0]


def test_a_test_cell_still_ends_at_its_first_error():
    outcome = run(runner(), Test("1 / 0\nx = 1"), Test("y = 1\nprint 'a'"), Test("assert {'x', 'y'} & {*dir()}"))
    assert scores(outcome) == [0, 0, 0]


NEEDED = {
    "through names": "import missing\nn = 1 / 0\nm = n + 1\nright = m == 2",
    "through a function": "import missing\nn = 1 / 0\ndef f(): return n\nright = f()",
    "through an object": "n = 0\nn = 1 / 0\nclass C:\n    def f(self): return n\nc = C()\nright = c.f()",
    "half filled": "found = []\ndef fill(): found.append(1 / 0)\nfill()\ndef size(): return len(found)\nright = size()",
}


@pytest.mark.parametrize("ran", [False, True])
@pytest.mark.parametrize("source", NEEDED.values(), ids=NEEDED)
def test_the_first_real_cause_is_found_and_is_in_doubt_if_it_ran_for_the_student(source, ran):
    outcome = run(runner(), source, "other = False", Test("assert right"), Test("assert other"), ran=ran)
    assert list(outcome.causes) == [2] and outcome.causes[2].doubt == ran
    assert "ZeroDivisionError" in outcome.causes[2].text and "1 / 0" in outcome.causes[2].text


def test_a_name_that_is_given_a_new_value_is_sound_again():
    assert not run(runner(), "x = 1 / 0", "x = 5", Test("assert x == 4"), ran=True).causes


@pytest.mark.parametrize(("saved", "doubt"), [("f(2)", True), (Test("assert f(2)"), True), ("pass", False)])
def test_a_hidden_test_that_raises_is_in_doubt_if_that_code_ran_for_the_student(saved, doubt, tmp_path):
    function = "def f(x):\n    return x.gone"
    saved_run = SavedRun.of(as_run(notebook(function, saved)).cells)
    outcome = runner().run(Job(notebook(function, Test("assert f(1)"), saved), tmp_path, 1, saved_run))
    assert (1 in outcome.causes and outcome.causes[1].doubt) == doubt


def test_a_wrong_result_is_never_in_doubt():
    assert not run(runner(), "def f(x):\n    return 0", Test("assert f(1)"), ran=True).causes


@pytest.mark.parametrize(
    "source",
    [
        "import nonesuch\nright = nonesuch.right",
        "from nonesuch.inner import *\nright = is_right()",
        "def f():\n    import nonesuch\n    return nonesuch\nright = f()",
        "try: import nonesuch\nexcept ImportError: raise ImportError('It is optional')\nelse: right = True",
    ],
)
def test_a_missing_library_that_is_used_is_in_doubt_even_if_never_run(source):
    cause = run(runner(), source, Test("assert right")).causes[1]
    assert cause.doubt and "`nonesuch`" in cause.text


def test_slow_code_that_finished_for_the_student_is_in_doubt():
    for stuck in "time.sleep(30)", "os._exit(1)":
        outcome = run(runner(Limits(cell_seconds=0.3)), f"import os, time\n{stuck}\nx = 1", Test("assert x"), ran=True)
        assert outcome.causes[1].doubt and "limits" in outcome.causes[1].text


def test_the_saved_run_vouches_only_for_cells_that_ran_cleanly():
    error = {"output_type": "error", "ename": "NameError", "evalue": "name 'é' is not defined"}
    saved = [("a = 1\nb = 'é'", 1, []), ("c = 1", None, []), ("d = 1", 2, [error])]
    cells = [{"cell_type": "code", "source": s, "execution_count": n, "outputs": o} for s, n, o in saved]
    saved_run = SavedRun.of([*cells, None, {"cell_type": "code", "source": 5}])
    assert [saved_run.ran(source) for source in ("b  =  'Ã©'", "a = 1\nc = 1", "d = 1")] == [True, False, False]
    assert saved_run.saw("NameError: name 'é' is not defined") and not saved_run.saw(
        "NameError: name 'x' is not defined"
    )


SOUND = [
    "a = 1",
    "@wrap\ndef f():\n\n    return 1",
    "s = '''\nnot code\n'''",
    "if a:\n    b\nelse:\n    c",
    "t = [\n1,\n]",
]
BROKEN = ["print 'a'", "x = (1 +", "def g(:\n    pass", "for x in y\n    z", "u = 'open"]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.sampled_from(SOUND), max_size=5), st.sampled_from(BROKEN), st.data())
def test_a_syntax_error_takes_its_own_statement_only(sound, broken, data):
    at = data.draw(st.integers(0, len(sound)))
    body = parsing.parse("\n".join([*sound[:at], broken, *sound[at:]]), "cell").body
    blank = "\n" * broken.count("\n")
    expected = ast.parse("\n".join([*sound[:at], blank, *sound[at:]])).body
    assert isinstance(body.pop(at), parsing.Broken)
    assert [(ast.dump(node), node.lineno) for node in body] == [(ast.dump(node), node.lineno) for node in expected]
