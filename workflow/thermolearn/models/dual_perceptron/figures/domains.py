"""Figures of counts and capacities (Sec. 2 and the Appendix)."""

import numpy as np
import xarray as xr
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from thermolearn.models.dual_perceptron.figures.marks import CAPACITY, GUIDE, LOAD, each, key, points
from thermolearn.plotting import selection, style

_THRESHOLDS = {
    "zero": ("zero threshold", style.BLUE),
    "fixed": ("fixed threshold, eq. (5)", style.ORANGE),
    "learnable": ("learnable threshold", style.GREEN),
}
_MACHINES = {
    "intervals": ("intervals", style.SKY, "o"),
    "rectangles": ("rectangles", style.PURPLE, "s"),
    "fixed_threshold": ("perceptron, fixed threshold", style.ORANGE, "D"),
    "learnable_threshold": ("perceptron, learnable threshold", style.GREEN, "^"),
    "committee": ("committee", style.BLUE, "v"),
}


def counts(table: xr.Dataset) -> Figure:
    shown = selection.spaced(table.n.size, 3)
    figure, axes = style.panels(len(shown))
    fills = {"gaussian": ("Gaussian entries", None, "o"), "binary": ("entries ±1", "white", "s")}
    for ax, i in zip(axes, shown, strict=True):
        for threshold in table.threshold.values:
            colour, rows = _THRESHOLDS[threshold][1], table.isel(n=i).sel(threshold=threshold)
            exact = rows.general_position.isel(entries=0)
            ax.plot(
                table.p, exact, color=colour, linewidth=1, marker="_" * (table.p.size == 1), markersize=14
            )
            for entries in table.entries.values:
                row, (_, fill, marker) = rows.sel(entries=entries), fills[entries]
                span = [row.enumerated - row.enumerated_min, row.enumerated_max - row.enumerated]
                look = {
                    "color": colour,
                    "markerfacecolor": fill,
                    "markeredgecolor": colour,
                    "elinewidth": 0.7,
                }
                ax.errorbar(table.p, row.enumerated, span, fmt=marker, markersize=3.5, **look)
        ax.set(yscale="log", xlabel="number of patterns $p$", title=f"$N$ = {table.n.values[i]}")
        ax.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    axes[0].set_ylabel(r"number of domains $\Delta$")
    handles = [key(_THRESHOLDS[name][0], color=_THRESHOLDS[name][1]) for name in table.threshold.values]
    for label, fill, marker in (fills[name] for name in table.entries.values):
        handles.append(
            key(label, linestyle="", marker=marker, markerfacecolor=fill, markeredgecolor=style.INK)
        )
    selection.legend_below(figure, handles)
    if len(axes) > 1:
        style.letter(axes)
    return figure


def capacity(theory: xr.Dataset) -> Figure:
    figure, (left, right) = style.panels(2)
    top = float(theory.capacity.max())
    left.plot(theory.alpha, theory.capacity, color=style.INK, label=r"$c(\alpha)$, $N\to\infty$", zorder=3)
    for row, look in each(theory, "n", "N"):
        left.plot(row.rounded_alpha, row.finite_capacity, linewidth=1.1, **{**look, "marker": ""})
    left.plot([0, top], [0, top], linestyle=style.DASHES[2], color=style.GREY, label="one bit per pattern")
    left.set(ylabel=CAPACITY, ylim=(0, 1.05 * top))
    left.legend(loc="lower right")
    right.plot(theory.alpha, theory.error_floor, color=style.INK, label=r"floor set by $c(\alpha)$")
    right.fill_between(theory.alpha, theory.error_floor, color=style.SHADE, linewidth=0, label="impossible")
    right.plot(
        theory.alpha,
        theory.error_symmetric,
        color=style.BLUE,
        linestyle=style.DASHES[1],
        label="replica symmetry",
    )
    right.set(ylabel="share of errors $f$", ylim=(0, None))
    right.legend(loc="upper left", frameon=True, edgecolor="none", framealpha=1)
    for ax in (left, right):
        ax.axvline(2, **GUIDE)
        ax.set(xlabel=LOAD, xlim=(0, float(theory.alpha.max())))
    style.letter([left, right])
    return figure


def separability(table: xr.Dataset, theory: xr.Dataset) -> Figure:
    figure, (left, right) = style.panels(2)
    loads = table.p / table.n
    low, high = min(0.9 * float(loads.min()), 1.8), max(1.03 * float(loads.max()), 2.2)
    curves = theory.sel(alpha=slice(low, high))
    for row, look in each(table, "n", "N"):
        exact = curves.sel(n=row.n)
        left.plot(exact.rounded_alpha, exact.separable, color=look["color"], linewidth=1)
        points(left, row, "separable", **look)
        points(right, row, "margin", **look)
    right.plot(curves.alpha, curves.margin, color=style.INK, label=r"$N\to\infty$")
    left.axhline(0.5, **GUIDE)
    left.set_ylabel("probability of separability")
    right.set(ylabel=r"largest margin $\kappa$", ylim=(0, None))
    for ax in (left, right):
        ax.axvline(2, **GUIDE)
        ax.set(xlabel=LOAD, xlim=(low, high))
        ax.legend(loc="upper right")
    style.letter([left, right])
    return figure


def universal(table: xr.Dataset, theory: xr.Dataset) -> Figure:
    figure, axes = style.panels(3)
    curve = theory.sel(alpha=slice(0, max(4, 1.02 * float((table.p / table.vc_dimension.clip(1)).max()))))
    handles = axes[0].plot(curve.alpha, curve.capacity, color=style.INK, label=r"universal curve $c(\alpha)$")
    for name in table.machine.values:
        row, (label, colour, marker) = table.sel(machine=name), _MACHINES[name]
        d, look = (
            int(row.vc_dimension),
            {"color": colour, "marker": marker, "markersize": 3.5, "linewidth": 0.8},
        )
        if name == "intervals":  # they meet Sauer's bound at the same points as the perceptron
            look["markersize"] = 5.5
        points(axes[2], row, "capacity_per_pattern", row.p, linestyle="-", **look)
        if d:
            points(axes[0], row, "typical_capacity", row.p / d, d, linestyle="-", **look)
            share = row.growth / row.sauer_bound
            axes[1].plot(row.p, share, markerfacecolor="white", markeredgecolor=colour, **look)
            axes[1].plot(row.p, share.where(row.growth_exact == 1), linestyle="", **look)
        relation = r"\geq" if np.isnan(row.vc_proved) else "="
        handles.append(key(f"{label}, $d {relation} {d}$", **look))
    axes[0].set(xlabel=r"patterns per VC dimension $\alpha = p/d$", xlim=(0, None), ylim=(0, None))
    axes[0].set_ylabel(r"typical capacity $\overline{C}/d$ (bits)")
    axes[1].set(xlabel="number of patterns $p$", ylabel=r"growth over Sauer's bound $\Delta_m/\Delta(d, p)$")
    axes[2].set(xlabel="number of patterns $p$", ylabel=r"capacity per pattern $\overline{C}/p$ (bits)")
    for ax in axes[1:]:
        ax.set_ylim(0, max(1.05, ax.get_ylim()[1]))
        ax.xaxis.set_major_locator(MaxNLocator(7, integer=True, min_n_ticks=1))
    selection.legend_below(figure, handles)
    style.letter(axes)
    return figure
