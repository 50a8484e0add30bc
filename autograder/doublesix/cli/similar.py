"""`doublesix similar`, and the same comparison for the report."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from doublesix.cli import terminal
from doublesix.cli.terminal import note, say
from doublesix.course import ledger
from doublesix.course.current import standings
from doublesix.course.folder import Course
from doublesix.grading.results import Result
from doublesix.lms.export.teams import read_teams
from doublesix.lms.names import squash
from doublesix.similar import CAVEAT, Survey, compare


def list_similar(assignments: list[str], json: bool) -> bool:
    course = Course(Path())
    with course.lock():
        names = [name for name in course.assignments(assignments) if assignments or course.students(name)]
        found = comparisons(course, {name: standings(course, name) for name in names})
    groups = [group for comparison in found.values() for group in comparison.groups]
    if json:
        terminal.as_json([group.to_json() for group in groups])
    for group in [] if json else groups:
        say(f"{group.assignment}: {', '.join(group.students)}")
        for reason in group.reasons.values():
            say(f"  {reason}")
    for name, comparison in found.items():
        for student, why in comparison.unread.items():
            note(f"{student}, {name} was not compared: {why}")
    note(f"{sum(comparison.compared for comparison in found.values())} compared, {len(groups)} to look at.")
    if groups:
        note(f"{CAVEAT} `doublesix report` shows the work side by side.")
    return True


def comparisons(course: Course, classes: Mapping[str, Sequence[Result]]) -> dict[str, Survey]:
    return {name: compare(course, name, results, _teams(course, name)) for name, results in classes.items()}


def _teams(course: Course, assignment: str) -> list[set[str]]:
    """For each team's member, the submissions that they have a part in; and each set of copies that Moodle made."""
    students, entries = course.students(assignment), ledger.load(course, assignment)
    teams = defaultdict(set)
    for student, members in read_teams(course, assignment, students, entries)[0].items():
        for member in filter(None, map(squash, members)):
            teams[member].add(student)
    for student in students:
        entry = entries.get(student)
        for name in teams.keys() & map(squash, [student, entry.name, entry.number] if entry else [student]):
            teams[name].add(student)
        if entry and entry.system == "moodle" and "-" in entry.name:  # before 4.1: `Team-Full Name`, for each member
            teams[entry.name.rpartition("-")[0] + entry.digest].add(student)
    return list(teams.values())
