"""Batch learning's calls: check the arguments, draw each run's teacher and samples, and run `dynamics`."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
import xarray as xr

from thermolearn.core.keys import SEED, stream
from thermolearn.core.signature import Numbers, rereadable, takes
from thermolearn.core.sweep import sweep
from thermolearn.core.threads import thread_count
from thermolearn.learning import statuses
from thermolearn.learning.algorithm import ALGORITHM, AlgorithmsLike
from thermolearn.learning.parameters import NU, RUN, RUNS, TEMPERATURE, K, N, T
from thermolearn.learning.schedule import (
    ANNEAL,
    ANNEAL_TIME,
    RAMP,
    SCHEDULE,
    TABLE,
    Schedule,
    TableLike,
    check_table,
)
from thermolearn.learning.steps import DT, check_steps
from thermolearn.learning.teacher import FIELD_NOISE, FLIP
from thermolearn.models.batch.parameters import (
    ALPHA,
    CONDITIONS,
    MAX_MEGABYTES,
    check_run,
    megabytes,
    sample_count,
)
from thermolearn.models.batch.science.dynamics import learn
from thermolearn.models.batch.science.samples import draw
from thermolearn.models.batch.science.storage import OF_RANDOM_LABELS
from thermolearn.models.batch.science.summary import OF_MEANS, OUTPUTS, PER_RUN, STATUS, means, unresolved

_DOCUMENTED = PER_RUN | {name: OF_MEANS[name] for name in ("information", "efficiency")} | {"status": STATUS}


@takes(ALGORITHM, K, NU, ALPHA, T, N, RUNS, SEED, DT, *SCHEDULE, TABLE, *CONDITIONS, gives=_DOCUMENTED)
def simulate_batch(
    algorithm: AlgorithmsLike,
    k: Numbers,
    nu: Numbers,
    alpha: Numbers,
    t: Numbers,
    n: Numbers = 1000,
    runs: int = 1,
    seed: int = 0,
    *,
    dt: Numbers = 0.01,
    ramp: Numbers = 0,
    anneal: Numbers = 0,
    anneal_time: Numbers = 1,
    table: TableLike = None,
    flip: Numbers = 0,
    field_noise: Numbers = 0,
    temperature: Numbers = 1,
) -> xr.Dataset:
    """A student with `n` weights that learns from P = alpha·n stored samples, eq. (85).

    Errors, entropy change and heat are given for each run. `information` and `efficiency` belong to the
    means over runs, and come with standard errors. The error of the time step is of first order in `dt`.
    Where the mean cost is lost in its noise, so is the efficiency, and `status` is "unresolved".
    With `flip=0.5` the labels are random, and the means include `stored_information` and
    `storage_efficiency`. Sequences become dimensions. Equation numbers are those of
    Goldt & Seifert (2017).

    Returns
    -------
    xarray.Dataset
        The standard errors `information_se` and `efficiency_se`, and:

    Examples
    --------
    >>> import thermolearn as tl
    >>> runs = tl.simulate_batch("hebbian", k=1, nu=2, alpha=[1, 8], t=2, n=100, runs=4)
    >>> runs.error.mean("run").values.round(2)
    array([0.32, 0.22])
    """
    run, algorithm = range(RUNS.check(runs)), rereadable({ALGORITHM: algorithm})[ALGORITHM]
    ALGORITHM.check_names(algorithm, OUTPUTS)
    schedule, conditions = (ramp, anneal, anneal_time), (flip, field_noise, temperature)
    by_run = batch_runs(
        algorithm, k, nu, alpha, n, dt, *schedule, *conditions, run, t, seed, table, thread_count()
    )
    status = by_run.status.where((by_run.status != statuses.OK) | ~unresolved(by_run), statuses.UNRESOLVED)
    by_run["status"] = status.assign_attrs(STATUS.attrs)
    summary, of_means = means(by_run), ("information", "efficiency", *OF_RANDOM_LABELS)
    return by_run.assign(summary[[name for name in summary if str(name).removesuffix("_se") in of_means]])


def batch_runs(
    algorithm: Any,
    k: Any,
    nu: Any,
    alpha: Any,
    n: Any,
    dt: Any,
    ramp: Any,
    anneal: Any,
    anneal_time: Any,
    flip: Any,
    field_noise: Any,
    temperature: Any,
    run: Iterable[int],
    t: Any,
    seed: int,
    table: Any = None,
    threads: int = 1,
) -> xr.Dataset:
    """The runs with these numbers. Those that differ in `dt` alone start from the same data and weights."""
    seed, rows = SEED.check(seed), check_table(table)
    sizes, loads = N.axis(n).values, ALPHA.axis(alpha).values
    check_run(sizes, loads)
    check_steps(max(T.axis(t).values), min(DT.axis(dt).values))
    given = {ALGORITHM: algorithm, K: k, NU: nu, ALPHA: alpha, N: n, DT: dt}
    given |= {RAMP: ramp, ANNEAL: anneal, ANNEAL_TIME: anneal_time}
    given |= {FLIP: flip, FIELD_NOISE: field_noise, TEMPERATURE: temperature, RUN: run}

    def cell(t: np.ndarray, dt: float, **values: Any) -> dict[str, np.ndarray]:
        own = {parameter: values[parameter.name] for parameter in given if parameter is not DT}
        random = np.random.default_rng(stream(seed, "batch", own, table=rows))
        teacher, theta = random.standard_normal(own[N]), own[TEMPERATURE]
        w = random.standard_normal(own[N]) / math.sqrt(own[K] / theta)
        codes = draw(teacher, sample_count(own[N], own[ALPHA]), random, own[FLIP], own[FIELD_NOISE])
        schedule = Schedule(own[RAMP], own[ANNEAL], own[ANNEAL_TIME], rows)
        return learn(own[ALGORITHM], own[K], own[NU], schedule, t, dt, teacher, codes, w, random, theta)

    # All threads together stay within the limit for one run.
    threads = min(threads, int(MAX_MEGABYTES / megabytes(max(sizes), max(loads))))
    return sweep(cell, given, PER_RUN | {"status": STATUS}, along=(T, t), threads=threads, once=True)
