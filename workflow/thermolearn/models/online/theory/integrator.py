"""Cells on their way through one leg of the schedule: by explicit steps, and by LSODA once one is stiff."""

import math
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from thermolearn.core.jit import direct
from thermolearn.models.online.theory import explicit
from thermolearn.models.online.theory.averages import QUADRATURE, Lesson
from thermolearn.models.online.theory.cells import Cells, State
from thermolearn.models.online.theory.crossings import BESIDE, across_breaks, log_breaks, log_Q
from thermolearn.models.online.theory.explicit import PATH_COST, PRODUCTION, WORK, U, V
from thermolearn.models.online.theory.legs import Leg, factor, factor_slope, legs
from thermolearn.models.online.theory.rates import RUN, lagging_rates, plain_rates

NO_STEADY_STATE = (math.nan, math.nan)
_LSODA_STEPS = 20_000
_LAG_RTOLS = (3e-9, 3e-7)  # the second where rounding in the steady state's slope defeats the first

Solver = Callable[..., np.ndarray]  # takes what `_lsoda` does


def integrate(
    cells: Cells,
    leg: Leg,
    start: State,
    times: np.ndarray,
    steady: tuple[Any, Any] = NO_STEADY_STATE,
    rtol: float = 1e-10,
) -> State:
    """The paths from `start`, by cell and time. What cannot be reached is NaN.

    `times` rise from the leg's beginning, and are the same for all cells or a row for each. `steady` is
    the steady (v, u) at that beginning; where it is NaN, so is the production.
    """
    runs = _runs(cells, leg, start, steady)
    times = np.array(np.broadcast_to(times, (len(cells), np.shape(times)[-1])), float, order="C")
    path = np.full((len(State._fields), *times.shape), np.nan)
    if times.size:
        work, affordable = np.zeros(1, WORK)[0], _affordable_steps(cells.lesson, leg)
        explicit.advance(cells.lesson, runs, leg, times, rtol, affordable, work, path)
    for i in np.flatnonzero((runs["recorded"] < times.shape[1]) & np.isfinite(start.v + start.u)):
        done = runs["recorded"][i]
        path[:, i, done:] = _by_lsoda(_lsoda, cells.lesson, runs[i], leg, times[i, done:], rtol)
    if times.size and log_breaks(cells.algorithm).size:
        again = _runs(cells, leg, start, steady)
        for name in ("step", "peak", "tolerance"):
            again[name] = runs[name]
        for i in np.flatnonzero(np.isfinite(start.v + start.u) & (times[:, -1] > 0)):
            _mend_at_breaks(cells, again[i], leg, times[i], rtol, path[:, i])
    path[PRODUCTION, np.isnan(start.production + steady[0])] = np.nan
    path[PATH_COST, np.isnan(start.path_cost) | ~cells.has_equilibrium] = np.nan
    return State._make(path)


def at_last_corner(cells: Cells) -> State:
    """The state from which the schedule's last leg starts, without its production."""
    state = cells.start
    for leg in list(legs(cells.schedule))[:-1]:
        state = integrate(cells, leg, state, np.array([leg.length])).end
    return state


def _affordable_steps(lesson: Lesson, leg: Leg) -> int:
    """About as many explicit steps as take the time of one solution by LSODA."""
    return 30 if lesson.method == QUADRATURE else 300 if leg.varies else 1000


def _runs(cells: Cells, leg: Leg, start: State, steady: tuple[Any, Any]) -> np.ndarray:
    runs = np.zeros(len(cells), RUN)
    for name in ("k", "temperature", "unit", "nu"):
        runs[name] = cells.rows[name]
    runs["nu_s"], (runs["v_s"], runs["u_s"]) = cells.nu * factor(leg, 0.0), steady
    state = runs["state"]
    state[:, V], state[:, U] = start.v, start.u
    for field in (PRODUCTION, PATH_COST):
        state[:, field] = np.where(np.isnan(start[field]), 0.0, start[field])
    runs["peak"] = np.abs(state)
    runs["peak"][~cells.has_equilibrium, V] = 1  # v = 0 is then no special place
    return runs


