"""The mean of independent samples, and how well it is known."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import xarray as xr

from thermolearn.core.sweep import Variable


class Estimate(NamedTuple):
    """Numbers, arrays or DataArrays, as the samples were."""

    mean: Any
    spread: Any  # the standard deviation of one sample
    standard_error: Any  # of the mean


def estimate_mean(samples: np.ndarray | xr.DataArray, over: int | str = 0) -> Estimate:
    """Over an array's axis or a DataArray's dimension. A single sample has NaN for its spread and error.

    A NaN among the samples is never skipped: a mean over the rest would be biased.
    """
    if isinstance(samples, xr.DataArray):
        count, along = samples.sizes[over], dict[str, Any](dim=over, skipna=False)
    else:
        count, along = samples.shape[int(over)], {"axis": over}
    mean = samples.mean(**along)
    spread = samples.std(ddof=1, **along) if count > 1 else mean * math.nan
    return Estimate(mean, spread, spread / math.sqrt(count))


def means_beside_theory(
    runs: xr.Dataset, variables: Mapping[str, Variable], theory: xr.Dataset | None
) -> xr.Dataset:
    """Each variable's mean over runs, its standard error `*_se`, and any `*_theory` of the same cells."""
    summary = xr.Dataset(attrs={"runs": runs.sizes["run"]})
    for name, one in variables.items():
        mean, _, standard_error = estimate_mean(runs[name], "run")
        parts = [("", mean, ": mean over runs"), ("_se", standard_error, ": standard error of the mean")]
        if theory is not None and name in theory:
            parts.append(("_theory", theory[name], ", for N → ∞"))
        for suffix, values, words in parts:
            summary[name + suffix] = Variable(one.long_name + words, one.units).describe(values)
    return summary


def share_error(hits: int, count: int) -> float:
    """Agresti and Coull's standard error of the share hits/count. It does not vanish if all samples agree."""
    centre = (hits + 2) / (count + 4)
    return math.sqrt(centre * (1 - centre) / (count + 4))
