"""The final state and production of a piecewise linear schedule, and their gradients, for the search.

This is a second, quicker integration of eqs. (45) and (108), good to about 1e-5. It takes classical
Runge–Kutta steps, and reads the steady states from a spline. The gradients come from finite differences over
each segment, joined by the chain rule. No reported value comes from here.
"""

import math
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.interpolate import CubicSpline

from thermolearn.core.jit import inner, jit
from thermolearn.learning.gaussian import path_cost_rate
from thermolearn.models.online.parameters import Setup
from thermolearn.models.online.theory.averages import CompiledAlgorithm
from thermolearn.models.online.theory.motion import Bath, production_rate, velocity
from thermolearn.models.online.theory.steady import steady

V, U, PRODUCTION, PATH_PRODUCTION = range(4)  # the columns of what `shoot` returns
_MAX_STEPS = 100_000  # over the whole schedule; one that needs more gives NaN
_STEP = 0.6  # in units of the fastest relaxation time, well inside the method's limit of stability, 2.8
_LONGEST_STEP = 0.501  # as a share of a segment; the excess over ½ keeps rounding from adding a third step
_RUNGE_KUTTA = ((0.0, 1 / 6), (0.5, 1 / 3), (0.5, 1 / 3), (1.0, 1 / 6))  # each stage's offset and weight
# The relative step of the finite differences is near the square root of rounding. v and u start at 0, so a
# small size is added to theirs.
_DIFFERENCE, _SMALL_STATE = 1e-7, 1e-2
_SPLINE_NODES, _NODES_PER_E_FOLD = 24, 8  # the least number, and more as the rates span a wider range


class Spline(NamedTuple):
    """Two properties of the steady state against ν, as coefficients by power and interval."""

    rates: np.ndarray
    precision: np.ndarray  # 1/V_s, with V in the bath's unit
    weighted_overlap: np.ndarray  # R_s/V_s, likewise


def linear_response_limit(setup: Setup) -> float:
    """Below this rate the named algorithms respond about linearly."""
    return min(setup.k, math.sqrt(setup.k * setup.temperature)) / 4


@lru_cache(maxsize=64)
def steady_state_spline(setup: Setup, max_rate: float) -> Spline | None:
    """The spline from ν = 0 to `max_rate`, or as far as a steady state exists.

    Its nodes are even in ν within linear response, even in ln ν above, and crowded towards the highest rate,
    which may be close to the critical one.
    """
    scale = linear_response_limit(setup)
    rates, rows, span = [0.0], [(1.0, 0.0)], math.asinh(max_rate / scale)
    shares = np.sin(np.linspace(0, np.pi / 2, _SPLINE_NODES + int(_NODES_PER_E_FOLD * span))[1:])
    for nu in np.minimum(scale * np.sinh(shares * span), max_rate):
        if not (state := steady(replace(setup, nu=nu))).exists:
            break
        rates.append(nu)
        rows.append((math.exp(-state.v), state.u * math.exp(-state.v / 2)))
    if len(rates) == 1:
        return None
    precision, weighted_overlap = np.moveaxis(CubicSpline(rates, rows).c, -1, 0).copy()
    return Spline(np.array(rates), precision, weighted_overlap)


@inner
def _cubic(c: np.ndarray, interval: int, x: float) -> float:
    return ((c[0, interval] * x + c[1, interval]) * x + c[2, interval]) * x + c[3, interval]


@inner
def _rates(
    compiled: CompiledAlgorithm, bath: Bath, spline: Spline, nu: float, v: float, u: float
) -> tuple[float, float, float, float]:
    """The rates of v, u, the non-adiabatic entropy production and the path's least production."""
    interval = min(max(int(np.searchsorted(spline.rates, nu)) - 1, 0), spline.rates.size - 2)
    offset = nu - spline.rates[interval]
    precision, weighted_overlap = (
        _cubic(spline.precision, interval, offset),
        _cubic(spline.weighted_overlap, interval, offset),
    )
    motion, deviation = velocity(compiled, bath, nu, v, u), math.exp(v / 2)
    variance_ratio = precision * deviation * deviation  # V/V_s
    production = production_rate(
        motion, (1 - variance_ratio, 1.0), weighted_overlap * deviation - u * variance_ratio
    )
    path_production = path_cost_rate(motion.v_dot, motion.R_dot, motion.diffusion)
    return motion.v_dot, motion.u_dot, production, path_production


