"""Every notebook runs under the same conditions: figures inline, UTF-8, the usual libraries, and no installs."""

import os
import subprocess
import sys

import psutil
import pytest
from support.harness import runner
from support.running import Test, run, scores, shown

from doublesix.running.jobs import Limits
from doublesix.running.runner import Runner
from doublesix.running.supervisor import processes


@pytest.mark.parametrize(
    "choice",
    [
        "%matplotlib qt",
        "%matplotlib widget",
        "%matplotlib notebook",
        "matplotlib.use('Agg')",
        "matplotlib.use('TkAgg')",
    ],
)
def test_a_figure_is_shown_whatever_the_backend(choice):
    first = f"import matplotlib, matplotlib.pyplot as plt\n{choice}\nplt.plot([1, 2])\nplt.show()"
    for cell in run(runner(), first, "plt.bar([1], [2]);").notebook.cells:
        assert [list(output.get("data", output)) for output in cell.outputs] == [["text/plain", "image/png"]]


def test_an_unknown_style_or_folder_is_passed_over():
    source = "def draw():\n    plt.style.use('gone'); plt.savefig('gone/a.png')\n    with plt.style.context('gone'):\n"
    source += "        plt.style.use('ggplot')\n        return plt.rcParams['axes.grid']"
    assert scores(run(runner(), f"import matplotlib.pyplot as plt\n{source}", Test("assert draw()"))) == [2]


def test_the_usual_libraries_work_and_are_loaded_only_when_asked_for():
    unloaded = Test("import sys\nassert not {'seaborn', 'sympy', 'networkx', 'tqdm'} & sys.modules.keys()")
    used = """
import networkx, pandas, seaborn, statsmodels.stats.proportion, sympy
from tqdm import auto, notebook, tqdm
seaborn.histplot([1, 2, 2])
table = pandas.DataFrame([[sympy.Rational(2, 4), len(networkx.path_graph(3))]]).to_markdown()
total = sum(sum(bar(range(4))) for bar in (tqdm, auto.tqdm, notebook.tqdm))
"""
    outcome = run(runner(), unloaded, used, Test("assert total == 18 and '3' in table"))
    assert scores(outcome) == [2, 2] and "Error" not in shown(outcome, 1)


INSTALLS = """
import os, subprocess, sys
real = os.path.dirname(sys.executable)  # so that a failure of this test reaches only the stand-ins below
os.environ["PATH"] = os.pathsep.join(path for path in os.environ["PATH"].split(os.pathsep) if path != real)
!pip install a
!pip3 install a
%pip install a
%conda install a
!conda install a
!python -m pip install a
!{sys.executable} -m pip install a
subprocess.check_call([sys.executable, "-m", "pip", "uninstall", "a"])
import pip; pip.main(["install", "a"])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the stand-ins here are shell scripts")
@pytest.mark.parametrize("sandbox", [True, False])
def test_no_install_is_run_and_the_graders_locale_is_not_used(sandbox, tmp_path, monkeypatch):
    # The grader's own installers are stand-ins, which say that they ran.
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/python").symlink_to(sys.executable)
    (tmp_path / "bin/pip.py").write_text("main = print\nprint('INSTALLED')")
    for name in "pip", "pip3", "conda":
        (tmp_path / "bin" / name).write_text("#!/bin/sh\necho INSTALLED")
        (tmp_path / "bin" / name).chmod(0o755)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(tmp_path / "bin"), os.environ.get("PYTHONPATH", "")]))
    monkeypatch.setenv("PATH", os.pathsep.join([str(tmp_path / "bin"), os.environ["PATH"]]))
    monkeypatch.setenv("LC_ALL", "en_US.ISO-8859-1")
    written = "with open('r', 'w') as file: file.write('χ²')\nassert open('r', 'rb').read() == 'χ²'.encode()"
    with Runner(Limits(sandbox=sandbox, readable=(str(tmp_path / "bin"),))) as started:
        outcome = run(started, INSTALLS, Test(written))
    assert shown(outcome, 0).count("Nothing is installed") == 9 and "INSTALLED" not in shown(outcome, 0)
    assert scores(outcome) == [2]


def test_a_sleeper_uses_its_time_where_every_process_is_called_running(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(processes.time, "monotonic", lambda: now[0])
    monkeypatch.setattr(psutil.Process, "status", lambda _: psutil.STATUS_RUNNING)
    monkeypatch.setattr(processes.ProcessTree, "_may_have_grown", lambda _: False)
    with subprocess.Popen([sys.executable, "-c", "print(flush=True); input()"], stdin=-1, stdout=-1) as sleeper:
        sleeper.stdout.readline()
        watched, clock = processes.ProcessTree(sleeper.pid), []
        watched.look()
        for now[0] in [tick / 10 for tick in range(1, 51)]:
            watched.look()
            clock.append(watched.elapsed)
        sleeper.communicate(b"\n")
    assert clock[9] < 0.2 and clock[-1] == pytest.approx(5, abs=0.2)
