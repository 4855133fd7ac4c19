"""Replica-symmetric theory for continuous couplings and large N: eqs. (16) and (22).

These are known results of the field, not formulas of the paper. q is the overlap of two coupling
vectors from one domain. It is carried as x = q/(1 − q) = γ², which keeps its digits as q → 1.
"""

import math
from collections.abc import Callable

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike
from scipy.optimize import brentq
from scipy.special import erfcx, gammainc, log_ndtr, ndtr

from thermolearn.core.errors import InputError
from thermolearn.core.signature import Numbers
from thermolearn.core.sweep import Variable
from thermolearn.models.dual_perceptron.science.results import LN2, PER_COUPLING, over_alpha

INFORMATION = Variable("typical information i(α) for large N", PER_COUPLING)
RANDOM_LABELS = Variable("random-label entropy l(α) for large N", PER_COUPLING)
OVERLAP = Variable("overlap q of two coupling vectors from the input's domain")


def normal_nodes(gamma: float) -> tuple[np.ndarray, np.ndarray]:
    """Nodes u = γt and weights of ∫Dt. The trapezoid rule in asinh(u) resolves both scales, 1 and γ."""
    scale = max(gamma, 1.0)
    s = np.linspace(-1, 1, 401) * math.asinh(12 * scale)
    t = np.sinh(s) / scale
    weights = np.cosh(s) * np.exp(-t * t / 2)
    return gamma * t, weights / weights.sum()


def mills(u: ArrayLike) -> np.ndarray:
    """φ(u)/Φ(u)."""
    return math.sqrt(2 / math.pi) / erfcx(-np.asarray(u) / math.sqrt(2))


def _output_entropy(x: float) -> float:
    """E(q) = ∫Dt h(Φ(γt)), in nats."""
    u, weights = normal_nodes(math.sqrt(x))
    return -2 * weights @ (ndtr(u) * log_ndtr(u))


def _sharpening(x: float) -> float:
    """The share of a field's variance that its sign removes: r(q)(1 − q)/α."""
    u, weights = normal_nodes(math.sqrt(x))
    return 2 * weights @ (ndtr(u) * mills(u) ** 2)


def _positive_root(function: Callable[[float], float], low: float, high: float) -> float:
    return math.exp(brentq(lambda s: function(math.exp(s)), math.log(low), math.log(high), xtol=1e-13))


def gaussian_saddle(alpha: float, spectrum: ArrayLike = (1.0,)) -> tuple[float, float]:
    """(i in bits, q) for independent Gaussian couplings; `spectrum` holds the eigenvalues of GΓ."""
    lam = np.asarray(spectrum, float)
    lam = lam / lam.mean()
    if alpha < 1e-30:
        return alpha, 2 / math.pi * alpha * float(np.mean(lam**2))

    def odds(r: float) -> float:
        share = lam / (1 + r * lam)
        return r * float(share @ lam / share.sum())

    r = _positive_root(lambda r: alpha * _sharpening(odds(r)) * (1 + odds(r)) / r - 1, alpha / 1e3, 1e40)
    x = odds(r)
    nats = 0.5 * np.log1p(r * lam).mean() - 0.5 * r / (1 + x) + alpha * _output_entropy(x)
    return nats / LN2, x / (1 + x)


def frame_information(alpha: float, spectrum: np.ndarray, weights: np.ndarray) -> float:
    """i in bits at α ≥ 1 for whitened patterns Ξ with generic eigenvectors and a given spectrum of ΞᵀΞ.

    A Gaussian channel of precision g stands in for each sign, and g is set so that both leave the
    same variance in a field. A flat spectrum is that of orthogonal couplings.
    """
    weights = weights / weights.sum()
    lam = alpha * spectrum / (weights @ spectrum)

    def odds(g: float) -> float:
        return max(alpha / (weights @ (lam / (1 + g * lam))) - g - 1, 0.0)

    g = _positive_root(lambda g: g / (1 + odds(g) + g) - _sharpening(odds(g)), 1e-6, 1e12)
    x = odds(g)
    linear = 0.5 * weights @ np.log1p(g * lam)
    return (linear + alpha * (_output_entropy(x) - 0.5 * math.log1p(g / (1 + x)))) / LN2


