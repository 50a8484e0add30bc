"""Which of the student's statements an answer comes from, so that a judge can tell whether two mistakes are one."""

import ast
import functools
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from doublesix.statements.parsing import parse


class Statement(NamedTuple):
    node: ast.stmt
    reads: set[str]
    sets: set[str]
    changes: set[str]


class Lineage(NamedTuple):
    nodes: list[ast.stmt]
    inputs: set[str]
    """The given names that those statements read, or get from one call along with the answer."""

    @property
    def names(self) -> set[str]:
        return set().union(*map(_read, self.nodes))

    @property
    def helpers(self) -> dict[str, ast.FunctionDef]:
        return {node.name: node for node in self.nodes if isinstance(node, ast.FunctionDef)}

    @property
    def method(self) -> list[str]:
        """The operations alone, which a copy with other variables or numbers shares. Empty for a constant."""
        helpers = [one for one in self.helpers.values() if one.args.args]
        if helpers and not any(_read(one) & {*self.inputs, *(arg.arg for arg in one.args.args)} for one in helpers):
            return []
        nodes = [node for one in self.nodes for node in ast.walk(one)]
        kinds = [type(node).__name__ for node in nodes if isinstance(node, ast.operator | ast.Subscript | ast.Slice)]
        return ["=", *sorted(kinds + [node.attr for node in nodes if isinstance(node, ast.Attribute)])]


def trace(cells: Sequence[str], name: str, given: Collection[str]) -> Lineage:
    """Work back from `name`, as far as the names that are `given`."""
    wanted, found = {name}, Lineage([], set())
    for one in reversed([one for cell in cells for one in _statements(cell)]):
        if one.changes & wanted:
            found.nodes.append(one.node)
            found.inputs.update((one.reads | one.sets).intersection(given))
            wanted = (wanted - one.sets) | one.reads.difference(given)
    return found


@functools.lru_cache(256)
def _statements(cell: str) -> list[Statement]:
    try:
        return [_statement(one) for node in parse(cell, "").body for one in _apart(node)]
    except (ValueError, RecursionError):
        return []


def _apart(node: ast.stmt) -> list[ast.stmt]:
    """`a, b = x, y` as two statements."""
    match node:
        case ast.Assign(targets=[ast.Tuple(elts=targets)], value=ast.Tuple(elts=values)):
            return [ast.Assign([target], value) for target, value in zip(targets, values, strict=False)]
    return [node]


def _statement(node: ast.stmt) -> Statement:
    nodes = list(ast.walk(node))
    stored = {one.id for one in nodes if isinstance(one, ast.Name) and isinstance(one.ctx, ast.Store)}
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        local = stored | {one.arg for one in nodes if isinstance(one, ast.arg)}
        return Statement(node, _read(node) - local, {node.name}, {node.name})
    loops = [one.target for one in nodes if isinstance(one, ast.For | ast.comprehension)]
    counters = {one.id for loop in loops for one in ast.walk(loop) if isinstance(one, ast.Name)}
    sets = stored - counters if isinstance(node, ast.Assign) else set()
    return Statement(node, _read(node) - counters, sets, (stored - counters).union(*map(_edited, nodes)))


def _edited(node: ast.AST) -> Iterator[str]:
    """The array that `a[i] = …` or `a.append(…)` changes."""
    match node:
        case ast.Subscript(ctx=ast.Store()) | ast.Expr(value=ast.Call(func=ast.Attribute(attr="append" | "sort"))):
            yield ast.unparse(node).split("[")[0].split(".")[0]


def _read(node: ast.AST) -> set[str]:
    """The names whose contents are used, and not only their size."""
    match node:
        case ast.Call(func=ast.Name(id="len")) | ast.Attribute(attr="shape"):
            return set()
        case ast.Name(ctx=ast.Load()):
            return {node.id}
    return set().union(*map(_read, ast.iter_child_nodes(node)))
