"""Naming what is wrong with a matrix, from its entries alone: up to two known mistakes at once."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import combinations, combinations_with_replacement, product

import numpy as np

from doublesix.checking import Mistake
from doublesix.checking.matrices import ENTRY, Floats
from ..rules import CHANCE, DESTINATIONS, GO, GO_TO_JAIL, JAIL, RAILROADS, UTILITIES, Rules, called
from . import exact
from .exact import BACK_THREE, TWO_DICE, Card, Deck, ahead, law_of, to
from .hints import hint
from .layouts import Layout
from .work import ROWS, Model, Work, same

Change = Callable[[Deck], Deck]

_NO_SIX = law_of(map(sum, product(range(1, 6), repeat=2)))
_LAWS = [
    ("", TWO_DICE),
    ("even totals", law_of(range(2, 13))),
    ("one die", law_of(range(1, 7))),
    ("no six", _NO_SIX),
    ("no six", {total: p * 25 / 36 for total, p in _NO_SIX.items()}),
    ("from zero", law_of(map(sum, product(range(6), repeat=2)))),
    ("unordered", law_of(map(sum, combinations_with_replacement(range(1, 7), 2)))),
    ("overwritten", dict.fromkeys(TWO_DICE, 1 / 36)),
    ("counts", {total: p * 36 for total, p in TWO_DICE.items()}),
    ("no twelve", {total: p for total, p in TWO_DICE.items() if total < 12}),
    *[("off by one", {total + off: p for total, p in TWO_DICE.items()}) for off in (1, -1)],
]
_ENDS = np.arange(60)
_WRAPS = [
    ("", _ENDS % 40),
    ("no wrap", _ENDS),
    ("stop at 39", _ENDS.clip(max=39)),
    ("wrong wrap", _ENDS % 39),
    ("wrong wrap", _ENDS - 39 * (_ENDS > 39)),
    ("wrong wrap", _ENDS % 41 % 40),
]


def name(model: Model, work: Work) -> list[Mistake]:
    """The fewest known mistakes that give exactly this matrix, row 30 aside, or else a counterexample alone."""
    if not model.errors.any():
        return []
    if model.stage and model.errors[JAIL, JAIL] > 0.6:
        freed = np.where(np.arange(40)[:, None] == JAIL, model.expected, model.matrix)
        return [hint("held"), *name(replace(model, raw=freed, layout=Layout()), work)]
    for right, digits in product((model.expected, exact.chain(model.stage, work.rules)), range(2, 6)):
        near = abs(model.matrix - right)[ROWS].max() < 0.501 / 10**digits
        if near and same(model.matrix, model.matrix.round(digits)):
            return [hint("rounded")]
    found = min(_with_cards(model, work) if model.stage else _with_dice(model.matrix), key=len, default=[])
    if not found and model.stage > 1 and _never_adds(model, work):
        return [hint("never adds", "overwritten")]
    return found or [_counterexample(model, work)]


def _counterexample(model: Model, work: Work) -> Mistake:
    """The first wrong entry, which way it is off, and where the others are."""
    wrong = np.argwhere(model.errors)
    (start, end), columns = wrong[0], sorted(set(wrong[:, 1]))
    how = "too high" if model.errors[start, end] > 0 else "too low"
    if not same(model.expected[start], exact.chain(model.stage, work.rules)[start]):
        how += " for your earlier matrix"
    where = f"column{'s' * (len(columns) > 1)} {', '.join(map(str, columns))}" if len(columns) < 9 else "many columns"
    kind = "unnamed" if model.stage else "dice"
    return hint("entry", kind, start=start, end=end, seen=model.matrix[start, end], how=how, where=where)


def _never_adds(model: Model, work: Work) -> bool:
    """Whether every entry is the probability of a single way to get there, as `=` in place of `+=` leaves it."""
    steps = [exact.deck(stage, work.rules).step() for stage in range(1, model.stage + 1)]
    for start, step in [(model.before, steps[-1]), *product(work.carried(0), [np.linalg.multi_dot(steps)])]:
        cards = np.array([step, *((step > 0) * share / 16 for share in (1, 2, 1 / 16, 14 / 16))])[:, None]
        single = ((abs(start[:, :, None] * cards - model.matrix[:, None]) <= ENTRY) & (cards > 0)).any(axis=(0, 2))
        if (single | (model.matrix == 0) & (model.expected == 0))[ROWS].all():
            return True
    return False


def _with_dice(matrix: Floats) -> Iterator[list[Mistake]]:
    starts = np.arange(40)
    for (wrapping, ends), (rolling, law) in product(_WRAPS, _LAWS):
        rows = np.zeros((40, len(ends)))
        for total, p in law.items():
            rows[starts, ends[starts + total]] += p
        if same(rows[:, :40], matrix):
            yield [hint(key) for key in (rolling, wrapping) if key]


def card_moves(model: Model, work: Work) -> Iterator[tuple[Floats, list[Mistake]]]:
    """Work back from the matrix to what each card square does. There is nothing if no deck at all would give it."""
    for base, landed, known in _foundations(model, work):
        change, landings = (model.matrix - base)[ROWS], landed[ROWS][:, exact.deck(model.stage, work.rules).squares]
        moves = np.linalg.lstsq(landings, change, rcond=None)[0]
        if same(landings @ moves, change):
            yield moves, known


def _with_cards(model: Model, work: Work) -> Iterator[list[Mistake]]:
    """Compare what each card square does with decks that have known mistakes."""
    deck = exact.deck(model.stage, work.rules)
    stays = np.eye(40, dtype=bool)[list(deck.squares)]
    for moves, known in card_moves(model, work):
        if model.stage == 1 and same(moves, -1.0 * stays):
            yield [hint("lost on 30"), *known]
        for right, other in [(deck, []), *_other_terms(moves, model.stage, work.rules)]:
            steps, causes = _wrong_decks(right, model.stage)
            for match in np.flatnonzero((abs(steps - moves)[:, ~stays] < 100 * ENTRY).all(axis=1))[:1]:
                # A card that is missing may leave the rows short by just that card, and that is no second mistake.
                fits = (abs(steps[[0, match]][:, stays] - 1 - moves[stays]) < 100 * ENTRY).any(axis=0).all()
                balance = [] if fits else [hint("stays" if model.stage > 1 else "left on 30")]
                yield [*other, *causes[match], *known, *balance]


def _foundations(model: Model, work: Work) -> Iterator[tuple[Floats, Floats, list[Mistake]]]:
    """What the student may have added this stage's rule to, and whose columns they took as the landings."""
    yield model.before, model.before, []
    if model.stage == 1:
        yield model.before * (np.arange(40) != JAIL), model.before, [hint("no visits", "overwritten")]
        return
    if model.stage == 3:
        again = model.before @ exact.deck(2, work.rules).step()
        yield again, again, [hint("twice")]
    own = work.models.get(model.stage - 2)
    for older in [exact.chain(model.stage - 2, work.rules), *([own.matrix] if own else [])]:
        yield older, older, [hint("rule dropped", rule="Go To Jail" if model.stage == 2 else "Chance")]
        if model.stage == 3:
            yield model.before, older, [hint("one card")]


