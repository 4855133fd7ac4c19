"""Figures of one quantity against one parameter or time, for each algorithm, with simulations on top."""

import json
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes

from thermolearn.learning import statuses
from thermolearn.learning.algorithm import NAMED, resolve
from thermolearn.learning.measures import MEASURES, PATH
from thermolearn.learning.schedule import RAMP
from thermolearn.models.online.figures.tables import (
    ENSEMBLE,
    OVER_TIME,
    RUNS,
    bound_fails,
    closure_fails,
    has_chosen_start,
    has_parameter,
    long_time_table,
    measure_in,
    note_substitute,
    online_view,
    status_of,
)
from thermolearn.models.online.parameters import PARAMETERS, Setup
from thermolearn.models.online.power_laws import PowerLaw, late_power_law
from thermolearn.plotting import labels, marks
from thermolearn.plotting.colours import BLACK, DASHED, DOTTED, GREY, LIGHT_GREY
from thermolearn.plotting.curves import Curve, curves_of, is_constant, mean_over_runs
from thermolearn.plotting.drawing import TableWith, drawing
from thermolearn.plotting.figure import StyledFigure, figure_of
from thermolearn.plotting.layout import panels
from thermolearn.plotting.view import View

_MAX_SINGLE_RUNS = 10  # more runs would hide each other, so their mean is drawn
_MANY_TIMES = 25  # from this many times on, symbols would overlap, so simulations are drawn as lines
_CHANCE_ERROR = 0.5
_EFFICIENCIES = [measure.efficiency for measure in MEASURES.values()]
_SIMULATED = {"ensemble": TableWith(*ENSEMBLE), "simulation": TableWith(*RUNS)}


@drawing(efficiency=long_time_table(), **_SIMULATED)
def final_error(
    efficiency: xr.Dataset,
    ensemble: xr.Dataset | None = None,
    simulation: xr.Dataset | None = None,
    *,
    x: str | None = None,
    curves: str | None = None,
) -> StyledFigure:
    """The long-time generalisation error, with the last time of a simulation."""
    shown, simulated = (
        online_view(efficiency, x, curves),
        ensemble or (simulation and mean_over_runs(simulation)),
    )
    figure, placed = _plot_theory(shown, "error")
    _note_unmatched_runs(figure, placed, simulated)
    for ax, curve in placed:
        if simulated and (mean := _simulated_part(curve, simulated.isel(t=-1))):
            _plot_means(ax, curve, mean, shown, f", {labels.equals(mean.t)}")
        best = float(curve.data.nu_best) if shown.x == "nu" and "nu_best" in curve.data else np.nan
        if best > 0 and curve.data.nu.min() <= best <= curve.data.nu.max():
            ax.axvline(best, color=curve.colour, linestyle=DOTTED)
            figure.legend_note("rate of least error", color=curve.algorithm_colour, linestyle=DOTTED)
    _note_real_inputs(figure, simulated)
    return figure


@drawing(efficiency=long_time_table())
def final_efficiency(
    efficiency: xr.Dataset, *, x: str | None = None, curves: str | None = None, measure: str | None = None
) -> StyledFigure:
    """The long-time efficiency (38); against the ramp's length, with its two limits."""
    shown = online_view(efficiency, x, curves)
    drawn = measure_in(shown.data, measure)
    figure, placed = _plot_theory(shown, drawn.efficiency)
    note_substitute(figure, measure, drawn)
    for ax, curve in placed if shown.x == "ramp" and RAMP.is_set_in(shown.data) else ():
        first = curve.data.isel(ramp=0)
        if first.ramp == 0:
            quench = float(first[drawn.efficiency])
            ax.axhline(quench, xmax=0.4, color=curve.colour, linestyle=DASHED, linewidth=0.7)
            figure.legend_note("quench", color=curve.algorithm_colour, linestyle=DASHED, linewidth=0.7)
        if has_chosen_start(first):
            continue
        slow = float(first.information / first.weight_information)
        ax.axhline(slow, xmin=0.4, color=curve.colour, linestyle=DOTTED)
        figure.legend_note("infinitely slow ramp, $I/I_G$", color=curve.algorithm_colour, linestyle=DOTTED)
    return figure


