"""A committee over time, with simulated runs."""

from collections.abc import Iterator
from typing import Any

import xarray as xr

from thermolearn.models.committee.figures.shared import (
    committee_view,
    curves_in,
    describe,
    parts_along,
    without_matrices,
)
from thermolearn.plotting import marks
from thermolearn.plotting.colours import (
    BLUE,
    MARKERS,
    RED,
    shades,
)
from thermolearn.plotting.curves import means
from thermolearn.plotting.drawing import Holds, drawing
from thermolearn.plotting.sheet import Sheet, panels
from thermolearn.plotting.view import View, matching, thinned, view
from thermolearn.plotting.words import QUANTITIES, equals


@drawing(course=Holds("t", "phase", "path_cost"), ensemble=Holds("t", "n", "specialisation", "heat"))
def cost_course(
    course: xr.Dataset, ensemble: xr.Dataset | None = None, *, curves: str | None = None
) -> Sheet:
    """A committee's error, information and costs over time, with simulated runs if there are any."""
    shown = committee_view(course, "t", curves, most=4)
    figure, (error, information, path_cost, closure_cost) = panels(4, sharex=True)
    describe(figure, shown.data)
    for row, words, colour in curves_in(shown):
        look = marks.line(error, row.t, row.error, color=colour)
        figure.key(words or r"$N\to\infty$", **look)
        marks.line(information, row.t, row.weight_information, color=colour)
        marks.line(path_cost, row.t, row.path_cost, color=colour)
        marks.line(closure_cost, row.t, row.entropy_change + row.excess_heat, color=colour)
    for runs, words, look in _simulated(shown, ensemble) if ensemble else ():
        for ax, name in ((error, "error"), (information, "weight_information")):
            drawn = marks.points(ax, runs.t_simulated, runs[name], runs[f"{name}_se"], **look, **marks.OPEN)
        figure.key(words, **drawn)
    names = (
        QUANTITIES["error"],
        "weight information $I_G$ (nat)",
        r"path cost $\Sigma_W$ (nat)",
        r"closure's cost $\Sigma$ (nat)",
    )
    for ax, name in zip(figure.panels, names, strict=True):
        marks.horizontal(ax, shown.data.t)
        ax.set_ylabel(name)
    if (shown.data.error > 0).any() and not (shown.data.error <= 0).any():
        error.set_yscale("log")
    return figure


def _simulated(shown: View, ensemble: xr.Dataset) -> Iterator[tuple[xr.Dataset, str, dict[str, Any]]]:
    """The runs that belong to each curve. Runs from a seed of their own belong to no curve of one seed.

    They are coloured by size instead, the largest like the smallest seed, since 1/√N takes the seed's part.
    """
    ensemble = thinned(means(without_matrices(ensemble)), "n", 3)
    by_size = shown.series == "R0" and "R0" not in ensemble.dims
    whole = View(shown.data.isel(R0=0), "t", None) if by_size else shown
    for i, (row, words, colour) in enumerate(curves_in(whole)):
        own_seed = "R0" not in ensemble.dims
        if (runs := matching(ensemble, row.drop_vars("R0", errors="ignore") if own_seed else row)) is None:
            continue
        runs = view(runs, "t", most=1, keep=["n"]).data
        seed = equals(runs.R0) if "R0" in runs.coords and (own_seed or shown.series != "R0") else ""
        sizes = list(parts_along(runs, "n"))
        colours = (
            shades(len(sizes), (BLUE, RED)[i] if words else None)[::-1] if by_size else [colour] * len(sizes)
        )
        for (part, size), shade, marker in zip(sizes, colours, MARKERS, strict=False):
            yield part, ", ".join(filter(None, (words, size, seed))), {"color": shade, "marker": marker}
