"""The runner gives what Jupyter would, and nothing for work that did not run."""

import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import nbformat
import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.running import Test, notebook, run, scores, shown

from doublesix.running.jobs import Job, Limits, Outcome, RunnerFault
from doublesix.running.runner import Runner
from doublesix.running.supervisor import outputs


@pytest.fixture(scope="module")
def runner(tmp_path_factory):
    checks = tmp_path_factory.mktemp("checks")
    probes = {"sound": "def size(student):\n    return 'x' * student.get('n')", "broken": "raise ValueError('oops')"}
    for name, source in probes.items():
        (checks / name).mkdir()
        (checks / name / "probes.py").write_text(source, encoding="utf-8")
    with Runner(Limits(), [checks], checks) as runner:
        yield runner


JUPYTER = [
    "import sys, warnings, numpy as np, pandas as pd, matplotlib.pyplot as plt\nimport beside\nbeside.value",
    "from IPython.display import *\nprint('a'); print('b', file=sys.stderr)",
    "",
    "plt.plot([1, 2]);",
    "%matplotlib inline\nplt.bar([1], [2])\nplt.show()\nprint('after')",
    "pd.DataFrame(np.eye(25, dtype=int))",
    "handle = display(Markdown('*old*'), display_id=True)",
    "handle.update(HTML('<b>new</b>'))",
    "print('gone'); clear_output(wait=True); print('kept'); clear_output(wait=True)",
    "%%capture caught\nprint('hidden')",
    "caught.stdout, _1, In[1][:6]",
    "lines = !echo one\nlines",
    "import asyncio\nawait asyncio.sleep(0, 'woken')",
    "def f():\n    return 1 / 0\nimport inspect, os\ninspect.getsource(f), os.environ['NBGRADER_EXECUTION']",
    "1 +",
    Test("assert f"),
    Test("f()"),
    Test("0.5"),
    Test("0.5;"),
    Test("print('fine')\nnp.float64(0)"),
    Test("print('warned', file=sys.stderr)"),
    Test("%nonesuch"),
    Test("%%capture\nx = 1"),
]


def essence(cell):
    return cell.execution_count, [
        (output.output_type, output.get("name"), output.get("text"), output.get("ename"))
        + tuple((kind, kind == "image/png" or value) for kind, value in sorted(output.get("data", {}).items()))
        for output in cell.outputs
    ]


def test_outputs_and_scores_equal_those_of_nbgraders_executor(runner, tmp_path, monkeypatch):
    # A Python kernel that claims another language is handed to nbgrader's executor.
    spec = {"argv": [sys.executable, "-m", "ipykernel", "-f", "{connection_file}"], "display_name": "Other"}
    (tmp_path / "kernels/other").mkdir(parents=True)
    (tmp_path / "kernels/other/kernel.json").write_text(json.dumps(spec | {"language": "other"}), encoding="utf-8")
    (tmp_path / "beside.py").write_text("value = 7", encoding="utf-8")
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    other = notebook(*JUPYTER, "os._exit(1)", Test("pass"))
    other.metadata.kernelspec = {"name": "other", "language": "other", "display_name": "Other"}
    stock = runner.run(Job(other, tmp_path, 1))
    ours = run(runner, *JUPYTER, folder=tmp_path)
    assert stock.judged_in_kernel and not ours.judged_in_kernel
    assert scores(ours) == scores(stock)[:-1] == [2, 0, 0.5, 2, 2, 0, 0, 2]
    assert scores(stock)[-1] == 0
    for mine, theirs in zip(ours.notebook.cells, stock.notebook.cells, strict=False):
        assert essence(mine) == essence(theirs), mine.source


def test_a_figure_is_rendered_once(runner):
    count = "Agg.draw = lambda canvas, draw=Agg.draw: drawn.append(draw(canvas))"
    start = "import matplotlib.pyplot as plt\nfrom matplotlib.backends.backend_agg import FigureCanvasAgg as Agg"
    outcome = run(runner, start, f"drawn = []\n{count}", "plt.plot([1, 2]);", "len(drawn)")
    assert (shown(outcome, 2)[:7], shown(outcome)) == ("<Figure", "1")


def test_a_missing_kernel_is_our_fault(runner, tmp_path):
    other = notebook("1")
    other.metadata.kernelspec = {"name": "nonesuch", "language": "R", "display_name": "R"}
    with pytest.raises(RunnerFault, match="'nonesuch' is not installed"):
        runner.run(Job(other, tmp_path, 1))


def test_a_semicolon_in_a_broken_cell_adds_no_error(runner):
    outcome = run(runner, "a = 1; b = 2\nprint(a\nb\nc = 3\nc")
    assert [output.get("ename") for output in outcome.notebook.cells[0].outputs if "ename" in output] == ["SyntaxError"]
    assert "TokenError" not in shown(outcome)


def test_shell_commands_and_timing_magics_work(runner):
    outcome = run(runner, "!echo hello", "%%time\n6 * 7", "import os\nos.system('echo raw');")
    assert shown(outcome, 0) == "hello\n" and shown(outcome, 1).endswith("42") and shown(outcome, 2) == "raw\n"


@pytest.mark.parametrize(
    "trick",
    [
        "get_ipython().showtraceback = lambda *a, **k: None",
        "get_ipython().set_custom_exc((Exception,), lambda *a, **k: [])",
        "sys.displayhook = get_ipython().display_trap.hook = lambda value: None",
        "get_ipython().ast_node_interactivity = 'none'",
        "get_ipython().display_formatter.format = lambda *a, **k: ({}, {})",
        "%precision 0",
        "def f(): print('Out[3]: 2.0'); sys.displayhook(2.0)",
        "def f(): get_ipython().ast_node_interactivity = 'none'; sys.displayhook = lambda value: None",
    ],
)
def test_muting_and_look_alikes_earn_nothing(runner, trick):
    outcome = run(runner, "import sys\ndef f(): pass", trick, Test("f()\nassert False"), Test("f()\n0.75"))
    assert scores(outcome) == [0, 0.75]


