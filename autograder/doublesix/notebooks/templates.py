"""The forms of a master: with its solutions, as students get it, and as it is graded."""

import contextlib
import copy
import logging
import re
from dataclasses import dataclass
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from traitlets.config import Config
from traitlets.utils.importstring import import_item

from doublesix.errors import Refusal
from doublesix.notebooks.generated import without_marks

quiet = logging.Logger("nbgrader", logging.CRITICAL)  # what nbgrader logs as an error, it also raises


@dataclass(frozen=True)
class Template:
    name: str
    graded: NotebookNode
    """As released, but with the hidden tests and the checksums that the gradebook keeps."""
    released: NotebookNode
    solved: NotebookNode | None = None
    """`graded` with the solutions in its answer cells. Known only where the template comes from a master."""


def read_notebook(path: Path) -> NotebookNode:
    """One of the instructor's notebooks. Students' go through `doublesix.repair`."""
    try:
        return nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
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
    from nbgrader.preprocessors import ClearSolutions, SaveCells

    config = config or Config()
    solved = graded = notebook = without_marks(master)
    resources = {"metadata": {"path": str(source)}, "nbgrader": {"notebook": name, "assignment": source.name}}
    try:
        with contextlib.chdir(root):
            for step in GenerateAssignment(config=config, log=quiet).preprocessors:
                step = import_item(step) if isinstance(step, str) else step
                if step is ClearSolutions:
                    solved = copy.deepcopy(notebook)
                if step is SaveCells:
                    graded = copy.deepcopy(notebook)
                else:
                    notebook, resources = step(config=config, log=quiet)(notebook, resources)
    except Exception as error:
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        raise Refusal(f"nbgrader cannot release {source / name}.ipynb: {cause}. Correct the master.") from error
    for answered, blank in zip(solved.cells, graded.cells, strict=False):
        answered.metadata = copy.deepcopy(blank.metadata)
    return Template(name, graded, notebook, solved)


def without_solution_marks(source: str) -> str:
    return "\n".join(line for line in source.split("\n") if not re.search("(BEGIN|END) (SOLUTION|MARK SCHEME)", line))
