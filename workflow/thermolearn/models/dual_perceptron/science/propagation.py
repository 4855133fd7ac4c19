"""Expectation propagation for the volume and the mean of the domain AJ > 0, with J standard normal."""

import math
from typing import NamedTuple

import numpy as np
from scipy.linalg import LinAlgError, cholesky, solve_triangular
from scipy.special import log_ndtr

from thermolearn.models.dual_perceptron.science.replica import mills

DAMPING = 0.7
MAX_SWEEPS = 500


class Posterior(NamedTuple):
    """ln P_σ and the mean of J in the domain; NaN if the iteration did not converge."""

    log_volume: float
    mean: np.ndarray


def propagate(rows: np.ndarray) -> Posterior:
    """Replace each constraint by a Gaussian site exp(−τh²/2 + νh) in its field h, all sites in parallel.

    The rows must be separable. ln P is stationary in the sites, so its error is the square of theirs.
    """
    p, n = rows.shape
    tau, nu = np.zeros(p), np.zeros(p)
    for sweep in range(MAX_SWEEPS):
        scaled = rows * np.sqrt(tau)[:, None]
        try:
            lower = cholesky(np.eye(n) + scaled.T @ scaled, lower=True, check_finite=False)
        except LinAlgError:
            break
        half = solve_triangular(lower, rows.T, lower=True, check_finite=False)
        pull = half @ nu
        m, v = pull @ half, np.einsum("ij,ij->j", half, half)
        if not (tau * v < 1).all():
            break
        v_cavity = v / (1 - tau * v)
        m_cavity = v_cavity * (m / v - nu)
        z = m_cavity / np.sqrt(v_cavity)
        ratio = mills(z)
        shrink = ratio * (ratio + z)
        m_tilted, v_tilted = m_cavity + ratio * np.sqrt(v_cavity), v_cavity * (1 - shrink)
        if max(np.abs(v_tilted / v - 1).max(), (np.abs(m_tilted - m) / np.sqrt(v)).max()) < 1e-4:
            sites = log_ndtr(z) + 0.5 * (np.log(v_cavity / v) + z * z - m * m / v)
            log_volume = sites.sum() - np.log(np.diag(lower)).sum() + 0.5 * pull @ pull
            return Posterior(float(log_volume), solve_triangular(lower.T, pull, check_finite=False))
        # Strongly correlated rows make parallel updates overshoot, so slow progress shortens the step.
        step = DAMPING / (1 + sweep // 50)
        tau += step * (shrink / v_tilted - tau)
        nu += step * ((m_cavity * shrink + ratio * np.sqrt(v_cavity)) / v_tilted - nu)
    return Posterior(math.nan, np.full(n, math.nan))
