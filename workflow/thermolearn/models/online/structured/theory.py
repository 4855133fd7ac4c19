"""The stages `structured_end` and `structured_course`: the theory for a spectrum, in the end and over time.

Each cell is integrated on its own by a `SpectrumSolver`.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import xarray as xr

from thermolearn.core.parameter import Parameter
from thermolearn.core.signature import Numbers
from thermolearn.core.sweep import with_fact
from thermolearn.learning.algorithm import ALGORITHM
from thermolearn.learning.efficiency import Knowledge
from thermolearn.learning.gaussian import entropy_change
from thermolearn.learning.information import error_of_signal, information_of_signal
from thermolearn.learning.schedule import TableLike
from thermolearn.models.online.inputs.rows import Rows
from thermolearn.models.online.inputs.spectrum import Modes, check_spectrum
from thermolearn.models.online.parameters import LABELLED_BY, RANDOM_TEACHER
from thermolearn.models.online.structured.trajectory import ModeMeans, SpectrumSolver
from thermolearn.models.online.theory.cells import Cells, State, Trajectory
from thermolearn.models.online.theory.grids import Grid
from thermolearn.models.online.theory.heat import Outputs, with_linear_response
from thermolearn.models.online.theory.outputs import OF_SPECTRUM, of_costs

# What the solver of this folder implements. It refuses any other parameter that is off its default.
IMPLEMENTED = (
    *("algorithm", "k", "nu", "ramp", "anneal", "anneal_time"),
    *("flip", "field_noise", "drift", "temperature", "Q0", "R0", "batch_size"),
)
PARTICIPATION = Parameter(
    "participation", "share of the directions over which the inputs spread", symbol="$d$"
)
OUTPUTS = (*OF_SPECTRUM, PARTICIPATION.name)

Method = Callable[[SpectrumSolver], tuple[Any, str]]  # gives `ModeMeans`, or a list of them, and the status


def ends(table: TableLike = None, **given: Any) -> xr.Dataset:
    """`given` has the parameters, and either a `spectrum` or the `inputs` whose own spectrum is meant."""
    return _solve(_grid(given, table), given, SpectrumSolver.in_the_end)


def courses(t: Numbers, table: TableLike = None, **given: Any) -> xr.Dataset:
    """Like `ends`, at the times t."""
    grid = _grid(given, table, t)
    return _solve(grid, given, lambda solver: solver.at(grid.times))


def _grid(given: dict[str, Any], table: TableLike, t: Numbers | None = None) -> Grid:
    ALGORITHM.check_names(given["algorithm"], OUTPUTS)
    return Grid(given, table, t, solver=("the theory for a spectrum", IMPLEMENTED))


def modes_of(
    spectrum: Any = None, inputs: Any = None, centre: bool = False, scale: bool = False, **_: Any
) -> Modes:
    """The modes of a `spectrum`, or of the covariance of the rows in `inputs`."""
    return Modes.of(check_spectrum(spectrum if inputs is None else Rows.of(inputs, centre, scale).spectrum()))


def _solve(grid: Grid, given: dict[str, Any], method: Method) -> xr.Dataset:
    modes = modes_of(**given)

    def outputs(cells: Cells) -> Outputs:
        with np.errstate(all="ignore"):  # a step that overflows is rejected
            means, status = zip(
                *(method(SpectrumSolver(cells[[i]], modes)) for i in range(len(cells))), strict=True
            )
            return _outputs(
                cells, ModeMeans._make(np.moveaxis(np.array(means, float), -1, 0)), np.array(status)
            )

    result = grid.solve(lambda cells, _: with_linear_response(cells, outputs(cells), outputs))
    if given.get("inputs") is not None:
        result = with_fact(result, LABELLED_BY, RANDOM_TEACHER)
    return with_fact(result, PARTICIPATION, modes.participation)


def _outputs(cells: Cells, means: ModeMeans, status: np.ndarray) -> Outputs:
    """The fields of `means` are arrays by cell, or by cell and time."""
    I, I_G = information_of_signal(means.signal), np.asarray(means.weight_information)
    state = State(means.v, means.signal, means.production, means.path_production)
    entropy_at_start = np.where(cells.has_equilibrium, entropy_change(cells.start.v, cells.start.u), math.nan)
    return {
        "Q": np.asarray(means.Q),
        "R": np.asarray(means.R),
        "error": error_of_signal(means.signal),
        "information": I,
        "entropy_change": ((means.v / 2 + I_G).T - entropy_at_start).T,
        "weight_information": I_G,
        **of_costs(cells, Trajectory(state, means.closure_ok > 0, status), Knowledge(I, I_G)),
        "heat_rate": np.asarray(means.heat_rate),
        "information_bound": np.asarray(4 / math.pi**2 * means.weighted_information),
        "bound_ok": I <= I_G,
    }
