"""Figures of the single weight."""

from collections.abc import Iterator

import numpy as np
import xarray as xr
from matplotlib.axes import Axes

from thermolearn.plotting import marks
from thermolearn.plotting.colours import DASHED, INK, SHADE
from thermolearn.plotting.curves import Curve, curves_of, is_constant
from thermolearn.plotting.drawing import Holds, drawing
from thermolearn.plotting.sheet import Sheet, matrix, panels, sheet_of
from thermolearn.plotting.view import View, view
from thermolearn.plotting.words import QUANTITIES

_LABELS = {
    "efficiency": r"efficiency $\eta$",
    "error": QUANTITIES["error"],
    "heat": r"heat $\Delta Q$ ($k_B T$)",
    "entropy_production": r"entropy production $\langle\Delta s\rangle$ (nats)",
    "fluctuation_average": r"fluctuation average $\langle e^{-\Delta s}\rangle$",
}
_SOLVED = ("algorithm", "information_flow", "entropy_rate")
_COURSE = Holds(*_SOLVED, "t")
_MOST_POINTS = 8


@drawing(efficiency=Holds(*_SOLVED, "nu", without=("t",)))
def efficiency(efficiency: xr.Dataset, *, x: str | None = None, curves: str | None = None) -> Sheet:
    """Efficiency (18) and error (15) of a single weight after complete relaxation."""
    figure = _pair(view(efficiency, x or "nu", curves, most=3), "error")
    figure.panels[0].set_ylim(bottom=0)
    return figure


@drawing(efficiency=Holds(*_SOLVED, "ramp", without=("t",)))
def ramps(efficiency: xr.Dataset, *, curves: str | None = None) -> Sheet:
    """Efficiency and heat of a single weight against the length of the ramp."""
    shown = view(efficiency.sel(ramp=efficiency.ramp > 0), "ramp", curves, most=3)
    figure = _pair(shown, "heat")
    left, right = figure.panels
    left.axhline(1, color=INK, linewidth=0.8)
    figure.key(r"bound $\eta = 1$", linewidth=0.8)
    left.set(ylim=(0, 1.04), xscale="log")
    right.set_yscale("log" if (shown.data.heat > 0).all() else "linear")
    return figure


def _pair(shown: View, second: str) -> Sheet:
    figure, axes = panels(2, sharex=True)
    figure.describe(shown.data)
    for i, curve in enumerate(curves_of(shown)):
        x = curve.data[shown.x]
        look = {"color": curve.colour} if is_constant(curve, shown.x) else curve.look
        for ax, y in zip(axes, ("efficiency", second), strict=True):
            figure.key(curve.label, **marks.line(ax, x, curve.data[y], **look))
        marks.flag(axes[0], x, curve.data.status, curve.colour, i)
    for ax, y in zip(axes, ("efficiency", second), strict=True):
        marks.horizontal(ax, x)
        ax.set_ylabel(_LABELS[y])
    return figure


def _courses(course: xr.Dataset, curves: str | None, ylabel: str) -> list[tuple[Axes, Curve]]:
    """A panel for each curve: the algorithms are the columns, and the values of the series the rows."""
    shown = view(course, "t", curves, most=3, algorithms=4)
    drawn, columns = curves_of(shown), shown.data.sizes["algorithm"]
    if shown.series_is_own:
        figure, axes = panels(len(drawn), sharex=True, sharey=True)
    else:
        figure, table = matrix(len(drawn) // columns, columns)
        axes = list(table.T.flat)
    figure.describe(shown.data)
    for ax, curve in zip(axes, drawn, strict=True):
        ax.set(title=curve.label, ylabel=ylabel)
        marks.horizontal(ax, course.t)
        marks.flag(ax, course.t, curve.data.status, curve.algorithm_colour)
    return list(zip(axes, drawn, strict=True))


@drawing(course=_COURSE)
def chain(course: xr.Dataset, *, curves: str | None = None) -> Sheet:
    """The inequalities (70) and (71) of a single weight over time."""
    for ax, curve in _courses(course, curves, "information or cost (nats)"):
        figure, row, colour = sheet_of(ax), curve.data, curve.algorithm_colour
        cost = row.entropy_change + row.heat
        figure.key(r"$\Delta S + \Delta Q$", **marks.line(ax, row.t, cost, "^", color=INK))
        look = marks.line(ax, row.t, row.weight_information, "s", color=colour, linestyle=DASHED)
        figure.key("$I(w:T)$", **look)
        figure.key(r"$I(\sigma_T:\sigma)$", **marks.line(ax, row.t, row.information, "o", color=colour))
    return figure


@drawing(course=_COURSE)
def second_law(course: xr.Dataset, *, curves: str | None = None) -> Sheet:
    """The second law (56) of a single weight over time."""
    for ax, curve in _courses(course, curves, "rate (nats per unit time)"):
        figure, row = sheet_of(ax), curve.data
        cost = row.entropy_rate + row.heat_rate
        ax.fill_between(row.t, row.information_flow, cost, color=SHADE, linewidth=0)
        figure.key(r"$\partial_t S + \dot{Q}$", **marks.line(ax, row.t, cost, "^", color=INK))
        look = marks.line(ax, row.t, row.information_flow, "o", color=curve.algorithm_colour)
        figure.key(r"information flow $\ell$", **look)
        figure.area_key("entropy production", color=SHADE)
    return figure


@drawing(ensemble=Holds("algorithm", "t", "fluctuation_average"), course=_COURSE)
def fluctuations(
    ensemble: xr.Dataset, course: xr.Dataset | None = None, *, curves: str | None = None
) -> Sheet:
    """Trajectories of a single weight beside the Fokker–Planck equation, and the fluctuation theorem."""
    shown = view(ensemble, "t", curves, most=2, algorithms=4)
    names, quantities = (
        list(shown.data.algorithm.values),
        ("heat", "entropy_production", "fluctuation_average"),
    )
    figure, table = matrix(len(quantities), len(names), aspect=0.65)
    figure.describe(shown.data)
    for column, name in zip(table.T, names, strict=True):
        own = [curve for curve in curves_of(shown) if curve.algorithm == name]
        for i, (curve, times) in enumerate(zip(own, _staggered(ensemble.t.size, len(own)), strict=True)):
            few, exact = curve.data.isel(t=times), curve.within(course)
            for ax, y in zip(column, quantities, strict=True):
                if exact and y in exact:
                    marks.line(ax, exact.t, exact[y], color=curve.colour, linewidth=0.8)
                look = marks.points(ax, few.t, few[y], few[f"{y}_se"], markersize=2.5, **curve.look)
            figure.key(curve.setting or "trajectories", **look)
            marks.flag(column[0], ensemble.t, curve.data.status, curve.colour, i)
        column[0].set_title(own[0].title)
        column[2].axhline(1, color=INK, linewidth=0.8, zorder=0)
        for ax, y in zip(column, quantities, strict=True):
            marks.horizontal(ax, ensemble.t)
            ax.set_ylabel(_LABELS[y])
    figure.key("exact", linewidth=0.8)
    if times.size < ensemble.t.size:
        figure.remarks.append(f"points at {times.size} of {ensemble.t.size} times")
    return figure


def _staggered(size: int, curves: int) -> Iterator[np.ndarray]:
    """For each curve a few of the times, between those of the others, so that no error bars overlap."""
    step = -(-size // _MOST_POINTS)
    for i in range(curves):
        yield np.arange(size - 1 - i * step // curves, -1, -step)[::-1]
