"""Expectation propagation for the volume and the mean of the domain AJ > 0, with J standard normal.

Propagation matches each field's mean and variance, and so misses the skewness that correlated fields share.
That makes its volumes too small. The leading term of the expansion in pairs of sites restores most of it.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.linalg import LinAlgError, cholesky, solve_triangular
from scipy.special import log_ndtr, ndtr

from thermolearn.models.dual_perceptron.science.replica import inverse_mills

DAMPING = 0.7  # the share of each update that is applied at first
SWEEPS_PER_DAMPING = 50  # after each such number of sweeps the share is lowered, to 1/2, 1/3, ... of that
MAX_SWEEPS = 500  # an iteration that has not converged by then gives NaN
TOLERANCE = 1e-4  # of the fields' means and variances; the error of ln P is of the order of its square
SHARED_TOLERANCE = 0.1  # of all sites together, since those of nearly parallel rows err alike
MIN_SKEWNESS = 1e-4  # a field with less is far from its wall, and is left out of the sum over pairs
PAIR_BLOCK = 200  # the correlations of this many fields with all others are held at once


class Posterior(NamedTuple):
    """ln P_σ and the mean of J in the domain; NaN if the iteration did not converge. And the last sites."""

    log_volume: float
    mean: np.ndarray
    tau: np.ndarray
    nu: np.ndarray


def _pair_term(white_rows: np.ndarray, skewness: np.ndarray) -> float:
    """Σ γ_μ γ_ν ρ³/3! over all pairs of fields, for their skewnesses γ and their correlation ρ."""
    near = np.abs(skewness) > MIN_SKEWNESS
    fields, skewness = white_rows.T[near], skewness[near]
    fields /= np.linalg.norm(fields, axis=1, keepdims=True)
    total = 0.0
    for start in range(0, len(fields), PAIR_BLOCK):
        block = slice(start, start + PAIR_BLOCK)
        rho = np.triu(fields[block] @ fields[start:].T, 1)
        total += skewness[block] @ (rho * rho * rho) @ skewness[start:]
    return total / 6


def log_agreement(z: np.ndarray, flip: float) -> np.ndarray:
    """ln[f + (1 − 2f)·Φ(z)], for an output whose field lies z standard deviations on its side."""
    return np.log(flip + (1 - 2 * flip) * ndtr(z)) if flip else log_ndtr(z)


def propagate(
    rows: np.ndarray, with_pairs: bool = True, flip: float = 0, field_noise: float = 0
) -> Posterior:
    """Replace each constraint by a Gaussian site exp(−τh²/2 + νh) in its field h, all sites in parallel.

    Without noise the rows must be separable. With it, P is the probability that all outputs are +1. ln P is
    stationary in the sites, so its error is the square of theirs. `with_pairs` concerns only ln P.
    """
    p, n = rows.shape
    tau, nu = np.zeros(p), np.zeros(p)
    for sweep in range(MAX_SWEEPS):
        # The mean m and the variance v of each field, under the Gaussian that all sites make together.
        # An output that was probably flipped has a negative τ.
        scaled, negative = rows * np.sqrt(abs(tau))[:, None], tau < 0
        precision = np.eye(n) + scaled.T @ scaled - 2 * scaled[negative].T @ scaled[negative]
        try:
            lower = cholesky(precision, lower=True, check_finite=False)
        except LinAlgError:
            break
        white_rows = solve_triangular(lower, rows.T, lower=True, check_finite=False)
        white_mean = white_rows @ nu
        m, v = white_mean @ white_rows, np.einsum("ij,ij->j", white_rows, white_rows)
        if not (tau * v < 1).all():
            break
        # The same without the field's own site (cavity), and with its true constraint instead (tilted).
        v_cavity = v / (1 - tau * v)
        m_cavity = v_cavity * (m / v - nu)
        width = np.sqrt(v_cavity + field_noise**2)
        z, share = m_cavity / width, v_cavity / width**2
        log_site = log_agreement(z, flip)
        ratio = inverse_mills(z) * (1 - flip * np.exp(-log_site) if flip else 1)
        shrink, pull = share * ratio * (ratio + z), ratio * v_cavity / width
        m_tilted, v_tilted = m_cavity + pull, v_cavity * (1 - shrink)
        mismatch = max(np.abs(v_tilted / v - 1).max(), (np.abs(m_tilted - m) / np.sqrt(v)).max())
        if mismatch < min(TOLERANCE, SHARED_TOLERANCE / p):
            sites = log_site + 0.5 * (np.log(v_cavity / v) + z * z / share - m * m / v)
            log_volume = sites.sum() - np.log(np.diag(lower)).sum() + 0.5 * white_mean @ white_mean
            if with_pairs:
                third_cumulant = ratio * ((ratio + z) * (2 * ratio + z) - 1)  # in units of `width`
                log_volume += _pair_term(white_rows, third_cumulant * (share / (1 - shrink)) ** 1.5)
            mean = solve_triangular(lower.T, white_mean, check_finite=False)
            return Posterior(float(log_volume), mean, tau, nu)
        # Strongly correlated rows make parallel updates overshoot, so slow progress shortens the step.
        step = DAMPING / (1 + sweep // SWEEPS_PER_DAMPING)
        tau += step * (shrink / v_tilted - tau)
        nu += step * ((m_cavity * shrink + pull) / v_tilted - nu)
    return Posterior(math.nan, np.full(n, math.nan), tau, nu)
