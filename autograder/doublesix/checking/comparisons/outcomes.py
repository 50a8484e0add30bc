"""Stock judges of plain values, and of the laws of random ones."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np

from doublesix.checking import chance
from doublesix.checking.comparisons import at, carried, named, stock_judge
from doublesix.checking.law import difference
from doublesix.checking.observations import Seen
from doublesix.checking.observations.values import outcome
from doublesix.checking.spoilers import spoiler
from doublesix.checking.verdicts import Finding, Mistake, Verdict


def _key(value: Any, any_case: bool) -> Any:
    """A word however it is spaced, and True or False as a word too."""
    if outcome(value) is None and np.iterable(value) and not isinstance(value, Mapping):  # a file's long column
        return tuple(_key(item, any_case) for item in value)
    if isinstance(value := outcome(value), str):
        word = " ".join((value.casefold() if any_case else value).split()).strip(".")
        return {"true": True, "yes": True, "false": False, "no": False}.get(word, word)
    return tuple(_key(item, any_case) for item in value) if isinstance(value, tuple) else value


@stock_judge
def right_choice(
    seen: Seen, expected: Any, *, own: Any = None, wrong: Mapping[Mistake, Any] = {}, any_case: bool = True
) -> Finding:
    def fits(value: Any) -> bool:
        return _key(seen.value, any_case) == _key(at(seen, value), any_case)

    if fits(expected):
        return None
    opening = f"`{seen.name}` is {seen.value!r:.80}, which is not right."
    for mistake in (mistake for mistake, value in wrong.items() if fits(value)):
        return named(opening, mistake)
    if (theirs := carried(seen, own)) is not None and fits(theirs):
        return Verdict(1, f"`{seen.name}` follows from your earlier results.")
    return Mistake(opening, f"get {seen.bare} wrong")


@stock_judge
def same_law(seen: Seen, expected: Any, *, wrong: Mapping[Mistake, Any] = {}) -> Finding:
    """`expected` has each outcome's chance. Where that is one number, it is the chance of True."""
    found, calls, alpha = seen.value, seen.law[2], chance.spend()

    def differs(law: Any) -> tuple[Any, float, float] | None:
        law = at(seen, law)
        table = _merged((law if isinstance(law, Mapping) else {True: law, False: 1 - law}).items())
        if abs(sum(table.values()) - 1) > 1e-6:
            raise ValueError(f"the chances that are expected of {seen.name} add up to {sum(table.values()):g}, not 1")
        return difference(seen.law, table, alpha)

    if (gap := differs(expected)) is None:
        return None
    result, share, right = gap
    how = f"in {share:.1%} of {calls:,} calls" if calls else f"with probability {share:.4g}"
    happens = f"returns {result!r:.60} {how}" if share else f"never returns {result!r}"
    instead = spoiler(
        f"The probability should be {right:.4g}.", f"That is too {'often' if share > right else 'seldom'}."
    )
    opening = f"`{seen.name}` {happens}. {instead if right else 'It should never return that.'}"
    for mistake in (mistake for mistake, law in wrong.items() if not differs(law)):
        return named(opening, mistake)
    if len(found) == 1 and right:
        text = "It gives the same result every time. Draw afresh in each call, and set no seed inside it."
        return Mistake(f"{opening} {text}", f"always return the same from {seen.bare}")
    return Mistake(opening, f"get the chances in {seen.bare} wrong")


def _merged(pairs: Any) -> dict[Any, float]:
    table: Counter[Any] = Counter()
    for result, share in pairs:
        table[outcome(result)] += share
    return dict(table)
