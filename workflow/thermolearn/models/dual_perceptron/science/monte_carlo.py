"""The volume of the domain AJ > 0 by sequential Monte Carlo, guided by expectation propagation.

Particles are drawn from the Gaussian that propagation fits to the domain, which is the prior times its sites.
First the walls move in from far away to their places. Then the power of the sites is lowered from 1 to 0,
which leaves the prior within the domain. Each step reweights the particles, resamples them, and moves them by
exact Hamiltonian Monte Carlo. The product of the mean weights estimates P whatever the sites are. Good
sites make the steps few, and keep the Gaussian about as thin as the domain in every direction.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import solve_triangular
from scipy.special import logsumexp, softmax

from thermolearn.core.jit import jit
from thermolearn.models.dual_perceptron.science.propagation import Posterior, propagate

PARTICLES = 64  # in one population
KEPT = 0.5  # each step keeps this share of the particles, or of their effective number
# Sites that fit the domain need less than one step for each dimension, and a move meets each wall about once.
# Far more than that means a domain so thin that rounding has spoilt them.
SPARE_STEPS, STEPS_PER_DIMENSION, MAX_BOUNCES_PER_WALL = 40, 2, 20
# Only the nearest walls reflect, at least this many and this many for each dimension. The others are seldom
# met, and a move that ends beyond one is rejected.
MIN_WALLS, WALLS_PER_DIMENSION = 128, 6
_POWER_STEPS = 0.8 ** np.arange(60)  # the shares of the sites' power that a step may remove


@jit(fastmath={"reassoc", "contract"})
def _hamiltonian_move(x: np.ndarray, v: np.ndarray, gram: np.ndarray, distance: np.ndarray) -> bool:
    """Move each row of x with velocity v for a time π/2 in the potential |u|²/2, reflecting at the walls.

    A row holds u's projections on the walls' unit normals, then u itself; so does a row of `gram` for each
    normal. A wall is at the projection −distance. The motion x cos t + v sin t is exact, and meets a wall
    where a quadratic in s = tan(t/2) vanishes. False if a particle is caught in a thin domain.
    """
    max_bounces = MAX_BOUNCES_PER_WALL * max(distance.size, MIN_WALLS)
    for i in range(x.shape[0]):
        a, b = x[i], v[i]
        time_left = math.pi / 2
        for bounce in range(max_bounces + 1):
            if bounce == max_bounces:
                return False
            s, wall = math.tan(time_left / 2), -1
            for mu in range(distance.size):
                height, curvature = max(distance[mu] + a[mu], 0.0), distance[mu] - a[mu]
                if height + s * (2 * b[mu] + s * min(curvature, 0.0)) < 0:
                    discriminant = b[mu] * b[mu] - height * curvature
                    if discriminant > 0:
                        root = math.sqrt(discriminant)
                        meets = height / (root - b[mu]) if b[mu] < 0 else -(root + b[mu]) / curvature
                        if meets < s:
                            s, wall = meets, mu
            cos, sin = (1 - s * s) / (1 + s * s), 2 * s / (1 + s * s)
            kick = 2 * (b[wall] * cos - a[wall] * sin)
            normal = gram[wall]
            for j in range(a.size):
                a[j], b[j] = a[j] * cos + b[j] * sin, b[j] * cos - a[j] * sin - kick * normal[j]
            if wall < 0:
                break
            time_left = max(time_left - 2 * math.atan(s), 0.0)
    return True


class _Gaussian(NamedTuple):
    """J = mean + spread·u for a standard normal u, which is whitening·(J − mean)."""

    mean: np.ndarray
    spread: np.ndarray
    whitening: np.ndarray


class _GuidedDomain:
    """The domain, and the product exp(pull·J − |root·J|²/2) of its sites.

    `rows` are scaled so that each field has the variance 1 under the prior times the sites. All factors are
    triangular, since a rotation would mix columns of very different sizes.
    """

    def __init__(self, rows: np.ndarray, guide: Posterior) -> None:
        self.root: Any = np.linalg.qr(rows * np.sqrt(guide.tau)[:, None], mode="r")
        self.pull = guide.nu @ rows
        mean, spread, _ = self.gaussian(1.0)
        self.rows = rows / np.linalg.norm(rows @ spread, axis=1, keepdims=True)
        count = max(MIN_WALLS, WALLS_PER_DIMENSION * rows.shape[1])
        self.walls = self.rows[np.argsort(self.rows @ mean)[:count]]

    def gaussian(self, power: float) -> _Gaussian:
        """The prior times this power of the sites."""
        identity = np.eye(self.pull.size)
        whitening: Any = np.linalg.qr(np.vstack([math.sqrt(power) * self.root, identity]), mode="r")
        spread = solve_triangular(whitening, identity, check_finite=False)
        return _Gaussian(power * spread @ (self.pull @ spread), spread, whitening)

    def log_sites(self, points: np.ndarray) -> np.ndarray:
        return points @ self.pull - ((points @ self.root.T) ** 2).sum(axis=-1) / 2

    def violation(self, points: np.ndarray) -> np.ndarray:
        """How far each particle is beyond its worst wall. One population at a time bounds the memory."""
        return np.array([-(population @ self.rows.T).min(axis=1) for population in points])

    def moved(self, points: np.ndarray, power: float, slack: float, rng: np.random.Generator) -> np.ndarray:
        """The particles after a move that keeps this Gaussian within AJ > −slack; NaN if one is caught."""
        mean, spread, whitening = self.gaussian(power)
        n, normals = mean.size, self.walls @ spread
        lengths = np.linalg.norm(normals, axis=1)
        normals /= lengths[:, None]
        frame = np.hstack([normals.T, np.eye(n)])
        state = (points - mean).reshape(-1, n) @ whitening.T @ frame
        velocity = rng.standard_normal((len(state), n)) @ frame
        if not _hamiltonian_move(state, velocity, normals @ frame, (self.walls @ mean + slack) / lengths):
            return np.full(points.shape, math.nan)
        ends = mean + (state[:, -n:] @ spread.T).reshape(points.shape)
        return np.where((self.violation(ends) < slack)[..., None], ends, points)


def _power_step(log_sites: np.ndarray, power: float) -> float:
    """The largest fall of the sites' power that keeps the share KEPT of the effective particles."""
    for step in power * _POWER_STEPS:
        if KEPT * log_sites.size * (softmax(-step * log_sites) ** 2).sum() <= 1:
            break
    return step