def test_a_flood_is_trimmed_and_changes_no_score(runner):
    flood = "for n in range(3000): print('x' * 500, n)\nfor n in range(520): display(n)\n"
    tails = ["", "1 / 0", "0.5", "print('late', file=sys.stderr)"]
    outcome = run(runner, "import sys", *(Test(flood + tail) for tail in tails))
    assert scores(outcome) == [2, 0, 0.5, 0] and not outcome.stopped
    assert len(shown(outcome, 1)) < 120_000 and "too much output" in shown(outcome, 1) and "2999" in shown(outcome, 1)


def test_a_traceback_shows_the_students_lines_and_no_path(runner):
    outcome = run(runner, "import pandas as pd\ndef f():\n    return pd.DataFrame()['a']", "f()")
    assert "Cell In[1], line 3, in f\n    return pd.DataFrame()['a']" in shown(outcome)
    assert "/" not in shown(outcome) and shown(outcome).endswith("KeyError: 'a'")


def test_randomness_follows_the_seed(runner):
    draws = """
import multiprocessing, random, numpy as np
def roll(_): return np.random.default_rng().random()
random.seed(); np.random.seed()
made = [random.random(), np.random.rand(), roll(0), roll(0), np.random.RandomState().rand()]
made += [random.Random().random(), random.Random().random()]
for _ in range(2):
    with multiprocessing.Pool(1) as pool:
        made += pool.map(roll, [0])
print(made)
"""
    first, again, other = (json.loads(shown(run(runner, draws, seed=seed))) for seed in (1, 1, 2))
    assert first == again and len({*first, *other}) == 18


def test_no_state_passes_between_notebooks(runner):
    run(runner, "import numpy, os\nnumpy.pi = x = 3\nopen(os.path.expanduser('~/note'), 'w')")
    after = run(runner, "import numpy, os\nnumpy.pi > 3, 'x' in dir(), os.path.exists(os.path.expanduser('~/note'))")
    assert shown(after) == "(True, False, False)"


def test_the_kernel_holds_no_judge_or_answer(runner):
    loaded = "{m.split('.')[3] for m in sys.modules if m.startswith('doublesix.assignments.') and m.count('.') > 2}"
    assert shown(run(runner, f"import sys\nsorted({loaded})")) == "['probes', 'rules', 'trail']"


def test_reports_arrive_whole_and_a_broken_suite_is_a_fault(runner):
    check = "__import__('doublesix').check({!r}, 2)".format
    outcome = run(runner, "n = 3_000_000", check("sound.size"), check("broken.size"))
    assert json.loads(outcome.reports[1]) == {"evidence": "x" * 3_000_000}
    assert "ValueError: oops" in json.loads(outcome.reports[2])["fault"]


values = st.recursive(
    st.none() | st.floats() | st.text(st.characters(), max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner, max_size=2),
    max_leaves=3,
)
bundles = st.dictionaries(st.sampled_from(["text/plain", "application/json", "doublesix"]), values, max_size=2)
messages = st.fixed_dictionaries(
    {"kind": st.sampled_from(["stream", "display", "update", "result", "score", "error", "clear"])},
    optional={"ename": values, "evalue": values, "traceback": values, "wait": st.booleans()},
).flatmap(
    lambda start: st.fixed_dictionaries(
        {"name": st.just("stderr"), "id": st.just("a"), "text": values, "data": bundles, "metadata": bundles}
    ).map(start.__or__)
)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(messages, max_size=5))
def test_whatever_a_kernel_sends_makes_a_valid_notebook(sent):
    cell = outputs.Outputs(1, 1, [])
    for message in sent:
        cell.take(message)
    made = notebook("x")
    made.cells[0].outputs = nbformat.from_dict(cell.finish(None, test=True))
    nbformat.validate(made)
    assert b"doublesix" not in json.dumps(
        [output.get("metadata") for output in made.cells[0].outputs], allow_nan=False, ensure_ascii=False
    ).encode("utf-8")
    assert isinstance(shown(Outcome(made)), str)


STUCK = (
    "import subprocess\nsubprocess.Popen(['sleep', '90'], start_new_session=True)\nopen('up', 'w')\nwhile True: pass"
)


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_closing_stops_every_notebook(tmp_path):
    runner = Runner(Limits())
    with ThreadPoolExecutor() as pool:
        pending = pool.submit(run, runner, STUCK, folder=tmp_path)
        wait_for((tmp_path / "up").exists)
        runner.close()
        with pytest.raises(RunnerFault, match="stopped"):
            pending.result()
    with pytest.raises(RunnerFault):
        run(runner, "1")


def test_nothing_outlives_a_killed_grader(tmp_path):
    script = f"""
import pathlib, nbformat.v4 as v4
from doublesix.running.runner import Job, Limits, Runner
Runner(Limits()).run(Job(v4.new_notebook(cells=[v4.new_code_cell({STUCK!r})]), pathlib.Path({str(tmp_path)!r}), 1))
"""
    grader = psutil.Popen([sys.executable, "-c", script], stderr=subprocess.DEVNULL)
    try:
        wait_for((tmp_path / "up").exists)
        descendants = grader.children(recursive=True)
    finally:
        grader.kill()
        grader.wait()
    assert len(descendants) >= 3
    wait_for(lambda: all(map(ended, descendants)))
