"""Which of the student's statements an answer comes from, so that a judge can tell whether two mistakes are one."""

import ast
from collections.abc import Collection, Sequence
from typing import NamedTuple

from doublesix.statements.effects import effects
from doublesix.statements.tracing import leading_to

_IMPORTS = ast.Import, ast.ImportFrom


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
    nodes = [node for node in leading_to(cells, name, {*given, "np"}) if not isinstance(node, _IMPORTS)]
    used = (_read(node) & effects(node).reads | effects(node).binds for node in nodes)
    return Lineage(nodes, set(given) & set().union(*used))


def _read(node: ast.AST) -> set[str]:
    """The names whose contents are used, and not only their size."""
    match node:
        case ast.Call(func=ast.Name(id="len")) | ast.Attribute(attr="shape"):
            return set()
        case ast.Name(ctx=ast.Load()):
            return {node.id}
    return set().union(*map(_read, ast.iter_child_nodes(node)))
