"""Measurements on random patterns that test the counts of Sec. 2.2."""

import math
from typing import Any

import numpy as np
import xarray as xr

from thermolearn.core.keys import stream
from thermolearn.core.sweep import Variable, sweep
from thermolearn.models.dual_perceptron.parameters import ALPHA, ENTRIES, THRESHOLD, N, P, patterns_at
from thermolearn.models.dual_perceptron.science.arrangement import domains, recount
from thermolearn.models.dual_perceptron.science.counting import count_domains
from thermolearn.models.dual_perceptron.science.cover import separable_share
from thermolearn.models.dual_perceptron.science.results import PATTERNS, estimate, with_errors
from thermolearn.models.dual_perceptron.science.separation import widest

MAX_RECOUNT = 5000  # domains; the second method is ten times slower than the first

COUNTS = {
    **with_errors(enumerated=Variable("mean number of domains found by enumeration")),
    "enumerated_min": Variable("fewest domains in a draw"),
    "enumerated_max": Variable("most domains in a draw"),
    "recounted": Variable(f"domains of the first Gaussian draw, plane by plane; NaN above {MAX_RECOUNT:,}"),
    "general_position": Variable("number of domains in general position, for this threshold"),
    "equation_5": Variable("number of domains by equation (5)"),
}
SEPARABILITY = {
    **PATTERNS,
    **with_errors(
        separable=Variable("share of random labellings that are separable"),
        margin=Variable("mean largest margin of the separable labellings"),
    ),
    "separable_exact": Variable("probability of separability, Δ/2^p"),
}


def counts(n: Any, p: Any, threshold: Any, entries: Any, draws: int, seed: int) -> xr.Dataset:
    """Enumerate the domains of random patterns, beside the formulas."""

    def cell(n: int, p: int, threshold: str, entries: str) -> dict[str, float]:
        rng = np.random.default_rng(stream(seed, "counts", {N: n, P: p}))

        def draw() -> np.ndarray:
            patterns = rng.standard_normal((p, n))
            return np.sign(patterns) if entries == "binary" else patterns

        first = draw()
        found = [len(domains(draw() if i else first, threshold)) for i in range(draws)]
        count_again = entries == "gaussian" and found[0] <= MAX_RECOUNT
        return {
            **estimate("enumerated", found),
            "enumerated_min": min(found),
            "enumerated_max": max(found),
            "recounted": recount(first, threshold) if count_again else math.nan,
            "general_position": float(count_domains(n, p, threshold)),
            "equation_5": float(count_domains(n, p, "fixed")),
        }

    return sweep(cell, {N: n, P: p, THRESHOLD: threshold, ENTRIES: entries}, COUNTS)


def separability(n: Any, alpha: Any, draws: int, seed: int) -> xr.Dataset:
    """Try to separate random labels on Gaussian patterns. Signed by such labels, they are still Gaussian."""

    def cell(n: int, alpha: float) -> dict[str, Any]:
        p = patterns_at(n, alpha)
        rng = np.random.default_rng(stream(seed, "separability", {N: n, P: p}))
        margins = []
        for _ in range(draws):
            rows = rng.standard_normal((p, n))
            if (couplings := widest(rows)) is not None:
                margins.append((rows @ couplings).min())
        # Agresti and Coull's standard error, which does not vanish when all draws agree.
        centre = (len(margins) + 2) / (draws + 4)
        return {
            "p": np.int64(p),
            "separable": len(margins) / draws,
            "separable_se": math.sqrt(centre * (1 - centre) / (draws + 4)),
            "separable_exact": separable_share(n, p),
            **estimate("margin", margins),
        }

    return sweep(cell, {N: n, ALPHA: alpha}, SEPARABILITY)


def add_crossing(table: xr.Dataset) -> xr.Dataset:
    """Add α_c for each n: where the measured probability of separability falls through ½."""
    found = np.array([_crossing(table.isel(n=i)) for i in range(table.sizes["n"])])
    variables = with_errors(alpha_c=Variable("load at which the measured separability is ½"))
    for (name, variable), values in zip(variables.items(), found.T, strict=True):
        table[name] = ("n", values, variable.attrs)
    return table


def _crossing(row: xr.Dataset) -> tuple[float, float]:
    """By linear interpolation between the neighbours of the first crossing; NaN if the grid has none."""
    p, first = np.unique(row.p, return_index=True)
    load, share, se = p / int(row.n), row.separable.values[first], row.separable_se.values[first]
    for i in np.flatnonzero((share[:-1] >= 0.5) & (share[1:] < 0.5))[:1]:
        fall, width = share[i] - share[i + 1], load[i + 1] - load[i]
        way = (share[i] - 0.5) / fall
        slope = -np.diff(row.separable_exact.values[first])[i] / width  # the measured one is noisy
        return load[i] + way * width, math.hypot((1 - way) * se[i], way * se[i + 1]) / slope
    return math.nan, math.nan
