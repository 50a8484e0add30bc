"""Calling the student's three functions away from their own files, and what their code shows without a call."""

import ast
import inspect
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import chdir, contextmanager, suppress
from pathlib import Path, PurePath
from types import CodeType, FunctionType
from typing import Any

from doublesix.checking import Student
from doublesix.statements.exceptions import own_frames
from doublesix.statements.tracing import statements
from ..rules import NAMES
from . import file_log


@contextmanager
def restoring(student: Student) -> Iterator[None]:
    """Put the student's variables back afterwards."""
    before = dict(student.names)
    try:
        yield
    finally:
        for name in student.names.keys() - before.keys():
            del student.names[name]
        student.names.update(before)


@contextmanager
def elsewhere(student: Student, name: str) -> Iterator[Path]:
    """Work in a scratch folder that has what the notebook set up for this function, and none of its results."""
    here = Path.cwd()
    root = student.memo["folder"] if here.is_relative_to(student.memo["folder"]) else here
    own, *steps = (code_of(student.names.get(function)) for function in (name, "simulate", "analyze"))
    made = {step.path: step for step in file_log.notebook[::-1] if step.how != "read" and root in step.path.parents}
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        for path, step in made.items():
            copy = Path(scratch, path.relative_to(root))
            with suppress(OSError):
                if own not in step.callers and path.is_dir():
                    copy.mkdir(parents=True, exist_ok=True)
                elif step.callers.isdisjoint([own, *steps]) and path.name not in NAMES and path.is_file():
                    copy.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(path, copy)
        Path(scratch, here.relative_to(root)).mkdir(parents=True, exist_ok=True)
        with chdir(Path(scratch, here.relative_to(root))):
            yield Path.cwd()


def call(student: Student, name: str, paths: Sequence[Path]) -> Any:
    """Call a function with as many of these file names as it takes. Where it fails is kept, for `failed_before`."""
    function = student.function(name)
    taken = next((paths[:n] for n in range(len(paths), -1, -1) if bound(function, paths[:n], {}) is not None), paths)
    with student.blame(f"{name}({', '.join(repr(path.name) for path in taken)})"):
        try:
            return function(*map(str, taken))
        except Exception as error:
            student.memo.setdefault("demere.failures", []).append(_place(student, error))
            raise


def failed_before(student: Student, error: BaseException) -> bool:
    """Whether `simulate` or `analyze` has been charged for this exception, as when it comes from a shared helper."""
    return _place(student, error) in student.memo.get("demere.failures", [])


def _place(student: Student, error: BaseException) -> tuple[Any, ...]:
    lines = [(at.f_code, line) for at, line in own_frames(error, student.names)]
    return type(error), lines[-1:]


def bound(function: Any, args: Sequence[Any], keywords: dict[str, Any]) -> dict[str, Any] | None:
    """What a call gives each parameter, in order, with None for a default. None if the call does not fit."""
    try:
        signature = inspect.signature(function)
        given = signature.bind(*args, **keywords).arguments
    except Exception:  # any object at all may be called `simulate`
        return None
    return {name: given.get(name) for name in signature.parameters}


def has_defaults(function: Callable[..., Any], names: Sequence[str]) -> bool:
    """Whether it can be called with no arguments, and no default names another file than it should."""
    if bound(function, (), {}) is None:
        return False
    defaults = [parameter.default for parameter in inspect.signature(function).parameters.values()]
    pairs = zip(defaults, names, strict=False)
    return all(os.path.basename(default) == name for default, name in pairs if isinstance(default, str | PurePath))


def code_of(function: Any) -> CodeType | None:
    return function.__code__ if isinstance(function, FunctionType) else None


def called_by_a_cell(student: Student, name: str) -> bool:
    """Whether running the notebook's cells reaches a call of this function."""
    bodies: dict[str, list[ast.stmt]] = {}
    pending: list[ast.AST] = [*statements(student.cells)]
    reached: set[str] = set()
    while pending:
        node = pending.pop()
        if isinstance(node, ast.FunctionDef):
            bodies.setdefault(node.name, []).extend(node.body)
        elif isinstance(node, ast.If) and (holds := _decided(node.test)) is not None:
            pending += node.body if holds else node.orelse
        elif not isinstance(node, ast.Lambda):
            pending += ast.iter_child_nodes(node)
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
            reached.add(node.func.id)
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr.endswith("_magic"):
            pending += statements([str(arg.value) for arg in node.args if isinstance(arg, ast.Constant)])
        if not pending:
            pending = [statement for function in reached for statement in bodies.pop(function, [])]
    return name in reached


def _decided(test: ast.expr) -> bool | None:
    """The value of `if False` or of `if __name__ == "..."`; None for any other condition."""
    if isinstance(test, ast.Constant):
        return bool(test.value)
    if isinstance(test, ast.Compare) and isinstance(test.ops[0], ast.Eq | ast.NotEq):
        sides = [test.left, *test.comparators]
        texts = [side.value for side in sides if isinstance(side, ast.Constant)]
        if len(texts) == 1 and any(isinstance(side, ast.Name) and side.id == "__name__" for side in sides):
            return (texts[0] == "__main__") == isinstance(test.ops[0], ast.Eq)
    return None
