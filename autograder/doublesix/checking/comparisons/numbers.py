"""The one way to judge a number: right, carried from the student's own work, a percentage, rounded, or known wrong."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from doublesix.checking import chance
from doublesix.checking.comparisons import at, carried, stock_judge
from doublesix.checking.matrices import agrees
from doublesix.checking.observations import Seen
from doublesix.checking.spoilers import spoiler
from doublesix.checking.student import as_number
from doublesix.checking.verdicts import Mistake, Verdict


class Answer(NamedTuple):
    """A number that a student may arrive at, with the `mistakes` on the way there, and how closely it must be given."""

    number: float
    mistakes: tuple[Mistake, ...] = ()
    figures: int = 4
    """Significant figures."""
    places: int | None = None
    """In place of `figures`: the value must be exact, or rounded to at least so many decimal places."""
    high: float | None = None
    """With `places`: luck may have given anything from `number` up to this."""
    fewest: int | None = None
    """Given to as few figures or places as this, it is still recognised, as rounded too far."""
    note: Any = None
    """Anything that the judge wants to have back."""

    @property
    def middle(self) -> float:
        return self.number if self.high is None else self.number / 2 + self.high / 2

    def fits(self, value: float) -> bool:
        if self.places is None:
            return agrees(value, self.number, self.figures) or (self.number == 0 and abs(value) < 1e-9)
        room = rounding(value, self.places)
        return self.number - room <= value <= (self.number if self.high is None else self.high) + room

    def rounds_to(self, value: float, scale: float) -> bool:
        if self.fewest is None or value == 0:
            return False
        if self.places is not None:
            return self._replace(places=self.fewest).fits(value / scale)
        return any(value == float(f"{self.number * scale:.{n}g}") for n in range(self.fewest, self.figures))


class Estimate(Answer):
    """Anything from `number` to `high`, at any scale. Rounding can take it no further than it takes those two."""

    def fits(self, value: float) -> bool:
        ends, places = (self.number, self.high or 0), self.places or 0
        rounded = (round(end, n) for end in ends for n in range(places, places + 9))
        return ends[0] <= value <= ends[1] or any(math.isclose(value, one, rel_tol=1e-7) for one in rounded)

    def rounds_to(self, value: float, scale: float) -> bool:
        rounded = (float(f"{end * scale:.{n}g}") for end in (self.number, self.high or 0) for n in range(2, 9))
        return not self.mistakes and value != 0 and value in rounded


def rounding(value: float, places: int) -> float:
    """How far a value may be from the number that was rounded to it, at so many decimal places or more."""
    digits = (n for n in range(places, 9) if _written(round(value, n), value))
    return 0.5 / 10 ** next(digits, 9) + 1e-7 * max(1, abs(value))  # the last term is for single precision


def _written(rounded: float, value: float) -> bool:
    return abs(rounded - value) < 1e-9 or float(np.float32(rounded)) == value


def explain(
    value: float,
    right: Iterable[Answer],
    wrong: Iterable[Answer] = (),
    percentage: Mistake | None = None,
    rounded: Mistake | None = None,
) -> Answer | None:
    """The first answer that accounts for the value, with `percentage` and `rounded` among its mistakes where they are.

    `wrong` is looked at only if nothing in `right` fits, and `right` only as far as needed, so both may be slow.
    """
    forms = [(1, ()), (100, (percentage,))] if percentage else [(1, ())]
    for answers in right, wrong:
        known = []
        for answer in answers:
            if answer.fits(value):
                return answer
            known.append(answer)
        for scale, form in forms[1:]:
            for answer in (answer for answer in known if answer.fits(value / scale)):
                return answer._replace(mistakes=(*answer.mistakes, *form))
        for scale, form in forms if rounded else ():
            for answer in (answer for answer in known if rounded and answer.rounds_to(value, scale)):
                return answer._replace(mistakes=(*answer.mistakes, *form, rounded))  # type: ignore[arg-type]
    return None


def compounded(opening: str, mistakes: Iterable[Mistake]) -> Verdict:
    """For mistakes on the way to one number: each costs its share of what the others have left."""
    found = [Mistake(opening, cost=0), *mistakes]
    return Verdict.of(math.prod(1 - mistake.cost for mistake in found), found, " ")


def judge_number(seen: Seen, right: Answer, own: Iterable[Answer], wrong: Iterable[Answer], otherwise: str) -> Verdict:
    """What the stock judges of numbers share. An answer from 0 to 1 is recognised as a percentage too."""
    value, name = seen.value, seen.bare
    digits = f"{right.figures} significant figures" if right.places is None else f"{right.places} decimal places"
    rounded = Mistake(f"It is rounded too far: keep at least {digits}.", f"round {name} too far", 0.5)
    percentage = Mistake("It is a percentage. Give a share from 0 to 1.", f"give a percentage for {name}", 0.5)
    # A known mistake is not excused because the student's own earlier work happens to lead to the same number.
    known = list(wrong)
    owns = [one for one in own if value and one.middle and not any(other.fits(one.middle) for other in known)]
    named = any(one.fits(value) for one in known)  # which is likelier than that it rounds to the same
    # A hundred times an estimate's range is wide enough to be hit by accident.
    share = 0 < right.middle < 1 and right.number >= 0 and (value > 1 or right.high is None)
    forms = percentage if share else None, None if named else rounded
    found = explain(value, [right, *owns], known, *forms)
    opening = f"`{seen.name}` is {value:.6g}, which is not right."
    if found is None:
        return Mistake(f"{opening} {otherwise}".strip(), f"get {name} wrong").verdict()
    if found.mistakes:
        return compounded(opening, found.mistakes)
    return Verdict() if found is right else Verdict(1, f"`{seen.name}` follows from your earlier results.")


def numbers_of(value: Any) -> list[float]:
    """Where a list of numbers is given for one, any of them will do."""
    several = value if isinstance(value, list | tuple) else [value]
    return [number for number in map(as_number, several) if number is not None]


@stock_judge
def right_number(
    seen: Seen, exact: Any, *, figures: int = 4, own: Any = None, wrong: Mapping[Mistake, Any] = {}
) -> Verdict:
    right = Answer(float(at(seen, exact)), figures=figures, fewest=2)
    owns = [right._replace(number=number) for number in numbers_of(carried(seen, own))]
    known = (Answer(n, (mistake,), figures) for mistake, one in wrong.items() for n in numbers_of(at(seen, one)))
    otherwise = spoiler(f"It should be {right.number:.6g}.") if seen.args else ""
    return judge_number(seen, right, owns, known, otherwise)


def within(low: float, high: float, mistakes: tuple[Mistake, ...] = ()) -> Answer:
    """An estimate. It may be rounded as long as that moves it by little, compared with luck."""
    places = max(0, math.ceil(-math.log10((high - low) / 4))) if high > low else 6
    return Estimate(float(low), mistakes, places=places, high=float(high))


def share_range(p: float, trials: int, alpha: float) -> tuple[float, float]:
    """For so many trials or more. With a few more, a share can fall between two of the counts out of `trials`."""
    low, high = chance.estimate_range(p, trials, alpha)
    room = 0.999 / trials if 0 < p < 1 else 0
    return max(0, low - room), min(1, high + room)


LUCK = "It is further off than luck can explain."


@stock_judge
def proportion(seen: Seen, p: Any, trials: Any, *, own: Any = None, wrong: Mapping[Mistake, Any] = {}) -> Verdict:
    """A share of at least so many independent trials, each a success with probability `p`."""
    alpha, p = chance.spend(), float(at(seen, p))
    if not 0 <= p <= 1:
        raise ValueError(f"what is expected of {seen.name} must be a chance from 0 to 1, not {p:g}")

    def estimate(p: float, *mistakes: Mistake) -> Answer:
        return within(*share_range(p, at(seen, trials), alpha), mistakes)

    right = estimate(p)
    if seen.value == 0 < right.number or seen.value == 1 > (right.high or 0):
        return Mistake(f"`{seen.name}` is {seen.value:g}. {LUCK}", f"get {seen.bare} wrong").verdict()
    opposite = Mistake("That is the chance of the opposite event.", "estimate the opposite event")
    others = [(n, mistake) for mistake, one in [*wrong.items(), (opposite, 1 - p)] for n in numbers_of(at(seen, one))]
    known = [estimate(n, mistake) for n, mistake in others if 0 <= n <= 1]
    owns = [estimate(theirs) for theirs in numbers_of(carried(seen, own)) if 0 < theirs < 1]
    return judge_number(seen, right, owns, known, LUCK)
