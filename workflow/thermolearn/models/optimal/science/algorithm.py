"""The most efficient member of a family of algorithms, at a required long-time error."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import xarray as xr

from thermolearn.core.parameter import rounded
from thermolearn.core.sweep import Variable, sweep
from thermolearn.learning.algorithm import NAMED, Algorithm, resolve
from thermolearn.learning.information import quench_ceiling
from thermolearn.learning.parameters import FIELD_NOISE, FLIP, K
from thermolearn.learning.schedule import Schedule
from thermolearn.models.online.theory.course import Cell
from thermolearn.models.online.theory.steady import Teacher
from thermolearn.models.optimal.parameters import ERROR, FIXED_NU, check_family, check_search
from thermolearn.models.optimal.science import kinouchi_caticha, verdict
from thermolearn.models.optimal.science.tuning import parameters_for, rates_for

_ENTRIES = ("formula", *NAMED, kinouchi_caticha.NAME)
_TIE = 1e-9
_MOST_TIES = 4
_EACH = {
    "nu": Variable("normalised learning rate"),
    **verdict.MEASURES,
    "status": Variable("best_found, unreachable or closure_fails"),
}
_VARIABLES = {name: replace(variable, dims=("algorithm",)) for name, variable in _EACH.items()} | {
    "ceiling": Variable("highest efficiency of any completed quench at this error"),
    "kc_error": Variable("error of Kinouchi and Caticha's modulation at its own rate; it needs to know ρ"),
    "kc_efficiency": Variable("efficiency of Kinouchi and Caticha's modulation at its own rate; it needs ρ"),
}
Candidate = tuple[float, Algorithm, float]  # a lower bound on its cost above the ceiling's, F and ν


def best_algorithm(
    formula: str, k: Any, error: Any, search: Any, *, nu: Any = None, flip: Any = 0, field_noise: Any = 0
) -> xr.Dataset:
    """The best parameters found for a formula: those of highest efficiency (38) at a long-time `error`.

    `search` gives [low, high] for each of the formula's parameters, and for "nu" if the rate is to be
    searched too. Otherwise the rate is `nu`, or 1. Each parameter becomes a variable of the result.
    The dimension `algorithm` sets the formula beside the named algorithms and Kinouchi and Caticha's,
    each with its rate tuned to the same error. The last needs to know ρ, as `needs_rho` says.
    Values are NaN unless `status` is "best_found". Sequences become dimensions.
    """
    ranges = check_search(search)
    family, rate = check_family(formula, ranges, nu), FIXED_NU.check(1 if nu is None else nu)
    own = {name: Variable(f"best value found for {name} in the formula") for name in ranges if name != "nu"}
    given = {K: k, ERROR: error, FLIP: flip, FIELD_NOISE: field_noise}
    given = {p: list(value) if hasattr(value, "__next__") else value for p, value in given.items()}

    def cell(k: float, error: float, flip: float, field_noise: float) -> dict[str, Any]:
        teacher, u = (flip, field_noise, 0.0), verdict.signal_for(error)
        optima = parameters_for(family, ranges, rate, teacher, k, u)
        row, best = _judge(_distinct(family, optima, rate), teacher, k, u)
        rows = [row]
        for rival in (*map(resolve, NAMED), kinouchi_caticha.modulation(u, teacher)):
            tuned = [(0.0, rival, rounded(nu)) for nu in rates_for(rival, teacher, k, u)]
            rows.append(_judge(tuned, teacher, k, u)[0])
        values = dict(best.parameters) if best else dict.fromkeys(own, math.nan)
        return values | verdict.stacked(rows) | {"ceiling": quench_ceiling(math.cos(math.pi * error))}

    result = sweep(cell, given, _VARIABLES | own)
    untuned = sweep(_untuned, {p: given[p] for p in (K, FLIP, FIELD_NOISE)}, _VARIABLES)
    result = result.assign({name: untuned[name].variable for name in untuned})
    needs_rho = [name == kinouchi_caticha.NAME for name in _ENTRIES]
    result["needs_rho"] = "algorithm", needs_rho, Variable("whether F needs ρ, which no student knows").attrs
    return result.assign_coords(algorithm=("algorithm", list(_ENTRIES), Variable("learning algorithm").attrs))


def _distinct(
    family: Algorithm, optima: Iterable[tuple[float, dict[str, float]]], nu: float
) -> list[Candidate]:
    """Cheapest first, at the rounded values that any other call would compute with."""
    found: dict[tuple[str, ...], Candidate] = {}
    for excess, values in sorted(optima, key=lambda optimum: optimum[0]):
        exact = {name: rounded(value) for name, value in values.items()}
        candidate = excess, family.at(**exact), exact.get("nu", nu)
        found.setdefault(tuple(f"{value:.3g}" for value in values.values()), candidate)
    return list(found.values())


def _judge(
    candidates: list[Candidate], teacher: Teacher, k: float, u: float
) -> tuple[dict[str, Any], Algorithm | None]:
    """The best of those that arrive at u from equilibrium and obey the second law all the way.

    Several can reach the ceiling. The path efficiency then decides.
    """
    status = verdict.UNREACHABLE
    passed: list[tuple[float, dict[str, Any], Algorithm]] = []
    for excess, algorithm, nu in candidates:
        if passed and (excess > passed[0][0] + _TIE or len(passed) == _MOST_TIES):
            break
        cell = Cell(algorithm, teacher, k, nu, Schedule())
        if not (cell.final.exists and math.isclose(cell.final.u, u, rel_tol=1e-6)):
            continue
        if (course := cell.in_the_end()).status == "unconverged":
            continue
        if not course.closure_ok[0]:
            status = verdict.CLOSURE_FAILS
            continue
        passed.append((excess, {"nu": nu} | verdict.measures(k, course.y[0]), algorithm))
    if not passed:
        return dict.fromkeys(_EACH, math.nan) | {"status": status}, None
    top = max(row["efficiency"] for _, row, _ in passed)
    tied = [one for one in passed if one[1]["efficiency"] >= top * (1 - _TIE)]
    _, row, algorithm = max(tied, key=lambda one: one[1]["path_efficiency"])
    return row | {"status": verdict.FOUND}, algorithm


def _untuned(k: float, flip: float, field_noise: float) -> dict[str, float]:
    teacher = flip, field_noise, 0.0
    u = kinouchi_caticha.own_overlap(teacher, k)
    candidates = [(0.0, kinouchi_caticha.modulation(u, teacher), 1.0)] if np.isfinite(u) else []
    row, _ = _judge(candidates, teacher, k, u)
    return {"kc_error": row["error_reached"], "kc_efficiency": row["efficiency"]}
