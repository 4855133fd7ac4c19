"""Two special learning rates: ν_c, above which the weights run away, and the rate of least error.

Each is bracketed on a logarithmic grid of rates, and refined: ν_c as a root, the other by Brent's method.
"""

import math
from dataclasses import replace
from functools import lru_cache

import numpy as np

from thermolearn.learning.schedule import QUENCH
from thermolearn.models.online.parameters import Setup
from thermolearn.models.online.theory import nullcline
from thermolearn.models.online.theory.cells import Cells
from thermolearn.models.online.theory.nullcline import Q_INFINITE
from thermolearn.models.online.theory.steady import steady_states

_CRITICAL_GRID = np.geomspace(1e-13, 1e8, 64)  # it brackets ν_c for every k that is allowed
_LOG_BEST_GRID = np.log(np.geomspace(1e-4, 1e5, 37))
_FLAT = 1e-9  # a signal at the highest rate that is this close to the best is as good, within rounding
_LOG_RATE_TOLERANCE = 1e-9  # below the square root of rounding, which limits any search for a minimum


@lru_cache(maxsize=256)
def _holding_stiffness(setup: Setup) -> np.ndarray:
    """The k that just holds infinite weights, at each rate of the grid. The setup's k is 0."""
    return nullcline.at(Cells.of(setup, nu=_CRITICAL_GRID), Q_INFINITE).growth


def critical_rates(cells: Cells) -> np.ndarray:
    """ν_c(k), above which large weights outgrow the potential; infinite if they never do.

    It is NaN for an F that grows faster than z, since weights that are large enough then escape at any rate,
    and where there is no potential. It depends on neither the cells' rates nor their temperatures.
    """
    setup, k = replace(cells.setup, schedule=QUENCH), cells.bath.k
    needed = _holding_stiffness(setup)
    above = np.argmax(needed > k[:, None], axis=1)
    rates = np.where((needed[0] < k) & (k > 0) & np.isfinite(needed).all(), math.inf, math.nan)
    crosses = np.isinf(rates) & (above > 0)
    low, high = _CRITICAL_GRID[above[crosses] - 1], _CRITICAL_GRID[above[crosses]]
    rates[crosses] = nullcline.critical_between(Cells.of(setup, k=k[crosses]), low, high).nu
    return rates


def critical_rate(setup: Setup) -> float:
    """`critical_rates` of one cell."""
    return float(critical_rates(Cells.of(setup))[0])


def best_rate(cell: Cells) -> float:
    """The rate of least long-time error. Infinite if it still falls at ν = 10⁵; NaN if nothing is learnt."""
    from scipy.optimize import minimize_scalar  # slow to import, and seldom needed

    def signal(log_nu: np.ndarray) -> np.ndarray:
        """The steady u, which rises as the error falls."""
        u = steady_states(cell[np.zeros(log_nu.size, int)].with_rates(np.exp(log_nu))).u
        return np.where(np.isfinite(u), u, 0.0)

    signals = signal(_LOG_BEST_GRID)
    best = int(signals.argmax())
    if signals[best] <= 0 or best == 0:
        return math.nan
    if signals[-1] >= signals[best] * (1 - _FLAT):
        return math.inf
    bounds, options = _LOG_BEST_GRID[[best - 1, best + 1]], {"xatol": _LOG_RATE_TOLERANCE}
    return math.exp(minimize_scalar(lambda x: -signal(np.array([x]))[0], bounds=bounds, options=options).x)
