"""The saved outputs that chance decided, and which no two runs should therefore share."""

import ast
import hashlib
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from doublesix.files import decode
from doublesix.repair import code

_DRAWS = re.compile(r"\b(random|secrets|default_rng|rvs|sample)\b")
_SEEDED = re.compile(
    r"\b(seed|default_rng|Random|RandomState|SeedSequence|PCG64|MT19937|Philox|SFC64)\(\s*(?!\)|None)"
    r"|\b(random_state|seed)\s*=\s*\d"
)
_FIGURE = re.compile(r"(?<![\w.])\d[\d,.]{2,}\d")


class Output(NamedTuple):
    """All that one cell showed. Its words are left out, since a copy's may have been edited."""

    figures: tuple[str, ...]
    """The numbers with three significant digits or more that are not in the code."""
    pictures: tuple[str, ...]

    @property
    def beyond_luck(self) -> bool:
        """A few figures may all follow from one estimate, which two honest runs can share."""
        return bool(self.pictures) or len(set(self.figures)) >= 8


def saved_cells(path: Path) -> list[Any]:
    """Of a notebook that `repair` has read. It keeps no outputs."""
    text = decode(path.read_bytes())[0]
    cells = json.JSONDecoder(strict=False).raw_decode(text, text.index("{"))[0].get("cells")
    return cells or []


def by_chance(cells: list[Any]) -> dict[Output, tuple[str, str]]:
    """Each with the cell's code and what it showed. A notebook that sets a seed anywhere has none."""
    runs = list(_runs(cells))
    if not any(text or pictures for _, text, pictures in runs):
        return {}
    everything = re.sub("#.*", "", "\n".join(source for source, _, _ in runs))
    if _SEEDED.search(everything) or not _DRAWS.search(everything):
        return {}
    found, random, typed = {}, set[str](), set(_FIGURE.findall(everything))
    for source, text, pictures in runs:
        shows_chance = False
        for statement in getattr(code.parse(source), "body", []):
            words = {word for node in ast.walk(statement) for word in _words(node)}
            if words & random or any(map(_DRAWS.fullmatch, words)):
                random |= _bound(statement)
                shows_chance |= _shows(statement)
        figures = tuple(figure for figure in _FIGURE.findall(text) if figure not in typed and _is_precise(figure))
        if shows_chance and (figures or pictures):
            found[Output(figures, pictures)] = f"{source}\n\n", text + "[a picture]\n" * len(pictures)
    return found


def _is_precise(figure: str) -> bool:
    return len(re.sub(r"\D", "", figure).strip("0")) >= 3


def _shows(statement: ast.stmt) -> bool:
    """Whether it may print or draw, which a definition and a loop that only collects do not."""
    acts = any(isinstance(node, ast.Expr) and not _bound(node) for node in ast.walk(statement))
    return acts and not isinstance(statement, ast.FunctionDef | ast.ClassDef)


def _words(node: ast.AST) -> list[str]:
    match node:
        case ast.Name(word) | ast.Attribute(attr=word) | ast.alias(word) | ast.ImportFrom(str(word)):
            return word.split(".")
    return []


def _bound(statement: ast.stmt) -> set[str]:
    """The names that may hold something random after it, as `results` does after `results.append(roll())`."""
    match statement:
        case ast.FunctionDef(name) | ast.ClassDef(name):
            return {name}
        case ast.Import(names) | ast.ImportFrom(_, names):
            return {alias.asname or alias.name for alias in names}
    bound = set()
    for node in ast.walk(statement):
        match node:
            case (
                ast.Name(name, ast.Store())
                | ast.Subscript(ast.Name(name), _, ast.Store())
                | ast.Attribute(ast.Name(name), "append" | "extend")
            ):
                bound.add(name)
    return bound


def _runs(cells: list[Any]) -> Iterator[tuple[str, str, tuple[str, ...]]]:
    """Each code cell's source, the text that it showed, and a digest of each picture."""
    for cell in (cell for cell in cells if cell.get("cell_type") == "code"):
        text, pictures = "", []
        for output in cell["outputs"] if isinstance(cell.get("outputs"), list) else []:
            match output:
                case {"data": {"image/png": picture} | {"image/jpeg": picture} | {"image/svg+xml": picture}}:
                    pictures.append(hashlib.sha256("".join(_text(picture).split()).encode()).hexdigest())
                case {"name": "stdout", "text": shown} | {"data": {"text/plain": shown}}:
                    text += _text(shown).rstrip("\n") + "\n"
        yield _text(cell.get("source")), text, tuple(pictures)


def _text(value: Any) -> str:
    return "".join(map(str, value if isinstance(value, list) else [value or ""])).encode(errors="replace").decode()
