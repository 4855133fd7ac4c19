"""The excess-heat stages: each cell's costs and efficiencies, in the end and over time."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import xarray as xr

from thermolearn.core.sweep import Variable, sweep
from thermolearn.learning.algorithm import Algorithm
from thermolearn.learning.parameters import T
from thermolearn.learning.schedule import check_table
from thermolearn.models.online.theory.course import Cell, Course
from thermolearn.models.online.theory.grids import axes_of, schedule_of, teacher_of
from thermolearn.models.online.theory.outputs import VARIABLES, of_state, ratio, signal_to_noise
from thermolearn.models.online.theory.steady import Steady

# Working values; the space keeps their names apart from those of a formula's parameters.
_COLUMNS = ("own v", "own u", "own production", "own path")
_SETTINGS = ("own k", "own scale", "own drifts")
_INNER = VARIABLES | dict.fromkeys(_COLUMNS + _SETTINGS, Variable("state"))


def _faint(k: float) -> float:
    """A rate so low that the response is linear to rounding. Efficiencies at ν = 0 are their limits."""
    return 1e-13 * min(k, math.sqrt(k))


def _row(course: Course, k: float, nu: float, drift: float, pick: Callable[[Any], Any]) -> dict[str, Any]:
    columns = {name: pick(column) for name, column in zip(_COLUMNS, course.y.T, strict=True)}
    flags = {"closure_ok": pick(course.closure_ok), "status": course.status}
    return columns | flags | dict(zip(_SETTINGS, (k, float(nu > 0), drift > 0), strict=True))


def _costs(rows: xr.Dataset) -> xr.Dataset:
    """Efficiencies from the rows as they are, and the rest from the rows scaled to 0 where ν = 0."""
    v, u, produced, path, k, scale, drifts, status = (
        rows[name].broadcast_like(rows.closure_ok).values for name in (*_COLUMNS, *_SETTINGS, "status")
    )
    state = of_state(k, v, u)
    I, I_G, gone = state["information"], state["weight_information"], np.isposinf(v)
    with np.errstate(invalid="ignore"):
        values = of_state(k, v * scale + 0.0, u * scale + 0.0) | {
            "excess_heat": (produced - v / 2) * scale + 0.0,
            "nonadiabatic_entropy": produced * scale,
            "efficiency": np.where(gone, 0.0, ratio(I, I_G + produced)),
            "path_efficiency": np.where(drifts, np.nan, np.where(gone, 0.0, ratio(I, I_G + path))),
            "status": status.copy(),
            "closure_ok": rows.closure_ok.values,
        }
    return xr.Dataset(
        {name: (rows.closure_ok.dims, x, VARIABLES[name].attrs) for name, x in values.items()}, rows.coords
    )


def excess_heat(upstream: xr.Dataset, table: Any = None, **given: Any) -> xr.Dataset:
    """The long-time costs, added to the fixed points of the same grid."""
    rows = check_table(table)
    v = 2 * (upstream.entropy_change - upstream.weight_information).fillna(upstream.entropy_change)
    ends = map(Steady, upstream.status.values.flat, v.values.flat, signal_to_noise(upstream).values.flat)

    def cell(algorithm: Algorithm, k: float, nu: float, **rest: float) -> dict[str, Any]:
        end = next(ends)
        one = Cell(
            algorithm, teacher_of(rest), k, nu or _faint(k), schedule_of(rest, rows), end if nu else None
        )
        return _row(one.in_the_end(), k, nu, rest["drift"], lambda column: column[0])

    costs = _costs(sweep(cell, axes_of(given), _INNER))
    names = ("excess_heat", "nonadiabatic_entropy", "efficiency", "path_efficiency", "status", "closure_ok")
    return upstream.assign({name: costs[name].variable for name in names})


def time_courses(t: Any, table: Any = None, **given: Any) -> xr.Dataset:
    rows = check_table(table)

    def cell(algorithm: Algorithm, k: float, nu: float, t: np.ndarray, **rest: float) -> dict[str, Any]:
        one = Cell(algorithm, teacher_of(rest), k, nu or _faint(k), schedule_of(rest, rows))
        return _row(one.at(t), k, nu, rest["drift"], lambda column: column)

    return _costs(sweep(cell, axes_of(given), _INNER, along=(T, t)))
