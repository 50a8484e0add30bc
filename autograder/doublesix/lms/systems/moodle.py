"""Moodle: `Full Name_n_assignsubmission_file/file`, and the offline grading worksheet."""

import re

from doublesix.lms.names import squash, telling_words
from doublesix.lms.sheet import Line, MarkColumn, Person, SheetLayout, full_name, identifiers, number
from doublesix.lms.systems.system import Download, System, Upload

_NAME = re.compile(
    r"(?P<prefix>(?P<name>[^/]*?)(?:_(?P<number>\d+))?)_assignsubmission_(?P<plugin>[a-z]+)(?:_?/|_)(?P<path>.+)"
)
_PARTICIPANT = re.compile(r"([^\W\d_]\D*?)\s*(\d+)")
_NO = {"no", "non", "nein", "nao", "nee", "nej", "nei", "nie", "ne"}


def uploads(download: Download) -> list[Upload]:
    """The number is the participant's, or from Moodle 4.1 a team's. The default team has none."""
    return [
        Upload(
            file,
            key=found["number"] or found["name"],
            path=found["path"],
            name=found["name"],
            reply_to=found.string[: found.start("path")],
        )
        for file, found in download.matching(_NAME)
    ]


def layout(header: Line, lines: list[Line]) -> SheetLayout | None:
    """The titles are in the site's language, so the columns are also known by their order and content."""
    identifier = header.find("Identifier") or 0
    participants = [(line, found) for line in lines if (found := _PARTICIPANT.fullmatch(line[identifier]))]
    if not participants or participants[0][0] is not lines[0] or _PARTICIPANT.fullmatch(header[identifier]):
        return None
    if (grade := header.find("Grade") if header.find("Identifier") is not None else None) is None:
        grade = _grade_column(header, [line for line, _ in participants])
    if grade is None:
        return None
    maximum = header.find("Maximum Grade") or grade + 1
    column = MarkColumn(grade, header[grade], "", next((line[maximum] for line in lines if number(line[maximum])), ""))
    column.feedback = header.find("Feedback comments")
    if not column.points:
        column.obstacle = "has no maximum, as with a scale; set the assignment's grade type to Point"
    changeable = header.find("Grade can be changed") or maximum + 1
    group, submitted = header.find("Group"), header.find("Last modified (submission)")
    people = [
        Person(
            line,
            name=line[header.find("Full name")] or full_name(header, line) or line[identifier + 1],
            key=found[2],
            ids=identifiers(header, line),
            groups=line.cells[identifier + 2 : grade] if group is None else [line[group]],
            alias=found[1],
            locked=squash(line[changeable]) in _NO,
            handed_in=line[submitted].strip("-"),
        )
        for line, found in participants
    ]
    return SheetLayout([column], people)


def _grade_column(header: Line, lines: list[Line]) -> int | None:
    """The grade comes before the maximum, which is one number all the way down, and that before words."""
    found = [
        index
        for index in range(2, len(header.cells) - 3)
        if len({line[index + 1] for line in lines}) == 1
        and number(lines[0][index + 1])
        and lines[0][index + 2][:1].isalpha()
        and all(not line[index] or number(line[index]) is not None for line in lines)
    ]
    return found[0] if len(found) == 1 else None


def _is_row_of(name: str, person: Person) -> bool:
    """Teams and participants are numbered alike, so the name must agree too."""
    shared = telling_words(name) & telling_words(person.name)
    return bool(shared) or any(squash(name).endswith(squash(text)) for text in (person.alias, person.name) if text)


MOODLE = System(
    "moodle",
    "Moodle",
    uploads,
    layout,
    matched_by="name and number",
    is_row_of=_is_row_of,
    capped=True,
    for_times="collect again with --worksheet and the assignment's grading worksheet",
    for_comments="switch on the feedback type Feedback comments, and download the worksheet in English",
    on_upload="Upload it before any feedback zip, and once only: Moodle skips a row that changed after the download.",
)
