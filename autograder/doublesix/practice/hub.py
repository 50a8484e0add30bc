"""Drafts from nbgrader's exchange, and hints back where Fetch Feedback looks. Nothing that is there is changed."""

import os
import pwd
import stat
import tempfile
import time
from collections.abc import Callable, Collection
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from fnmatch import fnmatch
from functools import partial
from pathlib import Path

from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange import ExchangeError
from nbgrader.exchange.default import ExchangeCollect, ExchangeList, ExchangeReleaseFeedback
from nbgrader.utils import notebook_hash

from doublesix.course.deadlines import extensions
from doublesix.course.folder import Course
from doublesix.errors import Problem, Refusal, log
from doublesix.grading.pool import Pool
from doublesix.lms.archive import Quota
from doublesix.notebooks.templates import quiet
from doublesix.practice import StudentDraft, Tutor
from doublesix.practice.tries import Reply

POLL_SECONDS = 0.25
_SUBMIT_SECONDS = 120
"""How long a submission may take to arrive whole."""
_INSTRUCTOR = os.getuid()
"""Where students share this account, as in many containers, a folder's owner tells nothing."""


class Hub:
    def __init__(self, course: Course, name: str) -> None:
        self.course, self.name, self._seen = course, name, set[str]()
        options = {"coursedir": CourseDirectory(config=course.config, assignment_id=name), "log": quiet}
        self._inbound = ExchangeList(config=course.config, inbound=True, **options)
        self._check_owner = ExchangeCollect(config=course.config, **options).check_owner
        self.root = Path(self._inbound.root)
        inbound = self.root / course.dirs.course_id / "inbound"
        if not course.dirs.course_id or not os.access(inbound, os.R_OK | os.X_OK):
            raise Refusal(
                f"There are no drafts to read in {inbound}. On a hub, set c.Exchange.root and "
                f"c.CourseDirectory.course_id, and run `nbgrader release_assignment {name}`. Or give an LMS's download."
            )
        outbound = ExchangeReleaseFeedback(config=course.config, **options)
        try:
            outbound.init_dest()
        except ExchangeError as error:
            raise Refusal(f"{error}. Run this as the user who releases feedback.") from error
        self._pages = Path(outbound.dest_path)

    def serve(self, tutor: Tutor, pool: Pool, watch: bool, tell: Callable[[StudentDraft, Reply], None]) -> bool:
        """Answer drafts until there are none, or with `watch` for ever. Returns False if the tutor is outdated."""
        for gap in pool.runner.unprotected:
            log.warning("Not protected here: %s.", gap)
        running: dict[Future[Reply], StudentDraft] = {}
        # One thread more than the cores, so that an endless cell keeps nobody waiting. The runner is closed first.
        with ThreadPoolExecutor(pool.jobs + 1) as threads, pool:
            while True:
                for future in [future for future in running if future.done()]:
                    draft, reply = running.pop(future), future.result()
                    self._send(draft, tutor.page(draft, reply, on_hub=True))
                    tell(draft, reply)
                drafts = self._waiting({draft.key for draft in running.values()}, pool.jobs + 1 - len(running))
                if drafts and tutor.is_outdated():
                    return False
                running |= {threads.submit(tutor.answer, draft): draft for draft in drafts}
                if not running and not watch:
                    return True
                time.sleep(POLL_SECONDS)

    def _waiting(self, busy: Collection[str], room: int) -> list[StudentDraft]:
        """Of each student's new submissions the last, if it has no page yet. Those who came first come first."""
        self._inbound.init_dest()
        arrived: dict[str, list[tuple[float, str]]] = {}
        for path in set(self._inbound.assignments) - self._seen:
            with suppress(FileNotFoundError):
                if found := self._sender(path):
                    arrived.setdefault(found[0], []).append((found[1], path))
        drafts: list[StudentDraft] = []
        for student in sorted(arrived.keys() - {*busy}, key=lambda student: min(arrived[student])):
            if len(drafts) < room:
                self._seen.update(path for _, path in arrived[student])
                try:
                    drafts += self._draft(student, Path(max(arrived[student])[1]))
                except (OSError, ValueError) as error:
                    log.warning("%s gets no hints: the submission cannot be read (%s).", student, error)
        return drafts

    def _sender(self, path: str) -> tuple[str, float] | None:
        """Whose it is and when it came. None until `nbgrader submit` has ended, by opening its folder to all."""
        facts, status = self._inbound.parse_assignment(path), os.lstat(path)
        student = facts["student_id"]
        if facts["assignment_id"] != self.name or student in self.course.dirs.student_id_exclude.split(","):
            self._seen.add(path)
            return None
        if not stat.S_ISDIR(status.st_mode):
            reason = "it is a link or a file, and not a folder"
        elif self._check_owner and status.st_uid != _INSTRUCTOR and _user(status.st_uid) != student:
            reason = f"it belongs to {_user(status.st_uid)}; see c.ExchangeCollect.check_owner"
        elif status.st_mode & 0o777 == 0o777 and os.path.lexists(Path(path, "submission_secret.txt")):
            return student, status.st_mtime
        elif time.time() - status.st_ctime > _SUBMIT_SECONDS:
            reason = "it was not submitted whole, or by an older nbgrader"
        else:
            return None
        log.warning("%s gets no hints: %s.", path, reason)
        self._seen.add(path)
        return None

    def _draft(self, student: str, folder: Path) -> list[StudentDraft]:
        """Its page goes under the name of each notebook in it, as `nbgrader list` wants one for each."""
        secret = _read_file(folder / "submission_secret.txt", 1000).decode()
        notebooks = [path.stem for path in folder.glob("[!.]*.ipynb")][:100]
        if not secret or not notebooks:
            raise ValueError("nbgrader returns a page only for a notebook and a submission_secret.txt")
        pages = [f"{notebook_hash(secret=secret, notebook_id=notebook)}.html" for notebook in notebooks]
        if any((self._pages / page).exists() for page in pages):
            return []
        with self.course.gradebook() as book:
            due = book.find_assignment(self.name).duedate
        more = extensions(self.course, self.name).get(student, timedelta())
        if due and due.replace(tzinfo=UTC) + more < datetime.now(UTC):
            log.warning("%s gets no hints: their deadline has passed.", student)
            return []
        return [StudentDraft(student, student, partial(_read_folder, folder, self.course.dirs.ignore), pages)]

    def _send(self, draft: StudentDraft, page: str) -> None:
        """A link appears whole, and never in the place of real feedback."""
        with tempfile.NamedTemporaryFile(dir=self._pages) as file:
            Path(file.name).write_bytes(page.encode(errors="replace"))
            os.chmod(file.name, 0o644)
            for address in draft.addresses:
                with suppress(FileExistsError):
                    os.link(file.name, self._pages / address)


def _user(uid: int) -> str:
    with suppress(KeyError):
        return pwd.getpwuid(uid).pw_name
    return f"user {uid}"


def _read_folder(top: Path, ignore: list[str]) -> dict[str, bytes]:
    """By descriptors, since the student owns the folder, and could put a link in a file's place at any moment."""
    contents, quota = {}, Quota().for_one_student()
    for folder, folders, files, descriptor in os.fwalk(top):
        folders[:] = [name for name in folders if not any(fnmatch(name, pattern) for pattern in ignore)]
        for name in files:
            status = os.lstat(name, dir_fd=descriptor)
            if stat.S_ISREG(status.st_mode):
                try:
                    quota.spend(1, status.st_size)
                except Problem as error:
                    raise Problem(f"The folder cannot be read: {error}. Move large files out of it.") from error
                contents[str(Path(folder, name).relative_to(top))] = _read_file(name, status.st_size, descriptor)
    return contents


def _read_file(path: Path | str, size: int, folder: int | None = None) -> bytes:
    with open(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder), "rb") as file:
        return file.read(size) or b""
