"""The figure that joins the two papers."""

from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from thermolearn.plotting import selection, style

_LOOKS: dict[str, Any] = {
    "learnt": {"marker": "o", "label": r"learnt, $-\frac{1}{2}\ln(1-\rho^2)$"},
    "cost": {"marker": "^", "linestyle": style.DASHES[1], "label": r"$\Delta S + \Delta Q$"},
    "excess": {"linestyle": style.DASHES[3], "label": r"$\Delta S + \Delta Q^\mathrm{ex}$"},
    "data_information": {"color": style.INK, "linewidth": 1.2, "label": r"data $i(\alpha)$"},
    "capacity": {
        "color": style.INK,
        "linewidth": 0.8,
        "linestyle": style.DASHES[1],
        "label": r"capacity $c(\alpha)$",
    },
    "bayes_information": {
        "color": style.INK,
        "linewidth": 1,
        "linestyle": style.DASHES[2],
        "label": "Bayes student",
    },
}


def bridge(table: xr.Dataset) -> Figure:
    colours = selection.algorithms(table, 4)
    variants = selection.variants(table, ["alpha", "learning"], max(1, 3 // len(colours)))
    columns = [(name, variant) for name in colours for variant in variants]
    figure, axes = style.panels(len(columns), 2, height=2.7, sharex=True, sharey="row")
    grid, curves = axes.reshape(2, -1), []
    for row, learning in zip(grid, ("online", "batch"), strict=True):
        for ax, (name, variant) in zip(row, columns, strict=True):
            curves.append(table.sel(algorithm=name, learning=learning).isel(variant))
            _panel(ax, curves[-1], colours[name])
            words = [style.algorithm_label(name), selection.words(curves[-1], variant), learning]
            ax.set_title(", ".join(filter(None, words)))
        row[0].set_ylabel("information or cost per weight (nats)")
    for ax, curve in zip(axes, curves, strict=True):
        ceiling = np.fmin(curve.data_information, curve.cost)
        if curve.learning == "online":
            ceiling = np.fmin(ceiling, curve.online_excess_cost.where(curve.closure_ok))
        ax.set_ylim(ax.get_ylim())
        ax.fill_between(
            curve.alpha, ceiling, ax.get_ylim()[1], color=style.SHADE, alpha=0.5, linewidth=0, zorder=0
        )
    for ax in grid[1]:
        ax.set_xlabel(r"samples per weight $\alpha$")
    handles = [Line2D([], [], **look | {"color": look.get("color", style.GREY)}) for look in _LOOKS.values()]
    selection.legend_below(figure, [*handles, *selection.flags(*map(_flagged, curves))])
    return figure


def _flagged(curve: xr.Dataset) -> xr.Dataset:
    """An online cell is flagged as well where its excess heat is no bound."""
    sound = curve.closure_ok | (curve.learning == "batch") | (curve.status != "ok")
    return curve.assign(status=curve.status.where(sound, "closure fails"))


def _panel(ax: Axes, curve: xr.Dataset, colour: str) -> None:
    alpha, online = curve.alpha, curve.learning == "online"
    lone: Any = {"marker": "_", "markersize": 14} if alpha.size == 1 else {}
    for name in ("data_information", "capacity", "bayes_information"):
        ax.plot(alpha, curve[name], **_LOOKS[name] | lone)
    ax.errorbar(alpha, curve.cost, curve.cost_se, color=colour, linewidth=1.1, **_LOOKS["cost"])
    learnt = _LOOKS["learnt"] | {"linestyle": "" if online else "-"}
    ax.errorbar(alpha, curve.weight_information, curve.weight_information_se, color=colour, **learnt)
    if online:
        ax.plot(alpha, curve.online_information, color=colour, **lone)
        ax.plot(alpha, curve.online_excess_cost, color=colour, linewidth=1.1, **_LOOKS["excess"] | lone)
    ax.set_yscale("log")
    selection.scale_x(ax, alpha)
    selection.flag(ax, _flagged(curve), "alpha")
