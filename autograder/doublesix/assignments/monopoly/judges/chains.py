"""Judging the transition matrices of parts (a) to (d)."""

import numpy as np

from doublesix.checking import Mistake, Verdict, matrices
from ..rules import GO_TO_JAIL, JAIL, MATRICES
from . import diagnosis, exact
from .costs import COSTS
from .hints import hint
from .work import ROWS, Model, Work, same


def matrix(stage: int, work: Work) -> Verdict:
    """Raises `Mistake` for a matrix that is no attempt at this part."""
    work.usable_matrix(stage)
    name, model = MATRICES[stage], work.models[stage]
    causes = work.mistakes[name] = diagnosis.name(model, work)
    if repeated := work.repeats(model):
        raise hint("unchanged", name=name, old=repeated)
    shown = {habit for old in work.before(stage) for habit in old.layout.habits}
    habits = [hint(habit) for habit in model.layout.habits if habit not in shown]
    row_30 = _row_30(model, work) if stage else []
    if causes and not (habits or row_30) and (old := _same_helper(model, causes, work)):
        first = MATRICES[old.stage]
        if causes[0].kind == "unnamed" and any(any(diagnosis.card_moves(one, work)) for one in (model, old)):
            reason = f"`{name}` and `{first}` are both wrong and share a function. If it is one mistake, it costs once."
            return Verdict(_share(model, work), "", doubt=f"{reason} {causes[0].message}")
        return Verdict(1, f"`{name}` repeats the mistake of `{first}`, which costs only once.")
    if not (causes or row_30 or habits):
        true = not model.layout.habits and same(model.raw[ROWS], exact.chain(stage, work.rules)[ROWS])
        return Verdict(1, f"`{name}` {'is correct' if true else 'follows from your earlier matrix'}.")
    broken = matrices.not_stochastic(model.layout.upright(model.raw), name) if model.layout.size == 40 else None
    share = (_share(model, work) if causes or row_30 else 1) * (1 - COSTS.layout if habits else 1)
    mistakes = [*habits, *causes, *row_30]
    opening = Mistake(broken.message if broken else f"`{name}` is not right yet.")
    opening.name = broken.name if broken and not any(mistake.name for mistake in mistakes) else ""
    return Verdict.of(share, [opening, *mistakes], " ")


def period(work: Work) -> Verdict:
    value = work.seen["period"].value
    if value == exact.period(exact.chain(0, work.rules)):
        return Verdict(1, "`period` is correct.")
    if value and value == exact.period(work.models[0].matrix):
        return Verdict(1, "`period` is right for your matrix.")
    raise hint("period", period=value)


def _share(model: Model, work: Work) -> float:
    """Falls with the total size of the errors, and depends on nothing else: a larger mistake never costs less."""
    before = exact.chain(model.stage - 1, work.rules) if model.stage else 0
    rule = abs(exact.chain(model.stage, work.rules) - before).sum()
    most = 1 - COSTS.least_error
    return float(most and most * min(1, (1 - COSTS.whole_rule) / most) ** (abs(model.errors).sum() / rule))


def _same_helper(model: Model, causes: list[Mistake], work: Work) -> Model | None:
    """An earlier matrix that has all of these kinds of mistake, and was built with one of the same functions."""
    helpers, kinds = set(work.evidence[model.stage]["helpers"]), {mistake.kind for mistake in causes}
    for old in work.before(model.stage):
        if helpers.intersection(work.evidence[old.stage]["helpers"]) and kinds <= work.kinds(MATRICES[old.stage]):
            return old
    return None


def _row_30(model: Model, work: Work) -> list[Mistake]:
    stage, row = model.stage, model.matrix[GO_TO_JAIL]
    rolls = [exact.chain(upto, work.rules)[start] for upto in range(stage + 1) for start in (JAIL, GO_TO_JAIL)]
    if any(same(row, choice) for choice in (*rolls, model.matrix[JAIL], *np.eye(40)[work.jails(stage)])):
        return []
    inherited = [*work.consequences(stage), *(old.matrix for old in work.before(stage))]
    if any(same(row, old[GO_TO_JAIL]) for old in inherited):
        return []
    for stuck, how in ((np.zeros(40), "empty"), (np.eye(40)[GO_TO_JAIL], "absorbing")):
        if same(row, stuck):
            return [hint("stuck on 30", how=how)]
    # The student's mistakes in other rows reach a roll from 30 too, and may be larger there.
    slack = 2 * abs(model.matrix - exact.chain(stage, work.rules))[ROWS].sum(axis=1).max()
    return [hint("row 30")] if all(abs(row - roll).sum() > slack for roll in rolls) else []
