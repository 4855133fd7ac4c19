"""Figures of a user's own patterns."""

import numpy as np
import xarray as xr
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from thermolearn.models.dual_perceptron.figures.marks import DECODERS, GUIDE, key
from thermolearn.plotting import selection, style


def information(table: xr.Dataset, listing: xr.Dataset | None = None) -> Figure:
    volumes = np.sort(listing.volume.values)[::-1] if listing is not None and "volume" in listing else None
    figure, axes = style.panels(1 if volumes is None else 2)
    bars = {
        "information": (f"information $I$\n({table.information_method.item()})", style.BLUE),
        "capacity": ("capacity $C$", style.SKY),
        "capacity_bound": ("$C$ in general\nposition", style.SHADE),
    }
    for name, (label, colour) in bars.items():
        if name in table:
            value, se = table[name].item(), table.information_se.item() * (name == "information")
            drawn = axes[0].bar(label, value, 0.6, color=colour, yerr=se or None)
            axes[0].bar_label(drawn, [f"{value:.3f}" + (f" ± {se:.3f}" if se else "")], padding=2, size=8)
    axes[0].set_ylabel("information (bits)")
    axes[0].margins(y=0.1)
    if volumes is not None:
        axes[1].plot(np.arange(volumes.size) + 1, volumes, ".", color=style.BLUE, label="exact")
        axes[1].axhline(1 / volumes.size, color=style.INK, linewidth=1, label="all equal, as for $I = C$")
        axes[1].set(xlabel="domain, by size", ylabel=r"volume $P_\sigma$", yscale="log")
        axes[1].xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
        axes[1].legend(loc="lower left")
        style.letter(axes)
    return figure


def couplings(table: xr.Dataset) -> Figure:
    figure, (left, right) = style.panels(2)
    handles = []
    for i, name in enumerate(table.decoder.values):
        row, (label, colour) = table.sel(decoder=name), DECODERS[name]
        n, p = row.couplings.size, row.stability.size
        look = {"color": colour, "marker": style.MARKERS[i], "markersize": 4 if n < 40 else 1.5}
        left.plot(np.arange(n) + 1 + 0.12 * (i - 1.5), row.couplings, linestyle="", **look)
        look |= {"markersize": 3 if p < 40 else 0}
        right.plot(np.arange(p) + 1, np.sort(row.stability), linewidth=1, **look)
        found = bool(row.couplings.notnull().all())
        handles.append(key(label if found else f"{label}: none found", color=colour, marker=style.MARKERS[i]))
    left.set(xlabel="coupling $j$", ylabel="decoded coupling $J_j$")
    right.set(xlabel="pattern, by stability", ylabel=r"stability $\sigma\,J\cdot\xi$")
    for ax in (left, right):
        ax.axhline(0, **GUIDE)
        ax.xaxis.set_major_locator(MaxNLocator(8 if p < 1000 else 4, integer=True, min_n_ticks=1))
    if "separable" not in table:
        verdict = "separability not tested"
    else:
        verdict = f"separable, with margin {table.margin.item():.4g}" if table.separable else "not separable"
    selection.legend_below(figure, handles, verdict)
    style.letter([left, right])
    return figure
