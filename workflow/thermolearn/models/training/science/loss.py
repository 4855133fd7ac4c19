"""The loss V(z) = −∫₀ᶻ F of a formula, from a table that is integrated once by the midpoint rule.

The nodes are z = s·sinh(u) at equal steps in u, so their spacing is a fixed share of |z| at every scale.
"""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from thermolearn.learning import statuses
from thermolearn.learning.algorithm import Algorithm

_FINEST, _LARGEST = 1e-9, 1e18  # s, and the largest |z|; the runs count as runaway beyond it
_SPACING = 1e-3  # in u. Linear interpolation is then good to 1e-6 of a quadratic loss.
_POINTS = 16  # for each interval, which place a jump of F to 3e-5 of its z
_INTERVALS = int(np.arcsinh(_LARGEST / _FINEST) / _SPACING) + 1  # on each side of 0


def formula_loss(algorithm: Algorithm, z: np.ndarray) -> np.ndarray:
    if not abs(z).max() < _LARGEST:
        raise statuses.SolverError(statuses.RUNAWAY)
    nodes, values, mean_F = _table(algorithm)
    interval = (np.arcsinh(z / _FINEST) / _SPACING + _INTERVALS).astype(int)
    return values[interval] - mean_F[interval] * (z - nodes[interval])


@lru_cache(maxsize=4)
def _table(algorithm: Algorithm) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The nodes, V there, and the mean of F between them. Sums run outwards, since F may overflow far out."""
    nodes = _FINEST * np.sinh(_SPACING * np.arange(-_INTERVALS, _INTERVALS + 1))
    widths, F = np.diff(nodes), _finite_or_nan(algorithm)
    with np.errstate(all="ignore"):
        mean_F = np.mean([F(nodes[:-1] + widths * (i + 0.5) / _POINTS, 1.0) for i in range(_POINTS)], axis=0)
        below, above = np.split(mean_F * widths, 2)
        return nodes, np.concatenate([np.cumsum(below[::-1])[::-1], [0], -np.cumsum(above)]), mean_F


def _finite_or_nan(algorithm: Algorithm) -> Callable[[np.ndarray, float], np.ndarray]:
    """F on arrays. Far out, a Python function such as math.exp raises an error where NumPy overflows."""
    if (function := algorithm.function) is None:
        return algorithm.F

    def F(z: float, Q: float) -> float:
        try:
            return function(z)
        except (ArithmeticError, ValueError):
            return math.nan

    return np.vectorize(F, otypes=[float])
