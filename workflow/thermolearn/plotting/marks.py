"""What is drawn inside a panel: scales that follow from the data, lines, points and flags."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from thermolearn.plotting import words
from thermolearn.plotting.colours import GREY
from thermolearn.plotting.sheet import sheet_of

FEW = 12  # a curve with at most this many points shows them
GUIDE: dict[str, Any] = {"color": GREY, "linewidth": 0.7, "zorder": 0}
OPEN: dict[str, Any] = {"markerfacecolor": "white"}


def scale_for(values: Any) -> dict[str, Any]:
    """Arguments for `set_xscale`: logarithmic if the values crowd towards 0, with room for 0 itself."""
    values = np.asarray(values, float)
    values = values[np.isfinite(values)]
    positive = values[values > 0]
    if positive.size < 3 or values.min() < 0 or positive.max() < 25 * positive.min():
        return {"value": "linear"}
    if np.median(positive) > 0.25 * positive.max():
        return {"value": "linear"}
    if positive.size == values.size:
        return {"value": "log"}
    return {"value": "symlog", "linthresh": 10 ** np.floor(np.log10(positive.min())), "linscale": 0.5}


def horizontal(ax: Axes, values: xr.DataArray) -> None:
    """Scale and label the horizontal axis for all of a coordinate, also where there is no result."""
    ax.update_datalim([(float(values.min()), 0), (float(values.max()), 0)], updatey=False)
    scale = scale_for(values)
    if scale["value"] != ax.get_xscale() or scale["value"] == "symlog":
        ax.set_xscale(**scale)
    ax.set_xlabel(words.label(values))
    if scale["value"] == "symlog":
        ax.set_xlim(-0.2 * scale["linthresh"], 1.3 * float(values[np.isfinite(values)].max()))
    elif scale["value"] == "linear" and values.dtype.kind == "i":
        whole_ticks(ax)


def whole_ticks(ax: Axes) -> None:
    fewest = 2 if ax.dataLim.width >= 1 else 1
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=fewest, steps=[1, 2, 5, 10]))


def line(ax: Axes, x: Any, y: Any, marker: Any = "_", **look: Any) -> dict[str, Any]:
    """A curve. Its points show if they are few, or have no neighbour to join. Returns its look, for a key."""
    x, y = np.atleast_1d(x), np.atleast_1d(y)
    known = np.pad(np.isfinite(y), 1)
    few = y.size <= FEW and marker != "_"
    marked = known[1:-1] & (few | ~(known[:-2] | known[2:]))
    if marked.any():
        look = {"marker": marker} | ({"markersize": 12} if marker == "_" else {}) | look
    ax.plot(x, y, markevery=list(marked), **look)
    return look


def points(ax: Axes, x: Any, y: Any, error: Any, **look: Any) -> dict[str, Any]:
    """Symbols with error bars. Returns their look, for a key."""
    look = {"linestyle": "none", "marker": "o", "zorder": 3, **look}
    x, y, error = (np.atleast_1d(values) for values in (x, y, error))
    ax.errorbar(x, y, error, elinewidth=0.8, **look)
    return look


def flag(ax: Axes, x: Any, status: Any, colour: str, row: int = 0) -> None:
    """Cells whose status is not ok may have no value, so they are marked above the axis, a row a curve."""
    x, status = np.atleast_1d(x), np.atleast_1d(status)
    for word in sorted(set(status) - {"ok"}):
        look: dict[str, Any] = {"marker": "x" if word == "coarse" else "+", "linestyle": "none"}
        flagged = x[status == word]
        heights = np.full(flagged.size, 0.03 + 0.04 * row)
        ax.set_ymargin(max(ax.get_ymargin(), 0.1 + 0.06 * row))
        ax.update_datalim([(value, 0) for value in flagged], updatey=False)
        ax.plot(flagged, heights, transform=ax.get_xaxis_transform(), color=colour, **look)
        sheet_of(ax).explain(f"at the axis: {words.status(word)}", color=colour, **look)


def edges(axis: Any, centres: np.ndarray) -> np.ndarray:
    """Of a map's cells: halfway between the values, as the axis's scale measures distance."""
    transform = axis.get_transform()
    x = transform.transform(centres.astype(float))
    return transform.inverted().transform(
        np.r_[1.5 * x[0] - x[1] / 2, (x[1:] + x[:-1]) / 2, 1.5 * x[-1] - x[-2] / 2]
    )


def cover(ax: Axes, xs: np.ndarray, ys: np.ndarray, mask: np.ndarray, look: Mapping[str, Any]) -> None:
    """Cover exactly the flagged cells, a row's neighbours at a time."""
    strips = []
    for row, flags in enumerate(mask):
        for start, end in np.flatnonzero(np.diff(np.r_[False, flags, False])).reshape(-1, 2):
            strips.append(Rectangle((xs[start], ys[row]), xs[end] - xs[start], ys[row + 1] - ys[row]))
    ax.add_collection(PatchCollection(strips, linewidth=0, antialiased=False, rasterized=True, **look))
