"""The marks. A later part is right if it agrees with the exact answer, or with the student's own working code."""

from typing import Any

import numpy as np

from doublesix.assignments.miniopoly import exact, judge_histogram, judge_loop, judge_results, judge_turn, samples
from doublesix.assignments.miniopoly.rules import GAMES, Rules
from doublesix.checking import Case, Mistake, Verdict, chance

TURN_ALPHA = 0.4 * chance.BUDGET
"""Spent only where the turn has to be sampled."""
ESTIMATE_ALPHA = 0.3 * chance.BUDGET


def vet(rules: Rules) -> None:
    """Refuse rules under which a check could not tell right from wrong."""
    if len(set(rules.cards)) == 1:
        raise ValueError("`cards` are all the same, so a turn that draws no card at all would pass; vary them")
    if not 0.03 <= (p := exact.final_cash(rules)[0]) <= 0.97:
        raise ValueError(
            f"{p:.1%} of games end in bankruptcy, which an estimate cannot tell from none or all; "
            "change `cards`, `start_cash` or `turns` to bring it between 3% and 97%"
        )


def turn(case: Case) -> Verdict:
    return judge_turn.verdict(case.evidence, case.rules, TURN_ALPHA)


def games(case: Case) -> Verdict:
    """A sixth for each of the loop's four properties, and a third for `final_cash`."""
    try:
        faults = judge_loop.faults(case.evidence["watched"], case.rules)
    except Mistake as no_loop:  # but the game may be right without calling the turn
        real = judge_results.varied(case.evidence["own"]) and judge_results.fits(
            case.evidence["final_cash"], case.rules, GAMES
        )
        return no_loop.verdict(1 / 3 if real else 0)
    mistakes, share = list(faults.values()), 1 - len(faults) / 6
    if fault := judge_results.fault(case.evidence, case.earlier, case.rules):
        mistakes.append(fault)
        share -= 1 / 3
    if not mistakes:
        return Verdict(
            1, f"Correct: the loop is right, and `final_cash` holds {case.evidence['final_cash'].size:,} games."
        )
    lines = dict.fromkeys(mistake.message for mistake in mistakes)
    return Verdict(max(0, round(share, 12)), "\n".join(lines), tuple(dict.fromkeys(m.name for m in mistakes)))


def histogram(case: Case) -> Verdict:
    return judge_histogram.verdict(case)


def bankruptcy(case: Case) -> Verdict:
    p, cash, games = case.evidence["estimate"], case.evidence["final_cash"], case.earlier.get("games")
    flags = (f"`p_bankrupt` was typed in as {p:g}, not computed.",) * case.evidence["typed"]
    results = [cash, *([games["final_cash"], games["own"]] if games else [])]
    results = [one for one in results if judge_results.simulated(one, case)]
    if not results:
        return Verdict(0, judge_results.NO_SIMULATION, ("estimate without a working simulation",), flags)
    if _agrees(p, results, case):
        return Verdict(1, "Correct: your estimate agrees with the simulation.", flags=flags)
    share, text, name = 0.0, "does not agree with the share of your games that end with 0", "miscount bankruptcies"
    if p > 1 and _agrees(p / 100, results, case):
        share, text, name = 0.5, "is a percentage. Give a probability, from 0 to 1", "give a percentage for p_bankrupt"
    elif p > 1 and any(p == (one == 0).sum() for one in results):
        text, name = "is a count. Divide it by the number of games", "give a count for p_bankrupt"
    elif p == 0:
        text, name = "counts no game as bankrupt. Those games end with exactly 0, never less", "find no bankruptcies"
    elif _agrees(1 - p, results, case):
        text, name = "is the chance of surviving, not of going bankrupt", "estimate the chance of surviving"
    elif p == round(np.mean(results[0] == 0), 1):
        share, text, name = 0.5, "is rounded too far. Keep at least two decimal places", "round p_bankrupt too far"
    return Verdict(share, f"`p_bankrupt` is {p:g}, which {text}.", (name,), flags)


def _agrees(p: float, results: list[Any], case: Case) -> bool:
    """Whether `p` is the share of bankruptcies in these results, or could be the share in enough new games."""
    rounding = next((0.5 / 10**digits for digits in range(2, 9) if round(p, digits) == p), 0) + 1e-7
    if any(abs(p - np.mean(broke)) <= rounding for one in results[:2] for broke in (one == 0, one <= 0)):
        return True
    least, most = chance.estimate_range(exact.final_cash(case.rules)[0], GAMES, ESTIMATE_ALPHA)
    if least - rounding <= p <= most + rounding:
        return True
    games = case.earlier.get("games")
    if games is None or not 0 <= p <= 1 or judge_results.proven(games, case.earlier, case.rules):
        return False
    sound = not judge_results.fault(games, case.earlier, case.rules)
    own = games["final_cash" if sound else "own"]
    return own.size > 0 and samples.estimates(p, int((own <= 0).sum()), own.size, GAMES, ESTIMATE_ALPHA)
