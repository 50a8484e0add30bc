"""What a student's graded notebook has for a part: the answer, the cells that it is about, and what checks found."""

import hashlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

import nbformat
from nbformat import NotebookNode
from nbgrader.utils import is_grade, is_solution

from doublesix.course import saved_results, submissions
from doublesix.course.folder import Course
from doublesix.course.gradebook import Key, key_of
from doublesix.course.provenance.by_hand import stands_in
from doublesix.desk.outline import MarkedPart
from doublesix.errors import Problem, Refusal
from doublesix.grading.cell_scores import read_checks
from doublesix.grading.results import CheckResult
from doublesix.notebooks.cells import cell_id, check_line, is_test
from doublesix.notebooks.formgrader import restore
from doublesix.pages import markup

_KEPT = 20_000


class Excerpt(NamedTuple):
    answer: list[NotebookNode]
    about: list[NotebookNode]
    rest: list[NotebookNode]
    checks: list[CheckResult]


class Works:
    """A `stamp` is the digest of a student's graded notebooks. What was worked out for one is remembered."""

    def __init__(self, course: Course, assignment: str, parts: Mapping[Key, MarkedPart]) -> None:
        self.course, self.assignment, self.parts = course, assignment, parts
        self.checks = lru_cache(_KEPT)(self._checks)
        self.likeness = lru_cache(_KEPT)(self._likeness)

    def shown(self, student: str, key: Key) -> dict[str, Any]:
        stamp = submissions.autograded_digest(self.course, self.assignment, student)
        work = self._work(student, self.parts[key], self._checks(student, stamp))
        folder = self.course.path("autograded", self.assignment, student)
        return {
            "answer": [markup.cell(cell, folder) for cell in work.answer],
            "outputs": [markup.output(output, folder) for cell in work.about for output in cell.get("outputs", [])],
            "about": [markup.cell(cell, folder, outputs=False) for cell in work.about],
            "rest": [markup.cell(cell, folder, outputs=False) for cell in work.rest],
            "findings": [_finding(check) for check in work.checks],
        }

    def _checks(self, student: str, stamp: str) -> dict[Key, CheckResult]:
        """As the grader left them, whichever it was."""
        saved = saved_results.load(self.course, self.assignment, student)
        checks = saved.checks if saved and saved.stamp == stamp else []
        if not checks:
            with suppress(Refusal, AttributeError, TypeError, ValueError):  # showing the work says that it is damaged
                for name in dict.fromkeys(part.notebook for part in self.parts.values()):
                    checks += read_checks(name, self._read(student, name), self.course.checks)
        return {key_of(check.notebook, check.id): check for check in checks}

    def _likeness(self, student: str, stamp: str, key: Key) -> str:
        """The same for students whom one mark may serve, given that their answer cells are the same.

        Where the code is being marked, or no check vouches for it, it must be the same too, with its outputs.
        Otherwise it is enough that the checks found the same in it.
        """
        part = self.parts[key]
        try:
            work = self._work(student, part, self.checks(student, stamp))
        except Problem:
            return student
        checked = set() if part.whole else {check.part for check in work.checks if check.status != "error"}
        cells = [cell for cell in work.answer + work.about if cell in work.answer or cell_id(cell) not in checked]
        facts: list[object] = [(check.id, check.score, check.mistakes, check.flags) for check in work.checks]
        for cell in cells:
            outputs = [[one.get(name) for name in ("text", "data", "evalue")] for one in cell.get("outputs", [])]
            facts.append((cell.source.strip(), outputs))
        return hashlib.sha256(ascii(facts).encode()).hexdigest()

    def _work(self, student: str, part: MarkedPart, checks: Mapping[Key, CheckResult]) -> Excerpt:
        name, master = part.notebook, part.master
        if not (placed := _placed(self._read(student, name).cells, master)):
            return Excerpt([], [], [], [CheckResult.absent(name, cell_id(master[part.place]), part.maximum)])
        tests = [part.place] if part.test else [at for at in part.about if is_test(master[at])]
        found = [checks[key] for at in tests if (key := key_of(name, cell_id(master[at]))) in checks]
        own = part.answer
        if part.test and found:  # a check may name its part
            own = next((at for at, cell in enumerate(master) if cell_id(cell) == found[0].part), own)
        answer, about = [] if own is None else placed.pop(own, []), part.about
        if lost := any(map(stands_in, answer)):
            about = sorted(placed)
        subject = [cell for at in about for cell in placed.pop(at, []) if _worth_showing(cell, master[at])]
        if part.test and not check_line(master[part.place]):
            subject += placed.pop(part.place, [])
        others = [cell for at in sorted(placed) for cell in placed[at] if _worth_showing(cell, master[at])]
        modules = self._modules(student)
        if part.whole or lost:
            return Excerpt(answer, subject + modules, others, found)
        return Excerpt(answer, subject, others + modules, found)

    def _modules(self, student: str) -> list[NotebookNode]:
        paths = sorted(self.course.path("autograded", self.assignment, student).glob("*.py"))
        given = self.course.path("source", self.assignment)
        own = [path for path in paths if not path.is_symlink() and path.is_file() and not (given / path.name).exists()]
        return [_code(f"# {path.name}\n{path.read_text('utf-8', errors='replace')}") for path in own]

    def _read(self, student: str, name: str) -> NotebookNode:
        """Without nbformat's validation, which takes ten times as long as reading."""
        path = self.course.path("autograded", self.assignment, student) / f"{name}.ipynb"
        try:
            return restore(nbformat.v4.reads(path.read_bytes()))
        except FileNotFoundError:
            if path.parent.exists():
                return NotebookNode(cells=[])
            raise Problem("This submission is not in autograded/. Run `doublesix grade`.") from None
        except (OSError, ValueError, AttributeError, TypeError) as error:
            raise Problem("Its notebook in autograded/ is damaged. Run `doublesix grade`.") from error


def _placed(cells: Sequence[NotebookNode], master: Sequence[NotebookNode]) -> dict[int, list[NotebookNode]]:
    """By their place in the master. One that the student added goes with the cell above it."""
    places = {cell_id(cell) or cell.source.strip(): at for at, cell in enumerate(master)}
    placed: dict[int, list[NotebookNode]] = {}
    at = 0
    for cell in cells:
        if name := cell_id(cell) or cell.source.strip():
            at = places.get(name, at)
            placed.setdefault(at, []).append(cell)
    return placed


def _worth_showing(cell: NotebookNode, given: NotebookNode) -> bool:
    """The student's own work, but for other written answers; and code that they were given, if it shows something."""
    if is_solution(cell):
        return cell.cell_type == "code" or not is_grade(cell)
    if not cell_id(cell) and cell.source.strip() != given.source.strip():
        return True
    return bool(cell.get("outputs")) and not is_test(cell)


def _code(source: str) -> NotebookNode:
    return NotebookNode(cell_type="code", source=source, metadata=NotebookNode(), outputs=[])


def _finding(check: CheckResult) -> dict[str, Any]:
    facts = {"id": check.id, "status": check.status, "score": check.score, "maximum": check.max_score}
    if check.doubt:  # its message is for the student
        certain = [f"Points that are not in doubt: {check.certain:g}."] * bool(check.certain)
        return facts | {"message": check.doubt, "flags": [*check.findings, *certain], "fault": check.fault}
    return facts | {"message": check.message, "flags": check.flags, "fault": check.fault}
