"""Solve the Langevin equation (6) with the batch force (85), f = ν·√N·⟨σ_T·ξ·F⟩ over the stored samples.

A step holds f fixed and solves the remaining Ornstein–Uhlenbeck process exactly (the exponential Euler
method). That is of first order in dt, and exact for a Hebbian quench. The heat comes from the work ∫f∘dw,
which is a sum over the samples of integrals of F along their fields.
"""

import math
from typing import Any

import numpy as np

from thermolearn.core.jit import inner, jit
from thermolearn.learning import statuses
from thermolearn.learning.algorithm import Algorithm
from thermolearn.learning.breaks import find_breaks
from thermolearn.learning.compiled import compiled, modulation
from thermolearn.learning.information import generalisation_error
from thermolearn.learning.schedule import Schedule
from thermolearn.learning.steps import time_steps
from thermolearn.models.batch.science.samples import fields, mean_input

MEASURED = ("Q", "R", "error", "training_error", "entropy_change", "heat")
# A step is coarse if dt·⟨(change of the force)²⟩ exceeds this: the change moves a weight by a tenth of
# what the noise does.
_COARSE = 0.02
# Unless the force is constant, a step is also coarse if k·dt exceeds 0.1, since the weights then relax within
# it. The factor keeps a step of exactly 0.1/k from counting through rounding.
_STIFF = 0.1 * (1 + 1e-6)
_RUNAWAY_Q = 1e100  # the run stops here, well before powers of the weights overflow
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(8)
# Simpson's rule is trusted where F's second difference is below this share of F. Otherwise F may jump, and
# the bisections find the place to 2⁻¹⁴ of the step, which leaves an error far below that of the time step.
_SMOOTH, _MAX_BISECTIONS = 1e-3, 14


def learn(
    algorithm: Algorithm,
    k: float,
    nu: float,
    schedule: Schedule,
    t: np.ndarray,
    dt: float,
    teacher: np.ndarray,
    codes: np.ndarray,
    w: np.ndarray,
    random: np.random.Generator,
    theta: float = 1.0,
) -> dict[str, np.ndarray]:
    """One run through the sorted times `t`. The weights `w` change in place.

    At the temperature θ the equation is that of temperature 1, with k/θ, ν/θ and the time θ·t.
    """
    k, nu = k / theta, nu / theta
    address, constants = compiled(algorithm)
    values = {name: np.full(t.size, np.nan) for name in MEASURED}
    status = np.full(t.size, statuses.RUNAWAY, object)
    Q_0, work, coarse, now = np.mean(w * w), 0.0, False, 0.0
    for i, time in enumerate(t):
        for step, shapes in time_steps(now, time, dt, schedule):
            # The schedule's largest change over a step. A single step has no neighbour to compare with, so
            # the change over a quarter of the first step counts too.
            rate_change = np.abs(np.diff(shapes)).max(initial=4 * abs(shapes[0] - schedule(now + step / 4)))
            step_work, force_change = _advance(
                codes, w, k, nu * shapes, nu * rate_change, theta * step, address, constants, random
            )
            if not math.isfinite(step_work):
                return values | {"status": status}
            work, now = work + step_work, now + step * shapes.size
            coarse |= force_change > (0 if k * theta * step > _STIFF else _COARSE)
        now, Q, R = time, np.mean(w * w), np.mean(w * teacher)
        overlap = R / math.sqrt(Q * np.mean(teacher * teacher))
        values["Q"][i], values["R"][i] = Q, R
        values["error"][i] = generalisation_error(np.clip(overlap, -1, 1))  # rounding can pass ±1
        values["training_error"][i] = np.mean(fields(codes, w) <= 0)
        values["entropy_change"][i] = math.log(Q / Q_0) / 2
        values["heat"][i] = work - k * (Q - Q_0) / 2
        status[i] = statuses.COARSE if coarse else statuses.OK
    return values | {"status": status}


