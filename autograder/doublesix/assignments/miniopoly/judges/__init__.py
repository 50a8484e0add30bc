"""The marks. A later part is right if it agrees with the exact answer, or with the student's own working code."""

from dataclasses import replace

from doublesix.checking import Case, Doubt, Mistake, Verdict, costing, total, tried
from ..rules import GAMES, Rules
from . import estimate_mark, exact, game_results, histogram_mark, loop_mistakes, turn_mark
from .costs import COSTS, LOOP, TOLERANCES
from .game_results import Established

__all__ = ["COSTS", "HINTS", "TOLERANCES", "bankruptcy", "games", "histogram", "turn", "vet"]

HINTS = True


def vet(rules: Rules) -> None:
    """Refuse rules under which a check could not tell right from wrong."""
    if len(set(rules.cards)) == 1:
        raise ValueError("`cards` are all the same, so a turn that draws no card at all would pass; vary them")
    if not 0.03 <= (p := exact.final_cash(rules)[0]) <= 0.97:
        raise ValueError(
            f"{p:.1%} of games end in bankruptcy, which an estimate cannot tell from none or all; "
            "change `cards`, `start_cash` or `turns` to bring it between 3% and 97%"
        )
    if min(p, 1 - p) < 0.1**TOLERANCES.decimal_places:
        raise ValueError("with so few `decimal_places`, an estimate of 0 or 1 could pass; ask for more")
    if TOLERANCES.games_left_out > p / 2:
        raise ValueError(f"a histogram without the bankrupt games could pass; keep `games_left_out` below {p / 2:.3f}")
    if TOLERANCES.least_bins < histogram_mark.LEAST_FILLED:
        raise ValueError("a bar or two would pass for a histogram; make `least_bins` 3 or more")


def turn(case: Case) -> Verdict:
    """Each rule that the turn breaks costs its points, once."""
    if no_attempt := turn_mark.degenerate(case.evidence, case.rules):
        return no_attempt.verdict()
    broken = turn_mark.mistakes(case.evidence, case.rules)
    known = Established.of(case)
    known.turn_moves, known.turn_proven = True, not broken and "sample" not in case.evidence
    return total(turn_mark.charged(broken), turn_mark.praise(case.evidence))


def games(case: Case) -> Verdict:
    """The loop's four properties, and real games in `final_cash`."""
    known, cash = Established.of(case), game_results.held(case.evidence)
    no_loop = loop_mistakes.no_loop(case.evidence["watched"])
    broken = {} if no_loop else loop_mistakes.mistakes(case.evidence["watched"], case.rules)
    known.loop_breaks = LOOP if no_loop else broken
    results = tried(game_results.mistake, case)
    known.final_cash_real = results.right
    if no_loop:  # but the game may be right without calling the turn
        real = game_results.varied(case.evidence["own"]) and game_results.fits(cash, case.rules, GAMES)
        return costing(sum(getattr(COSTS, name) for name in LOOP) if real else 1, no_loop)
    findings = [costing(getattr(COSTS, name), mistake) for name, mistake in broken.items()]
    praise = f"Correct: the loop is right, and `final_cash` holds {cash.size:,} games."
    return total([*findings, costing(COSTS.final_cash, results)], praise)


def histogram(case: Case) -> Verdict:
    """The best of the plots that show the student's own games."""
    real = game_results.simulated(game_results.held(case.evidence), case)
    if not real and case.doubts.keys() & {"turn", "games"}:
        raise Doubt("The histogram is of your games, and they wait for a person too.")
    if not case.evidence["plots"]:
        raise Mistake("No plot was drawn. Draw the histogram of `final_cash` in its answer cell.", "draw no histogram")
    cash = game_results.seen(case.evidence).value
    if not real:
        raise Mistake(game_results.NO_SIMULATION, "plot no real games")
    return max(histogram_mark.verdicts(case.evidence["plots"], cash), key=lambda one: (one.share, bool(one.doubt)))


def bankruptcy(case: Case) -> Verdict:
    """The costliest mistake in the estimate's value, or in the games that it rests on."""
    p = case.evidence["estimate"]
    worst = max(estimate_mark.mistakes(case), key=lambda mistake: mistake.cost, default=None)
    verdict = total(worst, "Correct: your estimate agrees with the simulation.")
    return replace(verdict, flags=(f"`p_bankrupt` was typed in as {p:g}, not computed.",) * case.evidence["typed"])
