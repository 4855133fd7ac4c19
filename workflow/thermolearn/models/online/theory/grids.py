"""Check a grid of parameters, solve it in blocks of cells, and label the results. All theory stages do so."""

import itertools
import math
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any

import numpy as np
import xarray as xr

from thermolearn.core.errors import InputError
from thermolearn.core.parameter import check_names, check_size
from thermolearn.core.progress import progress_bar
from thermolearn.core.signature import Numbers
from thermolearn.core.sweep import labelled
from thermolearn.learning.parameters import T, refuse_unimplemented
from thermolearn.learning.schedule import ANNEAL, TableLike, check_table
from thermolearn.models.online.parameters import PARAMETERS, Q0, Setup, check_start
from thermolearn.models.online.theory.cells import PER_CELL, Cells
from thermolearn.models.online.theory.outputs import OF_EVERY_RESULT, VARIABLES

# A block is small enough for its paths to stay in the processor's cache, and for Ctrl-C to act at once.
_BLOCK_CELLS, _BLOCK_VALUES = 512, 200_000
_FORMULA_SLOWNESS = 8  # a block of formulas has this many times fewer cells


# What the solvers of this folder implement. They refuse any other parameter that is off its default.
IMPLEMENTED = (
    *("algorithm", "k", "nu", "ramp", "anneal", "anneal_time"),
    *("flip", "field_noise", "drift", "temperature", "Q0", "R0", "batch_size"),
)


class Grid:
    """The cells that the `given` values span, checked. Parameters that are not given take their defaults.

    Without times `t`, the results are long-time values. A `solver` is a name and its parameters.
    """

    def __init__(
        self,
        given: Mapping[str, Any],
        table: TableLike = None,
        t: Numbers | None = None,
        *,
        checks_start: bool = True,
        solver: tuple[str, Collection[str]] | None = None,
    ) -> None:
        self.table = check_table(table)
        self.axes = {one: one.axis(given.get(one.name, one.default)) for one in PARAMETERS}
        self.along = {} if t is None else {T: T.axis(t)}
        self.times, self._order = np.unique([] if t is None else self.along[T].values, return_inverse=True)
        lengths = {one.name: len(axis.values) for one, axis in self.axes.items()}
        check_size(lengths, max(1, self._order.size))
        check_names(self.axes, OF_EVERY_RESULT)
        name, implemented = solver or ("the online theory", IMPLEMENTED)
        refuse_unimplemented(name, implemented, {one: axis.values for one, axis in self.axes.items()})
        if t is None and any(self.axes[ANNEAL].values):
            raise InputError("anneal takes the rate to 0, where all is forgotten. Read it at finite times t.")
        if checks_start:
            check_start({one.name: axis.values for one, axis in self.axes.items()})
        self.shape = tuple(lengths.values())

    def solve(
        self, solve_block: Callable[[Cells, np.ndarray], Mapping[str, Any]], max_cells: int = _BLOCK_CELLS
    ) -> xr.Dataset:
        """`solve_block(cells, indices)` gives outputs by cell, and by `times` if there are any.

        `indices` are the cells' positions in the flattened grid.
        """
        size, columns = math.prod(self.shape), dict[str, np.ndarray]()
        with progress_bar(total=size, unit="cell") as bar:
            for cells, indices in self._blocks(max_cells):
                for name, values in solve_block(cells, indices).items():
                    if name not in columns:
                        columns[name] = np.empty((size, *values.shape[1:]), values.dtype)
                    columns[name][indices] = values
                bar.update(indices.size)
        axes = self.axes | self.along
        sizes = {dim: len(labels) for axis in axes.values() for dim, labels in axis.coords.items()}
        data = {}
        for name in list(columns):
            column = columns.pop(name)[:, self._order] if self.along else columns.pop(name)
            data[name] = (tuple(sizes), column.reshape(tuple(sizes.values())), VARIABLES[name].attrs)
        return labelled(xr.Dataset(data), axes)

    def _blocks(self, max_cells: int) -> Iterator[tuple[Cells, np.ndarray]]:
        values = {one.name: axis.values for one, axis in self.axes.items()}
        per_cell = {
            name: np.array([None if x == Q0.default else x for x in values[name]], float) for name in PER_CELL
        }
        shared = [name for name in values if name not in PER_CELL]
        order = [list(values).index(name) for name in (*shared, *per_cell)]
        per_cell_shape = [axis.size for axis in per_cell.values()]
        indices = np.arange(math.prod(self.shape)).reshape(self.shape).transpose(order)
        firsts = {name: all_values[0] for name, all_values in values.items()}
        points = itertools.product(*(values[name] for name in shared))
        for point, rectangle in zip(points, indices.reshape(-1, math.prod(per_cell_shape)), strict=True):
            setup = Setup.of(firsts | dict(zip(shared, point, strict=True)), self.table)
            block_size = max_cells if setup.algorithm.builtin else max_cells // _FORMULA_SLOWNESS
            block_size = max(1, min(block_size, _BLOCK_VALUES // (self.times.size + 1)))
            for first in range(0, rectangle.size, block_size):
                block = rectangle[first : first + block_size]
                positions = np.unravel_index(np.arange(first, first + block.size), per_cell_shape)
                chosen = {
                    name: per_cell[name][position] for name, position in zip(per_cell, positions, strict=True)
                }
                yield Cells.of(setup, **chosen), block
