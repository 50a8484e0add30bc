"""An assignment as it was last released, by either tool."""

import copy

import nbformat

from doublesix.course import submissions
from doublesix.course.folder import Course
from doublesix.errors import Refusal
from doublesix.grading.assignment import Assignment
from doublesix.notebooks.cells import cell_id
from doublesix.notebooks.templates import Template, read_notebook


def released_assignment(course: Course, name: str) -> Assignment:
    theirs = course.config.Autograde.get("exclude_overwriting", {}).get(name, [])
    data = {file: path for file, path in submissions.data_files(course, name).items() if file not in theirs}
    return Assignment(name, _templates(course, name), data, course.checks)


def _templates(course: Course, assignment: str) -> dict[str, Template]:
    """As in nbgrader, the gradebook's cells and points are what count."""
    course.require_released(assignment)
    templates = {}
    with course.gradebook() as book:
        for entry in book.find_assignment(assignment).notebooks:
            path = course.path("release", assignment) / f"{entry.name}.ipynb"
            saved = {cell.name: cell for cell in entry.source_cells}
            worth = {cell.name: cell.max_score for cell in [*entry.grade_cells, *entry.task_cells]}
            released = read_notebook(path) if path.is_file() else nbformat.v4.new_notebook()
            if not path.is_file() or not worth.keys() <= set(map(cell_id, released.cells)):
                raise Refusal(
                    f"{course.show(path)} is missing or does not match the gradebook: "
                    f"run `doublesix release {assignment}`."
                )
            graded = copy.deepcopy(released)
            for cell in graded.cells:
                if source := saved.get(cell_id(cell)):
                    cell.source = source.source
                    cell.metadata.nbgrader.update({"checksum": source.checksum} if source.checksum else {})
                    cell.metadata.nbgrader.update({"points": worth[source.name]} if source.name in worth else {})
            templates[entry.name] = Template(entry.name, graded, released)
    return templates
