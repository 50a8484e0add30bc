"""Feedback pages, packed as the zip that Canvas or Moodle takes back."""

import io
import zipfile
from dataclasses import dataclass
from pathlib import Path

from doublesix.course.current import standings
from doublesix.course.folder import Course
from doublesix.errors import Refusal
from doublesix.files import write_atomically
from doublesix.lms.folders import current_entries
from doublesix.lms.systems import system_named


@dataclass
class Packed:
    path: Path
    count: int
    """Of students."""
    skipped: dict[str, str]
    """Why each of the others is not in the zip."""


def pack_feedback(course: Course, assignment: str, system: str, only: str | None = None) -> Packed:
    """The zip of `only` one student has a name of its own."""
    title, results = system_named(system).title, standings(course, assignment, only)
    starts = {student: e.reply_to for student, e in current_entries(course, assignment).items() if e.system == system}
    if not starts:
        raise Refusal(
            f"{title} knows a student's feedback by the numbers in its own download, and none was collected: "
            f"run `doublesix collect {assignment} ZIP` first."
        )
    buffer, skipped = io.BytesIO(), {}
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as pack:
        for result in results:
            student = result.student
            pages = sorted(course.path("feedback", assignment, student).glob("*.html"))
            if not starts.get(student):
                skipped[student] = f"No file of theirs came from {title}, so send the page another way."
            elif result.problem:
                skipped[student] = result.problem
            elif not pages:
                skipped[student] = "There is no feedback page yet. Run `doublesix feedback`."
            else:
                for page in pages:
                    pack.write(page, f"{starts[student]}{page.stem}-feedback.html")
    path = course.root / "-".join(filter(None, [assignment, only, system, "feedback.zip"]))
    write_atomically(path, buffer.getvalue())
    return Packed(path, len(results) - len(skipped), skipped)
