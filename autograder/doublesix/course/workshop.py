"""Marking many things at once: a runner, threads that wait on it, scratch folders and a progress bar."""

import itertools
import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from pathlib import Path
from typing import Self, TypeVar

from doublesix.course.folder import Course, log
from doublesix.files import remove_tree
from doublesix.progress import track
from doublesix.running.jobs import Limits
from doublesix.running.launch import keep_freed_memory
from doublesix.running.runner import Runner

Item = TypeVar("Item")
Done = TypeVar("Done")


class Workshop:
    def __init__(self, course: Course | None, jobs: int | None = None) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        self.jobs = jobs or cores or 1
        if course:
            self.runner = Runner(course.limits, [course.root], course.checks, course.config)
        else:
            self.runner = Runner(Limits())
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


@contextmanager
def scratch_folder() -> Iterator[Path]:
    folder = Path(tempfile.mkdtemp(prefix="doublesix-")).resolve()
    try:
        yield folder
    finally:
        remove_tree(folder)
