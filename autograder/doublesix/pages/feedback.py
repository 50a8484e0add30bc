"""A student's feedback page: marks by part, the messages, their own code and plots, the marker's comments."""

import base64
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import mistune
from markupsafe import Markup
from nbconvert.filters import strip_ansi
from nbformat import NotebookNode
from nbgrader.utils import is_locked, is_task
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from doublesix.course import submissions
from doublesix.course.folder import Course
from doublesix.course.gradebook import read_comments
from doublesix.course.provenance import old_pages
from doublesix.files import write_atomically
from doublesix.grading.cell_scores import error_text
from doublesix.grading.results import CheckResult, Result
from doublesix.notebooks import templates
from doublesix.notebooks.cells import cell_id, headings, public_text
from doublesix.pages.html import render
from doublesix.progress import track

_markdown = mistune.create_markdown(escape=True, plugins=["table", "math"])
_formatter = HtmlFormatter(linenos="inline")
_IMAGES = ("image/png", "image/jpeg", "image/gif", "image/svg+xml")


@dataclass
class Block:
    """One of the student's cells, with what was said about it."""

    id: str
    html: Markup
    outputs: list[tuple[str, str]]
    comment: str
    checks: list[CheckResult] = field(default_factory=list)


@dataclass
class Section:
    title: str
    blocks: list[Block] = field(default_factory=list)


def page_path(course: Course, result: Result, notebook: str) -> Path:
    return course.path("feedback", result.assignment, result.student) / f"{notebook}.html"


def write_feedback(course: Course, assignment: str, results: Sequence[Result], keep_current: bool = False) -> None:
    """A page for each graded notebook of the class, where `nbgrader release_feedback` looks for it.

    Old pages are withdrawn. A submission with a problem gets none, and one whose page cannot be written gets that as
    its problem.
    """
    withdrawn = old_pages.withdraw(course, assignment, results)
    if keep_current:
        written = {r.student for r in results if any(course.path("feedback", assignment, r.student).glob("*.html"))}
        written -= {*withdrawn}
        results = [result for result in results if result.needs_instructor or result.student not in written]
    results = [result for result in results if not result.problem]
    with course.gradebook() as book:
        comments = read_comments(book, assignment)
    for result in track(results, f"Writing feedback on {assignment}", len(results)):
        try:
            _write_pages(course, result, comments)
        except OSError as error:
            result.problem = submissions.problem(course, error)


def _write_pages(course: Course, result: Result, comments: Mapping[tuple[str, str], dict[str, str]]) -> None:
    where = result.assignment, result.student
    for name, notebook in templates.read_notebooks(course.path("autograded", *where)).items():
        html = page(result, name, notebook, comments.get((result.student, name), {}))
        write_atomically(page_path(course, result, name), html)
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


def page(result: Result, name: str, notebook: NotebookNode, comments: dict[str, str]) -> str:
    checks = [check for check in result.checks if check.notebook == name]
    comments = comments | {key: "" for check in checks if check.stale for key in (check.id, check.part)}
    sections, blocks = [Section("")], {}
    for cell in notebook.cells:
        key = cell_id(cell)
        if title := section_title(cell):
            sections.append(Section(title))
        if is_task(cell) or (not is_locked(cell) and (key or cell.source.strip())):
            blocks[key] = Block(key, _source(cell), [*_outputs(cell)], comments.get(key, ""))
            sections[-1].blocks.append(blocks[key])
        for check in (check for check in checks if check.id == key):
            if check.part not in blocks:
                blocks[check.part] = Block(check.part, Markup(), [], "")
                sections[-1].blocks.append(blocks[check.part])
            blocks[check.part].checks.append(check)
    sections = [section for section in sections if section.blocks]
    marks, style = old_pages.marks_digest(result), _formatter.get_style_defs()
    return render("feedback.html", result=result, name=name, sections=sections, marks=marks, code_style=style)


def section_title(cell: NotebookNode) -> str:
    """The last heading in a prompt, without its points."""
    titles = [] if is_task(cell) else headings(cell)
    return re.sub(r"\s*\([\d.]+ points?\)|[`*]", "", titles[-1][1]) if titles else ""


def _source(cell: NotebookNode) -> Markup:
    if cell.cell_type == "code":
        return Markup(highlight(cell.source, PythonLexer(stripnl=False), _formatter))
    html = str(_markdown(public_text(cell)))
    for name, bundle in cell.get("attachments", {}).items():
        html = html.replace(f'src="attachment:{name}"', f'src="{_image(bundle)}"')
    return Markup(f'<div class="prose">{html}</div>')


def _outputs(cell: NotebookNode) -> Iterator[tuple[str, str]]:
    """(kind, content). A student's HTML output is shown by its text form, so that nothing of theirs is markup."""
    for output in cell.get("outputs", []):
        if output.output_type == "error":
            yield "error", error_text(output)
        elif image := _image(output.get("data", {})):
            yield "image", image
        elif text := output.get("text") or output.get("data", {}).get("text/plain"):
            yield "text", strip_ansi(str(text))


def _image(bundle: NotebookNode) -> str:
    for kind in _IMAGES:
        if isinstance(data := bundle.get(kind), str):
            encoded = base64.b64encode(data.encode(errors="replace")).decode() if "svg" in kind else data
            return f"data:{kind};base64,{re.sub('[^A-Za-z0-9+/=]', '', encoded)}"
    return ""
