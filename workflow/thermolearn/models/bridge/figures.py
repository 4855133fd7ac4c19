"""The figure that joins the two papers."""

from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes

from thermolearn.plotting import marks
from thermolearn.plotting.colours import DASH_DOT, DASHED, DOTTED, INK, SHADE
from thermolearn.plotting.curves import curves_of
from thermolearn.plotting.drawing import Holds, drawing
from thermolearn.plotting.sheet import Sheet, matrix, sheet_of
from thermolearn.plotting.view import view

_LEARNT = r"learnt, $-\frac{1}{2}\ln(1-\rho^2)$"
_OF_THE_DATA: dict[str, tuple[str, dict[str, Any]]] = {
    "capacity": (r"capacity $c(\alpha)$", {"linewidth": 0.7, "linestyle": DASHED}),
    "data_information": (r"data $i(\alpha)$", {"linewidth": 1}),
    "bayes_information": ("Bayes student", {"linewidth": 0.9, "linestyle": DOTTED}),
}


@drawing(bridge=Holds("algorithm", "alpha", "learning", "data_information"))
def bridge(bridge: xr.Dataset, *, curves: str | None = None) -> Sheet:
    """What online and batch students learn, under the ceilings of their data and of their dissipation."""
    shown = view(
        bridge,
        "alpha",
        curves,
        most=3 if bridge.sizes["algorithm"] == 1 else 1,
        algorithms=4,
        keep=["learning"],
    )
    drawn = curves_of(shown)
    figure, table = matrix(3, len(drawn), heights=[0.6, 1, 1])
    figure.describe(shown.data.drop_vars("t"))
    for (total, online, batch), curve in zip(table.T, drawn, strict=True):
        rows, colour = curve.data, curve.algorithm_colour
        # Online, the total heat is far above all else, and would squeeze the bounds together.
        _cost(total, rows.sel(learning="online"), colour)
        _cost(batch, rows.sel(learning="batch"), colour)
        total.set(title=f"{curve.label}, online", ylabel="cost (nats)")
        for ax, learning in ((online, "online"), (batch, "batch")):
            _learnt(ax, rows.sel(learning=learning), colour)
            ax.set(title=f"{curve.label}, {learning}", ylabel="information or cost per weight (nats)")
    for ax in figure.panels:
        ax.set_yscale("log")
        marks.horizontal(ax, bridge.alpha)
    for (_, online, batch), curve in zip(table.T, drawn, strict=True):
        _shade(online, curve.data.sel(learning="online"))
        _shade(batch, curve.data.sel(learning="batch"))
    return figure


def _cost(ax: Axes, row: xr.Dataset, colour: str) -> None:
    look = marks.points(ax, row.alpha, row.cost, row.cost_se, color=colour, marker="^", linestyle=DASHED)
    sheet_of(ax).key(r"cost $\Delta S + \Delta Q$", **look)


def _learnt(ax: Axes, row: xr.Dataset, colour: str) -> None:
    figure, alpha, online = sheet_of(ax), row.alpha, row.learning == "online"
    learnt = row.weight_information, row.weight_information_se
    look = marks.points(ax, alpha, *learnt, color=colour, linestyle="none" if online else "-")
    figure.key(_LEARNT, **look | {"linestyle": "-"})
    status = row.status
    if online:
        marks.line(ax, alpha, row.online_information, color=colour)
        look = marks.line(ax, alpha, row.online_excess_cost, color=colour, linestyle=DASH_DOT)
        figure.key(r"cost $\Delta S + \Delta Q^\mathrm{ex}$", **look)
        status = status.where(
            row.closure_ok | (status != "ok"), "closure fails"
        )  # that cost is then no bound
    for name, (words, look) in _OF_THE_DATA.items():
        figure.key(words, **marks.line(ax, alpha, row[name], color=INK, **look))
    marks.flag(ax, alpha, status, colour)


def _shade(ax: Axes, row: xr.Dataset) -> None:
    ceiling = np.fmin(row.data_information, row.cost)
    if row.learning == "online":
        ceiling = np.fmin(ceiling, row.online_excess_cost.where(row.closure_ok))
    ax.set_ylim(ax.get_ylim())
    ax.fill_between(row.alpha, ceiling, ax.get_ylim()[1], color=SHADE, alpha=0.6, linewidth=0, zorder=0)
    sheet_of(ax).area_key("more than can be learnt", color=SHADE, alpha=0.6)
