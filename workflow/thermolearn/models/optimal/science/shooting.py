"""The end of a piecewise linear schedule and its gradient, quickly enough for a search.

This is a second integration of eqs. (45) and (108), good to about 1e-5: Runge–Kutta steps, and steady
states from a spline. It only steers the search.
"""

import math
from functools import lru_cache

import numpy as np
from scipy.interpolate import CubicSpline

from thermolearn.core.jit import jit
from thermolearn.learning.algorithm import Algorithm
from thermolearn.models.online.theory.averages import Lesson
from thermolearn.models.online.theory.motion import velocity
from thermolearn.models.online.theory.steady import Teacher, steady

Spline = tuple[np.ndarray, np.ndarray]
_MOST_STEPS = 100_000  # over the whole schedule
_STEP = 0.6  # in units of the fastest relaxation time


def faint_rate(k: float) -> float:
    """Below this rate the named algorithms respond about linearly."""
    return min(k, math.sqrt(k)) / 4


@lru_cache(maxsize=64)
def steady_states(algorithm: Algorithm, teacher: Teacher, k: float, top: float) -> Spline | None:
    """1/V_s and R_s/V_s, in units of k and √k, from ν = 0 to `top` or as far as a steady state exists."""
    rates, rows, span = [0.0], [(1.0, 0.0)], math.asinh(top / faint_rate(k))
    shares = np.sin(np.linspace(0, np.pi / 2, 24 + int(8 * span))[1:])  # crowded below a critical rate
    for nu in np.minimum(faint_rate(k) * np.sinh(shares * span), top):
        if not (state := steady(algorithm, teacher, k, nu)).exists:
            break
        rates.append(nu)
        rows.append((math.exp(-state.v), state.u * math.exp(-state.v / 2)))
    return (np.array(rates), np.ascontiguousarray(CubicSpline(rates, rows).c)) if len(rates) > 1 else None


@jit
def _rates(
    lesson: Lesson, k: float, spline: Spline, nu: float, v: float, u: float
) -> tuple[float, float, float, float]:
    """The rates of v, u, the non-adiabatic entropy production (108) and the path cost."""
    knots, c = spline
    i = min(max(int(np.searchsorted(knots, nu)) - 1, 0), knots.size - 2)
    x = nu - knots[i]
    precision = ((c[0, i, 0] * x + c[1, i, 0]) * x + c[2, i, 0]) * x + c[3, i, 0]
    pull = ((c[0, i, 1] * x + c[1, i, 1]) * x + c[2, i, 1]) * x + c[3, i, 1]
    v_dot, u_dot, diffusion = velocity(lesson, k, nu, v, u)
    R_dot, width = u_dot + u * v_dot / 2, math.exp(v / 2)
    ratio = precision * width * width
    production = v_dot / 2 * (1 - ratio) + (pull * width - u * ratio) * R_dot
    return v_dot, u_dot, production, (R_dot**2 + v_dot**2 / 4) / diffusion


@jit
def _segment(
    lesson: Lesson, k: float, spline: Spline, length: float, steps: int, x: np.ndarray
) -> tuple[float, float, float, float]:
    """From x = (v, u, first ν, last ν): v and u at the end, and both costs.

    The steps vary continuously with x, so that differences give the derivatives.
    """
    v, u, first, slope = x[0], x[1], x[2], (x[3] - x[2]) / length
    t = produced = path = 0.0
    for _ in range(steps):
        v_dot, u_dot, diffusion = velocity(lesson, k, max(x[2], x[3]), v, u)
        h = _STEP / (2 * diffusion + 2 * k + abs(v_dot) + abs(u_dot) / (1 + abs(u)))
        if not h > 0:
            break
        h = min(h, 0.501 * length)
        last, h = h >= length - t, min(h, length - t)
        dv = du = sum_v = sum_u = 0.0
        for offset, weight in ((0.0, 1 / 6), (0.5, 1 / 3), (0.5, 1 / 3), (1.0, 1 / 6)):
            lead = offset * h
            dv, du, one, other = _rates(
                lesson, k, spline, first + slope * (t + lead), v + lead * dv, u + lead * du
            )
            sum_v, sum_u = sum_v + weight * dv, sum_u + weight * du
            produced, path = produced + h * weight * one, path + h * weight * other
        v, u, t = v + h * sum_v, u + h * sum_u, t + h
        if last:
            return v, u, produced, path
    return math.nan, math.nan, math.nan, math.nan


@jit
def shoot(
    lesson: Lesson, k: float, spline: Spline, duration: float, nu: np.ndarray, typical: float
) -> tuple[np.ndarray, np.ndarray]:
    """For each segment v and u at its end and its two costs, and their derivatives by the rates `nu`.

    `typical` is a rate that scales the differences; if it is 0, the derivatives are left out.
    """
    count = nu.size - 1
    ends, slopes, x = np.zeros((count, 4)), np.zeros((count, 4, count + 1)), np.zeros(4)
    for i in range(count):
        x[2], x[3] = nu[i], nu[i + 1]
        end = _segment(lesson, k, spline, duration / count, _MOST_STEPS // count, x)
        for j in range(4 if typical else 0):
            kept, step = x[j], 1e-7 * (abs(x[j]) + (typical if j > 1 else 1e-2))
            x[j] += step
            moved = _segment(lesson, k, spline, duration / count, _MOST_STEPS // count, x)
            x[j] = kept
            for row in range(4):
                slope = (moved[row] - end[row]) / step
                if j > 1:
                    slopes[i, row, i + j - 2] += slope
                elif i:
                    for node in range(i + 1):
                        slopes[i, row, node] += slope * slopes[i - 1, j, node]
        for row in range(4):
            ends[i, row] = end[row]
        x[0], x[1] = end[0], end[1]
    return ends, slopes
