"""Which class has the largest of C noisy fields: the integrals behind the error and the softmax averages.

Each class has a signal plus independent noise η, of density h and distribution function H. The noise is
Gaussian, and for softmax a standard Gumbel number is added to it: softmax(y)_c is the chance that class c has
the largest y + Gumbel. That sum has no closed density, but its characteristic function is
Γ(1 + iω)·exp(−σ²ω²/2). So h and H are summed as Fourier series, and integrated by the trapezoidal rule. The
work does not grow with the number of classes or with the size of the fields.
"""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np
from scipy.special import loggamma, ndtr

from thermolearn.models.classes.science import maximum
from thermolearn.models.classes.science.angle_series import interpolated

_SAMPLES = 512  # in one period of the series, which is twice the range of the noise
# The range ends where no class's noise is found but with a chance of exp(−_TAIL). Downwards that is so many
# widths of the Gumbel and of the Gaussian part.
_TAIL, _GUMBEL_BELOW, _GAUSSIAN_BELOW = 30.0, 3.5, 7.5
_GUMBEL_FREQUENCY, _GAUSSIAN_FREQUENCY = 22.0, 8.0  # beyond either the coefficients are below 10⁻¹³
_STEP = 0.36  # in widths of the largest noise; the trapezoidal rule's error is then about exp(−π²/_STEP)
# Gauss–Legendre on [0, 1], for the gap between a rival's teacher field and the label's.
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(40)
_NODES, _WEIGHTS = (_NODES + 1) / 2, _WEIGHTS / 2
_TIES_DEGREE = 47  # their series is then as precise as the integral, to 10⁻⁹ for any number of classes
_NEARLY_ONE = 1 - 1e-15  # the series' rounding can take a probability past 1


class Noise:
    """σ·(a normal number), plus a Gumbel number if `gumbel`, on a grid of equal steps over its `range`.

    The grid resolves the largest of the `classes` noises. It may be shifted by up to the range either way.
    """

    def __init__(self, sigma: float, classes: int, *, gumbel: bool) -> None:
        tail = _TAIL + math.log(classes)
        lowest = -_GUMBEL_BELOW * gumbel - _GAUSSIAN_BELOW * sigma
        self.range = math.hypot(gumbel * tail, sigma * math.sqrt(2 * tail)) - lowest
        spacing = 2 * self.range / _SAMPLES
        width_of_largest = math.hypot(gumbel, sigma * maximum.width(classes))
        stride = max(1, int(_STEP * width_of_largest / spacing))
        self.step, self._grid = stride * spacing, slice(0, _SAMPLES // 2, stride)
        self._below_mean = gumbel * np.euler_gamma - lowest - spacing * np.arange(0, _SAMPLES // 2, stride)
        fundamental = math.pi / self.range
        highest = 1 / max(gumbel / _GUMBEL_FREQUENCY, sigma / _GAUSSIAN_FREQUENCY)
        self._omega = omega = fundamental * np.arange(1, min(_SAMPLES // 2, int(highest / fundamental)))
        exponent = 1j * lowest * omega - (sigma * omega) ** 2 / 2
        self._coefficients = np.exp(exponent + loggamma(1 + 1j * omega) if gumbel else exponent)

    def density(self, shift: float = 0.0) -> np.ndarray:
        """h(η + shift) on the grid."""
        terms = self._coefficients * np.exp(1j * shift * self._omega) if shift else self._coefficients
        return (1 + self._summed(terms)) / (2 * self.range)

    def distribution(self, shift: float = 0.0) -> np.ndarray:
        """H(η + shift) on the grid."""
        terms = self._coefficients * np.exp(1j * shift * self._omega) if shift else self._coefficients
        return 0.5 - (self._below_mean - shift + self._summed(1j * terms / self._omega)) / (2 * self.range)

    def exceeding(self, shifts: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Σ_j weights[i, j]·(1 − H(η + shifts[j])), by i and grid point."""
        first_phases = np.exp(1j * self._omega[0] * shifts)[:, None]
        phases = first_phases.repeat(self._omega.size, axis=1).cumprod(axis=1)
        terms = (weights @ phases.view(float)).view(complex) * (1j * self._coefficients / self._omega)
        linear = np.outer(weights.sum(axis=1), self.range + self._below_mean) - (weights @ shifts)[:, None]
        return (linear + self._summed(terms)) / (2 * self.range)

    def _summed(self, terms: np.ndarray) -> np.ndarray:
        """The series with these terms at the positive frequencies, and their conjugates at the negative."""
        padded = np.zeros((*terms.shape[:-1], _SAMPLES // 2 + 1), complex)
        padded[..., 1 : terms.shape[-1] + 1] = terms
        return np.fft.irfft(padded, norm="forward")[..., self._grid]


def teacher_missed(classes: int, R: float, noise: Noise) -> float:
    """The chance that the largest of the fields R·x_c + η_c is not that with the largest normal x_c.

    Given the label's x and η, a rival has the teacher field x − w, with the density φ(x − w)/Φ(x) for w > 0.
    It wins if its noise exceeds η + R·w. R must not be far below 0.
    """
    x, weights = maximum.gaussian(classes)
    widest = x[-1] + _GAUSSIAN_BELOW
    if abs(R) * widest > noise.range:
        widest = noise.range / abs(R)
    gaps = widest * _NODES
    gap_weights = maximum.normal_density(x[:, None] - gaps) * (widest * _WEIGHTS) / ndtr(x)[:, None]
    rival_wins = np.minimum(noise.exceeding(R * gaps, gap_weights), _NEARLY_ONE)
    any_wins = -np.expm1((classes - 1) * np.log1p(-rival_wins))
    return float(noise.step * (weights @ any_wins @ noise.density()))


def ties(classes: int, sigma: float) -> float:
    """G = Σ_c ∂p_c/∂y_c of softmax, in the mean over independent normal fields of the width σ.

    It is the density of a tie between the two largest fields, once these have their Gumbel noise.
    """
    return _scaled_ties(classes)(math.atan(sigma)) / math.hypot(1, sigma)


@lru_cache(maxsize=64)
def _scaled_ties(classes: int) -> Callable[[float], float]:
    """G·√(1 + σ²) as a function of arctan σ. It is smooth, and has a limit for σ → ∞."""

    def scaled(angle: float) -> float:
        noise = Noise(math.tan(angle), classes, gumbel=True)
        n, h, H = classes - 1, noise.density(), noise.distribution()
        return noise.step * classes * n * ((h * h) @ H ** (n - 1)) / math.cos(angle)

    return interpolated(scaled, _TIES_DEGREE)


def cluster_missed_and_ties(classes: int, lead: float, noise: Noise) -> tuple[float, float]:
    """The chance that a rival wins, and the `ties`, if the label's field is raised by `lead`."""
    if lead > noise.range:
        return 0.0, 0.0
    n, h, H = classes - 1, noise.density(), noise.distribution()
    h_label, H_label = noise.density(-lead), noise.distribution(-lead)
    best_rival = n * h * H ** (n - 1)
    among_rivals = n * (n - 1) * (h * h * H_label) @ H ** (n - 2) if n > 1 else 0.0
    missed, with_label = best_rival @ H_label, 2 * best_rival @ h_label
    return float(noise.step * missed), float(noise.step * (with_label + among_rivals))
