"""Watching which calls the student's `main` makes, with stand-ins for `simulate` and `analyze`."""

import os
import shutil
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path, PurePath
from typing import Any

from doublesix.checking import Mistake, Student
from ..rules import FILES, NAMES
from . import calls, file_log, loaded
from .state import Reach

MOST_CALLS = 100

_AS_PROMPTED: dict[str, Any] = {
    "simulate": lambda rolls_file=None, rounds_file=None: None,
    "analyze": lambda rolls_file=None, rounds_file=None, report_file=None: None,
}


def observe(student: Student) -> dict[str, Any]:
    """Two calls of `main`: in an empty folder, and again among the files that the first left."""
    code = calls.code_of(student.function("main"))
    here = Path.cwd()
    with calls.restoring(student), calls.elsewhere(student, "main"):
        runs = [_Watcher(student, real=False).run()]
        for name in NAMES:  # the stand-ins' files are short, and `main` may look at how long the old ones are
            with suppress(OSError):
                shutil.copyfile(here / name, name)
        runs.append(_Watcher(student, real=False).run())
    if runs[0].failure and 0 < len(runs[0].calls) <= MOST_CALLS:
        # `main` may rely on something that only the real functions return or write.
        with calls.restoring(student), calls.elsewhere(student, "main"):
            real = _Watcher(student, real=True).run()
        real.calls = max(real.calls, runs[0].calls, key=len)
        runs = [real, real]
    inside = [step.callers for step in file_log.notebook if code in step.callers]
    simulated = any(calls.code_of(student.names.get("simulate")) in callers for callers in inside)
    if simulated and [name for name, _ in runs[0].calls] == ["analyze"]:
        # It found the notebook's own files by their full names, so the notebook's call was the first.
        runs[0].calls.insert(0, ("simulate", runs[0].calls[0][1]))
    return {
        "runs": [
            {"made": run.calls, "failure": run.failure and [run.failure.message, run.failure.name]} for run in runs
        ],
        "started": bool(inside) or calls.called_by_a_cell(student, "main"),
    }


class _Watcher:
    def __init__(self, student: Student, real: bool) -> None:
        self.student, self.real = student, real
        self.functions = {name: student.names.get(name) for name in _AS_PROMPTED}
        self.calls: list[tuple[str, list[str]]] = []
        """Each call's function, and the two data files that it was given."""
        self.failure: Mistake | None = None
        self.step_failed = False

    def run(self) -> "_Watcher":
        main, stand_ins = self.student.function("main"), {name: self._stand_in(name) for name in _AS_PROMPTED}
        with self.student.replacing(**stand_ins), file_log.following() as self.steps:
            try:
                with suppress(SystemExit):
                    main()
            except Mistake as mistake:
                self.failure = mistake
            except Exception as error:
                self._note_unreplaced()
                if not self._excuse(error):
                    self.failure = self.student.explain(error, "main()")
            self._note_unreplaced()
        return self

    def _excuse(self, error: Exception) -> bool:
        """If `main` was stopped by a mistake of `simulate` or `analyze`, read the rest of its calls from its code."""
        codes = [frame.f_code for frame, _ in traceback.walk_tb(error.__traceback__)]
        theirs = any(calls.code_of(function) in codes for function in self.functions.values())
        if not (theirs or self.step_failed or calls.failed_before(self.student, error)):
            return False
        reach, files = Reach(self.student, self.student.names["main"]), [file.name for file in FILES]
        for name, function in self.functions.items():
            if name not in dict(self.calls) and (name in reach.used or calls.code_of(function) in reach.codes):
                self.calls.append((name, self.calls[-1][1] if self.calls else files))
        return True

    def _stand_in(self, name: str) -> Callable[..., Any]:
        def stand_in(*args: Any, **keywords: Any) -> Any:
            self._note_unreplaced()
            own = calls.bound(self.functions[name], args, keywords)
            given = calls.bound(_AS_PROMPTED[name], args, keywords)
            if own is None and given is None:
                raise TypeError(f"{name}() does not take these arguments")
            if any(isinstance((own or {}).get(file.parameter), int) for file in FILES):
                raise TypeError(f"{name}() takes file names, not a number")
            values = zip(NAMES, [*(given or own or {}).values(), None, None, None], strict=False)
            named = [value if isinstance(value, str | PurePath) else usual for usual, value in values]
            self.calls.append((name, [os.path.abspath(path).removeprefix(os.getcwd() + os.sep) for path in named[:2]]))
            if len(self.calls) > MOST_CALLS:
                raise Mistake(
                    f"`main()` calls `{name}` again and again, though one call is enough. Is it in a loop, or does "
                    "`main` call itself?",
                    "call simulate or analyze over and over",
                )
            with file_log.following():
                return self._act(name, list(map(Path, named)), args, keywords)

        stand_in.__name__ = name
        return stand_in

    def _act(self, name: str, paths: list[Path], args: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        if self.real:
            try:
                return self.functions[name](*args, **keywords)  # type: ignore[misc]
            except Exception:
                self.step_failed = True
        # A file outside the scratch folder is the student's own.
        paths = [path if Path.cwd() in path.resolve().parents else Path(path.name) for path in paths]
        if name == "analyze":
            paths[2].write_text("A report.\n", encoding="utf-8")
            return 0.5
        loaded.write_plain(paths, rounds=10)
        return str(paths[0]), str(paths[1])

    def _note_unreplaced(self) -> None:
        """Calls through a reference that `main` kept, such as a default argument, show in the files they open."""
        for step in self.steps:
            for name, function in self.functions.items():
                if calls.code_of(function) in step.callers and name not in [call[0] for call in self.calls[-1:]]:
                    self.calls.append((name, [file.name for file in FILES]))
        self.steps.clear()
