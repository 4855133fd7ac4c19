"""The steady-state stage: where each cell of a grid ends."""

import math
from typing import Any

import numpy as np
import xarray as xr

from thermolearn.core.errors import InputError
from thermolearn.learning.algorithm import ALGORITHM
from thermolearn.learning.schedule import ANNEAL, TableLike
from thermolearn.learning.teacher import TEACHER
from thermolearn.models.online.parameters import TEMPERATURE, K
from thermolearn.models.online.theory.averages import averages
from thermolearn.models.online.theory.cells import Cells
from thermolearn.models.online.theory.grids import Grid
from thermolearn.models.online.theory.linear import relaxation_rates
from thermolearn.models.online.theory.outputs import of_state
from thermolearn.models.online.theory.special_rates import best_rate, critical_rates
from thermolearn.models.online.theory.steady import Steady, steady_states


def fixed_points(table: TableLike = None, **given: Any) -> xr.Dataset:
    grid = Grid(given, table)
    if any(grid.axes[ANNEAL].values):
        raise InputError("anneal takes the rate to 0, where all is forgotten. Read it at finite times t.")
    # The special rates depend on neither the rate, the schedule nor the start.
    some = {one.name: given.get(one.name, one.default) for one in (ALGORITHM, K, *TEACHER, TEMPERATURE)}
    special = Grid(some | {"nu": 0}, checks_start=False).solved(_special_rates)
    return grid.solved(_ends).assign({name: special[name].variable for name in special})


def _ends(cells: Cells, _: np.ndarray) -> dict[str, Any]:
    ends, held = steady_states(cells), cells.held_at(cells.final_factor)
    relaxation, tracking = np.full((2, len(cells)), math.nan)
    exists = ends.exists
    relaxation[exists] = relaxation_rates(held[exists], ends.v[exists], ends.u[exists])[0]
    if cells.teacher.drift:
        for i in np.flatnonzero(exists & cells.has_equilibrium):
            tracking[i] = _tracking_efficiency(held, held.rows[i], ends.at(i))
    return {
        "status": ends.status,
        "relaxation_rate": relaxation,
        "tracking_efficiency": tracking,
        **of_state(cells, ends.v, ends.u),
    }


def _tracking_efficiency(cells: Cells, row: Any, end: Steady) -> float:
    """R·D/(ν(Q⟨σxF⟩ − R⟨σyF⟩)), which is D/((k + γ − νd)·V) in the steady state; D = θ + ν²c/2."""
    nu, V, sine = row["nu"], math.exp(end.v) * row["unit"], 1 / math.hypot(1, end.u)
    _, d, c = averages(cells.lesson, V / sine**2, end.u * sine, sine)
    return (row["temperature"] + nu**2 * c / 2) / ((row["k"] + cells.teacher.drift - nu * d) * V)


def _special_rates(cells: Cells, _: np.ndarray) -> dict[str, Any]:
    best = [best_rate(cells[[i]]) if cells.teacher.drift else math.nan for i in range(len(cells))]
    return {
        "nu_critical": critical_rates(cells.algorithm, cells.teacher, cells.bath.k),
        "nu_best": np.array(best),
    }
