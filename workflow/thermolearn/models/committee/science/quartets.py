"""Saad & Solla's averages I4 = ⟨g′_i g′_j g_a g_b⟩ over a quartet of Gaussian fields, for eight at a time.

Their number grows as the fourth power of the number of units, so they take most of the theory's time. Each
variable here is a vector with one lane for each quartet. All averages have closed forms, except that four
distinct ReLU fields need a Gauss quadrature.

The array `scratch` has a column for each lane. Its row 4p + q holds the covariance of the quartet's fields
p and q, and the row MOMENTS + 4a + b gets the average that has g_a·g_b in it.
"""

import math
from typing import Any

import numpy as np

from thermolearn.core.simd import inlined, kernel, load, maximum, sqrt, store, zero
from thermolearn.models.committee.science.averages import ERF, RELU

LANES = 8
MOMENTS, _DUALS, _EDGES, SPARE_ROW, ROWS = 16, 32, 48, 64, 65
_ROUNDING = 1e-16  # a conditional variance below this share of the field's own is rounding error
# The Taylor series of arctan(x)/x in x², highest power first. It is exact to rounding for |x| ≤ tan(π/16).
_ARCTAN = np.array([(-1) ** n / (2 * n + 1) for n in range(10, -1, -1)])


def _quadrature_rule(length: float) -> np.ndarray:
    """Rows of t², 1 − t² and dt for an even function of 0 ≤ t ≤ 1, by Gauss's rule in s.

    Here t = tanh s/tanh(length). If the function is analytic for real t up to 1/tanh(length), then in s it
    is so within π/2 of the axis, and this many nodes give 13 digits.
    """
    count = math.ceil(5 * length + 2)
    nodes, weights = (values[count:] for values in np.polynomial.legendre.leggauss(2 * count))
    s, scale = length * nodes, math.tanh(length)
    rest = np.sinh(length - s) * np.sinh(length + s) / (np.cosh(s) * math.sinh(length)) ** 2
    return np.column_stack([(np.tanh(s) / scale) ** 2, rest, length * weights / (scale * np.cosh(s) ** 2)])


_LENGTHS = 0.3 * 1.35 ** np.arange(15)  # the last rule is for fields that coincide to rounding
_LEAST_UNEXPLAINED = 1 / np.cosh(_LENGTHS) ** 2
_RULES = [_quadrature_rule(length) for length in _LENGTHS]
_NODES, _FIRST_NODE = np.concatenate(_RULES), np.cumsum([0, *map(len, _RULES)])


@kernel
def average_quartets(activation: int, scratch: np.ndarray, with_quadrature: bool) -> None:
    """For erf and linear units the fields are i, j, a and b, and only the row of the last two is filled.

    For ReLUs they are distinct. The product of g′_i and g′_j only demands that these be positive, so one
    quartet serves all its choices of a ≤ b. Without the quadrature, only uncorrelated a and b are right,
    unless the last field is independent of the others.
    """
    if activation == RELU:
        _orthant_moments(scratch, with_quadrature)
    else:
        store(scratch, MOMENTS + 4 * 2 + 3, _erf_I4(scratch) if activation == ERF else _c(scratch, 2, 3))


@inlined
def _c(scratch: np.ndarray, p: int, q: int) -> Any:
    return load(scratch, 4 * p + q, LANES)


@inlined
def _angle(opposite: Any, adjacent: Any) -> Any:
    """arctan(opposite/adjacent) for adjacent ≥ 0. The angle is halved three times, and a series ends it."""
    for _ in range(3):
        adjacent = adjacent + sqrt(opposite * opposite + adjacent * adjacent)
    x = opposite / adjacent
    square, series = x * x, zero(np.float64, LANES)
    for power in range(_ARCTAN.size):
        series = series * square + _ARCTAN[power]
    return 8.0 * x * series


@inlined
def _given_first(scratch: np.ndarray, a: int, b: int, noise: float) -> Any:
    """The covariance of fields a and b, given the first field up to a noise of variance `noise`."""
    return _c(scratch, a, b) - _c(scratch, a, 0) * (_c(scratch, b, 0) / (_c(scratch, 0, 0) + noise))


@inlined
def _given_two(scratch: np.ndarray, noise: float) -> tuple[Any, Any, Any, Any]:
    """The second field's variance given the first, and the covariance of the last two given both."""
    jj = maximum(_given_first(scratch, 1, 1, noise) + noise, _ROUNDING * _c(scratch, 1, 1))
    aj, bj = _given_first(scratch, 2, 1, noise), _given_first(scratch, 3, 1, noise)
    aa = _given_first(scratch, 2, 2, noise) - aj * aj / jj
    ab = _given_first(scratch, 2, 3, noise) - aj * bj / jj
    bb = _given_first(scratch, 3, 3, noise) - bj * bj / jj
    return jj, aa, ab, bb


@inlined
def _erf_I4(scratch: np.ndarray) -> Any:
    """Each g′ is a Gaussian weight, which acts like a measurement of its field with a noise of variance 1."""
    jj, aa, ab, bb = _given_two(scratch, 1.0)
    outputs = _angle(ab, sqrt(maximum(aa * bb - ab * ab, 0.0) + aa + bb + 1.0))
    return 4 / math.pi**2 * outputs / sqrt((_c(scratch, 0, 0) + 1.0) * jj)


