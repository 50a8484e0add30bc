"""A runaway is stopped, is explained, and costs its own cell only. Each one here would also end by itself."""

import shutil
from types import SimpleNamespace

import psutil
import pytest
from support.running import Test, run, scores, shown

from doublesix.running.jobs import Limits, RunnerFault
from doublesix.running.runner import Runner
from doublesix.running.supervisor import Supervisor

LIMITS = Limits(cell_seconds=0.6, memory_mb=60, disk_mb=4, files=50, processes=4)
BEFORE = """
import ctypes, multiprocessing, os, signal, subprocess, sys, threading, time
import numpy as np
def spin():
    end = time.process_time() + 20
    while time.process_time() < end: pass
os.mkdir('made')
with open('log', 'a') as log: log.write('once')
luck = np.random.rand()
print(luck)
"""


@pytest.fixture(scope="module")
def runner():
    with Runner(LIMITS) as runner:
        yield runner


RUNAWAYS = {
    "loop": ("spin()", "loop that never ends"),
    "sleep": ("time.sleep(30)", "loop that never ends"),
    "swallowed once": ("try: spin()\nexcept BaseException: pass", "loop that never ends"),
    "swallowed always": ("for _ in range(3):\n    try: spin()\n    except: pass", "loop that never ends"),
    "in compiled code": ("sum(range(3 * 10**9))", "loop that never ends"),
    "in a thread": ("t = threading.Thread(target=spin); t.start(); t.join()", "loop that never ends"),
    "in a child": ("p = multiprocessing.Process(target=spin); p.start(); p.join()", "loop that never ends"),
    "growing list": ("hog = [b'x' * 10**6 for _ in range(90)]", "60 MB of memory"),
    "huge array": ("np.empty(10**12)", "60 MB of memory"),
    "exit": ("exit()", "called exit()"),
    "sys.exit": ("sys.exit(0)", "called exit()"),
    "os._exit": ("os._exit(0)", "Python itself ended"),
    "killed": ("os.kill(os.getpid(), signal.SIGKILL)", "Python itself ended"),
    "dead with a child": ("os.fork() and os._exit(0); time.sleep(30)", "Python itself ended"),
    "input": ("input('Name?')", "called input()"),
    "many files": ("for n in range(200): open(f'{n}.csv', 'w').close()", "50 files"),
    "large file": ("open('big', 'wb').write(bytes(6 * 2**20))", "4 MB"),
    "deep folders": ("os.makedirs('d/' * 45)", "nested folders"),
    "processes": (
        f"for _ in range({psutil.cpu_count() + 8}): subprocess.Popen(['sleep', '30'])\ntime.sleep(30)",
        "4 processes",
    ),
}


@pytest.mark.parametrize(("source", "words"), RUNAWAYS.values(), ids=RUNAWAYS)
def test_a_runaway_costs_its_own_cell_only(runner, source, words):
    after = "assert early() == 5 and open('log').read() == 'once'\nprint(luck)"
    outcome = run(runner, Test(BEFORE), Test(f"def early(): return 5\n{source}"), Test(after))
    assert scores(outcome) == [2, 0, 2]
    assert list(outcome.stopped) == [1] and words in outcome.stopped[1] and words in shown(outcome, 1)
    assert shown(outcome, 0) == shown(outcome, 2)


def test_an_interrupted_loop_is_shown_at_its_line(runner):
    assert "Cell In[1], line 5, in spin" in shown(run(runner, BEFORE, "spin()"))


def test_what_a_cell_leaves_running_is_not_charged_to_later_cells(runner):
    stray = """
def litter():
    end = time.process_time() + 20
    while time.process_time() < end and not os.path.exists('go'): pass
    for n in range(200): open(f'{n}.csv', 'w').close()
multiprocessing.Process(target=litter).start()
"""
    outcome = run(runner, BEFORE, stray, Test("open('go', 'w'); time.sleep(0.3); assert litter"), Test("pass"))
    assert scores(outcome) == [2, 2] and not outcome.stopped


def test_several_crashes_in_one_notebook(runner):
    cells = [Test(cell) for n in range(3) for cell in (f"x += {n}\nos._exit(1)", "x += 10")]
    outcome = run(runner, "import os\nx = 0", *cells, "x")
    assert scores(outcome) == [0, 2] * 3 and shown(outcome) == "33"


def test_time_lost_to_runaways_shortens_the_allowance_but_never_to_nothing(tmp_path):
    supervisor = Supervisor(Limits(), None, {"folder": str(tmp_path)}, None)
    allowances = []
    for supervisor.lost in (0, 119, 120, 240, 10**6):
        allowances.append(supervisor.allowance)
    supervisor.scratch.close()
    assert allowances == [60, 60, 30, 15, 60 / 64]


def test_a_full_disk_is_not_the_students_fault(runner, tmp_path, monkeypatch):
    with pytest.raises(RunnerFault, match="is full"):
        run(runner, "import errno\nraise OSError(errno.ENOSPC, 'No space left on device')")
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=0))
    with pytest.raises(RunnerFault, match="is full"):
        Supervisor(Limits(), None, {"folder": str(tmp_path), "cells": []}, None).run()


def test_stray_processes_end_with_the_notebook(runner):
    detach = "!setsid sh -c 'sleep 60 >/dev/null 2>&1 & echo $!'"
    assert not psutil.pid_exists(int(shown(run(runner, detach))))


def test_threads_and_pools_work(runner):
    outcome = run(
        runner,
        "from concurrent.futures import *\nimport multiprocessing as mp\ndef square(x): print(end='.'); return x * x",
        Test("with ThreadPoolExecutor(8) as pool: assert sum(pool.map(square, range(4))) == 14"),
        Test("with ProcessPoolExecutor(2) as pool: assert sum(pool.map(square, range(4))) == 14"),
        Test("with mp.Pool(2) as pool: assert sum(pool.map(square, range(4))) == 14"),
        Test("count = mp.Value('i', 3)\nwith count.get_lock(): assert count.value == 3"),
    )
    assert scores(outcome) == [2] * 4 and shown(outcome, 3) == "...."


def test_only_plain_files_are_left(runner, tmp_path):
    run(runner, "import os\nos.symlink('/', 'link'); os.mkfifo('pipe'); open('data.csv', 'w')", folder=tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["data.csv"]
