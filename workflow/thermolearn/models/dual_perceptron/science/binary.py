"""Replica-symmetric theory for binary couplings, which are the dual perceptron's binary inputs (Sec. 3.4).

All of it follows from Φ(m) = lim ln Σ_σ Ω_σ^m / N, where the domain σ holds Ω_σ coupling vectors.
s = Φ′(m) is the entropy inside a domain: of random labels at m = 0, of a random input's at m = 1.
Given m and the conjugate overlap r, the saddle point is explicit.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq, minimize_scalar
from scipy.special import log_ndtr

from thermolearn.models.dual_perceptron.science.replica import inverse_mills, normal_nodes
from thermolearn.models.dual_perceptron.science.results import LN2

_FREEZING_BRACKET = (0.1, 4.0)  # holds the r at which the entropy vanishes, for every m from 0 to 1
_SPINODAL_BRACKET = (1.0, 10.0)  # holds the r at which α(r) has its maximum, for m = 1
_LINEAR_BELOW = 1e-9  # at a smaller α, i(α) differs from α by less than the rounding of the entropy
# r is found nearly to rounding. The search for m has that for r inside it, and stops earlier.
_R_TOLERANCE, _M_TOLERANCE = 1e-14, 1e-9


class Saddle(NamedTuple):
    """A saddle point: the overlap q, its conjugate r, the load, the entropy s and Φ, in nats."""

    r: float
    q: float
    alpha: float
    entropy: float
    phi: float


def _saddle(m: float, r: float) -> Saddle:
    field, weights = normal_nodes(math.sqrt(r))
    log_cosh = np.logaddexp(field, -field)
    coupling_weights = weights * np.exp(m * log_cosh)
    q = np.average(np.tanh(field) ** 2, weights=coupling_weights)
    u, weights = normal_nodes(math.sqrt(q / (1 - q)))
    pattern_weights = weights * np.exp(m * log_ndtr(u))
    alpha = r * (1 - q) / np.average(inverse_mills(u) ** 2, weights=pattern_weights)
    entropy = -r / 2 * (1 + (2 * m - 1) * q) + np.average(log_cosh, weights=coupling_weights)
    entropy += alpha * np.average(log_ndtr(u), weights=pattern_weights)
    phi = (
        -m * r / 2 * (1 + (m - 1) * q)
        + math.log(coupling_weights.sum())
        + alpha * math.log(2 * pattern_weights.sum())
    )
    return Saddle(r, q, alpha, entropy, phi)


@cache
def freezing(m: float) -> Saddle:
    """Where the domains' entropy reaches zero: α = 0.833 at m = 0, and 1.245 at m = 1."""
    return _saddle(m, brentq(lambda r: _saddle(m, r).entropy, *_FREEZING_BRACKET, xtol=_R_TOLERANCE))


def spinodal() -> float:
    """The load up to which an imperfect student remains metastable."""
    return -minimize_scalar(lambda r: -_saddle(1, r).alpha, bounds=_SPINODAL_BRACKET, method="bounded").fun


def binary_information(alpha: float) -> float:
    """i(α) in bits per input: below α throughout, and 1 from α = 1.245 on."""
    end = freezing(1)
    if alpha >= end.alpha or alpha < _LINEAR_BELOW:
        return min(alpha, 1.0)
    r = brentq(lambda r: _saddle(1, r).alpha - alpha, 0, end.r, xtol=_R_TOLERANCE)
    return 1 - _saddle(1, r).entropy / LN2


def binary_capacity(alpha: float) -> float:
    """c(α) for random couplings*: α up to 0.833, 1 from 1.245, and between them a conjecture, min Φ(m)."""
    if not freezing(0).alpha < alpha < freezing(1).alpha:
        return min(alpha, 1.0)
    return freezing(brentq(lambda m: freezing(m).alpha - alpha, 0, 1, xtol=_M_TOLERANCE)).phi / LN2
