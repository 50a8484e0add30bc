"""Reading a notebook's cells from a file of any name, in any usual encoding or notebook format."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nbformat import v3
from nbformat.v4.convert import upgrade_cell

from doublesix.files import decode
from doublesix.repair.cells import Cell, without_pictures
from doublesix.statements.saved_run import SavedRun

MAX_MEGABYTES = 100
MAX_CELLS = 1000
MAX_CHARACTERS = 1_000_000

_OTHER_FORMATS = {
    r"%PDF": "a PDF",
    r"PK\x03\x04": "a zip archive or an office document",
    r"(?i)<(!doctype html|html)": "a web page",
    r"\{\\rtf": "a rich-text document",
}
_CP1252_BYTES = {ord(bytes([byte]).decode("cp1252", "ignore") or chr(byte)): byte for byte in range(128, 160)}


class UnreadableFile(Exception):
    """The message says why, and follows the file's name."""


class NoNotebook(UnreadableFile):
    """It is some other kind of file, rather than a broken notebook."""


class UnknownFile(NoNotebook):
    """Nothing more can be said of it."""


@dataclass
class HandedIn:
    path: Path
    cells: list[Cell]
    kernel: str
    notes: list[str]
    saved_run: SavedRun


def read(path: Path) -> HandedIn:
    text, encoding, bom = decode(_load(path))
    notes = ["A byte-order mark at the start of the file was skipped."] if bom else []
    if encoding != "utf-8":
        notes = [f"The file was read as {encoding}, since it is not in a notebook's usual encoding, UTF-8."]
    data = _parse(text)
    if not isinstance(data, dict) or not ("cells" in data or "worksheets" in data):
        raise NoNotebook("is JSON, but not a notebook")
    raw = data.get("cells")
    if raw is None:
        raw = _upgraded(data)
        notes.append("The notebook was converted from an older notebook format.")
    if not isinstance(raw, list) or not raw:
        raise UnreadableFile("is a notebook with no cells")
    if len(raw) > MAX_CELLS:
        raise UnreadableFile(f"has {len(raw):,} cells, and the limit is {MAX_CELLS:,}")
    cells = [_cell(cell) for cell in raw]
    if sum(len(without_pictures(cell.source)) for cell in cells) > MAX_CHARACTERS:
        raise UnreadableFile(f"has more than the limit of {MAX_CHARACTERS:,} characters in its cells")
    if any([_ungarble(cell) for cell in cells]):  # noqa: C419 (every cell must be visited)
        notes.append("Symbols that a wrong text encoding had garbled were restored.")
    return HandedIn(path, cells, _typed(_at(data, "metadata", "kernelspec", "name"), str), notes, SavedRun.of(raw))


def _load(path: Path) -> bytes:
    """A data file is turned away by its first bytes, however large it is."""
    try:
        if not path.is_file():
            raise NoNotebook("is not a file")
        with path.open("rb") as file:
            head = file.read(4096)
            _require_notebook(head.replace(b"\0", b"").decode("ascii", "ignore").lstrip(), path)
            if path.stat().st_size > MAX_MEGABYTES * 10**6:
                raise UnreadableFile(f"is over the limit of {MAX_MEGABYTES} MB, so its outputs need clearing")
            return head + file.read()
    except OSError as error:
        raise UnreadableFile(f"cannot be opened ({error.strerror})") from error


def _require_notebook(head: str, path: Path) -> None:
    named = ".ipynb" in path.name.lower()
    for pattern, kind in _OTHER_FORMATS.items():
        if re.match(pattern, head):
            raise NoNotebook(f"is {kind}, not a notebook")
    if named and not head:
        raise UnreadableFile("is empty, so the upload probably failed")
    if not head.startswith("{") or not (named or re.search('"(cells|worksheets|nbformat|kernelspec)"', head)):
        if path.suffix == ".py":
            raise NoNotebook("is a Python script, not a notebook")
        raise UnknownFile("is not a notebook")


def _parse(text: str) -> Any:
    text = text.strip("\0\x1a\ufeffï»¿ \t\r\n")  # also a BOM that was read as cp1252
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        if error.msg.startswith("Unterminated") or error.pos > len(text) - 6 and error.msg != "Extra data":
            raise UnreadableFile("ends in the middle of the notebook, so the upload was probably cut short") from error
        raise UnreadableFile(f"is damaged at line {error.lineno}, where it stops being valid JSON") from error
    except (RecursionError, ValueError) as error:
        raise UnreadableFile("holds data nested too deeply, or a number too long, to be read") from error


def _upgraded(notebook: dict[str, Any]) -> list[Any]:
    """The cells of format 3, without the random ids that nbformat gives them."""
    try:
        sheets = v3.to_notebook_json(notebook).worksheets
        return [{**upgrade_cell(cell), "id": ""} for sheet in sheets for cell in sheet.cells]
    except (AttributeError, LookupError, TypeError, ValueError, RecursionError, MemoryError) as error:
        raise UnreadableFile("is too damaged to be converted from an older notebook format") from error


def _cell(raw: Any) -> Cell:
    """Only what grading needs is taken, so nothing else in the file has to be valid."""
    if not isinstance(raw, dict):
        raise UnreadableFile("has something that is not a cell among its cells")
    source, kind = _text(raw.get("source")), raw.get("cell_type")
    tag = _typed(_at(raw, "metadata", "nbgrader"), dict)
    tag = {key: value for key, value in tag.items() if isinstance(value, str | int | float)}
    attachments = {
        _text(name): {_text(mime): _text(data) for mime, data in _typed(bundle, dict).items()}
        for name, bundle in _typed(raw.get("attachments"), dict).items()
    }
    return Cell(
        kind if kind in ("markdown", "raw") else "code",
        source.replace("\r\n", "\n").replace("\r", "\n"),
        _typed(raw.get("id") or _at(raw, "metadata", "id"), str),
        tag | {"grade_id": _typed(tag.get("grade_id"), str)},
        attachments,
    )


def _ungarble(cell: Cell) -> bool:
    """Undo UTF-8 having been read as Windows text and saved again, which turns "é" into "Ã©" and "π" into "Ï€"."""
    with suppress(UnicodeError):
        if re.search("[ÂÃÎÏâ]", cell.source):  # or else "2×½" would pass for garbled
            cell.source = cell.source.translate(_CP1252_BYTES).encode("latin-1").decode()
            _ungarble(cell)
            return True
    return False


def _text(value: Any) -> str:
    lines = value if isinstance(value, list) else [value]
    return "".join(line for line in lines if isinstance(line, str)).encode(errors="replace").decode()


def _typed(value: Any, kind: type) -> Any:
    return value if isinstance(value, kind) else kind()


def _at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = _typed(value, dict).get(key)
    return value
