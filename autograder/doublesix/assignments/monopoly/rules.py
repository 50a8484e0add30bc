"""The standard US board, and what an instructor may change under [monopoly] in rules.toml."""

from dataclasses import dataclass

GO, JAIL, GO_TO_JAIL = 0, 10, 30
CHANCE = (7, 22, 36)
CHEST = (2, 17, 33)
RAILROADS = (5, 15, 25, 35)
UTILITIES = (12, 28)

NAMES = (
    "GO", "Mediterranean Avenue", "Community Chest", "Baltic Avenue", "Income Tax",
    "Reading Railroad", "Oriental Avenue", "Chance", "Vermont Avenue", "Connecticut Avenue",
    "Jail", "St. Charles Place", "Electric Company", "States Avenue", "Virginia Avenue",
    "Pennsylvania Railroad", "St. James Place", "Community Chest", "Tennessee Avenue", "New York Avenue",
    "Free Parking", "Kentucky Avenue", "Chance", "Indiana Avenue", "Illinois Avenue",
    "B. & O. Railroad", "Atlantic Avenue", "Ventnor Avenue", "Water Works", "Marvin Gardens",
    "Go To Jail", "Pacific Avenue", "North Carolina Avenue", "Community Chest", "Pennsylvania Avenue",
    "Short Line", "Chance", "Park Place", "Luxury Tax", "Boardwalk",
)  # fmt: skip

RENTS = {
    "brown": {1: (2, 250), 3: (4, 450)},
    "light blue": {6: (6, 550), 8: (6, 550), 9: (8, 600)},
    "pink": {11: (10, 750), 13: (10, 750), 14: (12, 900)},
    "orange": {16: (14, 950), 18: (14, 950), 19: (16, 1000)},
    "red": {21: (18, 1050), 23: (18, 1050), 24: (20, 1100)},
    "yellow": {26: (22, 1150), 27: (22, 1150), 29: (24, 1200)},
    "green": {31: (26, 1275), 32: (26, 1275), 34: (28, 1400)},
    "dark blue": {37: (35, 1500), 39: (50, 2000)},
}
"""Colour group, then square, then its base rent and its rent with a hotel."""

PARTS = ("dice", "jail", "chance", "chest")
"""The four models, each adding a rule to the one before. A model's place here is called its stage."""
MATRICES = ("P_dice", "P_jail", "P_chance", "P_full")
DISTRIBUTIONS = ("pi_dice", "pi_jail", "pi_chance", "pi_full")


def called(square: int) -> str:
    return f"{NAMES[square]} ({square})"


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
