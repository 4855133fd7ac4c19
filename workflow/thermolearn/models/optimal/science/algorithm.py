"""The most efficient member of a family of algorithms, at a required long-time error."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import xarray as xr

from thermolearn.core.parameter import rounded
from thermolearn.core.signature import Numbers, rereadable, takes
from thermolearn.core.sweep import Variable, sweep
from thermolearn.learning.algorithm import NAMED, Algorithm, resolve
from thermolearn.learning.information import quench_ceiling
from thermolearn.learning.parameters import K
from thermolearn.learning.teacher import LABEL_NOISE, Teacher
from thermolearn.models.optimal.parameters import ERROR, FIXED_NU, check_family, check_search
from thermolearn.models.optimal.science import kinouchi_caticha, verdict
from thermolearn.models.optimal.science.tuning import is_on_edge, parameters_for, rates_for

_ENTRIES = ("formula", *NAMED, kinouchi_caticha.NAME)
_TIE = 1e-9
_MOST_TIES = 4
_EACH = {
    "nu": Variable("normalised learning rate"),
    **verdict.MEASURES,
    "status": Variable("best_found, on_edge, unreachable or closure_fails"),
}
_VARIABLES = {name: replace(variable, dims=("algorithm",)) for name, variable in _EACH.items()} | {
    "ceiling": Variable("highest efficiency of any completed quench at this error, in the Gaussian closure"),
    "kc_error": Variable("error of Kinouchi and Caticha's modulation at its own rate; it needs to know ρ"),
    "kc_efficiency": Variable("efficiency of Kinouchi and Caticha's modulation at its own rate; it needs ρ"),
}


class Candidate(NamedTuple):
    excess: float  # a lower bound on its cost above the ceiling's
    algorithm: Algorithm
    nu: float


class _Passed(NamedTuple):
    candidate: Candidate
    row: dict[str, Any]


@takes(K, ERROR, *LABEL_NOISE, gives=_VARIABLES)
def best_algorithm(
    formula: str,
    k: Numbers,
    error: Numbers,
    search: Mapping[str, Sequence[float]],
    *,
    nu: float | None = None,
    **noise: Numbers,
) -> xr.Dataset:
    """The best parameters found for a formula: those of highest efficiency (38) at a long-time `error`.

    The dimension `algorithm` sets the formula beside the named algorithms and Kinouchi and Caticha's,
    each with its rate tuned to the same error. The last needs to know ρ, as `needs_rho` says.
    `status` is "best_found", or "on_edge" if a value lies at an end of its range; otherwise values are NaN.
    Sequences become dimensions. Equation numbers are those of Goldt & Seifert (2017).

    Parameters
    ----------
    formula : text
        F as a formula in z, Q and the parameters in `search`.
    search : a dict of [low, high] by name
        The range of each of the formula's parameters, and of "nu" if the rate is to be searched too.
    nu : a number above 0, or None
        The formula's rate if it is not searched; 1 if left out.

    Returns
    -------
    xarray.Dataset
        The best value of each searched parameter under its name, `needs_rho`, and:

    Examples
    --------
    >>> import thermolearn as tl
    >>> found = tl.best_algorithm("z < kappa", 0.1, 0.3, search={"kappa": [0, 4], "nu": [0.1, 3]})
    >>> found.kappa.item(), found.status.sel(algorithm="formula").item()
    (4.0, 'on_edge')
    """
    ranges = check_search(search)
    family, rate = check_family(formula, ranges, nu), FIXED_NU.check(1 if nu is None else nu)
    own = {name: Variable(f"best value found for {name} in the formula") for name in ranges if name != "nu"}
    given = rereadable({K: k, ERROR: error} | {one: noise[one.name] for one in LABEL_NOISE})

    def cell(k: float, error: float, **noise: float) -> dict[str, Any]:
        teacher, u = Teacher(**noise), verdict.signal_for(error)
        optima = parameters_for(family, ranges, rate, teacher, k, u)
        row, best = _judge(_distinct(family, optima, rate), teacher, k, u)
        if best and is_on_edge(dict(best.parameters) | {"nu": row["nu"]}, ranges):
            row["status"] = verdict.ON_EDGE
        rows = [row]
        for rival in (*map(resolve, NAMED), kinouchi_caticha.modulation(u, teacher)):
            tuned = [Candidate(0.0, rival, rounded(nu)) for nu in rates_for(rival, teacher, k, u)]
            rows.append(_judge(tuned, teacher, k, u)[0])
        values = dict(best.parameters) if best else dict.fromkeys(own, math.nan)
        return values | verdict.stacked(rows) | {"ceiling": quench_ceiling(math.cos(math.pi * error))}

    result = sweep(cell, given, _VARIABLES | own)
    untuned = sweep(_untuned, {p: given[p] for p in (K, *LABEL_NOISE)}, _VARIABLES)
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
        candidate = Candidate(excess, family.at(**exact), exact.get("nu", nu))
        found.setdefault(tuple(f"{value:.3g}" for value in values.values()), candidate)
    return list(found.values())


def _judge(
    candidates: list[Candidate], teacher: Teacher, k: float, u: float
) -> tuple[dict[str, Any], Algorithm | None]:
    """The best of those that arrive at u from equilibrium and obey the second law all the way.

    Several can reach the ceiling. The path efficiency then decides.
    """
    status = verdict.UNREACHABLE
    passed: list[_Passed] = []
    for candidate in candidates:
        excess, algorithm, nu = candidate
        if passed and (excess > passed[0].candidate.excess + _TIE or len(passed) == _MOST_TIES):
            break
        course = verdict.arrival(algorithm, nu, teacher, k, u)
        if course is None or course.status == verdict.UNCONVERGED:
            continue
        if not course.closure_ok:
            status = verdict.CLOSURE_FAILS
            continue
        passed.append(_Passed(candidate, {"nu": nu} | verdict.measures(k, course.state)))
    if not passed:
        return dict.fromkeys(_EACH, math.nan) | {"status": status}, None
    top = max(one.row["efficiency"] for one in passed)
    tied = [one for one in passed if one.row["efficiency"] >= top * (1 - _TIE)]
    best = max(tied, key=lambda one: one.row["path_efficiency"])
    return best.row | {"status": verdict.FOUND}, best.candidate.algorithm


def _untuned(k: float, **noise: float) -> dict[str, float]:
    teacher = Teacher(**noise)
    u = kinouchi_caticha.own_overlap(teacher, k)
    candidates = [Candidate(0.0, kinouchi_caticha.modulation(u, teacher), 1.0)] if np.isfinite(u) else []
    row, _ = _judge(candidates, teacher, k, u)
    return {"kc_error": row["error_reached"], "kc_efficiency": row["efficiency"]}
