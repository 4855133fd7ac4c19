"""A schedule cut at its corners, into stretches on which the rate is smooth."""

import bisect
import itertools
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from thermolearn.core.jit import inner
from thermolearn.learning.schedule import Rows, Schedule


class Leg(NamedTuple):
    """The schedule's ramp and table are linear between their values at the two ends.

    Within a leg time counts from its start, so a fast response to a late jump is resolved.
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


FOREVER = Leg(0.0, math.inf, (1.0, 1.0), (1.0, 1.0), 0.0, 1.0, varies=False)


@inner
def factor(leg: Leg, t: Any) -> Any:
    """ν/nu at the time t after the leg's start."""
    share = t / (leg.end - leg.start)
    value = _between(leg.ramp, share) * _between(leg.table, share)
    return value * (1 + (leg.start + t) / leg.anneal_time) ** -leg.anneal if leg.anneal else value


@inner
def factor_slope(leg: Leg, t: float) -> float:
    """The derivative of `factor`."""
    length, age = leg.end - leg.start, leg.anneal_time + leg.start + t
    ramp, table = _between(leg.ramp, t / length), _between(leg.table, t / length)
    linear = ((leg.ramp[1] - leg.ramp[0]) * table + ramp * (leg.table[1] - leg.table[0])) / length
    return (linear - leg.anneal / age * ramp * table) * (age / leg.anneal_time) ** -leg.anneal


@inner
def _between(ends: tuple[float, float], share: Any) -> Any:
    return ends[0] + share * (ends[1] - ends[0])


def peak(leg: Leg) -> float:
    """The highest factor, of 33 that are evenly spaced. After the last corner it can only fall."""
    if not leg.varies or leg.end == math.inf:
        return factor(leg, 0.0)
    return float(factor(leg, np.linspace(0, leg.length, 33)).max())


def legs(schedule: Schedule) -> Iterator[Leg]:
    anneal, ramp_time = float(schedule.anneal), schedule.ramp
    for start, end in itertools.pairwise([*map(float, schedule.corners), math.inf]):
        ramp = (start / ramp_time, end / ramp_time) if start < ramp_time else (1.0, 1.0)
        table = _table_between(schedule.table, start, end)
        varies = bool(anneal or ramp[0] != ramp[1] or table[0] != table[1]) and any(table)
        yield Leg(start, end, ramp, table, anneal, float(schedule.anneal_time), varies)


def _table_between(table: Rows, start: float, end: float) -> tuple[float, float]:
    """Its factors just after `start` and just before `end`, between which it has no row."""
    following = bisect.bisect_right(table, (start, math.inf))
    if following == len(table):
        return (float(table[-1][1]),) * 2 if table else (1.0, 1.0)
    (left, first), (right, last) = table[following - 1 : following + 1]
    share = (start - left) / (right - left), (end - left) / (right - left)
    return _between((first, last), share[0]), float(last) if end == right else _between(
        (first, last), share[1]
    )
