"""Find the algorithms whose F changes so abruptly with Q that the least action cannot be trusted.

A least path has a corner at such a place. Newton's descent cannot see that, and may settle on a dearer path.
"""

import math
from functools import lru_cache

import numpy as np

from thermolearn.learning import statuses
from thermolearn.learning.algorithm import Algorithm
from thermolearn.models.online.parameters import Setup
from thermolearn.models.online.theory.averages import averages, compile_algorithm
from thermolearn.models.online.theory.switches import log_breaks, switches

_NARROW_WINDOW = 0.3  # in ln Q: a path's nodes could lie on both sides of a window this narrow
# In ln Q: the widths over which a step in the averages is sought. Wider ones are resolved by a path's nodes.
_STEP_WIDTHS = (2e-2, 1e-4, 1e-8)
_NO_CHANGE = 1e-9  # of the averages, whose quadrature is good to a tenth of this
_RHO, _SINE = 0.6, 0.8  # any overlap would show such a step


@lru_cache(maxsize=256)
def obstacle(algorithm: Algorithm) -> str | None:
    """The status that says why the algorithm has no exact heat, if it has none."""
    if not switches(algorithm).are_all:
        return statuses.NOT_BUILT_FOR_JUMP
    if (np.diff(log_breaks(algorithm)) < _NARROW_WINDOW).any():
        return statuses.NOT_BUILT_FOR_WINDOW
    return statuses.NOT_BUILT_FOR_JUMP if jumps_in_Q(algorithm) else None


def jumps_in_Q(algorithm: Algorithm) -> bool:
    """Whether the averages jump at some Q, or step so steeply that a path's nodes miss it."""

    def change(log_Q: float, width: float) -> float:
        compiled = compile_algorithm(Setup(algorithm, 1.0, 1.0))
        below, above = (averages(compiled, math.exp(log_Q + side), _RHO, _SINE) for side in (-width, width))
        return np.abs(np.subtract(above, below)).sum()

    # Where the averages are continuous, a tenth of the width makes a tenth of the change.
    return any(
        change(log_Q, width) > change(log_Q, 10 * width) / 2 + _NO_CHANGE
        for log_Q in log_breaks(algorithm)
        for width in _STEP_WIDTHS
    )
