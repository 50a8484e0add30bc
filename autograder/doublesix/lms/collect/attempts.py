"""One attempt's files, with the student's own zips unpacked."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import PurePosixPath

from dateutil import tz

from doublesix.course.deadlines.times import EITHER, TIMESTAMP, time_zone
from doublesix.course.folder import Course
from doublesix.errors import Problem
from doublesix.lms import archive, names
from doublesix.lms.archive import File, Quota
from doublesix.lms.systems.system import Upload


@dataclass
class Attempt:
    uploads: list[Upload]
    contents: dict[str, bytes] = field(default_factory=dict)
    paths: dict[File, str] = field(default_factory=dict)
    left_out: dict[File, tuple[str, bool]] = field(default_factory=dict)
    """What happened instead, and whether that is fine."""
    has_notebook: bool = False
    by_lower_case: dict[str, str] = field(default_factory=dict)

    @property
    def order(self) -> tuple[str, float]:
        """A clock, and its reading. A zip's dates are no submission times, but they do put downloads in order."""
        if time := self.uploads[0].time:
            return "time", time.replace(tzinfo=UTC).timestamp()
        if serials := [upload.serial for upload in self.uploads if upload.serial]:
            return "serial", float(max(serials))
        dates = [upload.file.zipped_at for upload in self.uploads if upload.file.zipped_at and not upload.attempt]
        return ("zip", max(dates)) if dates else ("", 0.0)

    @property
    def newest(self) -> Upload:
        return max(self.uploads, key=lambda upload: (upload.serial or 0, upload.file.is_notebook))


def moments(course: Course, time: datetime) -> list[datetime]:
    """What a time on the system's clock can mean, in UTC: two moments, in an hour that the clocks repeat or skip."""
    time = time.replace(tzinfo=time.tzinfo or time_zone(course))
    if tz.datetime_exists(time) and not tz.datetime_ambiguous(time):
        return [time.astimezone(UTC)]
    return sorted((time + day).astimezone(UTC) - day for day in (timedelta(days=-1), timedelta(days=1)))


def as_timestamp(course: Course, time: datetime) -> str:
    """One that gives two moments cannot be read, which holds the mark back until a person has chosen."""
    return EITHER.join(f"{moment:%Y-%m-%d %H:%M:%S.%f} UTC" for moment in moments(course, time))


def read_attempt(course: Course, uploads: list[Upload], quota: Quota, own_timestamp: bool) -> Attempt:
    """With `own_timestamp`, a timestamp.txt among the files is nbgrader's. Otherwise it is only a student's file."""
    attempt = Attempt(uploads)
    if time := uploads[0].time:
        attempt.contents[TIMESTAMP] = as_timestamp(course, time).encode()
    for upload in uploads:
        _add(attempt, upload.file, upload.path, quota, own_timestamp)
    return attempt


def _add(attempt: Attempt, file: File, path: str, quota: Quota, own_timestamp: bool = False) -> None:
    if archive.is_litter(path):
        attempt.left_out[file] = "system litter", True
        return
    try:
        data = file.read()
    except Problem as error:
        attempt.left_out[file] = f"not placed: {error}", False
        return
    if file.is_zip:
        try:
            if _add_zip(attempt, file, path, quota):
                return
        except Problem as error:  # it is placed all the same, so that the student does not pass for a non-submitter
            attempt.left_out[file] = f"not unpacked: {error}; ask for the notebook itself", False
    path = _free(names.file_name(path), data, attempt, own_timestamp)
    attempt.contents[path], attempt.paths[file] = data, path
    attempt.has_notebook |= file.is_notebook or file in attempt.left_out


def _add_zip(attempt: Attempt, file: File, path: str, quota: Quota) -> bool:
    """A zip that holds no notebook may be the notebook's data, and stays as it is."""
    members = archive.unpack(file, quota)
    real = [member for member in members if not archive.is_litter(member.name)]
    if not any(member.is_notebook or member.is_zip or member.obstacle for member in real):
        return False
    shared = PurePosixPath(real[0].name).parent
    while shared.name and not all(member.name.startswith(f"{shared}/") for member in real):
        shared = shared.parent
    attempt.left_out[file] = "unpacked", True
    for member in members:
        inner = member.name.removeprefix(f"{shared}/")
        _add(attempt, member, str(PurePosixPath(path).parent / inner), quota)
    return True


def _free(path: str, data: bytes, attempt: Attempt, may_be_timestamp: bool) -> str:
    """The path itself, unless another file has it, in whatever case."""
    wanted, numbers = PurePosixPath(path), count(2)
    while True:
        if path.casefold() != TIMESTAMP or may_be_timestamp:
            holder = attempt.by_lower_case.setdefault(path.casefold(), path)
            if attempt.contents.get(holder, data) == data:
                return holder
        path = str(wanted.with_name(f"{wanted.stem} ({next(numbers)}){wanted.suffix}"))
