"""The Gaussian integrals behind the averages of any F, by 16-point Gauss–Legendre quadrature on panels.

The panels end at F's knots, between which it is smooth, and follow the widths of the densities.

For an F that scales with the weights, the integrals at Q = 1 serve every Q. They then depend on the overlap
alone, and are interpolated from a `tabulated` set of Chebyshev series.
"""

import math

import numpy as np
from numba import types

from thermolearn.core.jit import inner, jit
from thermolearn.core.linking import linked_later
from thermolearn.learning.compiled import modulation
from thermolearn.learning.knots import NODES, knots_at

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(16)
_RANGE = 9.0  # in standard deviations; the Gaussian has fallen to 1e-18 there
MAX_RANGE = 38.0  # where the Gaussian leaves the range of floats
_NARROWEST_PANEL = 1e-11  # a panel this narrow beside its place is unresolved by rounding, or lies on a pole
_MAX_UNRESOLVED = 1e-4  # the share of ⟨F²⟩ that may come from such panels
_TAIL = 3.0  # an F that sets in beyond this many standard deviations may need a longer range
_MATTERS_IN_TAIL = 1e-12  # it does if it could add this share of ⟨F²⟩
_NEGLIGIBLE_AT_END = 1e-9  # the share of ⟨F²⟩ that the integrand may have where the range ends
_NARROW = 0.8  # a boundary layer of a width s below this gets panels of its own
# The series cover these pieces of x = arsinh(r/s), which is errors from 0.96 down to 10⁻⁵.
_FIRST_X, _PIECE, _PIECES = -2.25, 0.5, 25
_SERIES_RTOL = 1e-13  # of a series' highest terms; it is close to rounding, so that no seam shows
_TO_SERIES = np.linalg.inv(np.polynomial.chebyshev.chebvander(2 * NODES - 1, NODES.size - 1))
NO_SERIES = np.zeros((0, 3, NODES.size))
_ROOT_2PI = math.sqrt(2 * math.pi)


@inner
def _density(w: float, r: float, s: float, flip: float) -> float:
    """P(w) of w = z/√Q, where r is the student's correlation with the noisy teacher and s = √(1 − r²)."""
    agrees = math.erfc(-r * w / (s * math.sqrt(2.0))) / 2
    return 2 * math.exp(-w * w / 2) / _ROOT_2PI * (flip + (1 - 2 * flip) * agrees)


@jit
def _integrals(
    address: int,
    constants: np.ndarray,
    knots: np.ndarray,
    series: np.ndarray,
    Q: float,
    r: float,
    s: float,
    flip: float,
) -> tuple[float, float, float]:
    """⟨F⟩ on the boundary, ⟨uF⟩ and ⟨F²⟩. NaN if F is not resolved, or not negligible at the ends.

    If `knots` is empty, they are found for this Q.
    """
    place = (math.asinh(r / s) - _FIRST_X) / _PIECE
    if 0 <= place < series.shape[0]:
        piece = int(place)
        if not math.isnan(series[piece, 0, 0]):
            y = 2 * (place - piece) - 1
            return _summed(series, piece, 0, y), _summed(series, piece, 1, y), _summed(series, piece, 2, y)
    width = math.sqrt(Q)
    if not 0 < width < math.inf:
        return math.nan, math.nan, math.nan
    if not knots.size:
        knots = knots_at(address, constants, Q, MAX_RANGE)
    limit, resolved = _RANGE, min(-knots[0], knots[-1]) / width
    if resolved < limit:
        return math.nan, math.nan, math.nan
    boundary, moment, square = _within(address, constants, knots, Q, r, s, flip, limit)
    # An F that sets in far out in a tail, such as z > 8, needs a longer range.
    for i in range(1, knots.size - 1):
        w = knots[i] / width
        if _TAIL < abs(w) < MAX_RANGE:
            following = knots[i + 1 if w > 0 else i - 1] - knots[i]
            z = knots[i] + math.copysign(min(abs(following), width / 4) / 2, w)
            F = modulation(address, constants, z, Q)
            if math.exp(-(max(abs(w), _RANGE) ** 2) / 2) * F * F > _MATTERS_IN_TAIL * square:
                limit = max(limit, min(math.hypot(w, _RANGE), resolved))
    if limit > _RANGE:
        boundary, moment, square = _within(address, constants, knots, Q, r, s, flip, limit)
    for w in (-limit, limit):
        F = modulation(address, constants, width * w, Q)
        if _density(w, r, s, flip) * F * F > _NEGLIGIBLE_AT_END * square:
            return math.nan, math.nan, math.nan
    return boundary / (s * _ROOT_2PI), moment, square


