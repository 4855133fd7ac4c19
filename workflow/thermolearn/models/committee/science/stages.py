"""The committee's stages: each takes a value or a sequence for every parameter, and returns a dataset."""

import threading
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import xarray as xr

from thermolearn.core import keys
from thermolearn.core.keys import SEED
from thermolearn.core.parameter import Parameter
from thermolearn.core.pauses import cancellable
from thermolearn.core.signature import Numbers, rereadable
from thermolearn.core.sweep import Variable, sweep
from thermolearn.core.threads import thread_count
from thermolearn.learning.measures import MEASURES
from thermolearn.learning.parameters import T, refuse_unimplemented
from thermolearn.learning.schedule import Rows, TableLike, check_table
from thermolearn.models.committee.parameters import (
    FINAL_PARAMETERS,
    MEASURE,
    PARAMETERS,
    RUN_PARAMETERS,
    TUNED_BY,
    Setup,
    check_grid,
    check_measure,
    largest,
)
from thermolearn.models.committee.science import heat, langevin, motion, tuning
from thermolearn.models.committee.science.outputs import VARIABLES, padded

_THEORY = "the committee's theory", (*motion.IMPLEMENTED, "error")
_SIMULATOR = "the committee's simulator", langevin.IMPLEMENTED
MEASURED = VARIABLES | {
    "status": Variable("state of the run: ok, zero_temperature or runaway"),
    "t_simulated": Variable("time simulated: t rounded to a multiple of 1/N"),
}


def steady_states(table: TableLike = None, **values: Any) -> xr.Dataset:
    """The end of each cell's path, with its phase, its stability and what the way there dissipates."""
    given, size, rows = _checked(_THEORY, FINAL_PARAMETERS, values, table)
    return sweep(lambda **cell: padded(heat.in_the_end(Setup.of(cell, rows)), *size), given, VARIABLES)


def costs(upstream: xr.Dataset, table: TableLike = None, **values: Any) -> xr.Dataset:
    """The long-time efficiencies and any true heat, added to the steady states of the same grid."""
    given, _, rows = _checked(_THEORY, FINAL_PARAMETERS, values, table)
    names = [name for name in map(str, upstream) if not VARIABLES[name].dims]
    ends = zip(*(upstream[name].values.flat for name in names), strict=True)  # in the order of the grid

    def cell(**cell: Any) -> dict[str, Any]:
        return heat.efficiencies(Setup.of(cell, rows), dict(zip(names, next(ends), strict=True)))

    added = sweep(cell, given, VARIABLES)
    return upstream.assign({name: added[name].variable for name in added})


def time_courses(t: Numbers, table: TableLike = None, **values: Any) -> xr.Dataset:
    """The state and the costs of each cell at the times t."""
    given, size, rows = _checked(_THEORY, (*PARAMETERS, T), values | {"t": t}, table)

    def cell(t: np.ndarray, **cell: Any) -> dict[str, Any]:
        return padded(heat.at_times(Setup.of(cell, rows), t), *size)

    times = given.pop(T)
    return sweep(cell, given, VARIABLES, along=(T, times))


def tuned(measure: str, table: TableLike = None, **values: Any) -> xr.Dataset:
    """Each cell at the rate that gives it its final `error`. `measure` chooses among several such rates."""
    given, size, rows = _checked(_THEORY, TUNED_BY, values, table)
    measure = MEASURE.check(measure)
    check_measure(measure, {one.name: one.axis(value).values for one, value in given.items()}, rows)

    def cell(error: float, **cell: Any) -> dict[str, Any]:
        return padded(tuning.at_error(Setup.of(cell | {"nu": 0.0}, rows), error, MEASURES[measure]), *size)

    return sweep(cell, given, tuning.TUNED)


def simulations(t: Numbers, seed: int, table: TableLike = None, **values: Any) -> xr.Dataset:
    """Runs of the Langevin equation. `values` also has n and the numbers of the runs."""
    given, size, rows = _checked(_SIMULATOR, (*RUN_PARAMETERS, T), values | {"t": t}, table)
    seed, times = SEED.check(seed), given.pop(T)

    def cell(cancelled: threading.Event, t: np.ndarray, **cell: Any) -> dict[str, Any]:
        setup = Setup.of(cell, rows)
        # Both kinds of start share their random numbers, so that runs differ by the start alone.
        key = {one: cell[one.name] for one in RUN_PARAMETERS if one.name not in ("teachers", "start")}
        stream = keys.stream(seed, "committee", key, teachers=setup.teachers, table=rows)
        return padded(langevin.run(setup, cell["n"], stream, t, cancelled), *size)

    return cancellable(
        lambda stop: sweep(partial(cell, stop), given, MEASURED, along=(T, times), threads=thread_count())
    )


def _checked(
    solver: tuple[str, tuple[str, ...]],
    parameters: tuple[Parameter, ...],
    values: Mapping[str, Any],
    table: TableLike,
) -> tuple[dict[Parameter, Any], tuple[int, int], Rows]:
    """The grid as `sweep` takes it, the size of its matrices, and the schedule's table.

    `solver` is a name and its parameters.
    """
    given = rereadable({one: values[one.name] for one in parameters})
    plain = {one.name: one.axis(value).values for one, value in given.items()}
    refuse_unimplemented(*solver, {one: plain[one.name] for one in parameters})
    check_grid(plain)
    return given, largest(plain["students"], plain["teachers"]), check_table(table)
