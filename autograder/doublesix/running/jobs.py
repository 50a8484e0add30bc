"""What the runner is given and what it hands back."""

from dataclasses import dataclass, field
from pathlib import Path

from nbformat import NotebookNode


@dataclass(frozen=True)
class Limits:
    """Set in nbgrader_config.py as `c.DoubleSix.<name>`."""

    cell_seconds: float = 60
    memory_mb: int = 2048
    sandbox: bool = True


@dataclass(frozen=True)
class Job:
    """A notebook to run in `folder`, a scratch folder that already holds its data files."""

    notebook: NotebookNode
    folder: Path
    seed: int


@dataclass
class Outcome:
    """The executed copy. Every code cell that did not run to its end has an `error` output."""

    notebook: NotebookNode
    reports: dict[int, str] = field(default_factory=dict)
    """By cell index: what `doublesix.check` sent from that cell."""
    stopped: dict[int, str] = field(default_factory=dict)
    """By cell index: why the runner stopped that cell, in words for the student."""
    judged_in_kernel: bool = False
    """nbgrader's own executor ran it, so there are no reports and the outputs are final."""


class RunnerFault(Exception):
    """The grader or the machine failed, not the student's code. No mark may be recorded."""
