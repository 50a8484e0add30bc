"""The process in which a student's code runs."""

import builtins
import errno
import getpass
import importlib
import io
import multiprocessing
import os
import signal
import site
import sys
import tempfile
import traceback
import warnings
from contextlib import redirect_stdout
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

from matplotlib import font_manager
from traitlets.config import Config

from doublesix import suites
from doublesix.running import sandbox, wire
from doublesix.running.kernel import seeds, tracebacks
from doublesix.running.kernel.shell import Publisher, ReportingStepper, ResultHook, Shell
from doublesix.running.kernel.streams import Outbox
from doublesix.running.launch import Setup
from doublesix.statements.saved_run import SavedRun
from doublesix.suites import conditions, hook

_LIBRARIES = """
numpy pandas matplotlib.pyplot csv encodings.utf_8_sig fractions statistics
multiprocessing.heap multiprocessing.synchronize
"""
_REHEARSAL = """
import io, matplotlib.pyplot as plt, numpy as np, pandas as pd
table = pd.read_csv(io.StringIO(pd.DataFrame({"a": [1, 2], "b": ["x", "y"]}).to_csv()))
display(table.groupby("b").mean(), np.linalg.eig(np.eye(2)))
table.a.plot.hist(title="Title", label="label").legend()
plt.stem([1, 2])
plt.xlabel(r"$\\pi_1$")
plt.tight_layout()
plt.show()
"""


class Stopped(KeyboardInterrupt):
    """Raised in a cell that has used up its time."""


class NoInput(RuntimeError):
    """Raised by `input()`."""


