"""The files that the student's `simulate` writes, obtained at the least cost and once for all the checks."""

import dis
import tempfile
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from types import CodeType, FunctionType

from doublesix.checking import Doubt, Mistake, Student, tables
from doublesix.checking.tables import Table
from ..rules import FILES, NAMES, DataFile
from . import calls, file_log, loaded
from .state import Reach

_LOOKING = {"exists", "isfile", "is_file", "listdir", "iterdir", "glob", "stat", "getsize", "access"}
"""Ways to look for an old file that leave no step in the file log."""
_PARTING = {"basename", "name", "stem", "split", "rsplit"}
"""Ways to lose a file's folder, which the notebook's own names do not have."""


@dataclass
class Written:
    """One file. A run that stopped half way leaves both a table and a failure."""

    table: Table | None = None
    failure: Mistake | Doubt | None = None
    habits: list[str] = field(default_factory=list)
    """Keys of the judges' `HABITS`."""
    again: "Written | None" = None
    """What a second call wrote, where it could differ."""


def by_simulate(student: Student) -> dict[DataFile, Written]:
    with suppress(Mistake):
        student.function("simulate")  # every probe that comes here depends on it, not only the first
    if "demere.written" not in student.memo:
        # If the runner stops `simulate`, this stays, and no later check waits for it again.
        unfinished = Mistake("`simulate` did not finish, so there is no file to check.", "never finish simulate")
        student.memo["demere.written"] = {file: Written(failure=unfinished) for file in FILES}
        student.memo["demere.written"] = _obtain(student)
    return student.memo["demere.written"]


def _obtain(student: Student) -> dict[DataFile, Written]:
    """A second call is made only where the first can have left something behind, or old files could matter."""
    reach = Reach(student, student.names.get("simulate"))
    before, found = reach.snapshot(), _from_the_notebook(student, reach)
    afresh = True
    if not found:  # this call comes before `main`'s, so it leaves its variables for `analyze` as that would
        found, afresh = _from_a_call(student, over_old_files=False)
    twice = not afresh or reach.may_remember() or bool(_LOOKING & reach.mentioned)
    with calls.restoring(student):
        if twice and not any(written.failure for written in found.values()):
            for file, again in _from_a_call(student, over_old_files=True)[0].items():
                found[file].again = again
        student.memo["demere.left"] = reach.assigned | {name for name, _ in reach.snapshot() - before}
    return found


def _from_the_notebook(student: Student, reach: Reach) -> dict[DataFile, Written] | None:
    """The files that the notebook's own run left, if a new call would plainly write the like."""
    simulate, folder = student.names.get("simulate"), Path.cwd()
    if (
        isinstance(simulate, FunctionType)
        and all(_made_by(simulate.__code__, folder / file.name, file_log.notebook) for file in FILES)
        and calls.has_defaults(simulate, NAMES[:2])
        and _uses_its_arguments(simulate.__code__)
        and not _PARTING & reach.mentioned
        and not any(text.lower().endswith("csv") and " " not in text for text in reach.strings)
    ):
        with suppress(Mistake, OSError):
            found = {file: tables.read(folder / file.name, file.columns) for file in FILES}
            if all(len(table) == file.rows for file, table in found.items()):
                return {file: Written(table) for file, table in found.items()}
    return None


def _uses_its_arguments(code: CodeType) -> bool:
    read = set(code.co_cellvars)
    for step in dis.get_instructions(code):
        if "LOAD_FAST" in step.opname:
            read.update(step.argval if isinstance(step.argval, tuple) else [step.argval])
    return code.co_argcount >= 2 and read.issuperset(code.co_varnames[:2])


def _made_by(code: CodeType, path: Path, steps: list[file_log.Step]) -> bool:
    """Whether this function wrote the file last, from its first byte, and never read data that it had not written."""
    made, own = False, set()
    for step in steps:
        inside = code in step.callers
        if step.how in ("replace", "folder") and inside:
            own.add(step.path)
        elif inside and step.path not in own and (step.path.is_relative_to(path.parent) or step.path.suffix == ".csv"):
            return False
        if step.how == "unknown" or (step.path == path and step.how != "read"):
            made = inside and (step.how == "replace" or (made and step.how == "change"))
    return made


def _from_a_call(student: Student, over_old_files: bool) -> tuple[dict[DataFile, Written], bool]:
    """The files, and whether the call started afresh each file that it opened."""
    with calls.elsewhere(student, "simulate") as folder:
        place = Path(tempfile.mkdtemp(dir=folder))
        paths, failure = [place / f"test_{file.name}" for file in FILES], None
        if over_old_files:
            loaded.write_plain(paths, rounds=10)
            loaded.write_plain([folder / file.name for file in FILES], rounds=10)
        old = {path: path.read_bytes() for path in paths if over_old_files}
        with file_log.following() as steps:
            try:
                calls.call(student, "simulate", paths)
            except (Mistake, Doubt) as raised:
                failure = raised
        found = {file: _collect(file, path, steps, old.get(path)) for file, path in zip(FILES, paths, strict=True)}
    for written in found.values():
        written.failure = failure or written.failure
        if failure:
            written.habits.clear()
        elif not calls.has_defaults(student.names["simulate"], NAMES[:2]):
            written.habits.append("no default")
    replaced = {step.path for step in steps if step.how == "replace"}
    return found, all(step.path in replaced for step in steps if step.how != "folder" and folder in step.path.parents)


def _collect(file: DataFile, path: Path, steps: list[file_log.Step], old: bytes | None) -> Written:
    """The file at the name that was asked for, or else at its usual name wherever this call wrote that."""
    opened = [step.path for step in steps if step.how in ("replace", "change")]
    fixed = [other for other in opened if other.name in (file.name, path.name) and other.exists()]
    source = fixed[0] if fixed and path not in opened and (old or not path.exists()) else path
    try:
        if old and source.is_file() and source.read_bytes().startswith(old):
            return Written(habits=["keeps" if source.stat().st_size == len(old) else "appends"])
        habits = [] if source == path else ["no folder" if source.name == path.name else "fixed name"]
        return Written(tables.read(source, file.columns, file.name), habits=habits)
    except tables.Unreadable as mistake:
        with source.open(encoding="latin-1") as lines:
            plausible = file.rows <= sum(len(line) > 4 for line in lines) <= 1.1 * file.rows
        doubt = Doubt(f"{mistake.message} It has about the right number of lines, so it may be right all the same.")
        return Written(failure=doubt if plausible else mistake)
    except Mistake as mistake:
        return Written(failure=mistake)
    except OSError as error:
        return Written(failure=Mistake(f"{file.name} cannot be read: {error.strerror}.", f"write no {file.name}"))
