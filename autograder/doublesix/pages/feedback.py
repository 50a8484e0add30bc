"""A student's feedback page: each question, their own work and plots, its marks, and what the marker said."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup
from nbformat import NotebookNode
from nbgrader.utils import is_locked, is_solution, is_task

from doublesix.course import submissions
from doublesix.course.folder import Course
from doublesix.course.provenance import old_pages
from doublesix.files import write_atomically
from doublesix.grading.results import CheckResult, Result
from doublesix.notebooks import templates
from doublesix.notebooks.cells import cell_id, headings, public_text
from doublesix.pages import markup
from doublesix.pages.html import render
from doublesix.progress import track


@dataclass
class Block:
    """One of the student's cells, with what was said about it."""

    html: Markup = Markup()
    comment: str = ""
    written: bool = False
    checks: list[CheckResult] = field(default_factory=list)


@dataclass
class Exercise:
    """Prompts, and the student's cells below them."""

    asked: Markup = Markup()
    blocks: list[Block] = field(default_factory=list)


@dataclass
class Section:
    title: str
    exercises: list[Exercise] = field(default_factory=lambda: [Exercise()])

    @property
    def blocks(self) -> list[Block]:
        return [block for exercise in self.exercises for block in exercise.blocks]

    def ask(self, prompt: Markup) -> None:
        if self.exercises[-1].blocks:
            self.exercises.append(Exercise())
        self.exercises[-1].asked += prompt

    def answer(self, block: Block) -> Block:
        self.exercises[-1].blocks.append(block)
        return block


class Prompt(NamedTuple):
    source: str
    title: str
    """Its last heading, without the points."""
    html: Markup


class Prompts:
    """The instructor's prose in a released notebook. Only that names a section, whatever headings a student writes."""

    def __init__(self, released: Sequence[NotebookNode], folder: Path | None = None) -> None:
        self.folder = folder
        self.known: dict[tuple[str, str], Prompt] = {}
        for cell in released:
            if names := _names(cell):
                self.known |= dict.fromkeys(names, self._prompt(cell))

    def of(self, cell: NotebookNode) -> Prompt | None:
        """The prompt that a graded notebook's cell is, or was before the student edited it."""
        found = [self.known[name] for name in _names(cell) if name in self.known]
        return found[0] if found else self._prompt(cell) if _names(cell) and is_locked(cell) else None

    def _prompt(self, cell: NotebookNode) -> Prompt:
        text, title = public_text(cell), headings(cell)[-1][1] if headings(cell) else ""
        text = re.sub(rf"\A#+ +{re.escape(title)}(\n|\Z)", "", text)
        html = markup.prose(text, cell.get("attachments", {}), self.folder) if text.strip() else Markup()
        return Prompt(cell.source, re.sub(r"\s*\([\d.]+ points?\)|[`*]", "", title), html)


def _names(cell: NotebookNode) -> list[tuple[str, str]]:
    """What a prompt can be known by, the surest first."""
    if cell.cell_type != "markdown" or is_solution(cell):
        return []
    names = {"grade_id": cell_id(cell), "source": cell.source, "id": cell.get("id", "")}
    return [name for name in names.items() if name[1]]


def page_path(course: Course, result: Result, notebook: str) -> Path:
    return course.path("feedback", result.assignment, result.student) / f"{notebook}.html"


def write_feedback(course: Course, assignment: str, results: Sequence[Result], only: str | None = None) -> None:
    """A page for each graded notebook of the class, or of `only` one student, where `release_feedback` looks for it.

    Old pages are withdrawn. A submission with a problem gets none, and one whose page cannot be written gets that as
    its problem.
    """
    old_pages.withdraw(course, assignment, results, only)
    results = [result for result in results if not result.problem]
    comments, release = old_pages.comments_by_student(course, assignment), course.path("release", assignment)
    prompts = {name: Prompts(notebook.cells, release) for name, notebook in templates.read_notebooks(release).items()}
    for result in track(results, f"Writing feedback on {assignment}", len(results)):
        try:
            _write_pages(course, result, prompts, comments.get(result.student, {}))
        except OSError as error:
            result.problem = submissions.problem(course, error)


def _write_pages(course: Course, result: Result, prompts: Mapping[str, Prompts], comments: old_pages.Comments) -> None:
    folder, marks = (
        course.path("autograded", result.assignment, result.student),
        old_pages.marks_digest(result, comments),
    )
    for name, notebook in templates.read_notebooks(folder).items():
        checks = [check for check in result.checks if check.notebook == name]
        sections = _sections(notebook, folder, prompts.get(name, Prompts([])), checks, comments.get(name, {}))
        values = {"sections": sections, "marks": marks, "markup": markup}
        write_atomically(page_path(course, result, name), render("feedback.html", result=result, name=name, **values))
    _prepare_for_exchange(course, result)


def _prepare_for_exchange(course: Course, result: Result) -> None:
    """The exchange needs its receipts, and finds a page by the name that the student's own file had."""
    source, folder = (course.path(step, result.assignment, result.student) for step in ("submitted", "feedback"))
    receipts = submissions.receipts(course, result.assignment, result.student)
    for name, receipt in receipts.items():
        write_atomically(folder / name, receipt.read_bytes())
    pages = {page_path(course, result, check.notebook) for check in result.checks}
    if len(receipts) == len(submissions.RECEIPTS) and len(pages) == 1:
        own = {page_path(course, result, path.stem) for path in source.glob("*.ipynb")}
        if not pages & own:
            for path in own:
                write_atomically(path, min(pages).read_bytes())


def _sections(
    notebook: NotebookNode, folder: Path, prompts: Prompts, checks: Sequence[CheckResult], comments: dict[str, str]
) -> list[Section]:
    comments = comments | {key: "" for check in checks if check.stale for key in (check.id, check.part)}
    sections, blocks = [Section("")], {}
    for cell in notebook.cells:
        key, prompt = cell_id(cell), prompts.of(cell)
        if prompt and prompt.title:
            sections.append(Section(prompt.title))
        section = sections[-1]
        if prompt:
            section.ask(prompt.html)
        elif is_task(cell):
            section.ask(markup.cell(cell, folder))
        own = not is_locked(cell) and (key or cell.source.strip()) and not (prompt and prompt.source == cell.source)
        if own or is_task(cell):
            html, written = markup.cell(cell, folder) if own else Markup(), bool(key) and cell.cell_type != "code"
            blocks[key] = section.answer(Block(html, comments.get(key, ""), written))
        for check in (check for check in checks if check.id == key):
            if check.part not in blocks:
                blocks[check.part] = section.answer(Block())
            blocks[check.part].checks.append(check)
    return [section for section in sections if section.blocks]
