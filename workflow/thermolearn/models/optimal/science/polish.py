"""Take a schedule to a local minimum of the true production, with few evaluations of the least action.

The true rate of production is a multiple r(v, u, ν) of the path's, and r varies far less than either. So the
true production is estimated as the sum, over short pieces of the schedule, of the path's production times r
at the piece's middle. Differences of r give the estimate's gradient. Within a trust region, SLSQP minimises
the path's production with those weights, plus a linear term that gives it the same gradient and a quadratic
one from the symmetric rank-one update. No reported value comes from here.
"""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np

from thermolearn.learning.gaussian import mutual_information, path_cost_rate
from thermolearn.models.online.exact.heat import exact_costs
from thermolearn.models.online.parameters import Setup
from thermolearn.models.online.theory.cells import Cells
from thermolearn.models.online.theory.linearisation import velocities
from thermolearn.models.online.theory.motion import from_solver
from thermolearn.models.optimal.science.search import Objective, Optimum, Quadratic, ScheduleSearch
from thermolearn.models.optimal.science.shooting import PATH_PRODUCTION, U, V, shoot

# A segment is cut into this many pieces, times its largest share: of the time, of the path's production or
# of the rate's rises and falls. A smooth schedule then has one or two a segment, and a burst has many.
_PIECES = 20
_MOMENT = 1e-6  # a rate is the production over this share of the fastest time scale, divided by that time
# The differences of r take this share of the distance to the steady state, on which r depends. It balances
# their truncation against the error of the least action.
_DIFFERENCE = 2e-3
_WIDEST_RADIUS = 0.5  # of the trust region, in about the logarithm of each rate
_POOR_STEP, _GOOD_STEP = 0.25, 0.75  # shares of the promised gain, at which the region shrinks or grows
_SMALLEST_RADIUS = 1e-3  # if even steps this short fail, the estimate or its gradient is unsound
_SECANT_COSINE = 1e-2  # the rank-one update is skipped where it would divide by less
_COST_RTOL = 2e-5  # a step that promises a smaller share of the cost is not worth its least actions
_MAX_STEPS = 30


def _halves_of_pieces(search: ScheduleSearch, nu: np.ndarray) -> np.ndarray:
    """The matrix that takes values at the nodes to those at the ends and middles of all pieces."""
    ends, _ = shoot(search.compiled, search.bath, search.spline, search.t, nu, 0.0)
    parts = np.diff(search.t), np.nan_to_num(ends[:, PATH_PRODUCTION]), np.abs(np.diff(nu))
    shares = np.max([part / part.sum() for part in parts if part.any()], axis=0)
    halves = 2 * np.maximum(np.round(_PIECES * shares).astype(int), 1)
    places = np.concatenate(
        [i + np.arange(count) / count for i, count in enumerate(halves)] + [[nu.size - 1]]
    )
    return np.maximum(1 - np.abs(places[:, None] - np.arange(nu.size)), 0)


