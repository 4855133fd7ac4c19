"""Figures of what correlated inputs and finite resources allow (Secs. 3.2 and 3.4)."""

from typing import Any

import xarray as xr

from thermolearn.models.dual_perceptron.figures.shared import (
    CAPACITY,
    INFORMATION,
    LARGE_N,
    LOAD,
    MOST_SIZES,
    measured,
    sizes,
)
from thermolearn.plotting import marks
from thermolearn.plotting.colours import BLUE, DASHED, DOTTED, GREEN, INK, ORANGE, PURPLE, RED
from thermolearn.plotting.drawing import Holds, drawing
from thermolearn.plotting.sheet import Sheet, panels, share
from thermolearn.plotting.view import narrowed, thinned
from thermolearn.plotting.words import equals

# Each translation-invariant ensemble nearly coincides with one of the others, so they are drawn apart.
_FAMILIES = {
    "general": {"gaussian": ("independent Gaussian", BLUE, "o"), "orthogonal": ("orthogonal", GREEN, "s")},
    "translation invariant": {
        "translation": ("random filter", ORANGE, "D"),
        "all_pass": ("flat filter", PURPLE, "^"),
    },
}
_RESOURCES = Holds("bits", "bias", "n", "alpha", "capacity_k")
_THEORY = Holds("ensemble", "information", without=("information_se",))


@drawing(
    correlated=Holds("ensemble", "correlation", "exponent", "n", "alpha", "information_se"),
    theory_by_exponent=_THEORY,
    theory_by_alpha=_THEORY,
)
def ensembles(
    correlated: xr.Dataset,
    theory_by_exponent: xr.Dataset | None = None,
    theory_by_alpha: xr.Dataset | None = None,
) -> Sheet:
    """The information that each ensemble of couplings carries about correlated inputs."""
    table = narrowed(narrowed(correlated, "n", -1), "correlation", -1)
    by_exponent, by_alpha = table.sel(alpha=2, method="nearest"), table.sel(exponent=1, method="nearest")
    present = set(table.ensemble.values)
    families = {title: members for title, members in _FAMILIES.items() if present & set(members)}
    figure, axes = panels(2 * len(families), crowded=len(families) > 1)
    figure.describe(table.drop_vars("ensemble"))
    top, bottom = axes[: len(families)], axes[len(families) :]
    for row_of_panels in (top, bottom):
        share(row_of_panels, y=True)
    for per_input, per_output, (family, members) in zip(top, bottom, families.items(), strict=True):
        for name in (name for name in members if name in present):
            label, colour, marker = members[name]
            row = by_exponent.sel(ensemble=name)
            figure.key(
                label, **measured(per_input, row, "information", row.exponent, color=colour, marker=marker)
            )
            if theory := _matching(theory_by_exponent, row, "alpha"):
                figure.explain(
                    LARGE_N, **marks.line(per_input, theory.exponent, theory.information, color=colour)
                )
            row = by_alpha.sel(ensemble=name)
            measured(per_output, row, "information", scale=row.p / row.n, color=colour, marker=marker)
            if theory := _matching(theory_by_alpha, row, "exponent"):
                rings: dict[str, Any] = {
                    "marker": "o",
                    "markersize": 8,
                    "fillstyle": "none",
                    "linestyle": "none",
                }
                look: dict[str, Any] = {"color": colour} | ({} if family == "general" else rings)
                per_output.plot(theory.alpha, theory.information / theory.alpha, clip_on=False, **look)
                figure.explain(LARGE_N if family == "general" else rf"{LARGE_N}, at whole $\alpha$", **look)
        per_input.axvline(1, **marks.GUIDE)
        per_input.set(
            title=f"{family}, {equals(by_exponent.alpha)}", ylabel="information per input $I/N$ (bits)"
        )
        per_input.set_xlabel(r"exponent $\beta$ in $\Gamma = G^{-\beta}$")
        per_output.set(
            title=f"{family}, {equals(by_alpha.exponent)}", ylabel="information per output $I/p$ (bits)"
        )
        per_output.set(xlabel=r"outputs per input $\alpha$", xlim=(0, None))
    return figure


def _matching(theory: xr.Dataset | None, row: xr.Dataset, fixed: str) -> xr.Dataset | None:
    """The theory of this row's ensemble, if it was computed at the same values."""
    if theory and all(
        theory[name].size == 1 and theory[name] == row[name] for name in (fixed, "correlation")
    ):
        return theory.sel(ensemble=row.ensemble)
    return None


