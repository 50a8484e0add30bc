"""The fork server. It imports the libraries and probes once, and never sees a notebook, a judge or an answer."""

import gc
import os
import signal
import socket
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from doublesix.running import kernel, supervisor, wire
from doublesix.running.launch import Setup, keep_freed_memory


def main() -> None:
    setup = Setup.read()
    control = socket.socket(fileno=wire.take_standard_streams()[0])
    serve(setup, warmed_up(setup), control)


def warmed_up(setup: Setup) -> kernel.Kernel:
    gc.disable()
    ready = kernel.Kernel(setup)
    ready.rehearse()
    gc.freeze()  # Or each fork's first collection would copy every page.
    gc.enable()
    keep_freed_memory()
    return ready


def serve(setup: Setup, ready: kernel.Kernel, control: socket.socket) -> None:
    signal.signal(signal.SIGCHLD, _reap)
    while ends := socket.recv_fds(control, 1, 2)[1]:
        _fork(partial(supervisor.serve, setup, partial(_fork, ready.serve)), *ends)
        for end in ends:
            os.close(end)


def _reap(*_: object) -> None:
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _fork(serve: Callable[[int, int], None], requests: int, replies: int) -> int:
    """Call `serve` in a new process that keeps no other pipe or file of this one."""
    if pid := os.fork():
        return pid
    try:
        os.setsid()
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        # Inherited objects still hold their numbers, so those are pointed at nothing rather than freed for reuse.
        null = os.open(os.devnull, os.O_RDWR)
        for fd in set(map(int, os.listdir("/proc/self/fd"))) - {0, 1, 2, null, requests, replies}:
            os.dup2(null, fd, inheritable=False)
        serve(requests, replies)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(0)
