"""The figure of the mean learning force."""

import numpy as np
import xarray as xr

from thermolearn.plotting import marks
from thermolearn.plotting.colours import BLACK, MARKERS, RED, shades
from thermolearn.plotting.drawing import TableWith, drawing
from thermolearn.plotting.figure import StyledFigure
from thermolearn.plotting.labels import equals, label
from thermolearn.plotting.layout import panels


@drawing(force=TableWith("n", "force_exact"))
def force(force: xr.Dataset) -> StyledFigure:
    """The mean Hebbian force (42) against the number of weights, and against the teacher's weight."""
    figure, (left, right) = panels(2)
    measured = "measured"
    if "exponent" in force:
        measured += rf", exponent ${force.exponent.item():.3f} \pm {force.exponent_se.item():.3f}$"
    figure.legend_line(
        measured, **marks.errorbars(left, force.n, force.force, force.force_se, color=RED, marker="P")
    )
    props = marks.line(left, force.n, force.force_exact, color=BLACK, linewidth=0.8)
    figure.legend_line(r"$(2/\pi)\,\arcsin(1/\sqrt{N})$", **props)
    left.set(xscale="log", yscale="log", xlabel=label(force.n))
    left.set_ylabel(r"mean force $\langle f_n\,\mathrm{sgn}\,T_n\rangle/\nu$")

    # The profile changes most at small N, so the sizes shown are the first two, an early one and the last.
    last = force.n.size - 1
    shown = sorted({0, min(1, last), last // 3, last})
    for i, colour, marker in zip(shown, shades(len(shown)), MARKERS, strict=False):
        one = force.isel(n=i)
        weight, scale = one.teacher_weight.values, np.sqrt(one.n.item())
        if one.n == 1:  # a single weight follows the sign of the teacher's
            right.plot(
                [np.nanmin(weight), 0, 0, np.nanmax(weight)], [-1, -1, 1, 1], color=colour, linewidth=0.8
            )
        else:
            right.plot(weight, scale * one.profile_exact, color=colour, linewidth=0.8)
        props = marks.errorbars(
            right, weight, scale * one.profile, scale * one.profile_se, color=colour, marker=marker
        )
        figure.legend_line(equals(one.n), **props | {"linestyle": "-", "linewidth": 0.8})
    right.set(xlabel="teacher's weight $T_n$", ylabel=r"scaled mean force $\sqrt{N}\,\langle f_n\rangle/\nu$")
    if len(shown) < force.n.size:
        figure.remarks.append(f"(b) shows {len(shown)} of {force.n.size} values of $N$")
    return figure
