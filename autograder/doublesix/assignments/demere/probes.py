"""What the de Méré checks observe in the student's process."""

from typing import Any

import numpy as np

from doublesix.assignments.demere import analysis, flow, written
from doublesix.assignments.demere.schema import ROLLS_FILE, ROUNDS_FILE, WINNER, WORDS, File
from doublesix.checking import Mistake, Student
from doublesix.checking.tables import UNREADABLE, Table


def rolls(student: Student) -> dict[str, Any]:
    found = _file(student, ROLLS_FILE)
    student.memo["demere.rolls_sent"] = True
    return found


def rounds(student: Student) -> dict[str, Any]:
    """With whatever rolls there are, unless the check before has already brought them to the judge."""
    dice = None if "demere.rolls_sent" in student.memo else written.by_simulate(student)[ROLLS_FILE].table
    return _file(student, ROUNDS_FILE) | {"rolls": contents(dice)["columns"] if dice is not None else None}


def analyze(student: Student) -> dict[str, Any]:
    return analysis.observe(student)


def main(student: Student) -> dict[str, Any]:
    return flow.observe(student)


def _file(student: Student, file: File) -> dict[str, Any]:
    found = written.by_simulate(student)[file]
    if found.mistake and not (found.table and len(found.table) == file.rows):
        raise Mistake(found.mistake.message, found.mistake.name)
    assert found.table is not None
    failure = found.mistake and [found.mistake.message, found.mistake.name]
    return contents(found.table) | {"habits": found.habits, "failure": failure}


def contents(table: Table) -> dict[str, Any]:
    """Each wanted column in the smallest integers that hold it, and the text of its first unreadable cell."""
    columns, unreadable = {}, {}
    for name in table.columns:
        values = table.integers(name, WORDS.get(name))
        if name == WINNER:  # a bare 1 or 0 does not say who won
            values = np.where(table.integers(name) == UNREADABLE, values, UNREADABLE)
        columns[name] = values.astype(np.min_scalar_type(-1 - int(values.max(initial=0))))
        if (bad := np.flatnonzero(values == UNREADABLE)).size:
            unreadable[name] = table.text(name, bad[0])[:40]
    header = {"headed": bool(table.top.strip()), "misnamed": table.misnamed}
    return {"columns": columns, "unreadable": unreadable, "rows": len(table)} | header
