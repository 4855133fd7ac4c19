"""Figures that compare the true excess heat with that of the Gaussian closure."""

from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.colors import Normalize

from thermolearn.core.errors import InputError
from thermolearn.learning import statuses
from thermolearn.learning.measures import CLOSURE, EXACT
from thermolearn.models.online.figures.tables import (
    OVER_TIME,
    cost_of,
    least_cost,
    long_time_table,
    lower_bound_label,
    map_view,
    online_view,
)
from thermolearn.plotting import marks
from thermolearn.plotting.colours import BLACK, DASHED, DIVERGING, DOTTED, GREY, LIGHT_GREY, SOLID
from thermolearn.plotting.curves import Curve, curves_of
from thermolearn.plotting.drawing import TableWith, drawing
from thermolearn.plotting.figure import StyledFigure, figure_of
from thermolearn.plotting.labels import QUANTITIES, algorithm_labels
from thermolearn.plotting.layout import figure_width, panel_grid, panels

_LOG2_RATIO_LIMIT = 2  # the colour scale ends here, or a few extreme cells would wash out the rest
_TINY_RATIO = 1e-9  # stands for a negative ratio, which has no logarithm, at the scale's low end
_NARROW = 4  # inches; a narrower figure has its colour bars on top
_EXACT, _CLOSURE = "true", "Gaussian closure"
_EITHER_EFFICIENCY = r"efficiency $\tilde\eta$"  # the legend tells the two apart


@drawing(efficiency=long_time_table("efficiency"))
def exact_map(efficiency: xr.Dataset, *, x: str | None = None, curves: str | None = None) -> StyledFigure:
    """Maps of the true long-time efficiency, and of the closure's ratio to it. `curves` is the y axis."""
    shown = map_view(efficiency, x, curves)
    if not (shown.x and shown.series and shown.data.sizes[shown.x] > 1):
        raise InputError("exact_map needs two axes with several values each. Use exact_efficiency.")
    x, y = shown.x, shown.series
    data, titles = shown.data.transpose("algorithm", y, x), algorithm_labels(shown.data.algorithm)
    narrow = figure_width() < _NARROW and len(titles) > 1
    figure, grid = (
        panel_grid(len(titles), 2, aspect=0.95) if narrow else panel_grid(2, len(titles), aspect=0.95)
    )
    first, second = grid.T if narrow else grid
    figure.describe(data)
    exact = data.efficiency
    ratio = data.efficiency_closure / exact.where(exact != 0)
    log2_ratio = np.log2(ratio.clip(min=_TINY_RATIO))
    highest = float(exact.max()) if (exact > 0).any() else 1.0
    rows: list[tuple[Any, xr.DataArray, dict[str, Any]]] = [
        (first, exact, {"norm": Normalize(0, highest)}),
        (second, log2_ratio, {"norm": Normalize(-_LOG2_RATIO_LIMIT, _LOG2_RATIO_LIMIT), "cmap": DIVERGING}),
    ]
    meshes = []
    for axes, values, colours in rows:
        for ax, name in zip(axes, titles, strict=True):
            xs, ys = marks.set_map_axes(ax, data[x], data[y])
            mesh = ax.pcolormesh(xs, ys, values.sel(algorithm=name), rasterized=True, **colours)
            _fill_unsolved(ax, xs, ys, data.exact_status.sel(algorithm=name).values)
            ax.set_title(titles[name])
        meshes.append(mesh)
    placement: Any = {"pad": 0.02, "location": "top" if narrow else "right"}
    figure.colorbar(meshes[0], ax=list(first), label=QUANTITIES["efficiency"], **placement)
    bar = figure.colorbar(meshes[1], ax=list(second), label="closure / true", extend="both", **placement)
    bar.set_ticks(range(-_LOG2_RATIO_LIMIT, _LOG2_RATIO_LIMIT + 1), labels=["1/4", "1/2", "1", "2", "4"])
    if ratio.notnull().any():
        figure.remarks.append(f"ratios from {float(ratio.min()):.2g} to {float(ratio.max()):.2g}")
    return figure


def _fill_unsolved(ax: Axes, xs: np.ndarray, ys: np.ndarray, status: np.ndarray) -> None:
    for reason in sorted(set(status.flat) - {statuses.SOLVED}):
        if reason == statuses.RUNAWAY:
            text, props = "weights run away", {"facecolor": GREY}
        else:
            text, props = (
                _unsolved_label(reason),
                {"facecolor": LIGHT_GREY, "edgecolor": BLACK, "hatch": "xxxx"},
            )
        marks.fill_cells(ax, xs, ys, status == reason, props)
        figure_of(ax).legend_patch(text, **props)


