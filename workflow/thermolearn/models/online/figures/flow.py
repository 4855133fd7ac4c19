"""Stream plots of the order parameters, and the bifurcation diagram."""

from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MultipleLocator

from thermolearn.plotting.colours import DASHED, GREY, INK, algorithm_colours
from thermolearn.plotting.drawing import Holds, drawing
from thermolearn.plotting.sheet import Sheet, panels, share, sheet_of
from thermolearn.plotting.view import thinned
from thermolearn.plotting.words import QUANTITIES, algorithm_labels, equals, label

_START: dict[str, Any] = {"marker": "s", "markerfacecolor": "white", "linestyle": "none", "markersize": 4.5}
_END: dict[str, Any] = {"marker": "o", "linestyle": "none", "markersize": 5}
_AWAY: dict[str, Any] = {"marker": ">", "linestyle": "none", "markersize": 6}


@drawing(flow=Holds("nu", "log_Q_rate"), bifurcation=Holds("rho_closed"))
def phase_portrait(flow: xr.Dataset, bifurcation: xr.Dataset | None = None) -> Sheet:
    """The flow (101) of Q and ρ at up to five rates, and the long-time overlap against the rate."""
    flow = thinned(flow, "nu", 5)
    (colour,), (title,) = (
        algorithm_colours(flow.algorithm).values(),
        algorithm_labels(flow.algorithm).values(),
    )
    figure, axes = panels(flow.sizes["nu"] + bool(bifurcation), crowded=True)
    figure.remarks.append(title)
    figure.describe(flow)
    share(axes[: flow.sizes["nu"]], x=True, y=True)
    for i, ax in enumerate(axes[: flow.sizes["nu"]]):
        _streams(ax, flow.isel(nu=i), colour)
        ax.set_title(equals(flow.nu[i]))
    figure.key("equilibrium", **_START)
    figure.key("path, and its final overlap", color=colour)
    figure.key("stable fixed point", **_END)
    if (flow.status == "runaway").any():
        figure.key(r"runaway: $Q\to\infty$", **_AWAY)
    if bifurcation:
        _branches(axes[-1], bifurcation, colour)
    return figure


def _branches(ax: Axes, bifurcation: xr.Dataset, colour: str) -> None:
    figure, nu = sheet_of(ax), bifurcation.nu
    ax.plot(nu, bifurcation.rho_closed, color=INK, linewidth=2.2)
    figure.key(r"$Q\to\infty$, stable", linewidth=2.2)
    if not bifurcation.aligned_is_stable.all():
        ax.plot(nu, np.where(bifurcation.aligned_is_stable, np.nan, 1.0), color=INK, linestyle=DASHED)
        figure.key(r"$Q\to\infty$, unstable", linestyle=DASHED)
    ax.plot(nu, bifurcation.rho_final, color=colour)
    ax.set(xlabel=label(nu), ylabel=QUANTITIES["rho"], title="bifurcation", xlim=(0, None))
    ax.set_ylim(min(0, float(bifurcation.rho_final.min())), 1.03)


def _streams(ax: Axes, cell: xr.Dataset, colour: str) -> None:
    x = np.linspace(np.log10(cell.Q.values[0]), np.log10(cell.Q.values[-1]), cell.sizes["Q"])
    across, up = cell.log_Q_rate.values / np.log(10), cell.rho_rate.values
    # Whole lines from the border, so that the slow drift along which they merge is drawn too.
    rho_top, side = float(cell.rho[-1]), np.linspace(0.1, 0.9, 5)
    starts = [(at, rho) for at in np.linspace(x[0], x[-1], 11)[1:-1] for rho in (0.0, rho_top - 1e-3)]
    starts += [(at, rho) for at in (x[1], x[-2]) for rho in side]
    look: dict[str, Any] = {"color": GREY, "linewidth": 0.6, "arrowsize": 0.7, "density": 3}
    ax.streamplot(x, cell.rho.values, across, up, start_points=starts, **look)
    path = np.log10(cell.Q_path.values)
    ax.plot(path, cell.rho_path, color=colour, zorder=3)
    marks: dict[str, Any] = {"color": INK, "zorder": 4, "clip_on": False}
    ax.plot(path[0], 0, **marks, **_START)
    end, rho = np.log10(float(cell.Q_final)), float(cell.rho_final)
    if cell.status == "runaway" and rho >= 0:
        ax.plot(x[-1], rho, **marks, **_AWAY)
    elif x[0] <= end <= x[-1] and rho >= 0:
        ax.plot(end, rho, **marks, **_END)
    ax.xaxis.set_major_locator(MultipleLocator(max(1, round((x[-1] - x[0]) / 5))))
    ax.xaxis.set_major_formatter(FuncFormatter(lambda power, _: f"$10^{{{power:.0f}}}$"))
    ax.set(xlim=x[[0, -1]], ylim=(0, 1.03), xlabel=QUANTITIES["Q"], ylabel=QUANTITIES["rho"])
