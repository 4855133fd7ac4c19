"""Langevin trajectories (8) of the single weight, with their Stratonovich heat (104)."""

import math

import numpy as np

from thermolearn.core.statistics import estimate_mean
from thermolearn.learning.algorithm import Algorithm
from thermolearn.learning.schedule import Schedule
from thermolearn.learning.steps import stretches
from thermolearn.models.single_weight.science.course import follow
from thermolearn.models.single_weight.science.potential import modulation, potential

MEASURED = ("error", "heat", "entropy_production", "fluctuation_average", "negative_share")


def ensemble(
    algorithm: Algorithm,
    nu: float,
    schedule: Schedule,
    t: np.ndarray,
    trajectories: int,
    dt: float,
    random: np.random.Generator,
) -> dict[str, np.ndarray]:
    """Means over trajectories and their standard errors, by Euler's method.

    A trajectory's entropy production is its heat plus its change in −ln p(w, t | T), with p from the
    Fokker–Planck equation. For Euler's steps, the heat (104) is the log-ratio of the forward and backward
    probabilities up to O(dt), even where the force jumps, so the fluctuation theorem holds to that order.

    A step across a jump of the force misses heat of variance dt·jump²/3, and by that theorem adds half as
    much to the mean. `heat_bias` counts every change of the force as a jump, so it errs on the high side.
    """
    results = {name + suffix: np.full(t.size, np.nan) for name in MEASURED for suffix in ("", "_se")}
    results["heat_bias"], status = np.full(t.size, np.nan), np.full(t.size, "singular", object)
    if (well := potential(algorithm)).singular:
        return results | {"status": status}
    course = follow(well, nu, schedule, t, keep_densities=True)
    z = random.standard_normal(trajectories)
    initial = _log_density(z, course.finest.z, np.exp(-(course.finest.z**2) / 2) / math.sqrt(2 * math.pi))
    heat, F, now, bias = np.zeros(trajectories), modulation(algorithm, z), 0.0, 0.0
    with np.errstate(all="ignore"):
        for i, time in enumerate(t):
            for step, shapes in stretches(now, time, dt, schedule):
                for rate in nu * shapes:
                    force = rate * F - z
                    move = force * step + math.sqrt(2 * step) * random.standard_normal(trajectories)
                    z += move
                    F = modulation(algorithm, z)
                    change = rate * F - z - force
                    heat += (force + change / 2) * move
                    bias += step * np.mean(change * change) / 6
            now, production = time, np.full(trajectories, np.nan)
            if time == 0:
                production = heat
            elif course.resolved[i]:
                production = heat + initial - _log_density(z, course.finest.z, course.finest.densities[i])
            samples = (
                np.heaviside(-z, 0),
                heat,
                production,
                np.exp(-production),
                np.heaviside(-production, 0),
            )
            for name, sample in zip(MEASURED, samples, strict=True):
                results[name][i], _, results[f"{name}_se"][i] = estimate_mean(sample)
            results["heat_bias"][i], coarse = bias, bias > results["heat_se"][i]
            status[i] = "coarse" if coarse else "ok" if course.resolved[i] else "unresolved"
            if not np.isfinite(heat).all():
                status[i:] = "runaway"
                break
    return results | {"status": status}


def _log_density(z: np.ndarray, grid: np.ndarray, density: np.ndarray) -> np.ndarray:
    return np.interp(z, grid[density > 0], np.log(density[density > 0]))
