"""Linearise eq. (45) by central differences: relaxation rates, and Newton's continuation of a steady state.

Derivatives are taken in q = v + ln(1 + u²), which is ln Q, and u. Where the potential is weak, Q relaxes
up to 10⁸ times more slowly than the overlap; in (v, u) the slow rate would be a difference of fast ones.
"""

import math
from typing import Any, NamedTuple

import numba
import numpy as np
from numba import types

from thermolearn.core.jit import entry, inner, jit
from thermolearn.core.linking import linked_later
from thermolearn.learning.gaussian import entropy_change
from thermolearn.models.online.theory.averages import COMPILED_ALGORITHM, CompiledAlgorithm
from thermolearn.models.online.theory.cells import CELL, Cells
from thermolearn.models.online.theory.motion import Bath, Velocity, velocity
from thermolearn.models.online.theory.switches import log_breaks

# The steps that balance truncation against rounding, for differences of the second and the fourth order.
_STEP, _PRECISE_STEP = 1e-4, 5e-4
# Beside a break in Q, a step is this share of the distance, so that none reaches across. The least is the
# step at which rounding leaves eight digits.
_OF_DISTANCE, _LEAST_STEP = 0.1, 1e-7
_MAX_NEWTON_STEPS = 60  # it needs two or three, unless the steps are damped over many decades of Q
_NEWTON_RTOL = 1e-10  # that of the integrator, whose production is measured from this state
_NOISY_NEWTON_RTOL = 1e-6  # where the steady state is barely stable, rounding ends the progress earlier
# After a relative change below this the Jacobian is kept. A precise one also gives the steady state's slope.
_KEEP_JACOBIAN, _KEEP_PRECISE_JACOBIAN = 1e-4, 1e-9
_TINY_RATE, _TINY_STATE = 1e-100, 1e-200  # against a division by 0 at ν = 0


class Jacobian(NamedTuple):
    """∂(q̇, u̇)/∂(q, u)."""

    qq: Any
    qu: Any
    uq: Any
    uu: Any


@inner
def _q_dot(v_dot: float, u_dot: float, u: float) -> float:
    return v_dot + 2 * u * u_dot / (1 + u * u)


@inner
def jacobian(
    algorithm: CompiledAlgorithm, bath: Bath, nu: float, v: float, u: float, step: float, precise: bool
) -> Jacobian:
    """By central differences of the second order, or of the fourth if `precise`."""
    qq = qu = uq = uu = 0.0
    scale = 1 + abs(u)
    for offset in (-1.0, 1.0, -2.0, 2.0):
        if abs(offset) == 1:
            weight = offset * (2 / 3 if precise else 1 / 2) / step
        elif precise:
            weight = -offset / 24 / step
        else:
            break
        along_q = velocity(algorithm, bath, nu, v + offset * step, u)
        qq, uq = qq + weight * _q_dot(along_q.v_dot, along_q.u_dot, u), uq + weight * along_q.u_dot
        other_u = u + offset * step * scale
        along_u = velocity(algorithm, bath, nu, v + math.log((1 + u * u) / (1 + other_u * other_u)), other_u)
        qu, uu = qu + weight * _q_dot(along_u.v_dot, along_u.u_dot, other_u), uu + weight * along_u.u_dot
    return Jacobian(qq, qu / scale, uq, uu / scale)


@inner
def _newton_step(J: Jacobian, u: float, v_dot: float, u_dot: float) -> tuple[float, float]:
    """The change of (v, u) that cancels this velocity, to first order."""
    q_dot, determinant = _q_dot(v_dot, u_dot, u), J.qq * J.uu - J.qu * J.uq
    dq, du = (J.qu * u_dot - J.uu * q_dot) / determinant, (J.uq * q_dot - J.qq * u_dot) / determinant
    return dq - 2 * u * du / (1 + u * u), du


