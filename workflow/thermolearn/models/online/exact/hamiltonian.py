"""The Hamiltonian of the fluctuations of Q and R, and the Lagrangian that belongs to it.

A path x(t) has the probability exp(−N·∫L dt), with L(x, ẋ) = max over p of p·ẋ − H(x, p). In Q and R,

    H = ln⟨exp[p_Q(2νzF + ν²F²) + p_R·νσxF]⟩ + 2(1 − kQ)p_Q − kR·p_R + 4Q·p_Q² + 4R·p_Q·p_R + p_R².

The first term is a sample's kick, and the others are the potential and the bath. ∂H/∂p at p = 0 is eq. (45).
At the temperature θ the terms of the bath, those without k or a kick, are θ times as large.

The solver's x is v = ln(kV/θ) and r = arsinh(R·√(k/θ)), which vanish in equilibrium. Weights that get no
kicks decay along a straight line in them, and that is close to the cheapest path when learning is strong.
"""

import cmath
import math
from typing import NamedTuple

import numpy as np

from thermolearn.core.jit import jit
from thermolearn.models.online.exact.kicks import Learner, cumulants

_STEP, _SHORTEST_STEP = 1e-4, 1e-10  # of differences in v and r
_MOST_CHANGE = 4e-3  # of the noise over such a difference, relative


class Hamiltonian(NamedTuple):
    """H, its gradient by p, which is the velocity, and its Hessian by p, which is the noise."""

    H: float
    v_dot: float
    r_dot: float
    vv: float
    vr: float
    rr: float


@jit
def hamiltonian(learner: Learner, v: float, r: float, p_v: float, p_r: float) -> Hamiltonian:
    k, bath = learner.k, learner.k * math.exp(-v)  # the bath's strength is θ/V
    shrink = math.exp(-v / 2)
    u, u_per_r = math.sinh(r) * shrink, math.cosh(r) * shrink
    sine = 1 / math.sqrt(1 + u * u)
    a, b = p_v, p_r / u_per_r  # the momenta of ln V and R/√V, as in `cumulants`
    K = cumulants(learner, learner.temperature / bath, u * sine, sine, a, b)
    v_pull, R_pull = 2 * k * math.expm1(-v), -k * u
    return Hamiltonian(
        K.K + v_pull * a + R_pull * b + bath * (4 * a * a + b * b),
        K.a + v_pull + 8 * bath * a,
        (K.b + R_pull + 2 * bath * b) / u_per_r,
        K.aa + 8 * bath,
        K.ab / u_per_r,
        (K.bb + 2 * bath) / (u_per_r * u_per_r),
    )


@jit
def lagrangian(
    learner: Learner,
    v: float,
    r: float,
    v_dot: float,
    r_dot: float,
    p_v: float,
    p_r: float,
    floor: float,
    ceiling: float,
) -> tuple[float, float, float]:
    """L and the p that attains it, by damped Newton steps from the given p. L is infinite if they fail.

    The problem is convex. Errors in L below `floor` do not matter, and neither does an L above `ceiling`.
    """
    gain = d_v = d_r = 0.0
    value, length = -math.inf, 0.0
    for _ in range(200):
        new_v, new_r = p_v + length * d_v, p_r + length * d_r
        h = hamiltonian(learner, v, r, new_v, new_r)
        new_value, miss_v, miss_r = new_v * v_dot + new_r * r_dot - h.H, v_dot - h.v_dot, r_dot - h.r_dot
        if length == 0 and not new_value > -floor and (p_v != 0 or p_r != 0):
            p_v = p_r = 0.0  # a better start, with the value 0
            continue
        # The slope still shows progress where the values differ only by rounding.
        progress = new_value > value + 0.1 * length * gain or miss_v * d_v + miss_r * d_r > -0.1 * gain
        if not (math.isfinite(new_value) and progress):
            if length < 1e-12:
                break
            length /= 3
            continue
        if new_value > ceiling:
            break
        p_v, p_r, value = new_v, new_r, new_value
        determinant = h.vv * h.rr - h.vr * h.vr
        d_v, d_r = (
            (h.rr * miss_v - h.vr * miss_r) / determinant,
            (h.vv * miss_r - h.vr * miss_v) / determinant,
        )
        gain, length = miss_v * d_v + miss_r * d_r, 1.0 if length == 0 else min(1.0, 3 * length)
        if abs(gain) <= 1e-8 * value + floor:
            return value + gain / 2, p_v + d_v, p_r + d_r
    return math.inf, 0.0, 0.0


@jit
def expand(
    learner: Learner, v: float, r: float, p_v: float, p_r: float, careful: bool, out: np.ndarray
) -> None:
    """Fill the seven rows of `out` with H_x and the matrices H_xx, H_px and the inverse of H_pp.

    Where rare giant kicks carry a path, H is close to diverging. `careful` then shortens the steps.
    """
    here = hamiltonian(learner, v, r, p_v, p_r)
    step = _STEP
    while True:
        change = 0.0
        for j in range(2):
            dv, dr = step * (1 - j), step * j
            up = hamiltonian(learner, v + dv, r + dr, p_v, p_r)
            down = hamiltonian(learner, v - dv, r - dr, p_v, p_r)
            out[0, j] = (up.H - down.H) / (2 * step)
            out[1 + j, j] = (up.H - 2 * here.H + down.H) / (step * step)
            out[3, j], out[4, j] = (up.v_dot - down.v_dot) / (2 * step), (up.r_dot - down.r_dot) / (2 * step)
            change += abs(up.vv - down.vv) / here.vv + abs(up.rr - down.rr) / here.rr
        if not careful or change < _MOST_CHANGE or step < _SHORTEST_STEP:
            break
        step /= 5
    diagonal = hamiltonian(learner, v + step, r + step, p_v, p_r).H - here.H
    if step == _STEP:
        diagonal -= step * (out[0, 0] + out[0, 1])
    else:  # the terms of the action's Hessian then nearly cancel, so it pays to difference to both sides
        diagonal = (diagonal + hamiltonian(learner, v - step, r - step, p_v, p_r).H - here.H) / 2
    out[1, 1] = out[2, 0] = diagonal / (step * step) - (out[1, 0] + out[2, 1]) / 2
    determinant = here.vv * here.rr - here.vr * here.vr
    out[5, 0], out[6, 1] = here.rr / determinant, here.vv / determinant
    out[5, 1] = out[6, 0] = -here.vr / determinant


class Linear(NamedTuple):
    """The motion near a point x = (v, r): eq. (45), its Jacobian, and the covariance of its noise."""

    velocity: np.ndarray
    jacobian: np.ndarray
    noise: np.ndarray

    @classmethod
    def at(cls, learner: Learner, x: np.ndarray) -> "Linear":
        h, derivatives = hamiltonian(learner, x[0], x[1], 0.0, 0.0), np.zeros((7, 2))
        expand(learner, x[0], x[1], 0.0, 0.0, False, derivatives)
        return cls(np.array([h.v_dot, h.r_dot]), derivatives[3:5], np.array([[h.vv, h.vr], [h.vr, h.rr]]))

    @property
    def rates(self) -> tuple[float, float]:
        """The slowest rate of relaxation, which is negative if x repels, and the fastest rate of any kind."""
        (a, b), (c, d) = self.jacobian.tolist()
        mean, split = -(a + d) / 2, cmath.sqrt((a - d) * (a - d) / 4 + b * c)
        return (mean - split).real, max(abs(mean + split), abs(mean - split))
