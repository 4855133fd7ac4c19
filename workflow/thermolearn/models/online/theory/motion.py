"""The equations of motion (45) and the excess heat (108): as the paper has them, and as they are solved.

In Q and R they cancel near equilibrium and overflow in a runaway. The solver's variables are therefore
v = ln(kV) and u = R/√V, with V = Q − R² the variance of a weight about its share of the teacher. Both
vanish in equilibrium, and ρ = u/√(1 + u²). With the averages m, d and c of `averages.py`, and a teacher
that drifts at the rate γ, eq. (45) reads

    Ṙ = −(k + γ − νd)·R + νm,      V̇ = 2 − 2(k − νd)·V + ν²c + 2γR².

The paper's forms are the definition, and the tests hold the solver's to them.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from thermolearn.core.jit import jit
from thermolearn.learning.gaussian import entropy_change
from thermolearn.models.online.theory.averages import Lesson, averages, paper_averages

# Past this v the averages, scaled by their powers of Q, have reached their limit and are taken there.
V_LIMIT = 200.0


def equations_of_motion(lesson: Lesson, k: float, nu: float, Q: float, R: float) -> tuple[float, float]:
    """Q̇ and Ṙ, eq. (45). The paper's teacher does not drift."""
    xF, yF, F2 = paper_averages(lesson, Q, R)
    Q_dot = 2 * (1 - k * Q) + 2 * nu * yF + nu**2 * F2
    R_dot = -k * R + nu * xF - lesson.teacher.drift * R
    return Q_dot, R_dot


def excess_heat_rate(Q_dot: float, R_dot: float, Q_s: float, R_s: float) -> float:
    """Eq. (108), with Q_s and R_s the steady state of the present rate.

    The paper writes the bracket out with eq. (45): k(Q − R_s·R) − ν⟨σyF⟩ + νR_s⟨σxF⟩ − ν²⟨F²⟩/2 − 1.
    """
    return (R_s * R_dot - Q_dot / 2) / (Q_s - R_s**2)


def to_solver(k: float, Q: float, R: float) -> tuple[float, float]:
    """(v, u) from Q and R."""
    V = Q - R**2
    return math.log(k * V), R / math.sqrt(V)


def from_solver(k: Any, v: Any, u: Any) -> tuple[np.ndarray, np.ndarray]:
    """Q and R from (v, u), for numbers or arrays."""
    Q = np.exp(2 * entropy_change(v, u)) / k
    R = np.where(u == 0, 0.0, u * np.exp(v / 2) / np.sqrt(k))
    return Q, R


class Velocity(NamedTuple):
    v_dot: float
    u_dot: float
    R_dot: float  # Ṙ/√V
    diffusion: float  # the weight's effective diffusion constant 1 + ν²c/2, divided by V


@jit
def velocity(lesson: Lesson, k: float, nu: float, v: float, u: float) -> Velocity:
    """`equations_of_motion` in the solver's variables."""
    v, drift = min(v, V_LIMIT), lesson.teacher.drift
    V, sine = math.exp(v) / k, 1 / math.sqrt(1 + u * u)
    m, d, c = averages(lesson, V * (1 + u * u), u * sine, sine) if nu else (0.0, 0.0, 0.0)
    diffusion = (1 + nu * nu * c / 2) / V
    v_dot = 2 * k * math.expm1(-v) + nu * nu * c / V + 2 * nu * d + 2 * drift * u * u
    u_dot = nu * m / math.sqrt(V) - u * (diffusion + drift * (1 + u * u))
    return Velocity(v_dot, u_dot, u_dot + u * v_dot / 2, diffusion)


@jit
def production_rate(motion: Velocity, variance_gap: tuple[float, float], overlap_gap: float) -> float:
    """`excess_heat_rate` in the solver's variables, plus the rate v̇/2 of a weight's entropy given T.

    That sum is the non-adiabatic entropy production. The gaps to the steady state, which drive it, are
    1 − V/V_s, given as two factors, and (R_s − R)·√V/V_s.
    """
    small_factor, other_factor = variance_gap
    return motion.v_dot / 2 * small_factor * other_factor + overlap_gap * motion.R_dot


@jit
def gaps(v: float, u: float, v_s: float, u_s: float) -> tuple[tuple[float, float], float]:
    """The two gaps of `production_rate`, in forms that stay precise near the steady state (v_s, u_s)."""
    wider_by = math.expm1((v - v_s) / 2)
    widths = 1 + wider_by  # √(V/V_s)
    return (-wider_by, 1 + widths), (u_s - u * widths) * widths


@jit
def jacobian(lesson: Lesson, k: float, nu: float, v: float, u: float) -> tuple[float, float, float, float]:
    """∂(v̇, u̇)/∂(v, u) row by row, by central differences."""
    dv, du = 1e-5, 1e-5 * (1 + abs(u))
    east, west = velocity(lesson, k, nu, v + dv, u), velocity(lesson, k, nu, v - dv, u)
    north, south = velocity(lesson, k, nu, v, u + du), velocity(lesson, k, nu, v, u - du)
    return (
        (east.v_dot - west.v_dot) / (2 * dv),
        (north.v_dot - south.v_dot) / (2 * du),
        (east.u_dot - west.u_dot) / (2 * dv),
        (north.u_dot - south.u_dot) / (2 * du),
    )
