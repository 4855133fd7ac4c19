"""Figures of a user's own patterns."""

from typing import Any

import numpy as np
import xarray as xr

from thermolearn.models.dual_perceptron.figures.shared import DECODERS, MANY_POINTS
from thermolearn.plotting import marks
from thermolearn.plotting.colours import BLACK, BLUE, LIGHT_GREY, MARKERS, SKY
from thermolearn.plotting.drawing import TableWith, drawing
from thermolearn.plotting.figure import StyledFigure
from thermolearn.plotting.labels import status
from thermolearn.plotting.layout import panels

_MAX_VECTOR_POINTS = 2000  # more points than this are rasterised, to keep a PDF small


@drawing(patterns=TableWith("information_method"), domains=TableWith("volume"))
def information(patterns: xr.Dataset, domains: xr.Dataset | None = None) -> StyledFigure:
    """The information of a set of patterns beside its capacity, and its domains' volumes.

    >>> import thermolearn as tl
    >>> found = tl.duality.analyse([[1, 0], [1, 1], [0, 1]], labels=[1, 1, -1])
    >>> figure = tl.plot.information(found)
    """
    listing = domains or patterns  # the library returns both tables in one dataset
    listed = "volume" in listing and "domain" in listing.volume.dims
    figure, axes = panels(1 + listed)
    bars = {
        "information": ("information $I$", BLUE),
        "capacity": ("capacity $C$", SKY),
        "capacity_bound": ("$C$ in general\nposition", LIGHT_GREY),
    }
    for name, (label, colour) in bars.items():
        if name in patterns:
            value, se = patterns[name].item(), patterns.information_se.item() * (name == "information")
            drawn = axes[0].bar(label, value, 0.6, color=colour, yerr=se or None)
            axes[0].bar_label(drawn, [f"{value:.3f}" + (f" ± {se:.3f}" if se else "")], padding=2)
    axes[0].set_ylabel("information (bits)")
    axes[0].margins(y=0.1)
    figure.remarks.append(
        f"method for $I$: {status(patterns.information_method.item()).replace('monte carlo', 'Monte Carlo')}"
    )
    if patterns.information_method == "propagation":
        figure.remarks.append("its bias is not in the error bar")
    if listed:
        ax, volumes = axes[1], np.sort(listing.volume.values)[::-1]
        ax.plot(
            np.arange(volumes.size) + 1,
            volumes,
            ".",
            color=BLUE,
            rasterized=volumes.size > _MAX_VECTOR_POINTS,
        )
        figure.legend_line("exact volume", color=BLUE, marker=".", linestyle="none")
        ax.axhline(1 / volumes.size, color=BLACK, linewidth=0.9)
        figure.legend_line("all equal, as for $I = C$", linewidth=0.9)
        ax.set(xlabel="domain, by size", ylabel=r"volume $P_\sigma$", yscale="log")
        marks.integer_ticks(ax)
    return figure


@drawing(patterns=TableWith("decoder", "couplings", "stability"))
def couplings(patterns: xr.Dataset) -> StyledFigure:
    """The couplings that each decoder reads from the labels, and the stabilities that they give.

    >>> import thermolearn as tl
    >>> found = tl.duality.analyse([[1, 0], [1, 1], [0, 1]], labels=[1, 1, -1])
    >>> figure = tl.plot.couplings(found)
    """
    figure, (left, right) = panels(2)
    for i, name in enumerate(patterns.decoder.values):
        row, (label, colour) = patterns.sel(decoder=name), DECODERS[name]
        n, p = row.couplings.size, row.stability.size
        props: dict[str, Any] = {"color": colour, "marker": MARKERS[i]}
        offset_x = np.arange(n) + 1 + 0.12 * (i - 1.5)
        left.plot(
            offset_x, row.couplings, linestyle="none", markersize=3.5 if n < MANY_POINTS else 1.5, **props
        )
        right.plot(
            np.arange(p) + 1,
            np.sort(row.stability),
            linewidth=1,
            markersize=3 if p < MANY_POINTS else 0,
            **props,
        )
        figure.legend_line(label if row.couplings.notnull().all() else f"{label}: none found", **props)
    left.set(xlabel="coupling $j$", ylabel="decoded coupling $J_j$")
    right.set(xlabel="pattern, by stability", ylabel=r"stability $\sigma\,J\cdot\xi$")
    for ax in (left, right):
        ax.axhline(0, **marks.GUIDE_LINE)
        marks.integer_ticks(ax)
    if "separable" not in patterns:
        figure.remarks.append("separability not tested")
    elif patterns.separable:
        figure.remarks.append(f"separable, with margin {patterns.margin.item():.4g}")
    else:
        figure.remarks.append("not separable")
    return figure
