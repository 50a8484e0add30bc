"""What a course may change in rules.toml, and how the error budget is shared out."""

from doublesix.checking import Tunable, chance

TURN = {"dice": 3 / 15} | dict.fromkeys(("go", "rent", "cards", "doubles", "jail", "bankruptcy"), 2 / 15)
LOOP = dict.fromkeys(("game_start", "game_length", "passing_on", "game_over"), 1 / 6)
HISTOGRAM = dict.fromkeys(("games_left_out", "few_bins", "bar_heights", "numbered_bins", "axis_label"), 1 / 3)
ESTIMATE = dict.fromkeys(("percentage", "rounded", "few_games", "other_length"), 1 / 2)

COSTS = Tunable(**TURN, **LOOP, final_cash=1 / 3, **HISTOGRAM, **ESTIMATE)
TOLERANCES = Tunable(least_bins=5, games_left_out=0.01, decimal_places=2)
ALPHA = chance.share_out(frequencies=2, succession=2, final_cash=2, repeats=1, estimate=3)
