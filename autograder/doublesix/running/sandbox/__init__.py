"""What a kernel may touch, and what this system cannot prevent."""

import ctypes
import mmap
import os
import signal
import site
import struct
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from doublesix.running.jobs import Limits
from doublesix.running.launch import PACKAGE, Setup
from doublesix.running.sandbox import landlock, seccomp
from doublesix.running.sandbox.landlock import LIST, READ, WRITE

_SYSTEM = """
/usr /bin /sbin /lib /lib32 /lib64 /nix/store /gnu/store /dev/random /dev/urandom /dev/zero /var/cache/fontconfig
/etc/alternatives /etc/debian_version /etc/fonts /etc/group /etc/ld.so.cache /etc/locale.alias /etc/localtime
/etc/matplotlibrc /etc/mime.types /etc/nsswitch.conf /etc/os-release /etc/passwd /etc/ssl/openssl.cnf /etc/timezone
/proc/cpuinfo /proc/loadavg /proc/meminfo /proc/stat /sys/devices/system/cpu
"""
_IN_AN_ENVIRONMENT = ("bin", "lib", "lib64", "libexec", "include", "share", "pyvenv.cfg")
_SET_PDEATHSIG, _SET_NO_NEW_PRIVS = 1, 38
_CAPABILITIES_V3, _DAC_OVERRIDE = 0x20080522, 1 << 1


def abi(limits: Limits) -> int:
    """The version of Landlock to use."""
    return min(landlock.version(), limits.landlock) if limits.sandbox else 0


def unprotected(limits: Limits) -> list[str]:
    version, filtered = abi(limits), limits.sandbox and seccomp.available()
    gaps = {
        "a notebook can read and change any file that you can, the answers and the gradebook included": not version,
        "a notebook can use the network": not filtered,
        "a notebook can change the permissions and dates of your files": version and not filtered,
        "a notebook can signal the grader": version < landlock.SIGNALS and not filtered,
        "a notebook can signal programs that started after it, such as other notebooks": (
            version < landlock.SIGNALS and filtered
        ),
        "a process that a notebook detaches can outlive it": sys.platform != "linux",
    }
    return [gap for gap, is_open in gaps.items() if is_open]


class Sandbox:
    """Planned once, when the libraries have been imported, and entered by each kernel."""

    def __init__(self, setup: Setup, fonts: list[str]) -> None:
        self.setup, self.abi = setup, abi(setup.limits)
        self.filtered = setup.limits.sandbox and seccomp.available()
        self.readable = list(_readable(setup, fonts)) if self.abi else []

    def enter(self, folder: Path, home: Path) -> None:
        if sys.platform != "linux":
            return
        landlock.call("prctl", _SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
        _set_backstops(self.setup.limits)
        if self.abi or self.filtered:
            landlock.call("prctl", _SET_NO_NEW_PRIVS, 1, 0, 0, 0)
            _drop_capabilities()
        if self.abi:
            own = [(folder, WRITE), (home, WRITE), (Path(os.devnull), WRITE), (Path("/proc/self"), READ)]
            landlock.restrict(self.readable + own, self.abi)
            _keep_semaphores_private()
            # Were a library out of reach, its next lazy import would be charged to the student.
            for library in ("os", "numpy", "pandas", "matplotlib", "IPython"):
                open(str(sys.modules[library].__file__), "rb").close()
        if self.filtered:
            seccomp.install(self.abi, self.setup.grader)


def _readable(setup: Setup, fonts: list[str]) -> Iterator[tuple[Path, int]]:
    checkout = [PACKAGE.parent.parent] if PACKAGE.parent.name == "autograder" else []
    secret = [PACKAGE, *checkout, *setup.hidden, *([setup.checks] if setup.checks else [])]
    hidden = {path.resolve() for path in (*secret, Path("~").expanduser(), Path(tempfile.gettempdir()))}
    imports = {Path(path).resolve() for path in sys.path if os.path.isabs(path)}
    prefixes = {sys.prefix, sys.base_prefix, sys.exec_prefix, sys.base_exec_prefix}
    # Python's own folders are readable wherever they lie. Other importable ones are not if they lie in the course.
    roots = {
        *map(Path, (*_SYSTEM.split(), *site.getsitepackages(), *fonts, *setup.limits.readable)),
        *(Path(prefix, part) for prefix in prefixes for part in _IN_AN_ENVIRONMENT),
        *(path for path in imports if not any(map(path.is_relative_to, secret))),
    }
    kept: list[Path] = []
    for root in sorted({root.resolve() for root in roots}):
        # A root inside another is named again only if a hidden folder lies between them.
        outer = next((path for path in reversed(kept) if root.is_relative_to(path)), None)
        if outer is None or any(root.is_relative_to(path) and path.is_relative_to(outer) for path in hidden):
            kept.append(root)
            yield from _around(root, hidden, imports)


def _around(path: Path, hidden: set[Path], imports: set[Path]) -> Iterator[tuple[Path, int]]:
    """Landlock can only allow, so a tree with something hidden in it is allowed branch by branch."""
    inside = {place for place in hidden if place.is_relative_to(path)}
    if not inside:
        yield path, READ
    elif path not in inside:
        if path in imports:  # Python must list a folder to import from it.
            yield path, LIST
        with suppress(OSError):
            for child in path.iterdir():
                if not child.is_symlink():
                    yield from _around(child, inside, imports)


def _set_backstops(limits: Limits) -> None:
    """Hard ceilings, well above the supervisor's limits, on what can happen between two of its looks."""
    import resource

    held = int(Path("/proc/self/statm").read_bytes().split()[5]) * mmap.PAGESIZE
    tasks = int(Path("/proc/loadavg").read_bytes().split()[3].partition(b"/")[2])
    ceilings = {
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_DATA: held + (limits.memory_mb + 1024) * 2**20,
        resource.RLIMIT_FSIZE: limits.disk_mb * 2**20,
        resource.RLIMIT_NPROC: tasks + 2048 + limits.processes,
    }
    for kind, ceiling in ceilings.items():
        hard = resource.getrlimit(kind)[1]
        ceiling = int(ceiling if hard == resource.RLIM_INFINITY else min(ceiling, hard))
        resource.setrlimit(kind, (ceiling, ceiling))


def _drop_capabilities() -> None:
    """Root keeps only its right to files of other owners, such as their Python, and Landlock bounds that."""
    header = ctypes.create_string_buffer(struct.pack("=Ii", _CAPABILITIES_V3, 0))
    held = ctypes.create_string_buffer(24)
    landlock.call("capget", header, held)
    kept = struct.unpack_from("=I", held)[0] & _DAC_OVERRIDE
    landlock.call("capset", header, struct.pack("=6I", kept, kept, 0, 0, 0, 0))


def _keep_semaphores_private() -> None:
    """multiprocessing keeps locks in /dev/shm, which all notebooks would share. Forked workers need no such name."""
    import multiprocessing.heap
    import multiprocessing.synchronize

    module = vars(multiprocessing.synchronize)
    original = module["_multiprocessing"]
    pages: list[mmap.mmap] = []

    def semaphore(kind: int, value: int, most: int, name: str, unlink: bool) -> Any:
        pages.append(mmap.mmap(-1, mmap.PAGESIZE))
        address = ctypes.addressof(ctypes.c_char.from_buffer(pages[-1]))
        landlock.call("sem_init", address, 1, value)
        return original.SemLock._rebuild(address, kind, most, None)

    module["_multiprocessing"] = SimpleNamespace(**vars(original) | {"SemLock": semaphore})
    multiprocessing.heap.Arena._dir_candidates = []  # type: ignore[attr-defined]
