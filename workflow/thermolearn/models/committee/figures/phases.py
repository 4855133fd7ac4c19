"""A committee's phases over two parameters, as a heat map with one equal cell for each pair of values."""

import math
from typing import Any

import numpy as np
import seaborn as sns
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap

from thermolearn.core.errors import InputError
from thermolearn.learning import statuses
from thermolearn.models.committee.figures.shared import (
    FINAL_STATE,
    WORDS,
    describe,
    parts_along,
    parts_over,
    stability,
    without_matrices,
)
from thermolearn.plotting import marks
from thermolearn.plotting.colours import BLACK, DASHES, GREY, ORANGE, PURPLE, RED, SKY
from thermolearn.plotting.drawing import TableWith, drawing
from thermolearn.plotting.figure import StyledFigure, figure_of
from thermolearn.plotting.labels import label, number
from thermolearn.plotting.layout import panels
from thermolearn.plotting.text_layout import em
from thermolearn.plotting.view import subsampled, view

_PHASES = {
    "symmetric": "0.95",
    "specialised": SKY,
    "paired": ORANGE,
    "uneven": PURPLE,
    "runaway": GREY,
    "unknown": RED,
}
_TICK_DISTANCE = 5  # in units of the font size; a label such as 0.00305 is four wide
_HATCHES = {
    statuses.SADDLE: ("path ends on a saddle", "////"),
    statuses.MULTISTABLE: ("multistable", "....."),
    statuses.MARGINAL: ("marginal", "xxxx"),
}


@drawing(efficiency=TableWith(*FINAL_STATE))
def phase_diagram(efficiency: xr.Dataset, *, x: str | None = None, curves: str | None = None) -> StyledFigure:
    """A committee's phases over two axes; `curves` is the vertical one. Warmer baths are outlined."""
    table = without_matrices(efficiency)
    plane = view(
        table,
        x,
        curves,
        max_curves=max(table.sizes.values(), default=1) + 1,
        prefer=["nu"],
        keep=WORDS,
    )
    if not (plane.x and plane.series and plane.data.sizes[plane.x] > 1):
        raise InputError("phase_diagram needs two axes with several values each. Use final_cost.")
    x, y = plane.x, plane.series
    extra_dims = [
        dim for dim in ("students", "temperature") if table.sizes.get(dim, 1) > 1 and dim not in (x, y)
    ]
    data = view(table, x, y, max_curves=table.sizes[y], keep=[*WORDS, *extra_dims]).data
    for dim in extra_dims:
        data = subsampled(data, dim, 3)
    parts = parts_over(data, [*WORDS, "students" if "students" in extra_dims else None])
    figure, axes = panels(len(parts), sharex=True, sharey=True, crowded=True)
    describe(figure, data)
    for ax, (part, title) in zip(axes, parts, strict=True):
        (coldest, setting), *warmer = parts_along(
            part.transpose(..., y, x), "temperature" if "temperature" in extra_dims else None
        )
        _plot_phases(ax, coldest, f", {setting}" if setting else "")
        for (cells, setting), dashes in zip(warmer, DASHES * len(warmer), strict=False):
            _plot_boundaries(ax, _final_phase(cells), dashes)
            figure.legend_line(f"boundaries at {setting}", linestyle=dashes)
        ax.set_title(title)
    panel_width = figure.get_figwidth() / axes[0].get_gridspec().ncols  # type: ignore[union-attr]
    max_ticks = max(2, int(panel_width / (_TICK_DISTANCE * em())))
    for ax in axes:  # afterwards, since each heat map resets the shared axes
        _label_cells(ax.xaxis, data[x], max_ticks)
        _label_cells(ax.yaxis, data[y], max_ticks)
        ax.set_ylim(0, data.sizes[y])
    phases_first = sorted(figure.legend_entries, key=lambda text: text.split(",")[0] not in _PHASES)
    figure.legend_entries = {text: figure.legend_entries[text] for text in phases_first}
    return figure


def _final_phase(cells: xr.Dataset) -> np.ndarray:
    """The phase that a finite network reaches. It leaves a saddle, on which the theory's path may end."""
    return np.where(cells.status == statuses.SADDLE, cells.other_phase, cells.phase)


def _plot_phases(ax: Axes, cells: xr.Dataset, setting: str) -> None:
    """Colour each cell by its phase, and hatch it by its status."""
    figure, phases = figure_of(ax), _final_phase(cells)
    codes = np.full(phases.shape, np.nan)
    for code, (phase, colour) in enumerate(_PHASES.items()):
        if (phases == phase).any():
            codes[phases == phase] = code
            figure.legend_patch(phase + setting, facecolor=colour)
    colours: dict[str, Any] = {
        "cmap": ListedColormap([*_PHASES.values()]),
        "vmin": 0,
        "vmax": len(_PHASES) - 1,
    }
    sns.heatmap(codes, **colours, cbar=False, xticklabels=False, yticklabels=False, rasterized=True, ax=ax)
    ys, xs = (np.arange(length + 1) for length in phases.shape)
    for status, (text, hatch) in _HATCHES.items():
        if (hatched := stability(cells).values == status).any():
            props = {"facecolor": "none", "edgecolor": BLACK, "hatch": hatch}
            marks.fill_cells(ax, xs, ys, hatched, props)
            figure.legend_patch(text, **props)


def _plot_boundaries(ax: Axes, phases: np.ndarray, dashes: Any) -> None:
    """Draw the edges between cells of different phases."""
    edges = [[(j + 1, i), (j + 1, i + 1)] for i, j in np.argwhere(phases[:, 1:] != phases[:, :-1])]
    edges += [[(j, i + 1), (j + 1, i + 1)] for i, j in np.argwhere(phases[1:] != phases[:-1])]
    ax.add_collection(LineCollection(edges, colors=BLACK, linestyles=[dashes], capstyle="projecting"))


def _label_cells(axis: Axis, values: xr.DataArray, max_ticks: int) -> None:
    """Label the centres of a few cells with their values. seaborn would print these with all their digits."""
    indices = range(0, values.size, math.ceil(values.size / max_ticks))
    axis.set_ticks(np.add(indices, 0.5), [number(values[i].item(), digits=3) for i in indices])
    axis.set_label_text(label(values))
