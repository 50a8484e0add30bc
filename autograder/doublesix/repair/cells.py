"""The student's cells, the master's places for them, and the record of what was repaired."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from nbformat import NotebookNode
from nbgrader import utils

from doublesix.notebooks.cells import cell_id
from doublesix.notebooks.templates import Template
from doublesix.repair import code

PLACEHOLDER = re.compile(r"# YOUR CODE HERE|YOUR (?:CODE|ANSWER) HERE|raise NotImplementedError(?:\(\))?")
_IDLE = re.compile(rf"^[ \t]*(#.*|pass$)|{PLACEHOLDER.pattern}", re.MULTILINE)
_MASTER_ONLY = re.compile(
    r"^[^\n]*BEGIN (HIDDEN TESTS|MARK SCHEME)(?:(?!BEGIN ).)*?END \1[^\n]*|^[ \t]*# (?:BEGIN|END) GENERATED[^\n]*"
    r"|<!-- /?generated[^<>]*-->",
    re.MULTILINE | re.DOTALL,
)


@dataclass(eq=False)
class Slot:
    """One cell of the master."""

    index: int
    graded: NotebookNode
    released: NotebookNode
    kind: str
    text: str
    """As students got it."""
    gist: str
    name: str
    """The grade_id, or "" for a cell that nbgrader takes no notice of."""
    answer: bool
    locked: bool
    wanted: frozenset[str] = frozenset()
    """The names that a code answer is to define."""

    @property
    def written(self) -> bool:
        return self.answer and self.kind != "code"

    @property
    def label(self) -> str:
        return self.name or f"cell {self.index + 1}"


@dataclass(eq=False)
class Cell:
    """One cell of the student's, and the slot that it has been found to fill."""

    kind: str
    source: str
    id: str = ""
    tag: dict[str, Any] = field(default_factory=dict)
    """Its nbgrader metadata."""
    attachments: dict[str, Any] = field(default_factory=dict)
    slot: Slot | None = None
    for_marker: bool = False
    """It is no answer, but stands in for one that may be in another cell."""

    @property
    def name(self) -> str:
        return self.tag.get("grade_id", "")

    @property
    def code(self) -> str:
        return self.source if self.kind == "code" else code.unfenced(self.source)

    @property
    def binds(self) -> frozenset[str]:
        """Text defines nothing, unless it is really code."""
        return code.names(self.code).binds if self.kind == "code" or code.parse(self.code) else frozenset()

    @property
    def as_issued(self) -> bool:
        """Whether its own checksum shows it unchanged since it was released, be that in an earlier release."""
        cell = NotebookNode(cell_type=self.kind, source=self.source, metadata=NotebookNode(nbgrader=self.tag))
        try:
            return bool(self.tag["checksum"] == utils.compute_checksum(cell))
        except (KeyError, TypeError, ValueError, OverflowError):
            return False

    def is_stub(self, slot: Slot) -> bool:
        return gist(self.source) == slot.gist or (bool(PLACEHOLDER.search(self.source)) and self.as_issued)

    def is_blank(self, slot: Slot) -> bool:
        """Comments are no answer where names are to be defined."""
        filler = _IDLE if slot.wanted else PLACEHOLDER
        return gist(filler.sub("", self.source)) in ("", gist(filler.sub("", slot.text))) or self.is_stub(slot)


class Notes:
    """One sentence for each kind of repair, which ends by naming the cells that needed it."""

    def __init__(self) -> None:
        self._cells: dict[str, dict[str, None]] = {}

    def add(self, repair: str, slot: Slot) -> None:
        self._cells.setdefault(repair, {})[slot.label] = None

    def sentences(self) -> list[str]:
        return [f"{repair}: {listing(cells)}." for repair, cells in self._cells.items()]


def listing(items: Iterable[str], most: int = 6) -> str:
    every = list(items)
    return ", ".join(every[:most]) + (f" and {len(every) - most} more" if len(every) > most else "")


def without_pictures(text: str) -> str:
    """Colab pastes a picture into a cell's text, as a `data:` address."""
    return re.sub(r"data:image/[\w.+-]+;base64,[A-Za-z0-9+/=]+|attachment:[\w.-]+", "", text)


def visible(text: str) -> str:
    """Without what only a master has: hidden tests, mark schemes and the marks around generated regions."""
    return _MASTER_ONLY.sub("", text) if "BEGIN " in text or "generated" in text else text


@lru_cache(maxsize=256)
def gist(text: str) -> str:
    """Equal for two texts that differ only in spacing."""
    return "".join(without_pictures(visible(text)).split())


def likeness(one: str, other: str) -> float:
    """From 0 to 1: the share of their pairs of neighbouring words that two texts have in common."""
    first, second = _pairs(one), _pairs(other)
    return 2 * len(first & second) / (len(first) + len(second) or 1)


@lru_cache(maxsize=256)
def _pairs(text: str) -> set[tuple[str, str]]:
    words = re.findall(r"\w+", without_pictures(visible(text)))
    return set(zip(["", *words], words, strict=False))


@lru_cache(maxsize=64)
def slots_of(template: Template) -> list[Slot]:
    slots = []
    for index, (graded, released) in enumerate(zip(template.graded.cells, template.released.cells, strict=True)):
        answer = utils.is_solution(graded)
        locked = not answer and (utils.is_locked(graded) or utils.is_task(graded))
        name, text = cell_id(graded), released.source
        slots.append(Slot(index, graded, released, graded.cell_type, text, gist(text), name, answer, locked))
    _find_wanted([slot for slot in slots if slot.kind == "code"])
    return slots


def _find_wanted(slots: list[Slot]) -> None:
    """An answer is to define what its stub is first to define or name, and what tests use that nothing provides."""
    known: set[str] = set()
    answers: list[Slot] = []
    for slot in slots:
        names = code.names(slot.graded.source)
        if slot.answer:
            comments = " ".join(re.findall("#.*", slot.text))
            slot.wanted = names.binds | (set(re.findall(r"(?<![.\w])[A-Za-z]\w*_\w+", comments)) - known)
            answers.append(slot)
        elif answers:
            quoted = set(re.findall(r"[\"'](\w+)[\"']", slot.text)) & set(re.findall(r"\w+", answers[-1].text))
            for name in (names.reads | quoted) - known:
                owner = next((each for each in reversed(answers) if re.search(rf"\b{name}\b", each.text)), answers[-1])
                owner.wanted |= {name}
            known |= names.reads | quoted
        known |= names.binds | slot.wanted
