"""From a cell's setup to the record that compiled code takes."""

from functools import lru_cache

import numpy as np

from thermolearn.learning.algorithm import Algorithm
from thermolearn.learning.compiled import compiled
from thermolearn.learning.knots import FINE_STOPS, find_knots
from thermolearn.models.online.exact.kicks import ADATRON, FORMULA, HEBBIAN, PERCEPTRON, Learner
from thermolearn.models.online.parameters import Setup

_NAMED = {"hebbian": HEBBIAN, "perceptron": PERCEPTRON, "adatron": ADATRON}


@lru_cache(maxsize=256)
def _method(algorithm: Algorithm) -> tuple[int, int, np.ndarray, np.ndarray | None]:
    if algorithm.builtin in _NAMED:
        return _NAMED[algorithm.builtin], 0, np.zeros(0), np.zeros(0)
    address, constants = compiled(algorithm)
    knots = None if algorithm.reads_Q else find_knots(address, constants, 1.0, FINE_STOPS)
    return FORMULA, address, constants, knots


def learner_of(setup: Setup, nu: float) -> Learner:
    """The setup while its rate is `nu`."""
    numbers = setup.teacher.flip, setup.teacher.field_noise, setup.k, nu, setup.temperature
    return Learner(*_method(setup.algorithm), *map(float, numbers))