@inner
def _segment(
    compiled: CompiledAlgorithm,
    bath: Bath,
    spline: Spline,
    length: float,
    steps: int,
    start: tuple[float, float, float, float],
) -> tuple[float, float, float, float]:
    """v and u at the end of one segment of the schedule, and both of its productions.

    `start` has v, u and the rates at the two ends. The steps vary continuously with it, so that
    differences give the derivatives.
    """
    v, u, first_nu, last_nu = start
    slope = (last_nu - first_nu) / length
    t = production = path_production = 0.0
    for _ in range(steps):
        fastest = velocity(compiled, bath, max(first_nu, last_nu), v, u)
        relaxation = 2 * fastest.diffusion + 2 * bath.k
        h = _STEP / (relaxation + abs(fastest.v_dot) + abs(fastest.u_dot) / (1 + abs(u)))
        if not h > 0:
            break
        h = min(h, _LONGEST_STEP * length)
        arrives, h = h >= length - t, min(h, length - t)
        v_dot = u_dot = mean_v_dot = mean_u_dot = 0.0
        for offset, weight in _RUNGE_KUTTA:
            lead = offset * h
            v_dot, u_dot, production_dot, path_production_dot = _rates(
                compiled, bath, spline, first_nu + slope * (t + lead), v + lead * v_dot, u + lead * u_dot
            )
            mean_v_dot += weight * v_dot
            mean_u_dot += weight * u_dot
            production += h * weight * production_dot
            path_production += h * weight * path_production_dot
        v, u, t = v + h * mean_v_dot, u + h * mean_u_dot, t + h
        if arrives:
            return v, u, production, path_production
    return math.nan, math.nan, math.nan, math.nan


@jit
def shoot(
    compiled: CompiledAlgorithm,
    bath: Bath,
    spline: Spline,
    t: np.ndarray,
    nu: np.ndarray,
    rate_scale: float,
) -> tuple[np.ndarray, np.ndarray]:
    """`ends[segment, column]`, and `slopes[segment, column, node]`, its derivative by the rate `nu[node]`.

    The nodes lie at the times t. The columns are v and u at the segment's end and its two productions.
    `rate_scale` scales the differences; if it is 0, the derivatives are left out.
    """
    count = nu.size - 1
    steps = _MAX_STEPS // count
    ends, slopes = np.zeros((count, 4)), np.zeros((count, 4, nu.size))
    v = u = 0.0
    for segment in range(count):
        first, last, length = nu[segment], nu[segment + 1], t[segment + 1] - t[segment]
        end = _segment(compiled, bath, spline, length, steps, (v, u, first, last))
        for column in range(4):
            ends[segment, column] = end[column]
        if rate_scale:
            dv, du = _DIFFERENCE * (abs(v) + _SMALL_STATE), _DIFFERENCE * (abs(u) + _SMALL_STATE)
            d_first, d_last = _DIFFERENCE * (abs(first) + rate_scale), _DIFFERENCE * (abs(last) + rate_scale)
            more_v = _segment(compiled, bath, spline, length, steps, (v + dv, u, first, last))
            more_u = _segment(compiled, bath, spline, length, steps, (v, u + du, first, last))
            more_first = _segment(compiled, bath, spline, length, steps, (v, u, first + d_first, last))
            more_last = _segment(compiled, bath, spline, length, steps, (v, u, first, last + d_last))
            for column in range(4):
                by_node = slopes[segment, column]
                if segment:  # the chain rule: earlier rates act through v and u at the segment's start
                    by_v, by_u = (more_v[column] - end[column]) / dv, (more_u[column] - end[column]) / du
                    before = slopes[segment - 1]
                    for node in range(segment + 1):
                        by_node[node] = by_v * before[V, node] + by_u * before[U, node]
                by_node[segment] += (more_first[column] - end[column]) / d_first
                by_node[segment + 1] += (more_last[column] - end[column]) / d_last
        v, u = end[V], end[U]
    return ends, slopes
