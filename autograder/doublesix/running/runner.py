"""The grader's side of running a notebook.

    grader ── fork server ── one supervisor a notebook ── its kernel, in the sandbox

The fork server imports the libraries once. A supervisor, forked from it, feeds cells to a kernel, enforces the limits
and hands back checked outputs. Each ends when its pipe to the grader closes, so none outlives the grader.
"""

import os
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, BinaryIO, Self

from doublesix.running import launch, sandbox, wire
from doublesix.running.jobs import Job, Limits, Outcome, RunnerFault
from doublesix.running.launch import Program, Setup
from doublesix.statements.failures import Cause


class Runner:
    """Runs notebooks, from any number of threads. Their code can read nothing in `hidden`."""

    def __init__(
        self, limits: Limits, hidden: Sequence[Path] = (), checks: Path | None = None, config: Any = None
    ) -> None:
        """`checks` is the course's own folder of checks, and `config` nbgrader's, for kernels other than Python."""
        self.unprotected = sandbox.unprotected(limits)
        self._config = config
        self._environment = launch.environment(limits)
        self._setup = Setup(limits, [path.resolve() for path in hidden], checks and checks.resolve(), os.getpid())
        self._lock = threading.Lock()
        self._closed = False
        self._to_close = ExitStack()
        self._log = self._to_close.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        self._control: socket.socket | None = None
        if limits.fork and sys.platform == "linux":
            self._control, theirs = socket.socketpair()
            with theirs:
                server = self._to_close.enter_context(self._start("fork_server", theirs.fileno(), self._log.fileno()))
            self._to_close.callback(server.kill)
            self._to_close.callback(self._control.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop every notebook now. Calls of `run` that are waiting raise RunnerFault."""
        with self._lock:
            self._closed = True
            self._to_close.close()

    def run(self, job: Job) -> Outcome:
        import nbformat  # here, so that the fork server can be started before the slow imports

        from doublesix.notebooks.cells import is_test

        notebook = nbformat.from_dict(job.notebook)
        request: wire.Message = {"folder": str(job.folder.resolve()), "seed": job.seed, "saved_run": job.saved_run}
        if other_language(notebook):
            request |= {"notebook": notebook, "options": _executor_options(self._config)}
            reply = self._ask(request, "foreign")
            return Outcome(nbformat.from_dict(reply["notebook"]), judged_in_kernel=True)
        code = {index: cell for index, cell in enumerate(notebook.cells) if cell.cell_type == "code"}
        cells = [{"source": cell.source, "test": is_test(cell)} for cell in code.values()]
        reply = self._ask(request | {"cells": cells, "declared": job.declared}, "supervisor")
        outcome = Outcome(notebook)
        for (index, cell), ran in zip(code.items(), reply["cells"], strict=True):
            cell.update(outputs=nbformat.from_dict(ran["outputs"]), execution_count=ran["count"])
            if ran["behind"]:
                outcome.causes[index] = Cause(*ran["behind"])
            if ran["stopped"]:
                outcome.stopped[index] = ran["stopped"]
            elif ran["report"] is not None:
                outcome.reports[index] = ran["report"]
        return outcome

    def _start(self, program: Program, stdin: int, stdout: int) -> subprocess.Popen[bytes]:
        environment = dict(os.environ) if program == "foreign" else self._environment
        return launch.start(program, self._setup, stdin, stdout, self._log.fileno(), environment)

    def _ask(self, request: wire.Message, program: Program) -> wire.Message:
        """Hand a request to a process of its own, and wait for the reply."""
        try:
            lifeline, requests, replies, process = self._connect(program)
        except OSError as error:
            raise self._fault(f"The notebook could not be started ({error})") from error
        with suppress(OSError):
            wire.send(requests, request)
        os.close(requests)
        reply = next(wire.receive(replies), None)
        lifeline.close()
        if process:
            process.wait()
        if reply is None or "fault" in reply or self._closed:
            raise self._fault((reply or {}).get("fault", "The process that ran the notebook ended unexpectedly"))
        return reply

    def _connect(self, program: Program) -> tuple[BinaryIO, int, int, subprocess.Popen[bytes] | None]:
        """Two handles on the request pipe (one that `close` may close, one to write with) and the reply pipe."""
        with self._lock:
            if self._closed:
                raise OSError("the runner is closed")
            (their_requests, requests), (replies, their_replies) = os.pipe(), os.pipe()
            process = None
            try:
                if self._control and program == "supervisor":
                    socket.send_fds(self._control, [b"!"], [their_requests, their_replies])
                else:
                    process = self._start(program, their_requests, their_replies)
            except OSError:
                os.close(requests)
                os.close(replies)
                raise
            finally:
                os.close(their_requests)
                os.close(their_replies)
            lifeline = self._to_close.enter_context(open(requests, "wb", buffering=0))  # noqa: SIM115
            return lifeline, os.dup(requests), replies, process

    def _fault(self, cause: str) -> RunnerFault:
        with self._lock:
            if self._closed:
                return RunnerFault("Grading was stopped before this notebook finished.")
            self._log.seek(0)
            said = self._log.read().decode(errors="replace").strip().splitlines()
        return RunnerFault(f"{cause}." + (f" The runner's last message was: {said[-1]}" if said else ""))


def other_language(notebook: dict[str, Any]) -> str:
    """What the notebook is written in, or nothing if that is Python."""
    kernel = notebook["metadata"].get("kernelspec", {})
    language = str(kernel.get("language") or kernel.get("name") or "python")
    return "" if language.lower().startswith("python") else language


def _executor_options(config: Any) -> dict[str, Any]:
    """The plain values that the course sets for nbgrader's executor."""
    sections = [(config or {}).get(name, {}) for name in ("NotebookClient", "ExecutePreprocessor", "Execute")]
    plain = str | int | float | list | dict | None
    return {key: value for section in sections for key, value in section.items() if isinstance(value, plain)}
