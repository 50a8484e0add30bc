"""The two folders that a notebook may write in: its own, and a home for temporary files."""

import os
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import suppress

from doublesix.running.jobs import Limits

_DEEPEST = 40


class Scratch:
    def __init__(self, folder: str, limits: Limits) -> None:
        self.folder, self.limits = folder, limits
        self.given = {path: _size(info) for path, info, _ in _walk(folder)}
        self.home = os.path.realpath(tempfile.mkdtemp(prefix="doublesix-home-"))

    def overfull(self) -> bool:
        size = -sum(self.given.values())
        for count, (_, info, depth) in enumerate(self._everything(), 1 - len(self.given)):
            size += _size(info)
            if count > self.limits.files or size >= self.limits.disk_mb * 2**20 or depth > _DEEPEST:
                return True
        return False

    def disk_is_full(self) -> bool:
        return any(shutil.disk_usage(folder).free < 2**20 for folder in (self.folder, self.home))

    def reset(self) -> None:
        """Remove what the notebook made, so that its cells can run again as they first did."""
        for path, info, _ in self._everything():
            if path not in self.given:
                self._remove(path, info)
            elif _size(info) - self.given[path] > self.limits.disk_mb * 2**19:
                self.given.pop(path)  # One of the assignment's own files was flooded.
                self._remove(path, info)

    def close(self) -> None:
        """Leave only plain files and folders, since whoever copies a link would copy what it points to."""
        for path, info, _ in _walk(self.folder):
            if path not in self.given and not (stat.S_ISREG(info.st_mode) or stat.S_ISDIR(info.st_mode)):
                self._remove(path, info)
        shutil.rmtree(self.home, ignore_errors=True)

    def _everything(self) -> Iterator[tuple[str, os.stat_result, int]]:
        yield from _walk(self.folder)
        yield from _walk(self.home)

    def _remove(self, path: str, info: os.stat_result) -> None:
        with suppress(OSError):
            if not stat.S_ISDIR(info.st_mode):
                os.unlink(path)
                return
            # Folders are emptied by moving their contents up, so that no depth of nesting is too much.
            with tempfile.TemporaryDirectory(dir=os.path.dirname(path)) as bin_:
                pending = [path]
                for number, folder in enumerate(pending):
                    for entry in list(os.scandir(folder)):
                        if entry.is_dir(follow_symlinks=False):
                            pending.append(os.path.join(bin_, f"{number}-{len(pending)}"))
                            os.chmod(entry.path, 0o700)
                            os.rename(entry.path, pending[-1])
                    shutil.rmtree(folder)


def _walk(folder: str, depth: int = 1) -> Iterator[tuple[str, os.stat_result, int]]:
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            with suppress(OSError):
                info = entry.stat(follow_symlinks=False)
                is_folder = stat.S_ISDIR(info.st_mode)
                needed = stat.S_IRWXU if is_folder else stat.S_IRUSR if stat.S_ISREG(info.st_mode) else 0
                if needed & ~info.st_mode:
                    os.chmod(entry.path, info.st_mode | needed)
                yield entry.path, info, depth
                if is_folder and depth <= _DEEPEST:
                    yield from _walk(entry.path, depth + 1)


def _size(info: os.stat_result) -> int:
    return max(info.st_size, getattr(info, "st_blocks", 0) * 512)
