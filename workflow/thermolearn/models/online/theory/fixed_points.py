"""The steady-state stage: where each cell of a grid ends."""

import math
from typing import Any

import xarray as xr

from thermolearn.core.errors import InputError
from thermolearn.core.sweep import Variable, sweep
from thermolearn.learning.algorithm import ALGORITHM, Algorithm
from thermolearn.learning.parameters import TEACHER, K
from thermolearn.learning.schedule import ANNEAL, check_table
from thermolearn.models.online.theory.averages import averages, lesson_of
from thermolearn.models.online.theory.grids import axes_of, schedule_of, teacher_of
from thermolearn.models.online.theory.outputs import VARIABLES, of_state
from thermolearn.models.online.theory.special_rates import best_rate, critical_rate
from thermolearn.models.online.theory.steady import relaxation_rates, steady

_STATE = ("own k", "own v", "own u")  # with a space, so that no formula's parameter can have the name
_INNER = VARIABLES | dict.fromkeys(_STATE, Variable("state"))


def fixed_points(table: Any = None, **given: Any) -> xr.Dataset:
    axes, rows = axes_of(given), check_table(table)
    if any(ANNEAL.axis(axes[ANNEAL]).values):
        raise InputError("anneal takes the rate to 0, where all is forgotten. Read it at finite times t.")

    def cell(algorithm: Algorithm, k: float, nu: float, **rest: float) -> dict[str, Any]:
        teacher, schedule = teacher_of(rest), schedule_of(rest, rows)
        end, lesson = steady(algorithm, teacher, k, nu, schedule), lesson_of(algorithm, *teacher)
        rate, relaxation, tracking = nu * schedule(schedule.settles_at), math.nan, math.nan
        if end.exists:
            relaxation = relaxation_rates(lesson, k, rate, end.v, end.u)[0]
        if end.exists and lesson.drift:
            # R·D/(ν(Qa − Rb)) = D/((k + γ − νd)·V) in the steady state, with D = 1 + ν²c/2.
            V, sine = math.exp(end.v) / k, 1 / math.hypot(1, end.u)
            _, d, c = averages(lesson, V / sine**2, end.u * sine, sine)
            tracking = (1 + rate**2 * c / 2) / ((k + lesson.drift - rate * d) * V)
        found = {"status": end.status, "relaxation_rate": relaxation, "tracking_efficiency": tracking}
        return found | dict(zip(_STATE, (k, end.v, end.u), strict=True))

    def critical(algorithm: Algorithm, k: float, **rest: float) -> dict[str, float]:
        teacher = teacher_of(rest)
        best = best_rate(algorithm, teacher, k) if rest["drift"] else math.nan
        return {"nu_critical": critical_rate(algorithm, teacher, k), "nu_best": best}

    ends = sweep(cell, axes, _INNER)
    for name, values in of_state(*(ends[name].values for name in _STATE)).items():
        ends[name] = (ends.status.dims, values, VARIABLES[name].attrs)
    limits = sweep(critical, {p: axes[p] for p in (ALGORITHM, K, *TEACHER)}, VARIABLES)
    return ends.drop_vars(_STATE).assign({name: limits[name].variable for name in limits})
