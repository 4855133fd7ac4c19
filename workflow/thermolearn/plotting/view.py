"""Choose the part of a table that a figure shows, and say in words what is fixed and what is left out."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from thermolearn.core.errors import InputError, shown, suggestion
from thermolearn.core.parameter import COPY, is_sequence
from thermolearn.learning.parameters import BATCH_SIZE
from thermolearn.learning.teacher import TEACHER
from thermolearn.plotting.labels import equals, number, symbol

if TYPE_CHECKING:
    import xarray as xr

# Attributes of a narrowed coordinate: how many values it had, and whether the user chose those left.
_OUT_OF, _CHOSEN = "out_of", "chosen"
_MATCH_TOLERANCE = 1e-3  # relative; the four digits that a legend prints are enough to select a value
_CURVES_ON_REQUEST = 3  # where a figure has a series only because the user named one
# The optional parameters that change a steady state. A table has no coordinate for one at its default.
_DEFAULTS = {one.name: one.default for one in (*TEACHER, BATCH_SIZE)} | {"temperature": 1.0}


def evenly_spaced(values: Sequence[Any], limit: int) -> list[Any]:
    """At most `limit` values, evenly spread by position. They include both ends, or are the middle one."""
    count = min(limit, len(values))
    if count == 1:
        return [values[(len(values) - 1) // 2]]
    return [values[round(i * (len(values) - 1) / (count - 1))] for i in range(count)]


def position(values: Sequence[Any], wanted: Any) -> int | None:
    """The index of a value on an axis, or None if no value there is close to it."""
    if isinstance(values[0], str):
        return list(values).index(wanted) if wanted in list(values) else None
    try:
        distances = abs(np.asarray(values, float) - float(wanted))
    except (TypeError, ValueError):
        return None
    return int(distances.argmin()) if distances.min() <= _MATCH_TOLERANCE * abs(float(wanted)) else None


def check_choice(axes: Mapping[str, Sequence[Any]], x: Any, curves: Any, select: Any) -> None:
    """Refuse names and values that are not among the axes."""
    if not isinstance(select, Mapping):
        raise InputError(f"select = {shown(select)} cannot be used. Write, say, {{'k': [0.1, 1]}}.")
    numeric = [name for name, values in axes.items() if not isinstance(values[0], str)]
    for key, name in (("x", x), ("curves", curves)):
        if name is not None and name not in numeric:
            raise InputError(f"{key} = {shown(name)} is no axis of numbers here. {suggestion(name, numeric)}")
    if x is not None and x == curves:
        raise InputError(f"x and curves are both {x!r}. Name two different axes.")
    for name, wanted in select.items():
        if name not in axes:
            raise InputError(f"select: {shown(name)} is no axis here. {suggestion(name, axes)}")
        for value in listed(wanted) or [wanted]:
            if position(axes[name], value) is None:
                some = ", ".join(number(one) for one in evenly_spaced(axes[name], 8))
                raise InputError(f"select: {name} = {shown(value)} is not on that axis. It has {some}.")


def listed(given: Any) -> list[Any]:
    return list(given) if is_sequence(given) else [given]


def subset(data: "xr.Dataset", dim: str, kept: int | Sequence[int], **attrs: Any) -> "xr.Dataset":
    """Select by position like `isel`, and record the dimension's full length for `remarks`."""
    attrs[_OUT_OF] = data[dim].attrs.get(_OUT_OF, data.sizes[dim])
    return data.assign_coords({dim: data[dim].assign_attrs(attrs)}).isel({dim: kept})


def subsampled(data: "xr.Dataset", dim: str, limit: int) -> "xr.Dataset":
    """Keep at most `limit` evenly spread values of a dimension. Values that the user selected all stay."""
    if _CHOSEN in data[dim].attrs:
        return data
    return subset(data, dim, evenly_spaced(range(data.sizes[dim]), limit))


def selected(data: "xr.Dataset", select: Mapping[str, Any]) -> "xr.Dataset":
    """Keep the values that the user selected, as far as this table has them."""
    for dim in (dim for dim in select if dim in data.dims):
        found = {position(data[dim].values.tolist(), value) for value in listed(select[dim])}
        if kept := sorted(index for index in found if index is not None):
            data = subset(data, dim, kept, **{_CHOSEN: 1})
    return data


def missing_selections(data: "xr.Dataset", select: Mapping[str, Any]) -> list[str]:
    """A remark for each selected value that this table lacks, as when only the simulation has it."""
    return [
        f"the selected {symbol(data[dim])} = {value} is not in this table"
        for dim in select
        if dim in data.dims
        for value in listed(select[dim])
        if position(data[dim].values.tolist(), value) is None
    ]