@drawing(efficiency=long_time_table("tracking_efficiency"))
def tracking(efficiency: xr.Dataset, *, x: str | None = None, curves: str | None = None) -> StyledFigure:
    """The efficiency with which a student follows a drifting teacher."""
    return _plot_theory(online_view(efficiency, x, curves), "tracking_efficiency")[0]


@drawing(course=TableWith(*OVER_TIME), **_SIMULATED)
def error_course(
    course: xr.Dataset,
    ensemble: xr.Dataset | None = None,
    simulation: xr.Dataset | None = None,
    *,
    x: str | None = None,
    curves: str | None = None,
) -> StyledFigure:
    """The generalisation error over time, with simulated runs or their mean."""
    shown, simulated = (
        _course_view(course, x, curves),
        ensemble or (simulation and mean_over_runs(simulation)),
    )
    figure, placed = _plot_theory(shown, "error")
    _note_unmatched_runs(figure, placed, simulated)
    for ax, curve in placed:
        runs = _simulated_part(curve, simulation)
        if runs and shown.x == "t" and set(runs.error.dims) == {"t", "run"} and runs.t.size >= _MANY_TIMES:
            _plot_runs(ax, curve, runs)
        elif mean := _simulated_part(curve, simulated):
            _plot_means(ax, curve, mean, shown)
    _note_real_inputs(figure, simulated)
    return figure


def _plot_runs(ax: Axes, curve: Curve, runs: xr.Dataset) -> None:
    """Draw a few runs one by one, and many as their mean with a band of one standard error."""
    figure, count = figure_of(ax), runs.sizes["run"]
    if count <= _MAX_SINGLE_RUNS:
        thin: dict[str, Any] = {"linewidth": 0.4, "alpha": 0.7}
        ax.plot(runs.t, runs.error.transpose("t", "run"), color=curve.colour, zorder=3, **thin)
        figure.legend_note(f"single runs, {_size_label(runs)}", color=curve.algorithm_colour, **thin)
        return
    dashed: dict[str, Any] = {"linewidth": 0.7, "linestyle": DASHED}
    marks.band_over_runs(ax, runs.error, "t", color=curve.colour, zorder=3, **dashed)
    text = f"mean of {count:,} runs ± standard error, {_size_label(runs)}"
    figure.legend_note(text, color=curve.algorithm_colour, **dashed)
    if runs.error.isnull().any():
        figure.legend_note("no mean: a run stopped", linestyle="none")


