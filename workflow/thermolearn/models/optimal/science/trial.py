"""Tune a schedule to the required error and judge it, with the theory's own integrator."""

import math
import warnings
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.optimize import root_scalar

from thermolearn.learning.algorithm import Algorithm
from thermolearn.learning.schedule import Schedule, check_table
from thermolearn.learning.teacher import Teacher
from thermolearn.models.online.parameters import Setup
from thermolearn.models.online.theory.cells import Cells, State
from thermolearn.models.online.theory.course import Journey
from thermolearn.models.online.theory.integrator import at_last_corner
from thermolearn.models.optimal.science import verdict
from thermolearn.models.optimal.science.roots import roots
from thermolearn.models.optimal.science.shooting import faint_rate

_SAMPLES = 400
_LEAST_SHARE = 0.25
_TOLERANCE = 1e-3


def trusts_closure(path: State) -> bool:
    """Whether eq. (108) charges each stretch of a course at least a quarter of its path cost.

    Σ ≥ I_G is not enough. It lets a schedule earn back what it has dissipated, or learn for nothing, by
    holding a rate whose Gaussian steady state is far off; a search finds both. The two costs are equal
    where the closure is exact, and stay within a factor of about two where it is merely rough.
    """
    produced, path_cost = np.diff(path.production), np.diff(path.path_cost)
    shortfall = np.maximum(_LEAST_SHARE * path_cost - produced, 0).sum()
    return bool(shortfall <= _TOLERANCE * path.end.production)


class Tuned(NamedTuple):
    """Multiples of one shape, as rates at the nodes."""

    exact: list[np.ndarray]  # all that end at the required error
    nearest: np.ndarray  # the one with the least error


@dataclass(frozen=True)
class Trial:
    """Rates at the nodes, and the theory's state there."""

    status: str
    nu: np.ndarray
    path: State

    @property
    def production(self) -> float:
        return self.path.end.production if self.status == verdict.FOUND else math.inf


@dataclass(frozen=True)
class Task:
    """Reach the signal u at the last of the times t, with rates up to `top`."""

    algorithm: Algorithm
    teacher: Teacher
    k: float
    t: np.ndarray
    u: float
    top: float

    def failure(self, status: str) -> Trial:
        unknown = np.full(self.t.size, np.nan)
        return Trial(status, unknown, State._make(unknown for _ in State._fields))

    def _cell(self, nu: np.ndarray) -> Cells:
        """Without the nodes at which it runs straight on: each would restart the integrator."""
        bends = np.r_[True, np.abs(np.diff(nu, 2)) > 1e-13 * nu.max(), True]
        schedule = Schedule(table=check_table(np.c_[self.t, nu][bends]))
        return Cells.of(Setup(self.algorithm, self.k, 1.0, schedule, self.teacher))

    def miss(self, nu: np.ndarray) -> float:
        """By how much the final u exceeds the required one, relatively."""
        return at_last_corner(self._cell(nu)).u[0] / self.u - 1

    def tuned(self, shape: np.ndarray) -> Tuned:
        shape, misses = shape / shape.max(), {}

        def miss(x: float) -> float:
            misses[x] = self.miss(math.exp(x) * shape)
            return misses[x]

        low = math.log(min(faint_rate(self.k) * min(self.u, 1), self.top) / 1e4)
        grid = np.linspace(low, math.log(self.top), 3 + int(1.5 * (math.log(self.top) - low)))
        grid = np.insert(grid, -1, grid[-1] - 0.01)  # shows a turn within the last step
        exact = [math.exp(x) * shape for x in roots(miss, grid)]
        nearest = max(misses, key=lambda x: np.nan_to_num(misses[x], nan=-np.inf))
        return Tuned(exact, math.exp(nearest) * shape)

    def polished(self, nu: np.ndarray) -> np.ndarray | None:
        """Scaled by a factor near 1, which removes the search's own error of integration."""

        def scaled(x: float) -> np.ndarray:
            return np.minimum(nu * math.exp(np.clip(np.nan_to_num(x), -0.1, 0.1)), self.top)

        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            x = root_scalar(lambda x: self.miss(scaled(x)), x0=0.0, x1=-1e-4, xtol=1e-8, maxiter=10).root
        return scaled(x) if abs(self.miss(scaled(x))) < 1e-7 else None

    def judge(self, nu: np.ndarray) -> Trial:
        early = self.t[1] * np.geomspace(1e-5, 1, 40, endpoint=False)
        each = math.ceil(_SAMPLES / (self.t.size - 1))
        within = np.linspace(self.t[:-1], self.t[1:], each, endpoint=False).ravel()
        times = np.unique(np.r_[self.t, within, early])
        course = Journey(self._cell(nu)).at(times).of_cell(0)
        if not (np.isfinite(course.state).all() and math.isclose(course.state.end.u, self.u, rel_tol=1e-6)):
            return self.failure(verdict.UNCONVERGED)
        if not (np.all(course.closure_ok) and trusts_closure(course.state)):
            return self.failure(verdict.CLOSURE_FAILS)
        return Trial(verdict.FOUND, nu, course.state.at(np.searchsorted(times, self.t)))

    def best_of(self, trials: list[Trial]) -> Trial:
        """Without a valid one, the status says what became of those that there were."""
        order = (verdict.FOUND, verdict.CLOSURE_FAILS, verdict.UNCONVERGED, verdict.UNREACHABLE)
        everything = [*trials, self.failure(verdict.UNREACHABLE)]
        return min(everything, key=lambda trial: (order.index(trial.status), trial.production))
