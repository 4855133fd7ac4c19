"""Choose the part of a table that a figure shows, and say in words what is fixed and what is left out."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from thermolearn.core.errors import InputError, shown, suggestion
from thermolearn.core.parameter import COPY, is_sequence
from thermolearn.plotting.words import equals, number, symbol

if TYPE_CHECKING:
    import xarray as xr

# Attributes of a narrowed coordinate: how many values it had, and whether the user chose those left.
_OUT_OF, _CHOSEN = "out_of", "chosen"
_CLOSE = 1e-3


def spaced(values: Sequence[Any], most: int) -> list[Any]:
    """At most that many values, evenly spread by position: both ends, or the middle one alone."""
    count = min(most, len(values))
    if count == 1:
        return [values[(len(values) - 1) // 2]]
    return [values[round(i * (len(values) - 1) / (count - 1))] for i in range(count)]


def position(values: Sequence[Any], wanted: Any) -> int | None:
    """Where a value lies on an axis. The four digits that a legend prints are enough to find it."""
    if isinstance(values[0], str):
        return list(values).index(wanted) if wanted in list(values) else None
    try:
        distances = abs(np.asarray(values, float) - float(wanted))
    except (TypeError, ValueError):
        return None
    return int(distances.argmin()) if distances.min() <= _CLOSE * abs(float(wanted)) else None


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
                some = ", ".join(number(one) for one in spaced(axes[name], 8))
                raise InputError(f"select: {name} = {shown(value)} is not on that axis. It has {some}.")


def listed(given: Any) -> list[Any]:
    return list(given) if is_sequence(given) else [given]


def narrowed(data: "xr.Dataset", dim: str, kept: int | Sequence[int], **attrs: Any) -> "xr.Dataset":
    """`isel` that remembers how much was left out, for `remarks`."""
    attrs[_OUT_OF] = data[dim].attrs.get(_OUT_OF, data.sizes[dim])
    return data.assign_coords({dim: data[dim].assign_attrs(attrs)}).isel({dim: kept})


def thinned(data: "xr.Dataset", dim: str, most: int) -> "xr.Dataset":
    """With a few values of a dimension, evenly spread. Those that the user chose all stay."""
    if _CHOSEN in data[dim].attrs:
        return data
    return narrowed(data, dim, spaced(range(data.sizes[dim]), most))


def selected(data: "xr.Dataset", select: Mapping[str, Any]) -> "xr.Dataset":
    """With the user's values of each dimension, as far as this table has them."""
    for dim in (dim for dim in select if dim in data.dims):
        found = {position(data[dim].values.tolist(), value) for value in listed(select[dim])}
        if kept := sorted(place for place in found if place is not None):
            data = narrowed(data, dim, kept, **{_CHOSEN: 1})
    return data


def absent(data: "xr.Dataset", select: Mapping[str, Any]) -> list[str]:
    """In words, the user's values that this table lacks, as when only the simulation has them."""
    return [
        f"the selected {symbol(data[dim])} = {value} is not in this table"
        for dim in select
        if dim in data.dims
        for value in listed(select[dim])
        if position(data[dim].values.tolist(), value) is None
    ]


def matching(table: "xr.Dataset", part: "xr.Dataset") -> "xr.Dataset | None":
    """The table at the values that are fixed in a part of another; None if it lacks one."""
    for name, fixed in part.coords.items():
        if fixed.ndim or name == COPY or name not in table.coords:
            continue
        place = position(np.atleast_1d(table[name]).tolist(), fixed.item())
        if place is None:
            return None
        table = table.isel({name: place}, missing_dims="ignore")
    return table


def remarks(data: "xr.Dataset") -> list[str]:
    """The values that all of a figure shares, and what it leaves out."""
    words = []
    for name in sorted(map(str, data.coords), key=str.lower):  # xarray's own order varies between processes
        coordinate = data[name]
        total = coordinate.attrs.get(_OUT_OF, coordinate.size)
        share = f"{coordinate.size} of {total}" if total > coordinate.size else ""
        if name == "algorithm":
            words += [f"{share} algorithms"] * bool(share)
        elif coordinate.size == 1 and name != COPY:
            words.append(equals(coordinate) + f" ({share} values)" * bool(share))
        elif share:
            words.append(f"{share} values of {symbol(coordinate)}")
    return words


@dataclass(frozen=True)
class View:
    """`x` runs along the horizontal axis and `series` over the curves. Either is None if nothing varies."""

    data: "xr.Dataset"
    x: str | None
    series: str | None

    @property
    def series_is_own(self) -> bool:
        """Whether the series is a parameter that only some of the algorithms have."""
        return COPY in self.data.coords and self.series in self.data[COPY].dims


# Heat needs an equilibrium, so its figures are fixed where there is one.
WITH_HEAT = dict.fromkeys(("k", "temperature"), lambda values: values > 0)


def view(
    data: "xr.Dataset",
    x: str | None = None,
    curves: str | None = None,
    *,
    most: int = 5,
    algorithms: int = 12,
    prefer: Sequence[str] = (),
    last: Collection[str] = (),
    keep: Collection[str] = (),
    suitable: Mapping[str, Callable[[np.ndarray], np.ndarray]] | None = None,
) -> View:
    """The longest axis is x unless one is named, and `most` values of the next longest make the curves.

    With `most=1` there are curves only if the user asks for them. Ties go to the axes in `prefer`. The other
    dimensions are fixed at their middle value, or at their `last`, but for those to `keep`. A test in
    `suitable` names the values of a dimension at which the figure has something to show.
    """
    if x and x not in data.dims:
        data = data.expand_dims(x)
    if "algorithm" in data.dims and _CHOSEN not in data.algorithm.attrs:
        data = narrowed(data, "algorithm", range(min(algorithms, data.sizes["algorithm"])))
    free = [str(dim) for dim in data.dims if dim != "algorithm" and dim not in keep]
    varied = [dim for dim in dict.fromkeys([*prefer, *free]) if dim in free and data.sizes[dim] > 1]
    ranked = sorted((dim for dim in varied if dim not in (x, curves)), key=lambda dim: -data.sizes[dim])
    chosen = [dim for dim in ranked if _CHOSEN in data[dim].attrs]
    ranked = [dim for dim in ranked if dim not in last]
    x = x or next(iter(ranked), None)
    candidates = [curves, *chosen, *(ranked if most > 1 else ())]
    series = next((dim for dim in candidates if dim in varied and dim != x), None)
    if x is None:
        x, series = series, None
    if series:
        data = thinned(data, series, most if most > 1 else 3)
    for dim in (dim for dim in free if dim not in (x, series)):
        places = list(range(data.sizes[dim]))
        if suitable and dim in suitable:
            places = np.flatnonzero(suitable[dim](data[dim].values)).tolist() or places
        data = narrowed(data, dim, -1 if dim in last else spaced(places, 1)[0])
    return View(data, x, series)
