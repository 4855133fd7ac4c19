"""Stream plots of the order parameters, and the bifurcation diagram."""

from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MultipleLocator

from thermolearn.learning import statuses
from thermolearn.plotting.colours import BLACK, DASHED, GREY, algorithm_colours
from thermolearn.plotting.drawing import TableWith, drawing
from thermolearn.plotting.figure import StyledFigure, figure_of
from thermolearn.plotting.labels import QUANTITIES, algorithm_labels, equals, label
from thermolearn.plotting.layout import panels, share_axes
from thermolearn.plotting.view import subsampled

_MAX_RATES = 5  # with the bifurcation diagram, that makes six panels
_INSIDE = 1e-3  # Matplotlib drops a streamline that starts on the upper edge of its grid
_START: dict[str, Any] = {"marker": "s", "markerfacecolor": "white", "linestyle": "none", "markersize": 4.5}
_END: dict[str, Any] = {"marker": "o", "linestyle": "none", "markersize": 5}
_RUNAWAY: dict[str, Any] = {"marker": ">", "linestyle": "none", "markersize": 6}


@drawing(flow=TableWith("nu", "log_Q_rate"), bifurcation=TableWith("rho_closed"))
def phase_portrait(flow: xr.Dataset, bifurcation: xr.Dataset | None = None) -> StyledFigure:
    """The flow (101) of Q and ρ at up to five rates, and the long-time overlap against the rate."""
    flow = subsampled(flow, "nu", _MAX_RATES)
    (colour,) = algorithm_colours(flow.algorithm).values()
    (title,) = algorithm_labels(flow.algorithm).values()
    figure, axes = panels(flow.sizes["nu"] + bool(bifurcation), crowded=True)
    figure.remarks.append(title)
    figure.describe(flow)
    share_axes(axes[: flow.sizes["nu"]], x=True, y=True)
    for i, ax in enumerate(axes[: flow.sizes["nu"]]):
        _plot_streamlines(ax, flow.isel(nu=i), colour)
        ax.set_title(equals(flow.nu[i]))
    figure.legend_line("equilibrium", **_START)
    figure.legend_line("path, and its final overlap", color=colour)
    figure.legend_line("stable fixed point", **_END)
    if (flow.status == statuses.RUNAWAY).any():
        figure.legend_line(r"runaway: $Q\to\infty$", **_RUNAWAY)
    if bifurcation:
        _plot_bifurcation(axes[-1], bifurcation, colour)
    return figure


def _plot_bifurcation(ax: Axes, bifurcation: xr.Dataset, colour: str) -> None:
    figure, nu = figure_of(ax), bifurcation.nu
    ax.plot(nu, bifurcation.rho_closed, color=BLACK, linewidth=2.2)
    figure.legend_line(r"$Q\to\infty$, stable", linewidth=2.2)
    if not bifurcation.aligned_is_stable.all():
        ax.plot(nu, np.where(bifurcation.aligned_is_stable, np.nan, 1.0), color=BLACK, linestyle=DASHED)
        figure.legend_line(r"$Q\to\infty$, unstable", linestyle=DASHED)
    ax.plot(nu, bifurcation.rho_final, color=colour)
    ax.set(xlabel=label(nu), ylabel=QUANTITIES["rho"], title="bifurcation", xlim=(0, None))
    ax.set_ylim(min(0, float(bifurcation.rho_final.min())), 1.03)


def _plot_streamlines(ax: Axes, cell: xr.Dataset, colour: str) -> None:
    """Draw the flow against log₁₀ Q on a linear axis, since `streamplot` needs an evenly spaced grid."""
    x = np.linspace(np.log10(cell.Q.values[0]), np.log10(cell.Q.values[-1]), cell.sizes["Q"])
    x_rate, rho_rate = cell.log_Q_rate.values / np.log(10), cell.rho_rate.values
    # The streamlines start on the border, so that they also trace the slow drift along which they merge.
    rho_top, side = float(cell.rho[-1]), np.linspace(0.1, 0.9, 5)
    starts = [(at, rho) for at in np.linspace(x[0], x[-1], 11)[1:-1] for rho in (0.0, rho_top - _INSIDE)]
    starts += [(at, rho) for at in (x[1], x[-2]) for rho in side]
    props: dict[str, Any] = {"color": GREY, "linewidth": 0.6, "arrowsize": 0.7, "density": 3}
    ax.streamplot(x, cell.rho.values, x_rate, rho_rate, start_points=starts, **props)
    path = np.log10(cell.Q_path.values)
    ax.plot(path, cell.rho_path, color=colour, zorder=3)
    on_top: dict[str, Any] = {"color": BLACK, "zorder": 4, "clip_on": False}
    ax.plot(path[0], 0, **on_top, **_START)
    end, rho = np.log10(float(cell.Q_final)), float(cell.rho_final)
    if cell.status == statuses.RUNAWAY and rho >= 0:
        ax.plot(x[-1], rho, **on_top, **_RUNAWAY)
    elif x[0] <= end <= x[-1] and rho >= 0:
        ax.plot(end, rho, **on_top, **_END)
    ax.xaxis.set_major_locator(MultipleLocator(max(1, round((x[-1] - x[0]) / 5))))
    ax.xaxis.set_major_formatter(FuncFormatter(lambda power, _: f"$10^{{{power:.0f}}}$"))
    ax.set(xlim=x[[0, -1]], ylim=(0, 1.03), xlabel=QUANTITIES["Q"], ylabel=QUANTITIES["rho"])
