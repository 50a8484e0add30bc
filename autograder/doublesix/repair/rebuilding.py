"""Building the notebook to grade: the master's cells and metadata around the student's work."""

import re
from dataclasses import replace
from itertools import count
from typing import Any

import nbformat
from nbformat import NotebookNode

from doublesix.notebooks.templates import Template
from doublesix.repair import code
from doublesix.repair.answers import find_answers, refer_to_marker
from doublesix.repair.cells import Cell, Notes, Slot, gist, slots_of
from doublesix.repair.matching import match
from doublesix.repair.ordering import arrange
from doublesix.repair.reading import HandedIn


def rebuild(handed: HandedIn, template: Template) -> tuple[NotebookNode, list[str]]:
    """Return the notebook, and a sentence for each kind of repair."""
    slots, notes = _as_issued(slots_of(template), handed.cells), Notes()
    cells = match([replace(cell) for cell in handed.cells], slots, notes)
    labelled = {cell.slot for cell in cells if cell.slot and cell.slot.name == cell.name}
    find_answers(cells, slots, notes)
    for cell in cells:
        if cell.slot and cell.slot.name:
            _note_changes(cell, cell.slot, cell.slot in labelled or cell.name == cell.slot.name, notes)
    refer_to_marker(cells, slots, notes)
    cells = arrange(cells, slots, notes)
    nodes = [_fill(cell, cell.slot, notes) if cell.slot else _node(cell, {}) for cell in cells]
    _assign_ids(cells, nodes)

    sentences = handed.notes + notes.sentences()
    kernel = template.graded.metadata.get("kernelspec", {}).get("name")
    if kernel and handed.kernel not in ("", kernel):
        sentences.append(f"The notebook was run with the assignment's kernel, {kernel}, not {handed.kernel[:60]!r}.")
    notebook = {"cells": nodes, "metadata": template.graded.metadata, "nbformat": 4, "nbformat_minor": 5}
    return nbformat.from_dict(notebook), sentences


def _as_issued(slots: list[Slot], cells: list[Cell]) -> list[Slot]:
    """A test that an earlier release had below later answers stays there, since what it tests may need them."""
    by_name = {slot.name: slot for slot in slots if slot.name}
    below: dict[Slot, int] = {}
    last = -1
    for cell in cells:
        slot = by_name.get(cell.name)
        if slot and slot.answer:
            if slot.index < last:  # the order is the student's doing
                return slots
            last = slot.index
        elif slot and slot.index < last and cell.as_issued and gist(cell.source) != slot.gist:
            below[slot] = last
    ordered = sorted(slots, key=lambda slot: (below.get(slot, slot.index), slot in below))
    return [replace(slot, index=index) for index, slot in enumerate(ordered)]


def _note_changes(cell: Cell, slot: Slot, labelled: bool, notes: Notes) -> None:
    if not labelled:
        notes.add("Cells that had lost their grading metadata were recognised by their id, text or place", slot)
    if cell.kind != slot.kind and not cell.as_issued:
        notes.add("Cells whose type had been changed were changed back", slot)
    released = slot.released.metadata.nbgrader
    same_release = cell.name == slot.name and cell.tag.get("checksum") in (None, released.get("checksum"))
    keys = ("points", "grade", "solution")
    if same_release and any((cell.tag.get(key) or 0) != (released.get(key) or 0) for key in keys):
        notes.add("Points or grading settings that had been changed were put back as released", slot)


def _fill(cell: Cell, slot: Slot, notes: Notes) -> dict[str, Any]:
    master = slot.graded
    if slot.locked or (slot.answer and cell.is_stub(slot)):
        return _node(Cell(slot.kind, master.source, attachments=master.get("attachments", {})), master.metadata)
    if cell.for_marker:
        return _node(cell, {**master.metadata, "doublesix": {"stand_in": True}})
    source = cell.code if slot.kind == "code" else cell.source
    if slot.answer and slot.kind == "code":
        source, before = code.without_placeholder(source, slot.text), source
        if source != before:
            notes.add("The stub's `raise NotImplementedError()` was removed from answers that still had it", slot)
    kind = slot.kind if slot.answer or (slot.kind == "code" and code.acts(slot.text)) else cell.kind
    return _node(replace(cell, kind=kind, source=source if kind == slot.kind else cell.source), master.metadata)


def _node(cell: Cell, metadata: dict[str, Any]) -> dict[str, Any]:
    node: dict[str, Any] = {"cell_type": cell.kind, "metadata": metadata, "source": cell.source}
    if cell.kind == "code":
        return node | {"execution_count": None, "outputs": []}
    return node | {"attachments": cell.attachments} if cell.attachments else node


def _assign_ids(cells: list[Cell], nodes: list[dict[str, Any]]) -> None:
    """The master's cells keep the master's ids. The same submission always gets the same ids."""
    taken: set[str] = set()
    fresh = (f"cell-{number}" for number in count(1))
    for cell, node in sorted(zip(cells, nodes, strict=True), key=lambda pair: pair[0].slot is None):
        id_ = cell.slot.graded.get("id", f"master-{cell.slot.index}") if cell.slot else cell.id
        while id_ in taken or not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", id_):
            id_ = next(fresh)
        node["id"] = id_
        taken.add(id_)