class Kernel:
    """Made once, in the fork server. Each fork of that process then serves one notebook."""

    def __init__(self, setup: Setup) -> None:
        self.running = False
        config = Config({"HistoryManager": {"enabled": False}, "IPKernelApp": {}})
        with tempfile.TemporaryDirectory() as profile:
            self.shell = Shell.instance(
                config=config, ipython_dir=profile, display_pub_class=Publisher, displayhook_class=ResultHook
            )
        with self.shell.builtin_trap:  # pandas chooses how tables look by whether it is imported in a notebook.
            for name in _LIBRARIES.split():
                importlib.import_module(name)
        conditions.show_figures_inline(self.shell)
        # After each cell pyplot would draw its figures for a screen, and throw that away before they are shown.
        vars(sys.modules["matplotlib.pyplot"])["draw_all"] = lambda force=False: None
        if sys.platform == "linux":  # Later Pythons default to workers that cannot see a notebook's functions.
            multiprocessing.context._default_context._default_context = multiprocessing.get_context("fork")  # type: ignore
        self.set_up(setup)

    def set_up(self, setup: Setup) -> None:
        """All that depends on the course: its probes and its sandbox."""
        hook.state.checks = setup.checks
        for suite in suites.everything(setup.checks):
            for name in suite.public_modules():
                _preload(suite, name)
        fonts = {os.path.dirname(font.fname) for font in font_manager.fontManager.ttflist}
        for name, module in list(sys.modules.items()):
            if name.startswith("doublesix"):  # %autoreload reads every module's file, and ours will be hidden.
                vars(module).pop("__file__", None)
        self.sandbox = sandbox.Sandbox(setup, sorted(fonts))

    def rehearse(self) -> None:
        """Have the libraries do now the work that they leave until first use: fonts, lazy imports, caches."""
        with redirect_stdout(io.StringIO()):
            self.shell.run_cell("%time pass", silent=True)
            exec(_REHEARSAL, {})

    def serve(self, orders: int, replies: int) -> None:
        inbox = wire.receive(orders)
        start = next(inbox)
        self._move_in(start["folder"], start["home"])
        outbox = Outbox(replies)
        try:
            self.sandbox.enter(Path(start["folder"]), Path(start["home"]))
        except OSError as fault:
            advice = "List what it needs in c.DoubleSix.readable, or set c.DoubleSix.sandbox = False"
            outbox.send("fault", cause=f"The sandbox could not be set up ({fault}). {advice}")
            return
        seeds.plant(start["seed"])
        self.shell.send = outbox.send
        hook.state.send = lambda report: self._report(outbox, report)
        hook.state.declared = start["declared"]
        hook.state.stepper = stepper = ReportingStepper(self.shell, SavedRun(*start["saved_run"]))
        conditions.refuse_installs(self.shell, Path(start["home"], ".installers"))
        outbox.send("ready")
        streams = sys.stdout, sys.stderr
        for order in inbox:
            error = self._run(order)
            if outbox.forked:  # The cell forked, and this is the copy.
                os._exit(0)
            for name, stream in zip(("stdout", "stderr"), streams, strict=True):
                if getattr(getattr(sys, name, None), "closed", False):
                    setattr(sys, name, stream)
            shown = None if error is None else tracebacks.describe(error, self.shell.folder)
            if order["test"]:
                stepper.tested(order["count"], error)
            outbox.send("done", error=shown, cause=_cause(error), behind=[*stepper.failures.causes().items()])

    def _move_in(self, folder: str, home: str) -> None:
        os.chdir(folder)
        self.shell.folder = folder
        self.shell.user_ns["_dh"][:] = [Path(folder)]
        names = ("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP", "XDG_CACHE_HOME", "MPLCONFIGDIR")
        os.environ.update(dict.fromkeys(names, home))
        tempfile.tempdir = self.shell.home_dir = home
        sys.argv = ["ipykernel_launcher.py"]
        sys.dont_write_bytecode = True
        # As in Jupyter, a file beside the notebook can be imported but does not shadow the standard library.
        libraries = [sys.path.index(path) for path in site.getsitepackages() if path in sys.path]
        sys.path.insert(min(libraries, default=len(sys.path)), "")
        builtins.input = getpass.getpass = _no_input
        format_warning = warnings.formatwarning
        warnings.formatwarning = lambda *args, **kwargs: tracebacks.shorten(format_warning(*args, **kwargs), folder)
        warnings.filterwarnings("ignore", "To exit: use")

    def _run(self, order: wire.Message) -> BaseException | None:
        signal.signal(signal.SIGINT, self._interrupt)
        try:
            self.running = True
            return Shell.execute(self.shell, order)
        except BaseException as error:
            return error
        finally:
            self.running = False

    def _interrupt(self, *_: Any) -> None:
        if self.running:
            self.running = False
            raise Stopped

    def _report(self, outbox: Outbox, report: str) -> None:
        for start in range(0, len(report) or 1, 2**20):
            outbox.send("report", text=report[start : start + 2**20], first=start == 0)


def _preload(suite: suites.Suite, name: str) -> None:
    """Import a module of checks. A broken one fails when it is used, so that only its own checks report a fault."""
    try:
        suite.module(name)
    except (Exception, SystemExit):
        cause = traceback.format_exc()

        def fail(attribute: str) -> NoReturn:
            if attribute.startswith("__"):
                raise AttributeError(attribute)
            raise ImportError(f"{name}.py could not be imported.\n{cause}")

        broken = sys.modules[f"{suite.package}.{name}"] = ModuleType(name)
        vars(broken)["__getattr__"] = fail


def _no_input(*_: Any, **__: Any) -> NoReturn:
    raise NoInput("input() was called, but nobody is there to type while a notebook is graded")


def _cause(error: BaseException | None) -> str | None:
    """Which of the supervisor's explanations fits an exception, if any does."""
    if isinstance(error, OSError):
        return {errno.EFBIG: "files", errno.ENOSPC: "disk", errno.EDQUOT: "disk"}.get(error.errno or 0)
    causes = {SystemExit: "exit", NoInput: "input", MemoryError: "memory"}
    return next((cause for kind, cause in causes.items() if isinstance(error, kind)), None)


def main() -> None:
    """Without fork, each kernel is a new Python."""
    ends = wire.take_standard_streams()
    Kernel(Setup.read()).serve(*ends)
    os._exit(0)
