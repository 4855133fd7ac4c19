"""The parts of a committee's table that a figure shows, and their names."""

from collections.abc import Iterator
from typing import Any

import xarray as xr

from thermolearn.plotting.colours import (
    BLUE,
    RED,
    shades,
)
from thermolearn.plotting.sheet import Sheet
from thermolearn.plotting.view import WITH_HEAT, View, view
from thermolearn.plotting.words import equals

ENDS = ("phase", "other_phase", "path_cost")
_MATRICES = ("student", "other_student", "teacher")
_ACTIVATIONS = {"erf": "erf", "relu": "ReLU"}


def without_matrices(table: xr.Dataset) -> xr.Dataset:
    table = table.drop_dims(_MATRICES, errors="ignore")
    return table.isel(teachers=0) if "teachers" in table.dims and table.teachers.dtype.kind in "OU" else table


def describe(sheet: Sheet, shown: xr.Dataset) -> None:
    """As `Sheet.describe`, with the activation's usual name, and M = K for teachers that are matched."""
    if "activation" in shown.coords and shown.activation.size == 1:
        sheet.remarks.append(_ACTIVATIONS[shown.activation.item()])
        shown = shown.drop_vars("activation")
    if shown.teachers.dtype.kind in "OU":
        sheet.remarks.append("$M = K$")
        shown = shown.drop_vars("teachers")
    sheet.describe(shown)


def parts_along(data: xr.Dataset, dim: str | None) -> Iterator[tuple[xr.Dataset, str]]:
    """Each part of the data along a dimension, with its value in words; the whole, if it has none."""
    if dim is None or dim not in data.dims:
        yield data, ""
        return
    for i in range(data.sizes[dim]):
        part = data.isel({dim: i})
        yield part, _ACTIVATIONS[part.activation.item()] if dim == "activation" else equals(part[dim])


def curves_in(shown: View) -> list[tuple[xr.Dataset, str, str]]:
    """The data, the words and the colour of a curve for each activation and each value of the series."""
    curves = []
    for (part, activation), hue in zip(parts_along(shown.data, "activation"), (BLUE, RED), strict=False):
        rows = list(parts_along(part, shown.series))
        colours = shades(len(rows), hue if activation or len(rows) == 1 else None)
        for (row, setting), colour in zip(rows, colours, strict=True):
            curves.append((row, ", ".join(filter(None, (activation, setting))), colour))
    return curves


def committee_view(
    table: xr.Dataset, x: str | None, curves: str | None, keep: tuple[str, ...] = (), **more: Any
) -> View:
    """Activations are never an axis, and ν is the horizontal one if nothing varies."""
    table, keep = without_matrices(table), ("activation", *keep)
    shown = view(table, x, curves, keep=keep, suitable=WITH_HEAT, **more)
    return shown if shown.x else view(table, "nu", curves, keep=keep, suitable=WITH_HEAT, **more)
