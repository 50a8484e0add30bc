"""Who shares a submission, from teams/<assignment>.csv and from names like `ana+bo.ipynb`."""

from doublesix.course.folder import Course
from doublesix.errors import Refusal
from doublesix.lms import names
from doublesix.lms.ledger import Entry
from doublesix.lms.sheet import SEPARATORS, Sheet
from doublesix.lms.systems import plain


def read_teams(course: Course, assignment: str, students: list[str], entries: dict[str, Entry]) -> dict[str, list[str]]:
    """The members by submission. Each line of the file has the submission's id or the team's name, then its members."""
    teams = {student: plain.members(entry.name) for student, entry in entries.items() if entry.system == "plain"}
    path = course.root / "teams" / f"{assignment}.csv"
    if path.is_file():
        sheet = Sheet.read(path)
        known: dict[str, set[str]] = {}
        for student, entry in entries.items():
            known.setdefault(names.squash(entry.name), set()).add(student)
        listed: dict[str, list[str]] = {}
        for line in sheet.lines(max(SEPARATORS, key=sheet.text.count)):
            found = {line[0]} & set(students) or known.get(names.squash(line[0]) or "?", set())
            if len(found) > 1:
                raise Refusal(
                    f"{course.show(path)}, line {line.number}: {line[0]} could be {' or '.join(sorted(found))}; "
                    "start the line with one of those."
                )
            for student in found:
                listed.setdefault(student, []).extend(filter(None, line.cells[1:]))
        teams |= listed
    return {student: members for student, members in teams.items() if members and student in students}
