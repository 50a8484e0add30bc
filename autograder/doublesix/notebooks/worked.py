"""The worked notebook: a master's solutions, with the cells of extras/ that go past the answer."""

import copy
import re

from nbformat import NotebookNode
from nbgrader.utils import is_solution

from doublesix.errors import Refusal
from doublesix.notebooks.cells import cell_id, is_test, points, public_text
from doublesix.notebooks.generated import without_marks
from doublesix.notebooks.templates import Template

_MARK = re.compile("(BEGIN|END) (SOLUTION|MARK SCHEME)")
_FOR_STUDENTS = re.compile(r"^# @title .*\n|\n*^.*BEGIN STUDENTS ONLY(?s:.*?)END STUDENTS ONLY.*", re.M)
"""What a master marks as being for students only, and the line by which Colab names a folded cell."""


def answered(template: Template) -> NotebookNode:
    """The released notebook as a student who wrote the master's solutions would hand it in."""
    notebook = copy.deepcopy(template.released)
    for cell, solved in zip(notebook.cells, (template.solved or template.graded).cells, strict=True):
        if is_solution(cell):
            cell.source = "\n".join(line for line in public_text(solved).split("\n") if not _MARK.search(line))
    return notebook


def assemble(template: Template, extras: NotebookNode | None) -> NotebookNode:
    """An extra cell tagged `after:<cell id>` goes there, and untagged ones follow the cell before them."""
    notebook = answered(template)
    for cell, stub in zip(notebook.cells, template.released.cells, strict=True):
        if is_solution(cell) and cell.cell_type == "code":  # a stub's own comments tell the student what to write
            told = {line for line in stub.source.split("\n") if line.startswith("#")}
            cell.source = "\n".join(line for line in cell.source.split("\n") if line not in told)
    place = len(notebook.cells)
    for number, extra in enumerate(without_marks(extras).cells if extras else []):
        for tag in extra.metadata.pop("tags", []):
            if tag.startswith("after:"):
                ids, wanted = list(map(cell_id, notebook.cells)), tag.removeprefix("after:")
                if wanted not in ids:
                    raise Refusal(f"extras/{template.name}.ipynb has the tag {tag!r}, but the master has no such cell.")
                place = ids.index(wanted) + 1
        extra.id = f"extra-{number}"
        notebook.cells.insert(place, extra)
        place += 1
    return notebook


def _is_for_testing(cell: NotebookNode) -> bool:
    return bool(is_test(cell) and points(cell)) or "tests" in cell.metadata.get("tags", [])


def for_reading(executed: NotebookNode) -> NotebookNode:
    """Without the test cells, the cells tagged `tests`, the students' instructions, rubrics and nbgrader's locks."""
    notebook = copy.deepcopy(executed)
    notebook.cells = [cell for cell in notebook.cells if not _is_for_testing(cell)]
    for count, cell in enumerate((cell for cell in notebook.cells if cell.cell_type == "code"), 1):
        for node in [cell, *cell.outputs]:
            node.update({"execution_count": count} if "execution_count" in node else {})
    for cell in notebook.cells:
        cell.source, cell.metadata = _FOR_STUDENTS.sub("", public_text(cell)).strip("\n"), {}
    return notebook
