"""The equations of motion (45), and the rates of the two costs.

The state is v = ln(kV) and u = R/√V, with V = Q − R² the variance of a weight about its share of the
teacher. Both vanish in equilibrium, neither overflows in a runaway, and ρ = u/√(1 + u²). With the
averages m, d and c, and a teacher that drifts at the rate γ, eq. (45) reads

    Ṙ = −(k + γ − νd)·R + νm,      V̇ = 2 − 2(k − νd)·V + ν²c + 2γR².
"""

import math

import numpy as np

from thermolearn.core.jit import jit
from thermolearn.learning.compiled import shape
from thermolearn.models.online.theory.averages import Lesson, averages

# Past this v the averages, scaled by their powers of Q, have reached their limit and are taken there.
V_LIMIT = 200.0
Rates = tuple[float, float, float, float]


@jit
def velocity(lesson: Lesson, k: float, nu: float, v: float, u: float) -> tuple[float, float, float]:
    """(v̇, u̇), and the weight's effective diffusion constant 1 + ν²c/2 divided by V."""
    v = min(v, V_LIMIT)
    V, sine = math.exp(v) / k, 1 / math.sqrt(1 + u * u)
    m, d, c = averages(lesson, V * (1 + u * u), u * sine, sine) if nu else (0.0, 0.0, 0.0)
    diffusion = (1 + nu * nu * c / 2) / V
    v_dot = 2 * k * math.expm1(-v) + nu * nu * c / V + 2 * nu * d + 2 * lesson.drift * u * u
    u_dot = nu * m / math.sqrt(V) - u * (diffusion + lesson.drift * (1 + u * u))
    return v_dot, u_dot, diffusion


@jit
def jacobian(lesson: Lesson, k: float, nu: float, v: float, u: float) -> tuple[float, float, float, float]:
    """∂(v̇, u̇)/∂(v, u) row by row, by central differences."""
    dv, du = 1e-5, 1e-5 * (1 + abs(u))
    east, west = velocity(lesson, k, nu, v + dv, u), velocity(lesson, k, nu, v - dv, u)
    north, south = velocity(lesson, k, nu, v, u + du), velocity(lesson, k, nu, v, u - du)
    return (
        (east[0] - west[0]) / (2 * dv),
        (north[0] - south[0]) / (2 * du),
        (east[1] - west[1]) / (2 * dv),
        (north[1] - south[1]) / (2 * du),
    )


@jit
def _follow(lesson: Lesson, k: float, nu: float, steady: np.ndarray) -> bool:
    """Move `steady` along its branch to the rate ν, by Newton's method from where it was."""
    v, u = steady[0], steady[1]
    for _ in range(60):
        v_dot, u_dot, _ = velocity(lesson, k, nu, v, u)
        a, b, c, d = jacobian(lesson, k, nu, v, u)
        dv, du = (b * u_dot - d * v_dot) / (a * d - b * c), (c * v_dot - a * u_dot) / (a * d - b * c)
        damping = max(1.0, abs(dv), 2 * abs(du) / (1 + abs(u)))
        v, u = v + dv / damping, u + du / damping
        if abs(dv) + abs(du) <= 1e-8 * (abs(v) + abs(u)) + 1e-200:
            steady[0], steady[1] = v, u
            return True
    return False


@jit
def _rates(lesson: Lesson, k: float, nu: float, v: float, u: float, v_s: float, u_s: float) -> Rates:
    """The rates of v, u, the non-adiabatic entropy production and the path cost less I_G.

    v_s is NaN where there is no steady state. The third rate is eq. (108),
    Q̇_ex = −(Q̇ − 2R_s·Ṙ)/(2V_s), plus the rate v̇/2 of the entropy of a weight given its teacher.
    """
    v_dot, u_dot, diffusion = velocity(lesson, k, nu, v, u)
    R_dot, production = u_dot + u * v_dot / 2, 0.0  # Ṙ in units of √V
    if not math.isnan(v_s):
        excess = math.expm1((v - v_s) / 2)
        ratio = 1 + excess
        production = -v_dot / 2 * excess * (1 + ratio) + (u_s - u * ratio) * ratio * R_dot
    return v_dot, u_dot, production, (R_dot**2 + v_dot**2 / 4) / diffusion


@jit
def rates(
    y: np.ndarray,
    t: float,
    lesson: Lesson,
    k: float,
    nu: float,
    schedule: np.ndarray,
    end: float,
    steady: np.ndarray,
) -> Rates:
    """`schedule` is empty at a constant rate, and is read no later than `end`; `steady` follows it."""
    if schedule.size:
        nu *= shape(schedule, min(t, end))
        if not math.isnan(steady[0]) and not _follow(lesson, k, nu, steady):
            steady[0] = math.nan
    return _rates(lesson, k, nu, y[0], y[1], steady[0], steady[1])


@jit
def closed_form_rates(
    y: np.ndarray,
    t: float,
    method: int,
    flip: float,
    noise: float,
    drift: float,
    k: float,
    nu: float,
    v_s: float,
    u_s: float,
) -> Rates:
    """The same for a named algorithm at a constant rate. Passing arrays costs more than the arithmetic."""
    return _rates(Lesson(method, 0, y[:0], y[:0], flip, noise, drift), k, nu, y[0], y[1], v_s, u_s)


def divergence(v: float, u: float, v_s: float, u_s: float) -> float:
    """The Kullback–Leibler divergence of a state from a steady one.

    At a constant rate the non-adiabatic entropy production is exactly its decrease.
    """
    x = v - v_s
    spread = math.expm1(x) - x if abs(x) > 1e-3 else x * x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x / 120)))
    return (spread + (u * math.exp(x / 2) - u_s) ** 2) / 2