@inner
def _summed(series: np.ndarray, piece: int, integral: int, y: float) -> float:
    """A Chebyshev series at y, by Clenshaw's recurrence."""
    last = before = 0.0
    for n in range(series.shape[2] - 1, 0, -1):
        last, before = series[piece, integral, n] + 2 * y * last - before, last
    return series[piece, integral, 0] + y * last - before


def tabulated(address: int, constants: np.ndarray, knots: np.ndarray, flip: float) -> np.ndarray:
    """The series for Q = 1, by piece, integral and term. A piece on which they do not converge is NaN."""
    x = _FIRST_X + _PIECE * (np.arange(_PIECES)[:, None] + NODES)
    found = [
        _integrals(address, constants, knots, NO_SERIES, 1.0, math.tanh(one), 1 / math.cosh(one), flip)
        for one in x.ravel().tolist()
    ]
    values = np.reshape(found, (*x.shape, 3)).transpose(0, 2, 1)
    series = np.ascontiguousarray(values @ _TO_SERIES.T)
    converges = np.abs(series[..., -2:]).sum(axis=-1) <= _SERIES_RTOL * np.abs(values).max(axis=-1)
    series[~converges.all(axis=1)] = np.nan
    return series


@inner
def _within(
    address: int,
    constants: np.ndarray,
    knots: np.ndarray,
    Q: float,
    r: float,
    s: float,
    flip: float,
    limit: float,
) -> tuple[float, float, float]:
    """The integrals over |w| < limit, on panels that follow F and the widths 1 and s of the densities."""
    width, narrow = math.sqrt(Q), s if s < _NARROW else 1.0
    edges = (-1.0, -0.5, -narrow, -narrow / 2, 0.0, narrow / 2, narrow, 0.5, 1.0)
    boundary = moment = square = unresolved = 0.0
    left, i = -limit, 0
    while left < limit:
        while knots[i] / width <= left and i < knots.size - 1:
            i += 1
        right = min(knots[i] / width, limit) if knots[i] / width > left else limit
        if not -_RANGE <= left < _RANGE:
            right = min(right, left + 1)
        for edge in edges:
            if left < edge * _RANGE < right:
                right = edge * _RANGE
        for j in range(_NODES.size):
            w, weight = left + (right - left) * (1 + _NODES[j]) / 2, (right - left) * _WEIGHTS[j] / 2
            F = modulation(address, constants, width * w, Q)
            if F != 0:
                share = weight * _density(w, r, s, flip) * F
                moment, square = moment + share * w, square + share * F
                boundary += weight * math.exp(-((w / s) ** 2) / 2) * F
                unresolved += share * F if right - left < _NARROWEST_PANEL * abs(left) else 0.0
        left = right
    if unresolved <= _MAX_UNRESOLVED * square < math.inf:
        return boundary, moment, square
    return math.nan, math.nan, math.nan


_array, _float = types.float64[::1], types.float64
integrals, link = linked_later(
    _integrals,
    types.UniTuple(_float, 3)(
        types.int64, _array, _array, types.float64[:, :, ::1], _float, _float, _float, _float
    ),
)
