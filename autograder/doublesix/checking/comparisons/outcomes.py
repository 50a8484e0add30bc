"""Stock judges of plain values, and of the laws of random ones."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Set
from typing import Any

import numpy as np

from doublesix.checking import chance
from doublesix.checking.comparisons import at, carried, named, stock_judge
from doublesix.checking.law import difference
from doublesix.checking.observations import Seen
from doublesix.checking.observations.values import outcome
from doublesix.checking.spoilers import spoiler
from doublesix.checking.verdicts import Finding, Mistake, Verdict

Chances = dict[Any, float]


def _plain(value: Any) -> Any:
    """As `outcome`, with a list of one for its item."""
    if (found := outcome(value)) is None and np.iterable(value) and not isinstance(value, Mapping):
        return tuple(map(_plain, value))  # a file's long column
    if isinstance(found, tuple):
        return _plain(found[0]) if len(found) == 1 else tuple(map(_plain, found))
    return found


def _key(value: Any, any_case: bool) -> Any:
    """A word however it is spaced, and True or False as a word too."""
    if isinstance(value, str):
        word = " ".join((value.casefold() if any_case else value).split()).strip(".")
        return {"true": True, "yes": True, "false": False, "no": False}.get(word, word)
    return tuple(_key(item, any_case) for item in value) if isinstance(value, tuple) else value


@stock_judge
def right_choice(
    seen: Seen, expected: Any, *, own: Any = None, wrong: Mapping[Mistake, Any] = {}, any_case: bool = True
) -> Finding:
    given = _key(_plain(seen.value), any_case)

    def fits(value: Any) -> bool:
        wanted = _key(_plain(value), any_case)
        if isinstance(value, Set) and isinstance(wanted, tuple) and isinstance(given, tuple) and len(value) > 1:
            return Counter(given) == Counter(wanted)
        return given == wanted

    if fits(right := at(seen, expected)):
        return None
    opening = f"`{seen.name}` is {seen.value!r:.80}, which is not right."
    for mistake in (mistake for mistake, value in wrong.items() if fits(at(seen, value))):
        return named(opening, mistake)
    if (given or given is False) and fits(carried(seen, own)):
        return Verdict(1, f"`{seen.name}` follows from your earlier results.")
    instead = spoiler(f" It should be {outcome(right)!r:.80}.") if seen.args else ""
    return Mistake(opening + instead, f"get {seen.bare} wrong")


@stock_judge
def same_law(seen: Seen, expected: Any, *, wrong: Mapping[Mistake, Any] = {}) -> Finding:
    """`expected` has each outcome's chance. Where that is one number, it is the chance of True."""
    calls, alpha = seen.law[2], chance.spend()

    def differs(law: Any) -> tuple[Any, float, float] | None:
        table = _merged(law if isinstance(law, Mapping) else {True: law, False: 1 - law}, _plain)
        if abs(sum(table.values()) - 1) > 1e-6:
            raise ValueError(f"the chances that are expected of {seen.name} add up to {sum(table.values()):g}, not 1")
        return _gap(_spelled_as(table, seen.value), calls, table, alpha)

    if (gap := differs(at(seen, expected))) is None:
        return None
    result, share, right = gap
    how = f"in {100 * share:.3g}% of {calls:,} calls" if calls else f"with probability {share:.4g}"
    happens = f"returns {result!r:.60} {how}" if share else f"never returns {result!r}"
    instead = spoiler(
        f"The probability should be {right:.4g}.", f"That is too {'often' if share > right else 'seldom'}."
    )
    opening = f"`{seen.name}` {happens}. {instead if right else 'It should never return that.'}"
    for mistake, other in wrong.items():
        if (other := at(seen, other)) is not None and not differs(other):
            return named(opening, mistake)
    if len(seen.value) == 1 and right:
        text = "It gives the same result every time. Draw afresh in each call, and set no seed inside it."
        return Mistake(f"{opening} {text}", f"always return the same from {seen.bare}")
    return Mistake(opening, f"get the chances in {seen.bare} wrong")


def _gap(found: Chances, calls: int, table: Chances, alpha: float) -> tuple[Any, float, float] | None:
    """As `difference`, for a table that may leave out a far tail, and for outcomes rarer than its tolerance."""
    listed = {result: share for result, share in found.items() if result in table}
    beyond, rest = sum(found[result] for result in found.keys() - table.keys()), max(0, 1 - sum(table.values()))
    in_tail = chance.tail(round(beyond * calls), calls, rest) > alpha / 2 if calls else beyond <= 2 * rest
    found = listed if in_tail else found
    if (gap := difference((found, found.values(), calls), table, alpha / 2)) or calls:
        return gap
    rows = ((result, found.get(result, 0), right) for result, right in table.items())
    return next((row for row in rows if abs(row[1] - row[2]) > row[2] / 2 + 1e-12), None)


def _spelled_as(table: Chances, found: Chances) -> Chances:
    """Words may differ as in a choice, unless the table itself tells such words apart, as "Aa" from "aa"."""
    known = {_key(result, any_case=True): result for result in table}
    found = _merged(found, _plain)
    return _merged(found, lambda one: known.get(_key(one, True), one)) if len(known) == len(table) else found


def _merged(chances: Mapping[Any, Any], key: Callable[[Any], Any]) -> Chances:
    table: Chances = defaultdict(float)
    for result, share in chances.items():
        table[key(result)] += float(share)
    return dict(table)
