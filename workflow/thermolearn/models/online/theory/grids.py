"""What the three theory stages share: solving each cell of a grid, and labelling what follows from that."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeVar

import xarray as xr

from thermolearn.core.parameter import Parameter
from thermolearn.core.sweep import Variable, sweep
from thermolearn.learning.schedule import TableLike, check_table
from thermolearn.models.online.parameters import PARAMETERS, Setup
from thermolearn.models.online.theory.outputs import VARIABLES

Solution = TypeVar("Solution", bound=NamedTuple)


def axes_of(given: Mapping[str, Any]) -> dict[Parameter, Any]:
    return {parameter: given.get(parameter.name, parameter.default) for parameter in PARAMETERS}


def solve_grid(
    solve: Callable[..., Solution],
    record: type[Solution],
    given: Mapping[str, Any],
    table: TableLike,
    along: tuple[Parameter, Any] | None = None,
) -> tuple[Solution, xr.DataArray]:
    """`solve(setup)` in every cell, as one record of arrays, and a template with the grid's coordinates.

    With `along`, `solve` also gets that parameter's values, whole.
    """
    rows = check_table(table)
    # A formula's parameter may be called v or u, and is then a dimension. None has a dot in its name.
    columns = [f"{record.__name__}.{field}" for field in record._fields]

    def cell(**values: Any) -> dict[str, Any]:
        whole = [values[along[0].name]] if along else []
        return dict(zip(columns, solve(Setup.of(values, rows), *whole), strict=True))

    solved = sweep(cell, axes_of(given), dict.fromkeys(columns, Variable("working value")), along=along)
    grid = max((solved[name] for name in columns), key=lambda column: column.ndim)
    return record._make(solved.variables[name].set_dims(grid.sizes).values.copy() for name in columns), grid


def on_grid(grid: xr.DataArray, outputs: Mapping[str, Any]) -> xr.Dataset:
    variables = {name: (grid.dims, values, VARIABLES[name].attrs) for name, values in outputs.items()}
    return xr.Dataset(variables, grid.coords)
