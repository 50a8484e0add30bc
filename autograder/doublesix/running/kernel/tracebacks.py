"""An exception as a notebook's error output, showing the student's own lines and none of the grader's paths."""

import itertools
import linecache
import os
import re
import sys
import traceback
from contextlib import suppress
from typing import Any

from doublesix.running.launch import PACKAGE

_CELL = re.compile(r"<ipython-input-(\d+)-\w+>")
_FRAMES = 12


def describe(error: BaseException, folder: str) -> dict[str, Any]:
    """`folder` is the notebook's. Frames in files elsewhere are left out."""
    name, value = type(error).__name__, ""
    lines: list[str] = []
    with suppress(Exception):  # The exception's own methods are the student's code.
        value = str(error)
        lines = list(error._render_traceback_()) if hasattr(error, "_render_traceback_") else _lines(error, folder)
    lines = [shorten(str(line), folder) for line in lines or [f"{name}: {value}"]]
    return {"ename": name, "evalue": shorten(value, folder), "traceback": lines}


def shorten(text: str, folder: str) -> str:
    """Paths are given from the notebook's folder or the library's, and cells by their number."""
    for root in sorted({folder, str(PACKAGE.parent), *filter(os.path.isabs, sys.path)}, key=len, reverse=True):
        text = text.replace(root + os.sep, "")
    return _CELL.sub(r"Cell In[\1]", text)


def _lines(error: BaseException, folder: str, depth: int = 0) -> list[str]:
    lines = []
    cause = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    if cause and depth < 3:
        lines += [*_lines(cause, folder, depth + 1), "", "That led to this error:", ""]
    places = [
        (frame.f_code.co_filename, number or 0, frame.f_code.co_name)
        for frame, number in traceback.walk_tb(error.__traceback__)
        if _CELL.fullmatch(frame.f_code.co_filename) or frame.f_code.co_filename.startswith(folder + os.sep)
    ]
    if places:
        lines.append("Traceback (most recent call last):")
    for file, number, function in [place for place, _ in itertools.groupby(places)][-_FRAMES:]:
        where = "" if function == "<module>" else f", in {function}"
        lines += [f"  {file}, line {number}{where}", f"    {linecache.getline(file, number).strip()}"]
    return lines + [line.rstrip("\n") for line in traceback.format_exception_only(error)]
