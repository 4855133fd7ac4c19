"""Figures of the efficiency under its ceilings, and of the second law along a trajectory.

The ceilings depend on the overlap ρ alone, so they hold for every algorithm, temperature and batch size.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes

from thermolearn.learning import statuses
from thermolearn.learning.information import (
    generalisation_error,
    overlap_of_error,
    quench_ceiling,
    slow_ceiling,
)
from thermolearn.learning.measures import CLOSURE, PATH, Measure
from thermolearn.models.online.figures.tables import (
    OVER_TIME,
    cost_of,
    has_chosen_start,
    least_cost,
    long_time_table,
    lower_bound_label,
    measure_in,
    note_substitute,
    online_view,
)
from thermolearn.plotting import marks
from thermolearn.plotting.colours import BLACK, DASH_DOT, DASHED, DOTTED, LIGHT_GREY, MARKERS, SOLID
from thermolearn.plotting.curves import Curve, curves_of, is_constant
from thermolearn.plotting.drawing import TableWith, drawing
from thermolearn.plotting.figure import StyledFigure, figure_of
from thermolearn.plotting.labels import QUANTITIES, label, number
from thermolearn.plotting.layout import panels, share_axes
from thermolearn.plotting.view import View

# The overlaps at which the ceilings are drawn. They are evenly spaced in the error, and stop just short of
# ρ = 1, where I_G diverges, and of ρ = 0, where the ceilings are 0/0.
_RHO = overlap_of_error(np.linspace(1e-4, 0.4999, 400))


@drawing(efficiency=long_time_table(without=("information_bound",)))
def efficiency_against_error(
    efficiency: xr.Dataset, *, x: str | None = None, curves: str | None = None, measure: str | None = None
) -> StyledFigure:
    """Each algorithm's efficiency at the error that it reaches, under the ceilings of quench and ramp."""
    shown = online_view(efficiency, x, curves, max_curves=3)
    figure, axes = panels(_panel_count(shown), sharex=True, sharey=True)
    drawn = measure_in(shown.data, measure)
    for ax, curve, valid in _valid_cells(shown, axes, drawn):
        figure.legend_line(
            _legend_label(curve, shown), **_plot_curve(ax, curve, shown, valid.error, valid[drawn.efficiency])
        )
    note_substitute(figure, measure, drawn)
    ceilings: dict[str, tuple[np.ndarray, dict[str, Any]]] = {
        r"the closure's quench ceiling $\eta^*$": (
            quench_ceiling(_RHO),
            {"color": LIGHT_GREY, "linewidth": 3.5},
        ),
        "slow ramp, $I/I_G$": (slow_ceiling(_RHO), {"color": BLACK, "linestyle": DASHED, "linewidth": 0.9}),
    }
    if has_chosen_start(shown.data):
        ceilings = {}
        figure.remarks.append("no ceilings, since they need a start in equilibrium")
    for ax in axes:
        for name, (ceiling, props) in ceilings.items():
            ax.plot(generalisation_error(_RHO), ceiling, zorder=1, **props)
            figure.legend_line(name, **props)
        ax.set(xlabel=QUANTITIES["error"], ylabel=QUANTITIES[drawn.efficiency])
    return figure


@drawing(efficiency=long_time_table(without=("information_bound",)))
def information_ratios(
    efficiency: xr.Dataset, *, x: str | None = None, curves: str | None = None, measure: str | None = None
) -> StyledFigure:
    """The ratios (48) and (49), whose product is the efficiency."""
    shown = online_view(efficiency, x, curves, max_curves=3)
    figure, (first, *axes) = panels(1 + _panel_count(shown), sharex=True)
    share_axes(axes, y=True)
    first.plot(_RHO, slow_ceiling(_RHO), color=BLACK)
    first.set(title="any algorithm", ylabel=r"$I(\sigma_T:\sigma)\,/\,I_G$", ylim=(0, 0.47))
    drawn = measure_in(shown.data, measure)
    for ax, curve, valid in _valid_cells(shown, axes, drawn):
        ratio = valid.weight_information / valid.cost
        figure.legend_line(
            _legend_label(curve, shown), **_plot_curve(ax, curve, shown, overlap_of_error(valid.error), ratio)
        )
        ax.set_ylabel(f"$I_G$ / {drawn.adjective} cost")
        ax.margins(y=0.15)
    note_substitute(figure, measure, drawn)
    halves = [] if has_chosen_start(shown.data) else [(ax, 0.5, "1/2") for ax in axes]
    for ax, level, text in [(first, 4 / np.pi**2, r"$4/\pi^2$"), *halves]:
        ax.axhline(level, **marks.GUIDE_LINE)
        ax.annotate(text, (1, level), xycoords=("axes fraction", "data"), ha="right", va="bottom")
    for ax in figure.panels:
        ax.set_xlabel(QUANTITIES["rho"])
    return figure


