"""The excess-heat stages: each cell's costs and efficiencies, in the end and over time."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import xarray as xr

from thermolearn.core.signature import Numbers
from thermolearn.learning.parameters import T
from thermolearn.learning.schedule import TableLike
from thermolearn.models.online.parameters import Setup
from thermolearn.models.online.theory.course import Cell, Course
from thermolearn.models.online.theory.grids import on_grid, solve_grid
from thermolearn.models.online.theory.outputs import efficiencies, of_state, signal_to_noise
from thermolearn.models.online.theory.rates import State
from thermolearn.models.online.theory.steady import Steady

_COSTS = ("excess_heat", "nonadiabatic_entropy", "efficiency", "path_efficiency", "status", "closure_ok")


class _Solved(NamedTuple):
    """A `Course`, and what of its setup the outputs depend on: for one cell, or as arrays over a grid."""

    v: Any
    u: Any
    production: Any
    path_cost: Any
    closure_ok: Any
    status: Any
    k: Any
    learns: Any
    drifts: Any


def excess_heat(upstream: xr.Dataset, table: TableLike = None, **given: Any) -> xr.Dataset:
    """The long-time costs, added to the fixed points of the same grid."""
    v = 2 * (upstream.entropy_change - upstream.weight_information).fillna(upstream.entropy_change)
    ends = map(Steady, upstream.status.values.flat, v.values.flat, signal_to_noise(upstream).values.flat)

    def solve(setup: Setup) -> _Solved:
        end = next(ends)  # cells come in the order of the grid
        cell = Cell(setup, end) if setup.nu else Cell(_faint(setup))
        return _solved(setup, cell.in_the_end())

    solved, grid = solve_grid(solve, _Solved, given, table)
    costs = on_grid(grid, _outputs(solved))
    return upstream.assign({name: costs[name].variable for name in _COSTS})


def time_courses(t: Numbers, table: TableLike = None, **given: Any) -> xr.Dataset:
    def solve(setup: Setup, times: np.ndarray) -> _Solved:
        return _solved(setup, Cell(setup if setup.nu else _faint(setup)).at(times))

    solved, grid = solve_grid(solve, _Solved, given, table, along=(T, t))
    return on_grid(grid, _outputs(solved))


def _faint(setup: Setup) -> Setup:
    """The stand-in for ν = 0, where efficiencies are limits: a rate whose response is linear to rounding."""
    return replace(setup, nu=1e-13 * min(setup.k, math.sqrt(setup.k)))


def _solved(setup: Setup, course: Course) -> _Solved:
    learns, drifts = setup.nu > 0, setup.teacher.drift > 0
    return _Solved(*course.state, course.closure_ok, course.status, setup.k, learns, drifts)


def _outputs(solved: _Solved) -> dict[str, Any]:
    v, u, produced = solved.v, solved.u, solved.production

    def zero_without_learning(values: np.ndarray) -> np.ndarray:
        """Takes out what the faint stand-in for ν = 0 has done. Adding 0 leaves no negative zero."""
        return values * solved.learns + 0.0

    ran_away = np.isposinf(v)
    with np.errstate(invalid="ignore"):
        efficiency, path_efficiency = efficiencies(State(v, u, produced, solved.path_cost))
        return of_state(solved.k, zero_without_learning(v), zero_without_learning(u)) | {
            "excess_heat": zero_without_learning(produced - v / 2),
            "nonadiabatic_entropy": produced * solved.learns,
            "efficiency": np.where(ran_away, 0.0, efficiency),
            "path_efficiency": np.where(solved.drifts, np.nan, np.where(ran_away, 0.0, path_efficiency)),
            "status": solved.status,
            "closure_ok": solved.closure_ok,
        }
