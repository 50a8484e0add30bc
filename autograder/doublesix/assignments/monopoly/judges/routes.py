"""The numbers that parts (e) to (g) come to: by a sound formula on the student's own model, or with known mistakes."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from doublesix.checking import Mistake, matrices
from doublesix.checking.comparisons.numbers import Answer
from doublesix.checking.matrices import Floats
from ..rules import CHANCE, CHEST, GO, GO_TO_JAIL, JAIL, RENTS, TARGETS, Rules, called
from . import exact
from .costs import COSTS, TOLERANCES
from .hints import hint
from .work import ROWS, Work

CROWDED = 8
"""The figures to which a number has to agree where there are so many routes that one might fit by accident."""
FAR = {"endless", "long run", "per card", "dice only", "published"}
"""Named, but no near miss: these take no work on this question."""


def miss(key: str, **facts: Any) -> Mistake:
    return hint(key, cost=1 if key in FAR else COSTS.near_miss, **facts)


def route(number: float, *keys: str, **facts: Any) -> Answer:
    """A number, and the keys of the mistakes that lead to it."""
    mistakes = tuple(miss(key, **facts) for key in keys if key)
    return Answer(float(number), mistakes, TOLERANCES.figures if len(mistakes) < 2 else CROWDED, fewest=2)


def _published(rules: Rules) -> list[Rules]:
    """The same question with the standard Chance cards, unless those are the ones in force."""
    standard = Rules().chance_squares
    return [replace(rules, chance_squares=standard)] if set(standard) != set(rules.chance_squares) else []


def _distinct(arrays: Iterable[Floats]) -> list[Floats]:
    return list({array.astype(np.float32).tobytes(): array for array in arrays}.values())


def _dice(work: Work) -> list[Floats]:
    return _distinct([exact.chain(0, work.rules), *work.carried(0)])


def _distributions(work: Work) -> list[Floats]:
    """The student's π for the full model, by square and also at face value."""
    own, model = work.own_distributions(3), work.earnest(3)
    placed = [model.layout.by_square(pi) for pi in own if model and pi.size == model.layout.size]
    return [*placed, *(pi[:40] for pi in own)]


def own_reach(work: Work) -> Iterator[Answer]:
    """A wrong matrix does not say which of its moves to Jail are visits, so each way of telling them apart counts."""
    sending = np.linalg.multi_dot([exact.deck(stage, work.rules).step() for stage in (1, 2, 3)])[:, JAIL]
    sending[JAIL] = 0
    for full, dice in product(_distinct(work.carried(3)), _dice(work)):
        visits = [dice[:, JAIL], full[:, JAIL] - dice @ sending]
        if (visits[1] - visits[0])[GO] > dice[GO, CHANCE[0]] / 32:  # a card too many leads from 7 to 10: forward three
            visits.append(dice[:, JAIL] + dice[:, CHANCE[0]] / 16)
        # Where turns still end on 30, the student may take that for being sent to Jail.
        for onward, visit in product(_distinct([full, full * ROWS]), _distinct(visits)):
            wins = exact.reach(onward, visit, work.rules.target)
            if abs(wins) > 1e-9 and (abs(wins - 1) > 1e-6 or work.changed):
                yield route(wins)


def _visits(full: Floats, dice: Floats) -> dict[str, Floats]:
    """The moves to square 10 after which the race goes on: rightly, and with each mistake."""
    rolled, by_chance = dice[:, JAIL], dice[:, CHANCE].sum(axis=1) / 16
    return {
        "": rolled,
        "visits": 0 * ROWS,
        "only 30": full[:, JAIL] - dice[:, GO_TO_JAIL],
        "not 30": rolled + dice[:, GO_TO_JAIL],
        "not chance": rolled + by_chance,
        "not chest": full[:, JAIL] - dice[:, GO_TO_JAIL] - by_chance,
    }


def wrong_reach(work: Work) -> Iterator[Answer]:
    rules, target, dice = work.rules, work.rules.target, exact.chain(0, work.rules)
    yield route(1, "endless")
    for standard in _published(rules):
        yield route(exact.park_place(standard), "published")
    for cards in [rules, *_published(rules)] if target != Rules().target else []:
        old = replace(cards, target=Rules().target)
        mistake = hint("target", theirs=called(old.target), ours=called(target))  # no near miss: it was published
        yield route(exact.park_place(old))._replace(mistakes=(mistake,))
    for stage in (1, 2):
        yield route(exact.reach(exact.chain(stage, rules), dice[:, JAIL], target), "old model")
        yield route(exact.reach(exact.chain(stage, rules), np.zeros(40), target), "old model", "visits")
    for full in _distinct([exact.chain(3, rules), *list(work.carried(3))[:1]]):
        yield route(matrices.invariant(full)[target], "long run")
        for key, visits in _visits(full, dice).items():
            wins = exact.reach(full, visits, target)
            yield from [route(wins, key)] * bool(key)
            yield route(1 - wins, key, "complement")
            for turns, so_far in enumerate(exact.reach_within(full, visits, target), 1):
                yield route(so_far, key, "cut short", turns=turns)._replace(figures=CROWDED)
            for square in set(TARGETS) - {target}:
                other = exact.reach(full, visits, square)
                yield route(other, key, "target", theirs=called(square), ours=called(target))._replace(figures=CROWDED)