def _panel_count(shown: View) -> int:
    """There is a panel for each value of the series, unless the series is a formula's parameter."""
    return shown.data.sizes[shown.series] if shown.series and not shown.series_in_formula else 1


def _legend_label(curve: Curve, shown: View) -> str:
    return curve.label if shown.series_in_formula else curve.title


def _valid_cells(
    shown: View, axes: Sequence[Axes], measure: Measure
) -> Iterator[tuple[Axes, Curve, xr.Dataset]]:
    """Yield each curve with its panel and its values, which are NaN where it has no valid efficiency."""
    figure, data = figure_of(axes[0]), shown.data
    figure.describe(data)
    if shown.x:
        x_values = data[shown.x].values
        figure.remarks.append(f"{label(data[shown.x])} from {number(x_values[0])} to {number(x_values[-1])}")
    runaway = data.status == statuses.RUNAWAY
    failure = "the closure fails" if measure == CLOSURE else f"there is no {measure.adjective} efficiency"
    left_out = {"weights run away": runaway, failure: ~(_is_valid(data, measure) | runaway)}
    if reasons := [reason for reason, cells in left_out.items() if cells.any()]:
        figure.remarks.append(f"left out where {' or '.join(reasons)}")
    for i, curve in enumerate(curves_of(shown)):
        ax = axes[i % len(axes)]
        ax.set_title("" if shown.series_in_formula else curve.setting)
        values = curve.data[["error", "weight_information", measure.efficiency]]
        yield (
            ax,
            curve,
            values.assign(cost=cost_of(curve.data, measure)).where(_is_valid(curve.data, measure)),
        )


def _is_valid(cells: xr.Dataset, measure: Measure) -> xr.DataArray:
    has_value = cells[measure.efficiency].notnull() & (cells.status != statuses.RUNAWAY)
    return has_value & cells.closure_ok if measure == CLOSURE else has_value


def _plot_curve(ax: Axes, curve: Curve, shown: View, x: xr.DataArray, y: xr.DataArray) -> dict[str, Any]:
    index = list(shown.data.algorithm.values).index(curve.algorithm)
    props = (
        curve.props
        if shown.series_in_formula
        else {"color": curve.algorithm_colour, "marker": MARKERS[index % len(MARKERS)]}
    )
    return (
        marks.line(ax, x[0], y[0], **props) if is_constant(curve, shown.x) else marks.line(ax, x, y, **props)
    )


@drawing(course=TableWith(*OVER_TIME))
def second_law(course: xr.Dataset, *, curves: str | None = None, measure: str | None = None) -> StyledFigure:
    """The cost against the information that the second law demands of it, and the efficiency, over time."""
    shown = online_view(course, "t", curves, max_curves=1)
    figure, (cost_ax, efficiency) = panels(2, sharex=True)
    figure.describe(shown.data)
    note_substitute(figure, measure, used := measure_in(shown.data, measure))
    drawn = curves_of(shown)
    for curve in drawn:
        row = curve.data
        cost = cost_of(row, used)
        figure.legend_patch(
            f"{curve.label} (cost undefined)" if cost.isnull().all() else curve.label, color=curve.colour
        )
        # The efficiency has a pole where the cost changes sign: do not join its two sides.
        poles = np.flatnonzero(cost.values[1:] * cost.values[:-1] < 0) + 1
        t, ratio = (
            np.insert(values, poles, np.nan) for values in (row.t.values, row[used.efficiency].values)
        )
        lines: list[tuple[Axes, str, Any, Any, Any]] = [
            (cost_ax, rf"{used.adjective} cost $\Sigma$", SOLID, row.t, cost),
            (cost_ax, lower_bound_label(course), DASHED, row.t, least_cost(row)),
            (efficiency, QUANTITIES[used.efficiency], DASH_DOT, t, ratio),
        ]
        if used != PATH and row.path_efficiency.notnull().any():
            lines.append((efficiency, QUANTITIES[PATH.efficiency], DOTTED, row.t, row.path_efficiency))
        for ax, name, dashes, xs, ys in lines:
            marks.line(ax, xs, ys, color=curve.colour, linestyle=dashes)
            figure.legend_note(name, color=curve.colour if len(drawn) == 1 else BLACK, linestyle=dashes)
        if used == CLOSURE and (failed := ~row.closure_ok & cost.notnull()).any():
            figure.legend_patch(r"closure fails: $\Sigma < I_G$", color=LIGHT_GREY)
            efficiency.set_yscale("symlog", linthresh=0.1)
            for ax in (cost_ax, efficiency):
                ax.fill_between(
                    row.t, 0, 1, failed, transform=ax.get_xaxis_transform(), color=LIGHT_GREY, lw=0
                )
    for ax, text in ((cost_ax, "per weight (nats)"), (efficiency, "efficiency")):
        marks.set_x_axis(ax, shown.data.t)
        ax.set_ylabel(text)
    return figure
