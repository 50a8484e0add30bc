"""A supervisor's kernel and every process descended from it: measuring them, and ending them."""

import ctypes
import os
import signal
import sys
import time
from contextlib import suppress

import psutil

_SET_CHILD_SUBREAPER = 36
_LONGEST_WAIT = 1.5
"""Seconds without any processor time, after which a process sleeps whatever its status: Windows calls all running."""


def adopt_orphans() -> None:
    """On Linux, a descendant whose parent has gone then becomes this process's child, so none can get away."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def end_descendants() -> None:
    while descendants := psutil.Process().children(recursive=True):
        for process in descendants:
            with suppress(psutil.Error):
                process.kill()
        psutil.wait_procs(descendants, timeout=0.02)


def _newest_process() -> int | None:
    with suppress(OSError), open("/proc/loadavg", "rb", buffering=0) as load:
        return int(load.read().split()[-1])
    return None


def _parent(pid: int) -> int | None:
    with suppress(OSError, IndexError), open(f"/proc/{pid}/stat", "rb", buffering=0) as stat:
        return int(stat.read().rpartition(b")")[2].split()[1])
    return None


class ProcessTree:
    def __init__(self, pid: int) -> None:
        self.kernel = psutil.Process(pid)
        self.members = [self.kernel]
        self.baseline = 0
        self.elapsed = 0.0
        """Seconds spent computing or asleep. This clock stands still while they wait for a processor."""
        self._cpu: dict[int, float] = {}
        self._waiting, self._idle = False, 0.0
        self._newest = _newest_process()
        self._when = time.monotonic()

    def look(self) -> None:
        """Find the members and advance the clock."""
        if self._may_have_grown():
            self.members = psutil.Process().children(recursive=True)
        used, self._waiting = 0.0, False
        for process in self.members:
            with suppress(psutil.Error), process.oneshot():
                cpu = sum(process.cpu_times()[:2])
                used += max(cpu - self._cpu.get(process.pid, 0), 0)
                self._cpu[process.pid] = cpu
                self._waiting |= process.status() == psutil.STATUS_RUNNING
                adopted = process != self.kernel and process.ppid() == os.getpid()
                if adopted and process.status() == psutil.STATUS_ZOMBIE:
                    process.wait(0)
        now = time.monotonic()
        passed, self._when = now - self._when, now
        # A long gap with no work done means that the whole machine was suspended.
        before, self._idle = self._idle, 0 if used else self._idle + min(passed, 1)
        self._waiting &= self._idle <= _LONGEST_WAIT
        if used or self._waiting:
            self.elapsed += min(passed, used)
        else:
            self.elapsed += min(passed, 1) + before * (before <= _LONGEST_WAIT < self._idle)

    def _may_have_grown(self) -> bool:
        """Searching all processes for descendants is costly, so where it can this asks only about the new ones."""
        before, self._newest = self._newest, _newest_process()
        if before is None or self._newest is None or len(self.members) > 1 or not 0 <= self._newest - before < 100:
            return True
        # Ids are given out just before their processes appear, so the last few are asked about again.
        new = [pid for pid in range(before - 2, self._newest + 1) if pid != self.kernel.pid]
        return any(_parent(pid) in (self.kernel.pid, os.getpid()) for pid in new)

    def exceeds(self, megabytes: float) -> bool:
        """Whether they hold this much more memory than the kernel began with."""
        limit = self.baseline + megabytes * 2**20
        if self.memory() <= limit:
            return False
        return len(self.members) == 1 or self.memory(shared_once=True) > limit

    def memory(self, shared_once: bool = False) -> int:
        total = 0
        for process in self.members:
            with suppress(psutil.Error):
                info = process.memory_full_info() if shared_once else process.memory_info()
                total += getattr(info, "pss", getattr(info, "uss", info.rss))
        return total

    def size(self) -> int:
        """The kernel's threads and the other members, counted together."""
        with suppress(psutil.Error):
            return self.kernel.num_threads() + len(self.members)
        return 0

    def busy(self) -> bool:
        """Whether something is computing, when asked between cells."""
        before = sum(self._cpu.values())
        time.sleep(0.1)
        self.look()
        return sum(self._cpu.values()) - before > 0.015 or self._waiting

    def alive(self) -> bool:
        with suppress(psutil.Error):
            return self.kernel.status() != psutil.STATUS_ZOMBIE
        return False

    def interrupt(self) -> None:
        """Windows has no such signal, so there a runaway is ended when its grace runs out."""
        if sys.platform != "win32":
            with suppress(psutil.Error):
                self.kernel.send_signal(signal.SIGINT)

    def end(self) -> int:
        """End them all. Returns the kernel's exit status, negative for a signal."""
        status = 0
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(self.kernel.pid, signal.SIGKILL)
            with suppress(OSError):
                os.kill(self.kernel.pid, signal.SIGKILL)
                status = os.waitstatus_to_exitcode(os.waitpid(self.kernel.pid, 0)[1])
            try:
                os.waitpid(-1, os.WNOHANG)
            except ChildProcessError:
                return status
        end_descendants()
        return status
