"""The map of the efficiency over two parameters, as in the paper's Fig. 6."""

from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.colors import Normalize

from thermolearn.core.errors import InputError
from thermolearn.learning import statuses
from thermolearn.models.online.figures.tables import (
    bound_fails,
    closure_fails,
    long_time_table,
    map_view,
    measure_in,
    note_substitute,
    status_of,
)
from thermolearn.plotting import labels, marks
from thermolearn.plotting.colours import BLACK, GREY, LIGHT_GREY, algorithm_colours, shades
from thermolearn.plotting.drawing import drawing
from thermolearn.plotting.figure import StyledFigure, figure_of
from thermolearn.plotting.labels import QUANTITIES, algorithm_labels, label, symbol
from thermolearn.plotting.layout import panels, share_axes
from thermolearn.plotting.view import evenly_spaced

_MAX_CUTS = 5
_CUT_K_RANGE = 0.01, 1  # where AdaTron's efficiency has its second maximum, in the paper's model
_NARROW = 4  # inches; a narrower figure has its colour bar on top


@drawing(efficiency=long_time_table())
def efficiency_map(
    efficiency: xr.Dataset, *, x: str | None = None, curves: str | None = None, measure: str | None = None
) -> StyledFigure:
    """The long-time efficiency (38) over two axes, on one colour scale. `curves` names the vertical one."""
    shown = map_view(efficiency, x, curves)
    if not (shown.x and shown.series and shown.data.sizes[shown.x] > 1):
        raise InputError("efficiency_map needs two axes with several values each. Use final_efficiency.")
    x, y = shown.x, shown.series
    data, titles = shown.data.transpose("algorithm", y, x), algorithm_labels(shown.data.algorithm)
    with_cuts = (x, y) == ("nu", "k") and "adatron" in titles
    figure, axes = panels(len(titles) + with_cuts, aspect=0.95, crowded=True)
    figure.describe(data)
    maps = axes[: len(titles)]
    share_axes(axes, x=True)
    share_axes(maps, y=True)
    note_substitute(figure, measure, drawn := measure_in(data, measure))
    values = data[drawn.efficiency].where(data.status != statuses.RUNAWAY)
    norm = Normalize(float(values.min()), float(values.max())) if values.notnull().any() else Normalize(0, 1)
    for ax, name in zip(maps, titles, strict=True):
        xs, ys = marks.set_map_axes(ax, data[x], data[y])
        mesh = ax.pcolormesh(xs, ys, values.sel(algorithm=name), norm=norm, rasterized=True)
        _mark_regions(ax, xs, ys, data.sel(algorithm=name), drawn.efficiency)
        ax.set_title(titles[name])
    placement: Any = {"location": "top", "aspect": 30} if figure.get_figwidth() < _NARROW else {"aspect": 30}
    figure.colorbar(mesh, ax=axes, label=QUANTITIES[drawn.efficiency], pad=0.02, **placement)
    if with_cuts:
        _plot_cuts(axes[-1], data.sel(algorithm="adatron"), drawn.efficiency)
    return figure


def _mark_regions(ax: Axes, xs: np.ndarray, ys: np.ndarray, cells: xr.Dataset, variable: str) -> None:
    """Grey out the cells that have no efficiency, and hatch those whose efficiency needs a warning."""
    status, known = status_of(cells, variable), np.isfinite(cells[variable].values)
    runaway, hatched = cells.status.values == statuses.RUNAWAY, {"facecolor": "none", "edgecolor": "white"}
    regions: dict[str, tuple[Any, dict[str, Any]]] = {
        "weights run away": (runaway, {"facecolor": LIGHT_GREY}),
        "closure fails": (closure_fails(cells, variable), hatched | {"hatch": "xxxx"}),
        "multistable": ((status == statuses.MULTISTABLE) & known, hatched | {"hatch": "...."}),
        "$I > I_G$": (bound_fails(cells) & ~runaway, hatched | {"hatch": "///"}),
    }
    for reason in sorted(set(status[~known & ~runaway])):
        because = labels.status(statuses.UNDEFINED if reason == statuses.STEADY else reason)
        regions[f"no value: {because}"] = (~known & ~runaway & (status == reason), {"facecolor": GREY})
    for text, (mask, props) in regions.items():
        if mask.any():
            marks.fill_cells(ax, xs, ys, mask, props)
            figure_of(ax).legend_patch(text, **props | ({"facecolor": GREY} if "hatch" in props else {}))


def _plot_cuts(ax: Axes, adatron: xr.Dataset, variable: str) -> None:
    """Draw AdaTron's efficiency against ν̃ at a few k. A curve ends where the weights run away."""
    figure, stiffnesses = figure_of(ax), list(adatron.k.values)
    low, high = _CUT_K_RANGE
    cuts = evenly_spaced([k for k in stiffnesses if low <= k <= high] or stiffnesses, _MAX_CUTS)
    colours = shades(len(cuts), algorithm_colours(adatron.algorithm)["adatron"])
    for k, shade in zip(cuts, colours, strict=True):
        row = adatron.sel(k=k)
        props = marks.line(ax, row.nu, row[variable].where(row.status != statuses.RUNAWAY), color=shade)
        figure.legend_line(f"{symbol(row.k)} = {k:.2g}", **props)
        if (failed := closure_fails(row, variable)).any():
            ax.plot(row.nu[failed], row[variable][failed], "x", color=BLACK)
            figure.legend_line("closure fails, on a cut", marker="x", linestyle="none")
    title = f"cuts of {algorithm_labels(adatron.algorithm)['adatron']}"
    ax.set(title=title, xlabel=label(adatron.nu), ylabel=QUANTITIES[variable])
