"""The figure of what learning must cost: the bound, the real learners above it, and where their cost goes."""

from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm

from thermolearn.learning import statuses
from thermolearn.learning.information import generalisation_error
from thermolearn.plotting import labels, marks
from thermolearn.plotting.colours import BLACK, DASH_DOT, DASHED, DOTTED, LIGHT_GREY, SOLID
from thermolearn.plotting.curves import Curve, curves_of
from thermolearn.plotting.drawing import TableWith, drawing
from thermolearn.plotting.figure import StyledFigure, figure_of
from thermolearn.plotting.layout import panels, share_axes
from thermolearn.plotting.view import matching, subsampled, view

_LOADS = 3
_COST = r"total cost $\Delta S + \Delta Q$ (nats)"
_PLANE_COLOURS = LogNorm(0.01, 3)  # nats; the cost diverges only logarithmically at the wall
_CONTOURS = (0.1, 0.3, 1)  # nats
_LEAST_SHOWN = 0.01  # nats; the cost axis starts here or below
_HEADROOM = 4  # and it reaches this factor beyond the runs' costs
_PARTS: dict[str, dict[str, Any]] = {
    "learnt": {"alpha": 1},
    "only memorised": {"fill": False, "hatch": "////////"},
    "wasted by haste": {"fill": False},
}


@drawing(
    bridge=TableWith("algorithm", "alpha", "learning", "data_information"),
    bound_plane=TableWith("least_cost", "least_error"),
    bound=TableWith("least_cost", "alpha", "duration"),
    ramped=TableWith("cost_se", "alpha", "ramp"),
    equilibrium=TableWith("sample_information", "algorithm", "alpha", "nu"),
)
def bridge(
    bridge: xr.Dataset,
    bound_plane: xr.Dataset | None = None,
    bound: xr.Dataset | None = None,
    ramped: xr.Dataset | None = None,
    equilibrium: xr.Dataset | None = None,
    *,
    curves: str | None = None,
) -> StyledFigure:
    """The least cost of learning, the batch learners above it, and where their cost goes."""
    runs = subsampled(bridge.sel(learning="batch", drop=True), "alpha", _LOADS)
    most_curves = 3 if runs.sizes["algorithm"] == 1 else 1
    shown = view(runs, "alpha", curves, max_curves=most_curves, max_algorithms=4)
    learners, loads = curves_of(shown), shown.data.alpha
    planes = [bound_plane.sel(flip=flip) for flip in bound_plane.flip] if bound_plane else []
    figure, axes = panels(len(planes) + loads.size + bool(equilibrium), aspect=1.05)
    figure.describe(shown.data)
    for ax, plane in zip(axes, planes, strict=False):
        mesh = _plot_plane(ax, plane)
    if planes:
        bar = axes[len(planes) - 1].inset_axes((1.04, 0, 0.06, 1))
        figure.colorbar(mesh, cax=bar, label="least total cost (nats)", extend="both")
    if equilibrium:
        _plot_shares(axes[len(planes)], learners, loads, equilibrium)
    of_loads = axes[-loads.size :]
    share_axes(of_loads, y=True)
    for ax, alpha in zip(of_loads, loads, strict=True):
        for row, learner in enumerate(learners):
            _plot_learner(ax, learner, learner.data.sel(alpha=alpha), ramped, equilibrium, row)
        _plot_bound(ax, shown.data.sel(alpha=alpha), bound)
        ax.set(title=labels.equals(alpha), xlabel=labels.QUANTITIES["error"], ylabel=_COST, yscale="log")
    costs = [cost for cost in shown.data.cost.values.flat if cost > 0] or [1]
    of_loads[0].set_ylim(min(_LEAST_SHOWN, min(costs) / _HEADROOM), _HEADROOM * max(1, *costs))
    if not bound:
        figure.remarks.append("the bound is not among these tables")
    return figure


def _plot_plane(ax: Axes, plane: xr.Dataset) -> Any:
    xs, ys = marks.set_map_axes(ax, plane.alpha, plane.error)
    cost = plane.least_cost.transpose("error", "alpha")
    mesh = ax.pcolormesh(xs, ys, cost, norm=_PLANE_COLOURS, rasterized=True)
    ax.set_facecolor(LIGHT_GREY)  # it shows where the cost is infinite
    contours = ax.contour(plane.alpha, plane.error, cost, _CONTOURS, colors="white", linewidths=0.6)
    ax.clabel(contours, fmt="%g", fontsize="small")
    marks.line(ax, plane.alpha, plane.least_error, color=BLACK, linewidth=1.5)
    ax.set_title(f"flipped labels, {labels.equals(plane.flip)}" if plane.flip else "clean teacher")
    return mesh


