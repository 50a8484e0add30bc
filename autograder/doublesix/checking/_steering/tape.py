"""The record of one call's random choices, which can be played again to steer the call down any branch."""

import itertools
import math
import operator
import random
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

MOST_DRAWS, MOST_BRANCHES = 24, 200_000


class Tape:
    """While `on`, draws follow `script` and then take their first option. Otherwise they are really random.

    A draw that cannot be followed switches the tape off and the call carries on, since an exception thrown into a
    student's code could be swallowed, or could end a generator for good.
    """

    def __init__(self) -> None:
        self.on = self.seeded = False
        self.ready = False
        """Whether the stand-ins are in place."""
        self.script: Sequence[int] = ()
        self.sizes: list[int] = []
        self.chance = 1.0
        self.shuffled: list[tuple[Any, Any]] = []
        """Sequences shuffled in place, each with its earlier order."""

    def pick(self, options: int, chances: Sequence[float] | None = None) -> int:
        at = len(self.sizes)
        if at >= MOST_DRAWS or options > MOST_BRANCHES:
            self.on = False
        if not self.on:
            return int(_spare() * options) if chances is None else _weighted(chances)
        self.sizes.append(options)
        choice = self.script[at] % options if at < len(self.script) else 0
        self.chance *= 1 / options if chances is None else chances[choice]
        return choice


tape = Tape()
_spare = random.Random(0).random


def _weighted(chances: Sequence[float]) -> int:
    point = _spare()
    return sum(total <= point for total in itertools.accumulate(chances[:-1]))


class Uniform:
    """`scale * u + shift` for a uniform u that is narrowed down only when it is compared or rounded."""

    __slots__ = ("scale", "shift", "span")

    def __init__(self, scale: float = 1.0, shift: float = 0.0, span: list[float] | None = None) -> None:
        self.scale, self.shift, self.span = scale, shift, span or [0.0, 1.0]

    def _among(self, cuts: Sequence[float]) -> float:
        """Choose between the pieces into which `cuts` divide the range, and give a value inside the chosen one."""
        low, high = self.span
        points = sorted((cut - self.shift) / self.scale for cut in cuts)
        ends = [low, *(point for point in points if low + 1e-12 < point < high - 1e-12), high]
        if len(ends) > 2:
            piece = tape.pick(len(ends) - 1, [(b - a) / (high - low) for a, b in itertools.pairwise(ends)])
            low, high = self.span[:] = ends[piece : piece + 2]
        return self.scale * (low + high) / 2 + self.shift

    def _whole(self, offset: float = 0.0) -> float:
        if abs(self.scale) > 1000:
            return float(self)
        low, high = sorted((self.shift, self.shift + self.scale))
        return self._among([n + offset for n in range(math.floor(low), math.ceil(high) + 1)])

    def __float__(self) -> float:
        tape.on = False
        low, high = self.span
        self.span[:] = [low + (high - low) * _spare()] * 2
        return float(self.scale * self.span[0] + self.shift)

    def __add__(self, other: Any) -> Any:
        return Uniform(self.scale, self.shift + other, self.span) if _plain(other) else float(self) + other

    def __mul__(self, other: Any) -> Any:
        if _plain(other) and other:
            return Uniform(self.scale * other, self.shift * other, self.span)
        return float(self) * other

    __radd__, __rmul__ = __add__, __mul__

    def __sub__(self, other: Any) -> Any:
        return self + other * -1

    def __rsub__(self, other: Any) -> Any:
        return self * -1 + other

    def __truediv__(self, other: Any) -> Any:
        return self * (1 / other)

    def __floordiv__(self, other: Any) -> Any:
        return float(math.floor(self / other))

    def __round__(self, digits: int | None = None) -> Any:
        return round(self._whole(0.5) if digits is None else float(self), digits)

    def __deepcopy__(self, memo: Any) -> "Uniform":
        return self

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return getattr(float(self), name)


def _plain(value: Any) -> bool:
    return isinstance(value, int | float | np.integer)


def _comparison(compare: Callable[[float, Any], Any]) -> Callable[[Uniform, Any], Any]:
    return lambda self, other: compare(self._among([other]) if _plain(other) else float(self), other)


def _rounding(rounded: Callable[[float], int]) -> Callable[[Uniform], int]:
    return lambda self: rounded(self._whole())


def _as_float(name: str) -> Callable[..., Any]:
    return lambda self, *others: getattr(float(self), name)(*others)


for _name in ("lt", "le", "gt", "ge"):
    setattr(Uniform, f"__{_name}__", _comparison(getattr(operator, _name)))
for _rounded in (int, math.floor, math.ceil, math.trunc):
    setattr(Uniform, f"__{_rounded.__name__}__", _rounding(_rounded))
for _name in ("eq", "hash", "repr", "format", "neg", "abs", "mod", "pow", "rtruediv", "rpow"):
    setattr(Uniform, f"__{_name}__", _as_float(f"__{_name}__"))
