"""An assignment as it is graded."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from doublesix.notebooks.cells import points
from doublesix.notebooks.templates import Template


@dataclass(frozen=True)
class Assignment:
    name: str
    templates: Mapping[str, Template]
    data: Mapping[str, Path] = field(default_factory=dict)
    """The instructor's files by relative path. They replace a student's of the same name."""
    checks: Path | None = None
    """The course's own checks/ folder."""
    theirs: tuple[str, ...] = ()
    """The files that hold a student's answers, as `c.Autograde.exclude_overwriting` names them."""
    ignored_stderr: str = ""
    """The pattern of `c.IgnorePattern`: what matches it on standard error does not fail a test."""

    @property
    def max_score(self) -> float:
        return sum(points(cell) for template in self.templates.values() for cell in template.graded.cells)
