"""The figure that shows where structured inputs break the paper's bound, and which bound holds instead."""

import numpy as np
import xarray as xr

from thermolearn.learning import statuses
from thermolearn.models.online.figures.tables import (
    closure_fails,
    long_time_table,
    measure_in,
    note_substitute,
    online_view,
)
from thermolearn.plotting import marks
from thermolearn.plotting.colours import BLACK, DOTTED, LIGHT_GREY
from thermolearn.plotting.curves import curves_of
from thermolearn.plotting.drawing import drawing
from thermolearn.plotting.figure import StyledFigure
from thermolearn.plotting.labels import QUANTITIES
from thermolearn.plotting.layout import panels


@drawing(efficiency=long_time_table("information_bound"))
def information_bound(
    efficiency: xr.Dataset, *, x: str | None = None, curves: str | None = None, measure: str | None = None
) -> StyledFigure:
    """The ratio I/I_G and the efficiency for inputs with a spectrum. The paper has both below 1."""
    shown = online_view(efficiency, x, curves, max_curves=1)
    figure, (left, right) = panels(2, sharex=True)
    figure.describe(shown.data)
    note_substitute(figure, measure, drawn := measure_in(shown.data, measure))
    for curve in curves_of(shown):
        row = curve.data
        x_values = row[shown.x].values if shown.x else [curve.title]
        I_G = row.weight_information.where((row.status != statuses.RUNAWAY) & (row.weight_information > 0))
        figure.legend_line(curve.label, **marks.line(left, x_values, row.information / I_G, **curve.props))
        marks.line(left, x_values, row.information_bound / I_G, color=curve.colour, linestyle=DOTTED)
        values = np.atleast_1d(row[drawn.efficiency].where(row.status != statuses.RUNAWAY))
        marks.line(right, x_values, values, **curve.props)
        if (np.isnan(values) & (row.status.values != statuses.RUNAWAY)).any():
            figure.legend_note(f"gap: no {drawn.adjective} cost", linestyle="none")
        if (failed := closure_fails(row, drawn.efficiency)).any():
            right.plot(np.asarray(x_values)[failed], values[failed], "x", color=BLACK)
            figure.legend_note("closure fails", marker="x", linestyle="none")
    formula = "" if "classes" in efficiency.coords else r", $\frac{4}{\pi^2}\langle\lambda I_m\rangle/L$"
    figure.legend_note(f"the bound that holds{formula}", linestyle=DOTTED)
    figure.legend_patch("ruled out for the paper's inputs", color=LIGHT_GREY)
    if (shown.data.status == statuses.RUNAWAY).any():
        figure.remarks.append("left out where weights run away")
    for ax, text in ((left, r"$I(\sigma_T:\sigma)\,/\,I_G$"), (right, QUANTITIES[drawn.efficiency])):
        bottom, top = min(0, ax.get_ylim()[0]), max(1.15, ax.get_ylim()[1])
        ax.axhspan(1, top, color=LIGHT_GREY, alpha=0.6, linewidth=0, zorder=0)
        ax.set(ylabel=text, ylim=(bottom, top))
        if shown.x:
            marks.set_x_axis(ax, shown.data[shown.x])
    return figure
