"""Whether `final_cash` holds real games, and whether later parts may build on it."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from doublesix.checking import Case, Mistake, chance, spoiler
from ..rules import GAMES, Rules
from . import exact, loop_mistakes, samples, turn_mark

FINAL_CASH_ALPHA = 0.2 * chance.BUDGET
REPEATS_ALPHA = 0.1 * chance.BUDGET

NO_SIMULATION = (
    "There is no working simulation behind this part, so it cannot earn marks yet. "
    "Get `miniopoly_turn`, `miniopoly_game` and `final_cash` to play real games first."
)


class NoRealGames(Mistake):
    """The games are no good because the turn is none, so they wait for a person if the turn does."""

    def __init__(self, message: str) -> None:
        super().__init__(message, "simulate no real games")


def mistake(evidence: dict[str, Any], earlier: Mapping[str, Any], rules: Rules) -> Mistake | None:
    cash, own, law = evidence["final_cash"], evidence["own"], exact.final_cash(rules)
    if evidence["missing"]:
        return Mistake(*evidence["missing"])
    if not cash.size:
        return Mistake("`final_cash` is empty. Add each game's result to it.", "leave final_cash empty")
    dropped = None
    if cash.all() and (own == 0).sum() >= 5:
        text = "`final_cash` has no zeros, though your games often end in bankruptcy. Keep bankrupt games, as 0."
        dropped = Mistake(text, "leave bankrupt games out of final_cash")
    if cash.size < GAMES:
        text = f"`final_cash` holds {cash.size:,} results, but it needs at least {GAMES:,}."
        return dropped or Mistake(text, "play too few games")
    copied = Mistake(
        "`final_cash` repeats the same results too often. Each should come from a new game, with its own dice.",
        "copy the same games into final_cash",
    )
    if samples.fits_law(cash, law, FINAL_CASH_ALPHA):
        return copied if samples.repeats(cash, law, REPEATS_ALPHA) or _copies(cash) else None
    if not _turn_works(earlier, rules) and not varied(cash):
        return NoRealGames("`final_cash` cannot hold real games until `miniopoly_turn` plays real turns.")
    if evidence["seeded"] and np.unique(cash).size < 20:
        if earlier.get("turn", {}).get("seeded"):
            return None
        return Mistake(
            "Calling `miniopoly_game` seeds the random generator, so the games repeat. Seed once, outside it.",
            "seed the generator inside the game",
        )
    if _copies(cash) or (not varied(cash) and varied(own) and not samples.alike(cash, own, FINAL_CASH_ALPHA)):
        return copied
    if not proven(evidence, earlier, rules) and own.size and samples.alike(cash, own, FINAL_CASH_ALPHA):
        return None if _turn_works(earlier, rules) else NoRealGames(NO_SIMULATION)
    source = "your own `miniopoly_game()`" if own.size else "the game"
    return dropped or Mistake(
        f"`final_cash` does not look like the results of {source}, at {rules.turns} turns a game"
        + spoiler(f": {np.mean(cash == 0):.0%} of its entries are 0 and its mean is {cash.mean():,.0f}.", "."),
        "fill final_cash with something other than their games",
    )


def varied(cash: Any) -> bool:
    return bool(cash.size and np.ptp(cash) > 0)


def _copies(cash: Any) -> bool:
    """Whether the list is a shorter one repeated. Real games would have to fall the same way thousands of times."""
    size = cash.size
    periods = [size // times for times in range(2, size // 50) if size % times == 0]
    tiled = any(np.array_equal(cash[period:], cash[:-period]) for period in periods)
    return tiled and np.mean(cash == np.median(cash)) < 0.98


def _turn_works(earlier: Mapping[str, Any], rules: Rules) -> bool:
    return "turn" in earlier and not turn_mark.degenerate(earlier["turn"], rules)


def of_the_loop(games: dict[str, Any], rules: Rules) -> Collection[str]:
    """The properties of the loop that fail."""
    try:
        return loop_mistakes.mistakes(games["watched"], rules)
    except Mistake:
        return loop_mistakes.PROPERTIES


def proven(games: dict[str, Any], earlier: Mapping[str, Any], rules: Rules) -> bool:
    """Whether the student's games are known to have the exact law."""
    return "turn" in earlier and turn_mark.proven(earlier["turn"], rules) and not of_the_loop(games, rules)


def fits(cash: Any, rules: Rules, least: int) -> bool:
    return cash.size >= least and samples.fits_law(cash, exact.final_cash(rules), FINAL_CASH_ALPHA)


def simulated(cash: Any, case: Case) -> bool:
    """Whether these are results of working code, right or wrong, and so may be carried into a later part."""
    if fits(cash, case.rules, 1000):
        return True
    games = case.earlier.get("games")
    if games is None or not cash.size or not games["own"].size or not _turn_works(case.earlier, case.rules):
        return False
    own, wrong = games["own"], of_the_loop(games, case.rules)
    if len(wrong) == len(loop_mistakes.PROPERTIES):
        return False
    if not varied(own):  # a real loop over a real turn can always end alike, through a seed or a ruinous rule
        return "feeding" not in wrong
    whole = (cash == cash.round()).all() or (own != own.round()).any()
    as_varied = np.unique(cash).size > min(np.unique(own).size, cash.size) / 10 and varied(cash)
    return bool(whole and as_varied) or samples.alike(cash, own, FINAL_CASH_ALPHA) and cash.size >= GAMES
