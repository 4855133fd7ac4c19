"""Averages of the activation g over Gaussian fields, for g = erf(x/√2) and for the ReLU.

`c` is the covariance of all fields, the students' first; i, j, a and b number fields.
"""

import math

import numpy as np

from thermolearn.core.lanes import kernel

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(12)
_PANEL = 2.0  # the integrand is analytic within π/2 of the axis, so 12 nodes on this length give 13 digits
_TWO_PI = 2 * math.pi
_LEAST = 1e-16  # of a variance: a smaller rest of it is rounding
_NONE = (0.0, 0.0, 0.0, 0.0)
_Dual = tuple[float, float, float, float]
_Duals = tuple[_Dual, _Dual, _Dual, _Dual]


@kernel
def _pair(relu: bool, aa: float, ab: float, bb: float) -> tuple[float, float, float]:
    determinant = max(aa * bb - ab * ab, 0.0)
    if relu:
        r = math.sqrt(determinant)
        slopes = 0.25 + math.atan2(ab, r) / _TWO_PI
        return r / _TWO_PI + ab * slopes, slopes, r / (_TWO_PI * aa)
    r = math.sqrt(determinant + aa + bb + 1)
    slopes = 2 / (math.pi * r)
    return 2 / math.pi * math.atan2(ab, r), slopes, -slopes * ab / (aa + 1)


@kernel
def of_two(relu: bool, c: np.ndarray, a: int, b: int) -> tuple[float, float, float]:
    """⟨g_a g_b⟩, ⟨g′_a g′_b⟩ and ⟨g″_a g_b⟩."""
    return _pair(relu, c[a, a], c[a, b], c[b, b])


@kernel
def _given_one(c: np.ndarray, a: int, b: int, p: int, blur: float) -> float:
    """The covariance of fields a and b, given field p up to a noise of variance `blur`."""
    return c[a, b] - c[a, p] * c[b, p] / (c[p, p] + blur)


@kernel
def _given_two(c: np.ndarray, a: int, b: int, p: int, q: int, blur: float) -> float:
    variance = max(_given_one(c, q, q, p, blur) + blur, _LEAST * c[q, q])
    return (
        _given_one(c, a, b, p, blur) - _given_one(c, a, q, p, blur) * _given_one(c, b, q, p, blur) / variance
    )


@kernel
def erf_of_four(c: np.ndarray, i: int, j: int, a: int, b: int) -> float:
    """⟨g′_i g′_j g_a g_b⟩. Each g′ is a Gaussian weight, which acts like a noisy measurement of its field."""
    aa, ab, bb = (
        _given_two(c, a, a, i, j, 1.0),
        _given_two(c, a, b, i, j, 1.0),
        _given_two(c, b, b, i, j, 1.0),
    )
    relu = np.bool_(False)
    return of_two(relu, c, i, j)[1] * _pair(relu, aa, ab, bb)[0]


@kernel
def relu_of_four(c: np.ndarray, i: int, j: int, a: int, b: int) -> float:
    """⟨g′_i g′_j g_a g_b⟩: the mean of z_a·z_b over the orthant in which all four fields are positive.

    Integration by parts leaves the orthant's probability, and a term for each edge where two vanish.
    """
    fields = (i, j, a, b)
    new = (True, j != i, a != i and a != j, b != i and b != j and b != a)
    count = 1 + new[1] + new[2] + new[3]
    duals = _duals(c, i, j, a, b) if count == 4 else (_NONE, _NONE, _NONE, _NONE)
    edges = arcsines = 0.0
    for first in range(3):
        for second in range(first + 1, 4):
            if not (new[first] and new[second]):
                continue
            p, q = fields[first], fields[second]
            r = math.sqrt(max(c[p, p] * c[q, q] - c[p, q] * c[p, q], _LEAST * c[p, p] * c[q, q]))
            rest_positive = 0.5 if count == 3 else 1.0
            if count == 4:
                third = 0 if first else 2 if second == 1 else 1
                rest_positive = _both_positive(duals[third], duals[6 - first - second - third], 1.0)
            weight = c[a, p] * _given_one(c, b, q, p, 0.0) + c[a, q] * _given_one(c, b, p, q, 0.0)
            edges += weight * rest_positive / (_TWO_PI * r)
            if count < 4 or second < 3:
                arcsines += math.atan2(c[p, q], r)
    orthant = (1 + 2 / math.pi * arcsines) / (1 << count)
    if count == 4 and c[a, b] != 0:
        orthant += _gain_by_correlating(c, fields, duals)
    return c[a, b] * orthant + edges


