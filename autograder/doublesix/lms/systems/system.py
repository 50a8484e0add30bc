"""What the file of each system provides: a `System`, which reads a `Download` as one `Upload` for each file."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime

from doublesix.lms.archive import File
from doublesix.lms.sheet import Line, Person, SheetLayout


@dataclass
class Download:
    name: str
    files: list[File]
    assignment: str
    notebooks: list[str]
    """The assignment's own, without their extension."""
    others: list[str]
    """The course's other assignments."""

    def matching(self, pattern: re.Pattern[str]) -> Iterator[tuple[File, re.Match[str]]]:
        """The files whose name fits, leaving out any folders around the download."""
        for file in self.files:
            parts = file.name.split("/")
            if found := next(filter(None, (pattern.fullmatch("/".join(parts[i:])) for i in range(len(parts)))), None):
                yield file, found


@dataclass
class Upload:
    file: File
    key: str
    """Tells one student or team from the others, within this assignment."""
    path: str
    """The student's own name for the file. Empty for a file that the system wrote."""
    name: str = ""
    account: str = ""
    """What the system calls the student, if it is the same in every assignment."""
    username: str = ""
    number: str = ""
    """The institution's own for the student."""
    attempt: str = ""
    """The same for files that were handed in together."""
    time: datetime | None = None
    """By the system's clock, whose zone it does not give."""
    serial: int | None = None
    """Grows with each upload."""
    late: bool = False
    reply_to: str = ""
    """The start of a feedback file's name, by which the system knows whose it is."""
    aside: str = ""
    """Why the file is no part of a submission, where that is as it should be."""


@dataclass(frozen=True)
class System:
    name: str
    title: str
    uploads: Callable[[Download], list[Upload]]
    layout: Callable[[Line, list[Line]], SheetLayout | None] = lambda header, lines: None
    is_likely: Callable[[list[Upload], Download], bool] = lambda found, download: True
    informal: bool = False
    """Whether a person named the files. They say nothing of an account then, and a timestamp.txt is believed."""
    account_in_sheet: bool = True
    """If not, the same number in a sheet or a roster may be someone else's."""
    matched_by: str = ""
    """Where the sheet lists everyone under their key in the download: what that is called."""
    is_row_of: Callable[[str, Person], bool] = lambda name, person: True
    """Whether a name in the download goes with the row that has its key."""
    is_team: Callable[[str, Person], bool] = lambda name, person: False
    members: Callable[[str], list[str]] = lambda name: []
    capped: bool = False
    """Whether it drops a mark above the maximum."""
    not_applicable: str = "N/A in the sheet"
    """What that means in a mark's cell."""
    flags_late: bool = False
    for_times: str = ""
    """How to get a time of handing in that is missing, if the system has any to give."""
    for_comments: str = ""
    """How to get a sheet with a column for feedback, or else get the comments to the students."""
    on_upload: str = ""
    """What to know before uploading a filled sheet."""
