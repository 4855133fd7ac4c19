"""Figures of the best algorithm and the best schedule found, with the usual ones and the ceilings."""

from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes

from thermolearn.learning import statuses
from thermolearn.learning.information import overlap_of_error, quench_ceiling
from thermolearn.learning.measures import CLOSURE, EXACT, PATH, Measure
from thermolearn.learning.parameters import NU, T
from thermolearn.models.optimal.figures.measure import choose_measure
from thermolearn.plotting import labels, marks
from thermolearn.plotting.colours import (
    BLACK,
    BROWN,
    DASH_DOT,
    DASHED,
    DOTTED,
    GREEN,
    MARKERS,
    ORANGE,
    PURPLE,
    SKY,
)
from thermolearn.plotting.curves import curves_of
from thermolearn.plotting.drawing import TableWith, drawing
from thermolearn.plotting.figure import StyledFigure, figure_of
from thermolearn.plotting.labels import QUANTITIES
from thermolearn.plotting.layout import panel_grid, panels, share_axes
from thermolearn.plotting.view import View, subset, view

_HAS_VALUES = (statuses.BEST_FOUND, statuses.ON_EDGE, statuses.GAVE_UP)
_DOUBTS = {  # the words and the marker for an optimum that may not be one
    statuses.ON_EDGE: ("at the edge of the search range", "x"),
    statuses.GAVE_UP: ("where the search gave up", "+"),
}
_QUENCH_CEILING = r"the closure's quench ceiling $\eta^*$"
_KINOUCHI_CATICHA = "Kinouchi–Caticha"
_ENTRIES = {"formula": "formula, best found", "kinouchi_caticha": rf"{_KINOUCHI_CATICHA} (needs $\rho$)"}
_SCHEDULES: dict[str, tuple[str, dict[str, Any]]] = {
    "best": ("best found", {"color": PURPLE, "linewidth": 2.6, "markersize": 5}),
    "quench": ("quench", {"color": BROWN, "linestyle": DASHED}),
    "ramp": ("linear ramp", {"color": SKY, "linestyle": DASH_DOT}),
    "weak": (r"$\tilde\nu \propto 1 + kt$", {"color": BLACK, "linestyle": DOTTED}),
}
_ACHIEVED = TableWith("algorithm", "schedule", "weak_efficiency")


@drawing(optimum=TableWith("algorithm", "needs_rho"))
def best_algorithm(optimum: xr.Dataset, *, x: str | None = None, measure: str | None = None) -> StyledFigure:
    """The best parameters found for a formula, beside other algorithms at the same error."""
    optimum, chosen, ranked = choose_measure(optimum, measure)
    efficiency, other = optimum[chosen.efficiency], _compared_with(chosen)
    # Only the closure has a ceiling for quenches.
    unit = (
        optimum.ceiling_closure
        if chosen is CLOSURE
        else efficiency.where(~optimum.needs_rho).max("algorithm")
    )
    ylabels = {
        chosen.efficiency: labels.efficiency(chosen),
        "ratio": r"$\tilde\eta\,/\,\eta^*$"
        if chosen is CLOSURE
        else r"ratio to the best that needs no $\rho$",
        other.efficiency: labels.efficiency(other),
    } | ({"heat_rate": QUANTITIES["heat_rate"]} if "heat_rate" in optimum else {})
    shown = view(optimum.assign(ratio=efficiency / unit), x, max_curves=1, prefer=["error"])
    data, x = shown.data, shown.x
    figure, panel_list = panels(len(ylabels), sharex=True)
    axes = dict(zip(ylabels, panel_list, strict=True))
    _describe(figure, data, ranked)
    for i, curve in enumerate(curves_of(shown)):
        row, name = curve.data, _ENTRIES.get(curve.algorithm, curve.title)
        props = curve.props | (
            {"linewidth": 2.6, "markersize": 5} if curve.algorithm == "formula" else {"markersize": 3}
        )
        props |= {"linestyle": DASHED, **marks.OPEN_MARKER} if row.needs_rho else {}
        drawn = [marks.line(ax, row[x] if x else i, row[y], **props) for y, ax in axes.items()]
        figure.legend_line(f"{name}: {reason}" if (reason := _why_missing(row.status)) else name, **drawn[0])
        for y, ax in axes.items():
            _mark_doubts(ax, row[x] if x else i, row[y], row.status)
    if x == "error" and data.error.values[0] <= float(data.kc_error) <= data.error.values[-1]:
        star: dict[str, Any] = {"marker": "*", "color": ORANGE, "markersize": 9, "linestyle": "none"}
        star |= {"markeredgecolor": BLACK, "markeredgewidth": 0.5, "zorder": 4}
        axes[chosen.efficiency].plot(data.kc_error, data[f"kc_{chosen.efficiency}"], **star)
        figure.legend_line(rf"{_KINOUCHI_CATICHA} at its own rate (needs $\rho$)", **star)
    if chosen is CLOSURE:
        ceiling = data.ceiling_closure
        if x == "error":
            errors = np.linspace(data.error.values[0], data.error.values[-1], 200)
            ceiling = xr.DataArray(quench_ceiling(overlap_of_error(errors)), {"error": errors})
        _plot_bound(axes[chosen.efficiency], ceiling, x, _QUENCH_CEILING)
        _plot_bound(axes["ratio"], xr.DataArray(1.0), x, _QUENCH_CEILING)
    for y, ax in axes.items():
        _set_x_axis(ax, shown, data.sizes["algorithm"])
        ax.set_ylabel(ylabels[y])
        if y == "heat_rate" and (data.heat_rate > 0).any():
            ax.set_yscale("log")
    return figure


