"""Axis labels and scales that follow from the data."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from thermolearn.plotting import style
from thermolearn.plotting.words import label


def scale_for(values: Any) -> dict[str, Any]:
    """Arguments for `set_xscale`: logarithmic if the values crowd towards 0, with room for 0 itself."""
    values = np.asarray(values, float)
    positive = values[values > 0]
    if positive.size < 3 or values.min() < 0 or positive.max() < 20 * positive.min():
        return {"value": "linear"}
    if np.median(positive) > 0.25 * positive.max():
        return {"value": "linear"}
    if positive.size == values.size:
        return {"value": "log"}
    return {"value": "symlog", "linthresh": 10 ** np.floor(np.log10(positive.min())), "linscale": 0.5}


def horizontal(ax: Axes, values: xr.DataArray) -> None:
    scale = scale_for(values)
    ax.set_xscale(**scale)
    ax.set_xlabel(label(values))
    if scale["value"] == "symlog":
        ax.set_xlim(-0.2 * scale["linthresh"], 1.3 * np.max(values))


def grid(count: int, **options: Any) -> tuple[Figure, Any]:
    """That many panels, in rows of at most three, and four as a square."""
    columns = 2 if count == 4 else min(count, 3)
    figure, axes = style.panels(columns, -(-count // columns), **options)
    for ax in axes[count:]:
        ax.remove()
    if count > 1:
        style.letter(axes[:count])
    return figure, axes[:count]


def key(text: str, colour: str = style.INK, **look: Any) -> Line2D:
    """A legend entry that explains a look, and belongs to no one curve."""
    return Line2D([], [], color=colour, label=text, **look)


def legend(ax: Axes, extra: Iterable[Any] = (), **options: Any) -> None:
    handles = [*ax.get_legend_handles_labels()[0], *{entry.get_label(): entry for entry in extra}.values()]
    if handles:
        ax.legend(handles=handles, ncols=1 + len(handles) // 9, **options)
