"""Figures that compare: the three costs of linear regression, and committees at equal error."""

from typing import Any

import numpy as np
import xarray as xr

from thermolearn.core.errors import InputError
from thermolearn.learning import statuses
from thermolearn.learning.measures import CLOSURE, EXACT, PATH
from thermolearn.models.committee.figures.shared import (
    FINAL_STATE,
    committee_curves,
    committee_view,
    cost_of,
    describe,
    measure_of,
    parts_along,
    without_matrices,
)
from thermolearn.plotting import labels, marks
from thermolearn.plotting.colours import BLACK, BLUE, DASHED, DOTTED, MARKERS, RED, SOLID
from thermolearn.plotting.drawing import TableWith, drawing
from thermolearn.plotting.figure import StyledFigure
from thermolearn.plotting.layout import panel_grid, panels
from thermolearn.plotting.view import View, subset

_LOOKS: dict[Any, Any] = {EXACT: (BLACK, SOLID), PATH: (BLUE, DASHED), CLOSURE: (RED, DOTTED)}
_HAS_RATE = (statuses.TUNED, statuses.SEVERAL_RATES)


@drawing(efficiency=TableWith(*FINAL_STATE, "excess_heat"))
def cost_by_measure(
    efficiency: xr.Dataset, *, x: str | None = None, curves: str | None = None
) -> StyledFigure:
    """The true cost and efficiency of linear regression, beside the path's and the closure's."""
    table = without_matrices(efficiency)
    is_regression = table.exact_status != statuses.NOT_BUILT_FOR_HIDDEN_UNITS
    if not is_regression.any():
        raise InputError("cost_by_measure needs one linear unit. Select it, or use final_cost.")
    for dim in map(str, is_regression.dims):
        kept = is_regression.any([other for other in is_regression.dims if other != dim])
        table = subset(table, dim, np.flatnonzero(kept).tolist())
    shown = committee_view(table, x, curves, max_curves=1, prefer=["nu"])
    figure, (costs, efficiencies) = panels(2, sharex=True)
    describe(figure, shown.data)
    rows = committee_curves(shown)
    for i, (row, text, own_colour) in enumerate(rows):
        if len(rows) > 1:
            figure.legend_line(text, color=own_colour)
        for measure, (colour, dashes) in _LOOKS.items():
            if cost_of(row, measure).notnull().any():
                props = {"color": own_colour if len(rows) > 1 else colour, "linestyle": dashes}
                marks.line(costs, row[shown.x], cost_of(row, measure), **props)
                marks.line(efficiencies, row[shown.x], row[measure.efficiency], **props)
                figure.legend_line(
                    measure.adjective, color=BLACK if len(rows) > 1 else colour, linestyle=dashes
                )
        missing = row.exact_status.where(row.exact_status != statuses.SOLVED, statuses.OK)
        marks.mark_statuses(costs, row[shown.x], missing, own_colour, i)
    costs.set_yscale(**marks.scale_for(cost_of(shown.data, EXACT)))
    for ax, name in (costs, "cost (nats)"), (efficiencies, r"efficiency $\tilde\eta$"):
        marks.set_x_axis(ax, shown.data[shown.x])
        ax.set_ylabel(name)
    return figure


@drawing(tuned=TableWith("students", "slowest_nu", "slowest_path_cost", "phase"))
def cost_of_students(
    tuned: xr.Dataset, *, x: str | None = None, curves: str | None = None, measure: str | None = None
) -> StyledFigure:
    """What committees cost at equal final error, and their rates, against the number of students."""
    shown = committee_view(tuned, x or "students", curves, max_curves=3, prefer=["error"])
    chosen = measure_of(shown.data, measure)
    cost = "path_cost" if chosen is PATH else f"cost{chosen.suffix}"
    columns = list(parts_along(shown.data, "activation"))
    figure, axes = panel_grid(2, len(columns), aspect=0.7)
    describe(figure, shown.data)
    for (column, title), (top, bottom) in zip(columns, axes.T, strict=True):
        for i, (row, text, colour) in enumerate(committee_curves(View(column, shown.x, shown.series))):
            x_values, props = row[shown.x], {"color": colour, "marker": MARKERS[i % len(MARKERS)]}
            is_faster = row.nu > row.slowest_nu
            for ax, name in (top, cost), (bottom, "nu"):
                ax.plot(x_values, row[f"slowest_{name}"], linestyle=SOLID, **props)
                # The most efficient rate can jump between branches, so no line joins its values.
                ax.plot(x_values, row[name].where(is_faster), linestyle="none", **props, **marks.OPEN_MARKER)
            if text:
                figure.legend_line(text, **props)
            marks.mark_statuses(
                top, x_values, row.status.where(~row.status.isin(_HAS_RATE), statuses.OK), colour, i
            )
        top.set(title=title, ylabel=labels.cost(chosen))
        bottom.set(ylabel=r"learning rate $\nu$", yscale="log" if shown.data.nu.notnull().any() else "linear")
        for ax in top, bottom:
            marks.set_x_axis(ax, column[shown.x])
    if (shown.data.nu > shown.data.slowest_nu).any():
        figure.legend_line("slowest rate", marker="o")
        figure.legend_line("faster rate", linestyle="none", marker="o", **marks.OPEN_MARKER)
    return figure
