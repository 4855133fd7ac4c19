"""The most efficient schedule ν(t) that takes an algorithm to a required error in a given time."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
import xarray as xr

from thermolearn.core.parameter import rounded
from thermolearn.core.signature import Numbers, rereadable, takes
from thermolearn.core.sweep import Variable, sweep
from thermolearn.learning.algorithm import ALGORITHM, Algorithm, AlgorithmsLike
from thermolearn.learning.information import error_of_signal, slow_ceiling
from thermolearn.learning.parameters import K
from thermolearn.learning.teacher import LABEL_NOISE, Teacher
from thermolearn.models.online.theory.averages import lesson_of
from thermolearn.models.online.theory.special_rates import critical_rate
from thermolearn.models.optimal.parameters import (
    DEFAULT_NU_MAX,
    DEFAULT_SEGMENTS,
    DURATION,
    ERROR,
    NU_MAX,
    SEGMENTS,
    check_duration,
    check_own_names,
)
from thermolearn.models.optimal.science import verdict
from thermolearn.models.optimal.science.search import Search
from thermolearn.models.optimal.science.shooting import steady_states
from thermolearn.models.optimal.science.trial import Task, Trial

_SCHEDULES = ("best", "quench", "ramp", "weak")
_OF_CRITICAL = 0.98  # above the critical rate there is no steady state, and so no excess heat
_RETREAT = 0.85
_EACH = {
    **verdict.MEASURES,
    "status": Variable("best_found, unreachable, closure_fails or unconverged"),
}
_CURVES = {
    "nu": Variable("normalised learning rate"),
    "error_course": Variable("generalisation error on the way"),
    "production_course": Variable("non-adiabatic entropy production per weight so far", "nat"),
}
_VARIABLES = (
    {name: replace(variable, dims=("schedule",)) for name, variable in _EACH.items()}
    | {name: replace(variable, dims=("schedule", "share")) for name, variable in _CURVES.items()}
    | {
        "table": Variable(
            "the best schedule as rows of [time, factor], for nu = 1", dims=("share", "column")
        ),
        "ceiling": Variable("efficiency I/I_G of an infinitely slow ramp to this error"),
        "weak_efficiency": Variable("highest efficiency of weak Hebbian learning in this time"),
        "least_error": Variable("lowest error found for this time, at any cost"),
        "rate_limited": Variable(
            "whether the best schedule touches the highest rate that its search allowed"
        ),
        "rejected": Variable("number of seemingly cheaper optima rejected for exploiting the closure"),
    }
)


@takes(ALGORITHM, K, DURATION, ERROR, SEGMENTS, NU_MAX, *LABEL_NOISE, gives=_VARIABLES)
def best_schedule(
    algorithm: AlgorithmsLike,
    k: Numbers,
    duration: Numbers,
    error: Numbers,
    *,
    segments: int = DEFAULT_SEGMENTS,
    nu_max: float = DEFAULT_NU_MAX,
    **noise: Numbers,
) -> xr.Dataset:
    """The best ν(t) found: that of highest efficiency (38) at the time `duration`, with `error` reached then.

    It is linear on each of `segments` equal pieces, and stays below `nu_max` and the critical rate. Pass the
    variable `table` as `table=`, with `nu=1`, to `time_course` or `simulate`. The dimension `schedule` sets
    it beside a quench, a linear ramp and ν ∝ 1 + kt, the optimum of weak Hebbian learning, each tuned to
    the same error. Values are NaN unless `status` is "best_found". Sequences become dimensions.
    Equation numbers are those of Goldt & Seifert (2017).

    Examples
    --------
    >>> import thermolearn as tl
    >>> found = tl.best_schedule("hebbian", k=1, duration=2, error=0.35, segments=2)
    >>> found.efficiency.sel(schedule=["best", "quench"]).values.round(3)
    array([0.163, 0.149])
    """
    shares, nu_max = np.linspace(0, 1, SEGMENTS.check(segments) + 1), NU_MAX.check(nu_max)
    axes = {ALGORITHM: algorithm, K: k, DURATION: duration, ERROR: error}
    given = rereadable(axes | {one: noise[one.name] for one in LABEL_NOISE})
    check_duration(max(K.axis(given[K]).values), max(DURATION.axis(given[DURATION]).values))
    check_own_names(ALGORITHM.axis(given[ALGORITHM]).coords)

    def cell(algorithm: Algorithm, k: float, duration: float, error: float, **noise: float) -> dict[str, Any]:
        teacher = Teacher(**noise)
        top = float(np.fmin(nu_max, _OF_CRITICAL * critical_rate(algorithm, teacher, k)))
        t = np.array([rounded(duration * share) for share in shares])  # as a table holds them
        task = Task(algorithm, teacher, k, t, verdict.signal_for(error), top)
        trials, notes = _compete(task)
        limits = {
            "ceiling": slow_ceiling(math.cos(math.pi * error)),
            "weak_efficiency": 4 / math.pi**2 / (1 + 2 / (k * duration)),
        }
        table = {"table": np.c_[task.t, trials[0].nu]}
        return verdict.stacked([_row(k, trial) for trial in trials]) | table | limits | notes

    return sweep(cell, given, _VARIABLES).assign_coords(
        schedule=("schedule", list(_SCHEDULES), Variable("schedule of the rate").attrs),
        share=("share", shares, Variable("time as a share of the duration").attrs),
        column=("column", ["time", "factor"], Variable("column of the table").attrs),
    )


def _row(k: float, trial: Trial) -> dict[str, Any]:
    course = verdict.measures(k, trial.path)
    curves = {
        "nu": trial.nu,
        "error_course": course["error_reached"],
        "production_course": trial.path.production,
    }
    return {name: values[-1] for name, values in course.items()} | {"status": trial.status} | curves


def _compete(task: Task) -> tuple[list[Trial], dict[str, Any]]:
    """A trial for each of the schedules. The rivals are also the starts of the search, and its fallback."""
    spline = steady_states(task.algorithm, task.teacher, task.k, task.top)
    notes: dict[str, Any] = {"least_error": math.nan, "rate_limited": False, "rejected": np.int64(0)}
    if spline is None:
        return [task.failure(verdict.UNCONVERGED)] * len(_SCHEDULES), notes
    task, share = replace(task, top=spline.rates[-1]), task.t / task.t[-1]
    search = Search(lesson_of(task.algorithm, task.teacher), task.k, spline, task.t[-1], task.top)
    # A late burst is a start of its own: where k·duration is small it lies in another valley.
    bursts = [np.where(share >= onset, 1, 0.02) for onset in (0.5, 0.85)]
    tuned = [task.tuned(shape) for shape in (np.ones(share.size), share, 1 + task.k * task.t, *bursts)]
    quench, ramp, weak, *_ = tuned
    rivals = [task.best_of([task.judge(nu) for nu in exact]) for exact, _ in (quench, ramp, weak)]
    u, sharpest = search.sharpest(quench.nearest)
    u = np.nanmax([u, *((task.miss(nu) + 1) * task.u for _, nu in tuned)])
    notes["least_error"] = float(error_of_signal(u))
    best = task.best_of(rivals)
    if u >= task.u:
        starts = [nu for exact, nearest in tuned for nu in exact or [nearest]]
        starts += [] if quench.exact else task.tuned(sharpest).exact
        best = task.best_of([best, task.failure(verdict.UNCONVERGED)])
        for top in task.top, _RETREAT * task.top:
            better, rejected = _improve(task, replace(search, top=top), starts, best)
            if better is not best:
                best, notes["rate_limited"] = better, bool(better.nu.max() >= 0.999 * top)
            notes["rejected"] += rejected
            if not rejected:
                break
    return [best, *rivals], notes


def _improve(task: Task, search: Search, starts: list[np.ndarray], best: Trial) -> tuple[Trial, int]:
    """The best valid optimum if it beats `best`, and how many before it exploited the closure.

    Those are dropped whole. Held back by a constraint instead, they would still exploit it up to the limit.
    """
    optima = [optimum for start in starts if (optimum := search.cheapest(start, task.u))]
    rejected, last = 0, math.nan
    for production, nu in sorted(optima, key=lambda optimum: optimum[0]):
        if production > best.production + 1e-3 * abs(best.production):
            break
        if math.isclose(production, last, rel_tol=1e-4) or (exact := task.polished(nu)) is None:
            continue
        trial, last = task.judge(exact), production
        rejected += trial.status == verdict.CLOSURE_FAILS
        best = task.best_of([best, trial])
    return best, rejected
