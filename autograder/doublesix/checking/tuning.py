"""A suite's costs and tolerances, which a course can change in rules.toml."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

TABLES = {"costs": 1.0, "tolerances": math.inf}
"""With the largest value allowed. A suite's judges name them `COSTS` and `TOLERANCES`."""

_changes: ContextVar[Mapping["Tunable", Mapping[str, float]]] = ContextVar("changes")


class Tunable:
    """Named numbers. Read one where it is used, as `COSTS.percentage`, and it has the course's value."""

    def __init__(self, **defaults: float) -> None:
        self._defaults = defaults

    def __getattr__(self, key: str) -> Any:
        if key.startswith("_") or key not in self._defaults:
            raise AttributeError(key)
        return _changes.get({}).get(self, {}).get(key, self._defaults[key])


@contextmanager
def tuned(judges: Any, tables: Mapping[str, Any]) -> Iterator[None]:
    """For the judges that this thread runs. Raises ValueError, naming the key, for a bad one."""
    changes = {}
    for title, table in tables.items():
        tunable = getattr(judges, title.upper(), None)
        if not isinstance(tunable, Tunable) or not isinstance(table, Mapping):
            raise ValueError(f"`{title}` must be a table, and the checks must have {title} that can be changed")
        for key, value in table.items():
            if key not in tunable._defaults:
                raise ValueError(f"`{key}` is not one of the {title}; they are: {', '.join(tunable._defaults)}")
            whole = title == "tolerances" and type(tunable._defaults[key]) is int
            if type(value) not in ((int,) if whole else (int, float)) or not 0 <= value <= min(TABLES[title], 1e300):
                wanted = "share from 0 to 1" if title == "costs" else f"{'whole ' * whole}number of 0 or more"
                raise ValueError(f"`{title}.{key}` must be a {wanted}, not {value!r}")
        changes[tunable] = table
    token = _changes.set(changes)
    try:
        yield
    finally:
        _changes.reset(token)
