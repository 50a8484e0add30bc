"""Parting cells that were merged, and joining cells that were split."""

import re
from dataclasses import replace

from doublesix.repair import code
from doublesix.repair.cells import Cell, Notes, Slot, gist, likeness, visible

JOINED = "Cells that had been split were joined again"
_MOST_PIECES = 6
DRAWS = re.compile(r"\.(plot|stem|hist|bar|barh|stairs|step|scatter|imshow|vlines|histplot)\(")
_OPENS = re.compile(r"\.(figure|subplots?)\(")
_LABELS = re.compile(r"\b(plt|ax\w*|fig)\.(set\w*|\w*title|[xy]label|legend|show)\(")


def restore_given(cells: list[Cell], slots: list[Slot], notes: Notes) -> list[Cell]:
    """Give each prompt and test a cell of its own, where its whole text is found inside one or across several."""
    gists = {gist(cell.source) for cell in cells}
    for slot in sorted(slots, key=lambda slot: -len(slot.gist)):
        if not slot.answer and slot.gist not in gists and len(slot.gist) >= 10:
            cells = _gather(cells, slot, notes) or _cut_out(cells, slot, notes) or cells
    return cells


def _gather(cells: list[Cell], slot: Slot, notes: Notes) -> list[Cell] | None:
    for start, first in enumerate(cells):
        text = ""
        for end, cell in enumerate(cells[start : start + _MOST_PIECES], start + 1):
            text += gist(cell.source)
            if not text or not slot.gist.startswith(text):
                break
            if text == slot.gist:
                notes.add(JOINED, slot)
                tag = next((each.tag for each in cells[start:end] if each.name), first.tag)
                return [*cells[:start], Cell(slot.kind, slot.text, tag=tag), *cells[end:]]
    return None


def _cut_out(cells: list[Cell], slot: Slot, notes: Notes) -> list[Cell] | None:
    """An ordinary cell of the master is the student's to add to, so it is only cut out of an nbgrader cell."""
    own = [cell for cell in cells if slot.name and cell.name == slot.name]
    for cell in own or cells:
        before, found, after = f"\n{cell.source}\n".partition(f"\n{slot.text.strip()}\n")
        if not found or cell.as_issued or not (slot.locked or cell.name or slot.kind != "code"):
            continue
        if slot.kind == "code" and re.match(r"\n*[ \t]+[^\s#]", after):
            continue
        if slot.locked or cell.name:
            notes.add("Text that shared a cell with a prompt or test was given a cell of its own", slot)
        rest = replace(cell, id="", tag={} if own else cell.tag)
        pieces = [
            replace(rest, source=before.strip("\n")),
            Cell(slot.kind, slot.text, tag=slot.released.metadata.get("nbgrader", {})),
            replace(rest, source=after.strip("\n")),
        ]
        at = cells.index(cell)
        return [*cells[:at], *(piece for piece in pieces if piece.source.strip()), *cells[at + 1 :]]
    return None


def join_answers(cells: list[Cell], notes: Notes) -> list[Cell]:
    """Join the pieces of an answer that would not work apart, or that all carry its metadata."""
    cells, start = list(cells), 0
    while start < len(cells) - 1:
        for end in range(start + 2, min(start + _MOST_PIECES, len(cells)) + 1):
            pieces = cells[start:end]
            slots = {piece.slot for piece in pieces if piece.slot}
            if len(slots) > 1 or not all(slot.answer for slot in slots) or any(p.kind != "code" for p in pieces):
                start += 1
                break
            if _belong_together(pieces):
                owner = next((piece for piece in pieces if piece.slot), pieces[0])
                cells[start:end] = [replace(owner, source="\n".join(piece.source for piece in pieces))]
                for slot in slots:
                    notes.add(JOINED, slot)
                break
        else:
            start += 1
    return cells


def _belong_together(pieces: list[Cell]) -> bool:
    head, tail = pieces[0], pieces[1]
    whole = "\n".join(piece.source for piece in pieces)
    if not head.source.strip() or not pieces[-1].source.strip() or not code.parse(whole):
        return False
    if not code.parse(head.source):
        return True
    if not code.parse(tail.source):
        # IPython runs an indented cell, so a call of the function above is a try-out rather than its last lines.
        called = {name for name in head.binds if f"def {name}(" in head.source and f"{name}(" in tail.source}
        return not called or "return" in tail.source
    if len(pieces) > 2:
        return False
    if (slot := head.slot) and slot is tail.slot:
        rivals = slot.wanted and slot.wanted <= tail.binds or likeness(head.source, tail.source) > 0.5
        if not (rivals or head.is_stub(slot) or tail.is_stub(slot)):
            return True
    return _one_figure(head.source, tail.source)


def _one_figure(head: str, tail: str) -> bool:
    """Jupyter closes a figure at the end of its cell, so a title set in the next cell would be lost."""
    if ".show(" in head or _OPENS.search(tail):
        return False
    if DRAWS.search(head):
        return bool(_LABELS.search(tail)) and not DRAWS.search(tail)
    return bool(_OPENS.search(head) and DRAWS.search(tail))


def additions(cell: Cell, slot: Slot) -> list[Cell]:
    """What the student wrote in a locked cell, but for changes to the master's own text, names and assertions."""
    given = {line.strip() for line in slot.text.split("\n")}
    if slot.kind == "code":
        taken = code.names(slot.graded.source).binds
        parts = [part for part in code.statements(visible(cell.code)) if _is_own_work(part, given, taken)]
    else:
        lines = visible(cell.source).split("\n")
        parts = [line for line in lines if not line.strip() or all(likeness(line, old) < 0.5 for old in given)]
        parts = [line for line in parts if not line.strip() or line.strip() not in given]
    text = "\n".join(parts).strip("\n")
    return [Cell(slot.kind, text, attachments=cell.attachments)] if text.strip() else []


def _is_own_work(part: str, given: set[str], taken: frozenset[str]) -> bool:
    if all(line.strip() in given or line.lstrip().startswith("#") for line in part.split("\n") if line.strip()):
        return False
    if re.search(r"^(import|from) ", part, re.MULTILINE):
        return True
    binds = code.names(part).binds
    if re.search(r"^(assert|pass|raise)\b", part, re.MULTILINE):
        return False
    return not binds or not binds <= taken
