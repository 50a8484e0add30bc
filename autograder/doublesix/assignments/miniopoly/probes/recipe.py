"""The statements of a notebook that lead to one variable, ready to be run again."""

import ast
import copy
import re
from collections.abc import Collection, Sequence
from types import CodeType

from doublesix.statements.tracing import leading_to


def recipe(cells: Sequence[str], name: str, given: Collection[str]) -> CodeType:
    """Nothing in the result is rounded or seeded."""
    steps = _Raw().visit(copy.deepcopy(ast.Module(leading_to(cells, name, given), [])))
    return compile(ast.fix_missing_locations(steps), "<again>", "exec")


class _Raw(ast.NodeTransformer):
    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        called = ast.unparse(node.func).rpartition(".")[2]
        if called in ("seed", "default_rng", "Random", "RandomState"):
            node.args, node.keywords = [], []
        elif called in ("round", "around"):
            if node.keywords:
                node.keywords[0].value = ast.Constant(15)
            elif len(node.args) == 2 or node.args and isinstance(node.args[0], ast.Constant):
                node.args[-1] = ast.Constant(15)
        return node

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        return ast.Constant(re.sub(r"\.\d(?=[fg])", ".15", node.value)) if isinstance(node.value, str) else node
