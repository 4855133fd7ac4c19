"""Minimise the action by Newton's method, over paths with fixed ends and fixed times between their nodes.

The action is summed by the midpoint rule. For linear motion with Gaussian noise that gives the exact
potential at any length of step, so the long steps of a slow climb may pass over much faster rates.
Each node meets only its neighbours, and so the Hessian is a band matrix. Far from the minimum its positive
part is magnified until the step stays within a radius of trust, as in Levenberg and Marquardt's method.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from thermolearn.core.jit import direct, entry, inner
from thermolearn.learning.least_action import banded
from thermolearn.learning.least_action.expansion import Expansion, expand
from thermolearn.learning.least_action.hamiltonian import NOISE, WORK, Hamiltonian, X, lagrangian

# About 1.5 s, in the units of work of `hamiltonian.py`, so that no result depends on the machine's speed.
_BUDGET = 8e6
_MAX_STEPS = 80  # of one descent; it needs some ten
# At its midpoint, a leap of an overlap r across 0 would look exponentially cheaper than it is. So a segment
# of the length Δr counts as Δr·(1 + (Δr/_LONG_SEGMENT)⁴). That adds an error of the fourth order.
_LONG_SEGMENT = 2.0
_ROUNDING = 1e-16  # of the action, in units of the squared distance between the path's ends
_LONGEST_MOVE, _SHORTEST_MOVE = 1.0, 1e-7  # the range of that radius, for any variable; they are logarithms
_SHRINK, _GROWTH = 2.5, 2.0  # of the radius, after a step that fails and one that brings _GOOD_GAIN
_GOOD_GAIN = 0.25  # as a share of the predicted gain; a quadratic action gives a half
# The magnification is 1 + damping. The damping starts from a share of the last step's, and then rises.
_LEAST_DAMPING, _MOST_DAMPING, _DAMPING_SHRINK, _DAMPING_GROWTH = 1e-3, 1e30, 30.0, 3.0
# Over long steps of time, nodes can zigzag around fixed midpoints at almost no action. So the damping also
# holds each node in place, with this share of a segment's mean action as its weight.
_HOLD = 0.2
_SUFFICIENT_GAIN = 0.05  # the share of its predicted gain that a damped step must bring (Armijo's condition)
# A step that promises less than the first share of the action gains less than the errors in L can show.
# It is taken unless the action rises by the second.
_INVISIBLE_GAIN, _VISIBLE_RISE = 1e-6, 1e-5
# The last step is taken unchecked, so it must be short. But the action hardly depends on the timing of a
# giant kick, and steps then stay long. That descent ends in place, once a step promises only this little.
_SHORT_MOVE, _FLAT_GAIN = 3e-3, 1e-7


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
    p_step: np.ndarray
    slope: np.ndarray  # the first and second derivative of one segment's counted length by its real one
    bend: np.ndarray
    stretch: np.ndarray  # by variable: 1/_LONG_SEGMENT⁴ for an overlap, and else 0

    @classmethod
    def of_size(cls, segments: int, stretch: np.ndarray) -> Self:
        n, size = stretch.size, (segments + 1) * stretch.size
        (gradient, step), (positive, curvature, factor) = np.empty((2, size)), np.empty((3, size, 2 * n))
        responses, trials = np.empty((segments + 1, 2 * n, n)), np.empty((2, segments + 1, n))
        x_dot, p_step, slope, bend = np.empty((4, n))
        for_path = gradient, step, positive, curvature, factor, responses[1:], responses[0]
        return cls(*for_path, trials[0], trials[1, 1:], x_dot, p_step, slope, bend, stretch)


class Descent:
    """Descents for one Hamiltonian of n variables, which share a budget of work.

    A short step that promises less than `rtol` of the action is the last, and squares the error.
    """

    def __init__(self, hamiltonian: Hamiltonian, is_overlap: np.ndarray, rtol: float) -> None:
        self._hamiltonian, self._rtol, n = hamiltonian, rtol, is_overlap.size
        self._stretch = is_overlap / _LONG_SEGMENT**4
        self._point, self._expansion = np.zeros((NOISE + n, n)), Expansion.of_size(n)

    @property
    def is_exhausted(self) -> bool:
        return self._point[WORK, 0] > _BUDGET

    def __call__(self, x: np.ndarray, dt: np.ndarray, p: np.ndarray) -> tuple[bool, float, np.ndarray]:
        """Move the inner nodes `x` and the segments' momenta `p`, in place, to a local minimum of the action.

        Returns whether they arrived, the action, and its gradient by the last node, which is NaN if they did
        not.
        """
        segments, n = p.shape
        newton = _Newton.of_size(segments, self._stretch)
        arguments = self._hamiltonian, self._point, self._expansion, newton, x, dt, p, self._rtol, _BUDGET
        converged, action = direct(_descend, *arguments)(*arguments)
        return converged, action, newton.gradient[-n:] if converged else np.full(n, math.nan)


def compile_descent() -> None:
    """Compile it for any Hamiltonian, without running it."""
    hamiltonian, x = Hamiltonian(0, np.zeros(0)), np.zeros((3, 2))
    direct(_descend, hamiltonian, x, Expansion.of_size(2), _Newton.of_size(2, x[0]), x, x[0], x, 0.0, 0.0)


@entry
def _descend(
    hamiltonian: Hamiltonian,
    point: np.ndarray,
    expansion: Expansion,
    newton: _Newton,
    x: np.ndarray,
    dt: np.ndarray,
    p: np.ndarray,
    rtol: float,
    budget: float,
) -> tuple[bool, float]:
    segments, n = p.shape
    floor, radius, damping = 0.0, _LONGEST_MOVE, 0.0
    for j in range(n):
        floor += _ROUNDING * (x[segments, j] - x[0, j]) * (x[segments, j] - x[0, j])
    action = _action(hamiltonian, point, newton, x, dt, p, rtol, floor, math.inf)
    for _ in range(_MAX_STEPS if action < math.inf else 0):
        if point[WORK, 0] > budget or not _differentiate(hamiltonian, point, expansion, newton, x, dt, p):
            break
        gain, move = _solve(newton, n, 0.0, 0.0)
        is_short = move < _SHORT_MOVE
        if gain < rtol * action and (is_short or gain < _FLAT_GAIN * action):
            for m in range(segments * n, segments * n + n):  # the last step changes the end's gradient too
                for d in range(1, min(m + 1, 2 * n)):
                    hessian = newton.positive[m, d] - newton.curvature[m, d]
                    newton.gradient[m] += hessian * newton.step[m - d]
            _move(newton, 1.0 if is_short else 0.0, x, p, x, p)
            return True, action - gain / 2
        is_invisible, damping = gain < _INVISIBLE_GAIN * action, damping / _DAMPING_SHRINK
        trial = math.inf
        while trial == math.inf:
            while not move <= radius and damping < _MOST_DAMPING:
                damping = max(_DAMPING_GROWTH * damping, _LEAST_DAMPING)
                gain, move = _solve(newton, n, damping, _HOLD * action / segments)
            if not (move <= radius and radius > _SHORTEST_MOVE):
                return False, action
            _move(newton, 1.0, x, p, newton.trial_x, newton.trial_p)
            limit = action + (_VISIBLE_RISE * action if is_invisible else -_SUFFICIENT_GAIN * gain)
            trial = _action(
                hamiltonian, point, newton, newton.trial_x, dt, newton.trial_p, rtol, floor, limit
            )
            if trial == math.inf:
                radius = move / _SHRINK
        if action - trial > _GOOD_GAIN * gain:
            radius = min(_LONGEST_MOVE, max(radius, _GROWTH * move))
        action = trial
        _move(newton, 0.0, newton.trial_x, newton.trial_p, x, p)  # a copy
    return False, action


@inner
def _enter_segment(point: np.ndarray, newton: _Newton, x: np.ndarray, dt: np.ndarray, i: int) -> None:
    """Set the point's x, and `x_dot`, `slope` and `bend`, for segment i."""
    for j in range(x.shape[1]):
        length = x[i + 1, j] - x[i, j]
        cube = newton.stretch[j] * length * length * length
        point[X, j], newton.x_dot[j] = x[i, j] + length / 2, length * (1 + cube * length) / dt[i]
        newton.slope[j], newton.bend[j] = 1 + 5 * cube * length, 20 * cube


