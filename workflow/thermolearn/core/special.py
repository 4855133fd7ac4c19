"""The exponential and the Gaussian's tail as polynomials, so that compiled loops over them use vector units.

The C library's functions take one number at a time. These are about five times as fast, and good to 1e-12.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

from thermolearn.core.jit import inner

# Fused multiply-adds are allowed. A loop is vectorised only if all that it calls is compiled into it.
vectorisable = inner(fastmath={"contract"}, forceinline=True)

_LOWEST_EXPONENT = -300.0  # products of a few such numbers are still floats
_LN2_HIGH, _LN2_LOW = 0.6931471803691238, 1.9082149292705877e-10  # n times the first is exact
_EXPONENT_BITS = 2.0**52 + 1023  # adding this to a whole number leaves a float's exponent in the lowest bits


def _polynomial(coefficients: np.ndarray) -> Callable[[float], float]:
    """Horner's rule in x⁴, whose steps wait less for each other. Coefficients rise, and come in fours."""
    first, second, third, fourth = coefficients.reshape(-1, 4)[::-1].T.copy()

    @vectorisable
    def value(x: float) -> float:
        square, total = x * x, 0.0
        for i in range(first.size):
            total = total * (square * square) + (
                first[i] + x * second[i] + square * (third[i] + x * fourth[i])
            )
        return total

    return value


_taylor = _polynomial(np.array([1 / math.factorial(power) for power in range(12)]))  # 1e-14 for |x| < ln 2/2


@vectorisable
def exp(x: float) -> float:
    """eˣ for x up to 700. Below −300 it is taken there."""
    x = _LOWEST_EXPONENT if x < _LOWEST_EXPONENT else x
    n = np.floor(x * (1 / math.log(2.0)) + 0.5)
    total = _taylor(x - n * _LN2_HIGH - n * _LN2_LOW)
    return total * np.int64(np.float64(n + _EXPONENT_BITS).view(np.int64) << 52).view(np.float64)


def _second_remainder(u: float) -> float:
    """d₂ of `mills_remainders`, from erfc where that keeps its digits, and else from the fraction."""
    if u < 1:
        hazard = math.exp(-u * u / 2) / (math.sqrt(math.pi / 2) * math.erfc(u / math.sqrt(2)))
        return 1 / (hazard - u) - u
    remainder = 0.0
    for n in range(int(20 + 500 / u**2), 1, -1):  # it converges as exp(−2u√n)
        remainder = n / (u + remainder)
    return remainder


# With these, (u + centre)·d₂ is a polynomial in (u − centre)/(u + centre) to 1e-12.
_CENTRE, _DEGREE = 4.0, 23


def _fitted(y: np.ndarray) -> np.ndarray:
    return np.array([(u + _CENTRE) * _second_remainder(u) for u in _CENTRE * (1 + y) / (1 - y)])


_remainder = _polynomial(Chebyshev.interpolate(_fitted, _DEGREE).convert(kind=Polynomial).coef)


@vectorisable
def mills_remainders(u: float) -> tuple[float, float]:
    """d₁ and d₂ in Laplace's continued fraction N_cdf(−u)/N(u) = 1/(u + d₁), d₁ = 1/(u + d₂), for u ≥ 0.

    A standard normal that exceeds u has the mean u + d₁ and the variance d₁(d₂ − d₁). Neither cancels.
    """
    scale = 1 / (u + _CENTRE)
    second = _remainder((u - _CENTRE) * scale) * scale
    return 1 / (u + second), second