def matching(table: "xr.Dataset", part: "xr.Dataset") -> "xr.Dataset | None":
    """Select `table` at the values that are fixed in `part` of another table. None if it lacks one."""
    for parameter, default in _DEFAULTS.items():
        if parameter in part.coords and parameter not in table.coords:
            table = table.assign_coords({parameter: default})
        elif parameter in table.coords and parameter not in part.coords:
            part = part.assign_coords({parameter: default})
    for name, fixed in part.coords.items():
        if fixed.ndim or name == COPY or name not in table.coords:
            continue
        index = position(np.atleast_1d(table[name]).tolist(), fixed.item())
        if index is None:
            return None
        table = table.isel({name: index}, missing_dims="ignore")
    return table


def remarks(data: "xr.Dataset") -> list[str]:
    """Phrases that say which values are fixed in a whole figure, and how many it leaves out."""
    phrases = []
    for name in sorted(map(str, data.coords), key=str.lower):  # xarray's own order varies between processes
        coordinate = data[name]
        total = coordinate.attrs.get(_OUT_OF, coordinate.size)
        fraction = f"{coordinate.size} of {total}" if total > coordinate.size else ""
        if name == "algorithm":
            if fraction:
                phrases.append(f"{fraction} algorithms")
        elif coordinate.size == 1 and name != COPY:
            phrases.append(equals(coordinate) + (f" ({fraction} values)" if fraction else ""))
        elif fraction:
            phrases.append(f"{fraction} values of {symbol(coordinate)}")
    return phrases


@dataclass(frozen=True)
class View:
    """`x` runs along the horizontal axis and `series` over the curves. Either is None if nothing varies."""

    data: "xr.Dataset"
    x: str | None
    series: str | None

    @property
    def series_in_formula(self) -> bool:
        """Whether the series is a parameter that only some of the algorithms have."""
        return COPY in self.data.coords and self.series in self.data[COPY].dims


# For `suitable`: heat is defined only where there is an equilibrium, at k > 0 and a temperature above 0.
WITH_HEAT = dict.fromkeys(("k", "temperature"), lambda values: values > 0)


def view(
    data: "xr.Dataset",
    x: str | None = None,
    curves: str | None = None,
    *,
    max_curves: int = 5,
    max_algorithms: int = 12,
    prefer: Sequence[str] = (),
    last: Collection[str] = (),
    keep: Collection[str] = (),
    suitable: Mapping[str, Callable[[np.ndarray], np.ndarray]] | None = None,
) -> View:
    """Choose the horizontal axis and the series of curves, and fix all other dimensions.

    Unless the user names them, the longest dimension is x, and up to `max_curves` values of the next longest
    make the curves. Ties go to the dimensions in `prefer`. With `max_curves=1` there is a series only if the
    user asks for one.

    The dimensions in `keep` stay whole, those in `last` are fixed at their last value, and the others at
    their middle one. A test in `suitable` limits that choice to values at which there is something to show.
    """
    if x and x not in data.dims:
        data = data.expand_dims(x)
    if "algorithm" in data.dims and _CHOSEN not in data.algorithm.attrs:
        data = subset(data, "algorithm", range(min(max_algorithms, data.sizes["algorithm"])))
    free = [str(dim) for dim in data.dims if dim != "algorithm" and dim not in keep]
    varied = [dim for dim in dict.fromkeys([*prefer, *free]) if dim in free and data.sizes[dim] > 1]
    ranked = sorted((dim for dim in varied if dim not in (x, curves)), key=lambda dim: -data.sizes[dim])
    chosen = [dim for dim in ranked if _CHOSEN in data[dim].attrs]
    ranked = [dim for dim in ranked if dim not in last]
    x = x or next(iter(ranked), None)
    candidates = [curves, *chosen, *(ranked if max_curves > 1 else ())]
    series = next((dim for dim in candidates if dim in varied and dim != x), None)
    if x is None:
        x, series = series, None
    if series:
        data = subsampled(data, series, max_curves if max_curves > 1 else _CURVES_ON_REQUEST)
    for dim in (dim for dim in free if dim not in (x, series)):
        indices = list(range(data.sizes[dim]))
        if suitable and dim in suitable:
            indices = np.flatnonzero(suitable[dim](data[dim].values)).tolist() or indices
        data = subset(data, dim, -1 if dim in last else evenly_spaced(indices, 1)[0])
    return View(data, x, series)
