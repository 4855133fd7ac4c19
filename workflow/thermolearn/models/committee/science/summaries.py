"""Tables that follow from others: the means over simulated runs, and what leaving the plateau costs."""

import numpy as np
import xarray as xr

from thermolearn.core.statistics import estimate_mean
from thermolearn.core.sweep import Variable
from thermolearn.models.committee.science.heat import excess_heat

# Not Q and R: each run specialises in its own order, so their means over runs would show a plateau.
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
    """A cell in which any run has stopped is NaN: a mean over the survivors would be biased."""
    summary = xr.Dataset(attrs={"runs": simulation.sizes["run"]})

    def add(name: str, values: xr.DataArray, long_name: str, units: str = "1") -> None:
        summary[name] = values.drop_attrs(deep=False).assign_attrs(Variable(long_name, units).attrs)

    for name in _AVERAGED:
        words, units = simulation[name].long_name, simulation[name].units
        with np.errstate(invalid="ignore"):  # a perfect student's information is infinite
            mean, _, standard_error = estimate_mean(simulation[name], "run")
        add(name, mean, f"{words}: mean over runs", units)
        add(f"{name}_se", standard_error, f"{words}: standard error of the mean", units)
        if theory is not None and name in theory:
            add(f"{name}_theory", theory[name], f"{words}, for N → ∞", units)
    add("runs_stopped", (simulation.status == "runaway").sum("run"), "number of runs that had stopped")
    summary["t_simulated"] = simulation.t_simulated.isel(run=0, drop=True)
    return summary


def specialising(ends: xr.Dataset) -> xr.Dataset:
    """The step from the plateau, which R0 = 0 never leaves, to the end of the path with the smallest seed.

    That path passes through the plateau as its seed tends to 0, so the differences are good to order R0.
    """
    plateau, end = ends.sel(R0=0, drop=True), ends.sel(R0=ends.R0[ends.R0 > 0].min())
    gain = end.weight_information - plateau.weight_information

    # Zeros in place of the padding, and ones on the diagonal of its V, add nothing to a trace.
    Q_0, R_0, Q_s, R_s = (np.nan_to_num(one[name].values) for one in (plateau, end) for name in ("Q", "R"))
    absent = ~np.isfinite(end.Q.values + end.entropy_change.values[..., None, None])
    V_s = np.where(absent, np.eye(Q_s.shape[-1]), Q_s - R_s @ R_s.mT)
    heat = gain.copy(data=excess_heat(Q_s - Q_0, R_s - R_0, V_s, R_s))

    values = {
        "information_gain": end.information - plateau.information,
        "weight_information_gain": gain,
        "path_dissipation": end.path_cost - plateau.path_cost - gain,
        "closure_dissipation": end.entropy_change - plateau.entropy_change + heat - gain,
    }
    return xr.Dataset(
        {
            name: values[name].drop_attrs(deep=False).assign_attrs(one.attrs)
            for name, one in _SPECIALISING.items()
        }
    )
