"""Judging parts (e) to (g): numbers that follow from the full model, be it the true one or the student's."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, product
from typing import Any

import numpy as np

from doublesix.assignments.monopoly import exact
from doublesix.assignments.monopoly.board import CHANCE, CHEST, GO, GO_TO_JAIL, JAIL, RENTS, called
from doublesix.assignments.monopoly.hints import hint
from doublesix.assignments.monopoly.rules import TARGETS, Rules
from doublesix.assignments.monopoly.work import ROWS, Work, answer
from doublesix.checking import Mistake, Verdict, matrices
from doublesix.checking.matrices import Floats

FIGURES = 4
NEARLY = 0.5
"""For the right number as a percentage, or rounded too far."""

Known = Iterator[tuple[float, Mistake]]
"""Wrong numbers, each with the mistake that gives it."""


def agrees(number: float, right: float) -> bool:
    return matrices.agrees(number, right, FIGURES)


def _number(name: str, value: float, true: float, own: Iterable[float], known: Known, advice: Mistake) -> Verdict:
    """`own` and `known` are lazy: a right answer needs neither."""
    if agrees(value, true):
        return Verdict(1, f"`{name}` is correct.")
    rights = [true, *(one for one in own if 1e-9 < abs(one) < np.inf)]
    if any(agrees(value, right) for right in rights):
        return Verdict(1, f"`{name}` follows from your earlier results, whose mistake is not charged again.")
    if name.startswith("p_") and any(agrees(value / 100, right) for right in rights):
        return hint("percentage", name=name).verdict(NEARLY)
    if any(value == float(f"{right:.{figures}g}") for right in rights for figures in (2, 3)):
        return hint("few figures", name=name).verdict(NEARLY)
    advice = hint("close") if any(abs(value - right) < 0.03 * abs(right) for right in rights) else advice
    cause = next((mistake for wrong, mistake in known if wrong > 1e-9 and agrees(value, wrong)), advice)
    return Mistake(f"`{name}` is {value:.6g}, which is not right. {cause.message}", cause.name).verdict()


def _published(rules: Rules) -> list[Rules]:
    """The same question with the standard Chance cards, unless those are the ones in force."""
    standard = Rules().chance_squares
    return [replace(rules, chance_squares=standard)] if set(standard) != set(rules.chance_squares) else []


def _distinct(arrays: Iterable[Floats]) -> list[Floats]:
    return list({(array.round(9) + 0.0).tobytes(): array for array in arrays}.values())


def _dice(work: Work) -> list[Floats]:
    return _distinct([exact.chain(0, work.rules), *work.carried(0)])


def _full_models(work: Work) -> list[Floats]:
    return _distinct(work.carried(3))


def _distributions(work: Work) -> list[Floats]:
    """The student's π for the full model, by square and also at face value."""
    own, model = work.own_distributions(3), work.earnest(3)
    placed = [model.layout.by_square(pi) for pi in own if model and pi.size == model.layout.size]
    return _distinct([*placed, *(pi[:40] for pi in own)])


def park_place(found: Mapping[str, Any], work: Work) -> Verdict:
    value, true = answer(found, "p_park_place"), exact.park_place(work.rules)
    own = (p for p in _own_reach(work) if abs(p - 1) > 1e-6)
    return _number("p_park_place", value, true, own, chain(wrong_reach(work), _other_targets(work)), hint("race"))


def _own_reach(work: Work) -> Iterator[float]:
    """A wrong matrix does not say which of its moves to Jail are visits, so each way of telling them apart counts."""
    sending = np.linalg.multi_dot([exact.deck(stage, work.rules).step() for stage in (1, 2, 3)])[:, JAIL]
    sending[JAIL] = 0
    for full, dice in product(_full_models(work), _dice(work)):
        visits = [dice[:, JAIL], full[:, JAIL] - dice @ sending]
        if (visits[1] - visits[0])[GO] > dice[GO, CHANCE[0]] / 32:  # a card too many leads from 7 to 10: forward three
            visits.append(dice[:, JAIL] + dice[:, CHANCE[0]] / 16)
        # Where turns still end on 30, the student may take that for being sent to Jail.
        for onward, visit in product(_distinct([full, full * ROWS]), _distinct(visits)):
            yield exact.reach(onward, visit, work.rules.target)


def wrong_reach(work: Work) -> Known:
    rules, target, dice = work.rules, work.rules.target, exact.chain(0, work.rules)
    for full in _distinct([exact.chain(3, rules), *_full_models(work)[:1]]):
        yield exact.reach(full, np.zeros(40), target), hint("visits")
        yield exact.reach(full, full[:, JAIL] - dice[:, GO_TO_JAIL], target), hint("only 30")
        yield 1 - exact.reach(full, dice[:, JAIL], target), hint("complement")
        yield float(matrices.invariant(full)[target]), hint("long run")
    yield 1, hint("endless")
    for stage in (1, 2):
        yield exact.reach(exact.chain(stage, rules), dice[:, JAIL], target), hint("old model")
    for standard in _published(rules):
        yield exact.park_place(standard), hint("published")
    for cards in [rules, *_published(rules)] if target != Rules().target else []:
        old = replace(cards, target=Rules().target)
        yield exact.park_place(old), hint("other target", theirs=called(old.target), ours=called(target))


