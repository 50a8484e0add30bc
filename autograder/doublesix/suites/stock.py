"""Setting up a kernel that stock `nbgrader autograde` started as our own runner sets up its kernels."""

import atexit
import json
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from doublesix.statements.saved_run import SavedRun
from doublesix.statements.stepping import Stepper
from doublesix.suites import conditions


def set_up(shell: Any, course: Path | None) -> Stepper:
    """A kernel is sent only each cell's source, so the rest is read from autograded/ and submitted/."""
    here, private = Path.cwd(), tempfile.mkdtemp(prefix="doublesix-")
    atexit.register(shutil.rmtree, private, ignore_errors=True)
    conditions.refuse_installs(shell, Path(private, "installers"))
    conditions.show_figures_inline(shell)
    conditions.write_utf8()
    marks = [(cell.get("metadata", {}).get("nbgrader", {}), "".join(cell["source"])) for cell in _cells(here)]
    own = {source for mark, source in marks if mark.get("solution") or not mark.get("grade")}
    saved = _cells(course.joinpath("submitted", *here.relative_to(course).parts[1:])) if course else []
    return Stepper(shell, SavedRun.of(saved), lambda source: source not in own)


def _cells(folder: Path) -> list[Any]:
    cells = []
    for path in folder.glob("*.ipynb"):
        with suppress(OSError, ValueError, KeyError, TypeError):
            cells += json.loads(path.read_bytes())["cells"]
    return cells
