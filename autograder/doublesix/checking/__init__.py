"""What any assignment's checks can use. Nothing here knows an assignment; see docs/api.md."""

from doublesix.checking.comparisons.arrays import right_array
from doublesix.checking.comparisons.curves import right_curve, right_histogram
from doublesix.checking.comparisons.estimates import own_number, quantiles, sample_mean, sample_quantile
from doublesix.checking.comparisons.intervals import covers
from doublesix.checking.comparisons.numbers import proportion, right_number
from doublesix.checking.comparisons.outcomes import right_choice, same_law
from doublesix.checking.comparisons.samplers import same_distribution
from doublesix.checking.observations import Seen, observes
from doublesix.checking.observations.arrays import array, array_from, column
from doublesix.checking.observations.drawings import plot
from doublesix.checking.observations.functions import choice_from, law_of, number_from
from doublesix.checking.observations.samples import interval_from, sample_from
from doublesix.checking.observations.values import choice, number
from doublesix.checking.spoilers import spoiler
from doublesix.checking.student import Student
from doublesix.checking.tuning import Tunable
from doublesix.checking.verdicts import Case, Doubt, Finding, Mistake, Verdict, about, costing, total, tried

# fmt: off
__all__ = [
    "Case", "Doubt", "Finding", "Mistake", "Seen", "Student", "Tunable", "Verdict",
    "about", "costing", "observes", "spoiler", "total", "tried",
    "choice", "choice_from", "law_of", "number", "number_from",
    "proportion", "right_choice", "right_number", "same_law",
    "array", "array_from", "column", "interval_from", "plot", "sample_from",
    "covers", "own_number", "quantiles", "right_array", "right_curve", "right_histogram",
    "same_distribution", "sample_mean", "sample_quantile",
]
# fmt: on
