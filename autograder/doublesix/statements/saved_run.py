"""What a notebook's saved counts and outputs say happened on the student's machine. It never earns a point."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple


class SavedRun(NamedTuple):
    lines: list[str]
    """Those of the cells that ran with no error."""
    errors: list[str]

    @classmethod
    def of(cls, cells: Iterable[Any]) -> "SavedRun":
        """From cells as they were saved, in any state of repair."""
        lines: set[str] = set()
        errors: set[str] = set()
        for cell in cells:
            match cell:
                case {"cell_type": "code", "source": str() | list() as source, "outputs": list(outputs)}:
                    shown = [out for out in outputs if isinstance(out, dict) and out.get("output_type") == "error"]
                    errors.update(_bare(f"{out.get('ename')}: {out.get('evalue')}") for out in shown)
                    if cell.get("execution_count") and not shown:
                        lines.update(map(_bare, "".join(map(str, source)).splitlines()))
        return cls(sorted(lines), sorted(errors))

    def ran(self, source: str) -> bool:
        """Line by line, so that it holds for a cell that repair has joined, split or moved."""
        return set(map(_bare, source.splitlines())) - {""} <= set(self.lines)

    def saw(self, error: str) -> bool:
        return _bare(error) in self.errors


NEVER_RUN = SavedRun([], [])


def _bare(text: str) -> str:
    """Without spacing, or the symbols that a wrong encoding garbles."""
    return re.sub("[^!-~]", "", text)[:200]