@drawing(schedules=TableWith("algorithm", "schedule", "error_course"), optimum=_ACHIEVED)
def best_schedule(
    schedules: xr.Dataset, optimum: xr.Dataset | None = None, *, measure: str | None = None
) -> StyledFigure:
    """The best schedule found and its rivals over time: rate, error and entropy production."""
    if "t" not in schedules:  # the library returns both tables in one dataset
        schedules = optimum = schedules.assign(t=schedules.table.sel(column="time", drop=True)).drop_dims(
            "column"
        )
    schedules, chosen, ranked = choose_measure(schedules, measure)
    for dim in set(map(str, schedules.dims)) - {"algorithm", "schedule", "share"}:
        schedules = subset(schedules, dim, (schedules.sizes[dim] - 1) // 2)
    shown = view(schedules, "share", max_curves=1, keep=["schedule"])
    drawn = curves_of(shown)
    figure, table = panel_grid(3, len(drawn), sharey=False)
    _describe(figure, shown.data, ranked)
    share_axes(table[1], y=True)
    ylabels = {
        "nu": labels.label(NU),
        "error_course": QUANTITIES["error"],
        f"production_course{chosen.suffix}": rf"{chosen.adjective} production $\Sigma - I_G$ (nats)",
    }
    for column, curve in zip(table.T, drawn, strict=True):
        row = curve.data
        for ax, (y, label) in zip(column, ylabels.items(), strict=True):
            for schedule, (name, props) in _SCHEDULES.items():
                ax.plot(row.t, row[y].sel(schedule=schedule), **props)
                figure.legend_line(name, **props)
            ax.set(title=curve.title, xlabel=labels.label(T), ylabel=label, xlim=(0, float(row.duration)))
        rates = row.nu.sel(schedule="best").values
        if np.isfinite(rates).all() and marks.scale_for(rates)["value"] != "linear":
            column[0].set_yscale(
                "symlog", linthresh=10 ** np.floor(np.log10(np.median(rates) or rates.max()))
            )
        column[0].set_ylim(bottom=0)
        column[1].axhline(float(row.error), **marks.GUIDE_LINE)
        if achieved := curve.select_from(optimum):
            _note_missing(figure, curve.title, achieved)
            for status in sorted(_DOUBTS.keys() & set(achieved.status.values.flat)):
                figure.remarks.append(f"{curve.title}: best found is {_DOUBTS[status][0]}")
    return figure


@drawing(optimum=_ACHIEVED)
def schedule_efficiency(
    optimum: xr.Dataset, *, x: str | None = None, measure: str | None = None
) -> StyledFigure:
    """The efficiency of the best schedule found and of its rivals, against the time allowed."""
    optimum, chosen, ranked = choose_measure(optimum.drop_dims(["share", "column"], errors="ignore"), measure)
    shown = view(optimum, x, max_curves=1, prefer=["duration", "error"], keep=["schedule"])
    drawn, x = curves_of(shown), shown.x
    figure, table = panel_grid(2, len(drawn), aspect=0.85)
    _describe(figure, shown.data, ranked)
    for column, curve in zip(table.T, drawn, strict=True):
        row = curve.data
        for ax, one in zip(column, (chosen, _compared_with(chosen)), strict=True):
            y, label = one.efficiency, labels.efficiency(one)
            for i, (schedule, (name, props)) in enumerate(_SCHEDULES.items()):
                props = {"marker": MARKERS[i], "markersize": 2.5} | props
                figure.legend_line(
                    name, **marks.line(ax, row[x] if x else i, row[y].sel(schedule=schedule), **props)
                )
            best = row.sel(schedule="best")
            _mark_doubts(ax, row[x] if x else 0, best[y], best.status)
            _plot_bound(ax, row.ceiling, x, "slow ramp, $I/I_G$")
            _plot_bound(ax, row.weak_efficiency, x, "weak Hebbian, closed form", GREEN)
            _set_x_axis(ax, shown, len(_SCHEDULES))
            ax.set(title=curve.title, ylabel=label)
        _note_missing(figure, curve.title, row)
    return figure


def _compared_with(measure: Measure) -> Measure:
    return EXACT if measure is PATH else PATH


def _describe(figure: StyledFigure, shown: xr.Dataset, ranked: Measure) -> None:
    figure.describe(shown)
    figure.remarks.append(f"optimised for the {ranked.adjective} efficiency")


def _mark_doubts(ax: Axes, x: Any, y: xr.DataArray, status: xr.DataArray) -> None:
    """Cross out the optima that lie at the edge of the search range, or whose search gave up."""
    for doubt in sorted(_DOUBTS.keys() & set(status.values.flat)):
        words, marker = _DOUBTS[doubt]
        props: dict[str, Any] = {
            "marker": marker,
            "color": BLACK,
            "markersize": 5,
            "linestyle": "none",
            "zorder": 5,
        }
        ax.plot(x, y.where(status == doubt), **props)
        figure_of(ax).legend_note(words, **props)


def _plot_bound(ax: Axes, values: xr.DataArray, x: str | None, name: str, colour: str = BLACK) -> None:
    if x and x in values.dims:
        marks.line(ax, values[x], values, color=colour, linewidth=0.7)
    else:
        ax.axhline(float(values.mean()), color=colour, linewidth=0.7)
    figure_of(ax).legend_line(name, color=colour, linewidth=0.7)


def _set_x_axis(ax: Axes, shown: View, count: int) -> None:
    """If no parameter varies, the `count` points stand side by side on an axis without ticks."""
    if shown.x is None:
        ax.set(xticks=[], xlim=(-0.5, count - 0.5))
        return
    marks.set_x_axis(ax, shown.data[shown.x])


def _why_missing(status: xr.DataArray) -> str:
    """The reasons why a curve has no point at all, or an empty string if it has one."""
    reasons = sorted(set(status.values.flat))
    if not set(reasons).isdisjoint(_HAS_VALUES):
        return ""
    return ", ".join(map(labels.status, reasons))


def _note_missing(figure: StyledFigure, title: str, row: xr.Dataset) -> None:
    for schedule, (name, _) in _SCHEDULES.items():
        if reason := _why_missing(row.status.sel(schedule=schedule)):
            figure.remarks.append(f"{title}, {name}: {reason}")
