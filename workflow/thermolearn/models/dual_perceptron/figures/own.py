"""Figures of a user's own patterns."""

from typing import Any

import numpy as np
import xarray as xr

from thermolearn.models.dual_perceptron.figures.shared import DECODERS
from thermolearn.plotting import marks
from thermolearn.plotting.colours import BLUE, INK, MARKERS, SHADE, SKY
from thermolearn.plotting.drawing import Holds, drawing
from thermolearn.plotting.sheet import Sheet, panels
from thermolearn.plotting.words import status

_DENSE = 2000  # more points than this are a picture inside a vector file


@drawing(patterns=Holds("information_method"), domains=Holds("volume"))
def information(patterns: xr.Dataset, domains: xr.Dataset | None = None) -> Sheet:
    """The information of a set of patterns beside its capacity, and its domains' volumes.

    >>> import thermolearn as tl
    >>> found = tl.duality.analyse([[1, 0], [1, 1], [0, 1]], labels=[1, 1, -1])
    >>> figure = tl.plot.information(found)
    """
    listing = domains or patterns  # the library returns both in one
    listed = "volume" in listing and "domain" in listing.volume.dims
    figure, axes = panels(1 + listed)
    bars = {
        "information": ("information $I$", BLUE),
        "capacity": ("capacity $C$", SKY),
        "capacity_bound": ("$C$ in general\nposition", SHADE),
    }
    for name, (label, colour) in bars.items():
        if name in patterns:
            value, se = patterns[name].item(), patterns.information_se.item() * (name == "information")
            drawn = axes[0].bar(label, value, 0.6, color=colour, yerr=se or None)
            axes[0].bar_label(drawn, [f"{value:.3f}" + (f" ± {se:.3f}" if se else "")], padding=2)
    axes[0].set_ylabel("information (bits)")
    axes[0].margins(y=0.1)
    figure.remarks.append(f"method for $I$: {status(patterns.information_method.item())}")
    if listed:
        ax, volumes = axes[1], np.sort(listing.volume.values)[::-1]
        ax.plot(np.arange(volumes.size) + 1, volumes, ".", color=BLUE, rasterized=volumes.size > _DENSE)
        figure.key("exact volume", color=BLUE, marker=".", linestyle="none")
        ax.axhline(1 / volumes.size, color=INK, linewidth=0.9)
        figure.key("all equal, as for $I = C$", linewidth=0.9)
        ax.set(xlabel="domain, by size", ylabel=r"volume $P_\sigma$", yscale="log")
        marks.whole_ticks(ax)
    return figure


@drawing(patterns=Holds("decoder", "couplings", "stability"))
def couplings(patterns: xr.Dataset) -> Sheet:
    """The couplings that each decoder reads from the labels, and the stabilities that they give.

    >>> import thermolearn as tl
    >>> found = tl.duality.analyse([[1, 0], [1, 1], [0, 1]], labels=[1, 1, -1])
    >>> figure = tl.plot.couplings(found)
    """
    figure, (left, right) = panels(2)
    for i, name in enumerate(patterns.decoder.values):
        row, (label, colour) = patterns.sel(decoder=name), DECODERS[name]
        n, p = row.couplings.size, row.stability.size
        look: dict[str, Any] = {"color": colour, "marker": MARKERS[i]}
        beside = np.arange(n) + 1 + 0.12 * (i - 1.5)
        left.plot(beside, row.couplings, linestyle="none", markersize=3.5 if n < 40 else 1.5, **look)
        right.plot(
            np.arange(p) + 1, np.sort(row.stability), linewidth=1, markersize=3 if p < 40 else 0, **look
        )
        figure.key(label if row.couplings.notnull().all() else f"{label}: none found", **look)
    left.set(xlabel="coupling $j$", ylabel="decoded coupling $J_j$")
    right.set(xlabel="pattern, by stability", ylabel=r"stability $\sigma\,J\cdot\xi$")
    for ax in (left, right):
        ax.axhline(0, **marks.GUIDE)
        marks.whole_ticks(ax)
    if "separable" not in patterns:
        figure.remarks.append("separability not tested")
    elif patterns.separable:
        figure.remarks.append(f"separable, with margin {patterns.margin.item():.4g}")
    else:
        figure.remarks.append("not separable")
    return figure
