"""The forms of a master: with its solutions, as students get it, and as it is graded."""

import contextlib
import copy
import logging
import sys
from dataclasses import dataclass
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from traitlets.config import Config
from traitlets.utils.importstring import import_item

from doublesix.errors import Refusal
from doublesix.notebooks.cells import cell_id, points
from doublesix.notebooks.formgrader import restore
from doublesix.notebooks.generated import without_marks

quiet = logging.Logger("nbgrader", logging.CRITICAL)  # what nbgrader logs as an error, it also raises


@dataclass(frozen=True, eq=False)
class Template:
    name: str
    graded: NotebookNode
    """As released, but with the hidden tests and the checksums that the gradebook keeps."""
    released: NotebookNode
    solved: NotebookNode | None = None
    """`graded` with the solutions in its answer cells. Known only where the template comes from a master."""


def read_notebook(path: Path) -> NotebookNode:
    """One of the instructor's notebooks, or one in autograded/. Those handed in go through `doublesix.repair`."""
    try:
        return restore(nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4))
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        raise Refusal(f"{path} is not a readable notebook; open it in Jupyter and save it, or move it away.") from error


def read_notebooks(folder: Path) -> dict[str, NotebookNode]:
    return {path.stem: read_notebook(path) for path in sorted(folder.glob("[!.]*.ipynb"))}


def from_masters(source: Path, root: Path, config: Config | None = None) -> dict[str, Template]:
    """From the masters in the folder `source` of the course at `root`, with no gradebook."""
    return {name: build(name, master, source, root, config) for name, master in read_notebooks(source).items()}


def build(name: str, master: NotebookNode, source: Path, root: Path, config: Config | None = None) -> Template:
    """Run the steps of `nbgrader generate_assignment`, keeping the notebook where it would save it to the gradebook."""
    from nbgrader.converters import GenerateAssignment
    from nbgrader.nbgraderformat import SchemaTooOldError
    from nbgrader.preprocessors import ClearSolutions, SaveCells

    config, notebook = config or Config(), without_marks(master)
    about = {"notebook": name, "assignment": source.name, "student": "."}
    resources = {"metadata": {"path": str(source), "name": name}, "unique_key": name, "nbgrader": about}
    solved = graded = _Snapshot([])
    try:
        with contextlib.chdir(root), contextlib.redirect_stdout(sys.stderr):
            for step in GenerateAssignment(config=config, log=quiet).preprocessors:
                step = import_item(step) if isinstance(step, str) else step
                step = step(config=config, log=quiet) if isinstance(step, type) else step
                if isinstance(step, ClearSolutions) and not solved.cells:
                    solved = _Snapshot(notebook.cells)
                if isinstance(step, SaveCells):
                    graded = _Snapshot(notebook.cells)
                else:
                    notebook, resources = step(notebook, resources)
    except Exception as error:
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        mend = "Run `nbgrader update .`" if isinstance(error, SchemaTooOldError) else "Correct the master"
        raise Refusal(f"nbgrader cannot release {source / name}.ipynb: {cause}. {mend}.") from error
    if lost := {cell_id(cell) for cell in graded.cells if points(cell)} - set(map(cell_id, notebook.cells)):
        raise Refusal(
            f"c.GenerateAssignment.preprocessors takes {', '.join(sorted(lost))} out of {name}.ipynb, and doublesix "
            "grades only cells that students get: hide the tests between BEGIN and END HIDDEN TESTS instead."
        )
    template = Template(name, graded.put_into(notebook), notebook, answered := solved.put_into(notebook))
    for cell, blank in zip(answered.cells, template.graded.cells, strict=True):
        cell.metadata = copy.deepcopy(blank.metadata)
    return template


class _Snapshot:
    """Cells as they were at one step. A course's own steps may add, drop or move cells after it."""

    def __init__(self, cells: list[NotebookNode]) -> None:
        self.cells = list(cells)
        self._copies = {cell_id(cell) or id(cell): copy.deepcopy(cell) for cell in cells}

    def put_into(self, notebook: NotebookNode) -> NotebookNode:
        cells = [self._copies.get(cell_id(cell) or id(cell), cell) for cell in notebook.cells]
        return nbformat.from_dict({**notebook, "cells": cells})
