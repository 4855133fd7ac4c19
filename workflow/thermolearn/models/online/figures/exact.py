"""The exact excess heat beside that of the Gaussian closure."""

from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.colors import Normalize

from thermolearn.core.errors import InputError
from thermolearn.models.online.figures.tables import (
    OVER_TIME,
    demanded_information,
    long_time,
    online_view,
    plane,
)
from thermolearn.plotting import marks
from thermolearn.plotting.colours import DASHED, DOTTED, GREY, INK, SHADE, SOLID
from thermolearn.plotting.curves import Curve, curves_of
from thermolearn.plotting.drawing import Holds, drawing
from thermolearn.plotting.sheet import Sheet, matrix, panels, sheet_of, width
from thermolearn.plotting.words import QUANTITIES, algorithm_labels, label

_OCTAVES = 2  # the ratio's colours end here, or a few extreme cells would wash out the rest
_EXACT, _CLOSURE = "exact", "Gaussian closure"


@drawing(efficiency=long_time("efficiency_exact"))
def exact_map(efficiency: xr.Dataset, *, x: str | None = None, curves: str | None = None) -> Sheet:
    """The exact long-time efficiency over two axes, and the closure's over it. `curves` runs upwards."""
    shown = plane(efficiency, x, curves)
    if not (shown.x and shown.series and shown.data.sizes[shown.x] > 1):
        raise InputError("exact_map needs two axes with several values each. Use exact_efficiency.")
    x, y = shown.x, shown.series
    data, titles = shown.data.transpose("algorithm", y, x), algorithm_labels(shown.data.algorithm)
    narrow = width() < 4 and len(titles) > 1
    figure, grid = matrix(len(titles), 2, aspect=0.95) if narrow else matrix(2, len(titles), aspect=0.95)
    first, second = grid.T if narrow else grid
    figure.describe(data)
    exact = data.efficiency_exact
    ratio = data.efficiency / exact.where(exact != 0)
    octaves = np.log2(ratio.clip(min=1e-9))  # a closure that is negative is off the low end of the scale
    highest = float(exact.max()) if (exact > 0).any() else 1.0
    lowest = float(exact.min()) if (exact < 0).any() else 0.0  # a start with some overlap can repay its cost
    rows: list[tuple[Any, xr.DataArray, dict[str, Any]]] = [
        (first, exact, {"norm": Normalize(lowest, highest)}),
        (second, octaves, {"norm": Normalize(-_OCTAVES, _OCTAVES), "cmap": "RdBu_r"}),
    ]
    meshes = []
    for axes, values, colours in rows:
        for ax, name in zip(axes, titles, strict=True):
            marks.horizontal(ax, data[x])
            ax.set_yscale(**marks.scale_for(data[y]))
            xs, ys = marks.edges(ax.xaxis, data[x].values), marks.edges(ax.yaxis, data[y].values)
            mesh = ax.pcolormesh(xs, ys, values.sel(algorithm=name), rasterized=True, **colours)
            _cover_missing(ax, xs, ys, data.exact_status.sel(algorithm=name).values)
            ax.set(title=titles[name], ylabel=label(data[y]), xlim=xs[[0, -1]], ylim=ys[[0, -1]])
        meshes.append(mesh)
    place: Any = {"pad": 0.02, "location": "top" if narrow else "right"}
    figure.colorbar(meshes[0], ax=list(first), label=f"exact {QUANTITIES['efficiency']}", **place)
    bar = figure.colorbar(meshes[1], ax=list(second), label="closure / exact", extend="both", **place)
    bar.set_ticks(range(-_OCTAVES, _OCTAVES + 1), labels=["1/4", "1/2", "1", "2", "4"])
    if ratio.notnull().any():
        figure.remarks.append(f"ratios from {float(ratio.min()):.2g} to {float(ratio.max()):.2g}")
    return figure


