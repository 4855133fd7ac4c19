"""Fixed points as one root inside another.

At a given Q, ρ̇ = 0 fixes the overlap whatever k is. Along that curve Q̇ = 0 holds for one stiffness,
k(Q) = νd + (1 + ν²c/2)/Q + νmρ/√Q, and the fixed points of a given k are where k(Q) equals it.
The overlap is carried as x = artanh ρ, which resolves both ρ → 0 and ρ → 1.
"""

import math

from thermolearn.core.jit import jit
from thermolearn.models.online.theory.averages import Lesson, averages

Q_INFINITE = math.exp(120)
FULL_PRECISION = {"xtol": 1e-300, "rtol": 2e-15, "maxiter": 300}


@jit
def _mismatch(x: float, lesson: Lesson, nu: float, Q: float) -> float:
    """Zero where ρ̇ = 0, that is where ρ/(1 − ρ²) = νm√Q/(1 + ν²c/2 + γQ)."""
    m, _, c = averages(lesson, Q, math.tanh(x), 1 / math.cosh(x))
    return math.asinh(2 * nu * m * math.sqrt(Q) / (1 + nu * nu * c / 2 + lesson.teacher.drift * Q)) / 2 - x


@jit
def overlap(lesson: Lesson, nu: float, Q: float) -> float:
    """artanh ρ on the nullcline; NaN where the averages do not exist.

    The mismatch is nearly linear in x, so false position (Anderson–Björck) needs few steps. It is
    written out because it runs inside SciPy's outer solver, where a call back into Python would
    cost twenty times the arithmetic.
    """
    a, f_a = 0.0, _mismatch(0.0, lesson, nu, Q)
    b, f_b = f_a, _mismatch(f_a, lesson, nu, Q)
    while f_b != 0 and (f_b > 0) == (f_a > 0) and abs(b) < 150:
        a, f_a, b = b, f_b, 2 * b
        f_b = _mismatch(b, lesson, nu, Q)
    if f_b == 0:
        return b
    if (f_b > 0) == (f_a > 0) or math.isnan(f_a + f_b):
        return math.nan
    for _ in range(200):
        x = b - f_b / (f_b - f_a) * (b - a)
        f_x = _mismatch(x, lesson, nu, Q)
        if math.isnan(f_x):
            break
        if abs(f_x) <= 1e-15 * abs(x) or abs(x - a) <= 2e-15 * abs(x) or x == b:
            return x
        if (f_x > 0) != (f_b > 0):
            a, f_a = b, f_b
        else:
            f_a *= 1 - f_x / f_b if abs(f_x) < 0.9 * abs(f_b) else 0.5
        b, f_b = x, f_x
    return math.nan


@jit
def push(lesson: Lesson, nu: float, Q: float) -> float:
    """k(Q) − 1/Q: what learning adds to the growth rate of √Q on the nullcline."""
    x = overlap(lesson, nu, Q)
    m, d, c = averages(lesson, Q, math.tanh(x), 1 / math.cosh(x))
    return nu * d + nu * nu * c / (2 * Q) + nu * m * math.tanh(x) / math.sqrt(Q)


@jit
def growth(q: float, lesson: Lesson, k: float, nu: float) -> float:
    """Q̇/(2kQ) on the nullcline, at q = ln(kQ)."""
    return math.expm1(-q) + push(lesson, nu, math.exp(q) / k) / k


def state(lesson: Lesson, k: float, nu: float, q: float) -> tuple[float, float]:
    """(v, u) on the nullcline."""
    u = math.sinh(overlap(lesson, nu, math.exp(q) / k))
    return q - math.log1p(u * u), u
