"""Simulated runs of online learning, as labelled datasets."""

import math
import threading
from functools import partial
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from thermolearn.core import keys
from thermolearn.core.generator import seeded
from thermolearn.core.jit import jit
from thermolearn.core.keys import SEED
from thermolearn.core.parameter import Count
from thermolearn.core.pauses import cancellable, in_stretches
from thermolearn.core.signature import Numbers, rereadable, takes
from thermolearn.core.sweep import Variable, sweep, with_fact
from thermolearn.core.threads import thread_count
from thermolearn.learning.algorithm import AlgorithmsLike
from thermolearn.learning.parameters import RUNS, N, T
from thermolearn.learning.schedule import TABLE, TableLike, check_table
from thermolearn.models.online.cost import check_length
from thermolearn.models.online.parameters import (
    CONDITIONS,
    PARAMETERS,
    RUN_PARAMETERS,
    SPECTRUM,
    K,
    check_start,
)
from thermolearn.models.online.simulation.sources import Source, source_of
from thermolearn.models.online.simulation.step import OK, STATUSES, Model
from thermolearn.models.online.structured.rows import table_of

VARIABLES = {
    "Q": Variable("mean square weight"),
    "R": Variable("overlap of weights and teacher"),
    "error": Variable("generalisation error against the clean teacher"),
    "heat": Variable("total heat per weight since t = 0", "kT"),
    "status": Variable("state of the run: ok, zero_temperature, runaway, vanished or undefined"),
}
_SMALLEST_Q = 1e-30  # without noise the weights can shrink out of the range of float32
_T_SIMULATED = Variable("time simulated: t rounded to a multiple of 1/N")
_OUTPUTS = VARIABLES | {"t_simulated": _T_SIMULATED}
_INPUT_ROWS = Count("input_rows", "number of rows from which the inputs are drawn", symbol="$P$")
_USUAL_N = 10_000


@takes(*PARAMETERS, T, N, RUNS, SEED, TABLE, SPECTRUM, gives=_OUTPUTS)
def simulate(
    algorithm: AlgorithmsLike,
    k: Numbers,
    nu: Numbers,
    t: Numbers,
    n: Numbers = _USUAL_N,
    runs: int = 1,
    seed: int = 0,
    *,
    table: TableLike = None,
    spectrum: Numbers | None = None,
    inputs: ArrayLike | None = None,
    centre: bool = False,
    scale: bool = False,
    **others: Numbers,
) -> xr.Dataset:
    """Runs of the Langevin equation (8) of Goldt & Seifert (2017), for n weights and ±1 inputs.

    Sequences become dimensions, and the results are by `run`. Times are rounded to whole steps of 1/n.
    A run that cannot go on has the status "runaway", "vanished" or "undefined", and NaN for its values.
    At temperature 0 the heat in kT is NaN, and the status is "zero_temperature" in place of "ok".

    Parameters
    ----------
    inputs : a (P, N) array, or None
        Rows from which the inputs are drawn instead. It sets n, and the error is measured on it.
    centre : True or False
        Subtract each column's mean from `inputs`.
    scale : True or False
        Bring the mean square entry of `inputs` to 1.

    Examples
    --------
    >>> import thermolearn as tl
    >>> runs = tl.simulate("hebbian", k=1, nu=1, t=[1, 5], n=500, runs=16)
    >>> runs.error.mean("run").values.round(2)
    array([0.37, 0.32])
    """
    if inputs is not None and not isinstance(inputs, str) and n is _USUAL_N:  # n was left out
        n = (inputs := table_of(inputs)).shape[1]
    given = {"algorithm": algorithm, "k": k, "nu": nu, "n": n, "run": range(RUNS.check(runs)), **others}
    return simulate_runs(t, seed, table, inputs, spectrum, centre, scale, **given)


