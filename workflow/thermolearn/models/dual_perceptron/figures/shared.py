"""What the duality figures share: labels, colours, and means against the load."""

from collections.abc import Iterator
from typing import Any

import xarray as xr
from matplotlib.axes import Axes

from thermolearn.models.dual_perceptron.parameters import ALPHA
from thermolearn.plotting import labels, marks
from thermolearn.plotting.colours import BLUE, GREEN, MARKERS, PURPLE, RED, shades

LOAD = labels.label(ALPHA)
CAPACITY = "capacity per coupling $C/N$ (bits)"
INFORMATION = "information per coupling $I/N$ (bits)"
LARGE_N = r"$N\to\infty$"
MAX_SIZES = 4  # values of N in one figure; the shades of more cannot be told apart
MANY_POINTS = 40  # from this many points on, symbols are smaller
DECODERS = {
    "hebb": ("Hebb", GREEN),
    "perceptron": ("perceptron", BLUE),
    "max_margin": ("maximum margin", RED),
    "posterior_mean": ("posterior mean", PURPLE),
}


def by_size(table: xr.Dataset) -> Iterator[tuple[xr.Dataset, str, dict[str, Any]]]:
    """Yield the table at each N, with its label and its colour and marker."""
    for i, colour in enumerate(shades(table.sizes["n"])):
        yield (
            table.isel(n=i),
            labels.equals(table.n[i]),
            {"color": colour, "marker": MARKERS[i % len(MARKERS)]},
        )


def plot_measured(
    ax: Axes, row: xr.Dataset, name: str, x: Any = None, scale: Any = 1, **props: Any
) -> dict[str, Any]:
    """Draw `name`/`scale` with its standard error against `x`, or else against the load p/N that was used."""
    x = row.p / row.n if x is None else x
    small = {"markersize": 2} if len(x) >= MANY_POINTS else {}
    return marks.errorbars(ax, x, row[name] / scale, row[f"{name}_se"] / scale, **small | props)
