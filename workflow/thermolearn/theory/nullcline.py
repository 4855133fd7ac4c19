"""Fixed points as one root inside another.

At a given Q, ρ̇ = 0 fixes the overlap whatever k is. Along that curve Q̇ = 0 holds for one stiffness,
k(Q) = νd + (1 + ν²c/2)/Q + νmρ/√Q, and the fixed points of a given k are where k(Q) equals it.
The overlap is carried as x = artanh ρ, which resolves both ρ → 0 and ρ → 1.
"""

import math

from scipy.optimize import brentq

from thermolearn.model.jit import direct, jit
from thermolearn.theory.averages import Lesson, averages

Q_INFINITE = math.exp(120)
FULL_PRECISION = {"xtol": 1e-300, "rtol": 2e-15, "maxiter": 300}


@jit
def _mismatch(x: float, lesson: Lesson, nu: float, Q: float) -> float:
    """Zero where ρ̇ = 0, that is where ρ/(1 − ρ²) = νm√Q/(1 + ν²c/2 + γQ)."""
    m, _, c = averages(lesson, Q, math.tanh(x), 1 / math.cosh(x))
    return math.asinh(2 * nu * m * math.sqrt(Q) / (1 + nu * nu * c / 2 + lesson.drift * Q)) / 2 - x


@jit
def _push(x: float, lesson: Lesson, nu: float, Q: float) -> float:
    m, d, c = averages(lesson, Q, math.tanh(x), 1 / math.cosh(x))
    return nu * d + nu * nu * c / (2 * Q) + nu * m * math.tanh(x) / math.sqrt(Q)


def overlap(lesson: Lesson, nu: float, Q: float) -> float:
    """artanh ρ on the nullcline; NaN where the averages do not exist."""
    mismatch = direct(_mismatch, 0.0, lesson, 0.0, 0.0)
    inner, outer = 0.0, mismatch(0.0, lesson, nu, Q)
    if outer == 0:
        return 0.0
    while abs(outer) < 300:
        if mismatch(outer, lesson, nu, Q) * math.copysign(1, outer) <= 0:
            try:
                return brentq(mismatch, inner, outer, (lesson, nu, Q), disp=False, **FULL_PRECISION)
            except ValueError:  # it met a NaN
                break
        inner, outer = outer, 2 * outer
    return math.nan


def push(lesson: Lesson, nu: float, Q: float) -> float:
    """k(Q) − 1/Q: what learning adds to the growth rate of √Q on the nullcline."""
    return direct(_push, 0.0, lesson, 0.0, 0.0)(overlap(lesson, nu, Q), lesson, nu, Q)


def growth(q: float, lesson: Lesson, k: float, nu: float) -> float:
    """Q̇/(2kQ) on the nullcline, at q = ln(kQ)."""
    return math.expm1(-q) + push(lesson, nu, math.exp(q) / k) / k


def state(lesson: Lesson, k: float, nu: float, q: float) -> tuple[float, float]:
    """(v, u) on the nullcline."""
    u = math.sinh(overlap(lesson, nu, math.exp(q) / k))
    return q - math.log1p(u * u), u
