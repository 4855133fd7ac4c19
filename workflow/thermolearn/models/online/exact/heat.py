"""The stage `exact_heat`: each cell's excess heat (36) and efficiency (38), in the end or over time.

The state comes from the paper's theory, and the entropy production from the potential Φ of the true steady
state; see `learning/least_action/production.py`.
"""

import math
from typing import Any

import numpy as np
import xarray as xr

from thermolearn.core.signature import Numbers
from thermolearn.learning import statuses
from thermolearn.learning.algorithm import ALGORITHM
from thermolearn.learning.efficiency import Knowledge, balance, efficiency_status, heat_status
from thermolearn.learning.information import information_of_signal
from thermolearn.learning.least_action.interpolation import Solution
from thermolearn.learning.least_action.production import production
from thermolearn.learning.schedule import TableLike
from thermolearn.learning.statuses import SolverError
from thermolearn.models.online.exact.mean_paths import IsotropicPath, SpectrumPath
from thermolearn.models.online.exact.merging import with_merged_modes
from thermolearn.models.online.exact.potentials import has_closed_form
from thermolearn.models.online.exact.smoothness import obstacle
from thermolearn.models.online.inputs.spectrum import Modes
from thermolearn.models.online.structured.theory import modes_of
from thermolearn.models.online.structured.trajectory import ModeMeans, SpectrumSolver
from thermolearn.models.online.theory.cells import Cells
from thermolearn.models.online.theory.grids import Grid
from thermolearn.models.online.theory.heat import Outputs, with_linear_response
from thermolearn.models.online.theory.outputs import OF_EXACT_HEAT, by_cell, excess_heat_of, knowledge
from thermolearn.models.online.theory.trajectory import TrajectorySolver

# What the solver of this folder implements. It refuses any other parameter that is off its default.
IMPLEMENTED = (
    *("algorithm", "k", "nu", "ramp", "anneal", "anneal_time"),
    *("flip", "field_noise", "drift", "temperature", "Q0", "R0", "batch_size"),
)
_IN_THE_END = np.array([math.inf])
_PRODUCTION_RTOL = 1e-3  # a cost that is a smaller share of the production has under three good digits
_BLOCK_CELLS = 32  # about a tenth of a second, so that the progress bar moves and Ctrl-C acts


def exact_heat(t: Numbers | None = None, table: TableLike = None, **given: Any) -> xr.Dataset:
    """At the times `t`, or in the long run. `given` has the parameters, and any `spectrum` or `inputs`."""
    ALGORITHM.check_names(given["algorithm"], OF_EXACT_HEAT)
    grid = Grid(given, table, t, solver=("the exact heat", IMPLEMENTED))
    modes = modes_of(**given) if given.keys() & {"spectrum", "inputs"} else None
    times = None if t is None else grid.times
    return grid.solve(lambda cells, _: exact_costs(cells, times, modes), _BLOCK_CELLS)


def exact_costs(cells: Cells, times: np.ndarray | None = None, modes: Modes | None = None) -> Outputs:
    """The variables `OF_EXACT_HEAT`: by cell in the end, or by cell and rising times."""

    def outputs(cells: Cells) -> Outputs:
        v, known, produced, status = (
            _isotropic(cells, times) if modes is None else _of_spectrum(cells, times, modes)
        )
        result = balance(known, knowledge(by_cell(cells.start.u, v)), produced, _PRODUCTION_RTOL)
        return {
            "excess_heat": excess_heat_of(cells, v, produced),
            "efficiency": result.efficiency,
            "nonadiabatic_entropy": produced,
            "exact_status": efficiency_status(status, result),
        }

    return with_linear_response(cells, outputs(cells), outputs)


def _isotropic(
    cells: Cells, times: np.ndarray | None
) -> tuple[np.ndarray, Knowledge, np.ndarray, np.ndarray]:
    """v, what is known, the production and its status."""
    solver = TrajectorySolver(cells)
    if times is None:
        v, u, status = solver.final.v, solver.final.u, solver.status
    else:
        (v, u, _, _), _, status = solver.at(times)
    produced, found = _unsolved(cells, status, v.shape)
    for i in np.flatnonzero(found.reshape(len(cells), -1)[:, 0] == statuses.STEADY):
        path = IsotropicPath(cells[i : i + 1], solver.final.at(slice(i, i + 1)))
        produced[i : i + 1], found[i : i + 1] = production(path, _IN_THE_END if times is None else times)
    return v, knowledge(u), produced, found


def _of_spectrum(
    cells: Cells, times: np.ndarray | None, modes: Modes
) -> tuple[np.ndarray, Knowledge, np.ndarray, np.ndarray]:
    """Like `_isotropic`."""
    shape = (len(cells),) if times is None else (len(cells), times.size)
    produced, found = _unsolved(cells, np.full(len(cells), statuses.STEADY), shape)
    if cells.teacher.drift and modes.shares.size > 1:
        found[...] = statuses.NOT_BUILT_FOR_DRIFT
    all_means = np.full((*shape, len(ModeMeans._fields)), math.nan)
    for i in np.flatnonzero(found.reshape(len(cells), -1)[:, 0] == statuses.STEADY):
        with np.errstate(all="ignore"):  # a step that overflows is rejected
            solver = SpectrumSolver(cells[[i]], modes)
            all_means[i], found[i] = _, status = solver.steady_means() if times is None else solver.at(times)
            if status == statuses.STEADY:
                solution = _production_of_modes(cells[[i]], solver, _IN_THE_END if times is None else times)
                produced[i : i + 1], found[i : i + 1] = solution
    means = ModeMeans._make(np.moveaxis(all_means, -1, 0))
    return (
        np.asarray(means.v),
        Knowledge(information_of_signal(means.signal), means.weight_information),
        produced,
        found,
    )


def _production_of_modes(cell: Cells, solver: SpectrumSolver, times: np.ndarray) -> Solution:
    def solve(modes: Modes, times: np.ndarray) -> Solution:
        return production(SpectrumPath(cell, modes), times)

    try:
        if has_closed_form(cell.setup):
            values, status = solve(Modes(solver.equations.eigenvalues, solver.equations.shares), times)
        else:
            values, status = with_merged_modes(solve, solver, times)
    except SolverError as error:
        return np.full(times.size, math.nan), np.full(times.size, error.status, object)
    return values + [solver.null_production(t) for t in times], status


def _unsolved(cells: Cells, status: np.ndarray, shape: tuple[int, ...]) -> Solution:
    """No production yet. The status is `steady` in the cells that can have one, and else says why not."""
    status = heat_status(status, cells.bath.k, cells.bath.temperature).astype(object)
    if reason := obstacle(cells.algorithm):
        status[cells.has_equilibrium] = reason
    produced = np.full(shape, math.nan)
    return produced, np.broadcast_to(by_cell(status, produced), shape).copy()
