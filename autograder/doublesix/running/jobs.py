"""What the runner is given and what it hands back."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from doublesix.statements.failures import Cause
from doublesix.statements.saved_run import NEVER_RUN, SavedRun

if TYPE_CHECKING:  # nbformat takes longer to import than all that the fork server needs.
    from nbformat import NotebookNode

STOPPED = "Stopped"
"""The name of the error that a stopped cell gets."""


@dataclass(frozen=True)
class Limits:
    """Set in nbgrader_config.py as `c.DoubleSix.<name>`."""

    cell_seconds: float = 60
    """Time that one cell may compute or sleep. Waiting for a busy machine's processor is not counted."""
    runaway_seconds: float = 120
    """Each time a notebook has lost this long to stopped cells, `cell_seconds` halves for the rest of it."""
    memory_mb: int = 2048
    disk_mb: int = 256
    files: int = 2000
    processes: int = 64
    output_kb: int = 100
    """Printed text kept for one cell. Figures and other rich output get fifty times as much."""
    sandbox: bool = True
    landlock: int = 9
    """The newest version of Landlock to use. A lower number behaves as an older Linux does."""
    fork: bool = True
    """False starts a new Python for every notebook, as on macOS and Windows."""
    readable: tuple[str, ...] = ()
    """More files and folders that notebooks may read, such as a shared data set."""
    environment: tuple[str, ...] = ()
    """Names of more environment variables that notebooks may see."""


@dataclass(frozen=True)
class Job:
    """A notebook to run in `folder`, a scratch folder that already holds its data files."""

    notebook: NotebookNode
    folder: Path
    seed: int
    saved_run: SavedRun = NEVER_RUN
    declared: dict[str, str] = field(default_factory=dict)
    """By check, the observations that its judge asks for."""


@dataclass
class Outcome:
    """The executed copy. Every statement that failed or was stopped has left an `error` output."""

    notebook: NotebookNode
    reports: dict[int, str] = field(default_factory=dict)
    """By cell index: what `doublesix.check` sent from that cell."""
    stopped: dict[int, str] = field(default_factory=dict)
    """By cell index: why the runner stopped that cell, in words for the student."""
    causes: dict[int, Cause] = field(default_factory=dict)
    """By cell index: the failure further up that a test needs."""
    judged_in_kernel: bool = False
    """nbgrader's own executor ran it, so there are no reports and the outputs are final."""


class RunnerFault(Exception):
    """The grader or the machine failed, not the student's code. No mark may be recorded."""
