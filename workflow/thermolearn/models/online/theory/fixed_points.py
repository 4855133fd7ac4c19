"""The steady-state stage: where each cell of a grid ends."""

import math
from typing import Any, NamedTuple

import xarray as xr

from thermolearn.core.errors import InputError
from thermolearn.core.sweep import sweep
from thermolearn.learning.algorithm import ALGORITHM, Algorithm
from thermolearn.learning.parameters import K
from thermolearn.learning.schedule import ANNEAL, TableLike
from thermolearn.learning.teacher import TEACHER, Teacher
from thermolearn.models.online.parameters import Setup
from thermolearn.models.online.theory.averages import Lesson, averages, lesson_of
from thermolearn.models.online.theory.grids import axes_of, on_grid, solve_grid
from thermolearn.models.online.theory.outputs import VARIABLES, of_state
from thermolearn.models.online.theory.special_rates import best_rate, critical_rate
from thermolearn.models.online.theory.steady import Steady, relaxation_rates, steady


class _End(NamedTuple):
    k: float
    v: float
    u: float
    status: str
    relaxation_rate: float
    tracking_efficiency: float


def fixed_points(table: TableLike = None, **given: Any) -> xr.Dataset:
    axes = axes_of(given)
    if any(ANNEAL.axis(axes[ANNEAL]).values):
        raise InputError("anneal takes the rate to 0, where all is forgotten. Read it at finite times t.")
    ends, grid = solve_grid(_end, _End, given, table)
    outputs = {
        "status": ends.status,
        "relaxation_rate": ends.relaxation_rate,
        "tracking_efficiency": ends.tracking_efficiency,
        **of_state(ends.k, ends.v, ends.u),
    }
    special = sweep(_special_rates, {one: axes[one] for one in (ALGORITHM, K, *TEACHER)}, VARIABLES)
    return on_grid(grid, outputs).assign({name: special[name].variable for name in special})


def _end(setup: Setup) -> _End:
    end, lesson = steady(setup), lesson_of(setup.algorithm, setup.teacher)
    k, nu, relaxation, tracking = setup.k, setup.final_rate, math.nan, math.nan
    if end.exists:
        relaxation, _ = relaxation_rates(lesson, k, nu, end.v, end.u)
    if end.exists and setup.teacher.drift:
        tracking = _tracking_efficiency(lesson, k, nu, end)
    return _End(k, end.v, end.u, end.status, relaxation, tracking)


def _tracking_efficiency(lesson: Lesson, k: float, nu: float, end: Steady) -> float:
    """R·D/(ν(Q⟨σxF⟩ − R⟨σyF⟩)), which is D/((k + γ − νd)·V) in the steady state; D = 1 + ν²c/2."""
    V, sine = math.exp(end.v) / k, 1 / math.hypot(1, end.u)
    _, d, c = averages(lesson, V / sine**2, end.u * sine, sine)
    return (1 + nu**2 * c / 2) / ((k + lesson.teacher.drift - nu * d) * V)


def _special_rates(algorithm: Algorithm, k: float, **values: float) -> dict[str, float]:
    teacher = Teacher.of(values)
    best = best_rate(algorithm, teacher, k) if teacher.drift else math.nan
    return {"nu_critical": critical_rate(algorithm, teacher, k), "nu_best": best}
