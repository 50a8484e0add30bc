"""The sandbox, tried on files, processes and listeners that these tests make."""

import os
import socket
import subprocess
import sys
from dataclasses import replace

import pytest
from support.running import Test, run, scores, shown

import doublesix
from doublesix.running import sandbox
from doublesix.running.jobs import Limits
from doublesix.running.runner import Runner
from doublesix.running.sandbox import landlock, seccomp

needs_sandbox = pytest.mark.skipif(not (landlock.version() and seccomp.available()), reason="no Landlock or seccomp")
FILES = ["shared/data.csv", "shared/course/gradebook.db", "home/.netrc", "other/notebook.ipynb"]


@pytest.fixture(scope="module")
def place(tmp_path_factory):
    root = tmp_path_factory.mktemp("place")
    for name in FILES:
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text("text", encoding="utf-8")
    return root


@pytest.fixture(scope="module", params=[Limits.landlock, 1], ids=["newest", "oldest"])
def runner(request, place):
    limits = Limits(landlock=request.param, readable=(str(place / "shared"),), environment=("TERM_NAME",))
    with pytest.MonkeyPatch.context() as patch:
        for name, value in {"HOME": place / "home", "API_TOKEN": "made-up", "TERM_NAME": "spring"}.items():
            patch.setenv(name, str(value))
        runner = Runner(limits, [place / "shared/course"])
    with runner:
        yield runner


def refused(runner, *attempts):
    outcome = run(runner, "import os, socket", *attempts)
    return [
        shown(outcome, index + 1).rpartition("\n")[2].startswith("PermissionError") for index in range(len(attempts))
    ]


@needs_sandbox
def test_only_what_is_allowed_can_be_read(runner, place):
    paths = [place / name for name in FILES] + [doublesix.__file__, __file__]
    assert refused(runner, *(f"open({str(path)!r})" for path in paths)) == [False] + [True] * 5
    assert refused(runner, f"os.listdir({str(place / 'shared/course')!r})") == [True]
    assert "Permission denied" in shown(run(runner, f"!cat {place / FILES[1]}"))


@needs_sandbox
def test_nothing_outside_can_be_changed(runner, place):
    data = place / FILES[0]
    before = data.stat()
    calls = ["open({}, 'a')", "open({} + '.new', 'w')", "os.remove({})", "os.truncate({}, 0)", "os.rename({}, 'mine')"]
    attempts = [call.format(repr(str(data))) for call in [*calls, "os.chmod({}, 0)", "os.utime({}, (0, 0))"]]
    assert all(refused(runner, *attempts)[:4])
    assert data.stat() == before and data.stat().st_mtime_ns == before.st_mtime_ns


@needs_sandbox
def test_ordinary_work_is_not_hindered(runner):
    work = """
%load_ext autoreload
import multiprocessing, shutil, subprocess, sys, tempfile, scipy.special, matplotlib.pyplot as plt
plt.plot([1]); plt.savefig('plot.svg'); shutil.copy2('plot.svg', tempfile.mkdtemp())
assert subprocess.check_output([sys.executable, '-c', 'print(1)']) == b'1\\n'
with multiprocessing.Pool(1) as pool: assert pool.map(abs, [-1]) == [1]
"""
    outcome = run(runner, Test(work))
    assert scores(outcome) == [2], shown(outcome)


@needs_sandbox
@pytest.mark.parametrize("kind", ["SOCK_STREAM", "SOCK_DGRAM"])
@pytest.mark.parametrize("where", ["loopback", "path", "abstract"])
def test_no_listener_can_be_reached(runner, tmp_path_factory, kind, where):
    family = "AF_INET" if where == "loopback" else "AF_UNIX"
    path = str(tmp_path_factory.mktemp("s") / "s")
    with socket.socket(getattr(socket, family), getattr(socket, kind)) as listener:
        listener.bind({"loopback": ("127.0.0.1", 0), "path": path, "abstract": "\0" + path}[where])
        if kind == "SOCK_STREAM":
            listener.listen()
        attempt = f"socket.socket(socket.{family}, socket.{kind}).connect({listener.getsockname()!r})"
        assert refused(runner, attempt) == [True]


@needs_sandbox
def test_other_processes_and_their_secrets_are_out_of_reach(runner):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as other:
        attempts = [f"os.kill({other.pid}, 15)", f"os.kill({os.getpid()}, 0)", f"open('/proc/{other.pid}/environ')"]
        assert refused(runner, *attempts, "os.kill(os.getppid(), 0)") == [True] * 4
        other.communicate(b"\n")
    assert other.returncode == 0
    assert shown(run(runner, "import os\nos.getenv('API_TOKEN'), os.getenv('TERM_NAME')")) == "(None, 'spring')"


@needs_sandbox
def test_an_old_kernel_says_what_it_lacks():
    assert sandbox.unprotected(Limits(landlock=1)) == [
        "a notebook can signal programs that started after it, such as other notebooks"
    ]
    assert "read and change any file" in sandbox.unprotected(Limits(landlock=0))[0]


def test_without_fork_or_sandbox_grading_goes_on_and_says_so(place):
    with Runner(replace(Limits(), fork=False, sandbox=False)) as runner:
        assert all(word in " ".join(runner.unprotected) for word in ("any file", "network", "signal the grader"))
        read = f"import os\ntext = open({str(place / FILES[1])!r}).read()"
        outcome = run(runner, read, Test("os._exit(0)"), Test("assert text == 'text'\n1.5"))
    assert scores(outcome) == [0, 1.5]