def _cover_missing(ax: Axes, xs: np.ndarray, ys: np.ndarray, status: np.ndarray) -> None:
    for word in sorted(set(status.flat) - {"solved"}):
        if word == "runaway":
            words, look = "weights run away", {"facecolor": GREY}
        else:
            words, look = _unsolved(word), {"facecolor": SHADE, "edgecolor": INK, "hatch": "xxxx"}
        marks.cover(ax, xs, ys, status == word, look)
        sheet_of(ax).area_key(words, **look)


def _unsolved(status: str) -> str:
    return f"no exact value ({status.replace('_', ' ')})"


def _flag_missing(ax: Axes, curve: Curve, x: Any, row: int) -> None:
    status = np.atleast_1d(curve.data.exact_status.values)
    words = [{"solved": "ok", "runaway": "runaway"}.get(word, _unsolved(word)) for word in status]
    marks.flag(ax, x, words, curve.colour, row)


@drawing(efficiency=long_time("efficiency_exact"))
def exact_efficiency(efficiency: xr.Dataset, *, x: str | None = None, curves: str | None = None) -> Sheet:
    """The two long-time efficiencies along one axis, with a panel for each algorithm."""
    shown = online_view(efficiency, x, curves, most=3)
    titles = algorithm_labels(shown.data.algorithm)
    figure, axes = panels(len(titles), sharex=True, sharey=True)
    figure.describe(shown.data)
    placed = dict(zip(titles, axes, strict=True))
    drawn, along = curves_of(shown), shown.data[shown.x or "nu"]
    for curve in drawn:
        ax, data = placed[curve.algorithm], curve.data
        look = marks.line(ax, along, data.efficiency_exact, **curve.look)
        closure = data.efficiency.where(data.status != "runaway")
        marks.line(ax, along, closure, linestyle=DASHED, **curve.look, **marks.OPEN)
        if curve.setting:
            figure.key(curve.setting, **look)
        marks.horizontal(ax, along)
        ax.set(title=curve.title, ylabel=QUANTITIES["efficiency"])
    for row, curve in enumerate(drawn):
        _flag_missing(placed[curve.algorithm], curve, along, row % 3)
    few = along.size <= marks.FEW
    figure.explain(_EXACT, linestyle=SOLID, marker="o" * few)
    figure.explain(_CLOSURE, linestyle=DASHED, marker="o" * few, **marks.OPEN)
    return figure


@drawing(course=Holds(*OVER_TIME, "efficiency_exact"))
def exact_cost(course: xr.Dataset, *, curves: str | None = None) -> Sheet:
    """The two costs against the information that the second law demands, and their efficiencies."""
    shown = online_view(course, "t", curves, most=1)
    figure, (nats, efficiency) = panels(2, sharex=True)
    figure.describe(shown.data)
    drawn, demanded = curves_of(shown), demanded_information(course)
    for i, curve in enumerate(drawn):
        row = curve.data
        figure.area_key(curve.label, color=curve.colour)
        closure = row.entropy_change + row.excess_heat
        for ax, name, dashes, values in (
            (nats, _EXACT, SOLID, row.entropy_change + row.excess_heat_exact),
            (nats, _CLOSURE, DASHED, closure),
            (nats, demanded, DOTTED, closure - row.nonadiabatic_entropy),
            (efficiency, _EXACT, SOLID, row.efficiency_exact),
            (efficiency, _CLOSURE, DASHED, row.efficiency.where(row.closure_ok)),
        ):
            marks.line(ax, row.t, values, color=curve.colour, linestyle=dashes)
            figure.explain(name, color=curve.colour if len(drawn) == 1 else INK, linestyle=dashes)
        _flag_missing(nats, curve, row.t, i)
        if (failed := ~row.closure_ok & closure.notnull()).any():
            figure.area_key(r"closure fails: $\Sigma < I_G$", color=SHADE)
            for ax in (nats, efficiency):
                ax.fill_between(row.t, 0, 1, failed, transform=ax.get_xaxis_transform(), color=SHADE, lw=0)
    for ax, words in ((nats, r"cost $\Sigma$ per weight (nats)"), (efficiency, QUANTITIES["efficiency"])):
        marks.horizontal(ax, shown.data.t)
        ax.set_ylabel(words)
    return figure
