"""Stock probes that call a student's function many times: for its draws, or for its intervals."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np

from doublesix.checking._steering.effort import Allowance, cost
from doublesix.checking.matrices import Floats
from doublesix.checking.observations import Calls, Observation, call, stock_probe
from doublesix.checking.observations.arrays import MOST_NUMBERS, numbers_in
from doublesix.checking.observations.functions import NO_ARGUMENTS, at_each, reading
from doublesix.checking.student import Student
from doublesix.checking.swapping import undisturbed
from doublesix.checking.verdicts import Doubt, Mistake

SECONDS = 4
"""What the calls of one observation may be deemed to take."""
FEWEST_DRAWS, FEWEST_INTERVALS = 500, 30


def _repeated(function: Callable[..., Any], each: Sequence[Sequence[Any]], seconds: float, fewest: int) -> list[Any]:
    """The results for as many of these arguments as there is time for, which is settled before the first of them."""
    found: list[Any] = []
    calls = max(fewest, int(seconds / cost(partial(function, *each[0]))))
    allowance = Allowance(calls, lambda: len(found), seconds)
    for args in each:
        found.append(function(*args))
        if allowance.used() >= 1:
            break
    return found


@stock_probe
def sample_from(student: Student, name: str, at: Iterable[Any] = NO_ARGUMENTS, draws: int = 20_000) -> Calls:
    """A row for each call. The function is called at least twice, and until it has given so many `draws`."""
    most = MOST_NUMBERS // len(at := list(at))
    function = reading(student, name, partial(numbers_in, most=most), f"its draws as numbers (at most {most:,})", most)

    def sample(*args: Any) -> Floats:
        size = function(*args).size  # and whatever it imports or sets up is no part of a call's cost
        calls = max(2, math.ceil(min(draws, most) / size))
        fewest = min(calls, max(2, math.ceil(FEWEST_DRAWS / size)))
        rows = _repeated(function, [args] * calls, SECONDS / len(at), fewest)
        if odd := {row.size for row in rows} - {size}:
            text = f"`{call(name, args)}` returned {size:,} numbers in one call, and {min(odd):,} in another."
            raise Mistake(text, f"return the wrong number of draws from {name}")
        if len(rows) < fewest:
            raise Doubt(f"`{call(name, args)}` is too slow to be called as often as the check needs.")
        return np.array([row.ravel() for row in rows])

    return at_each(student, at, sample)


def interval_from(name: str, distribution: Any, size: int, *args: Any, samples: int = 1000) -> Observation:
    """Of `name(sample, *args)`. The samples are drawn here, so the distribution stays out of the student's process."""
    if samples < FEWEST_INTERVALS or not 0 < samples * size <= MOST_NUMBERS:
        raise ValueError(f"`samples` must be {FEWEST_INTERVALS} or more, and `samples * size` at most {MOST_NUMBERS:,}")
    return intervals(name, distribution.rvs(size=(samples, size), random_state=np.random.default_rng(0)), *args)


@stock_probe
def intervals(student: Student, name: str, samples: Floats, *args: Any) -> dict[str, Floats]:
    """The `samples`, and the `ends` for as many of them as there is time for."""

    def ends(result: Any) -> Floats | None:
        found = numbers_in(result, 2)
        return found if found is not None and found.size == 2 else None

    function = reading(student, name, ends, "two numbers, the interval's low end and its high end")
    with undisturbed(student.names):
        function(samples[0], *args)
        found = _repeated(function, [(sample, *args) for sample in samples], SECONDS, FEWEST_INTERVALS)
    if len(found) < FEWEST_INTERVALS:
        raise Doubt(f"`{name}` is too slow to be called as often as the check needs.")
    return {"samples": samples, "ends": np.array(found)}
