"""The phase portrait of eq. (101): its velocity on a grid of Q and ρ, and at large Q (Appendix F)."""

import math
from typing import Any

import numpy as np
import xarray as xr

from thermolearn.core.signature import Numbers
from thermolearn.core.sweep import Variable, sweep
from thermolearn.learning.algorithm import ALGORITHM, Algorithm, AlgorithmsLike
from thermolearn.learning.information import overlap_of_error
from thermolearn.learning.parameters import NU, K
from thermolearn.models.online.parameters import Setup
from thermolearn.models.online.theory import nullcline
from thermolearn.models.online.theory.cells import Cells
from thermolearn.models.online.theory.linearisation import velocities
from thermolearn.models.online.theory.nullcline import Q_INFINITE
from thermolearn.models.online.theory.outputs import VARIABLES, of_state
from thermolearn.models.online.theory.steady import steady
from thermolearn.models.online.theory.trajectory import TrajectorySolver

_RHO = np.linspace(0, 0.9995, 81)  # the solver's variables are infinite at ρ = 1
_Q_POINTS, _PATH_POINTS = 61, 300  # enough for smooth curves in a figure
_TIME_MARGIN = 1e3  # the path starts this far below the fastest time scale, and ends as far above 1/k
_NEARLY_ALIGNED = 1e-4  # the angle to the teacher at which the stability of ρ = 1 is tested
_VARIABLES = VARIABLES | {
    "log_Q_rate": Variable("rate of change of ln Q", dims=("rho", "Q")),
    "rho_rate": Variable("rate of change of the overlap", dims=("rho", "Q")),
    "Q_path": Variable("Q on the way from equilibrium", dims=("sample",)),
    "rho_path": Variable("overlap on the way from equilibrium", dims=("sample",)),
    "Q_final": Variable("long-time mean square weight"),
    "rho_final": Variable("long-time overlap"),
    "rho_closed": Variable("stable overlap of the closed equation for large Q"),
    "aligned_is_stable": Variable("whether overlap 1 is stable in the closed equation"),
}


def phase_velocity(setup: Setup, Q: np.ndarray, rho: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(Q̇/Q, ρ̇) at the points of two vectors."""
    cells, sine = Cells.of(setup, nu=np.full(Q.size, setup.nu)), np.sqrt(1 - rho * rho)
    motion = velocities(cells, np.log(Q * sine**2 / cells.bath.unit), rho / sine)
    return motion.v_dot + 2 * rho * sine * motion.u_dot, sine**3 * motion.u_dot


def flow(algorithm: AlgorithmsLike, k: Numbers, nu: Numbers, Q_range: tuple[float, float]) -> xr.Dataset:
    """The velocity field on a grid that is even in ln Q, with the path from equilibrium and its end."""
    Qs = np.geomspace(*Q_range, _Q_POINTS)

    def cell(algorithm: Algorithm, k: float, nu: float) -> dict[str, Any]:
        setup = Setup(algorithm, k, nu)
        solver, (Q, rho) = TrajectorySolver(Cells.of(setup)), np.meshgrid(Qs, _RHO)
        log_Q_rate, rho_rate = phase_velocity(setup, Q.ravel(), rho.ravel())
        times = np.geomspace(1 / _TIME_MARGIN / (k + nu * nu + nu), _TIME_MARGIN / k, _PATH_POINTS)
        state = solver.at(np.r_[0, times]).state
        path, end = (
            of_state(solver.cells, state.v, state.u),
            of_state(solver.cells, solver.final.v, solver.final.u),
        )
        return {
            "log_Q_rate": log_Q_rate.reshape(Q.shape),
            "rho_rate": rho_rate.reshape(Q.shape),
            "Q_path": path["Q"][0],
            "rho_path": overlap_of_error(path["error"][0]),
            "Q_final": end["Q"][0],
            "rho_final": overlap_of_error(end["error"][0]),
            "status": solver.status[0],
        }

    rho = ("rho", _RHO, Variable("normalised overlap R/√Q").attrs)
    result = sweep(cell, {ALGORITHM: algorithm, K: k, NU: nu}, _VARIABLES)
    return result.assign_coords(Q=("Q", Qs, VARIABLES["Q"].attrs), rho=rho)


def bifurcation(algorithm: AlgorithmsLike, k: Numbers, nu: Numbers) -> xr.Dataset:
    """The fixed points of (101b) without its first term, beside the full system's long-time overlap."""

    def cell(algorithm: Algorithm, k: float, nu: float) -> dict[str, Any]:
        setup = Setup(algorithm, k, nu)
        end = steady(setup)
        _, rho_rate = phase_velocity(setup, np.array([Q_INFINITE]), np.cos([_NEARLY_ALIGNED]))
        return {
            "rho_closed": math.tanh(nullcline.at(Cells.of(setup), Q_INFINITE).x[0]),
            "aligned_is_stable": rho_rate[0] > 0,
            "rho_final": math.sin(math.atan(end.u)),
            "status": end.status,
        }

    return sweep(cell, {ALGORITHM: algorithm, K: k, NU: nu}, _VARIABLES)
