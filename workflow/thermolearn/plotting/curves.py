"""Split a view into curves, one for each algorithm and each value of the series, and average runs."""

import json
from dataclasses import dataclass
from typing import Any

import xarray as xr

from thermolearn.core.parameter import COPY
from thermolearn.core.statistics import estimate_mean
from thermolearn.learning import statuses
from thermolearn.plotting.colours import MARKERS, algorithm_colours, shades
from thermolearn.plotting.labels import algorithm_labels, equals
from thermolearn.plotting.view import View, matching


@dataclass(frozen=True)
class Curve:
    """One curve's data and appearance.

    `title` is the algorithm's label and `setting` the value of the series, as in "k = 1", if there is one.
    `colour` is a shade of `algorithm_colour`.
    """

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
    def props(self) -> dict[str, Any]:
        return {"color": self.colour, "marker": self.marker}

    def select_from(self, table: xr.Dataset | None) -> xr.Dataset | None:
        """Select the same curve in another table, such as a simulation. None if that table lacks it."""
        return None if table is None else matching(table, self.data)


def curves_of(shown: View) -> list[Curve]:
    """The curves of a view. An algorithm that lacks the series' parameter has just one."""
    data, series = shown.data, shown.series
    curves: list[Curve] = []
    titles = algorithm_labels(data.algorithm)
    for name, colour in algorithm_colours(data.algorithm).items():
        of_algorithm = data.sel(algorithm=name)
        if series is None:
            rows = [(of_algorithm, "")]
        elif shown.series_in_formula and series not in formula_parameters(of_algorithm):
            rows = [(of_algorithm.isel({series: 0}), "")]
        else:
            rows = [
                (of_algorithm.isel({series: i}), equals(of_algorithm[series][i]))
                for i in range(of_algorithm.sizes[series])
            ]
        for i, ((row, setting), shade) in enumerate(zip(rows, shades(len(rows), colour), strict=True)):
            marker_index = i if series and not shown.series_in_formula else len(curves)
            curves.append(
                Curve(row, name, titles[name], setting, colour, shade, MARKERS[marker_index % len(MARKERS)])
            )
    return curves


def formula_parameters(of_algorithm: xr.Dataset) -> list[str]:
    """The names of the parameters in the formula of this one algorithm."""
    return json.loads(of_algorithm[COPY].attrs["own"])[of_algorithm.algorithm.item()]


def is_constant(curve: Curve, x: str | None) -> bool:
    """Whether x is a parameter that the curve's algorithm lacks, so that all its points are equal."""
    data = curve.data
    return COPY in data.coords and x in data[COPY].dims and x not in formula_parameters(data)


def mean_over_runs(runs: xr.Dataset) -> xr.Dataset:
    """Reduce the dimension `run` to means and standard errors. A table without it is returned as it is."""
    if "run" not in runs.dims:
        return runs
    count, summary = runs.sizes["run"], runs.drop_dims("run")
    for name, values in runs.data_vars.items():
        if "run" in values.dims and values.dtype.kind == "f":
            summary[name], _, summary[f"{name}_se"] = estimate_mean(values, "run")
    stopped = ~runs.status.isin([statuses.OK, statuses.ZERO_TEMPERATURE])
    summary["status"] = runs.status.isel(run=stopped.argmax("run"), drop=True).drop_vars(
        "run", errors="ignore"
    )
    return summary.assign(runs_stopped=stopped.sum("run")).assign_attrs(runs=count)
