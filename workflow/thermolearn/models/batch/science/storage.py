"""What a student stores of random labels, which is all that it can learn at flip = 0.5."""

import numpy as np
import xarray as xr

from thermolearn.core.sweep import Variable
from thermolearn.learning.information import label_information
from thermolearn.learning.teacher import FLIP

OF_RANDOM_LABELS = {
    "stored_information": Variable("information stored about random labels, per weight", "nat"),
    "storage_efficiency": Variable("information stored about random labels, over the cost"),
}


def has_random_labels(table: xr.Dataset) -> bool:
    return FLIP.is_set_in(table) and bool((table.flip == FLIP.high).any())


def stored_information(training_error: xr.DataArray, load: xr.DataArray) -> xr.DataArray:
    """α·[ln 2 − S(ε_t)]. It is NaN at any other flip, where the labels are not independent of each other."""
    stored = xr.apply_ufunc(label_information, 1 - 2 * training_error) * load
    return stored.where(training_error.flip == FLIP.high)


def with_storage(table: xr.Dataset) -> xr.Dataset:
    """An equilibrium with the variables `OF_RANDOM_LABELS`, if some of its labels are random."""
    if not has_random_labels(table):
        return table
    stored = stored_information(table.training_error, table.alpha)
    values = stored, stored / table.cost.where(table.cost != 0, np.inf)  # without a force, the limit is 0
    described = zip(OF_RANDOM_LABELS.items(), values, strict=True)
    return table.assign({name: (one.dims, one.values, about.attrs) for (name, about), one in described})