@inlined
def _orthant_moments(scratch: np.ndarray, with_quadrature: bool) -> None:
    """The means of z_a·z_b over the orthant in which all four fields are positive.

    Integration by parts leaves the orthant's probability, and a term for each edge where two fields vanish.
    """
    _find_duals(scratch)
    for row in range(_EDGES, _EDGES + 16):
        store(scratch, row, zero(np.float64, LANES))
    orthant = zero(np.float64, LANES) + 1 / 16
    for p in range(3):
        for q in range(p + 1, 4):
            pp, pq, qq = _c(scratch, p, p), _c(scratch, p, q), _c(scratch, q, q)
            r = sqrt(maximum(pp * qq - pq * pq, _ROUNDING * pp * qq))
            third = 0 if p else 2 if q == 1 else 1
            density = _both_positive(scratch, third, 6 - p - q - third, 1.0) / (2 * math.pi * r)
            q_on_p, p_on_q = pq / pp, pq / qq
            for b in range(4):
                of_p, of_q, bp, bq = (
                    _EDGES + 4 * p + b,
                    _EDGES + 4 * q + b,
                    _c(scratch, b, p),
                    _c(scratch, b, q),
                )
                store(scratch, of_p, load(scratch, of_p, LANES) + density * (bq - bp * q_on_p))
                store(scratch, of_q, load(scratch, of_q, LANES) + density * (bp - bq * p_on_q))
            if q < 3:
                orthant += _angle(pq, r) * (1 / (8 * math.pi))
    if with_quadrature:
        orthant += _plackett_integral(scratch)
    for a in range(4):
        for b in range(a, 4):
            moment = _c(scratch, a, b) * orthant
            for p in range(4):
                moment += _c(scratch, a, p) * load(scratch, _EDGES + 4 * p + b, LANES)
            store(scratch, MOMENTS + 4 * a + b, moment)


@inlined
def _find_duals(scratch: np.ndarray) -> None:
    """The dual basis of the fields i, j, a and b: the columns of L⁻¹, where L·Lᵀ is their covariance.

    All partial correlations are taken from this one factorisation. Near a perfect student each of them has a
    large rounding error, and these errors cancel only if they come from the same numbers.
    """
    ii, (jj, aa, ab, bb) = _c(scratch, 0, 0), _given_two(scratch, 0.0)
    aa = maximum(aa, _ROUNDING * _c(scratch, 2, 2))
    bb = maximum(bb - ab * ab / aa, _ROUNDING * _c(scratch, 3, 3))
    # The regression of each field on those before it.
    j_i, a_j, b_a = _c(scratch, 1, 0) / ii, _given_first(scratch, 2, 1, 0.0) / jj, ab / aa
    a_i, b_j = _c(scratch, 2, 0) / ii - a_j * j_i, _given_first(scratch, 3, 1, 0.0) / jj - b_a * a_j
    b_i = _c(scratch, 3, 0) / ii - b_j * j_i - b_a * (_c(scratch, 2, 0) / ii)
    i, j, a, b, o = 1.0 / sqrt(ii), 1.0 / sqrt(jj), 1.0 / sqrt(aa), 1.0 / sqrt(bb), zero(np.float64, LANES)
    duals = (i, o - j_i * j, o - a_i * a, o - b_i * b, o, j, o - a_j * a, o - b_j * b, o, o, a, o - b_a * b)
    for row in range(12):
        store(scratch, _DUALS + row, duals[row])
    for row in range(4):
        store(scratch, _DUALS + 12 + row, b if row == 3 else o)


@inlined
def _both_positive(scratch: np.ndarray, p: int, q: int, weight: Any) -> Any:
    """The chance that two fields are positive where the other two vanish: the angle of their duals over 2π.

    `weight` multiplies the products of the duals' last components.
    """
    u, w = load(scratch, _DUALS + 4 * p + 3, LANES), load(scratch, _DUALS + 4 * q + 3, LANES)
    uu, uw, ww = weight * u * u, weight * u * w, weight * w * w
    for component in range(3):
        u, w = (
            load(scratch, _DUALS + 4 * p + component, LANES),
            load(scratch, _DUALS + 4 * q + component, LANES),
        )
        uu, uw, ww = uu + u * u, uw + u * w, ww + w * w
    return 0.25 - _angle(uw, sqrt(maximum(uu * ww - uw * uw, 0.0))) * (1 / (2 * math.pi))


@inlined
def _plackett_integral(scratch: np.ndarray) -> Any:
    """What the orthant's probability gains as the last field's covariances grow from 0 to their size.

    This is Plackett's (1954) integral over their share t. If the others explain a part ρ² of that field's
    variance, the integrand is analytic up to t = 1/ρ. The lane with the largest ρ sets the rule.
    """
    rule, last = 0, _DUALS + 15
    for lane in range(LANES):
        share = 1 / (scratch[15, lane] * scratch[last, lane] * scratch[last, lane])
        while rule < _LEAST_UNEXPLAINED.size - 1 and share < _LEAST_UNEXPLAINED[rule]:
            rule += 1
    bb, dual = _c(scratch, 3, 3), load(scratch, last, LANES)
    unexplained, gain = 1.0 / (bb * dual * dual), zero(np.float64, LANES)
    for node in range(_FIRST_NODE[rule], _FIRST_NODE[rule + 1]):
        t_squared, rest, dt = _NODES[node, 0], _NODES[node, 1], _NODES[node, 2]
        weight = t_squared * unexplained / (rest + t_squared * unexplained)
        for p in range(3):
            variances, bp = _c(scratch, p, p) * bb, _c(scratch, 3, p)
            r = sqrt(maximum(variances - t_squared * bp * bp, _ROUNDING * variances))
            gain += dt * bp * _both_positive(scratch, (p + 1) % 3, (p + 2) % 3, weight) / r
    return gain * (1 / (2 * math.pi))
