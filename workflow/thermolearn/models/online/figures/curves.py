"""One quantity against one parameter or time, for each algorithm, with simulations on top."""

import json
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes

from thermolearn.learning.algorithm import NAMED, resolve
from thermolearn.models.online.figures.tables import (
    ENSEMBLE,
    OVER_TIME,
    RUNS,
    bound_fails,
    has_chosen_start,
    long_time,
    online_view,
    sets,
)
from thermolearn.models.online.parameters import PARAMETERS, Setup
from thermolearn.models.online.power_laws import PowerLaw, late_power_law
from thermolearn.plotting import marks, words
from thermolearn.plotting.colours import DASHED, DOTTED, GREY, INK, SHADE
from thermolearn.plotting.curves import Curve, curves_of, is_constant, means
from thermolearn.plotting.drawing import Holds, drawing
from thermolearn.plotting.sheet import Sheet, panels, sheet_of
from thermolearn.plotting.view import View

_MOST_RUNS = 10
_MANY_TIMES = 25
_SIMULATED = {"ensemble": Holds(*ENSEMBLE), "simulation": Holds(*RUNS)}


@drawing(efficiency=long_time(), **_SIMULATED)
def final_error(
    efficiency: xr.Dataset,
    ensemble: xr.Dataset | None = None,
    simulation: xr.Dataset | None = None,
    *,
    x: str | None = None,
    curves: str | None = None,
) -> Sheet:
    """The long-time generalisation error, with the last time of a simulation."""
    shown, simulated = online_view(efficiency, x, curves), ensemble or (simulation and means(simulation))
    figure, placed = _theory(shown, "error")
    _note_if_elsewhere(figure, placed, simulated)
    for ax, curve in placed:
        if simulated and (mean := _simulated(curve, simulated.isel(t=-1))):
            _points(ax, curve, mean, shown, f", {words.equals(mean.t)}")
        best = float(curve.data.nu_best) if shown.x == "nu" and "nu_best" in curve.data else np.nan
        if best > 0 and curve.data.nu.min() <= best <= curve.data.nu.max():
            ax.axvline(best, color=curve.colour, linestyle=DOTTED)
            figure.explain("rate of least error", color=curve.algorithm_colour, linestyle=DOTTED)
    _warn(figure, simulated)
    return figure


@drawing(efficiency=long_time())
def final_efficiency(efficiency: xr.Dataset, *, x: str | None = None, curves: str | None = None) -> Sheet:
    """The long-time efficiency (38); against the ramp's length, with its two limits."""
    shown = online_view(efficiency, x, curves)
    figure, placed = _theory(shown, "efficiency")
    for ax, curve in placed if shown.x == "ramp" else ():
        first = curve.data.isel(ramp=0)
        if first.ramp == 0:
            ax.axhline(float(first.efficiency), xmax=0.4, color=curve.colour, linestyle=DASHED, linewidth=0.7)
            figure.explain("quench", color=curve.algorithm_colour, linestyle=DASHED, linewidth=0.7)
        if has_chosen_start(first):
            continue
        slow = float(first.information / first.weight_information)
        ax.axhline(slow, xmin=0.4, color=curve.colour, linestyle=DOTTED)
        figure.explain("infinitely slow ramp, $I/I_G$", color=curve.algorithm_colour, linestyle=DOTTED)
    return figure


@drawing(efficiency=long_time("tracking_efficiency"))
def tracking(efficiency: xr.Dataset, *, x: str | None = None, curves: str | None = None) -> Sheet:
    """The efficiency with which a student follows a drifting teacher."""
    return _theory(online_view(efficiency, x, curves), "tracking_efficiency")[0]


@drawing(course=Holds(*OVER_TIME), **_SIMULATED)
def error_course(
    course: xr.Dataset,
    ensemble: xr.Dataset | None = None,
    simulation: xr.Dataset | None = None,
    *,
    x: str | None = None,
    curves: str | None = None,
) -> Sheet:
    """The generalisation error over time. A few runs with many times are drawn one by one."""
    shown, simulated = _over_time(course, x, curves), ensemble or (simulation and means(simulation))
    figure, placed = _theory(shown, "error")
    _note_if_elsewhere(figure, placed, simulated)
    for ax, curve in placed:
        runs = _simulated(curve, simulation)
        if runs and shown.x == "t" and runs.sizes["run"] <= _MOST_RUNS and runs.sizes["t"] >= _MANY_TIMES:
            thin: dict[str, Any] = {"linewidth": 0.4, "alpha": 0.7}
            ax.plot(runs.t, runs.error.transpose("t", "run"), color=curve.colour, zorder=3, **thin)
            figure.explain(f"single runs, {_size(runs)}", color=curve.algorithm_colour, **thin)
        elif mean := _simulated(curve, simulated):
            _points(ax, curve, mean, shown)
    _warn(figure, simulated)
    return figure


