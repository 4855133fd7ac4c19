"""The two theory stages for a spectrum: each cell's long-time values, and its course over time."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import xarray as xr

from thermolearn.core.errors import InputError
from thermolearn.core.parameter import Parameter
from thermolearn.core.signature import Numbers
from thermolearn.core.sweep import with_fact
from thermolearn.learning.gaussian import entropy_change, mutual_information
from thermolearn.learning.information import error_of_signal, information_of_signal
from thermolearn.learning.schedule import ANNEAL, TableLike
from thermolearn.models.online.structured.course import Journey, Point
from thermolearn.models.online.structured.rows import Rows
from thermolearn.models.online.structured.spectrum import Modes, check_room_for_outputs, check_spectrum
from thermolearn.models.online.theory.cells import Cells
from thermolearn.models.online.theory.grids import Grid
from thermolearn.models.online.theory.heat import FAINT, LIMITS
from thermolearn.models.online.theory.legs import legs, peak
from thermolearn.models.online.theory.outputs import explained, lost_in_rounding, ratio

_PARTICIPATION = Parameter(
    "participation", "share of the directions over which the inputs spread", symbol="$d$"
)

Follow = Callable[[Journey], tuple[Any, str]]  # a journey's `Point` or points, and its status


def ends(table: TableLike = None, **given: Any) -> xr.Dataset:
    """`given` has the parameters, and either a `spectrum` or the `inputs` whose own spectrum is meant."""
    grid = _grid(given, table)
    if any(grid.axes[ANNEAL].values):
        raise InputError("anneal takes the rate to 0, where all is forgotten. Read it at finite times t.")
    return _solved(grid, _modes(**given), Journey.in_the_end)


def courses(t: Numbers, table: TableLike = None, **given: Any) -> xr.Dataset:
    """Like `ends`, at the times t."""
    grid = _grid(given, table, t)
    return _solved(grid, _modes(**given), lambda journey: journey.at(grid.times))


def _grid(given: dict[str, Any], table: TableLike, t: Numbers | None = None) -> Grid:
    check_room_for_outputs(given["algorithm"])
    return Grid(given, table, t)


def _modes(
    spectrum: Any = None, inputs: Any = None, centre: bool = False, scale: bool = False, **_: Any
) -> Modes:
    return Modes.of(check_spectrum(spectrum if inputs is None else Rows.of(inputs, centre, scale).spectrum()))


def _solved(grid: Grid, modes: Modes, follow: Follow) -> xr.Dataset:
    def solve(cells: Cells, _: np.ndarray) -> dict[str, np.ndarray]:
        with np.errstate(all="ignore"):  # a step that overflows is rejected
            each = [_cell(cells[[i]], modes, follow) for i in range(len(cells))]
        return {name: np.stack([cell[name] for cell in each]) for name in each[0]}

    return with_fact(grid.solved(solve), _PARTICIPATION, modes.participation)


def _cell(cell: Cells, modes: Modes, follow: Follow) -> dict[str, Any]:
    """Where nothing is learnt the efficiencies are their limits for ν → 0, as for isotropic inputs."""
    outputs = _outputs(cell, *follow(Journey(cell, modes)))
    highest = max(map(peak, legs(cell.schedule)))
    if highest and cell.starts_in_equilibrium[0] and cell.nu[0] * highest < FAINT:
        faint = cell.with_rates(FAINT / highest)
        limits = _outputs(faint, *follow(Journey(faint, modes)))
        outputs |= {name: limits[name] for name in (*LIMITS, "bound_ok")}
    return outputs


def _outputs(cell: Cells, points: Any, status: str) -> dict[str, Any]:
    point = Point._make(np.array(points, float).T)
    v0, u0, has_heat = cell.start.v[0], cell.start.u[0], cell.has_equilibrium[0]
    I, I_G = information_of_signal(point.signal), point.weight_information
    costless = lost_in_rounding(point, I_G, u0)

    def efficiency(cost: Any) -> np.ndarray:
        quotient = np.where(costless, math.nan, ratio(I, I_G - mutual_information(u0) + cost))
        return np.where(has_heat & np.isposinf(point.v), 0.0, quotient)

    return {
        "Q": point.Q,
        "R": point.R,
        "error": error_of_signal(point.signal),
        "information": I,
        "entropy_change": np.where(has_heat, point.v / 2 + I_G - entropy_change(v0, u0), math.nan),
        "excess_heat": point.production - (point.v - v0) / 2 + 0.0,  # no negative zero
        "efficiency": efficiency(point.production),
        "status": np.where(costless, "no_cost", explained(cell, np.array([status]))[0]).astype(object),
        "closure_ok": point.closure_ok > 0,
        "weight_information": I_G,
        "nonadiabatic_entropy": point.production,
        "path_efficiency": np.where(cell.teacher.drift > 0, math.nan, efficiency(point.path_cost)),
        "information_bound": 4 / math.pi**2 * point.read_information,
        "bound_ok": I <= I_G,
    }
