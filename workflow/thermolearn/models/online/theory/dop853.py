"""Integrate eq. (45) and its two costs by DOP853, an explicit Runge–Kutta method, in compiled code.

SciPy's solver would call back from Python for every slope, which costs twenty times the arithmetic. Errors
are relative to how large each quantity has been so far, so a weak response is as precise as a strong one.
"""

import math
from typing import Any

import numpy as np

from thermolearn.core.jit import entry, inner
from thermolearn.learning.segments import Segment, factor
from thermolearn.models.online.theory.averages import CompiledAlgorithm
from thermolearn.models.online.theory.derivatives import derivatives
from thermolearn.models.online.theory.linearisation import continue_steady_state
from thermolearn.models.online.theory.tableau import END, STAGES, tableau

V, U, PRODUCTION, PATH_PRODUCTION = range(4)  # the fields of a State
# Room for one step: the slopes of its stages, the state at its end, and the terms of its interpolant.
WORK = np.dtype((np.record, [("slopes", "f8", (STAGES, 4)), ("end", "f8", 4), ("terms", "f8", (7, 4))]))

_ORDER = 8
_MAX_STEPS = 2000  # then LSODA is cheaper, whatever the reason
_FIRST_STEP = 0.1  # of the fastest time scale at the start
_OF_FIRST_TIME = 100  # nor is it longer than this many first times, whose small values it would not resolve
# The usual control of a method of order 8: aim a little below the tolerance, and limit each change.
_SAFETY, _MAX_GROWTH, _MAX_SHRINK, _HUGE_ERROR = 0.9, 10.0, 0.2, 1e5
_STIFF_STEPS_PER_E_FOLD = 30  # a cell that needs more steps than this for each unit of ln t is stiff
_ARRIVED = 3.0  # in tolerances: closer than this, the steps cannot tell a state from the steady one

# An error is weighed against the sum of the quantity's own size and the following shares of others.
_OF_LARGE_V = 1e-2  # v is a logarithm, so its absolute error counts; only its rounding grows with it
_OF_PEAK = 1e-3  # of its largest value so far, for a quantity that passes through 0
_OF_AMPLITUDE = 1e-5  # for u, which an F that learns nothing leaves to the rounding of its quadrature
_OF_AMPLITUDE_SQUARED = 1e-20  # for a cost that is 0 throughout
_TINY = 1e-290  # against a division by 0 in equilibrium


@entry
def advance(
    algorithm: CompiledAlgorithm,
    cells: np.ndarray,
    segment: Segment,
    times: np.ndarray,
    rtol: float,
    max_stiff_steps: int,
    work: Any,
    path: np.ndarray,
) -> None:
    """Fill path[field, i, time] for each of the `CELL` records, at its rising times[i].

    A cell is left unfinished if it is stiff and needs over `max_stiff_steps` more, or if no step succeeds.
    """
    coupling, nodes = tableau().coupling, tableau().nodes
    for i in range(cells.size):
        cell, last = cells[i], times[i, times.shape[1] - 1]
        while cell.recorded < times.shape[1] and times[i, cell.recorded] == 0:
            _record(cell, path, i, cell.state[V], cell.state[U])
        if cell.recorded == times.shape[1] or not math.isfinite(cell.state[V] + cell.state[U]):
            continue
        # Later steps take their first slope from the end of the step before.
        h, first_stage = _OF_FIRST_TIME * times[i, cell.recorded], 0
        for _ in range(_MAX_STEPS):
            steady_before = cell.nu_s, cell.v_s, cell.u_s, cell.v_slope, cell.u_slope
            h, error = min(h, last - cell.t), math.nan
            for stage in range(first_stage, STAGES):
                v = cell.state[V] + h * _weighted(coupling[stage], stage, work, V)
                u = cell.state[U] + h * _weighted(coupling[stage], stage, work, U)
                nu = cell.nu * factor(segment, cell.t + nodes[stage] * h)
                if segment.varies and nu != cell.nu_s and not math.isnan(steady_before[1]):
                    continue_steady_state((algorithm, nu, cell, np.bool_(False)))
                    if math.isnan(cell.v_s):
                        error = math.nan
                        break
                slope, diffusion = derivatives(algorithm, cell, nu, v, u)
                for field in range(4):
                    work.slopes[stage, field] = slope[field]
                if stage == 0:
                    fastest_rate = cell.k + diffusion + abs(slope[V]) + abs(slope[U]) / (1 + abs(u))
                    h = min(h, _FIRST_STEP / fastest_rate)
                    first_stage, cell.step = 1, h
                if stage == END:
                    error = _error(cell, work, h, rtol)
                    if not (error <= 1 and times[i, cell.recorded] < cell.t + h):
                        break  # the step is rejected, or needs no interpolant
            if not error <= 1:
                cell.nu_s, cell.v_s, cell.u_s, cell.v_slope, cell.u_slope = steady_before
                h *= _SAFETY * error ** (-1 / _ORDER) if error < _HUGE_ERROR else _MAX_SHRINK
                continue
            _accept(cell, work, h, last if h == last - cell.t else cell.t + h, times, path, i)
            if not segment.varies and _has_arrived(cell, rtol):
                while cell.recorded < times.shape[1]:
                    _record(cell, path, i, cell.v_s, cell.u_s)
            is_stiff = h < cell.t / _STIFF_STEPS_PER_E_FOLD
            if cell.recorded == times.shape[1] or (is_stiff and last - cell.t > max_stiff_steps * h):
                break
            h *= min(_MAX_GROWTH, _SAFETY * error ** (-1 / _ORDER))


