"""The end of a piecewise linear schedule and its gradient, quickly enough for a search.

This is a second integration of eqs. (45) and (108), good to about 1e-5: Runge–Kutta steps, and steady
states from a spline. It only steers the search.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.interpolate import CubicSpline

from thermolearn.core.jit import jit
from thermolearn.learning.algorithm import Algorithm
from thermolearn.learning.gaussian import path_cost_rate
from thermolearn.learning.teacher import Teacher
from thermolearn.models.online.parameters import Setup
from thermolearn.models.online.theory.averages import Lesson
from thermolearn.models.online.theory.motion import papers_bath, production_rate, velocity
from thermolearn.models.online.theory.steady import steady

V, U, PRODUCTION, PATH_COST = range(4)  # the columns of what `shoot` returns
_MOST_STEPS = 100_000  # over the whole schedule
_STEP = 0.6  # in units of the fastest relaxation time


class Spline(NamedTuple):
    """Two properties of the steady state against ν, as coefficients by power and interval."""

    rates: np.ndarray
    precision: np.ndarray  # 1/V_s, in units of k
    pull: np.ndarray  # R_s/V_s, in units of √k


def faint_rate(k: float) -> float:
    """Below this rate the named algorithms respond about linearly."""
    return min(k, math.sqrt(k)) / 4


@lru_cache(maxsize=64)
def steady_states(algorithm: Algorithm, teacher: Teacher, k: float, top: float) -> Spline | None:
    """From ν = 0 to `top` or as far as a steady state exists."""
    rates, rows, span = [0.0], [(1.0, 0.0)], math.asinh(top / faint_rate(k))
    shares = np.sin(np.linspace(0, np.pi / 2, 24 + int(8 * span))[1:])  # crowded below a critical rate
    for nu in np.minimum(faint_rate(k) * np.sinh(shares * span), top):
        if not (state := steady(Setup(algorithm, k, nu, teacher=teacher))).exists:
            break
        rates.append(nu)
        rows.append((math.exp(-state.v), state.u * math.exp(-state.v / 2)))
    if len(rates) == 1:
        return None
    precision, pull = np.moveaxis(CubicSpline(rates, rows).c, -1, 0).copy()
    return Spline(np.array(rates), precision, pull)


@jit
def _cubic(c: np.ndarray, interval: int, x: float) -> float:
    return ((c[0, interval] * x + c[1, interval]) * x + c[2, interval]) * x + c[3, interval]


@jit
def _rates(
    lesson: Lesson, k: float, spline: Spline, nu: float, v: float, u: float
) -> tuple[float, float, float, float]:
    """The rates of v, u, the non-adiabatic entropy production and the path cost."""
    interval = min(max(int(np.searchsorted(spline.rates, nu)) - 1, 0), spline.rates.size - 2)
    beyond = nu - spline.rates[interval]
    precision, pull = _cubic(spline.precision, interval, beyond), _cubic(spline.pull, interval, beyond)
    motion, width = velocity(lesson, papers_bath(k), nu, v, u), math.exp(v / 2)
    variances = precision * width * width  # V/V_s
    production = production_rate(motion, (1 - variances, 1.0), pull * width - u * variances)
    path_cost = path_cost_rate(motion.v_dot, motion.R_dot, motion.diffusion)
    return motion.v_dot, motion.u_dot, production, path_cost


@jit
def _segment(
    lesson: Lesson,
    k: float,
    spline: Spline,
    length: float,
    steps: int,
    start: tuple[float, float, float, float],
) -> tuple[float, float, float, float]:
    """v and u at the end of one straight piece of the schedule, and both of its costs.

    The steps vary continuously with `start`, so that differences give the derivatives.
    """
    v, u, first_nu, last_nu = start
    slope = (last_nu - first_nu) / length
    t = production = path_cost = 0.0
    for _ in range(steps):
        fastest = velocity(lesson, papers_bath(k), max(first_nu, last_nu), v, u)
        h = _STEP / (2 * fastest.diffusion + 2 * k + abs(fastest.v_dot) + abs(fastest.u_dot) / (1 + abs(u)))
        if not h > 0:
            break
        h = min(h, 0.501 * length)
        arrives, h = h >= length - t, min(h, length - t)
        v_dot = u_dot = mean_v_dot = mean_u_dot = 0.0
        for offset, weight in ((0.0, 1 / 6), (0.5, 1 / 3), (0.5, 1 / 3), (1.0, 1 / 6)):
            lead = offset * h
            v_dot, u_dot, production_dot, path_cost_dot = _rates(
                lesson, k, spline, first_nu + slope * (t + lead), v + lead * v_dot, u + lead * u_dot
            )
            mean_v_dot += weight * v_dot
            mean_u_dot += weight * u_dot
            production += h * weight * production_dot
            path_cost += h * weight * path_cost_dot
        v, u, t = v + h * mean_v_dot, u + h * mean_u_dot, t + h
        if arrives:
            return v, u, production, path_cost
    return math.nan, math.nan, math.nan, math.nan


@jit
def shoot(
    lesson: Lesson, k: float, spline: Spline, duration: float, nu: np.ndarray, typical: float
) -> tuple[np.ndarray, np.ndarray]:
    """`ends[segment, column]`, and `slopes[segment, column, node]`, its derivative by the rate `nu[node]`.

    The columns are v and u at the segment's end and its two costs. `typical` is a rate that scales the
    differences; if it is 0, the derivatives are left out.
    """
    count = nu.size - 1
    length, steps = duration / count, _MOST_STEPS // count
    ends, slopes = np.zeros((count, 4)), np.zeros((count, 4, nu.size))
    v = u = 0.0
    for segment in range(count):
        first, last = nu[segment], nu[segment + 1]
        end = _segment(lesson, k, spline, length, steps, (v, u, first, last))
        for column in range(4):
            ends[segment, column] = end[column]
        if typical:
            dv, du = 1e-7 * (abs(v) + 1e-2), 1e-7 * (abs(u) + 1e-2)
            d_first, d_last = 1e-7 * (abs(first) + typical), 1e-7 * (abs(last) + typical)
            more_v = _segment(lesson, k, spline, length, steps, (v + dv, u, first, last))
            more_u = _segment(lesson, k, spline, length, steps, (v, u + du, first, last))
            more_first = _segment(lesson, k, spline, length, steps, (v, u, first + d_first, last))
            more_last = _segment(lesson, k, spline, length, steps, (v, u, first, last + d_last))
            for column in range(4):
                by_node = slopes[segment, column]
                if segment:  # the chain rule: earlier rates act through the v and u that they left
                    by_v, by_u = (more_v[column] - end[column]) / dv, (more_u[column] - end[column]) / du
                    before = slopes[segment - 1]
                    for node in range(segment + 1):
                        by_node[node] = by_v * before[V, node] + by_u * before[U, node]
                by_node[segment] += (more_first[column] - end[column]) / d_first
                by_node[segment + 1] += (more_last[column] - end[column]) / d_last
        v, u = end[V], end[U]
    return ends, slopes
