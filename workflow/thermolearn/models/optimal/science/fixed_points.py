"""Find the rates, and a formula's parameters, at which a given u = R/√V is a fixed point of eq. (45).

For the rate alone that is a search for the roots of one equation. With parameters the fixed points form a
curve or a surface, which is sampled from several starts. The results are only candidates: nothing here knows
whether a fixed point is stable, or is reached from equilibrium.
"""

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import approx_fprime, least_squares, minimize
from scipy.stats import qmc

from thermolearn.learning.diffusion import diffusion
from thermolearn.learning.gaussian import divergence
from thermolearn.learning.parameters import NU
from thermolearn.learning.roots import roots
from thermolearn.models.online.parameters import Setup
from thermolearn.models.online.theory.averages import CompiledAlgorithm, averages, compile_algorithm
from thermolearn.models.online.theory.motion import Velocity, velocity
from thermolearn.models.optimal.parameters import Ranges
from thermolearn.models.optimal.science.evaluation import Learning, bath_of
from thermolearn.models.optimal.science.search import has_converged

# The grid of v = ln(kV/θ) on which roots are bracketed. It is finest where most fixed points lie, and has no
# point on equilibrium itself, v = 0.
_V_GRID = np.r_[np.arange(-30.1, -6, 1.0), np.arange(-6.1, 8, 0.25), np.arange(8.1, 40, 1.0)]
_V_REACH = 25.0  # the search over parameters keeps |v| below this, which keeps exp(v) in a safe range
_STARTS_PER_PARAMETER = 8
_START_VS = (0.0, 2.0, -2.0)  # the starts take these in turn, since a fixed point may lie on either side
_FIXED_POINT_TOLERANCE = 1e-9  # of the velocity in units of the relaxation rate; u is then as precise
_FAILED_RESIDUAL = 1e3  # stands for a velocity that is not finite, which the solvers cannot take
# The projection onto the fixed points goes on to rounding. SLSQP minimises v², so its tolerance
# leaves |v| below 1e-6, and the cost within 1e-12 of the ceiling's.
_PROJECTION: dict[str, Any] = {"method": "dogbox", "gtol": 1e-15, "max_nfev": 40}
_MINIMISATION = {"ftol": 1e-12, "maxiter": 60}
_DIFFERENCE = 1e-6  # the step of the differences that give the tangents, which need few digits
_EDGE = 1e-6  # a value within this share of its range from an end lies on the edge


def rates_for(setup: Setup, u: float) -> list[float]:
    """Every rate at which u is a fixed point.

    With the averages m, d and c of the online theory, Ṙ = 0 gives ν = uk√V/(m + ud√V). That leaves V̇ = 0,
    or D = (k − νd)·V, as one equation for V.
    """
    compiled, bath, sine = compile_algorithm(setup), bath_of(setup), 1 / math.hypot(1, u)

    def residual_and_rate(v: float) -> tuple[float, float]:
        V = math.exp(v) * bath.unit
        m, d, c = averages(compiled, V / sine**2, u * sine, sine)
        numerator, denominator = u * bath.k * math.sqrt(V), m + u * d * math.sqrt(V)
        # Both sides are multiplied by the denominator squared, so that they stay finite where ν diverges.
        D = diffusion(bath.temperature * denominator**2, numerator, c, setup.batch_size)
        restoring = bath.k * V * m * denominator
        return (1 - restoring / D if D else math.nan), (numerator / denominator if denominator else 0)

    grid = np.r_[_V_GRID, _V_GRID[-1] + np.arange(1, _cooling(setup) + 1)]
    rates = [residual_and_rate(v)[1] for v in roots(lambda v: residual_and_rate(v)[0], grid)]
    return [nu for nu in rates if 0 < nu <= NU.high]


def _cooling(setup: Setup) -> float:
    """By how much a cold bath raises v where the sampling noise sets V."""
    return max(0.0, -math.log(setup.temperature))


class Proposal(NamedTuple):
    x: np.ndarray  # the unknowns of `FixedPoints`
    is_closure_optimum: bool

    @property
    def closure_excess(self) -> float:
        """The closure's cost above that of its ceiling η*, which is (e^−v − 1 + v)/2 at any error."""
        return float(divergence(0.0, 0.0, self.x[0], 0.0))


