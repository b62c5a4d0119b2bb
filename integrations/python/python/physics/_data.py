"""Between Python's values and what the native module takes and gives."""

import json
import math
import os
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._native import PhysicsError

Array = NDArray[np.float64]
Path = str | os.PathLike[str]


def to_json(**tables: Any) -> str:
    """A scene with these tables. A key whose value is `None` is left out."""
    return json.dumps(_plain(tables))


def _plain(value: Any) -> Any:
    if hasattr(value, "_as_key"):
        return _plain(value._as_key())
    if isinstance(value, np.ndarray | np.generic):
        return _plain(value.tolist())
    if isinstance(value, Mapping):
        return {key: _plain(inner) for key, inner in value.items() if inner is not None}
    if isinstance(value, list | tuple | range):
        return [_plain(inner) for inner in value]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    # JSON has no such number. As a word it reaches the engine, which refuses it under its key.
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def shaped(name: str, values: ArrayLike, *shape: int) -> Array:
    """The values, repeated as NumPy would to fill `shape`, and flat."""
    array = np.asarray(values, dtype=np.float64)
    try:
        return (array if array.shape == shape else np.broadcast_to(array, shape)).ravel()
    except ValueError:
        raise PhysicsError(f"{name} has the shape {array.shape}, but must have {shape}") from None


def numbers(name: str, values: ArrayLike, count: int = 3) -> list[float]:
    return [float(number) for number in shaped(name, values, count)]


def frozen(values: ArrayLike, *shape: int) -> Array:
    """A copy of some state. It is read-only, so that writing to a part of it fails instead of doing nothing."""
    array = np.asarray(values, dtype=np.float64)
    array = array.reshape(shape) if shape else array
    array.flags.writeable = False
    return array
