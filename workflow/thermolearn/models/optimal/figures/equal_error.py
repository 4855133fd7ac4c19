"""Efficiency, cost and rate of algorithms that are tuned to the same error, with their runs."""

from dataclasses import replace
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes

from thermolearn.core.statistics import estimate_mean
from thermolearn.learning.information import information, quench_ceiling
from thermolearn.plotting import marks, words
from thermolearn.plotting.colours import DASHED, DOTTED, INK
from thermolearn.plotting.curves import Curve, curves_of, is_constant
from thermolearn.plotting.drawing import Holds, drawing
from thermolearn.plotting.sheet import Sheet, panels
from thermolearn.plotting.view import view

_LABELS = {
    "efficiency": words.QUANTITIES["efficiency"],
    "cost": r"cost $\Delta S + Q_\mathrm{ex}$",
    "nu": r"tuned rate $\tilde\nu$",
}
_CEILING: dict[str, Any] = {"color": INK, "linewidth": 0.7, "linestyle": DASHED, "zorder": 2.5}
_OTHER: dict[str, Any] = {"linestyle": DOTTED, "linewidth": 0.9}
_NO_VALUE = {
    "unreachable": "no line where the error is out of reach",
    "closure_fails": "no cost where the closure fails",
    "unconverged": "no cost where the solver failed",
}
_RUNS = Holds("algorithm", "error", "t", "run", "simulated_error")


@drawing(tuned=Holds("algorithm", "error", "other_nu"), runs=_RUNS)
def equal_error(
    tuned: xr.Dataset, runs: xr.Dataset | None = None, *, x: str | None = None, curves: str | None = None
) -> Sheet:
    """Efficiency (38), cost and rate of algorithms that are tuned to the same error, with their runs."""
    if _RUNS.fits(tuned):  # as the library returns it
        runs, tuned = runs or _RUNS.tidied(tuned), tuned.drop_dims(["n", "run", "t"], errors="ignore")
        tuned = tuned.drop_vars(["n", "t", "error_course"], errors="ignore")
    against_error = tuned.sizes["error"] > 1 and curves != "error"
    shown = view(tuned, x or ("error" if against_error else None), curves, most=4)
    x = shown.x or "error"
    data = shown.data if shown.x else shown.data.expand_dims("error")
    figure, axes = panels(3, sharex=True, aspect=0.75)
    figure.describe(shown.data)
    by_name = dict(zip(_LABELS, axes, strict=True))
    for curve in curves_of(replace(shown, data=data, x=x)):
        look = _theory(figure, by_name, curve, x, has_runs=runs is not None)
        if runs is not None:
            look |= _runs(figure, by_name, curve, x, curve.within(runs))
        figure.key(curve.label, **look)
    _ceiling(figure, by_name, data, x)
    for name, ax in by_name.items():
        marks.horizontal(ax, data[x])
        ax.set_ylabel(_LABELS[name])
        low, high = ax.dataLim.intervaly
        if name != "efficiency" and 0 < 10 * low < high:
            ax.set_yscale("log")
    return figure


def _theory(figure: Sheet, axes: dict[str, Axes], curve: Curve, x: str, has_runs: bool) -> dict[str, Any]:
    """Returns its look. A line has no symbols where they would pass for runs, or for separate results."""
    row = curve.data
    is_bare = is_constant(curve, x) or (has_runs and row.sizes[x] > 1)
    for name, ax in axes.items():
        look = marks.line(ax, row[x], row[name], **({"color": curve.colour} if is_bare else curve.look))
    if has_runs and not is_bare:
        _remark(figure, "filled symbols: theory")
    if row.other_nu.notnull().any():
        marks.line(axes["nu"], row[x], row.other_nu, color=curve.colour, marker=".", **_OTHER)
        figure.explain("less efficient rate", **_OTHER)
    for status in sorted(_NO_VALUE.keys() & set(row.status.values)):
        _remark(figure, _NO_VALUE[status])
    return look


def _runs(
    figure: Sheet, axes: dict[str, Axes], curve: Curve, x: str, runs: xr.Dataset | None
) -> dict[str, Any]:
    """At the last time and the largest N; against the error, at the error measured. Returns their look."""
    if runs is not None and x in runs.coords:
        runs = runs if x in runs.dims else runs.expand_dims(x)
        runs = runs.isel(t=-1, n=-1, missing_dims="ignore")
    if runs is None or set(runs.simulated_error.dims) != {x, "run"}:
        _remark(figure, "runs at other values are left out")
        return {}
    if is_constant(curve, x):  # the other points would be copies of this one
        runs = runs.isel({x: [0]})
    along, across = runs[x], None
    if x == "error":
        along, _, across = estimate_mean(runs.simulated_error, "run")
    look = curve.look | marks.OPEN
    for name in ("efficiency", "cost"):
        mean, _, standard_error = estimate_mean(runs[f"simulated_{name}"], "run")
        marks.points(axes[name], along, mean, standard_error, xerr=across, **look)
    if x == "error":
        marks.points(axes["nu"], along, runs.nu, np.zeros(runs.nu.size), xerr=across, **look)
    count = f"mean of {runs.sizes['run']:,} runs" if runs.sizes["run"] > 1 else "one run"
    _remark(figure, f"open symbols: {count}, {words.equals(runs.n)}, {words.equals(runs.t)}")
    for status in sorted(set(runs.simulated_status.values.flat) - {"ok", *_NO_VALUE}):
        reason = "the runs have not settled" if status == "unsettled" else "a run stopped"
        _remark(figure, f"no measured cost where {reason}")
    return look | {"markersize": None}


def _remark(figure: Sheet, remark: str) -> None:
    if remark not in figure.remarks:
        figure.remarks.append(remark)


def _ceiling(figure: Sheet, axes: dict[str, Axes], data: xr.Dataset, x: str) -> None:
    """The highest efficiency of a quench, and so its least cost."""
    if "error" in data.dims and x != "error":
        return
    errors = np.linspace(float(data.error.min()), float(data.error.max()), 200)
    rho = np.cos(np.pi * errors)
    bounds = {"efficiency": quench_ceiling(rho), "cost": information(rho) / quench_ceiling(rho)}
    for name, bound in bounds.items():
        if errors[0] < errors[-1]:
            axes[name].plot(errors, bound, **_CEILING)
        else:
            axes[name].axhline(bound[0], **_CEILING)
    figure.explain("quench limit", **_CEILING)
