"""Time steps for a Langevin equation. They end on every recorded time and every corner of the schedule."""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from thermolearn.core.errors import InputError
from thermolearn.core.parameter import Parameter
from thermolearn.learning.schedule import Schedule

DT = Parameter("dt", "longest time step", low=1e-9, high=10, short_name="time step", symbol=r"$\mathrm{d}t$")
MAX_STEPS = 100_000_000
_STRETCH = 100


def check_steps(t: float, dt: float) -> None:
    if t / dt > MAX_STEPS:
        raise InputError(
            f"t = {t:g} with dt = {dt:g} takes {t / dt:.3g} steps; the limit is {MAX_STEPS:,}. "
            "Use a shorter time or a longer step."
        )


def stretches(start: float, end: float, dt: float, schedule: Schedule) -> Iterator[tuple[float, np.ndarray]]:
    """A few equal steps at a time: their length, at most dt, and the schedule's shape in their middles."""
    stops = sorted({start, end, *(corner for corner in schedule.corners if start < corner < end)})
    for left, right in itertools.pairwise(stops):
        count = math.ceil((right - left) / dt * (1 - 1e-9))
        step = (right - left) / count
        for first in range(0, count, _STRETCH):
            numbers = range(first, min(first + _STRETCH, count))
            yield step, np.array([schedule(left + (i + 0.5) * step) for i in numbers])
