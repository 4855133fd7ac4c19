"""Tables that follow from others: the means over simulated runs, and what leaving the plateau costs."""

import numpy as np
import xarray as xr

from thermolearn.core.statistics import means_beside_theory
from thermolearn.core.sweep import Variable
from thermolearn.learning import statuses
from thermolearn.learning.gaussian import divergence_of_matrices

# Q and R are left out: each run specialises in its own order, so their means over runs would show a plateau.
_AVERAGED = ("error", "specialisation", "information", "weight_information", "entropy_change", "heat")
_SPECIALISING = {
    "information_gain": Variable("gain in information from the plateau to the end", "nat"),
    "weight_information_gain": Variable("gain in weight information from the plateau to the end", "nat"),
    "path_dissipation": Variable(
        "path cost of leaving the plateau, less the gain in weight information", "nat"
    ),
    "closure_dissipation": Variable("the closure's cost of leaving it, less the same gain", "nat"),
}


def ensemble(simulation: xr.Dataset, theory: xr.Dataset | None = None) -> xr.Dataset:
    """The means over runs with their standard errors, beside the theory if there is one.

    A cell in which any run has stopped is NaN, since a mean over the survivors would be biased.
    """
    averaged = {name: Variable(simulation[name].long_name, simulation[name].units) for name in _AVERAGED}
    with np.errstate(invalid="ignore"):  # a perfect student's information is infinite
        summary = means_beside_theory(simulation, averaged, theory)
    stopped = (simulation.status == statuses.RUNAWAY).sum("run")
    summary["runs_stopped"] = Variable("number of runs that had stopped").describe(stopped)
    summary["t_simulated"] = simulation.t_simulated.isel(run=0, drop=True)
    return summary


def specialising(ends: xr.Dataset, end: xr.Dataset) -> xr.Dataset:
    """The step from the plateau, which R0 = 0 among the `ends` never leaves, to a vanishing seed's `end`."""
    plateau = ends.sel(R0=0, drop=True)
    gain = end.weight_information - plateau.weight_information
    has_cost = np.isfinite(gain + end.excess_heat_closure)

    def V_and_R(state: xr.Dataset) -> tuple[np.ndarray, np.ndarray]:
        """Zeros in place of the padding, and ones on the diagonal of its V, add nothing to a divergence."""
        Q, R = state.Q.where(has_cost).values, np.nan_to_num(state.R.values)
        return np.where(np.isnan(Q), np.eye(Q.shape[-1]), Q - R @ R.mT), R

    production = gain.copy(data=divergence_of_matrices(*V_and_R(plateau), *V_and_R(end)))
    values = {
        "information_gain": end.information - plateau.information,
        "weight_information_gain": gain,
        "path_dissipation": end.path_cost - plateau.path_cost - gain,
        "closure_dissipation": production.where(has_cost),
    }
    return xr.Dataset({name: one.describe(values[name]) for name, one in _SPECIALISING.items()})
