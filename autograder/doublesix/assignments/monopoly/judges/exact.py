"""The exact answers, from the rules."""

import functools
import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from doublesix.checking import matrices
from doublesix.checking.matrices import Floats
from ..rules import CHANCE, CHEST, GO, GO_TO_JAIL, JAIL, RAILROADS, RENTS, UTILITIES, Rules

Card = tuple[int, ...]
"""Where a card leads from each of its deck's squares."""


@dataclass(frozen=True)
class Deck:
    """The cards that move a player who lands on one of `squares`. The rest of its `size` cards do not."""

    squares: tuple[int, ...]
    cards: tuple[Card, ...]
    size: int = 16

    def step(self) -> Floats:
        """From the square landed on to the square where the card leaves the player."""
        step = np.eye(40)
        for card in self.cards:
            for square, destination in zip(self.squares, card, strict=True):
                step[square, square] -= 1 / self.size
                step[square, destination] += 1 / self.size
        return step


def to(square: int) -> Card:
    return (square,) * 3


def ahead(stops: tuple[int, ...]) -> Card:
    return tuple(min(stops, key=lambda stop: (stop - square) % 40) for square in CHANCE)


def law_of(totals: Iterable[int]) -> dict[int, float]:
    counts = Counter(totals)
    return {total: ways / counts.total() for total, ways in counts.items()}


BACK_THREE = tuple(square - 3 for square in CHANCE)
TWO_DICE = law_of(map(sum, product(range(1, 7), repeat=2)))


def deck(stage: int, rules: Rules, jail: int = JAIL) -> Deck:
    """The rule that a stage adds. Go To Jail is a deck of one card."""
    if stage == 1:
        return Deck((GO_TO_JAIL,), ((jail,),), size=1)
    if stage == 2:
        named = map(to, (GO, jail, *rules.chance_squares))
        return Deck(CHANCE, (*named, ahead(RAILROADS), ahead(RAILROADS), ahead(UTILITIES), BACK_THREE))
    return Deck(CHEST, (to(GO), to(jail)))


@functools.lru_cache(64)
def chain(stage: int, rules: Rules) -> Floats:
    """A stage's transition matrix, with row 30 as a roll from 30."""
    if stage == 0:
        return np.array([[TWO_DICE.get((end - start) % 40, 0.0) for end in range(40)] for start in range(40)])
    return chain(stage - 1, rules) @ deck(stage, rules).step()


@functools.lru_cache(64)
def distribution(stage: int, rules: Rules) -> Floats:
    return matrices.invariant(chain(stage, rules))


def period(matrix: Floats) -> int:
    """The greatest common divisor of the times at which the chain can return to GO."""
    where, returns = np.eye(40)[GO], []
    for turns in range(1, 81):
        where = where @ matrix
        returns += [turns] * bool(where[GO])
    return math.gcd(*returns)


def reach(full: Floats, visits: Floats, target: int) -> float:
    """From GO, the probability of `target` before jail, where of the turns that end on Jail only `visits` go on."""
    free = full.copy()
    free[:, JAIL] = visits
    return float(matrices.hitting(free, target)[GO])


def reach_within(full: Floats, visits: Floats, target: int) -> Iterator[float]:
    """The same within one turn, two turns and so on."""
    free, wins = full.copy(), np.zeros(40)
    free[:, JAIL], free[:, target] = visits, 0
    for _ in range(300):
        wins = full[:, target] + free @ wins
        yield float(wins[GO])


def park_place(rules: Rules) -> float:
    return reach(chain(3, rules), chain(0, rules)[:, JAIL], rules.target)


def incomes(pi: Floats, hotels: bool) -> dict[str, float]:
    """Each group's expected rent per turn, the highest first."""
    found = {group: float(sum(pi[at] * rent[hotels] for at, rent in rents.items())) for group, rents in RENTS.items()}
    return dict(sorted(found.items(), key=lambda item: -item[1]))


def chest_draws(pi: Floats, before_chest: Floats) -> float:
    """The probability per turn of drawing a Community Chest card."""
    return float((pi @ before_chest)[list(CHEST)].sum())


def chest_jail(rules: Rules) -> float:
    return chest_draws(distribution(3, rules), chain(2, rules)) / 16
