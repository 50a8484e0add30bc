"""Judging the invariant distributions of parts (a) to (d)."""

import numpy as np

from doublesix.checking import Mistake, Verdict, matrices, spoiler
from doublesix.checking.matrices import Floats
from ..rules import DISTRIBUTIONS, MATRICES
from . import exact
from .costs import TOLERANCES
from .hints import hint
from .work import Work, flat, same

CAUSES = {"pi flat", "pi squared", "pi scale"}
"""These explain a π in full. What else is wrong with one is a symptom, and one method may show several."""
NO_WORK = {"pi zero", "pi not finite", "pi unfounded"}


def room() -> float:
    """How far an entry of π may be off."""
    return 0.55 / 10**TOLERANCES.pi_places


def distribution(stage: int, work: Work) -> Verdict:
    name = DISTRIBUTIONS[stage]
    mistakes = work.mistakes[name] = _mistakes(stage, work)
    if not mistakes:
        return Verdict(1, f"`{name}` is {'correct' if _is_true(stage, work) else 'right for your matrix'}.")
    first = mistakes[0].kind
    for old in range(stage) if work.method(stage) and first not in NO_WORK else ():
        if work.method(old) and (earlier := work.kinds(DISTRIBUTIONS[old])):
            again = first != "pi moves" and work.kinds(name) <= earlier
            if again or (first not in CAUSES and work.method(old) == work.method(stage)):
                return Verdict(1, f"`{name}` repeats the mistake of `{DISTRIBUTIONS[old]}`, which costs only once.")
    return Verdict.of(0, mistakes, " ")


def _is_true(stage: int, work: Work) -> bool:
    pi, true = work.seen[DISTRIBUTIONS[stage]].value.ravel(), exact.distribution(stage, work.rules)
    rounded = true.round(TOLERANCES.pi_places)
    return pi.size == 40 and (np.allclose(pi, true, rtol=0, atol=room()) or same(pi, rounded / rounded.sum()))


def _mistakes(stage: int, work: Work) -> list[Mistake]:
    """What is wrong with π, given the student's matrix."""
    name, model = DISTRIBUTIONS[stage], work.models.get(stage)
    if model and work.repeats(model):  # no π can be judged against it
        model = None
    pi = work.seen[name].value
    if pi.size not in (40, model.layout.size if model else 40) or pi.size not in pi.shape:
        return [hint("pi shape" if model else "pi unfounded", name=name, shape=pi.shape)]
    if not np.isfinite(pi := pi.ravel()).all():
        return [hint("pi not finite", name=name)]
    if _is_true(stage, work):
        return []
    if model is None:
        return [hint("pi unfounded", name=name)]
    unscaled = [hint("pi sum", "pi scale", total=pi.real.sum())] if abs(pi.sum() - 1) > 40 * room() else []
    if np.iscomplexobj(pi):
        return [hint("pi complex", name=name), *unscaled]
    own = model.layout.upright(model.raw) if pi.size == len(model.raw) else model.matrix
    # A transposed matrix whose columns do not sum to 1 may have been meant either way.
    for chain in [own, own.T] if model.layout.transposed and matrices.not_stochastic(own, "") else [own]:
        if matrices.is_invariant(pi, chain, room()) and not (stage and flat(pi) and not flat(matrices.invariant(own))):
            return []
    if not pi.any() and work.method(stage) and abs(np.linalg.eigvals(own)).max() < 0.999:
        return []  # the powers of a matrix that loses probability die away
    first = _symptom(stage, pi, own, work)
    return [first] if first.kind in ("pi scale", "pi zero") else [first, *unscaled]


def _symptom(stage: int, pi: Floats, own: Floats, work: Work) -> Mistake:
    right, later = matrices.invariant(own), pi @ own

    def like(values: Floats) -> bool:
        return values.size == pi.size and np.allclose(pi / pi.sum(), values / values.sum(), rtol=0, atol=room())

    square = abs(later - pi).argmax()
    old = next((MATRICES[old] for old in range(stage) if any(map(like, work.own_distributions(old)))), None)
    symptoms = {
        "pi zero": not pi.any(),
        "pi scale": like(right),
        "pi old": old and (old in work.evidence[stage]["inputs"] or not flat(pi)),
        "pi flat": flat(pi) and like(own @ pi) and work.method(stage),
        "pi squared": like(right**2),
        "pi rough": np.allclose(pi, right, rtol=0, atol=0.006),
    }
    key = next((key for key in symptoms if symptoms[key]), "pi moves")
    change = spoiler(f" from {pi[square]:.5g} to {later[square]:.5g}")
    facts = {"total": pi.sum(), "old": old, "square": square, "change": change, "places": TOLERANCES.pi_places}
    return hint(key, name=DISTRIBUTIONS[stage], **facts)