def best(table: dict[str, float], *keys: str) -> Answer:
    group = max(table, key=table.__getitem__)
    return route(table[group], *keys)._replace(note=group)


def own_incomes(hotels: bool, work: Work) -> Iterator[Answer]:
    for pi in _distributions(work):
        if abs((found := best(exact.incomes(pi, hotels))).number) > 1e-9 * abs(pi).max():
            yield found


def wrong_incomes(hotels: bool, work: Work) -> Iterator[Answer]:
    for stage, key in enumerate(("dice only", "old model", "old model")):
        earlier = best(exact.incomes(exact.distribution(stage, work.rules), hotels), key)
        yield earlier._replace(figures=CROWDED) if stage == 2 else earlier  # (c) is often right to four figures
    for standard in _published(work.rules):
        yield best(exact.incomes(exact.distribution(3, standard), hotels), "published")
    for pi in _distinct([exact.distribution(3, work.rules), *_distributions(work)[:1]]):
        for group, rent in list(exact.incomes(pi, hotels).items())[1:]:
            yield route(rent, "runner-up")._replace(note=group)
        for column, swapped in (hotels, ""), (not hotels, "other rents"):
            table = exact.incomes(pi, column)
            prices = {group: {at: rent[column] for at, rent in RENTS[group].items()} for group in RENTS}
            at_once = {group: pi[list(rents)].sum() * sum(rents.values()) for group, rents in prices.items()}
            formulas = [
                ("", table),
                ("averaged", {group: table[group] / len(RENTS[group]) for group in table}),
                ("one square", {group: max(pi[at] * rents[at] for at in rents) for group, rents in prices.items()}),
                ("all at once", at_once),
                *(("next square", exact.incomes(np.roll(pi, off), column)) for off in (1, -1)),
            ]
            for (key, found), times in product(formulas, (1, 2)):
                wrong = best({group: times * found[group] for group in found}, key, swapped, "doubled" * (times - 1))
                yield from [wrong] * bool(wrong.mistakes)


def own_chest_jail(work: Work) -> Iterator[Answer]:
    """Formulas that agree on the true model part ways on a wrong one, so each of them counts."""
    cards, full = exact.deck(2, work.rules).step(), work.earnest(3)
    befores = _distinct([exact.chain(2, work.rules), *work.carried(2), *(dice @ cards for dice in _dice(work))])
    for pi in _distributions(work):
        numbers = [pi[list(CHEST)].sum() / 14, *(exact.chest_draws(pi, before) / 16 for before in befores)]
        numbers += list((pi @ (full.matrix - full.before))[[JAIL, GO_TO_JAIL]]) if full else []
        yield from (route(number) for number in numbers if abs(number) > 1e-9 * abs(pi).max())


def wrong_chest_jail(work: Work) -> Iterator[Answer]:
    rules = work.rules
    yield route(1 / 16, "per card")
    for stage, key in enumerate(("dice only", "old model", "old model")):
        yield route(exact.chest_draws(exact.distribution(stage, rules), exact.chain(stage, rules)) / 16, key)
    for standard in _published(rules):
        yield route(exact.chest_jail(standard), "published")
    true = [exact.chain(stage, rules) for stage in (0, 2, 3)]
    own = [next(work.carried(stage), matrix) for stage, matrix in zip((0, 2, 3), true, strict=True)]
    for pi, (dice, before, full) in [(exact.distribution(3, rules), true), *product(_distributions(work)[:1], [own])]:
        sent = pi @ (full - dice)[:, JAIL]
        landings = [("", before), ("stayed", np.eye(40)), ("one card", dice)]
        divisors = [("", 16), ("share", 16 * sent), ("share", 16 * pi[JAIL]), ("any card", 1), ("two cards", 8)]
        for (first, moves), (second, divisor) in list(product(landings, divisors))[1:]:
            yield route(np.divide(exact.chest_draws(pi, moves), divisor), first, second)
