"""The excess-heat stages: each cell's costs and efficiencies, in the end and over time."""

from collections.abc import Callable
from typing import Any

import numpy as np
import xarray as xr

from thermolearn.core.signature import Numbers
from thermolearn.learning.schedule import TableLike
from thermolearn.models.online.theory.cells import Cells, Course
from thermolearn.models.online.theory.course import Journey
from thermolearn.models.online.theory.grids import Grid
from thermolearn.models.online.theory.legs import legs, peak
from thermolearn.models.online.theory.outputs import of_costs, of_state, signal_to_noise
from thermolearn.models.online.theory.steady import Steady

# A rate whose response is linear to rounding, at any k and temperature. It stands in for fainter ones and
# for ν = 0, where an efficiency is a limit.
FAINT = 1e-60
LIMITS = ("efficiency", "path_efficiency", "status", "closure_ok")


def excess_heat(upstream: xr.Dataset, table: TableLike = None, **given: Any) -> xr.Dataset:
    """The long-time costs, added to the fixed points of the same grid."""
    # The solver's (v, u) come back from the stored entropies, which keep digits that Q − R² has lost.
    status, u = upstream.status.values.ravel(), signal_to_noise(upstream).values.ravel()
    widening = 2 * (upstream.entropy_change - upstream.weight_information).fillna(upstream.entropy_change)
    widenings = widening.values.ravel()  # ln(V/Q) with the Q of the start

    def solve(cells: Cells, numbers: np.ndarray) -> dict[str, Any]:
        v = widenings[numbers] + (cells.start.v + np.log1p(cells.start.u**2))
        course = Journey(cells, Steady(status[numbers].astype(object), v, u[numbers])).in_the_end()
        return _costs(cells, course, lambda faint: Journey(faint).in_the_end())

    costs = Grid(given, table).solved(solve)
    return upstream.assign({name: costs[name].variable for name in costs})


def time_courses(t: Numbers, table: TableLike = None, **given: Any) -> xr.Dataset:
    grid = Grid(given, table, t)

    def follow(cells: Cells) -> Course:
        return Journey(cells).at(grid.times)

    def solve(cells: Cells, _: np.ndarray) -> dict[str, Any]:
        course = follow(cells)
        return of_state(cells, course.state.v, course.state.u) | _costs(cells, course, follow)

    return grid.solved(solve)


def _costs(cells: Cells, course: Course, follow: Callable[[Cells], Course]) -> dict[str, Any]:
    costs = of_costs(cells, course)
    highest = max(map(peak, legs(cells.schedule)))
    is_faint = cells.starts_in_equilibrium & (cells.nu * highest < FAINT)
    if highest and is_faint.any():
        faint = cells[is_faint].with_rates(FAINT / highest)
        limits = of_costs(faint, follow(faint))
        for name in LIMITS:
            costs[name][is_faint] = limits[name]
    return costs
