"""Figures of training on a data set: errors and cost over time, confusions, and information against cost."""

import math
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from scipy.special import entr

from thermolearn.learning import statuses
from thermolearn.models.training.parameters import COST_SIGMAS
from thermolearn.plotting import labels, marks
from thermolearn.plotting.colours import BLACK, DASHED, DOTTED, GREY, LIGHT_GREY
from thermolearn.plotting.curves import curves_of
from thermolearn.plotting.drawing import TableWith, drawing
from thermolearn.plotting.figure import StyledFigure
from thermolearn.plotting.layout import panels
from thermolearn.plotting.text_layout import em
from thermolearn.plotting.view import view

_RUNS = TableWith("algorithm", "nu", "t", "test_error", "confusion")
_INNER = ("run", "label", "prediction")
_COST = r"cost $\Sigma$ per input site (nats)"
_MOST_TICKS = 20  # more names of classes would overlap
_MOST_NUMBERED = 10  # with more classes a cell has no room for its number
_LONGEST_NAME = 12  # characters of a class's name on an axis
_LEAST_LOG_SPAN = 100  # costs that span this factor get a logarithmic axis
_COLOUR_POWER = 0.5  # spreads the colours of rare confusions


@drawing(runs=_RUNS)
def training_course(runs: xr.Dataset, *, curves: str | None = None) -> StyledFigure:
    """The test error, the training error and the cost of learning a data set's labels, over time."""
    others = [str(dim) for dim in runs.dims if dim == "nu" and dim != curves]
    shown = view(runs, "t", curves, max_curves=1, last=others, keep=_INNER)
    figure, (errors, costs) = panels(2, sharex=True)
    _describe(figure, shown.data)
    for i, curve in enumerate(curves_of(shown)):
        row, colour = curve.data, curve.colour
        test, training = (row[name].mean("run", skipna=False) for name in ("test_error", "training_error"))
        figure.legend_line(curve.label, **marks.line(errors, row.t, test, color=colour))
        marks.band(errors, row.t, test, row.test_error_se, colour)
        marks.line(errors, row.t, training, color=colour, linestyle=DASHED)
        marks.line(costs, row.t, row.cost, color=colour)
        marks.band(costs, row.t, row.cost, row.cost_se, colour)
        # A cell is also unresolved if only its information is, which this figure does not show.
        is_cost_known = (row.status == statuses.UNRESOLVED) & (row.cost > COST_SIGMAS * row.cost_se)
        marks.mark_statuses(costs, row.t, row.status.where(~is_cost_known, statuses.OK), colour, i)
    figure.legend_note("test rows")
    figure.legend_note("training rows", linestyle=DASHED)
    errors.set(ylabel="error on the data's own labels", ylim=(0, None))
    spent = shown.data.cost.where(shown.data.t > 0).values
    spent = spent[np.isfinite(spent)]
    if spent.size and spent.max() > _LEAST_LOG_SPAN * spent.min() > 0:
        costs.set_yscale("log", nonpositive="mask")
        costs.set_ylim(spent.min() / 2, spent.max() * 2)
    costs.set_ylabel(_COST)
    for ax in (errors, costs):
        marks.set_x_axis(ax, shown.data.t)
    return figure


@drawing(runs=_RUNS)
def confusion(runs: xr.Dataset) -> StyledFigure:
    """How each class of the test set is predicted, pooled over runs, at the last time and highest rate."""
    shown = view(runs, "label", max_curves=1, max_algorithms=6, last=["nu", "t"], keep=_INNER)
    drawn, classes = curves_of(shown), runs.sizes["label"]
    figure, axes = panels(len(drawn), aspect=0.9, sharex=True, sharey=True)
    _describe(figure, shown.data)
    ticks = np.arange(0, classes, math.ceil(classes / _MOST_TICKS))
    names = [_shortened(name) for name in runs.label.values[ticks].tolist()]
    edges, norm = np.arange(classes + 1) - 0.5, PowerNorm(_COLOUR_POWER, 0, 100)
    for ax, curve in zip(axes, drawn, strict=True):
        joint, status = curve.data.confusion.transpose("label", "prediction"), curve.data.status.item()
        percent = (100 * joint / joint.sum("prediction", skipna=False)).values
        mesh = ax.pcolormesh(edges, edges, percent, norm=norm, rasterized=True)
        if classes <= _MOST_NUMBERED:
            _write_numbers(ax, percent, mesh, figure.get_figwidth() / min(len(axes), 3) / classes)
        title = curve.label if status == statuses.OK else f"{curve.label}: {labels.status(status)}"
        ax.set(title=title, xlabel="predicted class", ylabel="true class", ylim=edges[[-1, 0]], aspect=1)
        ax.set_xticks(ticks, names, rotation=90 * (max(map(len, names)) > 1 + (classes <= _MOST_NUMBERED)))
        ax.set_yticks(ticks, names)
        ax.tick_params(length=0)
        ax.minorticks_off()
    if (shown.data.confusion.sum("prediction", skipna=False) == 0).any():
        figure.remarks.append("white: the class has no test row")
    figure.colorbar(mesh, ax=axes, label="share of the class (%)", ticks=[0, 5, 20, 50, 100], shrink=0.8)
    return figure


