"""Building all that a release would write, and writing none of it."""

import copy
from dataclasses import dataclass, field
from pathlib import Path

from nbformat import NotebookNode

from doublesix import suites
from doublesix.course.folder import Course
from doublesix.course.gradebook import Key
from doublesix.course.marking.in_force import rubrics_in
from doublesix.course.released import with_settings
from doublesix.errors import Refusal
from doublesix.grading.assignment import Assignment
from doublesix.notebooks import generated, templates, worked
from doublesix.notebooks.cells import cell_id, check_lines, is_test
from doublesix.notebooks.rubrics import Rubric
from doublesix.release import rules_file


@dataclass
class Draft:
    assignment: Assignment
    rewritten: dict[Path, NotebookNode]
    """The masters and extras whose generated regions have changed."""
    solutions: dict[str, NotebookNode] = field(default_factory=dict)
    rubrics: dict[Key, Rubric] = field(default_factory=dict)


def draft(course: Course, name: str, change_rules: bool = False) -> Draft:
    tables, source = rules_file.read_rules(course), course.path("source", name)
    rewritten: dict[Path, NotebookNode] = {}
    built, solutions, rubrics, refusals = {}, {}, dict[Key, Rubric](), []
    masters = templates.read_notebooks(source)
    for title, master in masters.items():
        try:
            used = {suites.locate(line.name, course.checks)[0] for line in check_lines(master)}
            rules = {suite: rules_file.vetted(suite, tables.get(suite.name, {})) for suite in used}
            tuning = {suite: suite.tuning(tables.get(suite.name)) for suite in used}
            own, extra = source / f"{title}.ipynb", course.root / "extras" / f"{title}.ipynb"
            before = {own: master} | ({extra: templates.read_notebook(extra)} if extra.is_file() else {})
            after = {path: generated.refresh(notebook, rules, tuning) for path, notebook in before.items()}
            rewritten |= {path: after[path] for path in after if after[path] != before[path]}
            rubrics |= rubrics_in({title: after[own]})
            built[title] = templates.build(title, after[own], source, course.root, course.config)
            solutions[title] = worked.assemble(built[title], after.get(extra))
        except Refusal as refusal:
            refusals.append(str(refusal))
    if refusals:
        raise Refusal("\n".join(refusals))
    assignment = with_settings(course, name, built)
    if not change_rules and course.students(name) + course.students(name, "autograded"):
        _protect_rules(course, assignment, list(masters.values()))
    return Draft(assignment, rewritten, solutions, rubrics)


def _protect_rules(course: Course, assignment: Assignment, masters: list[NotebookNode]) -> None:
    """The rules last released are in the gradebook's tests, or, before there is a gradebook, in the masters'."""
    with course.gradebook() as book:
        saved = book.find_assignment(assignment.name).notebooks if course.is_released(assignment.name) else []
        sources = {cell.name: cell.source for notebook in saved for cell in notebook.source_cells}
    old = copy.deepcopy(masters)
    for cell in (cell for notebook in old for cell in notebook.cells if is_test(cell)):
        cell.source = sources.get(cell_id(cell), cell.source)

    def in_force(notebooks: list[NotebookNode]) -> dict[str, object]:
        lines = [(suites.locate(line.name, course.checks)[0], line) for nb in notebooks for line in check_lines(nb)]
        return {key: value for suite, line in lines for key, value in generated.values(suite.rules(line.rules)).items()}

    before, after = in_force(old), in_force([template.graded for template in assignment.templates.values()])
    if changed := [key for key in after if before.get(key, after[key]) != after[key]]:
        raise Refusal(
            f"{assignment.name} has submissions, and rules.toml changes {', '.join(changed)}. To grade them by the new "
            f"rules all the same, run: doublesix release {assignment.name} --change-rules"
        )
