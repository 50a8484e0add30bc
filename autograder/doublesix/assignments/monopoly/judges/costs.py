"""What a course can change under [monopoly.costs] and [monopoly.tolerances]."""

from doublesix.checking import Tunable

COSTS = Tunable(
    # Shares of a model's points. Its matrix has the rest.
    pi=1 / 3,
    dice_pi=0.2,
    period=0.2,
    # Shares of a matrix's marks
    least_error=0.2,
    whole_rule=0.8,
    layout=0.5,
    # Shares of a plot's points
    misplaced_stems=0.5,
    no_stems=0.4,
    no_title=0.3,
    vague_title=0.15,
    missing_stems=0.3,
    scale=0.3,
    numbering=0.2,
    # Shares of what other mistakes have left of a number's marks
    near_miss=0.5,
    percentage=0.5,
    rounding=0.5,
)
TOLERANCES = Tunable(figures=4, pi_places=4, stem_height=0.01)
