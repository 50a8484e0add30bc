"""What a judge declares that it wants to see. Only that declaration goes to the student's process.

A stock probe carries it out there. Whatever it meets comes back as a plain value, a `Mistake` or a `Doubt`.
"""

import inspect
import reprlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, Concatenate, NamedTuple, ParamSpec

import numpy as np

from doublesix.checking.law import Law, as_table
from doublesix.checking.student import Student
from doublesix.checking.verdicts import Doubt, Judge, Mistake

Arguments = ParamSpec("Arguments")
_PROBES: dict[str, Callable[..., Any]] = {}


class Observation(NamedTuple):
    """A stock probe, the student's name that it looks at, and its other arguments."""

    kind: str
    name: str
    args: tuple[Any, ...] = ()
    options: Mapping[str, Any] = {}


def stock_probe(probe: Callable[Concatenate[Student, Arguments], Any]) -> Callable[Arguments, Observation]:
    """Calling the probe without `student` then declares it. A probe that makes calls returns a `Calls`."""
    _PROBES[probe.__name__] = probe

    @wraps(probe)
    def declare(*args: Any, **options: Any) -> Observation:
        given = inspect.signature(probe).bind(None, *args, **options)
        if not len(given.arguments.get("at", [()])):
            raise ValueError("`at` must list at least one call. Leave it out for one call with no arguments")
        return Observation(probe.__name__, given.arguments.get("name", ""), given.args[2:], given.kwargs)

    return declare


def observes(*observations: Observation | Callable[[Any], Observation]) -> Callable[[Judge], Judge]:
    """Makes a judge a whole check. Its evidence is a `Seen`, or one for each. A function is given the rules."""

    def mark(judge: Judge) -> Judge:
        judge.observations = observations  # type: ignore[attr-defined]
        return judge

    if not observations or not all(isinstance(one, Observation) or callable(one) for one in observations):
        raise TypeError('`observes` takes observations, as in @observes(number("estimate"))')
    return mark


class Calls(list[tuple[Sequence[Any], Any]]):
    """The arguments of each call of a student's function, and what came of it."""


class Readings(list[Any]):
    """A value that can be read in several ways, the likeliest first."""


def _found(value: Any) -> dict[str, Any]:
    if isinstance(value, Law):
        return {"law": value}
    return {"found": value[0], "others": value[1:]} if isinstance(value, Readings) else {"found": value}


def observe(student: Student, observation: Observation) -> dict[str, Any]:
    """Evidence, which `Seen(**evidence)` opens. A name that is missing spoils only its own observation."""
    kind, name, args, options = observation
    try:
        found = _PROBES[kind](student, *[name] * bool(name), *args, **options)
    except Mistake as mistake:
        return {"name": name, "mistake": [mistake.message, mistake.name]}
    except Doubt as doubt:
        return {"name": name, "doubt": str(doubt)}
    if isinstance(found, Calls):
        calls = [{"name": call(name, at), "args": _packed(at), **_found(one)} for at, one in found]
        return {"name": name, "calls": calls}
    return {"name": name, "typed": kind == "number" and student.typed_in(name), **_found(found)}


def _packed(arg: Any) -> Any:
    """JSON would turn a dict's keys into strings."""
    if isinstance(arg, dict):
        return {"keys": list(arg), "values": _packed(list(arg.values()))}
    return list(map(_packed, arg)) if isinstance(arg, list | tuple) else arg


def _unpacked(arg: Any) -> Any:
    if isinstance(arg, dict):
        return dict(zip(arg["keys"], _unpacked(arg["values"]), strict=True))
    return list(map(_unpacked, arg)) if isinstance(arg, list) else arg


def call(name: str, args: Sequence[Any]) -> str:
    return f"{name}({', '.join(' '.join(reprlib.repr(arg).split()) for arg in args)})"


@dataclass(frozen=True)
class Seen:
    """What an observation found."""

    name: str
    found: Any = None
    typed: bool = False
    """Whether a number was written out rather than computed."""
    args: Sequence[Any] = ()
    calls: Sequence[dict[str, Any]] = field(default=(), repr=False)
    mistake: Sequence[str] = ()
    doubt: str = ""
    others: Sequence[Any] = field(default=(), repr=False)
    """Other ways to read what was found."""
    law: Sequence[Any] = field(default=(), repr=False)
    """A `Law`, in place of `found`."""

    @property
    def bare(self) -> str:
        """The name without a call's arguments."""
        return self.name.partition("(")[0]

    @property
    def usable(self) -> bool:
        return not self.mistake and not self.doubt

    @property
    def value(self) -> Any:
        """Of a function, a list with an item for each call. Raises the `Mistake` or `Doubt` that was met instead."""
        if not self.usable:
            raise Mistake(*self.mistake[:2]) if self.mistake else Doubt(self.doubt)  # type: ignore[arg-type]
        if self.calls:
            return [one.value for one in self]
        return as_table(self.law) if self.law else self.found

    def __iter__(self) -> Iterator["Seen"]:
        """Each call of a function, with its `args`; or else this one."""
        return iter([Seen(**one | {"args": _unpacked(one["args"])}) for one in self.calls] or [self])


@dataclass(frozen=True)
class Replay:
    """Stands in for a student's function in a judge. It knows the calls that were observed, and no others."""

    calls: Sequence[Seen]

    def __call__(self, *args: Any) -> Any:
        for one in reversed(self.calls):
            if len(one.args) == len(args) and all(map(np.array_equal, one.args, args)):
                return one.value
        raise LookupError(f"no call with {args} was observed")


def remember(values: dict[str, Any], seen: Seen) -> None:
    """For `Case.own`."""
    if seen.usable:
        before = getattr(values.get(seen.name), "calls", ())
        values[seen.name] = Replay([*before, *seen]) if seen.calls else seen.value
    elif seen.doubt:
        values.setdefault(seen.name, Doubt(seen.doubt))
