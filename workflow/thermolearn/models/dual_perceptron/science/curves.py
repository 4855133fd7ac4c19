"""The large-N theory on a fine grid of α, for tables and figures."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import xarray as xr

from thermolearn.core.sweep import Variable, sweep
from thermolearn.learning.information import error_of_signal, generalisation_error
from thermolearn.models.dual_perceptron.parameters import ALPHA, FIELD_NOISE, FLIP, N, patterns_at
from thermolearn.models.dual_perceptron.science import binary, cover, replica
from thermolearn.models.dual_perceptron.science.results import PER_COUPLING, as_dataset

VARIABLES = {
    "capacity": cover.CAPACITY,
    "finite_capacity": Variable("capacity C/N at zero threshold and p = αN, rounded", PER_COUPLING),
    "rounded_alpha": Variable("p/N after rounding"),
    "separable": Variable("probability that random labels are separable"),
    "margin": Variable("largest margin κ for random labels and large N"),
    "error_floor": Variable("least share of errors on random labels that the capacity allows"),
    "error_symmetric": Variable("least share of errors under replica symmetry, which is not exact"),
    "information": replica.INFORMATION,
    "redundancy": Variable("redundancy c(α) − i(α)", PER_COUPLING),
    "random_label_entropy": replica.RANDOM_LABELS,
    "q": replica.OVERLAP,
    "bayes_error": Variable("decoding error of the posterior mean"),
    "gibbs_error": Variable("decoding error of a random point of the domain"),
    "hebb_error": Variable("decoding error of Hebb's rule"),
    "binary_information": Variable("typical information of binary inputs", PER_COUPLING),
    "binary_capacity": Variable(
        "capacity for binary inputs; conjectured between the thresholds", PER_COUPLING
    ),
    "alpha_binary_capacity": Variable("load up to which the capacity for binary couplings is α"),
    "alpha_binary_information": Variable("load from which binary inputs are transmitted whole"),
}


def _grid(top: float, extra: Sequence[float] = (), points: int = 100) -> list[float]:
    """Even steps of α up to `top`, with steps of at most 0.1 up to α = 4, and the `extra` values."""
    values = np.concatenate([np.linspace(0, top, points + 1), np.linspace(0, min(top, 4), 41), extra])
    return np.unique(values[values <= top].round(10)).tolist()


def capacity(top: float, n: Sequence[int] = ()) -> xr.Dataset:
    """c(α) and what follows from it, up to α = `top`; and the same at each finite n."""

    def large(alpha: float) -> dict[str, float]:
        return {
            "capacity": cover.limit(alpha),
            "margin": replica.largest_margin(alpha),
            "error_floor": cover.error_floor(alpha),
            "error_symmetric": replica.symmetric_error(alpha),
        }

    def finite(n: int, alpha: float) -> dict[str, float]:
        p = patterns_at(n, alpha)
        share = cover.separable_share(n, p)
        return {"rounded_alpha": p / n, "finite_capacity": cover.log_domains(n, p) / n, "separable": share}

    grid = _grid(top, np.linspace(1.5, 2.5, 51).tolist())  # separability is lost around α = 2
    table = sweep(large, {ALPHA: grid}, VARIABLES)
    return table.merge(sweep(finite, {N: n, ALPHA: grid}, VARIABLES)) if n else table


def information(top: float, flip: Any = 0, field_noise: Any = 0) -> xr.Dataset:
    """i(α), l(α) and the decoding errors."""

    def cell(alpha: float, flip: float, field_noise: float) -> dict[str, Any]:
        bits, q = replica.gaussian_saddle(alpha, flip=flip, field_noise=field_noise)
        signal = (1 - 2 * flip) ** 2 / (1 + field_noise**2)
        return {
            "capacity": cover.limit(alpha),
            "information": bits,
            "redundancy": cover.limit(alpha) - bits,
            "random_label_entropy": math.nan if flip or field_noise else replica.gardner_saddle(alpha)[0],
            "q": q,
            "bayes_error": generalisation_error(math.sqrt(q)),
            "gibbs_error": generalisation_error(q),
            "hebb_error": error_of_signal(math.sqrt(2 * signal * alpha / math.pi)),
        }

    near_divergence = [1.85, 1.93, 1.95, 1.97, 1.99]  # l(α) falls to −∞ at α = 2
    return sweep(cell, {ALPHA: _grid(top, near_divergence), FLIP: flip, FIELD_NOISE: field_noise}, VARIABLES)


def binary_couplings(top: float) -> xr.Dataset:
    """Capacity and information for binary couplings, and their two thresholds."""

    def cell(alpha: float) -> dict[str, float]:
        return {
            "binary_information": binary.binary_information(alpha),
            "binary_capacity": binary.binary_capacity(alpha),
        }

    first, second = binary.freezing(0).alpha, binary.freezing(1).alpha
    thresholds = as_dataset({"alpha_binary_capacity": first, "alpha_binary_information": second}, VARIABLES)
    return sweep(cell, {ALPHA: _grid(top, [first, second], 40)}, VARIABLES).merge(thresholds)
