"""What `release` proves, and what it guesses at, before it changes anything. Each function yields its complaints."""

import enum
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from nbformat import NotebookNode
from nbgrader.utils import is_solution

from doublesix.course.gradebook import key_of
from doublesix.grading.assignment import Assignment
from doublesix.grading.results import CheckResult
from doublesix.notebooks.cells import cell_id, check_line, headings, is_test, points
from doublesix.notebooks.templates import Template
from doublesix.release.drafting import Draft

_STATED = re.compile(r"\((\d*\.?\d+) points?\)", re.I)
_MARK = re.compile(
    r"(?im)^[^\w\n]*(BEGIN|END)[ _]+(SOLUTION|HIDDEN[ _]TEST|MARK[ _]SCHEME).{0,8}$"
    r"|^.*(__import__\(.doublesix|\bimport doublesix\b|\bdoublesix\.(check|watch)\b|\b_doublesix\.)"
)
_NO_ANSWER = re.compile(r"#|(import|from|def|class) |(pass|\.\.\.|raise NotImplementedError.*)$")
"""Lines of code that give nothing away."""
_TELLING = 40
"""Characters, spaces aside, from which shared lines are more than a coincidence. Half as many for a whole answer."""


class Weight(enum.Enum):
    ERROR = "error"
    """Correct work would lose points, or get no mark."""
    WARNING = "warning"
    """It looks wrong, but may be meant."""
    NOTE = "not proved"
    """The course's own settings put it beyond proof."""


class Complaint(NamedTuple):
    weight: Weight
    text: str


def solution_earns_all(
    assignment: Assignment, executed: NotebookNode, checks: Sequence[CheckResult]
) -> Iterator[Complaint]:
    for check in checks:
        place = _place(assignment, check.notebook, check.id)
        if check.status == "error" and not check.doubt:
            yield Complaint(Weight.ERROR, f"the check in {place} fails: {(check.fault or check.message).strip()}")
        elif check.status in ("failed", "partial", "error"):
            text = f"the solution earns {check.score:g} of {check.max_score:g} in {place}"
            if left := _left_to_students(assignment.templates[check.notebook], executed, check):
                yield _about_a_run(assignment, Weight.WARNING, f"{text}, as the master has none for {left}")
            else:
                yield _about_a_run(assignment, Weight.ERROR, f"{text}: {check.doubt or check.message}")


def blank_earns_none(assignment: Assignment, checks: Sequence[CheckResult]) -> Iterator[Complaint]:
    for check in checks:
        place = _place(assignment, check.notebook, check.id)
        if check.doubt:
            yield _about_a_run(assignment, Weight.WARNING, f"a blank notebook gets no mark in {place}: {check.doubt}")
        elif check.status == "error":
            cause = (check.fault or check.message).strip()
            yield Complaint(Weight.ERROR, f"the check in {place} fails on a blank notebook: {cause}")
        elif check.score:
            text = f"a blank notebook earns {check.score:g} of {check.max_score:g} in {place}"
            yield _about_a_run(assignment, Weight.WARNING, text)


def runs_cleanly(assignment: Assignment, name: str, worked: NotebookNode) -> Iterator[Complaint]:
    """The tests that carry points are proved with the solution."""
    for number, cell in enumerate(worked.cells, 1):
        meant = "raises-exception" in cell.metadata.get("tags", []) or (is_test(cell) and points(cell))
        for error in [] if meant else [output for output in cell.get("outputs", []) if "ename" in output][:1]:
            place = _place(assignment, name, f"cell {cell_id(cell) or number}")
            text = f"with the solutions filled in, {place} stops with {error.ename}: {error.evalue}"
            yield _about_a_run(assignment, Weight.WARNING, text.removesuffix(": "))


def _about_a_run(assignment: Assignment, weight: Weight, text: str) -> Complaint:
    """A file that students fill in is in source/ as a stub or as a solution, so one of the runs must go wrong."""
    if assignment.theirs:
        return Complaint(Weight.NOTE, f"with {', '.join(assignment.theirs)} just as students get it, {text}")
    return Complaint(weight, text)


def _place(assignment: Assignment, notebook: str, cell: str) -> str:
    return f"{cell} of {notebook}.ipynb" if len(assignment.templates) > 1 else cell


def by_reading(assignment: Assignment) -> Iterator[Complaint]:
    """What can be told without running anything."""
    public = {name: path.read_bytes().decode(errors="replace") for name, path in assignment.data.items()}
    for name, template in assignment.templates.items():
        for number, cell in enumerate(template.released.cells, 1):
            public[_place(assignment, name, f"cell {cell_id(cell) or number}")] = cell.source
        for cell in template.graded.cells:
            if (line := check_line(cell)) and line.points != points(cell):
                text = f"{cell_id(cell)} is worth {points(cell):g}, but its check says points={line.points:g}"
                yield Complaint(Weight.ERROR, text)
        for text in _points_add_up(template.graded, assignment.max_score):
            yield Complaint(Weight.WARNING, text)
    for text in _nothing_leaks(assignment, public):
        yield Complaint(Weight.WARNING, text)


