"""What an instructor may change under [monopoly] in rules.toml."""

from dataclasses import dataclass

from doublesix.assignments.monopoly.board import CHANCE, CHEST, GO, GO_TO_JAIL, JAIL

TARGETS = [square for square in range(40) if square not in (GO, JAIL, GO_TO_JAIL)]
DESTINATIONS = [square for square in TARGETS if square not in CHANCE + CHEST]


@dataclass(frozen=True)
class Rules:
    target: int = 37
    """The square to reach in part (e)."""
    chance_squares: tuple[int, ...] = (24, 11, 5, 39)
    """Where the four "Advance to" Chance cards lead, besides the one to GO."""

    def __post_init__(self) -> None:
        if type(self.target) is not int or self.target not in TARGETS:
            raise ValueError(f"`target` must be a square from 1 to 39 other than 10 and 30, not {self.target!r}")
        squares = self.chance_squares
        if not (
            isinstance(squares, tuple)
            and all(type(square) is int and square in DESTINATIONS for square in squares)
            and len(squares) == len(set(squares)) == 4
        ):
            raise ValueError(
                "`chance_squares` must list four different squares from 1 to 39, none of them Jail (10), Go To Jail "
                f"(30), Chance (7, 22, 36) or Community Chest (2, 17, 33), not {squares!r}"
            )
