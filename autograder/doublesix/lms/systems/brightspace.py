"""Brightspace: `n-m - First Last - Oct 10, 2025 1022 AM - file`, and the sheet of exported grades."""

import re
from datetime import datetime

from dateutil import parser

from doublesix.lms.archive import File
from doublesix.lms.sheet import Line, MarkColumn, Person, SheetLayout, full_name, identifiers
from doublesix.lms.systems.system import Download, System, Upload

_NAME = re.compile(
    r"(?P<key>(?P<user>\d+)-\d+) - (?P<name>[^/]+?) ?- "
    r"(?P<when>(?P<day>(?:(?!- )[^/]){0,30}?\d{4}(?:-\d\d-\d\d)?),?\s(?P<hour>\d\d?)[_:.h]?(?P<minute>\d\d)"
    r"\s?(?P<half>[AaPp]\.?[Mm]\.?)?)(?: - |/)(?P<path>.+)"
)
_NUMBER = re.compile(r"^(\S*\d{5}\S*) - | (\S*\d{5}\S*)$")
"""Some sites put the student's OrgDefinedId before the name, and some after it."""
_COLUMN = re.compile(r"(?P<name>.*?)\s*Points Grade\s*(?:<.*?Max ?Points:\s*(?P<points>[\d.,]+).*>)?", re.IGNORECASE)


def uploads(download: Download) -> list[Upload]:
    result = [_upload(file, found) for file, found in download.matching(_NAME)]
    theirs = {upload.file for upload in result}
    indexes = [file for file, _ in download.matching(re.compile(r"index\.html")) if result and file not in theirs]
    return result + [Upload(file, "", "", aside="Brightspace's list of submissions") for file in indexes]


def _upload(file: File, found: re.Match[str]) -> Upload:
    name, number = found["name"], ""
    if numbered := _NUMBER.search(name):
        name, number = _NUMBER.sub("", name, count=1), numbered[1] or numbered[2]
    return Upload(
        file, found["key"], found["path"], name, found["user"], number=number, attempt=found["when"], time=_time(found)
    )


def _time(found: re.Match[str]) -> datetime | None:
    """None unless the month is named in English or the year comes first."""
    if not re.search(r"[A-Za-z]{3}|^\d{4}-", found["day"]):
        return None
    try:
        return parser.parse(f"{found['day']} {found['hour']}:{found['minute']} {found['half'] or ''}", ignoretz=True)
    except (ValueError, OverflowError):
        return None


def layout(header: Line, lines: list[Line]) -> SheetLayout | None:
    columns = [
        MarkColumn(index, title, found["name"], found["points"] or "")
        for index, title in enumerate(header.cells)
        if (found := _COLUMN.fullmatch(title))
    ]
    if header.find("OrgDefinedId", "Username") is None or not (columns or header.find("End-of-Line Indicator")):
        return None
    personal = {header.find(title) for title in ("First Name", "Last Name", "Username", "OrgDefinedId")}
    groups = [index for index, title in enumerate(header.cells) if index not in personal and "Grade" not in title]
    people = [
        Person(
            line,
            full_name(header, line),
            ids=identifiers(header, line),
            groups=[line[index] for index in groups],
            number=line[header.find("OrgDefinedId")],
        )
        for line in lines
    ]
    return SheetLayout(columns, people)


BRIGHTSPACE = System(
    "brightspace",
    "Brightspace",
    uploads,
    layout,
    account_in_sheet=False,
    for_comments="its import takes none, so send the pages that `doublesix feedback` writes",
    for_times="download again with English as your language",
)
