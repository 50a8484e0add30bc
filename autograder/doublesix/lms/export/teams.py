"""Who shares a submission, from teams/<assignment>.csv and from names like `ana+bo.ipynb`."""

from doublesix.course.folder import Course
from doublesix.errors import Refusal
from doublesix.lms import names
from doublesix.lms.ledger import Entry
from doublesix.lms.sheet import SEPARATORS, Sheet
from doublesix.lms.systems import SYSTEMS


def read_teams(course: Course, assignment: str, students: list[str], entries: dict[str, Entry]) -> dict[str, list[str]]:
    """The members by submission. Each line of the file has the submission's id or the team's name, then its members."""
    teams = {student: SYSTEMS[entry.system].members(entry.name) for student, entry in entries.items()}
    path = course.root / "teams" / f"{assignment}.csv"
    if path.is_file():
        sheet = Sheet.read(path)
        listed: dict[str, list[str]] = {}
        for line in max(map(sheet.lines, SEPARATORS), key=lambda lines: sum(len(line.cells) for line in lines)):
            name = names.squash(line[0]) or "?"
            found = {line[0]} & set(students) or {s for s, e in entries.items() if names.squash(e.name) == name}
            if len(found) > 1:
                raise Refusal(
                    f"{course.show(path)}, line {line.number}: {line[0]} could be {' or '.join(sorted(found))}; "
                    "start the line with one of those."
                )
            for student in found:
                listed.setdefault(student, []).extend(filter(None, line.cells[1:]))
        teams |= listed
    return {student: members for student, members in teams.items() if members and student in students}
