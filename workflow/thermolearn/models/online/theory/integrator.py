"""The one integrator: SciPy's LSODA over the compiled rates, a leg of the schedule at a time."""

import itertools
import math
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.integrate import ODEintWarning, odeint

from thermolearn.core.jit import direct
from thermolearn.learning.schedule import Schedule
from thermolearn.models.online.theory.averages import QUADRATURE, Lesson
from thermolearn.models.online.theory.motion import closed_form_rates, rates

EQUILIBRIUM = np.zeros(4)
NO_STEADY_STATE = (math.nan, math.nan)
_CONSTANT = np.zeros(0)


@dataclass(frozen=True)
class Leg:
    """A stretch on which the shape is smooth. `factor` is its value at the start, and `peak` its highest."""

    start: float
    end: float
    factor: float
    peak: float
    packed: np.ndarray


def constant_leg(start: float, factor: float) -> Leg:
    return Leg(start, math.inf, factor, factor, _CONSTANT)


def legs(schedule: Schedule) -> Iterator[Leg]:
    for start, end in itertools.pairwise([*schedule.corners, math.inf]):
        if start >= schedule.settles_at:
            yield constant_leg(start, schedule(start))
            continue
        last = start if end == math.inf else math.nextafter(end, 0)  # annealing only falls
        factors = [schedule(t) for t in np.linspace(start, last, 33)]
        varies = schedule.anneal or min(factors) < max(factors)
        yield Leg(start, end, factors[0], max(factors), schedule.packed if varies else _CONSTANT)


def integrate(
    lesson: Lesson,
    k: float,
    nu: float,
    leg: Leg,
    y: np.ndarray,
    times: np.ndarray,
    steady: tuple[float, float] = NO_STEADY_STATE,
    size: float = 1.0,
    rtol: float = 1e-10,
    atol: float = 1e-13,
) -> np.ndarray:
    """The state at `times` after the leg's start, from y there. What cannot be reached is NaN.

    `steady` is the steady state at the leg's start, and `size` the magnitude of v and u, which scales `atol`.
    """
    if not np.isfinite(y[:2]).all():
        return np.full((times.size, 4), np.nan)
    lost = math.isnan(y[2])
    offset = leg.start if leg.packed.size else 0.0
    grid, follower = np.concatenate(([offset], offset + times)), np.array(steady)
    rate = nu if leg.packed.size else nu * leg.factor
    function, k, rate = rates, float(k), float(rate)
    fixed: tuple[Any, ...] = lesson, k, rate, leg.packed, math.nextafter(leg.end, 0), follower
    if lesson.method != QUADRATURE and not leg.packed.size:
        function = closed_form_rates
        fixed = lesson.method, lesson.flip, lesson.field_noise, lesson.drift, k, rate, *map(float, steady)
    with warnings.catch_warnings(action="ignore", category=ODEintWarning):
        path, info = odeint(
            direct(function, EQUILIBRIUM, 0.0, *fixed),
            np.array([y[0], y[1], 0.0 if lost else y[2], y[3]]),
            grid,
            fixed,
            rtol=rtol,
            atol=atol * np.array([size, size, size**2, size**2]),
            tcrit=grid[-1:] if leg.packed.size else None,
            mxstep=50_000,
            full_output=True,
        )
    path = path[1:]
    if not info["message"].startswith(("Integration successful", "Nothing was done")):
        short = (info["tcur"] < grid[1:] * (1 - 1e-12)) & (times > 0)
        path[np.argmax(short) :] = np.nan
    if lost or math.isnan(follower[0]):
        path[:, 2] = np.nan
    return path