def orthogonal_information(alpha: float) -> float:
    """i in bits for couplings that are orthogonal (beyond α = 1, a tight frame) after whitening."""
    return alpha if alpha <= 1 else frame_information(alpha, np.ones(1), np.ones(1))


def typical_information(alpha: Numbers, spectrum: ArrayLike = (1.0,)) -> float | xr.DataArray:
    """The information i(α) that random Gaussian couplings transmit, in bits per coupling, eq. (22).

    Equation numbers are those of Nadal & Parga (1994).

    Parameters
    ----------
    alpha : a number from 0, or a sequence
        The patterns per coupling, p/N.
    spectrum : numbers from 0
        The eigenvalues of GΓ at any scale, for inputs of covariance G and couplings of covariance Γ.
        The default stands for Γ ∝ G⁻¹, white inputs and couplings included.

    Returns
    -------
    float, or xarray.DataArray along `alpha` for a sequence

    Examples
    --------
    >>> import thermolearn as tl
    >>> tl.duality.typical_information([1, 2]).values.round(3)
    array([0.86 , 1.487])
    """
    try:
        lam = np.asarray(spectrum, float)
    except (TypeError, ValueError):
        lam = np.empty(0)
    if lam.ndim != 1 or not lam.size or not np.isfinite(lam).all() or lam.min() < 0 or lam.max() == 0:
        raise InputError("spectrum cannot be used. Give the eigenvalues of GΓ: numbers ≥ 0, not all 0.")
    return over_alpha(lambda a: gaussian_saddle(a, lam / lam.max())[0], alpha, "information", INFORMATION)


def teacher_overlap(alpha: Numbers) -> float | xr.DataArray:
    """q(α): a Gibbs student's overlap with the teacher, and the square of the Bayes student's."""
    return over_alpha(lambda a: gaussian_saddle(a)[1], alpha, "q", OVERLAP)


def gardner_saddle(alpha: float) -> tuple[float, float]:
    """(l in bits, q) for random labels. The volume vanishes at α = 2."""
    if alpha >= 2:
        return -math.inf, 1.0
    if alpha < 1e-30:
        return -alpha, 2 / math.pi * alpha

    def balance(x: float) -> float:
        u, weights = normal_nodes(math.sqrt(x))
        return alpha * weights @ mills(u) ** 2 / x - 1

    x = _positive_root(balance, alpha / 10, 1e16)
    u, weights = normal_nodes(math.sqrt(x))
    return (0.5 * (x - math.log1p(x)) + alpha * weights @ log_ndtr(u)) / LN2, x / (1 + x)


def random_label_entropy(alpha: Numbers) -> float | xr.DataArray:
    """l(α) = lim log₂ P_σ/N for random labels, in bits per coupling, eq. (16); −∞ from α = 2 on.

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
    >>> tl.duality.random_label_entropy([1, 2]).values.round(3)
    array([-1.235,   -inf])
    """
    return over_alpha(lambda a: gardner_saddle(a)[0], alpha, "random_label_entropy", RANDOM_LABELS)


def critical_load(kappa: float) -> float:
    """Gardner's α_c(κ): the load up to which random labels are separable with the margin κ."""
    return 1 / ((1 + kappa**2) * ndtr(kappa) + kappa * math.exp(-(kappa**2) / 2) / math.sqrt(2 * math.pi))


def largest_margin(alpha: float) -> float:
    """The inverse of α_c(κ), for 0 < α ≤ 2."""
    if not 0 < alpha <= 2:
        return math.nan
    return brentq(lambda kappa: critical_load(kappa) - alpha, 0, 1 + alpha**-0.5, xtol=1e-14)


def symmetric_error(alpha: float) -> float:
    """The least error fraction on random labels under replica symmetry, which is not exact above α = 2."""
    if alpha <= 2:
        return 0.0
    return ndtr(-brentq(lambda z: alpha * gammainc(1.5, z * z / 2) / 2 - 1, 0, 40, xtol=1e-14))
