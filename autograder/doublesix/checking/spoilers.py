"""The parts of a judge's message that may be read only once the work has been handed in."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_practice = ContextVar("practice", default=False)


def spoiler(text: str, instead: str = "") -> str:
    """`text` in feedback, and `instead` in a hint on a draft."""
    return instead if _practice.get() else text


@contextmanager
def no_spoilers() -> Iterator[None]:
    """For the judges that this thread runs."""
    token = _practice.set(True)
    try:
        yield
    finally:
        _practice.reset(token)
