"""Letting a function go on past a missing library that would have given it nothing, such as a beep or a download."""

import ast

from doublesix.statements.parsing import parted

GUARD = "_doublesix_passes_over"
"""The builtin that is asked, with the exception in hand, whether to go on."""

_HANDLER = f"try: pass\nexcept Exception:\n    if not {GUARD}({{!r}}): raise"


def guarded(cell: ast.Module) -> ast.Module:
    """Guard each `library.call(...)` whose result is dropped, and each import that only such calls use."""
    for function in [node for node in cell.body if isinstance(node, ast.FunctionDef)]:
        nodes = list(ast.walk(function))
        imported = {_bound(node) for node in nodes if isinstance(node, ast.alias)}
        calls = {node: root for node in nodes if (root := _called_on(node))}
        roots = set(calls.values())
        needed = {node.id for node in nodes if isinstance(node, ast.Name) and node not in roots}
        needed.update(name for node in nodes if isinstance(node, ast.Global) for name in node.names)
        _guard(function, set(calls), imported - needed)
    return cell


def _guard(holder: ast.stmt, calls: set[ast.AST], optional: set[str]) -> None:
    """What the student has put under `try` is theirs to handle."""
    for body in getattr(holder, "body", []), getattr(holder, "orelse", []):
        body[:] = [part for node in body for part in parted(node)]
        for at, node in enumerate(body):
            if node in calls:
                body[at] = _tried(node, "")
            elif isinstance(node, ast.Import | ast.ImportFrom) and (name := _bound(node.names[0])) in optional:
                body[at] = _tried(node, name)
            elif isinstance(node, ast.If | ast.For | ast.While | ast.With):
                _guard(node, calls, optional)


def _tried(node: ast.stmt, unbound: str) -> ast.stmt:
    (attempt,) = ast.parse(_HANDLER.format(unbound)).body
    for part in ast.walk(attempt):
        ast.copy_location(part, node)
    vars(attempt)["body"] = [node]
    return attempt


def _called_on(node: ast.AST) -> ast.Name | None:
    match node:
        case ast.Expr(ast.Call(ast.Attribute(ast.Name() as root))):
            return root
    return None


def _bound(alias: ast.alias) -> str:
    return (alias.asname or alias.name).partition(".")[0]
