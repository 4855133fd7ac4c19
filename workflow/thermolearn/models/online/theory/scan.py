"""Bracket every place where a sampled function falls through zero, by refining its samples.

Two roots between the same two samples leave no change of sign, but they do bend the curve. So an interval is
split for as long as the slopes beside it allow the function both to turn and to reach zero within it.
"""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from thermolearn.learning.algorithm import Algorithm
from thermolearn.learning.statuses import SolverError
from thermolearn.models.online.theory.switches import PAST_BREAK, log_breaks

# The first samples in ln Q. Averages over a Gaussian field need about a unit of ln Q to change, unless F
# itself changes faster with Q. It does so only about a break, which gets samples at these distances.
_LOG_Q = np.r_[
    -70, -50, -35, np.arange(-26, -11, 1.5), np.arange(-11, 18, 0.3), np.arange(19, 44, 1.5), 50, 65, 90, 120
]
_FROM_BREAK = np.r_[0.3 / 4.0 ** np.arange(1, 11), PAST_BREAK]
_ACROSS_BREAK = 3 * PAST_BREAK  # an interval this narrow may hold a jump, and says nothing of the slope
_MONOTONIC = 0.25  # a slope that differs from its neighbours' by less than this share keeps its sign
_NOISE = 1e-9  # a smaller bend may be the error of a quadrature
_FINEST = 1e-9  # in ln Q: no narrower interval is split
_SHARES = np.array([0.25, 0.5, 0.75])  # where an interval is split
_MAX_GROWTH = 30  # of the number of samples. A root or a jump takes a few dozen, so more are due to noise
_LINEAR_BELOW = 0.03  # of k; see `excess`


@lru_cache(maxsize=256)
def first_samples(algorithm: Algorithm) -> np.ndarray:
    """The rising values of ln Q from which the search for an algorithm's fixed points starts."""
    beside_breaks = (log_breaks(algorithm)[:, None] + np.r_[-_FROM_BREAK, _FROM_BREAK]).ravel()
    return np.union1d(_LOG_Q, beside_breaks[(_LOG_Q[1] < beside_breaks) & (beside_breaks < _LOG_Q[-1])])


def excess(stiffness: np.ndarray, k: float) -> np.ndarray:
    """About ln(k(Q)/k), in which powers of Q are straight lines. It stays finite where k(Q) ≤ 0."""
    return np.arcsinh(stiffness / k / _LINEAR_BELOW) - math.asinh(1 / _LINEAR_BELOW)


def _may_hide_roots(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """For each interval, whether it may hold more roots than the signs of y show."""
    width, rise = np.diff(x), np.diff(y)
    changes = np.full(y.shape, np.nan)
    changes[1:-1] = np.abs(np.diff(np.where(width > _ACROSS_BREAK, rise / width, np.nan)))
    # A parabola with this change of slope would leave its chord by an eighth of `bend`.
    bend, left, right = width * np.fmax(changes[:-1], changes[1:]), y[:-1], y[1:]
    may_reach_zero = (left * right <= 0) | (np.minimum(np.abs(left), np.abs(right)) < bend)
    return may_reach_zero & (bend > _MONOTONIC * np.abs(rise) + _NOISE)


def falls(
    function: Callable[[np.ndarray], np.ndarray], x: np.ndarray, y: np.ndarray, finest: float = _FINEST
) -> np.ndarray:
    """A row (low, high) for each fall through zero. y is the function at the rising x, and may be NaN."""
    most = _MAX_GROWTH * x.size
    while (split := np.flatnonzero(_may_hide_roots(x, y) & (np.diff(x) > finest))).size:
        if x.size > most:
            raise SolverError
        more, places = (x[split, None] + np.diff(x)[split, None] * _SHARES).ravel(), split + 1
        x, y = (
            np.insert(old, places.repeat(_SHARES.size), new) for old, new in ((x, more), (y, function(more)))
        )
    x, is_above = x[~np.isnan(y)], y[~np.isnan(y)] > 0
    low = np.flatnonzero(is_above[:-1] & ~is_above[1:])
    return np.stack([x[low], x[low + 1]], axis=-1)


def is_on_break(brackets: np.ndarray) -> np.ndarray:
    """Whether the function jumps through zero there. For k(Q) − k, Q is then held on the break."""
    return brackets[..., 1] - brackets[..., 0] < _ACROSS_BREAK
