"""The process that sees one notebook through: it runs no student's code, and outlasts any kernel that does."""

import os
import threading
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from typing import Any

from doublesix.running import launch, wire
from doublesix.running.jobs import STOPPED, Limits, RunnerFault
from doublesix.running.supervisor import outputs, processes
from doublesix.running.supervisor.connection import CellRun, Connection, Spawn
from doublesix.running.supervisor.scratch import Scratch

EXPLANATIONS = {
    "time": "This cell was stopped after {allowance:.3g} seconds. Look for a loop that never ends, in the cell or in a "
    "function that it calls.",
    "memory": "This cell was stopped because it needed more than {memory_mb} MB of memory. Look for a list that grows "
    "without end, or an array far larger than you meant.",
    "files": "This cell was stopped because it wrote more than {files} files or {disk_mb} MB, or nested folders too "
    "deeply. Look for a loop that writes without end.",
    "processes": "This cell was stopped because more than {processes} processes were running. Look for a loop that "
    "starts them without waiting for them to end.",
    "exit": "This cell called exit(), so the rest of it did not run. Use `return` to leave a function and `break` to "
    "leave a loop.",
    "input": "This cell called input(), but nobody is there to type while a notebook is graded. Put the value in your "
    "code instead.",
    "died": "Python itself ended while this cell was running. That comes from a call such as os._exit(), or from a "
    "crash such as a recursion far too deep.",
    "report": "This cell was stopped because what it gave the check was far too large. Look at the size of your "
    "results.",
}
_KILLED = -9
_MOST_HALVINGS = 6
_ALL_REPORTS = 2 * wire.LONGEST


class Supervisor:
    def __init__(self, limits: Limits, spawn: Spawn, request: wire.Message, abandoned: threading.Event) -> None:
        self.limits, self.request = limits, request
        self.scratch = Scratch(request["folder"], limits)
        self.connect = partial(Connection, spawn, limits, self.scratch, abandoned)
        self.connection: Connection | None = None
        self.history: list[wire.Message] = []
        """The orders that bring a new kernel to where the last one was."""
        self.shown: list[outputs.Outputs] = []
        self.behind: dict[int, list[str | bool]] = {}
        self.strays = False
        self.lost = 0.0
        self.reported = 0

    @property
    def allowance(self) -> float:
        return self.limits.cell_seconds / 2 ** min(self.lost // self.limits.runaway_seconds, _MOST_HALVINGS)

    def run(self) -> list[dict[str, Any]]:
        try:
            cells = [self._cell(cell) for cell in self.request["cells"]]
            if self.scratch.disk_is_full():
                raise self._full_disk()
            return [cell | {"behind": self.behind.get(cell["count"])} for cell in cells]
        finally:
            self._disconnect()
            if self.scratch.overfull():
                self.scratch.reset()
            self.scratch.close()

    def _cell(self, cell: wire.Message) -> dict[str, Any]:
        if not cell["source"].strip():
            return {"outputs": [], "count": None, "stopped": None, "report": None}
        order: wire.Message = cell | {"count": len(self.shown) + 1, "statements": None}
        run, shown = self._attempt(order)
        if run.cause in ("time", "memory", "files", "processes") and self.strays:
            run, shown = self._without_strays(order) or (run, shown)
        self.strays |= run.strays
        self.behind |= run.behind
        if run.cause == "disk" or (run.error and self.scratch.disk_is_full()):
            raise self._full_disk()
        if run.cause:
            order["statements"] = run.statement
        elif self.reported + (size := sum(map(len, run.report))) > _ALL_REPORTS:
            run.cause = "report"
        else:
            self.reported += size
        self.history.append(order)
        self.shown.append(shown)
        stopped = run.cause and EXPLANATIONS[run.cause].format(allowance=run.allowance, **asdict(self.limits))
        return {
            "outputs": shown.finish(_explained(run, stopped) if stopped else run.error, cell["test"]),
            "count": order["count"],
            "stopped": stopped,
            "report": "".join(run.report) if run.report and not stopped else None,
        }

    def _attempt(self, order: wire.Message) -> tuple[CellRun, outputs.Outputs]:
        # The system kills processes when the machine runs short of memory, so a killed cell gets a second try.
        for _ in range(2):
            shown = outputs.Outputs(order["count"], self.limits.output_kb, self.shown[:])
            run = self._restored().run(order, self.allowance, shown.take)
            self.lost += run.seconds if run.cause else 0
            if not run.fatal or self._disconnect() != _KILLED or run.cause != "died":
                break
        return run, shown

    def _without_strays(self, order: wire.Message) -> tuple[CellRun, outputs.Outputs] | None:
        """Try a stopped cell without what earlier cells left running. None means that it fails even so."""
        history = [dict(earlier) for earlier in self.history]
        self._disconnect()
        self._restored(allow_strays=False)
        run, shown = self._attempt(order)
        if run.cause or run.error:
            self._disconnect()
            self.history = history
            return None
        self.strays = False
        return run, shown

    def _restored(self, allow_strays: bool = True) -> Connection:
        """The kernel, or else a new one that has quietly run all that was sound so far."""
        while self.connection is None:
            self.scratch.reset()
            self.connection = connection = self.connect()
            connection.begin(self.request)
            for order in self.history:
                run = connection.run(order, self.allowance, lambda _: None)
                self.lost += run.seconds
                if run.fatal or (run.strays and not allow_strays):
                    self._disconnect()
                    if order["statements"] is not None and run.statement >= order["statements"]:
                        self.history.remove(order)
                    else:
                        order["statements"] = run.statement
                    break
        return self.connection

    def _disconnect(self) -> int:
        connection, self.connection = self.connection, None
        return connection.end() if connection else 0

    def _full_disk(self) -> RunnerFault:
        return RunnerFault(f"The disk that holds {self.scratch.folder} is full. Free some space and grade again")


def _explained(run: CellRun, explanation: str) -> outputs.Output:
    """Where the cell was, if that is known, and then why it was stopped."""
    place = run.error["traceback"][:-1] if run.error else []
    lines = [*place, f"Stopped: {explanation}"]
    return outputs.error({"ename": STOPPED, "evalue": explanation, "traceback": lines})


def serve(setup: launch.Setup, spawn: Spawn, requests: int, replies: int) -> None:
    """Answer one request, unless the grader closes its pipe first."""
    inbox, abandoned = wire.receive(requests), threading.Event()
    if (request := next(inbox, None)) is None:
        return

    def wait_for_grader() -> None:
        next(inbox, None)
        abandoned.set()

    threading.Thread(target=wait_for_grader, daemon=True).start()
    processes.adopt_orphans()
    reply: wire.Message
    try:
        reply = {"cells": Supervisor(setup.limits, spawn, request, abandoned).run()}
    except (RunnerFault, OSError) as fault:
        reply = {"fault": str(fault)}
    with suppress(OSError):
        wire.send(replies, reply)


def main() -> None:
    """Without fork, the supervisor and each of its kernels is a new Python."""
    setup, kernels = launch.Setup.read(), []

    def spawn(orders: int, replies: int) -> int:
        kernels.append(launch.start("kernel", setup, orders, replies))
        return kernels[-1].pid

    serve(setup, spawn, *wire.take_standard_streams())
    os._exit(0)
