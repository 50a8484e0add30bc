"""Our own JSON files in a course. Each carries the number of its format, so that a later version can migrate it."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from doublesix.errors import Refusal
from doublesix.files import write_atomically

FORMAT = 1
Record = TypeVar("Record")


def write(path: Path, data: dict[str, Any]) -> None:
    write_atomically(path, json.dumps({"format": FORMAT} | data))


def read(path: Path, build: Callable[[dict[str, Any]], Record], remedy: str | None = None) -> Record | None:
    """None if there is no file. A damaged one is refused with the `remedy`, or without one counts as absent."""
    try:
        data = json.loads(path.read_bytes())
        if data.pop("format") > FORMAT:
            raise Refusal(f"{path} was written by a newer doublesix; upgrade this one.")
        return build(data)
    except FileNotFoundError:
        return None
    except (ValueError, KeyError, TypeError, AttributeError):
        if remedy:
            raise Refusal(f"{path} is damaged: delete it, and {remedy}.") from None
        return None
