"""The production at many times after a jump of the rate, from few least actions, by Chebyshev interpolation.

With s = 1 − exp(−t·slowest rate), the production starts in proportion to s and levels off as s → 1. So
ln(production/s) is interpolated, whose error is the production's relative one. Φ can have kinks, and a fit
counts only if its highest coefficients are small. Otherwise each half of the times is tried on its own.
"""

from collections.abc import Callable

import numpy as np
from numpy.polynomial import Chebyshev

from thermolearn.learning.statuses import SOLVED

Solution = tuple[np.ndarray, np.ndarray]  # the production and the status, by time

_DEGREES = (8, 16, 32)  # each keeps the nodes of the one before
_TIMES_PER_NODE = 3  # with fewer, a fit that fails would waste more than a good one saves
_TOLERANCE = 1e-6  # of the highest coefficients; even at a kink the error is then below 1e-5
# The faster modes decay as fractional powers of exp(−t·slowest rate), which no polynomial fits well. In a
# variable that saturates this many times more slowly, those powers are high enough to be smooth.
_SLOWER = 2
_RELAXED = 9.0  # after this many relaxation times Φ is quadratic, and quick to find


def solve_or_interpolate(
    solve: Callable[[np.ndarray], Solution], times: np.ndarray, slowest: float, fastest: float
) -> Solution:
    """`solve` gives the production directly, at rising times after the jump. The rates are eq. (45)'s."""
    early = np.count_nonzero(times * slowest < _RELAXED) if slowest > 0 else 0
    if early < _TIMES_PER_NODE * (_DEGREES[0] + 1):
        return solve(times)
    if early == times.size and (fitted := _fit(solve, times, slowest, fastest)) is not None:
        return fitted, np.full(times.size, SOLVED, object)
    parts = np.split(times, [early if early < times.size else early // 2])
    values, status = zip(
        *(solve_or_interpolate(solve, part, slowest, fastest) for part in parts), strict=True
    )
    return np.concatenate(values), np.concatenate(status)


def _fit(
    solve: Callable[[np.ndarray], Solution], times: np.ndarray, slowest: float, fastest: float
) -> np.ndarray | None:
    """The variable is y = ln(1 + (1 − exp(−t·rate))·fastest/rate). It gives each time scale equal room."""
    rate, s = slowest / _SLOWER, -np.expm1(-slowest * times)
    scale = max(fastest, slowest) / rate
    y, known = np.log1p(-scale * np.expm1(-rate * times)), np.empty(0)
    for degree in _DEGREES:
        if _TIMES_PER_NODE * (degree + 1) > times.size:
            break
        nodes = y[0] + (y[-1] - y[0]) * np.sin(np.linspace(0, np.pi / 2, degree + 1)) ** 2
        is_new = np.arange(degree + 1) % 2 == 1 if known.size else np.full(degree + 1, True)
        new_times = -np.log1p(-np.expm1(nodes[is_new]) / scale) / rate
        new_s, (production, _) = -np.expm1(-slowest * new_times), solve(new_times)
        if not (production > 0).all():
            break
        values = np.empty(degree + 1)
        values[is_new], values[~is_new] = np.log(production / new_s), known
        polynomial, known = Chebyshev.fit(nodes, values, degree), values
        if np.abs(polynomial.coef[-3:]).max() < _TOLERANCE:
            return s * np.exp(polynomial(y))
    return None
