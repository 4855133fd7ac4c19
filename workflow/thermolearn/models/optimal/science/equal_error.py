"""Algorithms compared at equal error: each with the rate that gives it that error in the long run."""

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
from thermolearn.learning.algorithm import ALGORITHM, Algorithm, AlgorithmsLike
from thermolearn.learning.gaussian import divergence, mutual_information
from thermolearn.learning.information import information_of_signal, quench_ceiling
from thermolearn.learning.parameters import RUN, RUNS, K, N, T
from thermolearn.learning.teacher import LABEL_NOISE, Teacher
from thermolearn.models.online.cost import INPUTS, check_length
from thermolearn.models.online.simulation.calls import simulate_runs
from thermolearn.models.online.theory import outputs
from thermolearn.models.online.theory.cells import Course
from thermolearn.models.online.theory.heat import time_courses
from thermolearn.models.optimal.parameters import ERROR, OF_EQUAL_ERROR, TUNED_BY, check_own_names
from thermolearn.models.optimal.science import verdict
from thermolearn.models.optimal.science.tuning import rates_for

TUNED, SEVERAL_RATES, UNSETTLED = "tuned", "several_rates", "unsettled"
_SETTLED = 0.01  # the theory's R and V are within this share of their final values
_USUAL_N = 10_000

_MEASURES = {
    "nu": Variable("normalised learning rate that gives the required error"),
    **verdict.MEASURES,
    "cost": Variable("entropy change plus excess heat, per weight", "nat"),
}
_OF_OTHER = ("nu", "efficiency", "cost")
_THEORY = _MEASURES | {
    "status": Variable("tuned, several_rates, closure_fails, unconverged or unreachable"),
    "other_nu": Variable("another rate that gives the same error"),
    "other_efficiency": Variable("efficiency at the other rate"),
    "other_cost": Variable("cost at the other rate", "nat"),
    "information": outputs.VARIABLES["information"],
    "ceiling": Variable("highest efficiency of any completed quench at this error, in the Gaussian closure"),
}
_MEASURED = {
    "simulated_Q": Variable("mean square weight in a run"),
    "simulated_R": Variable("overlap of weights and teacher in a run"),
    "simulated_error": Variable("generalisation error in a run"),
    "simulated_heat": Variable("total heat per weight in a run, since t = 0", "kT"),
    "simulated_cost": Variable("Gaussian cost of a quench that ends in the run's state", "nat"),
    "simulated_efficiency": Variable("the run's information over that cost"),
    "simulated_status": Variable("ok, unsettled, why the run stopped, or why there is no rate"),
}
_RUNS = {name: replace(variable, dims=("n", "run", "t")) for name, variable in _MEASURED.items()} | {
    "nu": _MEASURES["nu"],
    "status": _THEORY["status"],
    "error_course": Variable("generalisation error at this time for N → ∞", dims=("t",)),
}


@takes(ALGORITHM, K, ERROR, T, N, RUNS, SEED, INPUTS, *LABEL_NOISE, gives=_THEORY | _RUNS)
def equal_error(
    algorithm: AlgorithmsLike,
    k: Numbers,
    error: Numbers,
    t: Numbers | None = None,
    n: Numbers = _USUAL_N,
    runs: int = 1,
    seed: int = 0,
    *,
    inputs: str = "binary",
    **noise: Numbers,
) -> xr.Dataset:
    """Tune each algorithm's rate to a long-time `error`, and compare efficiency (38) and cost there.

    With `t`, each is also simulated at its own tuned rate, as `simulate` would. Sequences become dimensions,
    and so do the algorithms' parameters. An algorithm that lacks one is tuned and simulated once.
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
    (array([1.712, 1.044]), array([0.115, 0.125]))
    >>> tuned.simulated_error.mean("run").values.round(2)
    array([0.25, 0.25])
    """
    given = rereadable({"algorithm": algorithm, "k": k, "error": error, **noise})
    # A function is made an algorithm once, so that theory and runs share it.
    algorithms = [ALGORITHM.check(one) for one in ALGORITHM.listed(given["algorithm"])]
    given["algorithm"] = algorithms if is_sequence(given["algorithm"]) else algorithms[0]
    if t is None:
        if n is not _USUAL_N or (runs, seed, inputs) != (1, 0, "binary"):
            raise InputError("n, runs, seed and inputs need t, the time to simulate. Add, say, t=20.")
        return tuned(**given)
    simulated = tuned_runs(t, seed, inputs, n=n, run=range(RUNS.check(runs)), **given)
    return tuned(**given).assign({name: simulated[name] for name in simulated})


def tuned(**values: Any) -> xr.Dataset:
    """The stage of the theory."""

    def cell(algorithm: Algorithm, k: float, error: float, **noise: float) -> dict[str, Any]:
        limits = {
            "information": information_of_signal(verdict.signal_for(error)),
            "ceiling": quench_ceiling(math.cos(math.pi * error)),
        }
        return _tune(algorithm, Teacher(**noise), k, error) | limits

    return sweep(cell, _grid(values), _THEORY, once=True)


