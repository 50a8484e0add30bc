"""Changing what a function can reach for a while, and leaving a notebook as a probe found it."""

import copy
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from doublesix.checking._steering.search import restored, swapped
from doublesix.checking.student import Student

__all__ = ["swapped", "undisturbed"]


@contextmanager
def undisturbed(names: dict[str, Any]) -> Iterator[None]:
    """Afterwards a notebook's variables, and the collections and random generators in them, are as they were."""
    iterators = {name: value for name, value in names.items() if type(value).__name__ in ("iterator", "list_iterator")}
    before = names | {name: copy.copy(value) for name, value in iterators.items()}
    with ExitStack() as undo:
        undo.callback(names.update, before)
        undo.enter_context(restored(Student(names)))
        yield
