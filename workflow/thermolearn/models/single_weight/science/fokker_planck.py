"""Solve the Fokker–Planck equation (9) for z = w·sgn T on one grid: finite volumes in z, and LSODA in time.

Scharfetter and Gummel's fluxes keep detailed balance, so the cells form a Markov chain that has a second
law of its own and relaxes to the Boltzmann distribution. The error is of second order in the cell width.
"""

import itertools
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import scipy
from numpy.polynomial import polynomial
from scipy.integrate import DenseOutput
from scipy.special import entr, exprel, logsumexp

from thermolearn.learning.information import label_information
from thermolearn.learning.lsoda import Lsoda
from thermolearn.learning.schedule import Schedule
from thermolearn.learning.statuses import SolverError
from thermolearn.models.single_weight.science.equilibrium import equilibrium, log_tails
from thermolearn.models.single_weight.science.potential import Potential

# The error of the time steps stays well below that of the grids, so as not to disturb their extrapolation.
_TOLERANCE = {"rtol": 1e-8, "atol": 1e-14}
_EMPTY = 1e-13  # less probability than this in a cell is within ten times LSODA's absolute tolerance
_LEAK = 1e-10  # more than this in an outermost cell means that the grid is too short
_MAX_STEPS = 20_000  # between two corners of the schedule; it ends a solution that makes no progress
# Before SciPy 1.16, LSODA wants a spare row below the three diagonals of the Jacobian.
_BANDS = 4 if np.lib.NumpyVersion(scipy.__version__) < "1.16.0" else 3

# Over a time step, ν and u are interpolated by quartics through their values at these shares of the step.
# Then ∫ν du is the bilinear form ν·_STIELTJES·u of those values.
_SHARES = (1 - np.cos(np.linspace(0, np.pi, 5))) / 2
_BASIS = [polynomial.Polynomial(row) for row in np.linalg.inv(polynomial.polyvander(_SHARES, 4)).T]
_STIELTJES = np.array([[(a * b.deriv()).integ()(1) for b in _BASIS] for a in _BASIS])


@dataclass(frozen=True)
class Solution:
    """Each quantity by time. It is NaN once LSODA has failed, or probability has `leaked` to the ends."""

    values: dict[str, np.ndarray]
    z: np.ndarray
    densities: list[np.ndarray]
    leaked: bool


