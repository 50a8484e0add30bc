"""Building release/ and solutions/ from the masters. Nothing is written until everything is proved."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader.api import MissingEntry
from nbgrader.utils import is_grade, is_locked, is_solution, is_task

from doublesix.checking import suites
from doublesix.course import generated, proof, rulebook, submissions, templates, worked
from doublesix.course.folder import Course
from doublesix.course.lines import cell_id, check_lines, is_test
from doublesix.course.marking import Paper, copy_files, run
from doublesix.course.workshop import Workshop, scratch_folder
from doublesix.errors import Refusal
from doublesix.files import remove_tree, swap_in, write_atomically
from doublesix.running.jobs import Job, RunnerFault


@dataclass
class Draft:
    paper: Paper
    rewritten: dict[Path, NotebookNode]
    """The masters and extras whose generated regions have changed."""
    solutions: dict[str, NotebookNode] = field(default_factory=dict)


def release(course: Course, assignments: Sequence[str] = (), change_rules: bool = False) -> list[Paper]:
    with course.lock():
        drafts = [draft(course, name, change_rules) for name in course.assignments(assignments)]
        if not drafts:
            raise Refusal("There is nothing to release: put a master at source/<assignment>/<name>.ipynb.")
        prove(course, drafts)
        for proved in drafts:
            publish(course, proved)
    return [proved.paper for proved in drafts]


def draft(course: Course, assignment: str, change_rules: bool = False) -> Draft:
    tables, source = rulebook.read_rules(course), course.path("source", assignment)
    rewritten: dict[Path, NotebookNode] = {}
    built, solutions = {}, {}
    masters = templates.read_notebooks(source)
    for name, master in masters.items():
        used = {suites.locate(line.name, course.checks)[0] for line in check_lines(master)}
        rules = {suite: rulebook.vetted(suite, tables.get(suite.folder.name, {})) for suite in used}
        own, extra = source / f"{name}.ipynb", course.root / "extras" / f"{name}.ipynb"
        before = {own: master} | ({extra: templates.read_notebook(extra)} if extra.is_file() else {})
        after = {path: generated.refresh(notebook, rules) for path, notebook in before.items()}
        rewritten |= {path: after[path] for path in after if after[path] != before[path]}
        built[name] = templates.build(name, after[own], source, course.root, course.config)
        solutions[name] = worked.assemble(built[name], after.get(extra))
    paper = Paper(assignment, built, submissions.data_files(course, assignment), course.checks)
    _protect_marks(course, paper)
    if not change_rules and course.students(assignment) + course.students(assignment, "autograded"):
        _protect_rules(course, paper, list(masters.values()))
    return Draft(paper, rewritten, solutions)


def _protect_marks(course: Course, paper: Paper) -> None:
    """nbgrader hangs marks on cell ids, and cannot add or remove a cell once there are marks."""
    with course.gradebook() as book:
        try:
            entry = book.find_assignment(paper.name)
        except MissingEntry:
            return
        if not entry.num_submissions:
            return
        kinds = {"grade_cells": is_grade, "solution_cells": is_solution, "task_cells": is_task}
        kinds["source_cells"] = lambda cell: is_grade(cell) or is_solution(cell) or is_task(cell) or is_locked(cell)
        old = {(nb.name, kind, cell.name) for nb in entry.notebooks for kind in kinds for cell in getattr(nb, kind)}
    cells = [(name, cell) for name, template in paper.templates.items() for cell in template.graded.cells]
    new = {(name, kind, cell_id(cell)) for name, cell in cells for kind, is_kind in kinds.items() if is_kind(cell)}
    if changed := sorted({cell for _, _, cell in old ^ new}):
        raise Refusal(
            f"{paper.name} has marks, so its cells cannot be added, removed or changed in kind ({', '.join(changed)}); "
            "undo that, or copy the master to a new assignment."
        )


def _protect_rules(course: Course, paper: Paper, masters: list[NotebookNode]) -> None:
    """The rules last released are in the gradebook's tests, or, before there is a gradebook, in the masters'."""
    with course.gradebook() as book:
        saved = book.find_assignment(paper.name).notebooks if course.is_released(paper.name) else []
        sources = {cell.name: cell.source for notebook in saved for cell in notebook.source_cells}
    old = copy.deepcopy(masters)
    for cell in (cell for notebook in old for cell in notebook.cells if is_test(cell)):
        cell.source = sources.get(cell_id(cell), cell.source)

    def in_force(notebooks: list[NotebookNode]) -> dict[str, object]:
        lines = [(suites.locate(line.name, course.checks)[0], line) for nb in notebooks for line in check_lines(nb)]
        return {key: value for suite, line in lines for key, value in generated.values(suite.rules(line.rules)).items()}

    before, after = in_force(old), in_force([template.graded for template in paper.templates.values()])
    if changed := [key for key in after if before.get(key, after[key]) != after[key]]:
        raise Refusal(
            f"{paper.name} has submissions, and rules.toml changes {', '.join(changed)}. To grade them by the new "
            f"rules all the same, run: doublesix release {paper.name} --change-rules"
        )


def prove(course: Course, drafts: Sequence[Draft]) -> None:
    for paper in (one.paper for one in drafts):
        for template in paper.templates.values():
            _require(paper, [*proof.points_add_up(template.graded), *proof.nothing_leaks(template, paper)])

    def trial(task: tuple[Draft, str]) -> list[str]:
        one, form = task
        complaints: list[str] = []
        with scratch_folder() as scratch:
            copy_files(one.paper.data, scratch)
            for name, template in one.paper.templates.items():
                if form == "worked":
                    executed = workshop.runner.run(Job(one.solutions[name], scratch, seed=1654)).notebook
                    one.solutions[name] = executed
                    complaints += proof.runs_cleanly(executed)
                else:
                    notebook = template.solved if form == "solved" and template.solved else template.graded
                    checks = run(workshop.runner, one.paper, name, notebook, scratch)[1]
                    complaints += (proof.solution_earns_all if form == "solved" else proof.blank_earns_none)(checks)
        return complaints

    tasks = [(one, form) for form in ("solved", "blank", "worked") for one in drafts]
    try:
        with Workshop(course) as workshop:
            found = {(one.paper.name, form): said for (one, form), said in workshop.each(trial, tasks, "Proving runs")}
    except RunnerFault as fault:
        raise Refusal(f"The masters could not be run ({fault}), so nothing was released.") from fault
    for one, form in tasks:
        _require(one.paper, found[one.paper.name, form])


def _require(paper: Paper, complaints: list[str]) -> None:
    if complaints:
        raise Refusal(f"Nothing was released, because in {paper.name}:\n" + "\n".join(f"- {c}" for c in complaints))


def publish(course: Course, proved: Draft) -> None:
    """The folders that are replaced are kept in .doublesix/previous/ until the next release."""
    from nbgrader.preprocessors import SaveCells

    paper, staging = proved.paper, course.state / "staging"
    forms = {
        "release": {name: template.released for name, template in paper.templates.items()},
        "solutions": {name: worked.for_reading(notebook) for name, notebook in proved.solutions.items()},
    }
    remove_tree(staging)
    for form, notebooks in forms.items():
        copy_files(paper.data, staging / form)
        for name, notebook in notebooks.items():
            write_atomically(staging / form / f"{name}.ipynb", nbformat.writes(notebook) + "\n")
    with course.gradebook() as book:
        for name in [nb.name for nb in book.update_or_create_assignment(paper.name).notebooks]:
            if name not in paper.templates:
                book.remove_notebook(name, paper.name)
    for name, template in paper.templates.items():
        where = {"notebook": name, "assignment": paper.name, "db_url": course.dirs.db_url}
        SaveCells(config=course.config).preprocess(copy.deepcopy(template.graded), {"nbgrader": where})
    places = {"release": course.path("release", paper.name), "solutions": course.root / "solutions" / paper.name}
    for form, place in places.items():
        swap_in(staging / form, place, course.state / "previous" / form / paper.name)
    for path, notebook in proved.rewritten.items():
        write_atomically(path, nbformat.writes(notebook) + "\n")
