"""The best algorithm and the best schedule, beside their rivals and under their ceilings."""

from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes

from thermolearn.learning.information import quench_ceiling
from thermolearn.learning.parameters import NU, T
from thermolearn.plotting import marks, words
from thermolearn.plotting.colours import (
    BROWN,
    DASH_DOT,
    DASHED,
    DOTTED,
    GREEN,
    INK,
    MARKERS,
    ORANGE,
    PURPLE,
    SKY,
)
from thermolearn.plotting.curves import curves_of
from thermolearn.plotting.drawing import Holds, drawing
from thermolearn.plotting.sheet import Sheet, matrix, panels, share, sheet_of
from thermolearn.plotting.view import View, narrowed, view
from thermolearn.plotting.words import QUANTITIES

_PATH = "path efficiency"
_ON_EDGE = "at the edge of the search range"
_KC = "Kinouchi–Caticha"
_ENTRIES = {"formula": "formula, best found", "kinouchi_caticha": rf"{_KC} (needs $\rho$)"}
_SCHEDULES: dict[str, tuple[str, dict[str, Any]]] = {
    "best": ("best found", {"color": PURPLE, "linewidth": 2.6, "markersize": 5}),
    "quench": ("quench", {"color": BROWN, "linestyle": DASHED}),
    "ramp": ("linear ramp", {"color": SKY, "linestyle": DASH_DOT}),
    "weak": (r"$\tilde\nu \propto 1 + kt$", {"color": INK, "linestyle": DOTTED}),
}
_ACHIEVED = Holds("algorithm", "schedule", "weak_efficiency")


@drawing(optimum=Holds("algorithm", "needs_rho"))
def best_algorithm(optimum: xr.Dataset, *, x: str | None = None) -> Sheet:
    """The best parameters found for a formula, beside other algorithms at the same error."""
    shown = view(optimum, x, most=1, prefer=["error"])
    data, x = shown.data, shown.x
    figure, (efficiency, ratio, path) = panels(3, sharex=True)
    figure.describe(data)
    for i, curve in enumerate(curves_of(shown)):
        row, name = curve.data, _ENTRIES.get(curve.algorithm, curve.title)
        look = curve.look | (
            {"linewidth": 2.6, "markersize": 5} if curve.algorithm == "formula" else {"markersize": 3}
        )
        look |= {"linestyle": DASHED, **marks.OPEN} if row.needs_rho else {}
        along = row[x] if x else i
        marks.line(ratio, along, row.efficiency / row.ceiling, **look)
        marks.line(path, along, row.path_efficiency, **look)
        look = marks.line(efficiency, along, row.efficiency, **look)
        figure.key(f"{name}: {reason}" if (reason := _missing(row.status)) else name, **look)
        for ax, y in zip(
            figure.panels, (row.efficiency, row.efficiency / row.ceiling, row.path_efficiency), strict=True
        ):
            _mark_edge(ax, along, y, row.status == "on_edge")
    ceiling = data.ceiling
    if x == "error":
        errors = np.linspace(data.error.values[0], data.error.values[-1], 200)
        ceiling = xr.DataArray(quench_ceiling(np.cos(np.pi * errors)), {"error": errors})
        if errors[0] <= (own_error := float(data.kc_error)) <= errors[-1]:
            star: dict[str, Any] = {"marker": "*", "color": ORANGE, "markersize": 9, "linestyle": "none"}
            star |= {"markeredgecolor": INK, "markeredgewidth": 0.5, "zorder": 4}
            efficiency.plot(own_error, data.kc_efficiency, **star)
            ratio.plot(own_error, data.kc_efficiency / quench_ceiling(np.cos(np.pi * own_error)), **star)
            figure.key(rf"{_KC} at its own rate (needs $\rho$)", **star)
    _bound(efficiency, ceiling, x, r"quench ceiling $\eta^*$")
    _bound(ratio, xr.DataArray(1.0), x, r"quench ceiling $\eta^*$")
    for ax, label in zip(
        figure.panels, (QUANTITIES["efficiency"], r"$\tilde\eta\,/\,\eta^*$", _PATH), strict=True
    ):
        _horizontal(ax, shown, data.sizes["algorithm"])
        ax.set_ylabel(label)
    return figure


