"""An array that a stage needs, such as a user's patterns. Specs and requests name it by its checksum."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

_BLOCK = 1_000_000  # numbers are compared in blocks of this size, to save memory


def compact(array: np.ndarray) -> np.ndarray:
    """The same numbers in the smallest type that holds them exactly, whatever type the file had."""
    blocks = np.array_split(array, 1 + array.size // _BLOCK)
    with np.errstate(invalid="ignore", over="ignore"):
        fitting = (t for t in ("u1", "i1", "<f4") if all((b.astype(t) == b).all() for b in blocks))
        stored = array.astype(next(fitting, "<f8"), order="C")
    stored += 0  # turns −0.0 into 0.0
    return stored


def checksum(stored: np.ndarray) -> str:
    """The SHA-256 of an array that `compact` made, with its type and shape."""
    total = hashlib.sha256(f"{stored.dtype.str} {stored.shape}".encode())
    total.update(stored.data)
    return total.hexdigest()


@dataclass(frozen=True)
class Data:
    """As one of a table's settings, it reaches the stage's function as an array of floats.

    The stage's estimates get this object, and may use its `shape`. `fetch` returns the compact array.
    """

    sha256: str
    shape: tuple[int, ...]
    fetch: Callable[[], np.ndarray] | None = field(default=None, compare=False, repr=False)

    @property
    def key(self) -> dict[str, Any]:
        """What JSON holds in its place."""
        return {"sha256": self.sha256, "shape": self.shape}

    @classmethod
    def among(cls, settings: Mapping[str, Any]) -> dict[str, "Data"]:
        """The settings that are data, whether they are given as objects or as their keys."""
        return {
            name: value if isinstance(value, Data) else cls(value["sha256"], tuple(value["shape"]))
            for name, value in settings.items()
            if isinstance(value, Data) or (isinstance(value, dict) and set(value) == {"sha256", "shape"})
        }

    def compact(self) -> np.ndarray:
        if self.fetch is None:
            raise TypeError("these data came from a spec, so only the store has their numbers")
        return self.fetch()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return self.compact().astype(dtype or float)
