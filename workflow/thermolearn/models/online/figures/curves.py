"""One quantity against one parameter or time, for each algorithm, with simulations on top."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from thermolearn.plotting import style
from thermolearn.plotting.axes import grid, horizontal, key, legend
from thermolearn.plotting.words import QUANTITIES, equals

_FEW_POINTS = 8
_MOST_RUNS = 10


@dataclass(frozen=True)
class Curve:
    ax: Axes
    where: Mapping[str, Any]
    colour: str
    label: str
    marker: str

    def of(self, dataset: xr.Dataset | None) -> xr.Dataset | None:
        """This curve's part of a simulated table, at the largest N; None if it was not simulated."""
        if dataset is None or any(value not in dataset[dim].values for dim, value in self.where.items()):
            return None
        return dataset.sel(self.where).isel(n=-1, missing_dims="ignore")


def _curves(data: xr.Dataset, axes: Any, series: str | None, select: Mapping[str, Any]) -> Iterator[Curve]:
    """A panel an algorithm, in shades of its colour, if there is a series; else one panel for all."""
    colours = style.algorithm_colours(list(data.algorithm.values))
    for i, (name, colour) in enumerate(colours.items()):
        where = {**select, "algorithm": name}
        if series is None:
            yield Curve(axes[0], where, colour, style.algorithm_label(name), style.MARKERS[i % 10])
            continue
        axes[i].set_title(style.algorithm_label(name))
        values = select[series]
        for value, shade, marker in zip(
            values, style.shades(len(values), colour), style.MARKERS, strict=False
        ):
            yield Curve(
                axes[i], where | {series: value}, shade, equals(data[series].sel({series: value})), marker
            )


def _plot(curve: Curve, data: xr.Dataset, x: str | None, y: str, long_time: bool) -> list[Any]:
    """Draw the theory, flagging what is not a plain result. Returns the legend entries for the flags."""
    line = data.sel(curve.where)
    xs = line[x].values if x else np.array([curve.label])
    ys, status = np.atleast_1d(line[y].values), np.atleast_1d(line.status.values)
    marker, keys = curve.marker if xs.size <= _FEW_POINTS else None, []
    away = (status == "runaway") & long_time
    curve.ax.plot(xs, np.where(away, np.nan, ys), color=curve.colour, marker=marker, label=curve.label)
    if (away & np.isfinite(ys)).any():
        joined = np.convolve(np.pad(away, 1), [1, 1, 1], "valid") > 0
        look: dict[str, Any] = {"linestyle": style.DASHES[1], "marker": marker, "fillstyle": "left"}
        curve.ax.plot(xs, np.where(joined, ys, np.nan), color=curve.colour, markevery=list(away), **look)
        keys.append(key("weights run away", **look))
    failed = ~np.atleast_1d(line.closure_ok.values) & ~away & np.isfinite(ys) & (y == "efficiency")
    for flagged, mark, words in (
        (failed, "x", "closure fails"),
        (status == "multistable", "+", "multistable"),
    ):
        if flagged.any():
            curve.ax.plot(xs[flagged], ys[flagged], mark, color=style.INK)
            keys.append(key(words, marker=mark, linestyle="none"))
    if np.isnan(ys).any():
        reasons = ", ".join(sorted(set(status[np.isnan(ys)]) - {"steady"}))
        keys.append(key(f"undefined: {reasons}" if reasons else "undefined in part", linestyle="none"))
    return keys


def _points(curve: Curve, mean: xr.Dataset, x: str | None, y: str) -> list[Any]:
    look: dict[str, Any] = {"marker": curve.marker, "linestyle": "none", "markerfacecolor": "white"}
    xs = mean[x].values if x else [curve.label]
    ys, errors = np.atleast_1d(mean[y].values), np.atleast_1d(mean[f"{y}_se"].values)
    curve.ax.errorbar(xs, ys, errors, color=curve.colour, elinewidth=0.9, capsize=3, zorder=3, **look)
    stopped = [key("no symbol: a run stopped", linestyle="none")] * bool(mean.runs_stopped.any())
    return [key("simulation", **look | {"marker": "o"}), *stopped]


