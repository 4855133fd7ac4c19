"""The figure of algorithms whose rates are tuned to the same error: efficiency, cost and rate."""

from dataclasses import replace
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes

from thermolearn.core.statistics import estimate_mean
from thermolearn.learning import statuses
from thermolearn.learning.information import information, overlap_of_error, quench_ceiling
from thermolearn.learning.measures import CLOSURE, Measure
from thermolearn.models.optimal.figures.measure import choose_measure
from thermolearn.models.optimal.parameters import cost_name
from thermolearn.plotting import labels, marks
from thermolearn.plotting.colours import BLACK, DASHED, DOTTED
from thermolearn.plotting.curves import Curve, curves_of, is_constant
from thermolearn.plotting.drawing import TableWith, drawing
from thermolearn.plotting.figure import StyledFigure
from thermolearn.plotting.layout import panels
from thermolearn.plotting.view import view

_CEILING: dict[str, Any] = {"color": BLACK, "linewidth": 0.7, "linestyle": DASHED, "zorder": 2.5}
_OTHER_RATE: dict[str, Any] = {"linestyle": DOTTED, "linewidth": 0.9}
_MIN_LOG_SPAN = 10  # a cost or a rate that spans this factor gets a logarithmic axis
_RUNS = TableWith("algorithm", "error", "t", "run", "simulated_error")


@drawing(tuned=TableWith("algorithm", "error", "other_nu"), runs=_RUNS)
def equal_error(
    tuned: xr.Dataset,
    runs: xr.Dataset | None = None,
    *,
    x: str | None = None,
    curves: str | None = None,
    measure: str | None = None,
) -> StyledFigure:
    """Efficiency (38), cost and rate of algorithms that are tuned to the same error, with their runs."""
    if _RUNS.fits(tuned):  # the library returns the theory and the runs in one dataset
        runs, tuned = runs or _RUNS.normalised(tuned), tuned.drop_dims(["n", "run", "t"], errors="ignore")
        tuned = tuned.drop_vars(["n", "t", "error_course"], errors="ignore")
    tuned, chosen, ranked = choose_measure(tuned, measure)
    if chosen is not ranked:
        tuned = _ranked_again(tuned, chosen)
    against_error = tuned.sizes["error"] > 1 and curves != "error"
    shown = view(tuned, x or ("error" if against_error else None), curves, max_curves=4)
    x = shown.x or "error"
    data = shown.data if shown.x else shown.data.expand_dims("error")
    figure, axes = panels(3, sharex=True, aspect=0.75)
    figure.describe(shown.data)
    ylabels = {
        chosen.efficiency: labels.efficiency(chosen),
        cost_name(chosen): labels.cost(chosen),
        "nu": r"tuned rate $\tilde\nu$",
    }
    by_name = dict(zip(ylabels, axes, strict=True))
    for curve in curves_of(replace(shown, data=data, x=x)):
        props = _plot_theory(figure, by_name, curve, x, has_runs=runs is not None and x == "error")
        _explain_gaps(figure, curve.data, chosen, ranked)
        if runs is not None:
            props |= _plot_runs(figure, by_name["nu"], curve, x, curve.select_from(runs))
        figure.legend_line(curve.label, **props)
    if chosen is CLOSURE:
        _plot_quench_limit(figure, by_name, data, x)
    for name, ax in by_name.items():
        marks.set_x_axis(ax, data[x])
        ax.set_ylabel(ylabels[name])
        low, high = ax.dataLim.intervaly
        if name != chosen.efficiency and 0 < _MIN_LOG_SPAN * low < high:
            ax.set_yscale("log")
    return figure


def _ranked_again(tuned: xr.Dataset, measure: Measure) -> xr.Dataset:
    """With a cell's two rates exchanged where the other one is the more efficient by this measure."""
    own, other = tuned[measure.efficiency], tuned[f"other_{measure.efficiency}"]
    is_better = other > own.fillna(0)
    names = {one: f"other_{one}" for one in ("nu", measure.efficiency, cost_name(measure))}
    names |= {other: one for one, other in names.items()}
    return tuned.assign({one: tuned[one].where(~is_better, tuned[other]) for one, other in names.items()})


