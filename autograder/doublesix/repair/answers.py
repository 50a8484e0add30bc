"""Finding the work for each answer whose own cell is blank or gone."""

from doublesix.repair import code
from doublesix.repair.cells import PLACEHOLDER, Cell, Notes, Slot
from doublesix.repair.matching import combine, in_order

_ADOPTED = "Answers written outside their answer cell were graded in its place"
_FOR_MARKER = "*The cell for this answer was missing. The answer may be in another text cell of this notebook.*"


def find_answers(cells: list[Cell], slots: list[Slot], notes: Notes) -> None:
    """Changes `cells` in place. A name that a cell defines is better evidence than where the cell stands."""
    for search in (_by_definition, _by_place, _elsewhere):
        for slot in _unanswered(cells, slots):
            stub = _holder(cells, slot)
            if found := search(cells, slot, slots):
                found.slot = slot
                if found not in cells:
                    cells.append(found)
                if stub:
                    cells.remove(stub)
                    notes.add(_ADOPTED, slot)


def _unanswered(cells: list[Cell], slots: list[Slot]) -> list[Slot]:
    answered = {cell.slot for cell in cells if cell.slot and cell.slot.answer and not cell.is_blank(cell.slot)}
    return [slot for slot in slots if slot.answer and slot not in answered]


def _holder(cells: list[Cell], slot: Slot) -> Cell | None:
    return next((cell for cell in cells if cell.slot is slot), None)


def _own(cells: list[Cell]) -> list[Cell]:
    """Not a cell of an earlier release that the master no longer has."""
    return [cell for cell in cells if not cell.slot and PLACEHOLDER.sub("", cell.source).strip() and not cell.as_issued]


def _beside(cells: list[Cell], slot: Slot) -> list[Cell]:
    """The student's own cells between the master's cells on either side of this slot."""
    steady, start = in_order(cells), 0
    for at, cell in enumerate(cells):
        if cell.slot and cell in steady:
            if cell.slot.index > slot.index:
                return _own(cells[start:at])
            if cell.slot.index < slot.index:
                start = at + 1
    return _own(cells[start:])


def _by_definition(cells: list[Cell], slot: Slot, slots: list[Slot]) -> Cell | None:
    """A cell that defines what the answer should, or that has kept a line which only this stub has."""
    if slot.written:
        return None
    others = "\n".join(other.text for other in slots if other is not slot)
    lines = {line for line in map(str.strip, slot.text.split("\n")) if len(line) > 20 and line not in others}
    found = [
        cell
        for cell in _own(cells)
        if cell.binds & slot.wanted or (any(line in cell.source for line in lines) and not cell.is_blank(slot))
    ]
    beside = _beside(cells, slot) if found else []
    return max(reversed(found), key=lambda cell: (cell.kind == "code", cell in beside), default=None)


def _by_place(cells: list[Cell], slot: Slot, slots: list[Slot]) -> Cell | None:
    if not _own(cells):
        return None
    beside, stub = _beside(cells, slot), _holder(cells, slot)
    after = slots[slot.index + 1 : slot.index + 2]
    shared = any(other.answer and other.kind == slot.kind and not _holder(cells, other) for other in after)
    if slot.written:
        found = [cell for cell in beside if not code.acts(cell.source)]
        found = found or [cell for cell in beside if cell.kind != "code" or not stub]
        if not found:
            return None
        found = found[:1] if shared else found
        combine(found[0], found)
        cells[:] = [cell for cell in cells if cell not in found[1:]]
        return found[0]
    if stub and slot.wanted:
        return None
    found = [cell for cell in beside if cell.kind == "code"] or [cell for cell in beside if code.acts(cell.code)]
    return max(found[:1] if shared else found, key=lambda cell: len(cell.source), default=None)


def _elsewhere(cells: list[Cell], slot: Slot, slots: list[Slot]) -> Cell | None:
    """The last resort. A stub must neither overwrite work in another answer nor pass for "no response"."""
    tag = slot.released.metadata.nbgrader
    if slot.written:
        strays = any(cell.kind != "code" for cell in _own(cells))
        return Cell(slot.kind, _FOR_MARKER) if strays and not _holder(cells, slot) else None
    for cell in cells:
        host = cell.slot
        if host and host.answer and not host.written and host is not slot and not cell.is_blank(host):
            names = (cell.binds & slot.wanted) - host.wanted
            if host.index < slot.index and names == slot.wanted and names:
                return Cell("code", f"# This is answered above, in the cell for {host.label}.", tag=tag)
            if host.index > slot.index and names == slot.wanted and names:
                return Cell("code", code.up_to(cell.code, names), tag=tag)
    if slot.wanted or _holder(cells, slot):
        return None
    strays_ = [cell for cell in _own(cells) if cell.kind == "code" and code.acts(cell.source)]
    return strays_[0] if len(strays_) == 1 else None