def _finish(keys: Mapping[Axes, list[Any]], data: xr.Dataset, x: str | None, y: str) -> None:
    for ax, extra in keys.items():
        if x:
            horizontal(ax, data[x])
        else:
            ax.margins(x=0.25)
        ax.set_ylabel(QUANTITIES[y], visible=ax.get_subplotspec().is_first_col())  # type: ignore[union-attr]
        legend(ax, extra if len(keys) == 1 else ())
    flags = {entry.get_label(): entry for extra in keys.values() for entry in extra}
    if flags and len(keys) > 1:
        ax.figure.legend(handles=list(flags.values()), loc="outside lower center", ncols=len(flags))


def final(
    efficiency: xr.Dataset,
    ensemble: xr.Dataset | None = None,
    *,
    y: str,
    x: str | None,
    series: str | None,
    select: Mapping[str, Any],
) -> Figure:
    figure, axes = grid(efficiency.sizes["algorithm"] if series else 1, sharey=True, height=3.2)
    keys: dict[Axes, list[Any]] = {ax: [] for ax in axes}
    for curve in _curves(efficiency, axes, series, select):
        keys[curve.ax] += _plot(curve, efficiency, x, y, long_time=True)
        if (mean := curve.of(ensemble)) is not None:
            keys[curve.ax] += _points(curve, mean.isel(t=-1), x, y)
        if x == "nu" and y == "error" and "nu_best" in efficiency:
            best = float(efficiency.sel(curve.where).nu_best)
            if efficiency.nu.min() <= best <= efficiency.nu.max():
                curve.ax.axvline(best, color=curve.colour, linestyle=style.DASHES[2], linewidth=1)
                keys[curve.ax].append(key("rate of least error", linestyle=style.DASHES[2], linewidth=1))
        if x == "ramp" and y == "efficiency":
            line = efficiency.sel(curve.where).isel(ramp=0)
            limits = [line.information / line.weight_information] + [line.efficiency] * bool(line.ramp == 0)
            for limit in limits:
                curve.ax.axhline(float(limit), color=curve.colour, linestyle=style.DASHES[2], linewidth=1)
            keys[curve.ax].append(key(r"quench and $I/I_G$", linestyle=style.DASHES[2], linewidth=1))
    _finish(keys, efficiency, x, y)
    return figure


def course(
    theory: xr.Dataset,
    ensemble: xr.Dataset | None = None,
    simulation: xr.Dataset | None = None,
    *,
    y: str,
    x: str | None,
    series: str | None,
    select: Mapping[str, Any],
) -> Figure:
    figure, axes = grid(theory.sizes["algorithm"] if series else 1, sharey=True, height=3.2)
    keys: dict[Axes, list[Any]] = {ax: [] for ax in axes}
    for curve in _curves(theory, axes, series, select):
        keys[curve.ax] += _plot(curve, theory, x, y, long_time=False)
        runs, mean = curve.of(simulation), curve.of(ensemble)
        if runs is None or mean is None:
            continue
        if x == "t" and runs.sizes["run"] <= _MOST_RUNS and runs.sizes["t"] > 3 * _FEW_POINTS:
            look: dict[str, Any] = {"linewidth": 0.5, "alpha": 0.65}
            curve.ax.plot(runs.t, runs[y].transpose("t", "run"), color=curve.colour, zorder=3, **look)
            keys[curve.ax] += [key("theory"), key("simulated run", **look)]
        else:
            keys[curve.ax] += _points(curve, mean, x, y)
    _finish(keys, theory, x, y)
    return figure


def readout(efficiency: xr.Dataset, *, x: str | None, series: None, select: Mapping[str, Any]) -> Figure:
    figure, axes = grid(2)
    for ax, y in zip(axes, ("error", "efficiency"), strict=True):
        look: dict[str, Any] = {"linestyle": style.DASHES[2]}
        keys = [key("stochastic read-out", **look)]
        for curve in _curves(efficiency, [ax], None, select):
            keys += _plot(curve, efficiency, x, y, long_time=True)
            line = efficiency.sel(curve.where)[f"{y}_stochastic"]
            marker = curve.marker if line.size <= _FEW_POINTS else None
            xs = line[x] if x else [curve.label]
            ax.plot(xs, np.atleast_1d(line), color=curve.colour, marker=marker, fillstyle="none", **look)
        _finish({ax: keys}, efficiency, x, y)
        ax.set_ylabel(QUANTITIES[y], visible=True)
    axes[1].get_legend().remove()
    return figure