def _changes_of_branch(nu: np.ndarray, other_nu: np.ndarray) -> np.ndarray:
    """The places along a curve before which its rate passes from one branch to the other.

    The rates at two neighbouring points are paired so that they move least, in the logarithm.
    """
    rates = np.log([nu, other_nu])
    before, after = rates[:, :-1], rates[:, 1:]
    # Pairing two rates with two, the lower goes with the lower. A single rate goes with the nearer of two.
    has_crossed = (before[0] - before[1]) * (after[0] - after[1]) < 0
    stays = np.abs(before[0] - after[0])
    is_nearer = np.fmin(np.abs(before[0] - after[1]), np.abs(before[1] - after[0])) < stays
    return 1 + np.flatnonzero(np.where(np.isfinite(before[1] + after[1]), has_crossed, is_nearer))


def _plot_theory(
    figure: StyledFigure, axes: dict[str, Axes], curve: Curve, x: str, has_runs: bool
) -> dict[str, Any]:
    """Draw one curve in each panel, and return its properties for the legend.

    It has no symbols where these could be taken for runs, or for separate results.
    """
    row = curve.data
    without_markers = is_constant(curve, x) or (has_runs and row.sizes[x] > 1)
    gaps = _changes_of_branch(row.nu.values, row.other_nu.values)

    def broken(name: str) -> np.ndarray:
        return np.insert(row[name].values.astype(float), gaps, np.nan)

    for name, ax in axes.items():
        props = marks.line(
            ax, broken(x), broken(name), **({"color": curve.colour} if without_markers else curve.props)
        )
    if has_runs and not without_markers:
        _remark(figure, "filled symbols: theory")
    if row.other_nu.notnull().any():
        marks.line(axes["nu"], broken(x), broken("other_nu"), color=curve.colour, marker=".", **_OTHER_RATE)
        figure.legend_note("less efficient rate", **_OTHER_RATE)
    return props


def _explain_gaps(figure: StyledFigure, row: xr.Dataset, chosen: Measure, ranked: Measure) -> None:
    """The table's `status` is that of the measure that ranked it."""
    if (row.status == statuses.UNREACHABLE).any():
        _remark(figure, "no line where the error is out of reach")
    lacks_cost = (row[chosen.efficiency].isnull() & row.nu.notnull()).values
    for status in sorted(set(row.status.values[lacks_cost])):
        reason = f": {labels.status(status)}" if chosen is ranked else ""
        _remark(figure, f"some rates have no {chosen.adjective} cost{reason}")


def _plot_runs(
    figure: StyledFigure, ax: Axes, curve: Curve, x: str, runs: xr.Dataset | None
) -> dict[str, Any]:
    """Draw the runs' mean error at the last time and the largest N, and return the symbols' properties.

    A run measures no excess heat. So it shows only at which error its rate ends, if x is the error.
    """
    if x != "error":
        _remark(figure, "runs are drawn only against the error")
        return {}
    if runs is not None and x in runs.coords:
        runs = runs if x in runs.dims else runs.expand_dims(x)
        runs = runs.isel(t=-1, n=-1, missing_dims="ignore")
    if runs is None or set(runs.simulated_error.dims) != {x, "run"}:
        _remark(figure, "runs at other values are left out")
        return {}
    props = curve.props | marks.OPEN_MARKER
    errors, _, standard_errors = estimate_mean(runs.simulated_error, "run")
    marks.errorbars(ax, errors, runs.nu, np.zeros(runs.nu.size), xerr=standard_errors, **props)
    count = f"mean of {runs.sizes['run']:,} runs" if runs.sizes["run"] > 1 else "one run"
    _remark(figure, f"open symbols: {count}, {labels.equals(runs.n)}, {labels.equals(runs.t)}")
    for status in sorted(set(runs.simulated_status.values.flat) - {statuses.OK, statuses.UNREACHABLE}):
        _remark(figure, "some runs have not settled" if status == statuses.UNSETTLED else "a run stopped")
    return props | {"markersize": None}


def _remark(figure: StyledFigure, remark: str) -> None:
    if remark not in figure.remarks:
        figure.remarks.append(remark)


def _plot_quench_limit(figure: StyledFigure, axes: dict[str, Axes], data: xr.Dataset, x: str) -> None:
    """Draw the closure's highest efficiency and least cost of a quench. Both depend on the error alone."""
    if "error" in data.dims and x != "error":
        return
    errors = np.linspace(float(data.error.min()), float(data.error.max()), 200)
    rho = overlap_of_error(errors)
    bounds = {
        "efficiency_closure": quench_ceiling(rho),
        "cost_closure": information(rho) / quench_ceiling(rho),
    }
    for name, bound in bounds.items():
        if errors[0] < errors[-1]:
            axes[name].plot(errors, bound, **_CEILING)
        else:
            axes[name].axhline(bound[0], **_CEILING)
    figure.legend_note("the closure's quench limit", **_CEILING)
