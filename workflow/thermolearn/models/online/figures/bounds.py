"""Efficiencies under their ceilings, and the second law along a trajectory."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from thermolearn.learning.information import generalisation_error, quench_ceiling, slow_ceiling
from thermolearn.plotting import style
from thermolearn.plotting.axes import grid, horizontal, key
from thermolearn.plotting.words import QUANTITIES, equals

_RHO = np.cos(np.pi * np.linspace(1e-4, 0.4999, 400))


def draw_ceilings(ax: Axes, slow: bool = True) -> None:
    """Both ceilings, on axes of efficiency against error."""
    error = generalisation_error(_RHO)
    if slow:
        ax.plot(
            error, slow_ceiling(_RHO), color=style.INK, linestyle=style.DASHES[1], label="slow ramp, $I/I_G$"
        )
    ax.plot(error, quench_ceiling(_RHO), color=style.INK, label=r"quench ceiling $\eta^*$", zorder=1)
    ax.set(xlabel=QUANTITIES["error"], ylabel=QUANTITIES["efficiency"])


def _lines(
    efficiency: xr.Dataset, series: str | None, select: Mapping[str, Any]
) -> Iterator[tuple[xr.Dataset, dict[str, Any]]]:
    """Each curve's trusted cells, and its look: colour by algorithm, dashes by series."""
    data = efficiency.sel(select)
    data = data[["error", "information", "weight_information", "efficiency"]].where(data.closure_ok)
    for name, colour in style.algorithm_colours(list(data.algorithm.values)).items():
        own = data.sel(algorithm=name)
        for i, line in enumerate([own.sel({series: v}) for v in select[series]] if series else [own]):
            look = {"color": colour, "linestyle": style.DASHES[i], "linewidth": 1.1}
            look |= {"marker": "o"} if line.error.size <= 8 else {}
            yield line, look | ({} if i else {"label": style.algorithm_label(name)})


def _series_keys(data: xr.Dataset, series: str | None, select: Mapping[str, Any]) -> list[Any]:
    pairs = zip(select[series] if series else (), style.DASHES, strict=False)
    return [
        key(equals(data[series].sel({series: value})), style.GREY, linestyle=dashes)
        for value, dashes in pairs
    ]


def _legend_beside(figure: Figure, ax: Axes, extra: list[Any]) -> None:
    figure.legend(handles=[*ax.get_legend_handles_labels()[0], *extra], loc="outside right center")
    figure.set_figwidth(figure.get_figwidth() + 1.3)


def against_error(efficiency: xr.Dataset, *, x: str, series: str | None, select: Mapping[str, Any]) -> Figure:
    figure, (ax,) = grid(1, height=3.2)
    draw_ceilings(ax)
    for line, look in _lines(efficiency, series, select):
        ax.plot(line.error, line.efficiency, **look)
    _legend_beside(figure, ax, _series_keys(efficiency, series, select))
    return figure


def ratios(efficiency: xr.Dataset, *, x: str, series: str | None, select: Mapping[str, Any]) -> Figure:
    figure, (left, right) = grid(2)
    left.plot(_RHO, slow_ceiling(_RHO), color=style.INK)
    for ax, level, words in ((left, 4 / np.pi**2, r"$4/\pi^2$"), (right, 0.5, "1/2")):
        ax.axhline(level, color=style.GREY, linewidth=0.8, zorder=0)
        ax.annotate(words, (1, level), xycoords=("axes fraction", "data"), ha="right", va="bottom")
    for line, look in _lines(efficiency, series, select):
        share = line.efficiency * line.weight_information / line.information
        right.plot(np.cos(np.pi * line.error), share, **look)
    left.set(xlabel=QUANTITIES["rho"], ylabel=r"$I(\sigma_T:\sigma)\,/\,I_G$", ylim=(0, 0.45))
    right.set(xlabel=QUANTITIES["rho"], ylabel=r"$I_G\,/\,(\Delta S + Q_\mathrm{ex})$")
    right.margins(y=0.1)
    _legend_beside(figure, right, _series_keys(efficiency, series, select))
    return figure


def second_law(course: xr.Dataset, *, x: str, series: None, select: Mapping[str, Any]) -> Figure:
    figure, axes = grid(2)
    keys: list[Any] = [key("information $I_G$", linestyle=style.DASHES[1])]
    for name, colour in style.algorithm_colours(list(course.algorithm.values)).items():
        line = course.sel({**select, "algorithm": name})
        cost = line.weight_information + line.nonadiabatic_entropy
        undefined = " (undefined)" * bool(cost.isnull().all())
        axes[0].plot(
            line.t, cost, color=colour, label=rf"{style.algorithm_label(name)}, cost $\Sigma${undefined}"
        )
        axes[0].plot(line.t, line.weight_information, color=colour, linestyle=style.DASHES[1])
        # The efficiency has a pole where the cost changes sign: do not join its two sides.
        poles = np.flatnonzero(cost.values[1:] * cost.values[:-1] < 0) + 1
        t, efficiency = (
            np.insert(values, poles, np.nan) for values in (line.t.values, line.efficiency.values)
        )
        axes[1].plot(t, efficiency, color=colour)
        axes[1].plot(line.t, line.path_efficiency, color=colour, linestyle=style.DASHES[2])
        if (failed := ~line.closure_ok & cost.notnull()).any():
            keys.append(Patch(color=style.SHADE, label=r"closure fails: $\Sigma < I_G$"))
            axes[1].set_yscale("symlog", linthresh=0.1)
            for ax in axes:
                ax.fill_between(
                    line.t, 0, 1, failed, transform=ax.get_xaxis_transform(), color=style.SHADE, lw=0
                )
    for ax, words in zip(axes, ("per weight (nats)", QUANTITIES["efficiency"]), strict=True):
        horizontal(ax, course.t)
        ax.set_ylabel(words)
    keys.append(key("path efficiency", linestyle=style.DASHES[2]))
    handles = {entry.get_label(): entry for entry in (*axes[0].get_legend_handles_labels()[0], *keys)}
    figure.legend(handles=list(handles.values()), loc="outside lower center", ncols=min(len(handles), 4))
    return figure
