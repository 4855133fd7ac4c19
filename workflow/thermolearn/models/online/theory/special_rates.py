"""Two learning rates that stand out: where the weights run away, and where the error is least."""

import math
from functools import lru_cache

import numpy as np

from thermolearn.learning.algorithm import Algorithm
from thermolearn.learning.teacher import Teacher
from thermolearn.models.online.parameters import Setup
from thermolearn.models.online.theory import nullcline
from thermolearn.models.online.theory.cells import Cells
from thermolearn.models.online.theory.nullcline import Q_INFINITE
from thermolearn.models.online.theory.steady import steady_states

_RATES = np.geomspace(1e-13, 1e8, 64)
_LOG_RATES = np.log(np.geomspace(1e-4, 1e5, 37))


@lru_cache(maxsize=256)
def _stiffnesses(algorithm: Algorithm, teacher: Teacher) -> np.ndarray:
    """The k that just holds infinite weights, at each of the rates."""
    free = Setup(algorithm, 0.0, 0.0, teacher=teacher)
    return nullcline.at(Cells.of(free, nu=_RATES), Q_INFINITE).growth


def critical_rates(algorithm: Algorithm, teacher: Teacher, k: np.ndarray) -> np.ndarray:
    """ν_c(k), above which large weights outgrow the potential; infinite if they never do.

    It is NaN for an F that grows faster than z, since weights that are large enough then escape at any rate,
    and where there is no potential.
    """
    needed = _stiffnesses(algorithm, teacher)
    above = np.argmax(needed > k[:, None], axis=1)
    rates = np.where((needed[0] < k) & (k > 0) & np.isfinite(needed).all(), math.inf, math.nan)
    crosses = np.isinf(rates) & (above > 0)
    cells = Cells.of(Setup(algorithm, 1.0, 0.0, teacher=teacher), k=k[crosses])
    rates[crosses] = nullcline.critical_between(cells, _RATES[above[crosses] - 1], _RATES[above[crosses]]).nu
    return rates


def critical_rate(algorithm: Algorithm, teacher: Teacher, k: float) -> float:
    return float(critical_rates(algorithm, teacher, np.array([k]))[0])


def best_rate(cell: Cells) -> float:
    """The rate of least long-time error. Infinite if it still falls at ν = 10⁵; NaN if nothing is learnt."""
    from scipy.optimize import minimize_scalar  # slow to import, and seldom needed

    def losses_at(log_nu: np.ndarray) -> np.ndarray:
        u = steady_states(cell[np.zeros(log_nu.size, int)].with_rates(np.exp(log_nu))).u
        return np.where(np.isfinite(u), -u, 0.0)

    losses = losses_at(_LOG_RATES)
    i = int(losses.argmin())
    if losses[i] >= 0 or i == 0:
        return math.nan
    if losses[-1] <= losses[i] * (1 - 1e-9):
        return math.inf
    bounds = _LOG_RATES[[i - 1, i + 1]]
    return math.exp(
        minimize_scalar(lambda x: losses_at(np.array([x]))[0], bounds=bounds, options={"xatol": 1e-9}).x
    )
