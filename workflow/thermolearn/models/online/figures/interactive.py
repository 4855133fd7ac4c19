"""The efficiency maps of the report, in which a reader can pick a cell."""

from collections.abc import Mapping
from typing import Any

import xarray as xr

from thermolearn.models.online.figures.tables import plane
from thermolearn.plotting.view import selected
from thermolearn.plotting.words import label, plain


def efficiency_maps(
    efficiency: xr.Dataset,
    x: str | None = None,
    curves: str | None = None,
    select: Mapping[str, Any] | None = None,
) -> xr.Dataset:
    """A panel for each algorithm."""
    x, curves = (name if name in efficiency.dims else None for name in (x, curves))
    part = plane(selected(efficiency, select or {}), x, curves)
    data = part.data[["efficiency", "error", "status", "closure_ok"]].transpose(
        "algorithm", part.series, part.x
    )
    status = data.status.where(data.closure_ok | (data.status != "steady"), "closure fails")
    if "bound_ok" in part.data.data_vars:
        status = status.where(part.data.bound_ok | (status != "steady"), "bound fails")
    titled = {dim: data[dim].assign_attrs(long_name=plain(label(data[dim]))) for dim in (part.x, part.series)}
    return (
        data[["efficiency", "error"]]
        .assign(status=status, grey=data.status == "runaway")
        .assign_coords(titled)
    )
