"""Judging `p_bankrupt`: its value, and the games that it rests on."""

from dataclasses import replace
from typing import Any

import numpy as np

from doublesix.checking import Case, Doubt, Verdict, chance, spoiler
from ..rules import GAMES
from . import exact, game_results, samples

ESTIMATE_ALPHA = 0.3 * chance.BUDGET


def verdict(case: Case) -> Verdict:
    p, cash, games = case.evidence["estimate"], case.evidence["final_cash"], case.earlier.get("games")
    flags = (f"`p_bankrupt` was typed in as {p:g}, not computed.",) * case.evidence["typed"]
    results = [cash, *([games["final_cash"], games["own"]] if games else [])]
    results = [one for one in results if game_results.simulated(one, case)]
    own_simulation = case.evidence["basis"] and "poor" not in case.evidence["basis"]  # owing nothing to earlier parts
    if not results and not own_simulation:
        if reason := case.doubts.get("turn") or case.doubts.get("games"):
            raise Doubt(reason)
        return Verdict(0, game_results.NO_SIMULATION, ("estimate without a working simulation",), flags)
    found = [one for one in (_method(case), _value(p, results, case)) if one]
    if not found:
        return Verdict(1, "Correct: your estimate agrees with the simulation.", flags=flags)
    worst = min(found, key=lambda one: one.share)
    return replace(worst, message=f"`p_bankrupt` is {p:g}, which {worst.message}.", flags=flags)


def _from_final_cash(case: Case) -> bool:
    """Whether the estimate follows from `final_cash` as it now is, with no new games."""
    basis, p = case.evidence["basis"], case.evidence["estimate"]
    return bool(basis.get("pooled") and not basis["games"] and abs(basis["again"] - p) <= _rounding(p, 1))


def _size(case: Case) -> int | None:
    """The number of games behind the estimate, if that is known."""
    basis = case.evidence["basis"]
    if _from_final_cash(case) or basis.get("games"):
        return int(basis["games"] + case.evidence["final_cash"].size * basis.get("pooled", False))
    return None


def _method(case: Case) -> Verdict | None:
    """What is wrong with the way to the estimate, however lucky its value."""
    basis, games, size = case.evidence["basis"], case.earlier.get("games"), _size(case)
    if size is None:
        return None
    if abs(basis.get("poor", basis["again"]) - basis["again"]) > 1e-9:
        text = (
            f"depends on how much cash the survivors have: when we made each as poor as the poorest, it went from "
            f"{basis['again']:.4g} to {basis['poor']:.4g}. A game is bankrupt only if it ends with 0"
        )
        return Verdict(0, text, ("count survivors as bankrupt",))
    # Games that are too few or too short in part B as well have been charged for there.
    enough = min(GAMES, games["final_cash"].size if games and not games["missing"] else GAMES)
    p = case.evidence["estimate"]
    if size < enough and abs(round(p * size) / size - p) <= _rounding(p, 1):
        text = f"rests on {size:,} games, but it needs at least {GAMES:,}"
        return Verdict(0.5, text, ("estimate from too few games",))
    lengths = basis["lengths"]
    if games and len(lengths) == 1 and lengths[0] not in (None, case.rules.turns) and lengths[0] % 1 == 0:
        wrong = game_results.of_the_loop(games, case.rules)
        if "length" not in wrong and not game_results.mistake(games, case.earlier, case.rules):
            text = f"comes from games of {lengths[0]:g} turns, not {case.rules.turns}"
            return Verdict(0.5, text, ("estimate from games of the wrong length",))
    return None


def _value(p: float, results: list[Any], case: Case) -> Verdict | None:
    again = case.evidence["basis"]["again"] if _from_final_cash(case) else p  # without the rounding
    if _agrees(p, results, case) and _agrees(again, results, case):
        return None
    if p > 1 and _agrees(p / 100, results, case):
        return Verdict(0.5, "is a percentage. Give a probability, from 0 to 1", ("give a percentage for p_bankrupt",))
    if p > 1 and any(p == (one == 0).sum() for one in results):
        return Verdict(0, "is a count. Divide it by the number of games", ("give a count for p_bankrupt",))
    if _agrees(1 - p, results, case):
        return Verdict(0, "is the chance of surviving, not of going bankrupt", ("estimate the chance of surviving",))
    if not results:
        return Verdict(0, "is further from the chance of bankruptcy than luck explains", ("miscount bankruptcies",))
    share = np.mean(results[0] <= 0)
    if 0 < p == round(share, 1) and (again == p or _agrees(again, results, case)):
        return Verdict(0.5, "has too few digits. Keep at least two decimal places", ("round p_bankrupt too far",))
    text = "does not agree with your games" + spoiler(f": {share:.2%} of {results[0].size:,} end in bankruptcy")
    return Verdict(0, text, ("miscount bankruptcies" if p else "find no bankruptcies",))


def _rounding(p: float, least: int) -> float:
    """How far `p` may be from the number that was rounded to it, with `least` decimal places or more."""
    return next((0.5 / 10**digits for digits in range(least, 9) if abs(round(p, digits) - p) < 1e-12), 0) + 1e-7


def _agrees(p: float, results: list[Any], case: Case) -> bool:
    """Whether `p` is the share of bankruptcies in these results, or could be the share in its new games."""
    rounding = _rounding(p, 2)
    # Where an earlier mistake leaves negative results, there is more than one fair way to tell a bankrupt game.
    counts = (broke for one in results[:2] for broke in (one == 0, one <= 0, one == one.min(initial=0)))
    if any(abs(p - np.mean(broke)) <= rounding for broke in counts):
        return True
    if _from_final_cash(case) or not 0 <= p <= 1:
        return False
    size = min(GAMES, _size(case) or GAMES)
    least, most = chance.estimate_range(exact.final_cash(case.rules)[0], size, ESTIMATE_ALPHA)
    if least - rounding <= p <= most + rounding:
        return True
    games = case.earlier.get("games")
    if games is None or game_results.proven(games, case.earlier, case.rules):
        return False
    own = games["own" if game_results.mistake(games, case.earlier, case.rules) else "final_cash"]
    return own.size > 0 and samples.estimates(p, int((own <= 0).sum()), own.size, size, ESTIMATE_ALPHA)
