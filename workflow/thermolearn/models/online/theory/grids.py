"""What the three theory stages share: solving a grid in blocks of cells, and labelling the results."""

import itertools
import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
import xarray as xr

from thermolearn.core.parameter import check_dimensions, check_size
from thermolearn.core.progress import progress_bar
from thermolearn.core.signature import Numbers
from thermolearn.core.sweep import labelled
from thermolearn.learning.parameters import T
from thermolearn.learning.schedule import TableLike, check_table
from thermolearn.models.online.parameters import PARAMETERS, Q0, Setup, check_start
from thermolearn.models.online.theory.cells import OWN, Cells
from thermolearn.models.online.theory.outputs import VARIABLES

# A block is small enough for its paths to stay in the processor's cache, and for Ctrl-C to be heard.
_BLOCK_CELLS, _BLOCK_OF_FORMULAS, _BLOCK_VALUES = 512, 64, 200_000


class Grid:
    """The cells that the `given` values span, checked. Parameters that are not given take their defaults."""

    def __init__(
        self,
        given: Mapping[str, Any],
        table: TableLike = None,
        t: Numbers | None = None,
        *,
        checks_start: bool = True,
    ) -> None:
        self.table = check_table(table)
        self.axes = {one: one.axis(given.get(one.name, one.default)) for one in PARAMETERS}
        self.along = {} if t is None else {T: T.axis(t)}
        self.times, self._order = np.unique([] if t is None else self.along[T].values, return_inverse=True)
        lengths = {one.name: len(axis.values) for one, axis in self.axes.items()}
        check_size(lengths, max(1, self._order.size))
        check_dimensions(self.axes)
        if checks_start:
            check_start({one.name: axis.values for one, axis in self.axes.items()})
        self.shape = tuple(lengths.values())

    def solved(self, solve: Callable[[Cells, np.ndarray], Mapping[str, Any]]) -> xr.Dataset:
        """`solve(cells, numbers)` gives outputs by cell, and by `times` if there are any.

        `numbers` are the cells' places in the flattened grid.
        """
        size, columns = math.prod(self.shape), dict[str, np.ndarray]()
        with progress_bar(total=size, unit="cell") as bar:
            for cells, numbers in self._blocks():
                for name, values in solve(cells, numbers).items():
                    if name not in columns:
                        columns[name] = np.empty((size, *values.shape[1:]), values.dtype)
                    columns[name][numbers] = values
                bar.update(numbers.size)
        axes = self.axes | self.along
        sizes = {dim: len(labels) for axis in axes.values() for dim, labels in axis.coords.items()}
        data = {}
        for name in list(columns):
            column = columns.pop(name)[:, self._order] if self.along else columns.pop(name)
            data[name] = (tuple(sizes), column.reshape(tuple(sizes.values())), VARIABLES[name].attrs)
        return labelled(xr.Dataset(data), axes)

    def _blocks(self) -> Iterator[tuple[Cells, np.ndarray]]:
        values = {one.name: axis.values for one, axis in self.axes.items()}
        own = {name: np.array([None if x == Q0.default else x for x in values[name]], float) for name in OWN}
        shared = [name for name in values if name not in OWN]
        order = [list(values).index(name) for name in (*shared, *own)]
        own_shape = [axis.size for axis in own.values()]
        numbers = np.arange(math.prod(self.shape)).reshape(self.shape).transpose(order)
        firsts = {name: all_values[0] for name, all_values in values.items()}
        points = itertools.product(*(values[name] for name in shared))
        for point, rectangle in zip(points, numbers.reshape(-1, math.prod(own_shape)), strict=True):
            setup = Setup.of(firsts | dict(zip(shared, point, strict=True)), self.table)
            most = _BLOCK_CELLS if setup.algorithm.builtin else _BLOCK_OF_FORMULAS
            most = max(1, min(most, _BLOCK_VALUES // (self.times.size + 1)))
            for first in range(0, rectangle.size, most):
                block = rectangle[first : first + most]
                places = np.unravel_index(np.arange(first, first + block.size), own_shape)
                chosen = {name: own[name][place] for name, place in zip(own, places, strict=True)}
                yield Cells.of(setup, **chosen), block
