"""Whether automatic marks are for the files that are handed in now, and from the tests that are released now."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from typing import Any

from nbformat import NotebookNode
from nbgrader.api import Assignment, Notebook
from nbgrader.utils import is_grade, is_locked, is_solution, is_task

from doublesix.course import submissions
from doublesix.course.folder import Course
from doublesix.course.released import for_grading, with_settings
from doublesix.errors import Refusal
from doublesix.notebooks.cells import cell_id, points
from doublesix.notebooks.templates import read_notebook

Cells = dict[str, tuple[str, float] | None]
"""By id: a locked code cell's source and points, or None for an answer or a task. Prompts are left out."""


class Tests:
    """All of the instructor's that an automatic mark depends on. The rules are written into the test cells.

    Our own code is no part of it, so that an upgrade makes nothing stale.
    """

    def __init__(self, course: Course, assignment: Assignment) -> None:
        self.cells = {entry.name: _released(entry) for entry in assignment.notebooks}
        settings = for_grading(with_settings(course, assignment.name, {}))
        self.data, text = settings.data, json.dumps([self.cells, settings.ignored_stderr], sort_keys=True)
        suites = [path for path in sorted(course.checks.glob("*")) if f"{path.stem}." in text]
        code = [file for path in suites for file in submissions.files_in(path, ["__pycache__", ".*"])]
        code += [path for path in suites if path.suffix == ".py"]
        text += submissions.digest(code, course.checks)
        text += submissions.digest(self.data.values(), course.path("source", assignment.name))
        self.digest = hashlib.sha256(text.encode()).hexdigest()

    def graded(self, notebooks: Mapping[str, NotebookNode]) -> bool:
        """Whether these autograded notebooks hold the released cells."""
        return all(self.cells.get(name) == _held(notebook.cells) for name, notebook in notebooks.items())


def _released(entry: Notebook) -> Cells:
    worth = {cell.name: cell.max_score for cell in [*entry.grade_cells, *entry.task_cells]}
    answers = {cell.name for cell in [*entry.solution_cells, *entry.task_cells]}
    code = [cell for cell in entry.source_cells if cell.cell_type == "code" and cell.name not in answers]
    return dict.fromkeys([*worth, *answers]) | {cell.name: (cell.source, worth.get(cell.name, 0.0)) for cell in code}


def _held(cells: Iterable[NotebookNode]) -> Cells:
    held: Cells = {}
    for cell in cells:
        if cell.cell_type == "code" and is_locked(cell) and not is_task(cell):
            held[cell_id(cell)] = cell.source, points(cell)
        elif is_solution(cell) or is_grade(cell) or is_task(cell):
            held[cell_id(cell)] = None
    return held


def made_from_submission(
    course: Course,
    assignment: str,
    student: str,
    notebooks: Mapping[str, NotebookNode],
    tests: Tests,
    compared: str = "",
) -> bool:
    """Whether autograded/ has the student's present cells, and those of their files that end in `compared`."""
    source, copy = (course.path(step, assignment, student) for step in ("submitted", "autograded"))
    files = {path.relative_to(source).as_posix(): path for path in submissions.handed_in(course, assignment, student)}
    others = [name for name in files.keys() - tests.data if name.endswith(compared) and not name.endswith(".ipynb")]
    try:
        handed_in = {name: read_notebook(files[f"{name}.ipynb"]) for name in tests.cells if f"{name}.ipynb" in files}
        return (
            handed_in.keys() == notebooks.keys()
            and all(_same_cells(handed_in[name].cells, notebooks[name].cells) for name in notebooks)
            and all(files[name].read_bytes() == (copy / name).read_bytes() for name in others)
        )
    except (Refusal, FileNotFoundError):
        return False


def _same_cells(handed_in: list[Any], graded: list[Any]) -> bool:
    """nbgrader puts the master's text in locked cells, and can be set to add cells that are missing."""
    ids = {"", *map(cell_id, handed_in)}
    graded = [cell for cell in graded if cell_id(cell) in ids]
    pairs = zip(handed_in, graded, strict=False)
    return len(handed_in) == len(graded) and all(is_locked(new) or old.source == new.source for old, new in pairs)
