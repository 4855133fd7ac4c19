"""Figures of counts and capacities (Sec. 2 and the Appendix)."""

from typing import Any

import numpy as np
import xarray as xr

from thermolearn.models.dual_perceptron.figures.shared import (
    CAPACITY,
    LARGE_N,
    LOAD,
    MAX_SIZES,
    by_size,
    plot_measured,
)
from thermolearn.plotting import marks
from thermolearn.plotting.colours import (
    BLACK,
    BLUE,
    DASHED,
    DOTTED,
    GREEN,
    GREY,
    LIGHT_GREY,
    ORANGE,
    PURPLE,
    RED,
    SKY,
)
from thermolearn.plotting.drawing import TableWith, drawing
from thermolearn.plotting.figure import StyledFigure
from thermolearn.plotting.labels import equals
from thermolearn.plotting.layout import panel_grid, panels
from thermolearn.plotting.view import subsampled

_PATTERNS = "number of patterns $p$"
_ENTRIES: dict[str, tuple[str, dict[str, Any]]] = {
    "gaussian": ("Gaussian entries", {"color": BLUE, "marker": "o", "markersize": 2.5, "zorder": 4}),
    "binary": ("entries ±1", {"color": RED, "marker": "s", "markersize": 4, **marks.OPEN_MARKER}),
}
_MACHINES = {
    "intervals": ("intervals", SKY, "o"),
    "rectangles": ("rectangles", PURPLE, "s"),
    "fixed_threshold": ("perceptron, fixed threshold", ORANGE, "D"),
    "learnable_threshold": ("perceptron, learnable threshold", GREEN, "^"),
    "committee": ("committee", BLUE, "v"),
}
_CAPACITY = TableWith("capacity", "error_floor")


@drawing(counts=TableWith("n", "p", "threshold", "entries", "enumerated"))
def counts(counts: xr.Dataset) -> StyledFigure:
    """Enumerated domains beside the formulas, for each N and each kind of threshold."""
    table = subsampled(counts, "n", 3)
    figure, axes = panel_grid(table.sizes["threshold"], table.sizes["n"], aspect=0.65)
    figure.describe(table.drop_vars(["threshold", "entries"]))
    for (i, j), ax in np.ndenumerate(axes):
        rows = table.isel(threshold=i, n=j)
        for entries in rows.entries.values:
            row, (name, props) = rows.sel(entries=entries), _ENTRIES[entries]
            span = [row.enumerated - row.enumerated_min, row.enumerated_max - row.enumerated]
            figure.legend_line(name, **marks.errorbars(ax, row.p, row.enumerated, span, **props))
        figure.legend_line(
            "general position", **marks.line(ax, row.p, row.general_position, color=BLACK, linewidth=0.8)
        )
        props = marks.line(ax, row.p, row.equation_5, color=LIGHT_GREY, linewidth=3.5, zorder=1)
        figure.legend_line("eq. (5)", **props)
        title = f"{equals(rows.n)}, {rows.threshold.item()} threshold"
        ax.set(title=title, yscale="log", xlabel=_PATTERNS, ylabel=r"number of domains $\Delta$")
        marks.integer_ticks(ax)
    return figure


@drawing(capacity=TableWith("capacity", "error_floor", "n", "finite_capacity"))
def capacity(capacity: xr.Dataset) -> StyledFigure:
    """The capacity c(α), and the least share of errors that it allows."""
    theory = subsampled(capacity, "n", MAX_SIZES)
    alpha, top = theory.alpha, float(theory.capacity.max())
    figure, (left, right) = panels(2, sharex=True)
    figure.describe(theory)
    for row, size, props in by_size(theory):
        figure.legend_line(
            size, **marks.line(left, row.rounded_alpha, row.finite_capacity, color=props["color"])
        )
    figure.legend_line(rf"$c(\alpha)$, {LARGE_N}", **marks.line(left, alpha, theory.capacity, color=BLACK))
    figure.legend_line(
        "one bit per pattern", **marks.line(left, [0, top], [0, top], color=GREY, linestyle=DOTTED)
    )
    left.set(ylabel=CAPACITY, ylim=(0, 1.05 * top))
    figure.legend_line(r"floor set by $c(\alpha)$", **marks.line(right, alpha, theory.error_floor, color=RED))
    right.fill_between(alpha, theory.error_floor, color=LIGHT_GREY, linewidth=0)
    figure.legend_patch("impossible", color=LIGHT_GREY)
    props = marks.line(right, alpha, theory.error_symmetric, color=BLUE, linestyle=DASHED)
    figure.legend_line("replica symmetry", **props)
    right.set(ylabel="share of errors $f$", ylim=(0, None))
    for ax in (left, right):
        ax.axvline(2, **marks.GUIDE_LINE)
        ax.set(xlabel=LOAD, xlim=(0, float(alpha.max())))
    return figure


