"""Newton's descent to the least action, over paths with fixed ends and fixed times between their nodes.

The action is summed by the midpoint rule. For linear motion with Gaussian noise that gives the exact
potential at any length of step, so the long steps of a slow climb may pass over much faster rates.
Each node meets only its neighbours, and the Hessian is a band.
"""

import math

import numpy as np

from thermolearn.core.jit import jit
from thermolearn.models.online.exact.hamiltonian import expand, lagrangian
from thermolearn.models.online.exact.kicks import Learner

_TOLERANCE = 1e-8  # of the action, before a last step that squares it
_BAND = 4  # band[i, d] is the entry (i, i − d)
_LONGEST_MOVE = 1.0  # of a node in one step, in v or r


@jit
def _action(
    learner: Learner, x: np.ndarray, dt: np.ndarray, p: np.ndarray, floor: float, limit: float
) -> float:
    """Σ L·dt, or infinity once it passes `limit`. `p` holds guesses of the momenta, and receives them."""
    action = 0.0
    for i in range(dt.size):
        v, r = (x[i, 0] + x[i + 1, 0]) / 2, (x[i, 1] + x[i + 1, 1]) / 2
        v_dot, r_dot = (x[i + 1, 0] - x[i, 0]) / dt[i], (x[i + 1, 1] - x[i, 1]) / dt[i]
        L, p[i, 0], p[i, 1] = lagrangian(
            learner, v, r, v_dot, r_dot, p[i, 0], p[i, 1], floor / dt[i], (limit - action) / dt[i]
        )
        action += L * dt[i]
        if not action < limit:
            return math.inf
    return action


@jit
def _derivatives(
    learner: Learner, x: np.ndarray, dt: np.ndarray, p: np.ndarray, careful: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The action's gradient by all nodes, and its Hessian as a positive band less a band of curvature.

    To second order L changes by ½·mᵀH_pp⁻¹m − ½·δxᵀH_xx·δx, with m = δẋ − H_px·δx.
    """
    size = 2 * dt.size + 2
    gradient, positive, curvature = np.zeros(size), np.zeros((size, _BAND)), np.zeros((size, _BAND))
    H, miss = np.zeros((7, 2)), np.zeros((4, 2))
    for i in range(dt.size):
        v, r = (x[i, 0] + x[i + 1, 0]) / 2, (x[i, 1] + x[i + 1, 1]) / 2
        expand(learner, v, r, p[i, 0], p[i, 1], careful, H)
        for m in range(4):  # v and r of the segment's first node, then of its second
            axis, sign = m % 2, -1.0 if m < 2 else 1.0
            gradient[2 * i + m] += sign * p[i, axis] - dt[i] * H[0, axis] / 2
            miss[m, 0], miss[m, 1] = -H[3, axis] / 2, -H[4, axis] / 2
            miss[m, axis] += sign / dt[i]
            dp_v, dp_r = (
                H[5, 0] * miss[m, 0] + H[5, 1] * miss[m, 1],
                H[6, 0] * miss[m, 0] + H[6, 1] * miss[m, 1],
            )
            for n in range(m + 1):
                positive[2 * i + m, m - n] += dt[i] * (dp_v * miss[n, 0] + dp_r * miss[n, 1])
                curvature[2 * i + m, m - n] += dt[i] * H[1 + axis, n % 2] / 4
    return gradient, positive, curvature


@jit
def _solve(
    gradient: np.ndarray, positive: np.ndarray, curvature: np.ndarray, share: float, step: np.ndarray
) -> float:
    """Cholesky's solution of (positive − share·curvature)·step = −gradient, for the inner nodes.

    Returns −gradient·step, or NaN if the matrix is not positive definite.
    """
    last = gradient.size - 2
    factor, gain = np.zeros((gradient.size, _BAND)), 0.0
    for i in range(2, last):
        rest = -gradient[i]
        for d in range(_BAND - 1, -1, -1):
            if i - d < 2:
                continue
            entry = positive[i, d] - share * curvature[i, d]
            for e in range(d + 1, _BAND):
                entry -= factor[i, e] * factor[i - d, e - d]
            if d > 0:
                factor[i, d] = entry / factor[i - d, 0]
                rest -= factor[i, d] * step[i - d]
            elif entry > 0:
                factor[i, 0] = math.sqrt(entry)
            else:
                return math.nan
        step[i] = rest / factor[i, 0]
        gain += step[i] * step[i]
    for i in range(last - 1, 1, -1):
        for d in range(1, _BAND):
            if i + d < last:
                step[i] -= factor[i + d, d] * step[i + d]
        step[i] /= factor[i, 0]
    return gain


@jit
def descend(
    learner: Learner, x: np.ndarray, dt: np.ndarray, p: np.ndarray, careful: bool, most_steps: int
) -> tuple[bool, float, float, float]:
    """Move the inner nodes `x` and the segments' momenta `p`, in place, to a local minimum of the action.

    Returns whether they arrived, the action, and its gradient by the last node, which is NaN if they did not.
    """
    last = dt.size
    distance_v, distance_r = x[last, 0] - x[0, 0], x[last, 1] - x[0, 1]
    floor = 1e-16 * (distance_v * distance_v + distance_r * distance_r)
    action = _action(learner, x, dt, p, floor, math.inf)
    step, new_x, new_p = np.zeros(2 * last + 2), np.zeros((last + 1, 2)), np.zeros((last, 2))
    length = 1.0
    for _ in range(most_steps if action < math.inf else 0):
        gradient, positive, curvature = _derivatives(learner, x, dt, p, careful)
        # Far from the minimum, leave out as much curvature as it takes to make the step a descent.
        share = gain = 0.0
        for share in (1.0, 0.98, 0.9, 0.7, 0.4, 0.0):
            gain = _solve(gradient, positive, curvature, share, step)
            if gain >= 0:
                break
        if not gain >= 0:
            break
        if share == 1 and gain < _TOLERANCE * action:
            for m in range(2 * last, 2 * last + 2):
                for d in range(1, _BAND):
                    gradient[m] += (positive[m, d] - curvature[m, d]) * step[m - d]
            return True, action - gain / 2, gradient[2 * last], gradient[2 * last + 1]
        length = min(1.0, 4 * length)
        for m in range(step.size):
            length = min(length, _LONGEST_MOVE / abs(step[m]))
        while length > 1e-7:
            for m in range(step.size):
                new_x[m // 2, m % 2] = x[m // 2, m % 2] + length * step[m]
            for m in range(2 * last):
                new_p[m // 2, m % 2] = p[m // 2, m % 2]
            # The last steps gain less than the action's rounding can show.
            needed = -1e-5 * action if share == 1 and gain < 1e-6 * action else 0.05 * length * gain
            new_action = _action(learner, new_x, dt, new_p, floor, action - needed)
            if new_action < math.inf:
                break
            length /= 2.5
        else:
            break
        action = new_action
        for i in range(last):
            for axis in range(2):
                x[i, axis], p[i, axis] = new_x[i, axis], new_p[i, axis]
    return False, action, math.nan, math.nan
