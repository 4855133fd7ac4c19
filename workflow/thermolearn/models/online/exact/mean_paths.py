"""One cell's solution of eq. (45) and its steady states, as points x of `hamiltonian.py`.

They come from the paper's theory, which needs no closure for them. A SolverError says why there is none.
"""

import math
from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from thermolearn.learning import statuses
from thermolearn.learning.gaussian import mutual_information
from thermolearn.learning.least_action.production import SteadyPotential
from thermolearn.learning.statuses import SolverError
from thermolearn.models.online.exact.potentials import ISOTROPIC, steady_potential
from thermolearn.models.online.inputs.spectrum import Modes
from thermolearn.models.online.parameters import Setup
from thermolearn.models.online.structured.motion import split
from thermolearn.models.online.structured.trajectory import SpectrumSolver
from thermolearn.models.online.theory.cells import Cells
from thermolearn.models.online.theory.steady import SteadyState, steady_states
from thermolearn.models.online.theory.trajectory import TrajectorySolver


class _OnlinePath(ABC):
    """A `MeanPath` for `production`, whose potentials follow from its fixed points."""

    def __init__(self, setup: Setup, modes: Modes) -> None:
        self.setup, self.modes, self.schedule, self.k = setup, modes, setup.schedule, setup.k

    @abstractmethod
    def steady(self, factors: np.ndarray) -> np.ndarray:
        """The fixed points at these multiples of the cell's rate."""

    def potentials(self, factors: np.ndarray) -> list[SteadyPotential]:
        rates = zip(self.setup.nu * factors, self.steady(factors), strict=True)
        return [steady_potential(self.setup, float(nu), self.modes, steady) for nu, steady in rates]

    def weight_information(self, x: np.ndarray) -> np.ndarray:
        u = np.sinh(x[:, 1::2]) * np.exp(-x[:, : 2 * self.modes.shares.size : 2] / 2)
        return mutual_information(u) @ self.modes.shares


class IsotropicPath(_OnlinePath):
    """`final` is the cell's long-time state, if that is known already."""

    def __init__(self, cell: Cells, final: SteadyState | None = None) -> None:
        super().__init__(cell.setup_of(0), ISOTROPIC)
        self.cell, self.final = cell, final
        self.start = self._points(cell.rows["v0"], cell.rows["u0"])[0]

    def at(self, times: np.ndarray) -> np.ndarray:
        """The points at rising, finite times."""
        trajectory = TrajectorySolver(self.cell, self.final).at(times).of_cell(0)
        _require_steady(trajectory.status)
        return self._points(trajectory.state.v, trajectory.state.u)

    def steady(self, factors: np.ndarray) -> np.ndarray:
        if self.final and factors.tolist() == [self.cell.final_factor] and not self.setup.schedule.anneal:
            states = self.final
        else:
            states = steady_states(self.cell[np.zeros(factors.size, int)].at_constant_rate(factors))
        for status in states.status:
            _require_steady(status)
        return self._points(states.v, states.u)

    def _points(self, v: np.ndarray, u: np.ndarray) -> np.ndarray:
        return _points(v[:, None], (u * np.exp(v / 2))[:, None], self.cell.teacher.drift)


class SpectrumPath(_OnlinePath):
    """Like `IsotropicPath`, for the modes with λ > 0."""

    def __init__(self, cell: Cells, modes: Modes) -> None:
        self.solver = SpectrumSolver(cell, modes)
        super().__init__(
            cell.setup_of(0), Modes(self.solver.equations.eigenvalues, self.solver.equations.shares)
        )
        self.start = self._points([self.solver.start])[0]

    def at(self, times: np.ndarray) -> np.ndarray:
        return self._points(self.solver.states_at(times))

    def steady(self, factors: np.ndarray) -> np.ndarray:
        outcomes, states = zip(*map(self.solver.end_of_quench, factors.tolist()), strict=True)
        for status in outcomes:
            _require_steady(status)
        return self._points(states)

    def _points(self, states: Any) -> np.ndarray:
        v, R = split(np.array(states))
        return _points(v, R / math.sqrt(self.solver.equations.bath.unit), self.setup.teacher.drift)


def _points(v: np.ndarray, R: np.ndarray, drift: float) -> np.ndarray:
    """From v and R by point and mode. On the mean path the teacher keeps its size."""
    count, modes = v.shape
    x = np.zeros((count, 2 * modes + bool(drift)))
    x[:, : 2 * modes : 2], x[:, 1::2] = v, np.arcsinh(R)
    return x


def _require_steady(status: str) -> None:
    if status != statuses.STEADY:
        raise SolverError(statuses.CROSSES_CRITICAL if status == statuses.RUNAWAY else status)
