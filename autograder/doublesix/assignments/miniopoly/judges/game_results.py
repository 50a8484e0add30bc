"""Whether `final_cash` holds real games, and whether later parts may build on it."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np

from doublesix.checking import Case, Doubt, Mistake, Seen, chance, spoiler
from ..rules import GAMES, Rules
from . import exact, samples
from .costs import ALPHA, LOOP

NO_SIMULATION = (
    "There is no working simulation behind this part, so it cannot earn marks yet. "
    "Get `miniopoly_turn`, `miniopoly_game` and `final_cash` to play real games first."
)


@dataclass
class Established:
    """What has been found of the student's code. A verdict does not tell, since a mistake may cost nothing."""

    turn_moves: bool = False
    turn_proven: bool = False
    """Known, and not just likely, to follow the rules."""
    loop_breaks: Collection[str] = tuple(LOOP)
    final_cash_real: bool = False

    @classmethod
    def of(cls, case: Case) -> "Established":
        return case.memo.setdefault("miniopoly", cls())

    @property
    def proven(self) -> bool:
        """Whether the student's games are known to have the exact law."""
        return self.turn_proven and not self.loop_breaks


def seen(evidence: dict[str, Any]) -> Seen:
    return Seen(**evidence["final_cash"])


def held(evidence: dict[str, Any]) -> Any:
    """The results in `final_cash`, or none. Other things can be judged without them."""
    return seen(evidence).value if seen(evidence).usable else np.empty(0)


def mistake(case: Case) -> Mistake | Doubt | None:
    evidence, rules, known = case.evidence, case.rules, Established.of(case)
    cash, own, law = seen(evidence).value, evidence["own"], exact.final_cash(rules)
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
    if samples.fits_law(cash, law, ALPHA.final_cash):
        return copied if samples.repeats(cash, law, ALPHA.repeats) or _copies(cash) else None
    if not known.turn_moves and not varied(cash):
        return _no_real_games(case, "`final_cash` cannot hold real games until `miniopoly_turn` plays real turns.")
    if evidence["seeded"] and np.unique(cash).size < 20:
        if case.earlier.get("turn", {}).get("seeded"):
            return None
        return Mistake(
            "Calling `miniopoly_game` seeds the random generator, so the games repeat. Seed once, outside it.",
            "seed the generator inside the game",
        )
    if _copies(cash) or (not varied(cash) and varied(own) and not chance.alike(cash, own, ALPHA.final_cash)):
        return copied
    if not known.proven and own.size and chance.alike(cash, own, ALPHA.final_cash):
        return None if known.turn_moves else _no_real_games(case, NO_SIMULATION)
    source = "your own `miniopoly_game()`" if own.size else "the game"
    return dropped or Mistake(
        f"`final_cash` does not look like the results of {source}, at {rules.turns} turns a game"
        + spoiler(f": {np.mean(cash == 0):.0%} of its entries are 0 and its mean is {cash.mean():,.0f}.", "."),
        "fill final_cash with something other than their games",
    )


def _no_real_games(case: Case, message: str) -> Mistake | Doubt:
    """The games are no good because the turn is none, so they wait for a person if the turn does."""
    return Doubt(case.doubts["turn"]) if "turn" in case.doubts else Mistake(message, "simulate no real games")


def varied(cash: Any) -> bool:
    return bool(cash.size and np.ptp(cash) > 0)


def _copies(cash: Any) -> bool:
    """Whether the list is a shorter one repeated. Real games would have to fall the same way thousands of times."""
    size = cash.size
    periods = [size // times for times in range(2, size // 50) if size % times == 0]
    tiled = any(np.array_equal(cash[period:], cash[:-period]) for period in periods)
    return tiled and np.mean(cash == np.median(cash)) < 0.98


def fits(cash: Any, rules: Rules, least: int) -> bool:
    return cash.size >= least and samples.fits_law(cash, exact.final_cash(rules), ALPHA.final_cash)


def simulated(cash: Any, case: Case) -> bool:
    """Whether these are results of working code, right or wrong, and so may be carried into a later part."""
    if fits(cash, case.rules, 1000):
        return True
    games, known = case.earlier.get("games"), Established.of(case)
    if not (games and cash.size and games["own"].size and known.turn_moves) or len(known.loop_breaks) == len(LOOP):
        return False
    own = games["own"]
    if not varied(own):  # a real loop over a real turn can always end alike, through a seed or a ruinous rule
        return "passing_on" not in known.loop_breaks
    whole = (cash == cash.round()).all() or (own != own.round()).any()
    as_varied = np.unique(cash).size > min(np.unique(own).size, cash.size) / 10 and varied(cash)
    return bool(whole and as_varied) or chance.alike(cash, own, ALPHA.final_cash) and cash.size >= GAMES
