"""The statements of a notebook that lead to one variable, ready to be run again."""

import ast
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from types import CodeType

_SCOPES = (ast.FunctionDef, ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


def recipe(cells: Sequence[str], name: str, given: Collection[str]) -> CodeType:
    """Working back from `name`, as far as the names that are `given`. Nothing in the result is rounded or seeded."""
    wanted, steps = {name}, list[ast.stmt]()
    for statement in (one for cell in reversed(cells) for one in reversed([*_statements(cell)])):
        bound: set[str] = set()
        reads = set(_reads(statement, bound))
        if wanted & (bound | reads & _changes(statement)):
            steps.insert(0, _Raw().visit(statement))
            if not (wanted := (wanted - bound | reads).difference(given)):
                break
    return compile(ast.fix_missing_locations(ast.Module(steps, [])), "<again>", "exec")


def _statements(source: str) -> Iterator[ast.stmt]:
    with suppress(SyntaxError, ValueError):
        for statement in ast.parse(source).body:
            match statement:
                case ast.Expr(
                    ast.Call(ast.Attribute(_, "run_cell_magic" | "run_line_magic"), [*_, ast.Constant(code)])
                ):
                    yield from _statements(str(code))  # as under %%time
                case _:
                    yield statement


def _reads(node: ast.AST, bound: set[str]) -> Iterator[str]:
    """The names that are read before they are set. Those that are set go into `bound`."""
    match node:
        case ast.Name(name, ast.Load()) | ast.AugAssign(ast.Name(name)) if name not in bound:
            yield name
        case ast.Name(name, ast.Store()) | ast.arg(name) | ast.FunctionDef(name) | ast.ClassDef(name):
            bound.add(name)
    inner = set(bound) if isinstance(node, _SCOPES) else bound
    first = [*getattr(node, "generators", ()), getattr(node, "iter", None), getattr(node, "value", None)]
    for child in sorted(ast.iter_child_nodes(node), key=lambda child: [*first, child].index(child)):
        yield from _reads(child, inner)


def _changes(statement: ast.stmt) -> set[str]:
    """The names whose values may be changed in place, as by `results.append(cash)` or `results[game] = cash`."""
    found = set()
    for node in () if isinstance(statement, ast.FunctionDef | ast.ClassDef) else ast.walk(statement):
        match node:
            case ast.Expr(ast.Call(ast.Attribute(owner))) | ast.Subscript(owner, _, ast.Store()):
                found.add(re.split(r"\W", ast.unparse(owner))[0])
    return found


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
