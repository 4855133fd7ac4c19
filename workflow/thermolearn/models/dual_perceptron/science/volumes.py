"""The volume P_σ of a domain, eq. (14), for couplings uniform on the sphere.

This module chooses among three methods: `exact_volumes` up to rank 3, then `monte_carlo`, and where that
would take too long, expectation `propagation`, whose error is not known.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logsumexp

from thermolearn.core.errors import InputError
from thermolearn.core.parameter import Choice
from thermolearn.core.threads import serial_blas
from thermolearn.learning import statuses
from thermolearn.models.dual_perceptron.parameters import (
    MAX_DEFAULT_SAMPLED_RANK,
    MAX_PROPAGATED_DRAWS,
    MAX_SAMPLED_RANK,
    SEED,
)
from thermolearn.models.dual_perceptron.science.exact_volumes import MAX_RANK, exact_volume
from thermolearn.models.dual_perceptron.science.geometry import (
    check_labels,
    check_patterns,
    constraints,
    in_span,
)
from thermolearn.models.dual_perceptron.science.propagation import propagate
from thermolearn.models.dual_perceptron.science.results import LN2
from thermolearn.models.dual_perceptron.science.separation import interior_point

METHOD = Choice("method", "estimator", choices=("auto", "exact", "propagation", "monte_carlo"))
POPULATIONS = 24  # of Monte Carlo; the scatter of fewer would give too uncertain a standard error
POPULATIONS_IN_A_MEAN = 2  # for one of many domains, whose volumes differ by far more than their errors


def status_of(value: float, method: str) -> str:
    """Whether an estimate by this method is right within its standard error."""
    if math.isnan(value):
        return statuses.UNCONVERGED
    return statuses.APPROXIMATE if method == "propagation" else statuses.OK


class LogVolume(NamedTuple):
    """log₂ P_σ, its standard error (NaN for propagation, which has a bias instead), and the method."""

    bits: float
    se: float
    method: str

    @property
    def status(self) -> str:
        return status_of(self.bits, self.method)


_UNDERFLOW = 1e-300  # a smaller volume is at the end of floating point, and has lost its digits
_TOO_THIN = LogVolume(math.nan, math.nan, "none")  # the domain exists, but rounding errors hide its volume


def default_method(rank: int) -> str:
    if rank <= MAX_RANK:
        return "exact"
    return "monte_carlo" if rank <= MAX_DEFAULT_SAMPLED_RANK else "propagation"


def _sampled(rows: np.ndarray, populations: int, rng: np.random.Generator) -> np.ndarray:
    """Monte Carlo is imported here, so that Numba loads only if it is needed."""
    from thermolearn.models.dual_perceptron.science.monte_carlo import sample_log_volumes

    return sample_log_volumes(rows, populations, rng)


def sampler_for(draws: int, rng: np.random.Generator) -> np.random.Generator | None:
    """The `sampler` of `surprisal` for a mean over random patterns. It takes no numbers from `rng`."""
    return rng.spawn(1)[0] if draws > MAX_PROPAGATED_DRAWS else None


def surprisal(rows: np.ndarray, sampler: np.random.Generator | None = None) -> float:
    """−log₂ P of a domain AJ > 0 known to exist, as one term of a mean over domains.

    It is found by the default method, but without a `sampler` propagation replaces Monte Carlo.
    """
    reduced = in_span(rows)[0]
    method = default_method(reduced.shape[1])
    if method == "exact":
        volume = exact_volume(rows)
        return -math.log2(volume) if volume else math.nan
    if method == "propagation" or sampler is None:
        return -propagate(reduced).log_volume / LN2
    # A population's P is a product of many factors. So it is log-normal, and ln P is half its variance low.
    logs = _sampled(reduced, POPULATIONS_IN_A_MEAN, sampler)
    return -(logs.mean() + logs.var(ddof=1) / 2) / LN2


def monte_carlo_volume(rows: np.ndarray, rng: np.random.Generator) -> LogVolume:
    """The mean of the populations' P, with the standard error of a mean of log-normal numbers."""
    logs = _sampled(rows, POPULATIONS, rng)
    nats = float(logsumexp(logs)) - math.log(POPULATIONS)
    return LogVolume(nats / LN2, math.sqrt(np.expm1(logs.var(ddof=1)) / POPULATIONS) / LN2, "monte_carlo")


@serial_blas()
def log_volume(patterns: ArrayLike, labels: ArrayLike, method: str = "auto", seed: int = 0) -> LogVolume:
    """L(σ) = log₂ P_σ, eq. (15): −∞ if the labels are not separable, NaN if the estimator fails.

    Equation numbers are those of Nadal & Parga (1994).

    Parameters
    ----------
    patterns : a (p, N) array
        One pattern ξ a row.
    labels : p values of ±1, or of 0 and 1
        The output σ of each pattern.
    method : auto, exact, propagation or monte_carlo
        "exact" needs a rank of 3 at most, and "monte_carlo" one of 400. "auto" is "exact" where it can be,
        "monte_carlo" up to rank 200, and "propagation" beyond.
    seed : a whole number from 0
        The seed of "monte_carlo".

    Returns
    -------
    named tuple
        `bits`, its standard error `se` (NaN for propagation, which has a bias instead), and the `method`.
        Its attribute `status` is "ok", "approximate" for propagation, or "unconverged" with NaN.

    Examples
    --------
    >>> import thermolearn as tl
    >>> patterns = [[1, 0], [1, 1], [0, 1]]
    >>> round(tl.duality.log_volume(patterns, [1, 1, -1]).bits, 9)  # an eighth of the circle
    -3.0
    """
    patterns, method, seed = check_patterns(patterns), METHOD.check(method), SEED.check(seed)
    rows = constraints(patterns, check_labels(labels, len(patterns)))
    if rows is None or not len(rows):
        return LogVolume(-math.inf if rows is None else 0.0, 0.0, "exact")
    separable = interior_point(rows) is not None
    reduced = in_span(rows)[0]
    rank = reduced.shape[1]
    if rank > (limit := {"exact": MAX_RANK, "monte_carlo": MAX_SAMPLED_RANK}.get(method, rank)):
        raise InputError(f"method = {method!r} needs a rank up to {limit}, not {rank:,}. Use 'auto'.")
    method = default_method(rank) if method == "auto" else method
    if not separable:
        return LogVolume(-math.inf, 0.0, "exact")
    if method == "exact":
        volume = exact_volume(rows)
        return LogVolume(math.log2(volume), 0.0, "exact") if volume > _UNDERFLOW else _TOO_THIN
    del rows  # at the largest size it holds 0.3 GB
    if method == "monte_carlo":
        return monte_carlo_volume(reduced, np.random.default_rng(seed))
    return LogVolume(propagate(reduced).log_volume / LN2, math.nan, "propagation")
