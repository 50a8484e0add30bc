"""Stock probes of a student's variables, and reading any object as a plain value."""

import numbers
from collections.abc import Hashable
from typing import Any

import numpy as np

from doublesix.checking.observations import stock_probe
from doublesix.checking.student import Student, as_number, describe
from doublesix.checking.verdicts import Mistake

MOST_ITEMS, MOST_LETTERS = 1000, 1000


@stock_probe
def number(student: Student, name: str) -> float:
    return student.number(name)


@stock_probe
def choice(student: Student, name: str) -> Hashable:
    """A word, True or False, a number, or a short list or set of them."""
    value = student.get(name)
    if (found := outcome(value)) is None:
        text = f"`{name}` should be a word, True or False, a number or a short list, but it is {describe(value)}."
        raise Mistake(text, f"give no plain answer for {name}")
    return found


def outcome(value: Any, depth: int = 0) -> Hashable | None:
    """A bool, number or string, or a tuple of them from any container. None for anything else."""
    if type(value) is bool or (type(value) is int and abs(value) < 2**63):
        return value
    try:
        if isinstance(value, str):
            return "".join(value[:MOST_LETTERS])
        if isinstance(value, np.bool_):
            return bool(value)
        if getattr(value, "shape", None) is not None and not isinstance(value, numbers.Number):
            if np.size(value) > MOST_ITEMS:
                return None
            value = np.asarray(value)
            value = value.item() if value.size == 1 else value.tolist()
            return outcome(value, depth + 1) if depth < 4 else None
        if isinstance(value, tuple | list | range | set | frozenset):
            if depth > 3 or len(value) > MOST_ITEMS:
                return None
            items = sorted(value) if isinstance(value, set | frozenset) else value
            found = tuple(outcome(item, depth + 1) for item in items)
            return None if None in found else found
    except Exception:  # any object at all may arrive here, and its conversion is the student's code
        return None
    if (real := as_number(value)) is None:
        return None
    return int(real) if real.is_integer() else float(f"{real:.12g}")
