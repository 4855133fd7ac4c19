"""Select and label the parts of a committee's table that a figure shows."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

import xarray as xr

from thermolearn.learning import statuses
from thermolearn.learning.measures import PATH, Measure, first_available
from thermolearn.plotting.colours import BLUE, GREEN, ORANGE, PURPLE, RED, SKY, shades
from thermolearn.plotting.figure import StyledFigure
from thermolearn.plotting.labels import equals
from thermolearn.plotting.view import WITH_HEAT, View, view

# The variables by which a table of long-time values is recognised.
FINAL_STATE = ("phase", "other_phase", "path_cost", "closure_ok")
_MATRICES = ("student", "other_student", "teacher")
_WITHOUT_EFFICIENCY = (statuses.NO_COST, statuses.NO_GAIN, statuses.NO_POTENTIAL, statuses.ZERO_TEMPERATURE)
# The parameters that are words, and how a label puts each value. A figure shows all that a table has.
WORDS = {
    "activation": {"erf": "erf", "relu": "ReLU", "linear": "linear"},
    "second_layer": {"fixed": "fixed second layer", "trained": "trained second layer"},
    "start": {"graded": "graded start", "plain": "plain start"},
}
HUES = (BLUE, RED, GREEN, PURPLE, ORANGE, SKY)


def without_matrices(table: xr.Dataset) -> xr.Dataset:
    """Drop the matrices of overlaps, and the dimension `teachers` if it only says "matched"."""
    table = table.drop_dims(_MATRICES, errors="ignore")
    return table.isel(teachers=0) if "teachers" in table.dims and table.teachers.dtype.kind in "OU" else table


def measure_of(table: xr.Dataset, wanted: str | None) -> Measure:
    """By default the true cost if every cell can have it, and else the path cost."""
    is_mixed = "exact_status" in table and (table.exact_status == statuses.NOT_BUILT_FOR_HIDDEN_UNITS).any()
    return first_available(table, wanted or (PATH.name if is_mixed else None))


def cost_of(table: xr.Dataset, measure: Measure) -> xr.DataArray:
    return table.entropy_change + table[measure.heat] if measure.heat else table.path_cost


def stability(cells: xr.Dataset) -> xr.DataArray:
    """The status of each cell's state, also where the table's says why there is no efficiency."""
    stable = xr.where(cells.other_phase == "none", statuses.STEADY, statuses.MULTISTABLE)
    return cells.status.where(~cells.status.isin(_WITHOUT_EFFICIENCY), stable)


def describe(figure: StyledFigure, shown: xr.Dataset) -> None:
    """As `StyledFigure.describe`, with the usual names of the `WORDS`, and M = K for matched teachers."""
    for name in (name for name in WORDS if name in shown.coords and shown[name].size == 1):
        figure.remarks.append(WORDS[name][shown[name].item()])
        shown = shown.drop_vars(name)
    if shown.teachers.dtype.kind in "OU":
        figure.remarks.append("$M = K$")
        shown = shown.drop_vars("teachers")
    figure.describe(shown)


def parts_along(data: xr.Dataset, dim: str | None) -> Iterator[tuple[xr.Dataset, str]]:
    """Yield each slice along a dimension with its label, or the whole data if it lacks that dimension."""
    if dim is None or dim not in data.dims:
        yield data, ""
        return
    for i in range(data.sizes[dim]):
        part = data.isel({dim: i})
        yield part, WORDS[dim][part[dim].item()] if dim in WORDS else equals(part[dim])


def parts_over(data: xr.Dataset, dims: Iterable[str | None]) -> list[tuple[xr.Dataset, str]]:
    """The same over several dimensions, with the labels joined."""
    parts = [(data, "")]
    for dim in dims:
        parts = [(one, joined(text, more)) for part, text in parts for one, more in parts_along(part, dim)]
    return parts


def joined(*texts: str) -> str:
    return ", ".join(filter(None, texts))


def committee_curves(shown: View) -> list[tuple[xr.Dataset, str, str]]:
    """The data, label and colour of a curve for each choice of the `WORDS` and each value of the series."""
    curves = []
    for (part, words), hue in zip(parts_over(shown.data, WORDS), itertools.cycle(HUES)):
        rows = list(parts_along(part, shown.series))
        colours = shades(len(rows), hue if words or len(rows) == 1 else None)
        for (row, setting), colour in zip(rows, colours, strict=True):
            curves.append((row, joined(words, setting), colour))
    return curves


def committee_view(
    table: xr.Dataset, x: str | None, curves: str | None, keep: tuple[str, ...] = (), **more: Any
) -> View:
    """A view that keeps all values of the `WORDS`. If no parameter varies, ν is the horizontal axis."""
    table, keep = without_matrices(table), (*WORDS, *keep)
    shown = view(table, x, curves, keep=keep, suitable=WITH_HEAT, **more)
    return shown if shown.x else view(table, "nu", curves, keep=keep, suitable=WITH_HEAT, **more)
