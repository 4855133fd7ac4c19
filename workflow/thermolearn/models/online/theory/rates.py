"""The rates of change that the two integrators call for."""

import math
from typing import Any

import numpy as np

from thermolearn.core.jit import inner, jit
from thermolearn.learning.gaussian import path_cost_rate
from thermolearn.models.online.theory.averages import Lesson
from thermolearn.models.online.theory.legs import Leg, factor, factor_slope
from thermolearn.models.online.theory.linear import follow
from thermolearn.models.online.theory.motion import Bath, Velocity, gaps, production_rate, velocity

# One cell on its way through a leg.
_FIELDS = (
    [(name, "f8") for name in ("k", "temperature", "unit", "nu")]
    # The bookmark of `linear.follow`. Where v_s is NaN no production is counted.
    + [(name, "f8") for name in ("nu_s", "v_s", "u_s", "v_slope", "u_slope")]
    # How far it has come: the time, the last step, and the number of times recorded.
    + [("t", "f8"), ("step", "f8"), ("recorded", "i8")]
    # The fields of a `State`, their greatest magnitudes so far, and the errors allowed in a step.
    + [("state", "f8", 4), ("peak", "f8", 4), ("tolerance", "f8", 4)]
)
RUN = np.dtype((np.record, _FIELDS))
_CLOSE = 1e-4  # a relative lag below which the velocity would lose too many digits

Rates = tuple[float, float, float, float]  # of the fields of a State, in their order


@inner
def _with_costs(run: Any, motion: Velocity, v_lag: float, u_lag: float) -> Rates:
    production = path_cost = 0.0
    if not math.isnan(run.v_s):
        variance_gap, overlap_gap = gaps(v_lag, u_lag, run.u_s)
        production = production_rate(motion, variance_gap, overlap_gap)
    if run.k > 0 and run.temperature > 0:
        path_cost = path_cost_rate(motion.v_dot, motion.R_dot, motion.diffusion)
    return motion.v_dot, motion.u_dot, production, path_cost


@inner
def rates(lesson: Lesson, run: Any, nu: float, v: float, u: float) -> tuple[Rates, float]:
    """At the rate ν, whose steady state the run's bookmark holds; and the diffusion of `Velocity`."""
    motion = velocity(lesson, Bath(run.k, run.temperature, run.unit), nu, v, u)
    return _with_costs(run, motion, v - run.v_s, u - run.u_s), motion.diffusion


@jit
def plain_rates(y: np.ndarray, t: float, lesson: Lesson, run: Any, leg: Leg) -> Rates:
    """For LSODA, where the steady state does not move or there is none."""
    return rates(lesson, run, run.nu * factor(leg, t), y[0], y[1])[0]


@jit
def lagging_rates(y: np.ndarray, t: float, lesson: Lesson, run: Any, leg: Leg) -> tuple[float, ...]:
    """For LSODA, where the rate changes slowly. y is a State, followed by v − v_s and u − u_s.

    The costs are then quadratic in a lag that may be far below the rounding of v and u. So the lag is
    integrated in its own right, and the costs come from it alone.
    """
    bath, nu = Bath(run.k, run.temperature, run.unit), run.nu * factor(leg, t)
    motion = velocity(lesson, bath, nu, y[0], y[1])
    if nu != run.nu_s and not math.isnan(run.v_s):
        follow(lesson, bath, nu, run, np.bool_(True))
    if math.isnan(run.v_s):
        return motion.v_dot, motion.u_dot, 0.0, 0.0, 0.0, 0.0
    lagging = _velocity_at_lag(lesson, bath, nu, run.v_s, run.u_s, y[4], y[5])
    v_dot, u_dot, production, path_cost = _with_costs(run, lagging, y[4], y[5])
    nu_dot = run.nu * factor_slope(leg, t)
    v_lag_dot, u_lag_dot = v_dot - run.v_slope * nu_dot, u_dot - run.u_slope * nu_dot
    return motion.v_dot, motion.u_dot, production, path_cost, v_lag_dot, u_lag_dot


@inner
def _velocity_at_lag(
    lesson: Lesson, bath: Bath, nu: float, v_s: float, u_s: float, v_lag: float, u_lag: float
) -> Velocity:
    """A small lag is stretched both ways, and its velocity read off the parabola through the steady state."""
    size = min(1.0, abs(v_s) + abs(u_s))
    share = (abs(v_lag) / size + abs(u_lag) / (abs(u_s) + 1e-7 * size)) / _CLOSE
    if not 0 < share < 1:
        return velocity(lesson, bath, nu, v_s + v_lag, u_s + u_lag)
    ahead = velocity(lesson, bath, nu, v_s + v_lag / share, u_s + u_lag / share)
    behind = velocity(lesson, bath, nu, v_s - v_lag / share, u_s - u_lag / share)
    a, b = share * (share + 1) / 2, share * (share - 1) / 2
    v_dot, u_dot = a * ahead.v_dot + b * behind.v_dot, a * ahead.u_dot + b * behind.u_dot
    diffusion = ((1 + share) * ahead.diffusion + (1 - share) * behind.diffusion) / 2
    return Velocity(v_dot, u_dot, u_dot + (u_s + u_lag) * v_dot / 2, diffusion)
