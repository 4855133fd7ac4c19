"""A Hamiltonian H(x, p) of n variables, and its Lagrangian by Newton's method.

A path x(t) has the probability exp(−N·∫L dt), with L(x, ẋ) = max over p of p·ẋ − H(x, p). At p = 0, ∂H/∂p
is the velocity of the mean motion, and ∂²H/∂p² the covariance of its noise.

A model supplies a compiled function `evaluate(data, point)`. The array `point` has n columns. From its
rows X and P the function returns H, and it writes ∂H/∂p into the row VELOCITY, and ∂²H/∂p² into the rows from
NOISE on, as a band (see `banded.py`). The four rows from SPARE on are free for its own use. H is infinite
where it does not exist.

point[WORK, 0] counts the work so far, in units of about 0.2 µs. A slow function adds its excess over a
closed form's.
point[IS_NEARBY, 0] is set while H is only needed for a difference, a tiny step away from the last point at
which it was not set. A quadrature may then keep its nodes.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, Self

import numpy as np
from numba import types

from thermolearn.core.jit import direct, entry, inner
from thermolearn.core.linking import address_of, caller
from thermolearn.learning.least_action import banded

X, P, VELOCITY, WORK, IS_NEARBY, SPARE, NOISE = 0, 1, 2, 3, 4, 5, 9
_SIGNATURE = types.float64(types.float64[::1], types.float64[:, ::1])
_call = caller(_SIGNATURE)

_CLOSED_FORM_WORK = 3  # with the solver's own share
_MAX_ITERATIONS = 200  # of the damped Newton steps for p; they need some ten from p = 0
_SUFFICIENT_GAIN = 0.1  # the share of its predicted gain that a damped step must bring (Armijo's condition)
_SHORTEST_LENGTH = 1e-12  # of a damped step, as a share of Newton's
# Close to where H diverges, a Newton step promises little even far from the maximum. So the velocity must
# also be within this share of ẋ.
_MAX_MISMATCH = 0.05
# H exists on a convex set around p = 0. A p outside it is shortened by each of these shares in turn.
RETREATS = np.array([0.0, 4e-6, 3e-5, 2e-4, 2e-3, 0.02, 0.1, 1.0])
STEP = 1e-4  # of differences in x: second differences are then good to 1e-8


class Hamiltonian(NamedTuple):
    """It travels as an address, so that the solver is compiled once for all models."""

    address: int
    data: np.ndarray  # the model's parameters, and any room that its function needs

    @classmethod
    def of(cls, evaluate: Callable[..., float], data: np.ndarray) -> Self:
        return cls(address_of(evaluate, _SIGNATURE), data)


@inner
def value_at(hamiltonian: Hamiltonian, point: np.ndarray) -> float:
    point[WORK, 0] += _CLOSED_FORM_WORK
    return _call(hamiltonian.address, (hamiltonian.data, point))


@inner
def lagrangian(
    hamiltonian: Hamiltonian,
    point: np.ndarray,
    step: np.ndarray,
    x_dot: np.ndarray,
    p: np.ndarray,
    rtol: float,
    floor: float,
    ceiling: float,
) -> float:
    """L at the point's x. The guess `p` becomes the p that attains it. L is infinite on a failure.

    The problem is convex. Once a Newton `step` promises less than `rtol` of L, it is the last, and squares
    the error. Errors in L below `floor` do not matter, and neither does an L above `ceiling`.
    """
    n, value, length, gain, retreats = p.size, -math.inf, 0.0, 0.0, 1
    for j in range(n):
        step[j] = 0.0
    for _ in range(_MAX_ITERATIONS):
        for j in range(n):
            point[P, j] = p[j] + length * step[j]
        new_value, slope = -value_at(hamiltonian, point), 0.0
        for j in range(n):
            new_value += point[P, j] * x_dot[j]
            slope += (x_dot[j] - point[VELOCITY, j]) * step[j]
        if length == 0 and not new_value > -floor and retreats < RETREATS.size:
            if math.isfinite(new_value):
                retreats = RETREATS.size - 1  # p = 0 is a better guess, with the value 0
            for j in range(n):
                p[j] *= 1 - RETREATS[retreats]
            retreats += 1
            continue
        # The slope still shows progress where the values differ only by rounding.
        progress = new_value > value + _SUFFICIENT_GAIN * length * gain or slope > -_SUFFICIENT_GAIN * gain
        if not (math.isfinite(new_value) and progress):
            if length < _SHORTEST_LENGTH:
                break
            length /= 3
            continue
        if new_value > ceiling or not banded.factorise(point[NOISE:]):
            break
        excess_mismatch = 0.0
        for j in range(n):
            p[j], step[j] = point[P, j], x_dot[j] - point[VELOCITY, j]
            excess_mismatch += abs(step[j]) - _MAX_MISMATCH * abs(x_dot[j])
        value, gain = new_value, banded.solve(point[NOISE:], step)
        length = 1.0 if length == 0 else min(1.0, 3 * length)
        if gain <= floor or (gain <= rtol * value and excess_mismatch < 0):
            for j in range(n):
                p[j] += step[j]
            return value + gain / 2
    return math.inf


@entry
def _evaluate(hamiltonian: Hamiltonian, point: np.ndarray) -> float:
    return _call(hamiltonian.address, (hamiltonian.data, point))


def evaluate(hamiltonian: Hamiltonian, x: Any, p: Any) -> tuple[float, np.ndarray, np.ndarray]:
    """H, ∂H/∂p and the full matrix ∂²H/∂p², from Python."""
    n = len(x)
    point = np.zeros((NOISE + n, n))
    point[X], point[P] = x, p
    H = direct(_evaluate, hamiltonian, point)(hamiltonian, point)
    i, j = np.ogrid[:n, :n]
    return H, point[VELOCITY], point[NOISE + np.maximum(i, j), np.abs(i - j)]


class MeanMotion(NamedTuple):
    """The velocity at a point x, its Jacobian, and the rates of relaxation that follow."""

    velocity: np.ndarray
    jacobian: np.ndarray
    slowest_rate: float  # negative if x repels
    fastest_rate: float  # of any kind, oscillations included

    @classmethod
    def at(cls, hamiltonian: Hamiltonian, x: np.ndarray) -> Self:
        n = x.size
        points = np.zeros((2 * n + 1, NOISE + n, n))
        points[:, X] = x + STEP * np.vstack([np.eye(n), -np.eye(n), np.zeros(n)])
        compiled = direct(_evaluate, hamiltonian, points[0])
        exists = [math.isfinite(compiled(hamiltonian, point)) for point in points]
        velocities = points[:, VELOCITY]
        jacobian = (velocities[:n] - velocities[n:-1]).T / (2 * STEP)
        if not (all(exists) and math.isfinite(jacobian.sum())):
            return cls(velocities[-1], jacobian, math.nan, math.nan)
        eigenvalues = np.linalg.eigvals(jacobian)
        return cls(velocities[-1], jacobian, -eigenvalues.real.max(), np.abs(eigenvalues).max())