@inner
def _weighted(weights: np.ndarray, stages: int, work: Any, field: int) -> float:
    total = 0.0
    for stage in range(stages):
        total += weights[stage] * work.slopes[stage, field]
    return total


@inner
def _error(cell: Any, work: Any, h: float, rtol: float) -> float:
    """Set the step's end and the tolerances there, and return its error in units of those."""
    coupling, errors = tableau().coupling, tableau().errors
    for field in range(4):
        work.end[field] = cell.state[field] + h * _weighted(coupling[END], END, work, field)
    v, u = abs(work.end[V]), max(abs(work.end[U]), abs(cell.state[U]))
    amplitude = min(1.0, max(v, cell.peak[V]) + max(u, cell.peak[U]))
    fifth = third = 0.0
    for field in range(4):
        if field == V:
            scale = amplitude + _OF_LARGE_V * v
        elif field == U:
            scale = u + _OF_PEAK * min(1.0, cell.peak[U]) + _OF_AMPLITUDE * amplitude
        else:  # a production is added to I_G, which is about u²/2
            scale = abs(work.end[field]) + _OF_PEAK * cell.peak[field] + min(1.0, u * u) / 2
            scale += _OF_AMPLITUDE_SQUARED * amplitude * amplitude
        tolerance = rtol * scale + _TINY
        cell.tolerance[field] = tolerance
        fifth += (h * _weighted(errors[0], END, work, field) / tolerance) ** 2
        third += (h * _weighted(errors[1], END, work, field) / tolerance) ** 2
    return fifth / math.sqrt(4 * (fifth + third / 100) + _TINY)  # DOP853's blend of its two estimates


@inner
def _accept(cell: Any, work: Any, h: float, t: float, times: np.ndarray, path: np.ndarray, i: int) -> None:
    """Move the cell to the time t at the end of the step, and record the times that it has passed."""
    terms, slopes, interpolant = work.terms, work.slopes, tableau().interpolant
    if times[i, cell.recorded] < t:
        for field in range(4):
            change = work.end[field] - cell.state[field]
            terms[0, field] = change
            terms[1, field] = h * slopes[0, field] - change
            terms[2, field] = 2 * change - h * (slopes[0, field] + slopes[END, field])
            for row in range(4):
                terms[3 + row, field] = h * _weighted(interpolant[row], STAGES, work, field)
    while cell.recorded < times.shape[1] and times[i, cell.recorded] < t:
        x = (times[i, cell.recorded] - cell.t) / h
        for field in range(4):
            total = 0.0
            for row in range(6, -1, -1):
                total = (total + terms[row, field]) * (1 - x if row % 2 else x)
            path[field, i, cell.recorded] = cell.state[field] + total
        cell.recorded += 1
    for field in range(4):
        cell.state[field], slopes[0, field] = work.end[field], slopes[END, field]
        cell.peak[field] = max(cell.peak[field], abs(work.end[field]))
    cell.t, cell.step = t, h
    while cell.recorded < times.shape[1] and times[i, cell.recorded] == t:
        _record(cell, path, i, cell.state[V], cell.state[U])


@inner
def _has_arrived(cell: Any, rtol: float) -> bool:
    u_tolerance = rtol * (abs(cell.u_s) + _OF_PEAK * min(1.0, cell.peak[U]))
    v_has_arrived = abs(cell.state[V] - cell.v_s) <= _ARRIVED * cell.tolerance[V]
    return v_has_arrived and abs(cell.state[U] - cell.u_s) <= _ARRIVED * u_tolerance


@inner
def _record(cell: Any, path: np.ndarray, i: int, v: float, u: float) -> None:
    path[V, i, cell.recorded], path[U, i, cell.recorded] = v, u
    path[PRODUCTION, i, cell.recorded] = cell.state[PRODUCTION]
    path[PATH_PRODUCTION, i, cell.recorded] = cell.state[PATH_PRODUCTION]
    cell.recorded += 1
