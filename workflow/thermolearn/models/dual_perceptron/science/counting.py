"""The number of domains for patterns in general position (Sec. 2.2), as an exact sum of binomials."""

import math

from thermolearn.core.errors import InputError
from thermolearn.models.dual_perceptron.parameters import THRESHOLD, N, P

# A sum of more terms, or an integer of more bits, would take too long to compute.
MAX_TERMS = 100_000
MAX_BITS = 1_000_000


def sauer(d: int, p: int) -> int:
    """Δ(d, p) = Σ_{k ≤ d} C(p, k), eqs. (5) and (34)."""
    if d >= p:
        return 2**p
    total, term = 0, 1
    for k in range(d + 1):
        total += term
        term = term * (p - k) // (k + 1)
    return total


def as_sauer(n: int, p: int, threshold: str) -> tuple[int, int, int]:
    """(factor, d, m) such that the number of domains is factor · Δ(d, m)."""
    return {"zero": (2, n - 1, p - 1), "fixed": (1, n, p), "learnable": (2, n, p - 1)}[threshold]


def count_domains(n: int, p: int, threshold: str = "zero") -> int:
    """The number of domains into which p patterns in general position cut the space of n couplings.

    For other patterns the number is an upper bound. Equation numbers are those of Nadal & Parga (1994).

    Parameters
    ----------
    n : a whole number from 1
        The number of couplings.
    p : a whole number from 1
        The number of patterns.
    threshold : zero, fixed or learnable
        "zero" is the paper's model, eq. (2), and "fixed" at a non-zero value the paper's count, eq. (5).

    Returns
    -------
    int
        The exact number Δ.

    Examples
    --------
    >>> import thermolearn as tl
    >>> tl.duality.count_domains(2, 3), tl.duality.count_domains(2, 3, "fixed")
    (6, 7)
    """
    n, p = N.check(n), P.check(p)
    factor, d, m = as_sauer(n, p, THRESHOLD.check(threshold))
    if min(d, m) > MAX_TERMS or (m > MAX_BITS and d * math.log2(math.e * m / max(d, 1)) > MAX_BITS):
        raise InputError(f"n = {n:,} with p = {p:,} makes too long an integer. Use log_domains(n, p).")
    return factor * sauer(d, m)
