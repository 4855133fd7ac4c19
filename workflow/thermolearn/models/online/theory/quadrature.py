"""The Gaussian integrals behind the averages of any F."""

import math

import numpy as np
from numba import types

from thermolearn.core.jit import jit
from thermolearn.core.linking import linked_later
from thermolearn.learning.compiled import modulation
from thermolearn.learning.knots import knots_at

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(16)
_REACH = 9.0  # standard deviations
_FARTHEST = 38.0  # where the Gaussian leaves the range of floats
_SLIVER = 1e-11  # a panel this narrow beside its place is blurred by rounding, or lies on a pole
_ROOT_2PI = math.sqrt(2 * math.pi)


@jit
def _density(u: float, r: float, s: float, flip: float) -> float:
    """P(u) of u = z/√Q, where r is the student's correlation with the noisy teacher and s = √(1 − r²)."""
    agrees = math.erfc(-r * u / (s * math.sqrt(2.0))) / 2
    return 2 * math.exp(-u * u / 2) / _ROOT_2PI * (flip + (1 - 2 * flip) * agrees)


@jit
def _integrals(
    address: int, constants: np.ndarray, knots: np.ndarray, Q: float, r: float, s: float, flip: float
) -> tuple[float, float, float]:
    """⟨F⟩ on the boundary, ⟨uF⟩ and ⟨F²⟩. NaN if F is not resolved, or not negligible at the ends.

    If `knots` is empty, they are found for this Q.
    """
    width = math.sqrt(Q)
    if not 0 < width < math.inf:
        return math.nan, math.nan, math.nan
    if not knots.size:
        knots = knots_at(address, constants, Q, _FARTHEST)
    reach, resolved = _REACH, min(-knots[0], knots[-1]) / width
    if resolved < reach:
        return math.nan, math.nan, math.nan
    boundary, moment, square = _within(address, constants, knots, Q, r, s, flip, reach)
    # An F that sets in far out in a tail, such as z > 8, needs a longer range.
    for i in range(1, knots.size - 1):
        u = knots[i] / width
        if 3 < abs(u) < _FARTHEST:
            following = knots[i + 1 if u > 0 else i - 1] - knots[i]
            z = knots[i] + math.copysign(min(abs(following), width / 4) / 2, u)
            F = modulation(address, constants, z, Q)
            if math.exp(-(max(abs(u), _REACH) ** 2) / 2) * F * F > 1e-12 * square:
                reach = max(reach, min(math.hypot(u, _REACH), resolved))
    if reach > _REACH:
        boundary, moment, square = _within(address, constants, knots, Q, r, s, flip, reach)
    for u in (-reach, reach):
        F = modulation(address, constants, width * u, Q)
        if _density(u, r, s, flip) * F * F > 1e-9 * square:
            return math.nan, math.nan, math.nan
    return boundary / (s * _ROOT_2PI), moment, square


@jit
def _within(
    address: int,
    constants: np.ndarray,
    knots: np.ndarray,
    Q: float,
    r: float,
    s: float,
    flip: float,
    reach: float,
) -> tuple[float, float, float]:
    """The integrals over |u| < reach, on panels that follow F and the widths 1 and s of the densities."""
    width, narrow = math.sqrt(Q), s if s < 0.8 else 1.0
    marks = (-1.0, -0.5, -narrow, -narrow / 2, 0.0, narrow / 2, narrow, 0.5, 1.0)
    boundary = moment = square = blurred = 0.0
    left, i = -reach, 0
    while left < reach:
        while knots[i] / width <= left and i < knots.size - 1:
            i += 1
        right = min(knots[i] / width, reach) if knots[i] / width > left else reach
        if not -_REACH <= left < _REACH:
            right = min(right, left + 1)
        for mark in marks:
            if left < mark * _REACH < right:
                right = mark * _REACH
        for j in range(_NODES.size):
            u, weight = left + (right - left) * (1 + _NODES[j]) / 2, (right - left) * _WEIGHTS[j] / 2
            F = modulation(address, constants, width * u, Q)
            if F != 0:
                share = weight * _density(u, r, s, flip) * F
                moment, square = moment + share * u, square + share * F
                boundary += weight * math.exp(-((u / s) ** 2) / 2) * F
                blurred += share * F if right - left < _SLIVER * abs(left) else 0.0
        left = right
    if blurred <= 1e-4 * square < math.inf:
        return boundary, moment, square
    return math.nan, math.nan, math.nan


_array, _float = types.float64[::1], types.float64
integrals, link = linked_later(
    _integrals, types.UniTuple(_float, 3)(types.int64, _array, _array, _float, _float, _float, _float)
)
