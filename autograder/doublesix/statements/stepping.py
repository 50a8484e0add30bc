"""Making an IPython shell run a student's cell one statement at a time, and carry on past one that fails."""

import ast
import builtins
import errno
import re
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from doublesix.statements import parsing
from doublesix.statements.effects import effects
from doublesix.statements.exceptions import is_stub
from doublesix.statements.failures import Failures, Needs
from doublesix.statements.guarding import GUARD, guarded
from doublesix.statements.saved_run import SavedRun

_TIMING = re.compile(r"^%%time[ \t]*$|^%time +(?!-)", re.MULTILINE)
"""These magics would make one statement of all that they time."""


class Stepper:
    """`is_test` is given each cell's source. A test cell ends at its first error, as ever."""

    def __init__(self, shell: Any, saved_run: SavedRun, is_test: Callable[[str], bool]) -> None:
        self.failures = Failures(shell.user_ns, saved_run)
        self.needs: Needs | None = None
        """Set by a check. Any other test needs the names that it reads."""
        self.test, self.depth = True, 0
        self._is_test, self._nodes = is_test, list[ast.stmt]()
        vars(builtins)[GUARD] = self.failures.passes_over
        self._transform, self._parse, self._run = shell.transform_cell, shell.compile.ast_parse, shell.run_ast_nodes
        shell.transform_cell, shell.compile.ast_parse, shell.run_ast_nodes = self.transform, self.parse, self.run

    def transform(self, source: str) -> str:
        if not self.depth:  # or else a magic is running a cell within the cell
            self.test, self.needs, self._nodes = self._is_test(source), None, []
            self.failures.begin_cell(source, self.test)
        if self.test:
            return self._transform(source)
        try:
            return self._transform(_TIMING.sub(lambda magic: "#" * magic[0].startswith("%%"), source))
        except SyntaxError:
            return source

    def parse(self, source: str, filename: str = "<unknown>", symbol: str = "exec") -> Any:
        return self._parse(source, filename, symbol) if self.test else guarded(parsing.parse(source, filename))

    async def run(
        self, nodes: list[ast.stmt], cell_name: str, interactivity: str = "last_expr", compiler: Any = compile,
        result: Any = None,
    ) -> bool:  # fmt: skip
        """IPython's `run_ast_nodes`: returns whether the cell ended in an error."""
        self._nodes += nodes
        self.depth += 1
        try:
            for number, node in enumerate(nodes):
                last = node is nodes[-1]
                if not self.test and self.failures.blocks(node):
                    continue
                mode = interactivity if last or interactivity == "all" else "none"
                error = await self.run_one(number, node, last, cell_name, mode, compiler)
                ends = error is not None and (self.test or last or _ends_the_cell(node, error))
                if error is None:
                    if not self.test:
                        self.failures.ran(node)
                elif self.test:
                    self.failures.test_failed(node, error, cell_name)
                else:
                    self.failures.failed(node, error, cell_name, nodes[number + 1 :] if ends else [])
                if ends:
                    if result is not None:
                        result.error_in_exec = error
                    return True
            return False
        finally:
            self.depth -= 1

    async def run_one(
        self, number: int, node: ast.stmt, last: bool, cell_name: str, mode: str, compiler: Any
    ) -> BaseException | None:
        result = SimpleNamespace(error_before_exec=None, error_in_exec=None)
        await self._run([node], cell_name, mode, compiler, result)
        return result.error_in_exec if result.error_before_exec is None else result.error_before_exec

    def tested(self, test: int, error: BaseException | None = None) -> None:
        """Note, under this number, what the test needs that is running or has just ended with `error`."""
        needs = self.needs or Needs({name for node in self._nodes for name in effects(node).reads})
        needs.errors += [] if error is None else [error]
        self.failures.tested(test, needs)


def _ends_the_cell(node: ast.stmt, error: BaseException) -> bool:
    """A stub, a `raise` that was put there to end it, `exit()`, or a limit on time, memory or files."""
    if isinstance(error, OSError) and error.errno in (errno.EFBIG, errno.ENOSPC, errno.EDQUOT):
        return True
    return (
        is_stub(error) or type(node) is ast.Raise or isinstance(error, MemoryError) or not isinstance(error, Exception)
    )
