"""What the student's notebook holds. A name that is missing spoils only its own share of a part."""

from functools import partial
from itertools import takewhile
from typing import Any

import numpy as np

from doublesix.checking import Student, choice, figures, matrices, number
from doublesix.checking.observations import Observation, observe, stock_probe
from doublesix.statements.effects import defined, effects
from doublesix.statements.tracing import statements
from ..rules import DISTRIBUTIONS, MATRICES
from .lineage import trace

Evidence = dict[str, Any]


@stock_probe
def board_array(student: Student, name: str) -> Any:
    return matrices.read(student, name)


def _model(stage: int, student: Student, *more: Observation) -> Evidence:
    """With the `helpers` that built the matrix, and the `inputs` and `method` of π."""
    matrix, pi = MATRICES[stage], DISTRIBUTIONS[stage]
    answers = [observe(student, one) for one in (board_array(matrix), board_array(pi), *more)]
    student.memo.update({one["name"]: one.get("found") for one in answers})
    value, names = student.names.get(matrix), trace(student.cells, pi, [matrix]).names - {matrix}
    copies = [name for name in names if np.array_equal(_now(student, name), student.memo[matrix])]
    lineage = trace(student.cells, pi, [*MATRICES, *copies])
    return {
        "answers": answers,
        "integers": isinstance(value, np.ndarray) and value.dtype.kind in "iu",
        "helpers": list(trace(student.cells, matrix, MATRICES[:stage]).helpers),
        "inputs": sorted(lineage.inputs),
        "method": lineage.method if lineage.inputs & {matrix, *copies} else [],
    }


def _now(student: Student, name: str) -> Any:
    """An array that this part does not ask for, and so does not depend on."""
    return observe(Student(student.names), board_array(name)).get("found", np.nan)


def _numbers(student: Student, *names: str, groups: tuple[str, ...] = ()) -> Evidence:
    """Also the earlier answers that these are computed from, where they have `changed` since they were checked."""
    inputs = set().union(*(trace(student.cells, name, MATRICES + DISTRIBUTIONS).inputs for name in names))
    pairs = {name: (student.memo.get(name, np.nan), _now(student, name)) for name in sorted(inputs)}
    changed = {
        name: now.real
        for name, (then, now) in pairs.items()
        if np.shape(then) == np.shape(now) != () and np.isfinite(now).all() and not np.allclose(then, now, atol=0)
    }
    asked = [*map(choice, groups), *map(number, names)]
    return {"answers": [observe(student, one) for one in asked], "changed": changed}


def dice(student: Student) -> Evidence:
    return _model(0, student, number("period"))


def _plots(student: Student) -> Evidence:
    """With the student's own functions that the cells since the last test use."""
    cells = takewhile(lambda cell: "doublesix" not in cell, reversed(student.cells[:-1]))
    used = {name for node in statements([*cells]) for name in effects(node).reads}
    return {"plots": figures.take(), "helpers": sorted(used & {*map(defined, statements(student.cells))})}


jail, chance, chest = (partial(_model, stage) for stage in (1, 2, 3))
dice_plot = jail_plot = chance_plot = chest_plot = _plots


def park_place(student: Student) -> Evidence:
    return _numbers(student, "p_park_place")


def income(student: Student) -> Evidence:
    return _numbers(student, "best_income", "best_income_hotels", groups=("best_group", "best_group_hotels"))


def chest_jail(student: Student) -> Evidence:
    return _numbers(student, "p_jail_by_chest")
