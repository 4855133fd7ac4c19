"""Choose a few curves from a grid of any size, and say in a legend which they are."""

import itertools
import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, NullFormatter

from thermolearn.plotting import style
from thermolearn.plotting.words import equals

FEW = 16  # a curve with fewer points shows them
_MAX_ALGORITHMS = 10
_FLAG: dict[str, Any] = {"color": style.INK, "marker": "x", "linestyle": "", "markersize": 5}


def spaced(size: int, count: int) -> np.ndarray:
    """Up to `count` evenly spread positions; the middle one if there is room for one only."""
    if count == 1:
        return np.array([size // 2])
    return np.unique(np.linspace(0, size - 1, min(size, count)).round().astype(int))


def variants(data: xr.Dataset, along: Collection[str], most: int) -> list[dict[str, int]]:
    """Up to `most` positions in the dimensions other than the algorithm and those `along` a curve."""
    free = [str(dim) for dim in data.dims if dim != "algorithm" and dim not in along]
    counts = dict.fromkeys(free, 1)
    for dim in free * most:
        if (
            counts[dim] < data.sizes[dim]
            and math.prod(counts.values()) // counts[dim] * (counts[dim] + 1) <= most
        ):
            counts[dim] += 1
    chosen = (spaced(data.sizes[dim], counts[dim]) for dim in free)
    return [dict(zip(free, point, strict=True)) for point in itertools.product(*chosen)]


def words(data: xr.Dataset, dims: Collection[Any]) -> str:
    """The values of these scalar coordinates."""
    return ", ".join(equals(data[dim]) for dim in dims)


def algorithms(data: xr.Dataset, most: int = _MAX_ALGORITHMS) -> dict[str, str]:
    """The first algorithms, and their colours."""
    colours = style.algorithm_colours([str(name) for name in data.algorithm.values])
    return dict(itertools.islice(colours.items(), most))


class Curves:
    """An algorithm has a colour, and each chosen value of the other dimensions a dash and a marker."""

    def __init__(self, data: xr.Dataset, along: str, most: int = 4) -> None:
        self.data, self.along = data, along
        self.colours, self.variants = algorithms(data), variants(data, [along], most)

    def __iter__(self) -> Iterator[tuple[xr.Dataset, dict[str, Any]]]:
        for (name, colour), (i, variant) in itertools.product(self.colours.items(), enumerate(self.variants)):
            look = {"color": colour, "linestyle": style.DASHES[i], "marker": style.MARKERS[i]}
            yield self.data.sel(algorithm=name).isel(variant), look

    def legend(self, figure: Figure, markers: bool, extra: Sequence[Artist] = ()) -> None:
        """Below the panels. Its title holds the parameters that all curves share."""
        handles: list[Artist] = [
            Line2D([], [], color=colour, label=style.algorithm_label(name))
            for name, colour in self.colours.items()
        ]
        varied = [dim for dim in self.variants[0] if len({one[dim] for one in self.variants}) > 1]
        for i, variant in enumerate(self.variants if varied else []):
            look = {"linestyle": style.DASHES[i], "marker": style.MARKERS[i] if markers else ""}
            handles.append(
                Line2D([], [], color=style.GREY, label=words(self.data.isel(variant), varied), **look)
            )
        first = self.data.isel(self.variants[0])
        shared = [
            name for name, c in first.coords.items() if not c.ndim and name not in (*varied, "algorithm")
        ]
        legend_below(figure, [*handles, *extra, *flags(*(curve for curve, _ in self))], words(first, shared))


def legend_below(figure: Figure, handles: Sequence[Artist], title: str = "") -> None:
    longest = max(len(str(handle.get_label()).replace("\\", "")) for handle in handles)
    fitting = max(1, int(figure.get_figwidth() / (0.65 + 0.055 * longest)))
    rows = math.ceil(len(handles) / fitting)
    figure.set_figheight(figure.get_figheight() + 0.18 * (rows + bool(title)))
    columns = math.ceil(len(handles) / rows)
    figure.legend(
        handles=handles, loc="outside lower center", ncols=columns, title=title or None, handlelength=2.6
    )


def line(ax: Axes, x: xr.DataArray, y: xr.DataArray, look: Mapping[str, Any]) -> None:
    """A curve, with markers if it has too few points to look like one."""
    ax.plot(x, y, **(dict(look) if x.size < FEW else {**look, "marker": ""}))


def scale_x(ax: Axes, x: xr.DataArray) -> None:
    """Logarithmic for values that are spread over decades more evenly than along a line."""
    values = np.sort(x.values)
    if values[0] > 0 and values[-1] > 15 * values[0] and np.median(values) < 0.25 * values[-1]:
        ax.set_xscale("log")
        if values[-1] < 300 * values[0]:
            ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
            ax.xaxis.set_major_formatter("{x:g}")
            ax.xaxis.set_minor_formatter(NullFormatter())


def flag(ax: Axes, curve: xr.Dataset, along: str) -> None:
    """Cells whose status is not ok, which may have no value, as crosses on the lower axis."""
    x = curve[along].values[curve.status.values != "ok"]
    if x.size:
        ax.plot(x, np.zeros(x.size), transform=ax.get_xaxis_transform(), clip_on=False, **_FLAG)


def flags(*curves: xr.Dataset) -> list[Artist]:
    """The legend's entry for the crosses, if there are any."""
    found = sorted({status for curve in curves for status in curve.status.values.flat} - {"ok"})
    return [Line2D([], [], label=" or ".join(found), **_FLAG)] if found else []
