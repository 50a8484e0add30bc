"""The fewest rules that account for what a variant leaves unexplained, so that one mistake costs one rule."""

from itertools import combinations
from typing import Any

import numpy as np

from doublesix.checking import chance
from doublesix.checking.law import TOLERANCE
from ..probes.turn_law import plenty
from ..rules import CARD_SQUARES, JAIL, SQUARES, Rules
from .comparison import Comparison, differing, keys


def _hands(rows: Comparison) -> dict[str, Any]:
    """For each rule, the moves in which it has a hand. Where two would do, the earlier is blamed."""
    free, on_card = rows.square != JAIL, np.isin(rows.end, CARD_SQUARES)
    on_board = (rows.end >= 0) & (rows.end < SQUARES)
    return {
        "jail": ~free | (rows.end == JAIL) | ~on_board & (rows.square < JAIL - 2),
        "doubles": (rows.step % 2 == 0) & (rows.step > 0),
        "cards": on_card,
        "go": free & ((rows.end < rows.square) & on_board | (rows.end >= SQUARES) | (rows.square == 0)),
        "rent": on_board & ~on_card & (rows.end != JAIL) & (rows.end != 0),
    }


def _plain(rows: Comparison) -> Any:
    """The starts from which nothing but the dice decides where a turn ends."""
    return (rows.square < JAIL - 12) & (rows.square % 10 > 0)


def view(rule: str, broken: set[str], rich: int, rows: Comparison) -> Comparison:
    """All that can be seen of one rule while these others are broken."""
    wealthy = rows.cash == rich
    if rule == "dice":
        return rows.where(wealthy & _plain(rows)).moves()
    if rule == "bankruptcy":
        return rows.where(~wealthy & ~np.isin(rows.square, rows.square[wealthy & rows.impossible]))
    if {"rent", "cards"} <= broken - {rule}:  # what is wrong on nearly every square may be wrong on the rest too
        return rows.where(rows.cash < 0)
    hidden = [hand for other, hand in _hands(rows).items() if other in broken - {rule}]
    return rows.where(wealthy & ~np.any(hidden, axis=0))


def unexplained(rows: Comparison, rules: Rules) -> dict[str, Any]:
    """Each rule that is broken, or never seen to work, with the places that show it best."""
    wrong = differing(rows)
    wealthy = rows.cash == plenty(rules)
    rich = rows.where(wealthy)  # a sample's pools take in these rows even where only poor ones are wrong
    broken = _with_plenty(rich, wrong[wealthy], rules) if differing(rich).any() else {}
    if wrong.any() and (poor := _poorer(rows, wealthy)).any():
        astray = ~np.isin(rows.place, rows.place[rows.expected > 0])
        broken["bankruptcy"] = rows.place[np.isin(rows.index, rows.index[poor]) & ((rows.left == 0) | astray)]
    elif wrong.any() and not broken:
        broken["bankruptcy"] = rows.place[wrong]
    good = (rows.seen > 0) & (rows.expected > 0)
    if (rows.doubles.any() or len(broken) > 3) and not (good & rows.doubles).any():
        broken.setdefault("doubles", rows.place[:0])
    if not (good & (rows.left == 0)).any():
        broken.setdefault("bankruptcy", rows.place[:0])
    return broken


def overshoots(rows: Comparison) -> bool:
    """Whether the player can move further than any dice would take them."""
    return bool((rows.impossible & _plain(rows) & (rows.left > 0) & (rows.step > 14)).any())


def _short(rows: Comparison, due: Any) -> Any:
    """The outcomes that are rarer than is due. They say more about the rule than what happens in their place."""
    if rows.exact:
        return rows.seen < due - TOLERANCE
    return (rows.seen < due) & (chance.tail((rows.seen * rows.calls).round(), rows.calls, due) < 4e-6)


