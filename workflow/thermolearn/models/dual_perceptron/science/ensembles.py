"""Ensembles of couplings* for correlated Gaussian inputs* (Sec. 3.2).

The inputs lie on a ring, with covariance G_ij ∝ c^|i − j| for large N, so that translation-invariant
couplings, eq. (23), make sense. In every ensemble each output's couplings have covariance Γ = G^(−β).
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import xarray as xr
from scipy.linalg import circulant

from thermolearn.core.keys import stream
from thermolearn.core.sweep import Variable, sweep
from thermolearn.models.dual_perceptron.parameters import (
    ALPHA,
    CORRELATION,
    ENSEMBLE,
    EXPONENT,
    N,
    P,
    patterns_at,
)
from thermolearn.models.dual_perceptron.science.replica import (
    frame_information,
    gaussian_saddle,
    orthogonal_information,
)
from thermolearn.models.dual_perceptron.science.results import PATTERNS, PER_COUPLING, estimate, with_errors
from thermolearn.models.dual_perceptron.science.volumes import sampler_for, surprisal

VARIABLES = {
    **PATTERNS,
    **with_errors(information=Variable("mean information I/N", PER_COUPLING)),
    "information_theory": Variable("typical information for large N; NaN where none is known", PER_COUPLING),
}
# A ring of at least this many sites, and this many correlation lengths, stands for the continuous spectrum.
_MIN_MODES, _CORRELATION_LENGTHS = 128, 20
_GAMMA_NODES = 120  # of the trapezoid rule over a mode's power


def spectrum(correlation: float, n: int) -> np.ndarray:
    """The eigenvalues of G, by wave number."""
    return (1 - correlation**2) / (
        1 + correlation**2 - 2 * correlation * np.cos(2 * np.pi * np.arange(n) / n)
    )


def _power(eigenvalues: np.ndarray, exponent: float) -> np.ndarray:
    """G to this power, as a matrix."""
    return circulant(np.fft.ifft(eigenvalues**exponent).real)


def white_couplings(ensemble: str, n: int, p: int, rng: np.random.Generator) -> np.ndarray:
    """p rows with Γ ∝ 1.

    "orthogonal" has orthonormal rows, or columns if p > N. "translation" repeats ⌈α⌉ random filters
    round the ring, the last at evenly spread sites; "all_pass" does so with filters of flat spectrum.
    """
    if ensemble == "gaussian":
        return rng.standard_normal((p, n))
    if ensemble == "orthogonal":
        frame = np.linalg.qr(rng.standard_normal((max(n, p), min(n, p))))[0]
        return frame if p > n else frame.T
    filters = rng.standard_normal((math.ceil(p / n), n))
    if ensemble == "all_pass":
        filters = np.fft.ifft(np.exp(1j * np.angle(np.fft.fft(filters)))).real
    *whole, last = (circulant(row).T for row in filters)
    rest = p - n * len(whole)
    return np.vstack([*whole, last[np.arange(rest) * n // rest]])


def typical(ensemble: str, alpha: float, correlation: float, exponent: float) -> float:
    """i in bits. For translation-invariant couplings it takes Fourier modes as generic, at whole α."""
    modes = max(_MIN_MODES, round(_CORRELATION_LENGTHS / (1 - correlation)))
    lam = spectrum(correlation, modes) ** (1 - exponent)
    if ensemble == "gaussian":
        return gaussian_saddle(alpha, lam)[0]
    if ensemble == "orthogonal" and np.ptp(lam) == 0:
        return orthogonal_information(alpha)
    if alpha < 1 or (ensemble != "orthogonal" and alpha % 1):
        return math.nan
    if ensemble != "translation":
        return frame_information(alpha, lam, np.ones(lam.size))
    # The power of α random filters in one mode has a gamma distribution; the nodes are even in its logarithm.
    # They reach 20 decay lengths of its exponential tails plus 7 standard deviations of its peak.
    reach = 20 / alpha + 7 / alpha**0.5
    s = np.linspace(-reach, math.log1p(reach), _GAMMA_NODES)
    weights = np.exp(alpha * (s - np.expm1(s)))
    return frame_information(alpha, np.outer(np.exp(s), lam).ravel(), np.repeat(weights, lam.size))


def information(
    ensemble: Any, correlation: Any, exponent: Any, n: Any, alpha: Any, draws: int, seed: int
) -> xr.Dataset:
    """Measure I. All exponents and correlations share their random numbers, so differences are precise."""

    def cell(ensemble: str, correlation: float, exponent: float, n: int, alpha: float) -> dict[str, Any]:
        p = patterns_at(n, alpha)
        rng = np.random.default_rng(stream(seed, "ensembles", {ENSEMBLE: ensemble, N: n, P: p}))
        g = spectrum(correlation, n)
        root_g, root_gamma = _power(g, 0.5), _power(g, -exponent / 2)
        surprisals, sampler = np.empty(draws), sampler_for(draws, rng)
        for i in range(draws):
            patterns = white_couplings(ensemble, n, p, rng) @ root_gamma
            source = root_g @ rng.standard_normal(n)
            # In terms of the whitened input G^(−1/2)·J, the patterns are Ξ·G^(1/2).
            surprisals[i] = surprisal(np.sign(patterns @ source)[:, None] * patterns @ root_g, sampler) / n
        return {
            "p": np.int64(p),
            **estimate("information", surprisals),
            "information_theory": typical(ensemble, p / n, correlation, exponent),
        }

    axes = {ENSEMBLE: ensemble, CORRELATION: correlation, EXPONENT: exponent, N: n, ALPHA: alpha}
    return sweep(cell, axes, VARIABLES)


def theory(
    ensemble: Sequence[str], correlation: Sequence[float], exponent: Sequence[float], alpha: Sequence[float]
) -> xr.Dataset:
    """The typical information for large N on a grid, for the figure's lines."""
    axes = {ENSEMBLE: ensemble, CORRELATION: correlation, EXPONENT: exponent, ALPHA: alpha}
    variables = {"information": VARIABLES["information_theory"]}
    return sweep(lambda **cell: {"information": typical(**cell)}, axes, variables)
