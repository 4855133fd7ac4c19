"""Means over the runs of a batch simulation, and the closed form of a Hebbian quench."""

import itertools
import math
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import xarray as xr
from scipy.special import logit, ndtr, owens_t

from thermolearn.core.statistics import estimate_mean
from thermolearn.core.sweep import Variable
from thermolearn.learning import statuses
from thermolearn.learning.efficiency import efficiency
from thermolearn.learning.information import generalisation_error, information, label_information
from thermolearn.models.batch.parameters import CONDITIONS
from thermolearn.models.batch.science.storage import OF_RANDOM_LABELS, has_random_labels, stored_information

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
_AVERAGED = PER_RUN | OF_MEANS | OF_RANDOM_LABELS
OUTPUTS = ("status", *(form.format(name) for name in _AVERAGED for form in ("{}", "{}_se")))
OF_CLOSED_FORM = tuple(f"hebbian_{name}" for name in PER_RUN | OF_MEANS)
_CURVE_POINTS = 60  # enough for the closed form to be drawn as a smooth curve
_RESOLVED_SIGMAS = 3  # a resolved cost lies this many standard errors above 0


def hebbian(
    k: Any, nu: Any, alpha: Any, t: Any, flip: Any = 0, field_noise: Any = 0, temperature: Any = 1
) -> dict[str, Any]:
    """A Hebbian quench as N → ∞. The force is constant, so each weight is an Ornstein–Uhlenbeck process."""
    shift, thermal = -nu * np.expm1(-k * t) / k, temperature / k
    along_teacher = (1 - 2 * flip) * np.sqrt(2 / np.pi / (1 + field_noise**2))
    force_squared = along_teacher**2 + 1 / alpha  # per weight, over ν²
    R, Q = along_teacher * shift, thermal + force_squared * shift**2
    # A stored sample's field is that of a fresh one, which is skew normal, plus its own term in the force.
    self_term = shift / (alpha * np.sqrt(Q))
    skew = R / np.sqrt(thermal + shift**2 / alpha + field_noise**2 * Q)
    values = {
        "Q": Q,
        "R": R,
        "error": generalisation_error(R / np.sqrt(Q)),
        "training_error": ndtr(-self_term) - 2 * (1 - 2 * flip) * owens_t(self_term, skew),
        "entropy_change": np.log1p(force_squared * shift**2 / thermal) / 2,
        "heat": -force_squared * nu**2 * np.expm1(-2 * k * t) / (2 * k * temperature),
        "information": xr.apply_ufunc(information, R / np.sqrt(Q)),
    }
    cost = values["entropy_change"] + values["heat"]
    return values | {"cost": cost, "efficiency": xr.apply_ufunc(efficiency, values["information"], cost)}


def unresolved(runs: xr.Dataset) -> xr.DataArray:
    """Where the mean cost is not clearly above its noise, so that the efficiency means nothing.

    Few runs say little about their scatter, so it is taken to be at least the thermal one. In a Hebbian
    quench the work adds at most 4·cost/N to a run's variance, and the fluctuations of Q add 1/N².
    """
    cost, count = runs.entropy_change + runs.heat, runs.sizes["run"]
    mean = cost.mean("run", skipna=False)
    scatter = ((cost - mean) ** 2).sum("run") / max(count - 1, 1)
    variance = np.maximum(scatter, (4 * abs(mean) + 1 / runs.n) / runs.n)
    return (mean < _RESOLVED_SIGMAS * np.sqrt(variance / count)) & (runs.t > 0)


