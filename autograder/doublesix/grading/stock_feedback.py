"""A step for stock `nbgrader generate_feedback`, whose pages would show hidden tests and mark schemes."""

from typing import Any

from nbformat import NotebookNode
from nbformat.v4 import new_output
from nbgrader.preprocessors import ClearHiddenTests
from nbgrader.utils import is_locked

from doublesix.grading.cell_scores import read_checks
from doublesix.notebooks.cells import cell_id, is_test, public_text


class ClearSecrets(ClearHiddenTests):
    """A test's outputs give way to our message, since a traceback quotes the hidden line that failed."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        messages = {check.id: check.message for check in read_checks("", nb, None)}
        for cell in nb.cells:
            cell.source = public_text(cell)
            if is_locked(cell):
                self._remove_hidden_test_region(cell)
            if is_test(cell):
                message = messages.get(cell_id(cell))
                cell.outputs = [new_output("stream", text=message)] if message else []
        return nb, resources
