"""What the duality figures share: labels, colours, and means against the load."""

from collections.abc import Iterator
from typing import Any

import xarray as xr
from matplotlib.axes import Axes

from thermolearn.models.dual_perceptron.parameters import ALPHA
from thermolearn.plotting import marks, words
from thermolearn.plotting.colours import BLUE, GREEN, MARKERS, PURPLE, RED, shades

LOAD = words.label(ALPHA)
CAPACITY = "capacity per coupling $C/N$ (bits)"
INFORMATION = "information per coupling $I/N$ (bits)"
LARGE_N = r"$N\to\infty$"
MOST_SIZES = 4
DECODERS = {
    "hebb": ("Hebb", GREEN),
    "perceptron": ("perceptron", BLUE),
    "max_margin": ("maximum margin", RED),
    "posterior_mean": ("posterior mean", PURPLE),
}


def sizes(table: xr.Dataset) -> Iterator[tuple[xr.Dataset, str, dict[str, Any]]]:
    """The table at each N, with its name and look."""
    for i, colour in enumerate(shades(table.sizes["n"])):
        yield (
            table.isel(n=i),
            words.equals(table.n[i]),
            {"color": colour, "marker": MARKERS[i % len(MARKERS)]},
        )


def measured(
    ax: Axes, row: xr.Dataset, name: str, x: Any = None, scale: Any = 1, **look: Any
) -> dict[str, Any]:
    """`name`/`scale` with its standard error, against `x` or else the load p/N that was really used."""
    x = row.p / row.n if x is None else x
    small = {"markersize": 2} if len(x) >= 40 else {}
    return marks.points(ax, x, row[name] / scale, row[f"{name}_se"] / scale, **small | look)
