"""The most efficient schedule ν(t) that takes an algorithm to a required error in a given time.

Simple shapes are first tuned to that error. From each, `search` minimises the closure's or the path's
production over the rates at the nodes. The online theory then judges the optima by the chosen cost. For the
true cost both kinds of optimum compete, and `polish` takes the winner on to a minimum of that cost.
"""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import xarray as xr

from thermolearn.core.parameter import rounded
from thermolearn.core.signature import Numbers, rereadable, takes
from thermolearn.core.sweep import Variable, sweep
from thermolearn.learning.algorithm import ALGORITHM, AlgorithmsLike
from thermolearn.learning.information import error_of_signal, overlap_of_error, slow_ceiling
from thermolearn.learning.measures import CLOSURE, EXACT, MEASURE, MEASURES
from thermolearn.learning.parameters import K
from thermolearn.learning.statuses import GAVE_UP, ON_EDGE, UNCONVERGED
from thermolearn.models.online.theory.averages import compile_algorithm
from thermolearn.models.online.theory.special_rates import critical_rate
from thermolearn.models.optimal.parameters import (
    DEFAULT_NU_MAX,
    DEFAULT_SEGMENTS,
    DURATION,
    ERROR,
    NU_MAX,
    OPTIONAL,
    SEGMENTS,
    check_duration,
    check_implemented,
)
from thermolearn.models.optimal.science import evaluation, polish
from thermolearn.models.optimal.science.schedule_problem import EvaluatedSchedule, ScheduleProblem, best_of
from thermolearn.models.optimal.science.search import Objective, Optimum, ScheduleSearch
from thermolearn.models.optimal.science.shooting import PATH_PRODUCTION, PRODUCTION, steady_state_spline

_SCHEDULES = ("best", "quench", "ramp", "weak")
_OF_CRITICAL = 0.98  # above the critical rate there is no steady state, and so no excess heat
# Optima that exploit the closure lie at the highest rates. If there are any, the search is repeated with its
# highest rate lowered by this factor.
_LOWER_LIMIT = 0.85
_AT_LIMIT = 0.999  # a rate above this share of the highest allowed touches it
# Two more starts hold a low rate, and jump to a high one at these shares of the duration. Where k·duration is
# small, such late bursts lead to other local minima than the smooth shapes do.
_BURST_ONSETS, _BEFORE_BURST = (0.5, 0.85), 0.02
# The search's productions are approximate. An optimum is evaluated unless it is worse than the best by more
# than the first share, or agrees with the one before it to within the second.
_CLEARLY_WORSE, _SAME_OPTIMUM = 1e-3, 1e-4
_ESTIMATE_RTOL = 0.05  # if the estimate of the true production errs by more, its minimum says little
_CONFIRMS = (
    5e-3  # a converged optimum this close to the best schedule, before its rescaling, is that schedule
)
_EACH = {
    **evaluation.RESULTS,
    "status": Variable("best_found, on_edge, gave_up, unreachable, or why the chosen cost has no value"),
}
_CURVES = {
    "nu": Variable("normalised learning rate"),
    "error_course": Variable("generalisation error on the way"),
    **{
        f"production_course{one.suffix}": Variable(
            f"{one.adjective} cost less I_G, per weight, so far", "nat"
        )
        for one in MEASURES.values()
    },
}
VARIABLES = (
    {name: replace(variable, dims=("schedule",)) for name, variable in _EACH.items()}
    | {name: replace(variable, dims=("schedule", "share")) for name, variable in _CURVES.items()}
    | {
        "table": Variable(
            "the best schedule as rows of [time, factor], for nu = 1", dims=("share", "column")
        ),
        **evaluation.CEILING,
        "weak_efficiency": Variable("highest efficiency of weak Hebbian learning in this time"),
        "least_error": Variable("lowest error found for this time, at any cost"),
        "rate_limited": Variable(
            "whether the best schedule touches the highest rate that its search allowed"
        ),
        "rejected": Variable(
            "number of seemingly cheaper optima that lack the chosen cost, or exploit the closure"
        ),
    }
)
OUTPUTS = (*VARIABLES, "schedule", "share", "column", MEASURE.name)