def rubrics_add_up(draft: Draft) -> Iterator[Complaint]:
    for name, template in draft.assignment.templates.items():
        for cell in template.graded.cells:
            rubric = draft.rubrics.get(key_of(name, cell_id(cell)))
            if rubric and rubric.items and abs((total := sum(i.points for i in rubric.items)) - points(cell)) > 1e-6:
                place = _place(draft.assignment, name, cell_id(cell))
                text = f"{place} is worth {points(cell):g}, but its rubric's items add up to {total:g}"
                yield Complaint(Weight.WARNING, f"{text}; an item is a line such as `- 1 point: what earns it`")


def _points_add_up(notebook: NotebookNode, in_all: float) -> Iterator[str]:
    """A heading that says "(15 points)" may cover the cells down to any later heading before the next such one of its
    level or above. The first may also speak of the whole notebook or assignment."""
    cells = notebook.cells
    found = [(index, *heading) for index, cell in enumerate(cells) for heading in headings(cell)]
    wholes = [sum(map(points, cells)), in_all]
    for number, (start, level, title) in enumerate(found):
        if stated := _STATED.search(title):
            totals = []
            for end, other, later in [*found[number + 1 :], (len(cells), 0, "")]:
                if other <= level:
                    totals.append(sum(map(points, cells[start:end])))
                    if _STATED.search(later):
                        break
            if in_all and all(abs(float(stated[1]) - total) > 1e-6 for total in totals + wholes):
                total = next(filter(None, totals), 0)
                yield f'the cells under "{title}" are worth {total:g}; change the heading or their points'
            wholes = []


def _nothing_leaks(assignment: Assignment, public: dict[str, str]) -> Iterator[str]:
    """An answer leaks where a third of it can be read, or three quarters in code, which may be its worked example."""
    cells = (cell for template in assignment.templates.values() for cell in template.released.cells)
    examples = {_squeezed(cell.source) for cell in cells if cell.cell_type == "code"}
    for place, text in public.items():
        if mark := _MARK.search(text):
            yield f"students would see {mark[0].strip()[:80]!r} in {place}; check its spelling and the cell's type"
    public = {place: _squeezed(text) for place, text in public.items()}
    for template in assignment.templates.values():
        for key, lines in _answers(template).items():
            whole = _squeezed("".join(lines))
            runs = [lines[start : start + length] for length in (1, 2, 3) for start in range(len(lines))]
            runs = [run for run in runs if len(_squeezed("".join(run))) >= _TELLING]
            runs += [lines] * (len(whole) >= _TELLING // 2)
            for place, text in public.items():
                shown = dict.fromkeys(line for run in runs if _squeezed("".join(run)) in text for line in run)
                if shown and len(_squeezed("".join(shown))) / len(whole) >= (3 / 4 if text in examples else 1 / 3):
                    yield f"students would see {max(shown, key=len)[:60]!r}, from the answer to {key}, in {place}"
                    break


def _answers(template: Template) -> dict[str, list[str]]:
    """By answer cell, the lines that its solution adds to what students are given."""
    answers = {}
    for solved, blank in zip((template.solved or template.graded).cells, template.released.cells, strict=True):
        if is_solution(solved):
            given = {"", *map(str.strip, blank.source.splitlines())}
            lines = [line for line in map(str.strip, solved.source.splitlines()) if line not in given]
            code = solved.cell_type == "code"
            answers[cell_id(solved)] = [x for x in lines if not _MARK.search(x) and not (code and _NO_ANSWER.match(x))]
    return answers


def _left_to_students(template: Template, executed: NotebookNode, check: CheckResult) -> str | None:
    """What a test needs and the master lacks: an answer that is only a stub, or a name that only a prompt sets."""
    prompts = "\n".join(cell.source for cell in executed.cells if cell.cell_type != "code")
    for output in next(cell for cell in executed.cells if cell_id(cell) == check.id).outputs:
        missing = re.match(r"name '(\w+)' is not defined", output.get("evalue", ""))
        if missing and re.search(rf"\b{missing[1]} *=|\b(def|class|import|as) {missing[1]}\b", prompts):
            return f"`{missing[1]}`"
    return check.part if _answers(template).get(check.part) == [] else None


def _squeezed(text: str) -> str:
    return "".join(text.split())
