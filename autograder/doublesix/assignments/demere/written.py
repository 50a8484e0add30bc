"""The files that the student's `simulate` writes, obtained at the least cost and once for all the checks."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from types import CodeType, FunctionType

from doublesix.assignments.demere import calls, trail
from doublesix.assignments.demere.schema import FILES, NAMES, File
from doublesix.checking import Mistake, Student, tables
from doublesix.checking.tables import Table


@dataclass
class Written:
    """One file. A run that stopped half way leaves both a table and a mistake."""

    table: Table | None = None
    mistake: Mistake | None = None
    habits: list[str] = field(default_factory=list)
    """Any of "fixed name", "no default" and "appends"."""


def by_simulate(student: Student) -> dict[File, Written]:
    if "demere.written" not in student.memo:
        # If the runner stops `simulate`, this stays, and no later check waits for it again.
        unfinished = Mistake("`simulate` did not finish, so there is no file to check.", "never finish simulate")
        student.memo["demere.written"] = {file: Written(mistake=unfinished) for file in FILES}
        student.memo["demere.written"] = _from_the_notebook(student) or _from_a_call(student)
    return student.memo["demere.written"]


def _from_the_notebook(student: Student) -> dict[File, Written] | None:
    """The files that the notebook's own run left, unless there is any doubt that a new call would write the like."""
    simulate, folder = student.names.get("simulate"), student.memo["folder"]
    if (
        isinstance(simulate, FunctionType)
        and all(_made_by(simulate.__code__, folder / file.name, trail.notebook) for file in FILES)
        and calls.has_defaults(simulate, NAMES[:2])
        and calls.uses_only_its_arguments(student, simulate)
    ):
        with suppress(Mistake, OSError):
            found = {file: tables.read(folder / file.name, file.columns) for file in FILES}
            if all(len(table) == file.rows for file, table in found.items()):
                return {file: Written(table) for file, table in found.items()}
    return None


def _made_by(code: CodeType, path: Path, steps: list[trail.Step]) -> bool:
    """Whether this function wrote the file last, from its first byte, and never read data that it had not written."""
    made, own = False, set()
    for step in steps:
        inside = code in step.callers
        if step.how == "replace" and inside:
            own.add(step.path)
        elif inside and step.path not in own and (step.path.is_relative_to(path.parent) or step.path.suffix == ".csv"):
            return False
        if step.how == "unknown" or (step.path == path and step.how != "read"):
            made = inside and (step.how == "replace" or (made and step.how == "change"))
    return made


def _from_a_call(student: Student) -> dict[File, Written]:
    with calls.elsewhere(student) as folder, trail.following() as steps:
        paths = [folder / f"test_{file.name}" for file in FILES]
        failure = _call(student, paths)
        found = {file: _collect(file, path, steps) for file, path in zip(FILES, paths, strict=True)}
        if failure:
            return {file: Written(written.table, failure) for file, written in found.items()}
        if not calls.has_defaults(student.names["simulate"], NAMES[:2]):
            for written in found.values():
                written.habits.append("no default")
        for file in _appended_to(student, paths, steps):
            found[file].habits.append("appends")
    return found


def _call(student: Student, paths: list[Path]) -> Mistake | None:
    try:
        calls.call(student, "simulate", paths)
    except Mistake as mistake:
        return mistake
    return None


def _collect(file: File, path: Path, steps: list[trail.Step]) -> Written:
    """The file at the name that was asked for, or else at its usual name wherever this call wrote that."""
    fixed = [step.path for step in steps if step.path.name == file.name and step.how == "replace"]
    source = path if path.exists() else [*fixed, path.with_name(file.name)][0]
    try:
        return Written(tables.read(source, file.columns), habits=[] if source == path else ["fixed name"])
    except Mistake as mistake:
        return Written(
            mistake=Mistake(mistake.message.replace(path.name, file.name), mistake.name.replace("test_", ""))
        )
    except OSError as error:
        return Written(mistake=Mistake(f"{file.name} cannot be read: {error.strerror}.", f"write no {file.name}"))


def _appended_to(student: Student, paths: list[Path], steps: list[trail.Step]) -> list[File]:
    """The files that a second call adds to. It is made only where the first never opened a file afresh."""
    opened = {(step.path, step.how) for step in steps}
    doubtful = [path for path in paths if (path, "change") in opened and (path, "replace") not in opened]
    before = {path: path.stat().st_size for path in doubtful if path.is_file()}
    if not before or _call(student, paths):
        return []
    grown = [path for path, size in before.items() if path.is_file() and path.stat().st_size > 1.5 * size]
    return [file for file, path in zip(FILES, paths, strict=True) if path in grown]
