"""Simulated runs of online learning over a grid of parameters, as labelled datasets.

`sources` chooses the method for the inputs. Each run has its own random stream, and runs share the cores.
"""

import math
import threading
from functools import partial
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from thermolearn.core import keys
from thermolearn.core.generator import seeded
from thermolearn.core.keys import SEED
from thermolearn.core.parameter import Count
from thermolearn.core.pauses import cancellable, in_stretches
from thermolearn.core.signature import Numbers, rereadable, takes
from thermolearn.core.sweep import Variable, sweep, with_fact
from thermolearn.core.threads import thread_count
from thermolearn.learning import statuses
from thermolearn.learning.algorithm import ALGORITHM, AlgorithmsLike
from thermolearn.learning.information import generalisation_error
from thermolearn.learning.parameters import BATCH_SIZE, RUNS, N, T, refuse_unimplemented
from thermolearn.learning.schedule import TABLE, TableLike, check_table
from thermolearn.models.online.inputs.rows import table_of
from thermolearn.models.online.parameters import (
    CONDITIONS,
    LABELLED_BY,
    PARAMETERS,
    RANDOM_TEACHER,
    RUN_PARAMETERS,
    SPECTRUM,
    K,
    check_start,
)
from thermolearn.models.online.simulation.estimates import check_length
from thermolearn.models.online.simulation.sources import Source, source_of
from thermolearn.models.online.simulation.step import RUNNING, STOPPED, Model

VARIABLES = {
    "Q": Variable("mean square weight"),
    "R": Variable("overlap of weights and teacher"),
    "error": Variable("generalisation error against the clean teacher"),
    "heat": Variable("total heat per weight since t = 0", "kT"),
    "status": Variable("state of the run: ok, zero_temperature, runaway, vanished or undefined"),
}
_SMALLEST_Q = 1e-30  # without noise the weights can shrink out of the range of float32
_T_SIMULATED = Variable("time simulated: t rounded to a multiple of 1/N")
OUTPUTS = VARIABLES | {"t_simulated": _T_SIMULATED}
_INPUT_ROWS = Count("input_rows", "number of rows from which the inputs are drawn", symbol="$P$")
_ERROR_ON_ROWS = Variable("training error against a random teacher; the rows' own labels are not used")
OF_ROWS = (_INPUT_ROWS.name, LABELLED_BY.name)
_DEFAULT_N = 10_000


@takes(*PARAMETERS, T, N, RUNS, SEED, TABLE, SPECTRUM, gives=OUTPUTS)
def simulate(
    algorithm: AlgorithmsLike,
    k: Numbers,
    nu: Numbers,
    t: Numbers,
    n: Numbers = _DEFAULT_N,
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
        Rows from which the inputs are drawn instead. It sets n. A random teacher labels them, and the error
        is measured on these same rows. To learn their own labels, use `tl.train`.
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
    if inputs is not None and not isinstance(inputs, str) and n is _DEFAULT_N:  # n was left out
        n = (inputs := table_of(inputs)).shape[1]
    given = {"algorithm": algorithm, "k": k, "nu": nu, "n": n, "run": range(RUNS.check(runs)), **others}
    return simulate_runs(t, seed, table, inputs, spectrum, centre, scale, **given)


@takes(*PARAMETERS, T, N, RUNS, SEED, TABLE, SPECTRUM, gives=OUTPUTS)
def simulate_gaussian(
    algorithm: AlgorithmsLike,
    k: Numbers,
    nu: Numbers,
    t: Numbers,
    n: Numbers = _DEFAULT_N,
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
    ALGORITHM.check_names(given[ALGORITHM], OUTPUTS, OF_ROWS if source.rows else ())
    axes = {one: one.axis(given[one]).values for one in RUN_PARAMETERS if one is not ALGORITHM}
    refuse_unimplemented(source.method, source.implemented, axes)
    check_start({one.name: axes[one] for one in (K, *CONDITIONS)})
    seed, rows, sizes, times = SEED.check(seed), check_table(table), N.axis(given[N]), T.axis(t)
    source.check_sizes(sizes.values)
    check_length(max(sizes.values), times.values, source.inputs, source.spectrum, max(axes[BATCH_SIZE]))
    # n and t are read again below, so an iterator is replaced by the values that it gave.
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
        dataset = with_fact(dataset, LABELLED_BY, RANDOM_TEACHER)
        dataset["error"].attrs = _ERROR_ON_ROWS.attrs
    simulated = np.array([_steps(np.array(times.values), n) / n for n in sizes.values])
    scalars = {name: 0 for name, axis in {"n": sizes, "t": times}.items() if axis.scalar}
    return dataset.assign(t_simulated=xr.Variable(("n", "t"), simulated, _T_SIMULATED.attrs).isel(scalars))


def _steps(t: np.ndarray, n: int) -> np.ndarray:
    """The whole numbers of steps that come nearest to the times t."""
    return np.rint(t * n).astype(np.int64)


def _run(
    source: Source, model: Model, seed: np.random.SeedSequence, t: np.ndarray, cancelled: threading.Event
) -> dict[str, np.ndarray]:
    """One run at the sorted times t. It pauses to show progress and to be cancelled, which changes no bit."""
    run, advance = source.start(model, seeded(seed))
    stops = _steps(np.concatenate([[0], t]), model.n)
    out = np.full((stops.size, 5), np.nan)  # |w|², w·T, |T|², the work, and the error of structured inputs
    in_stretches(
        partial(advance, stops, out),
        finished=lambda: run["recorded"] == stops.size or run["status"] != RUNNING,
        taken=lambda: run["step"],
        total=int(stops[-1]),
        cancelled=cancelled,
    )
    ww_at_start, *_ = out[0]
    running = statuses.OK if model.temperature else statuses.ZERO_TEMPERATURE
    status = np.where(
        np.arange(1, stops.size) < run["recorded"], running, STOPPED.get(run["status"], running)
    )
    vanished = (out[1:, 0] < _SMALLEST_Q * model.n) & (model.temperature == 0)
    ww, wT, TT, work, error = np.where(vanished, np.nan, out[1:].T)
    if source.is_isotropic:
        error = generalisation_error(np.clip(wT / np.sqrt(ww * TT), -1, 1))  # rounding can take ρ past ±1
    return {
        "Q": ww / model.n,
        "R": wT / model.n,
        "error": error,
        "heat": (work - model.k * (ww - ww_at_start) / (2 * model.n)) / (model.temperature or math.nan),
        "status": np.where(vanished, statuses.VANISHED, status),
    }
