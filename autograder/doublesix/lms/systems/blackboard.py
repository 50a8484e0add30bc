"""Blackboard Original: `assignment_username_attempt_YYYY-MM-DD-HH-MM-SS_file`, and the Grade Center's sheet."""

import os
import re
from contextlib import suppress
from datetime import datetime

from doublesix.lms.names import squash
from doublesix.lms.sheet import Line, MarkColumn, Person, SheetLayout, full_name, identifiers
from doublesix.lms.systems.system import Download, System, Upload

_NAME = re.compile(r"(?P<head>[^/]+?_[^/]+?)_[^\W\d_]+_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<path>.+))")
_RECEIPT = re.compile(r"[^:\n]+:\s*(?P<name>.*?)\s*\((?P<username>[^()\n]+)\)\s*$", re.MULTILINE)
_COLUMN = re.compile(r"(?P<name>.*?)\s*\[[^\[\]:]+:\s*(?P<points>\d[\d.,]*)\s*(?P<kind>[^\[\]]*)\]\s*(\|\s*\d+)?")


def uploads(download: Download) -> list[Upload]:
    files = list(download.matching(_NAME))
    receipts = {
        found["head"]: receipt
        for file, found in files
        if not found["path"] and (receipt := _RECEIPT.match(file.head.decode(errors="replace")))
    }
    title = _title({found["head"] for _, found in files}, receipts, download.assignment)
    result = []
    for file, found in files:
        head = found["head"]
        username = head.removeprefix(title) if title and head.startswith(title) else head.rpartition("_")[2]
        upload = Upload(file, username, found["path"] or "", account=username, username=username, attempt=found["time"])
        upload.name = receipts[head]["name"] if head in receipts else ""
        upload.aside = "" if found["path"] else "Blackboard's receipt"
        with suppress(ValueError):
            upload.time = datetime.strptime(found["time"], "%Y-%m-%d-%H-%M-%S")
        result.append(upload)
    return result


def _title(heads: set[str], receipts: dict[str, re.Match[str]], assignment: str) -> str:
    """The start of every name, with its underscore. Both it and a username may hold more underscores."""
    for head, receipt in receipts.items():
        if head.endswith("_" + receipt["username"]):
            return head.removesuffix(receipt["username"])
    shared = os.path.commonprefix(list(heads))
    options = [shared[: index + 1] for index, char in enumerate(shared) if char == "_"] or [""]
    named = [option for option in options if len(heads) == 1 and squash(option).endswith(squash(assignment))]
    return (named or options)[-1]


def layout(header: Line, lines: list[Line]) -> SheetLayout | None:
    columns = [
        MarkColumn(index, title, found["name"], found["points"], _obstacle(found["kind"]))
        for index, title in enumerate(header.cells)
        if (found := _COLUMN.fullmatch(title))
    ]
    if not columns:
        return None
    feedback = header.find("Feedback to Learner")
    if feedback is not None and (before := [column for column in columns if column.index < feedback]):
        before[-1].feedback, before[-1].feedback_format = feedback, header.find("Feedback Format")
    username = header.find("Username")
    people = []
    for line in lines:  # in every language the sheet starts with last name, first name and username
        key = line[2 if username is None else username]
        name = full_name(header, line) or (f"{line[1]} {line[0]}" if username is None else "")
        people.append(Person(line, name, key, [key, *identifiers(header, line)]))
    return SheetLayout(columns, people)


def _obstacle(kind: str) -> str:
    other = kind.strip().lower() in ("text", "letter", "percentage", "complete/incomplete")
    return f"is shown as {kind}; set its primary display to Score and download the sheet again" if other else ""


BLACKBOARD = System(
    "blackboard",
    "Blackboard",
    uploads,
    layout,
    for_times="write each one's timestamp.txt",
    for_comments="download just that column, in English, with Include Comments for this Column ticked",
)
