"""A probability course and its autograder. A master's hidden tests call `watch` and `check`."""

from doublesix.checking.hook import check, watch

__all__ = ["check", "watch"]
