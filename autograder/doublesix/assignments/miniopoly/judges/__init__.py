"""The marks. A later part is right if it agrees with the exact answer, or with the student's own working code."""

from doublesix.checking import Case, Mistake, Verdict, chance
from ..rules import GAMES, Rules
from . import estimate_mark, exact, game_results, histogram_mark, loop_mistakes, turn_mark

HINTS = True
TURN_ALPHA = 0.4 * chance.BUDGET
"""Spent only where the turn has to be sampled."""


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
    return turn_mark.verdict(case.evidence, case.rules, TURN_ALPHA)


def games(case: Case) -> Verdict:
    """A sixth for each of the loop's four properties, and a third for `final_cash`."""
    cash = case.evidence["final_cash"]
    try:
        wrong = loop_mistakes.mistakes(case.evidence["watched"], case.rules)
    except Mistake as no_loop:  # but the game may be right without calling the turn
        real = game_results.varied(case.evidence["own"]) and game_results.fits(cash, case.rules, GAMES)
        return no_loop.verdict(1 / 3 if real else 0)
    mistakes, share = list(wrong.values()), 1 - len(wrong) / 6
    if results := game_results.mistake(case.evidence, case.earlier, case.rules):
        share -= 1 / 3
        if isinstance(results, game_results.NoRealGames) and "turn" in case.doubts:
            return Verdict(max(0, round(share, 12)), "", doubt=case.doubts["turn"])
        mistakes.append(results)
    if not mistakes:
        return Verdict(1, f"Correct: the loop is right, and `final_cash` holds {cash.size:,} games.")
    return Verdict.of(max(0, round(share, 12)), {mistake.message: mistake for mistake in mistakes}.values())


histogram, bankruptcy = histogram_mark.verdict, estimate_mark.verdict
