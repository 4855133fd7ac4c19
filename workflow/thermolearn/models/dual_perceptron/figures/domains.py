"""Figures of counts and capacities (Sec. 2 and the Appendix)."""

from typing import Any

import numpy as np
import xarray as xr

from thermolearn.models.dual_perceptron.figures.shared import (
    CAPACITY,
    LARGE_N,
    LOAD,
    MOST_SIZES,
    measured,
    sizes,
)
from thermolearn.plotting import marks
from thermolearn.plotting.colours import (
    BLUE,
    DASHED,
    DOTTED,
    GREEN,
    GREY,
    INK,
    ORANGE,
    PURPLE,
    RED,
    SHADE,
    SKY,
)
from thermolearn.plotting.drawing import Holds, drawing
from thermolearn.plotting.sheet import Sheet, matrix, panels
from thermolearn.plotting.view import thinned
from thermolearn.plotting.words import equals

_PATTERNS = "number of patterns $p$"
_ENTRIES: dict[str, tuple[str, dict[str, Any]]] = {
    "gaussian": ("Gaussian entries", {"color": BLUE, "marker": "o", "markersize": 2.5, "zorder": 4}),
    "binary": ("entries ±1", {"color": RED, "marker": "s", "markersize": 4, **marks.OPEN}),
}
_MACHINES = {
    "intervals": ("intervals", SKY, "o"),
    "rectangles": ("rectangles", PURPLE, "s"),
    "fixed_threshold": ("perceptron, fixed threshold", ORANGE, "D"),
    "learnable_threshold": ("perceptron, learnable threshold", GREEN, "^"),
    "committee": ("committee", BLUE, "v"),
}
_CAPACITY = Holds("capacity", "error_floor")


@drawing(counts=Holds("n", "p", "threshold", "entries", "enumerated"))
def counts(counts: xr.Dataset) -> Sheet:
    """Enumerated domains beside the formulas, for each N and each kind of threshold."""
    table = thinned(counts, "n", 3)
    figure, axes = matrix(table.sizes["threshold"], table.sizes["n"], aspect=0.65)
    figure.describe(table.drop_vars(["threshold", "entries"]))
    for (i, j), ax in np.ndenumerate(axes):
        rows = table.isel(threshold=i, n=j)
        for entries in rows.entries.values:
            row, (name, look) = rows.sel(entries=entries), _ENTRIES[entries]
            span = [row.enumerated - row.enumerated_min, row.enumerated_max - row.enumerated]
            figure.key(name, **marks.points(ax, row.p, row.enumerated, span, **look))
        figure.key(
            "general position", **marks.line(ax, row.p, row.general_position, color=INK, linewidth=0.8)
        )
        look = marks.line(ax, row.p, row.equation_5, color=SHADE, linewidth=3.5, zorder=1)
        figure.key("eq. (5)", **look)
        title = f"{equals(rows.n)}, {rows.threshold.item()} threshold"
        ax.set(title=title, yscale="log", xlabel=_PATTERNS, ylabel=r"number of domains $\Delta$")
        marks.whole_ticks(ax)
    return figure


@drawing(capacity=Holds("capacity", "error_floor", "n", "finite_capacity"))
def capacity(capacity: xr.Dataset) -> Sheet:
    """The capacity c(α), and the least share of errors that it allows."""
    theory = thinned(capacity, "n", MOST_SIZES)
    alpha, top = theory.alpha, float(theory.capacity.max())
    figure, (left, right) = panels(2, sharex=True)
    figure.describe(theory)
    for row, size, look in sizes(theory):
        figure.key(size, **marks.line(left, row.rounded_alpha, row.finite_capacity, color=look["color"]))
    figure.key(rf"$c(\alpha)$, {LARGE_N}", **marks.line(left, alpha, theory.capacity, color=INK))
    figure.key("one bit per pattern", **marks.line(left, [0, top], [0, top], color=GREY, linestyle=DOTTED))
    left.set(ylabel=CAPACITY, ylim=(0, 1.05 * top))
    figure.key(r"floor set by $c(\alpha)$", **marks.line(right, alpha, theory.error_floor, color=RED))
    right.fill_between(alpha, theory.error_floor, color=SHADE, linewidth=0)
    figure.area_key("impossible", color=SHADE)
    look = marks.line(right, alpha, theory.error_symmetric, color=BLUE, linestyle=DASHED)
    figure.key("replica symmetry", **look)
    right.set(ylabel="share of errors $f$", ylim=(0, None))
    for ax in (left, right):
        ax.axvline(2, **marks.GUIDE)
        ax.set(xlabel=LOAD, xlim=(0, float(alpha.max())))
    return figure


