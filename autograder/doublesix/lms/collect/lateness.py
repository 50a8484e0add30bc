"""What a download says about being late: times in its names, times in a worksheet beside it, or only a flag."""

from datetime import datetime
from pathlib import Path

from doublesix.course import submissions
from doublesix.course.deadlines import extensions, terms
from doublesix.course.deadlines.times import TIMESTAMP, read_clock, time_zone
from doublesix.course.folder import Course
from doublesix.course.ledger import Entry
from doublesix.errors import Refusal
from doublesix.files import write_atomically
from doublesix.lms.collect.attempts import as_timestamp, moments
from doublesix.lms.names import squash
from doublesix.lms.sheet import Sheet
from doublesix.lms.systems import read_layout
from doublesix.lms.systems.system import System, Upload


def read_worksheet(path: Path, system: System, uploads: list[Upload]) -> dict[str, datetime]:
    """When each sender handed in, by key, on the system's clock."""
    source, _, layout = read_layout(Sheet.read(path))
    if source is not system or not any(person.handed_in for person in layout.people):
        raise Refusal(
            f"{path} gives no times for a download from {system.title}. --worksheet takes a Moodle assignment's "
            "grading worksheet, in English, with the column 'Last modified (submission)'."
        )
    times = {}
    for person in (person for person in layout.people if person.handed_in):
        try:
            times[person] = read_clock(person.handed_in)
        except ValueError:
            raise Refusal(
                f"{path}, line {person.line.number}: {person.handed_in!r} is not one certain time. Download the "
                "worksheet again with English as your language, and do not save it from a spreadsheet."
            ) from None
    found = {}
    for key, name in {upload.key: upload.name for upload in uploads}.items():
        own = [person for person in times if person.key == key and system.is_row_of(name, person)]
        if rows := own or [person for person in times if squash(name) in map(squash, person.groups)]:
            found[key] = min(times[person] for person in rows)
    return found


def write_time(course: Course, assignment: str, student: str, entry: Entry, text: str) -> str:
    """Give a placed attempt its time, and return what to add to its outcome. What was done by hand stays."""
    path = submissions.folder(course, assignment, student) / TIMESTAMP
    if path.is_symlink() or (path.exists() and path.read_bytes() != entry.time.encode()):
        return f"; your own {TIMESTAMP} stays"
    if text == entry.time:
        return ""
    write_atomically(path, text)
    before, entry.time = entry.time, text
    return f"; the same files had the time {before}, so check that the download is as new" if before else ""


def uncertain_time(course: Course, assignment: str, student: str, times: list[datetime]) -> str:
    """What to do if the student's timestamp is one of these times and could be two moments. Otherwise empty."""
    path = submissions.receipts(course, assignment, student).get(TIMESTAMP)
    for time in times:
        if path and len(moments(course, time)) > 1 and path.read_bytes() == as_timestamp(course, time).encode():
            return (
                f"; the clocks change at {time:%Y-%m-%d %H:%M}, so that is not one moment and the mark is held back: "
                f"keep the right one of the two times in {course.show(path)}"
            )
    return ""


def time_notes(course: Course, system: System, times: list[datetime], untimed: list[str]) -> list[str]:
    notes = []
    if times:
        zone = max(times).replace(tzinfo=time_zone(course)).strftime("%Z (UTC%z)")
        notes.append(
            f"The download's times were read as {zone}. If {system.title} shows another zone, set "
            "c.NbGraderAPI.timezone in nbgrader_config.py and collect again."
        )
    if untimed and system.for_times:
        who = ", ".join(untimed[:10]) + ", ..." * (len(untimed) > 10)
        notes.append(f"No time is known, and so no penalty follows, for {who}. For times, {system.for_times}.")
    return notes


def state_terms(course: Course, assignment: str, percent: float | None, keep_on_time: bool | None) -> None:
    """What is stated holds for the assignment until something else is."""
    if percent is not None or keep_on_time is not None:
        stated = terms.load(course, assignment)
        stated.flag_percent = stated.flag_percent if percent is None else percent
        stated.keep_on_time = stated.keep_on_time if keep_on_time is None else keep_on_time
        terms.save(course, assignment, stated)


def record_flags(course: Course, assignment: str, entries: dict[str, Entry]) -> list[str]:
    """Tell the penalties whose attempt is flagged, and say what follows from that."""
    stated = terms.load(course, assignment)
    flags = dict.fromkeys(stated.flagged, True) | {who: entry.late for who, entry in entries.items() if entry.digest}
    flagged = [student for student in course.students(assignment) if flags.get(student)]
    if flagged != stated.flagged:
        stated.flagged = flagged
        terms.save(course, assignment, stated)
    extended, notes = extensions(course, assignment) if flagged else {}, []
    if excused := ", ".join(student for student in flagged if student in extended):
        notes.append(f"Flagged as late, which their extension lifts: {excused}.")
    if late := ", ".join(student for student in flagged if student not in extended):
        cost = f"costs {stated.flag_percent:g}%" if stated.flag_percent else "costs nothing without --late-penalty"
        notes.append(f"Flagged as late, which {cost}: {late}.")
        if stated.keep_on_time:
            notes.append(
                "Their late attempt counts, until you collect a download that has one that was on time. "
                "If you collected that before, collect it again."
            )
    return notes
