"""Figures of what correlated inputs and finite resources allow (Secs. 3.2 and 3.4)."""

from typing import Any

import xarray as xr

from thermolearn.models.dual_perceptron.figures.shared import (
    CAPACITY,
    INFORMATION,
    LARGE_N,
    LOAD,
    MAX_SIZES,
    by_size,
    plot_measured,
)
from thermolearn.plotting import marks
from thermolearn.plotting.colours import BLACK, BLUE, DASHED, DOTTED, GREEN, ORANGE, PURPLE, RED
from thermolearn.plotting.drawing import TableWith, drawing
from thermolearn.plotting.figure import StyledFigure
from thermolearn.plotting.labels import equals
from thermolearn.plotting.layout import panels, share_axes
from thermolearn.plotting.view import subsampled, subset

# Each translation-invariant ensemble nearly coincides with one of the others, so they are drawn apart.
_FAMILIES = {
    "general": {"gaussian": ("independent Gaussian", BLUE, "o"), "orthogonal": ("orthogonal", GREEN, "s")},
    "translation invariant": {
        "translation": ("random filter", ORANGE, "D"),
        "all_pass": ("flat filter", PURPLE, "^"),
    },
}
_ROUNDING = 1e-9  # the thresholds are points of the theory's grid of α, and belong to both of their sides
_RESOURCES = TableWith("bits", "bias", "n", "alpha", "capacity_k")
_THEORY = TableWith("ensemble", "information", without=("information_se",))


@drawing(
    correlated=TableWith("ensemble", "correlation", "exponent", "n", "alpha", "information_se"),
    theory_by_exponent=_THEORY,
    theory_by_alpha=_THEORY,
)
def ensembles(
    correlated: xr.Dataset,
    theory_by_exponent: xr.Dataset | None = None,
    theory_by_alpha: xr.Dataset | None = None,
) -> StyledFigure:
    """The information that each ensemble of couplings carries about correlated inputs."""
    table = subset(subset(correlated, "n", -1), "correlation", -1)
    by_exponent, by_alpha = table.sel(alpha=2, method="nearest"), table.sel(exponent=1, method="nearest")
    present = set(table.ensemble.values)
    families = {title: members for title, members in _FAMILIES.items() if present & set(members)}
    figure, axes = panels(2 * len(families), crowded=len(families) > 1)
    figure.describe(table.drop_vars("ensemble"))
    top, bottom = axes[: len(families)], axes[len(families) :]
    for row_of_panels in (top, bottom):
        share_axes(row_of_panels, y=True)
    for per_input, per_output, (family, members) in zip(top, bottom, families.items(), strict=True):
        for name in (name for name in members if name in present):
            label, colour, marker = members[name]
            row = by_exponent.sel(ensemble=name)
            figure.legend_line(
                label,
                **plot_measured(per_input, row, "information", row.exponent, color=colour, marker=marker),
            )
            if theory := _matching_theory(theory_by_exponent, row, "alpha"):
                figure.legend_note(
                    LARGE_N, **marks.line(per_input, theory.exponent, theory.information, color=colour)
                )
            row = by_alpha.sel(ensemble=name)
            plot_measured(per_output, row, "information", scale=row.p / row.n, color=colour, marker=marker)
            if theory := _matching_theory(theory_by_alpha, row, "exponent"):
                props: dict[str, Any] = {"color": colour} | ({} if family == "general" else marks.RING)
                per_output.plot(theory.alpha, theory.information / theory.alpha, clip_on=False, **props)
                figure.legend_note(
                    LARGE_N if family == "general" else rf"{LARGE_N}, at whole $\alpha$", **props
                )
        per_input.axvline(1, **marks.GUIDE_LINE)
        per_input.set(
            title=f"{family}, {equals(by_exponent.alpha)}", ylabel="information per input $I/N$ (bits)"
        )
        per_input.set_xlabel(r"exponent $\beta$ in $\Gamma = G^{-\beta}$")
        per_output.set(
            title=f"{family}, {equals(by_alpha.exponent)}", ylabel="information per output $I/p$ (bits)"
        )
        per_output.set(xlabel=r"outputs per input $\alpha$", xlim=(0, None))
    return figure


def _matching_theory(theory: xr.Dataset | None, row: xr.Dataset, fixed: str) -> xr.Dataset | None:
    """The theory of this row's ensemble, if it was computed at the same values."""
    if theory and all(
        theory[name].size == 1 and theory[name] == row[name] for name in (fixed, "correlation")
    ):
        return theory.sel(ensemble=row.ensemble)
    return None


