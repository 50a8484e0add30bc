"""What a suite's `text.py` may put into a master's generated regions, besides plain strings."""

from collections.abc import Callable
from dataclasses import dataclass

from matplotlib.figure import Figure


@dataclass(frozen=True)
class Picture:
    """Becomes a PNG in the markdown cell's text. `draw` is called only when the rules have changed."""

    alt: str
    draw: Callable[[], Figure]
