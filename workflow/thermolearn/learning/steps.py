"""Time steps for a Langevin equation that is integrated numerically.

The time between two recordings is cut at the corners of the schedule, and each piece into equal steps.
"""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from thermolearn.core.errors import InputError
from thermolearn.core.parameter import Parameter
from thermolearn.learning.schedule import Schedule

DT = Parameter("dt", "longest time step", low=1e-9, high=10, short_name="time step", symbol=r"$\mathrm{d}t$")
MAX_STEPS = 100_000_000
_STEPS_AT_ONCE = 100  # this bounds the memory for their noise
_ROUNDING = 1e-9  # a piece that exceeds a multiple of dt by this share needs no further step


def check_steps(t: float, dt: float) -> None:
    """Refuse a run with too many steps."""
    if t / dt > MAX_STEPS:
        raise InputError(
            f"t = {t:g} with dt = {dt:g} takes {t / dt:.3g} steps; the limit is {MAX_STEPS:,}. "
            "Use a shorter time or a longer step."
        )


def time_steps(
    start: float, end: float, dt: float, schedule: Schedule, parts: int = 1
) -> Iterator[tuple[float, np.ndarray]]:
    """Groups of equal steps. Each gives their length, at most dt, and the schedule at their midpoints.

    With `parts`, each of those steps is cut into so many.
    """
    stops = sorted({start, end, *(corner for corner in schedule.corners if start < corner < end)})
    for left, right in itertools.pairwise(stops):
        count = parts * math.ceil((right - left) / dt * (1 - _ROUNDING))
        step = (right - left) / count
        for first in range(0, count, _STEPS_AT_ONCE):
            numbers = range(first, min(first + _STEPS_AT_ONCE, count))
            yield step, np.array([schedule(left + (i + 0.5) * step) for i in numbers])
