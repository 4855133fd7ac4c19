"""Integrate eq. (45) over one segment of the schedule, by DOP853, and by LSODA where it is stiff."""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from thermolearn.core.jit import direct
from thermolearn.learning.lsoda import Lsoda
from thermolearn.learning.segments import Segment, factor, factor_slope, segments
from thermolearn.learning.statuses import SolverError
from thermolearn.models.online.theory import dop853
from thermolearn.models.online.theory.averages import QUADRATURE, SUPPLIED, CompiledAlgorithm
from thermolearn.models.online.theory.cells import CELL, Cells, State
from thermolearn.models.online.theory.crossings import (
    MAX_LSODA_STEPS,
    integrate_across_breaks,
    log_Q,
)
from thermolearn.models.online.theory.derivatives import derivatives_with_lag, plain_derivatives
from thermolearn.models.online.theory.dop853 import PATH_PRODUCTION, PRODUCTION, WORK, U, V
from thermolearn.models.online.theory.linearisation import link_continuation
from thermolearn.models.online.theory.switches import PAST_BREAK, log_breaks

NO_STEADY_STATE = (math.nan, math.nan)
RTOL = 1e-10  # of a step; results are then good to 1e-8
# LSODA controls its error less tightly than DOP853. So its relative tolerance is never looser than this, its
# absolute ones are the given share of DOP853's, and its first step is that share of DOP853's last.
_LOOSEST_LSODA_RTOL, _LSODA_ATOL_SHARE, _LSODA_STEP_SHARE = 1e-9, 1e-2, 1e-2
_LAG_RTOLS = (3e-9, 3e-7)  # the second where rounding in the steady state's slope defeats the first
_LAG_FLOOR = 0.1  # of its typical size: a lag that passes through 0 has no relative error below this
_LAG_MISMATCH = 3e-6  # of the amplitude: steady state plus lag must give the state to within this
_SAME_PATH = 100  # in tolerances of a step: two integrations that agree this well found the same path
_TINY, _UNCHECKED = 1e-280, 1e300  # absolute tolerances: the least, and one that switches the control off

Solver = Callable[..., np.ndarray]  # takes what `_lsoda` does


def integrate(
    cells: Cells,
    segment: Segment,
    start: State,
    times: np.ndarray,
    steady: tuple[Any, Any] = NO_STEADY_STATE,
    rtol: float = RTOL,
) -> State:
    """The paths from `start`, by cell and time. What cannot be reached is NaN.

    `times` rise from the segment's beginning, and are the same for all cells or a row for each. `steady` is
    the steady (v, u) at that beginning; where it is NaN, so is the production.
    """
    algorithm, records = cells.compiled_algorithm, _records(cells, segment, start, steady)
    times = np.array(np.broadcast_to(times, (len(cells), np.shape(times)[-1])), float, order="C")
    path = np.full((len(State._fields), *times.shape), np.nan)
    if segment.varies:
        link_continuation()
    if times.size:
        work, max_stiff_steps = np.zeros(1, WORK)[0], _max_stiff_steps(algorithm, segment)
        dop853.advance(algorithm, records, segment, times, rtol, max_stiff_steps, work, path)
    for i in np.flatnonzero((records["recorded"] < times.shape[1]) & np.isfinite(start.v + start.u)):
        done = records["recorded"][i]
        path[:, i, done:] = _stiff_path(_lsoda, algorithm, records[i], segment, times[i, done:], rtol)
    if times.size and log_breaks(cells.algorithm).size:
        restarted = _records(cells, segment, start, steady)
        for name in ("step", "peak", "tolerance"):
            restarted[name] = records[name]
        for i in np.flatnonzero(np.isfinite(start.v + start.u) & (times[:, -1] > 0)):
            _correct_at_breaks(cells, restarted[i], segment, times[i], rtol, path[:, i])
    path[PRODUCTION, np.isnan(start.production + steady[0])] = np.nan
    path[PATH_PRODUCTION, np.isnan(start.path_production) | ~cells.has_equilibrium] = np.nan
    return State._make(path)


def at_last_corner(cells: Cells) -> State:
    """The state from which the schedule's last segment starts, without its production."""
    state = cells.start
    for segment in list(segments(cells.schedule))[:-1]:
        state = integrate(cells, segment, state, np.array([segment.length])).end
    return state


def _max_stiff_steps(algorithm: CompiledAlgorithm, segment: Segment) -> int:
    """About as many explicit steps as take the time of one solution by LSODA."""
    return 30 if algorithm.method in (QUADRATURE, SUPPLIED) else 300 if segment.varies else 1000


def _records(cells: Cells, segment: Segment, start: State, steady: tuple[Any, Any]) -> np.ndarray:
    records = np.zeros(len(cells), CELL)
    for name in ("k", "temperature", "unit", "nu"):
        records[name] = cells.rows[name]
    records["nu_s"], (records["v_s"], records["u_s"]) = cells.nu * factor(segment, 0.0), steady
    state = records["state"]
    state[:, V], state[:, U] = start.v, start.u
    for field in (PRODUCTION, PATH_PRODUCTION):
        state[:, field] = np.where(np.isnan(start[field]), 0.0, start[field])
    records["peak"] = np.abs(state)
    records["peak"][~cells.has_equilibrium, V] = 1  # without an equilibrium, v gets an absolute tolerance
    return records


