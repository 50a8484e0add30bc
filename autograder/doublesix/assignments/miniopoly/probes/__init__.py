"""What is gathered beside the student's code. No answers here."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from doublesix.checking import Mistake, Student, figures
from doublesix.checking.observations import observe, stock_probe
from doublesix.checking.student import describe
from doublesix.checking.swapping import undisturbed
from . import estimate_basis, game_loop, turn_law

MOST_GAMES = 2_000_000


def turn(student: Student) -> dict[str, Any]:
    with undisturbed(student.names):
        return turn_law.observe(student)


def games(student: Student) -> dict[str, Any]:
    turns = student.rules.turns
    found = _final_cash(student)
    plans = [(None, None), (1, None), (turns + 7, None), (None, 1), (9, 6), (5, 5)]
    watched = []
    for plan in plans:
        with undisturbed(student.names):
            watched.append(game_loop.watch(student, *plan))
    with undisturbed(student.names):
        endless = any(len(game["given"]) == game_loop.MOST_TURNS for game in watched)
        own, seeded = ([], False) if endless else game_loop.play(student)
    return found | {"watched": watched, "own": np.array(own, float), "seeded": seeded}


def histogram(student: Student) -> dict[str, Any]:
    return {"plots": figures.take()} | _final_cash(student)


def bankruptcy(student: Student) -> dict[str, Any]:
    found: dict[str, Any] = {"estimate": student.number("p_bankrupt"), "typed": student.typed_in("p_bankrupt")}
    found |= _final_cash(student)
    with undisturbed(student.names):
        return found | {"basis": estimate_basis.basis(student, found["final_cash"].get("found", np.empty(0)))}


def _final_cash(student: Student) -> dict[str, Any]:
    return {"final_cash": observe(student, _game_results("final_cash"))}


@stock_probe
def _game_results(student: Student, name: str) -> Any:
    value = student.get(name)
    try:
        cash = np.array(list(value.values()) if isinstance(value, Mapping) else value, float).squeeze()
    except Exception:  # its conversion is the student's code
        cash = np.array(np.nan)
    if isinstance(value, Iterator) or cash.ndim != 1 or not (abs(cash) < 1e15).all():
        text = f"`{name}` should be a list or array with one number for each game, but it is {describe(value)}."
        raise Mistake(text, f"keep something other than numbers in {name}")
    if cash.size > MOST_GAMES:
        raise Mistake(f"`{name}` is too long to check: keep it to {MOST_GAMES:,} games.", "play too many games")
    return cash
