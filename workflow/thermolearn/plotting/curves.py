"""The curves of a view: one for each algorithm and each value of the series, with its look and its name."""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray as xr

from thermolearn.core.parameter import COPY
from thermolearn.plotting.colours import MARKERS, algorithm_colours, shades
from thermolearn.plotting.view import View, matching
from thermolearn.plotting.words import algorithm_labels, equals


@dataclass(frozen=True)
class Curve:
    """`colour` is a shade of `algorithm_colour`, and `setting` the value of the series in words, if any."""

    data: xr.Dataset
    algorithm: str
    title: str
    setting: str
    algorithm_colour: str
    colour: str
    marker: str

    @property
    def label(self) -> str:
        return f"{self.title}, {self.setting}" if self.setting else self.title

    @property
    def look(self) -> dict[str, Any]:
        return {"color": self.colour, "marker": self.marker}

    def within(self, table: xr.Dataset | None) -> xr.Dataset | None:
        """The same curve in another table, such as a simulation; None if that does not have it."""
        return None if table is None else matching(table, self.data)


def curves_of(shown: View) -> list[Curve]:
    """An algorithm that lacks the series' parameter has one curve."""
    data, series = shown.data, shown.series
    curves: list[Curve] = []
    titles = algorithm_labels(data.algorithm)
    for name, colour in algorithm_colours(data.algorithm).items():
        own = data.sel(algorithm=name)
        if series is None:
            rows = [(own, "")]
        elif shown.series_is_own and series not in own_parameters(own):
            rows = [(own.isel({series: 0}), "")]
        else:
            rows = [(own.isel({series: i}), equals(own[series][i])) for i in range(own.sizes[series])]
        for i, ((row, setting), shade) in enumerate(zip(rows, shades(len(rows), colour), strict=True)):
            place = i if series and not shown.series_is_own else len(curves)
            curves.append(
                Curve(row, name, titles[name], setting, colour, shade, MARKERS[place % len(MARKERS)])
            )
    return curves


def own_parameters(own: xr.Dataset) -> list[str]:
    """Among the formulas' parameters, those that this one algorithm has."""
    return json.loads(own[COPY].attrs["own"])[own.algorithm.item()]


def is_constant(curve: Curve, x: str | None) -> bool:
    """Whether x is a parameter that the algorithm lacks, so that all its points are one."""
    data = curve.data
    return COPY in data.coords and x in data[COPY].dims and x not in own_parameters(data)


def means(runs: xr.Dataset) -> xr.Dataset:
    """Runs as a library call returns them, as means with standard errors. A summary stays as it is."""
    if "run" not in runs.dims:
        return runs
    count, summary = runs.sizes["run"], runs.drop_dims("run")
    for name, values in runs.data_vars.items():
        if "run" in values.dims and values.dtype.kind == "f":
            summary[name] = mean = values.mean("run", skipna=False)
            spread = values.std("run", ddof=1, skipna=False) if count > 1 else mean * np.nan
            summary[f"{name}_se"] = spread / np.sqrt(count)
    stopped = ~runs.status.isin(["ok", "zero_temperature"])
    summary["status"] = runs.status.isel(run=stopped.argmax("run"), drop=True).drop_vars(
        "run", errors="ignore"
    )
    return summary.assign(runs_stopped=stopped.sum("run")).assign_attrs(runs=count)