@drawing(resources=_RESOURCES)
def bounds(resources: xr.Dataset) -> Sheet:
    """Capacity and information of couplings with K bits, under their ceilings: a panel for each K."""
    table = thinned(thinned(narrowed(resources, "n", -1), "bits", 3), "bias", 2)
    figure, axes = panels(table.sizes["bits"], aspect=0.95, sharex=True, sharey=True)
    figure.describe(table)
    for i, ax in enumerate(axes):
        rows = table.isel(bits=i)
        first = rows.isel(bias=0)
        look = marks.line(ax, first.p / first.n, first.capacity, color=INK, linewidth=0.9)
        figure.key("capacity $C/N$ of continuous couplings", **look)
        ax.axhline(int(rows.bits), color=INK, linestyle=DOTTED, linewidth=0.9)
        figure.key("$K$ bits per coupling", linestyle=DOTTED, linewidth=0.9)
        look = measured(ax, first, "capacity_k", color=INK, markersize=2.2, zorder=5)
        figure.key("capacity $C_K/N$", **look)
        for j, (colour, marker) in zip(
            range(rows.sizes["bias"]), [(BLUE, "s"), (RED, "D"), (GREEN, "^"), (PURPLE, "v")], strict=False
        ):
            row = rows.isel(bias=j)
            look = {
                "color": colour,
                "marker": marker,
                "markersize": 4.5 - j,
                "linestyle": "-",
                "linewidth": 0.8,
            }
            figure.key(
                f"information $I/N$, {equals(row.bias)}",
                **measured(ax, row, "information", **look, **marks.OPEN),
            )
            if row.bias:
                ax.axhline(float(row.source_entropy[0]), color=colour, linestyle=DASHED, linewidth=0.9)
                figure.key(
                    f"source's entropy $I_0/N$, {equals(row.bias)}",
                    color=colour,
                    linestyle=DASHED,
                    linewidth=0.9,
                )
        marks.horizontal(ax, table.alpha)
        ax.set(title=equals(rows.bits), ylabel="bits per coupling")
    axes[0].set_ylim(0, 1.2 * int(table.bits.max()))
    return figure


@drawing(resources=_RESOURCES, binary_theory=Holds("binary_capacity"))
def binary(resources: xr.Dataset, binary_theory: xr.Dataset | None = None) -> Sheet:
    """Capacity, information and storable labels of binary couplings."""
    table = thinned(narrowed(narrowed(resources, "bits", 0), "bias", 0), "n", MOST_SIZES)
    figure, axes = panels(3, sharex=True)
    figure.describe(table)
    labels = {
        "capacity_k": CAPACITY.replace("C/N", "C_K/N"),
        "information": INFORMATION,
        "storable": r"share of storable labels $\Delta_K/2^p$",
    }
    for ax, (name, label) in zip(axes, labels.items(), strict=True):
        for row, size, look in sizes(table):
            figure.key(size, **measured(ax, row, name, **look))
        ax.set(xlabel=LOAD, ylabel=label)
    if binary_theory and table.bits == 1 and table.bias == 0:
        _large_binary(figure, binary_theory)
    axes[0].set_xlim(left=0)
    for ax in axes:
        ax.set_ylim(bottom=-0.02)
    return figure


def _large_binary(figure: Sheet, theory: xr.Dataset) -> None:
    capacity, information, storable = figure.panels
    alpha, first, second = (
        theory.alpha,
        theory.alpha_binary_capacity.item(),
        theory.alpha_binary_information.item(),
    )
    between = (alpha > first - 1e-9) & (alpha < second + 1e-9)
    settled = (alpha < first + 1e-9) | (alpha > second - 1e-9)
    figure.key(LARGE_N, **marks.line(capacity, alpha, theory.binary_capacity.where(settled), color=INK))
    look = marks.line(capacity, alpha, theory.binary_capacity.where(between), color=INK, linestyle=DOTTED)
    figure.key("conjectured", **look)
    information.plot(alpha, theory.binary_information, color=INK)
    storable.plot([0, first, first, alpha.max()], [1, 1, 0, 0], color=INK)
    for ax in figure.panels:
        for threshold in (first, second):
            ax.axvline(threshold, **marks.GUIDE)
    figure.key(rf"$\alpha$ = {first:.3f} and {second:.3f}", **marks.GUIDE)
