"""What ensembles of simulated runs show: their heat, and how they approach the theory as N grows."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.figure import Figure

from thermolearn.plotting import style
from thermolearn.plotting.axes import grid, key, legend
from thermolearn.plotting.words import QUANTITIES, equals, label


def heat(ensemble: xr.Dataset, *, x: str, series: None, select: Mapping[str, Any]) -> Figure:
    data = ensemble.sel(select).sel(t=ensemble.t > 0)
    data = data if "n" in data.dims else data.expand_dims("n")
    sizes = data.n.values[np.unique(np.linspace(0, data.sizes["n"] - 1, 3).round().astype(int))][::-1]
    figure, (total, parts, efficiency) = grid(3, height=3.2)
    thick: dict[str, Any] = {"linewidth": 2.8, "alpha": 0.55}
    for name, colour in style.algorithm_colours(list(data.algorithm.values)).items():
        own = data.sel(algorithm=name)
        for n, dashes in zip(sizes, style.DASHES, strict=False):
            line = own.sel(n=n)
            words = style.algorithm_label(name) if n == sizes[0] else None
            total.plot(line.t, line.heat, color=colour, linestyle=dashes, label=words)
            bounds = line.heat - line.heat_se, line.heat + line.heat_se
            total.fill_between(line.t, *bounds, color=colour, alpha=0.25, linewidth=0)
            efficiency.plot(line.t, line.total_efficiency, color=colour, linestyle=dashes)
        parts.plot(own.t, own.housekeeping_heat.sel(n=sizes[0]), color=colour)
        parts.plot(own.t, own.excess_heat.isel(n=0, missing_dims="ignore"), color=colour, **thick)
        efficiency.plot(own.t, own.efficiency.isel(n=0, missing_dims="ignore"), color=colour, **thick)
    positive = "log" if (data.heat > 0).all() else "symlog"
    total.set(xscale="log", yscale=positive, ylabel="total heat per weight ($k_BT$)")
    parts.set(xscale="log", ylabel="heat per weight ($k_BT$)")
    if min(float(data.excess_heat.min()), float(data.housekeeping_heat.min())) > 0:
        parts.set_yscale("log")
    else:
        parts.set_yscale("symlog", linthresh=0.1, linscale=0.5)
        parts.autoscale()
    efficiency.set(
        xscale="log", yscale="log" if (data.total_efficiency > 0).all() else "linear", ylabel="efficiency"
    )
    for ax in figure.axes:
        ax.set_xlabel(label(data.t))
    looks = [
        key(equals(data.n.sel(n=n)), linestyle=dashes) for n, dashes in zip(sizes, style.DASHES, strict=False)
    ]
    looks += [key(r"excess heat, and $\tilde\eta$ of eq. (38)", **thick)]
    handles = [*total.get_legend_handles_labels()[0], *looks]
    figure.legend(handles=handles, loc="outside lower center", ncols=min(len(handles), 7))
    parts.set_title("housekeeping and excess")
    efficiency.set_title(r"$\eta$ (thin) and $\tilde\eta$ (thick)")
    return figure


def finite_size(ensemble: xr.Dataset, *, x: str, series: None, select: Mapping[str, Any]) -> Figure:
    data = ensemble.sel(select).isel(t=-1)
    figure, axes = grid(6, sharex=True, height=2.6)
    colours = style.algorithm_colours(list(data.algorithm.values))
    for mean, spread, y in zip(axes[:3], axes[3:], ("Q", "R", "error"), strict=True):
        for i, (name, colour) in enumerate(colours.items()):
            own, words = data.sel(algorithm=name), style.algorithm_label(name)
            look = {"color": colour, "marker": style.MARKERS[i % 10], "linestyle": "none", "elinewidth": 0.9}
            mean.errorbar(own.n, own[y], own[f"{y}_se"], markerfacecolor="white", label=words, **look)
            mean.axhline(float(own[f"{y}_theory"]), color=colour, linewidth=1)
            sd, power = own[f"{y}_spread"], float(own[f"{y}_exponent"])
            fit = f"{power:.2f} ± {float(own[f'{y}_exponent_se']):.2f}".replace("-", "−")
            stderr = sd / np.sqrt(2 * (ensemble.runs - 1))
            spread.errorbar(own.n, sd, stderr, markerfacecolor="white", label=fit, **look)
            log_n = np.log(own.n)
            spread.plot(own.n, np.exp(np.log(sd).mean() + power * (log_n - log_n.mean())), color=colour, lw=1)
        mean.set(xscale="log", ylabel=QUANTITIES[y])
        spread.set(xlabel=label(data.n), ylabel=f"standard deviation of {QUANTITIES[y].split()[-1]}")
        spread.set_yscale("log" if (data[f"{y}_spread"] > 0).any() else "linear")
        legend(spread, title="exponent")
    figure.legend(
        *axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=min(len(colours), 6)
    )
    return figure
