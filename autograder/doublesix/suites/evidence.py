"""Evidence as text: JSON plus numeric arrays, so that a judge never unpickles a student's objects."""

import base64
import json
import zlib
from typing import Any

import numpy as np

_NUMERIC = "biufc"
_MOST_BYTES = 2**28
"""For all the arrays of one check, unpacked."""


def encode(evidence: Any) -> str:
    """Tuples come back as lists and dict keys as strings, as in any JSON."""
    return json.dumps(evidence, default=_plain)


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray) and value.dtype.kind in _NUMERIC:
        packed = base64.b64encode(zlib.compress(value.tobytes(), 1)).decode()
        return {"__array__": packed, "dtype": value.dtype.str, "shape": value.shape}
    if isinstance(value, np.generic) and value.dtype.kind in "biufU":
        return float(value) if isinstance(value, np.floating) else value.item()
    raise TypeError(f"evidence must be JSON data or numeric arrays, not {type(value).__name__}")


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
