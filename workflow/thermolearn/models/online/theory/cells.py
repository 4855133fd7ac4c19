"""The data that the theory's solvers share: cells that are solved together, their states and trajectories.

A cell has one value of each parameter. A state is the v and u of `motion.py`, with the entropy produced.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from thermolearn.learning.algorithm import Algorithm
from thermolearn.learning.schedule import QUENCH, Schedule
from thermolearn.learning.teacher import Teacher
from thermolearn.models.online.parameters import Setup
from thermolearn.models.online.theory.averages import CompiledAlgorithm, compile_algorithm
from thermolearn.models.online.theory.motion import Bath, to_solver

# The parameters in which cells that are solved together may differ, and the values that `Cells.setup` holds.
PER_CELL = {"k": 0.0, "nu": 0.0, "temperature": 1.0, "Q0": None, "R0": 0.0}
_ROW = np.dtype((np.record, [(name, "f8") for name in ("k", "temperature", "unit", "nu", "v0", "u0")]))
# All that an integrator knows of one cell within one segment.
_FIELDS = (
    [(name, "f8") for name in ("k", "temperature", "unit", "nu")]
    # The steady state, as `continue_steady_state` keeps it. Where v_s is NaN no production is counted.
    + [(name, "f8") for name in ("nu_s", "v_s", "u_s", "v_slope", "u_slope")]
    # How far it has come: the time, the last step, and the number of times recorded.
    + [("t", "f8"), ("step", "f8"), ("recorded", "i8")]
    # The fields of a `State`, their greatest magnitudes so far, and the errors allowed in a step.
    + [("state", "f8", 4), ("peak", "f8", 4), ("tolerance", "f8", 4)]
)
CELL = np.dtype((np.record, _FIELDS))
_SAME_Q0 = 1e-11  # parameters have twelve digits, so a Q0 this close to θ/k means the equilibrium


class State(NamedTuple):
    """The solver's variables and the two productions so far: arrays by cell, or by cell and time."""

    v: Any
    u: Any
    production: Any  # the non-adiabatic entropy production in the Gaussian closure
    path_production: Any  # the path cost less the gain in I_G

    def at(self, index: Any) -> "State":
        """Some of the cells or times."""
        return State._make([values[index] for values in self])

    @property
    def end(self) -> "State":
        """The last point of a path."""
        return self.at((..., -1))


class Trajectory(NamedTuple):
    """By cell, and by time if there are several: the state, and whether the closure holds there."""

    state: State
    closure_ok: Any
    status: Any  # by cell

    def of_cell(self, index: int) -> "Trajectory":
        return Trajectory(self.state.at(index), self.closure_ok[index], self.status[index])


def concatenate(paths: Sequence[State]) -> State:
    """One path after another."""
    return paths[0] if len(paths) == 1 else State._make(map(np.hstack, zip(*paths, strict=True)))


@dataclass(frozen=True)
class Cells:
    """Any number of cells that differ only in the parameters `PER_CELL`.

    `setup` holds what they share. `rows` has a record a cell, for compiled code: the fields of its `Bath`,
    its rate `nu`, and its start (v0, u0).
    """

    setup: Setup
    rows: np.ndarray

    @classmethod
    def of(cls, setup: Setup, **per_cell: Any) -> Self:
        """The one cell of a setup, or many that replace some of its `PER_CELL` values by arrays."""
        return cls(replace(setup, **PER_CELL), _rows(vars(setup) | per_cell))  # type: ignore[arg-type]

    def __len__(self) -> int:
        return self.rows.size

    def __getitem__(self, index: Any) -> Self:
        return replace(self, rows=self.rows[index])

    def setup_of(self, index: int) -> Setup:
        """One cell's setup, but for its start, which stays in `rows`."""
        row = self.rows[index]
        return replace(
            self.setup, k=float(row["k"]), nu=float(row["nu"]), temperature=float(row["temperature"])
        )

    def at_constant_rate(self, factor: Any) -> Self:
        """The same cells with no schedule, at a multiple of their rates."""
        return replace(self.with_rates(self.nu * factor), setup=replace(self.setup, schedule=QUENCH))

    def with_rates(self, nu: Any) -> Self:
        rows = self.rows.copy()
        rows["nu"] = nu
        return replace(self, rows=rows)

    @cached_property
    def compiled_algorithm(self) -> CompiledAlgorithm:
        return compile_algorithm(self.setup)

    @property
    def algorithm(self) -> Algorithm:
        return self.setup.algorithm

    @property
    def schedule(self) -> Schedule:
        return self.setup.schedule

    @property
    def teacher(self) -> Teacher:
        return self.setup.teacher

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
        """Without an equilibrium, entropy and heat are undefined."""
        return (self.rows["k"] > 0) & (self.rows["temperature"] > 0)

    @property
    def starts_in_equilibrium(self) -> np.ndarray:
        return self.has_equilibrium & (self.rows["v0"] == 0) & (self.rows["u0"] == 0)


def _rows(values: Mapping[str, Any]) -> np.ndarray:
    """A Q0 of None or NaN means the variance of equilibrium, and 1 where there is no equilibrium."""
    k, nu, theta, Q0, R0 = np.broadcast_arrays(*(np.array(values[name], float, ndmin=1) for name in PER_CELL))
    rows = np.empty(k.size, _ROW)
    unit = np.divide(theta, k, out=np.nan_to_num(Q0, nan=1.0), where=(k > 0) & (theta > 0))
    Q0 = np.where(np.abs(Q0 / unit - 1) > _SAME_Q0, Q0, unit)
    rows["k"], rows["temperature"], rows["unit"], rows["nu"] = k, theta, unit, nu
    rows["v0"], rows["u0"] = to_solver(Bath(k, theta, unit), Q0, R0)
    return rows
