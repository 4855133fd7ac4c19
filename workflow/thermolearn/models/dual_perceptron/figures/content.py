"""Figures of the share of the capacity that learning and filters reach."""

import xarray as xr

from thermolearn.models.dual_perceptron.figures.shared import LOAD, MAX_SIZES, by_size, plot_measured
from thermolearn.plotting import marks
from thermolearn.plotting.colours import BLUE, GREEN, GREY, RED
from thermolearn.plotting.drawing import TableWith, drawing
from thermolearn.plotting.figure import StyledFigure
from thermolearn.plotting.labels import equals
from thermolearn.plotting.layout import panels
from thermolearn.plotting.view import subsampled

_FILTERS = {
    "generic": ("generic", {"color": BLUE, "marker": "o", "markersize": 2.5, "zorder": 4}),
    "symmetric": ("mirror-symmetric", {"color": RED, "marker": "s", "markersize": 5, **marks.OPEN_MARKER}),
    "local": ("two inputs wide", {"color": GREEN, "marker": "^"}),
}


@drawing(storage=TableWith("n", "alpha", "stored", "recalled"))
def stored(storage: xr.Dataset) -> StyledFigure:
    """The information stored about random labels, as a share of the capacity."""
    table = subsampled(storage, "n", MAX_SIZES)
    figure, (ax,) = panels()
    figure.describe(table)
    for row, size, props in by_size(table):
        figure.legend_line(size, **plot_measured(ax, row, "stored", scale=row.capacity, **props))
        plot_measured(ax, row, "recalled", scale=row.capacity, **props, **marks.OPEN_MARKER)
    figure.legend_line("all labels together", color=GREY, marker="o", linestyle="none")
    figure.legend_line("label by label", color=GREY, marker="o", linestyle="none", **marks.OPEN_MARKER)
    ax.axhline(1, **marks.GUIDE_LINE)
    ax.axvline(2, **marks.GUIDE_LINE)
    ax.set(xlabel=LOAD, ylabel="stored share of the capacity $I/C$", ylim=(0, 1.08))
    return figure


@drawing(filters=TableWith("filter", "n", "alpha", "most", "unrestricted"))
def filters(filters: xr.Dataset) -> StyledFigure:
    """The domains of shifted filters, as a share of those of unrestricted patterns."""
    table = subsampled(filters, "alpha", 3)
    figure, axes = panels(table.sizes["alpha"], sharey=True)
    figure.describe(table.drop_vars("filter"))
    for i, ax in enumerate(axes):
        for shape in table["filter"].values:
            row, (name, props) = table.isel(alpha=i).sel(filter=shape), _FILTERS[shape]
            span = [(row.most - row.fewest) / row.unrestricted, 0 * row.most]
            figure.legend_line(name, **marks.errorbars(ax, row.n, row.most / row.unrestricted, span, **props))
        ax.axhline(1, **marks.GUIDE_LINE)
        ax.set(title=equals(table.alpha[i]), xlabel="number of inputs $N$", ylim=(0, 1.08))
        ax.set_ylabel(r"share of the unrestricted $\Delta$")
        marks.integer_ticks(ax)
    return figure
