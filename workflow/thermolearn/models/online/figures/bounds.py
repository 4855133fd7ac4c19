"""Efficiencies under their ceilings, and the second law along a trajectory."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes

from thermolearn.learning.information import generalisation_error, quench_ceiling, slow_ceiling
from thermolearn.models.online.figures.tables import (
    OVER_TIME,
    demanded_information,
    has_chosen_start,
    long_time,
    online_view,
)
from thermolearn.plotting import marks
from thermolearn.plotting.colours import DASH_DOT, DASHED, DOTTED, INK, SHADE, SOLID
from thermolearn.plotting.curves import Curve, curves_of, is_constant
from thermolearn.plotting.drawing import Holds, drawing
from thermolearn.plotting.sheet import Sheet, panels, share, sheet_of
from thermolearn.plotting.view import View
from thermolearn.plotting.words import QUANTITIES, label, number

_RHO = np.cos(np.pi * np.linspace(1e-4, 0.4999, 400))


@drawing(efficiency=long_time(without=("information_bound",)))
def efficiency_against_error(
    efficiency: xr.Dataset, *, x: str | None = None, curves: str | None = None
) -> Sheet:
    """Each algorithm's efficiency at the error that it reaches, under the ceilings of quench and ramp."""
    shown = online_view(efficiency, x, curves, most=3)
    figure, axes = panels(_panel_count(shown), sharex=True, sharey=True)
    for ax, curve, trusted in _trusted(shown, axes):
        figure.key(_name(curve, shown), **_line(ax, curve, shown, trusted.error, trusted.efficiency))
    ceilings: dict[str, tuple[np.ndarray, dict[str, Any]]] = {
        r"quench ceiling $\eta^*$": (quench_ceiling(_RHO), {"color": SHADE, "linewidth": 3.5}),
        "slow ramp, $I/I_G$": (slow_ceiling(_RHO), {"color": INK, "linestyle": DASHED, "linewidth": 0.9}),
    }
    if has_chosen_start(shown.data):
        ceilings = {}
        figure.remarks.append("no ceilings, since they need a start in equilibrium")
    for ax in axes:
        for name, (ceiling, look) in ceilings.items():
            ax.plot(generalisation_error(_RHO), ceiling, zorder=1, **look)
            figure.key(name, **look)
        ax.set(xlabel=QUANTITIES["error"], ylabel=QUANTITIES["efficiency"])
    return figure


@drawing(efficiency=long_time(without=("information_bound",)))
def information_ratios(efficiency: xr.Dataset, *, x: str | None = None, curves: str | None = None) -> Sheet:
    """The ratios (48) and (49), whose product is the efficiency."""
    shown = online_view(efficiency, x, curves, most=3)
    figure, (first, *axes) = panels(1 + _panel_count(shown), sharex=True)
    share(axes, y=True)
    first.plot(_RHO, slow_ceiling(_RHO), color=INK)
    first.set(title="any algorithm", ylabel=r"$I(\sigma_T:\sigma)\,/\,I_G$", ylim=(0, 0.47))
    for ax, curve, trusted in _trusted(shown, axes):
        ratio = trusted.efficiency * trusted.weight_information / trusted.information
        figure.key(_name(curve, shown), **_line(ax, curve, shown, np.cos(np.pi * trusted.error), ratio))
        ax.set_ylabel(r"$I_G\,/\,(\Delta S + Q_\mathrm{ex})$")
        ax.margins(y=0.15)
    halves = [] if has_chosen_start(shown.data) else [(ax, 0.5, "1/2") for ax in axes]
    for ax, level, words in [(first, 4 / np.pi**2, r"$4/\pi^2$"), *halves]:
        ax.axhline(level, **marks.GUIDE)
        ax.annotate(words, (1, level), xycoords=("axes fraction", "data"), ha="right", va="bottom")
    for ax in figure.panels:
        ax.set_xlabel(QUANTITIES["rho"])
    return figure


def _panel_count(shown: View) -> int:
    """One for each value of the series, unless that belongs to one algorithm."""
    return shown.data.sizes[shown.series] if shown.series and not shown.series_is_own else 1


def _name(curve: Curve, shown: View) -> str:
    return curve.label if shown.series_is_own else curve.title


def _trusted(shown: View, axes: Sequence[Axes]) -> Iterator[tuple[Axes, Curve, xr.Dataset]]:
    """Each curve with its panel, and its cells in which the closure holds."""
    figure, data = sheet_of(axes[0]), shown.data
    figure.describe(data)
    if shown.x:
        along = data[shown.x].values
        figure.remarks.append(f"{label(data[shown.x])} from {number(along[0])} to {number(along[-1])}")
    if not data.closure_ok.all():
        figure.remarks.append("left out where weights run away or the closure fails")
    for i, curve in enumerate(curves_of(shown)):
        ax = axes[i % len(axes)]
        ax.set_title("" if shown.series_is_own else curve.setting)
        values = curve.data[["error", "information", "weight_information", "efficiency"]]
        yield ax, curve, values.where(curve.data.closure_ok)


def _line(ax: Axes, curve: Curve, shown: View, x: xr.DataArray, y: xr.DataArray) -> dict[str, Any]:
    place = list(shown.data.algorithm.values).index(curve.algorithm)
    look = (
        curve.look if shown.series_is_own else {"color": curve.algorithm_colour, "marker": "osD^v"[place % 5]}
    )
    return marks.line(ax, x[0], y[0], **look) if is_constant(curve, shown.x) else marks.line(ax, x, y, **look)


@drawing(course=Holds(*OVER_TIME))
def second_law(course: xr.Dataset, *, curves: str | None = None) -> Sheet:
    """The cost against the information that the second law demands of it, and the efficiency, over time."""
    shown = online_view(course, "t", curves, most=1)
    figure, (nats, efficiency) = panels(2, sharex=True)
    figure.describe(shown.data)
    drawn = curves_of(shown)
    for curve in drawn:
        row = curve.data
        cost = row.entropy_change + row.excess_heat
        gain = cost - row.nonadiabatic_entropy if has_chosen_start(row) else row.weight_information
        figure.area_key(curve.label + " (cost undefined)" * bool(cost.isnull().all()), color=curve.colour)
        # The efficiency has a pole where the cost changes sign: do not join its two sides.
        poles = np.flatnonzero(cost.values[1:] * cost.values[:-1] < 0) + 1
        t, ratio = (np.insert(values, poles, np.nan) for values in (row.t.values, row.efficiency.values))
        for ax, name, dashes, xs, ys in (
            (nats, r"cost $\Sigma$", SOLID, row.t, cost),
            (nats, demanded_information(course), DASHED, row.t, gain),
            (efficiency, QUANTITIES["efficiency"], DASH_DOT, t, ratio),
            (efficiency, "path efficiency", DOTTED, row.t, row.path_efficiency),
        ):
            marks.line(ax, xs, ys, color=curve.colour, linestyle=dashes)
            figure.explain(name, color=curve.colour if len(drawn) == 1 else INK, linestyle=dashes)
        if (failed := ~row.closure_ok & cost.notnull()).any():
            figure.area_key(r"closure fails: $\Sigma < I_G$", color=SHADE)
            efficiency.set_yscale("symlog", linthresh=0.1)
            for ax in (nats, efficiency):
                ax.fill_between(row.t, 0, 1, failed, transform=ax.get_xaxis_transform(), color=SHADE, lw=0)
    for ax, words in ((nats, "per weight (nats)"), (efficiency, "efficiency")):
        marks.horizontal(ax, shown.data.t)
        ax.set_ylabel(words)
    return figure