def _resampled(points: np.ndarray, log_weights: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Systematic resampling, within each population."""
    totals = softmax(log_weights, axis=1).cumsum(axis=1)
    last = np.floor(PARTICLES * (totals / totals[:, -1:]) + rng.random((len(points), 1))).astype(int)
    copies = np.diff(last, prepend=0).ravel()
    return np.repeat(points.reshape(copies.size, -1), copies, axis=0).reshape(points.shape)


def sample_log_volumes(rows: np.ndarray, populations: int, rng: np.random.Generator) -> np.ndarray:
    """Each population's estimate of ln P, for rows of full column rank; NaN if the domain is too thin.

    It is P that they estimate without bias. They share only the sizes of the steps.
    """
    domain = _GuidedDomain(rows, propagate(rows, with_pairs=False))
    power, slack = 1.0, math.inf
    mean, spread, _ = domain.gaussian(power)
    points = mean + rng.standard_normal((populations, PARTICLES, mean.size)) @ spread.T
    log_norm = np.log(np.abs(np.diag(spread))).sum() + mean @ domain.pull / 2
    logs = np.full(populations, log_norm)
    for _ in range(SPARE_STEPS + STEPS_PER_DIMENSION * mean.size):
        if slack > 0:
            violation = domain.violation(points)
            slack = max(np.quantile(violation, KEPT), 0.0)
            log_weights = np.where(violation <= slack, 0.0, -math.inf)
        else:
            log_sites = domain.log_sites(points)
            step = _power_step(log_sites, power)
            power, log_weights = power - step, -step * log_sites
        logs += logsumexp(log_weights, axis=1) - math.log(PARTICLES)
        if not np.isfinite(logs).all():
            break
        if power == 0:
            return logs
        points = domain.moved(_resampled(points, log_weights, rng), power, slack, rng)
    return np.full(populations, math.nan)
