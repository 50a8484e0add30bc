"""The checks of the Monopoly assignment, and how each shares its points among the answers that it covers."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from itertools import takewhile
from typing import Any

from doublesix.checking import Case, Mistake, Verdict, matrices
from ..rules import PARTS, Rules
from . import chains, diagnosis, distributions, exact, questions, routes, stems
from .hints import hint
from .work import Work, answer

HINTS = True


def _tried(judge: Callable[..., Verdict], *args: Any) -> Verdict:
    try:
        return judge(*args)
    except Mistake as mistake:
        return mistake.verdict()


def _together(*pieces: tuple[float, Verdict]) -> Verdict:
    """A weighted mean, with each message on its own line."""
    share = sum(weight * verdict.share for weight, verdict in pieces) / sum(weight for weight, _ in pieces)
    message = "\n".join(dict.fromkeys(verdict.message for _, verdict in pieces))
    names = dict.fromkeys(name for _, verdict in pieces for name in verdict.mistakes)
    return Verdict(share, message, tuple(names), doubt="".join(verdict.doubt for _, verdict in pieces))


def _model(stage: int, case: Case) -> Verdict:
    work = Work({**case.earlier, PARTS[stage]: case.evidence}, case.rules)
    pi = _tried(distributions.distribution, stage, work)
    if stage == 0:  # the answers of (a) are easy to guess, so they count only beside a matrix
        return _together((3, chains.matrix(stage, work)), (1, pi), (1, _tried(_period, work)))
    return _together((2, _tried(chains.matrix, stage, work)), (1, pi))


def _period(work: Work) -> Verdict:
    period = answer(work.found, "period")
    if period == exact.period(exact.chain(0, work.rules)):
        return Verdict(1, "`period` is correct.")
    if period and period == exact.period(work.models[0].matrix):
        return Verdict(1, "`period` is right for your matrix.")
    raise hint("period", period=period)


dice, jail, chance, chest = (partial(_model, stage) for stage in range(4))
dice_plot, jail_plot, chance_plot, chest_plot = (partial(stems.plot, stage) for stage in range(4))


def _income(found: Mapping[str, Any], work: Work) -> Verdict:
    return _together(*((1, _tried(questions.income, found, work, hotels)) for hotels in (False, True)))


_QUESTIONS = {"park_place": questions.park_place, "income": _income, "chest_jail": questions.chest_jail}


def _question(part: str, case: Case) -> Verdict:
    work, found = Work(case.earlier, case.rules), case.evidence
    if found["changed"]:  # an array that was changed in place costs where that first shows
        if 3 in work.models and any(mistake.key == "twice" for mistake in diagnosis.name(work.models[3], work)):
            work.charged.add(hint("in place", names="").name)
        for old in takewhile(part.__ne__, _QUESTIONS):
            if old in case.earlier:
                work.charged.update(_tried(_QUESTIONS[old], case.earlier[old], work).mistakes)
    flags = [f"`{name}` is typed in, not computed." for name in found if found[name].get("typed")]
    return replace(_QUESTIONS[part](found, work), flags=tuple(flags))


park_place, income, chest_jail = (partial(_question, part) for part in _QUESTIONS)


def vet(rules: Rules) -> None:
    """Raises ValueError if a known wrong answer, or the runner-up of (f), would pass for the right one."""
    work, best = Work({}, rules), []
    for hotels in (False, True):
        (first, most), (second, runner_up), *_ = exact.incomes(exact.distribution(3, rules), hotels).items()
        if _confusable(most, runner_up):
            raise ValueError(f"with these `chance_squares`, {first} and {second} tie in part (f); choose other squares")
        best.append(most)
    for part, keys, rights, known in [
        ("e", "`target` or `chance_squares`", [exact.park_place(rules)], [routes.wrong_reach(work)]),
        ("f", "`chance_squares`", best, [routes.wrong_incomes(hotels, work) for hotels in (False, True)]),
        ("g", "`chance_squares`", [exact.chest_jail(rules)], [routes.wrong_chest_jail(work)]),
    ]:
        # A mistake in (f) is caught if either rent shows it.
        for wrongs in zip(*known, strict=True):
            numbers = [wrong.number for wrong in wrongs]
            if wrongs[0].figures == routes.FIGURES and all(map(_confusable, rights, numbers)):
                raise ValueError(
                    f"in part ({part}), students who {wrongs[0].mistakes[0].name} would be right to four significant "
                    f"figures; change {keys}"
                )


def _confusable(right: float, wrong: float) -> bool:
    return any(matrices.agrees(one, right, routes.FIGURES) for one in (wrong, float(f"{wrong:.{routes.FIGURES}g}")))
