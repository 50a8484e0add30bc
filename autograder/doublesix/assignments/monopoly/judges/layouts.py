"""The ways in which a student may have laid the squares out in an array."""

from dataclasses import dataclass

from doublesix.checking.matrices import Floats
from ..rules import GO, JAIL


@dataclass(frozen=True)
class Layout:
    """How an array is laid out: which state stands for each square, and which square a 41st state belongs to."""

    states: tuple[int, ...] = tuple(range(40))
    extra: int | None = None
    transposed: bool = False

    @property
    def size(self) -> int:
        return 40 if self.extra is None else 41

    @property
    def habits(self) -> list[str]:
        """The ways in which this is not the layout asked for."""
        found = {
            "41 states": self.size == 41,
            "shifted": self.size == 40 and self.states[0],
            "columns": self.transposed,
        }
        return [habit for habit in found if found[habit]]

    def by_square(self, array: Floats) -> Floats:
        merged = array[..., self.states]
        if self.extra is not None:
            (spare,) = set(range(41)) - set(self.states)
            merged[..., self.extra] += array[..., spare]
        return merged

    def upright(self, raw: Floats) -> Floats:
        return raw.T if self.transposed else raw

    def read(self, raw: Floats) -> Floats:
        return self.by_square(self.upright(raw)[self.states, :])


LAYOUTS = [
    Layout(tuple(states), extra, transposed)
    for transposed in (False, True)
    for states, extra in [
        (range(40), None),
        ([*range(1, 40), 0], None),
        ([39, *range(39)], None),
        (range(40), JAIL),
        (range(40), GO),
        (range(1, 41), GO),
        ([40, *range(1, 40)], GO),
    ]
]
