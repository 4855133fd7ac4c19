"""The equations of motion (45) and the excess heat (108): as the paper has them, and as they are solved.

In Q and R they cancel near equilibrium and overflow in a runaway. The solver's variables are therefore
v = ln(kV/θ) and u = R/√V, with V = Q − R² the variance of a weight about its share of the teacher. Both
vanish in equilibrium, and ρ = u/√(1 + u²). With the averages m, d and c of `averages.py`, the temperature
θ (the paper's is 1), B samples a step and a teacher that drifts at the rate γ, eq. (45) reads

    Ṙ = −(k + γ − νd)·R + νm,      V̇ = 2D − 2(k − νd)·V + 2γR²,      D = θ + ν²c/(2B).

`equations_of_motion` and `excess_heat_rate` are the definition. The solver runs `velocity` and
`production_rate`, and tests/models/online/theory/test_equations.py holds the two pairs together.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from thermolearn.core.jit import inner
from thermolearn.learning.diffusion import diffusion, sample_diffusion
from thermolearn.learning.gaussian import entropy_change
from thermolearn.models.online.theory.averages import CompiledAlgorithm, averages, paper_averages

# Beyond these v the averages, scaled by their powers of Q, have reached their limits and are taken there.
V_LOWEST, V_HIGHEST = -400.0, 200.0


class Bath(NamedTuple):
    """What acts on a weight apart from learning, as numbers or as arrays over cells.

    v = ln(V/unit). The unit is the variance θ/k of equilibrium, or Q0 where θ or k is 0.
    """

    k: Any
    temperature: Any
    unit: Any


def equations_of_motion(
    algorithm: CompiledAlgorithm, bath: Bath, nu: float, Q: float, R: float
) -> tuple[float, float]:
    """Q̇ and Ṙ, eq. (45). In the paper θ = B = 1, so that 2D = 2 + ν²⟨F²⟩, and the teacher does not drift."""
    xF, yF, F2 = paper_averages(algorithm, Q, R)
    D = diffusion(bath.temperature, nu, F2, algorithm.batch_size)
    Q_dot = -2 * bath.k * Q + 2 * nu * yF + 2 * D
    R_dot = -bath.k * R + nu * xF - algorithm.teacher.drift * R
    return Q_dot, R_dot


def excess_heat_rate(Q_dot: float, R_dot: float, Q_s: float, R_s: float) -> float:
    """Eq. (108), with Q_s and R_s the steady state of the present rate.

    The paper writes the bracket out with eq. (45): k(Q − R_s·R) − ν⟨σyF⟩ + νR_s⟨σxF⟩ − ν²⟨F²⟩/2 − 1.
    """
    return (R_s * R_dot - Q_dot / 2) / (Q_s - R_s**2)


def to_solver(bath: Bath, Q: Any, R: Any) -> tuple[Any, Any]:
    """(v, u) from Q and R, for numbers or arrays."""
    V = Q - R**2
    return np.log(V / bath.unit), R / np.sqrt(V)


def from_solver(bath: Bath, v: Any, u: Any) -> tuple[np.ndarray, np.ndarray]:
    """Q and R from (v, u). Weights that have shrunk to nothing have v = −∞, whatever their direction."""
    Q = np.where(np.isneginf(v), 0.0, np.exp(2 * entropy_change(v, u)) * bath.unit)
    R = np.where((u == 0) | np.isneginf(v), 0.0, u * np.exp(v / 2) * np.sqrt(bath.unit))
    return Q, R


class Velocity(NamedTuple):
    v_dot: float
    u_dot: float
    R_dot: float  # Ṙ/√V
    diffusion: float  # D/V
    sample_diffusion: float  # the sampling noise's part of that


@inner
def bath_rate(bath: Bath, v: float) -> float:
    """θ/V − k at V = unit·exp(v), in a form that stays precise near equilibrium."""
    if bath.k > 0 and bath.temperature > 0:
        return bath.k * math.expm1(-v)
    return bath.temperature / bath.unit * math.exp(-v) - bath.k


@inner
def velocity(algorithm: CompiledAlgorithm, bath: Bath, nu: float, v: float, u: float) -> Velocity:
    """`equations_of_motion` in the solver's variables."""
    v = V_HIGHEST if v > V_HIGHEST else V_LOWEST if v < V_LOWEST else v
    V, sine, drift = math.exp(v) * bath.unit, 1 / math.sqrt(1 + u * u), algorithm.teacher.drift
    m, d, c = averages(algorithm, V * (1 + u * u), u * sine, sine) if nu else (0.0, 0.0, 0.0)
    sample_noise = sample_diffusion(nu, c, algorithm.batch_size)
    D_over_V = (bath.temperature + sample_noise) / V
    v_dot = 2 * bath_rate(bath, v) + 2 * sample_noise / V + 2 * nu * d + 2 * drift * u * u
    u_dot = nu * m / math.sqrt(V) - u * (D_over_V + drift * (1 + u * u))
    return Velocity(v_dot, u_dot, u_dot + u * v_dot / 2, D_over_V, sample_noise / V)


@inner
def production_rate(motion: Velocity, variance_gap: tuple[float, float], overlap_gap: float) -> float:
    """`excess_heat_rate` in the solver's variables, plus the rate v̇/2 of a weight's entropy given T.

    That sum is the non-adiabatic entropy production. The gaps to the steady state, which drive it, are
    1 − V/V_s, given as two factors, and (R_s − R)·√V/V_s.
    """
    small_factor, other_factor = variance_gap
    return motion.v_dot / 2 * small_factor * other_factor + overlap_gap * motion.R_dot


@inner
def gaps(v_lag: float, u_lag: float, u_s: float) -> tuple[tuple[float, float], float]:
    """The two gaps of `production_rate` from v − v_s and u − u_s, precise however small those are."""
    excess_width = math.expm1(v_lag / 2)
    width_ratio = 1 + excess_width  # √(V/V_s)
    return (-excess_width, 1 + width_ratio), -(u_s * excess_width + u_lag * width_ratio) * width_ratio
