"""The bet and its two files, as the prompt describes them."""

from dataclasses import dataclass

from doublesix.checking.tables import TRUTH

ROUNDS, ROLLS = 10_000, 24
ROUND, ROLL, DIE_1, DIE_2, DOUBLES, SIXES = "Round", "Roll", "Die-1", "Die-2", "Doubles", "Double sixes"
WINNER, COUNT = "Winner", "Number of Double Sixes Rolled"

WORDS = {DOUBLES: TRUTH, SIXES: TRUTH, WINNER: {"house": 0, "gambler": 1, "thehouse": 0, "thegambler": 1}}
"""What a column may hold besides numbers."""


@dataclass(frozen=True)
class DataFile:
    name: str
    parameter: str
    columns: tuple[str, ...]
    rows: int


ROLLS_FILE = DataFile("rolls.csv", "rolls_file", (ROUND, ROLL, DIE_1, DIE_2, DOUBLES, SIXES), ROUNDS * ROLLS)
ROUNDS_FILE = DataFile("rounds.csv", "rounds_file", (ROUND, SIXES, WINNER, COUNT), ROUNDS)
FILES = (ROLLS_FILE, ROUNDS_FILE)
REPORT = "report.txt"
NAMES = (ROLLS_FILE.name, ROUNDS_FILE.name, REPORT)