@drawing(course=TableWith(*OVER_TIME), **_SIMULATED)
def learning_curves(
    course: xr.Dataset,
    ensemble: xr.Dataset | None = None,
    simulation: xr.Dataset | None = None,
    *,
    curves: str | None = None,
) -> StyledFigure:
    """The error over time on logarithmic axes, with the late power laws of learning without a potential."""
    shown = online_view(course.sel(t=course.t > 0), "t", curves, suitable={"k": lambda k: k == 0})
    simulated = ensemble or (simulation and mean_over_runs(simulation))
    figure, placed = _plot_theory(shown, "error")
    for ax, curve in placed:
        ax.set(xscale="log", yscale="log")
        if mean := _simulated_part(curve, simulated):
            _plot_means(ax, curve, mean, shown)
        if law := _power_law(curve):
            t = curve.data.t.values
            t = t[law.error(t) < _CHANCE_ERROR]
            ax.plot(t, law.error(t), color=LIGHT_GREY, linewidth=4, zorder=1)
            figure.legend_note("late power law", color=LIGHT_GREY, linewidth=4)
            if t.size:
                time = t[3 * t.size // 4]
                place = (time, law.error(time))
                ax.annotate(f"$t^{{-{law.exponent}}}$", place, (3, 3), textcoords="offset points")
    _note_real_inputs(figure, simulated)
    return figure


def _power_law(curve: Curve) -> PowerLaw | None:
    """The late power law at the curve's parameters, its batch size included. None if none is known."""
    data = curve.data
    values = {
        one.name: data[one.name].item() if has_parameter(data, one) else one.default for one in PARAMETERS
    }
    if "bound_ok" in data.data_vars:  # the laws are those of isotropic inputs
        return None
    if curve.algorithm not in NAMED or json.loads(data.attrs.get("settings", "{}")).get("table"):
        return None
    return late_power_law(Setup.of(values | {"algorithm": resolve(curve.algorithm)}), float(data.Q[-1]))


@drawing(course=TableWith(*OVER_TIME))
def efficiency_course(
    course: xr.Dataset, *, x: str | None = None, curves: str | None = None, measure: str | None = None
) -> StyledFigure:
    """The efficiency (38) over time."""
    shown = _course_view(course, x, curves)
    drawn = measure_in(shown.data, measure)
    figure, _ = _plot_theory(shown, drawn.efficiency)
    note_substitute(figure, measure, drawn)
    return figure


@drawing(efficiency=long_time_table("error_stochastic"))
def readout(
    efficiency: xr.Dataset, *, x: str | None = None, curves: str | None = None, measure: str | None = None
) -> StyledFigure:
    """Error and efficiency of the stochastic read-out (3), beside those of the noise-free one."""
    shown = online_view(efficiency, x, curves, max_curves=1)
    figure, axes = panels(2, sharex=True)
    figure.describe(shown.data)
    note_substitute(figure, measure, drawn := measure_in(shown.data, measure))
    for ax, y in zip(axes, ("error", drawn.efficiency), strict=True):
        for curve in curves_of(shown):
            _plot_curve(ax, curve, shown, y, f"{curve.label}, noise-free")
            props = _props(curve, shown) | {"linestyle": DOTTED} | marks.OPEN_MARKER
            props = marks.line(ax, _x_values(curve, shown), _stochastic(curve.data, y), **props)
            figure.legend_line(f"{curve.label}, stochastic", **props)
        _label_axes(ax, shown, y)
    return figure


def _stochastic(cells: xr.Dataset, y: str) -> xr.DataArray:
    """The read-out's value of y. It keeps the same share of the efficiency, whatever the cost."""
    if y == PATH.efficiency:
        return cells[y] * cells.efficiency_stochastic_closure / cells.efficiency_closure
    name, _, suffix = y.partition("_")
    return cells[f"{name}_stochastic_{suffix}".rstrip("_")]


def _course_view(course: xr.Dataset, x: str | None, curves: str | None) -> View:
    return online_view(course, x or ("t" if course.sizes["t"] > 1 and curves != "t" else None), curves)


def _plot_theory(shown: View, y: str) -> tuple[StyledFigure, list[tuple[Axes, Curve]]]:
    """Draw the theory's `y`. Each algorithm gets its own panel if all have a series of curves."""
    names = list(shown.data.algorithm.values)
    separate_panels = bool(shown.series) and not shown.series_in_formula
    figure, axes = panels(len(names) if separate_panels else 1, sharex=True, sharey=True)
    figure.describe(shown.data)
    placed = [
        (axes[names.index(curve.algorithm) if separate_panels else 0], curve) for curve in curves_of(shown)
    ]
    for ax, curve in placed:
        _plot_curve(ax, curve, shown, y, curve.setting if separate_panels else curve.label)
        ax.set_title(curve.title if separate_panels else "")
    for ax in axes:
        _label_axes(ax, shown, y)
    return figure, placed


def _x_values(curve: Curve, shown: View) -> np.ndarray:
    """The curve's x. If no parameter varies, it is the algorithm's label."""
    return curve.data[shown.x].values if shown.x else np.array([curve.title])


def _props(curve: Curve, shown: View) -> dict[str, Any]:
    """A curve has no symbols if it is one value, drawn across a parameter that its algorithm lacks."""
    return {"color": curve.colour} if is_constant(curve, shown.x) else curve.props


def _label_axes(ax: Axes, shown: View, y: str) -> None:
    if shown.x:
        marks.set_x_axis(ax, shown.data[shown.x])
    else:
        ax.margins(x=0.25)
    ax.set_ylabel(labels.QUANTITIES[y])


def _plot_curve(ax: Axes, curve: Curve, shown: View, y: str, name: str) -> None:
    """Draw one curve of the theory, and mark its cells whose status needs a warning."""
    figure, xs = figure_of(ax), _x_values(curve, shown)
    ys, status = np.atleast_1d(curve.data[y]), status_of(curve.data, y)
    runaway = (status == statuses.RUNAWAY) & ("t" not in curve.data.coords)
    figure.legend_line(name, **marks.line(ax, xs, np.where(runaway, np.nan, ys), **_props(curve, shown)))
    if runaway.any() and y == "error":  # the error has a limit although the weights have none
        # The dashes also cover the neighbours of the runaway cells, so that they join the solid line. They
        # are drawn from the far end, where the curves of all k coincide, so that their dashes do too.
        joined = np.convolve(np.pad(runaway, 1), [1, 1, 1], "valid") > 0
        dashed: dict[str, Any] = {
            "linestyle": DASHED,
            "marker": "|" if xs.size <= marks.MAX_MARKED_POINTS else "",
        }
        (drawn,) = ax.plot(xs[::-1], np.where(joined, ys, np.nan)[::-1], color=curve.colour, **dashed)
        drawn.set_markevery(list(runaway[::-1]))
        figure.legend_note("weights run away", color=curve.colour, **dashed)
    for flagged, marker, meaning in (
        (closure_fails(curve.data, y), "x", labels.status(statuses.CLOSURE_FAILS)),
        ((status == statuses.MULTISTABLE) & np.isfinite(ys), "+", labels.status(statuses.MULTISTABLE)),
    ):
        if flagged.any():
            ax.plot(xs[flagged], ys[flagged], marker, color=BLACK)
            figure.legend_note(meaning, marker=marker, linestyle="none")
    if y in _EFFICIENCIES and (above_bound := bound_fails(curve.data) & ~runaway).any():
        ax.plot(xs[above_bound], ys[above_bound], color=GREY, **marks.RING)
        figure.legend_note("$I > I_G$", color=GREY, **marks.RING)
    for reason in sorted(set(status[np.isnan(ys) | (runaway & (y != "error"))])):
        because = labels.status(statuses.UNDEFINED if reason == statuses.STEADY else reason)
        figure.legend_note(f"no curve: {because}", linestyle="none")


def _simulated_part(curve: Curve, table: xr.Dataset | None) -> xr.Dataset | None:
    """The curve's part of a simulated table, at the largest N."""
    part = curve.select_from(table)
    return part.isel(n=-1).assign_attrs(sizes=part.sizes["n"]) if part and "n" in part.dims else part


def _note_unmatched_runs(
    figure: StyledFigure, placed: list[tuple[Axes, Curve]], simulated: xr.Dataset | None
) -> None:
    if simulated and not any(curve.select_from(simulated) for _, curve in placed):
        figure.remarks.append("simulations left out: they are at other values")


def _note_real_inputs(figure: StyledFigure, simulated: xr.Dataset | None) -> None:
    if simulated and "input_rows" in simulated.coords and not simulated.input_rows.ndim:
        figure.remarks += [
            f"runs on {int(simulated.input_rows):,} rows, without their own labels",
            "the theory is only a guide",
        ]
        for ax in figure.panels:
            ax.set_ylabel(r"training error $\epsilon$, random teacher")


def _size_label(simulated: xr.Dataset) -> str:
    count = simulated.attrs.get("sizes", 1)
    return labels.equals(simulated.n) + (f" (largest of {count})" if count > 1 else "")


def _plot_means(ax: Axes, curve: Curve, mean: xr.Dataset, shown: View, remark: str = "") -> None:
    """Draw the mean simulated error as open symbols with standard errors."""
    figure, x = figure_of(ax), shown.x
    if is_constant(curve, x):  # the other points would be copies of this one
        mean = mean.isel({x: [0]})
    if (x and x not in mean.coords) or set(mean.error.dims) - {x}:
        figure.legend_note("simulation left out: its axes differ", linestyle="none")
        return
    xs = mean[x].values if x else [curve.title]
    props = marks.errorbars(ax, xs, mean.error, mean.error_se, **curve.props, **marks.OPEN_MARKER)
    runs = f"mean of {count:,} runs" if (count := mean.attrs["runs"]) > 1 else "one run"
    figure.legend_note(
        f"{runs}, {_size_label(mean)}{remark}",
        **props | ({"marker": "o", "color": BLACK} if shown.series else {}),
    )
    if mean.runs_stopped.any():
        figure.legend_note("no symbol: a run stopped", linestyle="none")
