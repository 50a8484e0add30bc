"""Stock judges of plain values, and of the laws of random ones."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Set
from typing import Any

import numpy as np

from doublesix.checking import chance
from doublesix.checking.comparisons import at, carried, named, stock_judge
from doublesix.checking.law import difference
from doublesix.checking.observations import Seen
from doublesix.checking.observations.values import outcome
from doublesix.checking.spoilers import spoiler
from doublesix.checking.verdicts import Finding, Mistake, Verdict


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
    found, calls, alpha = _merged(seen.value.items()), seen.law[2], chance.spend()

    def differs(law: Any) -> tuple[Any, float, float] | None:
        table = _merged((law if isinstance(law, Mapping) else {True: law, False: 1 - law}).items())
        if abs(sum(table.values()) - 1) > 1e-6:
            raise ValueError(f"the chances that are expected of {seen.name} add up to {sum(table.values()):g}, not 1")
        # `difference` allows exact chances a fixed amount, which may be all that a rare outcome has.
        rare = ((one, found.get(one, 0), p) for one, p in table.items() if abs(found.get(one, 0) - p) > p / 2 + 1e-12)
        return difference((found, found.values(), calls), table, alpha) or (None if calls else next(rare, None))

    if (gap := differs(at(seen, expected))) is None:
        return None
    result, share, right = gap
    how = f"in {share:.1%} of {calls:,} calls" if calls else f"with probability {share:.4g}"
    happens = f"returns {result!r:.60} {how}" if share else f"never returns {result!r}"
    instead = spoiler(
        f"The probability should be {right:.4g}.", f"That is too {'often' if share > right else 'seldom'}."
    )
    opening = f"`{seen.name}` {happens}. {instead if right else 'It should never return that.'}"
    for mistake, other in wrong.items():
        if (other := at(seen, other)) is not None and not differs(other):
            return named(opening, mistake)
    if len(found) == 1 and right:
        text = "It gives the same result every time. Draw afresh in each call, and set no seed inside it."
        return Mistake(f"{opening} {text}", f"always return the same from {seen.bare}")
    return Mistake(opening, f"get the chances in {seen.bare} wrong")


def _merged(pairs: Any) -> dict[Any, float]:
    table: dict[Any, float] = defaultdict(float)
    for result, share in pairs:
        table[_plain(result)] += float(share)
    return dict(table)
