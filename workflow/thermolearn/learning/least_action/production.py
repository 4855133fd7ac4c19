"""The non-adiabatic entropy production −∫∇Φ·ẋ dt of one cell, with Φ the potential of the present rate.

While the rate is constant that is the fall of Φ. While it changes, the integral is taken by Gauss–Legendre
quadrature, on panels of time.
"""

import itertools
import math
from collections.abc import Sequence
from functools import cached_property
from typing import Protocol

import numpy as np
from numpy.polynomial import Legendre, legendre

from thermolearn.learning.least_action.hamiltonian import MeanMotion
from thermolearn.learning.least_action.interpolation import Solution, solve_or_interpolate
from thermolearn.learning.least_action.potential import Learner, Potential, potential
from thermolearn.learning.schedule import Schedule
from thermolearn.learning.segments import Segment, factor, segments
from thermolearn.learning.statuses import SOLVED, UNCONVERGED, SolverError

_NODES = legendre.leggauss(8)[0]
_PANEL_TOLERANCE = 1e-4  # of a panel's two highest coefficients; the integral is some fifty times closer
_PRODUCTION_TOLERANCE = 3e-3  # the same as a share of the production alone, where that is far below the cost
# A smaller relative lag behind the steady state has lost half of its digits in the mean path.
# It is then taken from linear response, whose relative error is of the same size.
_SMALL_LAG = 1e-5
_MAX_PANELS = 100  # in one segment of the schedule, rejected ones included
_PANEL_GROWTH = 4
# For this share of the fastest relaxation time, the fall of Φ is lost in the error of Φ. The trapezoid rule
# on its slope is good to 1e-6 there.
_SHORT_TIME = 3e-3


class SteadyPotential(Protocol):
    """Φ at one rate, with the mean motion's fixed point, its Jacobian there, and its rates of relaxation."""

    steady: np.ndarray

    @property
    def jacobian(self) -> np.ndarray: ...
    @property
    def slowest_rate(self) -> float: ...
    def fastest_rate(self, x: np.ndarray) -> float: ...
    def at(self, x: np.ndarray, with_decay: bool = False, precise: bool = False) -> Potential: ...


class LeastActionPotential:
    """A `SteadyPotential` from the learner's Hamiltonian, whose fixed point is `steady`."""

    def __init__(self, learner: Learner, steady: np.ndarray) -> None:
        self.learner, self.steady = learner, steady

    @property
    def jacobian(self) -> np.ndarray:
        return MeanMotion.at(self.learner.hamiltonian, self.steady).jacobian

    @cached_property
    def slowest_rate(self) -> float:
        return MeanMotion.at(self.learner.hamiltonian, self.steady).slowest_rate

    def fastest_rate(self, x: np.ndarray) -> float:
        return MeanMotion.at(self.learner.hamiltonian, x).fastest_rate

    def at(self, x: np.ndarray, with_decay: bool = False, precise: bool = False) -> Potential:
        return potential(self.learner, self.steady, x, with_decay, precise)


class MeanPath(Protocol):
    """What a model supplies of a cell, in its Hamiltonian's variables. A `SolverError` says why it cannot."""

    schedule: Schedule
    k: float
    start: np.ndarray

    def at(self, times: np.ndarray) -> np.ndarray:
        """The points at rising, finite times."""

    def potentials(self, factors: np.ndarray) -> Sequence[SteadyPotential]:
        """Φ at each of these multiples of the cell's rate."""

    def weight_information(self, x: np.ndarray) -> np.ndarray:
        """I_G at each point."""


def production(path: MeanPath, times: np.ndarray) -> Solution:
    """The production and the status at rising times, of which the last may be infinite."""
    values, status = np.zeros(times.size), np.full(times.size, SOLVED, object)
    passed = [segment for segment in segments(path.schedule) if segment.start < times[-1]]
    so_far = 0.0
    for segment, following in itertools.zip_longest(passed, passed[1:]):
        inside = (segment.start < times) & (times <= segment.end)
        wanted = np.union1d(times[inside], segment.end) if following else times[inside]
        try:
            x_start = path.at(np.array([segment.start]))[0] if segment.start else path.start
            if segment.varies:
                added, found = _while_the_rate_changes(path, segment, x_start, so_far, wanted)
            else:
                added, found = _at_a_constant_rate(path, segment, x_start, wanted)
        except SolverError as error:
            added, found = np.full(wanted.size, math.nan), np.full(wanted.size, error.status, object)
        count = np.count_nonzero(inside)
        values[inside], status[inside], so_far = so_far + added[:count], found[:count], so_far + added[-1]
        if found[-1] != SOLVED:
            values[times > segment.end], status[times > segment.end] = math.nan, found[-1]
            break
    return values, status


