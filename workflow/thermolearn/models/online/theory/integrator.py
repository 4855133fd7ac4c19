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
from thermolearn.models.online.theory.rates import (
    BOOKMARK,
    State,
    closed_form_rates,
    constant_rates,
    scheduled_rates,
)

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

    @property
    def varies(self) -> bool:
        return self.packed.size > 0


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
    start: State,
    times: np.ndarray,
    steady: tuple[float, float] = NO_STEADY_STATE,
    size: float = 1.0,
    rtol: float = 1e-10,
    atol: float = 1e-13,
) -> State:
    """The path from `start`, at `times` after the leg's beginning. What cannot be reached is NaN.

    `steady` is the steady (v, u) at that beginning. `size`, the magnitude of v and u, scales `atol`.
    """
    if not (math.isfinite(start.v) and math.isfinite(start.u)):
        return State._make(np.full((len(start), times.size), np.nan))
    k, nu, (v_s, u_s) = float(k), float(nu), map(float, steady)
    bookmark = np.array([(v_s, u_s)], BOOKMARK)[0]
    arguments: tuple[Any, ...]
    if leg.varies:
        rates, arguments = scheduled_rates, (lesson, k, nu, leg.packed, math.nextafter(leg.end, 0), bookmark)
    elif lesson.method == QUADRATURE:
        rates, arguments = constant_rates, (lesson, k, nu * leg.factor, v_s, u_s)
    else:
        rates, arguments = closed_form_rates, (lesson.method, lesson.teacher, k, nu * leg.factor, v_s, u_s)
    offset = leg.start if leg.varies else 0.0
    grid = np.concatenate(([offset], offset + times))
    production_lost = math.isnan(start.production)
    y = np.array(start._replace(production=0.0) if production_lost else start, float)
    with warnings.catch_warnings(action="ignore", category=ODEintWarning):
        rows, info = odeint(
            direct(rates, y, 0.0, *arguments),
            y,
            grid,
            arguments,
            rtol=rtol,
            atol=atol * np.array(State(v=size, u=size, production=size**2, path_cost=size**2)),
            tcrit=grid[-1:] if leg.varies else None,
            mxstep=50_000,
            full_output=True,
        )
    rows = rows[1:]
    if not info["message"].startswith(("Integration successful", "Nothing was done")):
        fell_short = (info["tcur"] < grid[1:] * (1 - 1e-12)) & (times > 0)
        rows[np.argmax(fell_short) :] = np.nan
    path = State._make(rows.T)
    if production_lost or math.isnan(bookmark["v_s"]):
        path.production[:] = np.nan
    return path
