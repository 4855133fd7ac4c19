"""Minimise the action by Newton's method, over paths with fixed ends and fixed times between their nodes.

The action is summed by the midpoint rule. For linear motion with Gaussian noise that gives the exact
potential at any length of step, so the long steps of a slow climb may pass over much faster rates.
Each node meets only its neighbours, and so the Hessian is a band matrix.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from thermolearn.core.jit import direct, entry, inner
from thermolearn.learning.least_action import banded
from thermolearn.learning.least_action.hamiltonian import WORK, Hamiltonian, P, Scratch, X, expand, lagrangian

# About a second, in evaluations of H and not in seconds, so that no result depends on the machine.
_BUDGET = 8e6
_MAX_STEPS = 80  # of one descent; it needs some ten
_ROUNDING = 1e-16  # of the action, in units of the squared distance between the path's ends
_LONGEST_MOVE = 1.0  # of a variable in one step; they are logarithms
_SHORTEST_LENGTH = 1e-7  # of a damped step, as a share of Newton's
_SHRINK, _GROWTH = 2.5, 4.0  # of that share, after a step that fails and one that succeeds
_SUFFICIENT_GAIN = 0.05  # the share of its predicted gain that a damped step must bring (Armijo's condition)
# A step that promises less than the first share of the action gains less than the errors in L can show.
# It is taken unless the action rises by the second.
_INVISIBLE_GAIN, _VISIBLE_RISE = 1e-6, 1e-5
# Far from the minimum the Hessian is indefinite. These shares of its curvature term are tried in turn.
_CURVATURE_SHARES = (1.0, 0.98, 0.9, 0.7, 0.4, 0.0)


class _Newton(NamedTuple):
    """Room for a Newton step of all nodes. Vectors and bands run over the nodes, and within each over x."""

    gradient: np.ndarray
    step: np.ndarray
    positive: np.ndarray  # the Hessian is this band, less `curvature`
    curvature: np.ndarray
    factor: np.ndarray
    p_response: np.ndarray  # by segment: the derivatives of its p by the variables of its two nodes
    mismatch: np.ndarray  # the same of ẋ − ∂H/∂p at a fixed p, for one segment
    trial_x: np.ndarray
    trial_p: np.ndarray
    x_dot: np.ndarray

    @classmethod
    def of_size(cls, segments: int, n: int) -> Self:
        size = (segments + 1) * n
        (gradient, step), (positive, curvature, factor) = np.empty((2, size)), np.empty((3, size, 2 * n))
        responses, trials = np.empty((segments + 1, 2 * n, n)), np.empty((2, segments + 1, n))
        trial_x, trial_p, x_dot = trials[0], trials[1, 1:], trials[1, 0]
        return cls(
            gradient, step, positive, curvature, factor, responses[1:], responses[0], trial_x, trial_p, x_dot
        )


class Descent:
    """Descents for one Hamiltonian of n variables, which share a budget of work.

    A step that promises less than `rtol` of the action is the last, and squares the error.
    """

    def __init__(self, hamiltonian: Hamiltonian, n: int, rtol: float) -> None:
        self._hamiltonian, self._scratch, self._rtol = hamiltonian, Scratch.of_size(n), rtol

    @property
    def is_exhausted(self) -> bool:
        return self._scratch.point[WORK, 0] > _BUDGET

    def __call__(
        self, x: np.ndarray, dt: np.ndarray, p: np.ndarray, careful: bool
    ) -> tuple[bool, float, np.ndarray]:
        """Move the inner nodes `x` and the segments' momenta `p`, in place, to a local minimum of the action.

        Returns whether they arrived, the action, and its gradient by the last node, which is NaN if they did
        not. For `careful`, see `expand`.
        """
        segments, n = p.shape
        newton = _Newton.of_size(segments, n)
        arguments = self._hamiltonian, self._scratch, newton, x, dt, p, careful, self._rtol, _BUDGET
        converged, action = direct(_descend, *arguments)(*arguments)
        return converged, action, newton.gradient[-n:] if converged else np.full(n, math.nan)


def compile_descent() -> None:
    """Compile it for any Hamiltonian, without running it."""
    hamiltonian, nodes = Hamiltonian(0, np.zeros(0)), np.zeros((3, 2))
    direct(
        _descend,
        hamiltonian,
        Scratch.of_size(2),
        _Newton.of_size(2, 2),
        nodes,
        nodes[0],
        nodes,
        False,
        0.0,
        0.0,
    )


@entry
def _descend(
    hamiltonian: Hamiltonian,
    scratch: Scratch,
    newton: _Newton,
    x: np.ndarray,
    dt: np.ndarray,
    p: np.ndarray,
    careful: bool,
    rtol: float,
    budget: float,
) -> tuple[bool, float]:
    segments, n = p.shape
    floor, length = 0.0, 1.0
    for j in range(n):
        floor += _ROUNDING * (x[segments, j] - x[0, j]) * (x[segments, j] - x[0, j])
    action = _action(hamiltonian, scratch, newton.x_dot, x, dt, p, rtol, floor, math.inf)
    for _ in range(_MAX_STEPS if action < math.inf else 0):
        is_exhausted = scratch.point[WORK, 0] > budget
        if is_exhausted or not _differentiate(hamiltonian, scratch, newton, x, dt, p, careful):
            break
        share = gain = 0.0
        for share in _CURVATURE_SHARES:
            gain = _solve(newton, n, share)
            if gain >= 0:
                break
        if not gain >= 0:
            break
        if share == 1 and gain < rtol * action:
            for m in range(segments * n, segments * n + n):  # the last step changes the end's gradient too
                for d in range(1, min(m + 1, 2 * n)):
                    hessian = newton.positive[m, d] - newton.curvature[m, d]
                    newton.gradient[m] += hessian * newton.step[m - d]
            _move(newton, 1.0, x, p, x, p)
            return True, action - gain / 2
        length = min(1.0, _GROWTH * length)
        for m in range(newton.step.size):
            length = min(length, _LONGEST_MOVE / abs(newton.step[m]))
        while length > _SHORTEST_LENGTH:
            _move(newton, length, x, p, newton.trial_x, newton.trial_p)
            is_invisible = share == 1 and gain < _INVISIBLE_GAIN * action
            limit = action + (_VISIBLE_RISE * action if is_invisible else -_SUFFICIENT_GAIN * length * gain)
            trial = _action(
                hamiltonian, scratch, newton.x_dot, newton.trial_x, dt, newton.trial_p, rtol, floor, limit
            )
            if trial < math.inf:
                break
            length /= _SHRINK
        else:
            break
        action = trial
        _move(newton, 0.0, newton.trial_x, newton.trial_p, x, p)
    return False, action


@inner
def _action(
    hamiltonian: Hamiltonian,
    scratch: Scratch,
    x_dot: np.ndarray,
    x: np.ndarray,
    dt: np.ndarray,
    p: np.ndarray,
    rtol: float,
    floor: float,
    limit: float,
) -> float:
    """Σ L·dt, or infinity once it passes `limit`. `p` holds guesses of the momenta, and receives them."""
    action = 0.0
    for i in range(dt.size):
        for j in range(x_dot.size):
            scratch.point[X, j], x_dot[j] = (x[i, j] + x[i + 1, j]) / 2, (x[i + 1, j] - x[i, j]) / dt[i]
        action += dt[i] * lagrangian(
            hamiltonian, scratch, x_dot, p[i], rtol, floor / dt[i], (limit - action) / dt[i]
        )
        if not action < limit:
            return math.inf
    return action


@inner
def _differentiate(
    hamiltonian: Hamiltonian,
    scratch: Scratch,
    newton: _Newton,
    x: np.ndarray,
    dt: np.ndarray,
    p: np.ndarray,
    careful: bool,
) -> bool:
    """Fill in the action's gradient by all nodes, and its Hessian. Returns whether they exist.

    To second order L changes by ½·mᵀH_pp⁻¹m − ½·δxᵀH_xx·δx, with the mismatch m = δẋ − H_px·δx.
    """
    n, mismatch = p.shape[1], newton.mismatch
    for m in range(newton.gradient.size):
        newton.gradient[m] = 0.0
        for d in range(2 * n):
            newton.positive[m, d] = newton.curvature[m, d] = 0.0
    for i in range(dt.size):
        for j in range(n):
            scratch.point[X, j], scratch.point[P, j] = (x[i, j] + x[i + 1, j]) / 2, p[i, j]
        if not expand(hamiltonian, scratch, careful):
            return False
        for m in range(2 * n):  # the variables of the segment's first node, then those of its second
            axis, sign = (m, -1.0) if m < n else (m - n, 1.0)
            response = newton.p_response[i, m]
            newton.gradient[n * i + m] += sign * p[i, axis] - dt[i] * scratch.H_x[axis] / 2
            for j in range(n):
                of_x_dot = sign / dt[i] if j == axis else 0.0
                response[j] = mismatch[m, j] = of_x_dot - scratch.H_xp[axis, j] / 2
            banded.solve(scratch.noise_factor, response)
            for other in range(m + 1):
                product = 0.0
                for j in range(n):
                    product += response[j] * mismatch[other, j]
                newton.positive[n * i + m, m - other] += dt[i] * product
                other_axis = other if other < n else other - n
                newton.curvature[n * i + m, m - other] += dt[i] * scratch.H_xx[axis, other_axis] / 4
    return True


@inner
def _solve(newton: _Newton, n: int, share: float) -> float:
    """Solve (positive − share·curvature)·step = −gradient for the inner nodes.

    Returns the gain −gradient·step, or NaN if the matrix is not positive definite.
    """
    last = newton.step.size - n
    for m in range(last + n):
        newton.step[m] = -newton.gradient[m] if n <= m < last else 0.0
        for d in range(2 * n):
            newton.factor[m, d] = newton.positive[m, d] - share * newton.curvature[m, d]
    if not banded.factorise(newton.factor[n:last]):
        return math.nan
    return banded.solve(newton.factor[n:last], newton.step[n:last])


@inner
def _move(
    newton: _Newton, length: float, x: np.ndarray, p: np.ndarray, new_x: np.ndarray, new_p: np.ndarray
) -> None:
    """Take this share of the step, and predict the momenta to first order."""
    segments, n = p.shape
    for i in range(segments + 1):
        for j in range(n):
            new_x[i, j] = x[i, j] + length * newton.step[n * i + j]
            if i < segments:
                change = 0.0
                for m in range(2 * n):
                    change += newton.p_response[i, m, j] * newton.step[n * i + m]
                new_p[i, j] = p[i, j] + length * change
