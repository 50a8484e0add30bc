"""A course folder: its settings, its paths and its gradebook.

nbgrader is imported only where it is used. That takes seconds, in which a command's runner can already warm up.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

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

        return CourseDirectory(config=self.config)

    def path(self, step: str, assignment: str, student: str = ".") -> Path:
        """An assignment's folder at a step: "source", "release", "submitted", "autograded" or "feedback"."""
        return Path(self.dirs.format_path(getattr(self.dirs, f"{step}_directory"), student, assignment))

    def assignments(self, wanted: Sequence[str] = ()) -> list[str]:
        """The wanted assignments, or all that have a master. An unknown name is refused."""
        known = sorted(self._matches("source", "*", ".", "*.ipynb"))
        for name in wanted:
            if name not in known:
                raise Refusal(f"This course has no assignment {name!r}; choose from: {', '.join(known) or '(none)'}.")
        return list(dict.fromkeys(wanted)) or known

    def students(self, assignment: str, step: str = "submitted") -> list[str]:
        """Those who have a folder for the assignment at this step."""
        return sorted(self._matches(step, assignment, "*", ""))

    def _matches(self, step: str, assignment: str, student: str, holding: str) -> set[str]:
        """The folder names that fill the one `*` in a step's path."""
        parts = self.path(step, assignment, student).parts
        star = parts.index("*")
        parent = Path(*parts[:star])
        folders = {child.name: child.joinpath(*parts[star + 1 :]) for child in parent.glob("[!.]*")}
        return {name for name, path in folders.items() if path.is_dir() and (not holding or any(path.glob(holding)))}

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
        """Use it in a `with` block."""
        from nbgrader import api

        # To stamp a new gradebook nbgrader runs `alembic` from PATH, which fails if our environment is not activated.
        api.get_alembic_version = _schema_version
        return api.Gradebook(self.dirs.db_url, self.dirs.course_id or "default_course")

    def is_released(self, assignment: str) -> bool:
        url = self.dirs.db_url
        if url.startswith("sqlite:///") and not Path(url.removeprefix("sqlite:///")).exists():
            return False
        with self.gradebook() as book:
            return any(entry.name == assignment and entry.notebooks for entry in book.assignments)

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
        try:
            yield
        finally:
            lock.release()


def _schema_version() -> str | None:
    from alembic.script import ScriptDirectory
    from nbgrader.dbutil import ALEMBIC_DIR

    return ScriptDirectory(ALEMBIC_DIR).get_current_head()
