"""Finding which cell is which by its metadata, its id or its text, and settling between copies."""

import re
from collections import Counter

from doublesix.repair import splits
from doublesix.repair.cells import PLACEHOLDER, Cell, Notes, Slot, gist, likeness

_COUNTER = re.compile(r"(cell-?)?\d{0,4}")
"""An id that some tools give by position, so that it says nothing about the cell."""


def match(cells: list[Cell], slots: list[Slot], notes: Notes) -> list[Cell]:
    """Give each slot to one cell at most. A cell left with no slot is the student's own."""
    cells = splits.restore_given(cells, slots, notes)
    _claim(cells, slots)
    cells = splits.join_answers(cells, notes)
    steady = in_order(cells)
    for slot, count in Counter(cell.slot for cell in cells).items():
        if slot and count > 1:
            cells = _settle(cells, slot, steady, notes)
    return [piece for cell in cells for piece in _undo_edits(cell, notes)]


def in_order(cells: list[Cell]) -> set[Cell]:
    """The most cells that stand in the master's order. The others were moved."""
    return set(_chain([(cell, [cell.slot]) for cell in cells if cell.slot]))


def _chain(options: list[tuple[Cell, list[Slot]]]) -> dict[Cell, Slot]:
    """The longest rising sequence of slots, with at most one for each cell. A later copy beats an earlier one."""
    best: dict[int, tuple[int, dict[Cell, Slot]]] = {-1: (0, {})}
    for cell, slots in options:
        for slot in reversed(slots):
            weight, chain = best[max((at for at in best if at < slot.index), key=lambda at: best[at][0])]
            weight += 3 if slot.answer else 2
            if weight >= best.get(slot.index, best[-1])[0]:
                best[slot.index] = weight, chain | {cell: slot}
    return max(best.values(), key=lambda entry: entry[0])[1]


def _claim(cells: list[Cell], slots: list[Slot]) -> None:
    by_name = {slot.name: slot for slot in slots if slot.name}
    by_id = {id_: slot for slot in slots if not _COUNTER.fullmatch(id_ := slot.released.get("id", ""))}
    for cell in cells:
        cell.slot = by_name.get(cell.name) or by_id.get(cell.id)
    claims = Counter(cell.slot for cell in cells)
    for cell in cells:
        if cell.slot and claims[cell.slot] > 1 and _is_reused(cell, cell.slot, slots):
            claims[cell.slot] -= 1
            cell.slot, cell.tag = None, {}
    options = [(cell, [cell.slot] if cell.slot else _by_text(cell, slots, claims)) for cell in cells]
    chain = _chain(options)
    for cell, found in options:
        cell.slot = chain.get(cell) or (found[0] if len(found) == 1 else None)
    claims = Counter(cell.slot for cell in cells)
    for slot in slots:
        if not claims[slot] and not slot.answer:
            _claim_edited(cells, slot, slots)


def _is_reused(cell: Cell, slot: Slot, slots: list[Slot]) -> bool:
    """Whether a copy was only a way of getting a new cell, to write something else in."""
    if slot.answer:
        return not cell.binds & slot.wanted and any(cell.binds & other.wanted for other in slots)
    return gist(cell.source) not in slot.gist and likeness(cell.source, slot.text) < 0.3


def _by_text(cell: Cell, slots: list[Slot], claims: Counter[Slot | None]) -> list[Slot]:
    """A second copy is only worth knowing if it is a stub or a test, which could undo the student's work."""
    text = gist(cell.source)
    found = [slot for slot in slots if text and slot.gist == text]
    return [slot for slot in found if not claims[slot]] or [
        slot for slot in found if slot.answer or (slot.locked and len(text) > 60)
    ]


def _claim_edited(cells: list[Cell], slot: Slot, slots: list[Slot]) -> None:
    """Tests resemble one another, so a cell must be more like this slot than like any other."""
    free = [(likeness(cell.source, slot.text), cell) for cell in cells if not cell.slot]
    for score, cell in sorted(free, key=lambda entry: -entry[0])[:3]:
        if score >= 0.5 and all(likeness(cell.source, other.text) <= score for other in slots):
            cell.slot = slot
            return


def _settle(cells: list[Cell], slot: Slot, steady: set[Cell], notes: Notes) -> list[Cell]:
    """Keep the best copy in the slot. Another stays as the student's own cell if it holds anything new."""
    copies = [cell for cell in cells if cell.slot is slot]

    def merit(cell: Cell) -> tuple[float, ...]:
        if not slot.answer:
            return gist(cell.source) == slot.gist, cell in steady
        return not cell.is_blank(slot), cell.kind == slot.kind, bool(cell.binds & slot.wanted), cell in steady

    kept = max(reversed(copies), key=merit)
    if slot.name:
        notes.add("Extra copies of cells were set aside", slot)
    replacements: dict[Cell, list[Cell]] = {}
    for cell in copies:
        if cell is kept:
            continue
        cell.slot = None
        if gist(cell.source) == gist(kept.source) or (slot.answer and cell.is_blank(slot)):
            replacements[cell] = []
        elif slot.locked:
            replacements[cell] = [] if cell.as_issued else splits.additions(cell, slot)
        elif slot.answer and cell.kind == "code" and cell.binds & kept.binds & slot.wanted:
            notes.add("Different versions of an answer were run in order, so the last before its test counts", slot)
    cells = [piece for cell in cells for piece in replacements.get(cell, [cell])]
    if slot.written:
        start = end = cells.index(kept)
        while start and cells[start - 1] in copies:
            start -= 1
        while cells[end + 1 :] and cells[end + 1] in copies:
            end += 1
        combine(kept, cells[start : end + 1])
        cells[start : end + 1] = [kept]
    return cells


def combine(answer: Cell, pieces: list[Cell]) -> None:
    answer.source = "\n\n".join(piece.source for piece in pieces if PLACEHOLDER.sub("", piece.source).strip())
    answer.attachments = {name: data for piece in pieces for name, data in piece.attachments.items()}


def _undo_edits(cell: Cell, notes: Notes) -> list[Cell]:
    """The master's text wins in a locked cell. What the student added to it is kept beside it."""
    slot = cell.slot
    if not slot or not slot.locked or gist(cell.source) == slot.gist or cell.as_issued:
        return [cell]
    notes.add("Locked cells that had been edited were put back as released", slot)
    added = splits.additions(cell, slot)
    is_test = slot.graded.metadata.nbgrader.get("points") and slot.kind == "code"
    return [*added, cell] if is_test else [cell, *added]
