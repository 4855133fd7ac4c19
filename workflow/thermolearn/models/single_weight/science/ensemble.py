"""Simulate Langevin trajectories (8) of the single weight by Euler's method, with their heat (104)."""

import math

import numpy as np

from thermolearn.core.statistics import estimate_mean, share_error
from thermolearn.learning import statuses
from thermolearn.learning.algorithm import Algorithm
from thermolearn.learning.schedule import Schedule
from thermolearn.learning.steps import time_steps
from thermolearn.models.single_weight.science.extrapolation import solve_extrapolated
from thermolearn.models.single_weight.science.fluctuations import fluctuation_variance
from thermolearn.models.single_weight.science.fokker_planck import MarkovChain
from thermolearn.models.single_weight.science.potential import bisect, modulation, potential

MEASURED = ("error", "heat", "entropy_production", "fluctuation_average", "negative_share")
SHARES = ("error", "negative_share")
MAX_FLUCTUATION_ERROR = 1 / 3  # with a larger one, three standard errors cannot tell ⟨e^−Δs⟩ = 1 from 0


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
    It also has the error of holding the force fixed while the mean force changes, which matters in a strong
    quench. The entropy production can scatter less than the heat, so its error includes the jumps' part.
    """
    results = {name + suffix: np.full(t.size, np.nan) for name in MEASURED for suffix in ("", "_se")}
    results["heat_bias"], status = np.full(t.size, np.nan), np.full(t.size, statuses.SINGULAR, object)
    if (well := potential(algorithm)).singular:
        return results | {"status": status, "fluctuation_status": status}
    fokker_planck = solve_extrapolated(well, nu, schedule, t, keep_densities=True)
    grid, densities = fokker_planck.finest.z, fokker_planck.finest.densities
    edges = fokker_planck.first_edges  # halved once, they are fine enough for a standard error
    chain = MarkovChain(well, bisect(edges, np.full(edges.size - 1, True)))
    variance = fluctuation_variance(chain, nu, schedule, t, dt, trajectories)
    z = random.standard_normal(trajectories)
    initial_log_density = _log_density(z, grid, np.exp(-(grid**2) / 2) / math.sqrt(2 * math.pi))
    heat, F, now, bias, jump_bias = np.zeros(trajectories), modulation(algorithm, z), 0.0, 0.0, 0.0
    with np.errstate(all="ignore"):
        for i, time in enumerate(t):
            for step, shapes in time_steps(now, time, dt, schedule):
                for rate in nu * shapes:
                    learning_force = rate * F
                    force = learning_force - z
                    move = random.standard_normal(trajectories)
                    move *= math.sqrt(2 * step)
                    move += force * step
                    z += move
                    F = modulation(algorithm, z)
                    jump = rate * F
                    jump -= learning_force
                    change = jump - move
                    lag = abs(change.sum() * force.sum()) / trajectories
                    bias += step * (change @ change / 6 + lag / 2) / trajectories
                    jump_bias += step * (jump @ jump) / 6 / trajectories
                    change *= 0.5
                    force += change  # Stratonovich's product takes the force midway through the step
                    force *= move
                    heat += force
            now, production = time, np.full(trajectories, np.nan)
            if time == 0:
                production = heat
            elif fokker_planck.resolved[i]:
                production = heat + initial_log_density - _log_density(z, grid, densities[i])
            samples = (
                np.heaviside(-z, 0),
                heat,
                production,
                np.exp(-production),
                np.heaviside(-production, 0),
            )
            for name, sample in zip(MEASURED, samples, strict=True):
                results[name][i], _, results[f"{name}_se"][i] = estimate_mean(sample)
                if name in SHARES and not np.isnan(sample).any():
                    results[f"{name}_se"][i] = share_error(int(sample.sum()), trajectories)
            results["entropy_production_se"][i] = np.hypot(results["entropy_production_se"][i], jump_bias)
            results["heat_bias"][i] = bias
            if bias > results["heat_se"][i]:
                status[i] = statuses.COARSE
            else:
                status[i] = statuses.OK if fokker_planck.resolved[i] else statuses.UNRESOLVED
            if not np.isfinite(heat).all():
                status[i:] = statuses.RUNAWAY
                break
    # The sample's own error is the larger one if it does hold a rare trajectory.
    error = np.sqrt(np.maximum(variance / trajectories, results["fluctuation_average_se"] ** 2))
    return results | {
        "fluctuation_average_se": error,
        "status": status,
        "fluctuation_status": np.where(error > MAX_FLUCTUATION_ERROR, statuses.UNDERSAMPLED, status),
    }


def _log_density(z: np.ndarray, grid: np.ndarray, density: np.ndarray) -> np.ndarray:
    """ln p(z), interpolated linearly between the cells that hold any probability."""
    return np.interp(z, grid[density > 0], np.log(density[density > 0]))
