"""A kernel's way out: messages to its supervisor, and the `sys.stdout` and `sys.stderr` that feed them."""

import io
import os
import sys
import tempfile
import threading
from typing import Any

from doublesix.running import wire

if sys.platform != "win32":
    import fcntl

_BATCH = 2**14
_RAW_KEPT = 2**20


class Outbox:
    """Sends text in batches, in order with everything else."""

    def __init__(self, fd: int) -> None:
        self._fd = fd
        self._lock = threading.RLock()
        self._name, self._size = "stdout", 0
        self._texts: list[str] = []
        self.forked = False
        # What child processes and compiled code write to descriptors 1 and 2 waits in these files.
        self._raw = {name: tempfile.TemporaryFile("w+b", 0) for name in ("stdout", "stderr")}  # noqa: SIM115
        for number, (name, file) in enumerate(self._raw.items(), 1):
            if sys.platform != "win32":
                fcntl.fcntl(file, fcntl.F_SETFL, os.O_APPEND)
            os.dup2(file.fileno(), number)
            setattr(sys, name, _Stream(self, name, number))
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=lambda: setattr(self, "forked", True))

    def write(self, name: str, text: str) -> None:
        if self.forked:
            self._raw[name].write(text.encode(errors="replace"))
            return
        if name != self._name:
            self.flush()
            self._name = name
        self._texts.append(text)
        self._size += len(text)
        if self._size > _BATCH:
            self.flush()

    def flush(self) -> None:
        if self._texts and not self.forked:
            with self._lock:
                count, self._size = len(self._texts), 0
                text = "".join(self._texts[:count])
                del self._texts[:count]
                for start in range(0, len(text), _RAW_KEPT):
                    wire.send(self._fd, {"kind": "stream", "name": self._name, "text": text[start : start + _RAW_KEPT]})

    def send(self, kind: str, **content: Any) -> None:
        if self.forked:
            return
        with self._lock:
            for name, file in self._raw.items():
                if os.fstat(file.fileno()).st_size:
                    file.seek(0)
                    self.write(name, file.read(_RAW_KEPT).decode(errors="replace"))
                    file.truncate(file.seek(0))
            self.flush()
            wire.send(self._fd, {"kind": kind, **content})


class _Stream(io.TextIOBase):
    encoding = "UTF-8"

    def __init__(self, outbox: Outbox, name: str, number: int) -> None:
        self._outbox, self.name, self._number = outbox, name, number

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text)}")
        self._outbox.write(self.name, text)
        return len(text)

    def flush(self) -> None:
        self._outbox.flush()

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._number