def _mend_at_breaks(
    cells: Cells, run: Any, leg: Leg, times: np.ndarray, rtol: float, path: np.ndarray
) -> None:
    """Steps can pass over a window in Q. So follow the cell again, with a stop at each break.

    The first `path` is more precise at early times, and stays for as long as the two agree.
    """
    breaks = log_breaks(cells.algorithm)
    if np.abs(breaks - log_Q(run["state"], run)).max() < BESIDE:  # the only break is at the start
        return
    later, allowed = np.flatnonzero(times > 0), 100 * run["tolerance"][:, None]
    rows = _by_lsoda(partial(across_breaks, breaks), cells.lesson, run, leg, times[later], rtol)
    agree = np.isclose(path[:, later], rows, rtol=100 * rtol, atol=np.nan_to_num(allowed), equal_nan=True)
    parted = np.logical_or.accumulate(~agree.all(axis=0))
    path[:, later[parted]] = rows[:, parted]


def _by_lsoda(
    solve: Solver, lesson: Lesson, run: Any, leg: Leg, times: np.ndarray, rtol: float
) -> np.ndarray:
    """The rest of one cell's path, by field and time."""
    state, atol = run["state"].copy(), 1e-2 * np.fmax(run["tolerance"], 1e-280)
    if not leg.varies or math.isnan(run["v_s"]):
        return solve(plain_rates, state, times, lesson, run, leg, rtol=min(rtol, 1e-9), atol=atol)
    for lag_rtol in _LAG_RTOLS:
        rows = _with_lag(solve, lesson, run.copy(), leg, times, [rtol, rtol, *[lag_rtol] * 4], atol)
        if rows is not None:
            return rows
    run["v_s"], atol[[PRODUCTION, PATH_COST]] = math.nan, 1e300
    rows = solve(plain_rates, state, times, lesson, run, leg, rtol=rtol, atol=atol)
    rows[[PRODUCTION, PATH_COST]] = np.nan
    return rows


def _with_lag(
    solve: Solver, lesson: Lesson, run: Any, leg: Leg, times: np.ndarray, rtol: list[float], atol: np.ndarray
) -> np.ndarray | None:
    """None unless the lag leads to the state that is integrated beside it: a steady state can jump or end."""
    state = run["state"].copy()
    run["nu_s"] = math.nextafter(run["nu_s"], math.inf)  # so that the bookmark is found afresh, and finely
    lagging_rates(np.r_[state, 0.0, 0.0], run["t"], lesson, run, leg)
    lag = state[:2] - (run["v_s"], run["u_s"])
    if not np.isfinite(lag).all():
        return None
    atol = np.r_[atol, rtol[-1] / 10 * _typical_lag(run, leg, times[-1], lag) + 1e-280]
    rows = solve(lagging_rates, np.r_[state, lag], times, lesson, run, leg, rtol=rtol, atol=atol)
    v, u, _, _, v_lag, u_lag = rows[:, -1]
    size = run["peak"][:2].sum() + np.abs(rows[:2]).sum(axis=0).max()
    agrees = abs(run["v_s"] + v_lag - v) + abs(run["u_s"] + u_lag - u) <= 3e-6 * size
    return rows[:4] if agrees else None


def _typical_lag(run: Any, leg: Leg, last: float, lag: np.ndarray) -> np.ndarray:
    """The present one, and how far the steady state moves in one explicit step, a few relaxation times."""
    mean_slope = abs(factor(leg, last) - factor(leg, 0.0)) / last
    nu_step = run["nu"] * (abs(factor_slope(leg, run["t"])) + 1e-3 * mean_slope) * run["step"]
    v_lag, u_lag = np.abs([run["v_slope"], run["u_slope"]]) * nu_step + 1e-2 * np.abs(lag)
    # The rounding of either reaches the other.
    u, size = abs(run["u_s"]), min(1.0, abs(run["v_s"]) + abs(run["u_s"])) + 1e-280
    return np.array([v_lag + u_lag / (1 + u), u_lag + v_lag * (u / size + 1e-5)])


def _lsoda(
    rates: Any, y: np.ndarray, times: np.ndarray, lesson: Lesson, run: Any, leg: Leg, **tolerances: Any
) -> np.ndarray:
    from scipy.integrate import ODEintWarning, odeint  # slow to import, and seldom needed

    grid = np.r_[run["t"], times]
    with warnings.catch_warnings(action="ignore", category=ODEintWarning):
        rows, info = odeint(
            direct(rates, y, 0.0, lesson, run, leg),
            y,
            grid,
            (lesson, run, leg),
            tcrit=grid[-1:] if leg.varies else None,
            h0=min(run["step"] / 100, times[0] - run["t"]),
            mxstep=_LSODA_STEPS,
            full_output=True,
            **tolerances,
        )
    rows = rows[1:]
    if not info["message"].startswith("Integration successful"):
        rows[np.argmax(info["tcur"] < times * (1 - 1e-12)) :] = np.nan
    return rows.T
