"""How much to try. Calls are counted, so that a regrade takes the same path on any machine; time is a backstop."""

import sys
import time
from collections.abc import Callable
from typing import Any

LINE_SECONDS, OVERHEAD_LINES = 1e-7, 100
"""What a line of Python is deemed to cost, and the lines that we are deemed to add to each call."""

BACKSTOP = 3
"""Work that takes this many times as long as it was deemed to is cut short."""


def cost(call: Callable[[], Any]) -> float:
    """The seconds that a call is deemed to take, from the lines of Python that it runs, also inside libraries."""
    lines, tracer = OVERHEAD_LINES, sys.gettrace()

    def count(*_: Any) -> Any:
        nonlocal lines
        lines += 1
        return count

    sys.settrace(count)
    try:
        call()
    finally:
        sys.settrace(tracer)
    return lines * LINE_SECONDS


class Budget:
    """Seconds of CPU time, so that a busy machine changes nothing. The clock stops only a function that sleeps."""

    def __init__(self, seconds: float) -> None:
        self.seconds, self.cpu, self.clock = seconds, time.process_time(), time.monotonic()

    def used(self) -> float:
        return max(time.process_time() - self.cpu, (time.monotonic() - self.clock) / 4) / self.seconds


class Allowance:
    """A number of calls, which `made` counts, and which are deemed to take at most `seconds`."""

    def __init__(self, calls: int, made: Callable[[], int], seconds: float) -> None:
        self.calls, self.made, self.start, self.backstop = calls, made, made(), Budget(BACKSTOP * seconds)

    def used(self) -> float:
        return max((self.made() - self.start) / self.calls, self.backstop.used())
