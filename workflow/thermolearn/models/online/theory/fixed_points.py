"""The fixed point of eq. (45) at which each cell ends, by `steady.py`, with its rate of relaxation."""

import math
from typing import Any

import numpy as np
import xarray as xr

from thermolearn.learning.diffusion import diffusion
from thermolearn.learning.parameters import NU
from thermolearn.learning.schedule import SCHEDULE, TableLike
from thermolearn.models.online.parameters import Q0, R0
from thermolearn.models.online.theory.averages import averages
from thermolearn.models.online.theory.cells import Cells
from thermolearn.models.online.theory.grids import Grid
from thermolearn.models.online.theory.linearisation import relaxation_rates
from thermolearn.models.online.theory.outputs import heat_rate, of_state
from thermolearn.models.online.theory.special_rates import best_rate, critical_rates
from thermolearn.models.online.theory.steady import SteadyState, steady_states


def fixed_points(table: TableLike = None, **given: Any) -> xr.Dataset:
    """The stage `steady_state`. `given` has a value or a list for each parameter."""
    grid = Grid(given, table)
    # The special rates depend on neither the rate, the schedule nor the start.
    irrelevant = {one.name for one in (NU, *SCHEDULE, Q0, R0)}
    relevant = {name: values for name, values in given.items() if name not in irrelevant}
    special = Grid(relevant | {"nu": 0}, checks_start=False).solve(_special_rates)
    return grid.solve(_ends).assign({name: special[name].variable for name in special})


def _ends(cells: Cells, _: np.ndarray) -> dict[str, Any]:
    ends, settled = steady_states(cells), cells.at_constant_rate(cells.final_factor)
    relaxation, tracking = np.full((2, len(cells)), math.nan)
    exists = ends.exists
    relaxation[exists] = relaxation_rates(settled[exists], ends.v[exists], ends.u[exists])[0]
    if cells.teacher.drift:
        for i in np.flatnonzero(exists & cells.has_equilibrium):
            tracking[i] = _tracking_efficiency(settled, settled.rows[i], ends.at(i))
    return {
        "status": ends.status,
        "relaxation_rate": relaxation,
        "tracking_efficiency": tracking,
        "heat_rate": heat_rate(settled, 1.0, ends.v, ends.u),
        **of_state(cells, ends.v, ends.u),
    }


def _tracking_efficiency(cells: Cells, row: Any, end: SteadyState) -> float:
    """R·D/(ν(Q⟨σxF⟩ − R⟨σyF⟩)), which is D/((k + γ − νd)·V) in the steady state."""
    nu, V, sine = row["nu"], math.exp(end.v) * row["unit"], 1 / math.hypot(1, end.u)
    _, d, c = averages(cells.compiled_algorithm, V / sine**2, end.u * sine, sine)
    D = diffusion(row["temperature"], nu, c, cells.setup.batch_size)
    return D / ((row["k"] + cells.teacher.drift - nu * d) * V)


def _special_rates(cells: Cells, _: np.ndarray) -> dict[str, Any]:
    best = [best_rate(cells[[i]]) if cells.teacher.drift else math.nan for i in range(len(cells))]
    return {"nu_critical": critical_rates(cells), "nu_best": np.array(best)}
