"""Figures of the single weight."""

import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from thermolearn.plotting import selection, style
from thermolearn.plotting.selection import Curves, flag, flags, line

_EFFICIENCY = r"efficiency $\eta$"


def efficiency(table: xr.Dataset) -> Figure:
    figure, (ax,) = style.panels(height=3.2)
    inset = ax.inset_axes((0.6, 0.62, 0.39, 0.37))
    curves, top = Curves(table, "nu"), 0.0
    for curve, look in curves:
        line(ax, curve.nu, curve.efficiency, look)
        line(inset, curve.nu, curve.error, look | {"linewidth": 1.1})
        flag(ax, curve, "nu")
        values = curve.efficiency.fillna(0).values  # the right half must pass below the inset
        top = max(top, 1.05 * values.max(), 2.05 * values[int(0.47 * values.size) :].max())
    for one in (ax, inset):
        selection.scale_x(one, table.nu)
    ax.set(xlabel=r"learning rate $\nu$", ylabel=_EFFICIENCY, ylim=(0, top or 1))
    inset.set_xlabel(r"$\nu$", labelpad=0)
    inset.set_ylabel(r"error $\epsilon$", fontsize=8)
    inset.tick_params(labelsize=7)
    curves.legend(figure, table.nu.size < selection.FEW)
    return figure


def ramps(table: xr.Dataset) -> Figure:
    figure, (left, right) = style.panels(2)
    table = table.sel(ramp=table.ramp > 0)
    curves = Curves(table, "ramp")
    for curve, look in curves:
        line(left, curve.ramp, curve.efficiency, look)
        line(right, curve.ramp, curve.heat, look)
        flag(left, curve, "ramp")
    left.axhline(1, color=style.INK, linewidth=0.8)
    left.set(ylabel=_EFFICIENCY, ylim=(0, 1.04))
    right.set(ylabel=r"heat $\Delta Q$ ($k_B T$)", yscale="log" if (table.heat > 0).all() else "linear")
    for ax in (left, right):
        ax.set(xlabel=r"length of the ramp $\tau$", xscale="log")
    style.letter([left, right])
    curves.legend(figure, table.ramp.size < selection.FEW)
    return figure


def _grid(course: xr.Dataset, ylabel: str) -> tuple[Figure, list[tuple[Axes, xr.Dataset, str]]]:
    """One panel for each of a few algorithms (columns) and parameter values (rows)."""
    colours, variants = selection.algorithms(course, 4), selection.variants(course, ["t"], 3)
    figure, axes = style.panels(len(colours), len(variants), height=2.4, sharex=True)
    for ax in axes[-len(colours) :]:
        ax.set_xlabel("time $t$")
    for ax in axes[:: len(colours)]:
        ax.set_ylabel(ylabel)
    curves = [course.sel(algorithm=name).isel(variant) for variant in variants for name in colours]
    for ax, curve in zip(axes, curves, strict=True):
        values = selection.words(curve, [name for name in curve.coords if name not in ("t", "algorithm")])
        ax.set_title(f"{style.algorithm_label(curve.algorithm.item())}, {values}")
        selection.scale_x(ax, course.t)
        flag(ax, curve, "t")
    return figure, list(zip(axes, curves, list(colours.values()) * len(variants), strict=True))


def chain(course: xr.Dataset) -> Figure:
    figure, panels = _grid(course, "information or cost (nats)")
    dashed = {"linestyle": style.DASHES[1], "marker": "s"}
    for ax, curve, colour in panels:
        line(ax, curve.t, curve.entropy_change + curve.heat, {"color": style.INK, "marker": "^"})
        line(ax, curve.t, curve.weight_information, {"color": colour, **dashed})
        line(ax, curve.t, curve.information, {"color": colour, "marker": "o"})
    handles = [
        Line2D([], [], color=style.INK, label=r"$\Delta S + \Delta Q$"),
        Line2D([], [], color=style.GREY, linestyle=style.DASHES[1], label=r"$I(w:T)$"),
        Line2D([], [], color=style.GREY, label=r"$I(\sigma_T:\sigma)$"),
    ]
    selection.legend_below(figure, [*handles, *flags(*(curve for _, curve, _ in panels))])
    return figure


def second_law(course: xr.Dataset) -> Figure:
    figure, panels = _grid(course, "rate (nats per unit time)")
    for ax, curve, colour in panels:
        cost = curve.entropy_rate + curve.heat_rate
        ax.fill_between(curve.t, curve.information_flow, cost, color=style.SHADE, linewidth=0)
        line(ax, curve.t, cost, {"color": style.INK, "marker": "^"})
        line(ax, curve.t, curve.information_flow, {"color": colour, "marker": "o"})
    handles = [
        Line2D([], [], color=style.INK, label=r"$\partial_t S + \dot{Q}$"),
        Line2D([], [], color=style.GREY, label="information flow $l$"),
        Patch(color=style.SHADE, label="entropy production"),
    ]
    selection.legend_below(figure, [*handles, *flags(*(curve for _, curve, _ in panels))])
    return figure


def fluctuations(course: xr.Dataset, ensemble: xr.Dataset) -> Figure:
    figure, axes = style.panels(3)
    labels = {
        "heat": r"heat $\Delta Q$ ($k_B T$)",
        "entropy_production": r"entropy production $\langle\Delta s\rangle$ (nats)",
        "fluctuation_average": r"fluctuation average $\langle e^{-\Delta s}\rangle$",
    }
    curves, shown = Curves(ensemble, "t", most=2), selection.spaced(ensemble.t.size, 11)
    for (exact, _), (curve, look) in zip(Curves(course, "t", most=2), curves, strict=True):
        for ax, name in zip(axes, labels, strict=True):
            if name in exact:
                ax.plot(exact.t, exact[name], **look | {"marker": "", "linewidth": 1})
            few = curve.isel(t=shown)
            ax.errorbar(few.t, few[name], few[f"{name}_se"], **look | {"linestyle": "", "elinewidth": 0.8})
        flag(axes[0], curve, "t")
    axes[2].axhline(1, color=style.INK, linewidth=0.8, zorder=0)
    for ax, label in zip(axes, labels.values(), strict=True):
        ax.set(xlabel="time $t$", ylabel=label)
        selection.scale_x(ax, course.t)
    style.letter(axes)
    curves.legend(figure, True)
    return figure
