"""Stock probes of arrays: in a variable, from a function, or in a file's column."""

from collections.abc import Iterable, Iterator, Mapping, ValuesView
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from doublesix.checking import tables
from doublesix.checking.matrices import Floats, as_array
from doublesix.checking.observations import Calls, Readings, stock_probe
from doublesix.checking.observations.functions import NO_ARGUMENTS, at_each, reading
from doublesix.checking.student import Student, describe
from doublesix.checking.verdicts import Mistake

MOST_NUMBERS, MOST_LETTERS = 1_000_000, 2_000_000
"""For one observation."""


def numbers_in(value: Any, most: int = MOST_NUMBERS) -> Floats | None:
    """Real numbers from any container, or None. A lone row or column is a vector, and a generator is used up."""
    with suppress(Exception):  # any object at all may arrive here, and its conversion is the student's code
        found = as_array(list(islice(value, most + 1)) if isinstance(value, Iterator | ValuesView) else value, most)
        if found is not None and found.size and not np.iscomplexobj(found):
            return np.atleast_1d(found.squeeze())
    return None


def _readings(value: Any, most: int) -> Readings | None:
    """Entries that have labels may be meant in the order of the labels, or as they stand."""
    if (first := numbers_in(value, most)) is None:
        return None
    others = []
    with suppress(Exception):
        if isinstance(value, Mapping):
            others = [list(value.values()), [value[key] for key in sorted(value)]]
        elif hasattr(value, "iloc"):
            others = [value.to_numpy(), value.sort_index().to_numpy()]
    found = (numbers_in(other, most) for other in others)
    return Readings([first, *(one for one in found if one is not None and not np.array_equal(one, first, True))])


@stock_probe
def array(student: Student, name: str) -> Readings:
    value = student.get(name)
    if issubclass(type(value), Iterator):  # reading it would leave it empty for the cells below
        text = f"`{name}` is a generator, which can be read only once. Make it a list or an array."
    elif found := _readings(value, MOST_NUMBERS):
        return found
    else:
        text = f"`{name}` should be {_wanted(MOST_NUMBERS)}, but it is {describe(value)}."
    raise Mistake(text, f"give no array for {name}")


@stock_probe
def array_from(student: Student, name: str, at: Iterable[Any] = NO_ARGUMENTS) -> Calls:
    most = MOST_NUMBERS // len(at := list(at))
    return at_each(student, at, reading(student, name, lambda result: _readings(result, most), _wanted(most), most))


def _wanted(most: int) -> str:
    return f"a list or an array of real numbers (at most {most:,}, in rows of equal length)"


@stock_probe
def column(student: Student, name: str, file: str) -> Floats | list[str]:
    """Of a CSV file in the notebook's folder: its numbers if it holds nothing else, and otherwise its words."""
    student.needs.file = True
    try:
        table = tables.read(Path(student.memo.get("folder", "."), file), [name], file)
    except OSError as error:
        raise Mistake(f"{file} cannot be read: {error.strerror}.", f"write no {file}") from None
    if name in table.misnamed:
        text = f"{file} has no column `{name}`. The nearest is {table.misnamed[name]!r:.60}."
        raise Mistake(text, f"misname the column {name}")
    if not 0 < len(table) <= MOST_NUMBERS:
        raise Mistake(f"{file} has {len(table):,} rows.", f"write the wrong number of rows to {file}")
    if (numbers := table.reals(name)) is not None:
        return numbers
    if sum(map(len, words := table.texts(name))) > MOST_LETTERS:
        text = f"The column `{name}` of {file} holds more than numbers, and too much text to be checked."
        raise Mistake(text, f"write too much text to {file}")
    return words
