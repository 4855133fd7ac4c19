"""The variables of the online theory, and how each follows from the solver's state.

That state is the v and u of `motion.py`, and the entropy productions of the closure and of the path.
"""

from typing import Any

import numpy as np
import xarray as xr

from thermolearn.core.sweep import Variable
from thermolearn.learning import statuses
from thermolearn.learning.efficiency import Knowledge, balance, efficiency_status, heat_status
from thermolearn.learning.gaussian import entropy_change, mutual_information
from thermolearn.learning.information import error_of_signal, information_of_signal
from thermolearn.learning.parameters import K
from thermolearn.learning.teacher import DRIFT
from thermolearn.models.online.parameters import Q0, R0, TEMPERATURE
from thermolearn.models.online.theory.cells import Cells, Trajectory
from thermolearn.models.online.theory.linearisation import velocities
from thermolearn.models.online.theory.motion import Bath, from_solver

OF_EXACT_HEAT = {
    "excess_heat": Variable("excess heat (36) per weight; with drift, of teacher and weight jointly", "kT"),
    "efficiency": Variable("efficiency (38): information gained over entropy change plus excess heat"),
    "nonadiabatic_entropy": Variable("non-adiabatic entropy production per weight", "nat"),
    "exact_status": Variable("solved, or why excess_heat and efficiency are missing"),
}
OF_SPECTRUM = {
    "information_bound": Variable("bound on the information that holds for any spectrum", "nat"),
    "bound_ok": Variable("whether the information is at most the weight information, as the paper has it"),
}
OF_READOUT = {
    "error_stochastic": Variable("generalisation error of the stochastic read-out"),
    "information_stochastic": Variable("information about the true label, stochastic read-out", "nat"),
    "efficiency_stochastic": Variable("efficiency of the stochastic read-out"),
    "efficiency_stochastic_closure": Variable(
        "efficiency of the stochastic read-out, in the Gaussian closure"
    ),
}
VARIABLES = {
    "Q": Variable("mean square weight"),
    "R": Variable("overlap of weights and teacher"),
    "error": Variable("generalisation error against the clean teacher"),
    "information": Variable("information about the true label", "nat"),
    "weight_information": Variable("Gaussian information between a weight and its teacher's", "nat"),
    "entropy_change": Variable("change in a weight's entropy", "nat"),
    "status": Variable(
        "steady, multistable, runaway, crosses_critical, unconverged, or why a cost is undefined"
    ),
    **OF_EXACT_HEAT,
    "excess_heat_closure": Variable("excess heat per weight in the Gaussian closure (108)", "kT"),
    "efficiency_closure": Variable("efficiency in the Gaussian closure (108), as in the paper's figures"),
    "nonadiabatic_entropy_closure": Variable(
        "non-adiabatic entropy production in the Gaussian closure", "nat"
    ),
    "closure_ok": Variable("whether the Gaussian closure obeys the second law"),
    "path_cost": Variable("least entropy change plus heat with which a weight can take its path", "nat"),
    "path_efficiency": Variable("information gained over the path cost; not a quantity of the paper"),
    "heat_rate": Variable("total heat per weight and time, divided by N", "kT"),
    **OF_SPECTRUM,
    "relaxation_rate": Variable("slowest rate of relaxation to the steady state"),
    "nu_critical": Variable("learning rate above which the weights run away"),
    "tracking_efficiency": Variable("information flow over coarse-grained entropy production, when steady"),
    "nu_best": Variable("learning rate of least error under drift; infinite if the error only falls"),
    **OF_READOUT,
}
OF_EVERY_RESULT = VARIABLES.keys() - OF_EXACT_HEAT.keys() - OF_SPECTRUM.keys() - OF_READOUT.keys()


def of_state(cells: Cells, v: np.ndarray, u: np.ndarray) -> dict[str, Any]:
    """The variables that depend on the state alone, by cell or by cell and time."""
    bath, start = Bath._make(by_cell(values, v) for values in cells.bath), cells.start
    with np.errstate(over="ignore", invalid="ignore"):
        Q, R = from_solver(bath, v, u)
        since_the_start = entropy_change(v, u) - by_cell(entropy_change(start.v, start.u), v)
        return {
            "Q": Q,
            "R": R,
            "error": error_of_signal(u),
            "information": information_of_signal(u),
            "entropy_change": np.where(by_cell(cells.has_equilibrium, v), since_the_start, np.nan),
            "weight_information": mutual_information(u),
        }


