"""Figures of the equilibrium of batch learning alone: curves along one axis, and a map over two."""

import xarray as xr
from matplotlib.colors import Normalize

from thermolearn.core.errors import InputError
from thermolearn.learning import statuses
from thermolearn.models.batch.figures.learning import EQUILIBRIUM, LABELS, quantities_of
from thermolearn.plotting import labels, marks
from thermolearn.plotting.colours import DASHED, GREY
from thermolearn.plotting.curves import curves_of
from thermolearn.plotting.drawing import drawing
from thermolearn.plotting.figure import StyledFigure
from thermolearn.plotting.layout import panels
from thermolearn.plotting.view import view


@drawing(equilibrium=EQUILIBRIUM)
def equilibrium(equilibrium: xr.Dataset, *, x: str | None = None, curves: str | None = None) -> StyledFigure:
    """Errors, cost and efficiency in the equilibrium of batch learning, after a quench and a slow ramp."""
    shown = view(equilibrium, x, curves, max_curves=3, prefer=["alpha", "nu"])
    if shown.x is None:
        shown = view(equilibrium, "alpha")
    first, second, _, last = quantities_of(shown.data)
    figure, axes = panels(4, sharex=True)
    figure.describe(shown.data)
    for i, curve in enumerate(curves_of(shown)):
        row, along = curve.data, curve.data[shown.x]
        for ax, name in zip(axes, (first, second, "cost", last), strict=True):
            props = marks.line(ax, along, row[name], **curve.props)
            marks.set_x_axis(ax, along)
            ax.set_ylabel(LABELS[name])
        figure.legend_line(curve.label, **props)
        props = marks.line(axes[2], along, row.sample_information, color=curve.colour, linestyle=DASHED)
        figure.legend_note("cost of a slow ramp", **props)
        marks.mark_statuses(axes[0], along, row.status, curve.colour, i)
    if (shown.data.cost > 0).any():
        axes[2].set_yscale("log")
    return figure


@drawing(equilibrium=EQUILIBRIUM)
def equilibrium_map(
    equilibrium: xr.Dataset, *, x: str | None = None, curves: str | None = None
) -> StyledFigure:
    """The efficiency of a quench to the equilibrium of batch learning, over two axes."""
    shown = view(equilibrium, x, curves, max_curves=max(equilibrium.sizes.values()), prefer=["alpha", "nu"])
    if shown.x is None or shown.series is None:
        raise InputError("a map needs two axes with several values each. Give lists for alpha and nu.")
    data, name = shown.data.transpose("algorithm", shown.series, shown.x), quantities_of(shown.data)[-1]
    titles = labels.algorithm_labels(data.algorithm)
    figure, axes = panels(len(titles), sharex=True, sharey=True)
    figure.describe(data)
    values = data[name].where(data.status == statuses.OK)
    norm = Normalize(0, float(values.fillna(0).max()) or 1)
    for ax, algorithm in zip(axes, titles, strict=True):
        xs, ys = marks.set_map_axes(ax, data[shown.x], data[shown.series])
        mesh = ax.pcolormesh(xs, ys, values.sel(algorithm=algorithm), norm=norm, rasterized=True)
        status = data.status.sel(algorithm=algorithm).values
        if reasons := sorted(set(status.flat) - {statuses.OK}):
            marks.fill_cells(ax, xs, ys, status != statuses.OK, {"facecolor": GREY})
            figure.legend_patch(" or ".join(map(labels.status, reasons)), facecolor=GREY)
        ax.set_title(titles[algorithm])
    figure.colorbar(mesh, ax=axes, label=LABELS[name], pad=0.02)
    return figure
