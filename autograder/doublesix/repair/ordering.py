"""Putting cells in an order that runs: the master's order, with each helper above the answer that needs it."""

from doublesix.repair import code
from doublesix.repair.cells import Cell, Notes, Slot
from doublesix.repair.matching import in_order


def arrange(cells: list[Cell], slots: list[Slot], notes: Notes) -> list[Cell]:
    """Every slot is filled afterwards, but for ordinary cells of the master that nothing needs."""
    steady = in_order(cells)
    groups: dict[Slot | None, list[Cell]] = {None: []}
    home: Cell | None = None
    moved: Cell | None = None
    for cell in cells:
        if cell.slot:
            groups[cell.slot] = [cell]
            home, moved = (cell, None) if cell in steady else (home, cell)
            if moved and cell.slot.name:
                notes.add("Cells that had been moved were put back in order", cell.slot)
        else:
            leader = moved if moved and _continues(cell, moved, home) else home
            groups[leader.slot if leader else None].append(cell)

    for slot in slots:
        if slot not in groups and (slot.name or _is_needed(slot, cells)):
            groups[slot] = [Cell(slot.kind, slot.text, tag=slot.released.metadata.get("nbgrader", {}), slot=slot)]
            blank = "Answer cells that were missing, with no answer found elsewhere, were put back blank"
            notes.add(blank if slot.answer else "Cells that had been deleted were put back", slot)
    ordered = [cell for slot in [None, *slots] for cell in groups.get(slot, [])]
    return _Schedule(ordered, cells, notes).cells


def _continues(cell: Cell, moved: Cell, home: Cell | None) -> bool:
    """Whether a cell belongs with the moved answer above it, rather than with the cell that was there before."""
    if not moved.slot or not moved.slot.answer or cell.kind != moved.kind:
        return False
    reads = code.names(cell.source).reads
    if not (home and home.slot and home.slot.answer):
        return moved.slot.written or bool(reads & moved.binds)
    return bool(reads & moved.binds) and not (reads | cell.binds) & home.binds


def _is_needed(slot: Slot, cells: list[Cell]) -> bool:
    """An unlocked cell is the student's to delete or replace, unless that leaves its names undefined."""
    if slot.kind != "code":
        return False
    running = [cell for cell in cells if cell.kind == "code"]
    lost = code.names(slot.text).binds.difference(*(cell.binds for cell in running))
    sources = [cell.slot.graded.source if cell.slot and cell.slot.locked else cell.source for cell in running]
    return any(lost & code.names(source).reads for source in sources)


class _Schedule:
    """Goes down the notebook keeping track of what is defined, and fetches what an answer or its test would lack."""

    def __init__(self, ordered: list[Cell], original: list[Cell], notes: Notes) -> None:
        self.cells: list[Cell] = []
        self._original, self._notes = original, notes
        self._known: set[str] = set()
        self._spare = [cell for cell in ordered if not cell.slot]
        """Own cells that have not run yet, or ran before what they need was defined."""
        self._defined = {name for cell in ordered for name in self._names(cell).binds}
        owed: dict[str, Slot] = {}
        for cell in ordered:
            slot, names = cell.slot, self._names(cell)
            if slot and slot.answer and not slot.written:
                self._fetch(names.reads_now | code.used_too_early(cell.code), slot)
                owed |= dict.fromkeys(names.reads | slot.wanted, slot)
            elif slot and slot.locked and slot.kind == "code":
                for name in sorted(owed):
                    self._fetch(frozenset([name]), owed[name])
                owed.clear()
            if slot or cell in self._spare:
                self._run(cell)

    @staticmethod
    def _names(cell: Cell) -> code.Names:
        if (cell.slot or cell).kind != "code":
            return code.Names(frozenset())
        return code.names(cell.slot.text if cell.slot and cell.slot.locked else cell.code)

    def _run(self, cell: Cell) -> None:
        names = self._names(cell)
        self.cells.append(cell)
        if cell.slot or (cell.kind == "code" and names.reads_now & self._defined <= self._known):
            self._known |= names.binds
            if not cell.slot:
                self._spare.remove(cell)

    def _fetch(self, names: frozenset[str], answer: Slot, depth: int = 0) -> None:
        for name in sorted(names):
            if name in self._known or depth > 20 or not (helper := self._provider(name, answer)):
                continue
            self._notes.add("Code that an answer needs was moved to where it runs in time for", answer)
            helper.source, helper.kind = helper.code, "code"
            if helper in self.cells:
                self.cells.remove(helper)
            self._known |= helper.binds
            self._fetch(code.names(helper.source).reads, answer, depth + 1)
            self.cells.append(helper)

    def _provider(self, name: str, answer: Slot) -> Cell | None:
        in_the_answer = any(name in cell.binds for cell in self._original if cell.slot is answer)
        for cell in sorted(self._spare, key=lambda cell: cell.kind != "code"):
            if name in cell.binds and not in_the_answer:
                self._spare.remove(cell)
                return cell
        # An answer that the student had put above this one goes back down, but what it lent to this one stays.
        for cell in self._original:
            if cell.slot is answer:
                break
            if cell.slot and cell.slot.answer and cell.slot.index > answer.index and name in self._names(cell).binds:
                return Cell("code", code.up_to(cell.code, frozenset([name])))
        # What is imported or defined further down was there when the student ran the cells in another order.
        if not any(cell.slot and name in cell.slot.wanted for cell in self._original):
            for cell in self._original:
                if cell.kind == "code" and name in cell.binds and (found := code.declarations(cell.code).get(name)):
                    return Cell("code", found)
        return None
