"""Efficiency over a plane of two parameters."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle

from thermolearn.plotting import style
from thermolearn.plotting.axes import grid, horizontal, key, legend, scale_for
from thermolearn.plotting.words import QUANTITIES, label


def _edges(axis: Any, centres: np.ndarray) -> np.ndarray:
    """Halfway between the values, as the axis's scale measures distance."""
    transform = axis.get_transform()
    x = transform.transform(centres.astype(float))
    return transform.inverted().transform(
        np.r_[1.5 * x[0] - x[1] / 2, (x[1:] + x[:-1]) / 2, 1.5 * x[-1] - x[-2] / 2]
    )


def _mark(ax: Axes, xs: np.ndarray, ys: np.ndarray, mask: np.ndarray, look: Mapping[str, Any]) -> None:
    """Cover exactly the flagged cells, a row's neighbours at a time."""
    strips = []
    for row, flags in enumerate(mask):
        for start, end in np.flatnonzero(np.diff(np.r_[False, flags, False])).reshape(-1, 2):
            strips.append(Rectangle((xs[start], ys[row]), xs[end] - xs[start], ys[row + 1] - ys[row]))
    ax.add_collection(PatchCollection(strips, linewidth=0, antialiased=False, rasterized=True, **look))


def efficiency_map(
    efficiency: xr.Dataset, *, x: str, series: str, select: Mapping[str, Any], cuts: Sequence[float]
) -> Figure:
    data = efficiency.sel(select).transpose("algorithm", series, x)
    figure, axes = grid(data.sizes["algorithm"] + bool(cuts))
    finite = data.efficiency.values[np.isfinite(data.efficiency.values)]
    norm = Normalize(finite.min(), finite.max()) if finite.size else Normalize(0, 1)
    for ax, name in zip(axes, data.algorithm.values, strict=False):
        plane = data.sel(algorithm=name)
        horizontal(ax, plane[x])
        ax.set_yscale(**scale_for(plane[series]))
        xs, ys = _edges(ax.xaxis, plane[x].values), _edges(ax.yaxis, plane[series].values)
        mesh = ax.pcolormesh(xs, ys, plane.efficiency, norm=norm, cmap=style.MAP, rasterized=True)
        status, known = plane.status.values, np.isfinite(plane.efficiency.values)
        hatched = {"facecolor": "none", "edgecolor": "white"}
        regions: dict[str, tuple[Any, dict[str, Any]]] = {
            "weights run away": (status == "runaway", {"facecolor": style.SHADE}),
            "closure fails": (
                ~plane.closure_ok.values & known & (status != "runaway"),
                hatched | {"hatch": "xxxx"},
            ),
            "multistable": (status == "multistable", hatched | {"hatch": "...."}),
            "undefined": (~known, {"facecolor": style.GREY}),
        }
        keys = []
        for words, (mask, look) in regions.items():
            if mask.any():
                _mark(ax, xs, ys, mask, look)
                look.update(edgecolor=style.INK, linewidth=0.5)
                keys.append(Patch(label=words, **look))
        ax.set(
            title=style.algorithm_label(name), ylabel=label(plane[series]), xlim=xs[[0, -1]], ylim=ys[[0, -1]]
        )
        legend(ax, keys, loc="lower right", frameon=True, framealpha=0.9, edgecolor="none", handlelength=1)
    figure.colorbar(
        mesh, ax=list(axes), label=QUANTITIES["efficiency"], aspect=35 if len(axes) > 3 else 20, pad=0.02
    )
    if cuts:
        _cuts(axes[-1], data.sel(algorithm="adatron"), cuts)
    return figure


def _cuts(ax: Axes, adatron: xr.Dataset, cuts: Sequence[float]) -> None:
    shades, keys = style.shades(len(cuts), style.algorithm_colours(["adatron"])["adatron"]), []
    for k, shade in zip(cuts, shades, strict=True):
        line = adatron.sel(k=k)
        ax.plot(line.nu, line.efficiency, color=shade, label=f"{k:.2g}")
        if (failed := ~line.closure_ok & (line.status != "runaway")).any():
            ax.plot(line.nu[failed], line.efficiency[failed], "x", color=style.INK)
            keys.append(key("closure fails", marker="x", linestyle="none"))
    horizontal(ax, adatron.nu)
    ax.set(title=style.algorithm_label("adatron"), ylabel=QUANTITIES["efficiency"])
    legend(ax, keys, title="$k$", handlelength=1, handletextpad=0.5, borderaxespad=0)
