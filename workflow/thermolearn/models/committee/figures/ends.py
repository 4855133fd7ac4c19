"""Figures of a committee's final state, and of the cost of reaching it."""

from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes

from thermolearn.core.errors import InputError
from thermolearn.learning import statuses
from thermolearn.learning.measures import CLOSURE, EXACT, PATH
from thermolearn.models.committee.figures.shared import (
    FINAL_STATE,
    committee_curves,
    committee_view,
    cost_of,
    describe,
    joined,
    measure_of,
    parts_along,
    stability,
    without_matrices,
)
from thermolearn.plotting import labels, marks
from thermolearn.plotting.colours import BLUE, GREEN, MARKERS, ORANGE, PURPLE
from thermolearn.plotting.drawing import TableWith, drawing
from thermolearn.plotting.figure import StyledFigure
from thermolearn.plotting.layout import panel_grid, panels
from thermolearn.plotting.view import View, matching, subsampled

_STABLE = (statuses.STEADY, statuses.NO_POTENTIAL, statuses.ZERO_TEMPERATURE)
_MIN_SPECIALISATION_RANGE = 0.1  # of the y axis; where d = 0, rounding errors would otherwise fill the panel
_SPECIALISATION = "specialisation $d$"


@drawing(efficiency=TableWith(*FINAL_STATE))
def final_cost(
    efficiency: xr.Dataset, *, x: str | None = None, curves: str | None = None, measure: str | None = None
) -> StyledFigure:
    """A committee's long-time error, specialisation, cost and efficiency."""
    shown = committee_view(efficiency, x, curves, max_curves=4, prefer=["nu"])
    chosen = measure_of(shown.data, measure)
    figure, axes = panels(4 if cost_of(shown.data, chosen).notnull().any() else 2, sharex=True)
    error, specialisation, *_ = axes
    describe(figure, shown.data)
    if "R0" not in efficiency.coords:
        figure.remarks.append("vanishing seed")
    for i, (row, text, colour) in enumerate(committee_curves(shown)):
        quantities = row.error, row.specialisation, cost_of(row, chosen), row[chosen.efficiency]
        for ax, values in zip(axes, quantities, strict=False):
            drawn = marks.line(ax, row[shown.x], values, color=colour, marker=MARKERS[i % len(MARKERS)])
        if text:
            figure.legend_line(text, **drawn)
        status = row.status
        if chosen is CLOSURE:
            fails = ~row.closure_ok & row.excess_heat_closure.notnull()
            status = status.where(~fails | (status != statuses.STEADY), statuses.CLOSURE_FAILS)
        elif chosen is EXACT:
            status = status.where((status != statuses.STEADY) | row.efficiency.notnull(), row.exact_status)
        _mark_unstable(error, row[shown.x], status, colour, i)
    names = (labels.QUANTITIES["error"], _SPECIALISATION, labels.cost(chosen), labels.efficiency(chosen))
    for ax, name in zip(figure.panels, names, strict=False):
        marks.set_x_axis(ax, shown.data[shown.x])
        ax.set_ylabel(name)
    specialisation.update_datalim([(0, 0), (0, _MIN_SPECIALISATION_RANGE)], updatex=False)
    specialisation.autoscale_view()
    return figure


def _mark_unstable(ax: Axes, x: xr.DataArray, status: xr.DataArray, colour: str, row: int) -> None:
    marks.mark_statuses(ax, x, status.where(~status.isin(_STABLE), statuses.OK), colour, row)


@drawing(
    efficiency=TableWith(*FINAL_STATE, "R0"),
    specialising=TableWith("path_dissipation"),
    vanishing_seed=TableWith(*FINAL_STATE, without=("R0",)),
)
def cost_of_specialising(
    efficiency: xr.Dataset,
    specialising: xr.Dataset | None = None,
    vanishing_seed: xr.Dataset | None = None,
    *,
    x: str | None = None,
    measure: str | None = None,
) -> StyledFigure:
    """The information that a committee gains by leaving its plateau, and its dissipation, for each R0."""
    if 0 not in efficiency.R0 or efficiency.R0.size < 2:
        raise InputError("cost_of_specialising needs the plateau and a seed. Use, say, R0 = [0, 1e-5].")
    dissipation = f"{CLOSURE.name if measure == CLOSURE.name else PATH.name}_dissipation"
    column_dims = () if x == "students" else ("students",)
    shown = committee_view(
        efficiency, None if x == "R0" else x, None, keep=("R0", *column_dims), max_curves=1, prefer=["nu"]
    )
    data = (
        subsampled(shown.data, "students", 3) if column_dims and "students" in shown.data.dims else shown.data
    )
    columns = [
        (row, joined(students, text))
        for part, students in parts_along(data, "students" if column_dims else None)
        for row, text, _ in committee_curves(View(part, shown.x, shown.series))
    ]
    figure, axes = panel_grid(3 if specialising else 2, len(columns), aspect=0.6)
    describe(figure, data)
    for (column, title), (top, middle, *bottom) in zip(columns, axes.T, strict=True):
        x_values, seeded = column[shown.x], column.sel(R0=column.R0 > 0)
        plateau = column.weight_information.sel(R0=0)
        seeds = list(parts_along(subsampled(seeded, "R0", 2 if vanishing_seed else 3), "R0"))
        if vanishing_seed and (limit := matching(without_matrices(vanishing_seed), column.drop_vars("R0"))):
            seeds.insert(0, (limit.sel({shown.x: x_values}), "a vanishing seed"))
        for i, (row, text) in enumerate(seeds):
            props: dict[str, Any] = {
                "color": (BLUE, ORANGE, PURPLE)[i % 3],
                "marker": "o",
                "linestyle": "none",
            }
            props |= {"markerfacecolor": "none", "markersize": 2.5 + 2 * i} if i else {"markersize": 2.5}
            top.plot(x_values, row.specialisation, **props)
            middle.plot(x_values, row.weight_information - plateau, **props)
            figure.legend_line(f"from {text}", **props)
            status = stability(row)
            status = status.where(status != statuses.MULTISTABLE, statuses.STEADY)
            _mark_unstable(top, x_values, status, props["color"], i)
        if specialising and (step := matching(without_matrices(specialising), column.drop_vars("R0"))):
            props = {"color": GREEN, "marker": "s", "markersize": 2.5, "linestyle": "none"}
            bottom[0].plot(np.atleast_1d(step[shown.x]), np.atleast_1d(step[dissipation]), **props)
        top.set_title(title)
        names = (_SPECIALISATION, "gain in $I_G$ (nats)", f"{dissipation.replace('_', ' ')} (nats)")
        for ax, name in zip((top, middle, *bottom), names, strict=False):
            marks.set_x_axis(ax, x_values)
            ax.set_ylabel(name)
    return figure
