"""The information that the couplings store about random labels (Sec. 2.4), by enumeration of all 2^p."""

from typing import Any

import numpy as np
import xarray as xr
from scipy.special import entr

from thermolearn.core.keys import stream
from thermolearn.core.sweep import Variable, sweep
from thermolearn.learning.information import binary_entropy
from thermolearn.models.dual_perceptron.parameters import ALPHA, N, P, patterns_at
from thermolearn.models.dual_perceptron.science.arrangement import domains
from thermolearn.models.dual_perceptron.science.cover import log_domains
from thermolearn.models.dual_perceptron.science.results import (
    LN2,
    PATTERNS,
    PER_COUPLING,
    estimate,
    with_errors,
)

VARIABLES = {
    **PATTERNS,
    **with_errors(
        stored=Variable("information I(τ:σ)/N between all labels and the learned domain", PER_COUPLING),
        recalled=Variable("information α[1 − S(f)] in the labels recalled one by one", PER_COUPLING),
        training_error=Variable("least share f of wrong outputs, averaged over the labellings"),
    ),
    "capacity": Variable("capacity C/N at this N", PER_COUPLING),
}


def nearest_domains(outputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each labelling τ: its fewest errors, and the first row of `outputs` that makes no more.

    Bit μ of a labelling's number is 1 where τ^μ = +1. Errors add up bit by bit, so one pass a bit finds
    the least of errors·Δ + row.
    """
    count, p = outputs.shape
    best = np.full(2**p, (p + 1) * count, np.int32)
    best[(outputs > 0) @ (1 << np.arange(p))] = np.arange(count)
    for mu in range(p):
        pairs = best.reshape(-1, 2, 2**mu)
        np.minimum(pairs, pairs[:, ::-1] + count, out=pairs)
    return np.divmod(best, count)


def information(n: Any, alpha: Any, draws: int, seed: int) -> xr.Dataset:
    """Learning gives each labelling its domain of fewest errors, with ties settled by a fixed random order.

    The domain σ is then a function of the labels τ, so I(τ:σ) is the entropy of σ.
    """

    def cell(n: int, alpha: float) -> dict[str, Any]:
        p = patterns_at(n, alpha)
        rng = np.random.default_rng(stream(seed, "storage", {N: n, P: p}))
        entropy, wrong = np.empty((2, draws))
        for i in range(draws):
            errors, domain = nearest_domains(rng.permutation(domains(rng.standard_normal((p, n)))))
            entropy[i], wrong[i] = entr(np.bincount(domain) / 2**p).sum() / LN2, errors.mean() / p
        return {
            "p": np.int64(p),
            **estimate("stored", entropy / n),
            **estimate("recalled", p / n * (1 - binary_entropy(wrong) / LN2)),
            **estimate("training_error", wrong),
            "capacity": log_domains(n, p) / n,
        }

    return sweep(cell, {N: n, ALPHA: alpha}, VARIABLES)
