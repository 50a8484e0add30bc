"""The two calls that a master's hidden tests make inside the student's process."""

import io
import os
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from IPython.core.getipython import get_ipython

from doublesix import suites
from doublesix.checking import figures
from doublesix.checking.observations import observe
from doublesix.checking.student import Student
from doublesix.checking.verdicts import Doubt, Mistake
from doublesix.statements.failures import Needs
from doublesix.statements.stepping import Stepper
from doublesix.suites import evidence, stock
from doublesix.suites.judging import CheckFailed, NotebookJudge


@dataclass
class HookState:
    """What lasts from one hidden test to the next.

    Our runner sets the first four before any cell runs. The report then leaves to be judged.
    """

    send: Callable[[str], None] | None = None
    checks: Path | None = None
    stepper: Stepper | None = None
    declared: dict[str, str] = field(default_factory=dict)
    """By check, the observations that its judge asks for."""
    judge: NotebookJudge | None = None
    memo: dict[str, Any] = field(default_factory=dict)
    done: set[str] = field(default_factory=set)


state = HookState()


def watch(suite: str | None = None) -> None:
    """Start recording figures, and note the notebook's folder before the student's code can leave it.

    With the name of a suite, also call the `watch` of its probes, if they have one.
    """
    figures.record()
    if "folder" not in state.memo:
        state.memo["folder"] = Path.cwd()
        if state.send is None:
            # Strictly above the notebook's folder, where a student's own files cannot lie.
            above = [folder for folder in Path.cwd().parents if suites.is_course(folder)]
            state.checks = above[0] / "checks" if above else None
            if os.environ.get("NBGRADER_EXECUTION") == "autograde":
                state.stepper = stock.set_up(get_ipython(), above[0] if above else None)
    if suite:
        found = suites.locate(suite, state.checks)[0]
        if found.has("probes") and hasattr(probes := found.module("probes"), "watch"):
            probes.watch()


def check(name: str, points: float, rules: dict[str, Any] | None = None) -> None:
    """Run the check called "<suite>.<function>" for a test cell that is worth `points`."""
    watch()
    if name in state.done:  # an instructor is running cells again, perhaps after an edit
        state.memo, state.done = {"folder": state.memo["folder"]}, set()
    state.done.add(name)
    shell: Any = get_ipython()
    needs, stepper = Needs(), state.stepper
    if stepper:
        stepper.needs = needs
    with _silence(shell):
        report = _probe(name, rules, shell, needs)
        if state.send:
            state.send(report)
            return
        state.judge = state.judge or NotebookJudge(state.checks)
        cause = None
        if stepper:
            stepper.tested(shell.execution_count)
            cause = stepper.failures.causes().get(shell.execution_count)
        ruling = state.judge.rule(name, points, rules, report, cause)
    shell.display_pub.publish(**ruling.display())
    if ruling.doubt and stepper:  # nbgrader records what is certain, so its log says what is not
        shell.kernel.log.warning("%s needs a look in %s: %s", name, state.memo["folder"], ascii(ruling.doubt))
    if ruling.score is None:
        # nbgrader cannot be told "no mark". A result above the cell's points makes it report the submission as
        # failed to the instructor, where an exception would be recorded as the student's zero.
        print(ruling.fault)
        shell.displayhook(_Points(float("inf")))
    elif isinstance(signal := ruling.signal(points), CheckFailed):
        raise signal
    elif signal:
        shell.displayhook(_Points(signal))


def _probe(name: str, rules: dict[str, Any] | None, shell: Any, needs: Needs) -> str:
    figures.taken.clear()
    try:
        with figures.unrecorded():
            student = Student(shell.user_ns, None, shell.history_manager.input_hist_parsed, state.memo, needs)
            if declared := state.declared.get(name) if state.send else evidence.declared(name, rules, state.checks):
                return evidence.encode({"observed": [observe(student, one) for one in evidence.asked(declared)]})
            suite, function = suites.locate(name, state.checks)
            probe = getattr(suite.module("probes"), function)
            student.rules = suite.rules(rules)
            return evidence.encode({"evidence": probe(student)})
    except Mistake as mistake:
        return evidence.encode({"mistake": [mistake.message, mistake.name]})
    except Doubt as doubt:
        return evidence.encode({"doubt": str(doubt)})
    except Exception:
        return evidence.encode({"fault": traceback.format_exc()})
    finally:
        needs.plots = sum(figures.taken) if figures.taken else None


@contextmanager
def _silence(shell: Any) -> Iterator[None]:
    """nbgrader fails a test cell for any text on stderr, so the student's prints and warnings go nowhere.

    A logger or a default argument may hold on to the real streams. What it prints follows `sys.stdout`, where a probe
    can capture it.
    """
    out, err = sys.stdout, sys.stderr
    with ExitStack() as stack:
        for owner, method, stand_in in [
            (out, "write", lambda text: len(text) if sys.stdout is out else sys.stdout.write(text)),
            (err, "write", len),
            (shell.display_pub, "publish", lambda *_, **__: None),
        ]:
            with suppress(AttributeError):  # the student may have put anything in a stream's place
                original = getattr(owner, method)
                setattr(owner, method, stand_in)
                stack.callback(setattr, owner, method, original)
        stack.enter_context(warnings.catch_warnings(action="ignore"))
        with redirect_stdout(_Discard()), redirect_stderr(_Discard()), np.errstate(all="ignore"):
            yield


class _Discard(io.TextIOBase):
    encoding = "utf-8"

    def write(self, text: str) -> int:
        return len(text)


@dataclass(repr=False)
class _Points:
    """Shown as a bare number, whatever `%precision` the student set."""

    value: float

    def __repr__(self) -> str:
        return repr(self.value)
