"""Figures of the single weight: its efficiency, the inequalities over time, and its fluctuations."""

import math
from collections.abc import Iterator

import numpy as np
import xarray as xr
from matplotlib.axes import Axes

from thermolearn.learning import statuses
from thermolearn.plotting import marks
from thermolearn.plotting.colours import BLACK, DASHED, LIGHT_GREY
from thermolearn.plotting.curves import Curve, curves_of, is_constant
from thermolearn.plotting.drawing import TableWith, drawing
from thermolearn.plotting.figure import StyledFigure, figure_of
from thermolearn.plotting.labels import QUANTITIES
from thermolearn.plotting.layout import panel_grid, panels
from thermolearn.plotting.view import View, view

_LABELS = {
    "efficiency": r"efficiency $\eta$",
    "error": QUANTITIES["error"],
    "heat": r"heat $\Delta Q$ ($k_B T$)",
    "entropy_production": r"entropy production $\langle\Delta s\rangle$ (nats)",
    "fluctuation_average": r"fluctuation average $\langle e^{-\Delta s}\rangle$",
}
_SOLVED = ("algorithm", "information_flow", "entropy_rate")
_COURSE = TableWith(*_SOLVED, "t")
_MAX_POINTS = 8  # of one curve; the error bars of more would overlap


@drawing(efficiency=TableWith(*_SOLVED, "nu", without=("t",)))
def efficiency(efficiency: xr.Dataset, *, x: str | None = None, curves: str | None = None) -> StyledFigure:
    """Efficiency (18) and error (15) of a single weight after complete relaxation."""
    figure = _efficiency_beside(view(efficiency, x or "nu", curves, max_curves=3), "error")
    figure.panels[0].set_ylim(bottom=0)
    return figure


@drawing(efficiency=TableWith(*_SOLVED, "ramp", without=("t",)))
def ramps(efficiency: xr.Dataset, *, curves: str | None = None) -> StyledFigure:
    """Efficiency and heat of a single weight against the length of the ramp."""
    shown = view(efficiency.sel(ramp=efficiency.ramp > 0), "ramp", curves, max_curves=3)
    figure = _efficiency_beside(shown, "heat")
    left, right = figure.panels
    left.axhline(1, color=BLACK, linewidth=0.8)
    figure.legend_line(r"bound $\eta = 1$", linewidth=0.8)
    left.set(ylim=(0, 1.04), xscale="log")
    right.set_yscale("log" if (shown.data.heat > 0).all() else "linear")
    return figure


def _efficiency_beside(shown: View, second: str) -> StyledFigure:
    """Draw the efficiency in one panel, and the variable `second` in another."""
    figure, axes = panels(2, sharex=True)
    figure.describe(shown.data)
    for i, curve in enumerate(curves_of(shown)):
        x = curve.data[shown.x]
        props = {"color": curve.colour} if is_constant(curve, shown.x) else curve.props
        for ax, y in zip(axes, ("efficiency", second), strict=True):
            figure.legend_line(curve.label, **marks.line(ax, x, curve.data[y], **props))
        marks.mark_statuses(axes[0], x, curve.data.status, curve.colour, i)
    for ax, y in zip(axes, ("efficiency", second), strict=True):
        marks.set_x_axis(ax, x)
        ax.set_ylabel(_LABELS[y])
    return figure


