"""The statements that failed, the names that they spoiled, and so the cause behind a test that needs those names."""

import ast
import builtins
import linecache
import os
import re
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from types import CodeType, ModuleType
from typing import Any, NamedTuple

from doublesix.statements.effects import FIGURE, Effects, defined, effects
from doublesix.statements.exceptions import is_stub, missing_library, own_frames, own_line, quoted_line, say
from doublesix.statements.saved_run import SavedRun


class Cause(NamedTuple):
    """A failure that a test needs. With `doubt` it may not be the student's doing, and `text` is the reason."""

    error: str
    text: str
    doubt: bool


@dataclass
class Needs:
    """What one test used: names, the exceptions that it met, and how many plots it took, if it looked for any."""

    names: set[str] = field(default_factory=set)
    errors: deque[BaseException] = field(default_factory=lambda: deque(maxlen=100))
    plots: int | None = None
    file: bool = False
    """Whether it read one, which any line of its part may have been meant to write."""


class Failures:
    """It costs next to nothing until a statement fails."""

    def __init__(self, names: dict[str, Any], saved_run: SavedRun) -> None:
        self._names, self._saved_run = names, saved_run
        self._definitions: dict[str, ast.stmt] = {}
        self._causes: list[Cause] = []
        self._spoiled: dict[str, set[int]] = {}
        """The names that lack the value which the student's code meant them to have, and their causes by number."""
        self._places: dict[tuple[type, str], set[int]] = {}
        """The causes by the kind of error and the student's function that it was raised in."""
        self._tests: dict[int, tuple[set[int], list[tuple[type, str]]]] = {}
        """For each test: the causes that it needs, and the places of the errors that it met."""
        self._in_this_cell: set[str] = set()
        self._in_this_part: set[int] = set()
        self._above_the_tests: set[int] = set()
        """The same, kept for as long as tests follow each other."""
        self._lacking: dict[str, BaseException] = {}
        """The names that an import did not bring, and why."""
        self._passed: set[tuple[CodeType, int]] = set()
        self._source = ""

    def begin_cell(self, source: str, test: bool) -> None:
        self._source, self._in_this_cell = source, set()
        if not test:
            self._above_the_tests = set()

    def blocks(self, node: ast.stmt) -> bool:
        """Whether it would use what a failure above it in the cell left half made or out of date."""
        if not self._in_this_cell or defined(node):
            return False
        stale = effects(node).reads & self._in_this_cell & self._spoiled.keys() & self._names.keys()
        if stale:
            self._spoil(node, self._behind(stale))
        return bool(stale)

    def ran(self, node: ast.stmt) -> None:
        if name := defined(node):
            self._definitions[name] = node
            self._spoiled.pop(name, None)
        elif self._spoiled:
            done = self._with_calls(node)
            if causes := self._behind(done.reads & self._names.keys()):
                self._mark(done.binds | done.alters, causes)
            else:
                for name in effects(node).binds - {"*"}:
                    self._spoiled.pop(name, None)

    def failed(self, node: ast.stmt, error: BaseException, filename: str, unreached: Iterable[ast.stmt]) -> None:
        causes = self._through(error) or self._behind(self._with_calls(node).reads & self._names.keys())
        if not causes:
            place = own_line(error, self._names) or quoted_line(filename, node.lineno, "")
            causes = self._add(error, place, self._saved_run.ran(self._source))
        if begun := bool(self._functions(error)):
            self._places.setdefault(self._place(error), causes)
        if isinstance(node, ast.Import | ast.ImportFrom):
            self._lacking |= dict.fromkeys(effects(node).binds, error)
        for lost in (node, *unreached):
            self._spoil(lost, causes, begun=begun and lost is node)

    def passes_over(self, unbound: str = "") -> bool:
        """Whether the exception in hand, from a guarded statement of a function, is only for what this machine lacks.

        If so the function goes on, and is spoiled in case the statement mattered. `unbound` is what it was to import.
        """
        error: Any = sys.exception()
        if unbound:
            self._lacking.setdefault(unbound, error)
            return True
        (frame, line), *deeper = own_frames(error, self._names)
        name = re.search(r"'(\w+)'", str(error)) if isinstance(error, NameError) else None  # a local one has no `name`
        lacked = self._lacking.get(name[1]) if name else None
        if deeper or not (lacked or isinstance(error, AttributeError) and error.obj is os):
            return False
        if (frame.f_code, line) not in self._passed:
            self._passed.add((frame.f_code, line))
            causes = self._add(lacked or error, own_line(error, self._names), self._saved_run.ran(self._source))
            self._mark(self._functions(error), causes)
        return True

    def test_failed(self, node: ast.stmt, error: BaseException, filename: str) -> None:
        """A line of a test that the student could run, and whose call of their code did not raise for them."""
        lines = "".join(linecache.getlines(filename)[node.lineno - 1 : node.end_lineno])
        theirs = self._definitions.keys() & self._functions(error)[-1:]
        if theirs and not self._through(error) and self._saved_run.ran(lines):
            self._places.setdefault(self._place(error), self._add(error, own_line(error, self._names), True))

    def tested(self, test: int, needs: Needs) -> None:
        causes: set[int] = set()
        for error in needs.errors:
            behind = self._through(error) or self._places.get(self._place(error), set())
            behind = behind or (self._add(error, "", False) if missing_library(error) else set())
            self._mark(self._definitions.keys() & self._functions(error), behind)  # a probe may keep what it found
            causes |= behind
        if self._spoiled:
            causes |= self._behind(needs.names | self._reached(needs.names) & self._names.keys())
        if needs.plots is not None:
            causes |= self._spoiled.pop(FIGURE, set()) | (set() if needs.plots else self._in_this_part)
        self._above_the_tests |= self._in_this_part
        if needs.file:
            causes |= self._above_the_tests
        if not causes and needs.names - self._names.keys() - vars(builtins).keys():
            # An answer that was never set may have been given up at a failure of the student's own.
            causes = {number for number in self._in_this_part if not self._causes[number].doubt}
        self._in_this_part = set()
        self._tests[test] = causes, [*map(self._place, needs.errors)]

    def causes(self) -> dict[int, Cause]:
        """By test: the first failure that it needs, or the first of them that is in doubt.

        An error that a test met may turn out to be in doubt only when a cell below it meets that error too.
        """
        found = {}
        for test, (numbers, places) in self._tests.items():
            later = {n for place in places for n in self._places.get(place, ()) if self._causes[n].doubt}
            if causes := [self._causes[n] for n in sorted(numbers | later) if self._causes[n].text]:
                found[test] = max(causes, key=lambda cause: cause.doubt)
        return found

    def _add(self, error: BaseException, place: str, ran_before: bool) -> set[int]:
        said, library = say(error), missing_library(error)
        doubt = bool(ran_before or library) and not self._saved_run.saw(f"{type(error).__name__}: {error}")
        stopped = isinstance(error, KeyboardInterrupt)
        if is_stub(error):
            doubt, text = False, ""
        elif not doubt:  # a stopped cell has its own explanation
            text = "" if stopped else f"Your code failed with {said}{place}"
        elif library:
            text = f"It needs the library `{library}`, which the grader lacks: install it there, and grade again."
        else:
            here = "went past the grader's limits" if stopped else f"failed on the grader with {said}"
            text = f"It needs code that ran when the notebook was saved, but {here}{place}"
        self._causes.append(Cause(said, text, doubt))
        return {len(self._causes) - 1}

    def _spoil(self, node: ast.stmt, causes: set[int], begun: bool = False) -> None:
        """What its functions change is half made only if they have `begun`."""
        lost = self._with_calls(node)
        if isinstance(node, ast.Import | ast.ImportFrom):
            self._mark(lost.binds - self._names.keys(), causes)
        else:
            self._mark(lost.binds | lost.alters, causes)
            self._in_this_cell |= lost.binds | (lost if begun else effects(node)).alters
            self._in_this_part |= causes

    def _mark(self, names: Iterable[str], causes: set[int]) -> None:
        for name in names if causes else ():
            if not isinstance(self._names.get(name), ModuleType):  # as in `plt.rcParams[...] = ...`
                self._spoiled[name] = self._spoiled.get(name, set()) | causes

    def _behind(self, names: Iterable[str]) -> set[int]:
        return {number for name in names for number in self._spoiled.get(name, ())}

    def _through(self, error: BaseException) -> set[int]:
        """The causes of a name's absence. A failed `import *` might have brought any name."""
        if not isinstance(error, NameError) or not error.name:
            return set()
        return self._behind([error.name]) or self._behind(["*"])

    def _reached(self, names: set[str]) -> set[str]:
        """With all that the student's functions and classes among them read."""
        found = list(names)
        for name in found:
            for node in self._definitions_of(name):
                found += sorted(effects(node).reads - {*found} | effects(node).binds - {*found})
        return set(found)

    def _definitions_of(self, name: str) -> Iterator[ast.stmt]:
        return filter(None, map(self._definitions.get, (name, type(self._names.get(name)).__name__)))

    def _with_calls(self, node: ast.stmt) -> Effects:
        own = effects(node)
        if defined(node):
            return Effects(binds=own.binds)
        whole = Effects(self._reached(own.reads), set(own.binds), set(own.alters))
        for name in whole.reads & self._definitions.keys():
            called = effects(self._definitions[name])
            whole.alters |= called.alters | called.binds - {name}
        for callee, names in own.handed.items():
            if any(effects(definition).alters_arguments for definition in self._definitions_of(callee)):
                whole.alters |= names & self._names.keys() - self._definitions.keys()
        return whole

    def _place(self, error: BaseException) -> tuple[type, str]:
        return type(error), "".join(self._functions(error)[-1:])

    def _functions(self, error: BaseException) -> list[str]:
        names = (frame.f_code.co_qualname.partition(".")[0] for frame, _ in own_frames(error, self._names))
        return [name for name in names if name.isidentifier()]
