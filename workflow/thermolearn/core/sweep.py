"""Evaluate one cell's function over a grid of parameters, into a labelled dataset."""

import itertools
import json
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray as xr

from thermolearn.core.parameter import COPY, Axis, Parameter, check_names, check_size
from thermolearn.core.progress import progress_bar
from thermolearn.core.threads import serial_blas

_CELLS_PER_BATCH = 256  # for each thread. A pool's `map` would otherwise queue the whole grid at once.


@dataclass(frozen=True)
class Variable:
    """An output's description. `dims` names the inner dimensions of a cell's value, if any."""

    long_name: str
    units: str = "1"
    dims: tuple[str, ...] = ()

    @property
    def attrs(self) -> dict[str, str]:
        """Units that netCDF readers misread go into the description.

        They take kT for kilotesla and nat for a pressure, and know no unit such as a coupling.
        """
        if self.units.startswith("bit/"):
            return {"long_name": f"{self.long_name} (in bits per {self.units[4:]})", "units": "bit"}
        if re.match(r"(kT|k_B T|nats?)\b", self.units):
            return {"long_name": f"{self.long_name} (in {re.sub('^nat$', 'nats', self.units)})", "units": "1"}
        return {"long_name": self.long_name, "units": self.units}

    def describe(self, values: xr.DataArray) -> xr.DataArray:
        """The values with this description in place of their own."""
        return values.drop_attrs(deep=False).assign_attrs(self.attrs)


@serial_blas()
def sweep(
    cell: Callable[..., Mapping[str, Any]],
    given: Mapping[Parameter, Any],
    variables: Mapping[str, Variable],
    *,
    along: tuple[Parameter, Any] | None = None,
    threads: int = 1,
    once: bool = False,
) -> xr.Dataset:
    """Call `cell(**values)` at each point of the grid; sequences become dimensions.

    All input is checked first. A scalar becomes a scalar coordinate, unless it is the parameter's
    default. The parameter `along` (time, as a rule) reaches the cell whole, as a sorted array of
    distinct values, and a result with one more dimension than its `dims` lies along it first. With
    `once`, a point that recurs in the grid is evaluated once.
    """
    axes = {parameter: parameter.axis(value) for parameter, value in given.items()}
    names = [parameter.name for parameter in axes]
    lengths = [len(axis.values) for axis in axes.values()]
    inner = {along[0]: along[0].axis(along[1])} if along else {}
    along_values, order = {}, np.zeros(1, int)
    for parameter, axis in inner.items():
        along_values[parameter.name], order = np.unique(axis.values, return_inverse=True)
    check_names(axes | inner, variables)
    check_size(dict(zip(names, lengths, strict=True)), order.size)

    def evaluate(values: tuple[Any, ...]) -> Mapping[str, Any]:
        return cell(**dict(zip(names, values, strict=True)), **along_values)

    values = [list(dict.fromkeys(axis.values) if once else axis.values) for axis in axes.values()]
    count = math.prod(map(len, values))
    columns = _collect(_map_in_threads(evaluate, itertools.product(*values), threads), count)
    if count < math.prod(lengths):
        cells = _distinct_indices(values, [axis.values for axis in axes.values()])
        columns = {name: column[cells] for name, column in columns.items()}
    outer = {dim: len(labels) for axis in axes.values() for dim, labels in axis.coords.items()}
    data = {}
    for name, column in columns.items():
        dims = variables[name].dims
        if column.ndim > 1 + len(dims):
            times = tuple(dim for axis in inner.values() for dim in axis.coords)  # none for a default
            column, dims = column[:, order if times else 0], (*times, *dims)
        shaped = column.reshape((*outer.values(), *column.shape[1:]))
        data[name] = ((*outer, *dims), shaped, variables[name].attrs)
    return labelled(xr.Dataset(data), axes | inner)


def labelled(dataset: xr.Dataset, axes: Mapping[Parameter, Axis]) -> xr.Dataset:
    """Attach the axes' coordinates, and drop the dimensions of scalars."""
    coords: dict[str, Any] = {}
    for parameter, axis in axes.items():
        if not axis.coords:
            continue
        for dim, labels in axis.coords.items():
            own = {"long_name": f"parameter {dim} of the {parameter.long_name}", "units": "1"}
            attrs = parameter.attrs if dim == parameter.name else own | {"short_name": dim}
            coords[dim] = (dim, list(labels), {**attrs, **axis.attrs.get(dim, {})})
        if (copies := _copy_mask(axis)).any():
            described = Variable(f"whether the cell repeats another: its {parameter.name} lacks a parameter")
            coords[COPY] = (
                tuple(axis.coords),
                copies,
                described.attrs | {"own": json.dumps(axis.own)},
            )
    scalars = {parameter.name: 0 for parameter, axis in axes.items() if axis.scalar and axis.coords}
    return dataset.assign_coords(coords).isel(scalars)


def with_fact(dataset: xr.Dataset, parameter: Parameter, value: float | str) -> xr.Dataset:
    """Add a scalar coordinate that follows from the settings, so that figures and claims can see it."""
    return dataset.assign_coords({parameter.name: ((), value, parameter.attrs)})


def _copy_mask(axis: Axis) -> np.ndarray:
    """True in the cells that repeat another, because their algorithm lacks a parameter of the grid."""
    first, *further = axis.coords
    copies = np.zeros([len(labels) for labels in axis.coords.values()], bool)
    for row, label in zip(copies, axis.coords[first], strict=True) if further else ():
        for dim, places in zip(further, np.indices(row.shape), strict=True):
            if dim not in axis.own.get(label, further):
                row |= places > 0
    return copies


def _distinct_indices(distinct: Sequence[Sequence[Any]], given: Sequence[Sequence[Any]]) -> np.ndarray:
    """For each point of the given grid, its number in the grid of distinct values."""
    places = [{value: i for i, value in enumerate(values)} for values in distinct]
    indices = [[place[value] for value in values] for place, values in zip(places, given, strict=True)]
    return np.ravel_multi_index(np.ix_(*indices), [len(values) for values in distinct]).ravel()


def _map_in_threads(function: Callable[[Any], Any], points: Iterable[Any], threads: int) -> Iterator[Any]:
    if threads == 1:
        yield from map(function, points)
        return
    pool = ThreadPoolExecutor(threads)
    try:
        points = iter(points)
        while batch := list(itertools.islice(points, _CELLS_PER_BATCH * threads)):
            yield from pool.map(function, batch)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _collect(results: Iterable[Mapping[str, Any]], count: int) -> dict[str, np.ndarray]:
    """An array for each variable, with cells along its first axis. Text is stored as objects, uncut."""
    columns: dict[str, np.ndarray] = {}
    for i, result in enumerate(progress_bar(results, total=count, unit="cell")):
        if i == 0:
            columns = {name: _empty_like(value, count) for name, value in result.items()}
        for name, column in columns.items():
            column[i] = result[name]
    return columns


def _empty_like(value: Sequence[Any] | Any, count: int) -> np.ndarray:
    """Numbers are stored as floats unless the cell returns a NumPy integer: a first 0 must not truncate."""
    first = np.asarray(value)
    dtype = object if first.dtype.kind == "U" else float if type(value) is int else first.dtype
    return np.empty((count, *first.shape), dtype)
