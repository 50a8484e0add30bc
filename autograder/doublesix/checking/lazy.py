"""Random numbers that are drawn only when they matter, so that a function's unused draws add no branches."""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

_NUMBERS = (int, float, np.number)


class Lazy:
    """A number yet to be worked out. Arithmetic puts that off further; any other use settles it."""

    __slots__ = ("_recipe", "_value")

    def __init__(self, recipe: Callable[[], Any]) -> None:
        self._recipe: Callable[[], Any] | None = recipe

    def _settle(self) -> Any:
        if self._recipe:
            self._value, self._recipe = self._recipe(), None
        return self._value

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._settle(), name)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """For `isinstance`."""
        return type(self._settle())


def settled(value: Any) -> Any:
    """The value with plain numbers in place of lazy ones, also inside tuples, lists and arrays."""
    kind = type(value)
    if kind is Lazy:
        return value._settle()
    if kind is np.ndarray and value.dtype == object:
        return np.array(settled(value.tolist()))
    return kind(map(settled, value)) if kind in (tuple, list) else value


def _arithmetic(operate: Callable[[Any, Any], Any]) -> Callable[[Lazy, Any], Any]:
    def method(self: Lazy, other: Any) -> Any:
        if type(other) is Lazy or isinstance(other, _NUMBERS):
            return Lazy(lambda: operate(self._settle(), settled(other)))
        return operate(self._settle(), other)

    return method


def _swapped(operate: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    return lambda one, other: operate(other, one)


def _settling(use: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *values: use(*map(settled, values))


for _name in ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow"):
    setattr(Lazy, f"__{_name}__", _arithmetic(getattr(operator, _name)))
    setattr(Lazy, f"__r{_name}__", _arithmetic(_swapped(getattr(operator, _name))))
for _name in ("eq", "ne", "lt", "le", "gt", "ge", "index", "neg", "abs"):
    setattr(Lazy, f"__{_name}__", _settling(getattr(operator, _name)))
for _use in (bool, int, float, hash, repr, str, format, round, divmod, math.floor, math.ceil):
    setattr(Lazy, f"__{_use.__name__}__", _settling(_use))