def _other_terms(moves: Floats, stage: int, rules: Rules) -> Iterator[tuple[Deck, list[Mistake]]]:
    """A Chance deck that advances to other squares, as an answer to another term's assignment does."""
    named = tuple(square for square in DESTINATIONS if moves[:, square].min() > 1 / 32)
    if stage == 2 and len(named) == 4 and set(named) != set(rules.chance_squares):
        theirs = ", ".join(called(square) for square in named if square not in rules.chance_squares)
        ours = ", ".join(called(square) for square in rules.chance_squares if square not in named)
        yield exact.deck(stage, replace(rules, chance_squares=named)), [hint("other cards", theirs=theirs, ours=ours)]


@functools.lru_cache(16)
def _wrong_decks(deck: Deck, stage: int) -> tuple[Floats, list[list[Mistake]]]:
    """The card squares' rows under no, one and two changes to the deck, and the mistakes behind each."""
    changes = list(_changes(deck, stage))
    chosen = [(), *combinations(changes, 1), *combinations(changes, 2)]
    decks = [functools.reduce(lambda so_far, change: change[0](so_far), some, deck) for some in chosen]
    steps = np.array([one.step()[list(deck.squares)] for one in decks])
    return steps, [[mistake for _, mistake in some] for some in chosen]


def _swap(old: Card, new: Card | None, count: int = 2) -> Change:
    """Replace up to `count` copies of a card, or take them out."""

    def change(deck: Deck) -> Deck:
        places = [place for place, card in enumerate(deck.cards) if card == old][:count]
        cards = [new if place in places else card for place, card in enumerate(deck.cards)]
        return replace(deck, cards=tuple(card for card in cards if card))

    return change


def _skip(square: int) -> Change:
    def change(deck: Deck) -> Deck:
        at = deck.squares.index(square)
        return replace(deck, cards=tuple((*card[:at], square, *card[at + 1 :]) for card in deck.cards))

    return change


def _changes(deck: Deck, stage: int) -> Iterator[tuple[Change, Mistake]]:
    """Changes to single cards come first, since they find a card by what it does."""
    if stage == 1:
        yield _skip(GO_TO_JAIL), hint("ends on 30")
        for square in (GO, 9, 11, 20):
            yield _swap((JAIL,), (square,)), hint("wrong jail", square=square)
        return
    title = "Chance" if stage == 2 else "Community Chest"
    for card in (card for card in deck.cards if len(set(card)) == 1):
        yield _swap(card, None), hint("card missing", f"card to {card[0]}", deck=title, where=called(card[0]))
    yield _swap(to(JAIL), to(GO_TO_JAIL)), hint("card to 30")
    if stage == 2:
        yield from _chance_changes()
    for place, square in enumerate(deck.squares):
        yield _skip(square), hint("square missing", f"square {place}", deck=title, where=called(square))
    for size in (len(deck.cards), 14, 15, 17):
        yield functools.partial(replace, size=size), hint("deck size", deck=title, size=size)


def _chance_changes() -> Iterator[tuple[Change, Mistake]]:
    yield _swap(ahead(RAILROADS), None, count=1), hint("one railroad")
    yield _swap(BACK_THREE, None), hint("card missing", deck="Chance", where="the square three back")
    yield _swap(BACK_THREE, tuple(square + 3 for square in CHANCE)), hint("forward three")
    for stops, what in ((RAILROADS, "railroad"), (UTILITIES, "utility")):
        card, behind = ahead(stops), [min(stops, key=lambda stop: (square - stop) % 40) for square in CHANCE]
        yield _swap(card, None), hint("card missing", deck="Chance", where=f"the next {what}")
        for wrong in list(product(*zip(card, behind, strict=True)))[1:]:
            square = next(at for at, one, other in zip(CHANCE, wrong, card, strict=True) if one != other)
            yield _swap(card, wrong), hint("behind", square=square, what=what)
