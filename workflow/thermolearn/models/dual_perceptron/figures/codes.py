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
    MAX_SIZES,
    by_size,
    plot_measured,
)
from thermolearn.models.dual_perceptron.parameters import NOISES
from thermolearn.plotting import labels, marks
from thermolearn.plotting.colours import BLACK, DASHED, MARKERS, shades
from thermolearn.plotting.drawing import TableWith, drawing
from thermolearn.plotting.figure import StyledFigure
from thermolearn.plotting.layout import panels
from thermolearn.plotting.view import matching, subsampled, subset, view

_THEORY = TableWith("bayes_error", "gibbs_error")
_SHOWN_P = 6  # the number of hyperplanes drawn; the domains of more are too small to see


@drawing(information=TableWith("n", "alpha", "random_label_entropy_se"), theory=_THEORY)
def information(
    information: xr.Dataset, theory: xr.Dataset | None = None, *, curves: str | None = None
) -> StyledFigure:
    """Information, redundancy and random-label entropy of random couplings.

    There is a curve for each N. If the noise varies, there is one for each of its values at the largest N.
    """
    noises = [one.name for one in NOISES if information.sizes.get(one.name, 1) > 1]
    series = curves if curves in ("n", *noises) else (noises or ["n"])[0]
    table = view(
        information, "alpha", series, max_curves=MAX_SIZES, last=["n"], keep=["n"] * (series == "n")
    ).data
    table = subsampled(table, series, MAX_SIZES)
    rows = [table.isel({series: i}) for i in range(table.sizes[series])]
    quantities = {
        "information": (r"$i(\alpha)$", INFORMATION),
        "redundancy": (r"$c(\alpha) - i(\alpha)$", "redundancy $(C - I)/N$ (bits)"),
        "random_label_entropy": (r"$\ell(\alpha)$", r"random-label entropy $\log_2 P_\sigma/N$ (bits)"),
    }
    if table.random_label_theory.isnull().all():  # a noisy code has no volume
        del quantities["random_label_entropy"]
    figure, axes = panels(len(quantities), sharex=True)
    figure.describe(table)
    for ax, (name, (title, label)) in zip(axes, quantities.items(), strict=True):
        for row, colour, marker in zip(rows, shades(len(rows)), MARKERS, strict=False):
            props = plot_measured(ax, row, name, color=colour, marker=marker)
            figure.legend_line(labels.equals(row[series]), **props)
            if theory and (series != "n" or row is rows[0]) and (large := matching(theory, row)):
                props = marks.line(
                    ax, large.alpha, large[name], color=BLACK if series == "n" else colour, linewidth=1
                )
                figure.legend_note(LARGE_N, **props)
        ax.set(title=title, xlabel=LOAD, ylabel=label)
    if theory and (large := matching(theory, rows[0])):
        props = marks.line(axes[0], large.alpha, large.capacity, color=BLACK, linewidth=1, linestyle=DASHED)
        figure.legend_note(r"capacity $c(\alpha)$", **props)
    for ax in axes[2:]:
        ax.axvline(2, **marks.GUIDE_LINE)
    axes[0].set(xlim=(0, None), ylim=(0, None))
    return figure


@drawing(audit=TableWith("n", "alpha", "bias_se"))
def audit(audit: xr.Dataset) -> StyledFigure:
    """The bias of the estimator of volumes."""
    table = subsampled(audit, "n", MAX_SIZES)
    figure, (ax,) = panels()
    figure.describe(table)
    for row, size, props in by_size(table):
        figure.legend_line(size, **plot_measured(ax, row, "bias", linestyle="-", linewidth=0.8, **props))
    ax.axhline(0, **marks.GUIDE_LINE)
    ax.set(xlabel=LOAD, ylabel=r"bias of $-\log_2 P_\sigma$ (bits)")
    return figure


@drawing(decoding=TableWith("decoder", "n", "alpha", "error_se"), theory=_THEORY)
def decoding(decoding: xr.Dataset, theory: xr.Dataset | None = None) -> StyledFigure:
    """The error of each decoder, and its ratio to the Bayes error."""
    table = subset(decoding, "n", -1)
    figure, (left, right) = panels(2, sharex=True)
    figure.describe(table.drop_vars("decoder"))
    for name, marker in zip(table.decoder.values, MARKERS, strict=False):
        row, (label, colour) = table.sel(decoder=name), DECODERS[name]
        figure.legend_line(label, **plot_measured(left, row, "error", color=colour, marker=marker))
        plot_measured(right, row, "error", scale=row.bayes_error, color=colour, marker=marker)
    curves: dict[str, tuple[str, dict[str, Any]]] = {
        "bayes_error": ("Bayes, theory", {"color": BLACK}),
        "gibbs_error": ("random point of the domain, theory", {"color": BLACK, "linestyle": DASHED}),
        "hebb_error": ("Hebb, theory", {"color": DECODERS["hebb"][1]}),
    }
    if theory:
        for name, (label, props) in curves.items():
            figure.legend_line(label, **marks.line(left, theory.alpha, theory[name], linewidth=1, **props))
            marks.line(right, theory.alpha, theory[name] / theory.bayes_error, linewidth=1, **props)
    left.set(xlabel=LOAD, ylabel=r"decoding error $\epsilon$", xlim=(0, None), ylim=(0, None))
    right.set(xlabel=LOAD, ylabel=r"relative error $\epsilon/\epsilon_\mathrm{Bayes}$")
    return figure


@drawing(infomax=TableWith("n", "p", "random_information"))
def infomax(infomax: xr.Dataset) -> StyledFigure:
    """The best information found, and the hyperplanes of the best couplings."""
    figure, (left, right) = panels(2)
    for row, size, props in by_size(infomax):
        colour = props["color"]
        figure.legend_line(
            f"{size}, capacity $C$", **marks.line(left, row.p, row.capacity, color=colour, linewidth=1)
        )
        left.plot(row.p, row.information, "o", color=colour)
        figure.legend_line(f"{size}, best found", color=colour, marker="o", linestyle="none")
        props = plot_measured(
            left, row, "random_information", row.p, color=colour, marker="s", **marks.OPEN_MARKER
        )
        figure.legend_line(f"{size}, random", **props)
    left.set(xlabel="number of outputs $p$", ylabel="information $I$ (bits)", ylim=(0, None))
    marks.integer_ticks(left)
    best = infomax.isel(n=-1).sel(p=_SHOWN_P, method="nearest")
    n, p = int(best.n), int(best.p)
    # Lines through the origin of a plane are great circles seen edge on.
    great_circles(right, np.pad(best.couplings.values[:p, :n], ((0, 0), (0, 3 - n))), colour)
    found = f"$I$ = {best.information.item():.4f} of $C$ = {best.capacity.item():.4f} bits"
    right.set_title(f"$N$ = {n}, $p$ = {p}")
    figure.remarks.append(f"in (b), {found}")
    return figure
