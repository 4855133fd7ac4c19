"""The quantities that follow from a state (v, u) and its costs."""

from typing import Any

import numpy as np
import xarray as xr
from scipy.special import erf

from thermolearn.core.sweep import Variable
from thermolearn.learning.gaussian import entropy_change, mutual_information
from thermolearn.learning.information import error_of_signal, information_of_signal, label_information
from thermolearn.models.online.theory.motion import from_solver
from thermolearn.models.online.theory.rates import State

VARIABLES = {
    "Q": Variable("mean square weight"),
    "R": Variable("overlap of weights and teacher"),
    "error": Variable("generalisation error against the clean teacher"),
    "information": Variable("information about the true label", "nat"),
    "entropy_change": Variable("change in a weight's entropy", "nat"),
    "excess_heat": Variable("excess heat per weight; with drift, that of teacher and weight jointly", "kT"),
    "efficiency": Variable("information over entropy change plus excess heat"),
    "status": Variable("steady, multistable, runaway, crosses_critical or unconverged"),
    "closure_ok": Variable("whether the Gaussian closure obeys the second law"),
    "weight_information": Variable("Gaussian information between a weight and its teacher's", "nat"),
    "nonadiabatic_entropy": Variable("non-adiabatic entropy production per weight", "nat"),
    "path_efficiency": Variable("information over the path cost; not a quantity of the paper"),
    "relaxation_rate": Variable("slowest rate of relaxation to the steady state"),
    "nu_critical": Variable("learning rate above which the weights run away"),
    "tracking_efficiency": Variable("information flow over coarse-grained entropy production, when steady"),
    "nu_best": Variable("learning rate of least error under drift; infinite if the error only falls"),
    "error_stochastic": Variable("generalisation error of the stochastic read-out"),
    "information_stochastic": Variable("information about the true label, stochastic read-out", "nat"),
    "efficiency_stochastic": Variable("efficiency of the stochastic read-out"),
}


def of_state(k: Any, v: Any, u: Any) -> dict[str, Any]:
    """For numbers or arrays."""
    with np.errstate(over="ignore", invalid="ignore"):
        Q, R = from_solver(k, v, u)
        return {
            "Q": Q,
            "R": R,
            "error": error_of_signal(u),
            "information": information_of_signal(u),
            "entropy_change": entropy_change(v, u),
            "weight_information": mutual_information(u),
        }


def efficiencies(state: State) -> tuple[np.ndarray, np.ndarray]:
    """Eq. (38), whose cost ΔS + Q_ex is I_G plus the non-adiabatic production, and the path efficiency."""
    with np.errstate(over="ignore"):
        I, I_G = information_of_signal(state.u), mutual_information(state.u)
    return ratio(I, I_G + state.production), ratio(I, I_G + state.path_cost)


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
    names = [name for name in VARIABLES if name in dataset and name not in unused]
    for name in names:
        dataset[name].attrs = VARIABLES[name].attrs
    return dataset[names]


def with_stochastic_readout(dataset: xr.Dataset) -> xr.Dataset:
    """Add the read-out (3), p(σ) ∝ exp(σ·y), which learns less at the same cost.

    Its margin 1 − 2ε is ∫ 2φ(x) erf(ux/√2) tanh(x√Q) dx over x > 0, summed here in equal steps of ln x.
    """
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
