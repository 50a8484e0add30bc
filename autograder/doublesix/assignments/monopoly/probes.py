"""What the student's notebook holds. A name that is missing spoils only its own share of a part."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from doublesix.assignments.monopoly.board import DISTRIBUTIONS, MATRICES
from doublesix.checking import Mistake, Student, figures, matrices
from doublesix.checking.artists import Plot
from doublesix.checking.student import describe

Answers = dict[str, dict[str, Any]]
"""For each name, its `value` and whether that was `typed` in, or else the `mistake` that stands in its place."""


def _answers(student: Student, read: Callable[[Student, str], Any], *names: str) -> Answers:
    found: Answers = {}
    for name in names:
        try:
            found[name] = {"value": read(student, name), "typed": read is Student.number and student.typed_in(name)}
        except Mistake as mistake:
            found[name] = {"mistake": [mistake.message, mistake.name]}
    return found


def _text(student: Student, name: str) -> str:
    value = student.get(name)
    try:
        text = value if isinstance(value, str) else np.asarray(value).item()
    except Exception:  # any object at all may arrive here
        text = None
    if not isinstance(text, str):
        message = f'`{name}` should be the name of one colour group, such as "light blue", but it is {describe(value)}.'
        raise Mistake(message, f"give no colour for {name}")
    return str(text)[:60]


def _model(stage: int, student: Student) -> Answers:
    return _answers(student, matrices.read, MATRICES[stage], DISTRIBUTIONS[stage])


def dice(student: Student) -> Answers:
    return _model(0, student) | _answers(student, Student.number, "period")


def _plots(student: Student) -> list[Plot]:
    return figures.take()


jail, chance, chest = (partial(_model, stage) for stage in (1, 2, 3))
dice_plot = jail_plot = chance_plot = chest_plot = _plots


def park_place(student: Student) -> Answers:
    return _answers(student, Student.number, "p_park_place")


def income(student: Student) -> Answers:
    groups = _answers(student, _text, "best_group", "best_group_hotels")
    return groups | _answers(student, Student.number, "best_income", "best_income_hotels")


def chest_jail(student: Student) -> Answers:
    return _answers(student, Student.number, "p_jail_by_chest")
