"""Figures of batch learning."""

import xarray as xr
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from thermolearn.plotting import selection, style

_LABELS = {
    "Q": "mean square weight $Q$",
    "error": r"generalisation error $\epsilon$",
    "training_error": r"training error $\epsilon_t$",
    "heat": r"heat per weight $\Delta Q$ ($k_B T$)",
    "efficiency": r"efficiency $\eta$",
}
_SHOWN = ("error", "training_error", "heat", "efficiency")


def load(summary: xr.Dataset) -> Figure:
    return _against(summary.isel(t=-1), "alpha", r"samples per weight $\alpha$", _SHOWN)


def course(summary: xr.Dataset) -> Figure:
    return _against(summary, "t", "time $t$", _SHOWN, most=1)


def time_step(summary: xr.Dataset) -> Figure:
    """Each quantity over its value at the shortest step, so that all algorithms share a scale."""
    last, names = summary.isel(t=-1), ("Q", *_SHOWN[1:])
    relative = last.copy()
    for name in names:
        unit = abs(last[name].isel(dt=0, drop=True))
        for one in {name, f"{name}_se", f"hebbian_{name}"} & set(last):
            relative[one] = last[one] / unit
    figure = _against(relative, "dt", r"time step $\mathrm{d}t$", names)
    for ax, name in zip(figure.axes, names, strict=True):
        ax.set_ylabel(f"relative {_LABELS[name].partition(' (')[0]}")
    return figure


def _against(summary: xr.Dataset, along: str, xlabel: str, names: tuple[str, ...], most: int = 3) -> Figure:
    figure, axes = style.panels(2, 2, height=2.4, sharex=True)
    curves, x = selection.Curves(summary, along, most), summary[along]
    for curve, look in curves:
        for ax, name in zip(axes, names, strict=True):
            mean, error = curve[name], curve[f"{name}_se"]
            exact = curve.get(f"hebbian_{name}") if curve.algorithm.item() == "hebbian" else None
            if exact is not None:
                thin = {"color": style.INK, "linewidth": 0.9, "linestyle": look["linestyle"], "zorder": 1}
                ax.plot(x, exact.broadcast_like(x), marker="_" if x.size == 1 else "", markersize=14, **thin)
            if x.size > 25:
                ax.plot(x, mean, **look | {"marker": ""})
                ax.fill_between(x, mean - error, mean + error, color=look["color"], alpha=0.25, linewidth=0)
            else:
                joined = {"linestyle": ""} if exact is not None else {}
                ax.errorbar(x, mean, error, linewidth=0.9, **look | joined)
        selection.flag(axes[0], curve, along)
    for ax, name in zip(axes, names, strict=True):
        ax.set_ylabel(_LABELS[name])
        selection.scale_x(ax, x)
    for ax in axes[2:]:
        ax.set_xlabel(xlabel)
    style.letter(axes)
    closed = [Line2D([], [], color=style.INK, linewidth=0.9, label="closed form")] * ("hebbian_Q" in summary)
    curves.legend(figure, x.size <= 25, closed)
    return figure
