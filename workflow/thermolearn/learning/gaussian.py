"""Entropy, information and the Gaussian closure (108) of weights that are jointly Gaussian with a teacher's.

Given the teacher's weight T, the student's has the mean R·T and the variance V = Q − R². The subscript s
marks a steady state. The formulas come in three forms:

- for one weight, whose state is v = ln(kV/θ) and u = R/√V, which both vanish in equilibrium;
- for the modes of structured inputs, each with a v and an R of its own, over one step of an integrator;
- for the weights of several hidden units at one input site, where Q, R and V = Q − RRᵀ are matrices.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from thermolearn.core.jit import inner

# Below this |x| the series of exp(x) − 1 − x, to x⁵, is more precise than the difference.
_SERIES_BELOW = 1e-3
# Below this many nats a difference of log-determinants has lost more digits than its series in traces has.
_TRACES_BELOW = 1e-6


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
    spread = np.where(np.abs(x) > _SERIES_BELOW, np.expm1(x) - x, series)
    return (spread + (u * np.exp(x / 2) - u_s) ** 2) / 2


@inner
def path_cost_rate(v_dot: float, R_dot: float, diffusion: float) -> float:
    """(Ṙ² + V̇²/4V)/D: the least entropy production that moves the Gaussian at this speed.

    `R_dot` is Ṙ/√V, and `diffusion` is D/V.
    """
    return (R_dot**2 + v_dot**2 / 4) / diffusion


def closure_production_of_modes(
    before: tuple[Any, Any], after: tuple[Any, Any], steady: tuple[Any, Any], unit: float
) -> np.ndarray:
    """Each mode's non-adiabatic production between two states (v, R): the integral of (108), plus Δv/2.

    This is the fall of its `divergence`, written so that a short step keeps its digits. V is unit·exp(v).
    """
    (v, R), (v_after, R_after), (v_s, R_s) = before, after, steady
    v_change = v_after - v
    of_variance = np.expm1(v - v_s) * np.expm1(v_change) / 2 + divergence(v_change, 0, 0, 0)
    return (R_s - (R + R_after) / 2) * (R_after - R) / (unit * np.exp(v_s)) - of_variance


def slow_production_of_modes(change: tuple[Any, Any], lead: tuple[Any, Any], V: Any) -> np.ndarray:
    """The same for a `change` of (v, R), to first order in the steady state's small `lead` over the state."""
    return lead[1] * change[1] / V + lead[0] * change[0] / 2


def path_cost_of_modes(R_change: Any, width_change: Any, diffusion: Any, time: Any) -> np.ndarray:
    """Each mode's `path_cost_rate` integrated over a short time, in which √V changes by `width_change`."""
    return (R_change**2 + width_change**2) / (diffusion * time)


def mutual_information_of_matrices(Q: np.ndarray, R: np.ndarray) -> np.ndarray:
    """I_G = ½ ln(det Q/det V), for stacks of matrices. It is NaN unless both determinants are positive."""
    information = (_log_determinant(Q) - _log_determinant(Q - R @ R.mT)) / 2
    weak = information < _TRACES_BELOW
    X = R[weak].mT @ np.linalg.solve(Q[weak], R[weak])
    information[weak] = np.linalg.trace(X + X @ X / 2) / 2
    return information


def entropy_change_of_matrices(Q: np.ndarray, Q_start: np.ndarray) -> np.ndarray:
    """ΔS = ½ ln(det Q/det Q_start)."""
    return (_log_determinant(Q) - _log_determinant(Q_start)) / 2


def divergence_of_matrices(V: np.ndarray, R: np.ndarray, V_s: np.ndarray, R_s: np.ndarray) -> np.ndarray:
    """The `divergence` for stacks of matrices.

    Its decrease is ½·Δ ln det V plus the integral of eq. (108), Q̇_ex = −½·tr[V_s⁻¹(Q̇ − 2·R_s·Ṙᵀ)].
    """
    inverse, trace = np.linalg.inv(V_s), np.linalg.trace
    X = inverse @ (V - V_s)
    spread = trace(X) - _log_determinant(V) + _log_determinant(V_s)
    series = trace(X @ X @ (np.eye(X.shape[-1]) / 2 - X / 3 + X @ X / 4))
    return (np.where(spread < _TRACES_BELOW, series, spread) + trace((R - R_s).mT @ inverse @ (R - R_s))) / 2


def _log_determinant(matrices: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        sign, logarithm = np.linalg.slogdet(matrices)
    return np.where(sign > 0, logarithm, np.nan)
