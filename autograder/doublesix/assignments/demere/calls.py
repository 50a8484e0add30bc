"""Calling the student's three functions away from their own files, and what their code shows without a call."""

import ast
import dis
import inspect
import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import chdir, contextmanager, suppress
from pathlib import Path, PurePath
from types import CodeType, FunctionType
from typing import Any

from doublesix.checking import Student


@contextmanager
def elsewhere(student: Student) -> Iterator[Path]:
    """Work in an empty folder, and put the student's variables back afterwards."""
    before = dict(student.names)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, chdir(folder):
        try:
            yield Path.cwd()
        finally:
            for name in student.names.keys() - before.keys():
                del student.names[name]
            student.names.update(before)


def call(student: Student, name: str, paths: Sequence[Path]) -> Any:
    """Call a function with as many of these file names as it takes."""
    function = student.function(name)
    taken = next((paths[:n] for n in range(len(paths), -1, -1) if bound(function, paths[:n], {}) is not None), paths)
    with student.blame(f"{name}({', '.join(repr(path.name) for path in taken)})"):
        return function(*map(str, taken))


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


def uses_only_its_arguments(student: Student, function: FunctionType) -> bool:
    """Whether it plainly takes both file names from its arguments. False means only that a call must decide."""
    code = function.__code__
    loaded = set(code.co_cellvars)
    for step in dis.get_instructions(code):
        if "LOAD_FAST" in step.opname:
            loaded.update(step.argval if isinstance(step.argval, tuple) else [step.argval])
    named = any(text.lower().endswith("csv") and " " not in text for text in strings(student, code))
    return code.co_argcount >= 2 and loaded.issuperset(code.co_varnames[:2]) and not named


def strings(student: Student, code: CodeType | None) -> list[str]:
    """The strings and paths in this code, and in the student's functions, classes and variables that it names."""
    found: list[str] = []
    seen: dict[int, Any] = {id(item): item for item in student.names.values() if code_of(item) is code}
    pending: list[Any] = [code]
    while pending:
        item = pending.pop()
        if id(item) in seen and item is not code:
            continue
        seen[id(item)] = item
        if isinstance(item, str | PurePath):
            found.append(str(item))
        elif isinstance(item, CodeType):
            pending += [*item.co_consts, *map(student.names.get, item.co_names)]
        elif isinstance(item, FunctionType) and item.__globals__ is student.names:
            pending += [item.__code__, item.__defaults__, item.__kwdefaults__]
        elif isinstance(item, type) and item.__module__ == "__main__":
            pending += vars(item).values()
        elif type(item) in (tuple, list, dict) and len(item) < 100:
            pending += [*item, *item.values()] if isinstance(item, dict) else item
    return found


def called_by_a_cell(student: Student, name: str) -> bool:
    """Whether running the notebook's cells reaches a call of this function."""
    bodies: dict[str, list[ast.stmt]] = {}
    pending: list[ast.AST] = [tree for cell in student.cells for tree in _parsed(cell)]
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
            pending += [tree for arg in node.args if isinstance(arg, ast.Constant) for tree in _parsed(str(arg.value))]
        if not pending:
            pending = [statement for function in reached for statement in bodies.pop(function, [])]
    return name in reached


def _parsed(source: str) -> list[ast.AST]:
    with suppress(SyntaxError, ValueError, RecursionError):
        return [ast.parse(source)]
    return []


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
