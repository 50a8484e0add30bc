"""The checks of the Monopoly assignment, and how each shares its points among the answers that it covers."""

from collections.abc import Iterator
from functools import partial

from doublesix.checking import Case, Finding, costing, tried
from . import chains, distributions, exact, routes, stems
from .costs import COSTS as COSTS
from .costs import TOLERANCES as TOLERANCES
from .questions import probability, rent_and_group
from .vetting import vet as vet
from .work import Work

HINTS = True


def dice(case: Case) -> Iterator[Finding]:
    """Its π and period are easy to guess, so a matrix that is no attempt ends the check."""
    work = Work.of(case).add(0, case.evidence)
    pi = tried(distributions.distribution, 0, work)  # first, since a later π may repeat its mistake
    yield costing(max(0, 1 - COSTS.dice_pi - COSTS.period), chains.matrix(0, work))
    yield costing(COSTS.dice_pi, pi)
    yield costing(COSTS.period, tried(chains.period, work))


def _model(stage: int, case: Case) -> Iterator[Finding]:
    work = Work.of(case).add(stage, case.evidence)
    yield costing(1 - COSTS.pi, tried(chains.matrix, stage, work))
    yield costing(COSTS.pi, tried(distributions.distribution, stage, work))


jail, chance, chest = (partial(_model, stage) for stage in (1, 2, 3))
dice_plot, jail_plot, chance_plot, chest_plot = (partial(stems.plot, stage) for stage in range(4))
park_place = partial(probability, "p_park_place", exact.park_place, routes.own_reach, routes.wrong_reach)
chest_jail = partial(probability, "p_jail_by_chest", exact.chest_jail, routes.own_chest_jail, routes.wrong_chest_jail)


def income(case: Case) -> Iterator[Finding]:
    return (costing(1 / 2, rent_and_group(case, hotels)) for hotels in (False, True))
