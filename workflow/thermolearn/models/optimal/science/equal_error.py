"""Compare algorithms at equal error, each at the constant rate that gives it that error in the long run.

`fixed_points` finds the rates at which the error is a fixed point, and the online theory integrates a quench
to each. The online simulators can then run at the tuned rate.
"""

import math
from dataclasses import replace
from typing import Any

import numpy as np
import xarray as xr

from thermolearn.core.errors import InputError
from thermolearn.core.keys import SEED
from thermolearn.core.parameter import Parameter, check_size, is_sequence
from thermolearn.core.signature import Numbers, rereadable, takes
from thermolearn.core.sweep import Variable, labelled, sweep
from thermolearn.learning.algorithm import ALGORITHM, AlgorithmsLike
from thermolearn.learning.efficiency import efficiency
from thermolearn.learning.gaussian import divergence, mutual_information
from thermolearn.learning.information import information_of_signal
from thermolearn.learning.measures import MEASURE, Measure
from thermolearn.learning.parameters import BATCH_SIZE, RUN, RUNS, K, N, T
from thermolearn.learning.statuses import (
    OK,
    TUNED,
    UNREACHABLE,
    UNSETTLED,
)
from thermolearn.learning.tuning import distinct_rates, most_efficient
from thermolearn.models.online.parameters import Setup
from thermolearn.models.online.simulation.calls import simulate_runs
from thermolearn.models.online.simulation.estimates import INPUTS, check_length
from thermolearn.models.online.theory import outputs
from thermolearn.models.online.theory.heat import time_courses
from thermolearn.models.optimal.parameters import ERROR, OPTIONAL, TUNED_BY, check_implemented, cost_name
from thermolearn.models.optimal.science import evaluation
from thermolearn.models.optimal.science.evaluation import Learning
from thermolearn.models.optimal.science.fixed_points import rates_for

_SETTLED = 0.01  # a time has settled if the theory's R and V are within this share of their final values
_DEFAULT_N = 10_000

_AT_RATE = {"nu": Variable("normalised learning rate that gives the required error"), **evaluation.RESULTS}
_EFFICIENCIES = ("efficiency", "efficiency_closure", "path_efficiency")
_OF_OTHER = {
    name: Variable(f"{name} at the other rate", _AT_RATE[name].units)
    for name in (*_EFFICIENCIES, "cost", "cost_closure", "path_cost", "heat_rate")
}
_THEORY = _AT_RATE | {
    "status": Variable("tuned, several_rates, unreachable, or why the chosen cost has no value"),
    "other_nu": Variable("another rate that gives the same error"),
    **{f"other_{name}": variable for name, variable in _OF_OTHER.items()},
    "information": outputs.VARIABLES["information"],
    **evaluation.QUENCH_CEILINGS,
}
_MEASURED = {
    "simulated_Q": Variable("mean square weight in a run"),
    "simulated_R": Variable("overlap of weights and teacher in a run"),
    "simulated_error": Variable("generalisation error in a run"),
    "simulated_heat": Variable("total heat per weight in a run, since t = 0", "kT"),
    "simulated_cost_closure": Variable("the closure's cost of a quench that ends in the run's state", "nat"),
    "simulated_efficiency_closure": Variable("the run's information over that cost"),
    "simulated_status": Variable("ok, unsettled, why the run stopped, or why there is no rate"),
}
_RUNS = {name: replace(variable, dims=("n", "run", "t")) for name, variable in _MEASURED.items()} | {
    "nu": _AT_RATE["nu"],
    "status": _THEORY["status"],
    "error_course": Variable("generalisation error at this time for N → ∞", dims=("t",)),
}
_VARIABLES = _THEORY | _RUNS
OUTPUTS = (*_VARIABLES, MEASURE.name)


@takes(ALGORITHM, K, ERROR, T, N, RUNS, SEED, INPUTS, MEASURE, *OPTIONAL, gives=_VARIABLES)
def equal_error(
    algorithm: AlgorithmsLike,
    k: Numbers,
    error: Numbers,
    t: Numbers | None = None,
    n: Numbers = _DEFAULT_N,
    runs: int = 1,
    seed: int = 0,
    *,
    inputs: str = "binary",
    measure: str = "exact",
    **optional: Numbers,
) -> xr.Dataset:
    """Tune each algorithm's rate to a long-time `error`, and compare efficiency (38) and cost there.

    Where several rates give the error, `measure` chooses the efficiency that ranks them; the result has all
    three. With `t`, each is also simulated at its own tuned rate, as `simulate` would. Sequences become
    dimensions, and so do the algorithms' parameters. An algorithm that lacks one is tuned and simulated once.
    Equation numbers are those of Goldt & Seifert (2017).

    Parameters
    ----------
    t : a number from 0 to 1e+12, or None
        The times at which runs are recorded. Several times 1/k lets them settle. None simulates nothing.
    inputs : binary or gaussian
        The runs of `simulate`, or those of `simulate_gaussian`.

    Returns
    -------
    xarray.Dataset
        Those from `simulated_Q` on come with `t`. Read `status` first.

    Examples
    --------
    >>> import thermolearn as tl
    >>> margin = tl.Algorithm.from_formula("z < kappa", name="margin", kappa=1)
    >>> tuned = tl.equal_error(["perceptron", margin], k=0.1, error=0.25, t=60, n=200, runs=8)
    >>> tuned.nu.values.round(3), tuned.efficiency.values.round(3)
    (array([1.712, 1.044]), array([0.127, 0.136]))
    >>> tuned.simulated_error.mean("run").values.round(2)
    array([0.25, 0.25])
    """
    given = rereadable({"algorithm": algorithm, "k": k, "error": error, "measure": measure, **optional})
    # A function is made an algorithm once, so that theory and runs share it.
    algorithms = [ALGORITHM.check(one) for one in ALGORITHM.listed(given["algorithm"])]
    given["algorithm"] = algorithms if is_sequence(given["algorithm"]) else algorithms[0]
    if t is None:
        if n is not _DEFAULT_N or (runs, seed, inputs) != (1, 0, "binary"):
            raise InputError("n, runs, seed and inputs need t, the time to simulate. Add, say, t=20.")
        return tuned(**given)
    simulated = tuned_runs(t, seed, inputs, n=n, run=range(RUNS.check(runs)), **given)
    return tuned(**given).assign({name: simulated[name] for name in simulated})