@jit
def _advance(
    codes: np.ndarray,
    w: np.ndarray,
    k: float,
    rates: np.ndarray,
    rate_change: float,
    dt: float,
    address: int,
    constants: np.ndarray,
    random: Any,
) -> tuple[float, float]:
    """One step for each rate. Returns ∫f∘dw per weight, and the largest dt·⟨(change of f)²⟩.

    f changes with the weights, and with the rate, which moves by up to `rate_change` in a step.
    """
    n, count = w.size, codes.shape[1]
    decay, spread = -math.expm1(-k * dt), math.sqrt(-math.expm1(-2 * k * dt) / k)
    z, Q, F = fields(codes, w), 0.0, np.empty(count)
    for i in range(n):
        Q += w[i] * w[i] / n
    for mu in range(count):
        F[mu] = modulation(address, constants, z[mu], Q)
    force = mean_input(codes, F, n)  # f/(ν·√N)
    work = force_change = 0.0
    for nu in rates:
        Q_next = 0.0
        for i in range(n):
            w[i] += decay * (nu * math.sqrt(n) * force[i] / k - w[i]) + spread * random.standard_normal()
            Q_next += w[i] * w[i] / n
        if not Q_next < _RUNAWAY_Q:
            return math.nan, force_change
        z_next, step_work = fields(codes, w), 0.0
        Q_between, reach = (Q + Q_next) / 2, math.sqrt(n * (Q + Q_next))  # no field is larger
        breaks = find_breaks(constants, Q_between, reach)
        if min(-breaks[0], breaks[-1]) < reach:  # F has too many breaks to find them all
            force_change = math.inf
        for mu in range(count):
            step_work += _line_integral(address, constants, breaks, z[mu], z_next[mu], Q_between)
            F[mu] = modulation(address, constants, z_next[mu], Q_next)
        force_next, change = mean_input(codes, F, n), 0.0
        for i in range(n):
            change += (nu * (force_next[i] - force[i])) ** 2 + (rate_change * force[i]) ** 2
        work, force_change = work + nu * step_work / count, max(force_change, dt * change)
        z, Q, force = z_next, Q_next, force_next
    return work, force_change


@jit
def _line_integral(
    address: int, constants: np.ndarray, breaks: np.ndarray, a: float, b: float, Q: float
) -> float:
    """∫F dz from a to b.

    Bisection finds one break, but can pass over two. So with several, Gauss's rule is used between them.
    """
    low, high, first, crossed = min(a, b), max(a, b), 0, 0
    for z in breaks:
        first, crossed = first + (z <= low), crossed + (low < z < high)
    if crossed < 2:
        return _simpson(address, constants, a, b, Q)
    total = 0.0
    for i in range(first, first + crossed + 1):
        end = breaks[i] if i < first + crossed else high
        for j in range(_NODES.size):
            F = modulation(address, constants, low + (end - low) * (1 + _NODES[j]) / 2, Q)
            total += (end - low) * _WEIGHTS[j] / 2 * F
        low = end
    return total if a < b else -total


@inner
def _simpson(address: int, constants: np.ndarray, a: float, b: float, Q: float) -> float:
    """∫F dz from a to b, by Simpson's rule, bisecting towards a jump or kink.

    The two end values alone, as in (104), would leave a spurious heat that grows with t if F jumps.
    """
    Fa, Fb = modulation(address, constants, a, Q), modulation(address, constants, b, Q)
    m = (a + b) / 2
    Fm, total, tolerance = modulation(address, constants, m, Q), 0.0, _SMOOTH * (abs(Fa) + abs(Fb))
    for _ in range(_MAX_BISECTIONS):
        if abs(Fa + Fb - 2 * Fm) <= tolerance:
            break
        left = modulation(address, constants, (a + m) / 2, Q)
        right = modulation(address, constants, (m + b) / 2, Q)
        if abs(Fa + Fm - 2 * left) > abs(Fm + Fb - 2 * right):
            total += (b - m) * (Fm + 4 * right + Fb) / 6
            b, Fb, Fm = m, Fm, left
        else:
            total += (m - a) * (Fa + 4 * left + Fm) / 6
            a, Fa, Fm = m, Fm, right
        m = (a + b) / 2
    return total + (b - a) * (Fa + 4 * Fm + Fb) / 6
