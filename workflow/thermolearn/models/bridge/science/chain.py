"""What a student learns about its teacher, beside the information in its data and its dissipation.

For a student that sees a Gaussian teacher through αN labelled samples only, as N → ∞,

    −½ ln(1 − ρ²) ≤ I(T:w)/N ≤ min{i(α), ΔS + ΔQ},    ρ² ≤ q(α),    ΔS + ΔQ ≥ i(α) − α·S(ε_t).

Online, a fresh sample arrives every 1/N, so α = t. Everything is in nats per weight.
"""

import math

import numpy as np
import xarray as xr
from scipy.special import logit

from thermolearn.core.parameter import COPY
from thermolearn.core.statistics import estimate_mean
from thermolearn.core.sweep import Variable
from thermolearn.learning import statuses
from thermolearn.learning.information import binary_entropy, overlap_of_error, weight_information
from thermolearn.models.dual_perceptron.science.cover import capacity
from thermolearn.models.dual_perceptron.science.replica import teacher_overlap, typical_information

_ESTIMATES = {
    "overlap": Variable("cosine ρ of the angle between student and teacher"),
    "weight_information": Variable("information learnt per weight, −½ ln(1 − ρ²)", "nat"),
    "cost": Variable("entropy change plus total heat, per weight", "nat"),
    "training_error": Variable("training error of the batch student"),
    "fano_bound": Variable("least cost of the batch student's training error", "nat"),
}
VARIABLES = (
    _ESTIMATES
    | {
        f"{name}_se": Variable(f"standard error of: {one.long_name}", one.units)
        for name, one in _ESTIMATES.items()
    }
    | {
        "status": Variable("ok, or the status of a run that was not"),
        "online_information": Variable("information learnt per weight online, as N → ∞", "nat"),
        "online_excess_cost": Variable("entropy change plus true excess heat online, as N → ∞", "nat"),
        "exact_status": Variable("solved, or why online_excess_cost is missing"),
        "online_excess_cost_closure": Variable(
            "entropy change plus excess heat online, as N → ∞, in the Gaussian closure", "nat"
        ),
        "closure_ok": Variable("whether the Gaussian closure obeys the second law"),
        "data_information": Variable("information in the labels per weight, i(α)", "nat"),
        "capacity": Variable("capacity per weight, c(α)", "nat"),
        "overlap_bound": Variable("largest possible ρ², q(α)"),
        "bayes_information": Variable("information learnt per weight at that overlap", "nat"),
    }
)
OUTPUTS = (*VARIABLES, "learning")


def bridge(course: xr.Dataset, online: xr.Dataset, batch: xr.Dataset) -> xr.Dataset:
    """Both sides of those bounds, from online theory and runs at t = α, and batch runs at their last time."""
    alpha, batch = batch.alpha, batch.isel(t=-1)
    course, online = (one.rename(t="alpha").assign_coords(alpha=alpha) for one in (course, online))
    data = math.log(2) * typical_information(alpha.values)
    q = teacher_overlap(alpha.values)
    online_cost = np.log(online.Q * online.k) / 2 + online.heat
    students = [
        _learnt_and_cost(online, online_cost),
        _learnt_and_cost(batch, batch.entropy_change + batch.heat),
    ]
    result = xr.concat([one.reset_coords(drop=True) for one in students], "learning", join="exact")
    training, _, training_se = estimate_mean(batch.training_error, "run")
    # The slope of S(ε) is −logit ε. It is infinite at ε = 0, where all runs agree and no error is propagated.
    slope = abs(xr.apply_ufunc(logit, training)).where(training_se != 0, 0)
    result = result.assign(
        training_error=training,
        training_error_se=training_se,
        fano_bound=-xr.apply_ufunc(binary_entropy, training) * alpha + data,
        fano_bound_se=slope * alpha * training_se,
        online_information=course.weight_information,
        online_excess_cost=course.entropy_change + course.excess_heat,
        exact_status=course.exact_status,
        online_excess_cost_closure=course.entropy_change + course.excess_heat_closure,
        closure_ok=course.closure_ok,
        data_information=data,
        capacity=math.log(2) * capacity(alpha.values),
        overlap_bound=q,
        bayes_information=xr.apply_ufunc(weight_information, np.sqrt(q)),
    )
    coords = {name: batch[name].variable for name in result.coords if name != "learning"}
    coords |= {COPY: batch[COPY].variable} if COPY in batch.coords else {}
    coords["learning"] = xr.Variable("learning", ["online", "batch"], Variable("kind of learning").attrs)
    variables = {name: (result[name].dims, result[name].values, one.attrs) for name, one in VARIABLES.items()}
    return xr.Dataset(variables, coords)


def _learnt_and_cost(runs: xr.Dataset, cost: xr.DataArray) -> xr.Dataset:
    """Means over runs. The information is that of the mean overlap, since a run's own is biased by O(1/N)."""
    rho, _, rho_se = estimate_mean(overlap_of_error(runs.error), "run")
    mean_cost, _, cost_se = estimate_mean(cost, "run")
    first_flagged = (runs.status != statuses.OK).argmax("run")
    return xr.Dataset(
        {
            "overlap": rho,
            "overlap_se": rho_se,
            "weight_information": xr.apply_ufunc(weight_information, rho),
            "weight_information_se": abs(rho) / (1 - rho**2) * rho_se,
            "cost": mean_cost,
            "cost_se": cost_se,
            "status": runs.status.drop_vars("run").isel(run=first_flagged),
        }
    )
