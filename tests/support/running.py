"""Running a few cells through a real runner."""

import tempfile
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_notebook
from nbgrader.utils import determine_grade

from doublesix.running.jobs import Job
from doublesix.statements.saved_run import SavedRun


class Test(str):
    """The source of a test cell that is worth 2 points."""

    __test__ = False


def notebook(*sources):
    marks = {"grade": True, "solution": False, "locked": True, "points": 2, "schema_version": 3}
    cells = [new_code_cell(str(source)) for source in sources]
    for number, (cell, source) in enumerate(zip(cells, sources, strict=True)):
        if isinstance(source, Test):
            cell.metadata["nbgrader"] = {**marks, "grade_id": f"test{number}"}
    return new_notebook(cells=cells)


def run(runner, *sources, seed=1, folder=None, ran=False):
    """`ran` says that every cell ran with no error on the student's machine."""
    saved_run = SavedRun.of(cell | {"execution_count": int(ran)} for cell in notebook(*sources).cells)
    with tempfile.TemporaryDirectory() as scratch:
        outcome = runner.run(Job(notebook(*sources), folder or Path(scratch), seed, saved_run))
    nbformat.validate(outcome.notebook)
    return outcome


def scores(outcome):
    return [determine_grade(cell)[0] for cell in outcome.notebook.cells if "nbgrader" in cell.metadata]


def shown(outcome, index=-1):
    """A cell's outputs as text."""
    return "".join(
        output.get("text") or "\n".join(output.get("traceback", [])) or output.data.get("text/plain", "")
        for output in outcome.notebook.cells[index].outputs
    )
