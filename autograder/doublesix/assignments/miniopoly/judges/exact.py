"""Exact answers, from the rules alone: no dice are rolled here."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from ..rules import CARD_SQUARES, FREE_SQUARES, JAIL, SALARY, SQUARES, VISITING, Rules


def moves(rules: Rules, start: int) -> Iterator[tuple[int, int, float]]:
    """Each way in which a turn can go for a player who can afford it: the end square, the gain and its chance."""
    for one, other in product(range(1, 7), repeat=2):
        if start == JAIL and one != other:
            yield JAIL, -rules.jail_fine, 1 / 36
            continue
        laps, end = divmod((VISITING if start == JAIL else start) + one + other, SQUARES)
        income = laps * SALARY + (rules.doubles_bonus * one if one == other and start != JAIL else 0)
        effects = rules.cards if end in CARD_SQUARES else (0,) if end in (*FREE_SQUARES, JAIL) else (-end,)
        for effect in effects:
            yield end, income + effect, 1 / 36 / len(effects)


@lru_cache(maxsize=8)
def final_cash(rules: Rules) -> NDArray[np.float64]:
    """Entry c is the chance that a game ends with c dollars, so entry 0 is the chance of bankruptcy."""
    steps: dict[tuple[int, int, int], float] = defaultdict(float)
    for start in range(SQUARES):
        for end, gain, chance in moves(rules, start):
            steps[start, end, gain] += chance
    reach = max(abs(gain) for _, _, gain in steps)
    playing = np.zeros((SQUARES, rules.start_cash + 1))  # by square and cash
    playing[0, rules.start_cash] = 1
    bankrupt = 0.0
    for _ in range(rules.turns):
        width = playing.shape[1]
        after = np.zeros((SQUARES, width + 2 * reach))  # with room for debts
        for (start, end, gain), chance in steps.items():
            after[end, reach + gain : reach + gain + width] += chance * playing[start]
        bankrupt += after[:, : reach + 1].sum()
        after[:, reach] = 0
        playing = after[:, reach : reach + 1 + np.flatnonzero(after[:, reach:].sum(axis=0) > 1e-17).max(initial=0)]
    law = playing.sum(axis=0)
    law[0] = bankrupt
    law.flags.writeable = False
    return law
