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
from scipy.special import erf, erfcx, gammainc, log_ndtr, ndtr

from thermolearn.core.errors import InputError
from thermolearn.core.signature import Numbers
from thermolearn.core.sweep import Variable, sweep
from thermolearn.learning.information import binary_entropy, label_information
from thermolearn.models.dual_perceptron.parameters import ALPHA, FIELD_NOISE, FLIP
from thermolearn.models.dual_perceptron.science.results import LN2, PER_COUPLING, over_alpha

INFORMATION = Variable("typical information i(α) for large N", PER_COUPLING)
RANDOM_LABELS = Variable("random-label entropy l(α) for large N", PER_COUPLING)
OVERLAP = Variable("overlap q of two coupling vectors from the input's domain")

# The integrands are analytic, so the trapezoid rule converges exponentially. Beyond 12 standard deviations
# the Gaussian is below 1e-31.
_NODES, _REACH = 401, 12
_ROOT_TOLERANCE = 1e-14  # of the saddle-point equations' roots, which is close to rounding
_LINEAR_BELOW = 1e-30  # at a smaller α the first order in α is exact to rounding
_NO_NOISE_BELOW = 1e-100  # a weaker field noise changes no digit, and its inverse square may overflow
_WEAK_FLIP = 0.1  # below this an output's entropy is the smaller number, and above it its information


def normal_nodes(gamma: float) -> tuple[np.ndarray, np.ndarray]:
    """Nodes u = γt and weights of ∫Dt. The trapezoid rule in asinh(u) resolves both scales, 1 and γ."""
    scale = max(gamma, 1.0)
    s = np.linspace(-1, 1, _NODES) * math.asinh(_REACH * scale)
    t = np.sinh(s) / scale
    weights = np.cosh(s) * np.exp(-t * t / 2)
    return gamma * t, weights / weights.sum()


def inverse_mills(u: ArrayLike) -> np.ndarray:
    """The inverse Mills ratio φ(u)/Φ(u)."""
    return math.sqrt(2 / math.pi) / erfcx(-np.asarray(u) / math.sqrt(2))


def _output_entropy(x: float, flip: float = 0.0) -> float:
    """E(q) = ∫Dt h(f + (1 − 2f)·Φ(γt)), in nats, for the flip probability f."""
    u, weights = normal_nodes(math.sqrt(x))
    if flip:
        return weights @ binary_entropy(flip + (1 - 2 * flip) * ndtr(u))
    return -2 * weights @ (ndtr(u) * log_ndtr(u))


def _variance_reduction(x: float, flip: float = 0.0) -> float:
    """The share of a field's variance that its sign removes: r(q)(1 − q)/α."""
    u, weights = normal_nodes(math.sqrt(x))
    if flip:
        slope_squared = (1 - 2 * flip) ** 2 * np.exp(-u * u) / (2 * math.pi)
        return 2 * weights @ (slope_squared / (flip + (1 - 2 * flip) * ndtr(u)))
    return 2 * weights @ (ndtr(u) * inverse_mills(u) ** 2)


def _output_information(x: float, flip: float) -> float:
    """ln 2 − E(q), in a form that keeps its digits where it is small."""
    if x == math.inf:
        return float(label_information(1 - 2 * flip))
    u, weights = normal_nodes(math.sqrt(x))
    return weights @ label_information((1 - 2 * flip) * erf(u / math.sqrt(2)))


def _positive_root(function: Callable[[float], float], low: float, high: float) -> float:
    """The root between two bounds. It is sought in the logarithm, so they can lie many decades apart."""
    return math.exp(
        brentq(lambda s: function(math.exp(s)), math.log(low), math.log(high), xtol=_ROOT_TOLERANCE)
    )


def _saddle_point(alpha: float, lam: np.ndarray, flip: float, field_noise: float) -> tuple[float, float]:
    """The conjugate overlap r, and x. The eigenvalues `lam` have the mean 1."""
    noise = field_noise**2
    first_order = 2 / math.pi * alpha * (1 - 2 * flip) ** 2 / (1 + noise)

    def odds(r: float) -> float:
        share = lam / (1 + r * lam)
        return r * float(share @ lam / share.sum())

    def mismatch(r: float) -> float:
        x = odds(r)
        widening = 1 + noise * (1 + x)  # the variance of a noisy field given the code, over 1 − q
        return alpha * _variance_reduction(x / widening, flip) * (1 + x) / (widening * r) - 1

    r = first_order if first_order < _LINEAR_BELOW else _positive_root(mismatch, first_order / 1e3, 1e40)
    return r, odds(r)


def bayes_odds(alpha: float, flip: float = 0.0, field_noise: float = 0.0) -> float:
    """q/(1 − q) for white inputs. q is also the squared overlap of the Bayes student with its teacher."""
    return _saddle_point(alpha, np.ones(1), flip, field_noise)[1]


