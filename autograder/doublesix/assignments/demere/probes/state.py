"""What a function can reach in the notebook, and which of that can carry something from one call to the next."""

import ast
import copy
import dis
import functools
import gc
import io
import itertools
import pickle
import random
import zlib
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from numbers import Number
from pathlib import PurePath
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from doublesix.checking import Student
from doublesix.statements.effects import mentioned
from doublesix.statements.tracing import statements
from ..rules import ROUNDS

_CHANGEABLE = list, dict, set, deque, Iterator, io.IOBase
_GENERATORS = random.Random, np.random.RandomState, np.random.Generator
_CACHED: Any = type(functools.cache(len))
_SMALL = 100


class Reach:
    """The student's code and values that a function names, however indirectly."""

    def __init__(self, student: Student, function: Any) -> None:
        self.student = student
        self.codes: list[CodeType] = []
        self.strings: list[str] = []
        """Its own defaults aside."""
        self.holders: list[tuple[str, Any]] = []
        """Each object that a call could change, with the variable that leads to it."""
        self.caches = False
        """Whether it uses a function that keeps its results, as `functools.cache` makes."""
        seen: dict[int, Any] = {}
        pending: list[tuple[str, Any]] = [("", function)]
        defaults = getattr(function, "__defaults__", None) or ()
        pending += [("", default) for default in defaults if not isinstance(default, str | PurePath)]
        while pending:
            name, item = pending.pop()
            if id(item) in seen:
                continue
            seen[id(item)] = item
            if isinstance(item, str | PurePath):
                self.strings += [str(item)]
            elif isinstance(item, CodeType):
                self.codes.append(item)
                pending += [(name, constant) for constant in item.co_consts]
                pending += [(used, student.names.get(used)) for used in _names(item, "LOAD_GLOBAL")]
            elif isinstance(item, _CACHED):
                self.caches = True
                pending.append((name, item.__wrapped__))
            else:
                if isinstance(item, _CHANGEABLE) or _is_array(item) or _own(item):
                    self.holders.append((name, item))
                pending += [(name, part) for part in _parts(item, student) if part is not defaults]
        self.assigned = {name for code in self.codes for name in _names(code, "STORE_GLOBAL")}
        self.used = {name for code in self.codes for name in _names(code, "LOAD_GLOBAL")}
        self.mentioned = set[str]().union(*map(mentioned, self.codes))

    def may_remember(self) -> bool:
        """False only if it assigns no global, and all that it could change is still as the notebook wrote it out."""
        written_out = []
        for statement in (node for top in statements(self.student.cells) for node in ast.walk(top)):
            if self.holders and isinstance(statement, ast.Assign):
                with suppress(ValueError, TypeError):
                    written_out.append(repr(ast.literal_eval(statement.value)))
        return bool(self.assigned or self.caches) or not all(
            isinstance(item, list | dict | set) and len(item) < _SMALL and repr(item) in written_out
            for _, item in self.holders
        )

    def snapshot(self) -> set[tuple[str, int]]:
        """A checksum of all that it could change, by variable."""
        sums = set()
        for name, item in [*self.holders, *((name, self.student.names.get(name)) for name in self.assigned)]:
            with suppress(Exception):  # not everything can be pickled
                sums.add((name, zlib.crc32(pickle.dumps(vars(item) if _own(item) else item))))
        return sums

    def records(self) -> set[str]:
        """The variables that hold a table as long as one of the files."""
        return {
            name
            for name, item in self.holders
            if (item.size > ROUNDS if _is_array(item) else isinstance(item, list) and len(item) >= ROUNDS)
        }


@contextmanager
def same_luck(student: Student, seed: int) -> Iterator[None]:
    """Give a call the same random numbers each time, so that a bootstrap is not taken for something remembered."""
    real = np.random.default_rng
    generators = {name: value for name, value in student.names.items() if type(value) in _GENERATORS}
    random.seed(seed)
    np.random.seed(seed)
    seeds = itertools.count(seed)
    np.random.default_rng = lambda seed=None: real(next(seeds) if seed is None else seed)
    try:
        with student.replacing(**copy.deepcopy(generators)):
            yield
    finally:
        np.random.default_rng = real


def altered(value: Any, factor: int = 2) -> Any:
    """A copy with other contents: the first half of a long table, or else other numbers in other proportions."""
    if isinstance(value, Number):
        return value * factor + 1  # type: ignore[operator]
    if (isinstance(value, list) or _is_array(value)) and getattr(value, "shape", True) and len(value) > _SMALL:
        return value[: len(value) // 2]
    if _is_array(value):
        with suppress(TypeError, ValueError):
            return (value.T * np.arange(factor, factor + len(value))).T + 1
    if type(value) in (list, tuple):
        return type(value)(altered(item, at) for at, item in enumerate(value, factor))
    if isinstance(value, dict) or _own(value):
        value = copy.copy(value)
        contents = value if isinstance(value, dict) else vars(value)
        for at, key in enumerate(contents, factor):
            contents[key] = altered(contents[key], at)
    return value


def _is_array(item: Any) -> bool:
    import pandas as pd  # here, so that the judges do not load it

    return isinstance(item, np.ndarray | pd.DataFrame | pd.Series)


def _own(item: Any) -> bool:
    return type(item).__module__ == "__main__" and hasattr(item, "__dict__")


def _parts(item: Any, student: Student) -> list[Any]:
    if isinstance(item, FunctionType) and item.__globals__ is student.names:
        wrapped = gc.get_referents(*item.__closure__ or ())
        return [item.__code__, item.__defaults__, *(item.__kwdefaults__ or {}).values(), *wrapped]
    if isinstance(item, type) and item.__module__ == "__main__":
        members = [value for name, value in vars(item).items() if callable(value) or not name.startswith("__")]
        return [*item.__bases__, *members]
    if isinstance(item, staticmethod | classmethod):
        return [item.__func__]
    if isinstance(item, tuple | list | dict) and len(item) < _SMALL:
        return [*item, *item.values()] if isinstance(item, dict) else list(item)
    return [type(item), *vars(item).values()] if _own(item) else []


def _names(code: CodeType, operation: str) -> list[str]:
    return [step.argval for step in dis.get_instructions(code) if step.opname == operation]
