"""The exact-heat stage: each cell's excess heat and efficiency, in the end or over time."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import xarray as xr

from thermolearn.core.signature import Numbers
from thermolearn.core.sweep import Variable, sweep
from thermolearn.learning.gaussian import mutual_information
from thermolearn.learning.information import information_of_signal
from thermolearn.learning.parameters import T
from thermolearn.learning.schedule import QUENCH, TableLike, check_table
from thermolearn.models.online.exact.course import NO_COST, Course, Unsolved, signal
from thermolearn.models.online.exact.learner import jumps_in_Q, learner_of
from thermolearn.models.online.exact.potential import SOLVED, potential
from thermolearn.models.online.parameters import PARAMETERS
from thermolearn.models.online.theory.crossings import log_breaks
from thermolearn.models.online.theory.fixed_points import fixed_points
from thermolearn.models.online.theory.heat import excess_heat, time_courses
from thermolearn.models.online.theory.outputs import ratio

VARIABLES = {
    "excess_heat_exact": Variable("excess heat per weight, without the Gaussian closure", "kT"),
    "efficiency_exact": Variable("efficiency with the exact excess heat"),
    "exact_status": Variable("solved, or why the exact excess heat is missing"),
}

# What the method covers. Any other parameter or setting, also a future one, must be at its default.
COVERED = (
    *("algorithm", "k", "nu", "ramp", "anneal", "anneal_time"),
    *("flip", "field_noise", "temperature", "Q0", "R0"),
)

_STATE = ("status", "entropy_change", "weight_information", "R")


def exact_heat(t: Numbers | None = None, table: TableLike = None, **given: Any) -> xr.Dataset:
    """At the times `t`, or in the long run."""
    rows = check_table(table)
    axes = {parameter: given.get(parameter.name, parameter.default) for parameter in PARAMETERS}
    settings = {name: value for name, value in given.items() if name not in {p.name for p in axes}}

    def over_time(t: np.ndarray, **values: Any) -> dict[str, Any]:
        try:
            _check_covered(values | settings)
            if values["nu"] == 0:
                return _limit(time_courses(t, rows or None, **values))
            course = Course(values, rows)
            return _outputs(course.start, *course.at(t))
        except Unsolved as unsolved:
            return _missing(unsolved.args[0], t.shape)

    if t is not None:
        return sweep(over_time, axes, VARIABLES, along=(T, t))

    theory = fixed_points(rows or None, **given)
    ends = zip(*(theory[name].values.flat for name in _STATE), strict=True)

    def in_the_end(**values: Any) -> dict[str, Any]:
        end = dict(zip(_STATE, next(ends), strict=True))  # cells come in the order of the grid
        try:
            _check_covered(values | settings)
            return _in_the_end(Course(values, rows), end)
        except Unsolved as unsolved:
            return _missing(unsolved.args[0], ())

    return sweep(in_the_end, axes, VARIABLES)


def _check_covered(values: Mapping[str, Any]) -> None:
    if (np.diff(log_breaks(values["algorithm"])) < 0.3).any():  # a path's nodes could lie on both sides
        raise Unsolved("not_built: narrow window in Q")
    defaults = {parameter.name: parameter.default for parameter in PARAMETERS}
    for name, value in values.items():
        if name not in COVERED and not (name in defaults and value == defaults[name]):
            raise Unsolved(f"not_built: {name}")
    if values["k"] == 0:
        raise Unsolved("no_potential")
    if values["temperature"] == 0:
        raise Unsolved("zero_temperature")
    if jumps_in_Q(values["algorithm"]):
        raise Unsolved("not_built: jump in Q")


def _in_the_end(course: Course, end: Mapping[str, Any]) -> dict[str, Any]:
    """`end` has the theory's outputs at the cell's fixed point."""
    setup, table = course.setup, course.table or None
    if end["status"] != "steady":
        raise Unsolved(end["status"])
    if setup.nu == 0:
        return _limit(excess_heat(fixed_points(table, **course.values), table, **course.values))
    if setup.schedule == QUENCH:
        steady = course.points(end)
        found = potential(learner_of(setup, setup.nu), steady, course.start)
        return _outputs(course.start, steady, found.value, found.status)
    return _outputs(course.start, *(column[0] for column in course.at(np.array([math.inf]))))


def _outputs(start: np.ndarray, x: np.ndarray, production: Any, status: Any) -> dict[str, Any]:
    """The cost Σ = ΔS + Q_ex is the gain in I_G plus the production, and ΔS is that gain plus Δv/2.

    After a start with some overlap the gain can be negative, and cancel the digits that the production has.
    """
    u, known = signal(x), mutual_information(signal(start))
    cost = mutual_information(u) - known + production
    costless = abs(cost) < 1e-3 * production + 1e-5 * known
    return {
        "excess_heat_exact": production - (x[..., 0] - start[0]) / 2,
        "efficiency_exact": np.where(costless, math.nan, ratio(information_of_signal(u), cost)),
        "exact_status": np.where(costless, NO_COST, status).tolist(),
    }


def _limit(theory: xr.Dataset) -> dict[str, Any]:
    """At ν = 0 the steady state is Gaussian, and so it is in the limit that then gives the efficiency."""
    return {
        "excess_heat_exact": theory.excess_heat.values,
        "efficiency_exact": theory.efficiency.values,
        "exact_status": np.where(theory.status.values == "steady", SOLVED, theory.status.values).tolist(),
    }


def _missing(status: str, shape: tuple[int, ...]) -> dict[str, Any]:
    nothing = np.full(shape, math.nan)
    return {
        "excess_heat_exact": nothing,
        "efficiency_exact": nothing,
        "exact_status": np.full(shape, status).tolist(),
    }