class MarkovChain:
    """The cells between `edges`, and their mirror images, with hops between neighbours.

    p is the probability in each cell.
    """

    def __init__(self, potential: Potential, edges: np.ndarray) -> None:
        faces = np.concatenate([-edges[:0:-1], edges])
        self.z, self.width = (faces[1:] + faces[:-1]) / 2, np.diff(faces)
        self.U, self._potential, self._reach = potential.U(self.z), potential, edges[-1]
        self._rises = np.diff(self.z**2 / 2), np.diff(self.U)
        self._conductances = 1 / (np.diff(self.z) * self.width[:-1]), 1 / (np.diff(self.z) * self.width[1:])
        self.rates = lru_cache(1)(self._rates)
        self.initial = np.exp(-(self.z**2) / 2) * self.width
        self.initial /= self.initial.sum()

    def _rates(self, nu: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The rates of hops to the right and to the left across each face, and V's rise there."""
        rise = self._rises[0] + nu * self._rises[1]
        uphill = 1 / exprel(np.abs(rise))
        right, left = uphill + np.maximum(-rise, 0), uphill + np.maximum(rise, 0)
        return right * self._conductances[0], left * self._conductances[1], rise

    def current(self, p: np.ndarray, nu: float) -> np.ndarray:
        """The probability current across each face."""
        right, left, _ = self.rates(nu)
        return right * p[:-1] - left * p[1:]

    def change(self, p: np.ndarray, nu: float) -> np.ndarray:
        """dp/dt."""
        j, change = self.current(p, nu), np.zeros_like(p)
        change[1:] = j
        change[:-1] -= j
        return change

    def jacobian(self, nu: float) -> np.ndarray:
        """The tridiagonal matrix of `change`, in LSODA's banded form."""
        right, left, _ = self.rates(nu)
        bands = np.zeros((_BANDS, self.z.size))
        bands[0, 1:], bands[2, :-1] = left, right
        bands[1] = -bands[0] - bands[2]
        return bands

    def entropy(self, p: np.ndarray) -> float:
        return float(entr(p / self.width) @ self.width)

    def measure(self, p: np.ndarray, nu: float, learning_heat: float) -> dict[str, float]:
        """The state functions, and the rates in the second law (56)."""
        heat = learning_heat - (p - self.initial) @ self.z**2 / 2
        j, rise = self.current(p, nu), self.rates(nu)[2]
        p = np.maximum(p, 0)  # an empty cell can be negative within LSODA's tolerance
        mixture = (p + p[::-1]) / 2  # the distribution of w itself, over both signs of the teacher
        evidence = (p - p[::-1]) / np.maximum(2 * mixture, _EMPTY)  # p(T > 0 | w) − p(T < 0 | w)
        j = np.where(np.minimum(p[1:], p[:-1]) > _EMPTY, j, 0)
        slope, mixed_slope = (np.diff(np.log(np.maximum(x, _EMPTY / 2) / self.width)) for x in (p, mixture))
        return {
            "error": p[self.z < 0].sum(),
            "margin": (p - p[::-1])[self.z > 0].sum(),
            "weight_information": mixture @ label_information(evidence),
            "entropy_change": self.entropy(mixture) - self.entropy(self.initial),
            "heat": heat,
            "entropy_production": self.entropy(p) - self.entropy(self.initial) + heat,
            "entropy_rate": -j @ mixed_slope,
            "heat_rate": -j @ rise,  # eq. (53)
            "information_flow": j @ (slope - mixed_slope),  # eq. (55)
            "entropy_production_rate": -j @ (slope + rise),
        }

    def relaxed(self, p: np.ndarray, nu: float, production: float) -> dict[str, float]:
        """The equilibrium that p reaches at a constant rate, which adds D[p‖p_eq] to the `production` so far.

        p_eq is the chain's own, or the grid's error would swamp a small cost. Only the part of its norm
        that lies beyond the grid comes from quadrature.
        """
        log_mass = np.log(self.width) - self.z**2 / 2 - nu * self.U
        log_mass -= np.logaddexp(logsumexp(log_mass), log_tails(self._potential, nu, self._reach))
        p = np.maximum(p, 0)
        production += (-entr(p).sum() - p @ log_mass) / p.sum() - np.log(p.sum())
        final = equilibrium(self._potential, nu)
        heat = production + final.weight_information - final.entropy_change
        return final._asdict() | {"heat": heat, "entropy_production": production}


@np.errstate(over="ignore", invalid="ignore")  # a step that overflows raises a SolverError
def solve(chain: MarkovChain, nu: float, schedule: Schedule, t: np.ndarray, keep_densities: bool) -> Solution:
    """Integrate the chain from equilibrium through the sorted times `t`.

    If they end with inf, they must include the time at which the schedule settles.
    """
    names = chain.measure(chain.initial, 0.0, 0.0)
    values = {name: np.full(t.size, np.nan) for name in names}
    densities, leaked = [], False
    with suppress(SolverError):  # the later times stay NaN, which makes them unresolved
        for i, (p, learning_heat) in enumerate(_states(chain, nu, schedule, t[t < np.inf])):
            if leaked := _has_leaked(p):
                break
            for name, value in chain.measure(p, nu * schedule(t[i]), learning_heat).items():
                values[name][i] = value
            if t[-1] == np.inf and t[i] == schedule.settles_at:
                final = chain.relaxed(p, nu * schedule(t[i]), values["entropy_production"][i])
                for name in names:
                    values[name][-1] = final.get(name, 0.0)  # the rates vanish
            if keep_densities:
                densities.append(p / chain.width)
    return Solution(values, chain.z, densities, leaked)


def _has_leaked(p: np.ndarray) -> bool:
    return max(p[0], p[-1]) > _LEAK


def _states(
    chain: MarkovChain, nu: float, schedule: Schedule, t: np.ndarray
) -> Iterator[tuple[np.ndarray, float]]:
    """At each time, the probabilities and −∫ν d⟨U⟩: the part of the heat that the learning force gives.

    If the probability reaches the grid's end, that state is the last.
    """
    p, heat, pending = chain.initial, 0.0, list(t[::-1])
    if pending[-1] == 0:
        yield p, pending.pop()
    stops = sorted({*(corner for corner in schedule.corners if corner < t[-1]), t[-1]})
    for start, end in itertools.pairwise(stops):
        last = np.nextafter(end, 0)  # a jump at `end` belongs to the next segment

        def rate(s: float, start: float = start, last: float = last) -> float:
            return nu * schedule(min(start + s, last))

        solver = Lsoda(
            lambda s, p: chain.change(p, rate(s)),
            0.0,
            p,
            end - start,
            _MAX_STEPS,
            jac=lambda s, p: chain.jacobian(rate(s)),
            lband=1,
            uband=1,
            **_TOLERANCE,
        )
        for step in solver.steps():
            while pending and pending[-1] <= end and pending[-1] - start <= step.t:
                s = pending.pop() - start
                yield step(s), heat + _learning_heat(chain, step, rate, s)
            p, heat = solver.y, heat + _learning_heat(chain, step, rate, step.t)
            if pending and _has_leaked(p):
                yield p, heat
                return


def _learning_heat(
    chain: MarkovChain, step: DenseOutput, rate: Callable[[float], float], until: float
) -> float:
    """−∫ν d⟨U⟩ from the start of a time step up to the time `until`."""
    s = step.t_old + (until - step.t_old) * _SHARES
    u = chain.U @ step(s)
    return -np.array([rate(one) for one in s]) @ _STIELTJES @ (u - u[0])
