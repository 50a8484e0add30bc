"""The stock judge of arrays."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from doublesix.checking.comparisons import at, carried, named, stock_judge
from doublesix.checking.matrices import Floats
from doublesix.checking.observations import Seen
from doublesix.checking.observations.arrays import numbers_in
from doublesix.checking.spoilers import spoiler
from doublesix.checking.tables import real
from doublesix.checking.verdicts import Finding, Mistake, Verdict


def numeric(seen: Seen) -> Floats:
    """Raises `Mistake` for a column of words."""
    if isinstance(seen.value, list):
        row, word = next((row, word) for row, word in enumerate(seen.value) if real(word) is None)
        text = f"`{seen.name}` should hold numbers, but row {row + 1:,} has {word!r:.60}."
        raise Mistake(text, f"have text in {seen.bare}")
    return np.atleast_1d(seen.value)


@stock_judge
def right_array(
    seen: Seen,
    expected: Any,
    *,
    figures: int = 4,
    places: int | None = None,
    own: Any = None,
    wrong: Mapping[Mistake, Any] = {},
) -> Finding:
    """Each entry must be right to so many significant `figures`, or else to so many decimal `places`."""
    if (right := numbers_in(at(seen, expected))) is None:
        raise ValueError(f"what is expected of {seen.name} is no array of real numbers")
    readings = [numeric(seen), *seen.others]

    def misses(found: Floats, wanted: Floats) -> NDArray[np.bool_]:
        sizes = np.where(np.isfinite(wanted), abs(wanted), 0)
        unit = 10.0 ** (np.floor(np.log10(sizes)) - figures + 1 if places is None else -places)
        noise = np.where(sizes < 1e-9, 1e-7 * min(1, sizes.max() or 1), 1e-7 * sizes)  # room for single precision
        return ~((abs(found - wanted) <= 0.55 * unit + noise) | (found == wanted) | np.isnan(found) & np.isnan(wanted))

    def fits(value: Any) -> bool:
        wanted = numbers_in(value)
        return wanted is not None and any(
            one.shape == wanted.shape and not misses(one, wanted).any() for one in readings
        )

    if fits(right):
        return None
    opening, name = f"`{seen.name}` is not right.", seen.bare
    for mistake in (mistake for mistake, value in wrong.items() if fits(at(seen, value))):
        return named(opening, mistake)
    if 0 < np.ptp(readings[0]) < np.inf and fits(carried(seen, own)):
        return Verdict(1, f"`{seen.name}` follows from your earlier results.")
    if fits(right.T):
        return Mistake(f"{opening} Its rows and columns are swapped.", f"transpose {name}")
    if (found := readings[0]).shape != right.shape:
        text = f"`{seen.name}` should have {_shape(right)}, but it has {_shape(found)}."
        return Mistake(text, f"give {name} the wrong shape")
    if right.min() >= 0 and right.max() <= 1 and fits(100 * right):
        return Mistake(f"{opening} It holds percentages. Give shares from 0 to 1.", f"give percentages in {name}", 0.5)
    if found.any() and any(np.allclose(found, one, rtol=1e-7, atol=0) for one in _roundings(right)):
        digits = f"{figures} significant figures" if places is None else f"{places} decimal places"
        return Mistake(f"{opening} It is rounded too far: keep at least {digits}.", f"round {name} too far", 0.5)
    places_wrong = np.argwhere(misses(found, right))
    first = tuple(places_wrong[0].tolist())
    return Mistake(
        f"`{seen.name}` has the right shape, but {len(places_wrong):,} of its {right.size:,} entries "
        f"{'is' if len(places_wrong) == 1 else 'are'} wrong. The first is at {list(first)}, counting from 0, "
        f"and is {found[first]:.6g}.{spoiler(f' It should be {right[first]:.6g}.')}",
        f"get {name} wrong",
    )


def _roundings(array: Floats) -> Iterator[Floats]:
    """To two or more decimal places, and to as many significant figures."""
    unit = 10 ** (np.floor(np.log10(np.where(array, abs(array), 1))) + 1)
    for digits in range(2, 9):
        yield array.round(digits)
        yield (array / unit).round(digits) * unit


def _shape(array: Floats) -> str:
    if array.ndim == 1:
        return f"{array.size:,} {'entry' if array.size == 1 else 'entries'}"
    return "{:,} rows and {:,} columns".format(*array.shape) if array.ndim == 2 else f"shape {array.shape}"
