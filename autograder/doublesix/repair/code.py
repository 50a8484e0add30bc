"""What a cell's Python defines and uses, found without running it."""

import ast
import builtins
import re
import symtable
from bisect import bisect
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from doublesix.statements.parsing import START, strict

_DEFINITION = re.compile(r"^(?:def |class )?(\w+) *(?:\(.*:|=[^=]|<-)", re.MULTILINE)
_GIVEN = frozenset(dir(builtins)) | {"display", "get_ipython"}
_UNREADABLE = (SyntaxError, ValueError, RecursionError, MemoryError)


@dataclass(frozen=True)
class Names:
    binds: frozenset[str]
    reads: frozenset[str] = frozenset()
    """Global names that it takes from other cells, inside its functions too."""
    reads_now: frozenset[str] = frozenset()
    """Those of them that it needs as soon as it is run."""


@lru_cache(maxsize=256)
def parse(source: str, magics: int = 50) -> ast.Module | None:
    """None unless it is Python, give or take so many magics. Line numbers are the cell's."""
    try:
        return strict(source)
    except _UNREADABLE as error:
        lines, at = source.split("\n"), (getattr(error, "lineno", 0) or 1) - 1
    with suppress(IndexError, *_UNREADABLE):
        if magics and re.search("[%!]", lines[at]):
            from IPython.core.inputtransformer2 import TransformerManager  # here, as it is slow to import

            _, python = TransformerManager().do_one_token_transform([lines[at] + "\n"])
            # Without the call, or a picture in a written answer would pass for code that acts.
            lines[at] = python[0][: python[0].index("get_ipython()")] + "get_ipython"
            return parse("\n".join(lines), magics - 1)
    return None


@lru_cache(maxsize=512)
def names(source: str) -> Names:
    """For broken Python and for other languages, a guess at what is defined."""
    top = None
    with suppress(*_UNREADABLE):
        top = (tree := parse(source)) and symtable.symtable(ast.unparse(tree), "cell", "exec")
    if not top:
        return Names(frozenset(_DEFINITION.findall(source)))
    binds = frozenset(each.get_name() for each in top.get_symbols() if each.is_assigned() or each.is_imported())
    now: set[str] = set()
    for table in top.get_children():
        name = table.get_name()
        if name not in binds or top.lookup(name).is_referenced():
            now |= _globals(table)
    now |= {each.get_name() for each in top.get_symbols() if each.is_referenced()}
    return Names(binds, frozenset(_globals(top) - binds - _GIVEN), frozenset(now - binds - _GIVEN))


def _globals(top: symtable.SymbolTable) -> set[str]:
    found, tables = set(), [top]
    for table in tables:
        found |= {each.get_name() for each in table.get_symbols() if each.is_global() and each.is_referenced()}
        tables += table.get_children()
    return found


@lru_cache(maxsize=256)
def acts(source: str) -> bool:
    """Whether it is Python that does something. A word, a number or a comment parses too, but is prose."""
    tree = parse(source)
    doing = (ast.Call, ast.Assign, ast.FunctionDef, ast.Import, ast.ImportFrom)
    return tree is not None and any(isinstance(node, doing) for node in ast.walk(tree))


def is_prose(source: str) -> bool:
    """Whether a code cell holds only words: bare, in comments or in quotes."""
    tree = parse(source)
    return not tree or all(isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) for node in tree.body)


def statements(source: str) -> list[str]:
    """The text of each top-level statement, with the comments above it."""
    lines = source.split("\n")
    if tree := parse(source):
        ends = sorted({node.end_lineno or 0 for node in tree.body})[:-1]
    else:
        ends = [number for number, line in enumerate(lines) if number and START.match(line)]
    return ["\n".join(lines[start:end]) for start, end in zip([0, *ends], [*ends, len(lines)], strict=True)]


def up_to(source: str, wanted: frozenset[str]) -> str:
    """The start of a cell, as far as the last statement that defines one of these names."""
    parts = statements(source)
    last = max((number for number, part in enumerate(parts) if names(part).binds & wanted), default=len(parts))
    return "\n".join(parts[: last + 1])


def declarations(source: str) -> dict[str, str]:
    """The text of each top-level import, function and class, by the names that it binds."""
    kinds = ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef
    parts = [
        part for part in statements(source) if (tree := parse(part)) and all(isinstance(n, kinds) for n in tree.body)
    ]
    return {name: part for part in reversed(parts) for name in names(part).binds}


def used_too_early(source: str) -> frozenset[str]:
    """The names that a cell uses above the line which imports or defines them."""
    found = declarations(source).items()
    return frozenset(name for name, part in found if name in names(source.partition(part)[0]).reads_now)


def unfenced(text: str) -> str:
    """The code in a markdown cell."""
    fenced = re.findall(r"^```\w*\n(.*?)\n```", text, re.MULTILINE | re.DOTALL)
    return "\n\n".join(fenced) if fenced and not parse(text) else text


def without_placeholder(source: str, stub: str) -> str:
    """Drop the stub's `raise NotImplementedError()` wherever it stands in the way of the student's own statements."""
    if "raise NotImplementedError" not in source or not (tree := parse(source)):
        return source
    lines, given = source.split("\n"), {"", "pass", *map(str.strip, stub.split("\n"))}
    own = [
        0,
        *(at for at, line in enumerate(lines, 1) if line.strip() not in given and not line.lstrip().startswith("#")),
    ]
    leftovers = set()
    for scope in ast.walk(tree):
        if not isinstance(scope, ast.Module | ast.FunctionDef):
            continue
        body = scope.body[1:] if ast.get_docstring(scope) else scope.body
        begun = any(lines[node.lineno - 1].strip() not in given for node in body)
        last = own[bisect(own, scope.body[-1].end_lineno or 0) - 1] if body else 0
        for node in body:
            if isinstance(node, ast.Return):
                break
            line = lines[node.lineno - 1].strip()
            if line.startswith("raise NotImplementedError") and line in given and (begun or node.lineno < last):
                leftovers.add(node.lineno - 1)
    return "\n".join(line for number, line in enumerate(lines) if number not in leftovers)
