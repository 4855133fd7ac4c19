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
from thermolearn.learning.parameters import T
from thermolearn.models.committee.parameters import PARAMETERS, RUN_PARAMETERS, Setup, check_grid, largest
from thermolearn.models.committee.science import heat
from thermolearn.models.committee.science.flow import State, start
from thermolearn.models.committee.science.langevin import run
from thermolearn.models.committee.science.outputs import VARIABLES, padded
from thermolearn.models.committee.science.steady import End, steady

_MEASURED = VARIABLES | {
    "status": Variable("state of the run: ok, zero_temperature or runaway"),
    "t_simulated": Variable("time simulated: t rounded to a multiple of 1/N"),
}


def steady_states(**values: Any) -> xr.Dataset:
    given, size = _checked(PARAMETERS, values)

    def cell(**cell: Any) -> dict[str, Any]:
        setup = Setup.of(cell)
        end = steady(setup)
        _, V, R = end.state or start(setup)
        unknown = 0.0 if end.state else np.nan
        outputs = heat.of_state(setup, V[None] + unknown, R[None] + unknown)
        words = {name: getattr(end, name) for name in ("relaxation_rate", "phase", "other_phase", "status")}
        return padded({name: stack[0] for name, stack in outputs.items()}, *size) | words

    return sweep(cell, given, VARIABLES)


def costs(upstream: xr.Dataset, **values: Any) -> xr.Dataset:
    """The long-time costs, added to the steady states of the same grid."""
    given, _ = _checked(PARAMETERS, values)
    matrices = (upstream[name].values.reshape(-1, *upstream[name].shape[-2:]) for name in ("Q", "R"))
    ends = zip(*matrices, upstream.phase.values.flat, upstream.status.values.flat, strict=True)

    def cell(**cell: Any) -> dict[str, Any]:
        setup, (Q, R, phase, status) = Setup.of(cell), next(ends)  # cells come in the order of the grid
        Q, R = Q[: setup.students, : setup.students], R[: setup.students, : setup.teachers]
        state = State(start(setup).symmetry, Q - R @ R.T, R) if np.isfinite(Q).all() else None
        return heat.in_the_end(setup, End(state, phase, status))

    added = sweep(cell, given, VARIABLES)
    return upstream.assign({name: added[name].variable for name in added})


def time_courses(t: Numbers, **values: Any) -> xr.Dataset:
    given, size = _checked((*PARAMETERS, T), values | {"t": t})

    def cell(t: np.ndarray, **cell: Any) -> dict[str, Any]:
        setup = Setup.of(cell)
        end = steady(setup)
        return padded(heat.at_times(setup, end, t), *size) | {"phase": end.phase}

    times = given.pop(T)
    return sweep(cell, given, VARIABLES, along=(T, times))


def simulations(t: Numbers, seed: int, **values: Any) -> xr.Dataset:
    given, size = _checked((*RUN_PARAMETERS, T), values | {"t": t})
    seed, times = SEED.check(seed), given.pop(T)

    def cell(cancelled: threading.Event, t: np.ndarray, **cell: Any) -> dict[str, Any]:
        setup = Setup.of(cell)
        key = {one: cell[one.name] for one in RUN_PARAMETERS if one.name != "teachers"}
        stream = keys.stream(seed, "committee", key, teachers=setup.teachers)
        return padded(run(setup, cell["n"], stream, t, cancelled), *size)

    return cancellable(
        lambda stop: sweep(partial(cell, stop), given, _MEASURED, along=(T, times), threads=thread_count())
    )


def _checked(
    parameters: tuple[Parameter, ...], values: Mapping[str, Any]
) -> tuple[dict[Parameter, Any], tuple[int, int]]:
    """The grid as `sweep` takes it, and the size of its matrices."""
    given = rereadable({one: values[one.name] for one in parameters})
    plain = {one.name: one.axis(value).values for one, value in given.items()}
    check_grid(plain)
    return given, largest(plain["students"], plain["teachers"])
