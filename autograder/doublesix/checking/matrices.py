"""Matrices and vectors: `read` for probes, and the rest for judges of Markov chains whose rows sum to 1."""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from doublesix.checking.student import Student, describe
from doublesix.checking.verdicts import Mistake

Floats = NDArray[np.float64]
MOST_ENTRIES = 250_000
ENTRY = 1e-6
"""How far an entry may be off: room for single precision, or for rounding to six decimals."""


def read(student: Student, name: str) -> NDArray[Any]:
    """A copy of the student's array, from any container of any kind of number.

    Labels that number the rows or columns from 0 are followed. The result is complex only if it has to be.
    """
    value = student.get(name)
    if (array := as_array(value)) is None:
        raise Mistake(
            f"`{name}` should be an array of at most {MOST_ENTRIES:,} numbers, with rows of equal length, "
            f"but it is {describe(value)}.",
            f"give no array for {name}",
        )
    return array


def as_array(value: Any, most: int = MOST_ENTRIES) -> NDArray[Any] | None:
    """As `read`, of any value. None if it is no array of at most so many numbers."""
    try:
        array = np.asarray(_unpacked(value, most))
        items = array.flat if array.dtype.kind == "O" else ()
        if array.dtype.kind not in "biufcO" or any(isinstance(item, str) or item is None for item in items):
            raise TypeError
        array = array.astype(complex)
    except Exception:  # any object at all may arrive here, and its conversion is the student's code
        return None
    return array if (abs(array.imag) > 1e-8).any() else array.real.copy()


def _unpacked(value: Any, most: int, depth: int = 0) -> Any:
    if type(value) in (int, float):
        return value
    if isinstance(value, Mapping) and not hasattr(value, "toarray"):  # one kind of sparse matrix is a dict
        value = [value[key] for key in (sorted(value) if _numbered(value) else value)]
    if isinstance(value, Sequence) and not isinstance(value, str | bytes):
        if depth > 2 or (size := len(value)) > most:
            raise ValueError
        return [_unpacked(item, most // size, depth + 1) for item in value]
    if math.prod(getattr(value, "shape", ())) > most:
        raise ValueError
    if hasattr(value, "iloc"):  # pandas
        places = [np.argsort(list(axis)) if _numbered(axis) else np.arange(len(axis)) for axis in value.axes]
        return value.to_numpy()[np.ix_(*places)]
    return value.toarray() if hasattr(value, "toarray") else value


def _numbered(labels: Collection[Any]) -> bool:
    return set(labels) == set(range(len(labels)))


def require_numbers(array: NDArray[Any], name: str) -> None:
    """Raises `Mistake` unless every entry is a finite real number."""
    if not np.isfinite(array).all():
        raise Mistake(f"`{name}` holds nan or inf.", f"have nan or inf in {name}")
    if np.iscomplexobj(array):
        raise Mistake(f"`{name}` has entries with an imaginary part.", f"have complex entries in {name}")


def not_stochastic(matrix: Floats, name: str) -> Mistake | None:
    """The first reason why this is no transition matrix: a negative entry, or a row that does not sum to 1."""
    if matrix.min() < -ENTRY:
        row, column = np.argwhere(matrix < -ENTRY)[0]
        return Mistake(
            f"`{name}[{row}, {column}]` is {matrix[row, column]:.4g}, but a probability cannot be negative.",
            "have a negative entry",
        )
    sums = matrix.sum(axis=1)
    if (rows := np.flatnonzero(abs(sums - 1) > ENTRY * len(matrix))).size:
        others = f", nor do {rows.size - 1} more" if rows.size > 2 else ""
        return Mistake(
            f"Row {rows[0]} of `{name}` does not sum to 1 (it sums to {sums[rows[0]]:.6g}){others}.",
            "have rows that do not sum to 1",
        )
    return None


def invariant(matrix: Floats) -> Floats:
    """The π that sums to 1 and comes nearest to πP = π."""
    size = len(matrix)
    return np.linalg.lstsq(np.vstack([matrix.T - np.eye(size), np.ones(size)]), np.eye(size + 1)[-1], rcond=None)[0]


def is_invariant(pi: Floats, matrix: Floats, tolerance: float) -> bool:
    """Whether a sound method could have found this π from this matrix, each entry to within `tolerance`.

    A matrix whose rows do not sum to 1 may have no invariant distribution. The usual methods then disagree, and each
    one's result counts: an eigenvector or a power, least squares, or a solution with one equation left out.
    """
    if not pi.any():
        return False
    misses = abs(pi @ matrix - pi)
    sums_to_one = abs(pi.sum() - 1) <= tolerance * len(pi)
    if np.allclose(pi, invariant(matrix), rtol=0, atol=tolerance):
        return True
    if sums_to_one and misses.max() < tolerance / 100 and pi.min() >= -tolerance:  # a chain may have several
        return True
    sums = matrix.sum(axis=1)
    if np.allclose(sums[matrix.any(axis=0)], 1, rtol=0, atol=ENTRY * len(pi)):  # of the states that can be reached
        return False
    unit = pi / abs(pi).sum()
    growth = (unit @ matrix @ unit) / (unit @ unit)
    leading = growth > 0.5 or (growth > 0 and abs(unit.sum()) > 0.999)  # only the leading one has a single sign
    eigenvector = leading and np.allclose(unit @ matrix / growth, unit, rtol=0, atol=2 * tolerance)
    return bool(eigenvector or (sums_to_one and (misses > 2 * tolerance).sum() <= 1))


def hitting(matrix: Floats, target: int) -> Floats:
    """From each state, the probability of ever stepping onto `target`. What a row lacks of 1 is lost on the way."""
    onward = matrix.copy()
    onward[:, target] = 0
    return np.linalg.lstsq(np.eye(len(matrix)) - onward, matrix[:, target], rcond=None)[0].astype(float)


def agrees(number: float, exact: float, figures: int) -> bool:
    """Whether a number is right to so many significant figures, even if it was rounded twice on the way."""
    if not math.isfinite(exact) or exact == 0:
        return number == exact
    unit = 10.0 ** (math.floor(math.log10(abs(exact))) - figures + 1)
    return abs(number - exact) <= 0.55 * unit or f"{number:.{figures - 1}e}" == f"{exact:.{figures - 1}e}"
