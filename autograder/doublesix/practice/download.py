"""Drafts from an LMS's download, and the zip of hints that goes back."""

import io
import zipfile
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

from doublesix.course.folder import Course
from doublesix.errors import Refusal, log
from doublesix.files import write_atomically
from doublesix.grading.pool import Pool
from doublesix.lms import archive, names
from doublesix.lms.collect import sift
from doublesix.lms.collect.attempts import read_attempt
from doublesix.lms.systems import system_of
from doublesix.lms.systems.system import Download, Upload
from doublesix.practice import StudentDraft, Tutor
from doublesix.practice.tries import Reply


def answer_download(tutor: Tutor, pool: Pool, path: Path, tell: Callable[[StudentDraft, Reply], None]) -> Path:
    course, name, quota, buffer = tutor.course, tutor.assignment.name, archive.Quota(), io.BytesIO()
    others = [other for other in course.assignments() if other != name]
    with archive.open_download(path, quota) as files, zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as pack:
        download = Download(path.resolve().stem, files, name, list(tutor.assignment.templates), others)
        left_out = [row.file for row in sift(download, quota) if not row.ok]
        system, by_key = system_of(download), defaultdict(list)
        uploads = system.uploads(download)
        known = {upload.file for upload in uploads}
        for file in left_out + [file.shown for file in download.files if file not in known]:
            log.warning("%s gets no hints: its name does not say whose draft it is.", file)
        for upload in uploads:
            if upload.key and not upload.aside:
                by_key[upload.key].append(upload)
        if not by_key:
            raise Refusal(f"{path} holds no drafts; check that it is the download you meant.")
        drafts = []
        for key, own in by_key.items():
            newest = max(own, key=lambda upload: (upload.serial or 0, upload.file.is_notebook))
            student = newest.username or newest.name or key
            folder = names.file_name((key if key == student.casefold() else f"{student} {key}").replace("/", " "))
            address = (newest.reply_to or f"{folder}/") + f"{name}-hints.html"
            drafts.append(StudentDraft(student, f"{system.name}-{key}", partial(_read, course, own, quota), [address]))
        for draft, reply in pool.each(tutor.answer, drafts, "Reading drafts"):
            pack.writestr(draft.addresses[0], tutor.page(draft, reply).encode(errors="replace"))
            tell(draft, reply)
    write_atomically(output := course.root / f"{name}-{system.name}-hints.zip", buffer.getvalue())
    return output


def _read(course: Course, uploads: list[Upload], quota: archive.Quota) -> dict[str, bytes]:
    """The student's latest attempt that has a notebook."""
    together, share = defaultdict(list), quota.for_one_student()
    for upload in uploads:
        together[upload.attempt].append(upload)
    attempts = [read_attempt(course, group, share, own_timestamp=True) for group in together.values()]
    return max(attempts, key=lambda attempt: (attempt.has_notebook, attempt.order[1])).contents
