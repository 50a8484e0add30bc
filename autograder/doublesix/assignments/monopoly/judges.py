"""The checks of the Monopoly assignment, and how each shares its points among the answers that it covers."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from doublesix.assignments.monopoly import chains, exact, questions, stems
from doublesix.assignments.monopoly.board import PARTS
from doublesix.assignments.monopoly.hints import hint
from doublesix.assignments.monopoly.rules import Rules
from doublesix.assignments.monopoly.work import Work, answer
from doublesix.checking import Case, Mistake, Verdict


def _tried(judge: Callable[..., Verdict], *args: Any) -> Verdict:
    try:
        return judge(*args)
    except Mistake as mistake:
        return mistake.verdict()


def _together(*pieces: tuple[float, Verdict]) -> Verdict:
    """A weighted mean, with each message on its own line."""
    share = sum(weight * verdict.share for weight, verdict in pieces) / sum(weight for weight, _ in pieces)
    message = "\n".join(dict.fromkeys(verdict.message for _, verdict in pieces))
    return Verdict(share, message, tuple(dict.fromkeys(name for _, verdict in pieces for name in verdict.mistakes)))


def _flagged(verdict: Verdict, found: Mapping[str, Any]) -> Verdict:
    flags = [f"`{name}` is typed in, not computed." for name in found if found[name].get("typed")]
    return replace(verdict, flags=tuple(flags))


def _model(stage: int, case: Case) -> Verdict:
    work = Work({**case.earlier, PARTS[stage]: case.evidence}, case.rules)
    try:
        matrix, attempted = chains.matrix(stage, case.evidence, work), True
    except Mistake as mistake:
        if stage == 0:
            raise  # the answers of (a) are easy to guess, so they count only beside a matrix
        matrix, attempted = mistake.verdict(), False
    pi = _tried(chains.distribution, stage, case.evidence, work, attempted)
    if stage == 0:
        return _together((3, matrix), (1, pi), (1, _tried(_period, case.evidence)))
    return _together((2, matrix), (1, pi))


def _period(found: Mapping[str, Any]) -> Verdict:
    if (period := answer(found, "period")) != exact.period(exact.chain(0, Rules())):
        raise hint("period", period=period)
    return Verdict(1, "`period` is correct.")


def _plot(stage: int, case: Case) -> Verdict:
    return stems.plot(stage, case.evidence, Work(case.earlier, case.rules))


dice, jail, chance, chest = (partial(_model, stage) for stage in range(4))
dice_plot, jail_plot, chance_plot, chest_plot = (partial(_plot, stage) for stage in range(4))


def park_place(case: Case) -> Verdict:
    return _flagged(questions.park_place(case.evidence, Work(case.earlier, case.rules)), case.evidence)


def income(case: Case) -> Verdict:
    work, pieces = Work(case.earlier, case.rules), []
    for hotels in (False, True):
        try:
            pieces += [(1, verdict) for verdict in questions.income(case.evidence, work, hotels)]
        except Mistake as mistake:
            pieces.append((2, mistake.verdict()))
    return _flagged(_together(*pieces), case.evidence)


def chest_jail(case: Case) -> Verdict:
    return _flagged(questions.chest_jail(case.evidence, Work(case.earlier, case.rules)), case.evidence)


def vet(rules: Rules) -> None:
    """Raises ValueError if a known wrong answer, or the runner-up of (f), would pass for the right one."""
    work, best = Work({}, rules), []
    for hotels in (False, True):
        (first, most), (second, runner_up), *_ = exact.incomes(exact.distribution(3, rules), hotels).items()
        if _confusable(most, runner_up):
            raise ValueError(f"with these `chance_squares`, {first} and {second} tie in part (f); choose other squares")
        best.append(most)
    for part, keys, rights, known in [
        ("e", "`target` or `chance_squares`", [exact.park_place(rules)], [questions.wrong_reach(work)]),
        ("f", "`chance_squares`", best, [questions.wrong_incomes(work, hotels) for hotels in (False, True)]),
        ("g", "`chance_squares`", [exact.chest_jail(rules)], [questions.wrong_chest_jail(work)]),
    ]:
        # A mistake in (f) is caught if either rent shows it.
        for wrongs in zip(*known, strict=True):
            if all(_confusable(right, wrong) for right, (wrong, _) in zip(rights, wrongs, strict=True)):
                raise ValueError(
                    f"in part ({part}), students who {wrongs[0][1].name} would be right to four significant "
                    f"figures; change {keys}"
                )


def _confusable(right: float, wrong: float) -> bool:
    return questions.agrees(wrong, right) or questions.agrees(float(f"{wrong:.{questions.FIGURES}g}"), right)