def _unsolved_label(status: str) -> str:
    return f"no true value ({status.replace('_', ' ')})"


def _mark_unsolved(ax: Axes, curve: Curve, x: Any, row: int) -> None:
    status = np.atleast_1d(curve.data.exact_status.values)
    plain = {statuses.SOLVED: statuses.OK, statuses.RUNAWAY: statuses.RUNAWAY}
    reasons = [plain.get(reason, _unsolved_label(reason)) for reason in status]
    marks.mark_statuses(ax, x, reasons, curve.colour, row)


@drawing(efficiency=long_time_table("efficiency"))
def exact_efficiency(
    efficiency: xr.Dataset, *, x: str | None = None, curves: str | None = None
) -> StyledFigure:
    """The two long-time efficiencies along one axis, with a panel for each algorithm."""
    shown = online_view(efficiency, x, curves, max_curves=3)
    titles = algorithm_labels(shown.data.algorithm)
    figure, axes = panels(len(titles), sharex=True, sharey=True)
    figure.describe(shown.data)
    placed = dict(zip(titles, axes, strict=True))
    drawn, x_values = curves_of(shown), shown.data[shown.x or "nu"]
    for curve in drawn:
        ax, data = placed[curve.algorithm], curve.data
        props = marks.line(ax, x_values, data.efficiency, **curve.props)
        closure = data.efficiency_closure.where(data.status != statuses.RUNAWAY)
        marks.line(ax, x_values, closure, linestyle=DASHED, **curve.props, **marks.OPEN_MARKER)
        if curve.setting:
            figure.legend_line(curve.setting, **props)
        marks.set_x_axis(ax, x_values)
        ax.set(title=curve.title, ylabel=_EITHER_EFFICIENCY)
    for row, curve in enumerate(drawn):
        _mark_unsolved(placed[curve.algorithm], curve, x_values, row % 3)
    marker = "o" if x_values.size <= marks.MAX_MARKED_POINTS else ""
    figure.legend_note(_EXACT, linestyle=SOLID, marker=marker)
    figure.legend_note(_CLOSURE, linestyle=DASHED, marker=marker, **marks.OPEN_MARKER)
    return figure


@drawing(course=TableWith(*OVER_TIME, "efficiency"))
def exact_cost(course: xr.Dataset, *, curves: str | None = None) -> StyledFigure:
    """The two costs against the information that the second law demands, and their efficiencies."""
    shown = online_view(course, "t", curves, max_curves=1)
    figure, (cost_ax, efficiency) = panels(2, sharex=True)
    figure.describe(shown.data)
    drawn, lower_bound = curves_of(shown), lower_bound_label(course)
    for i, curve in enumerate(drawn):
        row = curve.data
        figure.legend_patch(curve.label, color=curve.colour)
        closure = cost_of(row, CLOSURE)
        for ax, name, dashes, values in (
            (cost_ax, _EXACT, SOLID, cost_of(row, EXACT)),
            (cost_ax, _CLOSURE, DASHED, closure),
            (cost_ax, lower_bound, DOTTED, least_cost(row)),
            (efficiency, _EXACT, SOLID, row.efficiency),
            (efficiency, _CLOSURE, DASHED, row.efficiency_closure.where(row.closure_ok)),
        ):
            marks.line(ax, row.t, values, color=curve.colour, linestyle=dashes)
            figure.legend_note(name, color=curve.colour if len(drawn) == 1 else BLACK, linestyle=dashes)
        _mark_unsolved(cost_ax, curve, row.t, i)
        if (failed := ~row.closure_ok & closure.notnull()).any():
            figure.legend_patch(r"closure fails: $\Sigma < I_G$", color=LIGHT_GREY)
            for ax in (cost_ax, efficiency):
                ax.fill_between(
                    row.t, 0, 1, failed, transform=ax.get_xaxis_transform(), color=LIGHT_GREY, lw=0
                )
    for ax, text in ((cost_ax, r"cost $\Sigma$ per weight (nats)"), (efficiency, _EITHER_EFFICIENCY)):
        marks.set_x_axis(ax, shown.data.t)
        ax.set_ylabel(text)
    return figure
