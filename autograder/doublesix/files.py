"""Reading text as people save it, and writing files so that a crash leaves the old or the new one."""

import codecs
import math
import os
import shutil
import stat
import tempfile
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from charset_normalizer import from_bytes

_NARROW = {"utf_8": 2, "cp1252": 3, "latin_1": 4}
_ANY = {"utf_32_le": 0, "utf_32_be": 0, "utf_16_le": 1, "utf_16_be": 1} | _NARROW
"""Ranked, since the library by itself takes a short text in UTF-8, such as "≈0.49", for cp1252."""


def decode(data: bytes) -> tuple[str, str, bytes]:
    """Return (text, encoding, BOM), such that `BOM + text.encode(encoding)` is the data again."""
    ranks = _ANY if 0 in data[:20] else _NARROW
    readings = from_bytes(data, cp_isolation=[*ranks], threshold=math.inf, preemptive_behaviour=False)
    encoding = min(readings, key=lambda one: (str(one)[:1] != "\ufeff", ranks[one.encoding])).encoding
    text = data.decode(encoding)
    bom = "\ufeff".encode(encoding) if text.startswith("\ufeff") else b""
    return text.removeprefix("\ufeff"), codecs.lookup(encoding).name, bom


def write_atomically(path: Path, data: str | bytes) -> None:
    """Replace `path` in one step, making its folder if need be. Text is written as UTF-8."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        draft.write_bytes(data.encode(errors="replace") if isinstance(data, str) else data)
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def swap_in(new: Path, place: Path, old: Path) -> None:
    """Move the folder `new` to `place`. What was there moves to `old`, replacing what that held."""
    for folder in place, old:
        folder.parent.mkdir(parents=True, exist_ok=True)
    if place.exists():
        remove_tree(old)
        shutil.move(place, old)
    shutil.move(new, place)


def remove_tree(folder: Path) -> None:
    """Remove a folder of ours if it exists, whatever permissions its contents were given."""
    shutil.rmtree(folder, ignore_errors=True)
    if folder.exists():
        folder.chmod(stat.S_IRWXU)
        for parent, folders, files in os.walk(folder):
            for path in (Path(parent, name) for name in folders + files):
                if not path.is_symlink():
                    path.chmod(stat.S_IRWXU)
        shutil.rmtree(folder)


def copy_files(files: Mapping[str, Path], folder: Path) -> None:
    for name, path in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, folder / name)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="doublesix-") as folder:
        yield Path(folder).resolve()
