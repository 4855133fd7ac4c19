"""The domains of translation-invariant couplings*, eq. (23): filters shifted round a ring of N inputs."""

from typing import Any

import numpy as np
import xarray as xr
from scipy.linalg import circulant

from thermolearn.core.keys import stream
from thermolearn.core.sweep import Variable, sweep
from thermolearn.models.dual_perceptron.parameters import FILTER, FILTERS, N
from thermolearn.models.dual_perceptron.science.arrangement import recount
from thermolearn.models.dual_perceptron.science.counting import count_domains
from thermolearn.models.dual_perceptron.science.results import PATTERNS

VARIABLES = {
    **PATTERNS,
    "fewest": Variable("fewest domains in a draw of the filters"),
    "most": Variable("most domains in a draw of the filters"),
    "unrestricted": Variable("number of domains of as many patterns in general position"),
}


def shifted_filters(shape: str, n: int, alpha: int, rng: np.random.Generator) -> np.ndarray:
    """All N shifts of each of α Gaussian filters, one pattern a row."""
    filters = rng.standard_normal((alpha, n))
    if shape == "symmetric":
        filters = filters + filters[:, -np.arange(n)]
    elif shape == "local":
        filters[:, 2:] = 0
    return np.vstack([circulant(one).T for one in filters])


def counts(filter: Any, n: Any, alpha: Any, draws: int, seed: int) -> xr.Dataset:
    """Count the domains plane by plane, which does not assume general position."""

    def cell(filter: str, n: int, alpha: int) -> dict[str, Any]:
        rng = np.random.default_rng(stream(seed, "filters", {N: n, FILTERS: alpha}))
        found = [recount(shifted_filters(filter, n, alpha, rng), "zero") for _ in range(draws)]
        return {
            "p": np.int64(alpha * n),
            "fewest": min(found),
            "most": max(found),
            "unrestricted": float(count_domains(n, alpha * n)),
        }

    return sweep(cell, {FILTER: filter, N: n, FILTERS: alpha}, VARIABLES)
