"""The flow in the plane of Q and ρ, eq. (101), and its limit for large Q (Appendix F)."""

import math
from typing import Any

import numpy as np
import xarray as xr

from thermolearn.core.signature import Numbers
from thermolearn.core.sweep import Variable, sweep
from thermolearn.learning.algorithm import ALGORITHM, Algorithm, AlgorithmsLike
from thermolearn.learning.parameters import NU, K
from thermolearn.models.online.parameters import Setup
from thermolearn.models.online.theory.averages import Lesson, lesson_of
from thermolearn.models.online.theory.course import Cell
from thermolearn.models.online.theory.motion import velocity
from thermolearn.models.online.theory.nullcline import Q_INFINITE, overlap
from thermolearn.models.online.theory.outputs import VARIABLES, of_state
from thermolearn.models.online.theory.steady import steady

_RHO = np.linspace(0, 0.9995, 81)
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


def phase_velocity(lesson: Lesson, k: float, nu: float, Q: float, rho: float) -> tuple[float, float]:
    """(Q̇/Q, ρ̇)."""
    sine = math.sqrt(1 - rho * rho)
    motion = velocity(lesson, k, nu, math.log(k * Q * sine**2), rho / sine)
    return motion.v_dot + 2 * rho * sine * motion.u_dot, sine**3 * motion.u_dot


def flow(algorithm: AlgorithmsLike, k: Numbers, nu: Numbers, Q_range: tuple[float, float]) -> xr.Dataset:
    """The velocity field on a grid that is even in ln Q, with the path from equilibrium and its end."""
    Qs = np.geomspace(*Q_range, 61)

    def cell(algorithm: Algorithm, k: float, nu: float) -> dict[str, Any]:
        one = Cell(Setup(algorithm, k, nu))
        field = np.array([[phase_velocity(one.lesson, k, nu, Q, rho) for Q in Qs] for rho in _RHO])
        state = one.at(np.r_[0, np.geomspace(1e-3 / (k + nu * nu + nu), 1e3 / k, 300)]).state
        path, end = of_state(k, state.v, state.u), of_state(k, one.final.v, one.final.u)
        return {
            "log_Q_rate": field[..., 0],
            "rho_rate": field[..., 1],
            "Q_path": path["Q"],
            "rho_path": np.cos(np.pi * path["error"]),
            "Q_final": end["Q"],
            "rho_final": np.cos(np.pi * end["error"]),
            "status": one.status,
        }

    rho = ("rho", _RHO, Variable("normalised overlap R/√Q").attrs)
    result = sweep(cell, {ALGORITHM: algorithm, K: k, NU: nu}, _VARIABLES)
    return result.assign_coords(Q=("Q", Qs, VARIABLES["Q"].attrs), rho=rho)


def bifurcation(algorithm: AlgorithmsLike, k: Numbers, nu: Numbers) -> xr.Dataset:
    """The fixed points of (101b) without its first term, beside the full system's long-time overlap."""

    def cell(algorithm: Algorithm, k: float, nu: float) -> dict[str, Any]:
        lesson, end = lesson_of(algorithm), steady(Setup(algorithm, k, nu))
        return {
            "rho_closed": math.tanh(overlap(lesson, nu, Q_INFINITE)),
            "aligned_is_stable": phase_velocity(lesson, k, nu, Q_INFINITE, math.cos(1e-4))[1] > 0,
            "rho_final": math.sin(math.atan(end.u)),
            "status": end.status,
        }

    return sweep(cell, {ALGORITHM: algorithm, K: k, NU: nu}, _VARIABLES)
