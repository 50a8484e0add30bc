"""Stock probes of a student's functions."""

import copy
from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import islice
from typing import Any

from doublesix.checking.law import law
from doublesix.checking.observations import Calls, call, stock_probe
from doublesix.checking.observations.values import MOST_ITEMS, MOST_LETTERS, outcome
from doublesix.checking.student import Student, as_number, describe
from doublesix.checking.swapping import undisturbed
from doublesix.checking.verdicts import Mistake

NO_ARGUMENTS = ((),)


def reading(
    student: Student, name: str, read: Callable[[Any], Any], wanted: str, most: int = MOST_ITEMS
) -> Callable[..., Any]:
    """The student's function, with `read` applied to its result. Where that gives None, it was not what is `wanted`."""

    def function(*args: Any) -> Any:
        own = [arg if type(arg) in (int, float, str) else copy.deepcopy(arg) for arg in args]
        result = student.call(name, *own)
        if issubclass(type(result), Iterator):  # whose code runs only now
            with student.blame(call(name, args)):
                result = list(islice(result, most + 1))
        if result is None:
            text = f"`{call(name, args)}` returned nothing. Does every way through it end in a `return`?"
            raise Mistake(text, f"return nothing from {name}")
        if (found := read(result)) is None:
            text = f"`{call(name, args)}` should return {wanted}, but its result is {describe(result)}."
            raise Mistake(text, f"return the wrong kind of thing from {name}")
        return found

    return function


def at_each(student: Student, at: Iterable[Any], find: Callable[..., Any]) -> Calls:
    """`find(*args)` for each tuple of arguments, or lone argument. The notebook is left as it was."""
    with undisturbed(student.names):
        return Calls((args, find(*args)) for args in (one if isinstance(one, tuple) else (one,) for one in at))


@stock_probe
def number_from(student: Student, name: str, at: Iterable[Any] = NO_ARGUMENTS) -> Calls:
    return at_each(student, at, reading(student, name, as_number, "one finite number"))


@stock_probe
def choice_from(student: Student, name: str, at: Iterable[Any] = NO_ARGUMENTS) -> Calls:
    return at_each(student, at, reading(student, name, outcome, "a plain value"))


@stock_probe
def law_of(student: Student, name: str, at: Iterable[Any] = NO_ARGUMENTS) -> Calls:
    """Of a random function with few outcomes."""

    def short(result: Any) -> Hashable | None:  # there may be a new one in each of thousands of calls
        found = outcome(result)
        return found if len(repr(found)) <= MOST_LETTERS else None

    function = reading(student, name, short, "one short outcome")
    return at_each(student, at, lambda *args: law(function, *args))