@drawing(separability=TableWith("n", "alpha", "separable_se"), capacity=_CAPACITY)
def separability(separability: xr.Dataset, capacity: xr.Dataset | None = None) -> StyledFigure:
    """How often random labels are separable, and with what margin."""
    table = subsampled(separability, "n", MAX_SIZES)
    figure, (left, right) = panels(2, sharex=True)
    figure.describe(table)
    loads = table.p / table.n
    low, high = min(0.9 * float(loads.min()), 1.8), max(1.03 * float(loads.max()), 2.2)
    theory = capacity.sel(alpha=slice(low, high)) if capacity else None
    for row, size, props in by_size(table):
        figure.legend_line(size, **plot_measured(left, row, "separable", **props))
        plot_measured(right, row, "margin", **props)
        if theory:
            exact = theory.sel(n=row.n)
            props = marks.line(
                left, exact.rounded_alpha, exact.separable, color=props["color"], linewidth=0.9
            )
            figure.legend_note("exact", **props)
    if theory:
        figure.legend_note(LARGE_N, **marks.line(right, theory.alpha, theory.margin, color=BLACK))
    left.axhline(0.5, **marks.GUIDE_LINE)
    left.set_ylabel("probability of separability")
    right.set(ylabel=r"largest margin $\kappa$", ylim=(0, None))
    for ax in (left, right):
        ax.axvline(2, **marks.GUIDE_LINE)
        ax.set(xlabel=LOAD, xlim=(low, high))
    return figure


@drawing(machines=TableWith("machine", "p", "sauer_bound"), capacity=_CAPACITY)
def universal(machines: xr.Dataset, capacity: xr.Dataset | None = None) -> StyledFigure:
    """General machines under the universal curve (37) and under Sauer's bound."""
    figure, (typical, growth, per_pattern) = panels(3)
    figure.describe(machines.drop_vars("machine"))
    for name in machines.machine.values:
        row, (label, colour, marker) = machines.sel(machine=name), _MACHINES[name]
        d = int(row.vc_dimension)
        # Intervals meet Sauer's bound at the same points as the perceptron, so theirs are larger.
        props: dict[str, Any] = {"color": colour, "marker": marker, "linewidth": 0.8, "linestyle": "-"}
        props["markersize"] = 4.5 if name == "intervals" else 2.8
        plot_measured(per_pattern, row, "capacity_per_pattern", row.p, **props)
        if d:
            plot_measured(typical, row, "typical_capacity", row.p / d, d, **props)
            share_axes = row.growth / row.sauer_bound
            growth.plot(row.p, share_axes, **props, **marks.OPEN_MARKER)
            exact: dict[str, Any] = props | {"linestyle": "none"}
            growth.plot(row.p, share_axes.where(row.growth_exact == 1), **exact)
        relation = r"\geq" if np.isnan(row.vc_proved) else "="
        figure.legend_line(f"{label}, $d {relation} {d}$", **props)
    figure.legend_line("open: a lower bound", marker="o", linestyle="none", **marks.OPEN_MARKER)
    if capacity:
        curve = capacity.sel(
            alpha=slice(0, max(4, 1.02 * float((machines.p / machines.vc_dimension.clip(1)).max())))
        )
        figure.legend_line(
            r"universal curve $c(\alpha)$", **marks.line(typical, curve.alpha, curve.capacity, color=BLACK)
        )
    typical.set(xlabel=r"patterns per VC dimension $p/d$", xlim=(0, None), ylim=(0, None))
    typical.set_ylabel(r"typical capacity $\overline{C}/d$ (bits)")
    growth.set(xlabel=_PATTERNS, ylabel=r"growth over Sauer's bound $\Delta_m/\Delta(d, p)$")
    per_pattern.set(xlabel=_PATTERNS, ylabel=r"capacity per pattern $\overline{C}/p$ (bits)")
    for ax in (growth, per_pattern):
        ax.set_ylim(0, max(1.05, ax.get_ylim()[1]))
        marks.integer_ticks(ax)
    return figure
