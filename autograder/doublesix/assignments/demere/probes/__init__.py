"""What the de Méré checks observe in the student's process."""

from typing import Any

import numpy as np

from doublesix.checking import Doubt, Student
from doublesix.checking.tables import UNREADABLE, Table
from ..rules import DIE_1, ROLLS_FILE, ROUND, ROUNDS_FILE, WINNER, WORDS, DataFile
from . import analysis, file_log, flow, written

watch = file_log.start


def rolls(student: Student) -> dict[str, Any]:
    found = _file(student, ROLLS_FILE)
    student.memo["demere.rolls_sent"] = True
    return found


def rounds(student: Student) -> dict[str, Any]:
    """With whatever rolls there are, unless the check before has already brought them to the judge."""
    found, table = _file(student, ROUNDS_FILE), written.by_simulate(student)[ROLLS_FILE].table
    sent = "demere.rolls_sent" in student.memo
    return found | {"rolls": None if sent or table is None else contents(table, ROLLS_FILE)["columns"]}


def analyze(student: Student) -> dict[str, Any]:
    return analysis.observe(student)


def main(student: Student) -> dict[str, Any]:
    return flow.observe(student)


def _file(student: Student, file: DataFile) -> dict[str, Any]:
    both = written.by_simulate(student)
    found = both[file]
    whole = [other for other, one in both.items() if one.table and len(one.table) == other.rows]
    if found.failure and (file not in whole or isinstance(found.failure, Doubt)):
        raise found.failure
    # An exception that cost the other file its points costs nothing here.
    evidence = _evidence(found, file) | ({} if len(whole) == 2 else {"failure": None})
    return evidence | {"again": found.again and _evidence(found.again, file)}


def _evidence(found: written.Written, file: DataFile) -> dict[str, Any]:
    table = {} if found.table is None else contents(found.table, file)
    return table | {"habits": found.habits, "failure": found.failure and str(found.failure)}


def contents(table: Table, file: DataFile) -> dict[str, Any]:
    """Each wanted column in the smallest integers that hold it, and the text of its first unreadable cell.

    Rows of text among a full set of others, such as totals or the header again, are set aside.
    """
    read = {name: table.integers(name, WORDS.get(name)) for name in table.columns}
    if WINNER in read:  # a bare 1 or 0 does not say who won
        read[WINNER] = np.where(table.integers(WINNER) == UNREADABLE, read[WINNER], UNREADABLE)
    text = np.ones(len(table), dtype=bool)
    for name in read.keys() & {ROUND, DIE_1, WINNER}:
        text &= read[name] == UNREADABLE
    stray = np.flatnonzero(text if len(table) - text.sum() == file.rows else [])
    rows, columns, unreadable = np.delete(np.arange(len(table)), stray), {}, {}
    for name, values in read.items():
        columns[name] = values.astype(np.min_scalar_type(-1 - int(values.max(initial=0))))[rows]
        if (bad := rows[columns[name] == UNREADABLE]).size:
            unreadable[name] = table.text(name, bad[0])[:40]
    header = {"headed": bool(table.top.strip()), "misnamed": table.misnamed, "stray": stray[:1].tolist()}
    return {"columns": columns, "unreadable": unreadable, "rows": len(rows)} | header
