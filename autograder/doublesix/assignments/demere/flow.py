"""Watching which calls the student's `main` makes, with stand-ins for `simulate` and `analyze`."""

import os
from collections.abc import Callable
from pathlib import Path, PurePath
from typing import Any

from doublesix.assignments.demere import calls, loaded, trail
from doublesix.assignments.demere.schema import FILES, NAMES
from doublesix.checking import Mistake, Student

MOST_CALLS = 100

_AS_PROMPTED: dict[str, Any] = {
    "simulate": lambda rolls_file=None, rounds_file=None: None,
    "analyze": lambda rolls_file=None, rounds_file=None, report_file=None: None,
}


def observe(student: Student) -> dict[str, Any]:
    student.function("main")
    watcher = _Watcher(student, real=False)
    failure = watcher.run()
    if failure and 0 < len(watcher.calls) <= MOST_CALLS:
        # `main` may rely on something that only the real functions return or write.
        real = _Watcher(student, real=True)
        failure = real.run()
        watcher = max(real, watcher, key=lambda one: len(one.calls))
        if real.step_failed:
            # With a broken `simulate` it cannot go on, so the rest is read from its code.
            failure, code = None, calls.code_of(student.names["main"])
            if code and "analyze" in code.co_names and all(name == "simulate" for name, _ in watcher.calls):
                watcher.calls.append(("analyze", watcher.calls[-1][1]))
    return {
        "calls": watcher.calls,
        "failure": failure and [failure.message, failure.name],
        "started": calls.called_by_a_cell(student, "main")
        or any(calls.code_of(student.names["main"]) in step.callers for step in trail.notebook),
    }


class _Watcher:
    def __init__(self, student: Student, real: bool) -> None:
        self.student, self.real = student, real
        self.functions = {name: student.names.get(name) for name in _AS_PROMPTED}
        self.calls: list[tuple[str, list[str]]] = []
        """Each call's function, and the two data files that it was given."""
        self.step_failed = False

    def run(self) -> Mistake | None:
        stand_ins = {name: self._stand_in(name) for name in _AS_PROMPTED}
        with calls.elsewhere(self.student), self.student.replacing(**stand_ins), trail.following() as self.steps:
            try:
                self.student.call("main")
            except Mistake as mistake:
                return None if mistake.name == "raise SystemExit" else mistake
            finally:
                self._note_unreplaced()
        return None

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
                    f"`main()` calls `{name}` again and again, though one call does all the rounds. Is it in a loop, "
                    "or does `main` call itself?",
                    "call simulate or analyze over and over",
                )
            with trail.following():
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
