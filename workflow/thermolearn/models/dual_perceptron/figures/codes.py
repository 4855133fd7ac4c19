"""Figures of what continuous couplings transmit, and of its decoding (Secs. 3.1 to 3.3)."""

import numpy as np
import xarray as xr
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from thermolearn.models.dual_perceptron.figures.marks import (
    DECODERS,
    GUIDE,
    INFORMATION,
    LOAD,
    each,
    key,
    points,
)
from thermolearn.models.dual_perceptron.figures.partition import great_circles
from thermolearn.plotting import selection, style


def information(table: xr.Dataset, theory: xr.Dataset) -> Figure:
    figure, axes = style.panels(3)
    axes[0].plot(
        theory.alpha, theory.capacity, color=style.INK, linestyle=style.DASHES[1], label=r"$c(\alpha)$"
    )
    names = {"information": r"$i(\alpha)$", "redundancy": "$c - i$", "random_label_entropy": r"$l(\alpha)$"}
    for ax, (name, label) in zip(axes, names.items(), strict=True):
        ax.plot(theory.alpha, theory[name], color=style.INK, linewidth=1.2, label=label)
        for row, look in each(table, "n", "N"):
            points(ax, row, name, **look)
        ax.set(xlabel=LOAD, xlim=(0, None))
    axes[0].set(ylabel=INFORMATION, ylim=(0, None))
    axes[1].set_ylabel("redundancy $(C - I)/N$ (bits)")
    axes[2].set_ylabel(r"random-label entropy $\log_2 P_\sigma/N$ (bits)")
    axes[2].axvline(2, **GUIDE)
    for ax, place in zip(axes, ("upper left", "upper left", "lower left"), strict=True):
        ax.legend(loc=place)
    style.letter(axes)
    return figure


def audit(table: xr.Dataset) -> Figure:
    figure, (ax,) = style.panels()
    for row, look in each(table, "n", "N"):
        points(ax, row, "bias", linestyle="-", linewidth=0.8, **look)
    ax.axhline(0, **GUIDE)
    ax.set(xlabel=LOAD, ylabel=r"bias of $-\log_2 P_\sigma$ (bits)")
    ax.legend()
    return figure


def decoding(table: xr.Dataset, theory: xr.Dataset) -> Figure:
    figure, (left, right) = style.panels(2)
    curves = {
        "bayes_error": key("Bayes, theory", linewidth=1.2),
        "gibbs_error": key("random point of the domain, theory", linestyle=style.DASHES[1], linewidth=1),
        "hebb_error": key("Hebb, theory", color=DECODERS["hebb"][1], linewidth=1),
    }
    for name, line in curves.items():
        look = {
            "color": line.get_color(),
            "linestyle": line.get_linestyle(),
            "linewidth": line.get_linewidth(),
        }
        left.plot(theory.alpha, theory[name], **look)
        right.plot(theory.alpha, theory[name] / theory.bayes_error, **look)
    handles = []
    for name, marker in zip(table.decoder.values, style.MARKERS, strict=False):
        row, (label, colour) = table.isel(n=-1).sel(decoder=name), DECODERS[name]
        points(left, row, "error", color=colour, marker=marker)
        points(right, row, "error", scale=row.bayes_error, color=colour, marker=marker)
        handles.append(key(label, color=colour, marker=marker, linestyle=""))
    left.set(xlabel=LOAD, ylabel=r"decoding error $\epsilon$", xlim=(0, None), ylim=(0, None))
    right.set(xlabel=LOAD, ylabel=r"relative error $\epsilon/\epsilon_\mathrm{Bayes}$", xlim=(0, None))
    selection.legend_below(figure, [*handles, *curves.values()])
    style.letter([left, right])
    return figure


def infomax(table: xr.Dataset, p: int) -> Figure:
    figure, (left, right) = style.panels(2)
    handles = []
    for row, look in each(table, "n", "N"):
        colour = look["color"]
        left.plot(
            row.p, row.capacity, color=colour, linewidth=1, marker="_" * (row.p.size == 1), markersize=14
        )
        left.plot(row.p, row.information, "o", color=colour)
        points(left, row, "random_information", row.p, color=colour, marker="s", mfc="white", mec=colour)
        handles.append(key(look["label"], color=colour, linewidth=5))
    handles += [
        key("capacity $C$", linewidth=1),
        key("best found", linestyle="", marker="o"),
        key("random", linestyle="", marker="s", mfc="white", mec=style.INK),
    ]
    left.legend(handles=handles, loc="lower right", ncols=2, columnspacing=1)
    left.set(xlabel="number of outputs $p$", ylabel="information $I$ (bits)", ylim=(0, None))
    left.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    best = table.isel(n=-1).sel(p=p)
    # Lines through the origin of a plane are great circles seen edge on.
    couplings = best.couplings.values[:p, : int(best.n)]
    great_circles(right, np.pad(couplings, ((0, 0), (0, 3 - int(best.n)))), look["color"])
    right.set_title(f"$I$ = {best.information.item():.4f} of $C$ = {best.capacity.item():.4f} bits")
    style.letter([left, right])
    return figure
