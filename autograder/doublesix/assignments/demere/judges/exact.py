"""The exact answers."""

from math import comb

from doublesix.assignments.demere.rules import ROLLS

DOUBLE_SIX = 1 / 36


def double_sixes(count: int, rolls: int = ROLLS) -> float:
    """The probability of exactly this many double sixes in a round."""
    return comb(rolls, count) * DOUBLE_SIX**count * (1 - DOUBLE_SIX) ** (rolls - count)
