"""The figure of a committee over time, with simulated runs."""

from collections.abc import Iterator
from typing import Any

import xarray as xr

from thermolearn.learning import statuses
from thermolearn.models.committee.figures.shared import (
    HUES,
    committee_curves,
    committee_view,
    cost_of,
    describe,
    joined,
    measure_of,
    parts_along,
    without_matrices,
)
from thermolearn.plotting import labels, marks
from thermolearn.plotting.colours import MARKERS, shades
from thermolearn.plotting.curves import mean_over_runs
from thermolearn.plotting.drawing import TableWith, drawing
from thermolearn.plotting.figure import StyledFigure
from thermolearn.plotting.layout import panels
from thermolearn.plotting.view import View, matching, subsampled, view

_LABELS = {
    "error": labels.QUANTITIES["error"],
    "specialisation": "specialisation $d$",
    "weight_information": "weight information $I_G$ (nats)",
}


@drawing(course=TableWith("t", "phase", "path_cost"), ensemble=TableWith("t", "n", "specialisation", "heat"))
def cost_course(
    course: xr.Dataset,
    ensemble: xr.Dataset | None = None,
    *,
    curves: str | None = None,
    measure: str | None = None,
) -> StyledFigure:
    """A committee's error, information and cost over time, with simulated runs if there are any."""
    chosen = measure_of(course, measure)
    shown = committee_view(course.assign(cost=cost_of(course, chosen)), "t", curves, max_curves=4)
    words = _LABELS | {"cost": labels.cost(chosen)}
    names = [name for name in words if name == "error" or shown.data[name].notnull().any()]
    figure, axes = panels(len(names), sharex=True)
    describe(figure, shown.data)
    for i, (row, text, colour) in enumerate(committee_curves(shown)):
        for ax, name in zip(axes, names, strict=True):
            props = marks.line(ax, row.t, row[name], color=colour)
        figure.legend_line(text or r"$N\to\infty$", **props)
        marks.mark_statuses(axes[0], row.t, row.status.where(row.error.isnull(), statuses.OK), colour, i)
    for runs, text, props in _simulated_parts(shown, ensemble) if ensemble else ():
        for ax, name in zip(axes, names, strict=True):
            if name in runs:
                marks.errorbars(
                    ax, runs.t_simulated, runs[name], runs[f"{name}_se"], **props, **marks.OPEN_MARKER
                )
        figure.legend_line(text, linestyle="none", **props, **marks.OPEN_MARKER)
    if ensemble and mean_over_runs(without_matrices(ensemble)).runs_stopped.any():
        figure.remarks.append("no mean is drawn once a run has run away")
    for ax, name in zip(axes, names, strict=True):
        marks.set_x_axis(ax, shown.data.t)
        ax.set_ylabel(words[name])
    if not (shown.data.error <= 0).any():
        axes[0].set_yscale("log")
    return figure


def _simulated_parts(shown: View, ensemble: xr.Dataset) -> Iterator[tuple[xr.Dataset, str, dict[str, Any]]]:
    """Yield the means of the runs for each curve and each N, with their label and their properties.

    If the curves differ in R0 and the runs have an R0 of their own, the runs belong to no one curve. They are
    then coloured by N, the largest like the smallest R0, since a chance overlap of 1/√N acts as their R0.
    """
    ensemble = subsampled(mean_over_runs(without_matrices(ensemble)), "n", 3)
    by_size = shown.series == "R0" and "R0" not in ensemble.dims
    whole = View(shown.data.isel(R0=0), "t", None) if by_size else shown
    for i, (row, text, colour) in enumerate(committee_curves(whole)):
        own_seed = "R0" not in ensemble.dims
        if (runs := matching(ensemble, row.drop_vars("R0", errors="ignore") if own_seed else row)) is None:
            continue
        runs = view(runs, "t", max_curves=1, keep=["n"]).data
        seed = labels.equals(runs.R0) if "R0" in runs.coords and (own_seed or shown.series != "R0") else ""
        sizes = list(parts_along(runs, "n"))
        colours = (
            shades(len(sizes), HUES[i % len(HUES)] if text else None)[::-1]
            if by_size
            else [colour] * len(sizes)
        )
        for (part, size), shade, marker in zip(sizes, colours, MARKERS, strict=False):
            yield part, joined(text, size, seed), {"color": shade, "marker": marker}