def _other_targets(work: Work) -> Known:
    visits, ours = exact.chain(0, work.rules)[:, JAIL], called(work.rules.target)
    others = [square for square in TARGETS if square != work.rules.target]
    for full, square in product(_distinct([exact.chain(3, work.rules), *_full_models(work)[:1]]), others):
        yield exact.reach(full, visits, square), hint("other target", theirs=called(square), ours=ours)


def income(found: Mapping[str, Any], work: Work, hotels: bool) -> list[Verdict]:
    """The group and its rent. A group's name without a plausible rent is a guess, and earns nothing."""
    group_name, name = ("best_group_hotels", "best_income_hotels") if hotels else ("best_group", "best_income")
    true = exact.incomes(exact.distribution(3, work.rules), hotels)
    own = [table for pi in _distributions(work) if max((table := exact.incomes(pi, hotels)).values()) > 1e-9]
    value, best = answer(found, name), max(true.values())
    without_chest = max(exact.incomes(exact.distribution(2, work.rules), hotels).values())
    known = chain(wrong_incomes(work, hotels), [(without_chest, hint("old model"))])
    rent = _number(name, value, best, (max(one.values()) for one in own), known, hint("rent"))
    try:
        text = answer(found, group_name)
        groups = [group for group in RENTS if group.replace(" ", "") in re.sub("[^a-z]", "", text.lower())]
        if len(groups) != 1:
            raise hint("no group", name=group_name, text=text)
        # Where the rent is right for some π, the group has to be the one that earns it.
        tables = [table for table in (true, *own) if agrees(value, max(table.values()))] or [true, *own]
        if groups[0] not in (next(iter(table)) for table in tables):
            raise hint("wrong group", name=group_name)
        # A flat π happens to pick the right groups under the standard rules.
        flat = agrees(value, max(exact.incomes(np.full(40, 1 / 40), hotels).values()))
        if not rent.share and (flat or not own or not best / 3.5 < value < best * 3.5):
            raise hint("guess", name=group_name)
    except Mistake as mistake:
        return [mistake.verdict(), rent]
    fit = "is correct" if groups[0] == next(iter(true)) else "follows from your earlier results"
    return [Verdict(1, f"`{group_name}` {fit}."), rent]


def wrong_incomes(work: Work, hotels: bool) -> Known:
    def best(pi: Floats, hotels: bool = hotels) -> float:
        return max(exact.incomes(pi, hotels).values())

    prices = [{at: rent[hotels] for at, rent in rents.items()} for rents in RENTS.values()]
    for pi in _distinct([exact.distribution(3, work.rules), *_distributions(work)[:1]]):
        table = exact.incomes(pi, hotels)
        yield best(pi, not hotels), hint("other rents")
        yield 2 * best(pi), hint("doubled")
        yield max(table[group] / len(RENTS[group]) for group in table), hint("averaged")
        yield max(pi[at] * group[at] for group in prices for at in group), hint("one square")
        yield max(pi[list(group)].sum() * sum(group.values()) for group in prices), hint("all at once")
        yield from ((best(np.roll(pi, off)), hint("next square")) for off in (1, -1))
        yield from ((other, hint("runner-up")) for other in list(table.values())[1:])
    for stage in range(2):  # not the model of (c): its rents are often right to four figures, and then they count
        yield best(exact.distribution(stage, work.rules)), hint("old model")
    for standard in _published(work.rules):
        yield best(exact.distribution(3, standard)), hint("published")


def chest_jail(found: Mapping[str, Any], work: Work) -> Verdict:
    value, true = answer(found, "p_jail_by_chest"), exact.chest_jail(work.rules)
    return _number("p_jail_by_chest", value, true, _own_chest_jail(work), wrong_chest_jail(work), hint("chest"))


def _own_chest_jail(work: Work) -> Iterator[float]:
    """Formulas that agree on the true model part ways on a wrong one, so each of them counts."""
    cards, full = exact.deck(2, work.rules).step(), work.earnest(3)
    befores = _distinct([*work.carried(2), *(dice @ cards for dice in _dice(work))])
    for pi in _distributions(work):
        yield pi[list(CHEST)].sum() / 14
        yield from (exact.chest_draws(pi, before) / 16 for before in befores)
        if full:
            yield from (pi @ (full.matrix - full.before))[[JAIL, GO_TO_JAIL]]


def wrong_chest_jail(work: Work) -> Known:
    rules = work.rules
    dice, before, full = (exact.chain(stage, rules) for stage in (0, 2, 3))
    for pi in _distinct([exact.distribution(3, rules), *_distributions(work)[:1]]):
        draws = exact.chest_draws(pi, before)
        yield float(pi[list(CHEST)].sum() / 16), hint("stayed")
        yield exact.chest_draws(pi, dice) / 16, hint("one card")
        yield draws / 16 / float(pi @ (full - dice)[:, JAIL]), hint("share")
        yield draws / 16 / pi[JAIL], hint("share")
        yield draws, hint("any card")
        yield draws / 8, hint("two cards")
    yield 1 / 16, hint("per card")
    for stage in range(3):
        yield exact.chest_draws(exact.distribution(stage, rules), exact.chain(stage, rules)) / 16, hint("old model")
    for standard in _published(rules):
        yield exact.chest_jail(standard), hint("published")
