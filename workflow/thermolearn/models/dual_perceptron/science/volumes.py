"""The volume P_σ of a domain, eq. (14), for couplings uniform on the sphere."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from thermolearn.core.errors import InputError
from thermolearn.core.parameter import Choice
from thermolearn.core.threads import serial_blas
from thermolearn.models.dual_perceptron.parameters import MAX_AUDIT_P, SEED
from thermolearn.models.dual_perceptron.science.exact import MAX_RANK, exact_volume
from thermolearn.models.dual_perceptron.science.geometry import (
    check_labels,
    check_patterns,
    constraints,
    in_span,
)
from thermolearn.models.dual_perceptron.science.propagation import propagate
from thermolearn.models.dual_perceptron.science.results import LN2
from thermolearn.models.dual_perceptron.science.separation import interior

METHOD = Choice("method", "estimator", choices=("auto", "exact", "propagation", "monte_carlo"))


class LogVolume(NamedTuple):
    """log₂ P_σ, its standard error (NaN for propagation, which has a bias instead), and the method."""

    bits: float
    se: float
    method: str


_TOO_THIN = LogVolume(math.nan, math.nan, "none")  # the domain exists, but rounding errors hide its volume


def surprise(rows: np.ndarray) -> float:
    """−log₂ P of a domain AJ > 0 known to exist: exact up to rank 3, and by propagation beyond."""
    reduced = in_span(rows)[0]
    if reduced.shape[1] <= MAX_RANK:
        volume = exact_volume(rows)
        return -math.log2(volume) if volume else math.nan
    return -propagate(reduced).log_volume / LN2


def audited(rows: np.ndarray, centre: np.ndarray, rng: np.random.Generator) -> LogVolume:
    from thermolearn.models.dual_perceptron.science.monte_carlo import (
        sample_volume,  # Numba loads only if it is needed
    )

    nats, se = sample_volume(rows, centre, rng)
    return LogVolume(float(nats) / LN2, se / LN2, "monte_carlo")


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
        "exact" needs a rank of 3 at most. "auto" takes the first of the three that applies.
    seed : a whole number from 0
        The seed of "monte_carlo".

    Returns
    -------
    named tuple
        `bits`, its standard error `se` (NaN for propagation, which has a bias instead), and the `method`.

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
    separable = interior(rows) is not None
    reduced = in_span(rows)[0]
    p, rank = reduced.shape
    if method == "exact" and rank > MAX_RANK:
        raise InputError(f"method = 'exact' needs a rank up to {MAX_RANK}, not {rank}. Use 'propagation'.")
    if method == "monte_carlo" and p > MAX_AUDIT_P:
        raise InputError(
            f"method = 'monte_carlo' takes {MAX_AUDIT_P} patterns, not {p:,}. Use 'propagation'."
        )
    if not separable:
        return LogVolume(-math.inf, 0.0, "exact")
    if method in ("auto", "exact") and rank <= MAX_RANK:
        volume = exact_volume(rows)
        return LogVolume(math.log2(volume), 0.0, "exact") if volume > 1e-300 else _TOO_THIN
    del rows  # at the largest size it holds 0.3 GB
    if (centre := interior(reduced)) is None:
        return _TOO_THIN
    if method == "monte_carlo":
        return audited(reduced, centre, np.random.default_rng(seed))
    return LogVolume(propagate(reduced).log_volume / LN2, math.nan, "propagation")
