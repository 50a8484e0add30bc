"""Canvas: `name[_LATE]_userid_attachmentid_file`, and the gradebook's CSV."""

import re
from collections import defaultdict
from pathlib import PurePosixPath

from doublesix.lms import names
from doublesix.lms.sheet import Line, MarkColumn, Person, SheetLayout, full_name, identifiers
from doublesix.lms.systems.system import Download, System, Upload

_NAME = re.compile(
    r"(?:(?P<name>[^/]*?(?:_\d\d?)?)_)??"  # a team may be called team_2
    r"(?P<late>(?i:LATE)_)?(?P<user>[1-9]\d*|anon_[A-Za-z0-9]+)_"
    r"(?:(?P<serial>[1-9]\d{0,18})_(?P<path>[^/]+)|(?P<page>text\.html|link\.html))"
)
_REPEAT = re.compile(r"-(\d+|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=\.[^.]+$|$)")


def uploads(download: Download) -> list[Upload]:
    by_user = defaultdict(list)
    for file, found in download.matching(_NAME):
        user, serial, anonymous = found["user"], found["serial"], found["user"].startswith("anon")
        # Canvas takes the first two numbers of a feedback file's name, so the student's name is left out of it.
        reply_to = f"{'' if anonymous else 'feedback_'}{user}_{serial}_" if serial else ""
        upload = Upload(file, user, found["path"] or found["page"], found["name"] or "", "" if anonymous else user)
        upload.serial, upload.late, upload.reply_to = int(serial) if serial else None, bool(found["late"]), reply_to
        by_user[user].append(upload)
    for own in by_user.values():
        _tell_attempts_apart(own, download.notebooks)
    return [upload for own in by_user.values() for upload in own]


def _is_likely(found: list[Upload], download: Download) -> bool:
    """Two numbers in a name prove little: `ana_2025_10_work.ipynb` is not from Canvas."""
    users, folders = {upload.key for upload in found}, {PurePosixPath(upload.file.name).parent for upload in found}
    work = [file for file in download.files if file.is_notebook or file.is_zip]
    one_name_each = len({(upload.key, upload.name) for upload in found}) == len(users)
    return one_name_each and 2 * len(found) >= len(work) and len(folders) <= len(users)


def _tell_attempts_apart(own: list[Upload], notebooks: list[str]) -> None:
    """A file that was uploaded again, as `name-1.ipynb`, replaces the one before it."""
    expected = {f"{name}.ipynb" for name in notebooks}
    originals, seen = expected | {upload.path for upload in own}, set()
    for upload in sorted(own, key=lambda upload: upload.serial or 0, reverse=True):
        original = _REPEAT.sub("", upload.path)
        name = original if original in originals and upload.path not in expected else upload.path
        if name in seen:
            upload.attempt = str(upload.serial)
        seen.add(name)


def layout(header: Line, lines: list[Line]) -> SheetLayout | None:
    user, student = header.find("ID"), header.find("Student", "Student Name")
    if user is None or (student is None and header.find("LastName") is None):
        return None
    points = next((line for line in lines if _gives_points(line, user)), Line(0, []))
    columns = [
        MarkColumn(index, title, found[1], points[index])
        for index, title in enumerate(header.cells)
        if (found := re.fullmatch(r"(.*?)\s*\(\d+\)", title, re.DOTALL)) and "read only" not in points[index]
    ]
    people = [
        Person(line, name, line[user], [line[user], *identifiers(header, line)])
        for line in lines
        if line is not points and ((name := line[student] or full_name(header, line)) or line[user])
    ]
    return SheetLayout(columns, people)


def _gives_points(line: Line, user: int) -> bool:
    return line.find("Points Possible") is not None or (not line[user] and line.find("(read only)") is not None)


def _is_team(name: str, person: Person) -> bool:
    """A team's files are named for the team, but numbered for one member."""
    return names.squash(name) not in names.spellings(person.name)


CANVAS = System(
    "canvas",
    "Canvas",
    uploads,
    layout,
    _is_likely,
    matched_by="user id",
    is_team=_is_team,
    flags_late=True,
    for_comments="its import takes none, so send the pages with `doublesix feedback --zip canvas`",
    not_applicable="N/A in the sheet, so not assigned to them, or anonymous and not posted yet",
)
