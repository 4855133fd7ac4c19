"""The learning rate over time, ν(t) = nu · shape(t): a ramp, annealing and a table, and their product."""

import itertools
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self, TypeAlias

import numpy as np

from thermolearn.core.errors import InputError, shown
from thermolearn.core.parameter import Parameter, is_sequence
from thermolearn.core.signature import Argument

RAMP = Parameter(
    "ramp",
    "length of the linear ramp",
    default=0.0,
    short_name="ramp length",
    symbol=r"$\tau$",
    description="The rate rises linearly over this time.",
)
ANNEAL = Parameter(
    "anneal",
    "exponent of the power-law annealing",
    high=100,
    default=0.0,
    short_name="annealing exponent",
    symbol="$a$",
    description="The rate falls as (1 + t/anneal_time)^−anneal. Needs `t`, and has no long-time values.",
)
ANNEAL_TIME = Parameter(
    "anneal_time",
    "time scale of the annealing",
    low=1e-12,
    default=1.0,
    short_name="annealing time",
    symbol="$t_0$",
)
SCHEDULE = (RAMP, ANNEAL, ANNEAL_TIME)
TABLE = Argument(
    "table",
    "rows of [time, factor], or None",
    "A factor on the rate: linear between rows, constant after the last. The first row is at time 0.",
)

MAX_ROWS = 1000
Rows = tuple[tuple[float, float], ...]
TableLike: TypeAlias = Iterable[Iterable[float]] | None  # rows of [time, factor], before their check


def check_table(table: Any) -> Rows:
    """Rows of [time, factor] that start at time 0 and never go back. None is no table."""
    if table is None:
        return ()
    rows = list(table) if is_sequence(table) else [table]
    if len(rows) > MAX_ROWS:
        raise InputError(f"table has {len(rows):,} rows. Use at most {MAX_ROWS:,}.")
    for row in rows:
        if not is_sequence(row) or len(row) != 2:
            raise InputError(f"table has the row {shown(row)}. Write rows as [time, factor], such as [0, 1].")
    time, factor = Parameter("table time", "time"), Parameter("table factor", "factor", high=1e6)
    checked = tuple((time.check(t), factor.check(f)) for t, f in rows)
    if checked and checked[0][0] != 0:
        raise InputError(f"table starts at time {checked[0][0]:g}. Start it at time 0.")
    for (before, _), (after, _) in itertools.pairwise(checked):
        if after < before:
            raise InputError(f"table goes back from time {before:g} to {after:g}. Sort its rows by time.")
    return checked


def shape(packed: np.ndarray, t: float) -> float:
    """ν(t)/nu from `Schedule.packed`. It is continuous from the right. Numba compiles this function too."""
    ramp, anneal, anneal_time = packed[0], packed[1], packed[2]
    factor = t / ramp if t < ramp else 1.0
    if anneal > 0:
        factor *= (1 + t / anneal_time) ** -anneal
    rows = (packed.size - 3) // 2
    if rows == 0:
        return factor
    times, values = packed[3 : 3 + rows], packed[3 + rows :]
    i = np.searchsorted(times, t, side="right")
    if i == rows:
        return factor * values[-1]
    share = (t - times[i - 1]) / (times[i] - times[i - 1])
    return factor * (values[i - 1] + share * (values[i] - values[i - 1]))


@dataclass(frozen=True)
class Schedule:
    """The product of a linear ramp (21), the annealing (1 + t/anneal_time)^−anneal and a table.

    A table is linear between its rows and constant after the last; a repeated time is a jump.
    With none of the three, the schedule is a quench.
    """

    ramp: float = 0.0
    anneal: float = 0.0
    anneal_time: float = 1.0
    table: Rows = ()

    @classmethod
    def of(cls, values: Mapping[str, Any], table: Rows = ()) -> Self:
        """The schedule of a cell, from its values by name."""
        return cls(**{one.name: values[one.name] for one in SCHEDULE}, table=table)

    @cached_property
    def packed(self) -> np.ndarray:
        """The schedule for compiled code: its three numbers, then the table's times, then its factors."""
        columns = itertools.chain(*zip(*self.table, strict=True))
        return np.array([self.ramp, self.anneal, self.anneal_time, *columns], float)

    def __call__(self, t: float) -> float:
        return float(shape(self.packed, t))

    @property
    def corners(self) -> list[float]:
        """The times from 0 on at which the shape may jump or bend."""
        return sorted({0.0, self.ramp, *(t for t, _ in self.table)})

    @property
    def settles_at(self) -> float:
        """The time from which the rate is constant."""
        return math.inf if self.anneal else self.corners[-1]


QUENCH = Schedule()
