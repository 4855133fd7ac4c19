"""The derivatives of a Hamiltonian by x, to second order, as central differences.

Where rare giant kicks carry a path, H changes by orders of magnitude within a step in x at a fixed p. Its
differences would be wrong, and the terms of the action's Hessian would nearly cancel. So p moves along with
x there, in the direction that keeps the velocity constant. What is expanded is

    G(δx, δp) = H(x + δx, p + δx·M + δp).

Any shear M gives the same action. It is 0 wherever H is gentle.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from thermolearn.core.jit import inner
from thermolearn.learning.least_action import banded
from thermolearn.learning.least_action.hamiltonian import (
    IS_NEARBY,
    NOISE,
    RETREATS,
    STEP,
    VELOCITY,
    Hamiltonian,
    P,
    X,
    value_at,
)

_MAX_NOISE_CHANGE = 2e-3  # relative, over one step; H is then close enough to quadratic
_PROBE_SHRINK = 30  # of a step, until it is short enough to measure the shear
_STEP_SHRINK, _SHORTEST_STEP = 5, 1e-13  # of a step that is too long even with the shear


class Expansion(NamedTuple):
    """G's derivatives at one point, and what `expand` needs to find them. Row j belongs to x_j."""

    velocity: np.ndarray
    noise: np.ndarray  # the diagonal of H_pp
    steps: np.ndarray
    G_x: np.ndarray
    G_xx: np.ndarray
    G_xp: np.ndarray
    shear: np.ndarray
    noise_factor: np.ndarray  # the Cholesky factor of H_pp

    @classmethod
    def of_size(cls, n: int) -> Self:
        return cls(*np.zeros((4, n)), *np.zeros((4, n, n)))


@inner
def expand(hamiltonian: Hamiltonian, point: np.ndarray, p: np.ndarray, result: Expansion) -> bool:
    """Fill in the result at the point's x and the momentum `p`. Returns whether the derivatives exist."""
    velocity, noise, steps, G_x, G_xx, G_xp, shear, factor = result
    n, H = p.size, math.inf
    for retreat in RETREATS[:-1]:  # the last step of `lagrangian` may have gone just beyond H's domain
        for i in range(n):
            point[P, i] = p[i] = p[i] * (1 - retreat)
        H = value_at(hamiltonian, point)
        if math.isfinite(H):
            break
    for i in range(n):
        velocity[i], noise[i], steps[i] = point[VELOCITY, i], point[NOISE + i, 0], STEP
        for d in range(n):
            factor[i, d], shear[i, d] = point[NOISE + i, d], 0.0
    if not (math.isfinite(H) and banded.factorise(factor)):
        return False
    for j in range(n):
        up = _step_up(hamiltonian, point, p, result, j)
        if math.isnan(up):
            return False
        for i in range(n):
            G_xp[j, i] = point[VELOCITY, i]
        down, step = _displaced(hamiltonian, point, p, result, j, j, -1.0), steps[j]
        G_x[j], G_xx[j, j] = (up - down) / (2 * step), (up - 2 * H + down) / (step * step)
        for i in range(n):
            G_xp[j, i] = (G_xp[j, i] - point[VELOCITY, i]) / (2 * step)
        for i in range(j):
            rise = _displaced(hamiltonian, point, p, result, i, j, 1.0) - up
            rise -= steps[i] * (G_x[i] + steps[i] * G_xx[i, i] / 2)
            G_xx[i, j] = G_xx[j, i] = rise / (steps[i] * step)
    return True


@inner
def _step_up(hamiltonian: Hamiltonian, point: np.ndarray, p: np.ndarray, result: Expansion, j: int) -> float:
    """Choose the shear and the step for x_j, and return G after that step. It is NaN if none will do.

    If the whole step is too long, a share of it that is short enough gives the shear. If the step is too long
    even with that shear, it is shortened for good.
    """
    share, is_sheared = 1.0, False
    while share * result.steps[j] > _SHORTEST_STEP:
        G, excess = _displaced(hamiltonian, point, p, result, j, j, share), 0.0
        for i in range(p.size):
            excess += abs(point[NOISE + i, 0] - result.noise[i]) - _MAX_NOISE_CHANGE * result.noise[i]
        if math.isfinite(G) and excess < 0:
            if share == 1:
                return G
            for i in range(p.size):
                result.shear[j, i] = (result.velocity[i] - point[VELOCITY, i]) / (share * result.steps[j])
            banded.solve(result.noise_factor, result.shear[j])
            share, is_sheared = 1.0, True
        elif is_sheared:
            result.steps[j] /= _STEP_SHRINK
        else:
            share /= _PROBE_SHRINK
    return math.nan


@inner
def _displaced(
    hamiltonian: Hamiltonian,
    point: np.ndarray,
    p: np.ndarray,
    result: Expansion,
    i: int,
    j: int,
    share: float,
) -> float:
    """G after this share of the step in x_i and, if that is another variable, of that in x_j."""
    x_i, x_j = point[X, i], point[X, j]
    step_i, step_j = share * result.steps[i], share * result.steps[j] * (i != j)
    point[X, i] += step_i
    point[X, j] += step_j
    for m in range(p.size):
        point[P, m] = p[m] + step_i * result.shear[i, m] + step_j * result.shear[j, m]
    point[IS_NEARBY, 0] = True
    G = value_at(hamiltonian, point)
    point[X, i], point[X, j], point[IS_NEARBY, 0] = x_i, x_j, False
    return G
