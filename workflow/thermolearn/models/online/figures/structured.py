"""Where structured inputs break the paper's bound, and the bound that holds instead."""

import numpy as np
import xarray as xr

from thermolearn.models.online.figures.tables import long_time, online_view
from thermolearn.plotting import marks
from thermolearn.plotting.colours import DOTTED, INK, SHADE
from thermolearn.plotting.curves import curves_of
from thermolearn.plotting.drawing import drawing
from thermolearn.plotting.sheet import Sheet, panels
from thermolearn.plotting.words import QUANTITIES


@drawing(efficiency=long_time("information_bound"))
def information_bound(efficiency: xr.Dataset, *, x: str | None = None, curves: str | None = None) -> Sheet:
    """With a spectrum: label over weight information, and the efficiency. The paper has both below 1."""
    shown = online_view(efficiency, x, curves, most=1)
    figure, (left, right) = panels(2, sharex=True)
    figure.describe(shown.data)
    for curve in curves_of(shown):
        row = curve.data
        along = row[shown.x].values if shown.x else [curve.title]
        I_G = row.weight_information.where((row.status != "runaway") & (row.weight_information > 0))
        figure.key(curve.label, **marks.line(left, along, row.information / I_G, **curve.look))
        marks.line(left, along, row.information_bound / I_G, color=curve.colour, linestyle=DOTTED)
        marks.line(right, along, row.efficiency.where(row.status != "runaway"), **curve.look)
        if (failed := np.atleast_1d(~row.closure_ok & row.excess_heat.notnull())).any():
            right.plot(np.asarray(along)[failed], np.atleast_1d(row.efficiency)[failed], "x", color=INK)
            figure.explain("closure fails", marker="x", linestyle="none")
    figure.explain(r"the bound that holds, $\frac{4}{\pi^2}\langle\lambda I_m\rangle/L$", linestyle=DOTTED)
    figure.area_key("ruled out for the paper's inputs", color=SHADE)
    if (shown.data.status == "runaway").any():
        figure.remarks.append("left out where weights run away")
    for ax, words in ((left, r"$I(\sigma_T:\sigma)\,/\,I_G$"), (right, QUANTITIES["efficiency"])):
        bottom, top = min(0, ax.get_ylim()[0]), max(1.15, ax.get_ylim()[1])
        ax.axhspan(1, top, color=SHADE, alpha=0.6, linewidth=0, zorder=0)
        ax.set(ylabel=words, ylim=(bottom, top))
        if shown.x:
            marks.horizontal(ax, shown.data[shown.x])
    return figure