@takes(*PARAMETERS, T, N, RUNS, SEED, TABLE, SPECTRUM, gives=_OUTPUTS)
def simulate_gaussian(
    algorithm: AlgorithmsLike,
    k: Numbers,
    nu: Numbers,
    t: Numbers,
    n: Numbers = _USUAL_N,
    runs: int = 1,
    seed: int = 0,
    *,
    table: TableLike = None,
    spectrum: Numbers | None = None,
    **others: Numbers,
) -> xr.Dataset:
    """Like `simulate`, for Gaussian inputs. A step's cost does not depend on n, which may be 10⁷.

    This is another model: it has the same limit for large n, but its heat fluctuates differently.

    Examples
    --------
    >>> import thermolearn as tl
    >>> runs = tl.simulate_gaussian("hebbian", k=1, nu=1, t=[1, 5], n=100_000)
    >>> runs.error.sel(run=0).values.round(2)
    array([0.37, 0.32])
    """
    given = {"algorithm": algorithm, "k": k, "nu": nu, "n": n, "run": range(RUNS.check(runs)), **others}
    return simulate_runs(t, seed, table, "gaussian", spectrum, centre=False, scale=False, **given)


def simulate_runs(
    t: Numbers,
    seed: int,
    table: TableLike = None,
    inputs: Any = None,
    spectrum: Numbers | None = None,
    centre: bool = False,
    scale: bool = False,
    **values: Any,
) -> xr.Dataset:
    """The pipeline's stage. `values` has the `RUN_PARAMETERS`, and so the numbers of the runs."""
    source = source_of(inputs, spectrum, centre, scale)
    given = rereadable({one: values.get(one.name, one.default) for one in RUN_PARAMETERS})
    check_start({one.name: one.axis(given[one]).values for one in (K, *CONDITIONS)})
    seed, rows, sizes, times = SEED.check(seed), check_table(table), N.axis(given[N]), T.axis(t)
    source.check_sizes(sizes.values)
    check_length(max(sizes.values), times.values, source.inputs, source.spectrum)
    # Both are read twice, which an iterator would not survive.
    given = {**given, N: sizes.values[0] if sizes.scalar else sizes.values}
    t = t if times.scalar else times.coords["t"]

    def cell(cancelled: threading.Event, t: np.ndarray, **cell: Any) -> dict[str, np.ndarray]:
        key = {one: cell[one.name] for one in RUN_PARAMETERS}
        stream = keys.stream(seed, f"{source.name} inputs", key, table=rows, spectrum=source.spectrum)
        return _run(source, Model.of(cell, rows, n=cell["n"]), stream, t, cancelled)

    dataset = cancellable(
        lambda stop: sweep(
            partial(cell, stop), given, VARIABLES, along=(T, t), threads=thread_count(), once=True
        )
    )
    if source.rows:
        dataset = with_fact(dataset, _INPUT_ROWS, source.rows.shape[0])
    simulated = np.array([_steps(np.array(times.values), n) / n for n in sizes.values])
    scalars = {name: 0 for name, axis in {"n": sizes, "t": times}.items() if axis.scalar}
    return dataset.assign(t_simulated=xr.Variable(("n", "t"), simulated, _T_SIMULATED.attrs).isel(scalars))


def _steps(t: np.ndarray, n: int) -> np.ndarray:
    return np.rint(t * n).astype(np.int64)


def _run(
    source: Source, model: Model, seed: np.random.SeedSequence, t: np.ndarray, cancelled: threading.Event
) -> dict[str, np.ndarray]:
    """One run at the sorted times t. It pauses to show progress and to be cancelled, which changes no bit."""
    run, advance = source.start(model, seeded(seed))
    stops = _steps(np.concatenate([[0], t]), model.n)
    out = np.full((stops.size, 5), np.nan)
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
    ww, wT, TT, work, measured_error = np.where(vanished, np.nan, out[1:].T)
    return {
        "Q": ww / model.n,
        "R": wT / model.n,
        "error": _angle(wT / np.sqrt(ww * TT)) / np.pi if source.is_isotropic else measured_error,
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
