"""The integrator for ordinary cells: DOP853 in compiled code, from one cell to the next.

SciPy's would call back from Python for every slope, which costs twenty times the arithmetic. Errors are
held relative to how large each quantity has been so far, so a faint response is as precise as a strong one.
"""

import math
from typing import Any

import numpy as np

from thermolearn.core.jit import inner, jit
from thermolearn.models.online.theory.averages import Lesson
from thermolearn.models.online.theory.legs import Leg, factor
from thermolearn.models.online.theory.linear import follow
from thermolearn.models.online.theory.motion import Bath
from thermolearn.models.online.theory.rates import rates
from thermolearn.models.online.theory.tableau import COUPLING, END, ERRORS, INTERPOLANT, NODES, STAGES

V, U, PRODUCTION, PATH_COST = range(4)
# Room for one step: the slopes of its stages, the state at its end, and its interpolant.
WORK = np.dtype((np.record, [("slopes", "f8", (STAGES, 4)), ("end", "f8", 4), ("terms", "f8", (7, 4))]))
_MOST_STEPS = 2000


@jit
def advance(
    lesson: Lesson,
    runs: np.ndarray,
    leg: Leg,
    times: np.ndarray,
    rtol: float,
    affordable: int,
    work: Any,
    path: np.ndarray,
) -> None:
    """Fill path[field, cell, time] for each of the RUN records, at its rising times[cell].

    A cell is left where it is if it is stiff, which is to say that its steps have become short beside the
    time gone by, and more than `affordable` of them remain; or if no step succeeds.
    """
    for cell in range(runs.size):
        run, last = runs[cell], times[cell, times.shape[1] - 1]
        while run.recorded < times.shape[1] and times[cell, run.recorded] == 0:
            _record(run, path, cell, run.state[V], run.state[U])
        if run.recorded == times.shape[1] or not math.isfinite(run.state[V] + run.state[U]):
            continue
        h, first_stage = 100 * times[cell, run.recorded], 0
        for _ in range(_MOST_STEPS):
            bookmark = run.nu_s, run.v_s, run.u_s, run.v_slope, run.u_slope
            h, error = min(h, last - run.t), math.nan
            for stage in range(first_stage, STAGES):
                v = run.state[V] + h * _weighted(COUPLING[stage], stage, work, V)
                u = run.state[U] + h * _weighted(COUPLING[stage], stage, work, U)
                nu = run.nu * factor(leg, run.t + NODES[stage] * h)
                if leg.varies and nu != run.nu_s and not math.isnan(bookmark[1]):
                    follow(lesson, Bath(run.k, run.temperature, run.unit), nu, run, np.bool_(False))
                    if math.isnan(run.v_s):
                        error = math.nan
                        break
                slope, diffusion = rates(lesson, run, nu, v, u)
                for field in range(4):
                    work.slopes[stage, field] = slope[field]
                if stage == 0:
                    h = min(h, 0.1 / (run.k + diffusion + abs(slope[V]) + abs(slope[U]) / (1 + abs(u))))
                    first_stage, run.step = 1, h
                if stage == END:
                    error = _error(run, work, h, rtol)
                    if not (error <= 1 and times[cell, run.recorded] < run.t + h):
                        break  # rejected, or in no need of the interpolant
            if not error <= 1:
                run.nu_s, run.v_s, run.u_s, run.v_slope, run.u_slope = bookmark
                h *= 0.9 * error**-0.125 if error < 1e5 else 0.2
                continue
            _accept(run, work, h, last if h == last - run.t else run.t + h, times, path, cell)
            if not leg.varies and _has_arrived(run, rtol):
                while run.recorded < times.shape[1]:
                    _record(run, path, cell, run.v_s, run.u_s)
            if run.recorded == times.shape[1] or (h < run.t / 30 and last - run.t > affordable * h):
                break
            h *= min(10.0, 0.9 * error**-0.125)


@inner
def _weighted(weights: np.ndarray, stages: int, work: Any, field: int) -> float:
    total = 0.0
    for stage in range(stages):
        total += weights[stage] * work.slopes[stage, field]
    return total


@inner
def _error(run: Any, work: Any, h: float, rtol: float) -> float:
    """Sets the step's end and the tolerances there, and returns its error in units of those."""
    for field in range(4):
        work.end[field] = run.state[field] + h * _weighted(COUPLING[END], END, work, field)
    v, u = abs(work.end[V]), max(abs(work.end[U]), abs(run.state[U]))
    size = min(1.0, max(v, run.peak[V]) + max(u, run.peak[U]))
    fifth = third = 0.0
    for field in range(4):
        if field == V:
            scale = size + 1e-2 * v
        elif field == U:  # an F that learns nothing leaves u to the rounding of its quadrature
            scale = u + 1e-3 * min(1.0, run.peak[U]) + 1e-5 * size
        else:  # a cost is added to I_G, about u²/2
            scale = abs(work.end[field]) + 1e-3 * run.peak[field] + min(1.0, u * u) / 2 + 1e-20 * size * size
        tolerance = rtol * scale + 1e-290
        run.tolerance[field] = tolerance
        fifth += (h * _weighted(ERRORS[0], END, work, field) / tolerance) ** 2
        third += (h * _weighted(ERRORS[1], END, work, field) / tolerance) ** 2
    return fifth / math.sqrt(4 * (fifth + third / 100) + 1e-300)


@inner
def _accept(run: Any, work: Any, h: float, t: float, times: np.ndarray, path: np.ndarray, cell: int) -> None:
    """Move the run to the time t at the end of the step, and record the times that it has passed."""
    terms, slopes = work.terms, work.slopes
    if times[cell, run.recorded] < t:
        for field in range(4):
            change = work.end[field] - run.state[field]
            terms[0, field] = change
            terms[1, field] = h * slopes[0, field] - change
            terms[2, field] = 2 * change - h * (slopes[0, field] + slopes[END, field])
            for row in range(4):
                terms[3 + row, field] = h * _weighted(INTERPOLANT[row], STAGES, work, field)
    while run.recorded < times.shape[1] and times[cell, run.recorded] < t:
        x = (times[cell, run.recorded] - run.t) / h
        for field in range(4):
            total = 0.0
            for row in range(6, -1, -1):
                total = (total + terms[row, field]) * (1 - x if row % 2 else x)
            path[field, cell, run.recorded] = run.state[field] + total
        run.recorded += 1
    for field in range(4):
        run.state[field], slopes[0, field] = work.end[field], slopes[END, field]
        run.peak[field] = max(run.peak[field], abs(work.end[field]))
    run.t, run.step = t, h
    while run.recorded < times.shape[1] and times[cell, run.recorded] == t:
        _record(run, path, cell, run.state[V], run.state[U])


@inner
def _has_arrived(run: Any, rtol: float) -> bool:
    """Whether the run is at its steady state, as closely as the steps can tell."""
    u_tolerance = rtol * (abs(run.u_s) + 1e-3 * min(1.0, run.peak[U]))
    return (
        abs(run.state[V] - run.v_s) <= 3 * run.tolerance[V] and abs(run.state[U] - run.u_s) <= 3 * u_tolerance
    )


@inner
def _record(run: Any, path: np.ndarray, cell: int, v: float, u: float) -> None:
    i = run.recorded
    path[V, cell, i], path[U, cell, i] = v, u
    path[PRODUCTION, cell, i], path[PATH_COST, cell, i] = run.state[PRODUCTION], run.state[PATH_COST]
    run.recorded += 1
