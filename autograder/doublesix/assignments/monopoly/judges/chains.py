"""Judging the transition matrices of parts (a) to (d)."""

import numpy as np

from doublesix.checking import Mistake, Verdict, matrices
from ..rules import GO_TO_JAIL, JAIL, MATRICES
from . import diagnosis, exact
from .hints import KnownMistake, hint
from .work import ROWS, Model, Work, same, usable_matrix

SMALLEST, WHOLE_RULE = 0.8, 0.2
"""What is left of a matrix's marks after the least mistake, and after one as large as the rule that its part adds."""
HABIT = 0.5
"""What is left of a matrix's marks in the first part that shows a wrong layout."""


def matrix(stage: int, work: Work) -> Verdict:
    """Raises `Mistake` for a matrix that is no attempt at this part."""
    name = MATRICES[stage]
    usable_matrix(work.found, name)
    model = work.models[stage]
    if repeated := work.repeats(model):
        raise hint("unchanged", name=name, old=repeated)
    charged = {habit for old in work.before(stage) for habit in old.layout.habits}
    habits = [hint(habit) for habit in model.layout.habits if habit not in charged]
    causes, row_30 = diagnosis.name(model, work), _row_30(model, work) if stage else []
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
    share = (_share(model, work) if causes or row_30 else 1) * (HABIT if habits else 1)
    mistakes = [*habits, *causes, *row_30]
    opening = Mistake(broken.message if broken else f"`{name}` is not right yet.")
    opening.name = broken.name if broken and not any(mistake.name for mistake in mistakes) else ""
    return Verdict.of(share, [opening, *mistakes], " ")


def _share(model: Model, work: Work) -> float:
    """Falls with the total size of the errors, and depends on nothing else: a larger mistake never costs less."""
    before = exact.chain(model.stage - 1, work.rules) if model.stage else 0
    rule = abs(exact.chain(model.stage, work.rules) - before).sum()
    return float(SMALLEST * (WHOLE_RULE / SMALLEST) ** (abs(model.errors).sum() / rule))


def _same_helper(model: Model, causes: list[KnownMistake], work: Work) -> Model | None:
    """An earlier matrix that has all of these kinds of mistake, and was built with one of the same functions."""
    helpers = set(work.found[MATRICES[model.stage]]["helpers"])
    for old in work.before(model.stage):
        if helpers.intersection(work.found[MATRICES[old.stage]]["helpers"]):
            charged = {mistake.kind for mistake in diagnosis.name(old, work)}
            if {mistake.kind for mistake in causes} <= charged:
                return old
    return None


def _row_30(model: Model, work: Work) -> list[KnownMistake]:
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