def _plot_bound(ax: Axes, cell: xr.Dataset, bound: xr.Dataset | None) -> None:
    """Shade the errors that the samples cannot give, and draw the bound for each duration."""
    figure = figure_of(ax)
    wall = float(generalisation_error(np.sqrt(cell.overlap_bound.values)))
    ax.set_xlim(max(0, min(wall - (0.5 - wall) / 6, ax.dataLim.x0)), max(0.5, ax.dataLim.x1))
    ax.axvspan(0, wall, color=LIGHT_GREY, linewidth=0, zorder=0)
    ax.axvline(wall, color=BLACK, linewidth=0.9)  # every bound rises along it without end
    figure.legend_patch("the data do not suffice", color=LIGHT_GREY)
    if not bound or not (at_load := matching(bound, cell)):
        return
    for duration, dashes in zip(at_load.duration[::-1], (SOLID, DASH_DOT, DOTTED), strict=False):
        row = at_load.sel(duration=duration)
        props = marks.line(ax, row.error, row.least_cost, color=BLACK, linewidth=0.9, linestyle=dashes)
        figure.legend_note(f"bound, {labels.equals(duration).replace('inf', '∞')}", **props)


def _plot_learner(
    ax: Axes, learner: Curve, cell: xr.Dataset, ramped: xr.Dataset | None, theory: xr.Dataset | None, row: int
) -> None:
    """One algorithm at one load: its theory over the learning rate, and its runs at the study's rate."""
    figure, colour = figure_of(ax), learner.colour
    if theory and (over_nu := matching(theory, cell.drop_vars("nu"))):
        for name, text, dashes in (("cost", "quench", SOLID), ("sample_information", "slow ramp", DASHED)):
            marks.line(ax, over_nu.error, over_nu[name], color=colour, linestyle=dashes)
            figure.legend_note(rf"{text}, $\tau$ = ∞, varying $\tilde\nu$", color=colour, linestyle=dashes)
        marks.mark_statuses(ax, over_nu.error, over_nu.status, colour, row)
    error = generalisation_error(cell.overlap)
    measured = {
        "quench": cell.assign(error=error, error_se=cell.overlap_se / (np.pi * np.sin(np.pi * error)))
    }
    if ramped and (of_ramp := matching(ramped, cell)):
        measured["ramp"] = of_ramp.squeeze()
    for text, runs in measured.items():
        props = {"color": colour, "marker": "o"} | (marks.OPEN_MARKER if text == "ramp" else {})
        props = marks.errorbars(ax, runs.error, runs.cost, runs.cost_se, **props)
        ax.hlines(runs.cost, runs.error - runs.error_se, runs.error + runs.error_se, colour, linewidth=0.8)
        figure.legend_note(rf"runs, {text}, $\tau$ = {labels.number(cell.t.item())}", **props)
        marks.mark_statuses(ax, runs.error, runs.status, colour, row)
    figure.legend_patch(learner.label, color=colour)


def _plot_shares(ax: Axes, learners: list[Curve], loads: xr.DataArray, theory: xr.Dataset) -> None:
    """A bar for each load and learner. Its parts are I_G, the rest of the samples' information, and haste."""
    width = 0.8 / len(learners)
    for i, learner in enumerate(learners):
        for place, alpha in enumerate(loads):
            if not (end := matching(theory, learner.data.sel(alpha=alpha))):
                continue
            x = place + (i + 0.5) * width - 0.4
            marks.mark_statuses(ax, x, end.status, learner.colour)
            if end.status != statuses.OK or not end.cost > 0:
                continue
            levels = np.array([0, end.weight_information, end.sample_information, end.cost]) / float(end.cost)
            for props, low, high in zip(_PARTS.values(), levels, levels[1:], strict=False):
                ax.bar(
                    x, high - low, 0.85 * width, low, fc=learner.colour, ec=learner.colour, lw=0.6, **props
                )
    for text, props in _PARTS.items():
        figure_of(ax).legend_patch(text, facecolor=BLACK, edgecolor=BLACK, linewidth=0.6, **props)
    ax.set_xticks(range(loads.size), [labels.number(alpha) for alpha in loads.values])
    ax.set(xlabel=labels.label(loads), ylabel="share of the total cost", ylim=(0, 1), title="after a quench")