@jit(_nrt=False)
def _continue_steady_state(algorithm: CompiledAlgorithm, nu: float, cell: Any, precise: bool) -> bool:
    """Continue the cell's steady state along its branch to the rate ν: a linear prediction, then Newton.

    `cell` is a record of the rate `nu_s`, its steady state `v_s` and `u_s`, and their derivatives by the
    rate, `v_slope` and `u_slope`. If the branch has ended, the state becomes NaN and the result is False.
    """
    bath = Bath(cell.k, cell.temperature, cell.unit)
    dv, du = cell.v_slope * (nu - cell.nu_s), cell.u_slope * (nu - cell.nu_s)
    v, u, J, change = cell.v_s, cell.u_s, Jacobian(0.0, 0.0, 0.0, 0.0), math.inf
    cell.nu_s, cell.v_s, cell.u_s = nu, math.nan, math.nan
    for _ in range(_MAX_NEWTON_STEPS):
        # No step changes the variance by more than a factor of e, or 1 + |u| by more than half.
        damping = max(1.0, max(abs(dv), 2 * abs(du) / (1 + abs(u))))
        v, u = v + dv / damping, u + du / damping
        if change > (_KEEP_PRECISE_JACOBIAN if precise else _KEEP_JACOBIAN):
            J = jacobian(algorithm, bath, nu, v, u, _PRECISE_STEP if precise else _STEP, precise)
        motion = velocity(algorithm, bath, nu, v, u)
        dv, du = _newton_step(J, u, motion.v_dot, motion.u_dot)
        before, change = change, (abs(dv) + abs(du)) / (abs(v) + abs(u) + _TINY_STATE)
        if change < _NEWTON_RTOL or before / 2 < change < _NOISY_NEWTON_RTOL:
            cell.v_s, cell.u_s = v + dv, u + du
            # The velocity is quadratic in ν, so this difference is exact at any step.
            step = max(nu, _TINY_RATE)
            more = velocity(algorithm, bath, nu + step, v, u)
            less = velocity(algorithm, bath, nu - step, v, u)
            dv, du = _newton_step(J, u, more.v_dot - less.v_dot, more.u_dot - less.u_dot)
            cell.v_slope, cell.u_slope = dv / (2 * step), du / (2 * step)
            return True
    return False


# Only a rate that changes needs it.
continue_steady_state, link_continuation = linked_later(
    _continue_steady_state,
    types.boolean(COMPILED_ALGORITHM, types.float64, numba.from_dtype(CELL), types.boolean),
)


@entry
def _fill(
    algorithm: CompiledAlgorithm,
    rows: np.ndarray,
    v: np.ndarray,
    u: np.ndarray,
    steps: np.ndarray,
    out: np.ndarray,
) -> None:
    """Each cell's `Jacobian`, or without `steps` its `Velocity`. One function compiles faster."""
    for i in range(rows.size):
        bath, nu = Bath(rows[i].k, rows[i].temperature, rows[i].unit), rows[i].nu
        if steps.size:
            J = jacobian(algorithm, bath, nu, v[i], u[i], steps[i], steps.size > 0)
            out[0, i], out[1, i], out[2, i], out[3, i] = J
        else:
            out[0, i], out[1, i], out[2, i], out[3, i], out[4, i] = velocity(algorithm, bath, nu, v[i], u[i])


def _of_each_cell(cells: Cells, v: np.ndarray, u: np.ndarray, steps: np.ndarray, fields: int) -> np.ndarray:
    out = np.empty((fields, len(cells)))
    _fill(cells.compiled_algorithm, cells.rows, np.array(v), np.array(u), steps, out)
    return out


def velocities(cells: Cells, v: np.ndarray, u: np.ndarray) -> Velocity:
    """`velocity` of each cell, as arrays."""
    return Velocity(*_of_each_cell(cells, v, u, np.zeros(0), len(Velocity._fields)))


def relaxation_rates(cells: Cells, v: np.ndarray, u: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The slowest and the fastest at each cell's steady state. A negative one means instability."""
    with np.errstate(invalid="ignore", divide="ignore", over="ignore"):
        log_Q = 2 * entropy_change(v, u) + np.log(cells.bath.unit)
        to_break = np.abs(log_Q[:, None] - log_breaks(cells.algorithm)).min(axis=1, initial=math.inf)
        steps = np.clip(_OF_DISTANCE * to_break, _LEAST_STEP, _PRECISE_STEP)
        J = Jacobian(*_of_each_cell(cells, v, u, steps, len(Jacobian._fields)))
        fast = -(J.qq + J.uu) / 2 + np.sqrt((J.qq - J.uu) ** 2 / 4 + J.qu * J.uq + 0j)
        return np.where(fast == 0, 0.0, ((J.qq * J.uu - J.qu * J.uq) / fast).real), fast.real