@drawing(runs=_RUNS)
def information_cost(runs: xr.Dataset, *, x: str | None = None, curves: str | None = None) -> StyledFigure:
    """The information about the test labels against its cost, along the rates, under its bound."""
    along = x or ("nu" if runs.sizes["nu"] > 1 and curves != "nu" else "t")
    shown = view(runs, along, curves, max_curves=1, last=["t"], keep=_INNER)
    figure, (ax,) = panels()
    has_batches, values = "total_efficiency" in runs, shown.data[along].values
    _describe(figure, shown.data, with_bound=not has_batches)
    for curve in curves_of(shown):
        row = curve.data
        cost = row.cost.where((row.cost > 0) & (row.status != statuses.UNRESOLVED))
        marks.line(ax, cost, row.information, color=curve.colour, linewidth=0.8)
        props = marks.errorbars(ax, cost, row.information, row.information_se, **curve.props)
        ax.hlines(row.information, cost - row.cost_se, cost + row.cost_se, curve.colour, linewidth=0.8)
        figure.legend_line(curve.label, **props)
        if has_batches:
            marks.line(ax, cost, row.information_bound, color=curve.colour, linestyle=DASHED)
        if (coarse := (row.status == statuses.COARSE).values).any():
            ax.plot(cost[coarse], row.information[coarse], color=BLACK, **marks.RING)
            figure.legend_note(labels.status(statuses.COARSE), **marks.RING)
        for reason in sorted(set(row.status.values[cost.isnull().values]) - {statuses.OK}):
            figure.legend_note(f"no point: {labels.status(reason)}", linestyle="none")
    figure.remarks.append(
        f"{labels.label(shown.data[along])} from {labels.number(values[0])} to {labels.number(values[-1])}"
    )
    _draw_bounds(figure, ax, runs, has_batches)
    if has_batches:
        is_visible = bool((shown.data.information_bound.where(shown.data.cost > 0) < ax.get_ylim()[1]).any())
        figure.legend_note("bound" if is_visible else "bound (above the panel)", linestyle=DASHED)
    ax.set(xlabel=_COST, ylabel="information $I$ (nats)")
    return figure


def _draw_bounds(figure: StyledFigure, ax: Axes, runs: xr.Dataset, has_batches: bool) -> None:
    """The labels' entropy, I = Σ and I = LΣ, on a logarithmic axis of costs that shows where they meet."""
    shares = runs.confusion.sum("prediction", skipna=False)
    entropy = float(entr(shares.mean([dim for dim in shares.dims if dim != "label"])).sum())
    if not entropy > 0:  # no run lasted, or only one class is tested
        entropy = math.log(runs.sizes["label"])
    factor, top = float(runs.bound_factor), 1.08 * entropy
    lowest, highest = ax.dataLim.minposx, max(ax.dataLim.x1, entropy)
    lowest = min(lowest, entropy if has_batches else entropy / (4 * factor))
    cost = np.geomspace(lowest / 1.5, highest * 1.5, 400)
    ax.set(xscale="log", xlim=cost[[0, -1]], ylim=(min(0, ax.dataLim.y0), top))
    ax.plot(cost, cost, color=GREY, linestyle=DOTTED)
    ax.axhline(entropy, color=BLACK, linewidth=0.8)
    figure.legend_note(r"$I = \Sigma$", color=GREY, linestyle=DOTTED)
    figure.legend_note("entropy of the labels", linewidth=0.8)
    if not has_batches:
        figure.legend_note(r"bound $I = L\Sigma$", linestyle=DASHED)
        ax.plot(cost, factor * cost, color=BLACK, linestyle=DASHED)
        ax.fill_between(
            cost, np.minimum(factor * cost, entropy), top, color=LIGHT_GREY, linewidth=0, zorder=0
        )
        figure.legend_patch("ruled out", color=LIGHT_GREY)


def _describe(figure: StyledFigure, shown: xr.Dataset, with_bound: bool = False) -> None:
    figure.describe(shown.drop_vars([*_INNER, *["bound_factor"] * (not with_bound)], errors="ignore"))


def _shortened(name: Any) -> str:
    text = f"{name:g}" if isinstance(name, float) else str(name)
    return labels.literal(text if len(text) <= _LONGEST_NAME else f"{text[: _LONGEST_NAME - 1]}…")


def _write_numbers(ax: Axes, percent: np.ndarray, mesh: Any, cell_inches: float) -> None:
    """Each share that rounds to 1% or more, in black or white as its cell's colour requires."""
    size = 72 * min(em(), 0.38 * cell_inches)
    for row, column in np.argwhere(percent >= 0.5):
        red, green, blue, _ = mesh.to_rgba(percent[row, column])
        colour = "white" if 0.3 * red + 0.6 * green + 0.1 * blue < 0.5 else "black"
        ax.text(column, row, f"{percent[row, column]:.0f}", color=colour, size=size, ha="center", va="center")
