"""The thermodynamics of a weight that is jointly Gaussian with its teacher's, whatever makes it so.

Given the teacher's weight T, the student's has the mean R·T and the variance V = Q − R². Its state is
v = ln(kV) and u = R/√V, which both vanish in equilibrium. The subscript s marks a steady state.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from thermolearn.core.jit import inner


def mutual_information(u: ArrayLike) -> np.ndarray:
    """I_G = −½ ln(1 − ρ²) between the two weights, in a form that stays precise as ρ → 1."""
    return np.log1p(np.square(u)) / 2


def entropy_change(v: Any, u: Any) -> np.ndarray:
    """ΔS = ½ ln(kQ), since equilibrium. It is infinite where v is, also if u is unknown."""
    return np.where(np.isposinf(v), np.inf, v / 2 + mutual_information(u))


def divergence(v: Any, u: Any, v_s: Any, u_s: Any) -> Any:
    """The Kullback–Leibler divergence of a state from a steady one.

    At a constant rate the non-adiabatic entropy production is exactly its decrease.
    """
    x = v - v_s
    series = x * x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x / 120)))
    spread = np.where(np.abs(x) > 1e-3, np.expm1(x) - x, series)
    return (spread + (u * np.exp(x / 2) - u_s) ** 2) / 2


@inner
def path_cost_rate(v_dot: float, R_dot: float, diffusion: float) -> float:
    """(Ṙ² + V̇²/4V)/D: the least entropy production that moves the Gaussian at this speed.

    `R_dot` is Ṙ/√V, and `diffusion` is D/V.
    """
    return (R_dot**2 + v_dot**2 / 4) / diffusion
