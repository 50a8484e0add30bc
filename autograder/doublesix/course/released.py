"""An assignment as it was last released, by either tool."""

import copy
import dataclasses
import re
from contextlib import suppress
from pathlib import PurePath

import nbformat
from nbgrader.converters import Autograde
from nbgrader.preprocessors import IgnorePattern
from traitlets import TraitError

from doublesix.course import submissions
from doublesix.course.folder import Course
from doublesix.errors import Refusal
from doublesix.grading.assignment import Assignment
from doublesix.notebooks.cells import cell_id
from doublesix.notebooks.templates import Template, quiet, read_notebook


def released_assignment(course: Course, name: str) -> Assignment:
    return for_grading(with_settings(course, name, _templates(course, name)))


def all_released(course: Course, known: dict[str, Assignment]) -> list[Assignment]:
    """With the other released assignments, so that a notebook handed in to the wrong one can be named."""
    for name in set(course.assignments()) - known.keys():
        with suppress(Refusal):
            known[name] = released_assignment(course, name)
    return list(known.values())


def with_settings(course: Course, name: str, templates: dict[str, Template]) -> Assignment:
    """With all the files that students get, and what the course's settings say about grading it."""
    try:
        theirs = Autograde(config=course.config, log=quiet).exclude_overwriting.get(name, [])
        theirs = tuple(PurePath(file).as_posix() for file in theirs)
        ignore = IgnorePattern(config=course.config, log=quiet)
        pattern = re.compile(ignore.pattern if ignore.enabled else "").pattern
    except (TraitError, TypeError, re.error) as error:
        raise Refusal(
            f"nbgrader_config: c.IgnorePattern or c.Autograde.exclude_overwriting cannot be used ({error}); correct it."
        ) from error
    return Assignment(name, templates, submissions.data_files(course, name), course.checks, theirs, pattern)


def for_grading(assignment: Assignment) -> Assignment:
    """Without our copies of the files that hold a student's answers."""
    data = {file: path for file, path in assignment.data.items() if file not in assignment.theirs}
    return dataclasses.replace(assignment, data=data)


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