@drawing(schedules=Holds("algorithm", "schedule", "error_course"), optimum=_ACHIEVED)
def best_schedule(schedules: xr.Dataset, optimum: xr.Dataset | None = None) -> Sheet:
    """The best schedule found and its rivals over time: rate, error and entropy production."""
    if "t" not in schedules:  # as the library returns it
        schedules = optimum = schedules.assign(t=schedules.table.sel(column="time", drop=True)).drop_dims(
            "column"
        )
    for dim in set(map(str, schedules.dims)) - {"algorithm", "schedule", "share"}:
        schedules = narrowed(schedules, dim, (schedules.sizes[dim] - 1) // 2)
    shown = view(schedules, "share", most=1, keep=["schedule"])
    drawn = curves_of(shown)
    figure, table = matrix(3, len(drawn), sharey=False)
    figure.describe(shown.data)
    share(table[1], y=True)
    labels = words.label(NU), QUANTITIES["error"], r"production $\Sigma - I_G$ (nats)"
    for column, curve in zip(table.T, drawn, strict=True):
        row = curve.data
        for ax, y, label in zip(column, ("nu", "error_course", "production_course"), labels, strict=True):
            for schedule, (name, look) in _SCHEDULES.items():
                ax.plot(row.t, row[y].sel(schedule=schedule), **look)
                figure.key(name, **look)
            ax.set(title=curve.title, xlabel=words.label(T), ylabel=label, xlim=(0, float(row.duration)))
        rates = row.nu.sel(schedule="best").values
        if np.isfinite(rates).all() and marks.scale_for(rates)["value"] != "linear":
            column[0].set_yscale(
                "symlog", linthresh=10 ** np.floor(np.log10(np.median(rates) or rates.max()))
            )
        column[0].set_ylim(bottom=0)
        column[1].axhline(float(row.error), **marks.GUIDE)
        if achieved := curve.within(optimum):
            _note_absent(figure, curve.title, achieved)
            if achieved.rate_limited.any():
                figure.remarks.append(f"{curve.title}: best found is {_ON_EDGE}")
    return figure


@drawing(optimum=_ACHIEVED)
def schedule_efficiency(optimum: xr.Dataset, *, x: str | None = None) -> Sheet:
    """The efficiency of the best schedule found and of its rivals, against the time allowed."""
    optimum = optimum.drop_dims(["share", "column"], errors="ignore")
    shown = view(optimum, x, most=1, prefer=["duration", "error"], keep=["schedule"])
    drawn, x = curves_of(shown), shown.x
    figure, table = matrix(2, len(drawn), aspect=0.85)
    figure.describe(shown.data)
    for column, curve in zip(table.T, drawn, strict=True):
        row = curve.data
        for ax, y, label in zip(
            column, ("efficiency", "path_efficiency"), (QUANTITIES["efficiency"], _PATH), strict=True
        ):
            for i, (schedule, (name, look)) in enumerate(_SCHEDULES.items()):
                look = {"marker": MARKERS[i], "markersize": 2.5} | look
                figure.key(name, **marks.line(ax, row[x] if x else i, row[y].sel(schedule=schedule), **look))
            _mark_edge(ax, row[x] if x else 0, row[y].sel(schedule="best"), row.rate_limited)
            _bound(ax, row.ceiling, x, "slow ramp, $I/I_G$")
            _bound(ax, row.weak_efficiency, x, "weak Hebbian, closed form", GREEN)
            _horizontal(ax, shown, len(_SCHEDULES))
            ax.set(title=curve.title, ylabel=label)
        _note_absent(figure, curve.title, row)
    return figure


def _mark_edge(ax: Axes, x: Any, y: xr.DataArray, on_edge: xr.DataArray) -> None:
    if on_edge.any():
        look: dict[str, Any] = {
            "marker": "x",
            "color": INK,
            "markersize": 5,
            "linestyle": "none",
            "zorder": 5,
        }
        ax.plot(x, y.where(on_edge), **look)
        sheet_of(ax).explain(_ON_EDGE, **look)


def _bound(ax: Axes, values: xr.DataArray, x: str | None, name: str, colour: str = INK) -> None:
    if x and x in values.dims:
        marks.line(ax, values[x], values, color=colour, linewidth=0.7)
    else:
        ax.axhline(float(values.mean()), color=colour, linewidth=0.7)
    sheet_of(ax).key(name, color=colour, linewidth=0.7)


def _horizontal(ax: Axes, shown: View, count: int) -> None:
    """Without an x, the points stand side by side."""
    if shown.x is None:
        ax.set(xticks=[], xlim=(-0.5, count - 0.5))
        return
    marks.horizontal(ax, shown.data[shown.x])


def _missing(status: xr.DataArray) -> str:
    """Why a curve is wholly absent."""
    reasons = sorted(set(status.values.flat))
    return "" if {"best_found", "on_edge"} & set(reasons) else ", ".join(map(words.status, reasons))


def _note_absent(figure: Sheet, title: str, row: xr.Dataset) -> None:
    for schedule, (name, _) in _SCHEDULES.items():
        if reason := _missing(row.status.sel(schedule=schedule)):
            figure.remarks.append(f"{title}, {name}: {reason}")