def _at_a_constant_rate(path: MeanPath, segment: Segment, x_start: np.ndarray, times: np.ndarray) -> Solution:
    """Φ(x_start) − Φ(x(t)), at times within the segment."""
    (phi,) = path.potentials(np.array([factor(segment, 0.0)]))
    if math.isinf(times[0]):
        whole = phi.at(x_start)
        return np.array([whole.value]), np.array([whole.status], object)
    fastest = phi.fastest_rate(x_start)
    is_short = set(((times - segment.start) * fastest < _SHORT_TIME).tolist())
    at_start = {short: phi.at(x_start, with_decay=short, precise=True) for short in is_short}

    def solve(elapsed: np.ndarray) -> Solution:
        falls, status = [], []
        for time, x in zip(elapsed, path.at(segment.start + elapsed), strict=True):
            first = at_start.get(short := bool(time * fastest < _SHORT_TIME)) or at_start[not short]
            here = phi.at(x, with_decay=short, precise=True) if first.status == SOLVED else first
            falls.append(time * (first.decay + here.decay) / 2 if short else first.value - here.value)
            status.append(here.status)
        return np.array(falls), np.array(status, object)

    return solve_or_interpolate(solve, times - segment.start, phi.slowest_rate, fastest)


def _while_the_rate_changes(
    path: MeanPath, segment: Segment, x_start: np.ndarray, earlier: float, times: np.ndarray
) -> Solution:
    """The production since the segment's start. `earlier` is that up to then.

    Panels grow from the corner, where the weights lag most, and are halved where the integrand is rough.
    """
    added, status = np.full(times.size, math.nan), np.full(times.size, UNCONVERGED, object)
    (phi,) = path.potentials(np.array([factor(segment, 0.0)]))
    left, width, so_far = segment.start, 1 / max(path.k, phi.fastest_rate(x_start)), 0.0
    for _ in range(_MAX_PANELS):
        right = min(left + width, segment.end)
        try:
            decay, weight_information = _panel(path, segment, left, right)
        except SolverError as error:
            status[times > left] = error.status
            break
        integral, inside = decay.integ(k=so_far, lbnd=left), (left < times) & (times <= right)
        least = earlier + integral(times[inside].min(initial=right))
        allowed = min(_PANEL_TOLERANCE * (least + weight_information), _PRODUCTION_TOLERANCE * least)
        if np.abs(decay.coef[-2:]).sum() * (right - left) > allowed:
            width = (right - left) / 2
            continue
        added[inside], status[inside] = integral(times[inside]), SOLVED
        if right >= times[-1]:
            break
        left, width, so_far = right, _PANEL_GROWTH * width, integral(right)
    return added, status


def _panel(path: MeanPath, segment: Segment, left: float, right: float) -> tuple[Legendre, float]:
    """The rate of production as a polynomial in time, and the least I_G on the panel."""
    times = left + (right - left) * (1 + _NODES) / 2
    potentials, x = path.potentials(factor(segment, times - segment.start)), path.at(times)
    points, magnification, decays = *_resolved_points(potentials, x, right - left), []
    for phi, point in zip(potentials, points, strict=True):
        found = phi.at(point, with_decay=True)
        if found.status != SOLVED:
            raise SolverError(found.status)
        decays.append(found.decay / magnification**2)
    polynomial = Legendre.fit(times, decays, _NODES.size - 1, domain=[left, right])
    return polynomial, float(path.weight_information(x).min())


def _resolved_points(
    potentials: Sequence[SteadyPotential], x: np.ndarray, duration: float
) -> tuple[np.ndarray, float]:
    """The points of a panel's nodes, and the factor by which their lag behind the steady state is magnified.

    Under a very slow change the lag is J⁻¹ times the steady state's velocity. The production is quadratic.
    """
    steady = np.array([phi.steady for phi in potentials])
    small = _SMALL_LAG * min(1.0, np.abs(steady).max(axis=1).min())
    if not np.abs(x - steady).max() < small:
        return x, 1.0
    slopes = legendre.legder(legendre.legfit(_NODES, steady - steady[0], _NODES.size - 1))
    velocities = legendre.legval(_NODES, slopes).T * (2 / duration)
    lag = np.linalg.solve([phi.jacobian for phi in potentials], velocities[..., None])[..., 0]
    magnification = small / np.abs(lag).max() if lag.any() else 1.0
    return steady + magnification * lag, magnification
