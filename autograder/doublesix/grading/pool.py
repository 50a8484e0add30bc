"""Grading many things at once: a runner, threads that wait on it, and a progress bar."""

import itertools
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Self, TypeVar

from doublesix.errors import log
from doublesix.progress import track
from doublesix.running.launch import keep_freed_memory
from doublesix.running.runner import Runner

Item = TypeVar("Item")
Done = TypeVar("Done")


class Pool:
    def __init__(self, runner: Runner, jobs: int | None = None) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        self.jobs = jobs or cores or 1
        self.runner = runner
        self._threads = ThreadPoolExecutor(self.jobs)
        keep_freed_memory()  # for the judges

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self.runner.close()
        self._threads.shutdown()

    def each(self, work: Callable[[Item], Done], items: Sequence[Item], label: str) -> Iterator[tuple[Item, Done]]:
        """Results as they come. Only a few items are under way at once, so memory does not grow with the class."""
        if self.runner.unprotected:
            log.warning("Not protected here: %s.", "; ".join(self.runner.unprotected))
        return track(self._finished(work, iter(items)), label, len(items))

    def _finished(self, work: Callable[[Item], Done], items: Iterator[Item]) -> Iterator[tuple[Item, Done]]:
        running: dict[Future[Done], Item] = {}
        while True:
            for item in itertools.islice(items, 2 * self.jobs - len(running)):
                running[self._threads.submit(work, item)] = item
            if not running:
                return
            for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), future.result()