def heat_rate(cells: Cells, factors: Any, v: np.ndarray, u: np.ndarray) -> np.ndarray:
    """ν²⟨F²⟩/(Bθ), which is twice the sampling noise's diffusion over the bath's.

    `factors` are the schedule's, in the end or at each time. The result has the shape of v and u.
    """
    each = cells[np.repeat(np.arange(len(cells)), np.size(factors))]
    each = each.with_rates(np.outer(cells.nu, factors).ravel())
    sample_noise = velocities(each, v.ravel(), u.ravel()).sample_diffusion
    theta = np.where(each.bath.temperature > 0, each.bath.temperature, np.nan)
    with np.errstate(over="ignore", invalid="ignore"):
        return (2 * sample_noise * np.exp(v.ravel()) * each.bath.unit / theta).reshape(v.shape)


def knowledge(u: Any) -> Knowledge:
    """For isotropic inputs, and for any inputs at the start."""
    with np.errstate(over="ignore", invalid="ignore"):
        return Knowledge(information_of_signal(u), mutual_information(u))


def of_costs(cells: Cells, trajectory: Trajectory, known: Knowledge | None = None) -> dict[str, Any]:
    """The closure's and the path's costs, and the status. With a spectrum, what is `known` must be given."""
    v, u, production, path_production = trajectory.state
    known, at_start = known or knowledge(u), knowledge(by_cell(cells.start.u, v))
    closure = balance(known, at_start, production)
    path = balance(known, at_start, path_production * (np.nan if cells.teacher.drift else 1))
    ran_away = np.isposinf(v) & by_cell(cells.has_equilibrium, v) & ~closure.no_gain  # at an infinite cost
    path_diverges = ran_away & (cells.teacher.drift == 0)
    status = by_cell(heat_status(trajectory.status, cells.bath.k, cells.bath.temperature), v)
    return {
        "excess_heat_closure": excess_heat_of(cells, v, production),
        "nonadiabatic_entropy_closure": production,
        "efficiency_closure": np.where(ran_away, 0.0, closure.efficiency),
        "path_cost": np.where(path_diverges, np.inf, path.cost),
        "path_efficiency": np.where(path_diverges, 0.0, path.efficiency),
        "status": efficiency_status(status, closure, path),
        "closure_ok": trajectory.closure_ok,
    }


def excess_heat_of(cells: Cells, v: np.ndarray, production: np.ndarray) -> np.ndarray:
    """ΔS + Q_ex is the gain in I_G plus the production, and ΔS is that gain plus Δv/2."""
    with np.errstate(invalid="ignore"):
        return production - (v - by_cell(cells.start.v, v)) / 2 + 0.0  # no negative zero


def by_cell(values: np.ndarray, like: np.ndarray) -> np.ndarray:
    """Values by cell, shaped to combine with an array by cell, or by cell and time."""
    return values[:, None] if like.ndim > 1 else values


def signal_to_noise(dataset: xr.Dataset) -> xr.DataArray:
    """u back from stored variables, with full precision."""
    return np.sqrt(np.expm1(2 * dataset.weight_information)) * xr.where(dataset.R < 0, -1, 1)


def start_of(dataset: xr.Dataset) -> tuple[xr.DataArray, xr.DataArray]:
    """Q and u at the start, from a table's coordinates."""
    Q, R, theta, k = (
        dataset[one.name] if one.is_set_in(dataset) else xr.DataArray(one.default)
        for one in (Q0, R0, TEMPERATURE, K)
    )
    if Q.dtype.kind != "f":  # the word for the Q of equilibrium
        Q = theta / k
    return Q, R / np.sqrt(Q - R**2)


def with_attrs(dataset: xr.Dataset) -> xr.Dataset:
    """With the variables in their usual order and described, and none that the settings leave undefined."""
    unused = set() if DRIFT.is_set_in(dataset) else {"tracking_efficiency", "nu_best"}
    status = dataset.data_vars.get("exact_status")
    if status is not None and (status.values == statuses.NOT_BUILT_FOR_DRIFT).all():
        unused |= OF_EXACT_HEAT.keys() - {"exact_status"}
    names = [name for name in VARIABLES if name in dataset.data_vars and name not in unused]
    for name in names:
        dataset[name].attrs = VARIABLES[name].attrs
    return dataset[names]
