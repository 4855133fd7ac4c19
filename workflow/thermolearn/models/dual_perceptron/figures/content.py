"""Figures of the share of the capacity that learning and filters reach."""

import xarray as xr

from thermolearn.models.dual_perceptron.figures.shared import LOAD, MOST_SIZES, measured, sizes
from thermolearn.plotting import marks
from thermolearn.plotting.colours import BLUE, GREEN, GREY, RED
from thermolearn.plotting.drawing import Holds, drawing
from thermolearn.plotting.sheet import Sheet, panels
from thermolearn.plotting.view import thinned
from thermolearn.plotting.words import equals

_FILTERS = {
    "generic": ("generic", {"color": BLUE, "marker": "o", "markersize": 2.5, "zorder": 4}),
    "symmetric": ("mirror-symmetric", {"color": RED, "marker": "s", "markersize": 5, **marks.OPEN}),
    "local": ("two inputs wide", {"color": GREEN, "marker": "^"}),
}


@drawing(storage=Holds("n", "alpha", "stored", "recalled"))
def stored(storage: xr.Dataset) -> Sheet:
    """The information stored about random labels, as a share of the capacity."""
    table = thinned(storage, "n", MOST_SIZES)
    figure, (ax,) = panels()
    figure.describe(table)
    for row, size, look in sizes(table):
        figure.key(size, **measured(ax, row, "stored", scale=row.capacity, **look))
        measured(ax, row, "recalled", scale=row.capacity, **look, **marks.OPEN)
    figure.key("all labels together", color=GREY, marker="o", linestyle="none")
    figure.key("label by label", color=GREY, marker="o", linestyle="none", **marks.OPEN)
    ax.axhline(1, **marks.GUIDE)
    ax.axvline(2, **marks.GUIDE)
    ax.set(xlabel=LOAD, ylabel="stored share of the capacity $I/C$", ylim=(0, 1.08))
    return figure


@drawing(filters=Holds("filter", "n", "alpha", "most", "unrestricted"))
def filters(filters: xr.Dataset) -> Sheet:
    """The domains of shifted filters, as a share of those of unrestricted patterns."""
    table = thinned(filters, "alpha", 3)
    figure, axes = panels(table.sizes["alpha"], sharey=True)
    figure.describe(table.drop_vars("filter"))
    for i, ax in enumerate(axes):
        for shape in table["filter"].values:
            row, (name, look) = table.isel(alpha=i).sel(filter=shape), _FILTERS[shape]
            span = [(row.most - row.fewest) / row.unrestricted, 0 * row.most]
            figure.key(name, **marks.points(ax, row.n, row.most / row.unrestricted, span, **look))
        ax.axhline(1, **marks.GUIDE)
        ax.set(title=equals(table.alpha[i]), xlabel="number of inputs $N$", ylim=(0, 1.08))
        ax.set_ylabel(r"share of the unrestricted $\Delta$")
        marks.whole_ticks(ax)
    return figure
