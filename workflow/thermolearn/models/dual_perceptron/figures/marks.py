"""What the duality figures share: labels, colours, and points with error bars."""

from collections.abc import Iterator
from typing import Any

import xarray as xr
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from thermolearn.plotting import selection, style

LOAD = r"patterns per coupling $\alpha$"
CAPACITY = "capacity per coupling $C/N$ (bits)"
INFORMATION = "information per coupling $I/N$ (bits)"
DECODERS = {
    "hebb": ("Hebb", style.GREEN),
    "perceptron": ("perceptron", style.BLUE),
    "max_margin": ("maximum margin", style.RED),
    "posterior_mean": ("posterior mean", style.PURPLE),
}
GUIDE: dict[str, Any] = {"color": style.GREY, "linewidth": 0.7, "zorder": 0}


def each(
    table: xr.Dataset, dim: str, symbol: str, most: int = 4
) -> Iterator[tuple[xr.Dataset, dict[str, Any]]]:
    """Up to `most` values of an ordered dimension, each with its colour, marker and label."""
    chosen = selection.spaced(table.sizes[dim], most)
    for i, colour, marker in zip(chosen, style.shades(len(chosen)), style.MARKERS, strict=False):
        one = table.isel({dim: i})
        yield one, {"color": colour, "marker": marker, "label": f"${symbol}$ = {one[dim].item():,}"}


def points(ax: Axes, row: xr.Dataset, name: str, x: Any = None, scale: Any = 1, **look: Any) -> None:
    """`name`/`scale` with its standard error, against `x` or else the load p/N that was really used."""
    x = row.p / row.n if x is None else x
    look = {"linestyle": "", "elinewidth": 0.9, "markersize": 4 if len(x) < 40 else 2, **look}
    ax.errorbar(x, row[name] / scale, row[f"{name}_se"] / scale, **look)


def key(label: str, **look: Any) -> Line2D:
    """A legend entry that stands for several curves."""
    return Line2D([], [], label=label, **{"color": style.INK, **look})
