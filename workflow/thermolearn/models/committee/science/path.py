"""Follow one path through its schedule and on, until it rests at a fixed point, runs away, or is lost.

LSODA integrates the equations of motion together with the path's dissipation. Once the path hardly moves,
Newton's method looks for a fixed point nearby. A passing plateau is no end: the point must attract the path,
or hold it for so long that any seed above rounding would have grown.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import NamedTuple

import numpy as np

from thermolearn.learning import statuses
from thermolearn.learning.segments import Segment, factor, highest_factor, segments
from thermolearn.learning.statuses import SolverError
from thermolearn.models.committee.parameters import Setup
from thermolearn.models.committee.science.flow import (
    RUNAWAY_FACTOR,
    FixedPoint,
    Flow,
    State,
    large_weights_grow,
    runaway_size,
)


class Precision(NamedTuple):
    """The solver's relative tolerance, and whether it integrates the dissipation."""

    tolerance: float
    with_costs: bool


PRECISE = Precision(1e-8, with_costs=True)  # it leaves about seven digits after a long path
ROUGH = Precision(1e-6, with_costs=False)  # for the end alone, which Newton's method polishes
# A course also shows small gains soon after the start. It takes more digits if its entries are few.
_TOLERANCE_OF_COURSE, _FEW_ENTRIES = 1e-10, 20

_LARGEST_Q = 1e30  # a course follows a runaway up to here, about as far as a simulated one
_SUSPECT = 1e-5  # a path whose Q has reached this share of a runaway's has left every small state behind
_CHECK_FACTOR = 1.5  # between the times at which a path is checked for having come to rest
_NEARLY_THERE = 0.01  # of Q; a path this near a stable state is taken to end there
_SAMPLES_PER_CHECK = 4  # the closure's second law is tested at these times
_AT_REST = 1e-5  # a path that moves less than this between two checks may have arrived
_SLOW = 0.1  # and one that moves more than this is not worth comparing with a known state
_RELAXATION_TIMES = 60  # in this many, a mode grows from rounding to order 1, or decays to nothing
# A path has arrived once this share of its way is left. The rest of its dissipation is of second order in
# that share, so its total needs less than the states of a course do.
_ARRIVED, _ALMOST_ARRIVED = 1e-8, 1e-5
_NO_TIMES = np.empty(0)


class Path(NamedTuple):
    """The states and the dissipation at the rising times `t`, from 0 on; NaN where the solver did not get.

    `status` is steady, which here means steady within the path's symmetry, or runaway or unconverged.
    Only a steady path can have an `end`, and its last row is then at t = ∞.
    """

    t: np.ndarray
    states: State
    dissipation: np.ndarray
    end: State | None
    status: str


def follow(setup: Setup, state: State, times: np.ndarray = _NO_TIMES, precision: Precision = PRECISE) -> Path:
    """The path from this state, at `times` and at samples in between."""
    if times.size and len(state.symmetry.orbits.entries) <= _FEW_ENTRIES:
        precision = precision._replace(tolerance=_TOLERANCE_OF_COURSE)
    if not (setup.ramp or setup.anneal or setup.table):
        return _at_constant_rate(setup, state, times, precision)
    path = _through_the_schedule(setup, state, times, precision)
    if not path.end:
        return path
    later = times[times > path.t[-1]]
    rest = _at_constant_rate(setup.at_final_rate(), path.end, later - path.t[-1], precision)
    t = rest.t + path.t[-1]
    t[np.searchsorted(rest.t, later - path.t[-1])] = later  # as they were asked for, without rounding
    return joined(path, rest._replace(t=np.maximum.accumulate(t)))


def other_end(setup: Setup, state: State, known: State) -> Path | None:
    """The rough path from this state at a constant rate, unless it heads for the `known` stable state."""
    sizes = _sorted_sizes(known)
    near = _NEARLY_THERE * sizes[-1]

    def is_known(state: State) -> bool:
        return bool(np.abs(_sorted_sizes(state) - sizes).max() <= near)

    path = _at_constant_rate(setup, state, _NO_TIMES, ROUGH, is_known)
    return None if path.end and is_known(path.end) else path


def _sorted_sizes(state: State) -> np.ndarray:
    """The entries of Q and the squares of R's, in an order that does not depend on that of the units."""
    return np.sort(np.abs(np.concatenate([state.Q, state.R**2], axis=None)))


def joined(first: Path, second: Path) -> Path:
    """Two paths in a row. The second starts at the first's end, and may have a lower symmetry."""
    stacks = map(np.concatenate, zip(first.states[1:], second.states[1:], strict=True))
    return second._replace(
        t=np.r_[first.t, np.maximum(second.t, first.t[-1])],
        states=State(second.states.symmetry, *stacks),
        dissipation=np.r_[first.dissipation, first.dissipation[-1] + second.dissipation],
    )


