"""Where a committee ends, and what it pays to get there."""

from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes

from thermolearn.core.errors import InputError
from thermolearn.models.committee.figures.shared import (
    ENDS,
    committee_view,
    curves_in,
    describe,
    parts_along,
    without_matrices,
)
from thermolearn.plotting import marks
from thermolearn.plotting.colours import (
    BLUE,
    DASHED,
    GREEN,
    MARKERS,
    ORANGE,
    PURPLE,
    RED,
)
from thermolearn.plotting.drawing import Holds, drawing
from thermolearn.plotting.sheet import Sheet, matrix, panels
from thermolearn.plotting.view import View, matching, thinned
from thermolearn.plotting.words import QUANTITIES

_STABLE = ("steady", "no_potential", "zero_temperature")
_SPECIALISATION = "specialisation $d$"


@drawing(efficiency=Holds(*ENDS))
def final_cost(efficiency: xr.Dataset, *, x: str | None = None, curves: str | None = None) -> Sheet:
    """A committee's long-time error, specialisation, costs and efficiencies."""
    shown = committee_view(efficiency, x, curves, most=4, prefer=["nu"])
    has_costs = bool(shown.data.path_cost.notnull().any())
    figure, (error, specialisation, *costs) = panels(4 if has_costs else 2, sharex=True)
    describe(figure, shown.data)
    for i, (row, words, colour) in enumerate(curves_in(shown)):
        along, look = row[shown.x], {"color": colour, "marker": MARKERS[i % len(MARKERS)]}
        drawn = marks.line(error, along, row.error, **look)
        if words:
            figure.key(words, **drawn)
        marks.line(specialisation, along, row.specialisation, **look)
        pairs = (row.path_cost, row.entropy_change + row.excess_heat), (row.path_efficiency, row.efficiency)
        for ax, (on_the_path, in_the_closure) in zip(costs, pairs, strict=False):
            marks.line(ax, along, on_the_path, **look)
            marks.line(ax, along, in_the_closure, **look, **marks.OPEN, linestyle=DASHED)
        fails = ~row.closure_ok & (row.status == "steady")
        _flag(error, along, row.status.where(~fails, "closure_fails"), colour, i)
    if has_costs:
        figure.key("along the path")
        figure.key("in the closure", linestyle=DASHED)
    names = (QUANTITIES["error"], _SPECIALISATION, "cost per site (nat)", r"efficiency $\eta$")
    for ax, name in zip(figure.panels, names, strict=False):
        marks.horizontal(ax, shown.data[shown.x])
        ax.set_ylabel(name)
    specialisation.update_datalim([(0, 0), (0, 0.1)], updatex=False)  # or rounding would fill the panel
    specialisation.autoscale_view()
    return figure


def _flag(ax: Axes, x: xr.DataArray, status: xr.DataArray, colour: str, row: int) -> None:
    marks.flag(ax, x, status.where(~status.isin(_STABLE), "ok"), colour, row)


@drawing(efficiency=Holds(*ENDS, "R0"), specialising=Holds("path_dissipation"))
def cost_of_specialising(
    efficiency: xr.Dataset, specialising: xr.Dataset | None = None, *, x: str | None = None
) -> Sheet:
    """What a committee gains by leaving its plateau, from each seed, and what it dissipates on the way."""
    if 0 not in efficiency.R0 or efficiency.R0.size < 2:
        raise InputError("cost_of_specialising needs the plateau and a seed. Use, say, R0 = [0, 1e-5].")
    beside = () if x == "students" else ("students",)
    shown = committee_view(
        efficiency, None if x == "R0" else x, None, keep=("R0", *beside), most=1, prefer=["nu"]
    )
    data = thinned(shown.data, "students", 3) if beside and "students" in shown.data.dims else shown.data
    columns = [
        (row, ", ".join(filter(None, (students, words))))
        for part, students in parts_along(data, "students" if beside else None)
        for row, words, _ in curves_in(View(part, shown.x, shown.series))
    ]
    figure, axes = matrix(3 if specialising else 2, len(columns), aspect=0.6)
    describe(figure, data)
    for (column, title), (top, middle, *bottom) in zip(columns, axes.T, strict=True):
        along, seeded = column[shown.x], column.sel(R0=column.R0 > 0)
        plateau = column.weight_information.sel(R0=0)
        for i, (row, words) in enumerate(parts_along(thinned(seeded, "R0", 3), "R0")):
            look: dict[str, Any] = {
                "color": (BLUE, ORANGE, PURPLE)[i % 3],
                "marker": "o",
                "linestyle": "none",
            }
            look |= {"markerfacecolor": "none", "markersize": 2.5 + 2 * i} if i else {"markersize": 2.5}
            top.plot(along, row.specialisation, **look)
            middle.plot(along, row.weight_information - plateau, **look)
            figure.key(f"from {words}", **look)
            _flag(top, along, row.status.where(row.status != "multistable", "steady"), look["color"], i)
        if specialising and (step := matching(without_matrices(specialising), column.drop_vars("R0"))):
            for name, words, colour, marker in (
                ("path", "along the path", GREEN, "s"),
                ("closure", "in the closure", RED, "^"),
            ):
                look = {"color": colour, "marker": marker, "markersize": 2.5, "linestyle": "none"}
                bottom[0].plot(
                    np.atleast_1d(step[shown.x]), np.atleast_1d(step[f"{name}_dissipation"]), **look
                )
                figure.key(words, **look)
        top.set_title(title)
        names = (_SPECIALISATION, "gain in $I_G$ (nat)", "dissipation (nat)")
        for ax, name in zip((top, middle, *bottom), names, strict=False):
            marks.horizontal(ax, along)
            ax.set_ylabel(name)
    return figure
