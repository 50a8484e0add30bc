"""The board, and the rules that an instructor may change from term to term."""

from dataclasses import dataclass

SQUARES = 40
CARD_SQUARES = (2, 7, 17, 22, 33, 36)
FREE_SQUARES = (0, 10, 20)
VISITING, JAIL = 10, 30
SALARY = 200
GAMES = 5000
"""The least number of games to simulate."""

_RANGES = {"jail_fine": (0, 500), "doubles_bonus": (0, 100), "start_cash": (1, 5000), "turns": (2, 100)}


@dataclass(frozen=True)
class Rules:
    cards: tuple[int, ...] = (50, 100, -100, -125, -150)
    jail_fine: int = 10
    doubles_bonus: int = 10
    start_cash: int = 200
    turns: int = 30

    def __post_init__(self) -> None:
        cards = self.cards
        if not (isinstance(cards, tuple) and 2 <= len(cards) <= 16 and all(_within(c, -500, 500) for c in cards)):
            raise ValueError("`cards` must be a list of 2 to 16 whole numbers from -500 to 500")
        for key, (least, most) in _RANGES.items():
            if not _within(getattr(self, key), least, most):
                raise ValueError(f"`{key}` must be a whole number from {least} to {most}, not {getattr(self, key)!r}")


def _within(value: object, least: int, most: int) -> bool:
    return type(value) is int and least <= value <= most
