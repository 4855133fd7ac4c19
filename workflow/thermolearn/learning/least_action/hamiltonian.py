"""A Hamiltonian H(x, p) of n variables: its Lagrangian by Newton's method, its derivatives by differences.

A path x(t) has the probability exp(−N·∫L dt), with L(x, ẋ) = max over p of p·ẋ − H(x, p). At p = 0, ∂H/∂p
is the velocity of the mean motion, and ∂²H/∂p² the covariance of its noise.

A model supplies a compiled function `evaluate(data, point)`. The array `point` has n columns. From its
rows X and P the function returns H, and it writes ∂H/∂p into the row VELOCITY, and ∂²H/∂p² into the rows from
NOISE on, as a band (see `banded.py`). The four rows from SPARE on are free for its own use. H is infinite
where it does not exist.

point[WORK, 0] counts the work so far, in evaluations of a closed form. A slower function adds its excess.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, Self

import numpy as np
from numba import types

from thermolearn.core.jit import direct, entry, inner
from thermolearn.core.linking import address_of, caller
from thermolearn.learning.least_action import banded

X, P, VELOCITY, WORK, SPARE, NOISE = 0, 1, 2, 3, 4, 8
_SIGNATURE = types.float64(types.float64[::1], types.float64[:, ::1])
_call = caller(_SIGNATURE)

_MAX_ITERATIONS = 200  # of the damped Newton steps for p; they need some ten from p = 0
_SUFFICIENT_GAIN = 0.1  # the share of its predicted gain that a damped step must bring (Armijo's condition)
_SHORTEST_LENGTH = 1e-12  # of a damped step, as a share of Newton's
_STEP = 1e-4  # of differences in x: second differences are then good to 1e-8
# Where H is close to diverging, that step is shortened until the noise changes over it by less than this.
_MAX_NOISE_CHANGE, _SHORTEST_STEP = 4e-3, 1e-10


class Hamiltonian(NamedTuple):
    """It travels as an address, so that the solver is compiled once for all models."""

    address: int
    data: np.ndarray  # the model's parameters, and any room that its function needs

    @classmethod
    def of(cls, evaluate: Callable[..., float], data: np.ndarray) -> Self:
        return cls(address_of(evaluate, _SIGNATURE), data)


class Scratch(NamedTuple):
    """Room for the work at one point. `expand` leaves its results in the last four."""

    point: np.ndarray
    newton_step: np.ndarray
    velocity: np.ndarray
    H_x: np.ndarray
    H_xx: np.ndarray
    H_xp: np.ndarray  # row j is the derivative of the velocity by x_j
    noise_factor: np.ndarray  # the Cholesky factor of H_pp

    @classmethod
    def of_size(cls, n: int) -> Self:
        return cls(np.zeros((NOISE + n, n)), *np.zeros((3, n)), *np.zeros((3, n, n)))


@inner
def lagrangian(
    hamiltonian: Hamiltonian,
    scratch: Scratch,
    x_dot: np.ndarray,
    p: np.ndarray,
    rtol: float,
    floor: float,
    ceiling: float,
) -> float:
    """L at the scratch point's x. The guess `p` becomes the p that attains it. L is infinite on a failure.

    The problem is convex. Once a step promises less than `rtol` of L, it is the last, and squares the error.
    Errors in L below `floor` do not matter, and neither does an L above `ceiling`.
    """
    point, step, n = scratch.point, scratch.newton_step, p.size
    value, length, gain, is_at_zero = -math.inf, 0.0, 0.0, False
    for j in range(n):
        step[j] = 0.0
    for _ in range(_MAX_ITERATIONS):
        for j in range(n):
            point[P, j] = p[j] + length * step[j]
        point[WORK, 0] += 1
        new_value, slope = -_call(hamiltonian.address, (hamiltonian.data, point)), 0.0
        for j in range(n):
            new_value += point[P, j] * x_dot[j]
            slope += (x_dot[j] - point[VELOCITY, j]) * step[j]
        if length == 0 and not new_value > -floor and not is_at_zero:
            for j in range(n):
                p[j] = 0.0  # a better guess, with the value 0
            is_at_zero = True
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
        for j in range(n):
            p[j], step[j] = point[P, j], x_dot[j] - point[VELOCITY, j]
        value, gain = new_value, banded.solve(point[NOISE:], step)
        length = 1.0 if length == 0 else min(1.0, 3 * length)
        if gain <= rtol * value + floor:
            for j in range(n):
                p[j] += step[j]
            return value + gain / 2
    return math.inf


@inner
def _displaced(hamiltonian: Hamiltonian, point: np.ndarray, i: int, j: int, step: float) -> float:
    """H after a step in x_i and, if that is another variable, in x_j."""
    x_i, x_j = point[X, i], point[X, j]
    point[X, i], point[X, j] = x_i + step, x_j + step
    H = _call(hamiltonian.address, (hamiltonian.data, point))
    point[X, i], point[X, j] = x_i, x_j
    point[WORK, 0] += 1
    return H


@inner
def expand(hamiltonian: Hamiltonian, scratch: Scratch, careful: bool) -> bool:
    """Fill in the derivatives of H at the scratch point. Returns whether H_pp is positive definite.

    Where rare giant kicks carry a path, H is close to diverging. `careful` then shortens the differences.
    """
    point, _, _, H_x, H_xx, H_xp, factor = scratch
    H, n, step = _call(hamiltonian.address, (hamiltonian.data, point)), H_x.size, _STEP
    for i in range(n):
        scratch.velocity[i] = point[VELOCITY, i]
        for d in range(i + 1):
            factor[i, d] = point[NOISE + i, d]
    while True:
        noise_change = 0.0
        for j in range(n):
            up = _displaced(hamiltonian, point, j, j, step)
            for i in range(n):
                H_xp[j, i], scratch.newton_step[i] = point[VELOCITY, i], point[NOISE + i, 0]
            down = _displaced(hamiltonian, point, j, j, -step)
            H_x[j], H_xx[j, j] = (up - down) / (2 * step), (up - 2 * H + down) / (step * step)
            for i in range(n):
                H_xp[j, i] = (H_xp[j, i] - point[VELOCITY, i]) / (2 * step)
                noise_change += abs(scratch.newton_step[i] - point[NOISE + i, 0]) / factor[i, 0]
        if not careful or noise_change < _MAX_NOISE_CHANGE or step < _SHORTEST_STEP:
            break
        step /= 5
    for i in range(n):
        for j in range(i):
            rise = _displaced(hamiltonian, point, i, j, step) - H
            if step == _STEP:
                rise -= step * (H_x[i] + H_x[j])
            else:  # the terms of the action's Hessian then nearly cancel, so it pays to go to both sides
                rise = (rise + _displaced(hamiltonian, point, i, j, -step) - H) / 2
            H_xx[i, j] = H_xx[j, i] = rise / (step * step) - (H_xx[i, i] + H_xx[j, j]) / 2
    return banded.factorise(factor)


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
        points[:, X] = x + _STEP * np.vstack([np.eye(n), -np.eye(n), np.zeros(n)])
        compiled = direct(_evaluate, hamiltonian, points[0])
        exists = [math.isfinite(compiled(hamiltonian, point)) for point in points]
        velocities = points[:, VELOCITY]
        jacobian = (velocities[:n] - velocities[n:-1]).T / (2 * _STEP)
        if not (all(exists) and math.isfinite(jacobian.sum())):
            return cls(velocities[-1], jacobian, math.nan, math.nan)
        eigenvalues = np.linalg.eigvals(jacobian)
        return cls(velocities[-1], jacobian, -eigenvalues.real.max(), np.abs(eigenvalues).max())
