"""Optimise the rates at the nodes of a piecewise linear schedule locally, with the gradients of `shooting`.

L-BFGS finds the least error at any cost, and SLSQP the least production at a required error.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import OptimizeResult, minimize

from thermolearn.models.online.theory.averages import CompiledAlgorithm
from thermolearn.models.online.theory.motion import Bath
from thermolearn.models.optimal.science.shooting import Spline, U, shoot

_SMALL_RATE_DIVISOR = 30  # the unknowns are linear in rates this many times below the start's highest
_TOLERANCE = 1e-7  # of both optimisers; it is the accuracy of the gradients' finite differences
_MAX_ITERATIONS = 60  # of L-BFGS; SLSQP's own limit grows with the number of nodes
_SIGNAL_TOLERANCE = 1e-3  # an optimum that misses u by less can be rescaled to meet it
# The optimisers cannot take NaN. Where the integration fails they get these values, which are worse than any.
_FAILED_LOG_SIGNAL, _FAILED_PRODUCTION = -1e3, 1e9
# SLSQP's exit codes at a minimum: its tolerance is met, or the noise of the gradients leaves no way down.
_AT_MINIMUM = (0, 8)


def has_converged(result: OptimizeResult) -> bool:
    return result.status in _AT_MINIMUM


class Quadratic(NamedTuple):
    """A function of the nodes' rates that vanishes at `centre`."""

    centre: np.ndarray
    slope: np.ndarray
    curvature: np.ndarray

    def with_gradient(self, nu: np.ndarray) -> tuple[float, np.ndarray]:
        step = nu - self.centre
        return (self.slope + self.curvature @ step / 2) @ step, self.slope + self.curvature @ step


class Objective(NamedTuple):
    """What is minimised: one of the productions of `shoot`, plus any `correction`.

    The segments may be cut into pieces by the matrix `finer`, which takes values at the nodes to those at the
    pieces' ends. The production of each piece has a weight.
    """

    column: int
    finer: np.ndarray | None = None
    weights: Any = 1.0
    correction: Quadratic | None = None


class Optimum(NamedTuple):
    production: float
    nu: np.ndarray
    converged: bool


class _Outcome(NamedTuple):
    """A schedule's final u and whole production, and their gradients."""

    u: float
    production: float
    u_gradient: np.ndarray
    production_gradient: np.ndarray


@dataclass(frozen=True)
class ScheduleSearch:
    """The unknowns are x = arsinh(ν/small), since a good schedule can span decades and can touch 0."""

    compiled: CompiledAlgorithm
    bath: Bath
    spline: Spline
    t: np.ndarray  # of the nodes
    max_rate: float
    objective: Objective

    def _outcome(self, nu: np.ndarray, small: float = 0.0) -> _Outcome:
        """Integrate the schedule. Its gradients by the rates are left out unless `small` is given."""
        column, finer, weights, correction = self.objective
        finer = np.eye(nu.size) if finer is None else finer
        ends, slopes = shoot(self.compiled, self.bath, self.spline, finer @ self.t, finer @ nu, small)
        weights = np.broadcast_to(weights, len(ends))
        added, slope = correction.with_gradient(nu) if correction else (0.0, 0.0)
        production = weights @ ends[:, column] + added
        return _Outcome(
            ends[-1, U], production, slopes[-1, U] @ finer, weights @ slopes[:, column] @ finer + slope
        )

    def highest_signal(self, start: np.ndarray) -> tuple[float, np.ndarray]:
        """The highest final u, whatever it costs, and its rates."""
        small = start.max() / _SMALL_RATE_DIVISOR

        def loss(x: np.ndarray) -> tuple[float, np.ndarray]:
            found = self._outcome(small * np.sinh(x), small)
            if not (found.u > 0 and np.isfinite(found.u_gradient).all()):
                return -_FAILED_LOG_SIGNAL, np.zeros(x.size)
            return -math.log(found.u), -found.u_gradient * small * np.cosh(x) / found.u

        bounds = [(0, math.asinh(self.max_rate / small))] * start.size
        options = {"maxiter": _MAX_ITERATIONS, "gtol": _TOLERANCE}
        best = minimize(loss, np.arcsinh(start / small), jac=True, bounds=bounds, options=options)
        return math.exp(-best.fun), np.minimum(small * np.sinh(best.x), self.max_rate)

    def least_production(self, start: np.ndarray, u: float, radius: float = math.inf) -> Optimum | None:
        """A local minimum of the objective at the final u. No unknown moves by more than `radius`."""
        start = np.minimum(start, self.max_rate)
        small = start.max() / _SMALL_RATE_DIVISOR
        size = abs(self._outcome(start).production) / start.size
        if not size > 0:
            return None

        @lru_cache(maxsize=4)
        def scaled(point: bytes, with_gradients: bool) -> _Outcome:
            """The outcome in units that make it of order 1, with its gradients by x, and without NaN."""
            x = np.frombuffer(point)
            found = self._outcome(small * np.sinh(x), small * with_gradients)
            reached, production = found.u / u, found.production / size
            return _Outcome(
                reached if math.isfinite(reached) else 0.0,
                production if math.isfinite(production) else _FAILED_PRODUCTION,
                np.nan_to_num(found.u_gradient * small * np.cosh(x) / u, posinf=0, neginf=0),
                np.nan_to_num(found.production_gradient * small * np.cosh(x) / size, posinf=0, neginf=0),
            )

        x_start = np.arcsinh(start / small)
        best = minimize(
            lambda x: scaled(x.tobytes(), False).production,
            x_start,
            jac=lambda x: scaled(x.tobytes(), True).production_gradient.copy(),
            method="SLSQP",
            bounds=np.c_[x_start - radius, x_start + radius].clip(0, math.asinh(self.max_rate / small)),
            constraints={
                "type": "eq",
                "fun": lambda x: scaled(x.tobytes(), False).u - 1,
                "jac": lambda x: scaled(x.tobytes(), True).u_gradient.copy(),
            },
            options={"maxiter": 100 + 2 * start.size, "ftol": _TOLERANCE},
        )
        nu = np.clip(small * np.sinh(best.x), 0, self.max_rate)
        found = self._outcome(nu)
        arrives = abs(found.u / u - 1) < _SIGNAL_TOLERANCE
        if not (arrives and math.isfinite(found.production)):
            return None
        return Optimum(found.production, nu, has_converged(best))
