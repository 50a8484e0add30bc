"""Judging parts (e) to (g): numbers that follow from the full model, be it the true one or the student's."""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from itertools import chain, product
from typing import Any

from doublesix.checking import Mistake, Verdict, matrices
from ..rules import RENTS
from . import exact, routes
from .hints import hint
from .routes import FIGURES, Route
from .work import Work, answer

NEARLY = 0.5
"""What each named mistake leaves of the marks."""
FAR = {"endless", "long run", "per card", "dice only", "published", "old target"}
"""Named, but no near miss: these take no work on this question."""

Routes = Callable[[Work], Iterable[Route]]


def _explain(name: str, found: Mapping[str, Any], true: Route, own: Routes, wrong: Routes, work: Work) -> Route | None:
    """The way to the student's number that has the fewest mistakes."""
    value = answer(found, name)

    def fits(route: Route, value: float = value) -> bool:
        return route.number != 0 and matrices.agrees(value, route.number, route.figures)

    if right := next(filter(fits, chain([true], own(work))), None):
        return right
    rights = [true, *own(work)]
    known = sorted(wrong(work), key=lambda route: len(route.mistakes))
    if changed := found["changed"]:
        mistake = hint("in place", names=" and ".join(f"`{name}`" for name in changed))
        mistakes = () if mistake.name in work.charged else (mistake,)
        known[:0] = [route._replace(mistakes=mistakes) for route in own(work.after(changed))]
    forms = [(1, ()), (100, (hint("percentage"),))][: 1 + name.startswith("p_")]
    for some in rights, known:
        for (scale, form), route in product(forms, some):
            if fits(route, value / scale):
                return route._replace(mistakes=(*route.mistakes, *form))
        for (scale, form), route in product(forms, some):
            # Three figures tell a probability's few wrong routes apart, but not a rent's many.
            short = (2, 3) if some is rights else (3,) if len(forms) > 1 and route.figures == FIGURES else ()
            if any(value == float(f"{route.number * scale:.{figures}g}") for figures in short):
                return route._replace(mistakes=(*route.mistakes, *form, hint("few figures")))
    return None


def _verdict(name: str, value: float, route: Route | None, true: Route) -> Verdict:
    if route and not route.mistakes:
        return Verdict(1, f"`{name}` {'is correct' if route is true else 'follows from your earlier results'}.")
    mistakes = route.mistakes if route else [hint("close")] if abs(value / true.number - 1) < 0.03 else []
    share = math.prod(NEARLY * (mistake.key not in FAR) for mistake in mistakes) if route else 0
    return Verdict.of(share, [Mistake(f"`{name}` is {value:.6g}, which is not right."), *mistakes], " ")


def park_place(found: Mapping[str, Any], work: Work) -> Verdict:
    name, true = "p_park_place", Route(exact.park_place(work.rules))
    route = _explain(name, found, true, routes.own_reach, routes.wrong_reach, work)
    return _verdict(name, answer(found, name), route, true)


def chest_jail(found: Mapping[str, Any], work: Work) -> Verdict:
    name, true = "p_jail_by_chest", Route(exact.chest_jail(work.rules))
    route = _explain(name, found, true, routes.own_chest_jail, routes.wrong_chest_jail, work)
    return _verdict(name, answer(found, name), route, true)


def income(found: Mapping[str, Any], work: Work, hotels: bool) -> Verdict:
    """A group and its rent. A group's name without a plausible rent is a guess, and earns nothing."""
    group_name, name = ("best_group_hotels", "best_income_hotels") if hotels else ("best_group", "best_income")
    true = routes.best(exact.incomes(exact.distribution(3, work.rules), hotels))
    own, value = partial(routes.own_incomes, hotels), answer(found, name)
    route = _explain(name, found, true, own, partial(routes.wrong_incomes, hotels), work)
    rent, keys = _verdict(name, value, route, true), {mistake.key for mistake in route.mistakes} if route else set()
    try:
        text = answer(found, group_name)
        groups = [group for group in RENTS if group.replace(" ", "") in re.sub("[^a-z]", "", text.lower())]
        if len(groups) != 1:
            raise hint("no group", name=group_name, text=text)
        # Where the rent is right for some π, the group has to be the one that earns it.
        fitting = [route] if route and rent.share == 1 else [true, *own(work), *filter(None, [route])]
        if groups[0] not in (one.group for one in fitting):
            raise hint("other group" if groups[0] == true.group else "wrong group", name=group_name)
        if not rent.share and (keys & FAR or not any(own(work)) or not 1 / 3.5 < value / true.number < 3.5):
            raise hint("guess", name=group_name)
    except Mistake as mistake:
        return Verdict(rent.share / 2, f"{mistake.message}\n{rent.message}", rent.mistakes + mistake.verdict().mistakes)
    right = groups[0] == true.group
    share = (1 + rent.share) / 2 if keys <= {"few figures"} else max(rent.share, NEARLY * right)
    message = f"`{group_name}` {'is correct' if right else 'goes with your rent'}.\n{rent.message}"
    return Verdict(share, message, rent.mistakes)
