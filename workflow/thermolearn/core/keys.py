"""Canonical JSON, its SHA-256 digests, and the seeds of random streams that are derived from them."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from thermolearn.core.parameter import Count, Parameter

SEED = Count("seed", "seed of all random numbers", high=2**53 - 1)  # a float holds it exactly


def canonical(data: Any) -> str:
    """JSON that depends on the content alone. An algorithm is written as its definition."""
    return json.dumps(data, sort_keys=True, separators=(",", ":"), default=_as_json)


def _as_json(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value.key


def digest(data: Any, length: int = 16) -> str:
    return hashlib.sha256(canonical(data).encode()).hexdigest()[:length]


def stream(seed: int, purpose: str, cell: Mapping[Parameter, Any], **settings: Any) -> np.random.SeedSequence:
    """The seed of one cell, from the global seed and the cell's own checked values.

    Parameters at their default and empty settings stay out, so that a new one changes no stream.
    """
    key = {parameter.name: value for parameter, value in cell.items() if value != parameter.default}
    key |= {name: value for name, value in settings.items() if value}
    return np.random.SeedSequence(int(digest([seed, purpose, key], 32), 16))
