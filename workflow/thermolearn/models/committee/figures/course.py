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

_LABELS = {
    "error": QUANTITIES["error"],
    "specialisation": "specialisation $d$",  # only in the room of a cost that is undefined
    "weight_information": "weight information $I_G$ (nat)",
    "path_cost": r"path cost $\Sigma_W$ (nat)",
    "cost": r"closure's cost $\Sigma$ (nat)",
}


@drawing(course=Holds("t", "phase", "path_cost"), ensemble=Holds("t", "n", "specialisation", "heat"))
def cost_course(
    course: xr.Dataset, ensemble: xr.Dataset | None = None, *, curves: str | None = None
) -> Sheet:
    """A committee's error, information and costs over time, with simulated runs if there are any."""
    shown = committee_view(course, "t", curves, most=4)
    names = [name for name in _LABELS if name == "error" or _with_cost(shown.data)[name].notnull().any()]
    if len(names) == len(_LABELS):
        names.remove("specialisation")
    figure, axes = panels(len(names), sharex=True)
    describe(figure, shown.data)
    for i, (row, words, colour) in enumerate(curves_in(shown)):
        for ax, name in zip(axes, names, strict=True):
            look = marks.line(ax, row.t, _with_cost(row)[name], color=colour)
        figure.key(words or r"$N\to\infty$", **look)
        marks.flag(axes[0], row.t, row.status.where(row.error.isnull(), "ok"), colour, i)
    for runs, words, look in _simulated(shown, ensemble) if ensemble else ():
        for ax, name in zip(axes, names, strict=True):
            if name in runs:
                marks.points(ax, runs.t_simulated, runs[name], runs[f"{name}_se"], **look, **marks.OPEN)
        figure.key(words, linestyle="none", **look, **marks.OPEN)
    if ensemble and means(without_matrices(ensemble)).runs_stopped.any():
        figure.remarks.append("no mean is drawn once a run has run away")
    for ax, name in zip(axes, names, strict=True):
        marks.horizontal(ax, shown.data.t)
        ax.set_ylabel(_LABELS[name])
    if not (shown.data.error <= 0).any():
        axes[0].set_yscale("log")
    return figure


def _with_cost(course: xr.Dataset) -> xr.Dataset:
    return course.assign(cost=course.entropy_change + course.excess_heat)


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
