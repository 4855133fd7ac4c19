"""The single weight's calls: its theory, and an ensemble of its trajectories.

A completed quench needs only the equilibrium, which `equilibrium` finds by quadrature. All other times and
schedules need the Fokker–Planck equation, which `extrapolation` solves.
"""

import math
from functools import partial
from typing import Any

import numpy as np
import xarray as xr

from thermolearn.core.keys import SEED, stream
from thermolearn.core.signature import Numbers, takes
from thermolearn.core.sweep import Variable, sweep
from thermolearn.learning import statuses
from thermolearn.learning.algorithm import ALGORITHM, Algorithm, AlgorithmsLike
from thermolearn.learning.information import label_information
from thermolearn.learning.parameters import T
from thermolearn.learning.schedule import (
    ANNEAL,
    ANNEAL_TIME,
    RAMP,
    SCHEDULE,
    TABLE,
    Rows,
    Schedule,
    TableLike,
    check_table,
)
from thermolearn.learning.steps import DT, check_steps
from thermolearn.models.single_weight.parameters import RATE, TIME, TRAJECTORIES, check_settles
from thermolearn.models.single_weight.science.ensemble import ensemble
from thermolearn.models.single_weight.science.equilibrium import equilibrium
from thermolearn.models.single_weight.science.extrapolation import before_learning, solve_extrapolated
from thermolearn.models.single_weight.science.potential import Potential, potential

_UNDERFLOW = 1e-290  # a smaller cost is near the end of floating point, and has lost digits
_DEEPEST_WELL = 1e10  # in kT; at the bottom of a deeper potential, rounding changes V by more than 1e-6

_STATE = {
    "error": Variable("generalisation error"),
    "information": Variable("information between true and predicted label", "nat"),
    "weight_information": Variable("information between weight and teacher", "nat"),
    "entropy_change": Variable("change in the weight's Shannon entropy", "nat"),
    "heat": Variable("heat dissipated since t = 0", "kT"),
    "entropy_production": Variable("entropy production of weight and teacher together", "nat"),
    "efficiency": Variable("efficiency of learning"),
}
_RATES = {
    "entropy_rate": Variable("rate of change of the weight's Shannon entropy", "nats per unit time"),
    "heat_rate": Variable("rate of heat dissipation", "k_B T per unit time"),
    "information_flow": Variable("information flow from teacher to weight", "nats per unit time"),
    "entropy_production_rate": Variable("rate of entropy production", "nats per unit time"),
}
VARIABLES = _STATE | _RATES | {"status": Variable("ok, unconfined, singular or unresolved")}

_MEANS = {name: _STATE[name] for name in ("error", "heat", "entropy_production")} | {
    "fluctuation_average": Variable("mean of exp(−entropy production)"),
    "negative_share": Variable("share of trajectories with negative entropy production"),
}
ENSEMBLE_VARIABLES = (
    _MEANS
    | {
        f"{name}_se": Variable(f"standard error of: {one.long_name}", one.units)
        for name, one in _MEANS.items()
    }
    | {"heat_bias": Variable("upper estimate of the heat that the time step adds", "kT")}
    | {"status": Variable("ok, coarse, runaway, singular or unresolved")}
    | {
        "fluctuation_status": Variable(
            "undersampled if fluctuation_average needs more trajectories; else status"
        )
    }
)


@takes(ALGORITHM, RATE, TIME, *SCHEDULE, TABLE, gives=VARIABLES)
def single_weight(
    algorithm: AlgorithmsLike,
    nu: Numbers,
    t: Numbers = math.inf,
    ramp: Numbers = 0,
    *,
    anneal: Numbers = 0,
    anneal_time: Numbers = 1,
    table: TableLike = None,
) -> xr.Dataset:
    """Error, information, heat and efficiency (18) of a neuron with one weight, at k = 1.

    The weight starts in equilibrium, and the learning rate is `nu` times the schedule's shape. A completed
    quench comes from quadrature, good to 1e-8; all else from the Fokker–Planck equation, as a rule to 1e-5.
    Sequences become dimensions. Equation numbers are those of Goldt & Seifert (2017).

    Examples
    --------
    >>> import thermolearn as tl
    >>> tl.single_weight("hebbian", nu=[1, 2]).error.values.round(3)
    array([0.159, 0.023])
    """
    check_settles(TIME.axis(t).values, ANNEAL.axis(anneal).values)
    given = {ALGORITHM: algorithm, RATE: nu, RAMP: ramp, ANNEAL: anneal, ANNEAL_TIME: anneal_time}
    return sweep(partial(_cell, check_table(table)), given, VARIABLES, along=(TIME, t))


