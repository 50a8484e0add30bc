"""Reading text as people save it, and writing files so that a crash leaves the old or the new one."""

import codecs
import os
import shutil
import stat
import tempfile
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

_BOMS = [
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF8, "utf-8"),
]


def decode(data: bytes) -> tuple[str, str, bytes]:
    """Return (text, encoding, BOM), such that `BOM + text.encode(encoding)` is the data again.

    Raises UnicodeDecodeError where the data contradicts its own BOM.
    """
    for bom, encoding in _BOMS:
        if data.startswith(bom):
            return data[len(bom) :].decode(encoding), encoding, bom
    head = data[:400]
    wide = ["utf-16-le" if head[1::2].count(0) > head[::2].count(0) else "utf-16-be"]
    for encoding in [*(wide if head.count(0) > len(head) // 4 else []), "utf-8", "cp1252"]:
        try:
            return data.decode(encoding), encoding, b""
        except UnicodeDecodeError:
            continue
    return data.decode("latin-1"), "latin-1", b""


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
    folder = Path(tempfile.mkdtemp(prefix="doublesix-")).resolve()
    try:
        yield folder
    finally:
        remove_tree(folder)
