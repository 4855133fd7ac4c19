"""Simulated runs of online learning, as labelled datasets."""

import math
import threading
from functools import partial
from typing import Any

import numpy as np
import xarray as xr

from thermolearn.core import keys
from thermolearn.core.generator import seeded
from thermolearn.core.jit import jit
from thermolearn.core.keys import SEED
from thermolearn.core.pauses import cancellable, in_stretches
from thermolearn.core.signature import Numbers, rereadable, takes
from thermolearn.core.sweep import Variable, sweep
from thermolearn.core.threads import thread_count
from thermolearn.learning.algorithm import AlgorithmsLike
from thermolearn.learning.parameters import RUNS, N, T
from thermolearn.learning.schedule import TableLike, check_table
from thermolearn.models.online.cost import INPUTS, check_length
from thermolearn.models.online.parameters import CONDITIONS, PARAMETERS, RUN_PARAMETERS, K, check_start
from thermolearn.models.online.simulation import block, gaussian
from thermolearn.models.online.simulation.step import OK, STATUSES, Model

VARIABLES = {
    "Q": Variable("mean square weight"),
    "R": Variable("overlap of weights and teacher"),
    "error": Variable("generalisation error against the clean teacher"),
    "heat": Variable("total heat per weight since t = 0", "kT"),
    "status": Variable("state of the run: ok, zero_temperature, runaway, vanished or undefined"),
}
_SMALLEST_Q = 1e-30  # without noise the weights can shrink out of the range of float32
_T_SIMULATED = Variable("time simulated: t rounded to a multiple of 1/N")


@takes(*PARAMETERS, T, N, RUNS, SEED)
def simulate(
    algorithm: AlgorithmsLike,
    k: Numbers,
    nu: Numbers,
    t: Numbers,
    n: Numbers = 10_000,
    runs: int = 1,
    seed: int = 0,
    *,
    table: TableLike = None,
    **others: Numbers,
) -> xr.Dataset:
    """Runs of the Langevin equation (8) for n weights and ±1 inputs.

    Returns Q, R, error, heat and status by run and time. A `table` of [time, factor] rows shapes the rate.
    Sequences become dimensions. Times are rounded to whole steps of 1/n, and `t_simulated` holds the result.
    A run that cannot go on has the status "runaway", "vanished" or "undefined", and NaN for its values.
    At temperature 0 the heat in kT is NaN, and the status is "zero_temperature" in place of "ok".
    """
    given = {"algorithm": algorithm, "k": k, "nu": nu, "n": n, "run": range(RUNS.check(runs)), **others}
    return simulate_runs(t, seed, table, "binary", **given)


@takes(*PARAMETERS, T, N, RUNS, SEED)
def simulate_gaussian(
    algorithm: AlgorithmsLike,
    k: Numbers,
    nu: Numbers,
    t: Numbers,
    n: Numbers = 10_000,
    runs: int = 1,
    seed: int = 0,
    *,
    table: TableLike = None,
    **others: Numbers,
) -> xr.Dataset:
    """Like `simulate`, for Gaussian inputs. A step's cost does not depend on n, which may be 10⁷.

    This is another model: it has the same limit for large n, but its heat fluctuates differently.
    """
    given = {"algorithm": algorithm, "k": k, "nu": nu, "n": n, "run": range(RUNS.check(runs)), **others}
    return simulate_runs(t, seed, table, "gaussian", **given)


def simulate_runs(
    t: Numbers, seed: int, table: TableLike = None, inputs: str = "binary", **values: Any
) -> xr.Dataset:
    """The pipeline's stage. `values` has the `RUN_PARAMETERS`, and so the numbers of the runs."""
    inputs, given = (
        INPUTS.check(inputs),
        rereadable({one: values.get(one.name, one.default) for one in RUN_PARAMETERS}),
    )
    check_start({one.name: one.axis(given[one]).values for one in (K, *CONDITIONS)})
    seed, rows, sizes, times = SEED.check(seed), check_table(table), N.axis(given[N]), T.axis(t)
    check_length(max(sizes.values), times.values, inputs)
    # Both are read twice, which an iterator would not survive.
    given = {**given, N: sizes.values[0] if sizes.scalar else sizes.values}
    t = t if times.scalar else times.coords["t"]

    def cell(cancelled: threading.Event, t: np.ndarray, **cell: Any) -> dict[str, np.ndarray]:
        key = {one: cell[one.name] for one in RUN_PARAMETERS}
        stream = keys.stream(seed, f"{inputs} inputs", key, table=rows)
        return _run(inputs, Model.of(cell, rows, n=cell["n"]), stream, t, cancelled)

    dataset = cancellable(
        lambda stop: sweep(
            partial(cell, stop), given, VARIABLES, along=(T, t), threads=thread_count(), once=True
        )
    )
    simulated = np.array([_steps(np.array(times.values), n) / n for n in sizes.values])
    scalars = {name: 0 for name, axis in {"n": sizes, "t": times}.items() if axis.scalar}
    return dataset.assign(t_simulated=xr.Variable(("n", "t"), simulated, _T_SIMULATED.attrs).isel(scalars))


def _steps(t: np.ndarray, n: int) -> np.ndarray:
    return np.rint(t * n).astype(np.int64)


def _run(
    inputs: str, model: Model, seed: np.random.SeedSequence, t: np.ndarray, cancelled: threading.Event
) -> dict[str, np.ndarray]:
    """One run at the sorted times t. It pauses to show progress and to be cancelled, which changes no bit."""
    run, advance = (block if inputs == "binary" else gaussian).start(model, seeded(seed))
    stops = _steps(np.concatenate([[0], t]), model.n)
    out = np.full((stops.size, 4), np.nan)
    in_stretches(
        partial(advance, stops, out),
        finished=lambda: run["recorded"] == stops.size or run["status"] != OK,
        taken=lambda: run["step"],
        total=int(stops[-1]),
        cancelled=cancelled,
    )
    ww_at_start, *_ = out[0]
    going = "ok" if model.temperature else "zero_temperature"
    status = np.where(np.arange(1, stops.size) < run["recorded"], going, STATUSES[run["status"]])
    vanished = (out[1:, 0] < _SMALLEST_Q * model.n) & (model.temperature == 0)
    ww, wT, TT, work = np.where(vanished, np.nan, out[1:].T)
    return {
        "Q": ww / model.n,
        "R": wT / model.n,
        "error": _angle(wT / np.sqrt(ww * TT)) / np.pi,
        "heat": (work - model.k * (ww - ww_at_start) / (2 * model.n)) / (model.temperature or math.nan),
        "status": np.where(vanished, "vanished", status),
    }


@jit
def _angle(cosines: np.ndarray) -> np.ndarray:
    """arccos by halving the angle until it equals its sine. Libraries differ in arccos's last bit."""
    angles = cosines.copy()
    for i, cosine in enumerate(cosines):
        cosine /= max(1.0, abs(cosine))  # rounding can take it past ±1
        angle, cosine = math.sqrt(2 - 2 * cosine), math.sqrt((1 + cosine) / 2)
        for _ in range(28):
            cosine = math.sqrt((1 + cosine) / 2)
            angle /= cosine
        angles[i] = min(angle, math.pi)
    return angles
