"""Messages between the runner's processes: one JSON object to a line, and never a pickle."""

import json
import os
from collections.abc import Iterator
from typing import Any

Message = dict[str, Any]
LONGEST = 64 * 2**20


def send(fd: int, message: Message) -> None:
    # The first newline ends whatever an interrupted sender left unfinished.
    rest = memoryview(f"\n{json.dumps(message)}\n".encode())
    while rest:
        rest = rest[os.write(fd, rest) :]


def receive(fd: int, longest: int = -1) -> Iterator[Message]:
    """The messages on `fd`, which is closed at the end. A line that is no message, or too long, is passed over."""
    with open(fd, "rb", buffering=2**16) as stream:
        while line := stream.readline(longest):
            if line.startswith(b"{"):
                try:
                    message = json.loads(line)
                except (ValueError, RecursionError):
                    continue
                yield message


def take_standard_streams() -> tuple[int, int]:
    """Keep this process's stdin and stdout for messages, where no `print` or `input` can reach them."""
    ends = os.dup(0), os.dup(1)
    null = os.open(os.devnull, os.O_RDONLY)
    os.dup2(null, 0)
    os.close(null)
    os.dup2(2, 1)
    return ends
