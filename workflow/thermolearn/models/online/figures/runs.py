"""Figures of ensembles of simulated runs: their heat, and how they approach the theory as N grows."""

from dataclasses import replace
from typing import Any

import numpy as np
import xarray as xr

from thermolearn.models.online.figures.tables import ENSEMBLE, measure_in, note_substitute, online_view
from thermolearn.plotting import marks
from thermolearn.plotting.colours import DASHES
from thermolearn.plotting.curves import curves_of
from thermolearn.plotting.drawing import TableWith, drawing
from thermolearn.plotting.figure import StyledFigure
from thermolearn.plotting.labels import QUANTITIES, equals, label
from thermolearn.plotting.layout import panel_grid, panels
from thermolearn.plotting.view import subsampled

_MAX_SIZES = 3  # each N has its own line style
_MAX_RINGS = 25  # more would overlap
_SYMBOLS = {"Q": "$Q$", "R": "$R$", "error": r"$\epsilon$"}


@drawing(ensemble=TableWith(*ENSEMBLE, "n", "housekeeping_heat_closure"))
def heat(ensemble: xr.Dataset, *, curves: str | None = None, measure: str | None = None) -> StyledFigure:
    """The total and the excess heat over time, and the efficiencies (18) and (38) that they give."""
    shown = online_view(ensemble.sel(t=ensemble.t > 0), "t", curves, max_curves=1, keep=["n"])
    shown = replace(shown, data=subsampled(shown.data, "n", _MAX_SIZES))
    figure, (total, excess, total_efficiency, efficiency) = panels(4, sharex=True)
    figure.describe(shown.data)
    # The path cost has no excess heat and is not in this table, so the measure is one of the other two.
    note_substitute(figure, measure, drawn := measure_in(shown.data, measure))
    excess_heat, housekeeping_heat = f"excess_heat{drawn.suffix}", f"housekeeping_heat{drawn.suffix}"
    for curve in curves_of(shown):
        figure.legend_patch(curve.label, color=curve.colour)
        for i, dashes in zip(reversed(range(curve.data.sizes["n"])), DASHES, strict=False):
            row, props = curve.data.isel(n=i), {"color": curve.colour, "linestyle": dashes}
            marks.line(total, row.t, row.heat, **props)
            marks.band(total, row.t, row.heat, row.heat_se, curve.colour)
            marks.line(total_efficiency, row.t, row.total_efficiency, **props)
        row = curve.data.isel(n=-1)
        rings: dict[str, Any] = {"marker": "o", "markersize": 2.5, "linestyle": "none", **marks.OPEN_MARKER}
        total.plot(
            row.t, row[housekeeping_heat], color=curve.colour, markevery=1 + row.t.size // _MAX_RINGS, **rings
        )
        marks.line(excess, row.t, row[excess_heat], color=curve.colour)
        marks.line(efficiency, row.t, row[drawn.efficiency], color=curve.colour)
    for n, dashes in zip(shown.data.n[::-1], DASHES, strict=False):
        figure.legend_line(equals(n), linestyle=dashes)
    figure.legend_line("housekeeping part", **rings)
    total.set(title="simulated", ylabel="total heat $\\Delta Q$ ($k_BT$)")
    total.set_yscale("log" if (shown.data.heat > 0).all() else "linear")
    total_efficiency.set(title="with the total heat", ylabel=r"total efficiency $\eta$")
    total_efficiency.set_yscale("log" if (shown.data.total_efficiency > 0).all() else "linear")
    excess.set(title="theory, for any large $N$", ylabel=QUANTITIES[excess_heat])
    efficiency.set(title="with the excess heat", ylabel=QUANTITIES[drawn.efficiency])
    for ax in figure.panels:
        ax.set(xscale="log", xlabel=label(ensemble.t))
    return figure


@drawing(ensemble=TableWith(*ENSEMBLE, "n", "error_exponent"))
def finite_size(ensemble: xr.Dataset, *, curves: str | None = None) -> StyledFigure:
    """Means and spreads of Q, R and the error against N, with fitted powers."""
    shown = online_view(ensemble, "n", curves, max_curves=1, last=["t"])
    figure, (top, bottom) = panel_grid(2, 3, aspect=0.85, sharey=False)
    figure.describe(shown.data)
    for mean, spread, y in zip(top, bottom, _SYMBOLS, strict=True):
        for i, curve in enumerate(curves_of(shown)):
            row, props = curve.data, curve.props | marks.OPEN_MARKER
            figure.legend_line(curve.label, **marks.errorbars(mean, row.n, row[y], row[f"{y}_se"], **props))
            mean.axhline(float(row[f"{y}_theory"]), color=curve.colour, linewidth=0.8)
            sd, power, log_n = row[f"{y}_spread"], float(row[f"{y}_exponent"]), np.log(row.n)
            sd_error = sd / np.sqrt(2 * (ensemble.attrs["runs"] - 1))  # for Gaussian fluctuations
            marks.errorbars(spread, row.n, sd, sd_error, **props)
            fit = np.exp(np.log(sd).mean() + power * (log_n - log_n.mean()))
            spread.plot(row.n, fit, color=curve.colour, linewidth=0.8)
            text = f"{power:.2f} ± {float(row[f'{y}_exponent_se']):.2f}".replace("-", "−")
            corner: Any = {
                "xycoords": "axes fraction",
                "textcoords": "offset fontsize",
                "ha": "right",
                "va": "top",
            }
            spread.annotate(text, (1, 1), (0, -1.15 * i), color=curve.colour, **corner)
        mean.set(xscale="log", xlabel=label(ensemble.n), ylabel=QUANTITIES[y])
        spread.set(xlabel=label(ensemble.n), ylabel=f"standard deviation of {_SYMBOLS[y]}")
        if (shown.data[f"{y}_spread"] > 0).any():
            spread.set_yscale("log")
            spread.set_ylim(top=3 * spread.get_ylim()[1])  # room for the exponents
    figure.legend_line(r"$N\to\infty$, or a fitted power", linewidth=0.8)
    return figure
