"""Stock probes of a student's variables, and reading any object as a plain value."""

import numbers
from collections.abc import Hashable, Sequence, Set, ValuesView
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


def outcome(value: Any, most: int = MOST_ITEMS, depth: int = 0) -> Hashable | None:
    """A bool, number or string, or a tuple of at most so many from any container. None for anything else."""
    if type(value) is bool or (type(value) is int and abs(value) < 2**63):
        return value
    try:
        if isinstance(value, str):
            return "".join(value[:MOST_LETTERS])
        if isinstance(value, np.bool_):
            return bool(value)
        if isinstance(value, np.float32 | np.float16):
            value = float(str(value))  # so that 0.1 stays 0.1
        elif getattr(value, "shape", None) is not None and not isinstance(value, numbers.Number):
            if np.size(value) > most or depth > 3:
                return None
            value = np.asarray(value)
            return outcome(value.flat[0] if value.size == 1 else list(value), most, depth + (value.size == 1))
        if isinstance(value, Sequence | Set | ValuesView) and not isinstance(value, bytes):
            if depth > 3 or (size := len(value)) > most:
                return None
            items = sorted(value) if isinstance(value, set | frozenset) else value
            found = tuple(outcome(item, most // size, depth + 1) for item in items)
            return None if None in found else found
    except Exception:  # any object at all may arrive here, and its conversion is the student's code
        return None
    if (real := as_number(value)) is None:
        return None
    return int(real) if real.is_integer() else float(f"{real:.12g}")
