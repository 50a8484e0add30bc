"""Judging parts (a) to (d): a matrix, its invariant distribution, and the plot of that."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from doublesix.assignments.monopoly import exact, mistakes
from doublesix.assignments.monopoly.board import DISTRIBUTIONS, GO_TO_JAIL, JAIL, MATRICES
from doublesix.assignments.monopoly.hints import hint
from doublesix.assignments.monopoly.work import ROWS, Model, Work, answer, flat, same, usable_matrix
from doublesix.checking import Mistake, Verdict, matrices
from doublesix.checking.matrices import ENTRY, Floats

PI = 5.5e-5
"""How far an entry of π may be off: room for rounding to four decimal places."""
STOCHASTIC, ENTRIES = 0.2, 0.6
"""What a wrong matrix can earn: for being a transition matrix, and for the entries that its part is about."""
HABIT = 0.5
"""What is left of a matrix's marks in the first part that shows a wrong layout."""


def _verdict(share: float, said: list[Mistake], named: list[Mistake]) -> Verdict:
    names = dict.fromkeys(one.name for one in named if one.name)
    return Verdict(share, " ".join(one.message for one in said), tuple(names))


def matrix(stage: int, found: Mapping[str, Any], work: Work) -> Verdict:
    """Raises `Mistake` for a matrix that is no attempt at this part."""
    name = MATRICES[stage]
    usable_matrix(found, name)
    model, rows = work.models[stage], ROWS if stage else slice(None)
    wrong = abs(model.matrix - model.expected)[rows] > ENTRY
    if wrong.any():
        _require_change(model, work)
    charged = {habit for old in work.before(stage) for habit in old.layout.habits}
    habits = [hint(habit) for habit in model.layout.habits if habit not in charged]
    row_30 = _row_30(model, work, rest_is_right=not wrong.any()) if stage else []
    if not (wrong.any() or row_30 or habits):
        if (
            not model.layout.habits
            and same(model.raw[ROWS], exact.chain(stage, work.rules)[ROWS])
            and _sound(model.raw)
        ):
            return Verdict(1, f"`{name}` is correct.")
        return Verdict(1, f"`{name}` follows from your earlier matrix, whose mistake is not charged again.")

    at_stake = wrong | (abs(model.expected - model.before * bool(stage))[rows] > ENTRY)
    share = ENTRIES * (1 - wrong.sum() / max(1, at_stake.sum())) + STOCHASTIC * _sound(model.matrix)
    share = (share if wrong.any() or row_30 else 1) * (HABIT if habits else 1)
    broken = matrices.not_stochastic(model.layout.upright(model.raw), name) if model.layout.size == 40 else None
    opening = broken or Mistake(f"`{name}` is not right yet.")
    causes = (mistakes.name(model, work) or [_counterexample(model)]) if wrong.any() else []
    named = [one for one in (*habits, *causes, *row_30) if one.name]
    return _verdict(float(share), [opening, *habits, *causes, *row_30], named or [opening])


def _sound(matrix: Floats) -> bool:
    return matrices.not_stochastic(matrix, "") is None


def _require_change(model: Model, work: Work) -> None:
    rows = ROWS if model.stage > 1 else slice(None)
    older = [(stage, exact.chain(stage, work.rules)) for stage in range(model.stage)]
    for stage, old in [(one.stage, one.matrix) for one in work.before(model.stage)][::-1] + older:
        if same(model.matrix[rows], old[rows]):
            raise hint("unchanged", name=MATRICES[model.stage], old=MATRICES[stage])


def _row_30(model: Model, work: Work, rest_is_right: bool) -> list[Mistake]:
    stage, row = model.stage, model.matrix[GO_TO_JAIL]
    rolls = [exact.chain(upto, work.rules)[start] for upto in range(stage + 1) for start in (JAIL, GO_TO_JAIL)]
    if any(same(row, choice) for choice in (*rolls, model.matrix[JAIL], *np.eye(40)[work.jails(stage)])):
        return []
    inherited = [*work.consequences(stage), *(old.matrix for old in work.before(stage))]
    if any(same(row, old[GO_TO_JAIL]) for old in inherited):
        return []
    for stuck, fault in ((np.zeros(40), "empty"), (np.eye(40)[GO_TO_JAIL], "absorbing")):
        if same(row, stuck):
            return [hint("stuck on 30", fault=fault)]
    # The student's slips in other rows reach a roll from 30 too, and may be larger there.
    slack = 2 * abs(model.matrix - exact.chain(stage, work.rules))[ROWS].sum(axis=1).max()
    return [hint("row 30")] if rest_is_right and all(abs(row - roll).sum() > slack for roll in rolls) else []


def _counterexample(model: Model) -> Mistake:
    """The first wrong entry, and which way it is off."""
    gaps = np.where(ROWS[:, None] | (model.stage == 0), model.matrix - model.expected, 0)
    start, end = np.argwhere(abs(gaps) > ENTRY)[0]
    fault = "that is too high" if gaps[start, end] > 0 else "that is too low"
    fault = fault if abs(model.expected[start, end]) > ENTRY else "no turn can do that"
    return hint("entry", start=start, end=end, seen=model.matrix[start, end], fault=fault)


def distribution(stage: int, found: Mapping[str, Any], work: Work, attempted: bool) -> Verdict:
    """`attempted` says whether the matrix is one that an invariant distribution can be judged against."""
    name, model = DISTRIBUTIONS[stage], work.models.get(stage) if attempted else None
    pi = answer(found, name)
    if pi.size not in (40, model.layout.size if model else 40) or pi.size not in pi.shape:
        raise hint("pi shape", name=name, shape=pi.shape)
    matrices.require_numbers(pi, name)
    pi = pi.ravel()
    if pi.size == 40 and np.allclose(pi, exact.distribution(stage, work.rules), rtol=0, atol=PI):
        return Verdict(1, f"`{name}` is correct.")
    if model is None:
        raise Mistake(f"`{name}` cannot be right until the matrix is.")
    own = model.layout.upright(model.raw) if pi.size == len(model.raw) else model.matrix
    # A transposed matrix whose columns do not sum to 1 may have been meant either way.
    for chain in [own, own.T] if model.layout.transposed and not _sound(own) else [own]:
        if matrices.is_invariant(pi, chain, PI) and not (stage and flat(pi) and not flat(matrices.invariant(own))):
            return Verdict(1, f"`{name}` is right for your matrix.")
    raise _distribution_mistake(stage, pi, own, work)


def _distribution_mistake(stage: int, pi: Floats, own: Floats, work: Work) -> Mistake:
    name, right, later = DISTRIBUTIONS[stage], matrices.invariant(own), pi @ own

    def like(values: Floats) -> bool:
        return values.size == pi.size and np.allclose(pi / pi.sum(), values / values.sum(), rtol=0, atol=PI)

    square = abs(later - pi).argmax()
    old = next((MATRICES[old] for old in range(stage) if any(map(like, work.own_distributions(old)))), None)
    symptoms = {
        "pi zero": not pi.any(),
        "pi flat": stage and flat(pi),
        "pi scale": like(right) and abs(pi.sum() - 1) > PI,
        "pi squared": like(right**2),
        "pi old": old,
        "pi negative": pi.min() < -PI,
        "pi rough": np.allclose(pi, right, rtol=0, atol=0.006),
    }
    key = next((key for key in symptoms if symptoms[key]), "pi moves")
    return hint(key, name=name, total=pi.sum(), old=old, square=square, now=pi[square], then=later[square])
