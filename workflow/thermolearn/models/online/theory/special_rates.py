"""Two learning rates that stand out: where the weights run away, and where the error is least."""

import math
from functools import lru_cache

import numpy as np
from scipy.optimize import brentq, minimize_scalar

from thermolearn.learning.algorithm import Algorithm
from thermolearn.learning.teacher import Teacher
from thermolearn.models.online.parameters import Setup
from thermolearn.models.online.theory import nullcline
from thermolearn.models.online.theory.averages import lesson_of
from thermolearn.models.online.theory.nullcline import FULL_PRECISION, Q_INFINITE
from thermolearn.models.online.theory.steady import steady

_RATES = np.geomspace(1e-13, 1e8, 64)
_LOG_RATES = np.log(np.geomspace(1e-4, 1e5, 37))


@lru_cache(maxsize=256)
def _pushes(algorithm: Algorithm, teacher: Teacher) -> np.ndarray:
    return np.array([nullcline.push(lesson_of(algorithm, teacher), nu, Q_INFINITE) for nu in _RATES])


def critical_rate(algorithm: Algorithm, teacher: Teacher, k: float) -> float:
    """ν_c(k), above which large weights outgrow the potential; infinite if they never do.

    It is NaN for an F that grows faster than z, since weights that are large enough then escape at any rate.
    """
    lesson, pushes = lesson_of(algorithm, teacher), _pushes(algorithm, teacher)
    if not (pushes[0] < k and np.isfinite(pushes).all()):
        return math.nan
    if not (i := np.argmax(pushes > k)):
        return math.inf
    return brentq(
        lambda nu: nullcline.push(lesson, nu, Q_INFINITE) - k, *_RATES[i - 1 : i + 1], **FULL_PRECISION
    )


def best_rate(algorithm: Algorithm, teacher: Teacher, k: float) -> float:
    """The rate of least long-time error. Infinite if it still falls at ν = 10⁵; NaN if nothing is learnt."""

    def loss(log_nu: float) -> float:
        u = steady(Setup(algorithm, k, math.exp(log_nu), teacher=teacher)).u
        return -u if math.isfinite(u) else 0.0

    losses = np.array([loss(x) for x in _LOG_RATES])
    i = int(losses.argmin())
    if losses[i] >= 0 or i == 0:
        return math.nan
    if losses[-1] <= losses[i] * (1 - 1e-9):
        return math.inf
    return math.exp(minimize_scalar(loss, bounds=_LOG_RATES[[i - 1, i + 1]], options={"xatol": 1e-9}).x)
