"""Saving the released cells in the gradebook. nbgrader cannot add or remove one once there are marks, so we do that.

What markers gave to a cell that goes is put aside, and comes back with a cell of the same id. It follows a notebook
that is renamed.
"""

import copy
import json
from collections import Counter, defaultdict
from dataclasses import replace
from typing import Any

from nbformat import NotebookNode
from nbgrader.api import (
    BaseCell,
    Comment,
    Grade,
    Gradebook,
    GradeCell,
    Notebook,
    SolutionCell,
    SourceCell,
    SubmittedAssignment,
    TaskCell,
)
from nbgrader.utils import is_grade, is_locked, is_solution, is_task

from doublesix.course import provenance
from doublesix.course.folder import Course
from doublesix.course.gradebook import Key, Recorder, hold, key_of
from doublesix.course.marking import rubric_changes
from doublesix.course.provenance import Provenance, Stale
from doublesix.errors import log
from doublesix.grading.assignment import Assignment
from doublesix.notebooks.cells import cell_id, points

_BY_HAND = {Grade: ["manual_score", "extra_credit"], Comment: ["manual_comment"]}


def save_cells(course: Course, assignment: Assignment) -> None:
    from nbgrader.preprocessors import SaveCells

    notebooks = {name: template.graded for name, template in assignment.templates.items()}
    with course.gradebook() as book:
        _make_room(book, assignment.name, notebooks)
    for name, notebook in notebooks.items():
        where = {"notebook": name, "assignment": assignment.name, "db_url": course.dirs.db_url}
        SaveCells(config=course.config).preprocess(copy.deepcopy(notebook), {"nbgrader": where})


def _make_room(book: Gradebook, assignment: str, notebooks: dict[str, NotebookNode]) -> None:
    """Add and remove rows, in one transaction, until they are those that `SaveCells` expects."""
    entry = book.update_or_create_assignment(assignment)
    hold(book, assignment)
    added = {name: notebooks[name] for name in notebooks.keys() - {notebook.name for notebook in entry.notebooks}}
    renamed = _renamed([notebook for notebook in entry.notebooks if notebook.name not in notebooks], added)
    for name in added:
        kernel = json.dumps(notebooks[name].metadata.get("kernelspec", {}))
        book.db.add(Notebook(name=name, assignment=entry, kernelspec=kernel))
    book.db.flush()
    gone, new = [], []
    for notebook in entry.notebooks:
        wanted = _rows_for(notebooks[notebook.name].cells if notebook.name in notebooks else [])
        rows = [*notebook.grade_cells, *notebook.solution_cells, *notebook.task_cells, *notebook.source_cells]
        gone += [row for row in rows if wanted.pop((type(row), row.name), None) is None]
        gone += [] if notebook.name in notebooks else [*notebook.submissions, notebook]
        new += [kind(name=name, notebook_id=notebook.id, **facts) for (kind, name), facts in wanted.items()]
    if not (gone or new):
        return
    known = defaultdict(Provenance, provenance.load(book, [submission.id for submission in entry.submissions]))
    marks = [mark for row in gone if isinstance(row, BaseCell) for mark in [*(row.grades or []), *(row.comments or [])]]
    aside = {key for mark in marks if (key := _put_aside(mark, known[mark.notebook.assignment_id]))}
    keys = {key_of(row.notebook.name, row.name) for row in gone if isinstance(row, BaseCell)}
    rubric_changes.rename(book, entry.id, {key: moved for key in keys if (moved := _new_key(key, renamed)) != key})
    for row in [*marks, *gone]:
        book.db.delete(row)
    book.db.flush()
    book.db.add_all(new)
    book.db.flush()
    book.db.expire_all()
    recorder = Recorder(book, entry)
    for submission in entry.submissions:
        recorder.complete(submission)
        book.db.flush()
        _follow(known[submission.id], renamed)
        _take_back(submission, known[submission.id])
        provenance.save(book, submission.id, replace(known[submission.id], tests=""))
    book.db.commit()
    for old, name in renamed.items() if entry.submissions else []:
        log.warning(
            "%s: %s.ipynb is now %s.ipynb, and its marks and comments have gone with it.", assignment, old, name
        )
    if aside := {_new_key(key, renamed) for key in aside} & {key for own in known.values() for key in own.removed}:
        log.warning(
            "%s: marks and comments on these cells (notebook/id) no longer count, "
            "until a notebook of that name has a cell with that id again: %s.",
            assignment, ", ".join(sorted(aside)),
        )  # fmt: skip


def _renamed(gone: list[Notebook], added: dict[str, NotebookNode]) -> dict[str, str]:
    """The new name of each notebook that has gone, if just one new notebook has most of its marked cells."""
    pairs = []
    for old in gone:
        ids = {cell.name for cell in [*old.grade_cells, *old.task_cells]}
        pairs += [(old.name, name) for name in added if len(ids & {*map(cell_id, added[name].cells)}) > len(ids) / 2]
    uses = Counter(name for pair in pairs for name in pair)
    return {old: new for old, new in pairs if uses[old] == uses[new] == 1}


def _new_key(key: Key, renamed: dict[str, str]) -> Key:
    notebook, _, cell = key.partition("/")
    return key_of(renamed.get(notebook, notebook), cell)


def _follow(known: Provenance, renamed: dict[str, str]) -> None:
    known.removed = {_new_key(key, renamed): given for key, given in known.removed.items()}
    known.stale = {_new_key(key, renamed): stale for key, stale in known.stale.items()}
    known.comments = {_new_key(key, renamed): remark for key, remark in known.comments.items()}


def _rows_for(cells: list[NotebookNode]) -> dict[tuple[type, str], dict[str, Any]]:
    """By kind and cell id: what a new row must be given."""
    rows: dict[tuple[type, str], dict[str, Any]] = {}
    for cell in cells:
        typed = {"cell_type": cell.cell_type}
        graded = typed | {"max_score": points(cell)}
        kinds = [(GradeCell, is_grade(cell), graded), (TaskCell, is_task(cell), graded)]
        kinds += [(SolutionCell, is_solution(cell), {})]
        kinds += [(SourceCell, is_locked(cell) or any(applies for _, applies, _ in kinds), typed)]
        rows |= {(kind, cell_id(cell)): facts for kind, applies, facts in kinds if applies}
    return rows


def _put_aside(mark: Grade | Comment, known: Provenance) -> Key | None:
    key = key_of(mark.notebook.name, mark.name)
    given = {field: getattr(mark, field) for field in _BY_HAND[type(mark)] if getattr(mark, field) is not None}
    if not given:
        return None
    known.removed.setdefault(key, {}).update(given)
    if isinstance(mark, Grade) and key in known.shown:
        known.stale.setdefault(key, Stale(known.shown[key], mark.manual_score, mark.extra_credit))
    return key


def _take_back(submission: SubmittedAssignment, known: Provenance) -> None:
    for notebook in submission.notebooks if known.removed else []:
        for mark in [*notebook.grades, *notebook.comments]:
            given = known.removed.get(key_of(notebook.name, mark.name), {})
            for field in given.keys() & _BY_HAND[type(mark)]:
                setattr(mark, field, given.pop(field))
    known.removed = {key: given for key, given in known.removed.items() if given}
