"""Known misreadings of a turn. Each is recognised by what it does, so its hint says that, and not how it is written."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..rules import CARD_SQUARES, FREE_SQUARES, JAIL, SALARY, SQUARES, VISITING, Rules
from .variants import Variant, deck


@dataclass(frozen=True)
class Misreading:
    """A value for one field of a `Variant`. Where the field is a set of squares, these go into it or out of it."""

    rule: str
    field: str
    value: Any
    name: str
    hint: str

    def apply(self, variant: Variant) -> Variant:
        now = getattr(variant, self.field)
        return replace(variant, **{self.field: now ^ self.value if isinstance(now, frozenset) else self.value})


_ENDS = "`np.random.randint` and `rng.integers` leave out their upper end; `random.randint` includes it."
_FLAT = (
    "draw the sum evenly from 2 to 12",
    "Your sums from 2 to 12 are all equally likely, but two dice give 7 far more often than 2. Roll each die.",
)
_WRAP = ("wrap wrongly at GO", "Your player comes round the board wrongly. There are 40 squares, and 0 follows 39.")
_ALWAYS = "If your condition is like `x != 1 or x != 2`, it is always true."
_ORDER = "pay before they collect"

# fmt: off
KNOWN = [Misreading(*row) for row in [
    ("dice", "dice", "1-5", "never roll a six", f"Your dice never show a 6. {_ENDS}"),
    ("dice", "dice", "0-5", "roll dice from 0 to 5", "Your dice show 0 to 5: they can show a 0, and never show a 6."),
    ("dice", "dice", "0-6", "roll a zero", "Your dice can show a 0. Check where their range starts."),
    ("dice", "dice", "1-7", "roll a seven on one die", f"Your dice can show more than 6. {_ENDS}"),
    ("dice", "dice", "twins", "always roll doubles", "Your two dice always agree. Roll each of them on its own."),
    ("dice", "dice", "no doubles", "never roll doubles",
     "Your two dice never agree, as when they are drawn without replacement. Roll each of them on its own."),
    ("dice", "dice", "one die", "move by one die", "Your player moves by one die. A turn moves by the sum of two."),
    ("dice", "dice", "flat", *_FLAT),
    ("dice", "dice", "flat, even is double", *_FLAT),
    ("dice", "dice", "flat, doubles apart", *_FLAT),
    ("dice", "dice", "doubles apart", "roll again to look for doubles",
     "Your doubles have nothing to do with the move. Roll once, and use the same two dice for both."),
    ("dice", "dice", "even is double", "take every even sum for doubles",
     "You treat every even sum as doubles. Doubles means that both dice show the same number."),
    ("go", "wrap", "by 39", *_WRAP),
    ("go", "wrap", "at 39", *_WRAP),
    ("go", "wrap", "at 41", *_WRAP),
    ("go", "wrap", "after 40", _WRAP[0], "Your player can stop on square 40. There is none: the board wraps to 0, GO."),
    ("go", "wrap", "never", _WRAP[0], "Your player runs off the end of the board. It should wrap: 0 follows 39."),
    ("go", "wrap", "to GO", _WRAP[0], "Your player always stops on GO. The rest of the move wraps on past it."),
    ("go", "go", "landing", "pay the salary only on landing on GO",
     "You pay the salary only for landing exactly on GO. Passing GO earns it too."),
    ("go", "go", "passing", "pay no salary for landing on GO",
     "You pay the salary for passing GO, but not for landing exactly on it."),
    ("go", "go", "twice", "pay the salary twice", "Landing exactly on GO pays the salary twice. It is due once."),
    ("go", "go", "leaving", "pay the salary for leaving GO", "You pay the salary for a turn that starts on GO."),
    ("go", "go", "always", "pay the salary on every turn",
     "You pay the salary for every move, not just for reaching GO."),
    ("rent", "rent", "none", "charge no rent", "Ordinary squares cost nothing in your game. They should charge rent."),
    ("rent", "rent", "received", "collect rent in place of paying it", "Your player is paid the rent, not charged it."),
    ("rent", "rent", "the roll", "charge the roll as rent", "You charge the roll as rent, not the square's number."),
    ("rent", "rent", "the start", "charge rent for the square that was left",
     "You charge rent for the square on which the turn started. Move first, then pay."),
    ("rent", "rent", "unwrapped", "charge rent before wrapping",
     "After passing GO you charge 40 too much rent. Wrap the square's number before you use it."),
    ("rent", "charged", frozenset({JAIL}), "charge rent for going to jail",
     "You charge rent on square 30. That square sends you to jail and costs nothing."),
    ("cards", "charged", frozenset(CARD_SQUARES), "charge rent on card squares",
     "You charge rent on card squares, on top of the card. A square does one thing only."),
    ("cards", "card_squares", frozenset(CARD_SQUARES), "draw no card on the card squares",
     "You draw no card on any of the card squares: they act like the others."),
    ("doubles", "no_bonus", "to jail", "drop the bonus on the way to jail",
     "Doubles that end on square 30 earn no bonus in your game. It is due also on the way to jail."),
    ("doubles", "no_bonus", "past GO", "drop the bonus when passing GO",
     "Doubles that reach GO earn no bonus in your game. It comes on top of all else."),
    ("doubles", "no_bonus", "on cards", "drop the bonus on card squares",
     "Doubles that end on a card square earn no bonus in your game. It comes on top of all else."),
    ("doubles", "no_bonus", "when free", "drop the bonus on free squares",
     "Doubles that end on a free square earn no bonus in your game. It comes on top of all else."),
    ("jail", "sent_to", VISITING, "record jail as square 10",
     "You send a jailed player to square 10, which is for visitors. State 30 means in jail."),
    ("jail", "held_on", -1, "do not take state 30 for jail",
     "A turn from state 30 moves on as from any other square. State 30 means that the player is in jail."),
    ("jail", "held_on", VISITING, "record jail as square 10",
     "You treat a player on square 10 as in jail. They are just visiting: state 30 means in jail."),
    ("jail", "release", "always", "leave jail without doubles", "Your player gets out of jail without doubles."),
    ("jail", "release", "never", "never leave jail", "Your player never leaves jail, even on doubles."),
    ("jail", "release", "on others", "leave jail on the wrong rolls",
     "Your player stays in jail on doubles and leaves on other rolls. It should be the other way round."),
    ("jail", "release", "without moving", "do not move on leaving jail",
     "Doubles free your player from jail but do not move them. The same roll moves them on from square 10."),
    ("jail", "leave_from", JAIL, "leave jail from square 30",
     "Your player leaves jail from square 30. The move out of jail starts on square 10."),
    ("jail", "idle_on_release", True, "skip the square's action after leaving jail",
     "After leaving jail, the square that your player reaches does nothing. It should act as usual."),
    ("jail", "bonus_on_release", True, "pay the bonus on leaving jail",
     "You pay the doubles bonus for leaving jail. A turn that starts in jail earns none."),
    ("jail", "fined", "always", "charge the fine on leaving jail",
     "You charge the jail fine on doubles too. It is only for a player who stays."),
    ("jail", "fined", "on arrival", "charge the fine on arriving in jail",
     "You charge the jail fine on the turn that ends in jail. It is only for a turn that starts there."),
    ("bankruptcy", "late", "bonus", _ORDER,
     "You declare bankruptcy before adding the doubles bonus. Money comes in before it goes out."),
    ("bankruptcy", "late", "salary", _ORDER,
     "You declare bankruptcy before adding the salary for GO. Money comes in before it goes out."),
    ("bankruptcy", "late", "both", _ORDER,
     "You declare bankruptcy before adding the turn's income. Money comes in before it goes out."),
]]
# fmt: on


def suspects(rules: Rules, start: Any, end: Any, gain: Any, chance: Any) -> list[Misreading]:
    """The known mistakes, and those suggested by these outcomes, which were seen with plenty of cash."""
    return [*_amounts(rules, start, end, gain, chance), *KNOWN, *_squares(end, gain)]


def advice(misreading: Misreading, found: list[Misreading]) -> str:
    """Its hint, naming every square on which the same mistake was found."""
    if "{squares}" not in misreading.hint:
        return misreading.hint
    *others, last = sorted(square for other in found if other.hint == misreading.hint for square in other.value)
    where = f"squares {', '.join(map(str, others))} and {last}" if others else f"square {last}"
    return misreading.hint.format(squares=where) + f" {_ALWAYS}" * (misreading.field == "charged" and bool(others))


def _squares(end: Any, gain: Any) -> Iterator[Misreading]:
    for square in FREE_SQUARES[1:]:
        hint = "You charge rent on {squares}, but a free square costs nothing."
        yield Misreading("rent", "charged", frozenset({square}), "pay on a free square", hint)
    for spared in (), (JAIL,), FREE_SQUARES, (*FREE_SQUARES, JAIL), (0,), (0, JAIL):
        others = frozenset(range(SQUARES)).difference(CARD_SQUARES, spared)
        hint = "You draw a card on every ordinary square too. If your test is like `x == 1 or 2`, it is always true."
        yield Misreading("cards", "card_squares", others, "draw a card on every square", hint)
    for shift, side in (-1, "before"), (1, "after"):
        moved = frozenset(CARD_SQUARES) | {square + shift for square in CARD_SQUARES}
        hint = f"You draw each card one square {side} its card square. The squares are numbered from 0."
        yield Misreading("cards", "card_squares", moved, "have the card squares off by one", hint)
    for state in np.unique(end[(end < 0) | (end >= SQUARES)])[:2]:
        hint = f"You record a player who is sent to jail as state {state:g}. State 30 means in jail."
        yield Misreading("jail", "sent_to", state, "give jail a state of its own", hint)
    for square in range(SQUARES):
        if square in CARD_SQUARES:
            hint = "You draw no card on {squares}, and charge rent there instead."
            yield Misreading("cards", "card_squares", frozenset({square}), "leave out a card square", hint)
        elif square != JAIL and (gain[end == square] < -SQUARES).any():
            hint = "You draw a card on {squares}, where the board has none."
            yield Misreading("cards", "card_squares", frozenset({square}), "draw a card on the wrong square", hint)
        elif square not in (*FREE_SQUARES, JAIL) and (gain[end == square] == 0).any():
            hint = "You charge no rent on {squares}. Only 0, 10 and 20 are free."
            yield Misreading("rent", "uncharged", frozenset({square}), "let an ordinary square go free", hint)


def _amounts(rules: Rules, start: Any, end: Any, gain: Any, chance: Any) -> Iterator[Misreading]:
    """Read the student's own fine, bonus, salary and cards off turns in which nothing else is paid."""

    def tally(amounts: Any, where: Any) -> Counter[int]:
        found: Counter[int] = Counter()
        for amount, weight in zip(amounts[where].tolist(), chance[where].tolist(), strict=True):
            found[round(amount)] += weight
        return found

    free, step = start != JAIL, (end - start) % SQUARES
    odd, lap, plain = free & (step % 2 == 1), end < start, ~np.isin(end, (*CARD_SQUARES, *FREE_SQUARES, JAIL))
    for fine, _ in tally(-gain, ~free & (end == JAIL)).most_common(1):
        hint = f"A turn spent in jail costs {dollars(fine)} in your game, but the jail fine is ${rules.jail_fine}."
        yield Misreading("jail", "jail_fine", fine, "charge the wrong jail fine", hint)

    # The likeliest amount on ordinary squares, and that on squares without rent, in case the rent is wrong too.
    def extras(where: Any) -> set[int]:
        tallies = tally(gain + end, where & plain), tally(gain, where & np.isin(end, (*FREE_SQUARES, JAIL)))
        return {0, *(amount for found in tallies for amount, _ in found.most_common(1))}

    for bonus in extras(free & (step == 2) & ~lap):
        hint = f"Your doubles bonus is always {dollars(bonus)}. It goes by the die."
        yield Misreading("doubles", "flat_bonus", bonus, "pay a flat bonus", hint)
        yours = f"Your doubles bonus is {bonus} times the die" if bonus else "You pay no doubles bonus"
        ours = f"it should be {rules.doubles_bonus} times the die" if rules.doubles_bonus else "these rules have none"
        doubled = 0 < bonus == 2 * rules.doubles_bonus != Rules.doubles_bonus
        tip = " It goes by one die, not by the sum of both." if doubled else ""
        name = "pay the wrong doubles bonus" if bonus else "pay no doubles bonus"
        yield Misreading("doubles", "doubles_bonus", bonus, name, f"{yours}, but {ours}.{tip}")
    for salary in extras(odd & lap):
        hint = f"GO pays {dollars(salary) if salary else 'nothing'} in your game, but it should pay ${SALARY}."
        name = "pay the wrong salary at GO" if salary else "never pay the salary"
        yield Misreading("go", "salary", salary, name, hint)
    drawn = [tally(gain, odd & ~lap & (end == square)) for square in CARD_SQUARES]
    drawn = [seen for seen in drawn if 1 < len(seen) <= 20]
    ours = f"but the cards are {_listed(rules.cards)}, equally likely."
    for cards in sorted({tuple(sorted(seen)) for seen in drawn}):
        hint = f"You draw your cards from {_listed(cards)}, {ours}"
        yield Misreading("cards", "cards", deck(Counter(cards)), "draw from the wrong cards", hint)
    odds = deck(sum(drawn, Counter[int]()))
    if 1 < len(odds) <= 20 and np.ptp([share for _, share in odds]) > 0.03:
        hint = f"Your cards come out as {', '.join(f'{card:+} ({share:.0%})' for card, share in odds)}, {ours}"
        yield Misreading("cards", "cards", odds, "draw the cards with the wrong chances", hint)


def _listed(cards: tuple[int, ...]) -> str:
    return ", ".join(f"{card:+}" for card in sorted(cards))


def dollars(amount: float) -> str:
    return f"{'-' * int(amount < 0)}${abs(amount):,.10g}"
