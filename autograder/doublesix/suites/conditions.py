"""The same conditions for every notebook that is graded, whatever it asks for and wherever the grader runs."""

import functools
import locale
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

_INSTALLERS = ["pip", "pip3", f"pip3.{sys.version_info.minor}", "conda", "mamba", "micromamba", "uv"]
_REFUSAL = "Nothing is installed while a notebook is graded."


def show_figures_inline(shell: Any) -> None:
    """Whichever backend or style a notebook chooses, its figures reach the checks, the marker and the feedback."""
    import matplotlib.pyplot as plt

    chosen = shell.enable_matplotlib("inline")
    shell.enable_matplotlib = lambda gui=None: chosen
    plt.switch_backend = lambda newbackend: None
    # The second name is the one that `plt.style.context` calls.
    plt.style.use.__globals__["use"] = plt.style.use = _optional(plt.style.use)
    plt.Figure.savefig = _optional(plt.Figure.savefig)  # type: ignore[method-assign]


def _optional(function: Callable[..., None]) -> Any:
    """For what only needs a file or folder on the student's machine, and changes no mark."""

    @functools.wraps(function)
    def trying(*args: Any, **options: Any) -> None:
        with suppress(OSError):
            function(*args, **options)

    return trying


def refuse_installs(shell: Any, folder: Path) -> None:
    """Put stand-ins, written to the new `folder`, ahead of the installers' commands, modules and magics."""
    folder.mkdir()
    for name in _INSTALLERS:
        script = folder / (f"{name}.bat" if os.name == "nt" else name)
        os.close(os.open(script, os.O_CREAT | os.O_WRONLY, 0o700))  # the sandbox ignores chmod
        script.write_text(f"@echo {_REFUSAL}" if os.name == "nt" else f"#!/bin/sh\necho {_REFUSAL}\n")
        shell.register_magic_function(lambda line: print(_REFUSAL), "line", name)
    for name in "pip", "uv", "conda":
        (folder / f"{name}.py").write_text(f"main = lambda *_: 0\nprint({_REFUSAL!r})\n")
    sys.path.insert(0, str(folder))
    for name in "PATH", "PYTHONPATH":
        os.environ[name] = os.pathsep.join(filter(None, [str(folder), os.environ.get(name)]))
    os.environ["PIP_NO_INDEX"] = os.environ["PIP_DRY_RUN"] = "1"  # for `python -I -m pip`


def write_utf8() -> None:
    """For a Python that is already running, as stock nbgrader's is. Windows does not allow it."""
    with suppress(locale.Error):
        locale.setlocale(locale.LC_CTYPE, "C.UTF-8")