@kernel
def _duals(c: np.ndarray, i: int, j: int, a: int, b: int) -> _Duals:
    """For each of four distinct fields, its column of L⁻¹, where L·Lᵀ is their covariance.

    All partial correlations are taken from this one factorisation. Near a perfect student each is uncertain
    by itself, and only so do their rounding errors cancel.
    """
    jj = max(_given_one(c, j, j, i, 0.0), _LEAST * c[j, j])
    aa, ab = max(_given_two(c, a, a, i, j, 0.0), _LEAST * c[a, a]), _given_two(c, a, b, i, j, 0.0)
    bb = max(_given_two(c, b, b, i, j, 0.0) - ab * ab / aa, _LEAST * c[b, b])
    # The regression of each field on those before it.
    j_i, a_j, b_a = c[j, i] / c[i, i], _given_one(c, a, j, i, 0.0) / jj, ab / aa
    a_i, b_j = c[a, i] / c[i, i] - a_j * j_i, _given_one(c, b, j, i, 0.0) / jj - b_a * a_j
    b_i = c[b, i] / c[i, i] - b_j * j_i - b_a * c[a, i] / c[i, i]
    s_i, s_j, s_a, s_b = math.sqrt(c[i, i]), math.sqrt(jj), math.sqrt(aa), math.sqrt(bb)
    return (
        (1 / s_i, -j_i / s_j, -a_i / s_a, -b_i / s_b),
        (0.0, 1 / s_j, -a_j / s_a, -b_j / s_b),
        (0.0, 0.0, 1 / s_a, -b_a / s_b),
        (0.0, 0.0, 0.0, 1 / s_b),
    )


@kernel
def _both_positive(u: _Dual, w: _Dual, weight: float) -> float:
    """The chance that two fields are positive where the other two vanish: the angle of their duals over 2π.

    `weight` multiplies the products of the last components.
    """
    uu = u[0] * u[0] + u[1] * u[1] + u[2] * u[2] + weight * u[3] * u[3]
    uw = u[0] * w[0] + u[1] * w[1] + u[2] * w[2] + weight * u[3] * w[3]
    ww = w[0] * w[0] + w[1] * w[1] + w[2] * w[2] + weight * w[3] * w[3]
    return math.atan2(math.sqrt(max(uu * ww - uw * uw, 0.0)), uw) / _TWO_PI


@kernel
def _gain_by_correlating(c: np.ndarray, fields: tuple[int, int, int, int], duals: _Duals) -> float:
    """What the orthant's probability gains as the last field's covariances grow from 0 to their size.

    This is Plackett's (1954) integral over their share t. If the others explain a part ρ² of that field's
    variance, the variable s with tanh s = ρ·t keeps the integrand smooth however near 1 that part is.
    """
    b = fields[3]
    unexplained = 1 / (c[b, b] * duals[3][3] * duals[3][3])
    rho = math.sqrt(min(max(1 - unexplained, _LEAST), 1 - 10 * _LEAST))
    length = math.atanh(rho)
    panels = math.ceil(length / _PANEL)
    gain = 0.0
    for panel in range(panels):
        for node in range(_NODES.size):
            tanh = math.tanh(length * (panel + (1 + _NODES[node]) / 2) / panels)
            t, sech_squared = tanh / rho, 1 - tanh * tanh
            dt = sech_squared / rho * _WEIGHTS[node] * length / (2 * panels)
            for first in range(3):
                p, u, w = fields[first], duals[(first + 1) % 3], duals[(first + 2) % 3]
                determinant = max(c[p, p] * c[b, b] - t * t * c[b, p] * c[b, p], _LEAST * c[p, p] * c[b, b])
                rest_positive = _both_positive(u, w, t * t * unexplained / sech_squared)
                gain += dt * c[b, p] * rest_positive / (_TWO_PI * math.sqrt(determinant))
    return gain
