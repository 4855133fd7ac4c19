"""The right-hand sides for DOP853 and LSODA, in the variables v and u of `motion.py`.

They are eq. (45), and the rates of two entropy productions: the closure's (108), and the least of the path.
"""

import math
from typing import Any

import numpy as np

from thermolearn.core.jit import entry, inner
from thermolearn.learning.gaussian import path_cost_rate
from thermolearn.learning.segments import Segment, factor, factor_slope
from thermolearn.models.online.theory.averages import CompiledAlgorithm
from thermolearn.models.online.theory.linearisation import continue_steady_state
from thermolearn.models.online.theory.motion import Bath, Velocity, gaps, production_rate, velocity

_SMALL_LAG = 1e-4  # a relative lag below which the velocity would lose too many digits
_LEAST_U = 1e-7  # of the amplitude: the scale of a lag in u where the steady u is 0

Derivatives = tuple[float, float, float, float]  # of the fields of a State, in their order


@inner
def _with_productions(cell: Any, motion: Velocity, v_lag: float, u_lag: float) -> Derivatives:
    production = path_production = 0.0
    if not math.isnan(cell.v_s):
        variance_gap, overlap_gap = gaps(v_lag, u_lag, cell.u_s)
        production = production_rate(motion, variance_gap, overlap_gap)
    if cell.k > 0 and cell.temperature > 0:
        path_production = path_cost_rate(motion.v_dot, motion.R_dot, motion.diffusion)
    return motion.v_dot, motion.u_dot, production, path_production


@inner
def derivatives(
    algorithm: CompiledAlgorithm, cell: Any, nu: float, v: float, u: float
) -> tuple[Derivatives, float]:
    """At the rate ν, whose steady state the cell holds. Also returns the diffusion of `Velocity`."""
    motion = velocity(algorithm, Bath(cell.k, cell.temperature, cell.unit), nu, v, u)
    return _with_productions(cell, motion, v - cell.v_s, u - cell.u_s), motion.diffusion


@entry
def plain_derivatives(
    t: float, y: np.ndarray, algorithm: CompiledAlgorithm, cell: Any, segment: Segment
) -> Derivatives:
    """For LSODA, where the steady state does not move or there is none."""
    return derivatives(algorithm, cell, cell.nu * factor(segment, t), y[0], y[1])[0]


@entry
def derivatives_with_lag(
    t: float, y: np.ndarray, algorithm: CompiledAlgorithm, cell: Any, segment: Segment
) -> tuple[float, ...]:
    """For LSODA, where the rate changes slowly. y is a State, followed by the lags v − v_s and u − u_s.

    The productions are then quadratic in a lag that may be far below the rounding of v and u. So the lag is
    integrated in its own right, and the productions come from it alone.
    """
    bath, nu = Bath(cell.k, cell.temperature, cell.unit), cell.nu * factor(segment, t)
    motion = velocity(algorithm, bath, nu, y[0], y[1])
    if nu != cell.nu_s and not math.isnan(cell.v_s):
        continue_steady_state((algorithm, nu, cell, np.bool_(True)))
    if math.isnan(cell.v_s):
        return motion.v_dot, motion.u_dot, 0.0, 0.0, 0.0, 0.0
    lagging = _velocity_at_lag(algorithm, bath, nu, cell.v_s, cell.u_s, y[4], y[5])
    v_dot, u_dot, production, path_production = _with_productions(cell, lagging, y[4], y[5])
    nu_dot = cell.nu * factor_slope(segment, t)
    v_lag_dot, u_lag_dot = v_dot - cell.v_slope * nu_dot, u_dot - cell.u_slope * nu_dot
    return motion.v_dot, motion.u_dot, production, path_production, v_lag_dot, u_lag_dot


@inner
def _velocity_at_lag(
    algorithm: CompiledAlgorithm, bath: Bath, nu: float, v_s: float, u_s: float, v_lag: float, u_lag: float
) -> Velocity:
    """For a small lag, interpolate the parabola through the steady state and a larger lag to either side."""
    amplitude = min(1.0, abs(v_s) + abs(u_s))
    share = (abs(v_lag) / amplitude + abs(u_lag) / (abs(u_s) + _LEAST_U * amplitude)) / _SMALL_LAG
    if not 0 < share < 1:
        return velocity(algorithm, bath, nu, v_s + v_lag, u_s + u_lag)
    ahead = velocity(algorithm, bath, nu, v_s + v_lag / share, u_s + u_lag / share)
    behind = velocity(algorithm, bath, nu, v_s - v_lag / share, u_s - u_lag / share)
    a, b = share * (share + 1) / 2, share * (share - 1) / 2
    v_dot, u_dot = a * ahead.v_dot + b * behind.v_dot, a * ahead.u_dot + b * behind.u_dot
    diffusion = ((1 + share) * ahead.diffusion + (1 - share) * behind.diffusion) / 2
    return Velocity(v_dot, u_dot, u_dot + (u_s + u_lag) * v_dot / 2, diffusion, ahead.sample_diffusion)
