"""LSODA for a formula that switches with Q. It stops at each break, so that no window is passed over."""

import math
import warnings
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from thermolearn.core.jit import direct
from thermolearn.learning.algorithm import Algorithm
from thermolearn.learning.breaks import breaks_in_Q
from thermolearn.learning.gaussian import entropy_change
from thermolearn.models.online.theory.averages import Lesson
from thermolearn.models.online.theory.legs import Leg

_LARGEST_Q = 1e52
_MOST_STEPS = 20_000
BESIDE = 1e-13  # in ln Q: past a break by more than rounding


@lru_cache(maxsize=256)
def log_breaks(algorithm: Algorithm) -> np.ndarray:
    """The rising values of ln Q at which the formula switches."""
    return np.log(breaks_in_Q(algorithm, _LARGEST_Q))


def log_Q(state: np.ndarray, run: Any) -> float:
    return float(2 * entropy_change(state[0], state[1])) + math.log(run["unit"])


def across_breaks(
    breaks: np.ndarray,
    rates: Any,
    y: np.ndarray,
    times: np.ndarray,
    lesson: Lesson,
    run: Any,
    leg: Leg,
    **tolerances: Any,
) -> np.ndarray:
    """The path by field and time. It is NaN from where Q is pushed onto a break from both sides."""
    from scipy.integrate import LSODA  # slow to import, and seldom needed

    compiled = direct(rates, y, 0.0, lesson, run, leg)

    def slope(t: float, y: np.ndarray) -> Any:
        return compiled(np.array(y), float(t), lesson, run, leg)

    rows, done = np.full((y.size, times.size), np.nan), 0
    solver = LSODA(slope, run["t"], y, times[-1], **tolerances)
    edges, stretch = np.r_[-np.inf, breaks, np.inf], int(np.searchsorted(breaks, log_Q(y, run)))

    def beyond(y: np.ndarray) -> int:
        """+1 above the present stretch between two breaks, −1 below it, and 0 within."""
        return int(log_Q(y, run) > edges[stretch + 1] + BESIDE) - int(log_Q(y, run) < edges[stretch] - BESIDE)

    for _ in range(_MOST_STEPS):
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # a failure gets a status
            solver.step()
        if solver.status == "failed" or not np.isfinite(solver.y[:2]).all():
            break
        path, side = solver.dense_output(), beyond(solver.y)
        t = _first(lambda t: beyond(path(t)) == side, solver.t_old, solver.t) if side else solver.t  # noqa: B023
        reached = int(np.searchsorted(times, t, "right"))
        rows[:, done:reached], done = path(times[done:reached]), reached
        if done == times.size:
            break
        if side:
            y = path(t)
            v_dot, u_dot = slope(t, y)[:2]
            if side * (v_dot + 2 * y[1] * u_dot / (1 + y[1] ** 2)) < 0:
                break
            stretch += side
            solver = LSODA(slope, t, y, times[-1], **tolerances)
    return rows


def _first(holds: Callable[[float], bool], early: float, late: float) -> float:
    """By bisection. A root finder could end on either side of the break."""
    for _ in range(60):
        middle = (early + late) / 2
        early, late = (early, middle) if holds(middle) else (middle, late)
    return late
