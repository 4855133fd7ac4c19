"""The stages of the theory for N → ∞: the steady state, its costs, and the course over time.

Each of the n = C − 1 modes obeys the binary equations with the averages of `averages.py`. So the solvers and
the thermodynamics of `online/theory` give one mode's state and costs, and this module adds up the modes.
"""

import ctypes
import itertools
import math
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import xarray as xr

from thermolearn.core.pauses import cancellable
from thermolearn.core.signature import Numbers
from thermolearn.core.sweep import Variable, sweep
from thermolearn.learning import statuses
from thermolearn.learning.algorithm import resolve
from thermolearn.learning.compiled import CALLBACK
from thermolearn.learning.efficiency import Knowledge
from thermolearn.learning.gaussian import mutual_information
from thermolearn.learning.parameters import T
from thermolearn.models.classes.parameters import CLASSES, FLIP, PARAMETERS, Task, check_grid
from thermolearn.models.classes.science.averages import averages
from thermolearn.models.classes.science.errors import error_and_information
from thermolearn.models.online.parameters import Setup
from thermolearn.models.online.theory import outputs as binary
from thermolearn.models.online.theory.averages import SUPPLIED, CompiledAlgorithm, compile_algorithm
from thermolearn.models.online.theory.cells import Cells, Trajectory
from thermolearn.models.online.theory.heat import Outputs, with_linear_response
from thermolearn.models.online.theory.linearisation import relaxation_rates
from thermolearn.models.online.theory.steady import SteadyState, steady_states
from thermolearn.models.online.theory.trajectory import TrajectorySolver

VARIABLES = {
    "Q": Variable("mean square weight of a mode"),
    "R": Variable("overlap of a mode with its teacher or its cluster's mean"),
    "error": Variable("generalisation error against the clean label"),
    "information": binary.VARIABLES["information"],
    "weight_information": Variable("Gaussian information in the weights of one input site", "nat"),
    "entropy_change": Variable("change in the entropy of the weights of one input site", "nat"),
    "information_bound": Variable("bound on the information that holds for this task", "nat"),
    "bound_ok": binary.VARIABLES["bound_ok"],
    "heat_rate": Variable("total heat per input site and time, divided by N", "kT"),
    "relaxation_rate": binary.VARIABLES["relaxation_rate"],
    "status": Variable("steady, or unconverged"),
    "excess_heat_closure": Variable("excess heat per input site in the Gaussian closure (108)", "kT"),
    "nonadiabatic_entropy_closure": binary.VARIABLES["nonadiabatic_entropy_closure"],
    "efficiency_closure": Variable("efficiency in the Gaussian closure (108)"),
    "closure_ok": binary.VARIABLES["closure_ok"],
    "path_cost": Variable(
        "least entropy change plus heat with which a site's weights take their path", "nat"
    ),
    "path_efficiency": binary.VARIABLES["path_efficiency"],
}
_SUMMED_OVER_MODES = (
    *("weight_information", "entropy_change", "heat_rate"),
    *("excess_heat_closure", "nonadiabatic_entropy_closure", "path_cost"),
)
# The softmax averages of clusters have absolute errors of about 10⁻¹⁴. A ⟨|δ|²⟩ below this lacks six digits.
_LEAST_SQUARE_FORCE = 1e-8
# An integration takes some hundred averages, and a stiff one some thousand. One that needs more than this is
# held up by their rounding. It gets NaN from then on, and ends as `unconverged`.
_MAX_AVERAGES = 10_000


@dataclass(frozen=True)
class Modes(Cells):
    """One mode of each cell. The compiled solvers call back into Python for the averages of its `task`."""

    task: Task

    @classmethod
    def of_cell(cls, values: Mapping[str, Any]) -> "Modes":
        # A setup needs a binary algorithm. The solvers ask it only whether it jumps in Q, and none here does.
        one = Cells.of(
            Setup(resolve("hebbian"), values["k"], values["nu"], temperature=values["temperature"])
        )
        return cls(one.setup, one.rows, Task.of(values))

    @cached_property
    def compiled_algorithm(self) -> CompiledAlgorithm:
        task, found, calls = self.task, np.empty(3), itertools.count()
        most_calls = _MAX_AVERAGES * len(self)

        def write_averages(u: float, Q: float, _: int) -> float:
            found[:] = math.nan
            if next(calls) < most_calls:
                # A trial step far off the path can overflow. The NaN makes the solver reject that step.
                with suppress(ArithmeticError, ValueError):
                    found[:] = averages(task, Q, u)
            return 0.0

        # The address is valid only as long as the callback exists, so this object keeps it.
        callback = vars(self)["_kept_alive"] = CALLBACK(write_averages)
        address = ctypes.cast(callback, ctypes.c_void_p).value or 0
        return compile_algorithm(self.setup)._replace(method=SUPPLIED, address=address, constants=found)


