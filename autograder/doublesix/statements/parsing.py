"""Parting a cell into statements that can fail one at a time, even where it is not all valid Python."""

import ast
import copy
import re
import threading
import warnings
from contextlib import suppress

START = re.compile(r"(?!(else|elif|except|finally)\b)[^\s#)\]}]")
"""A line on which a top-level statement can begin."""
_LONGEST = 60
"""How many such lines one statement may span, as a long string does, in a cell with a syntax error."""
_parsing = threading.Lock()


class Broken(ast.Raise):
    """Stands for a statement that is not Python: it raises that syntax error. `meant` is what can be read of it."""

    meant: ast.Module


def parse(source: str, filename: str) -> ast.Module:
    with suppress(SyntaxError):
        return ast.Module([one for node in ast.parse(source, filename).body for one in parted(node)], [])
    lines = source.split("\n")
    starts = [0, *(at for at, line in enumerate(lines) if at and START.match(line)), len(lines)]
    body: list[ast.stmt] = []
    while starts[1:]:
        start = starts.pop(0)
        for end in starts[:_LONGEST]:
            if tree := _parsed("\n".join(lines[start:end])):
                body += [one for node in ast.increment_lineno(tree, start).body for one in parted(node)]
                del starts[: starts.index(end)]
                break
        else:
            body.append(_broken(lines[start : starts[0]], start, filename))
    return ast.Module(body, [])


def strict(source: str) -> ast.Module:
    """`ast.parse` for any thread. In Python 3.11 two calls at once can end in a SystemError."""
    with _parsing, warnings.catch_warnings(action="ignore"):
        return ast.parse(source)


def _parsed(source: str) -> ast.Module | None:
    with suppress(SyntaxError):
        return strict(source)
    return None


def parted(node: ast.stmt) -> list[ast.stmt]:
    match node:
        case ast.Import(names) | ast.ImportFrom(_, names):  # `import a, b` is two imports
            parts = [copy.copy(node) for _ in names]
            for part, name in zip(parts, names, strict=True):
                part.names = [name]
            return [*parts]
        case ast.If(ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")]), body):
            return [one for inner in body for one in parted(inner)]
    return [node]


def _broken(lines: list[str], start: int, filename: str) -> Broken:
    try:
        ast.parse("\n" * start + "\n".join(lines))
    except SyntaxError as error:
        told = f"{type(error).__name__}{error.msg, (filename, error.lineno, error.offset, error.text)}"
        place = error.lineno or start + 1
    call = ast.increment_lineno(ast.parse(told, mode="eval"), place - 1).body
    node = ast.copy_location(Broken(call), call)
    if defined := re.match(r"(?:def|class) +(\w+)", lines[0]):
        lines = [f"{defined[1]} = 0"]
    node.meant = ast.Module([], [])
    for line in map(str.strip, lines):
        readings = map(_parsed, [line, re.sub(r"\(.*", "()", line), re.sub("=.*", "= 0", line)])
        node.meant.body += next((tree.body for tree in readings if tree), [])
    return node
