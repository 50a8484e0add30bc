"""Building release/ and solutions/ from the masters. Nothing is written until everything is proved."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader.api import MissingEntry
from nbgrader.utils import is_grade, is_locked, is_solution, is_task

from doublesix import suites
from doublesix.course import submissions
from doublesix.course.folder import Course
from doublesix.errors import Refusal
from doublesix.files import copy_files, remove_tree, scratch_folder, swap_in, write_atomically
from doublesix.grading.assignment import Assignment
from doublesix.grading.pool import Pool
from doublesix.grading.submission import run
from doublesix.notebooks import generated, templates, worked
from doublesix.notebooks.cells import cell_id, check_lines, is_test
from doublesix.release import proof, rules_file
from doublesix.running.jobs import Job, RunnerFault


@dataclass
class Draft:
    assignment: Assignment
    rewritten: dict[Path, NotebookNode]
    """The masters and extras whose generated regions have changed."""
    solutions: dict[str, NotebookNode] = field(default_factory=dict)


def release(course: Course, assignments: Sequence[str] = (), change_rules: bool = False) -> list[Assignment]:
    with course.lock():
        drafts = [draft(course, name, change_rules) for name in course.assignments(assignments)]
        if not drafts:
            raise Refusal("There is nothing to release: put a master at source/<assignment>/<name>.ipynb.")
        prove(course, drafts)
        for proved in drafts:
            publish(course, proved)
    return [proved.assignment for proved in drafts]


def draft(course: Course, name: str, change_rules: bool = False) -> Draft:
    tables, source = rules_file.read_rules(course), course.path("source", name)
    rewritten: dict[Path, NotebookNode] = {}
    built, solutions = {}, {}
    masters = templates.read_notebooks(source)
    for title, master in masters.items():
        used = {suites.locate(line.name, course.checks)[0] for line in check_lines(master)}
        rules = {suite: rules_file.vetted(suite, tables.get(suite.folder.name, {})) for suite in used}
        own, extra = source / f"{title}.ipynb", course.root / "extras" / f"{title}.ipynb"
        before = {own: master} | ({extra: templates.read_notebook(extra)} if extra.is_file() else {})
        after = {path: generated.refresh(notebook, rules) for path, notebook in before.items()}
        rewritten |= {path: after[path] for path in after if after[path] != before[path]}
        built[title] = templates.build(title, after[own], source, course.root, course.config)
        solutions[title] = worked.assemble(built[title], after.get(extra))
    assignment = Assignment(name, built, submissions.data_files(course, name), course.checks)
    _protect_marks(course, assignment)
    if not change_rules and course.students(name) + course.students(name, "autograded"):
        _protect_rules(course, assignment, list(masters.values()))
    return Draft(assignment, rewritten, solutions)


def _protect_marks(course: Course, assignment: Assignment) -> None:
    """nbgrader hangs marks on cell ids, and cannot add or remove a cell once there are marks."""
    with course.gradebook() as book:
        try:
            entry = book.find_assignment(assignment.name)
        except MissingEntry:
            return
        if not entry.num_submissions:
            return
        kinds = {"grade_cells": is_grade, "solution_cells": is_solution, "task_cells": is_task}
        kinds["source_cells"] = lambda cell: is_grade(cell) or is_solution(cell) or is_task(cell) or is_locked(cell)
        old = {(nb.name, kind, cell.name) for nb in entry.notebooks for kind in kinds for cell in getattr(nb, kind)}
    cells = [(name, cell) for name, template in assignment.templates.items() for cell in template.graded.cells]
    new = {(name, kind, cell_id(cell)) for name, cell in cells for kind, is_kind in kinds.items() if is_kind(cell)}
    if changed := sorted({cell for _, _, cell in old ^ new}):
        raise Refusal(
            f"{assignment.name} has marks, so its cells cannot be added, removed or changed in kind "
            f"({', '.join(changed)}); undo that, or copy the master to a new assignment."
        )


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


def prove(course: Course, drafts: Sequence[Draft]) -> None:
    for assignment in (one.assignment for one in drafts):
        for template in assignment.templates.values():
            _require(assignment, [*proof.points_add_up(template.graded), *proof.nothing_leaks(template, assignment)])

    def trial(task: tuple[Draft, str]) -> list[str]:
        one, form = task
        complaints: list[str] = []
        with scratch_folder() as scratch:
            copy_files(one.assignment.data, scratch)
            for name, template in one.assignment.templates.items():
                if form == "worked":
                    executed = pool.runner.run(Job(one.solutions[name], scratch, seed=1654)).notebook
                    one.solutions[name] = executed
                    complaints += proof.runs_cleanly(executed)
                else:
                    notebook = template.solved if form == "solved" and template.solved else template.graded
                    checks = run(pool.runner, one.assignment, name, notebook, scratch)[1]
                    complaints += (proof.solution_earns_all if form == "solved" else proof.blank_earns_none)(checks)
        return complaints

    tasks = [(one, form) for form in ("solved", "blank", "worked") for one in drafts]
    try:
        with Pool(course.runner()) as pool:
            found = {(one.assignment.name, form): said for (one, form), said in pool.each(trial, tasks, "Proving runs")}
    except RunnerFault as fault:
        raise Refusal(f"The masters could not be run ({fault}), so nothing was released.") from fault
    for one, form in tasks:
        _require(one.assignment, found[one.assignment.name, form])


def _require(assignment: Assignment, complaints: list[str]) -> None:
    if complaints:
        raise Refusal(
            f"Nothing was released, because in {assignment.name}:\n" + "\n".join(f"- {c}" for c in complaints)
        )


def publish(course: Course, proved: Draft) -> None:
    """The folders that are replaced are kept in .doublesix/previous/ until the next release."""
    from nbgrader.preprocessors import SaveCells

    assignment, staging = proved.assignment, course.state / "staging"
    forms = {
        "release": {name: template.released for name, template in assignment.templates.items()},
        "solutions": {name: worked.for_reading(notebook) for name, notebook in proved.solutions.items()},
    }
    remove_tree(staging)
    for form, notebooks in forms.items():
        copy_files(assignment.data, staging / form)
        for name, notebook in notebooks.items():
            write_atomically(staging / form / f"{name}.ipynb", nbformat.writes(notebook) + "\n")
    with course.gradebook() as book:
        for name in [nb.name for nb in book.update_or_create_assignment(assignment.name).notebooks]:
            if name not in assignment.templates:
                book.remove_notebook(name, assignment.name)
    for name, template in assignment.templates.items():
        where = {"notebook": name, "assignment": assignment.name, "db_url": course.dirs.db_url}
        SaveCells(config=course.config).preprocess(copy.deepcopy(template.graded), {"nbgrader": where})
    places = {
        "release": course.path("release", assignment.name),
        "solutions": course.root / "solutions" / assignment.name,
    }
    for form, place in places.items():
        swap_in(staging / form, place, course.state / "previous" / form / assignment.name)
    for path, notebook in proved.rewritten.items():
        write_atomically(path, nbformat.writes(notebook) + "\n")
