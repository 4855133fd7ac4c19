"""Sample the information that noisy outputs carry about their input, at finite N.

For an input J and its noisy code σ, I is the mean of ln P(σ|J) − ln P(σ). The first term is explicit. The
second comes from expectation propagation, or for few couplings from sequential Monte Carlo with tempering.
"""

import math

import numpy as np
from scipy.optimize import brentq
from scipy.special import logsumexp, softmax

from thermolearn.models.dual_perceptron.parameters import ANNEALED_UP_TO
from thermolearn.models.dual_perceptron.science.propagation import log_agreement, propagate
from thermolearn.models.dual_perceptron.science.results import LN2

_MOST_ANNEALED = 30  # Monte Carlo replaces a propagation that fails up to this N; beyond, it mixes too slowly
_PARTICLES = 512
_KEPT_SHARE = 0.7  # each rise of the inverse temperature leaves this effective share of the particles
_MOVES_PER_COUPLING = 4  # Metropolis steps after each rise
_FIRST_RISE = 1e-100  # the least that is tried, for a field noise so weak that ln P(σ|J) is huge


def information_sample(n: int, p: int, rng: np.random.Generator, flip: float, field_noise: float) -> float:
    """One draw of the patterns, the input and the noise, in bits. NaN if ln P(σ) was not found."""
    patterns, source = rng.standard_normal((p, n)) / math.sqrt(n), rng.standard_normal(n)
    code = np.sign(patterns @ source + field_noise * rng.standard_normal(p))
    rows = patterns * np.where(rng.random(p) < flip, -code, code)[:, None]
    log_code = math.nan if n <= ANNEALED_UP_TO else propagate(rows, True, flip, field_noise).log_volume
    if math.isnan(log_code) and n <= _MOST_ANNEALED:
        log_code = annealed(rows, rng, flip, field_noise)
    return float(log_likelihood(rows @ source, flip, field_noise) - log_code) / LN2


def log_likelihood(fields: np.ndarray, flip: float, field_noise: float) -> np.ndarray:
    """ln P(σ|J), from the fields times their outputs along the last axis."""
    if not field_noise:
        return np.where(fields > 0, math.log1p(-flip), math.log(flip)).sum(axis=-1)
    return log_agreement(fields / field_noise, flip).sum(axis=-1)


def annealed(rows: np.ndarray, rng: np.random.Generator, flip: float, field_noise: float) -> float:
    """ln P(σ). Particles go from the prior to the posterior, as the power of P(σ|J) rises from 0 to 1."""
    n = rows.shape[1]
    J = rng.standard_normal((_PARTICLES, n))
    logs, power, total = log_likelihood(J @ rows.T, flip, field_noise), 0.0, 0.0
    while power < 1:
        rise = _longest_rise(logs, 1 - power)
        if math.isnan(rise):
            return math.nan
        total += float(logsumexp(rise * logs)) - math.log(_PARTICLES)
        power = 1.0 if rise == 1 - power else power + rise
        kept = rng.choice(_PARTICLES, _PARTICLES, p=softmax(rise * logs))
        J, logs = J[kept], logs[kept]
        for _ in range(_MOVES_PER_COUPLING * n if power < 1 else 0):
            # Differences between particles are symmetric steps that have the population's own shape.
            steps = J[rng.permutation(_PARTICLES)] - J[rng.permutation(_PARTICLES)]
            tried = J + rng.random((_PARTICLES, 1)) * 2 / math.sqrt(n) * steps
            tried_logs = log_likelihood(tried @ rows.T, flip, field_noise)
            gain = power * (tried_logs - logs) + np.sum(J * J - tried * tried, axis=1) / 2
            accepted = gain > -rng.exponential(size=_PARTICLES)
            J[accepted], logs[accepted] = tried[accepted], tried_logs[accepted]
    return total


def _longest_rise(logs: np.ndarray, most: float) -> float:
    def spare_share(log_rise: float) -> float:
        return 1 / (_PARTICLES * np.sum(softmax(math.exp(log_rise) * logs) ** 2)) - _KEPT_SHARE

    if spare_share(math.log(most)) >= 0:
        return most
    if not spare_share(math.log(_FIRST_RISE)) > 0:
        return math.nan
    return math.exp(brentq(spare_share, math.log(_FIRST_RISE), math.log(most), xtol=0.01))
