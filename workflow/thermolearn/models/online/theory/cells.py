"""Cells that are solved together, and the state in which each of them is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from thermolearn.learning.algorithm import Algorithm
from thermolearn.learning.schedule import QUENCH, Schedule
from thermolearn.learning.teacher import Teacher
from thermolearn.models.online.parameters import Setup
from thermolearn.models.online.theory.averages import Lesson, lesson_of
from thermolearn.models.online.theory.motion import Bath, to_solver

OWN = ("k", "nu", "temperature", "Q0", "R0")  # the parameters in which cells that are solved together differ
_ROW = np.dtype((np.record, [(name, "f8") for name in ("k", "temperature", "unit", "nu", "v0", "u0")]))
_ROUNDING = 1e-11  # parameters have twelve digits


class State(NamedTuple):
    """The solver's variables and the two costs so far: arrays over cells, and along a path over time too."""

    v: Any
    u: Any
    production: Any  # the non-adiabatic entropy production
    path_cost: Any  # less the gain in I_G

    def at(self, index: Any) -> "State":
        """Some of the cells or times."""
        return State._make([values[index] for values in self])

    @property
    def end(self) -> "State":
        """The last point of a path."""
        return self.at((..., -1))


class Course(NamedTuple):
    """By cell, and by time if there are several: the state, and whether the closure holds there."""

    state: State
    closure_ok: Any
    status: Any  # by cell

    def of_cell(self, index: int) -> "Course":
        return Course(self.state.at(index), self.closure_ok[index], self.status[index])


def joined(paths: Sequence[State]) -> State:
    """One path after another."""
    return paths[0] if len(paths) == 1 else State._make(map(np.hstack, zip(*paths, strict=True)))


@dataclass(frozen=True)
class Cells:
    """Any number of cells with one algorithm, schedule and teacher.

    `rows` has a record a cell, for compiled code: the fields of its `Bath`, its rate `nu`, and its start.
    """

    algorithm: Algorithm
    schedule: Schedule
    teacher: Teacher
    rows: np.ndarray

    @classmethod
    def of(cls, setup: Setup, **own: Any) -> Self:
        """The one cell of a setup, or many that replace some of its `OWN` values by arrays."""
        return cls(setup.algorithm, setup.schedule, setup.teacher, _rows(vars(setup) | own))

    def __len__(self) -> int:
        return self.rows.size

    def __getitem__(self, index: Any) -> Self:
        return replace(self, rows=self.rows[index])

    def held_at(self, factor: Any) -> Self:
        """The same cells at a constant multiple of their rates."""
        return replace(self.with_rates(self.nu * factor), schedule=QUENCH)

    def with_rates(self, nu: Any) -> Self:
        rows = self.rows.copy()
        rows["nu"] = nu
        return replace(self, rows=rows)

    @cached_property
    def lesson(self) -> Lesson:
        return lesson_of(self.algorithm, self.teacher)

    @property
    def nu(self) -> np.ndarray:
        return self.rows["nu"]

    @property
    def final_factor(self) -> float:
        """The schedule's factor once it has settled."""
        return self.schedule(self.schedule.settles_at)

    @property
    def bath(self) -> Bath:
        return Bath._make(self.rows[name] for name in Bath._fields)

    @property
    def start(self) -> State:
        return State(self.rows["v0"], self.rows["u0"], np.zeros(len(self)), np.zeros(len(self)))

    @property
    def has_equilibrium(self) -> np.ndarray:
        """Without one, entropy and heat are undefined."""
        return (self.rows["k"] > 0) & (self.rows["temperature"] > 0)

    @property
    def starts_in_equilibrium(self) -> np.ndarray:
        return self.has_equilibrium & (self.rows["v0"] == 0) & (self.rows["u0"] == 0)


def _rows(values: Mapping[str, Any]) -> np.ndarray:
    """Q0 is None or NaN for a start at the variance of equilibrium; without one, at 1."""
    k, nu, theta, Q0, R0 = np.broadcast_arrays(*(np.array(values[name], float, ndmin=1) for name in OWN))
    rows = np.empty(k.size, _ROW)
    unit = np.divide(theta, k, out=np.nan_to_num(Q0, nan=1.0), where=(k > 0) & (theta > 0))
    Q0 = np.where(np.abs(Q0 / unit - 1) > _ROUNDING, Q0, unit)
    rows["k"], rows["temperature"], rows["unit"], rows["nu"] = k, theta, unit, nu
    rows["v0"], rows["u0"] = to_solver(Bath(k, theta, unit), Q0, R0)
    return rows