class FixedPoints:
    """The parameters of the setup's formula, within their ranges, at which u is a fixed point.

    The vector x of unknowns is v = ln(kV/θ), followed by each parameter's share of its range. The rate is
    the setup's unless it has a range too.
    """

    def __init__(self, setup: Setup, ranges: Ranges, u: float) -> None:
        self.setup, self.ranges, self.u, self.bath = setup, ranges, u, bath_of(setup)
        self.low = np.r_[-_V_REACH, np.zeros(len(ranges))]
        self.high = np.r_[_V_REACH + _cooling(setup), np.ones(len(ranges))]
        self._compiled = lru_cache(maxsize=4 * len(ranges))(self._compile)

    def values(self, x: np.ndarray) -> dict[str, float]:
        shares = zip(self.ranges.items(), x[1:], strict=True)
        return {name: _value_at(*ends, float(share)) for (name, ends), share in shares}

    def _compile(self, own: tuple[tuple[str, float], ...]) -> CompiledAlgorithm:
        member = self.setup.algorithm.at(**dict(own))
        return compile_algorithm(replace(self.setup, algorithm=member), reuse_knots=False)

    def _velocity(self, x: np.ndarray) -> Velocity:
        own = self.values(x)
        rate = own.pop("nu", self.setup.nu)
        return velocity(self._compiled(tuple(own.items())), self.bath, rate, x[0], self.u)

    def _residuals(self, x: np.ndarray) -> np.ndarray:
        motion = self._velocity(x)
        return _finite(np.array([motion.v_dot, motion.u_dot / self.u]) / (motion.diffusion + self.bath.k))

    def project(self, x: np.ndarray) -> np.ndarray | None:
        """A fixed point near x, or None."""
        bounds = self.low, self.high
        fit = least_squares(self._residuals, x.clip(*bounds), bounds=bounds, **_PROJECTION)
        return fit.x if np.abs(fit.fun).max() < _FIXED_POINT_TOLERANCE else None

    def tangents(self, x: np.ndarray) -> np.ndarray:
        """Orthonormal columns, along which x stays a fixed point to first order."""
        inwards = np.where(x + _DIFFERENCE < self.high, _DIFFERENCE, -_DIFFERENCE)
        return np.linalg.svd(approx_fprime(x, self._residuals, inwards)).Vh[2:].T

    def proposals(self, rivals: Iterable[Learning]) -> Iterator[Proposal]:
        """Fixed points next to a spread of starts and to each rival, and the closure's optimum from each."""
        count = len(self.ranges)
        spread = qmc.Halton(count, scramble=False).random(1 + _STARTS_PER_PARAMETER * count)[1:]
        vs = itertools.cycle(v + _cooling(self.setup) * (v > 0) for v in _START_VS)
        starts = [np.r_[v, shares] for v, shares in zip(vs, spread, strict=False)]
        for start in (*starts, *(self._likest(rival, spread) for rival in rivals)):
            if (x := self.project(start)) is None:
                continue
            yield Proposal(x, is_closure_optimum=count == 1)
            if count > 1:
                yield from self._closure_optimum(x)

    def _likest(self, rival: Learning, spread: np.ndarray) -> np.ndarray:
        """The unknowns whose drift and diffusion are closest to the rival's, in the rival's steady state.

        So a family that contains a rival has it among its proposals, however wide the ranges are.
        """
        v = rival.solver.final.v[0]
        wanted = velocity(compile_algorithm(rival.setup), self.bath, rival.setup.nu, v, self.u)

        def mismatch(shares: np.ndarray) -> np.ndarray:
            motion = self._velocity(np.r_[v, shares])
            differences = motion.v_dot, motion.u_dot / self.u, motion.diffusion - wanted.diffusion
            return _finite(np.array(differences) / wanted.diffusion)

        nearest = min(spread, key=lambda shares: np.abs(mismatch(shares)).sum())
        return np.r_[v, least_squares(mismatch, nearest, bounds=(0, 1), **_PROJECTION).x]

    def _closure_optimum(self, x: np.ndarray) -> Iterator[Proposal]:
        """SLSQP brings v as close to 0 as the two fixed-point equations allow."""
        best = minimize(
            lambda x: x[0] ** 2,
            x,
            jac=lambda x: np.r_[2 * x[0], np.zeros(x.size - 1)],
            method="SLSQP",
            bounds=np.c_[self.low, self.high],
            constraints={"type": "eq", "fun": self._residuals},
            options=_MINIMISATION,
        )
        if (optimum := self.project(best.x)) is not None:
            yield Proposal(optimum, has_converged(best))


def _finite(residuals: np.ndarray) -> np.ndarray:
    return np.nan_to_num(residuals, nan=_FAILED_RESIDUAL, posinf=_FAILED_RESIDUAL, neginf=-_FAILED_RESIDUAL)


def is_on_edge(values: Mapping[str, Any], ranges: Ranges) -> bool:
    """Whether any searched value lies at an end of its range."""
    return not all(
        _value_at(*ends, _EDGE) < values[name] < _value_at(*ends, 1 - _EDGE) for name, ends in ranges.items()
    )


def _value_at(low: float, high: float, share: float) -> float:
    """The value at a share of a range. A positive range is searched evenly in the logarithm."""
    value = low * (high / low) ** share if low > 0 else low + (high - low) * share
    return min(max(value, low), high)
