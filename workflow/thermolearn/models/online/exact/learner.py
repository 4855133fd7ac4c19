"""From a cell's setup to the record that compiled code takes."""

from functools import lru_cache

import numpy as np

from thermolearn.learning.algorithm import Algorithm
from thermolearn.learning.compiled import compiled
from thermolearn.learning.knots import FINE_STOPS, find_knots
from thermolearn.learning.teacher import PERFECT
from thermolearn.models.online.exact.kicks import ADATRON, FORMULA, HEBBIAN, PERCEPTRON, Learner
from thermolearn.models.online.parameters import Setup
from thermolearn.models.online.theory.averages import averages, lesson_of
from thermolearn.models.online.theory.crossings import log_breaks

_NAMED = {"hebbian": HEBBIAN, "perceptron": PERCEPTRON, "adatron": ADATRON}


@lru_cache(maxsize=256)
def _method(algorithm: Algorithm) -> tuple[int, int, np.ndarray, np.ndarray | None]:
    if algorithm.builtin in _NAMED:
        return _NAMED[algorithm.builtin], 0, np.zeros(0), np.zeros(0)
    address, constants = compiled(algorithm)
    knots = None if algorithm.reads_Q else find_knots(address, constants, 1.0, FINE_STOPS)
    return FORMULA, address, constants, knots


@lru_cache(maxsize=256)
def jumps_in_Q(algorithm: Algorithm) -> bool:
    """Whether the formula's averages jump at some Q, or step so steeply that a path's nodes miss it.

    A least path is refracted there. Newton's descent cannot see that, and may settle on a dearer path.
    """

    def change(log_Q: float, step: float) -> float:
        lesson = lesson_of(algorithm, PERFECT)
        below, above = (averages(lesson, float(np.exp(log_Q + side)), 0.6, 0.8) for side in (-step, step))
        return np.abs(np.subtract(above, below)).sum()

    # Where the averages are continuous, a tenth of the step makes a tenth of the change.
    return any(
        change(log_Q, step) > change(log_Q, 10 * step) / 2 + 1e-9
        for log_Q in log_breaks(algorithm)
        for step in (2e-2, 1e-4, 1e-8)
    )


def learner_of(setup: Setup, nu: float) -> Learner:
    """The setup while its rate is `nu`."""
    numbers = setup.teacher.flip, setup.teacher.field_noise, setup.k, nu, setup.temperature
    return Learner(*_method(setup.algorithm), *map(float, numbers))
