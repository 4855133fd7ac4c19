"""Find where F jumps, kinks or changes quickly, from its values alone.

Panels grow outwards from z = 0 for as long as a polynomial of degree 16 still fits F. Where it stops
fitting, bisection moves the panel's end onto the jump or kink.
"""

import math

import numpy as np

from thermolearn.core.jit import jit
from thermolearn.learning.compiled import modulation

_DEGREE = 16
_ANGLES = np.pi * np.arange(_DEGREE + 1) / _DEGREE
_SHARES = (1 - np.cos(_ANGLES)) / 2
# Rows that turn values at those nodes into the three highest Chebyshev coefficients.
_TAIL = np.cos(np.outer([14, 15, 16], _ANGLES)) * np.r_[0.5, np.ones(_DEGREE - 1), 0.5] * 2 / _DEGREE
_TOLERANCE = 1e-10
_INSET = 1e-14  # ends are sampled just inside, so that a jump on an end is outside
_MOST = 1000

# Steps of about 0.001 near z = 0 and 0.2% further out. A feature under a tenth of a step may be missed.
FINE_STOPS = np.r_[0.5 * np.sinh(0.002 * np.arange(1, 5000)), np.geomspace(6e3, 1e100, 1500)]


@jit
def _fits(address: int, constants: np.ndarray, Q: float, a: float, b: float, size: float) -> bool:
    a, b = a * (1 + _INSET) + 1e-200 * b, b * (1 - _INSET)
    first = second = third = 0.0
    for i in range(_DEGREE + 1):
        F = modulation(address, constants, a + (b - a) * _SHARES[i], Q)
        size = max(size, abs(F))
        first, second, third = first + _TAIL[0, i] * F, second + _TAIL[1, i] * F, third + _TAIL[2, i] * F
    tail = abs(first) + abs(second) + abs(third)
    return math.isfinite(tail) and tail <= _TOLERANCE * size


@jit
def _outwards(address: int, constants: np.ndarray, Q: float, stops: np.ndarray, side: float) -> np.ndarray:
    """The ends of the panels on one side. They stop short where F is not finite or never smooth."""
    size = 0.0
    for u in (-1.7, -0.6, 0.6, 1.7):
        size += abs(modulation(address, constants, u * math.sqrt(Q), Q)) / 4
    ends = np.empty(_MOST + 1)
    count, i, start, reached = 0, 0, 0.0, 0.0
    while i < stops.size and count < _MOST:
        stop = side * stops[i]
        if _fits(address, constants, Q, start, stop, size):
            reached, i = stop, i + 1
            continue
        if not math.isfinite(modulation(address, constants, stop, Q)):
            break
        if reached == start:
            for _ in range(52):
                middle = (reached + stop) / 2
                if _fits(address, constants, Q, start, middle, size):
                    reached = middle
                else:
                    stop = middle
            reached = stop
        ends[count], start = reached, reached
        count += 1
    ends[count] = reached
    return ends[: count + 1]


@jit
def find_knots(address: int, constants: np.ndarray, Q: float, stops: np.ndarray) -> np.ndarray:
    """Rising values of z between which F is smooth. The first and last bound the range that was resolved."""
    below, above = _outwards(address, constants, Q, stops, -1.0), _outwards(address, constants, Q, stops, 1.0)
    knots = np.zeros(below.size + 1 + above.size)
    for i in range(below.size):
        knots[below.size - 1 - i] = below[i]
    for i in range(above.size):
        knots[below.size + 1 + i] = above[i]
    return knots


@jit
def coarse_stops(Q: float, reach: float) -> np.ndarray:
    """Few stops out to `reach` standard deviations, for an F that reads Q and is searched at every step."""
    width = math.sqrt(Q)
    near = 1 + max(0, int(math.log(width) / math.log(3.0)) + 1)
    far = int(reach / 0.75) + 1
    stops = np.empty(near + far)
    for i in range(near):
        stops[i] = 0.75 * width / 3.0 ** (near - i)
    for i in range(far):
        stops[near + i] = 0.75 * width * (i + 1)
    return stops
