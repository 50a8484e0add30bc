"""What is a student's own in a submission, and what is ours in the solutions."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from nbformat import NotebookNode
from nbgrader.utils import is_locked, is_solution
from pygments.lexers import PythonLexer, find_lexer_class

from doublesix.course import starter, submissions
from doublesix.course.folder import Course
from doublesix.grading.assignment import Assignment
from doublesix.notebooks.cells import cell_id, public_text
from doublesix.notebooks.templates import read_notebook, read_notebooks
from doublesix.repair import repair
from doublesix.similar import outputs, phrases
from doublesix.similar.outputs import Output
from doublesix.similar.phrases import Passage


@dataclass
class OwnWork:
    name: str
    code: list[Passage] = field(default_factory=list)
    prose: list[Passage] = field(default_factory=list)
    strings: list[Passage] = field(default_factory=list)
    """All those in the code, read as one written answer, so that a habit counts once."""
    outputs: dict[Output, tuple[str, str]] = field(default_factory=dict)
    mistakes: dict[str, str] = field(default_factory=dict)
    """Each with what the student was told."""

    @property
    def numbers(self) -> set[float]:
        return {number for passage in self.code for number in passage.numbers}


class Reader:
    """Reads an assignment's notebooks, and leaves out whatever is in the released ones."""

    def __init__(self, course: Course, assignment: Assignment) -> None:
        self.course, self.assignment = course, assignment
        released = [template.released for template in assignment.templates.values()]
        language = released[0].metadata.get("kernelspec", {}).get("language", "")
        self.lexer = (find_lexer_class({"r": "S"}.get(language.lower(), language.title())) or PythonLexer)()
        cells = [cell for notebook in released for cell in notebook.cells]
        self.given = {cell.source for cell in cells if not is_solution(cell)}
        passages = [self._cut(cell.cell_type, "", cell.source) for cell in cells]
        passages += [phrases.prose("", passage.strings) for passage in passages]
        self.supplied = {piece for passage in passages for piece in (*passage.phrases, *passage.traits)}
        self.shown = {output for notebook in released for output in outputs.by_chance(notebook.cells)}

    def submission(self, student: str) -> OwnWork:
        files = submissions.handed_in(self.course, self.assignment.name, student)
        repaired = repair(files, self.assignment.templates)
        work = self._work(student, repaired.notebooks.values())
        for path in repaired.sources.values():
            saved = outputs.by_chance(outputs.saved_cells(path))
            work.outputs |= {output: text for output, text in saved.items() if output not in self.shown}
        return work

    def solutions(self) -> OwnWork:
        """The course's masters and extras, and those that doublesix publishes if the assignment is one of them."""
        name = self.assignment.name
        notebooks = [*read_notebooks(self.course.path("source", name)).values()]
        extras = [self.course.root / "extras" / f"{title}.ipynb" for title in self.assignment.templates]
        notebooks += [read_notebook(path) for path in extras if path.is_file()]
        if name in starter.ASSIGNMENTS:
            notebooks += [read_notebook(starter.STARTER / at / f"{name}.ipynb") for at in (f"source/{name}", "extras")]
        return self._work("the solutions", notebooks)

    def usual_numbers(self) -> set[float]:
        """Those in the answers of this term's masters."""
        return self._work("", read_notebooks(self.course.path("source", self.assignment.name)).values()).numbers

    def _work(self, name: str, notebooks: Iterable[NotebookNode]) -> OwnWork:
        """A cell that the student added joins the answer above it, so splitting a cell changes nothing."""
        work = OwnWork(name)
        for notebook in notebooks:
            texts: dict[tuple[str, str], list[str]] = {}
            title = "added cells"
            for cell in notebook.cells:
                title = cell_id(cell) if is_solution(cell) else title
                if is_solution(cell) or not (is_locked(cell) or cell.source in self.given):
                    texts.setdefault((cell.cell_type, title), []).append(public_text(cell))
            for (kind, title), sources in texts.items():
                passage = self._own(self._cut(kind, title, "\n\n".join(sources)))
                (work.code if kind == "code" else work.prose).append(passage)
        work.strings = [self._own(phrases.prose("the code's strings", "\n".join(one.strings for one in work.code)))]
        return work

    def _own(self, passage: Passage) -> Passage:
        passage.phrases = {key: spans for key, spans in passage.phrases.items() if key not in self.supplied}
        passage.traits -= self.supplied
        return passage

    def _cut(self, kind: str, title: str, text: str) -> Passage:
        return phrases.code(title, text, self.lexer) if kind == "code" else phrases.prose(title, text)
