"""Divide the z axis into panels on each of which a polynomial of degree 16 fits F, for a quadrature.

The panels' ends are the knots. Panels grow outwards from z = 0, and end on each of a formula's `breaks`. A
fit is judged by its highest Chebyshev coefficients, and where it fails, bisection shortens the panel. That
resolves the steep parts of F, and finds the jumps and kinks of a Python function.
"""

import math

import numpy as np

from thermolearn.core.jit import inner, jit
from thermolearn.learning.breaks import Q_IS_Z_SQUARED, both_sides, breaks_on_side
from thermolearn.learning.compiled import modulation

_DEGREE = 16
_ANGLES = np.pi * np.arange(_DEGREE + 1) / _DEGREE
NODES = (1 - np.cos(_ANGLES)) / 2  # Chebyshev's points on [0, 1]
# These rows turn the values at the nodes into the three highest Chebyshev coefficients.
TAIL = np.cos(np.outer([14, 15, 16], _ANGLES)) * np.r_[0.5, np.ones(_DEGREE - 1), 0.5] * 2 / _DEGREE
_TOLERANCE = 1e-10  # of those coefficients relative to F, to match the tolerance of the theory's integrators
# A panel is sampled just inside its ends, so that a jump on an end does not count. This is the relative
# distance, and the second number keeps the first node off z = 0 itself, where F may be 0/0.
_INSET, _INSET_FROM_ZERO = 1e-14, 1e-200
_UNDERFLOW = 1e-290  # a smaller F has too few digits left to be fitted
_TYPICAL_FIELDS = (-1.7, -0.6, 0.6, 1.7)  # in standard deviations; F's size is its mean modulus at these
# The place of a jump is known to about 1e-16·z, which is _TOLERANCE times a strip of this relative width. So
# a fit need be no better than _TOLERANCE times that strip's area. Its height is read just before the jump.
_STRIP_WIDTH, _BEFORE_JUMP = 1e-6, 1e-9
_BISECTIONS = 52  # one for each bit of a float
_MAX_PANELS = 1000  # on each side; an F that needs more counts as unresolved from there on
MAX_KNOTS = 2 * (_MAX_PANELS + 1) + 1

# The stops for an F that is fitted only once. They are about 0.001 apart near z = 0 and 0.2% further out, and
# the nodes between them lie ten times closer, so that a narrow feature of a Python function is seen.
FINE_STOPS = np.r_[0.5 * np.sinh(0.002 * np.arange(1, 5000)), np.geomspace(6e3, 1e100, 1500)]
# The stops of `knots_at` are evenly spaced over the bulk of the Gaussian, in units of its standard deviation.
_BULK, _BULK_SPACING = 9.0, 0.75


@inner
def _F(address: int, constants: np.ndarray, z: float, Q: float) -> float:
    return modulation(address, constants, z, z * z if Q == Q_IS_Z_SQUARED else Q)


@inner
def _fits(
    address: int, constants: np.ndarray, Q: float, a: float, b: float, size: float, area: float
) -> bool:
    """Whether the fit's error on [a, b] is small beside F there, a typical `size`, or an `area` under F."""
    size = max(size, area / abs(b - a), _UNDERFLOW)
    a, b = a * (1 + _INSET) + _INSET_FROM_ZERO * b, b * (1 - _INSET)
    first = second = third = 0.0
    for i in range(_DEGREE + 1):
        F = _F(address, constants, a + (b - a) * NODES[i], Q)
        size = max(size, abs(F))
        first, second, third = first + TAIL[0, i] * F, second + TAIL[1, i] * F, third + TAIL[2, i] * F
    tail = abs(first) + abs(second) + abs(third)
    return math.isfinite(tail) and tail <= _TOLERANCE * size


@inner
def _knots_on_side(
    address: int, constants: np.ndarray, Q: float, stops: np.ndarray, side: float
) -> np.ndarray:
    """The panels' ends on one side, as distances. They stop short where F is not finite or never smooth."""
    breaks, size = breaks_on_side(constants, Q, side, stops[-1]), 0.0
    for u in _TYPICAL_FIELDS:
        size += abs(_F(address, constants, u * math.sqrt(abs(Q)), Q)) / len(_TYPICAL_FIELDS)
    ends = np.empty(_MAX_PANELS + 1)
    # The current panel begins at `start`, and is known to fit as far as `reached`. It is next tried up to
    # stops[i] or breaks[j], whichever comes first.
    start = reached = area = 0.0
    count = i = j = next_piece = 0
    while j < breaks.size and count < _MAX_PANELS:
        while stops[i] <= reached and i < stops.size - 1:
            i += 1
        stop = min(stops[i], breaks[j])
        # On the flanks of a narrow feature, the rounding of z makes F noisy. So the fit is also judged
        # against the largest area under F between two breaks nearby, or that of a thin strip beside a jump.
        while next_piece < breaks.size - 1 and breaks[next_piece] < 2 * stop:
            inner, outer = breaks[next_piece - 1] if next_piece else 0.0, breaks[next_piece]
            piece = (outer - inner) * abs(_F(address, constants, side * (inner + outer) / 2, Q))
            strip = _STRIP_WIDTH * outer * abs(_F(address, constants, side * outer * (1 - _BEFORE_JUMP), Q))
            piece = max(piece, strip)
            if area < piece < math.inf:
                area = piece
            next_piece += 1
        if stop - start <= 2 * _INSET * stop or _fits(
            address, constants, Q, side * start, side * stop, size, area
        ):
            reached = stop
            if stop < breaks[j]:
                continue
        elif not math.isfinite(_F(address, constants, side * stop * (1 - _INSET), Q)):
            break
        elif reached == start:
            for _ in range(_BISECTIONS):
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
        _knots_on_side(address, constants, Q, stops, -1.0), _knots_on_side(address, constants, Q, stops, 1.0)
    )


@jit
def knots_at(address: int, constants: np.ndarray, Q: float, reach: float) -> np.ndarray:
    """The knots out to `reach` standard deviations, for an F that reads Q and so is fitted at every step.

    The stops are few. Towards z = 0 they shrink by factors of 3 until they are below 1, over the bulk of the
    Gaussian they are even, and beyond it they double.
    """
    width = math.sqrt(Q)
    near = 1 + max(0, int(math.log(width) / math.log(3.0)) + 1)
    even = int(min(reach, _BULK) / _BULK_SPACING) + 1
    far = max(0, math.ceil(math.log2(reach / (_BULK_SPACING * even))))
    stops = np.empty(near + even + far)
    for i in range(near):
        stops[i] = _BULK_SPACING * width / 3.0 ** (near - i)
    for i in range(even):
        stops[near + i] = _BULK_SPACING * width * (i + 1)
    for i in range(near + even, stops.size):
        stops[i] = 2 * stops[i - 1]
    return find_knots(address, constants, Q, stops)
