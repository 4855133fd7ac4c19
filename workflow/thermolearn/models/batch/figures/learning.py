"""Figures of batch learning."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import xarray as xr

from thermolearn.plotting import marks
from thermolearn.plotting.colours import INK
from thermolearn.plotting.curves import curves_of, is_constant, means
from thermolearn.plotting.drawing import Holds, drawing
from thermolearn.plotting.sheet import Sheet, panels
from thermolearn.plotting.view import View, view
from thermolearn.plotting.words import QUANTITIES

# The paper writes Q for both the mean square weight and the heat, so the heat goes by its name.
_LABELS = {
    "Q": QUANTITIES["Q"],
    "error": QUANTITIES["error"],
    "training_error": r"training error $\epsilon_t$",
    "heat": "heat per weight ($k_B T$)",
    "efficiency": r"efficiency $\eta$",
}
_SHOWN = ("error", "training_error", "heat", "efficiency")
_BATCH = ("algorithm", "t", "training_error", "efficiency_se")
_CLOSED_FORM = Holds("hebbian_error", without=("error",))
_MANY_POINTS = 25


@drawing(summary=Holds(*_BATCH, "alpha"), closed_form_by_alpha=_CLOSED_FORM)
def load(
    summary: xr.Dataset,
    closed_form_by_alpha: xr.Dataset | None = None,
    *,
    x: str | None = None,
    curves: str | None = None,
) -> Sheet:
    """Errors, heat and efficiency of batch learning against the samples per weight, at the last time."""
    shown = view(means(summary), x or "alpha", curves, most=3, last=["t", "n"])
    return _against(shown, _SHOWN, closed_form_by_alpha)


@drawing(summary=Holds(*_BATCH), closed_form_by_t=_CLOSED_FORM)
def course(
    summary: xr.Dataset, closed_form_by_t: xr.Dataset | None = None, *, curves: str | None = None
) -> Sheet:
    """Errors, heat and efficiency of batch learning over time."""
    return _against(view(means(summary), "t", curves, most=1, last=["n"]), _SHOWN, closed_form_by_t)


@drawing(convergence=Holds(*_BATCH, "dt"))
def time_step(convergence: xr.Dataset, *, curves: str | None = None) -> Sheet:
    """Batch learning against the time step. Values are over those at the shortest, to share a scale."""
    shown, names = view(means(convergence), "dt", curves, most=3, last=["t", "n"]), ("Q", *_SHOWN[1:])
    relative = shown.data.copy()
    for name in names:
        unit = abs(shown.data[name].isel(dt=0, drop=True))
        for one in {name, f"{name}_se", f"hebbian_{name}"} & set(relative):
            relative[one] = shown.data[one] / unit
    figure = _against(replace(shown, data=relative.assign_coords(shown.data.coords)), names, None)
    for ax, name in zip(figure.panels, names, strict=True):
        ax.set_ylabel(f"relative {_LABELS[name].partition(' (')[0]}")
    return figure


def _against(shown: View, names: Sequence[str], fine: xr.Dataset | None) -> Sheet:
    """`fine` has the closed form at more points than were simulated."""
    figure, axes = panels(4, sharex=True)
    figure.describe(shown.data)
    for i, curve in enumerate(curves_of(shown)):
        row = curve.data.isel({shown.x: [0]}) if is_constant(curve, shown.x) else curve.data
        x, exact = row[shown.x], curve.within(fine) or row
        solved = curve.algorithm == "hebbian" and "hebbian_Q" in exact
        for ax, name in zip(axes, names, strict=True):
            mean, error = row[name], row[f"{name}_se"]
            if solved:
                along = exact[shown.x] if shown.x in exact.coords else x
                along = along.sel({shown.x: slice(x[0], x[-1])})
                values = exact[f"hebbian_{name}"].broadcast_like(along).sel({shown.x: along})
                marks.line(ax, along, values, color=INK, linewidth=0.8, zorder=1)
            if x.size > _MANY_POINTS:
                look: dict[str, Any] = marks.line(ax, x, mean, color=curve.colour)
                ax.fill_between(x, mean - error, mean + error, color=curve.colour, alpha=0.25, linewidth=0)
            else:
                joined = {} if solved else {"linestyle": "-", "linewidth": 0.8}
                look = marks.points(ax, x, mean, error, **curve.look, **joined)
        figure.key(curve.label, **look)
        if solved:
            figure.explain(r"closed form, $N\to\infty$", linewidth=0.8)
        marks.flag(axes[0], x, row.status, curve.colour, i)
    for ax, name in zip(axes, names, strict=True):
        marks.horizontal(ax, shown.data[shown.x])
        ax.set_ylabel(_LABELS[name])
    return figure
