"""The hidden line that names a check, read from a test cell without running it."""

import ast
import functools
import re
from dataclasses import dataclass
from typing import Any

from nbformat import NotebookNode
from nbgrader.utils import is_grade, is_solution

from doublesix.errors import Refusal
from doublesix.statements.parsing import strict

MARK_SCHEME = re.compile(r"(?m)^.*BEGIN MARK SCHEME.*\n((?s:.*?))^.*END MARK SCHEME.*")


@dataclass(frozen=True)
class CheckLine:
    name: str
    points: float
    rules: dict[str, Any] | None = None

    @property
    def suite(self) -> str:
        return self.name.partition(".")[0]


def cell_id(cell: NotebookNode) -> str:
    return cell.metadata.get("nbgrader", {}).get("grade_id", "")


def points(cell: NotebookNode) -> float:
    facts = cell.metadata.get("nbgrader", {})
    return float(facts.get("points", 0)) if facts.get("grade") or facts.get("task") else 0.0


def public_text(cell: NotebookNode) -> str:
    """The cell's source without its mark scheme, which is for the marker."""
    return MARK_SCHEME.sub("", cell.source)


def headings(cell: NotebookNode) -> list[tuple[int, str]]:
    """The (level, title) of each heading in a prompt."""
    if cell.cell_type != "markdown" or is_solution(cell):
        return []
    text = re.sub(r"(?s)```.*?```|<!--.*?-->", "", public_text(cell))
    return [(len(marks), title) for marks, title in re.findall(r"(?m)^(#{1,6}) +(.*)$", text)]


def is_test(cell: NotebookNode) -> bool:
    return cell.cell_type == "code" and is_grade(cell) and not is_solution(cell)


def check_line(cell: NotebookNode) -> CheckLine | None:
    return _parse(cell.source, cell_id(cell)) if is_test(cell) and "doublesix" in cell.source else None


@functools.cache
def _parse(source: str, key: str) -> CheckLine | None:
    try:
        found = [
            CheckLine(
                *map(ast.literal_eval, call.args), **{str(k.arg): ast.literal_eval(k.value) for k in call.keywords}
            )
            for call in ast.walk(_tree(source))
            if isinstance(call, ast.Call) and re.fullmatch(r"(.*doublesix.*\.)?check", ast.unparse(call.func))
        ]
        if len(found) > 1:
            raise ValueError("it has more than one")
    except (SyntaxError, ValueError, TypeError) as error:
        raise Refusal(
            f"The check in test cell {key!r} cannot be read ({error}). "
            'Write one to a cell, with plain values: _doublesix.check("suite.name", points=5)'
        ) from None
    return found[0] if found else None


def _tree(source: str) -> ast.Module:
    try:
        return strict(source)
    except SyntaxError:
        from IPython.core.inputtransformer2 import TransformerManager  # slow to import, and few tests have magics

        # Below a first line, a cell magic such as %%time does not turn the rest of the cell into a string.
        return strict(TransformerManager().transform_cell(f"pass\n{source}"))


def check_lines(notebook: NotebookNode) -> list[CheckLine]:
    return [line for cell in notebook.cells if (line := check_line(cell))]
