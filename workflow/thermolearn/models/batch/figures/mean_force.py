"""The figure of the mean learning force."""

import numpy as np
import xarray as xr
from matplotlib.figure import Figure

from thermolearn.plotting import style


def force(table: xr.Dataset) -> Figure:
    figure, (left, right) = style.panels(2)
    exact = r"$(2/\pi)\,\arcsin(1/\sqrt{N})$"
    left.plot(
        table.n,
        table.force_exact,
        color=style.INK,
        linewidth=1,
        marker="_" * (table.n.size == 1),
        label=exact,
    )
    label = "measured"
    if "exponent" in table:
        label += rf", exponent ${table.exponent.item():.3f} \pm {table.exponent_se.item():.3f}$"
    left.errorbar(table.n, table.force, table.force_se, fmt="o", color=style.GREEN, label=label)
    left.set(xscale="log", yscale="log", xlabel="number of weights $N$")
    left.set_ylabel(r"mean force $\langle f_n\,\mathrm{sgn}\,T_n\rangle/\nu$")
    left.legend(loc="upper right")

    last = table.n.size - 1
    shown = sorted({0, min(1, last), last // 3, last})
    for i, colour, marker in zip(shown, style.shades(len(shown)), style.MARKERS, strict=False):
        one = table.isel(n=i)
        scale, look = np.sqrt(one.n.item()), {"color": colour, "marker": marker, "linestyle": ""}
        right.plot(one.teacher_weight, scale * one.profile_exact, color=colour, linewidth=1)
        right.errorbar(
            one.teacher_weight,
            scale * one.profile,
            scale * one.profile_se,
            label=f"$N$ = {one.n.item():,}",
            **look,
        )
    right.set(xlabel="teacher's weight $T_n$", ylabel=r"scaled mean force $\sqrt{N}\,\langle f_n\rangle/\nu$")
    right.legend(loc="upper left")
    style.letter([left, right])
    return figure
