"""The potential (19) of any algorithm.

With one weight, σ_T·ξ = sgn T, so z = w·sgn T feels the force −z + ν·F(z, Q = z²). Its potential is
V = z²/2 + ν·U(z), with U′ = −F and U(0) = 0. U is integrated on panels that close in on F's jumps and kinks.
"""

from dataclasses import dataclass

import numpy as np
from numpy.polynomial import legendre

from thermolearn.learning.algorithm import Algorithm

START = 12.0  # the initial Gaussian has no weight beyond this
REACH = 2.0**20  # a potential must confine within this distance
DEPTH = 60.0  # nor has a Boltzmann distribution any weight this far above its minimum
_MAX_PANELS = 20_000

# Both rules are on [0, 1]. Lobatto's sees a jump near a panel's end; its ends are moved just inside,
# since F may be 0/0 at z = 0.
_x, _w = legendre.leggauss(10)
NODES, WEIGHTS = (_x + 1) / 2, _w / 2
_P = legendre.Legendre.basis(8)
_x = np.concatenate([[-1], _P.deriv().roots(), [1]])
_LOBATTO, _LOBATTO_WEIGHTS = np.clip((_x + 1) / 2, 1e-13, 1 - 1e-13), 1 / (72 * _P(_x) ** 2)


def modulation(algorithm: Algorithm, z: np.ndarray) -> np.ndarray:
    """F(z, z²), and NaN where a Python function overflows or fails."""
    try:
        with np.errstate(all="ignore"):
            return algorithm.F(z, z * z)
    except (ArithmeticError, ValueError):
        if z.size == 1:
            return np.full(z.shape, np.nan)
        parts = np.array_split(z.ravel(), min(z.size, 16))
        return np.concatenate([modulation(algorithm, part) for part in parts]).reshape(z.shape)


def points(left: np.ndarray, right: np.ndarray, nodes: np.ndarray = NODES) -> np.ndarray:
    """A rule's points in each panel, along a new last axis."""
    return left[..., None] + (right - left)[..., None] * nodes


def bisect(edges: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    return np.union1d(edges, (edges[:-1] + edges[1:])[chosen] / 2)


@dataclass(frozen=True, eq=False)
class Potential:
    """U at `edges`, which run from 0 as far as U is finite on both sides: U(z) in row 0, U(−z) in row 1.

    `breaks` are the distances from 0 at which F jumps or kinks. A `singular` F has no finite integral.
    """

    algorithm: Algorithm
    edges: np.ndarray
    values: np.ndarray
    breaks: np.ndarray
    singular: bool

    def U(self, z: np.ndarray) -> np.ndarray:
        i = np.searchsorted(self.edges, np.abs(z), side="right") - 1
        left = np.copysign(self.edges[i], z)
        with np.errstate(all="ignore"):
            rest = (z - left) * (modulation(self.algorithm, points(left, z)) @ WEIGHTS)
            return self.values[(z < 0).astype(int), i] - np.where(z == left, 0, rest)

    def confines(self, nu: float) -> bool:
        V = self.edges**2 / 2 + nu * self.values
        return bool(np.all(V[:, -1] > V.min() + DEPTH))


def potential(algorithm: Algorithm) -> Potential:
    """It is kept on the instance, like the compiled F."""
    memo = vars(algorithm)
    if "_potential" not in memo:
        with np.errstate(all="ignore"):
            memo["_potential"] = _integrate(algorithm)
    return memo["_potential"]


def _integrate(algorithm: Algorithm) -> Potential:
    sides = np.array([1.0, -1.0])[:, None, None]
    edges = np.concatenate([np.arange(0, 16, 0.25), np.geomspace(16, REACH, 129)])
    while True:
        left, right, width = edges[:-1], edges[1:], np.diff(edges)
        F = modulation(algorithm, sides * points(left, right))
        check = modulation(algorithm, sides * points(left, right, _LOBATTO)) @ _LOBATTO_WEIGHTS
        values = -sides[..., 0] * np.cumsum(width * (F @ WEIGHTS), axis=1)
        kept = np.logical_and.accumulate(np.all(np.abs(values) < 1e200, axis=0))
        size = np.abs(F).max(axis=2)
        scale = np.median(size[:, left < 4].max(axis=0)) + size
        miss = np.where(kept, np.fmax.reduce(width * np.abs(F @ WEIGHTS - check) / scale, axis=0), 0)
        edges, values = edges[: kept.sum() + 1], values[:, kept]
        rough = (miss > 1e-12 * np.maximum(right, 1))[kept]
        if not rough.any() or edges.size > _MAX_PANELS:
            break
        edges = bisect(edges, rough)
    values = np.pad(values, ((0, 0), (1, 0)))
    width = np.diff(edges)
    # Bisection ends on a jump or kink with a panel that is narrower than those around it.
    narrowest = (width < 1e-3) & (width <= np.roll(width, 1)) & (width < np.roll(width, -1))
    # Where F diverges, the narrowest panels still carry a share of its integral.
    share = np.abs(np.diff(values, axis=1))[:, width < 1e-10].sum()
    singular = edges[-1] < 16 or share > 1e-4 * np.abs(values[:, edges <= 4]).max()
    return Potential(algorithm, edges, values, edges[:-1][narrowest], bool(singular))
