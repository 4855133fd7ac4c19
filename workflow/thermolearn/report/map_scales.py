"""The axes and colours of the report's maps, from the same calls that give a figure its own."""

from typing import Any

import numpy as np
import xarray as xr
from matplotlib import colormaps
from matplotlib.axis import Axis
from matplotlib.colors import to_hex

from thermolearn.plotting import labels, marks
from thermolearn.plotting.colours import GREY, LIGHT_GREY
from thermolearn.plotting.layout import panels
from thermolearn.plotting.style import Style
from thermolearn.plotting.theme import styled

_WIDTH = 2.6  # inches; a figure of this width has as many ticks as fit a map on a phone


def axes(x: xr.DataArray, y: xr.DataArray) -> dict[str, Any]:
    with styled(Style(width=_WIDTH)):
        figure, (ax,) = panels()
        xs, ys = marks.set_map_axes(ax, x, y)
        figure.finish()
        return {"x": _axis(ax.xaxis, x, xs), "y": _axis(ax.yaxis, y, ys)}


def _axis(axis: Axis, values: xr.DataArray, edges: np.ndarray) -> dict[str, Any]:
    """A position is a share of the axis's length, so that the page need not know the kind of scale."""

    def positions(numbers: np.ndarray) -> list[float]:
        low, high, *scaled = axis.get_transform().transform(np.r_[edges[0], edges[-1], numbers])
        return [float((value - low) / (high - low)) for value in scaled]

    ticks = np.array([tick for tick in axis.get_majorticklocs() if edges[0] <= tick <= edges[-1]])
    return {
        "name": values.name,
        "title": labels.plain(labels.label(values)),
        "title_lines": labels.plain(axis.get_label_text()).splitlines(),
        "values": values.values.tolist(),
        "edges": edges.tolist(),
        "edge_positions": positions(edges),
        "positions": positions(values.values),
        "ticks": [labels.number(float(tick)) for tick in ticks],
        "tick_positions": positions(ticks),
    }


def colours(cmap: str) -> dict[str, Any]:
    """The colour map's steps from low to high, and the fills of cells that are grey or have no value."""
    steps = colormaps[cmap](np.arange(colormaps[cmap].N))
    return {"colours": list(map(to_hex, steps)), "fills": {"grey": to_hex(LIGHT_GREY), "undefined": GREY}}