def tuned(measure: str = "exact", **values: Any) -> xr.Dataset:
    """The stage of the theory."""
    chosen = evaluation.checked_measure(measure)

    def cell(error: float, **values: Any) -> dict[str, Any]:
        information = {"information": information_of_signal(evaluation.signal_for(error))}
        return (
            _tune(evaluation.setup_of(values), error, chosen)
            | information
            | evaluation.quench_ceilings(error)
        )

    return evaluation.with_measure(sweep(cell, _grid(values), _THEORY, once=True), chosen)


def tuned_runs(
    t: Numbers, seed: int, inputs: str, n: Numbers, run: Numbers, measure: str = "exact", **values: Any
) -> xr.Dataset:
    """The stage of the runs. It tunes again, which costs less than a run, so that it needs no other cell."""
    chosen = evaluation.checked_measure(measure)
    axes = {N: N.axis(n), RUN: RUN.axis(run), T: T.axis(t)}
    sizes, numbers, times = (list(axis.values) for axis in axes.values())
    seed, inputs, grid = SEED.check(seed), INPUTS.check(inputs), _grid(values)
    check_length(max(sizes), times, inputs, batch_size=max(BATCH_SIZE.axis(grid[BATCH_SIZE]).values))
    shape = len(sizes), len(numbers), len(times)
    check_size({one.name: len(one.axis(grid[one]).values) for one in grid}, math.prod(shape))

    def cell(error: float, **values: Any) -> dict[str, Any]:
        setup = evaluation.setup_of(values)
        row = _tune(setup, error, chosen)
        known = {"nu": row["nu"], "status": row["status"]}
        if math.isnan(row["nu"]):
            absent = dict.fromkeys(_MEASURED, np.full(shape, np.nan))
            absent["simulated_status"] = np.full(shape, row["status"])
            return known | absent | {"error_course": np.full(len(times), np.nan)}
        at_tuned_rate = values | {"nu": row["nu"]}
        theory = time_courses(times, **at_tuned_rate)
        runs = simulate_runs(times, seed, inputs=inputs, n=sizes, run=numbers, **at_tuned_rate)
        measured = _measured(runs, setup, row, _has_settled(theory, row))
        return known | measured | {"error_course": theory.error.values}

    return evaluation.with_measure(labelled(sweep(cell, grid, _RUNS, once=True), axes), chosen)


def _grid(values: dict[str, Any]) -> dict[Parameter, Any]:
    """The values of each parameter that a tuned rate depends on, checked."""
    grid = {one: values.get(one.name, one.default) for one in TUNED_BY}
    ALGORITHM.check_names(grid[ALGORITHM], OUTPUTS)
    check_implemented(grid)
    return grid


def _tune(setup: Setup, error: float, measure: Measure) -> dict[str, Any]:
    """Of the rates at which a quench from equilibrium ends at that error, the most efficient and the next."""
    u = evaluation.signal_for(error)
    quenches = (Learning(replace(setup, nu=nu)) for nu in distinct_rates(rates_for(setup, u)))
    rows = [_row(quench, measure) for quench in quenches if quench.ends_at(u)]
    missing = {"nu": math.nan} | evaluation.no_results(UNREACHABLE)
    return most_efficient(rows, measure.efficiency, missing, ("nu", *_OF_OTHER))


def _row(quench: Learning, measure: Measure) -> dict[str, Any]:
    """The results at one rate. A chosen cost that does not count is NaN, and the rest is still valid."""
    row = {"nu": quench.setup.nu} | quench.results() | {"status": TUNED}
    if failure := quench.failure(measure):
        return row | {measure.efficiency: math.nan, cost_name(measure): math.nan, "status": failure}
    return row


def _has_settled(theory: xr.Dataset, end: dict[str, Any]) -> np.ndarray:
    """By time, whether R and the variance V = Q − R² are near their final values."""
    R, V = theory.R.values, theory.Q.values - theory.R.values**2
    return np.maximum(abs(R / end["R"] - 1), abs(V / (end["Q"] - end["R"] ** 2) - 1)) <= _SETTLED


def _measured(
    runs: xr.Dataset, setup: Setup, end: dict[str, Any], settled: np.ndarray
) -> dict[str, np.ndarray]:
    """The runs, and the closure's cost of a quench that ends there: I_G plus a divergence."""
    own = {
        name: runs[name].transpose("n", "run", "t").values for name in ("Q", "R", "error", "heat", "status")
    }
    angle = np.pi * np.where(settled & end["closure_ok"], own["error"], np.nan)
    with np.errstate(divide="ignore", invalid="ignore"):  # a single weight has the angle 0 or π
        V = own["Q"] * np.sin(angle) ** 2
        v, u = np.log(V / evaluation.bath_of(setup).unit), 1 / np.tan(angle)
        own["cost_closure"] = mutual_information(u) + divergence(0.0, 0.0, v, u)
        own["efficiency_closure"] = efficiency(information_of_signal(u), own["cost_closure"])
    own["status"] = np.where((own["status"] == OK) & ~settled, UNSETTLED, own["status"])
    return {f"simulated_{name}": values for name, values in own.items()}
