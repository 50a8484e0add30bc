"""How Python code is built, in pieces that outlast renaming, reordering and the usual small rewritings."""

import ast
import builtins
from collections import defaultdict
from collections.abc import Iterator
from copy import deepcopy
from typing import Any

from doublesix.repair import code

_OPPOSITE: dict[type, type] = {ast.NotEq: ast.Eq, ast.NotIn: ast.In, ast.IsNot: ast.Is}
_UNORDERED = {"BinOp Add", "BinOp Mult", "BoolOp And", "BoolOp Or", "Compare Eq", "IfExp", "Call"}


def shapes(source: str) -> set[str]:
    """Code that is not Python, or is too deep or has numbers too long to write out, has none."""
    try:
        tree = deepcopy(code.parse(source))  # which is cached
        return set(_Shapes(_Plain().visit(tree)).within(tree, "")) if tree else set()
    except (RecursionError, ValueError):
        return set()


class _Shapes:
    def __init__(self, tree: ast.AST) -> None:
        self.values = defaultdict[str, list[ast.AST]](list)
        """All that each name is given."""
        for node in ast.walk(tree):
            match node:
                case ast.Assign([target, *_], value) | ast.For(target, value) | ast.comprehension(target, value):
                    for name in getattr(target, "elts", [target]):
                        self.values[getattr(name, "id", "")].append(value)
                case ast.arg(name):
                    self.values[name].append(node)
        self.once = {name: one for name, (one, *more) in self.values.items() if isinstance(one, ast.expr) and not more}

    def within(self, node: ast.AST, guard: str) -> Iterator[str]:
        """Each piece to three depths, and each statement with the condition that it is under."""
        if isinstance(node, ast.expr | ast.stmt | ast.keyword):
            yield from (self.shape(node, depth) for depth in (1, 2, 3))
        if isinstance(node, ast.stmt):
            yield from (f"{self.shape(node, depth)} under {guard}" for depth in (2, 3))
        for field, value in [("terms", [*_parts(node)])] if isinstance(node, ast.BinOp) else ast.iter_fields(node):
            inner = guard
            if field in ("body", "orelse") and isinstance(node, ast.If | ast.While):
                inner = self.condition(node.test, field == "body")
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST) and not isinstance(child, ast.Name):
                    yield from self.within(child, inner)

    def condition(self, test: ast.expr, holds: bool, named: bool = False) -> str:
        """The same however it is turned round."""
        match test:
            case ast.Name(name) if name in self.once and not named:
                return self.condition(self.once[name], holds, named=True)
            case ast.UnaryOp(ast.Not(), operand):
                return self.condition(operand, not holds, named)
            case ast.BoolOp(op, parts):
                return f"{isinstance(op, ast.And) == holds} {sorted(self.condition(p, holds, named) for p in parts)}"
            case ast.Compare(left, [ast.Lt()], [right]):
                return self.condition(ast.Compare(right, [ast.LtE()], [left]), not holds)
            case ast.Compare(_, [sign]) if type(sign) in _OPPOSITE:
                holds = not holds
        return f"{holds} {self.shape(test, 2)}"

    def shape(self, node: ast.AST, depth: int) -> str:
        """A name that is given a value once stands for that value."""
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            node = self.once.get(node.id, node)
        match node:
            case ast.Name(name):
                return name if name in vars(builtins) and name not in self.values else "$"
            case ast.Constant(constant):
                return '"' if isinstance(constant, str) else repr(constant)
            case ast.Attribute(_, name) if not depth:
                return name
        if not depth and not _is_literal(node):
            return "$"
        parts = [self.shape(part, max(depth - 1, 0)) for part in _parts(node)]
        label = _label(node)
        return f"{label}({' '.join(sorted(parts) if label in _UNORDERED else parts)})"


def _label(node: ast.AST) -> str:
    match node:
        case ast.Attribute(_, name) | ast.keyword(str(name)):
            return f".{name}"
    operators = [node.op] if hasattr(node, "op") else getattr(node, "ops", [])
    return " ".join(_OPPOSITE.get(type(one), type(one)).__name__ for one in (node, *operators))


def _is_literal(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant | ast.Tuple | ast.UnaryOp) and all(map(_is_literal, _parts(node)))


def _parts(node: ast.AST) -> Iterator[ast.AST]:
    """Without the statements in it. A sum's parts are all its terms."""
    for part in ast.iter_child_nodes(node):
        if isinstance(part, ast.BinOp) and _label(node) == _label(part) == "BinOp Add":
            yield from _parts(part)
        elif isinstance(part, ast.expr | ast.keyword | ast.comprehension):
            yield part


class _Plain(ast.NodeTransformer):
    """Chooses one way to write what can be written in several, and drops what does nothing but show."""

    def visit(self, node: ast.AST) -> Any:
        match self.generic_visit(node):
            case ast.Import() | ast.ImportFrom() | ast.Expr(ast.Constant() | ast.Name()):
                return []
            case ast.Expr(ast.Call(ast.Name("print"), shown)):
                return [ast.Expr(one) for one in shown if not _is_literal(one) and not isinstance(one, ast.Name)]
            case ast.List(items) | ast.Set(items):
                return ast.Tuple(items, ast.Load())
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
                return [ast.Assign([target], value) for target, value in zip(targets, values, strict=False)]
            case ast.AugAssign(ast.Name(name) as target, op, value):
                return ast.Assign([target], ast.BinOp(ast.Name(name, ast.Load()), op, value))
            case ast.Compare(left, [ast.Gt()], [ast.Constant(int(number))]) if number:
                return ast.Compare(ast.Constant(number + 1), [ast.LtE()], [left])
            case ast.Compare(left, [ast.Gt() | ast.GtE() as sign], [right]):
                return ast.Compare(right, [ast.Lt() if isinstance(sign, ast.Gt) else ast.LtE()], [left])
        return node
