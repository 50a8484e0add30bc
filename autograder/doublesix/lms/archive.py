"""The files of a download, zipped or not. Nothing is written here, and no link is followed."""

import io
import math
import os
import re
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import IO

from charset_normalizer import from_bytes

from doublesix.errors import Problem, Refusal

MB = 2**20
MAX_FILE = 100 * MB
MAX_DEPTH = 3
"""Of zips within the download."""
MAX_NAME = 600

_LITTER = re.compile(
    r"(^|/)(__MACOSX|\.ipynb_checkpoints|\.virtual_documents|__pycache__|\.git|\.DS_Store|Thumbs\.db|desktop\.ini"
    r"|\._[^/]*|~\$[^/]*)(/|$)",
    re.IGNORECASE,
)
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, NotImplementedError, OverflowError)
_LINK = "it is a link or a device, and those are never followed"


@dataclass
class Quota:
    """What may still be unpacked, going by the sizes that an archive declares. Reading holds it to them."""

    files: int = 50_000
    megabytes: int = 2000
    within: "Quota | None" = None
    _spent: list[int] = field(default_factory=lambda: [0, 0])

    def spend(self, files: int, size: int) -> None:
        files_then, size_then = self._spent[0] + files, self._spent[1] + size
        if files_then > self.files or size_then > self.megabytes * MB:
            raise Problem(f"it is past the limit of {self.files:,} files or {self.megabytes:,} MB unpacked")
        if self.within:
            self.within.spend(files, size)
        self._spent = [files_then, size_then]

    def for_one_student(self) -> "Quota":
        return Quota(2000, 200, self)


@dataclass(eq=False)
class File:
    name: str
    """Within its folder or archive, with forward slashes."""
    size: int
    open: Callable[[], IO[bytes]]
    obstacle: str = ""
    zipped_at: float | None = None
    """The date in the archive, as a number that sorts."""
    inside: "File | None" = None

    def __post_init__(self) -> None:
        if self.bad_name:
            self.obstacle = f"its name would lead out of the folder, or is past the limit of {MAX_NAME} characters"
        elif self.size > MAX_FILE:
            self.obstacle = f"it is past the limit of {MAX_FILE // MB} MB for one file"

    @property
    def bad_name(self) -> bool:
        return len(self.name) > MAX_NAME or bool(re.search(r"^/|^[A-Za-z]:/|(^|/)\.\.(/|$)", self.name))

    @property
    def shown(self) -> str:
        name = "".join(char if char.isprintable() else " " for char in self.name[:MAX_NAME])
        return f"{self.inside.shown}/{name}" if self.inside else name

    @property
    def depth(self) -> int:
        return self.inside.depth + 1 if self.inside else 0

    def read(self, limit: int = MAX_FILE) -> bytes:
        if self.obstacle:
            raise Problem(self.obstacle)
        try:
            with self.open() as stream:
                return stream.read(min(limit, self.size + 1))
        except _DAMAGE as error:
            raise Problem(f"it cannot be read ({error})") from error

    @cached_property
    def head(self) -> bytes:
        try:
            return self.read(4096)
        except Problem:
            return b""

    @property
    def is_zip(self) -> bool:
        """Word documents and NumPy's files are zips too, but are not meant as such."""
        suffix = PurePosixPath(self.name).suffix.lower()
        return suffix == ".zip" or (suffix in ("", ".ipynb") and self.head.startswith(b"PK\x03\x04"))

    @property
    def is_notebook(self) -> bool:
        start = rb'\W*\{.*"(cells|nbformat|worksheets)"\s*:'
        return self.name.lower().endswith(".ipynb") or bool(re.match(start, self.head.replace(b"\0", b""), re.DOTALL))


def is_litter(name: str) -> bool:
    return bool(_LITTER.search(name))


@contextmanager
def open_download(path: Path, quota: Quota) -> Iterator[list[File]]:
    """A folder, a zip, or one loose file."""
    try:
        if path.is_dir():
            yield list(walk(path, quota))
        elif not path.is_file():
            raise Problem("there is no such file or folder")
        elif (loose := _on_disk(path.resolve(), path.name)).is_zip or zipfile.is_zipfile(path):
            with _open_zip(path) as archive:
                yield _members(archive, quota, None)
        else:
            yield [loose]
    except Problem as error:
        raise Refusal(
            f"{path} cannot be collected: {error}. Check the path, or download it again, in parts if it is large."
        ) from error


def unpack(file: File, quota: Quota) -> list[File]:
    if file.depth >= MAX_DEPTH:
        raise Problem(f"it is past the limit of {MAX_DEPTH} zips within one another")
    return _members(_open_zip(io.BytesIO(file.read())), quota, file)


def _open_zip(source: Path | io.BytesIO) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(source)
    except _DAMAGE as error:
        raise Problem("it is damaged, cut short, or no zip") from error


def _members(archive: zipfile.ZipFile, quota: Quota, inside: File | None) -> list[File]:
    entries = [info for info in archive.infolist() if not info.filename.endswith(("/", "\\"))]
    quota.spend(len(entries), sum(info.file_size for info in entries))
    if any(info.flag_bits & 1 for info in entries):
        raise Problem("it is locked with a password")
    files = []
    for info in entries:
        name, obstacle = info.filename.encode("utf-8" if info.flag_bits & 0x800 else "cp437"), ""
        if stat.S_IFMT(info.external_attr >> 16) not in (0, stat.S_IFREG):
            obstacle = _LINK
        elif info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            obstacle = "it is compressed in an unusual way, so unpack it by hand"
        date = float("{}{:02}{:02}{:02}{:02}{:02}".format(*info.date_time))
        files.append(File(_tidy(name), info.file_size, partial(archive.open, info), obstacle, date, inside))
    return files


def walk(root: Path, quota: Quota) -> Iterator[File]:
    def unreadable(error: OSError) -> None:
        raise Problem(f"{error.filename} cannot be read")

    for folder, folders, names in os.walk(root, onerror=unreadable):
        folders.sort()
        for name in sorted(names + [name for name in folders if Path(folder, name).is_symlink()]):
            path = Path(folder, name)
            file = _on_disk(path, path.relative_to(root).as_posix())
            quota.spend(1, 0 if file.obstacle else file.size)
            yield file


def _on_disk(path: Path, name: str) -> File:
    status = path.lstat()
    obstacle = "" if stat.S_ISREG(status.st_mode) else _LINK
    return File(_tidy(os.fsencode(name)), status.st_size, lambda: path.open("rb"), obstacle)


def _tidy(raw: bytes) -> str:
    """The zip standard says cp437, but many programs write UTF-8 without saying so."""
    name = str(from_bytes(raw, cp_isolation=["utf_8", "cp437"], threshold=math.inf).best())
    return str(PurePosixPath(unicodedata.normalize("NFC", name).replace("\\", "/")))
