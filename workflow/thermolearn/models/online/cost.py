"""Estimates of one online run's time and memory, and the limit on its length. Quick to import."""

from typing import Any

import numpy as np

from thermolearn.core.errors import InputError
from thermolearn.core.parameter import Choice

INPUTS = Choice("inputs", "distribution of the inputs", choices=("binary", "gaussian"))
MAX_DAYS = 30


def seconds(
    algorithm: Any, n: int, t: Any, drift: float = 0.0, inputs: Any = "binary", spectrum: Any = None
) -> float:
    """One run on one core, to about a factor of two.

    The algorithm is an Algorithm, a name or a key. `inputs` is one of `INPUTS`, or rows with a `shape`.
    """
    steps, times = n * float(np.max(t)), np.size(t)
    reads_Q = "Q" in str(getattr(algorithm, "key", algorithm))
    if not isinstance(inputs, str):
        step = 1e-7 + 3e-9 * n + 1e-9 * n * n * reads_Q
        return 3e-4 + steps * step + (times + 2) * (3e-5 + 6e-10 * n * inputs.shape[0])
    if inputs == "gaussian":
        return 3e-4 + steps * (1.3e-7 if drift else 8e-8) * len(set(spectrum or [1]))
    step = (1.8e-10 * n + 6e-8) * (1.6 if drift else 1)
    if reads_Q:
        step += 2e-11 * n + 1e-7
    return 3e-4 + (steps + 8 * times) * step


def megabytes(n: int, inputs: Any = "binary") -> float:
    """Four float32 vectors at most, and a block's inputs as bits."""
    if not isinstance(inputs, str):
        return megabytes_of_rows(inputs)
    return 0.1 if inputs == "gaussian" else 0.1 + 18e-6 * n


def megabytes_of_rows(inputs: Any) -> float:
    """The rows as floats and as stored, and their covariance with room to work."""
    rows, columns = inputs.shape if inputs else (0, 0)
    return (16 * rows * columns + 24 * columns**2) / 1e6


def check_length(n: int, t: Any, inputs: Any = "binary", spectrum: Any = None) -> None:
    """Refuse a run that could never finish."""
    days = seconds("hebbian", n, t, inputs=inputs, spectrum=spectrum) / 86_400
    if days > MAX_DAYS:
        last = float(np.max(t))
        raise InputError(
            f"n = {n:,} up to t = {last:g} is {n * last:.3g} steps, about {days:.3g} days a run; "
            f"the limit is {MAX_DAYS}. Use a smaller n or t."
        )
