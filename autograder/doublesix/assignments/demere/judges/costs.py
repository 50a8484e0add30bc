"""What a course can change under [demere.costs] and [demere.tolerances]. A cost is a share of its check's points."""

from doublesix.checking import Tunable

COSTS = Tunable(
    # The two files
    numbering=0.3,
    dice=0.4,
    doubles=0.15,
    count=0.3,
    outcome=0.25,
    habit=0.1,
    no_header=0.2,
    second_call=0.2,
    # analyze
    share=1 / 3,
    report=1 / 3,
    other_input=1 / 3,
    small_mistake=1 / 6,
    # main
    order=0.6,
    main_mistake=0.4,
)
TOLERANCES = Tunable(decimal_places=3)