@takes(ALGORITHM, K, DURATION, ERROR, SEGMENTS, NU_MAX, MEASURE, *OPTIONAL, gives=VARIABLES)
def best_schedule(
    algorithm: AlgorithmsLike,
    k: Numbers,
    duration: Numbers,
    error: Numbers,
    *,
    segments: int = DEFAULT_SEGMENTS,
    nu_max: float = DEFAULT_NU_MAX,
    measure: str = "exact",
    **optional: Numbers,
) -> xr.Dataset:
    """The best ν(t) found: that of highest efficiency (38) at the time `duration`, with `error` reached then.

    It is linear on each of `segments` equal pieces, and stays below `nu_max` and the critical rate. Pass the
    variable `table` as `table=`, with `nu=1`, to `time_course` or `simulate`. The dimension `schedule` sets
    it beside a quench, a linear ramp and ν ∝ 1 + kt, the optimum of weak Hebbian learning, each tuned to
    the same error. `measure` chooses the efficiency that is optimised; the result has all three. Values are
    NaN unless `status` is "best_found", "on_edge" or "gave_up". Sequences become dimensions.
    Equation numbers are those of Goldt & Seifert (2017).

    Examples
    --------
    >>> import thermolearn as tl
    >>> found = tl.best_schedule("hebbian", k=1, duration=2, error=0.35, segments=2)
    >>> found.efficiency.sel(schedule=["best", "quench"]).values.round(3)
    array([0.15 , 0.133])
    """
    shares, nu_max = np.linspace(0, 1, SEGMENTS.check(segments) + 1), NU_MAX.check(nu_max)
    axes = {ALGORITHM: algorithm, K: k, DURATION: duration, ERROR: error}
    given = rereadable(axes | {one: optional[one.name] for one in OPTIONAL})
    check_duration(max(K.axis(given[K]).values), max(DURATION.axis(given[DURATION]).values))
    check_implemented(given)
    ALGORITHM.check_names(given[ALGORITHM], OUTPUTS)
    chosen = evaluation.checked_measure(measure)

    def cell(duration: float, error: float, **values: Any) -> dict[str, Any]:
        setup = evaluation.setup_of(values)
        max_rate = float(np.fmin(nu_max, _OF_CRITICAL * critical_rate(setup)))
        t = np.array([rounded(duration * share) for share in shares])  # as a table holds them
        problem = ScheduleProblem(setup, t, evaluation.signal_for(error), max_rate, chosen)
        schedules, diagnostics = _best_and_rivals(problem)
        limits = {
            "ceiling": slow_ceiling(overlap_of_error(error)),
            "weak_efficiency": 4 / math.pi**2 / (1 + 2 / (setup.k * duration)),
        }
        rows = evaluation.stacked([_row(one, t.size) for one in schedules])
        return rows | {"table": np.c_[t, rows["nu"][0]]} | limits | diagnostics

    return evaluation.with_measure(sweep(cell, given, VARIABLES), chosen).assign_coords(
        schedule=("schedule", list(_SCHEDULES), Variable("schedule of the rate").attrs),
        share=("share", shares, Variable("time as a share of the duration").attrs),
        column=("column", ["time", "factor"], Variable("column of the table").attrs),
    )


def _row(schedule: EvaluatedSchedule, nodes: int) -> dict[str, Any]:
    """A schedule's values at the end, and its curves."""
    if (learning := schedule.learning) is None:
        return evaluation.no_results(schedule.status) | dict.fromkeys(_CURVES, np.full(nodes, math.nan))
    curves = {"nu": schedule.nu, "error_course": error_of_signal(learning.trajectory.state.u)}
    curves |= {f"production_course{one.suffix}": learning.production(one) for one in MEASURES.values()}
    return learning.results() | {"status": schedule.status} | curves


class _Found(NamedTuple):
    """The best schedule so far, whether a search converged on it, and how many cheaper ones did not count."""

    best: EvaluatedSchedule
    converged: bool
    rejected: int


