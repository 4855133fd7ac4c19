"""The mean of independent samples, and how well it is known."""

import math
from typing import Any, NamedTuple

import numpy as np
import xarray as xr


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
