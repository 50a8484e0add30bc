"""Who is in which queue at one moment, in what order, and who is marked with whom."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

from doublesix.course.gradebook import Key
from doublesix.course.marking.records import Records
from doublesix.desk.offers import Merged
from doublesix.desk.order import by_likeness
from doublesix.desk.outline import MarkedPart
from doublesix.desk.work import Works
from doublesix.grading.results import CheckResult

Cell = tuple[str, Key]
"""A student and a part."""

NEED_A_PERSON = {
    "doubts": "Doubts",
    "stale": "Stale marks",
    "flags": "Typed in, or flagged",
    "faults": "Grader's errors",
    "offers": "Conflicts from packs",
}


class QueueEntry(NamedTuple):
    student: str
    key: Key
    shown: dict[str, Any]


class Queues:
    """There is one for each part, named by its key, and one for each kind of thing that needs a person."""

    def __init__(
        self,
        parts: Mapping[Key, MarkedPart],
        records: Records,
        works: Works,
        present: set[str],
        offers: Mapping[Cell, Sequence[Merged]],
    ) -> None:
        self.parts, self.records, self.works, self.present, self.offers = parts, records, works, present, offers
        self.cells: dict[str, list[Cell]] = {name: [] for name in [*parts, *NEED_A_PERSON]}
        students = sorted(present & records.marks.keys(), key=lambda student: records.marks[student].submission)
        for key in parts:
            for cell in ((student, key) for student in students if key in records.marks[student].cells):
                for name in key, *self._needs(cell):
                    self.cells[name].append(cell)

    def progress(self) -> list[dict[str, Any]]:
        found = []
        for kind in "question", "person", "automatic":
            for name in (name for name in self.cells if self.kind(name) == kind):
                title = NEED_A_PERSON.get(name) or self.parts[name].title
                done = sum(self._done(name, cell) for cell in self.cells[name])
                found.append({"id": name, "title": title, "kind": kind, "done": done, "total": len(self.cells[name])})
        return found

    def kind(self, name: str) -> str:
        return "person" if name in NEED_A_PERSON else "automatic" if self.parts[name].test else "question"

    def entries(self, name: str) -> list[QueueEntry]:
        if not (cells := self.cells.get(name)):
            return []
        groups: dict[Cell, str] = {}
        if self.kind(name) == "question":
            answered = [cell for cell in cells if self._waits(name, cell)]
            cells = [answered[at] for at in by_likeness(tuple(map(self._text, answered)))]
            cells += [cell for cell in self.cells[name] if not self._waits(name, cell)]
            groups = self._groups(answered)
        else:
            order = {key: at for at, key in enumerate(self.parts)}
            cells = sorted(cells, key=lambda cell: (order[cell[1]], self._finding(cell)))
        return [QueueEntry(*cell, self._shown(name, cell) | {"group": groups.get(cell, "")}) for cell in cells]

    def _needs(self, cell: Cell) -> list[str]:
        check = self._check(cell) if self.parts[cell[1]].test else None
        needs = {
            "doubts": check and check.doubt,
            "stale": self._stale(cell),
            "flags": check and check.flags and check.status != "error",
            "faults": check and check.status == "error" and not check.doubt,
            "offers": cell in self.offers,
        }
        return [name for name in needs if needs[name]]

    def _waits(self, name: str, cell: Cell) -> bool:
        """Whether this queue wants a mark by hand for it."""
        if self.kind(name) == "question":
            return self.records.marks[cell[0]].cells[cell[1]].automatic is None
        return name in ("doubts", "flags", "faults")

    def _done(self, name: str, cell: Cell) -> bool:
        if self.kind(name) == "automatic":
            return True
        marked = self.records.marks[cell[0]].cells[cell[1]].manual is not None
        return name != "offers" and not self._stale(cell) and (marked or not self._waits(name, cell))

    def _groups(self, cells: Sequence[Cell]) -> dict[Cell, str]:
        """Only the notebooks of those whose answer is the same are opened."""
        bases = {cell: self.records.known_of(cell[0]).shown.get(cell[1]) for cell in cells if not self._stale(cell)}
        shared = Counter(bases.values())
        groups = {}
        for (student, key), basis in bases.items():
            if basis and shared[basis] > 1:
                facts = basis, self.works.likeness(student, self._stamp(student), key)
                groups[student, key] = hashlib.sha256(ascii(facts).encode()).hexdigest()[:12]
        return groups

    def _shown(self, name: str, cell: Cell) -> dict[str, Any]:
        student, key = cell
        submission, check = self.records.marks[student].submission, self._check(cell)
        shown = {"id": f"{submission}/{key}", "submission": submission, "key": key, "needs": self._waits(name, cell)}
        shown |= {"stamp": self._stamp(student)[:12], "mistakes": []}
        if check and self.kind(name) == "automatic" and check.status != "error":
            shown["mistakes"] = check.mistakes
        if name == "offers":
            against = self.records.state(student, key).version
            shown["offers"] = [
                asdict(one.mark) | {"reason": one.reason, "against": against} for one in self.offers[cell]
            ]
        return shown

    def _finding(self, cell: Cell) -> tuple[bool, list[str], str, float]:
        """For sorting: lost points first, and the same mistake together."""
        check = self._check(cell)
        return (check.status == "passed", check.mistakes, check.doubt, check.score) if check else (True, [], "", 0)

    def _check(self, cell: Cell) -> CheckResult | None:
        return self.works.checks(cell[0], self._stamp(cell[0])).get(cell[1])

    def _stamp(self, student: str) -> str:
        return self.records.known_of(student).stamp

    def _stale(self, cell: Cell) -> bool:
        return cell[1] in self.records.known_of(cell[0]).stale

    def _text(self, cell: Cell) -> str:
        basis = self.records.known_of(cell[0]).shown.get(cell[1])
        return basis.answer if basis else ""
