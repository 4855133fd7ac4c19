"""The quantities that follow from a state (v, u) and its costs."""

from typing import Any

import numpy as np
import xarray as xr
from scipy.special import erf

from thermolearn.core.sweep import Variable
from thermolearn.learning.information import label_information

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
    """Eqs. (16) and (44), ΔS = ½ ln(kQ) and I_G = −½ ln(1 − ρ²), for numbers or arrays."""
    with np.errstate(over="ignore", invalid="ignore"):
        I_G = np.log1p(u * u) / 2
        entropy_change = np.where(np.isposinf(v), np.inf, v / 2 + I_G)
        return {
            "Q": np.exp(2 * entropy_change) / k,
            "R": np.where(u == 0, 0.0, u * np.exp(v / 2) / np.sqrt(k)),
            "error": np.arctan2(1, u) / np.pi,
            "information": label_information(2 / np.pi * np.arctan(u)),
            "entropy_change": entropy_change,
            "weight_information": I_G,
        }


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
    share = label_information(margin) / label_information(2 / np.pi * np.arctan(probe))
    added = {
        "error_stochastic": (1 - margin) / 2,
        "information_stochastic": share * dataset.information.values,
        "efficiency_stochastic": share * dataset.efficiency.values,
    }
    return dataset.assign({name: (dataset.Q.dims, v, VARIABLES[name].attrs) for name, v in added.items()})
