"""Marks as a plain CSV: one assignment by part, or the term by assignment. A mark that is held back is left empty."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from nbgrader.api import Student

from doublesix.grading.results import CheckResult, Result
from doublesix.lms import names
from doublesix.lms.export.classes import Class
from doublesix.lms.export.filling import Exported, StudentRemark
from doublesix.lms.export.matching import Sender
from doublesix.lms.folders import name_of

_WHO = ["student", "last_name", "first_name", "email"]
Cell = str | list[str] | float | None
"""A list is a text of several lines."""


def by_part(one: Class) -> Exported:
    """A row for each submission, or for each member of its team."""
    several = len({check.notebook for result in one.results for check in result.checks}) > 1

    def title(check: CheckResult) -> str:
        return f"{check.notebook}/{check.part}" if several else check.part

    parts = list(dict.fromkeys(title(check) for result in one.results for check in result.checks))
    said = {} if one.comments is None else {"comments": one.comments}
    rows: list[Sequence[Cell]] = [[*_WHO, *parts, "late_penalty", "total", "max_score", "note", *said]]
    given = []
    for result, sender in zip(one.results, one.senders, strict=True):
        scores: dict[str, float] = defaultdict(float)
        for check in result.checks:
            if not check.unmarked:
                scores[title(check)] += check.score
        marks = [*map(scores.get, parts), result.late_penalty, result.score]
        marks = [None] * len(marks) if result.needs_instructor else marks
        comments = [each.get(result.student) for each in said.values()]
        for id_ in sender.members or [sender.student]:
            rows.append([*_who(id_, one.students), *marks, result.max_score, _note(result, sender), *comments])
            given += [] if result.needs_instructor else [result]
    return _table(rows, given)


def by_assignment(classes: Sequence[Class]) -> Exported:
    """A row for each person. What they did not hand in counts for nothing, and what is held back holds their total."""
    students, marks = classes[0].students, defaultdict[str, dict[str, list[tuple[Result, Sender]]]](dict)
    people = _people(classes)
    for one in classes:
        for result, sender in zip(one.results, one.senders, strict=True):
            for id_ in dict.fromkeys(people.get(member, member) for member in sender.members or [sender.student]):
                marks[id_].setdefault(one.assignment, []).append((result, sender))
    said = {one.assignment: one.comments for one in classes if one.comments is not None}
    titles = [*(one.assignment for one in classes), "total", "max_score", "note", *(f"{n}_comments" for n in said)]
    rows: list[Sequence[Cell]] = [[*_WHO, *titles]]
    given, remarks, most = [], [], sum(one.results[0].max_score for one in classes)
    for id_, own in sorted(marks.items()):
        scores, notes = dict[str, float](), {one.assignment: "No submission." for one in classes}
        for name, ((result, sender), *others) in own.items():
            notes[name] = _note(result, sender)
            if others:
                notes[name] = f"Both {result.student} and {others[0][0].student} are theirs. Mend teams/{name}.csv."
                remarks.append(StudentRemark(id_, f"no mark in {name}: {notes[name]}", False))
            elif not result.needs_instructor:
                scores[name] = result.score
                given.append(result)
        if id_ not in students and all(sender.members for found in own.values() for _, sender in found):
            remarks.append(StudentRemark(id_, "is known only as a team's member, and has a row by that name"))
        total = sum(scores.values()) if scores.keys() == own.keys() else None
        note = " ".join(f"{name}: {text}" for name, text in notes.items() if text)
        comments = [said[name][own[name][0][0].student] if name in scores else None for name in said]
        rows.append([*_who(id_, students), *map(scores.get, notes), total, most, note, *comments])
    return replace(_table(rows, given), rows=remarks)


def _people(classes: Sequence[Class]) -> dict[str, str]:
    """The id of each team's member whom just one student's id, e-mail, number or name fits."""
    senders = [sender for one in classes for sender in one.senders]
    teams = {sender.student for sender in senders if len(sender.members) > 1}
    teams -= {sender.student for sender in senders if not sender.members}
    by_id, by_name = defaultdict(set), defaultdict(set)
    for student in classes[0].students.values():
        for key in filter(None, (student.id, student.email, student.lms_user_id)):
            by_id[key.casefold()].add(student.id)
        for spelling in () if student.id in teams else names.spellings(name_of(student)):
            by_name[spelling].add(student.id)
    found = {m: by_id[m.casefold()] or by_name[names.squash(m)] for sender in senders for m in sender.members}
    return {member: min(ids) for member, ids in found.items() if len(ids) == 1}


def _who(id_: str, students: dict[str, Student]) -> list[Cell]:
    student = students.get(id_) or Student(id=id_)
    return [id_, student.last_name, student.first_name, student.email]


def _note(result: Result, sender: Sender) -> str:
    notes = [result.hindrance or "Has unmarked answers." * bool(result.unmarked)]
    notes += ["Flagged late." * bool(sender.entry and sender.entry.late)]
    notes += [f"Handed in as {sender.student}." * bool(sender.members)]
    return " ".join(filter(None, notes))


def _table(rows: list[Sequence[Cell]], given: list[Result]) -> Exported:
    csv.writer(text := io.StringIO()).writerows(map(_written, row) for row in rows)
    summary = f"{len(given)} {'mark' if len(given) == 1 else 'marks'} exported."
    return Exported(text.getvalue().encode(errors="replace"), summary, given)


def _written(cell: Cell) -> str:
    """A spreadsheet takes a text that starts like this for a formula, and a terminal would obey control codes."""
    if not isinstance(cell, str | list):
        return "" if cell is None else f"{round(cell, 6):.12g}"
    lines = [cell] if isinstance(cell, str) else cell
    cell = "\n".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", "?", line) for line in lines)
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
