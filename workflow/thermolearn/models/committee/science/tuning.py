"""Find the rates at which a committee ends at a required error, and its costs there.

The final error is scanned over a grid of rates, each time along a rough path whose end Newton's method
polishes. `learning.tuning` refines the crossings and chooses among them.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from thermolearn.core.sweep import Variable
from thermolearn.learning import statuses
from thermolearn.learning.measures import CLOSURE, EXACT, Measure
from thermolearn.learning.tuning import most_efficient, rates_for_error
from thermolearn.models.committee.parameters import NU, Setup
from thermolearn.models.committee.science import heat
from thermolearn.models.committee.science.outputs import VARIABLES, from_overlaps
from thermolearn.models.committee.science.path import ROUGH
from thermolearn.models.committee.science.steady import whole_path

_LOWEST_RATE = 1e-3  # of k. A slower student ends within about this share of the error that it has untaught
_STEP, _STEP_BELOW_K = 1.5, 4.0  # factors between the rates of the scan; below k the error only creeps
_RATE_RTOL = 1e-8  # a fixed point's error has hardly more digits
_LOG_RATE_DECIMALS = 13  # hides the rounding of exp and log, so that no rate of the grid is solved twice
_FAR_ABOVE = 10  # weights that run away count as this many times the required error, which brackets a root
_SAME_ERROR = 1e-5  # a precise path that misses the error by more has not ended where the rough one did

_COSTS = {
    "cost": Variable("entropy change plus true excess heat", "nat"),
    "cost_closure": Variable("entropy change plus the closure's excess heat", "nat"),
}
_AT_RATE = {
    "nu": Variable("learning rate that gives the required error"),
    **{name: variable for name, variable in VARIABLES.items() if name not in ("error", "heat", "closure_ok")},
    **_COSTS,
    "status": Variable("tuned, several_rates, unreachable, or why the chosen cost has no value"),
}
_OF_OTHER = ("nu", "path_cost", "path_efficiency", "efficiency", "efficiency_closure", "heat_rate", *_COSTS)
# The path cost and the closure are best where sample noise is weakest, so the slowest rate is always kept.
_OF_SLOWEST = ("nu", "path_cost", *_COSTS)
TUNED = _AT_RATE | {
    f"{prefix}_{name}": Variable(f"{name} at the {which} rate that gives the error", _AT_RATE[name].units)
    for prefix, which, names in (("other", "next best", _OF_OTHER), ("slowest", "slowest", _OF_SLOWEST))
    for name in names
}


def at_error(setup: Setup, error: float, measure: Measure) -> dict[str, Any]:
    """The variables `TUNED`. The setup's own rate is ignored."""

    @cache
    def error_at(log_rate: float) -> float:
        path, end = whole_path(replace(setup, nu=math.exp(log_rate)), ROUGH)
        if not path.end:
            return _FAR_ABOVE * error if end.status == statuses.RUNAWAY else math.nan
        _, _, R, v = path.end
        return from_overlaps(setup, path.end.Q[None], R[None], v[None], path.end.Q)["error"].item()

    def final_error(nu: float) -> float:
        return error_at(round(math.log(nu), _LOG_RATE_DECIMALS))

    rates = rates_for_error(final_error, error, _grid(setup, error, final_error), _RATE_RTOL)
    rows = [_row(replace(setup, nu=nu), error, measure) for nu in rates]
    best = most_efficient(rows, measure.efficiency, _missing(setup), _OF_OTHER)
    slowest = next((row for row in rows if row["status"] == statuses.TUNED), best)
    return best | {f"slowest_{name}": slowest[name] for name in _OF_SLOWEST}


def _grid(setup: Setup, error: float, final_error: Callable[[float], float]) -> np.ndarray:
    """Rates up to the first that runs away, or leaves twice the required error and the slowest rate's.

    Without a potential the slowest rates lose to the bath and have no end. The scan goes on past those.
    """
    scale = setup.k or setup.temperature or 1.0
    rates, too_high = [min(_LOWEST_RATE * scale, 1.0)], None
    while rates[-1] < NU.high:
        found = final_error(rates[-1])
        has_run_away = found == _FAR_ABOVE * error
        if too_high is None:
            too_high = None if has_run_away or math.isnan(found) else 2 * max(error, found)
        elif has_run_away or found > too_high:
            break
        rates.append(min(rates[-1] * (_STEP if rates[-1] >= scale else _STEP_BELOW_K), NU.high))
    return np.array(rates)


def _row(setup: Setup, error: float, measure: Measure) -> dict[str, Any]:
    """The results at one rate. Its status is `tuned` if its end is stable and has the chosen efficiency."""
    end = heat.in_the_end(setup)
    row = end | heat.efficiencies(setup, end)
    if not math.isclose(end["error"], error, rel_tol=_SAME_ERROR):
        status = statuses.UNCONVERGED
    elif end["status"] not in (statuses.STEADY, statuses.MULTISTABLE):
        status = end["status"]
    elif measure is CLOSURE and not end["closure_ok"]:
        status = statuses.CLOSURE_FAILS
    elif np.isnan(row[measure.efficiency]):
        status = row["exact_status" if measure is EXACT else "status"]
    else:
        status = statuses.TUNED
    row |= {name: row["entropy_change"] + row[name.replace("cost", "excess_heat")] for name in _COSTS}
    row |= {"nu": setup.nu, "status": status}
    return {name: row[name] for name in _AT_RATE}


def _missing(setup: Setup) -> dict[str, Any]:
    """What a cell holds that no rate brings to its error."""
    exact_status = statuses.UNREACHABLE if setup.is_regression else statuses.NOT_BUILT_FOR_HIDDEN_UNITS
    row = {name: np.full((1,) * len(one.dims), math.nan) for name, one in _AT_RATE.items()}
    return row | {"phase": "unknown", "other_phase": "none", "exact_status": exact_status}
