"""Sequential Monte Carlo for the volume of the domain AJ > 0: slow, but free of approximations."""

import math

import numpy as np

from thermolearn.core.jit import jit
from thermolearn.core.statistics import estimate_mean
from thermolearn.models.dual_perceptron.science.geometry import unit

PARTICLES = 128
POPULATIONS = 8
MAX_BOUNCES = 20_000


@jit(fastmath={"reassoc", "contract"})
def _fly(x: np.ndarray, v: np.ndarray, gram: np.ndarray, walls: int) -> bool:
    """Move each row of x with velocity v for a time π/2 in the potential |J|²/2, reflecting at the walls.

    A row holds J's projections on the walls' unit normals, then J itself; so does a row of `gram` for
    each normal. The motion x cos t + v sin t is exact. False if a particle is caught in a thin domain.
    """
    for i in range(x.shape[0]):
        a, b = x[i], v[i]
        left, last = math.pi / 2, -1
        for bounce in range(MAX_BOUNCES + 1):
            if bounce == MAX_BOUNCES:
                return False
            tangent, wall = math.tan(left), -1
            for mu in range(walls):
                if a[mu] + tangent * b[mu] < 0 and b[mu] < 0 and mu != last:
                    tangent, wall = max(-a[mu] / b[mu], 0.0), mu
            t = math.atan(tangent)
            cos, sin = math.cos(t), math.sin(t)
            kick = 2 * (b[wall] * cos - a[wall] * sin)
            normal = gram[wall]
            for j in range(a.size):
                a[j], b[j] = a[j] * cos + b[j] * sin, b[j] * cos - a[j] * sin - kick * normal[j]
            if wall < 0:
                break
            left, last = max(left - t, 0.0), wall
    return True


def _population(rows: np.ndarray, centre: np.ndarray, rng: np.random.Generator) -> float:
    """One estimate of ln P. The cones (A + γ·centre)J > 0 shrink from a half-space to the domain at γ = 0.

    Each γ keeps half of the particles, which are then doubled and moved within the new cone.
    """
    n, half = rows.shape[1], PARTICLES // 2
    points = rng.standard_normal((PARTICLES, n))
    points *= np.sign(points @ centre)[:, None]
    log_volume = math.log(0.5)
    while True:
        needed = -(points @ rows.T).min(axis=1) / (points @ centre)
        order = np.argsort(needed)
        gamma = needed[order[half]]
        if gamma <= 0:
            return log_volume + math.log(np.mean(needed < 0))
        log_volume += math.log(0.5)
        normals = unit(np.vstack([rows + gamma * centre, centre]))
        frame = np.hstack([normals.T, np.eye(n)])
        state = np.repeat(points[order[:half]], 2, axis=0) @ frame
        if not _fly(state, rng.standard_normal(points.shape) @ frame, normals @ frame, len(normals)):
            return math.nan
        points = state[:, -n:]


def sample_volume(rows: np.ndarray, centre: np.ndarray, rng: np.random.Generator) -> tuple[float, float]:
    """ln P and its standard error for unit rows, given a point of the domain; NaN if that is too thin."""
    logs = np.empty(POPULATIONS)
    for i in range(POPULATIONS):
        logs[i] = _population(rows, centre, rng)
        if math.isnan(logs[i]):
            return math.nan, math.nan
    # P, not ln P, is estimated without bias, so the populations are averaged before the logarithm.
    shares = np.exp(logs - logs.max())
    return logs.max() + math.log(shares.mean()), float(estimate_mean(logs).standard_error)