class _Estimate:
    """The true production of one schedule, on the halves of pieces that `finer` makes."""

    def __init__(self, setup: Setup, search: ScheduleSearch, nu: np.ndarray, finer: np.ndarray) -> None:
        self.setup, self.nu = setup, nu
        ends, slopes = shoot(
            search.compiled, search.bath, search.spline, finer @ search.t, finer @ nu, nu.mean()
        )
        self.path, self.path_slopes = ends[:, PATH_PRODUCTION], slopes[:, PATH_PRODUCTION] @ finer
        # The points (v, u, ν) at the pieces' middles, and their derivatives by the nodes' rates.
        self.points = np.array([ends[::2, V], ends[::2, U], finer[1::2] @ nu])
        self.point_slopes = np.array([slopes[::2, V] @ finer, slopes[::2, U] @ finer, finer[1::2]])
        is_known = np.isfinite(self.path).all()
        self.ratios = _ratios(setup, self.points) if is_known else np.full(self.path.size // 2, math.nan)
        self.weights = self.ratios.repeat(2)
        self.production = float(self.weights @ self.path)

    @cached_property
    def slope(self) -> np.ndarray:
        """The part of the gradient by the nodes' rates that comes from the change of r."""
        v, u, nu = self.points
        motion = velocities(Cells.of(self.setup, nu=nu), v, u)
        lag = np.hypot(motion.v_dot, motion.u_dot) / (motion.diffusion + self.setup.k)
        moves = lag > 0  # the weights rest in equilibrium for as long as the rate is 0
        lag, distance, rate = lag[moves], np.hypot(v, u)[moves], nu[moves] + _DIFFERENCE * nu.max()
        steps = _DIFFERENCE * np.array(
            [np.minimum(lag, 1), np.minimum(lag, 1), rate * lag / (lag + distance)]
        )
        slope, by_ratio = np.zeros(self.nu.size), (self.path[::2] + self.path[1::2])[moves]
        for axis, step in enumerate(steps):
            moved = self.points[:, moves]
            moved[axis] += step
            ratio_slopes = (_ratios(self.setup, moved) - self.ratios[moves]) / step
            slope += (by_ratio * ratio_slopes) @ self.point_slopes[axis, moves]
        return slope


def estimate(setup: Setup, search: ScheduleSearch, nu: np.ndarray) -> float:
    """The true production of a schedule, to about 1e-4, or 2% with bursts. It is NaN if some r is unknown."""
    return _Estimate(setup, search, nu, _halves_of_pieces(search, nu)).production


def least_true_production(setup: Setup, search: ScheduleSearch, start: np.ndarray, u: float) -> Optimum:
    """The schedule nearby with the least estimate that also ends at u. It is `start` if no step gains."""
    finer, radius = _halves_of_pieces(search, start), _WIDEST_RADIUS
    here, curvature = _Estimate(setup, search, start, finer), np.zeros((start.size, start.size))
    tolerance = _COST_RTOL * (mutual_information(u) + here.production)
    for _ in range(_MAX_STEPS if math.isfinite(here.production) else 0):
        if radius < _SMALLEST_RADIUS or not np.isfinite(here.slope).all():
            break
        correction = Quadratic(here.nu, here.slope, curvature)
        objective = Objective(PATH_PRODUCTION, finer, here.weights, correction)
        if (step := replace(search, objective=objective).least_production(here.nu, u, radius)) is None:
            radius /= 2
            continue
        if (promised := here.production - step.production) < tolerance:
            return Optimum(here.production, here.nu, step.converged)
        there = _Estimate(setup, search, step.nu, finer)
        if math.isnan(there.production):  # the way down leads to schedules without a value
            if radius < _WIDEST_RADIUS / 4:
                break
            radius /= 4
            continue
        kept = (here.production - there.production) / promised
        radius = (
            radius / 3
            if kept < _POOR_STEP
            else min(2 * radius, _WIDEST_RADIUS)
            if kept > _GOOD_STEP
            else radius
        )
        if kept > 0:
            here, curvature = there, _updated(curvature, here, there)
    return Optimum(here.production, here.nu, False)


def _updated(curvature: np.ndarray, here: _Estimate, there: _Estimate) -> np.ndarray:
    """With the rank-one term that would have predicted the gradient there."""
    step = there.nu - here.nu
    missed = (there.weights - here.weights) @ there.path_slopes + there.slope - here.slope - curvature @ step
    if abs(missed @ step) > _SECANT_COSINE * np.linalg.norm(missed) * np.linalg.norm(step):
        return curvature + np.outer(missed, missed) / (missed @ step)
    return curvature


def _ratios(setup: Setup, points: np.ndarray) -> np.ndarray:
    """r at each point (v, u, ν), from the first moment of learning that starts there. At rest it is 1."""
    v, u, nu = points
    Q, R = from_solver(Cells.of(setup).bath, v, u)
    cells = Cells.of(setup, nu=nu, Q0=Q, R0=R)
    motion = velocities(cells, v, u)
    moment = _MOMENT / (motion.diffusion + np.abs(motion.v_dot) + setup.k).max()
    true_rate = exact_costs(cells, np.array([moment]))["nonadiabatic_entropy"][:, 0] / moment
    path_rate = path_cost_rate(motion.v_dot, motion.R_dot, motion.diffusion)
    return np.divide(true_rate, path_rate, out=np.ones(v.size), where=path_rate > 0)
