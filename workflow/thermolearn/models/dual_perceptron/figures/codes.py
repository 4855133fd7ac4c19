"""Figures of what continuous couplings transmit, and of its decoding (Secs. 3.1 to 3.3)."""

from typing import Any

import numpy as np
import xarray as xr

from thermolearn.models.dual_perceptron.figures.partition import great_circles
from thermolearn.models.dual_perceptron.figures.shared import (
    DECODERS,
    INFORMATION,
    LARGE_N,
    LOAD,
    MOST_SIZES,
    measured,
    sizes,
)
from thermolearn.plotting import marks
from thermolearn.plotting.colours import DASHED, INK, MARKERS
from thermolearn.plotting.drawing import Holds, drawing
from thermolearn.plotting.sheet import Sheet, panels
from thermolearn.plotting.view import narrowed, thinned

_THEORY = Holds("bayes_error", "gibbs_error")
_SHOWN_P = 6


@drawing(information=Holds("n", "alpha", "random_label_entropy_se"), theory=_THEORY)
def information(information: xr.Dataset, theory: xr.Dataset | None = None) -> Sheet:
    """Information, redundancy and random-label entropy of random couplings."""
    table = thinned(information, "n", MOST_SIZES)
    figure, axes = panels(3, sharex=True)
    figure.describe(table)
    quantities = {
        "information": (r"$i(\alpha)$", INFORMATION),
        "redundancy": (r"$c(\alpha) - i(\alpha)$", "redundancy $(C - I)/N$ (bits)"),
        "random_label_entropy": (r"$\ell(\alpha)$", r"random-label entropy $\log_2 P_\sigma/N$ (bits)"),
    }
    for ax, (name, (title, label)) in zip(axes, quantities.items(), strict=True):
        for row, size, look in sizes(table):
            figure.key(size, **measured(ax, row, name, **look))
        if theory:
            figure.key(LARGE_N, **marks.line(ax, theory.alpha, theory[name], color=INK, linewidth=1))
        ax.set(title=title, xlabel=LOAD, ylabel=label)
    if theory:
        look = marks.line(axes[0], theory.alpha, theory.capacity, color=INK, linewidth=1, linestyle=DASHED)
        figure.key(r"capacity $c(\alpha)$", **look)
    axes[2].axvline(2, **marks.GUIDE)
    axes[0].set(xlim=(0, None), ylim=(0, None))
    return figure


@drawing(audit=Holds("n", "alpha", "bias_se"))
def audit(audit: xr.Dataset) -> Sheet:
    """The bias of the estimator of volumes."""
    table = thinned(audit, "n", MOST_SIZES)
    figure, (ax,) = panels()
    figure.describe(table)
    for row, size, look in sizes(table):
        figure.key(size, **measured(ax, row, "bias", linestyle="-", linewidth=0.8, **look))
    ax.axhline(0, **marks.GUIDE)
    ax.set(xlabel=LOAD, ylabel=r"bias of $-\log_2 P_\sigma$ (bits)")
    return figure


@drawing(decoding=Holds("decoder", "n", "alpha", "error_se"), theory=_THEORY)
def decoding(decoding: xr.Dataset, theory: xr.Dataset | None = None) -> Sheet:
    """The error of each decoder, and the same over the Bayes error."""
    table = narrowed(decoding, "n", -1)
    figure, (left, right) = panels(2, sharex=True)
    figure.describe(table.drop_vars("decoder"))
    for name, marker in zip(table.decoder.values, MARKERS, strict=False):
        row, (label, colour) = table.sel(decoder=name), DECODERS[name]
        figure.key(label, **measured(left, row, "error", color=colour, marker=marker))
        measured(right, row, "error", scale=row.bayes_error, color=colour, marker=marker)
    curves: dict[str, tuple[str, dict[str, Any]]] = {
        "bayes_error": ("Bayes, theory", {"color": INK}),
        "gibbs_error": ("random point of the domain, theory", {"color": INK, "linestyle": DASHED}),
        "hebb_error": ("Hebb, theory", {"color": DECODERS["hebb"][1]}),
    }
    if theory:
        for name, (label, look) in curves.items():
            figure.key(label, **marks.line(left, theory.alpha, theory[name], linewidth=1, **look))
            marks.line(right, theory.alpha, theory[name] / theory.bayes_error, linewidth=1, **look)
    left.set(xlabel=LOAD, ylabel=r"decoding error $\epsilon$", xlim=(0, None), ylim=(0, None))
    right.set(xlabel=LOAD, ylabel=r"relative error $\epsilon/\epsilon_\mathrm{Bayes}$")
    return figure


@drawing(infomax=Holds("n", "p", "random_information"))
def infomax(infomax: xr.Dataset) -> Sheet:
    """The best information found, and the hyperplanes of the best couplings."""
    figure, (left, right) = panels(2)
    for row, size, look in sizes(infomax):
        colour = look["color"]
        figure.key(
            f"{size}, capacity $C$", **marks.line(left, row.p, row.capacity, color=colour, linewidth=1)
        )
        left.plot(row.p, row.information, "o", color=colour)
        figure.key(f"{size}, best found", color=colour, marker="o", linestyle="none")
        look = measured(left, row, "random_information", row.p, color=colour, marker="s", **marks.OPEN)
        figure.key(f"{size}, random", **look)
    left.set(xlabel="number of outputs $p$", ylabel="information $I$ (bits)", ylim=(0, None))
    marks.whole_ticks(left)
    best = infomax.isel(n=-1).sel(p=_SHOWN_P, method="nearest")
    n, p = int(best.n), int(best.p)
    # Lines through the origin of a plane are great circles seen edge on.
    great_circles(right, np.pad(best.couplings.values[:p, :n], ((0, 0), (0, 3 - n))), colour)
    found = f"$I$ = {best.information.item():.4f} of $C$ = {best.capacity.item():.4f} bits"
    right.set_title(f"$N$ = {n}, $p$ = {p}")
    figure.remarks.append(f"in (b), {found}")
    return figure
