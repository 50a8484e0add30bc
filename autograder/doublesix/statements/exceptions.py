"""An exception in a student's code: where it was raised, and how it is told."""

import linecache
import traceback
from collections.abc import Iterator
from contextlib import suppress
from types import FrameType
from typing import Any


def say(error: BaseException) -> str:
    detail = ""
    with suppress(Exception):  # its text may be the student's code
        detail = str(error.msg if isinstance(error, SyntaxError) else error)
    return f"{type(error).__name__}: {detail[:300]}".removesuffix(": ")


def is_stub(error: BaseException) -> bool:
    return isinstance(error, NotImplementedError) and not error.args


def own_line(error: BaseException, names: dict[str, Any]) -> str:
    """For a message: the innermost line of the student's own that an exception passed through."""
    lines = [quoted_line(frame.f_code.co_filename, at, frame.f_code.co_name) for frame, at in own_frames(error, names)]
    return "".join(lines[-1:])


def own_frames(error: BaseException, names: dict[str, Any]) -> Iterator[tuple[FrameType, int]]:
    return ((frame, at) for frame, at in traceback.walk_tb(error.__traceback__) if frame.f_globals is names)


def quoted_line(filename: str, number: int, function: str) -> str:
    inside = f"in {function}, " if function.isidentifier() else ""
    return f"\n{inside}at line {number} of your cell:\n    {linecache.getline(filename, number).strip()}"


def missing_library(error: BaseException) -> str:
    """pandas, for one, raises an ImportError of its own where an optional library is missing."""
    for one in (error, error.__context__):
        if isinstance(error, ImportError) and isinstance(one, ModuleNotFoundError) and one.name and "." not in one.name:
            return one.name
    return ""
