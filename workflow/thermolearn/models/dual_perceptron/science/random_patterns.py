"""Test the counts of Sec. 2.2 on random patterns: enumerate their domains, and separate random labels."""

import math
from typing import Any

import numpy as np
import xarray as xr

from thermolearn.core.keys import stream
from thermolearn.core.statistics import share_error
from thermolearn.core.sweep import Variable, sweep
from thermolearn.models.dual_perceptron.parameters import ALPHA, ENTRIES, THRESHOLD, N, P, patterns_at
from thermolearn.models.dual_perceptron.science.arrangement import domains, recount
from thermolearn.models.dual_perceptron.science.counting import count_domains
from thermolearn.models.dual_perceptron.science.cover import separable_share
from thermolearn.models.dual_perceptron.science.results import PATTERNS, estimate, with_errors
from thermolearn.models.dual_perceptron.science.separation import max_margin

MAX_RECOUNT = 5000  # more domains are not counted again, since `by_splitting` is ten times slower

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
            if (couplings := max_margin(rows)) is not None:
                margins.append((rows @ couplings).min())
        return {
            "p": np.int64(p),
            "separable": len(margins) / draws,
            "separable_se": share_error(len(margins), draws),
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
    """α_c and its standard error, by linear interpolation at the first crossing; NaN if there is none.

    The error includes that of the interpolation, which is known from the exact curve, whose α_c is 2.
    """
    p, first = np.unique(row.p, return_index=True)
    load, share, se = p / int(row.n), row.separable.values[first], row.separable_se.values[first]
    for i in np.flatnonzero((share[:-1] >= 0.5) & (share[1:] < 0.5))[:1]:
        fall, width = share[i] - share[i + 1], load[i + 1] - load[i]
        fraction = (share[i] - 0.5) / fall
        exact = row.separable_exact.values[first]
        slope = (exact[i] - exact[i + 1]) / width  # the measured slope is noisy
        scatter = math.hypot((1 - fraction) * se[i], fraction * se[i + 1]) / slope
        return load[i] + fraction * width, math.hypot(scatter, load[i] + (exact[i] - 0.5) / slope - 2)
    return math.nan, math.nan