def ends(**given: Any) -> xr.Dataset:
    """The stage `classes_steady_state`: the fixed point of each cell."""

    def solve(modes: Modes) -> Outputs:
        end = steady_states(modes)
        slowest = relaxation_rates(modes, end.v, end.u)[0]
        return _of_state(modes, 1.0, end.v, end.u) | {"relaxation_rate": slowest, "status": end.status}

    return _over_grid(solve, given)


def costs(upstream: xr.Dataset, **given: Any) -> xr.Dataset:
    """The stage `classes_heat`: the long-time costs, added to the fixed points of the same grid."""
    # The solver's (v, u) come back from the stored entropies, which keep digits that Q − R² has lost.
    per_mode = upstream[["weight_information", "entropy_change"]] / (upstream.classes - 1)
    v = 2 * (per_mode.entropy_change - per_mode.weight_information)
    u = binary.signal_to_noise(per_mode.assign(R=upstream.R))
    columns = (one.transpose(*upstream.Q.dims).values.reshape(-1, 1) for one in (upstream.status, v, u))
    fixed_points = zip(*columns, strict=True)  # in the order in which the grid is swept

    def in_the_end(modes: Any, final: SteadyState | None = None) -> Outputs:
        return _of_costs(modes, TrajectorySolver(modes, final).in_the_end())

    def solve(modes: Modes) -> Outputs:
        status, v, u = next(fixed_points)
        return with_linear_response(
            modes, in_the_end(modes, SteadyState(status.astype(object), v, u)), in_the_end
        )

    return upstream.assign({name: values.variable for name, values in _over_grid(solve, given).items()})


def time_courses(t: Numbers, **given: Any) -> xr.Dataset:
    """The stage `classes_time_course`: the state and the costs at the times t."""

    def course(modes: Any, t: np.ndarray) -> Outputs:
        trajectory = TrajectorySolver(modes).at(t)
        v, u = trajectory.state.v, trajectory.state.u
        return _of_state(modes, np.ones(t.size), v, u) | _of_costs(modes, trajectory)

    def solve(modes: Modes, t: np.ndarray) -> Outputs:
        return with_linear_response(modes, course(modes, t), partial(course, t=t))

    return _over_grid(solve, given, (T, t))


def _over_grid(solve: Callable[..., Outputs], given: Mapping[str, Any], along: Any = None) -> xr.Dataset:
    """Sweep on a thread of its own, since Ctrl-C would be lost within a call back from compiled code."""
    check_grid({one.name: one.axis(given[one.name]).values for one in (CLASSES, FLIP)})

    def cell(cancelled: threading.Event, t: np.ndarray | None = None, **values: Any) -> dict[str, Any]:
        if cancelled.is_set():
            raise CancelledError
        modes = Modes.of_cell(values)
        with np.errstate(all="ignore"):  # a trial step may overflow; a result that does has a status
            outputs = solve(modes) if t is None else solve(modes, t)
        summed = {name: modes.task.modes * outputs[name] for name in _SUMMED_OVER_MODES if name in outputs}
        outputs |= summed
        return {name: outputs[name][0] for name in VARIABLES if name in outputs}

    grid = {one: given[one.name] for one in PARAMETERS}
    return cancellable(lambda cancelled: sweep(partial(cell, cancelled), grid, VARIABLES, along=along))


def _of_state(modes: Modes, factors: Any, v: np.ndarray, u: np.ndarray) -> Outputs:
    """What depends on the state alone. The variables in `_SUMMED_OVER_MODES` are still those of one mode."""
    task, state = modes.task, binary.of_state(modes, v, u)
    error, information = error_and_information(task, u)
    bound = in_weights = task.modes * state["weight_information"]
    if task.snr is not None:  # each mode is a Gaussian channel for the label, with the power snr·ρ²/C
        bound = task.modes / 2 * np.log1p(task.snr / task.classes * u * u / (1 + u * u))
    return state | {
        "error": error,
        "information": information,
        "information_bound": bound,
        "bound_ok": information <= in_weights,
        "heat_rate": binary.heat_rate(modes, factors, v, u),
    }


def _of_costs(modes: Modes, trajectory: Trajectory) -> Outputs:
    """One mode's costs. Its share of the information over those is the efficiency of the whole."""
    task, (v, u, _, _) = modes.task, trajectory.state
    information = error_and_information(task, u)[1]
    outputs = binary.of_costs(modes, trajectory, Knowledge(information / task.modes, mutual_information(u)))
    if task.algorithm == "softmax" and task.snr is not None:
        Q = binary.of_state(modes, v, u)["Q"]
        square_force = [
            task.modes * averages(task, *at)[2] if np.isfinite(at).all() else math.nan
            for at in zip(Q.flat, u.flat, strict=True)
        ]
        outputs["status"][np.reshape(square_force, u.shape) < _LEAST_SQUARE_FORCE] = statuses.UNCONVERGED
    return outputs