@drawing(course=Holds(*OVER_TIME), **_SIMULATED)
def learning_curves(
    course: xr.Dataset,
    ensemble: xr.Dataset | None = None,
    simulation: xr.Dataset | None = None,
    *,
    curves: str | None = None,
) -> Sheet:
    """The error over time on logarithmic axes, with the late power laws of learning without a potential."""
    shown = online_view(course.sel(t=course.t > 0), "t", curves, suitable={"k": lambda k: k == 0})
    simulated = ensemble or (simulation and means(simulation))
    figure, placed = _theory(shown, "error")
    for ax, curve in placed:
        ax.set(xscale="log", yscale="log")
        if mean := _simulated(curve, simulated):
            _points(ax, curve, mean, shown)
        if law := _power_law(curve):
            t = curve.data.t.values
            t = t[law.error(t) < 0.5]
            ax.plot(t, law.error(t), color=SHADE, linewidth=4, zorder=1)
            figure.explain("late power law", color=SHADE, linewidth=4)
            for time in t[3 * t.size // 4 :][:1]:
                place = (time, law.error(time))
                ax.annotate(f"$t^{{-{law.exponent}}}$", place, (3, 3), textcoords="offset points")
    _warn(figure, simulated)
    return figure


def _power_law(curve: Curve) -> PowerLaw | None:
    data = curve.data
    values = {one.name: data[one.name].item() if sets(data, one) else one.default for one in PARAMETERS}
    if "bound_ok" in data.data_vars:  # the laws are those of isotropic inputs
        return None
    if curve.algorithm not in NAMED or json.loads(data.attrs.get("settings", "{}")).get("table"):
        return None
    return late_power_law(Setup.of(values | {"algorithm": resolve(curve.algorithm)}), float(data.Q[-1]))


@drawing(course=Holds(*OVER_TIME))
def efficiency_course(course: xr.Dataset, *, x: str | None = None, curves: str | None = None) -> Sheet:
    """The efficiency (38) over time."""
    return _theory(_over_time(course, x, curves), "efficiency")[0]


@drawing(efficiency=long_time("error_stochastic"))
def readout(efficiency: xr.Dataset, *, x: str | None = None, curves: str | None = None) -> Sheet:
    """Error and efficiency of the stochastic read-out (3), beside those of the noise-free one."""
    shown = online_view(efficiency, x, curves, most=1)
    figure, axes = panels(2, sharex=True)
    figure.describe(shown.data)
    for ax, y in zip(axes, ("error", "efficiency"), strict=True):
        for curve in curves_of(shown):
            _curve(ax, curve, shown, y, f"{curve.label}, noise-free")
            look = _look(curve, shown) | {"linestyle": DOTTED} | marks.OPEN
            look = marks.line(ax, _along(curve, shown), curve.data[f"{y}_stochastic"], **look)
            figure.key(f"{curve.label}, stochastic", **look)
        _label(ax, shown, y)
    return figure


def _over_time(course: xr.Dataset, x: str | None, curves: str | None) -> View:
    return online_view(course, x or ("t" if course.sizes["t"] > 1 and curves != "t" else None), curves)


def _theory(shown: View, y: str) -> tuple[Sheet, list[tuple[Axes, Curve]]]:
    """A panel for each algorithm if all have a series of curves; else one panel, to compare them in."""
    names = list(shown.data.algorithm.values)
    apart = bool(shown.series) and not shown.series_is_own
    figure, axes = panels(len(names) if apart else 1, sharex=True, sharey=True)
    figure.describe(shown.data)
    placed = [(axes[names.index(curve.algorithm) if apart else 0], curve) for curve in curves_of(shown)]
    for ax, curve in placed:
        _curve(ax, curve, shown, y, curve.setting if apart else curve.label)
        ax.set_title(curve.title if apart else "")
    for ax in axes:
        _label(ax, shown, y)
    return figure, placed


def _along(curve: Curve, shown: View) -> np.ndarray:
    """If nothing varies, the algorithms stand side by side."""
    return curve.data[shown.x].values if shown.x else np.array([curve.title])


def _look(curve: Curve, shown: View) -> dict[str, Any]:
    """Without symbols if the curve is one value, drawn across a parameter that its algorithm lacks."""
    return {"color": curve.colour} if is_constant(curve, shown.x) else curve.look


def _label(ax: Axes, shown: View, y: str) -> None:
    if shown.x:
        marks.horizontal(ax, shown.data[shown.x])
    else:
        ax.margins(x=0.25)
    ax.set_ylabel(words.QUANTITIES[y])


def _curve(ax: Axes, curve: Curve, shown: View, y: str, name: str) -> None:
    """The theory, with a mark on whatever is not a plain result."""
    figure, xs = sheet_of(ax), _along(curve, shown)
    ys, status, closure_ok = (np.atleast_1d(curve.data[one]) for one in (y, "status", "closure_ok"))
    away = (status == "runaway") & ("t" not in curve.data.coords)
    figure.key(name, **marks.line(ax, xs, np.where(away, np.nan, ys), **_look(curve, shown)))
    if away.any() and y == "error":  # it has a limit although the weights have none
        joined = np.convolve(np.pad(away, 1), [1, 1, 1], "valid") > 0
        dashed: dict[str, Any] = {"linestyle": DASHED, "marker": "|" if xs.size <= marks.FEW else ""}
        (drawn,) = ax.plot(xs[::-1], np.where(joined, ys, np.nan)[::-1], color=curve.colour, **dashed)
        drawn.set_markevery(list(away[::-1]))  # from the far end, where the dashes of all k coincide
        figure.explain("weights run away", color=curve.colour, **dashed)
    failed = ~closure_ok & ~away & np.isfinite(ys) & (y == "efficiency")
    for flagged, marker, meaning in (
        (failed, "x", "closure fails"),
        (status == "multistable", "+", "multistable"),
    ):
        if flagged.any():
            ax.plot(xs[flagged], ys[flagged], marker, color=INK)
            figure.explain(meaning, marker=marker, linestyle="none")
    if y == "efficiency" and (beyond := bound_fails(curve.data) & ~away).any():
        ring: dict[str, Any] = {"marker": "o", "markersize": 8, "fillstyle": "none", "linestyle": "none"}
        ax.plot(xs[beyond], ys[beyond], color=GREY, **ring)
        figure.explain("$I > I_G$", color=GREY, **ring)
    for reason in sorted(set(status[np.isnan(ys) | (away & (y != "error"))])):
        because = "undefined" if reason == "steady" else words.status(reason)
        figure.explain(f"no curve: {because}", linestyle="none")


def _simulated(curve: Curve, table: xr.Dataset | None) -> xr.Dataset | None:
    """The curve's part of a simulated table, at the largest N."""
    own = curve.within(table)
    return own.isel(n=-1).assign_attrs(sizes=own.sizes["n"]) if own and "n" in own.dims else own


def _note_if_elsewhere(figure: Sheet, placed: list[tuple[Axes, Curve]], simulated: xr.Dataset | None) -> None:
    if simulated and not any(curve.within(simulated) for _, curve in placed):
        figure.remarks.append("simulations left out: they are at other values")


def _warn(figure: Sheet, simulated: xr.Dataset | None) -> None:
    if simulated and "input_rows" in simulated.coords and not simulated.input_rows.ndim:
        figure.remarks.append(
            f"runs on {int(simulated.input_rows):,} rows of data: the theory is only a guide"
        )


def _size(simulated: xr.Dataset) -> str:
    count = simulated.attrs.get("sizes", 1)
    return words.equals(simulated.n) + f" (largest of {count})" * (count > 1)


def _points(ax: Axes, curve: Curve, mean: xr.Dataset, shown: View, remark: str = "") -> None:
    figure, x = sheet_of(ax), shown.x
    if is_constant(curve, x):  # the other points would be copies of this one
        mean = mean.isel({x: [0]})
    if (x and x not in mean.coords) or set(mean.error.dims) - {x}:
        figure.explain("simulation left out: its axes differ", linestyle="none")
        return
    xs = mean[x].values if x else [curve.title]
    look = marks.points(ax, xs, mean.error, mean.error_se, **curve.look, **marks.OPEN)
    runs = f"mean of {count:,} runs" if (count := mean.attrs["runs"]) > 1 else "one run"
    figure.explain(
        f"{runs}, {_size(mean)}{remark}", **look | ({"marker": "o", "color": INK} if shown.series else {})
    )
    if mean.runs_stopped.any():
        figure.explain("no symbol: a run stopped", linestyle="none")
