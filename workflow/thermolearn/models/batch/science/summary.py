"""Means over the runs of a batch simulation, and the closed form of a Hebbian quench."""

import itertools
import math
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import xarray as xr
from scipy.special import ndtr, owens_t

from thermolearn.core.statistics import estimate_mean
from thermolearn.core.sweep import Variable
from thermolearn.learning.information import generalisation_error, information, label_information

PER_RUN = {
    "Q": Variable("mean square weight"),
    "R": Variable("overlap of weights and teacher"),
    "error": Variable("generalisation error"),
    "training_error": Variable("share of the stored samples that are misclassified"),
    "entropy_change": Variable("change in a Gaussian weight's Shannon entropy", "nat"),
    "heat": Variable("total heat per weight since t = 0", "kT"),
}
OF_MEANS = {
    "information": Variable("information between true and predicted label", "nat"),
    "cost": Variable("entropy change plus heat, per weight", "nat"),
    "efficiency": Variable("efficiency of learning"),
}
STATUS = Variable("ok, coarse, runaway or unresolved")
_SMOOTH = 60  # points of a curve
_CLEAR = 3  # a resolved cost is this many times its noise


def hebbian(k: Any, nu: Any, alpha: Any, t: Any) -> dict[str, Any]:
    """A Hebbian quench as N → ∞. The force is constant, so each weight is an Ornstein–Uhlenbeck process."""
    shift = -nu * np.expm1(-k * t) / k
    square = 2 / np.pi + 1 / alpha  # of the force per weight, over ν²
    R, Q = np.sqrt(2 / np.pi) * shift, 1 / k + square * shift**2
    # A stored sample's field is that of a fresh one, which is skew normal, plus its own term in the force.
    own = shift / (alpha * np.sqrt(Q))
    values = {
        "Q": Q,
        "R": R,
        "error": generalisation_error(R / np.sqrt(Q)),
        "training_error": ndtr(-own) - 2 * owens_t(own, R / np.sqrt(1 / k + shift**2 / alpha)),
        "entropy_change": np.log1p(k * square * shift**2) / 2,
        "heat": -square * nu**2 * np.expm1(-2 * k * t) / (2 * k),
        "information": xr.apply_ufunc(information, R / np.sqrt(Q)),
    }
    cost = values["entropy_change"] + values["heat"]
    return values | {"cost": cost, "efficiency": values["information"] / (cost + (cost == 0))}


def unresolved(runs: xr.Dataset) -> xr.DataArray:
    """Where the mean cost is not clearly above its noise, so that the efficiency means nothing.

    Few runs say little about their scatter, so it is taken to be at least the thermal one. In a Hebbian
    quench the work adds at most 4·cost/N to a run's variance, and the fluctuations of Q add 1/N².
    """
    cost, count = runs.entropy_change + runs.heat, runs.sizes["run"]
    mean = cost.mean("run", skipna=False)
    scatter = ((cost - mean) ** 2).sum("run") / max(count - 1, 1)
    variance = np.maximum(scatter, (4 * abs(mean) + 1 / runs.n) / runs.n)
    return (mean < _CLEAR * np.sqrt(variance / count)) & (runs.t > 0)


def means(runs: xr.Dataset) -> xr.Dataset:
    """Means with their standard errors, `*_se`, which are NaN for a single run.

    The information is that of the mean error, since a run's own is biased by O(1/N). Its error and the
    efficiency's are propagated to first order, run by run, which keeps their correlations.
    """
    samples = {name: runs[name] for name in PER_RUN} | {"cost": runs.entropy_change + runs.heat}
    mean = {name: sample.mean("run", skipna=False) for name, sample in samples.items()}
    margin, cost = 1 - 2 * mean["error"], mean["cost"].where(mean["cost"] != 0)
    mean["information"] = xr.apply_ufunc(label_information, margin)
    mean["efficiency"] = (mean["information"] / cost).where(mean["cost"] != 0, 0)
    summary = xr.Dataset()
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # one run, or no error at all
        samples["information"] = -2 * np.arctanh(margin) * runs.error
        change = samples["information"] - mean["efficiency"] * samples["cost"]
        samples["efficiency"] = (change / cost).where(mean["cost"] != 0, 0).transpose(*runs.error.dims)
        for name, one in (PER_RUN | OF_MEANS).items():
            error = estimate_mean(samples[name], "run").standard_error
            summary[name] = mean[name].assign_attrs(one.attrs)
            summary[f"{name}_se"] = error.transpose(*mean[name].dims).assign_attrs(
                long_name=f"standard error of: {one.long_name}", units=one.units
            )
    runaway, coarse = ((runs.status == word).any("run") for word in ("runaway", "coarse"))
    flagged = [runaway, coarse, unresolved(runs).transpose(*runaway.dims)]
    status = np.select([one.values for one in flagged], ["runaway", "coarse", "unresolved"], "ok").astype(
        object
    )
    return summary.assign(status=(runaway.dims, status, STATUS.attrs))


def summarise(runs: xr.Dataset, exact: bool) -> xr.Dataset:
    """The means and, if `exact`, the Hebbian quench's closed form at the same points as `hebbian_*`."""
    summary = means(runs)
    return summary.assign(_solved(runs.coords, summary.error.dims)) if exact else summary


def closed_form(summary: xr.Dataset, along: str) -> xr.Dataset:
    """`hebbian_*` at the summary's points, and at enough others between them to draw a smooth curve."""
    given = summary[along].values
    between = np.geomspace if given[0] > 0 else np.linspace
    steps = math.ceil(_SMOOTH / (given.size - 1))
    fine = np.unique([between(low, high, steps + 1) for low, high in itertools.pairwise(given)])
    coords = {name: summary[name].variable for name in ("k", "nu", "alpha", "t")}
    grid = xr.Dataset(coords=coords | {along: (along, fine, summary[along].attrs)})
    return grid.assign(_solved(grid.coords, summary.error.dims))


def _solved(at: Mapping[Any, xr.DataArray], order: Sequence[Any]) -> dict[str, xr.DataArray]:
    variables = {}
    for name, value in hebbian(at["k"], at["nu"], at["alpha"], at["t"]).items():
        one = (PER_RUN | OF_MEANS)[name]
        attrs = {"long_name": f"{one.long_name}, of a Hebbian quench as N → ∞", "units": one.units}
        ordered = value.transpose(*order, missing_dims="ignore").drop_attrs(deep=False)
        variables[f"hebbian_{name}"] = ordered.assign_attrs(attrs)
    return variables
