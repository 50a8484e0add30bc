"""Watching the student's game loop, with a turn whose results are scripted so that the turn's faults do not count."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from types import FunctionType
from typing import Any

import numpy as np

from doublesix.assignments.miniopoly.probe_turn import read
from doublesix.assignments.miniopoly.rules import JAIL, SQUARES
from doublesix.checking import Mistake, Student
from doublesix.checking.draws import steering
from doublesix.checking.law import Budget, Raised, Subject, Unfollowable
from doublesix.checking.student import as_number, describe
from doublesix.checking.swapping import swapped

MOST_TURNS = 400
OWN_GAMES, OWN_SECONDS = 400, 0.08


class _Endless(BaseException):
    """Not an Exception, which the game might catch."""


@dataclass
class _Script:
    """Stands in for the turn. The player survives, but for going bankrupt on turn number `ruin`."""

    real: Any
    ruin: int | None
    given: list[list[float | None]] = field(default_factory=list)
    returned: list[list[float | None]] = field(default_factory=list)
    busy: bool = False

    def __call__(self, *args: Any, **named: Any) -> Any:
        if self.busy:  # the real turn is calling itself
            return self.real(*args, **named)
        if len(self.given) >= MOST_TURNS:
            raise _Endless
        names = ["state", "cash"]
        with suppress(TypeError, ValueError):
            names = [*inspect.signature(self.real).parameters, *names][:2]
        pair = [*args[:2], *(named.pop(name) for name in names[len(args) :] if name in named)]
        if len(pair) < 2:
            raise TypeError("miniopoly_turn() needs both the state and the cash")
        self.given.append([as_number(value) for value in pair])
        self.busy = True
        try:
            reply = self._reply(lambda square, cash: self.real(square, cash, *args[2:], **named), *pair)
        finally:
            self.busy = False
        self.returned.append([as_number(value) for value in reply])
        return reply

    def _reply(self, turn: Callable[[Any, Any], Any], square: Any, cash: Any) -> Any:
        number = len(self.given)
        if number == self.ruin:
            # The student's own way of saying so, since a game may rely on the square that comes with it.
            real = _find(lambda: turn(0, 1), lambda left: left <= 0)
            return _like(real, 5 if real is None else next(iter(real)), 0)
        if self.ruin and number > self.ruin and (as_number(cash) or 0) <= 0:
            # Playing on is fine only if the real turn never lets a bankrupt player back in.
            recovery = _find(lambda: turn(square, cash), lambda left: left > 0, 300 if number == self.ruin + 1 else 1)
            return (
                recovery if recovery is not None else _like(_find(lambda: turn(square, cash), np.isfinite), square, 0)
            )
        square, cash = {2: (JAIL, 77), 3: (JAIL, 1), 4: (0, 5000)}.get(number, (number * 7 % SQUARES, 300 + number))
        return _like(_find(lambda: turn(0, 5000), np.isfinite, 1), square, cash)


def _find(call: Callable[[], Any], wanted: Callable[[float], Any], tries: int = 300) -> Any:
    for _ in range(tries):
        with suppress(Exception, SystemExit):
            if wanted(read(result := call())[1]):
                return result
    return None


def _like(example: Any, *pair: Any) -> Any:
    """The pair in the types that the student's own turn returns."""
    with suppress(Exception):
        items = [
            np.int64(new) + np.zeros_like(old, int) if isinstance(old, np.generic | np.ndarray) else new
            for old, new in zip(example, pair, strict=True)
        ]
        if hasattr(example, "_make"):
            return example._make(items)
        return np.array(items) if isinstance(example, np.ndarray) else items if type(example) is list else tuple(items)
    return pair


def watch(student: Student, turns: int | None, ruin: int | None = None) -> dict[str, Any]:
    """One game: what each turn was given and returned, and the game's result."""
    game, script = student.function("miniopoly_game"), _Script(student.names.get("miniopoly_turn"), ruin)

    def substitute(value: Any) -> Any:
        is_turn = value is script.real or (type(value) is FunctionType and value.__name__ == "miniopoly_turn")
        return script if callable(value) and is_turn else value

    result = crash = None
    try:
        with swapped(game, substitute), student.replacing(miniopoly_turn=script):
            value = student.call("miniopoly_game", *([] if turns is None else [turns]))
        if (result := as_number(value)) is None:
            raise Mistake(
                f"`miniopoly_game` should return the final cash, one number, but it returned {describe(value)}.",
                "return no cash from the game",
            )
    except Mistake as mistake:
        crash = [mistake.message, mistake.name]
    except _Endless:
        pass
    facts = {"turns": turns, "ruin": ruin, "given": script.given, "returned": script.returned}
    return facts | {"result": result, "crash": crash}


def play(student: Student) -> tuple[list[float], bool]:
    """Some real games, to show what this student's code gives, and whether a game seeds a generator."""
    subject = Subject(student.function("miniopoly_game"), as_number)
    args = (student.rules.turns,) if isinstance(subject.call(()), Raised) else ()  # `turns` may have no default
    budget, results = Budget(OWN_SECONDS), list[Any]()
    while len(results) < OWN_GAMES and budget.used() < (1 if len(results) >= 100 else 25):
        results.append(subject.call(args))
    if len(set(results)) < 10:
        with steering(subject.function), suppress(Unfollowable):
            subject.replay(args, ())
    return [result for result in results if isinstance(result, float)], subject.seeded
