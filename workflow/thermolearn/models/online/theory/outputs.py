"""The quantities that follow from a state (v, u) and its costs."""

from typing import Any

import numpy as np
import xarray as xr

from thermolearn.core.sweep import Variable
from thermolearn.learning.gaussian import entropy_change, mutual_information
from thermolearn.learning.information import error_of_signal, information_of_signal, label_information
from thermolearn.models.online.theory.cells import Cells, Course, State
from thermolearn.models.online.theory.motion import Bath, from_solver

VARIABLES = {
    "Q": Variable("mean square weight"),
    "R": Variable("overlap of weights and teacher"),
    "error": Variable("generalisation error against the clean teacher"),
    "information": Variable("information about the true label", "nat"),
    "entropy_change": Variable("change in a weight's entropy", "nat"),
    "excess_heat": Variable("excess heat per weight; with drift, that of teacher and weight jointly", "kT"),
    "efficiency": Variable("information over entropy change plus excess heat"),
    "status": Variable(
        "steady, multistable, runaway, crosses_critical, unconverged, or why heat is undefined"
    ),
    "closure_ok": Variable("whether the Gaussian closure obeys the second law"),
    "weight_information": Variable("Gaussian information between a weight and its teacher's", "nat"),
    "nonadiabatic_entropy": Variable("non-adiabatic entropy production per weight", "nat"),
    "path_efficiency": Variable("information over the path cost; not a quantity of the paper"),
    "information_bound": Variable("bound on the information that holds for any spectrum", "nat"),
    "bound_ok": Variable("whether the information is at most the weight information, as the paper has it"),
    "relaxation_rate": Variable("slowest rate of relaxation to the steady state"),
    "nu_critical": Variable("learning rate above which the weights run away"),
    "tracking_efficiency": Variable("information flow over coarse-grained entropy production, when steady"),
    "nu_best": Variable("learning rate of least error under drift; infinite if the error only falls"),
    "error_stochastic": Variable("generalisation error of the stochastic read-out"),
    "information_stochastic": Variable("information about the true label, stochastic read-out", "nat"),
    "efficiency_stochastic": Variable("efficiency of the stochastic read-out"),
}


def of_state(cells: Cells, v: np.ndarray, u: np.ndarray) -> dict[str, Any]:
    """By cell, or by cell and time."""
    bath, start = Bath._make(_by_cell(values, v) for values in cells.bath), cells.start
    with np.errstate(over="ignore", invalid="ignore"):
        Q, R = from_solver(bath, v, u)
        since_the_start = entropy_change(v, u) - _by_cell(entropy_change(start.v, start.u), v)
        return {
            "Q": Q,
            "R": R,
            "error": error_of_signal(u),
            "information": information_of_signal(u),
            "entropy_change": np.where(_by_cell(cells.has_equilibrium, v), since_the_start, np.nan),
            "weight_information": mutual_information(u),
        }


def of_costs(cells: Cells, course: Course) -> dict[str, Any]:
    """The heat and the efficiencies, by cell or by cell and time."""
    state = course.state
    start = State._make(_by_cell(values, state.v) for values in cells.start)
    ran_away = np.isposinf(state.v) & _by_cell(cells.has_equilibrium, state.v)
    status = np.broadcast_to(_by_cell(explained(cells, course.status), state.v), state.v.shape).copy()
    with np.errstate(invalid="ignore", over="ignore"):
        efficiency, path_efficiency = np.where(ran_away, 0.0, efficiencies(state, start.u))
        costless = lost_in_rounding(state, mutual_information(state.u), start.u)
        efficiency[costless], path_efficiency[costless], status[costless] = np.nan, np.nan, "no_cost"
        return {
            "excess_heat": state.production - (state.v - start.v) / 2 + 0.0,  # no negative zero
            "nonadiabatic_entropy": state.production,
            "efficiency": efficiency,
            "path_efficiency": np.where(cells.teacher.drift > 0, np.nan, path_efficiency),
            "status": status,
            "closure_ok": course.closure_ok,
        }


def explained(cells: Cells, status: np.ndarray) -> np.ndarray:
    """A cell that is otherwise in order says why its heat is undefined."""
    in_order = (status == "steady") | (status == "multistable")
    reason = np.where(cells.bath.k == 0, "no_potential", "zero_temperature")
    return np.where(in_order & ~cells.has_equilibrium, reason, status)


def lost_in_rounding(costs: Any, I_G: np.ndarray | float, u0: np.ndarray) -> np.ndarray:
    """After a start with some overlap a cost is a difference, which can vanish while information remains."""
    start = mutual_information(u0)
    return (
        np.fmin(np.abs(I_G - start + costs.production), np.abs(I_G - start + costs.path_cost)) < 1e-5 * start
    )


def _by_cell(values: np.ndarray, like: np.ndarray) -> np.ndarray:
    return values[:, None] if like.ndim > 1 else values


def efficiencies(state: State, u0: Any = 0.0) -> tuple[np.ndarray, np.ndarray]:
    """Eq. (38) and the path efficiency. ΔS + Q_ex is the gain in I_G plus the non-adiabatic production."""
    with np.errstate(over="ignore"):
        I, gain = information_of_signal(state.u), mutual_information(state.u) - mutual_information(u0)
    return ratio(I, gain + state.production), ratio(I, gain + state.path_cost)


def signal_to_noise(dataset: xr.Dataset) -> xr.DataArray:
    """u back from stored variables, with full precision."""
    return np.sqrt(np.expm1(2 * dataset.weight_information)) * xr.where(dataset.R < 0, -1, 1)


def ratio(information: Any, cost: Any) -> np.ndarray:
    """An efficiency. Where nothing has been learnt it is 0, its limit, provided that the cost is defined."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where((information == 0) & ~np.isnan(cost), 0.0, information / cost)


def described(dataset: xr.Dataset) -> xr.Dataset:
    """With the variables in their usual order and described, and none that the settings leave undefined."""
    unused = () if "drift" in dataset.coords else ("tracking_efficiency", "nu_best")
    names = [name for name in VARIABLES if name in dataset.data_vars and name not in unused]
    for name in names:
        dataset[name].attrs = VARIABLES[name].attrs
    return dataset[names]


def with_stochastic_readout(dataset: xr.Dataset) -> xr.Dataset:
    """Add the read-out (3), p(σ) ∝ exp(σ·y), which learns less at the same cost.

    Its margin 1 − 2ε is ∫ 2φ(x) erf(ux/√2) tanh(x√Q) dx over x > 0, summed here in equal steps of ln x.
    """
    from scipy.special import erf  # slow to import, and seldom needed

    u, width, step = signal_to_noise(dataset).values, np.sqrt(dataset.Q.values), 0.2
    probe = np.where(u == 0, 1e-20, u)  # the ratio of the two informations has a limit at u = 0
    margin = sum(
        step * x * np.sqrt(2 / np.pi) * np.exp(-x * x / 2) * erf(probe * x / np.sqrt(2)) * np.tanh(width * x)
        for x in np.exp(np.arange(-24, 2.4, step))
    )
    share = label_information(margin) / information_of_signal(probe)
    added = {
        "error_stochastic": (1 - margin) / 2,
        "information_stochastic": share * dataset.information.values,
        "efficiency_stochastic": share * dataset.efficiency.values,
    }
    return dataset.assign({name: (dataset.Q.dims, v, VARIABLES[name].attrs) for name, v in added.items()})
