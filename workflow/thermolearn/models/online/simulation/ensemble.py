"""Simulated runs summarised and set beside the theory: means, spreads, and both thermodynamic bounds."""

import numpy as np
import xarray as xr
from scipy.special import polygamma

from thermolearn.core.statistics import estimate_mean
from thermolearn.core.sweep import Variable
from thermolearn.learning.efficiency import balance_of_cost
from thermolearn.learning.information import information_of_signal
from thermolearn.models.online.theory.outputs import start_of

_TIME_MISMATCH = 0.05  # the share by which a run's last whole step may miss the time that was asked for
_MEASURED = {"Q": "Q", "R": "R", "error": "the error", "heat": "the total heat per weight"}
_STATISTICS = ("", "_se", "_spread", "_theory", "_exponent", "_exponent_se")
_MEASURES = {"": "", "_closure": ", in the Gaussian closure"}  # by the suffix of a name
OUTPUTS = (
    *(name + statistic for name in _MEASURED for statistic in _STATISTICS),
    *(name + suffix for name in ("excess_heat", "housekeeping_heat", "efficiency") for suffix in _MEASURES),
    *("total_efficiency", "exact_status", "runs_stopped", "t_simulated"),
)


def summarise(simulation: xr.Dataset, theory: xr.Dataset) -> xr.Dataset:
    """A cell in which any run has stopped is NaN: a mean over the survivors would be biased."""
    runs, summary = simulation.sizes["run"], xr.Dataset()

    def add(name: str, values: xr.DataArray, long_name: str, units: str = "1") -> None:
        summary[name] = Variable(long_name, units).describe(values)

    on_rows = {"error": "the training error against a random teacher"} if "labelled_by" in simulation else {}
    for name, words in (_MEASURED | on_rows).items():
        measured, units = simulation[name], "kT" if name == "heat" else "1"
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
    for suffix, words in _MEASURES.items():
        if (excess := theory.data_vars.get(f"excess_heat{suffix}")) is not None:
            add(f"excess_heat{suffix}", excess, f"excess heat per weight, from theory{words}", "kT")
            add(
                f"housekeeping_heat{suffix}",
                heat - excess,
                f"measured total less theory's excess heat{words}",
                "kT",
            )
            add(f"efficiency{suffix}", theory[f"efficiency{suffix}"], f"efficiency (38), from theory{words}")
    if "exact_status" in theory.data_vars:
        summary["exact_status"] = theory.exact_status
    at_start, cost = xr.apply_ufunc(information_of_signal, start_of(theory)[1]), theory.entropy_change + heat
    add(
        "total_efficiency",
        xr.apply_ufunc(lambda *terms: balance_of_cost(*terms).efficiency, theory.information, at_start, cost),
        "efficiency (18): information gained and entropy change from theory, total heat as measured",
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