def tuned_runs(t: Numbers, seed: int, inputs: str, n: Numbers, run: Numbers, **values: Any) -> xr.Dataset:
    """The stage of the runs. It tunes again, which costs less than a run, so that it needs no other cell."""
    axes = {N: N.axis(n), RUN: RUN.axis(run), T: T.axis(t)}
    sizes, numbers, times = (list(axis.values) for axis in axes.values())
    seed, inputs, grid = SEED.check(seed), INPUTS.check(inputs), _grid(values)
    check_length(max(sizes), times, inputs)
    shape = len(sizes), len(numbers), len(times)
    check_size({one.name: len(one.axis(grid[one]).values) for one in grid}, math.prod(shape))

    def cell(algorithm: Algorithm, k: float, error: float, **noise: float) -> dict[str, Any]:
        row = _tune(algorithm, Teacher(**noise), k, error)
        known = {"nu": row["nu"], "status": row["status"]}
        if math.isnan(row["nu"]):
            absent = dict.fromkeys(_MEASURED, np.full(shape, np.nan))
            absent["simulated_status"] = np.full(shape, row["status"])
            return known | absent | {"error_course": np.full(len(times), np.nan)}
        setup = {"algorithm": algorithm, "k": k, "nu": row["nu"], **noise}
        theory = time_courses(times, **setup)
        runs = simulate_runs(times, seed, inputs=inputs, n=sizes, run=numbers, **setup)
        return (
            known | _measured(runs, k, row, _has_settled(theory, row)) | {"error_course": theory.error.values}
        )

    return labelled(sweep(cell, grid, _RUNS, once=True), axes)


def _grid(values: dict[str, Any]) -> dict[Parameter, Any]:
    grid = {one: values.get(one.name, one.default) for one in TUNED_BY}
    check_own_names(ALGORITHM.axis(grid[ALGORITHM]).coords, OF_EQUAL_ERROR)
    return grid


def _tune(algorithm: Algorithm, teacher: Teacher, k: float, error: float) -> dict[str, Any]:
    """Of the rates at which a quench from equilibrium ends at that error, the most efficient and the next.

    A rate enters the seeds of its runs. So it keeps ten digits, on which all processors agree.
    """
    u = verdict.signal_for(error)
    rates = sorted({float(f"{nu:.10g}") for nu in rates_for(algorithm, teacher, k, u)})
    ends = {nu: verdict.arrival(algorithm, nu, teacher, k, u) for nu in rates}
    rows = [_row(nu, k, end) for nu, end in ends.items() if end is not None]
    rows.sort(key=lambda row: -row["efficiency"] if row["status"] == TUNED else math.inf)
    nothing = dict.fromkeys(_MEASURES, math.nan) | {"status": verdict.UNREACHABLE}
    best, other, *_ = *rows, nothing, nothing
    status = SEVERAL_RATES if len(rows) > 1 and best["status"] == TUNED else best["status"]
    return best | {"status": status} | {f"other_{name}": other[name] for name in _OF_OTHER}


def _row(nu: float, k: float, end: Course) -> dict[str, Any]:
    """The rate and the state hold without the closure; the costs do not."""
    cost = mutual_information(end.state.u) + end.state.production
    row = {"nu": nu, **verdict.measures(k, end.state), "cost": cost, "status": TUNED}
    if end.closure_ok:
        return row
    status = verdict.UNCONVERGED if end.status == verdict.UNCONVERGED else verdict.CLOSURE_FAILS
    return row | dict.fromkeys(("efficiency", "path_efficiency", "cost"), math.nan) | {"status": status}


def _has_settled(theory: xr.Dataset, end: dict[str, Any]) -> np.ndarray:
    """By time, whether R and the variance V = Q − R² are near their final values."""
    R, V = theory.R.values, theory.Q.values - theory.R.values**2
    return np.maximum(abs(R / end["R"] - 1), abs(V / (end["Q"] - end["R"] ** 2) - 1)) <= _SETTLED


def _measured(runs: xr.Dataset, k: float, end: dict[str, Any], settled: np.ndarray) -> dict[str, np.ndarray]:
    """A run's state gives a cost: that of a quench is I_G plus the divergence of equilibrium from its end."""
    own = {
        name: runs[name].transpose("n", "run", "t").values for name in ("Q", "R", "error", "heat", "status")
    }
    angle = np.pi * np.where(settled & np.isfinite(end["cost"]), own["error"], np.nan)
    with np.errstate(divide="ignore", invalid="ignore"):  # a single weight has the angle 0 or π
        v, u = np.log(k * own["Q"] * np.sin(angle) ** 2), 1 / np.tan(angle)
        own["cost"] = mutual_information(u) + divergence(0.0, 0.0, v, u)
        own["efficiency"] = information_of_signal(u) / own["cost"]
    own["status"] = np.where((own["status"] == "ok") & ~settled, UNSETTLED, own["status"])
    return {f"simulated_{name}": values for name, values in own.items()}
