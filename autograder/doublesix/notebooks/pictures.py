"""Pictures as `data:` addresses, so that a page needs no other file. In an <img>, even an SVG runs nothing."""

import base64
import mimetypes
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

KINDS = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/bmp", "image/svg+xml")
PASTED = re.compile(r"data:image/[\w+.-]+;base64,[A-Za-z0-9+/=]+")
LARGEST_MB = 10
"""Of one picture, and of all those that one cell shows."""


class NoPicture(Exception):
    def __init__(self, source: str, why: str) -> None:
        name = "" if source.startswith("data:") else unquote(source.removeprefix("attachment:"))[:200]
        super().__init__(" ".join(filter(None, ["The picture", name, f"{why}."])))


def of_bundle(bundle: Mapping[str, Any]) -> str:
    """From an output or an attachment. An SVG is text in the one, and usually base64 in the other."""
    for kind in KINDS:
        if isinstance(data := bundle.get(kind), str):
            if "<" in data:
                return _address(kind, data.encode(errors="replace"))
            return f"data:{kind};base64,{re.sub('[^A-Za-z0-9+/=]+', '', data)}"
    return ""


def find(source: str, attachments: Mapping[str, Any], folder: Path | None) -> str:
    if source.startswith(tuple(f"data:{kind}" for kind in KINDS)):
        return source
    if source.startswith("attachment:"):
        name = source.removeprefix("attachment:")
        bundles = (attachments.get(spelling, {}) for spelling in (name, unquote(name), quote(name)))
        if address := next(filter(None, map(of_bundle, bundles)), ""):
            return address
        raise NoPicture(source, "is not in the notebook")
    if re.match(r"(?i)https?:|//", source):
        raise NoPicture(source, "is on the web, and is not loaded")
    return _of_file(source, folder)


def _of_file(source: str, folder: Path | None) -> str:
    try:
        path = (folder / unquote(source.partition("?")[0])).resolve() if folder else None
        if not (folder and path and path.is_relative_to(folder.resolve()) and path.is_file()):
            raise NoPicture(source, "was not handed in")
        if (kind := mimetypes.guess_type(path)[0] or "") not in KINDS:
            raise NoPicture(source, "is of a kind that cannot be shown here")
        if path.stat().st_size > LARGEST_MB * 1e6:
            raise NoPicture(source, f"is over {LARGEST_MB} MB")
        return _address(kind, path.read_bytes())
    except (OSError, ValueError, RuntimeError):
        raise NoPicture(source, "cannot be read") from None


def _address(kind: str, data: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(data).decode()}"
