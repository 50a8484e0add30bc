"""The stock probe of what a student drew."""

from doublesix.checking import figures
from doublesix.checking.observations import stock_probe
from doublesix.checking.student import Student


@stock_probe
def plot(student: Student) -> list[figures.Plot]:
    """All that was drawn since the last check of a plot."""
    return figures.take()
