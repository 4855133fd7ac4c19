"""What ensembles of simulated runs show: their heat, and how they approach the theory as N grows."""

from dataclasses import replace
from typing import Any

import numpy as np
import xarray as xr

from thermolearn.models.online.figures.tables import ENSEMBLE, online_view
from thermolearn.plotting import marks
from thermolearn.plotting.colours import DASHES
from thermolearn.plotting.curves import curves_of
from thermolearn.plotting.drawing import Holds, drawing
from thermolearn.plotting.sheet import Sheet, matrix, panels
from thermolearn.plotting.view import thinned
from thermolearn.plotting.words import QUANTITIES, equals, label

_SYMBOLS = {"Q": "$Q$", "R": "$R$", "error": r"$\epsilon$"}


@drawing(ensemble=Holds(*ENSEMBLE, "n", "housekeeping_heat"))
def heat(ensemble: xr.Dataset, *, curves: str | None = None) -> Sheet:
    """The total and the excess heat over time, and the efficiencies (18) and (38) that they give."""
    shown = online_view(ensemble.sel(t=ensemble.t > 0), "t", curves, most=1, keep=["n"])
    shown = replace(shown, data=thinned(shown.data, "n", 3))
    figure, (total, excess, total_efficiency, efficiency) = panels(4, sharex=True)
    figure.describe(shown.data)
    for curve in curves_of(shown):
        figure.area_key(curve.label, color=curve.colour)
        for i, dashes in zip(reversed(range(curve.data.sizes["n"])), DASHES, strict=False):
            row, look = curve.data.isel(n=i), {"color": curve.colour, "linestyle": dashes}
            marks.line(total, row.t, row.heat, **look)
            band = row.heat - row.heat_se, row.heat + row.heat_se
            total.fill_between(row.t, *band, color=curve.colour, alpha=0.25, linewidth=0)
            marks.line(total_efficiency, row.t, row.total_efficiency, **look)
        row = curve.data.isel(n=-1)
        rings: dict[str, Any] = {"marker": "o", "markersize": 2.5, "linestyle": "none", **marks.OPEN}
        total.plot(row.t, row.housekeeping_heat, color=curve.colour, markevery=1 + row.t.size // 25, **rings)
        marks.line(excess, row.t, row.excess_heat, color=curve.colour)
        marks.line(efficiency, row.t, row.efficiency, color=curve.colour)
    for n, dashes in zip(shown.data.n[::-1], DASHES, strict=False):
        figure.key(equals(n), linestyle=dashes)
    figure.key("housekeeping part", **rings)
    total.set(title="simulated", ylabel="total heat per weight ($k_BT$)")
    total.set_yscale("log" if (shown.data.heat > 0).all() else "linear")
    total_efficiency.set(title="with the total heat", ylabel=r"efficiency $\eta$")
    total_efficiency.set_yscale("log" if (shown.data.total_efficiency > 0).all() else "linear")
    excess.set(title="theory, for any large $N$", ylabel="excess heat per weight ($k_BT$)")
    efficiency.set(title="with the excess heat", ylabel=QUANTITIES["efficiency"])
    for ax in figure.panels:
        ax.set(xscale="log", xlabel=label(ensemble.t))
    return figure


@drawing(ensemble=Holds(*ENSEMBLE, "n", "error_exponent"))
def finite_size(ensemble: xr.Dataset, *, curves: str | None = None) -> Sheet:
    """Means and spreads of Q, R and the error against N, with fitted powers."""
    shown = online_view(ensemble, "n", curves, most=1, last=["t"])
    figure, (top, bottom) = matrix(2, 3, aspect=0.85, sharey=False)
    figure.describe(shown.data)
    for mean, spread, y in zip(top, bottom, _SYMBOLS, strict=True):
        for i, curve in enumerate(curves_of(shown)):
            row, look = curve.data, curve.look | marks.OPEN
            figure.key(curve.label, **marks.points(mean, row.n, row[y], row[f"{y}_se"], **look))
            mean.axhline(float(row[f"{y}_theory"]), color=curve.colour, linewidth=0.8)
            sd, power, log_n = row[f"{y}_spread"], float(row[f"{y}_exponent"]), np.log(row.n)
            marks.points(spread, row.n, sd, sd / np.sqrt(2 * (ensemble.runs - 1)), **look)
            fit = np.exp(np.log(sd).mean() + power * (log_n - log_n.mean()))
            spread.plot(row.n, fit, color=curve.colour, linewidth=0.8)
            words = f"{power:.2f} ± {float(row[f'{y}_exponent_se']):.2f}".replace("-", "−")
            corner: Any = {
                "xycoords": "axes fraction",
                "textcoords": "offset fontsize",
                "ha": "right",
                "va": "top",
            }
            spread.annotate(words, (1, 1), (0, -1.15 * i), color=curve.colour, **corner)
        mean.set(xscale="log", xlabel=label(ensemble.n), ylabel=QUANTITIES[y])
        spread.set(xlabel=label(ensemble.n), ylabel=f"standard deviation of {_SYMBOLS[y]}")
        if (shown.data[f"{y}_spread"] > 0).any():
            spread.set_yscale("log")
            spread.set_ylim(top=3 * spread.get_ylim()[1])  # room for the exponents
    figure.key(r"$N\to\infty$, or a fitted power", linewidth=0.8)
    return figure