@inner
def _action(
    hamiltonian: Hamiltonian,
    point: np.ndarray,
    newton: _Newton,
    x: np.ndarray,
    dt: np.ndarray,
    p: np.ndarray,
    rtol: float,
    floor: float,
    limit: float,
) -> float:
    """Σ L·dt, or infinity once it passes `limit`. `p` holds guesses of the momenta, and receives them."""
    action, x_dot = 0.0, newton.x_dot
    for i in range(dt.size):
        _enter_segment(point, newton, x, dt, i)
        action += dt[i] * lagrangian(
            hamiltonian, point, newton.p_step, x_dot, p[i], rtol, floor / dt[i], (limit - action) / dt[i]
        )
        if not action < limit:
            return math.inf
    return action


@inner
def _differentiate(
    hamiltonian: Hamiltonian,
    point: np.ndarray,
    expansion: Expansion,
    newton: _Newton,
    x: np.ndarray,
    dt: np.ndarray,
    p: np.ndarray,
) -> bool:
    """Fill in the action's gradient by all nodes, and its Hessian. Returns whether they exist.

    With G and M of `expansion.py`, and the mismatch m = δẋ − δx·G_xp, L changes by p·δẋ + δx·(Mẋ − G_x) to
    first order, and by ½·mᵀH_pp⁻¹m − ½·δxᵀG_xx·δx + δx·M·δẋ to second. The term in m is the positive part.
    A change δ of the segment's length changes ẋ·dt by slope·δ + bend·δ²/2.
    """
    n, mismatch, shear = p.shape[1], newton.mismatch, expansion.shear
    for m in range(newton.gradient.size):
        newton.gradient[m] = 0.0
        for d in range(2 * n):
            newton.positive[m, d] = newton.curvature[m, d] = 0.0
    for i in range(dt.size):
        _enter_segment(point, newton, x, dt, i)
        if not expand(hamiltonian, point, p[i], expansion):
            return False
        for m in range(2 * n):  # the variables of the segment's first node, then those of its second
            axis, sign = (m, -1.0) if m < n else (m - n, 1.0)
            slope = sign * newton.slope[axis]
            response = newton.p_response[i, m]
            newton.gradient[n * i + m] += slope * p[i, axis] - dt[i] * expansion.G_x[axis] / 2
            for j in range(n):
                newton.gradient[n * i + m] += shear[axis, j] * newton.x_dot[j] * dt[i] / 2
                of_x_dot = slope / dt[i] if j == axis else 0.0
                response[j] = mismatch[m, j] = of_x_dot - expansion.G_xp[axis, j] / 2
            banded.solve(expansion.noise_factor, response)
            for other in range(m + 1):
                product = 0.0
                for j in range(n):
                    product += response[j] * mismatch[other, j]
                newton.positive[n * i + m, m - other] += dt[i] * product
                other_axis, other_sign = (other, -1.0) if other < n else (other - n, 1.0)
                of_shear = (
                    other_sign * newton.slope[other_axis] * shear[axis, other_axis]
                    + slope * shear[other_axis, axis]
                )
                of_bend = sign * other_sign * newton.bend[axis] * p[i, axis] if axis == other_axis else 0.0
                newton.curvature[n * i + m, m - other] += (
                    dt[i] * expansion.G_xx[axis, other_axis] / 4 - of_shear / 2 - of_bend
                )
            for j in range(n):
                response[j] += shear[axis, j] / 2
    return True


@inner
def _solve(newton: _Newton, n: int, damping: float, hold: float) -> tuple[float, float]:
    """Solve (Hessian + damping·(positive + hold))·step = −gradient for the inner nodes.

    Returns the gain −gradient·step and the longest move. Both are NaN unless the matrix is positive definite.
    """
    last = newton.step.size - n
    for m in range(last + n):
        newton.step[m] = -newton.gradient[m] if n <= m < last else 0.0
        for d in range(2 * n):
            newton.factor[m, d] = (1 + damping) * newton.positive[m, d] - newton.curvature[m, d]
        newton.factor[m, 0] += damping * hold
    if not banded.factorise(newton.factor[n:last]):
        return math.nan, math.nan
    gain, move = banded.solve(newton.factor[n:last], newton.step[n:last]), 0.0
    for m in range(n, last):
        move = max(move, abs(newton.step[m]))
    return gain, move if gain < math.inf else math.nan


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
