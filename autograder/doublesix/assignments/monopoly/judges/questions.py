"""Judging parts (e) to (g): numbers that follow from the full model, be it the true one or the student's."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

import numpy as np

from doublesix.checking import Case, Finding, Mistake, Seen, Verdict, costing
from doublesix.checking.comparisons import stock_judge
from doublesix.checking.comparisons.numbers import Answer, compounded, explain
from ..rules import RENTS, Rules
from . import exact, routes
from .costs import COSTS, TOLERANCES
from .hints import hint
from .work import Work, answers

Routes = Callable[[Work], Iterable[Answer]]


@dataclass(frozen=True)
class Question:
    """One number: what it truly is, and the other ways to it from a student's work."""

    case: Case
    true: Answer
    own: Routes
    wrong: Routes
    probability: bool = True

    def explained(self, value: float) -> Answer | None:
        """The way to this value that has the fewest mistakes."""
        percentage = hint("percentage", cost=COSTS.percentage) if self.probability else None
        rounded = hint("few figures", cost=COSTS.rounding, figures=TOLERANCES.figures)
        return explain(value, chain([self.true], self.own(Work.of(self.case))), self._known(), percentage, rounded)

    def _known(self) -> Iterator[Answer]:
        work, found = Work.of(self.case), list[Answer]()
        if changed := self.case.evidence["changed"]:
            mistake = routes.miss("in place", names=" and ".join(f"`{name}`" for name in changed))
            paid = self.case.named(mistake) or self.case.named(hint("twice"))  # which is how it shows in a matrix
            later = self.own(replace(work, changed=changed))
            found += [one._replace(mistakes=() if paid else (mistake,)) for one in later]
        found += sorted(self.wrong(work), key=lambda one: len(one.mistakes))
        # Three figures tell a probability's few wrong routes apart, but not a rent's many.
        for one in (one for one in found if one.number):
            yield one._replace(fewest=3 if self.probability and one.figures < routes.CROWDED else None)

    def verdict(self, seen: Seen, found: Answer | None) -> Verdict:
        if found and not found.mistakes:
            how = "is correct" if found is self.true else "follows from your earlier results"
            return Verdict(1, f"`{seen.name}` {how}.")
        opening = f"`{seen.name}` is {seen.value:.6g}, which is not right."
        if found:
            return compounded(opening, found.mistakes)
        close = abs(seen.value / self.true.number - 1) < 0.03
        return compounded(opening, [hint("close", figures=TOLERANCES.figures)]) if close else Verdict(0, opening)


def probability(name: str, true: Callable[[Rules], float], own: Routes, wrong: Routes, case: Case) -> Verdict:
    return _alone(answers(case.evidence)[name], Question(case, routes.route(true(case.rules)), own, wrong))


def rent_and_group(case: Case, hotels: bool) -> Verdict:
    true, seen = routes.best(exact.incomes(exact.distribution(3, case.rules), hotels)), answers(case.evidence)
    own, wrong = partial(routes.own_incomes, hotels), partial(routes.wrong_incomes, hotels)
    question, ending = Question(case, true, own, wrong, probability=False), "_hotels" * hotels
    return _pair(seen[f"best_income{ending}"], seen[f"best_group{ending}"], question)


@stock_judge
def _alone(seen: Seen, question: Question) -> Verdict:
    return question.verdict(seen, question.explained(seen.value))


@stock_judge
def _pair(seen: Seen, named: Seen, question: Question) -> Finding:
    """Half each. A group's name without a plausible rent is a guess, and earns nothing."""
    true, found, work = question.true, question.explained(seen.value), Work.of(question.case)
    rent, mistakes = question.verdict(seen, found), found.mistakes if found else ()
    try:
        group = _group(named)
        # Where the rent is right for some π, the group has to be the one that earns it.
        fitting = [found] if found and not mistakes else [true, *question.own(work), *filter(None, [found])]
        if group not in (one.note for one in fitting):
            raise hint("other group" if group == true.note else "wrong group", name=named.name)
        plausible = found or (any(question.own(work)) and 1 / 3.5 < seen.value / true.number < 3.5)
        if not plausible or any(mistake.kind in routes.FAR for mistake in mistakes):
            raise hint("guess", name=named.name)
    except Mistake as mistake:
        return [costing(1 / 2, mistake), costing(1 / 2, rent)]
    praise = Verdict(1, f"`{named.name}` {'is correct' if group == true.note else 'goes with your rent'}.")
    # A wrong formula or model counts against the pair, of which the right group keeps its half.
    halved = all(mistake.kind == "few figures" for mistake in mistakes)
    pair = costing(1 / 2, rent) if halved else replace(rent, share=max(rent.share, (group == true.note) / 2))
    return [praise, pair]


def _group(named: Seen) -> str:
    text = np.array(named.value, object).squeeze().tolist()  # out of any container of one
    letters = re.sub("[^a-z]", "", text[:60].lower()) if isinstance(text, str) else ""
    if len(groups := [group for group in RENTS if group.replace(" ", "") in letters]) != 1:
        raise hint("no group", name=named.name, text=text)
    return groups[0]
