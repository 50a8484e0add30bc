"""Finding the work for each answer whose own cell is blank or gone."""

from dataclasses import replace
from itertools import takewhile

from doublesix.repair import code
from doublesix.repair.cells import PLACEHOLDER, Cell, Notes, Slot
from doublesix.repair.matching import combine, in_order
from doublesix.repair.splits import DRAWS

FOR_MARKER = "*No answer was found here. It may be in another cell of this notebook.*"


def find_answers(cells: list[Cell], slots: list[Slot], notes: Notes) -> None:
    """Changes `cells` in place. A name that a cell defines is better evidence than where the cell stands."""
    waiting = _unanswered(cells, slots)
    for search in (_by_definition, _by_place, _in_another_answer, _stray_plot):
        for slot in list(waiting):
            stub = _holder(cells, slot)
            if found := search(cells, slot, slots):
                found.slot = slot
                waiting.remove(slot)
                if found not in cells:
                    cells.insert(_place(cells, slot), found)
                if stub:
                    cells.remove(stub)
                if stub or found.name == slot.name:
                    notes.add("Answers written outside their answer cell were graded in its place", slot)


def refer_to_marker(cells: list[Cell], slots: list[Slot], notes: Notes) -> None:
    """nbgrader gives a blank written answer 0 unseen, so one that may be in another cell is not left blank.

    Nor is one whose cell is missing: the question may have been added, or split off, after the student began.
    """
    if not (blanks := [slot for slot in _unanswered(cells, slots) if slot.written]):
        return
    strays = [cell for cell in _own(cells) if cell.kind != "code" or code.is_prose(cell.source)]
    guessed = [cell for cell in cells if cell.slot and cell.slot.written and cell.name != cell.slot.name]
    guessed = [cell for cell in guessed if cell.slot not in blanks]
    for slot in blanks:
        stub = _holder(cells, slot)
        if stub and stub.name == slot.name and stub in in_order(cells):
            doubtful = any(len(cell.source.split()) >= 15 for cell in strays if cell.kind != "code")
        else:
            doubtful = not stub or bool(strays or guessed)
        if doubtful:
            cells.insert(_place(cells, slot), replace(_stand_in(slot, FOR_MARKER), for_marker=True))
            if stub:
                cells.remove(stub)
            notes.add("Written answers that are blank, but may be in another cell, were left to the marker", slot)


def _stand_in(slot: Slot, source: str) -> Cell:
    return Cell(slot.kind, source, tag=slot.released.metadata.nbgrader, slot=slot)


def _unanswered(cells: list[Cell], slots: list[Slot]) -> list[Slot]:
    answered = {cell.slot for cell in cells if cell.slot and cell.slot.answer and not cell.is_blank(cell.slot)}
    return [slot for slot in slots if slot.answer and slot not in answered]


def _holder(cells: list[Cell], slot: Slot) -> Cell | None:
    return next((cell for cell in cells if cell.slot is slot), None)


def _own(cells: list[Cell]) -> list[Cell]:
    """Not a cell of an earlier release that the master no longer has."""
    return [cell for cell in cells if not cell.slot and PLACEHOLDER.sub("", cell.source).strip() and not cell.as_issued]


def _is_prose(cell: Cell) -> bool:
    return code.is_prose(cell.source) if cell.kind == "code" else not code.acts(cell.source)


def _place(cells: list[Cell], slot: Slot) -> int:
    """Where the first of the master's later cells stands."""
    steady = in_order(cells)
    later = (at for at, cell in enumerate(cells) if cell in steady and cell.slot and cell.slot.index > slot.index)
    return next(later, len(cells))


def _beside(cells: list[Cell], slot: Slot) -> list[Cell]:
    """The student's own cells between the master's cells on either side of this slot."""
    steady, above = in_order(cells), cells[: _place(cells, slot)]
    return _own(list(takewhile(lambda cell: cell not in steady or cell.slot is slot, reversed(above)))[::-1])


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
        found = [cell for cell in beside if _is_prose(cell)]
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


def _in_another_answer(cells: list[Cell], slot: Slot, slots: list[Slot]) -> Cell | None:
    """Two answers in one cell. The stub must not overwrite the work, nor the test come before it."""
    for cell in cells:
        host = cell.slot
        if host and host.answer and not host.written and slot.wanted and slot.wanted <= cell.binds - host.wanted:
            if host.index < slot.index:
                return _stand_in(slot, f"# This is answered above, in the cell for {host.label}.")
            return _stand_in(slot, code.up_to(cell.code, slot.wanted))
    return None


def _stray_plot(cells: list[Cell], slot: Slot, slots: list[Slot]) -> Cell | None:
    """A plot defines no name. It is the answer if it is just below the test, or the only one for a missing cell."""
    if slot.written or slot.wanted:
        return None
    plots = [cell for cell in _own(cells) if DRAWS.search(cell.source) and code.acts(cell.code)]
    for test in slots[slot.index + 1 : slot.index + 2]:
        for cell in _beside(cells, test) if test.locked and test.kind == "code" else []:
            if cell in plots:
                return cell
    return plots[0] if len(plots) == 1 and not _holder(cells, slot) else None