def _with_plenty(rows: Comparison, wrong: Any, rules: Rules) -> dict[str, Any]:
    if not wrong.any():
        return {}
    replaced = (rows.seen == 0) & np.isin(rows.place, rows.place[rows.impossible])
    short, hands, broken = _short(rows, rows.expected) | replaced, _hands(rows), {}
    hands["doubles"] &= rows.doubles
    moves = rows.moves()
    rare = _short(moves, moves.expected) & _plain(moves) & (moves.step % 2 == 1)
    strays = moves.place[moves.impossible]
    held = _plain(rows) & rows.impossible & (rows.cash - rows.left == rules.jail_fine)
    held &= (rows.end == JAIL) | (rows.step == 0)  # as if in jail: the turn remembers an earlier call
    remembers = np.unique(rows.square[held]).size > 8
    if remembers or all((rare & _hands(moves)[rule]).any() for rule in ("cards", "rent")):
        # Moves of every kind are too rare, so the other rules show only in what the commonest moves never do.
        short = replaced & np.isin(rows.step, (5, 7, 9))
        off = moves.place[rare | moves.impossible & _plain(moves)]
        broken = {"jail": rows.place[held]} if remembers else {"dice": off}
    elif rows.exact and (rule := _on_every_square(rows)):
        return {rule: rows.place[short]}
    elif not short.any():  # a slight difference, found in a sample by pooling
        short = wrong & (rows.expected > 0)
        if not any(hand[short].all() for hand in hands.values()) or not short.any():
            return {"dice": rows.place[wrong]}
    beyond = rows.impossible & (rows.end >= SQUARES) & (rows.square != JAIL)
    if np.isin(rows.index[short], rows.index[beyond]).all() and beyond.any():  # whatever the roll was, it did not wrap
        hands = {"go": hands["go"]} | hands
    cover = _cover(short, hands)
    if len(cover) > 1 and not (short & ~_hands(rows)["doubles"]).any():  # every odd move is right, so the squares are
        return broken | {"doubles": rows.place[short]}
    for rule in cover:
        own = short & hands[rule] & ~np.any([hands[other] for other in cover if other != rule], axis=0)
        places = rows.place[own]
        if not np.isin(places, rows.place[rows.impossible]).any():  # the player went somewhere else
            places = np.append(places, strays[np.isin(moves.index[moves.impossible], rows.index[own])])
        broken.setdefault(rule, places)
    return broken


def _cover(short: Any, hands: dict[str, Any]) -> tuple[str, ...]:
    """The fewest rules with a hand in all these rows: the first one that will do alone, or else the narrowest."""
    for size in range(len(hands)):
        reach = {rules: np.any([hands[rule] for rule in rules], axis=0) for rules in combinations(hands, size)}
        if enough := [rules for rules, rows in reach.items() if not (short & ~rows).any()]:
            return enough[0] if size < 2 else min(enough, key=lambda rules: reach[rules].sum())
    return tuple(hands)


def _on_every_square(rows: Comparison) -> str:
    """The rule to blame if the cash is out by an amount that goes by the roll alone, wherever the player lands."""
    rows = rows.where((rows.square != JAIL) & ~np.isnan(rows.end))
    _, first, place = np.unique(rows.place, return_index=True, return_inverse=True)
    errors = np.bincount(place, (rows.seen - rows.expected) * rows.left).round(4)
    by_roll = np.unique(np.column_stack([rows.step[first], errors]), axis=0)
    if len(by_roll) != 11 or not by_roll[1::2, 1].any():
        return ""
    each = by_roll[:, 1] / (6 - abs(by_roll[:, 0] - 7))
    return "doubles" if np.ptp(each) > 1e-3 else "rent"


def _poorer(rows: Comparison, wealthy: Any) -> Any:
    """The outcomes that go missing with little cash, beyond those that go missing with plenty."""
    lost = np.bincount(rows.square[wealthy], (rows.expected - rows.seen).clip(0)[wealthy], SQUARES)[rows.square]
    turns = keys(rows.square, rows.end, rows.left - rows.cash)
    with_plenty = dict(zip(turns[wealthy].tolist(), rows.seen[wealthy], strict=True))
    twins = [with_plenty.get(turn, 0) for turn in turns.tolist()]
    due = np.where(rows.left > 0, np.minimum(rows.expected, twins), rows.expected - lost)
    return ~wealthy & _short(rows, due.clip(0))