def means(runs: xr.Dataset) -> xr.Dataset:
    """Means with their standard errors, `*_se`, which are NaN for a single run.

    The information is that of the mean error, since a run's own is biased by O(1/N). Its error and the
    efficiency's are propagated to first order, run by run, which keeps their correlations.
    """
    samples = {name: runs[name] for name in PER_RUN} | {"cost": runs.entropy_change + runs.heat}
    mean = {name: sample.mean("run", skipna=False) for name, sample in samples.items()}
    margin, cost = 1 - 2 * mean["error"], mean["cost"].where(mean["cost"] != 0)
    mean["information"] = xr.apply_ufunc(label_information, margin)
    summary, ratios = xr.Dataset(), {"efficiency": "information"}
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # one run, or no error at all
        samples["information"] = -2 * np.arctanh(margin) * runs.error  # dI/dε times each run's ε
        if has_random_labels(runs):
            load = np.rint(runs.alpha * runs.n) / runs.n
            mean["stored_information"] = stored = stored_information(mean["training_error"], load)
            # The slope is infinite at ε_t = 0, where all runs agree and there is no error to propagate.
            slope = xr.apply_ufunc(logit, mean["training_error"]).where(mean["training_error"] != 0, 0)
            samples["stored_information"] = (slope * load * runs.training_error).where(stored.notnull())
            ratios["storage_efficiency"] = "stored_information"
        for ratio, gain in ratios.items():
            is_defined = (mean["cost"] != 0) | mean[gain].isnull()
            mean[ratio] = (mean[gain] / cost).where(is_defined, 0)
            change = samples[gain] - mean[ratio] * samples["cost"]
            samples[ratio] = (change / cost).where(is_defined, 0).transpose(*runs.error.dims)
        for name, one in ((name, one) for name, one in _AVERAGED.items() if name in mean):
            error = estimate_mean(samples[name], "run").standard_error
            summary[name] = mean[name].assign_attrs(one.attrs)
            summary[f"{name}_se"] = error.transpose(*mean[name].dims).assign_attrs(
                Variable(f"standard error of: {one.long_name}", one.units).attrs
            )
    # A mean takes the gravest status among its runs.
    runaway, coarse = ((runs.status == word).any("run") for word in (statuses.RUNAWAY, statuses.COARSE))
    conditions = [runaway.values, coarse.values, unresolved(runs).transpose(*runaway.dims).values]
    status = np.select(conditions, [statuses.RUNAWAY, statuses.COARSE, statuses.UNRESOLVED], statuses.OK)
    return summary.assign(status=(runaway.dims, status.astype(object), STATUS.attrs))


def summarise(runs: xr.Dataset, exact: bool) -> xr.Dataset:
    """The means and, if `exact`, the Hebbian quench's closed form at the same points as `hebbian_*`."""
    summary = means(runs)
    return summary.assign(_hebbian_variables(runs, summary.error.dims)) if exact else summary


def closed_form(summary: xr.Dataset, along: str) -> xr.Dataset:
    """`hebbian_*` at the summary's points, and at enough others between them to draw a smooth curve."""
    given = summary[along].values
    between = np.geomspace if given[0] > 0 else np.linspace
    steps = math.ceil(_CURVE_POINTS / (given.size - 1))
    fine = np.unique([between(low, high, steps + 1) for low, high in itertools.pairwise(given)])
    coords = {name: summary[name].variable for name in _hebbian_arguments(summary)}
    grid = xr.Dataset(coords=coords | {along: (along, fine, summary[along].attrs)})
    return grid.assign(_hebbian_variables(grid, summary.error.dims))


def _hebbian_arguments(table: xr.Dataset) -> list[str]:
    return ["k", "nu", "alpha", "t", *(one.name for one in CONDITIONS if one.is_set_in(table))]


def _hebbian_variables(at: xr.Dataset, order: Sequence[Any]) -> dict[str, xr.DataArray]:
    """The closed form on the grid `at`, as described variables with their dimensions in `order`."""
    variables = {}
    for name, value in hebbian(**{name: at[name] for name in _hebbian_arguments(at)}).items():
        one = (PER_RUN | OF_MEANS)[name]
        variable = Variable(f"{one.long_name}, of a Hebbian quench as N → ∞", one.units)
        variables[f"hebbian_{name}"] = variable.describe(value.transpose(*order, missing_dims="ignore"))
    return variables
