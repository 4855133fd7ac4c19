"""From the runs to information, cost, efficiency and bound, with standard errors by the jackknife over runs.

The cost is Σ = ΔS + heat with ΔS = ((C − 1)/2) ln(Q/Q at the start), from means over runs. Q at the start is
θ/k on average; its measured value cancels the same fluctuation in the heat.

Let NJ be the weights' divergence from the isotropic Gaussian of variance Q, which guesses every class equally
often. Data processing and the Gaussian Brascamp–Lieb inequality give I ≤ L·J, and the second law J ≤ Σ.
A mini-batch's force is set from the weights and then held. That is feedback, which the second law in this
form does not cover. There Girsanov's theorem gives J ≤ ∫⟨|f|²⟩dt/(4θN), for any force.
"""

import math

import numpy as np

from thermolearn.core.statistics import estimate_mean
from thermolearn.learning import statuses
from thermolearn.learning.efficiency import efficiency
from thermolearn.learning.multiclass import confusion_information
from thermolearn.models.training.parameters import COST_SIGMAS, INFORMATION_SIGMAS
from thermolearn.models.training.science.data import DataSet
from thermolearn.models.training.science.dynamics import Record

Estimates = dict[str, np.ndarray]

BY_RUN = ("test_error", "training_error", "heat", "Q")
_RUNS_FOR_A_SCATTER = 8  # fewer runs often agree by chance, and their standard error is then far too small


def estimates(record: Record, data: DataSet, t: np.ndarray, has_batches: bool) -> Estimates:
    """Arrays with the times first. `status` does not yet judge the time step."""
    runs, modes = record.Q.shape[1], data.classes.size - 1
    found: Estimates = {}
    for name in BY_RUN:
        found[name] = getattr(record, name)
        found[f"{name}_se"] = estimate_mean(found[name], 1).standard_error

    Q, Q_at_start, heat, action, counts = map(
        _all_then_all_but_one, (record.Q, record.Q_at_start, record.heat, record.action, record.counts)
    )
    with np.errstate(invalid="ignore"):  # runs that have stopped are NaN
        information = np.where(np.isnan(Q), np.nan, confusion_information(counts))
    # One run's chance preferences look like information, and R runs keep about 1/R of it.
    bias = (runs - 1) * (information[:, 1:].mean(axis=1) - information[:, 0])
    bias[t == 0] = information[t == 0, 0]  # the start is symmetric among the classes, so it is all chance
    information = np.where(t[:, None] > 0, information - bias[:, None], 0.0)
    entropy_change = modes / 2 * np.log(Q / Q_at_start)
    cost = entropy_change + heat
    pooled = {
        "information": information,
        "entropy_change": entropy_change,
        "cost": cost,
        "total_efficiency" if has_batches else "efficiency": efficiency(information, cost),
        "information_bound": data.bound_factor * (action if has_batches else cost),
    }
    for name, values in pooled.items():
        found[name] = values[:, 0]
        found[f"{name}_se"] = values[:, 1:].std(axis=1) * (math.sqrt(runs - 1) if runs > 1 else math.nan)

    cost_noise = np.fmax(found["cost_se"], _thermal_noise(found["cost"], data.n, runs))
    resolved = found["cost"] > COST_SIGMAS * cost_noise
    resolved &= found["information"] > INFORMATION_SIGMAS * found["information_se"]  # never in a single run
    status = np.where(resolved | (t == 0), statuses.OK, statuses.UNRESOLVED)
    return found | {
        "information_bias": bias,
        "confusion": counts[:, 0] / data.test.labels.size,
        "status": np.where(np.isnan(Q[:, 0]), record.stopped, status).astype(object),
    }


def step_matters(fine: Estimates, coarse: Estimates, data: DataSet) -> np.ndarray:
    """At which times doubling the step moves a result by more than its standard error.

    That difference is the finer step's error if the method is of first order, and three times it if of
    second. An error counts whole rows, so its scatter is taken to be one row at least. Few runs are judged
    by the scatter that is to be expected.
    """
    runs, matters = fine["Q"].shape[1], np.zeros(len(fine["Q"]), bool)

    def mean(found: Estimates, name: str) -> np.ndarray:
        return found[name].mean(axis=1) if name in BY_RUN else found[name]

    def counting_noise(name: str, rows: int) -> np.ndarray:
        wrong = rows * mean(fine, name) * (runs < _RUNS_FOR_A_SCATTER)
        return np.sqrt((1 + wrong) / runs) / rows

    test_rows, thermal = data.test.labels.size, _thermal_noise(fine["cost"], data.n, runs)
    least = {
        "test_error": counting_noise("test_error", test_rows),
        "training_error": counting_noise("training_error", data.training.labels.size),
        "information": counting_noise("test_error", test_rows) * math.log(1 + test_rows),
        **dict.fromkeys(("heat", "entropy_change", "cost"), thermal),
        "Q": thermal * mean(fine, "Q") * 2 / (data.classes.size - 1),
    }
    for name, floor in least.items():
        matters |= ~(abs(mean(fine, name) - mean(coarse, name)) <= np.fmax(fine[f"{name}_se"], floor))
    return matters


def _thermal_noise(cost: np.ndarray, n: int, runs: int) -> np.ndarray:
    """The standard error of a Hebbian quench's cost, for runs that are too few to tell their own; else 0."""
    return np.sqrt(2 * abs(cost) / (n * runs)) * (runs < _RUNS_FOR_A_SCATTER)


def _all_then_all_but_one(values: np.ndarray) -> np.ndarray:
    """Along the axis of runs: the mean of all, and then the mean without each in turn."""
    runs, total = values.shape[1], values.sum(axis=1, keepdims=True)
    return np.concatenate([total / runs, (total - values) / (runs - 1) if runs > 1 else total], axis=1)
