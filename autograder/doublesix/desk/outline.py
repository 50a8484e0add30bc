"""The parts of an assignment, from its masters: what each asks, and which cells it is about."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from nbformat import NotebookNode
from nbgrader.utils import is_solution, is_task

from doublesix.course.folder import Course
from doublesix.course.gradebook import Key, key_of
from doublesix.notebooks.cells import cell_id, headings, is_test, public_text
from doublesix.notebooks.generated import without_marks
from doublesix.notebooks.rubrics import is_question, model_answer
from doublesix.notebooks.templates import read_notebooks
from doublesix.pages import markup


@dataclass
class MarkedPart:
    """A question or a test cell. Cells are named by their place in the `master`."""

    title: str
    notebook: str
    master: Sequence[NotebookNode]
    folder: Path
    maximum: float
    place: int
    answer: int | None
    """A task has no cell for its answer."""
    prompt: list[int]
    about: list[int]
    """What the prompt names comes first."""
    whole: bool = False
    """The code is itself being marked, and is not just the subject of the answer."""

    @cached_property
    def test(self) -> bool:
        return is_test(self.master[self.place])

    def shown(self, worked: Mapping[str, NotebookNode]) -> dict[str, Any]:
        """`worked` is the worked solution, by notebook."""
        prompt = "".join(markup.cell(self.master[place], self.folder) for place in self.prompt)
        above = [found for cell in self.master[: self.place + 1] for found in headings(cell)]
        section = next((title for level, title in reversed(above) if level == 2), "")
        if any((2, section) in headings(self.master[place]) for place in self.prompt):
            section = ""
        facts = {"title": self.title, "maximum": self.maximum, "test": self.test, "whole": self.whole}
        return facts | {"section": re.sub("[`*]", "", section), "prompt": prompt, "model": self._model(worked)}

    def _model(self, worked: Mapping[str, NotebookNode]) -> str:
        """For a task, what the worked solution shows in the cells that it is about."""
        if self.answer is None:
            cells = {cell.get("id"): cell for cell in worked[self.notebook].cells} if self.notebook in worked else {}
            own = [cells.get(self.master[at].get("id", ""), {}) for at in self.about if is_solution(self.master[at])]
            return "".join(markup.output(output, self.folder) for cell in own for output in cell.get("outputs", []))
        cell = self.master[self.answer]
        code = re.sub(r"(?m)^.*(BEGIN|END) SOLUTION.*\n?", "", public_text(cell))
        source = code if cell.cell_type == "code" else model_answer(cell)
        return markup.cell(NotebookNode(cell, source=source), self.folder, outputs=False)


def outline(course: Course, assignment: str) -> dict[Key, MarkedPart]:
    """Those that are released and worth points, in order."""
    folder = course.path("source", assignment)
    with course.gradebook() as book:
        released = book.find_assignment(assignment).notebooks
        worth = {(nb.name, cell.name): cell.max_score for nb in released for cell in nb.grade_cells + nb.task_cells}
    masters = {name: without_marks(master).cells for name, master in read_notebooks(folder).items()}
    parts = {}
    for name, cells in masters.items():
        for place, cell in enumerate(cells):
            if (maximum := worth.get((name, cell_id(cell)))) is not None and (maximum or is_question(cell)):
                title = f"{name}: " * (len(masters) > 1) + cell_id(cell)
                parts[key_of(name, cell_id(cell))] = MarkedPart(
                    title, name, cells, folder, maximum, place, *_find(cells, place)
                )
    return parts


def _find(cells: Sequence[NotebookNode], place: int) -> tuple[int | None, list[int], list[int], bool]:
    """The `answer`, `prompt`, `about` and `whole` of the part at this place."""
    if is_test(cells[place]):
        answer = next((at for at in reversed(range(place)) if _is_code_answer(cells[at])), None)
        return answer, _prompt(cells, place if answer is None else answer), [], False
    task = is_task(cells[place])
    prompt = [place] if task else _prompt(cells, place)
    section = _section(cells, place)
    names = re.findall(r"`(\w+)(?:\([^`]*\))?`", "\n".join(public_text(cells[at]) for at in prompt))
    named = [at for at, cell in enumerate(cells) if at not in section and any(_defines(cell, name) for name in names)]
    inside = [at for at in section if _is_code_answer(cells[at])]
    about = [*_with_tests(cells, named), *section, *_with_tests(cells, inside)]
    return None if task else place, prompt, list(dict.fromkeys(about)), task or len(section) == len(cells)


def _prompt(cells: Sequence[NotebookNode], place: int) -> list[int]:
    """The text just above, as far back as a heading."""
    found: list[int] = []
    for at in reversed(range(place)):
        if cells[at].cell_type != "markdown" or is_solution(cells[at]) or is_task(cells[at]):
            break
        found.insert(0, at)
        if headings(cells[at]):
            break
    return found


def _section(cells: Sequence[NotebookNode], place: int) -> range:
    """The smallest around this cell that has code, or else the whole notebook."""
    levels = [[level for level, _ in headings(cell)] for cell in cells]
    for start in reversed(range(place + 1)):
        for level in reversed(levels[start]):
            end = next((at for at in range(start + 1, len(cells)) if min(levels[at], default=7) <= level), len(cells))
            code = [cell for cell in cells[start:end] if cell.cell_type == "code" and not is_test(cell)]
            if end > place and code:
                return range(start, end)
    return range(len(cells))


def _with_tests(cells: Sequence[NotebookNode], answers: list[int]) -> Iterator[int]:
    """Each answer cell, and all as far as its last test: the student may have called it there."""
    for place in answers:
        end = next((at for at in range(place + 1, len(cells)) if is_solution(cells[at])), len(cells))
        yield from range(place, 1 + max((at for at in range(place, end) if is_test(cells[at])), default=place))


def _is_code_answer(cell: NotebookNode) -> bool:
    return cell.cell_type == "code" and is_solution(cell)


def _defines(cell: NotebookNode, name: str) -> bool:
    return _is_code_answer(cell) and bool(re.search(rf"(?m)^(?:(?:def|class) +{name}\b|{name} *=)", cell.source))
