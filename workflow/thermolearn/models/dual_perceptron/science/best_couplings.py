"""Infomax, eq. (21): the couplings* Ξ that transmit most about isotropic inputs, at N = 2 and 3.

The information and its gradient are exact at these sizes. L-BFGS maximises it from several random starts.
"""

import math
from typing import Any

import numpy as np
import xarray as xr
from scipy.optimize import minimize
from scipy.special import entr

from thermolearn.core.keys import stream
from thermolearn.core.signature import Numbers, takes
from thermolearn.core.sweep import Variable, sweep
from thermolearn.models.dual_perceptron.parameters import INFOMAX_N, INFOMAX_P, SEED, STARTS
from thermolearn.models.dual_perceptron.science.cover import log_domains
from thermolearn.models.dual_perceptron.science.exact_volumes import angle
from thermolearn.models.dual_perceptron.science.results import LN2, estimate, with_errors

VARIABLES = {
    "information": Variable("largest information found, a lower bound on the optimum", "bit"),
    "capacity": Variable("capacity C", "bit"),
    "redundancy": Variable("redundancy C − I of the best couplings", "bit"),
    "worst_optimum": Variable("information at the worst end of a search", "bit"),
    "share_best": Variable("share of the starts that end within 1e-6 bits of the best"),
    "couplings": Variable("best couplings*, one unit row for each output", dims=("output", "input")),
    **with_errors(random_information=Variable("mean information of random couplings", "bit")),
}
_SAME_OPTIMUM = 1e-6  # in bits; searches that end this close to the best count as having found it
_TOLERANCE = {"ftol": 1e-12, "gtol": 1e-7}  # of L-BFGS, so that a search ends well within that distance
_TINY = 1e-300  # stands for the volume of a domain that has closed, so that its logarithm is finite
# The outputs of two patterns in the four domains around the line in which their planes meet.
_SIDES = np.array([[0, 0], [1, 1], [0, 1], [1, 0]], np.int64)


def information_and_gradient(patterns: np.ndarray) -> tuple[float, np.ndarray]:
    """I = H(P_σ), eq. (19), in bits, and its gradient, for N = 2 or 3 in general position.

    Each pair of planes meets in a line that touches four domains and their opposites. A domain's
    volume is (2π − Σ exterior angles)/4π, and these are the angles θ or π − θ between the normals.
    """
    p, n = patterns.shape
    if p == 1:
        return 1.0, np.zeros_like(patterns)
    lengths = np.linalg.norm(patterns, axis=1, keepdims=True)
    rows = patterns / lengths
    if n == 2:
        directions = np.arctan2(rows[:, 1], rows[:, 0]) % np.pi
        order = np.argsort(directions)
        volumes = np.diff(directions[order], append=directions[order[0]] + np.pi) / (2 * np.pi)
        logs = np.log(np.maximum(volumes, _TINY))
        by_direction = np.empty(p)
        by_direction[order] = (logs - np.roll(logs, 1)) / np.pi
        return 2 * entr(volumes).sum() / LN2, by_direction[:, None] * rows[:, ::-1] * [-1, 1] / lengths / LN2
    # A domain's key has its outputs as bits. Opposite domains have equal volumes, and share the smaller key.
    a, b = np.triu_indices(p, 1)
    bit = 1 << np.arange(p, dtype=np.int64)
    normal = np.cross(rows[a], rows[b])
    others = ((normal @ rows.T > 0) @ bit) & ~(bit[a] | bit[b])
    keys = others[:, None] | np.column_stack([bit[a], bit[b]]) @ _SIDES.T
    domain = np.unique(np.minimum(keys, keys ^ bit.sum()), return_inverse=True)[1].reshape(keys.shape)
    theta = angle(rows[a], rows[b])
    exterior = np.column_stack([theta, theta, np.pi - theta, np.pi - theta])
    volumes = np.maximum(0.5 - np.bincount(domain.ravel(), exterior.ravel()) / (4 * np.pi), _TINY)
    by_cosine = np.zeros((p, p))
    by_cosine[a, b] = np.log(volumes)[domain] @ [-1, -1, 1, 1] / (2 * np.pi * np.linalg.norm(normal, axis=1))
    gradient = (by_cosine + by_cosine.T) @ rows
    gradient -= rows * (gradient * rows).sum(axis=1, keepdims=True)
    return 2 * entr(volumes).sum() / LN2, gradient / lengths / LN2


def _local_maximum(start: np.ndarray) -> tuple[float, np.ndarray]:
    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = information_and_gradient(flat.reshape(start.shape))
        return -value, -gradient.ravel()

    end = minimize(loss, start.ravel(), jac=True, method="L-BFGS-B", options=_TOLERANCE)
    rows = end.x.reshape(start.shape)
    # A rotation does not change the information, so the first row is turned onto the last axis.
    rows = rows @ np.linalg.svd(rows[:1])[2][::-1].T
    return -end.fun, rows / np.linalg.norm(rows, axis=1, keepdims=True)


def _search(n: int, p: int, starts: int, seed: int) -> dict[str, Any]:
    rng = np.random.default_rng(stream(seed, "infomax", {INFOMAX_N: n, INFOMAX_P: p}))
    initial_patterns = rng.standard_normal((starts, p, n))
    ends = [_local_maximum(start) for start in initial_patterns]
    values = np.array([value for value, _ in ends])
    couplings = np.full((int(INFOMAX_P.high), int(INFOMAX_N.high)), math.nan)
    couplings[:p, :n] = ends[values.argmax()][1]
    return {
        "information": values.max(),
        "capacity": log_domains(n, p),
        "redundancy": log_domains(n, p) - values.max(),
        "worst_optimum": values.min(),
        "share_best": np.mean(values > values.max() - _SAME_OPTIMUM),
        "couplings": couplings,
        **estimate("random_information", [information_and_gradient(start)[0] for start in initial_patterns]),
    }


def search(n: Any, p: Any, starts: int, seed: int) -> xr.Dataset:
    """`infomax` with `couplings` padded by NaN to the largest size, so that all cells have one shape."""
    starts, seed = STARTS.check(starts), SEED.check(seed)
    return sweep(lambda n, p: _search(n, p, starts, seed), {INFOMAX_N: n, INFOMAX_P: p}, VARIABLES)


def trimmed(dataset: xr.Dataset) -> xr.Dataset:
    """Cut the padding of `couplings` down to the largest cell of the grid."""
    return dataset.isel(output=slice(int(dataset.p.max())), input=slice(int(dataset.n.max())))


@takes(INFOMAX_N, INFOMAX_P, STARTS, SEED, gives=VARIABLES)
def infomax(n: Numbers, p: Numbers, starts: int = 30, seed: int = 0) -> xr.Dataset:
    """Maximise the exact information over p coupling vectors in n = 2 or 3 dimensions, from random starts.

    There are local optima, so the result is the best found. Smaller cells pad `couplings` with NaN.
    This is eq. (21) of Nadal & Parga (1994). Sequences become dimensions.

    Examples
    --------
    >>> import thermolearn as tl
    >>> tl.duality.infomax(2, p=[2, 4], starts=2).information.values.round(3)
    array([2., 3.])
    """
    return trimmed(search(n, p, starts, seed))