def _best_and_rivals(problem: ScheduleProblem) -> tuple[list[EvaluatedSchedule], dict[str, Any]]:
    """Each of the `_SCHEDULES`, and the variables that describe the search.

    The rivals are also starts of the search, and the best of them is its result if it finds nothing better.
    """
    setup, t = problem.setup, problem.t
    diagnostics: dict[str, Any] = {"least_error": math.nan, "rate_limited": False, "rejected": np.int64(0)}
    if (spline := steady_state_spline(setup, problem.max_rate)) is None:
        return [EvaluatedSchedule(UNCONVERGED)] * len(_SCHEDULES), diagnostics
    problem = replace(problem, max_rate=spline.rates[-1])
    objective = Objective(PRODUCTION if problem.measure is CLOSURE else PATH_PRODUCTION)
    search = ScheduleSearch(
        compile_algorithm(setup), evaluation.bath_of(setup), spline, t, problem.max_rate, objective
    )

    share = t / t[-1]
    bursts = [np.where(share >= onset, 1, _BEFORE_BURST) for onset in _BURST_ONSETS]
    tuned = [problem.multiples_of(shape) for shape in (np.ones(t.size), share, 1 + setup.k * t, *bursts)]
    quench, ramp, weak, *_ = tuned
    rivals = [best_of(map(problem.evaluate, one.exact)) for one in (quench, ramp, weak)]
    best = best_of(rivals)

    highest_u, of_least_error = search.highest_signal(quench.nearest)
    highest_u = np.nanmax([highest_u, *((problem.overshoot(one.nearest) + 1) * problem.u for one in tuned)])
    diagnostics["least_error"] = float(error_of_signal(highest_u))
    if highest_u < problem.u:
        return [best, *rivals], diagnostics
    starts = [nu for one in tuned for nu in one.exact or [one.nearest]]
    if not quench.exact:
        starts += problem.multiples_of(of_least_error).exact
    # The error is within reach, so to find no schedule now would be a failure of the search.
    best = best_of([best, EvaluatedSchedule(UNCONVERGED)])
    found, max_rate = _search(problem, search, starts, best), problem.max_rate
    if found.rejected and problem.measure is CLOSURE:
        again = _search(problem, replace(search, max_rate=_LOWER_LIMIT * max_rate), starts, found.best)
        if again.best is not found.best:
            max_rate *= _LOWER_LIMIT
        converged = again.converged or (found.converged and again.best is found.best)
        found = _Found(again.best, converged, found.rejected + again.rejected)
    best, rate_limited = found.best, bool(np.max(found.best.nu) >= _AT_LIMIT * max_rate)
    if best.learning and (rate_limited or not found.converged):
        best = best._replace(status=ON_EDGE if found.converged else GAVE_UP)
    return [best, *rivals], diagnostics | {"rate_limited": rate_limited, "rejected": np.int64(found.rejected)}


def _search(
    problem: ScheduleProblem, search: ScheduleSearch, starts: list[np.ndarray], best: EvaluatedSchedule
) -> _Found:
    """Minimise the chosen production from each start. The result is `best` unless an optimum beats it."""
    optima = _optima(search, starts, problem.u)
    if problem.measure is not EXACT:
        best, rejected = _judge(problem, optima, best)
        confirming = (
            one for one in optima if math.isclose(one.production, best.production, rel_tol=_CONFIRMS)
        )
        return _Found(best, any(one.converged for one in confirming), rejected)

    optima += _optima(replace(search, objective=Objective(PRODUCTION)), starts, problem.u)
    estimates = [one._replace(production=polish.estimate(problem.setup, search, one.nu)) for one in optima]
    known = [one for one in estimates if math.isfinite(one.production)]
    best, rejected = _judge(problem, known, best)
    rejected += len(estimates) - len(known)
    if best.learning is None:
        return _Found(best, False, rejected)
    polished = polish.least_true_production(problem.setup, search, best.nu, problem.u)
    if polished.nu is best.nu:
        return _Found(best, polished.converged, rejected)
    exact = problem.rescaled(polished.nu)
    judged = EvaluatedSchedule(UNCONVERGED) if exact is None else problem.evaluate(exact)
    as_estimated = math.isclose(judged.production, polished.production, rel_tol=_ESTIMATE_RTOL)
    rejected += judged.learning is None
    return _Found(best_of([best, judged]), polished.converged and as_estimated, rejected)


def _optima(search: ScheduleSearch, starts: list[np.ndarray], u: float) -> list[Optimum]:
    """The distinct local minima. Of those that agree, one that has converged is kept."""
    optima = [optimum for start in starts if (optimum := search.least_production(start, u))]
    distinct: list[Optimum] = []
    for one in sorted(optima, key=lambda one: (not one.converged, one.production)):
        if not any(
            math.isclose(one.production, other.production, rel_tol=_SAME_OPTIMUM) for other in distinct
        ):
            distinct.append(one)
    return distinct


def _judge(
    problem: ScheduleProblem, optima: list[Optimum], best: EvaluatedSchedule
) -> tuple[EvaluatedSchedule, int]:
    """The best optimum that counts if it beats `best`, and how many seemingly cheaper ones did not count.

    One that exploits the closure is dropped whole. Held back by a constraint instead, it would still exploit
    it up to the limit.
    """
    rejected, previous = 0, math.nan
    for production, nu, _ in sorted(optima, key=lambda one: one.production):
        if production > best.production + _CLEARLY_WORSE * abs(best.production):
            break
        if math.isclose(production, previous, rel_tol=_SAME_OPTIMUM):
            continue
        if (exact := problem.rescaled(nu)) is None:
            continue
        evaluated, previous = problem.evaluate(exact), production
        rejected += evaluated.learning is None
        best = best_of([best, evaluated])
    return best, rejected
