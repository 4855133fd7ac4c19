"""Sample the mean Hebbian force (39) on one weight, to test its dependence (42) on the network's size.

Forces are per unit of the unnormalised rate. For Gaussian teachers the noise ψ of (40) is Gaussian at any
N, so the means have closed forms that need no expansion.
"""

import math
from typing import Any

import numpy as np
import xarray as xr
from scipy.special import erf, ndtri

from thermolearn.core.keys import SEED, stream
from thermolearn.core.signature import Numbers, takes
from thermolearn.core.statistics import estimate_mean
from thermolearn.core.sweep import Variable, sweep
from thermolearn.learning.parameters import N
from thermolearn.models.batch.force_parameters import SAMPLES, TEACHERS, check_memory
from thermolearn.models.batch.science.samples import draw, mean_input

_BINS = 12
_EDGES = ndtri(np.arange(1, _BINS) / _BINS)  # a teacher's weight falls into each bin with equal probability

VARIABLES = {
    "force": Variable("mean force along the sign of the teacher's weight"),
    "force_se": Variable("standard error of the mean force"),
    "force_exact": Variable("exact mean force, (2/π) arcsin(1/√N)"),
    "slope": Variable("mean of the force times the teacher's weight"),
    "slope_se": Variable("standard error of the slope"),
    "slope_exact": Variable("exact slope, √(2/(πN))"),
    "teacher_weight": Variable("mean teacher's weight in the bin", dims=("bin",)),
    "profile": Variable("mean force on the weights in the bin", dims=("bin",)),
    "profile_se": Variable("standard error of the mean force in the bin", dims=("bin",)),
    "profile_exact": Variable("mean of erf(T_n/√(2(N − 1))) over the same weights", dims=("bin",)),
}


@takes(N, TEACHERS, SAMPLES, SEED, gives=VARIABLES)
def mean_force(n: Numbers, teachers: int = 200, samples: int = 500, seed: int = 0) -> xr.Dataset:
    """The force σ_T·ξ_n averaged over `samples` inputs for each of `teachers` teachers with `n` weights.

    This is eq. (42) of Goldt & Seifert (2017), measured and in closed form.

    Returns
    -------
    xarray.Dataset
        With two or more sizes, the fitted power of N in the force as `exponent` and `exponent_se`; and:

    Examples
    --------
    >>> import thermolearn as tl
    >>> forces = tl.mean_force([4, 16], teachers=50, samples=200)
    >>> forces.force.values.round(2), forces.force_exact.values.round(2)
    (array([0.33, 0.16]), array([0.33, 0.16]))
    """
    return with_exponent(measure(n, teachers, samples, seed))


def measure(n: Any, teachers: int, samples: int, seed: int) -> xr.Dataset:
    """The cells of `mean_force`, without the fit across sizes."""
    teachers, samples, seed = TEACHERS.check(teachers), SAMPLES.check(samples), SEED.check(seed)
    check_memory(max(N.axis(n).values), samples)

    def cell(n: int) -> dict[str, Any]:
        return _cell(n, teachers, samples, np.random.default_rng(stream(seed, "mean force", {N: n})))

    return sweep(cell, {N: n}, VARIABLES)


def _cell(n: int, teachers: int, samples: int, random: np.random.Generator) -> dict[str, Any]:
    # For each teacher: the means of f·sgn T and f·T, and by bin the count and the sums of T, f and exact f.
    means, sums = np.empty((2, teachers)), np.empty((4, teachers, _BINS))
    for i in range(teachers):
        T = random.standard_normal(n)
        f = mean_input(draw(T, samples, random), np.ones(samples), n)
        means[:, i] = np.mean(f * np.sign(T)), np.mean(f * T)
        bins, exact = np.searchsorted(_EDGES, T), erf(T / math.sqrt(2 * (n - 1))) if n > 1 else np.sign(T)
        sums[:, i] = [np.bincount(bins, weights, _BINS) for weights in (None, T, f, exact)]
    errors = estimate_mean(means, over=1).standard_error
    counts = sums[0].sum(axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):  # an empty bin is NaN
        weight, profile, exact = sums[1:].sum(axis=1) / counts
        profile_error = estimate_mean(sums[2] - profile * sums[0]).spread * math.sqrt(teachers) / counts
    return {
        "force": means[0].mean(),
        "force_se": errors[0],
        "force_exact": 2 / math.pi * math.asin(n**-0.5),
        "slope": means[1].mean(),
        "slope_se": errors[1],
        "slope_exact": math.sqrt(2 / (math.pi * n)),
        "teacher_weight": weight,
        "profile": profile,
        "profile_se": profile_error,
        "profile_exact": exact,
    }


def with_exponent(forces: xr.Dataset) -> xr.Dataset:
    """Fit ln(force) to ln N by weighted least squares, over the larger half of the sizes: (42) is a limit."""
    forces = forces.assign_coords(
        bin=("bin", np.arange(_BINS), Variable("bin of the teacher's weight").attrs)
    )
    sizes, first = np.unique(forces.n, return_index=True)
    if sizes.size < 2:
        return forces
    large = forces.isel(n=first[min(sizes.size // 2, sizes.size - 2) :])
    exponent = error = math.nan
    if np.all(large.force > 0) and np.all(large.force_se > 0):
        x, y = np.log(large.n.values), np.log(large.force.values)
        fit, covariance = np.polyfit(x, y, 1, w=(large.force / large.force_se).values, cov="unscaled")
        exponent, error = fit[0], math.sqrt(covariance[0, 0])
    return forces.assign(
        exponent=((), exponent, Variable("power of N in the mean force, at the larger sizes").attrs),
        exponent_se=((), error, Variable("standard error of the exponent").attrs),
    )