def _through_the_schedule(setup: Setup, state: State, times: np.ndarray, precision: Precision) -> Path:
    """The path up to the last corner of the schedule, which is its `end`. Each segment is solved on its own.

    A rate that anneals never settles. That path stops at the last of the `times`, and has no end.
    """
    until = times[-1] if setup.anneal else setup.schedule.settles_at
    pieces = [segment for segment in segments(setup.schedule) if segment.start < until]
    t = np.unique(np.r_[[segment.start for segment in pieces], 0, until, times[times < until]])
    highest = setup.at_constant_rate(max(map(highest_factor, pieces), default=0.0))
    flow = Flow(highest, state.symmetry, 10 * _LARGEST_Q)
    rows, size, samples = np.full((t.size, flow.entries + 1), np.nan), flow.entries, flow.times(_CHECK_FACTOR)
    y = np.append(flow.pack(state), 0.0)[: size + (precision.with_costs and setup.has_equilibrium)]
    rows[0, : y.size] = y
    with suppress(SolverError):  # a failure leaves NaN
        for segment in pieces:

            def rate_at(time: float, segment: Segment = segment) -> float:
                return setup.nu * factor(segment, min(time, segment.length))  # the solver may step past it

            elapsed, places = 0.0, np.flatnonzero((segment.start < t) & (t <= segment.end))
            with flow.solution(y, precision.tolerance, rate_at) as solution:
                for place in places:
                    before, elapsed = elapsed, t[place] - segment.start
                    for time in *samples[(before < samples) & (samples < elapsed)], elapsed:
                        if flow.size(y := solution(time)) > _LARGEST_Q:
                            raise SolverError
                    rows[place, : y.size] = y
    path = Path(t, flow.state(rows[:, :size]), rows[:, -1], None, statuses.STEADY)
    if np.isnan(rows[-1, 0]):
        ran_away = flow.size(y) > _SUSPECT * runaway_size(highest) and large_weights_grow(highest)
        t = np.union1d(t, times)
        rows = np.pad(rows, [(0, t.size - len(rows)), (0, 0)], constant_values=np.nan)
        status = statuses.RUNAWAY if ran_away else statuses.UNCONVERGED
        return Path(t, flow.state(rows[:, :size]), rows[:, -1], None, status)
    return path if setup.anneal else path._replace(end=flow.state(y[:size]))


def _at_constant_rate(
    setup: Setup,
    state: State,
    times: np.ndarray,
    precision: Precision,
    is_known: Callable[[State], bool] | None = None,
) -> Path:
    """A path that hardly moves any more ends early if `is_known` says so of its state."""
    with_costs = precision.with_costs
    too_large, last_asked = max(runaway_size(setup), RUNAWAY_FACTOR * state.V.max()), times.max(initial=0)
    flow = Flow(setup, state.symmetry, 10 * (_LARGEST_Q if times.size else too_large))
    y_start, size, stride = (
        flow.pack(state),
        flow.entries,
        _SAMPLES_PER_CHECK if with_costs and setup.has_closure else 1,
    )
    samples = flow.times(_CHECK_FACTOR ** (1 / stride))
    t, checks = np.union1d(np.r_[0, samples, math.inf], times), set(samples[::stride].tolist())
    dissipates = with_costs and setup.has_equilibrium
    rest = _Rest(
        flow, y_start, _ARRIVED if times.size else _ALMOST_ARRIVED if dissipates else math.inf, is_known
    )

    @cache
    def runs_away() -> bool:
        """Large ReLUs merge until V is singular to rounding, which a rough path gets further past."""
        return with_costs and _at_constant_rate(setup, state, _NO_TIMES, ROUGH).status == statuses.RUNAWAY

    rows, status, last = np.full((t.size, size + 1), np.nan), statuses.UNCONVERGED, 0
    y = np.append(y_start, 0.0) if dissipates else y_start  # the last entry is the dissipation
    with suppress(SolverError), flow.solution(y, precision.tolerance) as solution:
        for last, time in enumerate(t[:-1].tolist()):
            y = solution(time)
            largest = flow.size(y)
            if largest > too_large or (largest > _SUSPECT * too_large and runs_away()):
                status = statuses.RUNAWAY
            if status == statuses.RUNAWAY and (time > last_asked or largest > _LARGEST_Q):
                break
            rows[last, : y.size] = y
            if status != statuses.RUNAWAY and rest.is_reached(y[:size], time, time in checks):
                break
        if rest.point and status != statuses.RUNAWAY:
            rows[last + 1 :] = *rest.point.y, rows[last, -1]
    # If the solver failed close to a fixed point, the end is known although the rest of the way is not.
    end = flow.state(rest.point.y) if rest.point and status != statuses.RUNAWAY else None
    kept = (np.arange(t.size) <= last) | np.isin(t, times) | np.isinf(t)
    if status == statuses.UNCONVERGED and not end:
        was_growing = flow.size(y) > _SUSPECT * too_large and large_weights_grow(setup)
        status = statuses.RUNAWAY if was_growing or runs_away() else status
    status = statuses.STEADY if end else status
    return Path(t[kept], flow.state(rows[kept, :size]), rows[kept, -1], end, status)


class _Rest:
    """Watches a path for its end. `point` is the fixed point beside which it rested at the last check."""

    def __init__(
        self, flow: Flow, y_start: np.ndarray, share_left: float, is_known: Callable[[State], bool] | None
    ) -> None:
        self.point: FixedPoint | None = None
        self._flow, self._start, self._before, self._share_left = flow, y_start, y_start, share_left
        self._is_known = is_known

    def is_reached(self, y: np.ndarray, t: float, is_check: bool) -> bool:
        flow = self._flow
        if flow.has_learnt(y):  # surplus units arrive as a power of time, too slowly for Newton's method
            self.point = flow.fixed_point_near(y) or FixedPoint(y, 0.0, 0.0)
            return True
        if not is_check:
            return False
        scales, before, self._before = flow.scales(y), self._before, y
        move = (np.abs(y - before) / scales).max()
        if self._is_known and move < _SLOW and self._is_known(flow.state(y)):
            self.point = FixedPoint(y, 0.0, 0.0)
            return True
        if not move < _AT_REST:
            self.point = None
        elif not (self.point and self.point.slowest):  # along a neutral mode the nearest point still shifts
            self.point = flow.fixed_point_near(y)
        if self.point is None:
            return False
        left, way = (np.abs((other - self.point.y) / scales).max() for other in (y, self._start))
        has_arrived = left / self._share_left <= min(way, 1) or self.point.slowest * t > _RELAXATION_TIMES
        return has_arrived and (self.point.growth == 0 or self.point.growth * t > _RELAXATION_TIMES)
