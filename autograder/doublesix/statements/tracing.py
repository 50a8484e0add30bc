"""For probes: the statements of a notebook, and those of them that a variable comes from."""

import ast
import functools
from collections.abc import Collection, Iterator, Sequence

from doublesix.statements.effects import defined, effects
from doublesix.statements.parsing import parse


def statements(cells: Sequence[str]) -> list[ast.stmt]:
    """The top-level ones, also those under a magic. They are shared, so copy one before changing it."""
    return [node for cell in cells for node in _of(cell)]


def leading_to(cells: Sequence[str], name: str, given: Collection[str]) -> list[ast.stmt]:
    """In order, all that `name` is worked out by, going back as far as the names that are `given`."""
    wanted, found = {name}, list[ast.stmt]()
    for node in reversed(statements(cells)):
        if function := defined(node):
            changes = {function}
        else:
            changes = effects(node).binds | effects(node).alters | effects(node).called_on
        if wanted & changes:
            found.insert(0, node)
            if not (wanted := (wanted - effects(node).binds | effects(node).reads).difference(given)):
                break
    return found


@functools.lru_cache(256)
def _of(cell: str) -> list[ast.stmt]:
    try:
        return [one for node in parse(cell, "").body for one in _apart(node)]
    except (ValueError, RecursionError):
        return []


def _apart(node: ast.stmt) -> Iterator[ast.stmt]:
    match node:
        case ast.Expr(ast.Call(ast.Attribute(_, "run_cell_magic" | "run_line_magic"), [*_, ast.Constant(code)])):
            yield from _of(str(code))
        case ast.Assign([ast.Tuple([first, second])], ast.Tuple([one, other])):  # `a, b = x, y`, unless y needs a
            parts = [
                ast.copy_location(ast.Assign([name], value), node) for name, value in [(first, one), (second, other)]
            ]
            yield from [node] if effects(parts[0]).binds & effects(parts[1]).reads else parts
        case _:
            yield node
