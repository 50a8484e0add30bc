"""Judging `p_bankrupt`: its value, and the games that it rests on."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from doublesix.checking import Case, Doubt, Mistake, chance, spoiler
from doublesix.checking.comparisons.numbers import Answer, explain, rounding
from ..rules import GAMES
from . import exact, game_results, samples
from .costs import ALPHA, COSTS, TOLERANCES
from .game_results import Established


def mistakes(case: Case) -> Iterator[Mistake]:
    basis, games = case.evidence["basis"], case.earlier.get("games")
    results = [game_results.held(case.evidence), *([game_results.held(games), games["own"]] if games else [])]
    results = [one for one in results if game_results.simulated(one, case)]
    if results or basis and "poor" not in basis:  # a simulation of its own owes nothing to earlier parts
        for one in *_method(case), *_value(case.evidence["estimate"], results, case):
            yield Mistake(f"`p_bankrupt` is {case.evidence['estimate']:g}, which {one.message}.", one.name, one.cost)
    elif reason := case.doubts.get("turn") or case.doubts.get("games"):
        raise Doubt(reason)
    else:
        yield Mistake(game_results.NO_SIMULATION, "estimate without a working simulation")


def _from_final_cash(case: Case) -> bool:
    """Whether the estimate follows from `final_cash` as it now is, with no new games."""
    basis, p = case.evidence["basis"], case.evidence["estimate"]
    return bool(basis.get("pooled") and not basis["games"] and abs(basis["again"] - p) <= rounding(p, 1))


def _size(case: Case) -> int | None:
    """The number of games behind the estimate, if that is known."""
    basis = case.evidence["basis"]
    if _from_final_cash(case) or basis.get("games"):
        return int(basis["games"] + game_results.held(case.evidence).size * basis.get("pooled", False))
    return None


def _method(case: Case) -> Iterator[Mistake]:
    """What is wrong with the way to the estimate, however lucky its value."""
    p, basis, games = case.evidence["estimate"], case.evidence["basis"], case.earlier.get("games")
    if (size := _size(case)) is None:
        return
    if abs(basis.get("poor", basis["again"]) - basis["again"]) > 1e-9:
        text = (
            f"depends on how much cash the survivors have: when we made each as poor as the poorest, it went from "
            f"{basis['again']:.4g} to {basis['poor']:.4g}. A game is bankrupt only if it ends with 0"
        )
        yield Mistake(text, "count survivors as bankrupt")
    # Games that are too few or too short in part B as well have been charged for there.
    enough = min(GAMES, game_results.held(games).size if games and game_results.seen(games).usable else GAMES)
    if size < enough and abs(round(p * size) / size - p) <= rounding(p, 1):
        text = f"rests on {size:,} games, but it needs at least {GAMES:,}"
        yield Mistake(text, "estimate from too few games", COSTS.few_games)
    known, lengths = Established.of(case), basis["lengths"]
    other = len(lengths) == 1 and lengths[0] not in (None, case.rules.turns) and lengths[0] % 1 == 0
    if other and known.final_cash_real and "game_length" not in known.loop_breaks:
        text = f"comes from games of {lengths[0]:g} turns, not {case.rules.turns}"
        yield Mistake(text, "estimate from games of the wrong length", COSTS.other_length)


def _value(p: float, results: list[Any], case: Case) -> tuple[Mistake, ...]:
    text = f"has too few digits. Keep at least {TOLERANCES.decimal_places} decimal places"
    rounded = Mistake(text, "round p_bankrupt too far", COSTS.rounded)
    text = "is a percentage. Give a probability, from 0 to 1"
    percentage = Mistake(text, "give a percentage for p_bankrupt", COSTS.percentage)
    again = case.evidence["basis"]["again"] if _from_final_cash(case) else p  # without the rounding
    right, wrong = _right(results, case), _wrong(p, results, case)
    if p > 1:
        found = explain(p, right, wrong, percentage=percentage)
    elif again == p or explain(again, _right(results, case)):
        found = explain(p, right, wrong, rounded=rounded)
    else:
        found = explain(p, (), wrong)
    if found:
        return found.mistakes
    text = "is further from the chance of bankruptcy than luck explains"
    if results:
        share = f": {np.mean(results[0] <= 0):.2%} of {results[0].size:,} end in bankruptcy"
        text = f"does not agree with your games{spoiler(share)}"
    return (Mistake(text, "miscount bankruptcies" if p or not results else "find no bankruptcies"),)


def _right(results: list[Any], case: Case) -> Iterator[Answer]:
    """The share of bankruptcies in these results, and what it could be in the estimate's new games."""
    places = TOLERANCES.decimal_places
    for one in results[:2]:
        # Where an earlier mistake leaves negative results, there is more than one fair way to tell a bankrupt game.
        for broke in one <= 0, one == 0, one == one.min(initial=0):
            yield Answer(broke.mean(), places=places, fewest=1)
    if _from_final_cash(case):
        return
    size, known, games = min(GAMES, _size(case) or GAMES), Established.of(case), case.earlier.get("games")
    low, high = chance.estimate_range(exact.final_cash(case.rules)[0], size, ALPHA.estimate)
    yield Answer(low, places=places, high=high)
    if games and not known.proven and (own := game_results.held(games) if known.final_cash_real else games["own"]).size:
        low, high = samples.next_share(int((own <= 0).sum()), own.size, size, ALPHA.estimate)
        yield Answer(low, places=places, high=high)


def _wrong(p: float, results: list[Any], case: Case) -> Iterator[Answer]:
    count = Mistake("is a count. Divide it by the number of games", "give a count for p_bankrupt")
    surviving = Mistake("is the chance of surviving, not of going bankrupt", "estimate the chance of surviving")
    if p > 1:
        yield from (Answer((one == 0).sum(), (count,), places=9) for one in results)
    for right in _right(results, case):
        yield Answer(1 - (right.high or right.number), (surviving,), places=right.places, high=1 - right.number)
