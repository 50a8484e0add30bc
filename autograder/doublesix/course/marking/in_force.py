"""The rubrics in force: the masters' as they were released, with the points that the desk has changed since."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import NamedTuple

from nbformat import NotebookNode
from nbgrader.api import Gradebook
from sqlalchemy import JSON, Column, MetaData, String, Table, Text

from doublesix.course.gradebook import Key, key_of
from doublesix.notebooks.cells import cell_id
from doublesix.notebooks.generated import without_marks
from doublesix.notebooks.rubrics import Item, Rubric, is_question, rubric_of

TABLE = Table(
    "doublesix_rubrics",
    MetaData(),
    Column("assignment_id", String(32), primary_key=True),
    Column("key", String(257), primary_key=True),
    Column("items", JSON, nullable=False),
    Column("note", Text, nullable=False),
    Column("points", JSON, nullable=False),
)


class InForce(NamedTuple):
    released: Rubric
    points: dict[str, float]
    """By item, where the desk has changed them."""

    @property
    def rubric(self) -> Rubric:
        items = [item._replace(points=self.points.get(item.id, item.points)) for item in self.released.items]
        return Rubric(items, self.released.note)

    def after(self, new: Rubric) -> "InForce":
        """An item keeps its id if its words are nearly the same, and the desk's points until the master's change."""
        old = {item.id: item for item in self.released.items}
        items: dict[Item, Item] = {}
        for cutoff in 1.0, 0.6:
            for item in (item for item in new.items if item not in items):
                for text in get_close_matches(item.text, [one.text for one in old.values()], 1, cutoff):
                    items[item] = old.pop(next(one.id for one in old.values() if one.text == text))
        if old or len(items) < len(new.items):
            return InForce(new, {})
        same = {was.id for item, was in items.items() if item.points == was.points}
        kept = Rubric([item._replace(id=items[item].id) for item in new.items], new.note)
        return InForce(kept, {item: points for item, points in self.points.items() if item in same})


def rubrics_in(masters: Mapping[str, NotebookNode]) -> dict[Key, Rubric]:
    cells = [(name, cell) for name in masters for cell in without_marks(masters[name]).cells if is_question(cell)]
    return {key_of(name, cell_id(cell)): rubric_of(cell) for name, cell in cells}


def load(book: Gradebook, assignment_id: str) -> dict[Key, InForce]:
    """Also those of cells that have been taken out, in case they come back."""
    TABLE.create(book.db.connection(), checkfirst=True)
    rows = book.db.execute(TABLE.select().where(TABLE.c.assignment_id == assignment_id))
    return {key: InForce(Rubric([Item(*i) for i in items], note), points) for _, key, items, note, points in rows}


def save(book: Gradebook, assignment_id: str, key: Key, kept: InForce) -> None:
    """As part of the caller's transaction."""
    book.db.execute(TABLE.delete().where(TABLE.c.assignment_id == assignment_id, TABLE.c.key == key))
    book.db.execute(TABLE.insert().values((assignment_id, key, *kept.released, kept.points)))
