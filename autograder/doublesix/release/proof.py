"""What `release` proves before it changes anything. Each function returns its complaints."""

import itertools
import re
from collections.abc import Iterator, Sequence

from nbformat import NotebookNode
from nbgrader.utils import is_solution

from doublesix.grading.assignment import Assignment
from doublesix.grading.results import CheckResult
from doublesix.notebooks.cells import cell_id, check_line, headings, points
from doublesix.notebooks.templates import Template

_STATED = re.compile(r"\(([\d.]+) points?\)", re.I)
_MARK = re.compile(
    r"(?im)^\W*(BEGIN|END)[ _]+(SOLUTION|HIDDEN[ _]TEST|MARK[ _]SCHEME).{0,8}$|^.*__import__\(.doublesix"
)
_TELLING = 40
"""Characters, spaces aside, from which a shared line of code is a leak rather than a coincidence."""


def solution_earns_all(checks: Sequence[CheckResult]) -> Iterator[str]:
    for check in checks:
        if check.status == "error":
            yield f"the check in {check.id} fails: {(check.fault or check.message).strip()}"
        elif check.status in ("failed", "partial"):
            yield f"the solution earns {check.score:g} of {check.max_score:g} in {check.id}: {check.message}"


def blank_earns_none(checks: Sequence[CheckResult]) -> Iterator[str]:
    for check in checks:
        if check.status == "error":
            yield f"the check in {check.id} fails on a blank notebook: {(check.fault or check.message).strip()}"
        elif check.score:
            yield f"a blank notebook earns {check.score:g} of {check.max_score:g} in {check.id}; test the answer there"


def runs_cleanly(notebook: NotebookNode) -> Iterator[str]:
    for number, cell in enumerate(notebook.cells, 1):
        for output in cell.get("outputs", []):
            if output.output_type == "error":
                place = f"cell {cell_id(cell) or number}"
                yield f"with the solutions filled in, {place} stops with {output.ename}: {output.evalue}"
                return


def points_add_up(notebook: NotebookNode) -> Iterator[str]:
    """A heading that says "(15 points)" covers the cells down to the next heading of its level or above."""
    found = [(index, *heading) for index, cell in enumerate(notebook.cells) for heading in headings(cell)]
    for number, (start, level, title) in enumerate(found):
        end = next((index for index, other, _ in found[number + 1 :] if other <= level), None)
        total = sum(map(points, notebook.cells[start:end]))
        if (stated := _STATED.search(title)) and abs(float(stated[1]) - total) > 1e-6:
            yield f'the cells under "{title}" are worth {total:g}; change the heading or their points'
    for cell in notebook.cells:
        if (line := check_line(cell)) and line.points != points(cell):
            yield f"{cell_id(cell)} is worth {points(cell):g}, but its check says points={line.points:g}"


def nothing_leaks(template: Template, assignment: Assignment) -> Iterator[str]:
    public = {f"cell {cell_id(c) or number}": c.source for number, c in enumerate(template.released.cells, 1)}
    public |= {name: path.read_bytes().decode(errors="replace") for name, path in assignment.data.items()}
    for place, text in public.items():
        if mark := _MARK.search(text):
            yield f"students would see {mark[0].strip()!r} in {place}; check its spelling and the cell's type"
    public = {place: _squeezed(text) for place, text in public.items()}
    for solved, blank in zip((template.solved or template.graded).cells, template.released.cells, strict=True):
        if is_solution(solved):
            for secret, (place, text) in itertools.product(_secrets(solved.source, blank.source), public.items()):
                if _squeezed(secret) in text:
                    yield f"students would see {secret[:60]!r}, from the answer to {cell_id(solved)}, in {place}"
                    break


def _secrets(solution: str, stub: str) -> list[str]:
    """The long lines and pairs of lines of an answer, and the whole of a short one."""
    given = set(map(str.strip, stub.splitlines()))
    lines = [line for line in map(str.strip, solution.splitlines()) if line and line not in given]
    lines = [line for line in lines if not _MARK.search(line) and not line.startswith(("import ", "from "))]
    runs = [*lines, *map(" ".join, itertools.pairwise(lines))]
    whole = " ".join(lines)
    return [run for run in runs if len(_squeezed(run)) >= _TELLING] + [whole] * (len(_squeezed(whole)) >= _TELLING // 2)


def _squeezed(text: str) -> str:
    return "".join(text.split())
