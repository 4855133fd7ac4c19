"""The motion close to a steady state: how fast it relaxes, and how the steady state moves with the rate.

Derivatives are taken in q = v + ln(1 + u²), which is ln Q, and u. Where the potential is weak, Q relaxes
up to 10⁸ times more slowly than the overlap; in (v, u) the slow rate would be a difference of fast ones.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from thermolearn.core.jit import inner, jit
from thermolearn.models.online.theory.averages import Lesson
from thermolearn.models.online.theory.cells import Cells
from thermolearn.models.online.theory.motion import Bath, Velocity, velocity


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
def jacobian(lesson: Lesson, bath: Bath, nu: float, v: float, u: float, fine: bool) -> Jacobian:
    """By central differences: of the second order, or of the fourth if `fine`."""
    qq = qu = uq = uu = 0.0
    step, scale = 5e-4 if fine else 1e-4, 1 + abs(u)
    for offset in (-1.0, 1.0, -2.0, 2.0):
        if abs(offset) == 1:
            weight = offset * (2 / 3 if fine else 1 / 2) / step
        elif fine:
            weight = -offset / 24 / step
        else:
            break
        wider = velocity(lesson, bath, nu, v + offset * step, u)
        qq, uq = qq + weight * _q_dot(wider.v_dot, wider.u_dot, u), uq + weight * wider.u_dot
        other = u + offset * step * scale
        turned = velocity(lesson, bath, nu, v + math.log((1 + u * u) / (1 + other * other)), other)
        qu, uu = qu + weight * _q_dot(turned.v_dot, turned.u_dot, other), uu + weight * turned.u_dot
    return Jacobian(qq, qu / scale, uq, uu / scale)


@inner
def shift_against(J: Jacobian, u: float, v_dot: float, u_dot: float) -> tuple[float, float]:
    """The change of (v, u) that cancels this velocity, to first order."""
    q_dot, determinant = _q_dot(v_dot, u_dot, u), J.qq * J.uu - J.qu * J.uq
    dq, du = (J.qu * u_dot - J.uu * q_dot) / determinant, (J.uq * q_dot - J.qq * u_dot) / determinant
    return dq - 2 * u * du / (1 + u * u), du


@inner
def follow(lesson: Lesson, bath: Bath, nu: float, mark: Any, fine: bool) -> None:
    """Move a bookmark along its branch of steady states to the rate ν, by Newton's method.

    `mark` is a record of the rate `nu_s`, its steady state `v_s` and `u_s`, and their derivatives by the
    rate, `v_slope` and `u_slope`. The state becomes NaN if the branch has ended.
    """
    dv, du = mark.v_slope * (nu - mark.nu_s), mark.u_slope * (nu - mark.nu_s)
    v, u, J, change = mark.v_s, mark.u_s, Jacobian(0.0, 0.0, 0.0, 0.0), math.inf
    mark.nu_s, mark.v_s, mark.u_s = nu, math.nan, math.nan
    for _ in range(60):
        damping = max(1.0, max(abs(dv), 2 * abs(du) / (1 + abs(u))))
        v, u = v + dv / damping, u + du / damping
        if change > (1e-9 if fine else 1e-4):
            J = jacobian(lesson, bath, nu, v, u, fine)
        motion = velocity(lesson, bath, nu, v, u)
        dv, du = shift_against(J, u, motion.v_dot, motion.u_dot)
        before, change = change, (abs(dv) + abs(du)) / (abs(v) + abs(u) + 1e-200)
        # Where the steady state is barely stable, rounding ends the progress early.
        if change < 1e-10 or before / 2 < change < 1e-6:
            mark.v_s, mark.u_s = v + dv, u + du
            # The velocity is quadratic in ν, so this difference is exact at any step.
            step = max(nu, 1e-100)
            more, less = velocity(lesson, bath, nu + step, v, u), velocity(lesson, bath, nu - step, v, u)
            dv, du = shift_against(J, u, more.v_dot - less.v_dot, more.u_dot - less.u_dot)
            mark.v_slope, mark.u_slope = dv / (2 * step), du / (2 * step)
            return


@jit
def _survey(
    lesson: Lesson, rows: np.ndarray, v: np.ndarray, u: np.ndarray, linearise: bool, out: np.ndarray
) -> None:
    """The fields of each cell's `Jacobian`, or else of its `Velocity`."""
    for i in range(rows.size):
        bath, nu = Bath(rows[i].k, rows[i].temperature, rows[i].unit), rows[i].nu
        if linearise:
            out[0, i], out[1, i], out[2, i], out[3, i] = jacobian(lesson, bath, nu, v[i], u[i], linearise)
        else:
            out[0, i], out[1, i], out[2, i], out[3, i] = velocity(lesson, bath, nu, v[i], u[i])


def _surveyed(cells: Cells, v: np.ndarray, u: np.ndarray, *, linearise: bool) -> np.ndarray:
    out = np.empty((4, len(cells)))
    _survey(cells.lesson, cells.rows, np.array(v), np.array(u), linearise, out)
    return out


def velocities(cells: Cells, v: np.ndarray, u: np.ndarray) -> Velocity:
    """`velocity` of each cell, as arrays."""
    return Velocity(*_surveyed(cells, v, u, linearise=False))


def relaxation_rates(cells: Cells, v: np.ndarray, u: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The slowest and the fastest at each cell's steady state. A negative one means instability."""
    J = Jacobian(*_surveyed(cells, v, u, linearise=True))
    with np.errstate(invalid="ignore", divide="ignore", over="ignore"):
        fast = -(J.qq + J.uu) / 2 + np.sqrt((J.qq - J.uu) ** 2 / 4 + J.qu * J.uq + 0j)
        return np.where(fast == 0, 0.0, ((J.qq * J.uu - J.qu * J.uq) / fast).real), fast.real
