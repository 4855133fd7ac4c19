"""The stages `excess_heat` and `time_course`: each cell's costs and efficiencies, in the end and over time.

Both integrate eqs. (45) and (108) with a `TrajectorySolver`.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import xarray as xr

from thermolearn.core.signature import Numbers
from thermolearn.learning.schedule import TableLike
from thermolearn.learning.segments import highest_factor, segments
from thermolearn.models.online.theory.cells import Cells
from thermolearn.models.online.theory.grids import Grid
from thermolearn.models.online.theory.outputs import heat_rate, of_costs, of_state, signal_to_noise
from thermolearn.models.online.theory.steady import SteadyState
from thermolearn.models.online.theory.trajectory import TrajectorySolver

# A rate whose response is linear to rounding, at any k and temperature. It stands in for smaller ones and
# for ν = 0, where an efficiency is a limit.
LINEAR_RESPONSE_RATE = 1e-60
# What is taken from there.
_LIMITS = (
    "efficiency",
    "exact_status",
    "efficiency_closure",
    "path_efficiency",
    "status",
    "closure_ok",
    "bound_ok",
)

Outputs = dict[str, np.ndarray]  # by cell, or by cell and time


def excess_heat(upstream: xr.Dataset, table: TableLike = None, **given: Any) -> xr.Dataset:
    """The long-time costs, added to the fixed points of the same grid."""
    # The solver's (v, u) come back from the stored entropies, which keep digits that Q − R² has lost.
    status, u = upstream.status.values.ravel(), signal_to_noise(upstream).values.ravel()
    half_log_V = (upstream.entropy_change - upstream.weight_information).fillna(upstream.entropy_change)
    log_V_over_Q0 = 2 * half_log_V.values.ravel()

    def solve(cells: Cells, indices: np.ndarray) -> Outputs:
        v = log_V_over_Q0[indices] + (cells.start.v + np.log1p(cells.start.u**2))
        final = SteadyState(status[indices].astype(object), v, u[indices])
        costs = of_costs(cells, TrajectorySolver(cells, final).in_the_end())
        return with_linear_response(
            cells, costs, lambda weak: of_costs(weak, TrajectorySolver(weak).in_the_end())
        )

    costs = Grid(given, table).solve(solve)
    return upstream.assign({name: costs[name].variable for name in costs})


def time_courses(t: Numbers, table: TableLike = None, **given: Any) -> xr.Dataset:
    """The state and the costs at the times t."""
    grid = Grid(given, table, t)

    def outputs(cells: Cells) -> Outputs:
        trajectory = TrajectorySolver(cells).at(grid.times)
        v, u, factors = trajectory.state.v, trajectory.state.u, [cells.schedule(t) for t in grid.times]
        return (
            of_state(cells, v, u)
            | of_costs(cells, trajectory)
            | {"heat_rate": heat_rate(cells, factors, v, u)}
        )

    return grid.solve(lambda cells, _: with_linear_response(cells, outputs(cells), outputs))


def with_linear_response(cells: Cells, outputs: Outputs, solve: Callable[[Cells], Outputs]) -> Outputs:
    """Where nothing is learnt an efficiency is 0/0. Put in its limit for ν → 0, as `solve` gives it."""
    highest = max(map(highest_factor, segments(cells.schedule)))
    is_weak = cells.starts_in_equilibrium & (cells.nu * highest < LINEAR_RESPONSE_RATE)
    if highest and is_weak.any():
        limits = solve(cells[is_weak].with_rates(LINEAR_RESPONSE_RATE / highest))
        for name in outputs.keys() & _LIMITS:
            outputs[name][is_weak] = limits[name]
    return outputs
