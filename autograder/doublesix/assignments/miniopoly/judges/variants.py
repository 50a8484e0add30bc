"""The law of one turn under the rules as a student may have misread them, for many starts at once."""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..probes.turn_law import NOWHERE
from ..rules import CARD_SQUARES, FREE_SQUARES, JAIL, SALARY, SQUARES, VISITING, Rules

Deck = tuple[tuple[int, float], ...]
"""Each different card, and its chance."""

_PAIRS = list(product(range(1, 7), repeat=2))
_FACES = {"fair": range(1, 7), "1-5": range(1, 6), "0-5": range(6), "0-6": range(7), "1-7": range(1, 8)}
_DICE: dict[str, list[tuple[int, int]]] = {
    # Equally likely rolls, as the distance moved and the face of a double (0 for none).
    name: [(one + other, one * (one == other)) for one, other in product(faces, repeat=2)]
    for name, faces in _FACES.items()
} | {
    "twins": [(2 * face, face) for face in range(1, 7)],
    "no doubles": [(one + other, 0) for one, other in _PAIRS if one != other],
    "one die": [(face, 0) for face in range(1, 7)],
    "flat": [(total, 0) for total in range(2, 13)],
    "flat, even is double": [(total, total // 2 * (total % 2 == 0)) for total in range(2, 13)],
    "flat, doubles apart": [(total, one * (one == other)) for total in range(2, 13) for one, other in _PAIRS],
    "doubles apart": [(a + b, one * (one == other)) for a, b in _PAIRS for one, other in _PAIRS],
    "even is double": [(a + b, (a + b) // 2 * ((a + b) % 2 == 0)) for a, b in _PAIRS],
}


@dataclass(frozen=True)
class Variant:
    """Each default is the right reading. `mistakes.py` lists the other values, and says what they mean."""

    cards: Deck
    jail_fine: int
    doubles_bonus: int
    salary: int = SALARY
    dice: str = "fair"
    wrap: str = "at 40"
    go: str = "passing or landing"
    rent: str = "the square"
    uncharged: frozenset[int] = frozenset()
    card_squares: frozenset[int] = frozenset(CARD_SQUARES)
    charged: frozenset[int] = frozenset()
    """Free squares, card squares and jail, where they charge rent as well."""
    flat_bonus: int = 0
    no_bonus: str = ""
    sent_to: int = JAIL
    held_on: int = JAIL
    release: str = "on doubles"
    leave_from: int = VISITING
    idle_on_release: bool = False
    bonus_on_release: bool = False
    fined: str = "on staying"
    late: str = ""
    """Income that arrives only after bankruptcy has been decided."""

    @classmethod
    def right(cls, rules: Rules) -> "Variant":
        return cls(deck(Counter(rules.cards)), rules.jail_fine, rules.doubles_bonus)


def deck(counts: Counter[int]) -> Deck:
    return tuple((card, counts[card] / counts.total()) for card in sorted(counts))


@lru_cache(maxsize=64)
def rolls(dice: str, cards: Deck) -> tuple[Any, ...]:
    """For each way in which a turn's draws can fall: the distance, the face of a double, the card and the chance."""
    counts = Counter(_DICE[dice])
    cases = {(*roll, card): count / counts.total() * odds for roll, count in counts.items() for card, odds in cards}
    return *np.array(list(cases)).T, np.array(list(cases.values()))


def _among(squares: Any, chosen: Any) -> Any:
    table = np.zeros(2 * SQUARES, bool)
    table[list(chosen)] = True
    return table[squares]


def outcomes(v: Variant, starts: NDArray[np.int64]) -> tuple[Any, Any, Any]:
    """For each (square, cash), a row of end squares and a row of end cash; and the chance of each column."""
    square, cash = starts[:, :1], starts[:, 1:]
    roll, face, card, chance = rolls(v.dice, v.cards)
    jailed = square == v.held_on
    stays = jailed & {"on doubles": face == 0, "on others": face > 0, "never": True}.get(v.release, False)
    freed = jailed & ~stays
    reached = np.where(jailed, v.leave_from, square) + roll * ~(jailed & (v.release == "without moving"))
    lap = reached >= {"after 40": SQUARES + 1, "at 39": SQUARES - 1}.get(v.wrap, SQUARES)
    back = {"by 39": SQUARES - 1, "at 39": SQUARES - 1, "never": 0, "to GO": reached}.get(v.wrap, SQUARES)
    end = reached - lap * back
    if v.wrap == "at 41":
        lap, end = reached > SQUARES, reached % (SQUARES + 1)

    landed = reached == SQUARES
    laps = {"landing": landed, "passing": reached > SQUARES, "twice": 1 * lap + landed, "leaving": lap | (square == 0)}
    salary = v.salary * (laps | {"always": True}).get(v.go, lap) * ~stays
    bonus = v.flat_bonus * (face > 0) if v.flat_bonus else v.doubles_bonus * face
    on_card = _among(end, v.card_squares)
    skipped = {"to jail": end == JAIL, "past GO": lap, "on cards": on_card, "when free": _among(end, FREE_SQUARES)}
    bonus = bonus * ~(skipped.get(v.no_bonus, False) | stays | freed & (not v.bonus_on_release))

    rents = {"none": 0, "received": -end, "the roll": roll, "the start": square, "unwrapped": reached}
    charges = ~(on_card | _among(end, (*FREE_SQUARES, JAIL, *v.uncharged))) | _among(end, v.charged)
    acts = ~stays & ~(freed & v.idle_on_release)
    effect = (card * on_card - rents.get(v.rent, end) * charges) * acts
    unlucky = jailed & (face == 0) if v.release == "always" else stays
    fined = {"always": jailed, "on arrival": unlucky | (end == JAIL) & ~jailed}.get(v.fined, unlucky)
    left = cash + salary + bonus + effect - v.jail_fine * fined

    early = left - {"bonus": bonus, "salary": salary, "both": bonus + salary}.get(v.late, 0)
    left = np.where(early <= 0, 0, left)
    end = np.where(stays, v.held_on, np.where(end == JAIL, v.sent_to, end))
    return np.where(left <= 0, NOWHERE, end), left, chance
