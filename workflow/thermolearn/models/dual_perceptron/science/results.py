"""Labelled results: curves over α, and means with their standard errors."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from thermolearn.core.signature import Numbers
from thermolearn.core.statistics import estimate_mean
from thermolearn.core.sweep import Variable
from thermolearn.models.dual_perceptron.parameters import ALPHA

LN2 = math.log(2)
PER_COUPLING = "bit/coupling"
PATTERNS = {"p": Variable("number of patterns")}


def over_alpha(
    function: Callable[[float], float], alpha: Numbers, name: str, variable: Variable
) -> float | xr.DataArray:
    """A float for one α, and a DataArray along `alpha` for a sequence."""
    axis = ALPHA.axis(alpha)
    values = [float(function(value)) for value in axis.values]
    if axis.scalar:
        return values[0]
    coords = {"alpha": ("alpha", list(axis.coords["alpha"]), ALPHA.attrs)}
    return xr.DataArray(values, coords, "alpha", name, variable.attrs)


def estimate(name: str, samples: ArrayLike) -> dict[str, float]:
    """The mean as `name` and its standard error as `name`_se; NaN from fewer than two samples."""
    values = np.asarray(samples, float)
    if len(values) < 2:
        return {name: math.nan, f"{name}_se": math.nan}
    mean, _, error = estimate_mean(values)
    return {name: mean, f"{name}_se": error}


def with_errors(**variables: Variable) -> dict[str, Variable]:
    """Each variable, and its standard error."""
    errors = {f"{k}_se": Variable(f"standard error of {k}", v.units, v.dims) for k, v in variables.items()}
    return variables | errors


def as_dataset(values: Mapping[str, Any], variables: Mapping[str, Variable]) -> xr.Dataset:
    """The values as a dataset, with the dimensions and attributes of their `variables`."""
    return xr.Dataset({k: (variables[k].dims, value, variables[k].attrs) for k, value in values.items()})
