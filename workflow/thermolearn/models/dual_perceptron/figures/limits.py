"""Figures of what correlated inputs and finite resources allow (Secs. 3.2 and 3.4)."""

import xarray as xr
from matplotlib.figure import Figure

from thermolearn.models.dual_perceptron.figures.marks import (
    CAPACITY,
    GUIDE,
    INFORMATION,
    LOAD,
    each,
    key,
    points,
)
from thermolearn.plotting import selection, style

_ENSEMBLES = {
    "gaussian": ("independent Gaussian", style.BLUE, "o"),
    "orthogonal": ("orthogonal", style.GREEN, "s"),
    "translation": ("translation-invariant, random filter", style.ORANGE, "D"),
    "all_pass": ("translation-invariant, flat filter", style.PURPLE, "^"),
}


def ensembles(table: xr.Dataset, by_exponent: xr.Dataset, by_alpha: xr.Dataset) -> Figure:
    figure, (left, right) = style.panels(2)
    table, handles = table.isel(n=-1).sel(correlation=by_alpha.correlation.item()), []
    for name in table.ensemble.values:
        rows, (label, colour, marker) = table.sel(ensemble=name), _ENSEMBLES[name]
        look, invariant = {"color": colour, "marker": marker}, name in ("translation", "all_pass")
        line = {"color": colour, "linewidth": 1, "linestyle": style.DASHES[invariant]}
        left.plot(by_exponent.exponent, by_exponent.information.sel(ensemble=name), **line)
        row = rows.sel(alpha=by_exponent.alpha.item())
        points(left, row, "information", row.exponent, **look)
        theory = by_alpha.information.sel(ensemble=name) / by_alpha.alpha
        dashes = {"marker": "_", "markersize": 14, "linestyle": ""} if invariant else {}
        right.plot(by_alpha.alpha, theory, **(line | dashes))
        row = rows.sel(exponent=by_alpha.exponent.item())
        points(right, row, "information", scale=row.p / row.n, **look)
        handles.append(key(label, **(line | look)))
    left.axvline(1, **GUIDE)
    left.set(xlabel=r"exponent $\beta$ in $\Gamma = G^{-\beta}$", ylabel="information per input $I/N$ (bits)")
    right.set(
        xlabel=r"outputs per input $\alpha$", ylabel="information per output $I/p$ (bits)", xlim=(0, None)
    )
    selection.legend_below(figure, handles)
    style.letter([left, right])
    return figure


def bounds(table: xr.Dataset) -> Figure:
    figure, (left, right) = style.panels(2)
    table, handles = table.isel(n=-1), []
    for rows, look in each(table, "bits", "K"):
        colour, plain, biased = look["color"], rows.isel(bias=0), rows.isel(bias=-1)
        line = {"color": colour, "linewidth": 0.8, "linestyle": "-", "marker": "o"}
        hollow = line | {"marker": "s", "mfc": "white", "mec": colour}
        points(left, plain, "capacity_k", **line)
        points(left, plain, "information", **hollow)
        points(right, biased, "information", **hollow)
        left.axhline(int(rows.bits), color=colour, linestyle=style.DASHES[2], linewidth=1)
        right.axhline(float(biased.source_entropy[0]), color=colour, linestyle=style.DASHES[1], linewidth=1)
        handles.append(key(look["label"], color=colour, linewidth=5))
    left.plot(plain.p / plain.n, plain.capacity, color=style.INK, marker="_" * (plain.alpha.size == 1))
    left.set(xlabel=LOAD, ylabel="information per coupling (bits)", ylim=(0, None))
    right.set(xlabel=LOAD, ylabel=INFORMATION, ylim=(0, None))
    for ax in (left, right):
        selection.scale_x(ax, table.alpha)
    handles += [
        key("$C_K$", linestyle="", marker="o"),
        key("$I$", linestyle="", marker="s", mfc="white", mec=style.INK),
        key("$C$"),
        key("$NK$", linestyle=style.DASHES[2], linewidth=1),
        key("$I_0$", linestyle=style.DASHES[1], linewidth=1),
    ]
    selection.legend_below(figure, handles)
    style.letter([left, right])
    return figure


def binary(table: xr.Dataset, theory: xr.Dataset) -> Figure:
    figure, axes = style.panels(3)
    first, second = theory.alpha_binary_capacity.item(), theory.alpha_binary_information.item()
    between = (theory.alpha > first - 1e-9) & (theory.alpha < second + 1e-9)
    settled = (theory.alpha < first + 1e-9) | (theory.alpha > second - 1e-9)
    line = {"color": style.INK, "linewidth": 1.2}
    axes[0].plot(theory.alpha, theory.binary_capacity.where(settled), label=r"$N\to\infty$", **line)
    conjecture = theory.binary_capacity.where(between)
    axes[0].plot(theory.alpha, conjecture, linestyle=style.DASHES[2], label="conjectured", **line)
    axes[1].plot(theory.alpha, theory.binary_information, label=r"$N\to\infty$", **line)
    axes[2].plot([0, first, first, theory.alpha.max()], [1, 1, 0, 0], label=r"$N\to\infty$", **line)
    for ax, name in zip(axes, ("capacity_k", "information", "storable"), strict=True):
        for row, look in each(table.sel(bits=1, bias=0), "n", "N"):
            points(ax, row, name, **look)
        for threshold in (first, second):
            ax.axvline(threshold, **GUIDE)
            ax.text(
                threshold,
                1,
                f"{threshold:.3f}",
                transform=ax.get_xaxis_transform(),
                ha="center",
                va="bottom",
                size=8,
            )
        ax.set(xlabel=LOAD, xlim=(0, None), ylim=(-0.02, 1.05))
        ax.legend(loc="upper right" if name == "storable" else "lower right")
    axes[0].set_ylabel(CAPACITY.replace("C/N", "C_1/N"))
    axes[1].set_ylabel(INFORMATION)
    axes[2].set_ylabel(r"share of storable labels $\Delta_1/2^p$")
    style.letter(axes)
    return figure
