"""Changing what a function can see for a while, and putting it back."""

import random
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from types import CellType, FunctionType, MethodType, SimpleNamespace
from typing import Any

import numpy as np

from doublesix.checking.student import Student
from doublesix.statements.effects import mentioned

_WIDEST, _DEEPEST = 200, 24
"""Longer containers hold data, not functions or generators, and are not searched; nor is anything nested deeper."""


@contextmanager
def swapped(function: Any, substitute: Callable[[Any], Any], *namespaces: dict[str, Any]) -> Iterator[None]:
    """Put `substitute(value)` in place of every value that `function` can reach or that `namespaces` hold.

    That covers its globals, closure, default arguments and attributes, and those of the helpers, objects and
    containers found there, but not the inside of libraries. `substitute` returns a value itself to leave it alone.
    """
    search = _Search(function, substitute)
    for namespace in namespaces:
        for name, old in namespace.items():
            search.plan(namespace.__setitem__, name, old, substitute(old))
    with ExitStack() as undo:
        for put, key, old, new in search.changes:
            put(key, new)
            undo.callback(put, key, old)
        yield


class _Search:
    """What can be reached from `root`, and the `changes` to make. It makes none, so it never meets a stand-in."""

    def __init__(self, root: Any, substitute: Callable[[Any], Any] = lambda value: value) -> None:
        self.substitute, self.modules = substitute, {"__main__", getattr(root, "__module__", None)}
        self.seen: dict[int, tuple[Any, Any]] = {}
        self.changes: list[tuple[Callable[[Any, Any], None], Any, Any, Any]] = []
        self.globals: list[tuple[dict[str, Any], str]] = []
        self.visit(root, 0)

    def plan(self, put: Callable[[Any, Any], None], key: Any, old: Any, new: Any) -> None:
        if new is not old:
            self.changes.append((put, key, old, new))

    def visit(self, value: Any, depth: int) -> Any:
        """What should stand where `value` does. Whatever can be changed in place stays."""
        if id(value) not in self.seen and depth < _DEEPEST:
            new = self.substitute(value)
            self.seen[id(value)] = value, new
            if new is value:
                self.seen[id(value)] = value, self._inside(value, depth + 1)
        return self.seen.get(id(value), (value, value))[1]

    def _inside(self, value: Any, depth: int) -> Any:
        kind = type(value)
        if kind is tuple and len(value) <= _WIDEST:
            items = tuple(self.visit(item, depth) for item in value)
            return value if all(new is old for new, old in zip(items, value, strict=True)) else items
        if kind is partial:
            parts = (value.func, value.args, value.keywords)
            new = self.visit(parts, depth)
            return value if new is parts else partial(new[0], *new[1], **new[2])
        if kind in (list, dict) and len(value) <= _WIDEST:
            self._items(value, list(value if kind is dict else range(len(value))), depth)
        elif kind is FunctionType:
            if value.__module__ in self.modules:
                self._globals(value.__globals__, sorted(mentioned(value.__code__) & value.__globals__.keys()), depth)
            self.visit(value.__closure__, depth)
            self._attributes(value, ["__defaults__", "__kwdefaults__", "__dict__"], depth)
        elif kind is CellType:
            self._attributes(value, ["cell_contents"], depth)
        elif kind in (MethodType, staticmethod, classmethod):
            self.visit((value.__func__, getattr(value, "__self__", None)), depth)
        elif kind is Student:  # a probe's own function, which calls the student's by name
            self._globals(value.names, [name for name in value.names if not name.startswith("__")], depth)
        elif kind is property:
            self.visit(value.fget, depth)
        elif issubclass(kind, type):
            if value.__module__ in self.modules:
                self.visit((*value.__bases__, *vars(value).values()), depth)
                self._attributes(value, [name for name in vars(value) if not name.startswith("__")], depth)
        elif kind is SimpleNamespace or kind.__module__ in self.modules:
            self.visit(kind, depth)
            self._attributes(value, ["__dict__", *getattr(kind, "__slots__", ())], depth)
        return value

    def _globals(self, namespace: dict[str, Any], names: list[str], depth: int) -> None:
        self.globals += [(namespace, name) for name in names]
        self._items(namespace, names, depth)

    def _items(self, holder: Any, keys: Any, depth: int) -> None:
        for key in keys:
            self.plan(holder.__setitem__, key, holder[key], self.visit(holder[key], depth))

    def _attributes(self, holder: Any, names: list[str], depth: int) -> None:
        put = partial(type.__setattr__ if issubclass(type(holder), type) else object.__setattr__, holder)  # if frozen
        for name in names:
            with suppress(Exception):  # an empty cell, or a student's own __getattr__
                old = vars(holder)[name] if isinstance(holder, type) else getattr(holder, name)
                self.plan(put, name, old, self.visit(old, depth))


@contextmanager
def restored(function: Any) -> Iterator[None]:
    """Afterwards the variables, collections and random generators that `function` can reach are as they were."""
    search = _Search(function)
    with ExitStack() as undo:
        for namespace, name in search.globals:
            undo.callback(namespace.__setitem__, name, namespace[name])
        undo.callback(random.setstate, random.getstate())
        undo.callback(np.random.set_state, np.random.get_state(legacy=False))
        for value, _ in search.seen.values():
            kind = type(value)
            if kind in (list, deque, dict, set):
                undo.callback(_refill, value, value.copy())
            elif kind is CellType:
                with suppress(ValueError):
                    undo.callback(setattr, value, "cell_contents", value.cell_contents)
            elif kind is random.Random:
                undo.callback(value.setstate, value.getstate())
            elif kind is np.random.RandomState:
                undo.callback(value.set_state, value.get_state(legacy=False))
            elif kind is np.random.Generator:
                undo.callback(setattr, value.bit_generator, "state", value.bit_generator.state)
        yield


def _refill(collection: Any, contents: Any) -> None:
    if isinstance(collection, dict):  # never emptied on the way, since it may be a namespace
        for key in collection.keys() - contents.keys():
            del collection[key]
    else:
        collection.clear()
    (collection.extend if isinstance(collection, list | deque) else collection.update)(contents)
