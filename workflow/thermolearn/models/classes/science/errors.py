"""The error of the class with the largest field, and its information about the label, from u = R/√V.

For a teacher the error is a function of the angle between student and teacher. It is interpolated by a
Chebyshev series, once for each number of classes. For clusters it is a mean over the best rival's field.
"""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np
from scipy.special import ndtr, xlog1py

from thermolearn.models.classes.parameters import Task
from thermolearn.models.classes.science import argmax, maximum
from thermolearn.models.classes.science.angle_series import interpolated

_DEGREE = 27  # the last terms are then below 10⁻⁸ for any number of classes
_SMALL_LEAD = 1e-5  # below this a midpoint's slope gives the gain over chance better than a difference does
_SERIES_BELOW = 1e-3  # below this |x|, four terms of (1 + x)·ln(1 + x) − x are more precise than the formula


@lru_cache(maxsize=64)
def _log_odds(classes: int) -> Callable[[float], float]:
    """ln[ε/(ε_chance − ε)] less its value for two classes. It is a smooth function of the angle."""

    def log_odds(angle: float) -> float:
        noise = argmax.Noise(math.sin(angle), classes, gumbel=False)
        error = argmax.teacher_missed(classes, math.cos(angle), noise)
        return math.log(error / (1 - 1 / classes - error) * (math.pi / 2 - angle) / angle)

    return interpolated(log_odds, _DEGREE)


def of_teacher(classes: int, u: float) -> tuple[float, float]:
    """ε and the gain over chance, 1 − 1/C − ε. Each keeps its digits where it vanishes."""
    angle = math.atan2(1, u)
    wrong, right = angle * math.exp(_log_odds(classes)(angle)), math.atan(u)
    scale = (1 - 1 / classes) / (wrong + right)
    return scale * wrong, scale * right


def of_clusters(classes: int, lead: float) -> tuple[float, float]:
    """ε and the mean noise of the winner, if the label's field leads by `lead` standard deviations."""
    rival, weights = maximum.trapezoidal(classes - 1)
    needed = rival - lead  # the noise with which the label wins
    loses = ndtr(needed)
    return float(weights @ loses), float(weights @ (rival * loses + maximum.normal_density(needed)))


def _gain_of_clusters(classes: int, lead: float) -> float:
    rival, weights = maximum.trapezoidal(classes - 1)
    if abs(lead) < _SMALL_LEAD:
        return lead * float(weights @ maximum.normal_density(rival - lead / 2))
    return float(weights @ (ndtr(lead - rival) - ndtr(-rival)))


def error_and_information(task: Task, u: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """ε against the clean label, and I = ln C − S(ε) − ε·ln(C − 1), since all wrong classes are alike."""
    C, n = task.classes, task.modes
    if task.snr is None:
        pairs = [of_teacher(C, one) for one in u.ravel().tolist()]
    else:
        leads = (math.sqrt(task.snr) * u / np.hypot(1, u)).ravel().tolist()
        pairs = [(of_clusters(C, lead)[0], _gain_of_clusters(C, lead)) for lead in leads]
    error, gain = np.transpose(pairs).reshape(2, *u.shape)
    # How much more often than by chance the right class is named, and each wrong one.
    right, wrong = C * gain, np.where(error < gain, C * error / n - 1, -C * gain / n)
    return error, (_divergence(right) + n * _divergence(wrong)) / C


def _divergence(x: np.ndarray) -> np.ndarray:
    """(1 + x)·ln(1 + x) − x, which is x²/2 near 0."""
    series = x * x * (1 / 2 - x * (1 / 6 - x * (1 / 12 - x / 20)))
    return np.where(np.abs(x) < _SERIES_BELOW, series, xlog1py(1 + x, x) - x)
