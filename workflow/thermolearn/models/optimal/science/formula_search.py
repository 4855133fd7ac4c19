"""Search a formula's parameters for the cheapest quench that ends at a required error.

`fixed_points` proposes parameters at which that error is a fixed point, and the online theory judges each.
The closure's optima are among the proposals. For the other two costs the simplex method of Nelder and Mead
then moves the best proposals along the fixed points, and evaluates the chosen cost at every step.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from thermolearn.core.parameter import rounded
from thermolearn.learning.measures import CLOSURE, PATH, Measure
from thermolearn.learning.statuses import BEST_FOUND, GAVE_UP, ON_EDGE, UNREACHABLE
from thermolearn.models.online.parameters import Setup
from thermolearn.models.optimal.parameters import Ranges
from thermolearn.models.optimal.science.evaluation import Learning
from thermolearn.models.optimal.science.fixed_points import FixedPoints, Proposal, is_on_edge

_TIE = 1e-9  # closure costs that differ by less are equal within the accuracy of the fixed points
_MAX_TIES = 4  # a whole curve of parameters can reach the closure's ceiling, so only this many are integrated
_SAME_OPTIMUM = 1e-6  # in the closure's cost, which is how well SLSQP locates an optimum on an edge

# Distances are those of the unknowns of `FixedPoints`: ln V, and each parameter's share of its range.
_OTHER_BASIN = 1.0  # a proposal this far from all earlier starts and optima may lead to another minimum
_WORTH_A_START = 1.1  # it is tried if its cost is within this factor of the best
_MAX_STARTS = 3
_FIRST_STEP, _LAST_STEP = 0.2, 4e-3  # of the simplex; over the last, the cost changes by about 1e-6
_BESIDE_FAILURE = 4 * _LAST_STEP  # this close to a candidate without a value, the cost may still be falling
_COST_RTOL = 1e-5  # twice the tolerance of the least action
_EVALUATIONS_PER_DIMENSION, _MAX_RESTARTS = 80, 8
_NO_COST = 1e9  # stands for the logarithm of a cost without a value, since the simplex takes differences


class Outcome(NamedTuple):
    """`rejected` counts the candidates that reach the error but have no value of the chosen cost."""

    status: str
    best: Learning | None
    rejected: int


class FormulaSearch:
    def __init__(self, setup: Setup, ranges: Ranges, u: float, measure: Measure) -> None:
        self.setup, self.ranges, self.u, self.measure = setup, ranges, u, measure
        self.points = FixedPoints(setup, ranges, u)
        self._quenches: dict[Setup, Learning] = {}
        self._failures: dict[Setup, tuple[np.ndarray, str]] = {}  # where each lies, and its status

    def run(self, rivals: list[Learning]) -> Outcome:
        proposals = sorted(self.points.proposals(rivals), key=lambda one: one.closure_excess)
        x, converged = self._by_closure(proposals) if self.measure is CLOSURE else self._by_descent(proposals)
        if x is None:
            return Outcome(
                next((why for _, why in self._failures.values()), UNREACHABLE), None, len(self._failures)
            )
        status = ON_EDGE if is_on_edge(self.points.values(x), self.ranges) else BEST_FOUND
        return Outcome(status if converged else GAVE_UP, self._quench(x), len(self._failures))

    def _quench(self, x: np.ndarray) -> Learning:
        """The values are rounded as any other call would round them, so that it reproduces the result."""
        values = {name: rounded(value) for name, value in self.points.values(x).items()}
        nu = values.pop("nu", self.setup.nu)
        member = replace(self.setup, algorithm=self.setup.algorithm.at(**values), nu=nu)
        if member not in self._quenches:
            self._quenches[member] = Learning(member)
        return self._quenches[member]

    def _cost(self, x: np.ndarray | None) -> float:
        """Infinite unless the quench from equilibrium arrives at this fixed point, and has that cost."""
        if x is None or not (quench := self._quench(x)).ends_at(self.u):
            return math.inf
        if failure := quench.failure(self.measure):
            self._failures[quench.setup] = x, failure
        return quench.cost(self.measure)

    def _distinct(self, proposals: list[Proposal]) -> list[Proposal]:
        """Of the proposals whose values agree to three digits, the first."""
        found: dict[tuple[str, ...], Proposal] = {}
        for one in proposals:
            found.setdefault(tuple(f"{value:.3g}" for value in self.points.values(one.x).values()), one)
        return list(found.values())

    def _by_closure(self, proposals: list[Proposal]) -> tuple[np.ndarray | None, bool]:
        """The first proposal that counts, and whether it is an optimum. The path cost decides a tie."""
        tied: list[Proposal] = []
        for one in self._distinct(proposals):
            if tied and (one.closure_excess > tied[0].closure_excess + _TIE or len(tied) == _MAX_TIES):
                break
            if self._cost(one.x) < math.inf:
                tied.append(one)
        if not tied:
            return None, False
        best = min(tied, key=lambda one: self._quench(one.x).cost(PATH))
        optima = (one for one in proposals if one.is_closure_optimum)
        return best.x, any(abs(one.closure_excess - best.closure_excess) < _SAME_OPTIMUM for one in optima)

    def _by_descent(self, proposals: list[Proposal]) -> tuple[np.ndarray | None, bool]:
        """The cheapest point found, and whether the descent to it converged."""
        starts = sorted(
            (one.x for one in self._distinct(proposals) if self._cost(one.x) < math.inf), key=self._cost
        )
        if not starts or len(self.ranges) == 1:  # the error leaves a single parameter no freedom
            return next(iter(starts), None), True
        ends: list[tuple[np.ndarray, bool]] = []
        visited: list[np.ndarray] = []
        for start in starts:
            least = min((self._cost(x) for x, _ in ends), default=math.inf)
            if len(ends) == _MAX_STARTS or self._cost(start) > _WORTH_A_START * least:
                break
            if all(math.dist(start, x) > _OTHER_BASIN for x in visited):
                ends.append(self._descend(start, visited))
        return min(ends, key=lambda end: self._cost(end[0]))

    def _descend(self, x: np.ndarray, visited: list[np.ndarray]) -> tuple[np.ndarray, bool]:
        """A local minimum, and whether it is one. The points that are tried join `visited`.

        A tangent plane holds only nearby, so the simplex is restarted until it stays near its start.
        """
        for _ in range(_MAX_RESTARTS):
            start, (tried, converged) = x, self._simplex(x)
            x = min(tried, key=self._cost)
            visited += tried
            has_gained = self._cost(x) < self._cost(start) * (1 - _COST_RTOL)
            if converged and not (has_gained and math.dist(x, start) > _FIRST_STEP):
                return x, all(math.dist(x, other) > _BESIDE_FAILURE for other, _ in self._failures.values())
        return x, False

    def _simplex(self, x: np.ndarray) -> tuple[list[np.ndarray], bool]:
        """The fixed points that a simplex in their tangent plane at x tries, and whether it converged."""
        tangents, tried = self.points.tangents(x), [x]

        def log_cost(step: np.ndarray) -> float:
            if (point := self.points.project(x + tangents @ step)) is not None:
                tried.append(point)
            return min(math.log(self._cost(point)), _NO_COST)

        size = tangents.shape[1]
        options = {
            "initial_simplex": _FIRST_STEP * np.eye(size + 1, size, -1),
            "xatol": _LAST_STEP,
            "fatol": _COST_RTOL,
            "maxfev": _EVALUATIONS_PER_DIMENSION * size,
        }
        return tried, minimize(log_cost, np.zeros(size), method="Nelder-Mead", options=options).success
