"""The figures of many classes. An algorithm has its panels, and a number of classes its curve."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes

from thermolearn.learning import statuses
from thermolearn.learning.measures import CLOSURE, Measure, first_available
from thermolearn.models.online.figures.tables import cost_of, note_substitute
from thermolearn.plotting import labels, marks
from thermolearn.plotting.colours import DOTTED, MARKERS, shades
from thermolearn.plotting.curves import mean_over_runs
from thermolearn.plotting.drawing import TableWith, drawing
from thermolearn.plotting.figure import StyledFigure
from thermolearn.plotting.layout import panel_grid, panels
from thermolearn.plotting.view import View, matching, subsampled, view

_MAX_CURVES, _MAX_SIZES = 6, 3


def _class_view(table: xr.Dataset, x: str | None, curves: str | None) -> View:
    """Unless the user chooses otherwise, the curves are the numbers of classes."""
    if curves is None and x != "classes" and table.sizes["classes"] > 1:
        curves = "classes"
    shown = view(table, x, curves, max_curves=_MAX_CURVES, prefer=["nu"])
    return shown if shown.x else view(table, "nu", curves, max_curves=_MAX_CURVES)


def _curves(data: xr.Dataset, series: str | None) -> Iterator[tuple[xr.Dataset, str, str]]:
    """The data, the label and the colour of each curve."""
    rows = [data.isel({series: i}) for i in range(data.sizes[series])] if series else [data]
    for row, colour in zip(rows, shades(len(rows)), strict=True):
        yield row, labels.equals(row[series]) if series else r"$N\to\infty$", colour


def _trusted(row: xr.Dataset, ax: Axes, x: xr.DataArray, colour: str, place: int) -> xr.Dataset:
    """The curve without the cells that have a status, which are marked at the axis instead."""
    is_steady = row.status == statuses.STEADY
    marks.mark_statuses(ax, x, row.status.where(~is_steady, statuses.OK), colour, place)
    return row.where(is_steady)


def _ceiling(cells: xr.Dataset, measure: Measure) -> tuple[np.ndarray, np.ndarray]:
    """The cells' errors in rising order, and the efficiency at each if nothing avoidable were dissipated."""
    least_cost = cells.weight_information
    if measure is CLOSURE:  # a quench produces at least R²/(2V) in each mode
        modes = cells.classes - 1
        least_cost = least_cost + modes / 2 * np.expm1(2 * least_cost / modes)
    ceiling = (cells.information / least_cost).transpose(*cells.error.dims)
    errors, first = np.unique(cells.error, return_index=True)
    return errors, ceiling.values.ravel()[first]


@drawing(efficiency=TableWith("algorithm", "classes", "nu", "path_efficiency", "relaxation_rate"))
def class_efficiency(
    efficiency: xr.Dataset, *, x: str | None = None, curves: str | None = None, measure: str | None = None
) -> StyledFigure:
    """The efficiency against the error for several numbers of classes, under its ceiling."""
    chosen, shown = first_available(efficiency, measure), _class_view(efficiency, x, curves)
    titles = labels.algorithm_labels(shown.data.algorithm)
    figure, axes = panels(len(titles), aspect=1.0, sharex=True, sharey=True)
    figure.describe(shown.data)
    note_substitute(figure, measure, chosen)
    if (along := shown.data[shown.x]).size > 1:
        first, last = (labels.number(one.item()) for one in along[[0, -1]])
        figure.remarks.append(f"along each curve {labels.symbol(along)} rises from {first} (ring) to {last}")
    for i, (cells, text, colour) in enumerate(_curves(shown.data, shown.series)):
        for ax, algorithm in zip(axes, titles, strict=True):
            row = cells.sel(algorithm=algorithm)
            row = _trusted(row, ax, row.error, colour, i)
            props = marks.line(ax, row.error, row[chosen.efficiency], "o", color=colour)
            if along.size > 1:
                ax.plot(row.error[0], row[chosen.efficiency][0], color=colour, **marks.RING)
            if shown.x not in ("classes", "snr"):  # along these the ceiling is no function of the error
                ax.plot(*_ceiling(cells, chosen), color=colour, linestyle=DOTTED)
                figure.legend_note("ceiling at that error", linestyle=DOTTED)
        figure.legend_line(text, **props)
    for ax, title in zip(axes, titles.values(), strict=True):
        ax.set(title=title, xlabel=labels.QUANTITIES["error"], ylabel=labels.efficiency(chosen))
    if (shown.data[chosen.efficiency] > 0).all():
        axes[0].set_yscale("log")
    return figure


@drawing(
    course=TableWith("algorithm", "classes", "t", "path_cost"),
    ensemble=TableWith("algorithm", "classes", "t", "n", "weight_information", "heat"),
)
def class_course(
    course: xr.Dataset,
    ensemble: xr.Dataset | None = None,
    *,
    curves: str | None = None,
    measure: str | None = None,
) -> StyledFigure:
    """The error, the information in the weights and the cost of many classes over time, with any runs."""
    chosen = first_available(course, measure)
    shown = _class_view(course.assign(cost=cost_of(course, chosen)), "t", curves)
    words = {
        "error": labels.QUANTITIES["error"],
        "weight_information": "weight information $I_G$ (nats)",
        "cost": labels.cost(chosen),
    }
    titles = labels.algorithm_labels(shown.data.algorithm)
    figure, grid = panel_grid(len(words), len(titles))
    figure.describe(shown.data)
    note_substitute(figure, measure, chosen)
    for column, (algorithm, title) in zip(grid.T, titles.items(), strict=True):
        axes = dict(zip(words, column, strict=True))
        for i, (row, text, colour) in enumerate(_curves(shown.data.sel(algorithm=algorithm), shown.series)):
            trusted = _trusted(row, column[0], row.t, colour, i)
            for name, ax in axes.items():
                props = marks.line(ax, row.t, trusted[name], color=colour)
            figure.legend_line(text, **props)
            for runs, size, props in _runs(ensemble, row):
                for name in ("error", "weight_information"):
                    mean, error = runs[name], runs[f"{name}_se"]
                    marks.errorbars(axes[name], runs.t_simulated, mean, error, color=colour, **props)
                figure.legend_note(f"runs, {size}", **props)
        column[0].set_title(title)
        for name, ax in axes.items():
            marks.set_x_axis(ax, shown.data.t)
            ax.set_ylabel(words[name])
    return figure


def _runs(ensemble: xr.Dataset | None, row: xr.Dataset) -> Iterator[tuple[xr.Dataset, str, dict[str, Any]]]:
    """For each N, the means of the runs of this curve, with their label and their symbol."""
    if ensemble is None or (runs := matching(subsampled(ensemble, "n", _MAX_SIZES), row)) is None:
        return
    runs = view(mean_over_runs(runs), "t", max_curves=1, keep=["n"]).data
    for i, marker in zip(range(runs.sizes["n"]), MARKERS, strict=False):
        part = runs.isel(n=i)
        yield part, labels.equals(part.n), {"marker": marker, "linestyle": "none", **marks.OPEN_MARKER}
