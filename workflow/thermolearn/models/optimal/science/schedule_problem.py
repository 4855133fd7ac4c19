"""The problem that a schedule must solve, and its evaluation by the online theory's own solver.

A schedule is given by its rates at the nodes. It is tuned to the required error by root finding in a common
factor of those rates.
"""

import math
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import root_scalar

from thermolearn.learning.measures import CLOSURE, Measure
from thermolearn.learning.roots import roots
from thermolearn.learning.schedule import Schedule, check_table
from thermolearn.learning.statuses import BEST_FOUND, CLOSURE_FAILS, UNCONVERGED, UNREACHABLE
from thermolearn.models.online.parameters import Setup
from thermolearn.models.online.theory.cells import Cells, State
from thermolearn.models.online.theory.integrator import at_last_corner
from thermolearn.models.optimal.science.evaluation import SIGNAL_TOLERANCE, Learning
from thermolearn.models.optimal.science.shooting import linear_response_limit

# The closure is checked on this many even intervals. The start can be much faster than the rest, so the first
# segment gets more of them, in a geometric series.
_INTERVALS = 400
_EARLY_SHARES = np.geomspace(1e-5, 1, 40, endpoint=False)
# The constants of `closure_is_reliable`; the summed shortfall may be this share of the whole production.
_LEAST_SHARE, _ALLOWED_SHORTFALL = 0.25, 1e-3
_STRAIGHT = 1e-13  # a smaller second difference of the rates, relative to the highest, is rounding

# The grid of factors starts this far below the rate that linear response would need, and has a point for each
# doubling or so. One more point just below the highest rate shows a maximum of u within the last step.
_BELOW_LINEAR_RESPONSE, _POINTS_PER_E_FOLD, _BELOW_HIGHEST = 1e4, 1.5, 0.01
# A search's optimum misses u by 0.1% at most, so its logarithmic rescaling is small. The secant method's
# first step, its bound and its tolerance follow from that and from SIGNAL_TOLERANCE.
_FIRST_RESCALING, _MAX_RESCALING, _RESCALING_TOLERANCE = -1e-4, 0.1, 1e-8


def closure_is_reliable(path: State) -> bool:
    """Whether the production by eq. (108) is at least a quarter of the path's least, on each interval.

    Σ ≥ I_G is not enough. By holding a rate whose Gaussian steady state is far off, a schedule could still
    have a production that is zero or negative for a while, and a search finds such schedules. The two
    productions are equal where the closure is exact, and within a factor of about two where it is only rough.
    """
    produced, least = np.diff(path.production), np.diff(path.path_production)
    shortfall = np.maximum(_LEAST_SHARE * least - produced, 0).sum()
    return bool(shortfall <= _ALLOWED_SHORTFALL * path.end.production)


class Multiples(NamedTuple):
    """Multiples of one shape, as rates at the nodes."""

    exact: list[np.ndarray]  # all that end at the required error
    nearest: np.ndarray  # the one with the least error


class EvaluatedSchedule(NamedTuple):
    """The status and, if the schedule counts, its rates at the nodes and its chosen production."""

    status: str
    nu: Any = math.nan
    learning: Learning | None = None
    production: float = math.inf


def best_of(schedules: Iterable[EvaluatedSchedule]) -> EvaluatedSchedule:
    """The one of least production. If none counts, it is the failure that came closest to counting."""
    remoteness = {UNCONVERGED: 1, UNREACHABLE: 2}
    everything = [*schedules, EvaluatedSchedule(UNREACHABLE)]
    return min(everything, key=lambda one: (one.production, remoteness.get(one.status, 0)))


@dataclass(frozen=True)
class ScheduleProblem:
    """Take a learner to the signal u at the last of the nodes t, with rates up to `max_rate`."""

    setup: Setup
    t: np.ndarray
    u: float
    max_rate: float
    measure: Measure

    def _setup(self, nu: np.ndarray) -> Setup:
        """Nodes without a bend are left out of its table, since each would restart the integrator."""
        bends = np.r_[True, np.abs(np.diff(nu, 2)) > _STRAIGHT * nu.max(), True]
        return replace(self.setup, nu=1.0, schedule=Schedule(table=check_table(np.c_[self.t, nu][bends])))

    def overshoot(self, nu: np.ndarray) -> float:
        """The share by which the final u exceeds the required one."""
        return at_last_corner(Cells.of(self._setup(nu))).u[0] / self.u - 1

    def multiples_of(self, shape: np.ndarray) -> Multiples:
        """Tune a shape to the required error. The unknown x is the logarithm of its highest rate."""
        shape, tried = shape / shape.max(), {}

        def overshoot(x: float) -> float:
            tried[x] = self.overshoot(math.exp(x) * shape)
            return tried[x]

        linear_rate = linear_response_limit(self.setup) * min(self.u, 1)
        low, high = (
            math.log(min(linear_rate, self.max_rate) / _BELOW_LINEAR_RESPONSE),
            math.log(self.max_rate),
        )
        grid = np.linspace(low, high, 3 + int(_POINTS_PER_E_FOLD * (high - low)))
        grid = np.insert(grid, -1, high - _BELOW_HIGHEST)
        exact = [math.exp(x) * shape for x in roots(overshoot, grid)]
        nearest = max(tried, key=lambda x: np.nan_to_num(tried[x], nan=-np.inf))
        return Multiples(exact, math.exp(nearest) * shape)

    def rescaled(self, nu: np.ndarray) -> np.ndarray | None:
        """The rates times a factor near 1 that removes the search's own error of integration; else None."""

        def scaled(x: float) -> np.ndarray:
            factor = math.exp(np.clip(np.nan_to_num(x), -_MAX_RESCALING, _MAX_RESCALING))
            return np.minimum(nu * factor, self.max_rate)

        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # the root is checked below
            x = root_scalar(
                lambda x: self.overshoot(scaled(x)),
                x0=0.0,
                x1=_FIRST_RESCALING,
                xtol=_RESCALING_TOLERANCE,
                maxiter=10,
            ).root
        return scaled(x) if abs(self.overshoot(scaled(x))) < SIGNAL_TOLERANCE / 10 else None

    def evaluate(self, nu: np.ndarray) -> EvaluatedSchedule:
        """Integrate the theory. The schedule counts if it ends at u, and has a value of the chosen cost."""
        learning = Learning(self._setup(nu), self.t)
        if not learning.ends_at(self.u):
            return EvaluatedSchedule(UNCONVERGED)
        if failure := learning.failure(self.measure):
            return EvaluatedSchedule(failure)
        if self.measure is CLOSURE and not self._closure_holds_all_the_way(learning):
            return EvaluatedSchedule(CLOSURE_FAILS)
        return EvaluatedSchedule(BEST_FOUND, nu, learning, learning.production(self.measure)[-1])

    def _closure_holds_all_the_way(self, learning: Learning) -> bool:
        per_segment = math.ceil(_INTERVALS / (self.t.size - 1))
        within = np.linspace(self.t[:-1], self.t[1:], per_segment, endpoint=False).ravel()
        times = np.unique(np.r_[self.t, within, self.t[1] * _EARLY_SHARES])
        path, closure_ok, _ = learning.solver.at(times).of_cell(0)
        return bool(np.all(closure_ok)) and closure_is_reliable(path)
