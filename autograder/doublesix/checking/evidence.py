"""Evidence as text: JSON plus numeric arrays, so that a judge never unpickles a student's objects."""

import base64
import json
from typing import Any

import numpy as np

_NUMERIC = "biufc"


def encode(evidence: Any) -> str:
    """Tuples come back as lists and dict keys as strings, as in any JSON."""
    return json.dumps(evidence, default=_plain)


def decode(text: str) -> Any:
    return json.loads(text, object_hook=_array)


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray) and value.dtype.kind in _NUMERIC:
        return {"__array__": base64.b64encode(value.tobytes()).decode(), "dtype": value.dtype.str, "shape": value.shape}
    if isinstance(value, np.generic) and value.dtype.kind in "biufU":
        return float(value) if isinstance(value, np.floating) else value.item()
    raise TypeError(f"evidence must be JSON data or numeric arrays, not {type(value).__name__}")


def _array(item: dict[str, Any]) -> Any:
    if "__array__" not in item:
        return item
    if np.dtype(item["dtype"]).kind not in _NUMERIC:
        raise ValueError("an array in evidence must be numeric")
    return np.frombuffer(bytearray(base64.b64decode(item["__array__"])), item["dtype"]).reshape(item["shape"])
