"""Split the result of `best_schedule` into the two tables that a study stores, each with one plain shape."""

import xarray as xr

from thermolearn.core.sweep import Variable
from thermolearn.learning.measures import MEASURES


def optimum(result: xr.Dataset) -> xr.Dataset:
    """What each schedule achieves."""
    return result.drop_dims(["share", "column"])


def schedules(result: xr.Dataset) -> xr.Dataset:
    """Each schedule over time."""
    t = result.table.sel(column="time", drop=True).assign_attrs(Variable("time").attrs)
    productions = (f"production_course{measure.suffix}" for measure in MEASURES.values())
    return result.assign(t=t)[["t", "nu", "error_course", *productions]]
