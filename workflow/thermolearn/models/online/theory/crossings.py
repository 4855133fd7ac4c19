"""Integrate eq. (45) by LSODA for a formula that switches with Q, with a restart at each switch.

A step across a narrow window in Q would miss it. So each crossing of a break is located by bisection on the
step's interpolant, and the integration starts afresh from there.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from thermolearn.learning.gaussian import entropy_change
from thermolearn.learning.lsoda import Lsoda
from thermolearn.learning.statuses import SolverError
from thermolearn.models.online.theory.switches import PAST_BREAK

MAX_LSODA_STEPS = 20_000  # a smooth trajectory needs a few hundred
_MAX_CROSSINGS = 1000  # more mean that Q chatters about a break
_BISECTIONS = 60  # they exhaust a float's digits


def log_Q(y: np.ndarray, unit: float) -> float:
    """ln Q of a state that begins with v and u."""
    return float(2 * entropy_change(y[0], y[1])) + math.log(unit)


def integrate_across_breaks(
    breaks: np.ndarray,
    unit: float,
    derivatives: Callable[[float, np.ndarray], Any],
    t: float,
    y: np.ndarray,
    times: np.ndarray,
    **options: Any,
) -> np.ndarray:
    """The path from y(t), by field and time. It is NaN once Q is pushed onto a break from both sides."""
    path, recorded = np.full((y.size, times.size), np.nan), 0
    edges, interval = np.r_[-np.inf, breaks, np.inf], int(np.searchsorted(breaks, log_Q(y, unit)))

    def side(y: np.ndarray) -> int:
        """+1 above the present interval between two breaks, −1 below it, and 0 within."""
        here = log_Q(y, unit)
        return int(here > edges[interval + 1] + PAST_BREAK) - int(here < edges[interval] - PAST_BREAK)

    with suppress(SolverError):
        for _ in range(_MAX_CROSSINGS):
            if options.get("first_step"):
                options["first_step"] = min(options["first_step"], times[-1] - t)
            for step in Lsoda(derivatives, t, y, times[-1], MAX_LSODA_STEPS, **options).steps():
                crossed = side(step(step.t))
                t = _first_time_on(crossed, side, step) if crossed else step.t
                reached = int(np.searchsorted(times, t, "right"))
                path[:, recorded:reached], recorded = step(times[recorded:reached]), reached
                if crossed:
                    y = step(t)
                    break
            if recorded == times.size:
                break
            v_dot, u_dot = derivatives(t, y)[:2]
            log_Q_dot = v_dot + 2 * y[1] * u_dot / (1 + y[1] ** 2)
            if crossed * log_Q_dot < 0:
                break
            interval += crossed
    return path


def _first_time_on(wanted: int, side: Callable[[np.ndarray], int], step: Any) -> float:
    """When the step reaches that side, by bisection. A root finder could end on either side of the break."""
    early, late = step.t_old, step.t
    for _ in range(_BISECTIONS):
        middle = (early + late) / 2
        early, late = (early, middle) if side(step(middle)) == wanted else (middle, late)
    return late
