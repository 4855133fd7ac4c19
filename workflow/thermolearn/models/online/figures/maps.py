"""Efficiency over a plane of two parameters."""

from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.colors import Normalize

from thermolearn.core.errors import InputError
from thermolearn.models.online.figures.tables import bound_fails, long_time, plane
from thermolearn.plotting import marks
from thermolearn.plotting.colours import GREY, INK, SHADE, algorithm_colours, shades
from thermolearn.plotting.drawing import drawing
from thermolearn.plotting.sheet import Sheet, panels, share, sheet_of
from thermolearn.plotting.view import spaced
from thermolearn.plotting.words import QUANTITIES, algorithm_labels, label, symbol

_CUTS = 5


@drawing(efficiency=long_time())
def efficiency_map(efficiency: xr.Dataset, *, x: str | None = None, curves: str | None = None) -> Sheet:
    """The long-time efficiency (38) over two axes, on one colour scale. `curves` names the vertical one."""
    shown = plane(efficiency, x, curves)
    if not (shown.x and shown.series and shown.data.sizes[shown.x] > 1):
        raise InputError("efficiency_map needs two axes with several values each. Use final_efficiency.")
    x, y = shown.x, shown.series
    data, titles = shown.data.transpose("algorithm", y, x), algorithm_labels(shown.data.algorithm)
    with_cuts = (x, y) == ("nu", "k") and "adatron" in titles
    figure, axes = panels(len(titles) + with_cuts, aspect=0.95, crowded=True)
    figure.describe(data)
    maps = axes[: len(titles)]
    share(axes, x=True)
    share(maps, y=True)
    values = data.efficiency.where(data.status != "runaway")
    norm = Normalize(float(values.min()), float(values.max())) if values.notnull().any() else Normalize(0, 1)
    for ax, name in zip(maps, titles, strict=True):
        marks.horizontal(ax, data[x])
        ax.set_yscale(**marks.scale_for(data[y]))
        xs, ys = marks.edges(ax.xaxis, data[x].values), marks.edges(ax.yaxis, data[y].values)
        mesh = ax.pcolormesh(xs, ys, values.sel(algorithm=name), norm=norm, rasterized=True)
        _flag(ax, xs, ys, data.sel(algorithm=name))
        ax.set(title=titles[name], ylabel=label(data[y]), xlim=xs[[0, -1]], ylim=ys[[0, -1]])
    place: Any = {"location": "top", "aspect": 30} if figure.get_figwidth() < 4 else {"aspect": 30}
    figure.colorbar(mesh, ax=axes, label=QUANTITIES["efficiency"], pad=0.02, **place)
    if with_cuts:
        _cuts(axes[-1], data.sel(algorithm="adatron"))
    return figure


def _flag(ax: Axes, xs: np.ndarray, ys: np.ndarray, cells: xr.Dataset) -> None:
    status, known = cells.status.values, np.isfinite(cells.efficiency.values)
    away, hatched = status == "runaway", {"facecolor": "none", "edgecolor": "white"}
    regions: dict[str, tuple[Any, dict[str, Any]]] = {
        "weights run away": (away, {"facecolor": SHADE}),
        "closure fails": (~cells.closure_ok.values & known & ~away, hatched | {"hatch": "xxxx"}),
        "multistable": (status == "multistable", hatched | {"hatch": "...."}),
        "$I > I_G$": (bound_fails(cells) & ~away, hatched | {"hatch": "///"}),
        "undefined": (~known & ~away, {"facecolor": GREY}),
    }
    for words, (mask, look) in regions.items():
        if mask.any():
            marks.cover(ax, xs, ys, mask, look)
            sheet_of(ax).area_key(words, **look | ({"facecolor": GREY} if "hatch" in look else {}))


def _cuts(ax: Axes, adatron: xr.Dataset) -> None:
    """Along ν̃ at a few k, through the second maximum. A cut ends where the weights run away."""
    figure, stiffnesses = sheet_of(ax), list(adatron.k.values)
    cuts = spaced([k for k in stiffnesses if 0.01 <= k <= 1] or stiffnesses, _CUTS)
    for k, shade in zip(
        cuts, shades(len(cuts), algorithm_colours(adatron.algorithm)["adatron"]), strict=True
    ):
        row = adatron.sel(k=k)
        bounded = row.status != "runaway"
        look = marks.line(ax, row.nu, row.efficiency.where(bounded), color=shade)
        figure.key(f"{symbol(row.k)} = {k:.2g}", **look)
        if (failed := ~row.closure_ok & bounded).any():
            ax.plot(row.nu[failed], row.efficiency[failed], "x", color=INK)
            figure.key("closure fails, on a cut", marker="x", linestyle="none")
    title = f"cuts of {algorithm_labels(adatron.algorithm)['adatron']}"
    ax.set(title=title, xlabel=label(adatron.nu), ylabel=QUANTITIES["efficiency"])
