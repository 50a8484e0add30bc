"""Who shares a submission, from teams/<assignment>.csv and from names like `ana+bo.ipynb`."""

from doublesix.course.folder import Course
from doublesix.course.ledger import Entry
from doublesix.errors import Refusal
from doublesix.lms.names import squash
from doublesix.lms.sheet import SEPARATORS, Line, Sheet
from doublesix.lms.systems import system_named

_HEADINGS = {"team", "teams", "teamname", "group", "groups", "groupname", "submission"}


def read_teams(
    course: Course, assignment: str, students: list[str], entries: dict[str, Entry]
) -> tuple[dict[str, list[str]], list[str]]:
    """The members by submission, and a sentence for each line of the file that matches none.

    A line has the submission's id or the team's name, then its members.
    """
    entries = {student: entries[student] for student in students if student in entries}
    teams = {student: system_named(entry.system).members(entry.name) for student, entry in entries.items()}

    def meant(line: Line) -> set[str]:
        name = squash(line[0]) or "?"
        return {line[0]} & set(students) or {who for who, entry in entries.items() if squash(entry.name) == name}

    path, strays = course.root / "teams" / f"{assignment}.csv", []
    if path.is_file():
        readings = map(Sheet.read(path).lines, SEPARATORS)
        listed: dict[str, list[str]] = {}
        for line in max(readings, key=lambda lines: sum(len(line.cells) > 1 and bool(meant(line)) for line in lines)):
            if line[0].startswith(("#", "sep=")):
                continue
            found, where = meant(line), f"{course.show(path)}, line {line.number}: {line[0]!r}"
            if len(found) > 1:
                raise Refusal(f"{where} could be {' or '.join(sorted(found))}; start the line with one of those.")
            if found:
                listed.setdefault(found.pop(), []).extend(filter(None, line.cells[1:]))
            elif squash(line[0]) not in _HEADINGS:
                strays.append(
                    f"{where} matches no submission, so its members get no mark from it. Start the line with the "
                    "team's folder in submitted/, or with # if they handed nothing in."
                )
        teams |= listed
    return {student: members for student, members in teams.items() if members}, strays
