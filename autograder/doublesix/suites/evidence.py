"""What passes between the grader and the student's process, as text.

Evidence is JSON plus numeric arrays, so that a judge never unpickles a student's objects.
"""

import base64
import json
import pickle
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from doublesix import suites
from doublesix.checking.observations import Observation

_NUMERIC = "biufc"
_MOST_BYTES = 2**28
"""For all the arrays of one check, unpacked."""


def declared(check: str, rules: dict[str, Any] | None, checks: Path | None) -> str:
    """The observations that a check's judge asks for, if any. They are pickled, which keeps a tuple a tuple."""
    suite, name = suites.locate(check, checks)
    observations = suite.observations(name, rules)
    encode(observations)  # which raises for anything but plain data, such as a function that knows an answer
    return base64.b64encode(pickle.dumps(observations)).decode() if observations else ""


def asked(declaration: str) -> list[Observation]:
    return pickle.loads(base64.b64decode(declaration))


def encode(evidence: Any) -> str:
    """Tuples come back as lists and dict keys as strings, as in any JSON."""
    return json.dumps(evidence, default=_plain)


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray) and value.dtype.kind in _NUMERIC:
        packed = base64.b64encode(zlib.compress(value.tobytes(), 1)).decode()
        return {"__array__": packed, "dtype": value.dtype.str, "shape": value.shape}
    if isinstance(value, np.generic) and value.dtype.kind in "biufU":
        return float(value) if isinstance(value, np.floating) else value.item()
    if isinstance(value, range):
        return list(value)
    raise TypeError(f"observations and evidence must be JSON data or numeric arrays, not {type(value).__name__}")


def decode(text: str) -> Any:
    room = _MOST_BYTES

    def array(item: dict[str, Any]) -> Any:
        nonlocal room
        if "__array__" not in item:
            return item
        if np.dtype(item["dtype"]).kind not in _NUMERIC:
            raise ValueError("an array in evidence must be numeric")
        data = zlib.decompressobj().decompress(base64.b64decode(item["__array__"]), room + 1)
        if (room := room - len(data)) < 0:
            raise ValueError(f"the arrays in evidence may take {_MOST_BYTES >> 20} MB at most")
        return np.frombuffer(bytearray(data), item["dtype"]).reshape(item["shape"])

    return json.loads(text, object_hook=array)
