"""Refusing rules and tolerances under which a known wrong answer would pass for the right one."""

from itertools import pairwise

from ..rules import Rules
from . import distributions, exact, routes
from .costs import TOLERANCES
from .work import Work


def vet(rules: Rules) -> None:
    for key in "figures", "pi_places":
        if not 1 <= getattr(TOLERANCES, key) < routes.CROWDED:
            raise ValueError(f"`tolerances.{key}` must be from 1 to {routes.CROWDED - 1}")
    for old, new in pairwise(exact.distribution(stage, rules) for stage in range(4)):
        for key, room in ("pi_places", distributions.room()), ("stem_height", TOLERANCES.stem_height * new.max()):
            if abs(new - old).max() <= room:
                raise ValueError(f"`tolerances.{key}` is so loose that one part's π would pass for the next part's")
    work, best = Work(rules), []
    for hotels in False, True:
        (first, most), (second, runner_up), *_ = exact.incomes(exact.distribution(3, rules), hotels).items()
        if _passes(runner_up, most):
            raise ValueError(f"{first} and {second} tie in part (f); change `chance_squares` or `tolerances.figures`")
        best.append(most)
    for part, keys, rights, known in [
        ("e", "`target`, `chance_squares`", [exact.park_place(rules)], [routes.wrong_reach(work)]),
        ("f", "`chance_squares`", best, [routes.wrong_incomes(hotels, work) for hotels in (False, True)]),
        ("g", "`chance_squares`", [exact.chest_jail(rules)], [routes.wrong_chest_jail(work)]),
    ]:
        # A mistake in (f) is caught if either rent shows it.
        for wrongs in zip(*known, strict=True):
            if wrongs[0].figures < routes.CROWDED and all(map(_passes, (one.number for one in wrongs), rights)):
                raise ValueError(
                    f"in part ({part}), students who {wrongs[0].mistakes[0].name} would be right to "
                    f"{TOLERANCES.figures} significant figures; change {keys} or `tolerances.figures`"
                )


def _passes(wrong: float, right: float) -> bool:
    return any(map(routes.route(right).fits, (wrong, float(f"{wrong:.{TOLERANCES.figures}g}"))))
