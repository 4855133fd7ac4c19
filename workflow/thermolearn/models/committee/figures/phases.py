"""A committee's phases over a plane of two parameters."""

from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from thermolearn.core.errors import InputError
from thermolearn.models.committee.figures.shared import ENDS, describe, parts_along, without_matrices
from thermolearn.plotting import marks
from thermolearn.plotting.colours import (
    DASHES,
    GREY,
    INK,
    ORANGE,
    PURPLE,
    RED,
    SKY,
)
from thermolearn.plotting.drawing import Holds, drawing
from thermolearn.plotting.sheet import Sheet, panels, sheet_of
from thermolearn.plotting.view import thinned, view
from thermolearn.plotting.words import label

_PHASES = {
    "symmetric": "#f2f2f2",
    "specialised": SKY,
    "paired": ORANGE,
    "uneven": PURPLE,
    "runaway": GREY,
    "unknown": RED,
}
_HATCHES = {
    "saddle": ("path ends on a saddle", "////"),
    "multistable": ("multistable", "....."),
    "marginal": ("marginal", "xxxx"),
}


@drawing(efficiency=Holds(*ENDS))
def phase_diagram(efficiency: xr.Dataset, *, x: str | None = None, curves: str | None = None) -> Sheet:
    """A committee's phases over two axes; `curves` is the vertical one. Warmer baths are outlined."""
    table = without_matrices(efficiency)
    plane = view(
        table, x, curves, most=max(table.sizes.values(), default=1) + 1, prefer=["nu"], keep=["activation"]
    )
    if not (plane.x and plane.series and plane.data.sizes[plane.x] > 1):
        raise InputError("phase_diagram needs two axes with several values each. Use final_cost.")
    x, y = plane.x, plane.series
    beside = [dim for dim in ("students", "temperature") if table.sizes.get(dim, 1) > 1 and dim not in (x, y)]
    data = view(table, x, y, most=table.sizes[y], keep=["activation", *beside]).data
    for dim in beside:
        data = thinned(data, dim, 3)
    parts = [
        (part, ", ".join(filter(None, (activation, students))))
        for one, activation in parts_along(data, "activation")
        for part, students in parts_along(one, "students" if "students" in beside else None)
    ]
    figure, axes = panels(len(parts), sharex=True, sharey=True, crowded=True)
    describe(figure, data)
    for ax, (part, title) in zip(axes, parts, strict=True):
        marks.horizontal(ax, data[x])
        ax.set_yscale(**marks.scale_for(data[y]))
        if data[y].dtype.kind == "i" and ax.get_yscale() == "linear":
            ax.locator_params("y", integer=True)
        xs, ys = marks.edges(ax.xaxis, data[x].values), marks.edges(ax.yaxis, data[y].values)
        (coldest, setting), *warmer = parts_along(
            part.transpose(..., y, x), "temperature" if "temperature" in beside else None
        )
        _fill(ax, xs, ys, coldest, f", {setting}" * bool(setting))
        for (cells, setting), dashes in zip(warmer, DASHES * len(warmer), strict=False):
            _outline(ax, xs, ys, _reached(cells), dashes)
            figure.key(f"boundaries at {setting}", linestyle=dashes)
        ax.set(title=title, ylabel=label(data[y]), xlim=xs[[0, -1]], ylim=ys[[0, -1]])
    figure.keys = dict(sorted(figure.keys.items(), key=lambda entry: entry[0].split(",")[0] not in _PHASES))
    return figure


def _reached(cells: xr.Dataset) -> np.ndarray:
    """The phase of a finite network, which leaves a saddle."""
    return np.where(cells.status == "saddle", cells.other_phase, cells.phase)


def _fill(ax: Axes, xs: np.ndarray, ys: np.ndarray, cells: xr.Dataset, setting: str) -> None:
    figure, phases = sheet_of(ax), _reached(cells)
    for phase, colour in _PHASES.items():
        if (phases == phase).any():
            marks.cover(ax, xs, ys, phases == phase, {"facecolor": colour})
            figure.area_key(phase + setting, facecolor=colour)
    for status, (words, hatch) in _HATCHES.items():
        if (cells.status == status).any():
            look = {"facecolor": "none", "edgecolor": INK, "hatch": hatch}
            marks.cover(ax, xs, ys, cells.status.values == status, look)
            figure.area_key(words, **look)


def _outline(ax: Axes, xs: np.ndarray, ys: np.ndarray, phases: np.ndarray, dashes: Any) -> None:
    """The edges between cells of different phases."""
    across, up = np.argwhere(phases[:, 1:] != phases[:, :-1]), np.argwhere(phases[1:] != phases[:-1])
    edges = [[(xs[j + 1], ys[i]), (xs[j + 1], ys[i + 1])] for i, j in across]
    edges += [[(xs[j], ys[i + 1]), (xs[j + 1], ys[i + 1])] for i, j in up]
    ax.add_collection(LineCollection(edges, colors=INK, linestyles=[dashes], capstyle="projecting"))
