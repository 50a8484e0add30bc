"""Taking a download into submitted/."""

import os
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from dataclasses import replace as changed
from datetime import datetime
from pathlib import Path

from doublesix.course import ledger
from doublesix.course.deadlines import extensions, terms
from doublesix.course.deadlines.times import TIMESTAMP
from doublesix.course.folder import Course
from doublesix.course.provenance.tracker import note_marks
from doublesix.errors import Problem, Refusal
from doublesix.lms import archive, folders
from doublesix.lms.archive import File, Quota
from doublesix.lms.collect import lateness, roster
from doublesix.lms.collect.attempts import Attempt, as_timestamp, read_attempt
from doublesix.lms.collect.placing import Placed, place
from doublesix.lms.systems import PLAIN, system_named, system_of
from doublesix.lms.systems.system import Download, System, Upload

_NOBODYS = "not placed: nothing says whose work it is; if it is a student's, name it <student>.ipynb and collect that"


@dataclass
class FileRemark:
    file: str
    student: str
    outcome: str
    ok: bool = True


@dataclass
class Collected:
    system: str
    rows: list[FileRemark]
    """One for every file."""
    students: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return all(row.ok for row in self.rows)


def collect(
    course: Course,
    assignment: str,
    download: Path,
    system: str | None = None,
    replace: bool = False,
    worksheet: Path | None = None,
    late_penalty: float | None = None,
    keep_on_time: bool | None = None,
) -> Collected:
    """With `replace`, the download counts even if it is older, or the student's folder was changed by hand."""
    notebooks = [path.stem for path in course.path("source", course.assignments([assignment])[0]).glob("*.ipynb")]
    note_marks(course, assignment)  # before a new attempt takes away what they were given for
    others = [name for name in course.assignments() if name != assignment]
    quota = Quota()
    with archive.open_download(download, quota) as files:
        found = Download(download.resolve().stem, files, assignment, notebooks, others)
        rows = sift(found, quota)
        if not found.files and all(row.ok for row in rows):
            raise Refusal(f"{download} holds no submissions; check that it is the download you meant.")
        source = system_named(system) if system else system_of(found)
        uploads = source.uploads(found)
        known = {upload.file for upload in uploads}
        rows += [FileRemark(file.shown, "", _NOBODYS, False) for file in found.files if file not in known]
        rows += [FileRemark(upload.file.shown, "", upload.aside) for upload in uploads if not upload.key]
        times = lateness.read_worksheet(worksheet, source, uploads) if worksheet else {}
        if (late_penalty or keep_on_time) and not source.flags_late:
            raise Refusal(
                f"A download from {source.title} flags nothing as late, so leave out --late-penalty and "
                "--keep-on-time; `doublesix deadline` and a late policy go by its times."
            )
        lateness.state_terms(course, assignment, late_penalty, keep_on_time)
        result = _place_all(course, assignment, source, uploads, times, quota, replace)
    result.rows = sorted(rows + result.rows, key=lambda row: (not row.student, row.student, row.file))
    return result


def sift(download: Download, quota: Quota) -> list[FileRemark]:
    """Takes out litter and what is refused, and opens any zip that is itself a download."""
    rows = [FileRemark(f.shown, "", f"not placed: {f.obstacle}", False) for f in download.files if f.bad_name]
    download.files = [file for file in download.files if not file.bad_name]
    rows += [FileRemark(file.shown, "", "system litter") for file in download.files if archive.is_litter(file.name)]
    download.files = [file for file in download.files if not archive.is_litter(file.name)]
    if system_of(download) is not PLAIN:
        return rows
    for file in [file for file in download.files if file.is_zip]:
        with suppress(Problem):  # it is reported when it is taken for one student's
            inner = changed(download, files=archive.unpack(file, Quota()))
            real = changed(inner, files=[member for member in inner.files if not archive.is_litter(member.name)])
            alone = len(download.files) == 1 and len({up.key for up in PLAIN.uploads(real)}) > 1
            if alone or system_of(real) is not PLAIN:
                quota.spend(len(inner.files), sum(member.size for member in inner.files))
                rows += [FileRemark(file.shown, "", "unpacked"), *sift(inner, quota)]
                download.files = [other for other in download.files if other is not file] + inner.files
    return rows


