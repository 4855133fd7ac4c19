"""What Sec. VII.2 quotes from the literature on learning without noise or decay."""

import numpy as np
import xarray as xr

from thermolearn.models.online.claims.paper import COORDINATES, PAPER
from thermolearn.study.claims import SOLVER, Claim, Finding, claims_of, need

CLAIMS: list[Claim] = []
claim = claims_of(PAPER, CLAIMS, (*COORDINATES, "temperature", "Q0", "anneal", "anneal_time"))
_CURVES = "noise_free/course"


def _late_error(course: xr.Dataset) -> tuple[xr.DataArray, xr.DataArray]:
    """The error at the last time, and its power of t over the last decade, by algorithm and annealing."""
    need(course.temperature == 0 and 0 in course.k, "temperature 0 and k = 0")
    need(course.t.max() >= 1e6, "times up to 10⁶")
    error = course.error.sel(k=0, nu=1)
    last, earlier = error.isel(t=-1), error.sel(t=slice(None, course.t.max() / 10)).isel(t=-1)
    need(earlier.t >= 1e4, "two late times a decade apart")
    return last, np.log(last / earlier) / np.log(float(last.t / earlier.t))


@claim(
    "Sec. VII.2",
    "Without noise the Perceptron's error decays more slowly than Hebb's.",
    "quoted from the literature",
    "At k = 0 and temperature 0 the late powers of t are within 0.01 of −1/3 and −1/2.",
    _CURVES,
    caveat="The paper cites Engel & Van den Broeck's book, which was not at hand, and names no powers. "
    "These are the closed forms under “Temperature, the start, and no potential” in docs/model.md, and the "
    "criterion was chosen after seeing the numbers.",
)
def noise_free_decay(course: xr.Dataset) -> Finding:
    _, power = _late_error(course)
    perceptron, hebbian = power.sel(algorithm=["perceptron", "hebbian"], anneal=0).values
    holds = abs(perceptron + 1 / 3) <= 0.01 and abs(hebbian + 1 / 2) <= 0.01
    return Finding(f"powers of t: Perceptron {perceptron:.4f}, Hebbian {hebbian:.4f}", SOLVER, holds)


@claim(
    "Sec. VII.2",
    "Annealing improves the noise-free Perceptron.",
    "quoted from the literature",
    "With a rate that falls as 1/t the late power is within 0.01 of −1, and the error is lower.",
    _CURVES,
    caveat="The paper cites Barkai et al. (1995), which was not at hand. The schedule was chosen after "
    "seeing the numbers: a rate that falls too early does harm.",
)
def annealed_perceptron(course: xr.Dataset) -> Finding:
    error, power = (one.sel(algorithm="perceptron", anneal=[0, 1]) for one in _late_error(course))
    (constant, annealed), (constant_power, annealed_power) = error.values, power.values
    value = (
        f"power of t {annealed_power:.4f} against {constant_power:.4f}; "
        f"ε = {annealed:.3g} against {constant:.3g} at t = {float(course.t[-1]):g}"
    )
    return Finding(value, SOLVER, abs(annealed_power + 1) <= 0.01 and annealed < constant)
