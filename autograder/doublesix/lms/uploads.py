"""What a system's file names say about each file of a download."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from doublesix.lms.archive import File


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
