"""An IPython shell that behaves as Jupyter's does, but sends its outputs to the supervisor."""

import ast
import base64
import builtins
import json
import re
import subprocess
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from tokenize import TokenError
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell

from doublesix.running.kernel import tracebacks
from doublesix.statements.saved_run import SavedRun
from doublesix.statements.stepping import Stepper

_KEEP = "_doublesix_result"
_MAYBE_MAGIC = re.compile(r"\r|^[ \t]*([%!?,;/]|>>>|\.\.\.|In \[)|=\s*[%!]|\?[ \t]*(#.*)?$", re.MULTILINE)


class Publisher(DisplayPublisher):
    shell: Any

    def publish(self, data: Any, metadata: Any = None, *_: Any, transient: Any = None, **options: Any) -> None:
        kind = "update" if options.get("update") else "display"
        self.shell.send(kind, **_bundle(data, metadata), id=(transient or {}).get("display_id"))

    def clear_output(self, wait: bool = False) -> None:
        self.shell.send("clear", wait=bool(wait))


class ResultHook(DisplayHook):
    shell: Any

    def quiet(self) -> bool:
        """IPython would tokenize the whole cell to see whether it ends in a semicolon, and fail on a broken one."""
        try:
            return ";" in self.shell.history_manager.input_hist_parsed[-1] and DisplayHook.quiet(self)
        except (TokenError, SyntaxError):
            return False

    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        self.shell.send("result", **_bundle(format_dict, md_dict))


class Shell(InteractiveShell):
    display_formatter: Any
    displayhook: Any
    kernel = None
    """Libraries such as pandas take a shell with this attribute for a notebook."""
    send: Callable[..., None] = staticmethod(lambda kind, **content: None)
    folder = "."
    order: dict[str, Any]

    def execute(self, order: dict[str, Any]) -> BaseException | None:
        """Run one cell as the supervisor orders, and return the exception that ended it, shown or not."""
        self.order, self.execution_count = order, order["count"]
        result = InteractiveShell.run_cell(self, order["source"], store_history=True)
        return result.error_in_exec if result.error_before_exec is None else result.error_before_exec

    def transform_cell(self, raw_cell: str) -> str:
        """Looking for magics token by token is slow, so it is skipped where there can be none."""
        hooked = self.input_transformers_post
        if hooked or "\n" not in raw_cell.strip() or raw_cell[0].isspace() or _MAYBE_MAGIC.search(raw_cell):
            return super().transform_cell(raw_cell)
        return raw_cell.removesuffix("\n") + "\n"

    def should_run_async(self, raw_cell: str, **more: Any) -> bool:  # type: ignore[override]
        """IPython would compile every cell once more to find out."""
        return ("await" in raw_cell or "async" in raw_cell) and super().should_run_async(raw_cell, **more)

    def keep_value(self, node: ast.Expr) -> None:
        """A test's value is its score, so it passes by whatever the notebook did to the way values are shown."""
        vars(builtins)[_KEEP] = self._score
        node.value = ast.copy_location(ast.Call(ast.Name(_KEEP, ast.Load()), [node.value], []), node.value)
        ast.fix_missing_locations(node)

    def _score(self, value: Any) -> None:
        if value is not None:
            shown: Any = ({}, {}) if type(value) in (int, float) else self.display_formatter.format(value)
            self.send("score", **_bundle({"text/plain": repr(value), **shown[0]}, shown[1]))

    def showtraceback(self, exc_tuple: Any = None, *_: Any, **__: Any) -> None:
        error = self._get_exc_info(exc_tuple)[1]
        if isinstance(error, UsageError):
            self.show_usage_error(error)
        else:
            self.send("error", **tracebacks.describe(error, self.folder))

    def showsyntaxerror(self, *_: Any, **__: Any) -> None:
        Shell.showtraceback(self)

    def system(self, cmd: str) -> None:
        """`!command`, through a pipe because the sandbox has no terminal."""
        command = self.var_expand(cmd, depth=1)
        with subprocess.Popen(
            command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8", errors="replace"
        ) as process:
            while process.stdout and (text := process.stdout.read(2**14)):
                sys.stdout.write(text)
        self.user_ns["_exit_code"] = process.returncode

    def ask_exit(self) -> None:
        raise SystemExit

    def enable_gui(self, gui: Any = None) -> None:
        """There is no screen, so there is no event loop to start."""

    def init_virtualenv(self) -> None:
        """The grader's environment is the notebook's."""

    def _tee(self, channel: str) -> AbstractContextManager[None]:  # type: ignore[override]
        """IPython would keep a copy of all that is printed, and so turn a flood of prints into a memory hog."""
        return nullcontext()

    def _format_exception_for_storage(self, *_: Any, **__: Any) -> dict[str, Any]:
        """IPython would colour each traceback for its history, which takes longer than most cells."""
        return {}


class ReportingStepper(Stepper):
    """Tells the supervisor of each statement, so that after a crash it can replay those that were sound."""

    def __init__(self, shell: Shell, saved_run: SavedRun) -> None:
        super().__init__(shell, saved_run, lambda _: shell.order["test"])
        self.shell = shell

    async def run_one(
        self, number: int, node: ast.stmt, last: bool, cell_name: str, mode: str, compiler: Any
    ) -> BaseException | None:
        shell = self.shell
        if self.depth == 1:
            if number == shell.order["statements"]:
                return KeyboardInterrupt()
            if number:
                shell.send("statement", number=number)
            if self.test:
                mode = "none"
                if last and isinstance(node, ast.Expr) and not ResultHook.quiet(shell.displayhook):
                    shell.keep_value(node)
        return await super().run_one(number, node, last, cell_name, mode, compiler)


def _bundle(data: Any, metadata: Any) -> dict[str, Any]:
    def plain(value: Any) -> Any:
        if isinstance(value, bytes):
            return base64.b64encode(value).decode()
        return value.tolist() if hasattr(value, "tolist") else str(value)

    return json.loads(json.dumps({"data": data, "metadata": metadata or {}}, default=plain, skipkeys=True))
