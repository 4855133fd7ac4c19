"""Information and capacity for couplings of K bits (Sec. 3.4), by enumeration of all 2^(NK) of them."""

from typing import Any

import numpy as np
import xarray as xr
from scipy.special import entr

from thermolearn.core.keys import stream
from thermolearn.core.sweep import Variable, sweep
from thermolearn.learning.information import binary_entropy
from thermolearn.models.dual_perceptron.parameters import ALPHA, BIAS, BITS, N, P, patterns_at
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
        information=Variable("mean information I/N", PER_COUPLING),
        capacity_k=Variable("mean capacity C_K/N of K-bit couplings, eq. (26)", PER_COUPLING),
        storable=Variable("probability that K-bit couplings can store random labels, Δ_K/2^p"),
    ),
    "capacity": Variable("capacity C/N of continuous couplings", PER_COUPLING),
    "source_entropy": Variable("entropy I₀/N of the source, eq. (24)", PER_COUPLING),
    "least_redundancy": Variable("least C_K − I in any draw", "bit"),
    "least_capacity_gap": Variable("least min(C, NK) − C_K in any draw", "bit"),
    "least_source_gap": Variable("least I₀ − I in any draw", "bit"),
}


def _all_sums(terms: np.ndarray) -> np.ndarray:
    """Σ_b ±terms[b] for every choice of the signs; bit b of the index is 1 for a plus."""
    sums = np.zeros((1, *terms.shape[1:]))
    for term in terms:
        sums = np.concatenate([sums - term, sums + term])
    return sums


def domain_weights(patterns: np.ndarray, bits: int, bias: float) -> np.ndarray:
    """P_σ of every domain that holds a coupling vector.

    A coupling is Σ_b 2^b·s_b, one of ±1, ±3, ..., and its K signs s_b are independent with mean `bias`.
    """
    terms = np.kron(patterns.T, 2.0 ** np.arange(bits)[:, None])
    # A field is the sum over the first half of the bits plus that over the second, so two short lists do.
    low, high = _all_sums(terms[: len(terms) // 2]).T, _all_sums(terms[len(terms) // 2 :]).T
    codes = np.zeros(2 ** len(terms), np.int64)
    for mu in range(len(patterns)):
        codes <<= 1
        codes |= (high[mu][:, None] > -low[mu]).ravel()
        if mu % 32 == 31:  # renumber before the codes overflow
            codes = np.unique(codes, return_inverse=True)[1]
    if bias == 0:
        return np.unique(codes, return_counts=True)[1] / codes.size
    ones = np.arange(len(terms) + 1)
    prior = ((1 + bias) / 2) ** ones * ((1 - bias) / 2) ** ones[::-1]
    weights = prior[np.bitwise_count(np.arange(codes.size))]
    return np.bincount(np.unique(codes, return_inverse=True)[1], weights)


def information(bits: Any, bias: Any, n: Any, alpha: Any, draws: int, seed: int) -> xr.Dataset:
    """I and C_K, exact for each draw of Gaussian patterns, beside their ceilings."""

    def cell(bits: int, bias: float, n: int, alpha: float) -> dict[str, Any]:
        p = patterns_at(n, alpha)
        rng = np.random.default_rng(stream(seed, "resources", {N: n, P: p}))
        entropy, count = np.empty((2, draws))
        for i in range(draws):
            weights = domain_weights(rng.standard_normal((p, n)), bits, bias)
            entropy[i], count[i] = entr(weights).sum() / LN2, weights.size
        capacity, source = log_domains(n, p), n * bits * float(binary_entropy((1 + bias) / 2)) / LN2
        return {
            "p": np.int64(p),
            **estimate("information", entropy / n),
            **estimate("capacity_k", np.log2(count) / n),
            **estimate("storable", count * 0.5**p),
            "capacity": capacity / n,
            "source_entropy": source / n,
            "least_redundancy": (np.log2(count) - entropy).min(),
            "least_capacity_gap": min(capacity, n * bits) - np.log2(count.max()),
            "least_source_gap": source - entropy.max(),
        }

    return sweep(cell, {BITS: bits, BIAS: bias, N: n, ALPHA: alpha}, VARIABLES)
