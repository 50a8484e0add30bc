"""Linux's Landlock, through which a process gives up access to files, TCP and signals for itself and its children."""

import ctypes
import os
import stat
import struct
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

EXECUTE, WRITE_FILE, READ_FILE, LIST = 1, 2, 4, 8
_MAKE_DEVICE, _TRUNCATE, _IOCTL = 1 << 6 | 1 << 11, 1 << 14, 1 << 15
READ = EXECUTE | READ_FILE | LIST
WRITE = (1 << 17) - 1 & ~_MAKE_DEVICE
_ON_A_FILE = EXECUTE | WRITE_FILE | READ_FILE | _TRUNCATE | _IOCTL

TRUNCATION, TCP, SIGNALS, UNIX_SOCKETS = 3, 4, 6, 9
"""The first version of Landlock that governs each."""
_RIGHTS = {1: 13, 2: 14, TRUNCATION: 15, 5: 16, UNIX_SOCKETS: 17}
"""How many kinds of file access are known from each version on."""
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446


def call(function: str, *arguments: Any) -> int:
    """Call the C library, raising OSError on failure."""
    widened = [ctypes.c_long(argument) if isinstance(argument, int) else argument for argument in arguments]
    result = getattr(ctypes.CDLL(None, use_errno=True), function)(*widened)
    if result < 0:
        raise OSError(ctypes.get_errno(), f"{function}: {os.strerror(ctypes.get_errno())}")
    return result


def version() -> int:
    """Zero where there is no Landlock."""
    if sys.platform == "linux":
        with suppress(OSError):
            return call("syscall", _CREATE_RULESET, None, 0, 1)
    return 0


def restrict(grants: Iterable[tuple[Path, int]], abi: int) -> None:
    """Keep only these rights, each over a file or everything beneath a folder. A path that is absent is skipped."""
    known = (1 << max(count for first, count in _RIGHTS.items() if first <= abi)) - 1
    handled = struct.pack("=QQQ", known, 3 if abi >= TCP else 0, 3 if abi >= SIGNALS else 0)
    ruleset = call("syscall", _CREATE_RULESET, handled, len(handled), 0)
    add_rule = ctypes.CDLL(None).syscall
    for path, rights in grants:
        with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
            fd = os.open(path, os.O_PATH)
            rights &= known if stat.S_ISDIR(os.fstat(fd).st_mode) else known & _ON_A_FILE
            add_rule(_ADD_RULE, ruleset, 1, struct.pack("=Qi", rights, fd), 0)
            os.close(fd)
    call("syscall", _RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)