def _correct_at_breaks(
    cells: Cells, cell: Any, segment: Segment, times: np.ndarray, rtol: float, path: np.ndarray
) -> None:
    """Steps can pass over a window in Q. So integrate the cell again, with a stop at each break.

    The first `path` is more precise at early times, and stays for as long as the two agree.
    """
    breaks = log_breaks(cells.algorithm)
    if np.abs(breaks - log_Q(cell["state"], cell["unit"])).max() < PAST_BREAK:  # the only one is at the start
        return
    later, atol = np.flatnonzero(times > 0), np.nan_to_num(_SAME_PATH * cell["tolerance"][:, None])
    solve = partial(integrate_across_breaks, breaks, cell["unit"])
    second = _stiff_path(solve, cells.compiled_algorithm, cell, segment, times[later], rtol)
    agree = np.isclose(path[:, later], second, rtol=_SAME_PATH * rtol, atol=atol, equal_nan=True)
    disagrees = np.logical_or.accumulate(~agree.all(axis=0))
    path[:, later[disagrees]] = second[:, disagrees]


def _stiff_path(
    solve: Solver, algorithm: CompiledAlgorithm, cell: Any, segment: Segment, times: np.ndarray, rtol: float
) -> np.ndarray:
    """The rest of one cell's path, by field and time.

    The productions are NaN if the steady state cannot be continued as the rate changes.
    """

    def solution(derivatives: Any, cell: Any, y: np.ndarray, rtol: Any, atol: np.ndarray) -> np.ndarray:
        compiled, t = direct(derivatives, 0.0, y, algorithm, cell, segment), float(cell["t"])
        first_step = min(_LSODA_STEP_SHARE * cell["step"], times[0] - t) or None

        def rates(t: float, y: np.ndarray) -> Any:
            return compiled(t, y, algorithm, cell, segment)

        return solve(rates, t, y, times, rtol=rtol, atol=atol, first_step=first_step)

    state, atol = cell["state"].copy(), _LSODA_ATOL_SHARE * np.fmax(cell["tolerance"], _TINY)
    if not segment.varies or math.isnan(cell["v_s"]):
        return solution(plain_derivatives, cell, state, min(rtol, _LOOSEST_LSODA_RTOL), atol)
    for lag_rtol in _LAG_RTOLS:
        trial = cell.copy()
        lag = _present_lag(algorithm, trial, segment)
        if not np.isfinite(lag).all():
            break
        lag_atol = lag_rtol * _LAG_FLOOR * _typical_lag(trial, segment, times[-1], lag) + _TINY
        rtols = np.array([rtol, rtol, *[lag_rtol] * 4])
        path = solution(derivatives_with_lag, trial, np.r_[state, lag], rtols, np.r_[atol, lag_atol])
        if _lag_is_consistent(trial, path):
            return path[:4]
    cell["v_s"], atol[[PRODUCTION, PATH_PRODUCTION]] = math.nan, _UNCHECKED
    path = solution(plain_derivatives, cell, state, rtol, atol)
    path[[PRODUCTION, PATH_PRODUCTION]] = np.nan
    return path


def _present_lag(algorithm: CompiledAlgorithm, cell: Any, segment: Segment) -> np.ndarray:
    """(v − v_s, u − u_s), after finding the cell's steady state afresh and to full precision."""
    cell["nu_s"] = math.nextafter(cell["nu_s"], math.inf)  # any other rate makes the next call solve for it
    derivatives_with_lag(cell["t"], np.r_[cell["state"], 0.0, 0.0], algorithm, cell, segment)
    return cell["state"][:2] - (cell["v_s"], cell["u_s"])


def _lag_is_consistent(cell: Any, path: np.ndarray) -> bool:
    """Whether the lag leads to the state that was integrated beside it. A steady state can jump or end."""
    v, u, _, _, v_lag, u_lag = path[:, -1]
    amplitude = cell["peak"][:2].sum() + np.abs(path[:2]).sum(axis=0).max()
    return abs(cell["v_s"] + v_lag - v) + abs(cell["u_s"] + u_lag - u) <= _LAG_MISMATCH * amplitude


def _typical_lag(cell: Any, segment: Segment, last: float, lag: np.ndarray) -> np.ndarray:
    """The scale of the lag's errors: how far the steady state moves in one explicit step.

    Such a step lasts a few relaxation times. The small shares below only keep the scale from vanishing: where
    the rate is stationary for a moment, where the present lag is larger, and where the steady u is 0.
    """
    of_mean_slope, of_present_lag, of_v_lag = 1e-3, 1e-2, 1e-5
    mean_slope = abs(factor(segment, last) - factor(segment, 0.0)) / last
    nu_step = cell["nu"] * (abs(factor_slope(segment, cell["t"])) + of_mean_slope * mean_slope) * cell["step"]
    v_lag, u_lag = np.abs([cell["v_slope"], cell["u_slope"]]) * nu_step + of_present_lag * np.abs(lag)
    # The rounding of either lag reaches the other.
    u, amplitude = abs(cell["u_s"]), min(1.0, abs(cell["v_s"]) + abs(cell["u_s"])) + _TINY
    return np.array([v_lag + u_lag / (1 + u), u_lag + v_lag * (u / amplitude + of_v_lag)])


def _lsoda(
    derivatives: Callable[[float, np.ndarray], Any],
    t: float,
    y: np.ndarray,
    times: np.ndarray,
    **options: Any,
) -> np.ndarray:
    """The path from y(t), by field and time. It is NaN from where the solver fails."""
    path, solution = (
        np.full((y.size, times.size), np.nan),
        Lsoda(derivatives, t, y, times[-1], MAX_LSODA_STEPS, **options),
    )
    with suppress(SolverError):
        for i, time in enumerate(times):
            path[:, i] = solution.at(time)
    return path
