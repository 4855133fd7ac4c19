"""The information capacity C = log₂ Δ, eq. (10), at any size and in the limit, eq. (11).

Cover's sum Δ is taken in integers while it is short, and otherwise as the tail of a binomial distribution.
"""

import math

import xarray as xr
from scipy.optimize import brentq
from scipy.special import betainc

from thermolearn.core.signature import Numbers
from thermolearn.core.sweep import Variable
from thermolearn.learning.information import binary_entropy
from thermolearn.models.dual_perceptron.parameters import THRESHOLD, N, P
from thermolearn.models.dual_perceptron.science.counting import as_sauer, sauer
from thermolearn.models.dual_perceptron.science.results import LN2, PER_COUPLING, over_alpha

CAPACITY = Variable("information capacity c(α) for large N", PER_COUPLING)
_MAX_EXACT_TERMS = 200  # beyond this the integers are slow, and Stirling's series is exact to rounding
_SMALLEST_TAIL = 1e-200  # a smaller binomial tail is close to underflow, and is summed term by term
_NEGLIGIBLE_TERM = 1e-17  # a term this far below the sum no longer changes it


def log_domains(n: int, p: int, threshold: str = "zero") -> float:
    """The capacity C = log₂ `count_domains(n, p, threshold)` in bits, also where the count is too long.

    Parameters
    ----------
    n : a whole number from 1
        The number of couplings.
    p : a whole number from 1
        The number of patterns.
    threshold : zero, fixed or learnable
        As in `count_domains`.

    Returns
    -------
    float
        C in bits.

    Examples
    --------
    >>> import thermolearn as tl
    >>> round(tl.duality.log_domains(10**6, 4 * 10**6) / 10**6, 3)
    3.245
    """
    factor, d, m = as_sauer(N.check(n), P.check(p), THRESHOLD.check(threshold))
    if d >= m:
        return math.log2(factor) + m
    if d <= _MAX_EXACT_TERMS:
        return math.log2(factor * sauer(d, m))
    share = betainc(m - d, d + 1, 0.5)  # Δ/2^m, a binomial tail
    if share > _SMALLEST_TAIL:
        return math.log2(factor) + m + math.log2(share)
    # Far in the tail the terms fall from the last one, C(m, d), at least geometrically.
    total, term = 0.0, 1.0
    for k in range(d, -1, -1):
        total += term
        term *= k / (m - k + 1)
        if term < _NEGLIGIBLE_TERM * total:
            break
    return math.log2(factor * total) + _log_binomial(m, d) / LN2


def _log_binomial(m: int, d: int) -> float:
    """ln C(m, d) by Stirling's series, which keeps its digits where a difference of ln Γ would not."""
    series = sum(s * (1 / (12 * k) - 1 / (360 * k**3)) for s, k in ((1, m), (-1, d), (-1, m - d)))
    return m * float(binary_entropy(d / m)) - 0.5 * math.log(2 * math.pi * d * (m - d) / m) + series


def separable_share(n: int, p: int) -> float:
    """Δ/2^p at zero threshold: the probability that random labels are separable."""
    return 1.0 if p <= n else float(betainc(p - n, n, 0.5))


def limit(alpha: float) -> float:
    """c(α), eq. (11)."""
    return alpha if alpha <= 2 else alpha * float(binary_entropy(1 / alpha)) / LN2


def capacity(alpha: Numbers) -> float | xr.DataArray:
    """The capacity c(α) in bits per coupling, eq. (11): α up to α = 2, then α·S(1/α).

    Equation numbers are those of Nadal & Parga (1994).

    Parameters
    ----------
    alpha : a number from 0, or a sequence
        The patterns per coupling, p/N.

    Returns
    -------
    float, or xarray.DataArray along `alpha` for a sequence

    Examples
    --------
    >>> import thermolearn as tl
    >>> tl.duality.capacity([1, 2, 4]).values.round(3)
    array([1.   , 2.   , 3.245])
    """
    return over_alpha(limit, alpha, "capacity", CAPACITY)


def error_floor(alpha: float) -> float:
    """The least error fraction f on random labels that α[1 − S(f)] ≤ c(α) allows."""
    missing = LN2 - float(binary_entropy(1 / alpha)) if alpha > 2 else 0.0
    if missing <= 0:
        return 0.0
    # Just above α = 2 the root is tiny, so only the relative tolerance may end the search.
    return brentq(lambda f: binary_entropy(f) - missing, 0, 0.5, xtol=1e-30)
