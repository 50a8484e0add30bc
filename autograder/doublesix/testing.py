"""For an author's own tests: grading answers that are given as text. Nothing need be released, or is recorded.

`answers` maps answer cells' ids to their source, and the other cells keep the master's solution. The `course` is the
folder at or above that path. Its masters, rules and checks are read once in a process.
"""

import atexit
import functools
import re
from collections.abc import Collection, Mapping
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader.utils import is_solution

from doublesix.course.folder import Course
from doublesix.course.released import for_grading
from doublesix.errors import Refusal
from doublesix.files import scratch_folder
from doublesix.grading.assignment import Assignment
from doublesix.grading.results import Result
from doublesix.grading.submission import mark
from doublesix.notebooks.cells import cell_id
from doublesix.notebooks.worked import answered
from doublesix.release.drafting import draft
from doublesix.running.runner import Runner
from doublesix.suites import is_course


def grade(assignment: str, answers: Mapping[str, str] = {}, course: str | Path = ".") -> Result:
    """As `doublesix grade` would, in the sandbox."""
    root = _root(course)
    runner, built = _runner(root), _built(root, assignment)
    with scratch_folder() as handed_in, scratch_folder() as scratch:
        for name, notebook in notebooks(assignment, answers, root).items():
            nbformat.write(notebook, handed_in / f"{name}.ipynb")
        return mark(runner, built, "made-up", sorted(handed_in.iterdir()), scratch).result


def notebooks(assignment: str, answers: Mapping[str, str] = {}, course: str | Path = ".") -> dict[str, NotebookNode]:
    """By name, as a student who wrote these answers would hand them in."""
    filled = {name: answered(one) for name, one in _built(_root(course), assignment).templates.items()}
    cells = [cell for notebook in filled.values() for cell in notebook.cells]
    if unknown := answers.keys() - set(map(cell_id, cells)):
        known = ", ".join(cell_id(cell) for cell in cells if is_solution(cell))
        raise Refusal(f"{assignment} has no cell {min(unknown)!r}; its answer cells are: {known}.")
    for cell in cells:
        cell.source = answers.get(cell_id(cell), cell.source)
    return filled


def assert_right(assignment: str, answers: Mapping[str, str] = {}, course: str | Path = ".") -> Result:
    """Every automatic point is earned, and no part waits for a person."""
    __tracebackhide__ = True
    return assert_wrong(assignment, answers, (), course=course)


def assert_wrong(
    assignment: str,
    answers: Mapping[str, str],
    loses: str | Collection[str] | Mapping[str, float],
    hint: str | Collection[str] = (),
    never: str = "",
    course: str | Path = ".",
) -> Result:
    """Exactly these answer cells lose points, and their messages match each `hint` but not `never`.

    `loses` may give the points of each. Hints are regular expressions, in any letter case. A fault or a doubt fails.
    """
    __tracebackhide__ = True
    result = grade(assignment, answers, course)
    lost = [check for check in result.checks if check.status in ("failed", "partial")]
    said, parts = "\n".join(check.message for check in lost), {check.part for check in lost}
    failures = [result.problem] if result.problem else []
    failures += [f"{check.id} has no mark" for check in result.checks if check.status == "error"]
    if parts != (expected := {loses} if isinstance(loses, str) else set(loses)):
        failures.append(f"points were lost in {sorted(parts)}, not in {sorted(expected)}")
    elif isinstance(loses, Mapping):
        cost = {part: round(sum(c.max_score - c.score for c in lost if c.part == part), 6) for part in loses}
        failures += [f"{part} lost {cost[part]:g}, not {loses[part]:g}" for part in loses if cost[part] != loses[part]]
    hints = [hint] if isinstance(hint, str) else hint
    failures += [f"no message says {one!r}" for one in hints if not re.search(one, said, re.I | re.S)]
    if never and re.search(never, said, re.I | re.S):
        failures.append(f"a message says {never!r}")
    automatic = [check for check in result.checks if check.status != "manual"]
    lines = [f"{one.id}, {one.score:g} of {one.max_score:g}: {one.fault or one.message}" for one in automatic]
    if failures:
        raise AssertionError("\n".join(["; ".join(failures), *lines]))
    print(*lines, sep="\n")  # for `pytest -rP`
    return result


def _root(course: str | Path) -> Path:
    start = Path(course).resolve()
    return next(filter(is_course, [start, *start.parents]), start)


@functools.cache
def _runner(root: Path) -> Runner:
    runner = Course(root).runner()
    atexit.register(runner.close)
    return runner


@functools.cache
def _built(root: Path, assignment: str) -> Assignment:
    course = Course(root)
    return for_grading(draft(course, course.assignments([assignment])[0], change_rules=True).assignment)
