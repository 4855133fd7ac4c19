"""What is drawn inside a panel: axes scaled to their data, lines, error bars, bands and flagged cells."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import seaborn as sns
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from thermolearn.learning import statuses
from thermolearn.plotting import labels
from thermolearn.plotting.colours import GREY
from thermolearn.plotting.figure import figure_of

MAX_MARKED_POINTS = 12  # a curve with more points than this is a plain line
GUIDE_LINE: dict[str, Any] = {"color": GREY, "linewidth": 0.7, "zorder": 0}
OPEN_MARKER: dict[str, Any] = {"markerfacecolor": "white"}
RING: dict[str, Any] = {"marker": "o", "markersize": 8, "fillstyle": "none", "linestyle": "none"}
BAND: dict[str, Any] = {"alpha": 0.25, "linewidth": 0}

# An axis is logarithmic if its positive values span this factor, and if their median lies below this share
# of the largest. Evenly spaced values have their median near one half, so they keep a linear axis.
_MIN_LOG_SPAN = 25
_MAX_LOG_MEDIAN = 0.25


def scale_for(values: Any) -> dict[str, Any]:
    """Arguments for `set_xscale`: a log scale if the values crowd towards 0, or symlog if they include 0."""
    values = np.asarray(values, float)
    values = values[np.isfinite(values)]
    positive = values[values > 0]
    if positive.size < 3 or values.min() < 0 or positive.max() < _MIN_LOG_SPAN * positive.min():
        return {"value": "linear"}
    if np.median(positive) > _MAX_LOG_MEDIAN * positive.max():
        return {"value": "linear"}
    if positive.size == values.size:
        return {"value": "log"}
    return {"value": "symlog", "linthresh": 10 ** np.floor(np.log10(positive.min())), "linscale": 0.5}


def set_x_axis(ax: Axes, values: xr.DataArray) -> None:
    """Scale and label the horizontal axis for all of a coordinate, also where there is no result."""
    ax.update_datalim([(float(values.min()), 0), (float(values.max()), 0)], updatey=False)
    scale = scale_for(values)
    if scale["value"] != ax.get_xscale() or scale["value"] == "symlog":
        ax.set_xscale(**scale)
    ax.set_xlabel(labels.label(values))
    if scale["value"] == "symlog":
        ax.set_xlim(-0.2 * scale["linthresh"], 1.3 * float(values[np.isfinite(values)].max()))
    elif scale["value"] == "linear" and values.dtype.kind == "i":
        integer_ticks(ax)


def integer_ticks(ax: Axes) -> None:
    fewest = 2 if ax.dataLim.width >= 1 else 1
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=fewest, steps=[1, 2, 5, 10]))


def line(ax: Axes, x: Any, y: Any, marker: Any = "_", **props: Any) -> dict[str, Any]:
    """Draw a curve, and return its properties for the legend.

    All points get a marker if they are few and one is given. A point between two NaNs always gets one, since
    it would otherwise be invisible.
    """
    x, y = np.atleast_1d(x), np.atleast_1d(y)
    finite = np.pad(np.isfinite(y), 1)
    isolated = ~(finite[:-2] | finite[2:])
    mark_all = y.size <= MAX_MARKED_POINTS and marker != "_"
    marked = finite[1:-1] & (mark_all | isolated)
    if marked.any():
        props = {"marker": marker} | ({"markersize": 12} if marker == "_" else {}) | props
    ax.plot(x, y, markevery=list(marked), **props)
    return props


def errorbars(ax: Axes, x: Any, y: Any, error: Any, **props: Any) -> dict[str, Any]:
    """Draw symbols with error bars, and return their properties for the legend."""
    props = {"linestyle": "none", "marker": "o", "zorder": 3, **props}
    x, y, error = (np.atleast_1d(values) for values in (x, y, error))
    ax.errorbar(x, y, error, elinewidth=0.8, **props)
    return props


def band_over_runs(ax: Axes, values: xr.DataArray, x: str, **props: Any) -> None:
    """Draw the mean over the dimension `run` against `x`, with a band of one standard error."""
    # seaborn would average the runs that are left once one has stopped, which gives a biased mean.
    complete = values.dropna(x).reset_coords(drop=True).to_dataframe("y").reset_index()
    sns.lineplot(complete, x=x, y="y", errorbar="se", err_kws=BAND, ax=ax, **props)


def band(ax: Axes, x: Any, mean: Any, error: Any, colour: str) -> None:
    """Draw that band from a summary. seaborn cannot, since it needs the single runs."""
    ax.fill_between(x, mean - error, mean + error, color=colour, **BAND)


def mark_statuses(ax: Axes, x: Any, status: Any, colour: str, row: int = 0) -> None:
    """Mark the cells whose status is not ok. They may have no value, so the marks sit above the x axis.

    Each curve of a panel takes its own `row` of marks.
    """
    x, status = np.atleast_1d(x), np.atleast_1d(status)
    for reason in sorted(set(status) - {statuses.OK}):
        props: dict[str, Any] = {"marker": "x" if reason == statuses.COARSE else "+", "linestyle": "none"}
        flagged = x[status == reason]
        heights = np.full(flagged.size, 0.03 + 0.04 * row)  # as a share of the panel's height
        ax.set_ymargin(max(ax.get_ymargin(), 0.1 + 0.06 * row))
        ax.update_datalim([(value, 0) for value in flagged], updatey=False)
        ax.plot(flagged, heights, transform=ax.get_xaxis_transform(), color=colour, **props)
        figure_of(ax).legend_note(f"at the axis: {labels.status(reason)}", color=colour, **props)


def set_map_axes(ax: Axes, x: xr.DataArray, y: xr.DataArray) -> tuple[np.ndarray, np.ndarray]:
    """Scale and label both axes for a map of a continuous quantity, and return the edges of its cells.

    Such a map is a `pcolormesh`. seaborn's `heatmap` makes all cells equally large, which would distort the
    quantity on an uneven grid, and could not share its axes with curves.
    """
    set_x_axis(ax, x)
    ax.set_yscale(**scale_for(y))
    if y.dtype.kind == "i" and ax.get_yscale() == "linear":
        ax.locator_params("y", integer=True)
    xs, ys = _cell_edges(ax.xaxis, x.values), _cell_edges(ax.yaxis, y.values)
    ax.set(ylabel=labels.label(y), xlim=xs[[0, -1]], ylim=ys[[0, -1]])
    return xs, ys


def _cell_edges(axis: Any, centres: np.ndarray) -> np.ndarray:
    """The edges lie halfway between the centres, as the axis's scale measures distance."""
    transform = axis.get_transform()
    x = transform.transform(centres.astype(float))
    return transform.inverted().transform(
        np.r_[1.5 * x[0] - x[1] / 2, (x[1:] + x[:-1]) / 2, 1.5 * x[-1] - x[-2] / 2]
    )


def fill_cells(ax: Axes, xs: np.ndarray, ys: np.ndarray, mask: np.ndarray, props: Mapping[str, Any]) -> None:
    """Fill or hatch the cells of a map where `mask` is true. Neighbours in a row become one rectangle."""
    strips = []
    for row, flags in enumerate(mask):
        for start, end in np.flatnonzero(np.diff(np.r_[False, flags, False])).reshape(-1, 2):
            strips.append(Rectangle((xs[start], ys[row]), xs[end] - xs[start], ys[row + 1] - ys[row]))
    ax.add_collection(PatchCollection(strips, linewidth=0, antialiased=False, rasterized=True, **props))
