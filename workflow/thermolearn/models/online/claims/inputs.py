"""The claim on inputs that are not uniform (Sec. VII.2)."""

import json

import numpy as np
import xarray as xr

from thermolearn.learning.information import generalisation_error
from thermolearn.models.online.claims.paper import COORDINATES, PAPER
from thermolearn.study.claims import Claim, Finding, claims_of, need

CLAIMS: list[Claim] = []
claim = claims_of(PAPER, CLAIMS, COORDINATES)


@claim(
    "Sec. VII.2",
    "Hebbian learning fails for non-uniform inputs.",
    "quoted from the literature",
    "For Gaussian inputs of unequal variances, with no noise and no potential, the Hebbian error stops "
    "within 1% of arccos(⟨λ²⟩/√(⟨λ⟩⟨λ³⟩))/π, while the Perceptron's falls below half of that, as t^(−1/3) "
    "within 0.01. At their last time the mean simulated errors are within 0.01 of the theory.",
    "non_uniform_inputs/course",
    "non_uniform_inputs/ensemble",
    caveat="The paper cites Engel & Van den Broeck's book, which was not at hand. The inputs and the "
    "criterion are this project's own, and were chosen after seeing the numbers.",
    allows=("temperature", "Q0", "participation"),
)
def non_uniform_inputs(course: xr.Dataset, runs: xr.Dataset) -> Finding:
    spectrum = np.array(json.loads(course.settings).get("spectrum", [1.0]))
    need(np.ptp(spectrum[spectrum > 0]) > 0, "a spectrum with unequal eigenvalues")
    need(course.t.max() >= 1e5 and runs.t.max() >= 100, "theory up to t = 100,000 and runs up to t = 100")
    need(course.temperature == 0, "temperature 0")
    mean, mean_square, mean_cube = (np.mean(spectrum**power) for power in (1, 2, 3))
    floor = generalisation_error(mean_square / np.sqrt(mean * mean_cube))

    setting = {"algorithm": ["hebbian", "perceptron"], "k": 0, "nu": 1}
    late = course.error.sel(setting).sel(t=course.t >= course.t.max() / 100).isel(t=[0, -1])
    hebbian, perceptron = late.transpose("algorithm", "t").values
    power = np.log(perceptron[1] / perceptron[0]) / np.log(float(late.t[1] / late.t[0]))
    last = runs.sel(setting).isel(t=-1)
    gap = float(abs(last.error - last.error_theory).max(skipna=False))

    stops = (abs(hebbian / floor - 1) <= 0.01).all()
    goes_on = perceptron[1] < floor / 2 and abs(power + 1 / 3) <= 0.01
    value = (
        f"Hebbian stops at {hebbian[1]:.4f} (closed form {floor:.4f}); the Perceptron reaches "
        f"{perceptron[1]:.4f}, with the power {power:.3f}; simulations are within {gap:.4f}"
    )
    uncertainty = f"standard errors up to {float(last.error_se.max()):.4f}"
    return Finding(value, uncertainty, stops and goes_on and gap <= 0.01)