def _course_panels(course: xr.Dataset, curves: str | None, ylabel: str) -> list[tuple[Axes, Curve]]:
    """Make a panel for each curve. The algorithms are the columns, and the series' values the rows."""
    shown = view(course, "t", curves, max_curves=3, max_algorithms=4)
    drawn, columns = curves_of(shown), shown.data.sizes["algorithm"]
    if shown.series_in_formula:
        figure, axes = panels(len(drawn), sharex=True, sharey=True)
    else:
        figure, table = panel_grid(len(drawn) // columns, columns)
        axes = list(table.T.flat)
    figure.describe(shown.data)
    for ax, curve in zip(axes, drawn, strict=True):
        ax.set(title=curve.label, ylabel=ylabel)
        marks.set_x_axis(ax, course.t)
        marks.mark_statuses(ax, course.t, curve.data.status, curve.algorithm_colour)
    return list(zip(axes, drawn, strict=True))


@drawing(course=_COURSE)
def chain(course: xr.Dataset, *, curves: str | None = None) -> StyledFigure:
    """The inequalities (70) and (71) of a single weight over time."""
    for ax, curve in _course_panels(course, curves, "information or cost (nats)"):
        figure, row, colour = figure_of(ax), curve.data, curve.algorithm_colour
        cost = row.entropy_change + row.heat
        figure.legend_line(r"$\Delta S + \Delta Q$", **marks.line(ax, row.t, cost, "^", color=BLACK))
        props = marks.line(ax, row.t, row.weight_information, "s", color=colour, linestyle=DASHED)
        figure.legend_line("$I(w:T)$", **props)
        figure.legend_line(
            r"$I(\sigma_T:\sigma)$", **marks.line(ax, row.t, row.information, "o", color=colour)
        )
    return figure


@drawing(course=_COURSE)
def second_law(course: xr.Dataset, *, curves: str | None = None) -> StyledFigure:
    """The second law (56) of a single weight over time."""
    for ax, curve in _course_panels(course, curves, "rate (nats per unit time)"):
        figure, row = figure_of(ax), curve.data
        cost = row.entropy_rate + row.heat_rate
        ax.fill_between(row.t, row.information_flow, cost, color=LIGHT_GREY, linewidth=0)
        figure.legend_line(r"$\partial_t S + \dot{Q}$", **marks.line(ax, row.t, cost, "^", color=BLACK))
        props = marks.line(ax, row.t, row.information_flow, "o", color=curve.algorithm_colour)
        figure.legend_line(r"information flow $\ell$", **props)
        figure.legend_patch("entropy production", color=LIGHT_GREY)
    return figure


@drawing(ensemble=TableWith("algorithm", "t", "fluctuation_average"), course=_COURSE)
def fluctuations(
    ensemble: xr.Dataset, course: xr.Dataset | None = None, *, curves: str | None = None
) -> StyledFigure:
    """Trajectories of a single weight beside the Fokker–Planck equation, and the fluctuation theorem."""
    shown = view(ensemble, "t", curves, max_curves=2, max_algorithms=4)
    names = list(shown.data.algorithm.values)
    quantities = ("heat", "entropy_production", "fluctuation_average")
    figure, table = panel_grid(len(quantities), len(names), aspect=0.65)
    figure.describe(shown.data)
    for column, name in zip(table.T, names, strict=True):
        of_algorithm = [curve for curve in curves_of(shown) if curve.algorithm == name]
        for i, (curve, times) in enumerate(
            zip(of_algorithm, _staggered(ensemble.t.size, len(of_algorithm)), strict=True)
        ):
            sampled, exact = curve.data.isel(t=times), curve.select_from(course)
            # An undersampled average has an error bar that would dwarf all others, so a mark replaces it.
            # Tables of earlier releases lack its status.
            lost = sampled.get("fluctuation_status", sampled.status) == statuses.UNDERSAMPLED
            sampled["fluctuation_average"] = sampled.fluctuation_average.where(~lost)
            reasons = np.where(lost, statuses.UNDERSAMPLED, statuses.OK)
            marks.mark_statuses(column[2], sampled.t, reasons, curve.colour, i)
            for ax, y in zip(column, quantities, strict=True):
                if exact and y in exact:
                    marks.line(ax, exact.t, exact[y], color=curve.colour, linewidth=0.8)
                props = marks.errorbars(
                    ax, sampled.t, sampled[y], sampled[f"{y}_se"], markersize=2.5, **curve.props
                )
            figure.legend_line(curve.setting or "trajectories", **props)
            marks.mark_statuses(column[0], ensemble.t, curve.data.status, curve.colour, i)
        column[0].set_title(of_algorithm[0].title)
        column[2].axhline(1, color=BLACK, linewidth=0.8, zorder=0)
        for ax, y in zip(column, quantities, strict=True):
            marks.set_x_axis(ax, ensemble.t)
            ax.set_ylabel(_LABELS[y])
    figure.legend_line("exact", linewidth=0.8)
    if times.size < ensemble.t.size:
        figure.remarks.append(f"points at {times.size} of {ensemble.t.size} times")
    return figure


def _staggered(size: int, curves: int) -> Iterator[np.ndarray]:
    """Yield a few indices of times for each curve, offset so that the curves' error bars do not overlap."""
    step = math.ceil(size / _MAX_POINTS)
    for i in range(curves):
        yield np.arange(size - 1 - i * step // curves, -1, -step)[::-1]
