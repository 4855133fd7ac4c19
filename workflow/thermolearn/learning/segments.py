"""Cut a schedule at its corners into segments on which the rate is smooth, so that no step spans a jump."""

import bisect
import itertools
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from thermolearn.core.jit import inner
from thermolearn.learning.schedule import Rows, Schedule

_SAMPLES_FOR_MAXIMUM = 33  # within a segment the factor is a parabola times a power, with one broad maximum


class Segment(NamedTuple):
    """The schedule's ramp and table are linear between their values at the two ends.

    Within a segment time counts from its start, so a fast response to a late jump is resolved.
    """

    start: float
    end: float
    ramp: tuple[float, float]
    table: tuple[float, float]
    anneal: float
    anneal_time: float
    varies: bool

    @property
    def length(self) -> float:
        return self.end - self.start


CONSTANT_RATE = Segment(0.0, math.inf, (1.0, 1.0), (1.0, 1.0), 0.0, 1.0, varies=False)


@inner
def factor(segment: Segment, t: Any) -> Any:
    """ν/nu at the time t after the segment's start."""
    share = t / (segment.end - segment.start)
    value = _between(segment.ramp, share) * _between(segment.table, share)
    if segment.anneal:
        return value * (1 + (segment.start + t) / segment.anneal_time) ** -segment.anneal
    return value


@inner
def factor_slope(segment: Segment, t: float) -> float:
    """The derivative of `factor` by time."""
    length, age = segment.end - segment.start, segment.anneal_time + segment.start + t
    ramp, table = _between(segment.ramp, t / length), _between(segment.table, t / length)
    ramp_rise, table_rise = segment.ramp[1] - segment.ramp[0], segment.table[1] - segment.table[0]
    slope_without_annealing = (ramp_rise * table + ramp * table_rise) / length
    annealing = (age / segment.anneal_time) ** -segment.anneal
    return (slope_without_annealing - segment.anneal / age * ramp * table) * annealing


@inner
def _between(ends: tuple[float, float], share: Any) -> Any:
    return ends[0] + share * (ends[1] - ends[0])


def highest_factor(segment: Segment) -> float:
    """The largest factor at evenly spaced times. After the last corner it can only fall."""
    if not segment.varies or segment.end == math.inf:
        return factor(segment, 0.0)
    return float(factor(segment, np.linspace(0, segment.length, _SAMPLES_FOR_MAXIMUM)).max())


def segments(schedule: Schedule) -> Iterator[Segment]:
    anneal, ramp_time = float(schedule.anneal), schedule.ramp
    for start, end in itertools.pairwise([*map(float, schedule.corners), math.inf]):
        ramp = (start / ramp_time, end / ramp_time) if start < ramp_time else (1.0, 1.0)
        table = _table_between(schedule.table, start, end)
        varies = bool(anneal or ramp[0] != ramp[1] or table[0] != table[1]) and any(table)
        yield Segment(start, end, ramp, table, anneal, float(schedule.anneal_time), varies)


def _table_between(table: Rows, start: float, end: float) -> tuple[float, float]:
    """The table's factors just after `start` and just before `end`, between which it has no row."""
    following = bisect.bisect_right(table, (start, math.inf))
    if following == len(table):
        return (float(table[-1][1]),) * 2 if table else (1.0, 1.0)
    (left, first), (right, last) = table[following - 1 : following + 1]
    at_start, at_end = (_between((first, last), (t - left) / (right - left)) for t in (start, end))
    return at_start, float(last) if end == right else at_end