def gaussian_saddle(
    alpha: float, spectrum: ArrayLike = (1.0,), flip: float = 0.0, field_noise: float = 0.0
) -> tuple[float, float]:
    """(i in bits, q) for independent Gaussian couplings; `spectrum` holds the eigenvalues of GΓ.

    Noise adds to the field's variance 1 − q, and the entropy that it leaves at q = 1 carries no information.
    """
    lam = np.asarray(spectrum, float)
    lam = lam / lam.mean()
    r, x = _saddle_point(alpha, lam, flip, field_noise)
    of_code, of_input = x / (1 + field_noise**2 * (1 + x)), math.inf
    if field_noise > _NO_NOISE_BELOW:
        of_input = field_noise**-2
    if of_input > 1 and flip < _WEAK_FLIP:
        left = _output_entropy(of_input, flip) if of_input < math.inf else binary_entropy(flip)
        per_output = _output_entropy(of_code, flip) - left
    else:
        per_output = _output_information(of_input, flip) - _output_information(of_code, flip)
    nats = 0.5 * np.log1p(r * lam).mean() - 0.5 * r / (1 + x) + alpha * per_output
    return nats / LN2, x / (1 + x)


def frame_information(alpha: float, spectrum: np.ndarray, weights: np.ndarray) -> float:
    """i in bits at α ≥ 1 for whitened patterns Ξ with generic eigenvectors and a given spectrum of ΞᵀΞ.

    A Gaussian channel of precision g stands in for each sign, and g is set so that both leave the
    same variance in a field. A flat spectrum is that of orthogonal couplings.
    """
    weights = weights / weights.sum()
    lam = alpha * spectrum / (weights @ spectrum)

    def odds(g: float) -> float:
        """x = q/(1 − q), given the channel's precision."""
        return max(alpha / (weights @ (lam / (1 + g * lam))) - g - 1, 0.0)

    g = _positive_root(lambda g: g / (1 + odds(g) + g) - _variance_reduction(odds(g)), 1e-6, 1e12)
    x = odds(g)
    linear = 0.5 * weights @ np.log1p(g * lam)
    return (linear + alpha * (_output_entropy(x) - 0.5 * math.log1p(g / (1 + x)))) / LN2


def orthogonal_information(alpha: float) -> float:
    """i in bits for couplings that are orthogonal (beyond α = 1, a tight frame) after whitening."""
    return alpha if alpha <= 1 else frame_information(alpha, np.ones(1), np.ones(1))


def typical_information(
    alpha: Numbers, spectrum: ArrayLike = (1.0,), *, flip: Numbers = 0, field_noise: Numbers = 0
) -> float | xr.DataArray:
    """The information i(α) that random Gaussian couplings transmit, in bits per coupling, eq. (22).

    Equation numbers are those of Nadal & Parga (1994).

    Parameters
    ----------
    alpha : a number from 0, or a sequence
        The patterns per coupling, p/N.
    spectrum : numbers from 0
        The eigenvalues of GΓ at any scale, for inputs of covariance G and couplings of covariance Γ.
        The default stands for Γ ∝ G⁻¹, white inputs and couplings included.
    flip : a number from 0 to 0.5, or a sequence
        The probability that an output is flipped.
    field_noise : a number from 0, or a sequence
        The standard deviation of Gaussian noise on each output's field, whose own is 1.

    Returns
    -------
    float, or xarray.DataArray with a dimension for each sequence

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

    def cell(alpha: float, **noise: float) -> dict[str, float]:
        return {"information": gaussian_saddle(alpha, lam / lam.max(), **noise)[0]}

    given = {ALPHA: alpha, FLIP: flip, FIELD_NOISE: field_noise}
    values = sweep(cell, given, {"information": INFORMATION}).information
    return values if values.ndim else float(values)


def teacher_overlap(alpha: Numbers) -> float | xr.DataArray:
    """q(α): a Gibbs student's overlap with the teacher, and the square of the Bayes student's."""
    return over_alpha(lambda a: gaussian_saddle(a)[1], alpha, "q", OVERLAP)


def gardner_saddle(alpha: float) -> tuple[float, float]:
    """(l in bits, q) for random labels. The volume vanishes at α = 2."""
    if alpha >= 2:
        return -math.inf, 1.0
    if alpha < _LINEAR_BELOW:
        return -alpha, 2 / math.pi * alpha

    def saddle_equation(x: float) -> float:
        u, weights = normal_nodes(math.sqrt(x))
        return alpha * weights @ inverse_mills(u) ** 2 / x - 1

    x = _positive_root(saddle_equation, alpha / 10, 1e16)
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
    return brentq(lambda kappa: critical_load(kappa) - alpha, 0, 1 + alpha**-0.5, xtol=_ROOT_TOLERANCE)


def symmetric_error(alpha: float) -> float:
    """The least error fraction on random labels under replica symmetry, which is not exact above α = 2."""
    if alpha <= 2:
        return 0.0
    return ndtr(-brentq(lambda z: alpha * gammainc(1.5, z * z / 2) / 2 - 1, 0, 40, xtol=_ROOT_TOLERANCE))
