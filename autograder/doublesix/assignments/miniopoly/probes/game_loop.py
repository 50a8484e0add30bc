"""Watching the student's game loop, with a turn whose results are scripted so that the turn's mistakes do not count."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import product
from types import FunctionType
from typing import Any

import numpy as np

from doublesix.checking import Mistake, Student
from doublesix.checking.law import Raised, RandomFunction
from doublesix.checking.student import as_number, describe
from doublesix.checking.swapping import swapped
from ..rules import JAIL, SQUARES
from .turn_law import read

MOST_TURNS = 400
OWN_GAMES, OWN_SECONDS = 400, 10 / 3
"""They are cut short after three times as long: at that pace, the student's 5,000 games would take two minutes."""


class Endless(BaseException):
    """Not an Exception, which the game might catch."""


@dataclass
class Replies:
    """What the student's turn really returns. A game is given only such results, since it may rely on them."""

    turn: Any

    @cached_property
    def usual(self) -> Any:
        return _find(lambda: self.turn(0, 5000), np.isfinite, 3)

    @cached_property
    def _poor(self) -> list[tuple[float, Any]]:
        """Cash and whole results from starts with little cash, the first of them within reach of GO."""
        found = []
        for _, square in product(range(4), (JAIL - 2, 0)):
            results = (_find(partial(self.turn, square, cash), np.isfinite, 1) for cash in range(1, 41))
            found += [(read(result)[1], result) for result in results if result is not None]
            if square == 0 and {0, 1} <= {left for left, _ in found}:
                break
        return found

    @cached_property
    def least(self) -> float:
        """The least cash with which the turn lets a player go on."""
        return min((int(left) for left, _ in self._poor if left >= 1), default=1)

    @cached_property
    def ruin(self) -> Any:
        """A bankruptcy: with exactly 0 if there is one, and on a square from which the turn may allow a recovery."""
        ends = [result for left, result in self._poor if left == 0] or [one for left, one in self._poor if left < 0]
        ends = list({repr(next(iter(end))): end for end in ends}.values())[:8] or [like(self.usual, SQUARES - 2, 0)]
        return next(
            (end for end in ends if _find(partial(self.turn, *end), lambda left: left > 0, 30) is not None), ends[0]
        )


@dataclass
class _Script:
    """Stands in for the turn. The player survives, but for going bankrupt on turn number `ruin`."""

    real: Any
    ruin: int | None
    given: list[list[float | None]] = field(default_factory=list)
    returned: list[list[float | None]] = field(default_factory=list)
    busy: bool = False
    replies: Replies | None = None

    def __call__(self, *args: Any, **named: Any) -> Any:
        if self.busy:  # the real turn is calling itself
            return self.real(*args, **named)
        if len(self.given) >= MOST_TURNS:
            raise Endless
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
        replies = self.replies = self.replies or Replies(turn)
        if number == self.ruin:
            return replies.ruin
        if self.ruin and number > self.ruin and (as_number(cash) or 0) <= 0:
            # Playing on is fine only if the real turn never lets a bankrupt player back in.
            recovery = _find(lambda: turn(square, cash), lambda left: left > 0, 300 if number == self.ruin + 1 else 1)
            return replies.ruin if recovery is None else recovery
        square, cash = {2: (JAIL, 77), 3: (JAIL, 1), 4: (0, 5000)}.get(number, (number * 7 % SQUARES, 300 + number))
        return like(replies.usual, square, max(cash, replies.least) if number in (2, 3) else cash)


def _find(call: Callable[[], Any], wanted: Callable[[float], Any], tries: int) -> Any:
    for _ in range(tries):
        with suppress(Exception, SystemExit):
            if wanted(read(result := call())[1]):
                return result
    return None


def like(example: Any, *pair: Any) -> Any:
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
    except Endless:
        pass
    facts = {"turns": turns, "ruin": ruin, "given": script.given, "returned": script.returned}
    return facts | {"result": result, "crash": crash}


def play(student: Student) -> tuple[list[float], bool]:
    """Some real games, to show what this student's code gives, and whether a game seeds a generator."""
    game = RandomFunction(student.function("miniopoly_game"), as_number)
    args = (student.rules.turns,) if isinstance(game(), Raised) else ()  # `turns` may have no default
    results = game.run(args, OWN_GAMES, OWN_SECONDS)
    return [result for result in results if isinstance(result, float)], len(set(results)) < 10 and game.seeds(*args)