@drawing(resources=_RESOURCES)
def bounds(resources: xr.Dataset) -> StyledFigure:
    """Capacity and information of couplings with K bits, under their ceilings: a panel for each K."""
    table = subsampled(subsampled(subset(resources, "n", -1), "bits", 3), "bias", 2)
    figure, axes = panels(table.sizes["bits"], aspect=0.95, sharex=True, sharey=True)
    figure.describe(table)
    for i, ax in enumerate(axes):
        rows = table.isel(bits=i)
        first = rows.isel(bias=0)
        props = marks.line(ax, first.p / first.n, first.capacity, color=BLACK, linewidth=0.9)
        figure.legend_line("capacity $C/N$ of continuous couplings", **props)
        ax.axhline(int(rows.bits), color=BLACK, linestyle=DOTTED, linewidth=0.9)
        figure.legend_line("$K$ bits per coupling", linestyle=DOTTED, linewidth=0.9)
        props = plot_measured(ax, first, "capacity_k", color=BLACK, markersize=2.2, zorder=5)
        figure.legend_line("capacity $C_K/N$", **props)
        for j, (colour, marker) in zip(
            range(rows.sizes["bias"]), [(BLUE, "s"), (RED, "D"), (GREEN, "^"), (PURPLE, "v")], strict=False
        ):
            row = rows.isel(bias=j)
            props = {
                "color": colour,
                "marker": marker,
                "markersize": 4.5 - j,
                "linestyle": "-",
                "linewidth": 0.8,
            }
            figure.legend_line(
                f"information $I/N$, {equals(row.bias)}",
                **plot_measured(ax, row, "information", **props, **marks.OPEN_MARKER),
            )
            if row.bias:
                ax.axhline(float(row.source_entropy[0]), color=colour, linestyle=DASHED, linewidth=0.9)
                figure.legend_line(
                    f"source's entropy $I_0/N$, {equals(row.bias)}",
                    color=colour,
                    linestyle=DASHED,
                    linewidth=0.9,
                )
        marks.set_x_axis(ax, table.alpha)
        ax.set(title=equals(rows.bits), ylabel="bits per coupling")
    axes[0].set_ylim(0, 1.2 * int(table.bits.max()))
    return figure


@drawing(resources=_RESOURCES, binary_theory=TableWith("binary_capacity"))
def binary(resources: xr.Dataset, binary_theory: xr.Dataset | None = None) -> StyledFigure:
    """Capacity, information and storable labels of binary couplings."""
    table = subsampled(subset(subset(resources, "bits", 0), "bias", 0), "n", MAX_SIZES)
    figure, axes = panels(3, sharex=True)
    figure.describe(table)
    labels = {
        "capacity_k": CAPACITY.replace("C/N", "C_K/N"),
        "information": INFORMATION,
        "storable": r"share of storable labels $\Delta_K/2^p$",
    }
    for ax, (name, label) in zip(axes, labels.items(), strict=True):
        for row, size, props in by_size(table):
            figure.legend_line(size, **plot_measured(ax, row, name, **props))
        ax.set(xlabel=LOAD, ylabel=label)
    if binary_theory and table.bits == 1 and table.bias == 0:
        _plot_binary_theory(figure, binary_theory)
    axes[0].set_xlim(left=0)
    for ax in axes:
        ax.set_ylim(bottom=-0.02)
    return figure


def _plot_binary_theory(figure: StyledFigure, theory: xr.Dataset) -> None:
    """Draw the limit of large N. Between its two thresholds of α the capacity is only conjectured."""
    capacity, information, storable = figure.panels
    alpha = theory.alpha
    first, second = theory.alpha_binary_capacity.item(), theory.alpha_binary_information.item()
    between = (alpha > first - _ROUNDING) & (alpha < second + _ROUNDING)
    settled = (alpha < first + _ROUNDING) | (alpha > second - _ROUNDING)
    figure.legend_line(
        LARGE_N, **marks.line(capacity, alpha, theory.binary_capacity.where(settled), color=BLACK)
    )
    props = marks.line(capacity, alpha, theory.binary_capacity.where(between), color=BLACK, linestyle=DOTTED)
    figure.legend_line("conjectured", **props)
    information.plot(alpha, theory.binary_information, color=BLACK)
    storable.plot([0, first, first, alpha.max()], [1, 1, 0, 0], color=BLACK)
    for ax in figure.panels:
        for threshold in (first, second):
            ax.axvline(threshold, **marks.GUIDE_LINE)
    figure.legend_line(rf"$\alpha$ = {first:.3f} and {second:.3f}", **marks.GUIDE_LINE)
