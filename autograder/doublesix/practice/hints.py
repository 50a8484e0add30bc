"""What a draft is told.

Its code can read whatever its process holds, and put that in any error or value. So every word comes from a run that
holds no hidden test. If there are any, a second run has them, and gives nothing but each part's status.
"""

import copy
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from nbformat import NotebookNode

from doublesix import suites
from doublesix.checking.spoilers import no_spoilers
from doublesix.checking.student import UNANSWERED
from doublesix.files import scratch_folder
from doublesix.grading.assignment import Assignment
from doublesix.grading.cell_scores import error_text
from doublesix.grading.results import CheckResult, Result
from doublesix.grading.submission import Marked, mark
from doublesix.notebooks.cells import cell_id, check_line, is_test, points
from doublesix.pages.feedback import Prompts
from doublesix.running.runner import Runner

_COMMENT = re.compile(r"\s*(#.*)?")
_OUR_CALL = re.compile(r"\s*(import doublesix( as \w+)?|\S*doublesix\S*\.(check|watch)\(.*\)\s*(#.*)?|def \w+\(\):)")


class NoHints(Exception):
    """The grader failed. The message is for the instructor alone."""


class Hints(NamedTuple):
    """Plain data, which is kept for when the same draft comes again."""

    failures: list[dict[str, Any]]
    parts: list[dict[str, str]]


def find_hints(runner: Runner, assignment: Assignment, files: Sequence[Path], real: Result | None = None) -> Hints:
    """`real` is the draft's result under all the tests, if that is known already."""
    public, has_secrets = _without_secrets(assignment)
    with no_spoilers():
        told = _mark(runner, public, files)
    real = real or (_mark(runner, assignment, files) if has_secrets else told).result
    # Other parts' hints beside a fault would be free, and a draft can bring a fault about.
    faults = [f"The check {check.id} failed.\n{check.fault or check.message}" for check in real.faults]
    if fault := told.result.problem or real.problem or "\n".join(faults):
        raise NoHints(fault)
    statuses = {(check.notebook, check.id): check.status for check in real.checks}
    checks = {(check.notebook, check.id): check for check in told.result.checks}
    hints, titles = Hints([], []), titles_of(told.notebooks, assignment, _is_marked_test, "test")
    for name, section, cell in _cells(told.notebooks, assignment):
        if _is_marked_test(cell):
            status, check = statuses[name, cell_id(cell)], checks[name, cell_id(cell)]
            status = "blank" if UNANSWERED in check.mistakes and status == "failed" else status
            speaks = status == check.status != "passed" and _may_speak(check, cell, assignment)
            message = (check.doubt or check.message) if speaks else ""
            hints.parts.append({"name": titles[name, check.id], "status": status, "message": message})
        else:
            for error in _errors(cell):
                if error.ename != "NotImplementedError" or error.evalue:
                    lacks = error.ename == "ModuleNotFoundError"
                    hints.failures.append({"section": section, "text": error_text(error), "lacks_library": lacks})
    return hints


def titles_of(
    notebooks: dict[str, NotebookNode], assignment: Assignment, wanted: Callable[[NotebookNode], bool], noun: str
) -> dict[tuple[str, str], str]:
    """By notebook and id, which students never see: each wanted cell's heading, and its place among others there."""
    sections = defaultdict(list)
    for name, section, cell in _cells(notebooks, assignment):
        if wanted(cell):
            sections[section or f"{name}.ipynb"].append((name, cell_id(cell)))
    return {
        key: f"{section} ({noun} {place} of {len(keys)})" if len(keys) > 1 else section
        for section, keys in sections.items()
        for place, key in enumerate(keys, 1)
    }


def _is_marked_test(cell: NotebookNode) -> bool:
    return is_test(cell) and points(cell) > 0


def _mark(runner: Runner, assignment: Assignment, files: Sequence[Path]) -> Marked:
    with scratch_folder() as scratch:
        return mark(runner, assignment, "student", files, scratch)


def _without_secrets(assignment: Assignment) -> tuple[Assignment, bool]:
    """A cell that hides any code but the calls of our checks is as students have it. And whether there is one."""
    templates, found = copy.deepcopy(assignment.templates), False
    for template in templates.values():
        released = {cell_id(cell): cell.source for cell in template.released.cells}
        for cell in template.graded.cells:
            if cell.cell_type == "code" and cell_id(cell):
                shown = released.get(cell_id(cell), "")
                public = shown.splitlines()
                lines = [line for line in cell.source.splitlines() if line in public or not _COMMENT.fullmatch(line)]
                secret = any(line not in public and not _OUR_CALL.fullmatch(line) for line in lines)
                cell.source, found = shown if secret else "\n".join(lines), found or secret
    return replace(assignment, templates=templates), found


def _cells(notebooks: dict[str, NotebookNode], assignment: Assignment) -> Iterator[tuple[str, str, NotebookNode]]:
    """Each with its notebook's name, and the heading that it stands under."""
    for name, notebook in notebooks.items():
        title, prompts = "", Prompts(assignment.templates[name].released.cells)
        for cell in notebook.cells:
            if prompt := prompts.of(cell):
                title = prompt.title or title
            yield name, f"{name}.ipynb: {title}".removesuffix(": ") if len(notebooks) > 1 else title, cell


def _errors(cell: NotebookNode) -> list[NotebookNode]:
    return [output for output in cell.get("outputs", []) if output.output_type == "error"]


def _may_speak(check: CheckResult, cell: NotebookNode, assignment: Assignment) -> bool:
    """A judge knows the answers, so it is heard only if its suite says that it keeps them out of hints."""
    line = check_line(cell)
    if line is None or any(error.ename != "CheckFailed" for error in _errors(cell)):  # no judge was asked
        return check.status != "error" or bool(check.doubt)
    judges = suites.locate(line.name, assignment.checks)[0].module("judges")
    return getattr(judges, "HINTS", False) is True
