"""Panels on which a polynomial of degree 16 fits F, for any model's quadrature.

Panels grow outwards from z = 0, and end on each of a formula's `breaks`. Where the fit fails earlier,
bisection shortens them. That resolves steep parts, and finds the jumps and kinks of a Python function.
"""

import math

import numpy as np

from thermolearn.core.jit import jit
from thermolearn.learning.breaks import Q_IS_Z_SQUARED, both_sides, breaks_on_side
from thermolearn.learning.compiled import modulation

_DEGREE = 16
_ANGLES = np.pi * np.arange(_DEGREE + 1) / _DEGREE
_SHARES = (1 - np.cos(_ANGLES)) / 2
# Rows that turn values at those nodes into the three highest Chebyshev coefficients.
_TAIL = np.cos(np.outer([14, 15, 16], _ANGLES)) * np.r_[0.5, np.ones(_DEGREE - 1), 0.5] * 2 / _DEGREE
_TOLERANCE = 1e-10
_INSET = 1e-14  # ends are sampled just inside, so that a jump on an end is outside
_MOST = 1000

# Steps of about 0.001 near z = 0 and 0.2% further out. Their panels' nodes lie ten times closer.
FINE_STOPS = np.r_[0.5 * np.sinh(0.002 * np.arange(1, 5000)), np.geomspace(6e3, 1e100, 1500)]


@jit
def _F(address: int, constants: np.ndarray, z: float, Q: float) -> float:
    return modulation(address, constants, z, z * z if Q == Q_IS_Z_SQUARED else Q)


@jit
def _fits(
    address: int, constants: np.ndarray, Q: float, a: float, b: float, size: float, area: float
) -> bool:
    """Whether the misfit is small beside F on the panel, a typical `size` of F, or an `area` under it."""
    size = max(size, area / abs(b - a), 1e-290)
    a, b = a * (1 + _INSET) + 1e-200 * b, b * (1 - _INSET)
    first = second = third = 0.0
    for i in range(_DEGREE + 1):
        F = _F(address, constants, a + (b - a) * _SHARES[i], Q)
        size = max(size, abs(F))
        first, second, third = first + _TAIL[0, i] * F, second + _TAIL[1, i] * F, third + _TAIL[2, i] * F
    tail = abs(first) + abs(second) + abs(third)
    return math.isfinite(tail) and tail <= _TOLERANCE * size


@jit
def _outwards(address: int, constants: np.ndarray, Q: float, stops: np.ndarray, side: float) -> np.ndarray:
    """The panels' ends on one side, as distances. They stop short where F is not finite or never smooth."""
    breaks, size = breaks_on_side(constants, Q, side, stops[-1]), 0.0
    for u in (-1.7, -0.6, 0.6, 1.7):
        size += abs(_F(address, constants, u * math.sqrt(abs(Q)), Q)) / 4
    ends = np.empty(_MOST + 1)
    start = reached = area = 0.0
    count = i = j = weighed = 0
    while j < breaks.size and count < _MOST:
        while stops[i] <= reached and i < stops.size - 1:
            i += 1
        stop = min(stops[i], breaks[j])
        # On a narrow feature's flanks the rounding of z is noise. So the scale is the area of the pieces
        # nearby, or of an edge so thin that the tolerance comes down to the rounding of its place.
        while weighed < breaks.size - 1 and breaks[weighed] < 2 * stop:
            inner, outer = breaks[weighed - 1] if weighed else 0.0, breaks[weighed]
            piece = (outer - inner) * abs(_F(address, constants, side * (inner + outer) / 2, Q))
            edge = 1e-6 * outer * abs(_F(address, constants, side * outer * (1 - 1e-9), Q))
            piece = max(piece, edge)
            area, weighed = piece if area < piece < math.inf else area, weighed + 1
        if stop - start <= 2 * _INSET * stop or _fits(
            address, constants, Q, side * start, side * stop, size, area
        ):
            reached = stop
            if stop < breaks[j]:
                continue
        elif not math.isfinite(_F(address, constants, side * stop * (1 - _INSET), Q)):
            break
        elif reached == start:
            for _ in range(52):
                middle = (reached + stop) / 2
                if _fits(address, constants, Q, side * start, side * middle, size, area):
                    reached = middle
                else:
                    stop = middle
            reached = stop
        j += reached == breaks[j]
        ends[count], start = reached, reached
        count += 1
    if reached > start or not count:
        ends[count] = reached
        count += 1
    return ends[:count]


@jit
def find_knots(address: int, constants: np.ndarray, Q: float, stops: np.ndarray) -> np.ndarray:
    """Rising values of z between which F is smooth. The first and last bound the range that was resolved.

    The fit is tried up to each of the rising distances `stops`.
    """
    return both_sides(
        _outwards(address, constants, Q, stops, -1.0), _outwards(address, constants, Q, stops, 1.0)
    )


@jit
def knots_at(address: int, constants: np.ndarray, Q: float, reach: float) -> np.ndarray:
    """The knots out to `reach` standard deviations, from few stops: for an F that is fitted at every step."""
    width = math.sqrt(Q)
    near = 1 + max(0, int(math.log(width) / math.log(3.0)) + 1)
    even = int(min(reach, 9.0) / 0.75) + 1
    far = max(0, math.ceil(math.log2(reach / (0.75 * even))))
    stops = np.empty(near + even + far)
    for i in range(near):
        stops[i] = 0.75 * width / 3.0 ** (near - i)
    for i in range(even):
        stops[near + i] = 0.75 * width * (i + 1)
    for i in range(near + even, stops.size):
        stops[i] = 2 * stops[i - 1]
    return find_knots(address, constants, Q, stops)