def _place_all(
    course: Course,
    assignment: str,
    system: System,
    uploads: list[Upload],
    times: dict[str, datetime],
    quota: Quota,
    replace: bool,
) -> Collected:
    by_key, result = defaultdict(list), Collected(system.title, [])
    for upload in uploads:
        by_key[upload.key].append(upload)
    by_key.pop("", None)
    entries, extended = folders.current_entries(course, assignment), extensions(course, assignment)
    keep_on_time = terms.load(course, assignment).keep_on_time
    senders = [max(own, key=lambda upload: upload.serial or 0) for own in by_key.values()]
    ids = roster.enrol(course, assignment, system, senders, entries)
    ledger.save(course, assignment, entries)
    try:
        for key, own in by_key.items():
            student, together, share = ids[key], defaultdict(list), quota.for_one_student()
            for upload in own:
                if not upload.aside:
                    together[upload.attempt].append(upload)
            attempts = [read_attempt(course, group, share, system.informal) for group in together.values()]
            filled = [attempt for attempt in attempts if attempt.paths]
            entry, on_time = entries[student], keep_on_time and student not in extended
            try:
                outcomes = place(course, assignment, student, filled, entry, replace, on_time) if filled else []
                if key in times and [folders.digest(attempt.contents) for attempt in filled] == [entry.digest]:
                    more = lateness.write_time(course, assignment, student, entry, as_timestamp(course, times[key]))
                    outcomes = [(outcome + more, ok) for outcome, ok in outcomes]
                clocks = [time for time in (times.get(key), *(upload.time for upload in own)) if time]
                if advice := lateness.uncertain_time(course, assignment, student, clocks):
                    outcomes = [(outcome + advice, False) for outcome, _ in outcomes]
            except (Problem, OSError) as error:
                cause = str(error).replace(f"{course.root}{os.sep}", "")
                outcomes = [(f"not placed: {cause}", False)] * len(filled)
            result.rows += _rows(student, own, attempts, list(zip(filled, outcomes, strict=True)))
            result.students += [student] if filled else []
    finally:
        current = {*course.students(assignment), *map(ids.get, by_key)}
        ledger.save(course, assignment, {student: entry for student, entry in entries.items() if student in current})
        flags = lateness.record_flags(course, assignment, entries)
    result.students.sort()
    untimed = [
        student
        for student in result.students
        if not entries[student].time and not os.path.lexists(course.path("submitted", assignment, student) / TIMESTAMP)
    ]
    if system.for_times and (times or any(entry.time for entry in entries.values())):
        advice = f"has no time, unlike the others; give a --worksheet that lists them, or write their {TIMESTAMP}"
        result.rows += [FileRemark("", student, advice, False) for student in untimed]
        untimed = []
    read = [*times.values(), *(upload.time for upload in uploads if upload.time)]
    result.notes = flags + lateness.time_notes(course, system, read, untimed)
    return result


def _rows(
    student: str, own: list[Upload], attempts: list[Attempt], done: list[tuple[Attempt, Placed]]
) -> list[FileRemark]:
    outcomes: dict[File, Placed] = {
        upload.file: (upload.aside, True) if attempts else (f"{upload.aside}, but no file came with it", False)
        for upload in own
        if upload.aside
    }
    for attempt, (outcome, ok) in done:
        outcomes |= dict.fromkeys(attempt.paths, (outcome + " (flagged late)" * attempt.newest.late, ok))
    for attempt in attempts:
        outcomes |= attempt.left_out
    return [FileRemark(file.shown, student, *outcome) for file, outcome in outcomes.items()]