def simulate_single_weight(
    algorithm: Any,
    nu: Any,
    t: Any,
    ramp: Any = 0,
    *,
    trajectories: int = 10_000,
    dt: float = 0.001,
    seed: int = 0,
    anneal: Any = 0,
    anneal_time: Any = 1,
    table: Any = None,
) -> xr.Dataset:
    """The same weight as an ensemble of Langevin trajectories: means and their standard errors."""
    count, step, seed, rows = (
        TRAJECTORIES.check(trajectories),
        DT.check(dt),
        SEED.check(seed),
        check_table(table),
    )
    check_steps(max(T.axis(t).values), step)
    given = {ALGORITHM: algorithm, RATE: nu, RAMP: ramp, ANNEAL: anneal, ANNEAL_TIME: anneal_time}

    def cell(t: np.ndarray, **values: Any) -> dict[str, np.ndarray]:
        own = {parameter: values[parameter.name] for parameter in given}
        random = np.random.default_rng(stream(seed, "single weight", own, table=rows))
        schedule = Schedule(own[RAMP], own[ANNEAL], own[ANNEAL_TIME], rows)
        return ensemble(own[ALGORITHM], own[RATE], schedule, t, count, step, random)

    return sweep(cell, given, ENSEMBLE_VARIABLES, along=(T, t), once=True)


def _cell(
    table: Rows, algorithm: Algorithm, nu: float, t: np.ndarray, **shape: float
) -> dict[str, np.ndarray]:
    """All variables of one algorithm, rate and schedule, over the sorted times t."""
    schedule, well = Schedule(**shape, table=table), potential(algorithm)
    if well.singular:
        rows = [{"status": statuses.SINGULAR}] * t.size
    else:
        times = t[t < math.inf]
        states: dict[float, dict[str, Any]] = {}
        if t[-1] == math.inf:
            final = nu * schedule(schedule.settles_at)
            if not well.confines(final):
                states[math.inf] = {"status": statuses.UNCONFINED}
            elif schedule.settles_at:
                times = np.union1d(t, [schedule.settles_at])
            else:
                states[math.inf] = _after_quench(well, final)
        if times.size:
            states |= _states(well, nu, schedule, times)
        rows = [states[time] for time in t]
    values = {name: np.array([row.get(name, math.nan) for row in rows]) for name in (*VARIABLES, "margin")}
    margin = values.pop("margin")
    # Near chance the margin 1 − 2ε is the more precise of the two, and far from it the error.
    values["information"] = label_information(np.where(margin > 0.5, 1 - 2 * values["error"], margin))
    cost = values["weight_information"] + values["entropy_production"]  # ΔS + ΔQ, without their cancellation
    with np.errstate(divide="ignore", invalid="ignore"):
        values["efficiency"] = values["information"] / cost
    if not well.singular:
        values["efficiency"][before_learning(well, nu, schedule, t)] = 0.0
    return values


def _after_quench(well: Potential, nu: float) -> dict[str, Any]:
    """The state after complete relaxation. It is unresolved where floating point cannot hold it."""
    state = equilibrium(well, nu)
    cost = state.weight_information + state.entropy_production
    underflows = nu > 0 and well.values.any() and cost < _UNDERFLOW
    too_deep = np.min(well.edges**2 / 2 + nu * well.values) < -_DEEPEST_WELL
    status = statuses.UNRESOLVED if underflows or too_deep else statuses.OK
    return state._asdict() | dict.fromkeys(_RATES, 0.0) | {"status": status}


def _states(well: Potential, nu: float, schedule: Schedule, t: np.ndarray) -> dict[float, dict[str, Any]]:
    """The state at each time. A weight that is not confined has values only while the grid still holds it."""
    solution, states = solve_extrapolated(well, nu, schedule, t), {}
    for i, time in enumerate(t):
        state: dict[str, Any] = {name: value[i] for name, value in solution.values.items()}
        if well.confines(nu * schedule(time)):
            states[time] = state | {"status": statuses.OK if solution.resolved[i] else statuses.UNRESOLVED}
        else:
            states[time] = (state if solution.resolved[i] else {}) | {"status": statuses.UNCONFINED}
    return states
