"""What a draft costs, and so which reply it gets, wherever it came from."""

import hashlib
import json
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from nbgrader.utils import determine_grade, is_grade, is_locked, is_solution

from doublesix.course.submissions import files_in
from doublesix.errors import Problem
from doublesix.grading.assignment import Assignment
from doublesix.notebooks.cells import cell_id
from doublesix.practice.hints import Hints, NoHints, titles_of
from doublesix.repair import Repaired, repair


class Try(NamedTuple):
    """Digests of the draft and of the assignment, and what the draft was told."""

    work: str
    release: str
    hints: Hints


@dataclass
class Reply:
    """The `outcome` is hints, unchanged, no tries left, unreadable, or fault."""

    outcome: str
    allowed: int
    used: int
    hints: Hints | None = None
    repairs: list[str] = field(default_factory=list)
    blank: list[str] = field(default_factory=list)
    """The written answers that are still to do."""
    problem: str = ""
    fault: str = ""
    """For the instructor alone."""
    to_keep: Try | None = None


def reply_to(
    files: Sequence[Path],
    assignment: Assignment,
    others: Sequence[Assignment],
    earlier: Sequence[Try],
    allowed: int,
    run: Callable[[], Hints],
) -> Reply:
    """A draft that has had its hints is not run again until the assignment changes, so luck cannot be tried either."""
    works = {one.work for one in earlier}
    reply = Reply("no tries left", allowed, len(works))
    try:
        repaired = repair(files, assignment.templates, {other.name: other.templates for other in others})
        reply.repairs, reply.blank = repaired.notes, _blank(repaired, assignment)
        work, release = _work(repaired, files, assignment), release_digest(assignment)
        if known := [one for one in earlier if (one.work, one.release) == (work, release)]:
            reply.outcome, reply.hints = "unchanged", Hints(*known[-1].hints)
        elif work in works or len(works) < allowed:
            reply.hints = run()
            reply.outcome, reply.used, reply.to_keep = "hints", len(works | {work}), Try(work, release, reply.hints)
    except Problem as problem:
        folder = os.path.commonpath([path.parent for path in files]) if files else ""
        reply.outcome, reply.problem = "unreadable", str(problem).replace(folder and folder + os.sep, "")
    except Exception as fault:  # ours or the machine's
        reply.outcome, reply.fault = "fault", str(fault) if isinstance(fault, NoHints) else repr(fault)
    return reply


def release_digest(assignment: Assignment) -> str:
    checks = files_in(assignment.checks, ["__pycache__", ".ipynb_checkpoints"]) if assignment.checks else []
    notebooks = [template.graded for template in assignment.templates.values()]
    return _digest(notebooks, [*assignment.data.values(), *checks])


def _blank(repaired: Repaired, assignment: Assignment) -> list[str]:
    titles = titles_of(repaired.notebooks, assignment, lambda cell: is_grade(cell) and is_solution(cell), "answer")
    cells = {(name, cell_id(cell)): cell for name, notebook in repaired.notebooks.items() for cell in notebook.cells}
    return [title for key, title in titles.items() if determine_grade(cells[key])[0] == 0]


def _work(repaired: Repaired, files: Sequence[Path], assignment: Assignment) -> str:
    """Of the student's own code. Outputs, prose, file names and the files that a run leaves behind are no part."""
    given = {cell.source.strip() for template in assignment.templates.values() for cell in template.released.cells}
    cells = [cell for notebook in repaired.notebooks.values() for cell in notebook.cells]
    code = [cell.source.strip() for cell in cells if cell.cell_type == "code" and not is_locked(cell)]
    own = [path for path in files if path.suffix == ".py" or any(map(path.match, assignment.theirs))]
    return _digest([source for source in code if source and source not in given], own)


def _digest(data: object, files: Sequence[Path]) -> str:
    contents = sorted(hashlib.sha256(path.read_bytes()).hexdigest() for path in files)
    return hashlib.sha256(json.dumps([data, contents], sort_keys=True).encode()).hexdigest()
