"""Which of a notebook's names a statement reads and changes, found without running it."""

import ast
import dis
import functools
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from types import CodeType, MappingProxyType

from doublesix.statements.parsing import Broken

FIGURE = "<figure>"
"""Changed like a name by whatever draws or labels a plot."""

_MUTATORS = {*dir(list), *dir(dict), *dir(set)} - {*dir(tuple), *dir(frozenset), *dir(MappingProxyType)}


@dataclass
class Effects:
    """Those of the functions that it defines are counted in."""

    reads: set[str] = field(default_factory=set)
    """Not the names that it binds first."""
    binds: set[str] = field(default_factory=set)
    alters: set[str] = field(default_factory=set)
    """Changed in place, as by `P[0] = 1` or `results.append(1)`."""
    called_on: set[str] = field(default_factory=set)
    """Perhaps changed, as by `game.play()`."""
    handed: dict[str, set[str]] = field(default_factory=dict)
    """For each function or object that is called for its effect alone, the names in that call."""
    alters_arguments: bool = False


def defined(node: ast.stmt) -> str:
    """The name of the function or class that it defines, if it does."""
    match node:
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
            return name
        case ast.Assign([ast.Name(name)], ast.Lambda()):
            return name
    return ""


@functools.cache
def effects(node: ast.stmt) -> Effects:
    found, tree = Effects(), node.meant if isinstance(node, Broken) else ast.Module([node], [])
    for statement in tree.body:
        with suppress(SyntaxError), warnings.catch_warnings(action="ignore"):  # such as a `return` outside a function
            code = compile(ast.Module([statement], []), "", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
            for action, name in _uses(code):
                if action == "STORE":
                    found.binds.add(name)
                elif name not in found.binds:
                    found.reads.add(name)
    altered = set()
    starts = [part for part in ast.walk(tree) if isinstance(part, ast.FunctionDef) and part.name == "__init__"]
    making = {part for start in starts for part in ast.walk(start)}
    for part in (part for part in ast.walk(tree) if part not in making):
        if isinstance(part, ast.Expr) and isinstance(part.value, ast.Call):
            names = {name.id for name in ast.walk(part) if isinstance(name, ast.Name)}
            found.handed.setdefault(_holder(part.value.func), set()).update(names)
        match part:
            case ast.Subscript(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()):
                altered.add(_holder(part))
            case ast.Call(func=ast.Attribute(attr=method)) if method in _MUTATORS:
                altered.add(_holder(part.func))
            case ast.Call(func=ast.Attribute(attr=method) | ast.Name(id=method)) if method in _drawing():
                found.alters.add(FIGURE)
            case ast.Expr(ast.Call(ast.Attribute(owner))):
                found.called_on.add(_holder(owner))
            case ast.ImportFrom(names=[ast.alias(name="*")]):
                found.binds.add("*")
    found.alters |= altered & found.reads
    found.called_on &= found.reads
    found.alters_arguments = any(part.arg in altered for part in ast.walk(tree) if isinstance(part, ast.arg))
    return found


def mentioned(code: CodeType) -> set[str]:
    """Every global name and attribute in compiled code, also in the functions inside it."""
    return set(code.co_names).union(*(mentioned(inner) for inner in code.co_consts if isinstance(inner, CodeType)))


def _uses(code: CodeType) -> Iterator[tuple[str, str]]:
    """Bytecode has the global names in the order of their use, with Python's rules of scope applied."""
    for instruction in dis.get_instructions(code):
        if instruction.opname in ("LOAD_NAME", "LOAD_GLOBAL", "STORE_NAME", "STORE_GLOBAL"):
            yield instruction.opname.partition("_")[0], instruction.argval
        elif isinstance(instruction.argval, CodeType):
            yield from _uses(instruction.argval)


def _holder(node: ast.expr) -> str:
    while isinstance(node, ast.Subscript | ast.Attribute):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


@functools.cache
def _drawing() -> set[str]:
    """The methods of axes, and pyplot's names for them: `set_title` is `title` there."""
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    methods = {*dir(Axes)} - {*dir(Figure)} | {"suptitle"}
    return methods | {name.removeprefix("set_") for name in methods}
