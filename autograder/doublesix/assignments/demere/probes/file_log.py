"""Which files were opened, how, and from inside which functions. A file's dates cannot tell who wrote it."""

import functools
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import CodeType, FrameType
from typing import Any, Literal, NamedTuple

How = Literal["read", "replace", "change", "folder", "unknown"]

# After one of these, any file may hold anything.
_UNKNOWN = {"os.rename", "os.link", "os.symlink", "os.system", "os.forkpty", "os.posix_spawn", "subprocess.Popen"}


class Step(NamedTuple):
    path: Path
    how: How
    callers: frozenset[CodeType]


notebook: list[Step] = []
"""The steps of the notebook's own cells, since `start`."""

_listening: list[list[Step]] = []


def start() -> None:
    """Called by the master's first cell. Without it the marks are the same, but `simulate` is run a second time."""
    _install()
    _listening[:] = [notebook]


@contextmanager
def following() -> Iterator[list[Step]]:
    """The steps taken inside, which are kept out of the notebook's."""
    _install()
    _listening.append([])
    try:
        yield _listening[-1]
    finally:
        _listening.pop()


@functools.cache
def _install() -> None:
    sys.addaudithook(_hear)


def _hear(event: str, args: tuple[Any, ...]) -> None:
    if event == "open" and _listening and not isinstance(args[0], int):
        with suppress(Exception):  # an error here would be raised by the student's call of `open`
            path, flags = os.fsdecode(args[0]), args[2]
            writes = flags & (os.O_WRONLY | os.O_RDWR)
            if "__pycache__" not in path and (writes or not path.endswith(".py")):
                _note(path, "replace" if flags & os.O_TRUNC else "change" if writes else "read")
    elif event == "os.mkdir" and _listening:
        with suppress(Exception):
            _note(os.fsdecode(args[0]), "folder")
    elif event in _UNKNOWN and _listening:
        with suppress(Exception):
            if "__pycache__" not in str(args):
                _note("", "unknown")


def _note(path: str, how: How) -> None:
    callers = set()
    frame: FrameType | None = sys._getframe()
    while frame:
        if frame.f_globals.get("__name__") == "__main__":
            callers.add(frame.f_code)
        frame = frame.f_back
    step, steps = Step(Path(os.path.abspath(path)), how, frozenset(callers)), _listening[-1]
    if step not in steps[-2:] or step.callers != steps[-1].callers:  # some students open a file again for every row
        steps.append(step)
