"""Estimates of one online run's time and memory, from measured costs, and the limit on a run's length.

The planner loads this module at every start, so it imports no compiler.
"""

from typing import Any

import numpy as np

from thermolearn.core.errors import InputError
from thermolearn.core.parameter import Choice

INPUTS = Choice("inputs", "distribution of the inputs", choices=("binary", "gaussian"))
MAX_DAYS = 30
_START_SECONDS = 3e-4  # to set up a run


def seconds(
    algorithm: Any,
    n: int,
    t: Any,
    drift: float = 0.0,
    inputs: Any = "binary",
    spectrum: Any = None,
    batch_size: int = 1,
) -> float:
    """The time of one run on one core, to about a factor of two.

    The algorithm is an Algorithm, a name or a key. `inputs` is one of `INPUTS`, or rows with a `shape`.
    """
    steps, times = n * float(np.max(t)), np.size(t)
    reads_Q = "Q" in str(getattr(algorithm, "key", algorithm))
    if not isinstance(inputs, str):
        step = (5e-8 + 1.5e-9 * n) * (1 + batch_size) + 1e-9 * n * n * reads_Q
        return _START_SECONDS + steps * step + (times + 2) * (3e-5 + 6e-10 * n * inputs.shape[0])
    if inputs == "gaussian":
        step = 1.5e-8 * batch_size + (1.15e-7 if drift else 6.5e-8)
        return _START_SECONDS + steps * step * len(set(spectrum or [1]))
    sample = (1.8e-10 * n + 6e-8) * (1.6 if drift else 1)
    if reads_Q:
        sample += 2e-11 * n + 1e-7
    return _START_SECONDS + (steps * batch_size + 8 * times) * sample


def megabytes(n: int, inputs: Any = "binary", batch_size: int = 1) -> float:
    """A run holds up to four float32 vectors, one more for a batch's force, and a block's inputs as bits."""
    if not isinstance(inputs, str):
        return megabytes_of_rows(inputs)
    return 0.1 if inputs == "gaussian" else 0.1 + (18e-6 if batch_size == 1 else 22e-6) * n


def megabytes_of_rows(inputs: Any) -> float:
    """The memory for the rows, as stored and as floats, and for their covariance and its eigenvalues."""
    rows, columns = inputs.shape if inputs else (0, 0)
    return (16 * rows * columns + 24 * columns**2) / 1e6


def check_length(n: int, t: Any, inputs: Any = "binary", spectrum: Any = None, batch_size: int = 1) -> None:
    """Refuse a run that could never finish."""
    days = seconds("hebbian", n, t, inputs=inputs, spectrum=spectrum, batch_size=batch_size) / 86_400
    if days > MAX_DAYS:
        last = float(np.max(t))
        batches, keys = (
            (f" of batch_size = {batch_size:,}", "n, t or batch_size") if batch_size > 1 else ("", "n or t")
        )
        raise InputError(
            f"n = {n:,} up to t = {last:g} is {n * last:.3g} steps{batches}, about {days:.3g} days a run; "
            f"the limit is {MAX_DAYS}. Use a smaller {keys}."
        )
