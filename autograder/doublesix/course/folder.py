"""A course folder: its settings, its paths and its gradebook.

nbgrader is imported only where it is used. That takes seconds, in which a command's runner can already warm up.
"""

import copy
import os
import re
import stat
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, unquote

from filelock import FileLock, Timeout
from traitlets.config import Config

from doublesix.course.settings import Settings
from doublesix.errors import Refusal, log
from doublesix.running.jobs import Limits
from doublesix.running.runner import Runner
from doublesix.suites import is_course

if TYPE_CHECKING:
    from nbgrader.api import Gradebook
    from nbgrader.coursedir import CourseDirectory

_WRITERS = {"release": "GenerateAssignment", "autograded": "Autograde", "feedback": "GenerateFeedback"}
"""The steps that we write, and the class of nbgrader's whose `permissions` apply to each."""


class Course:
    def __init__(self, root: Path) -> None:
        root = root.resolve()
        if not is_course(root):
            raise Refusal(
                f"{root} is not a course, as it has no nbgrader_config.py or source/: "
                "change to your course's folder, or make one with `doublesix init DIR`."
            )
        self.settings = Settings(root)
        self.root = self.settings.root
        self.checks = self.root / "checks"
        self.state = self.root / ".doublesix"
        """Our own records, beside nbgrader's."""

    @property
    def config(self) -> Config:
        return self.settings.config

    @cached_property
    def dirs(self) -> "CourseDirectory":
        from nbgrader.coursedir import CourseDirectory
        from sqlalchemy import URL

        dirs = CourseDirectory(config=self.config)
        keys = {"nbgrader_step", "student_id", "assignment_id"}
        if set(re.findall(r"\{(.*?)\}", dirs.directory_structure)) != keys:
            raise Refusal(
                "nbgrader_config: c.CourseDirectory.directory_structure must have {nbgrader_step}, {student_id} and "
                "{assignment_id}, and no other key; correct it."
            )
        if self.gradebook_file:  # in a plain URL, a ? or % of the path would be taken for syntax
            file = f"file:{quote(bytes(self.gradebook_file))}"
            dirs.db_url = URL.create("sqlite", database=file, query={"uri": "true"}).render_as_string()
        return dirs

    @cached_property
    def gradebook_file(self) -> Path | None:
        """None if the gradebook is on a server, or `db_url` has options."""
        url = self.config.CourseDirectory.get("db_url", "sqlite:///gradebook.db")
        named = re.fullmatch(r"sqlite:///([^?]+)", url.replace(f"///{self.root}{os.sep}", "///"))
        return self.root / unquote(named[1]) if named else None

    def path(self, step: str, assignment: str, student: str = ".") -> Path:
        """An assignment's folder at a step: "source", "release", "submitted", "autograded" or "feedback"."""
        return Path(self.dirs.format_path(getattr(self.dirs, f"{step}_directory"), student, assignment))

    def assignments(self, wanted: Sequence[str] = ()) -> list[str]:
        """The wanted assignments, or all that have a master. An unknown name is refused."""
        known = self._names(lambda name: self.path("source", name))
        known = [name for name in known if any(self.path("source", name).glob("[!.]*.ipynb"))]
        for name in wanted:
            if name not in known:
                raise Refusal(f"This course has no assignment {name!r}; choose from: {', '.join(known) or '(none)'}.")
        return list(dict.fromkeys(wanted)) or known

    def students(self, assignment: str, step: str = "submitted") -> list[str]:
        """Those who have a folder for the assignment at this step."""
        return self._names(lambda name: self.path(step, assignment, name))

    def _names(self, path_of: Callable[[str], Path]) -> list[str]:
        """The names for which `path_of` gives a folder."""
        parts = path_of("\0").parts
        at = next(index for index, part in enumerate(parts) if "\0" in part)
        pattern = re.compile("([^.].*)".join(map(re.escape, parts[at].split("\0"))), re.S)
        matches = (pattern.fullmatch(child.name) for child in Path(*parts[:at]).glob("*"))
        return sorted(match[1] for match in matches if match and os.path.isdir(path_of(match[1])))

    def show(self, path: Path) -> str:
        """A path as the instructor would type it in the course's root."""
        return (path.relative_to(self.root) if path.is_relative_to(self.root) else path).as_posix()

    @property
    def limits(self) -> Limits:
        return self.settings.limits

    def runner(self) -> Runner:
        """Use it in a `with` block."""
        return Runner(self.limits, [self.root], self.checks, self.settings.written)

    def gradebook(self) -> "Gradebook":
        """Use it in a `with` block. Each has a session of its own."""
        from sqlalchemy.orm import scoped_session

        book = copy.copy(self._first_gradebook)
        book.db = scoped_session(book.db.session_factory)
        return book

    @cached_property
    def _first_gradebook(self) -> "Gradebook":
        """nbgrader looks for every table whenever it opens one, which takes longer than most of our queries."""
        from nbgrader import api

        # To stamp a new gradebook nbgrader runs `alembic` from PATH, which fails if our environment is not activated.
        api.get_alembic_version = _schema_version
        api.create_engine = _engine
        with api.Gradebook(self.dirs.db_url, self.dirs.course_id or "default_course") as book:
            return book

    def is_released(self, assignment: str) -> bool:
        if self.gradebook_file and not self.gradebook_file.exists():
            return False
        from nbgrader.api import Assignment, Notebook

        with self.gradebook() as book:
            return bool(book.db.query(Notebook.id).join(Assignment).filter(Assignment.name == assignment).first())

    def require_released(self, assignment: str) -> None:
        self.assignments([assignment])
        if not self.is_released(assignment):
            raise Refusal(f"{assignment} is not in the gradebook yet: run `doublesix release {assignment}` first.")

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Let one doublesix command at a time change the course. The system frees the lock if its holder is killed."""
        self.state.mkdir(exist_ok=True)
        lock = FileLock(self.state / "lock", is_singleton=True)
        try:
            lock.acquire(timeout=0)
        except Timeout:
            log.warning("Another doublesix command is working on this course; waiting for it to finish.")
            lock.acquire()
        with ExitStack() as leaving:
            leaving.callback(lock.release)
            leaving.callback(self._set_permissions)
            yield

    def _set_permissions(self) -> None:
        """Honour `groupshared` and `permissions` in all that we write. What belongs to someone else is left."""
        shared = self.dirs.groupshared
        usual = self.config.BaseConverter.get("permissions", 664 if shared else None)
        modes = dict.fromkeys([self.state, self.root / "solutions"] if shared else [], 664)
        for step, writer in _WRITERS.items():
            mode = self.config[writer].get("permissions", usual)
            for name in self.assignments() if mode else []:
                students = ["."] if step == "release" else self.students(name, step)
                modes |= {self.path(step, name, student): mode for student in students}
        for top, mode in modes.items():
            above = [folder for folder in top.parents if self.root in folder.parents]
            for path in [*above, top, *top.rglob("*")]:
                with suppress(OSError):
                    found = path.lstat().st_mode
                    if stat.S_ISREG(found):
                        path.chmod(int(str(mode), 8))
                    elif stat.S_ISDIR(found) and shared:
                        path.chmod(stat.S_IMODE(found) | 0o2770)


@cache
def _engine(url: str, **options: Any) -> Any:
    """One for each gradebook, however often it is opened: an engine keeps the SQL that it has compiled."""
    from sqlalchemy import create_engine

    waiting = {"timeout": 60} if url.startswith("sqlite") else {}  # seconds, for the other markers' writes
    return create_engine(url, connect_args=waiting, **options)


def _schema_version() -> str | None:
    from alembic.script import ScriptDirectory
    from nbgrader.dbutil import ALEMBIC_DIR

    return ScriptDirectory(ALEMBIC_DIR).get_current_head()
