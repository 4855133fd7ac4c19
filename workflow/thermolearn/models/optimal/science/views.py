"""The two views of a best schedule that a study stores, so that each is one plain table."""

import xarray as xr

from thermolearn.core.sweep import Variable


def optimum(result: xr.Dataset) -> xr.Dataset:
    """What each schedule achieves."""
    return result.drop_dims(["share", "column"])


def schedules(result: xr.Dataset) -> xr.Dataset:
    """Each schedule over time."""
    t = result.table.sel(column="time", drop=True).assign_attrs(Variable("time").attrs)
    return result.assign(t=t)[["t", "nu", "error_course", "production_course"]]
