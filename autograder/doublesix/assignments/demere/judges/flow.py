"""Judging `main` by the calls that it makes."""

from collections.abc import Iterator
from typing import Any

from doublesix.checking import Mistake, tried
from .costs import COSTS


def mistakes(runs: list[dict[str, Any]], started: bool) -> Iterator[Mistake]:
    first, second = runs
    if mistake := _one_call(**first):
        yield mistake
    elif (later := tried(lambda: _one_call(**second))).mistakes:
        message = f"`main` goes wrong when it is called again, where its old files lie. {later.message}"
        yield Mistake(message, "go wrong where old files lie", COSTS.main_mistake)
    if not started:
        message = "`main` is defined but never called. End the cell with `main()`, not indented."
        yield Mistake(message, "never call main", COSTS.main_mistake)


def _one_call(made: list[list[Any]], failure: tuple[str, str] | None) -> Mistake | None:
    names = [name for name, _ in made]
    for name in ("simulate", "analyze"):
        if name not in names:
            message = f"`main()` did not call `{name}`. It should always simulate, then analyze."
            raise Mistake(*failure or (message, f"never call {name}"))
    at = names.index("analyze")
    if "simulate" not in names[:at]:
        message = "`main()` calls `analyze` before `simulate`, so it reads old files or none."
        return Mistake(message, "analyze before simulating", COSTS.order)
    if ["simulate", made[at][1]] not in made[:at]:
        wrote, reads = (" and ".join(made[index][1]) for index in (at - 1, at))
        return Mistake(f"`main()` simulates into {wrote}, but analyzes {reads}.", "analyze other files", COSTS.order)
    if ["simulate", made[at][1]] == made[-1] and not failure:
        message = "`main()` simulates again after `analyze`, so the report no longer describes the files."
        return Mistake(message, "simulate again after analyzing", COSTS.main_mistake)
    return Mistake(*failure, COSTS.main_mistake) if failure else None
