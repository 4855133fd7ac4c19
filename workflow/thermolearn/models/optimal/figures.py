"""The best algorithm and the best schedule, beside their rivals and under their ceilings."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from thermolearn.learning.information import quench_ceiling
from thermolearn.learning.parameters import NU, T
from thermolearn.plotting import style
from thermolearn.plotting.axes import grid, horizontal, key, scale_for
from thermolearn.plotting.words import QUANTITIES, label

_FEW_POINTS = 16
_PATH = "path efficiency"
_KC = "Kinouchi–Caticha"
_ENTRIES = {"formula": "formula, best found", "kinouchi_caticha": rf"{_KC} (needs $\rho$)"}
_SCHEDULES: dict[str, dict[str, Any]] = {
    "best": {"label": "best found", "color": style.PURPLE, "linewidth": 3, "markersize": 6},
    "quench": {"label": "quench", "color": style.BROWN, "linestyle": style.DASHES[1]},
    "ramp": {"label": "linear ramp", "color": style.SKY, "linestyle": style.DASHES[3]},
    "weak": {"label": r"$\tilde\nu \propto 1 + kt$", "color": style.INK, "linestyle": style.DASHES[2]},
}


def _draw(ax: Axes, values: xr.DataArray, x: str | None, place: int, look: Mapping[str, Any]) -> None:
    """A curve along x, or without an x one point in its own place. A point with no neighbour shows too."""
    y = np.atleast_1d(values.values)
    known = np.pad(np.isfinite(y), 1)
    marked = known[1:-1] & (~(known[:-2] | known[2:]) | (y.size <= _FEW_POINTS))
    ax.plot(values[x] if x else [place], y, marker=style.MARKERS[place], markevery=list(marked), **look)


def _bound(ax: Axes, values: xr.DataArray, x: str | None, **look: Any) -> None:
    look = {"color": style.INK, "linewidth": 0.8, **look}
    if x and x in values.dims:
        ax.plot(values[x], values, **look)
    else:
        ax.axhline(float(values.mean()), **look)


def _horizontal(ax: Axes, data: xr.Dataset, x: str | None, count: int) -> None:
    if x is None:
        ax.set(xticks=[], xlim=(-0.5, count - 0.5))
        return
    ax.update_datalim([(value, 0) for value in data[x].values], updatey=False)
    horizontal(ax, data[x])


def _missing(status: xr.DataArray) -> str:
    """Why a curve is wholly absent."""
    reasons = sorted(set(status.values.flat))
    return "" if "best_found" in reasons else ", ".join(reasons).replace("_", " ")


def _legend(figure: Figure, axes: Any, extra: list[Any], columns: int) -> None:
    handles = {one.get_label(): one for ax in axes for one in ax.get_legend_handles_labels()[0]}
    figure.legend(
        handles=[*handles.values(), *extra], loc="outside lower center", ncols=columns, handlelength=3
    )


def algorithms(optimum: xr.Dataset, *, x: str | None, select: Mapping[str, Any]) -> Figure:
    data = optimum.sel(select)
    figure, (efficiency, share, path) = grid(3, height=3.3)
    for i, (name, colour) in enumerate(style.algorithm_colours(list(data.algorithm.values)).items()):
        own, words = data.sel(algorithm=name), _ENTRIES.get(name) or style.algorithm_label(name)
        words += f": {reason}" if (reason := _missing(own.status)) else ""
        look: dict[str, Any] = {"color": colour, "label": words, "linewidth": 1.1}
        look |= {"linewidth": 3, "markersize": 6} if name == "formula" else {}
        look |= {"linestyle": style.DASHES[1], "fillstyle": "none"} if own.needs_rho else {}
        _draw(efficiency, own.efficiency, x, i, look)
        _draw(share, own.efficiency / own.ceiling, x, i, look)
        _draw(path, own.path_efficiency, x, i, look)
    ceiling = data.ceiling
    if x == "error":
        errors = np.linspace(data.error.values[0], data.error.values[-1], 200)
        ceiling = xr.DataArray(quench_ceiling(np.cos(np.pi * errors)), {"error": errors})
        if errors[0] <= (own_error := float(data.kc_error)) <= errors[-1]:
            star = {"color": style.ORANGE, "markersize": 10, "markeredgecolor": style.INK, "zorder": 4}
            star |= {"markeredgewidth": 0.5, "label": rf"{_KC} at its own rate (needs $\rho$)"}
            efficiency.plot(own_error, data.kc_efficiency, "*", **star)
            share.plot(own_error, data.kc_efficiency / quench_ceiling(np.cos(np.pi * own_error)), "*", **star)
    _bound(efficiency, ceiling, x, label=r"quench ceiling $\eta^*$")
    _bound(share, xr.DataArray(1.0), x)
    for ax, words in zip(
        figure.axes, (QUANTITIES["efficiency"], r"$\tilde\eta\,/\,\eta^*$", _PATH), strict=True
    ):
        _horizontal(ax, data, x, data.sizes["algorithm"])
        ax.set_ylabel(words)
    _legend(figure, [efficiency], [], 4)
    return figure


def _columns(data: xr.Dataset, rows: int, height: float, **options: Any) -> tuple[Figure, np.ndarray]:
    """A column of panels for each algorithm."""
    figure, axes = style.panels(data.sizes["algorithm"], rows, height=height, sharex=True, **options)
    style.letter(axes)
    for ax, name in zip(axes, data.algorithm.values, strict=False):
        ax.set_title(style.algorithm_label(name))
    return figure, axes.reshape(rows, -1).T


def _note_absent(ax: Axes, own: xr.Dataset) -> None:
    reasons = {name: _missing(own.status.sel(schedule=name)) for name in _SCHEDULES}
    lines = [f"{_SCHEDULES[name]['label']}: {reason}" for name, reason in reasons.items() if reason]
    if lines:
        ax.legend(handles=[key(line, linestyle="none") for line in lines], handlelength=0)


def schedules(curves: xr.Dataset, optimum: xr.Dataset, *, select: Mapping[str, Any]) -> Figure:
    data = curves.sel(select)
    figure, columns = _columns(data, 3, 2.1)
    for column, name in zip(columns, data.algorithm.values, strict=True):
        own = data.sel(algorithm=name)
        for ax, y in zip(column, ("nu", "error_course", "production_course"), strict=True):
            for schedule, look in _SCHEDULES.items():
                ax.plot(own.t, own[y].sel(schedule=schedule), **look)
        rates = own.nu.sel(schedule="best").values
        if np.isfinite(rates).all() and scale_for(rates)["value"] != "linear":
            column[0].set_yscale(
                "symlog", linthresh=10 ** np.floor(np.log10(np.median(rates) or rates.max()))
            )
        column[0].set_ylim(bottom=0)
        column[1].axhline(float(own.error), color=style.GREY, linewidth=0.8, zorder=0)
        column[2].set(xlabel=label(T), xlim=(0, float(own.duration)))
        _note_absent(column[1], optimum.sel({**select, "algorithm": name}))
    for ax, words in zip(
        columns[0], (label(NU), QUANTITIES["error"], r"production $\Sigma - I_G$ (nats)"), strict=True
    ):
        ax.set_ylabel(words)
    _legend(figure, columns[0][:1], [], 4 if len(columns) > 1 else 2)
    return figure


def schedule_efficiency(optimum: xr.Dataset, *, x: str | None, select: Mapping[str, Any]) -> Figure:
    data = optimum.sel(select)
    figure, columns = _columns(data, 2, 2.6, sharey=True)
    for column, name in zip(columns, data.algorithm.values, strict=True):
        own = data.sel(algorithm=name)
        for ax, y in zip(column, ("efficiency", "path_efficiency"), strict=True):
            for i, (schedule, look) in enumerate(_SCHEDULES.items()):
                _draw(ax, own[y].sel(schedule=schedule), x, i, {"linewidth": 1.1, "markersize": 3} | look)
            _bound(ax, own.ceiling, x, label="slow ramp, $I/I_G$")
            _bound(ax, own.weak_efficiency, x, color=style.GREEN, label="weak Hebbian, closed form")
        _horizontal(column[1], own, x, len(_SCHEDULES))
        _note_absent(column[0], own)
    columns[0][0].set_ylabel(QUANTITIES["efficiency"])
    columns[0][1].set_ylabel(_PATH)
    _legend(figure, columns[0][:1], [], 3 if len(columns) > 1 else 2)
    return figure
