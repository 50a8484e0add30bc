"""What a master tells a marker about a question: its rubric and its model answer."""

import hashlib
import re
from collections.abc import Container
from typing import NamedTuple

from nbformat import NotebookNode
from nbgrader.utils import is_grade, is_solution, is_task

from doublesix.notebooks.cells import MARK_SCHEME, public_text

_ITEM = re.compile(r"(?mi)^[-*+] +\**(\d*\.?\d+) points?\**:\** +(\S.*(?:\n[ \t]+\S.*)*)\n?")
_SOLUTION = re.compile(r"(?m)^.*BEGIN SOLUTION.*\n((?s:.*?))^.*END SOLUTION.*")


class Item(NamedTuple):
    id: str
    text: str
    points: float


class Rubric(NamedTuple):
    items: list[Item]
    note: str
    """The mark scheme's other prose."""

    def score(self, earned: Container[str], maximum: float) -> float:
        return min(maximum, round(sum(item.points for item in self.items if item.id in earned), 6))


def is_question(cell: NotebookNode) -> bool:
    return is_task(cell) or (is_grade(cell) and is_solution(cell))


def rubric_of(cell: NotebookNode) -> Rubric:
    """An item is a line such as `- 1 point: a margin of the right size`. Its id comes from its words."""
    scheme = "\n".join(MARK_SCHEME.findall(cell.source))
    if cell.cell_type == "code":
        scheme = re.sub(r"(?m)^[ \t]*# ?", "", scheme)
    items: list[Item] = []
    for points, lines in _ITEM.findall(scheme):
        text = " ".join(lines.split())
        repeats = sum(item.text == text for item in items)
        items.append(Item(hashlib.sha256(ascii([text, repeats]).encode()).hexdigest()[:8], text, float(points)))
    return Rubric(items, re.sub(r"\n{3,}", "\n\n", _ITEM.sub("", scheme)).strip())


def model_answer(cell: NotebookNode) -> str:
    """What a release takes out of an answer cell: its solution regions, or all of it if it has none."""
    text = public_text(cell) if is_solution(cell) else ""
    return ("".join(_SOLUTION.findall(text)) or text).strip("\n")
