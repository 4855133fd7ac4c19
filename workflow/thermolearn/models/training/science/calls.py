"""`tl.train` and its stage: check the arguments, choose each cell's time step, and label the results."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from thermolearn.core.keys import SEED, stream
from thermolearn.core.parameter import Count, Parameter, check_size
from thermolearn.core.signature import Numbers, rereadable, takes
from thermolearn.core.sweep import Variable, sweep, with_fact
from thermolearn.core.threads import serial_blas, thread_count
from thermolearn.learning import statuses
from thermolearn.learning.algorithm import AlgorithmsLike
from thermolearn.learning.parameters import RUN, RUNS, N, T
from thermolearn.learning.schedule import TABLE, Schedule, TableLike, check_table
from thermolearn.models.training.parameters import (
    ALGORITHM,
    BATCH_SIZE,
    DEFAULT_TEST_SHARE,
    DT,
    MAX_STEPS,
    PARAMETERS,
    TEST_SHARE,
    check_cells,
)
from thermolearn.models.training.science.data import DataSet
from thermolearn.models.training.science.dynamics import (
    Learner,
    check_automatic_steps,
    full_batch,
    longest_step,
    mini_batches,
)
from thermolearn.models.training.science.estimates import BY_RUN, Estimates, estimates, step_matters

_MOST_HALVINGS = 7  # each doubles the work. Past them the status is "coarse".
_NUMBERS_FOR_THREADS = 1_000_000  # on fewer data, threads mostly wait for each other
_MEASURED = {
    "test_error": Variable("share of the test rows whose own label is not predicted", dims=("run",)),
    "training_error": Variable("share of the training rows whose own label is not predicted", dims=("run",)),
    "heat": Variable("total heat per input site since t = 0", "kT", ("run",)),
    "Q": Variable("mean square weight of the C − 1 modes that learn", dims=("run",)),
    "information": Variable("information between a test row's label and its prediction", "nat"),
    "entropy_change": Variable("change in the entropy of Gaussian weights of variance Q, per site", "nat"),
    "cost": Variable("entropy change plus total heat, per input site", "nat"),
    "efficiency": Variable("information over cost, on the whole training set"),
    "total_efficiency": Variable("information over cost, on mini-batches; their heat is mostly housekeeping"),
    "information_bound": Variable("bound on the information; L times the cost, without mini-batches", "nat"),
}
VARIABLES = {
    **_MEASURED,
    **{
        f"{name}_se": Variable(f"standard error of {'the mean ' * bool(one.dims)}{name} over runs", one.units)
        for name, one in _MEASURED.items()
    },
    "confusion": Variable("share of the test rows, pooled over runs", dims=("label", "prediction")),
    "information_bias": Variable("part of the confusion matrix's information that is due to few runs", "nat"),
    "time_step": Variable("longest time step that was used"),
    "status": Variable("ok, coarse, unresolved, runaway or undefined"),
}
_CLASSES = Count("classes", "number of classes", symbol="$C$")
_TRAINING_ROWS = Count("training_rows", "number of training rows", symbol="training rows")
_TEST_ROWS = Count("test_rows", "number of test rows", symbol="test rows")
_BOUND_FACTOR = Parameter("bound_factor", "factor L in the bound on the information", symbol="$L$")
FACTS = tuple(one.name for one in (_CLASSES, N, _TRAINING_ROWS, _TEST_ROWS, _BOUND_FACTOR))


@takes(*PARAMETERS, T, TEST_SHARE, RUNS, SEED, TABLE, gives=VARIABLES)
def train(
    algorithm: AlgorithmsLike,
    k: Numbers,
    nu: Numbers,
    t: Numbers,
    inputs: ArrayLike,
    labels: ArrayLike,
    test_inputs: ArrayLike | None = None,
    test_labels: ArrayLike | None = None,
    test_share: float = 1 / 3,
    batch_size: Numbers | None = None,
    temperature: Numbers = 1,
    centre: bool = True,
    scale: bool = True,
    bias: bool = True,
    runs: int = 8,
    seed: int = 0,
    *,
    table: TableLike = None,
    **others: Numbers | None,
) -> xr.Dataset:
    """What it costs to learn a data set's own labels, with one student a class, from equilibrium.

    The errors, `heat` and `Q` are given by `run`, and the rest belongs to all runs together. The standard
    errors are those of the runs, for this one test set. `information` is that of `confusion`, less its
    `information_bias`. Sequences become dimensions.

    Parameters
    ----------
    algorithm : hebbian, perceptron, softmax, adatron, an Algorithm or a function
        A formula's z is the field of the label less that of its best rival.
    inputs : a (P, N) array
        One input a row. Images are flattened.
    labels : P numbers or words
        Each row's class. There are two classes or more.
    test_inputs : an array like `inputs`, or None
        The test set. If left out, `test_share` of the rows are set aside.
    test_labels : numbers or words, or None
        The classes of `test_inputs`.
    centre : True or False
        Subtract the training rows' mean from all rows.
    scale : True or False
        Multiply all rows by the one factor that gives the training rows a mean square entry of 1.
    bias : True or False
        Append an entry of 1 to each row. Its weight counts among the N.

    Examples
    --------
    >>> import numpy as np
    >>> import thermolearn as tl
    >>> labels = np.arange(90) % 3
    >>> inputs = 4 * np.eye(3, 10)[labels] + np.random.default_rng(0).normal(size=(90, 10))
    >>> result = tl.train("softmax", k=1, nu=[1, 10], t=1, inputs=inputs, labels=labels)
    >>> result.test_error.mean("run").values.round(1)
    array([0.3, 0. ])
    """
    data = DataSet.of(
        inputs, labels, test_inputs, test_labels, test_share, centre, scale, bias, SEED.check(seed)
    )
    given = {"algorithm": algorithm, "k": k, "nu": nu, "batch_size": batch_size, "temperature": temperature}
    return _train_on(data, t, runs, seed, table, **given, **others)


def train_cells(
    inputs: np.ndarray,
    labels: np.ndarray,
    classes: Sequence[Any],
    centre: bool,
    scale: bool,
    bias: bool,
    seed: int,
    test_share: float = DEFAULT_TEST_SHARE,
    test_inputs: np.ndarray | None = None,
    test_labels: np.ndarray | None = None,
    test_classes: Sequence[Any] = (),
    **others: Any,
) -> xr.Dataset:
    """The pipeline's stage. Each set's labels are positions in its own list of classes."""
    names = np.array(classes)[labels.astype(int)]
    test_names = None if test_labels is None else np.array(test_classes)[test_labels.astype(int)]
    data = DataSet.of(inputs, names, test_inputs, test_names, test_share, centre, scale, bias, seed)
    return _train_on(data, seed=seed, **others)


def summary(runs: xr.Dataset) -> xr.Dataset:
    """The table with means in place of the single runs, and without the confusion matrix."""
    means = {name: runs[name].mean("run", skipna=False, keep_attrs=True) for name in BY_RUN}
    return runs.assign(means).drop_dims(["run", "label", "prediction"])


@serial_blas()
def _train_on(data: DataSet, t: Numbers, runs: int, seed: int, table: TableLike, **values: Any) -> xr.Dataset:
    given = rereadable({one: values[one.name] for one in PARAMETERS} | {T: t})
    axes = {one: one.axis(value).values for one, value in given.items()}
    t, runs, seed, rows = given.pop(T), RUNS.check(runs), SEED.check(seed), check_table(table)
    classes, end = data.classes.size, max(axes[T])
    ALGORITHM.check_names(given[ALGORITHM], VARIABLES, FACTS)
    check_cells(axes, axes[T], runs, classes, data.training.labels.size, data.n)
    check_size({one.name: len(axes[one]) for one in given}, len(axes[T]) * max(runs, classes**2))
    highest_factor = max((factor for _, factor in rows), default=1.0)
    check_automatic_steps(data, axes, end, highest_factor)

    def cell(each: Any, t: np.ndarray, dt: Any, batch_size: Any, **own: Any) -> Estimates:
        key = {one: (own | {"batch_size": batch_size})[one.name] for one in PARAMETERS if one is not DT}
        physics = (own["algorithm"], own["k"], own["nu"], own["temperature"])
        cell_seed = stream(seed, "training", key, table=rows)
        learner = Learner(data, *physics, Schedule.of(own, rows), runs, cell_seed, each)
        if batch_size != BATCH_SIZE.default:
            found = estimates(mini_batches(learner, t, batch_size), data, t, has_batches=True)
            return found | {"time_step": np.array(1 / data.n)}
        if dt != DT.default:
            return _with_halved_steps(learner, t, 2 * dt, most=1)
        dt = longest_step(
            data, learner.algorithm, learner.k, learner.nu * highest_factor, learner.temperature
        )
        return _with_halved_steps(learner, t, dt, _MOST_HALVINGS)

    with ThreadPoolExecutor(threads := thread_count()) as pool:
        is_shared = threads > 1 and data.training.inputs.size >= _NUMBERS_FOR_THREADS
        each = partial(_in_threads, pool) if is_shared else map
        dataset = sweep(partial(cell, each), given, VARIABLES, along=(T, t), once=True)
    return _with_coordinates(dataset, data, runs)


def _in_threads(pool: ThreadPoolExecutor, function: Any, blocks: Sequence[Any]) -> Any:
    """`map` on the pool's threads. They do not inherit NumPy's error state, so each block sets its own."""

    def quietly(block: Any) -> Any:
        with np.errstate(all="ignore"):
            return function(block)

    return pool.map(quietly, blocks)


def _with_halved_steps(learner: Learner, t: np.ndarray, dt: float, most: int) -> Estimates:
    """Repeat the same runs with half the step, until that no longer matters at any time."""

    def with_halvings(halvings: int) -> Estimates:
        return estimates(full_batch(learner, t, dt, halvings), learner.data, t, has_batches=False)

    fine = with_halvings(0)
    for halvings in range(1, most + 1):
        coarse, fine = fine, with_halvings(halvings)
        matters, step = step_matters(fine, coarse, learner.data), dt / 2**halvings
        if not matters.any() or 2 * t[-1] / step > MAX_STEPS:
            break
    fine["status"][matters & ~np.isnan(fine["cost"])] = statuses.COARSE
    return fine | {"time_step": np.array(step)}


def _with_coordinates(dataset: xr.Dataset, data: DataSet, runs: int) -> xr.Dataset:
    dataset = dataset.assign_coords(
        run=("run", np.arange(runs), RUN.attrs),
        label=("label", data.classes, Variable("class that the data set gives").attrs),
        prediction=("prediction", data.classes, Variable("class with the largest field").attrs),
    )
    facts = {
        _CLASSES: data.classes.size,
        N: data.n,
        _TRAINING_ROWS: data.training.labels.size,
        _TEST_ROWS: data.test.labels.size,
        _BOUND_FACTOR: data.bound_factor,
    }
    for parameter, value in facts.items():
        dataset = with_fact(dataset, parameter, value)
    return dataset
