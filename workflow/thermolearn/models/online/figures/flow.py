"""Stream plots of the order parameters, and the bifurcation diagram."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MultipleLocator

from thermolearn.plotting import style
from thermolearn.plotting.axes import grid, key, legend
from thermolearn.plotting.words import QUANTITIES, equals, label

_START: dict[str, Any] = {"marker": "s", "markerfacecolor": "white", "linestyle": "none", "markersize": 5}
_END: dict[str, Any] = {"marker": "o", "linestyle": "none", "markersize": 6}
_AWAY: dict[str, Any] = {"marker": ">", "linestyle": "none", "markersize": 7}


def phase_portrait(flow: xr.Dataset, bifurcation: xr.Dataset, *, rates: Sequence[float]) -> Figure:
    name = str(flow.algorithm.item())
    colour = style.algorithm_colours([name])[name]
    figure, axes = grid(len(rates) + 1)
    for ax, nu in zip(axes, rates, strict=False):
        _streams(ax, flow.sel(nu=nu), colour)
        ax.set_title(equals(flow.nu.sel(nu=nu)))
    keys = [key("equilibrium", **_START), key("path", colour), key("stable fixed point", **_END)]
    keys += [key(r"runaway: $Q\to\infty$", **_AWAY)] * bool(
        (flow.status.sel(nu=list(rates)) == "runaway").any()
    )
    figure.legend(handles=keys, loc="outside lower center", ncols=len(keys))

    ax, nu = axes[-1], bifurcation.nu
    ax.plot(nu, bifurcation.rho_closed, color=style.INK, linewidth=2.2, label=r"$Q\to\infty$, stable")
    if not bifurcation.aligned_is_stable.all():
        aligned = np.where(bifurcation.aligned_is_stable, np.nan, 1.0)
        ax.plot(nu, aligned, color=style.INK, linestyle=style.DASHES[1], label=r"$Q\to\infty$, unstable")
    ax.plot(nu, bifurcation.rho_final, color=colour, linewidth=1.2, label=equals(flow.k))
    ax.set(xlabel=label(nu), ylabel=QUANTITIES["rho"], title="bifurcation", xlim=(0, None))
    ax.set_ylim(min(0, float(bifurcation.rho_final.min())), 1.03)
    legend(ax, loc="lower left", bbox_to_anchor=(0.05, 0))
    return figure


def _streams(ax: Axes, cell: xr.Dataset, colour: str) -> None:
    x = np.linspace(np.log10(cell.Q.values[0]), np.log10(cell.Q.values[-1]), cell.sizes["Q"])
    across, up = cell.log_Q_rate.values / np.log(10), cell.rho_rate.values
    # Whole lines from the border, so that the slow drift along which they merge is drawn too.
    rho_top, side = float(cell.rho[-1]), np.linspace(0.1, 0.9, 5)
    starts = [(at, rho) for at in np.linspace(x[0], x[-1], 11)[1:-1] for rho in (0.0, rho_top - 1e-3)]
    starts += [(at, rho) for at in (x[1], x[-2]) for rho in side]
    look: dict[str, Any] = {"color": style.GREY, "linewidth": 0.6, "arrowsize": 0.7, "density": 3}
    ax.streamplot(x, cell.rho.values, across, up, start_points=starts, **look)
    path = np.log10(cell.Q_path.values)
    ax.plot(path, cell.rho_path, color=colour, zorder=3)
    marks: dict[str, Any] = {"color": style.INK, "zorder": 4, "clip_on": False}
    ax.plot(path[0], 0, **marks, **_START)
    end, rho = np.log10(float(cell.Q_final)), float(cell.rho_final)
    if cell.status == "runaway" and rho >= 0:
        ax.plot(x[-1], rho, **marks, **_AWAY)
    elif x[0] <= end <= x[-1] and rho >= 0:
        ax.plot(end, rho, **marks, **_END)
    ax.xaxis.set_major_locator(MultipleLocator(max(1, round((x[-1] - x[0]) / 5))))
    ax.xaxis.set_major_formatter(FuncFormatter(lambda power, _: f"$10^{{{power:.0f}}}$"))
    ax.set(xlim=x[[0, -1]], ylim=(0, 1.03), xlabel=QUANTITIES["Q"], ylabel=QUANTITIES["rho"])
