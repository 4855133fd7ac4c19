"""The Langevin equation (6) with the batch force (85), f = ν·√N·⟨σ_T·ξ·F⟩ over the stored samples.

A step holds f fixed and solves the rest exactly: first order in dt, and exact for a Hebbian quench.
"""

import math
from typing import Any

import numpy as np

from thermolearn.core.jit import jit
from thermolearn.learning.algorithm import Algorithm
from thermolearn.learning.breaks import find_breaks
from thermolearn.learning.compiled import compiled, modulation
from thermolearn.learning.schedule import Schedule
from thermolearn.learning.steps import stretches
from thermolearn.models.batch.science.samples import fields, mean_input

MEASURED = ("Q", "R", "error", "training_error", "entropy_change", "heat")
# A step is coarse if dt·⟨(change of the force)²⟩ exceeds this: the change moves a weight by a tenth of
# what the noise does.
_COARSE = 0.02
# Unless the force is constant, so is a step with k·dt above this: the weights relax within it.
_STIFF = 0.1 * (1 + 1e-6)
_RUNAWAY = 1e100
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(8)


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
) -> dict[str, np.ndarray]:
    """One run through the sorted times `t`. The weights `w` change in place."""
    address, constants = compiled(algorithm)
    values = {name: np.full(t.size, np.nan) for name in MEASURED}
    status = np.full(t.size, "runaway", object)
    Q_0, work, coarse, now = np.mean(w * w), 0.0, False, 0.0
    for i, time in enumerate(t):
        for step, shapes in stretches(now, time, dt, schedule):
            # The schedule's largest change within a step; the first term also serves a lone step.
            swing = np.abs(np.diff(shapes)).max(initial=4 * abs(shapes[0] - schedule(now + step / 4)))
            gained, rough = _advance(codes, w, k, nu * shapes, nu * swing, step, address, constants, random)
            if not math.isfinite(gained):
                return values | {"status": status}
            work, now = work + gained, now + step * shapes.size
            coarse |= rough > (0 if k * step > _STIFF else _COARSE)
        now, Q, R = time, np.mean(w * w), np.mean(w * teacher)
        overlap = R / math.sqrt(Q * np.mean(teacher * teacher))
        values["Q"][i], values["R"][i] = Q, R
        values["error"][i] = math.acos(max(-1, min(overlap, 1))) / math.pi  # eq. (44)
        values["training_error"][i] = np.mean(fields(codes, w) <= 0)
        values["entropy_change"][i] = math.log(Q / Q_0) / 2
        values["heat"][i] = work - k * (Q - Q_0) / 2
        status[i] = "coarse" if coarse else "ok"
    return values | {"status": status}


@jit
def _advance(
    codes: np.ndarray,
    w: np.ndarray,
    k: float,
    rates: np.ndarray,
    swing: float,
    dt: float,
    address: int,
    constants: np.ndarray,
    random: Any,
) -> tuple[float, float]:
    """One step for each rate. Returns ∫f∘dw per weight, and the largest dt·⟨(change of f)²⟩.

    f changes with the weights, and with the rate, which moves by up to `swing` in a step.
    """
    n, count = w.size, codes.shape[1]
    loss, spread = -math.expm1(-k * dt), math.sqrt(-math.expm1(-2 * k * dt) / k)
    z, Q, F = fields(codes, w), 0.0, np.empty(count)
    for i in range(n):
        Q += w[i] * w[i] / n
    for mu in range(count):
        F[mu] = modulation(address, constants, z[mu], Q)
    pull = mean_input(codes, F, n)
    work = roughness = 0.0
    for nu in rates:
        Q_next = 0.0
        for i in range(n):
            w[i] += loss * (nu * math.sqrt(n) * pull[i] / k - w[i]) + spread * random.standard_normal()
            Q_next += w[i] * w[i] / n
        if not Q_next < _RUNAWAY:
            return math.nan, roughness
        z_next, gained = fields(codes, w), 0.0
        Q_between, reach = (Q + Q_next) / 2, math.sqrt(n * (Q + Q_next))  # no field is larger
        breaks = find_breaks(constants, Q_between, reach)
        if min(-breaks[0], breaks[-1]) < reach:
            roughness = math.inf
        for mu in range(count):
            gained += _line_integral(address, constants, breaks, z[mu], z_next[mu], Q_between)
            F[mu] = modulation(address, constants, z_next[mu], Q_next)
        pull_next, change = mean_input(codes, F, n), 0.0
        for i in range(n):
            change += (nu * (pull_next[i] - pull[i])) ** 2 + (swing * pull[i]) ** 2
        work, roughness = work + nu * gained / count, max(roughness, dt * change)
        z, Q, pull = z_next, Q_next, pull_next
    return work, roughness


@jit
def _line_integral(
    address: int, constants: np.ndarray, breaks: np.ndarray, a: float, b: float, Q: float
) -> float:
    """∫F dz from a to b. Bisection finds one break, but can pass over two; then it is split at each."""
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


@jit
def _simpson(address: int, constants: np.ndarray, a: float, b: float, Q: float) -> float:
    """∫F dz from a to b, by Simpson's rule, bisecting towards a jump or kink.

    The two end values alone, as in (104), would leave a spurious heat that grows with t if F jumps.
    """
    Fa, Fb = modulation(address, constants, a, Q), modulation(address, constants, b, Q)
    m = (a + b) / 2
    Fm, total, tolerance = modulation(address, constants, m, Q), 0.0, 1e-3 * (abs(Fa) + abs(Fb))
    for _ in range(14):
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
