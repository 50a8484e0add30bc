"""A probability course and its autograder. A master's hidden tests call `watch` and `check`."""

from typing import Any

__all__ = ["check", "watch"]


def __getattr__(name: str) -> Any:
    """Imported on first use, so that the command line can set numpy up before it is loaded."""
    if name not in __all__:
        raise AttributeError(name)
    from doublesix.suites import hook

    return getattr(hook, name)
