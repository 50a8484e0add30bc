"""One kernel, as its supervisor sees it: a cell goes in, and comes out finished or stopped."""

import os
import queue
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from doublesix.running import wire
from doublesix.running.jobs import Limits, RunnerFault
from doublesix.running.supervisor import outputs
from doublesix.running.supervisor.processes import ProcessTree
from doublesix.running.supervisor.scratch import Scratch

Spawn = Callable[[int, int], int]
"""Starts a kernel that reads orders from one pipe and replies on another, and returns its process id."""

_TICK = 0.1
_GRACE = 2.0
_PATIENCE = 20
"""However busy the machine, a cell ends after this many times its allowance on the wall clock."""
_STARTUP = 300


@dataclass
class CellRun:
    """How one cell went."""

    allowance: float
    error: outputs.Output | None = None
    cause: str | None = None
    """Why it was stopped: a key of the supervisor's explanations."""
    fatal: bool = False
    """The kernel cannot go on."""
    strays: bool = False
    """It left a thread or process hard at work."""
    statement: int = 0
    """The top-level statement that it had reached."""
    seconds: float = 0
    report: list[str] = field(default_factory=list)
    behind: dict[int, list[str | bool]] = field(default_factory=dict)
    """By the count of each test so far: the failure that it needs, as the fields of a `Cause`."""


class Connection:
    def __init__(self, spawn: Spawn, limits: Limits, scratch: Scratch, abandoned: threading.Event) -> None:
        self.limits, self.scratch, self.abandoned = limits, scratch, abandoned
        (their_orders, orders), (replies, their_replies) = os.pipe(), os.pipe()
        self.tree = ProcessTree(spawn(their_orders, their_replies))
        os.close(their_orders)
        os.close(their_replies)
        self._orders: queue.SimpleQueue[wire.Message | None] = queue.SimpleQueue()
        self._replies: queue.Queue[wire.Message] = queue.Queue(4)
        self._next_look = time.monotonic() + _TICK
        # Threads, because a kernel may stop reading or writing at any byte, and Windows cannot poll a pipe.
        threading.Thread(target=self._write, args=[orders], daemon=True).start()
        threading.Thread(target=self._read, args=[replies], daemon=True).start()

    def begin(self, request: wire.Message) -> None:
        self._orders.put({"home": self.scratch.home} | {key: request[key] for key in request.keys() - {"cells"}})
        deadline = time.monotonic() + _STARTUP
        while not (message := self._next()) and time.monotonic() < deadline:
            pass
        if message.get("kind") != "ready":
            raise RunnerFault(message.get("cause", "Python could not be started for this notebook"))
        self.tree.baseline = self.tree.memory()
        self.tree.look()

    def end(self) -> int:
        self._orders.put(None)
        return self.tree.end()

    def run(self, order: wire.Message, allowance: float, take: Callable[[wire.Message], None]) -> CellRun:
        """Run a cell for at most `allowance` seconds, passing its outputs to `take`."""
        run, tree = CellRun(allowance), self.tree
        began, size = tree.elapsed, tree.size()
        deadline = time.monotonic() + _PATIENCE * (allowance + _GRACE)
        self._orders.put(order)
        while not run.fatal:
            match message := self._next():
                case {"kind": "done"}:
                    self._conclude(run, message, size)
                    break
                case {"kind": "gone"}:
                    run.cause, run.fatal = run.cause or "died", True
                case {"kind": "statement", "number": int(number)} if not run.cause:
                    run.statement = number
                case {"kind": "report", "text": str(text)}:
                    if message.get("first"):
                        run.report.clear()
                    run.report.append(text)
                    if len(run.report) > 1000 or sum(map(len, run.report)) > wire.LONGEST:
                        run.cause, run.fatal = "report", True
                case _:
                    take(message)
            if time.monotonic() >= self._next_look and not run.fatal:
                self._look(run)
                spent = tree.elapsed - began
                if spent > allowance + min(allowance, _GRACE) and run.cause or time.monotonic() > deadline:
                    run.cause, run.fatal = run.cause or "time", True
                elif spent > allowance and not run.cause:
                    run.cause = "time"
                    tree.interrupt()
        run.seconds = tree.elapsed - began
        return run

    def _look(self, run: CellRun) -> None:
        effort = time.thread_time()
        self.tree.look()
        if excess := self._excess():
            run.cause, run.fatal = excess, True
        elif not self.tree.alive() and self._replies.empty():  # A child of its may be holding the pipe open.
            run.cause, run.fatal = run.cause or "died", True
        self._next_look = time.monotonic() + min(max(_TICK, 20 * (time.thread_time() - effort)), 1)

    def _conclude(self, run: CellRun, message: wire.Message, size: int) -> None:
        tree = self.tree
        for entry in message["behind"] if isinstance(message.get("behind"), list) else []:
            match entry:
                case [int(count), [str(error), str(text), bool(doubt)]]:
                    run.behind[count] = [error[:2000], text[:2000].encode(errors="replace").decode(), doubt]
        if message.get("error") is not None:
            run.error = outputs.error(message["error"])
            if message.get("cause") in ("exit", "input", "memory", "files", "disk"):
                run.cause = run.cause or message["cause"]
        tree.look()
        if excess := self._excess():
            run.cause, run.fatal = excess, True
        elif run.cause in ("time", "memory", "files"):
            # What a stopped cell leaves running or holding memory would be charged to the cells after it.
            run.fatal = tree.size() > size or tree.exceeds(self.limits.memory_mb / 2)
        else:
            run.strays = tree.size() > size and tree.busy()

    def _excess(self) -> str | None:
        if len(self.tree.members) > self.limits.processes + (os.cpu_count() or 1):
            return "processes"
        if self.tree.exceeds(self.limits.memory_mb):
            return "memory"
        return "files" if self.scratch.overfull() else None

    def _next(self) -> wire.Message:
        """The kernel's next message, or an empty one after a moment without any."""
        if self.abandoned.is_set():
            raise RunnerFault("The grader has gone")
        try:
            return self._replies.get(timeout=_TICK)
        except queue.Empty:
            return {}

    def _write(self, fd: int) -> None:
        with suppress(OSError):
            for order in iter(self._orders.get, None):
                wire.send(fd, order)
        os.close(fd)

    def _read(self, fd: int) -> None:
        for message in wire.receive(fd, wire.LONGEST):
            self._replies.put(message)
        self._replies.put({"kind": "gone"})