@drawing(separability=Holds("n", "alpha", "separable_se"), capacity=_CAPACITY)
def separability(separability: xr.Dataset, capacity: xr.Dataset | None = None) -> Sheet:
    """How often random labels are separable, and with what margin."""
    table = thinned(separability, "n", MOST_SIZES)
    figure, (left, right) = panels(2, sharex=True)
    figure.describe(table)
    loads = table.p / table.n
    low, high = min(0.9 * float(loads.min()), 1.8), max(1.03 * float(loads.max()), 2.2)
    theory = capacity.sel(alpha=slice(low, high)) if capacity else None
    for row, size, look in sizes(table):
        figure.key(size, **measured(left, row, "separable", **look))
        measured(right, row, "margin", **look)
        if theory:
            exact = theory.sel(n=row.n)
            look = marks.line(left, exact.rounded_alpha, exact.separable, color=look["color"], linewidth=0.9)
            figure.explain("exact", **look)
    if theory:
        figure.explain(LARGE_N, **marks.line(right, theory.alpha, theory.margin, color=INK))
    left.axhline(0.5, **marks.GUIDE)
    left.set_ylabel("probability of separability")
    right.set(ylabel=r"largest margin $\kappa$", ylim=(0, None))
    for ax in (left, right):
        ax.axvline(2, **marks.GUIDE)
        ax.set(xlabel=LOAD, xlim=(low, high))
    return figure


@drawing(machines=Holds("machine", "p", "sauer_bound"), capacity=_CAPACITY)
def universal(machines: xr.Dataset, capacity: xr.Dataset | None = None) -> Sheet:
    """General machines under the universal curve (37) and under Sauer's bound."""
    figure, (typical, growth, per_pattern) = panels(3)
    figure.describe(machines.drop_vars("machine"))
    for name in machines.machine.values:
        row, (label, colour, marker) = machines.sel(machine=name), _MACHINES[name]
        d = int(row.vc_dimension)
        # Intervals meet Sauer's bound at the same points as the perceptron, so theirs are larger.
        look: dict[str, Any] = {"color": colour, "marker": marker, "linewidth": 0.8, "linestyle": "-"}
        look["markersize"] = 4.5 if name == "intervals" else 2.8
        measured(per_pattern, row, "capacity_per_pattern", row.p, **look)
        if d:
            measured(typical, row, "typical_capacity", row.p / d, d, **look)
            share = row.growth / row.sauer_bound
            growth.plot(row.p, share, **look, **marks.OPEN)
            exact: dict[str, Any] = look | {"linestyle": "none"}
            growth.plot(row.p, share.where(row.growth_exact == 1), **exact)
        relation = r"\geq" if np.isnan(row.vc_proved) else "="
        figure.key(f"{label}, $d {relation} {d}$", **look)
    figure.key("open: a lower bound", marker="o", linestyle="none", **marks.OPEN)
    if capacity:
        curve = capacity.sel(
            alpha=slice(0, max(4, 1.02 * float((machines.p / machines.vc_dimension.clip(1)).max())))
        )
        figure.key(
            r"universal curve $c(\alpha)$", **marks.line(typical, curve.alpha, curve.capacity, color=INK)
        )
    typical.set(xlabel=r"patterns per VC dimension $p/d$", xlim=(0, None), ylim=(0, None))
    typical.set_ylabel(r"typical capacity $\overline{C}/d$ (bits)")
    growth.set(xlabel=_PATTERNS, ylabel=r"growth over Sauer's bound $\Delta_m/\Delta(d, p)$")
    per_pattern.set(xlabel=_PATTERNS, ylabel=r"capacity per pattern $\overline{C}/p$ (bits)")
    for ax in (growth, per_pattern):
        ax.set_ylim(0, max(1.05, ax.get_ylim()[1]))
        marks.whole_ticks(ax)
    return figure
