"""The data behind the report's efficiency maps, in which a reader can pick a cell."""

import json
from collections.abc import Mapping
from typing import Any

import xarray as xr

from thermolearn.learning import statuses
from thermolearn.learning.measures import CLOSURE, EXACT
from thermolearn.models.online.figures.tables import long_time_table, map_view, measure_in
from thermolearn.plotting.labels import algorithm_labels, plain
from thermolearn.plotting.view import selected


def efficiency_maps(
    efficiency: xr.Dataset,
    x: str | None = None,
    curves: str | None = None,
    select: Mapping[str, Any] | None = None,
    measure: str | None = None,
) -> xr.Dataset:
    """The efficiencies, error and status of each cell, with the dimensions (algorithm, y, x).

    The figure's own efficiency comes first. The true one and the closure's follow, as far as there are any.
    """
    x, curves = (name if name in efficiency.dims else None for name in (x, curves))
    part = map_view(selected(long_time_table().normalised(efficiency), select or {}), x, curves)
    data = part.data.transpose("algorithm", part.series, part.x)
    numbers = {
        f"{one.adjective} efficiency": data[one.efficiency]
        for one in (measure_in(data, measure), EXACT, CLOSURE)
        if one.efficiency in data.data_vars
    }
    planes = xr.Dataset(numbers).assign(
        error=data.error, status=_status(data), grey=data.status == statuses.RUNAWAY
    )
    return planes.assign_coords(algorithm=_titles(data.algorithm))


def _titles(algorithms: xr.DataArray) -> list[str]:
    """The figure's titles. A label of the user's own is followed by the name that the tables have."""
    own = json.loads(algorithms.attrs.get("labels", "{}"))
    titles = algorithm_labels(algorithms)
    return [f"{plain(title)} ({name})" if name in own else plain(title) for name, title in titles.items()]


def _status(cells: xr.Dataset) -> xr.DataArray:
    """The cell's status, or a failed closure or bound. It adds why the true value alone is missing."""
    status = cells.status.astype(object)
    status = status.where(cells.closure_ok | (status != statuses.STEADY), statuses.CLOSURE_FAILS)
    if "bound_ok" in cells.data_vars:
        status = status.where(cells.bound_ok | (status != statuses.STEADY), statuses.BOUND_FAILS)
    if "exact_status" in cells.data_vars:
        exact = cells.exact_status.astype(object)
        is_told = (exact == statuses.SOLVED) | (exact == cells.status)
        status = status.where(is_told, status + ", no true value: " + exact)
    return status
