"""Holding the students' folders against the ledger, to notice what was changed or renamed by hand."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache

from nbgrader.api import Student

from doublesix.course import ledger, submissions
from doublesix.course.deadlines.times import TIMESTAMP
from doublesix.course.folder import Course
from doublesix.course.ledger import Entry
from doublesix.errors import Problem, log
from doublesix.lms import archive, names
from doublesix.lms.systems import system_named


def digest(contents: dict[str, bytes]) -> str:
    hashes = sorted((path, hashlib.sha256(data).hexdigest()) for path, data in contents.items())
    return hashlib.sha256(ascii(hashes).encode()).hexdigest()[:16]


def in_place(course: Course, assignment: str, student: str, time: str) -> dict[str, bytes]:
    """What is in the student's folder, but for a timestamp that says `time`. A link counts as an empty file."""
    folder = submissions.folder(course, assignment, student)
    files = archive.walk(folder, archive.Quota()) if folder.exists() else ()
    contents = {file.name: b"" if file.obstacle else file.read() for file in files if not archive.is_litter(file.name)}
    if time and contents.get(TIMESTAMP) == time.encode():
        del contents[TIMESTAMP]
    return contents


def current_entries(course: Course, assignment: str, complain: Callable[[str], None] = log.warning) -> dict[str, Entry]:
    """The ledger, once it has followed each folder whose very files are now under one new name."""
    entries, present = ledger.load(course, assignment, complain), set(course.students(assignment))

    @cache
    def holds(student: str, time: str) -> str | None:
        with suppress(Problem, OSError):
            return digest(in_place(course, assignment, student, time))
        return None

    gone, come = entries.keys() - present, present - entries.keys()
    moves = [(old, new) for old in gone for new in come if holds(new, entries[old].time) == entries[old].digest]
    for old, new in moves:
        if sum(old in move or new in move for move in moves) == 1 and not _is_another(course, entries[old], new):
            ledger.rename(course, assignment, old, new)
            entries[new] = entries.pop(old)
    return entries


def name_of(student: Student) -> str:
    return f"{student.first_name or ''} {student.last_name or ''}".strip()


def _is_another(course: Course, entry: Entry, id_: str) -> bool:
    """Work that was moved to someone else on the roster must not send its mark to the sender's row."""
    with course.gradebook() as book:
        student = book.db.get(Student, id_)
        if student is None or system_named(entry.system).informal or student.lms_user_id == entry.key:
            return False
        return not names.appears_in(name_of(student), entry.name) if name_of(student) else bool(student.lms_user_id)
