"""Figures as plain data."""

from collections.abc import Iterator
from contextlib import contextmanager


def record() -> None:
    """Start recording the figures that are drawn. Calling it again does nothing."""


@contextmanager
def unrecorded() -> Iterator[None]:
    """Figures first drawn inside are neither recorded nor left open."""
    yield
