"""Simulated runs summarised and set beside the theory: means, spreads, and both thermodynamic bounds."""

import numpy as np
import xarray as xr
from scipy.special import polygamma

from thermolearn.core.statistics import estimate_mean
from thermolearn.core.sweep import Variable
from thermolearn.models.online.theory.outputs import ratio

_TIME_MISMATCH = 0.05
_MEASURED = {"Q": "Q", "R": "R", "error": "the error", "heat": "the total heat per weight"}


def summarise(simulation: xr.Dataset, theory: xr.Dataset) -> xr.Dataset:
    """A cell in which any run has stopped is NaN: a mean over the survivors would be biased."""
    runs, summary = simulation.sizes["run"], xr.Dataset()

    def add(name: str, values: xr.DataArray, long_name: str, units: str = "1") -> None:
        summary[name] = values.drop_attrs(deep=False).assign_attrs(Variable(long_name, units).attrs)

    for name, words in _MEASURED.items():
        measured, units = simulation[name], simulation[name].units
        mean, spread, error = estimate_mean(measured, "run")
        add(name, mean, f"mean over runs of {words}", units)
        add(f"{name}_se", error, f"standard error of the mean of {words}", units)
        add(f"{name}_spread", spread, f"standard deviation over runs of {words}", units)
        if name in theory:
            add(f"{name}_theory", theory[name], f"{words} for N → ∞")
        if name in theory and runs > 1 and simulation.sizes.get("n", 1) > 1:
            slope, stderr = _exponent(spread, runs)
            add(f"{name}_exponent", slope, f"fitted power of N in the spread of {words}")
            add(f"{name}_exponent_se", stderr, f"standard error of the power of N for {words}")
    # A run records at whole steps. Heat is never set against the theory of a time that is noticeably another.
    heat = summary.heat.where(abs(simulation.t_simulated - simulation.t) <= _TIME_MISMATCH * simulation.t)
    cost = theory.entropy_change + heat
    add("excess_heat", theory.excess_heat, "excess heat per weight, from theory", "kT")
    add(
        "housekeeping_heat",
        heat - theory.excess_heat,
        "measured total less theoretical excess heat",
        "kT",
    )
    add("efficiency", theory.efficiency, "efficiency (38), from theory")
    add(
        "total_efficiency",
        xr.apply_ufunc(ratio, theory.information, cost),
        "efficiency (18): information and entropy change from theory, total heat as measured",
    )
    add("runs_stopped", simulation.Q.isnull().sum("run"), "number of runs that had stopped")
    order = [dim for dim in simulation.Q.dims if dim != "run"]
    summary["t_simulated"] = simulation.t_simulated
    return summary.transpose(*order).drop_attrs(deep=False).assign_attrs(runs=runs)


def _exponent(spread: xr.DataArray, runs: int) -> tuple[xr.DataArray, xr.DataArray]:
    """Least squares of ln(spread) on ln N. For normal runs ln(spread) has the variance ψ′((runs − 1)/2)/4."""
    x = np.log(spread.n) - np.log(spread.n).mean()
    slope = (x * np.log(spread.where(spread > 0))).sum("n", skipna=False) / (x * x).sum()
    return slope, slope * 0 + np.sqrt(polygamma(1, (runs - 1) / 2) / 4 / (x * x).sum())
