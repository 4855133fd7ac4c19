"""Figures of simulated batch learning, with the equilibrium and the Hebbian closed form beside them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import xarray as xr
from matplotlib.axes import Axes

from thermolearn.learning.teacher import FLIP
from thermolearn.plotting import marks
from thermolearn.plotting.colours import BLACK, DASHED
from thermolearn.plotting.curves import curves_of, is_constant, mean_over_runs
from thermolearn.plotting.drawing import TableWith, drawing
from thermolearn.plotting.figure import StyledFigure
from thermolearn.plotting.labels import QUANTITIES
from thermolearn.plotting.layout import panels
from thermolearn.plotting.view import View, view

# The paper writes Q for both the mean square weight and the heat, so the heat goes by its name.
LABELS = {
    "Q": QUANTITIES["Q"],
    "error": QUANTITIES["error"],
    "training_error": r"training error $\epsilon_t$",
    "heat": "heat per weight ($k_B T$)",
    "efficiency": r"efficiency $\eta$",
    "cost": "total cost per weight (nats)",
    "stored_information": "information stored per weight (nats)",
    "storage_efficiency": "efficiency of storage",
}
EQUILIBRIUM = TableWith("algorithm", "alpha", "sample_information")
_BATCH = ("algorithm", "t", "training_error", "efficiency_se")
_CLOSED_FORM = TableWith("hebbian_error", without=("error",))
_MANY_POINTS = 25  # more symbols would overlap, so a line with a band is drawn


def quantities_of(shown: xr.Dataset) -> tuple[str, ...]:
    """What four panels show. Random labels teach nothing, so for them it is what is stored."""
    if "stored_information" in shown and (shown.flip == FLIP.high).all():
        return "stored_information", "training_error", "heat", "storage_efficiency"
    return "error", "training_error", "heat", "efficiency"


@drawing(
    summary=TableWith(*_BATCH, "alpha"), equilibrium_by_alpha=EQUILIBRIUM, closed_form_by_alpha=_CLOSED_FORM
)
def load(
    summary: xr.Dataset,
    equilibrium_by_alpha: xr.Dataset | None = None,
    closed_form_by_alpha: xr.Dataset | None = None,
    *,
    x: str | None = None,
    curves: str | None = None,
) -> StyledFigure:
    """Errors, heat and efficiency of batch learning against the samples per weight, at the last time."""
    shown = view(mean_over_runs(summary), x or "alpha", curves, max_curves=3, last=["t", "n"])
    return _plot_quantities(shown, quantities_of(shown.data), closed_form_by_alpha, equilibrium_by_alpha)


@drawing(summary=TableWith(*_BATCH), equilibrium=EQUILIBRIUM, closed_form_by_t=_CLOSED_FORM)
def course(
    summary: xr.Dataset,
    equilibrium: xr.Dataset | None = None,
    closed_form_by_t: xr.Dataset | None = None,
    *,
    curves: str | None = None,
) -> StyledFigure:
    """Errors, heat and efficiency of batch learning over time."""
    shown = view(mean_over_runs(summary), "t", curves, max_curves=1, last=["n"])
    return _plot_quantities(shown, quantities_of(shown.data), closed_form_by_t, equilibrium)


@drawing(convergence=TableWith(*_BATCH, "dt"))
def time_step(convergence: xr.Dataset, *, curves: str | None = None) -> StyledFigure:
    """Batch learning against the time step. Each quantity is relative to its value at the shortest step."""
    shown, names = (
        view(mean_over_runs(convergence), "dt", curves, max_curves=3, last=["t", "n"]),
        ("Q", "training_error", "heat", "efficiency"),
    )
    relative = shown.data.copy()
    for name in names:
        unit = abs(shown.data[name].isel(dt=0, drop=True))
        for one in {name, f"{name}_se", f"hebbian_{name}"} & set(relative):
            relative[one] = shown.data[one] / unit
    figure = _plot_quantities(replace(shown, data=relative.assign_coords(shown.data.coords)), names)
    for ax, name in zip(figure.panels, names, strict=True):
        ax.set_ylabel(f"relative {LABELS[name].partition(' (')[0]}")
    return figure


def _plot_quantities(
    shown: View,
    names: Sequence[str],
    closed_form: xr.Dataset | None = None,
    equilibrium: xr.Dataset | None = None,
) -> StyledFigure:
    """Draw a panel for each of `names`. The two theories may have a finer grid than the runs."""
    figure, axes = panels(4, sharex=True)
    figure.describe(shown.data)
    for i, curve in enumerate(curves_of(shown)):
        row = curve.data.isel({shown.x: [0]}) if is_constant(curve, shown.x) else curve.data
        x, exact, end = row[shown.x], curve.select_from(closed_form) or row, curve.select_from(equilibrium)
        for ax, name in zip(axes, names, strict=True):
            mean, error = row[name], row[f"{name}_se"]
            if has_closed_form := curve.algorithm == "hebbian" and f"hebbian_{name}" in exact:
                props = _plot_theory(ax, x, exact[f"hebbian_{name}"], color=BLACK, linewidth=0.8)
                figure.legend_note(r"closed form, $N\to\infty$", **props)
            if end and name in end:
                props = _plot_theory(ax, x, end[name], color=curve.colour, linestyle=DASHED)
                figure.legend_note(r"equilibrium, $N\to\infty$", **props)
            if x.size > _MANY_POINTS:
                props = marks.line(ax, x, mean, color=curve.colour)
                marks.band(ax, x, mean, error, curve.colour)
            else:
                has_curve = has_closed_form or (end and shown.x in end.dims)
                joined = {} if has_curve else {"linestyle": "-", "linewidth": 0.8}
                props = marks.errorbars(ax, x, mean, error, **curve.props, **joined)
        figure.legend_line(curve.label, **props)
        marks.mark_statuses(axes[0], x, row.status, curve.colour, i)
        if end:
            marks.mark_statuses(axes[0], *_along(x, end.status), curve.colour, i)
    for ax, name in zip(axes, names, strict=True):
        marks.set_x_axis(ax, shown.data[shown.x])
        ax.set_ylabel(LABELS[name])
    return figure


def _plot_theory(ax: Axes, x: xr.DataArray, values: xr.DataArray, **props: Any) -> dict[str, Any]:
    return marks.line(ax, *_along(x, values), zorder=1, **props)


def _along(x: xr.DataArray, values: xr.DataArray) -> tuple[xr.DataArray, xr.DataArray]:
    """A theory's points within the range of the runs. It is constant along an axis that it lacks."""
    if x.name in values.dims:
        values = values.sel({x.name: slice(x[0], x[-1])})
        return values[x.name], values
    return x, values.broadcast_like(x)
