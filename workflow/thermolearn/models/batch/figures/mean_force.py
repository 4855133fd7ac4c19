"""The figure of the mean learning force."""

import numpy as np
import xarray as xr

from thermolearn.plotting import marks
from thermolearn.plotting.colours import INK, MARKERS, RED, shades
from thermolearn.plotting.drawing import Holds, drawing
from thermolearn.plotting.sheet import Sheet, panels
from thermolearn.plotting.words import equals, label


@drawing(force=Holds("n", "force_exact"))
def force(force: xr.Dataset) -> Sheet:
    """The mean Hebbian force (42) against the number of weights, and against the teacher's weight."""
    figure, (left, right) = panels(2)
    measured = "measured"
    if "exponent" in force:
        measured += rf", exponent ${force.exponent.item():.3f} \pm {force.exponent_se.item():.3f}$"
    figure.key(measured, **marks.points(left, force.n, force.force, force.force_se, color=RED, marker="P"))
    look = marks.line(left, force.n, force.force_exact, color=INK, linewidth=0.8)
    figure.key(r"$(2/\pi)\,\arcsin(1/\sqrt{N})$", **look)
    left.set(xscale="log", yscale="log", xlabel=label(force.n))
    left.set_ylabel(r"mean force $\langle f_n\,\mathrm{sgn}\,T_n\rangle/\nu$")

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
        look = marks.points(
            right, weight, scale * one.profile, scale * one.profile_se, color=colour, marker=marker
        )
        figure.key(equals(one.n), **look | {"linestyle": "-", "linewidth": 0.8})
    right.set(xlabel="teacher's weight $T_n$", ylabel=r"scaled mean force $\sqrt{N}\,\langle f_n\rangle/\nu$")
    if len(shown) < force.n.size:
        figure.remarks.append(f"(b) shows {len(shown)} of {force.n.size} values of $N$")
    return figure
